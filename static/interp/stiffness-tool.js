// Paint what must keep its shape, and what may give.

import { INK } from "../canvas/overlay.js";
import { trace } from "../canvas/tracing.js";
import { find } from "../js/dom.js";
import { newId } from "./edits.js";

/** @import { Touchpoint } from "../canvas/pointer.js" */
/** @import { Editor } from "./editor.js" */
/** @import { State, Stiffness, Tool } from "./types.js" */

/** @implements {Tool} */
export class StiffnessTool {
  /** @type {Stiffness | null} */
  #stroke = null;
  /** @type {Touchpoint | null} */
  #hovered = null;
  #brush = find("#brush", HTMLSelectElement);
  #size = find("#brush-size", HTMLInputElement);
  #editor;

  /** @param {Editor} editor */
  constructor(editor) {
    this.#editor = editor;
  }

  panes() {
    return this.#editor.keysAndFrame();
  }

  hint() {
    return "Paint on either key.";
  }

  /** @param {Touchpoint | null} at */
  hover(at) {
    this.#hovered = at?.pane === 1 ? null : at;
    this.#editor.invalidate("handles");
    return this.#hovered ? "crosshair" : "grab";
  }

  /** @param {Touchpoint} at */
  press(at) {
    const { span } = this.#editor;
    if (at.pane === 1 || !span.state) return null;
    const radius = this.#radius(span.state, at.pane);
    /** @type {Stiffness} */
    const stroke = { side: at.pane / 2, points: [], radius, amount: at.removing ? 0 : Number(this.#brush.value) };
    [this.#stroke, this.#hovered] = [stroke, null];
    const redraw = () => this.#editor.invalidate("handles");
    return trace(at, stroke.points, radius / 3, redraw, (kept) => {
      this.#stroke = null;
      if (kept) span.change({ stiffness: { [newId()]: stroke } });
      redraw();
    });
  }

  /** @param {State} state */
  draw(state) {
    const { overlay, span } = this.#editor;
    const saved = Object.entries(span.edits.stiffness).sort();
    for (const { side, points, radius, amount } of [
      ...saved.map(([, stroke]) => stroke),
      ...(this.#stroke ? [this.#stroke] : []),
    ]) {
      overlay.inPane(2 * side, () =>
        overlay.daub(points, radius, amount ? `${amount > 0 ? INK.red : INK.blue}60` : ""),
      );
    }
    const at = this.#hovered;
    if (at) overlay.inPane(at.pane, () => overlay.ring(at.point, this.#radius(state, at.pane), "#777"));
  }

  /**
   * @param {State} state
   * @param {number} pane
   */
  #radius({ keys }, pane) {
    return this.#size.valueAsNumber * keys[pane / 2].figureSize;
  }
}
