// Lasso what is not drawing, such as peg holes and notes, to leave it out of the match.

import { INK } from "../canvas/overlay.js";
import { distance, FINISHED } from "../canvas/pointer.js";
import { trace } from "../canvas/tracing.js";
import { find } from "../js/dom.js";
import { newId, without } from "./edits.js";
import { encloses } from "./geometry.js";

/** @import { Touchpoint } from "../canvas/pointer.js" */
/** @import { Point } from "../canvas/view.js" */
/** @import { Editor } from "./editor.js" */
/** @import { Tool } from "./types.js" */

/** @type {Record<string, string>} */
const COLOURS = { bare: INK.red, still: INK.violet, only: INK.green };
const SIDES = [0, null, 1];

/** @implements {Tool} */
export class MaskTool {
  #selected = "";
  /** @type {{ pane: number, outline: Point[] } | null} */
  #lasso = null;
  #kind = find("#mask-kind", HTMLSelectElement);
  #editor;

  /** @param {Editor} editor */
  constructor(editor) {
    this.#editor = editor;
    this.#kind.addEventListener("change", () => {
      const mask = editor.span.edits.masks[this.#selected];
      if (mask) editor.span.change({ masks: { [this.#selected]: { ...mask, kind: this.#kind.value } } });
    });
  }

  panes() {
    return this.#editor.keysAndFrame();
  }

  hint() {
    return "Draw on a key to mask that key, or in the middle to mask both.";
  }

  hover() {
    return "crosshair";
  }

  /** @param {Touchpoint} at */
  press(at) {
    const { span } = this.#editor;
    if (!span.isLoaded) return null;
    const side = SIDES[at.pane];
    const under = this.#masksOf(at.pane).findLast(([, { outline }]) => encloses([outline.flat()], at.point));
    if (at.removing) {
      this.#selected = under?.[0] ?? "";
      this.removeSelected();
      return FINISHED;
    }
    const { outline } = (this.#lasso = { pane: at.pane, outline: /** @type {Point[]} */ ([]) });
    const redraw = () => this.#editor.invalidate("handles");
    return trace(at, outline, at.slack / 3, redraw, (kept) => {
      this.#lasso = null;
      const drawn = kept && outline.some((point) => distance(point, at.point) > at.slack / 2);
      // A new mask is not left selected, or choosing the next one's kind would change it.
      this.#selected = drawn ? "" : (under?.[0] ?? "");
      if (drawn) span.change({ masks: { [newId()]: { outline, side, kind: this.#kind.value } } });
      this.#editor.invalidate();
    });
  }

  draw() {
    const { overlay } = this.#editor;
    for (const pane of [0, 1, 2]) {
      overlay.inPane(pane, () => {
        for (const [id, { outline, kind }] of this.#masksOf(pane)) {
          const colour = COLOURS[kind];
          if (pane !== 1) overlay.fill([outline], `${colour}30`);
          overlay.lines([[...outline, outline[0]]], colour, id === this.#selected ? 2.5 : 1);
        }
        const lasso = this.#lasso?.pane === pane && this.#lasso.outline;
        if (lasso) overlay.lines([[...lasso, lasso[0]]], INK.blue, 1.5);
      });
    }
  }

  refresh() {
    const mask = this.#editor.span.edits.masks[this.#selected];
    if (mask) this.#kind.value = mask.kind;
  }

  hasSelection() {
    return this.#selected in this.#editor.span.edits.masks;
  }

  deselect() {
    this.#selected = "";
  }

  removeSelected() {
    if (this.hasSelection()) this.#editor.span.change({ masks: { [this.#selected]: null } });
  }

  removeAll() {
    this.#editor.span.change({ masks: without(this.#editor.span.edits.masks) });
  }

  /** @param {number} pane */
  #masksOf(pane) {
    return Object.entries(this.#editor.span.edits.masks).filter(
      ([, { side }]) => side === null || side === SIDES[pane],
    );
  }
}
