// Holds a cut's page together, and draws at most once for each display frame.

import { Commands } from "../canvas/commands.js";
import { PointerInput } from "../canvas/pointer.js";
import { find, write } from "../js/dom.js";
import { commandTable } from "./command-table.js";
import { Cut } from "./cut.js";
import { seconds } from "./elements.js";
import { marked } from "./exposing.js";
import { Keys } from "./keys.js";
import { LiningUp } from "./lining-up.js";
import { Panel } from "./panel.js";
import { Player } from "./player.js";
import { Review } from "./review.js";
import { SheetInput } from "./sheet-input.js";
import { Sheet } from "./sheet.js";
import { Stage } from "./stage.js";
import { showPeople, showStatus } from "./status.js";

/** @import { Range } from "./exposing.js" */
/** @import { Cells, Layer, Setup } from "./types.js" */
/** @typedef {"cut" | "place" | "frame" | "people"} Stale Each of the first three takes in those after it. */

const LONGEST_TAIL = 3;

export class Desk {
  layerId = "";
  /** @type {string | null} A key that is on show though the sheet does not use it. */
  picked = null;
  /** @type {Set<string>} */
  hidden = new Set();
  showsOnion = false;
  /** @type {number | null} The end of the selection that is not the current frame. */
  #anchor = null;
  /** @type {Set<Stale>} */
  #stale = new Set();
  #request = 0;
  #fitted = "";
  #pointer;
  #commands;
  #panels;

  /** @param {Setup} setup */
  constructor(setup) {
    this.setup = setup;
    /** @type {Cut} */
    this.cut = new Cut(setup, (what) => this.invalidate(what));
    /** @type {Player} */
    this.player = new Player(this);
    /** @type {LiningUp} */
    this.liningUp = new LiningUp(this);
    /** @type {Stage} */
    this.stage = new Stage(this);
    /** @type {Sheet} */
    this.sheet = new Sheet(this);
    /** @type {Review} */
    this.review = new Review(this);
    new SheetInput(this);
    this.#panels = [new Keys(this), new Panel(this), this.review];
    this.#pointer = new PointerInput(this.stage.element, this.stage.view, () => this.liningUp);
    this.#commands = new Commands(commandTable(this), (name) => {
      this.invalidate("place");
      return !this.#pointer.busy || name === "cancel";
    });
    // Coming back from a span's editor finds the same frame, and draws what was changed there.
    [this.layerId, this.player.frame] = JSON.parse(sessionStorage.getItem(`place:${setup.memory}`) ?? '["", 0]');
    window.addEventListener("pagehide", () =>
      sessionStorage.setItem(`place:${setup.memory}`, JSON.stringify([this.layerId, this.player.frame])),
    );
    window.addEventListener("beforeunload", (event) => this.cut.unsaved && event.preventDefault());
    this.drawChanged();
  }

  /** @returns {Layer | undefined} */
  get layer() {
    return this.cut.document.layers[this.layerId];
  }

  /** The current layer's drawing on the current frame. */
  get drawingId() {
    const column = this.cut.columns[this.layerId] ?? [];
    return this.picked ?? column[Math.min(this.player.frame, column.length - 1)] ?? null;
  }

  get drawing() {
    return this.drawingId ? this.cut.state.drawings[this.drawingId] : undefined;
  }

  get key() {
    return this.drawingId ? this.layer?.keys[this.drawingId] : undefined;
  }

  get span() {
    return this.drawing?.span ? this.cut.state.spans[this.drawing.span] : undefined;
  }

  /** @returns {Range} */
  get range() {
    const ends = [this.player.frame, this.#anchor ?? this.player.frame];
    return [Math.min(...ends), Math.max(...ends) + 1];
  }

  get waitingSpans() {
    return Object.values(this.cut.state.spans).filter(({ waiting }) => waiting).length;
  }

  get isDrawing() {
    return ["queued", "running"].includes(this.cut.state.job?.state ?? "");
  }

  /**
   * @param {number} frame
   * @param {{ layer?: string, extend?: boolean }} [options]
   */
  go(frame, { layer = this.layerId, extend = false } = {}) {
    this.#anchor = extend ? (this.#anchor ?? this.player.frame) : null;
    Object.assign(this.player, { frame: Math.min(Math.max(frame, 0), this.sheet.rowCount - 1), isPlaying: false });
    [this.layerId, this.picked] = [layer, null];
    this.invalidate("place");
  }

  /** @param {string} layer */
  selectLayer(layer) {
    this.go(0, { layer });
    this.#anchor = this.cut.document.length - 1;
  }

  /** @param {string} id A drawing, of any layer. */
  pick(id) {
    const layer = this.cut.state.drawings[id]?.layer;
    const { cells, keys } = this.cut.document.layers[layer] ?? {};
    if (!cells) return;
    const frame = id in keys ? marked(cells).find((each) => cells[each] === id) : this.cut.columns[layer].indexOf(id);
    this.go(frame ?? this.player.frame, { layer });
    if (frame === undefined) this.picked = id;
  }

  /** @param {string} span Go to its first in-between, unless the current drawing is one of them. */
  stayIn(span) {
    if (this.drawing?.span !== span) this.pick(`${span}.1`);
  }

  /**
   * The frame on which the current layer's next or previous drawing begins.
   * @param {number} step 1 or -1.
   */
  nextDrawingFrame(step) {
    const starts = Object.keys(this.cut.state.exposed[this.layerId] ?? {}).map(Number);
    return starts.at(starts.findLastIndex((frame) => frame <= this.player.frame) + step) ?? starts.at(0);
  }

  /** @param {(layer: Layer) => void} edit */
  changeLayer(edit) {
    if (this.layer) this.cut.change((draft) => edit(draft.layers[this.layerId]));
  }

  /**
   * Change the current layer's column. The cut grows if that takes its last drawing past the end.
   * @param {(cells: Cells) => Cells} edit
   */
  expose(edit) {
    this.cut.change((draft) => {
      const layer = draft.layers[this.layerId];
      const was = marked(layer.cells).at(-1) ?? 0;
      const wasLast = layer.cells[was];
      layer.cells = edit(layer.cells);
      const [last = 0, before = last - 1] = marked(layer.cells).reverse();
      const isPushed = layer.cells[was] !== wasLast;
      if (last > was && was < draft.length && (isPushed || last >= draft.length)) {
        draft.length = Math.max(draft.length, last + Math.min(last - before, LONGEST_TAIL));
      }
    });
  }

  drawChanged() {
    if (this.setup.canEdit && this.waitingSpans) this.cut.act({ type: "draw" });
  }

  async openSpan() {
    await this.cut.settled();
    if (this.span) location.assign(`${this.span.url}${this.drawing?.number ? `#${this.drawing.number}` : ""}`);
  }

  cancel() {
    if (this.#pointer.busy) this.#pointer.cancel();
    else if (this.liningUp.isOn) this.liningUp.toggle();
    else this.go(this.player.frame);
  }

  /** @param {Stale} [what] */
  invalidate(what = "cut") {
    this.#stale.add(what);
    if (!this.#request) this.#request = requestAnimationFrame((now) => this.#paint(now));
  }

  /** @param {number} now */
  #paint(now) {
    const { cut, player, sheet } = this;
    const stale = this.#stale;
    if (stale.has("cut")) this.#keepInStep();
    if (player.isPlaying && player.advance(now)) {
      [this.#anchor, this.picked] = [null, null];
      stale.add("frame");
    }
    [this.#stale, this.#request] = [
      new Set(),
      player.isPlaying ? requestAnimationFrame((next) => this.#paint(next)) : 0,
    ];
    const moved = stale.has("cut") || stale.has("place");
    if (moved || stale.has("frame")) {
      this.stage.paint();
      this.#showCaption();
    }
    if (stale.has("cut")) {
      sheet.refresh();
      showStatus(this);
    }
    if (stale.has("cut") || stale.has("people")) {
      sheet.showPeople();
      showPeople(this);
    }
    if (moved) {
      for (const panel of this.#panels) panel.refresh();
      this.#commands.refreshButtons();
      cut.showPlace({ layer: this.layerId || null, frame: player.frame });
    }
    if (moved || stale.has("frame")) sheet.showPlace();
  }

  /** Someone may have removed what was on show. */
  #keepInStep() {
    const { order, layers } = this.cut.document;
    if (!this.layer) this.layerId = order.find((id) => !layers[id].background) ?? order[0] ?? "";
    if (!this.key) this.picked = null;
    if (this.#fitted !== String(this.stage.size)) this.stage.fit();
    this.#fitted = String(this.stage.size);
  }

  #showCaption() {
    const { rate, length } = this.cut.document;
    const { frame } = this.player;
    write(find("#counter", HTMLElement), `${frame + 1} / ${length} · ${seconds(frame + 1, rate)}`);
    const sliding = "Drag the key until its peg holes lie on the red ones. Esc when done.";
    write(find("#caption", HTMLElement), this.liningUp.isOn ? sliding : (this.drawing?.label ?? ""));
    write(find("#zoom", HTMLElement), `${Math.round(100 * this.stage.view.scale * devicePixelRatio)}%`);
  }
}
