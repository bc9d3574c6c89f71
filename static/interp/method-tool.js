// Choose the mesh or FILM for the span, for one drawing, or for a painted area.

import { INK } from "../canvas/overlay.js";
import { trace } from "../canvas/tracing.js";
import { find, write } from "../js/dom.js";
import { newId, without } from "./edits.js";

/** @import { Touchpoint } from "../canvas/pointer.js" */
/** @import { Editor } from "./editor.js" */
/** @import { Area, State, Tool } from "./types.js" */

/** @type {Record<string, string>} */
export const METHOD_NAMES = { mesh: "the mesh", film: "FILM", both: "the mesh and FILM" };

/** @implements {Tool} */
export class MethodTool {
  /** @type {Area | null} */
  #stroke = null;
  /** @type {Touchpoint | null} */
  #hovered = null;
  #own = find("#drawing-method", HTMLSelectElement);
  #brush = find("#area-method", HTMLSelectElement);
  #scope = find("#area-scope", HTMLSelectElement);
  #size = find("#area-size", HTMLInputElement);
  #editor;

  /** @param {Editor} editor */
  constructor(editor) {
    this.#editor = editor;
    this.#own.addEventListener("change", () => {
      const chosen = this.#own.value ? { [newId()]: { place: this.#place, method: this.#own.value } } : {};
      editor.span.change({ drawing_methods: { ...without(this.#here(editor.span.edits.drawing_methods)), ...chosen } });
    });
  }

  panes() {
    return [this.#editor.currentPane()];
  }

  /** @returns {string} */
  hint() {
    return this.#editor.player.onKey
      ? "Step to an in-between to paint on it."
      : "Violet is FILM, and blue is the mesh.";
  }

  /** @param {Touchpoint | null} at */
  hover(at) {
    this.#hovered = at;
    this.#editor.invalidate("handles");
    return "crosshair";
  }

  /** @param {Touchpoint} at */
  press(at) {
    const { span, player } = this.#editor;
    player.stop();
    if (!span.state || player.onKey) return null;
    const [place, radius] = [this.#scope.value === "all" ? null : this.#place, this.#radius(span.state)];
    /** @type {Area} */
    const stroke = { place, points: [], radius, method: at.removing ? "auto" : this.#brush.value };
    [this.#stroke, this.#hovered] = [stroke, null];
    const redraw = () => this.#editor.invalidate("handles");
    return trace(at, stroke.points, radius / 3, redraw, (kept) => {
      this.#stroke = null;
      if (kept) span.change({ areas: { [newId()]: stroke } });
      redraw();
    });
  }

  /** @param {State} state */
  draw(state) {
    const { overlay, span, player } = this.#editor;
    if (player.onKey) return;
    const saved = Object.entries(this.#here(span.edits.areas)).sort();
    for (const { points, radius, method } of [
      ...saved.map(([, area]) => area),
      ...(this.#stroke ? [this.#stroke] : []),
    ])
      overlay.daub(points, radius, { film: `${INK.violet}40`, mesh: `${INK.blue}40` }[method]);
    if (this.#hovered) overlay.ring(this.#hovered.point, this.#radius(state), "#777");
  }

  refresh() {
    const { span, player } = this.#editor;
    this.#own.disabled = player.onKey;
    this.#own.value = Object.values(this.#here(span.edits.drawing_methods)).at(-1)?.method ?? "";
    write(find("#method [value=auto]", HTMLElement), `Auto: ${span.state?.automatic === "film" ? "FILM" : "mesh"}`);
  }

  get #place() {
    return this.#editor.player.index / this.#editor.player.last;
  }

  /**
   * Those marks that apply to the drawing on show.
   * @template {{ place: number | null }} Mark
   * @param {Record<string, Mark>} marks
   */
  #here(marks) {
    const { index, last } = this.#editor.player;
    const applies = (/** @type {Mark} */ { place }) =>
      place === null || Math.min(Math.max(Math.round(place * last), 1), last - 1) === index;
    return Object.fromEntries(Object.entries(marks).filter(([, mark]) => applies(mark)));
  }

  /** @param {State} state */
  #radius({ keys }) {
    return this.#size.valueAsNumber * keys[0].figureSize;
  }
}
