// The layers of one frame, laid over each other.

import { sizeCanvas } from "../canvas/overlay.js";
import { View } from "../canvas/view.js";
import { find } from "../js/dom.js";
import { Cels, SHRINKS } from "./cels.js";

/** @import { Desk } from "./desk.js" */
/** @typedef {{ layer: string, drawing: string, tint?: string }} Sheet One drawing in the stack. */

const FRAMES_AHEAD = 240;
const FRAMES_BEHIND = 24;
// As in the span editor: the drawing before is red, and the one after is green.
const [BEFORE, AFTER] = ["#f23333", "#0da659"];

export class Stage {
  element = find("#stage", HTMLElement);
  #context = contextOf(find("#artwork", HTMLCanvasElement));
  #tinted = contextOf(document.createElement("canvas"));
  /** @type {Sheet[]} The last stack that could be drawn whole. */
  #shown = [];
  #isWaiting = false;
  #desk;

  /** @param {Desk} desk */
  constructor(desk) {
    this.#desk = desk;
    /** @type {View} */
    this.view = new View(this.element, () => desk.invalidate("frame"));
    this.cels = new Cels(`${desk.setup.url}cels/`, () => {
      if (this.#isWaiting) desk.invalidate("frame");
      this.#showProgress();
    });
  }

  get size() {
    return this.#desk.cut.document.size ?? this.#desk.setup.usualSize;
  }

  fit() {
    this.view.fit([0, 0, ...this.size]);
  }

  /** @param {number} frame */
  isReady(frame) {
    return this.#stackAt(frame).every((sheet) => this.#celOf(sheet));
  }

  paint() {
    const { view } = this;
    if (view.width <= 1) return;
    const { frame } = this.#desk.player;
    const stack = this.#stackAt(frame, this.#desk.picked);
    // Onion skins go under the drawing, which keeps its colours. Peg holes to line up with go over it.
    const under = this.#desk.liningUp.isOn ? -1 : stack.findIndex(({ layer }) => layer === this.#desk.layerId);
    stack.splice(under < 0 ? stack.length : under, 0, ...this.#skins());
    const needed = stack.map((sheet) => this.#nameOf(sheet));
    // A frame with a layer missing would flash, so the last one stays until all of this one is here.
    const whole = stack.every((sheet) => this.#celOf(sheet));
    if (whole) this.#shown = stack;
    this.#isWaiting = !needed.every((name) => this.cels.get(name));

    const context = this.#context;
    sizeCanvas(context.canvas, view);
    context.resetTransform();
    context.clearRect(0, 0, context.canvas.width, context.canvas.height);
    const [a, b, c, d, e, f] = view.matrix().map((each) => each * devicePixelRatio);
    context.setTransform(a, b, c, d, Math.round(e), Math.round(f));
    context.imageSmoothingEnabled = view.scale * devicePixelRatio < 2 || !view.isUpright;
    context.save();
    context.beginPath();
    context.rect(0, 0, ...this.size);
    context.fillStyle = "#fff";
    context.fill();
    context.clip();
    for (const sheet of this.#shown) this.#lay(sheet);
    context.restore();

    if (whole) this.element.dataset.frame = String(frame + 1);
    this.cels.want(needed, () => this.#wishes(frame));
    this.#showProgress();
  }

  #showProgress() {
    const busy = String(this.cels.isLoading);
    if (this.element.ariaBusy !== busy) this.element.ariaBusy = busy;
  }

  /** @param {Sheet} sheet */
  #lay(sheet) {
    const { cut, liningUp } = this.#desk;
    const [cel, layer] = [this.#celOf(sheet), cut.document.layers[sheet.layer]];
    if (!cel || !layer) return;
    const offset = liningUp.offsetOf(sheet.drawing) ?? layer.keys[sheet.drawing]?.offset ?? [0, 0];
    const size = layer.size ?? this.size;
    const [x, y] = [0, 1].map((axis) => Math.floor((this.size[axis] - size[axis]) / 2) + offset[axis] + cel.box[axis]);
    const context = this.#context;
    context.globalAlpha = sheet.tint ? 0.7 : 1;
    context.globalCompositeOperation = sheet.tint ? "multiply" : "source-over";
    context.drawImage(sheet.tint ? this.#tint(cel.bitmap, sheet.tint) : cel.bitmap, x, y, cel.box[2], cel.box[3]);
  }

  /**
   * Its lines in one colour, and its paint all but gone.
   * @param {ImageBitmap} bitmap
   * @param {string} colour
   */
  #tint(bitmap, colour) {
    const context = this.#tinted;
    Object.assign(context.canvas, { width: bitmap.width, height: bitmap.height });
    context.filter = `grayscale(1) brightness(${this.#desk.liningUp.isOn ? 0.9 : 1.6})`;
    context.drawImage(bitmap, 0, 0);
    Object.assign(context, { filter: "none", globalCompositeOperation: "screen", fillStyle: colour });
    context.fillRect(0, 0, bitmap.width, bitmap.height);
    context.globalCompositeOperation = "destination-in";
    context.drawImage(bitmap, 0, 0);
    return context.canvas;
  }

  /**
   * @param {number} frame
   * @param {string | null} picked A key to show in place of the current layer's drawing.
   * @returns {Sheet[]}
   */
  #stackAt(frame, picked = null) {
    const { cut, hidden, layerId } = this.#desk;
    return cut.document.order.flatMap((layer) => {
      const column = cut.columns[layer] ?? [];
      let at = Math.min(frame, column.length - 1);
      // A drawing that has no pixels yet leaves the one before in place.
      while (column[at] && !cut.state.drawings[String(column[at])].cel) at--;
      const drawing = picked && layer === layerId ? picked : column[at];
      return drawing && cut.state.drawings[drawing]?.cel && !hidden.has(layer) ? [{ layer, drawing }] : [];
    });
  }

  /** @returns {Sheet[]} */
  #skins() {
    const { cut, layerId: layer, player, showsOnion, liningUp } = this.#desk;
    if (player.isPlaying) return [];
    const beside = (/** @type {number} */ step) => cut.columns[layer]?.[this.#desk.nextDrawingFrame(step) ?? -1];
    const drawings = liningUp.isOn ? [liningUp.reference] : showsOnion ? [beside(-1), beside(1)] : [];
    return drawings.flatMap((drawing, n) =>
      drawing && cut.state.drawings[drawing]?.cel ? [{ layer, drawing, tint: n ? AFTER : BEFORE }] : [],
    );
  }

  /** @param {number} frame */
  *#wishes(frame) {
    const { length } = this.#desk.cut.document;
    for (let step = 1; step <= Math.min(FRAMES_AHEAD, length); step++) {
      const behind = step <= FRAMES_BEHIND && !this.#desk.player.isPlaying;
      for (const near of behind ? [frame + step, frame - step + length] : [frame + step]) {
        for (const sheet of this.#stackAt(near % length)) yield this.#nameOf(sheet);
      }
    }
  }

  /** @param {Sheet} sheet */
  #nameOf({ layer, drawing }, shrink = this.#shrink) {
    const { document, state } = this.#desk.cut;
    return `${state.drawings[drawing]?.cel}.${shrink}.${document.layers[layer]?.background ? "plate" : "cel"}`;
  }

  /** The smallest copy that still has about a pixel for each of the screen's. */
  get #shrink() {
    return SHRINKS.findLast((shrink) => shrink * this.view.scale * devicePixelRatio <= 1.1) ?? 1;
  }

  /**
   * While a zoom's own copy loads, any other will do.
   * @param {Sheet} sheet
   */
  #celOf(sheet) {
    for (const shrink of [this.#shrink, ...SHRINKS]) {
      const cel = this.cels.get(this.#nameOf(sheet, shrink));
      if (cel) return cel;
    }
    return null;
  }
}

/** @param {HTMLCanvasElement} canvas */
function contextOf(canvas) {
  return /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
}
