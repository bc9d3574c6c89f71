// The stage on which a pose is marked: a picture, the view of it, and skeletons above.

import { INK, Overlay } from "../canvas/overlay.js";
import { PointerInput } from "../canvas/pointer.js";
import { viewCommands } from "../canvas/view-commands.js";
import { View } from "../canvas/view.js";
import { find } from "../js/dom.js";
import { bonesOf, COVERED, headOf } from "./points.js";

/** @import { PointerTool } from "../canvas/pointer.js" */
/** @import { Box } from "../canvas/view.js" */
/** @import { Points, Skeleton } from "./types.js" */

/** @type {Record<string, string>} */
const SIDE_INK = { left: INK.blue, right: INK.orange, "": INK.green };

export class Board {
  /** @type {HTMLImageElement | null} */
  #image = null;
  /** @type {Box} */
  #box = [0, 0, 1, 1];
  #paint;
  #waiting = false;

  /**
   * @param {() => PointerTool} tool
   * @param {() => void} paint Draws on `overlay`, above the picture.
   */
  constructor(tool, paint) {
    const stage = find("#stage", HTMLElement);
    this.#paint = paint;
    this.view = new View(stage, () => this.redraw());
    this.overlay = new Overlay(find("canvas", HTMLCanvasElement, stage), this.view);
    this.input = new PointerInput(stage, this.view, tool);
    // So that the keys go to the drawing again after a field has been typed in.
    stage.addEventListener(
      "pointerdown",
      () => document.activeElement instanceof HTMLElement && document.activeElement.blur(),
    );
  }

  /**
   * @param {Box} box What to fit, and where the picture lies.
   * @param {HTMLImageElement | null} image
   */
  show(box, image) {
    [this.#box, this.#image] = [box, image];
    this.view.fit(box);
  }

  commands() {
    return {
      ...viewCommands(this.view),
      fit: { group: "View", label: "Fit", keys: ["Digit0"], run: () => this.view.fit(this.#box) },
    };
  }

  redraw() {
    if (this.#waiting) return;
    this.#waiting = true;
    requestAnimationFrame(() => {
      this.#waiting = false;
      this.overlay.clear();
      if (this.#image) {
        this.overlay.fill([corners(this.#box)], "#fff");
        this.overlay.context.imageSmoothingQuality = "high";
        this.overlay.image(this.#image, this.#box);
      }
      this.#paint();
    });
  }

  /**
   * @param {Points} points
   * @param {Skeleton} skeleton
   * @param {{ dashed?: boolean, faint?: boolean }} [style]
   */
  bones(points, skeleton, { dashed = false, faint = false } = {}) {
    const { overlay } = this;
    const bones = bonesOf(points, skeleton);
    const head = this.#image || faint ? null : headOf(points, skeleton);
    if (head) overlay.dots([head], `${INK.green}33`, head[2] * this.view.scale);
    overlay.context.globalAlpha = faint ? 0.55 : 1;
    overlay.context.setLineDash(dashed ? [5, 7] : []);
    overlay.lines(
      bones.map(({ ends }) => ends),
      "#0009",
      faint ? 3 : 5,
    );
    for (const { ends, side } of bones) overlay.lines([ends], SIDE_INK[side], faint ? 1.5 : 3);
    overlay.context.setLineDash([]);
    if (faint)
      overlay.dots(
        points.filter((point) => point[2]),
        INK.violet,
        3,
      );
    overlay.context.globalAlpha = 1;
  }

  /**
   * @param {Points} points
   * @param {Skeleton} skeleton
   * @param {number} current
   */
  handles(points, { sides }, current) {
    points.forEach((point, n) => {
      if (point[2])
        this.overlay.handle(point, SIDE_INK[sides[n]], { hollow: point[2] === COVERED, selected: n === current });
    });
  }

  /**
   * @param {number[]} point
   * @param {string} text
   */
  label(point, text) {
    const { context } = this.overlay;
    const [x, y] = this.view.pictureToStage(point);
    Object.assign(context, {
      font: "600 12px system-ui",
      textAlign: "left",
      textBaseline: "middle",
      fillStyle: "#000c",
    });
    context.beginPath();
    context.roundRect(x + 14, y - 30, context.measureText(text).width + 12, 20, 4);
    context.fill();
    context.fillStyle = "#fff";
    context.fillText(text, x + 20, y - 20);
  }
}

/** @param {number[]} box */
export function corners([left, top, right, bottom]) {
  return [
    [left, top],
    [right, top],
    [right, bottom],
    [left, bottom],
    [left, top],
  ];
}

/** @param {string} address */
export async function loadImage(address) {
  const image = Object.assign(new Image(), { src: address });
  await image.decode().catch(() => Promise.reject(new Error("The picture could not be loaded.")));
  return image;
}
