// Cut parts, pair them between the keys, merge them and order them in depth.

import { INK } from "../canvas/overlay.js";
import { distance, FINISHED } from "../canvas/pointer.js";
import { trace } from "../canvas/tracing.js";
import { find } from "../js/dom.js";
import { newId, without } from "./edits.js";
import { closed, encloses } from "./geometry.js";

/** @import { Touchpoint } from "../canvas/pointer.js" */
/** @import { Point } from "../canvas/view.js" */
/** @import { Editor } from "./editor.js" */
/** @import { Part, State, Tool } from "./types.js" */

const COLOURS = [INK.blue, INK.violet, INK.red, INK.green, INK.orange, "#00b5c9", "#e0409f", "#b59a00"];
const ENDS = /** @type {const} */ (["first", "last"]);

/** @implements {Tool} */
export class PartTool {
  #selected = "";
  /** @type {{ pane: number, points: Point[] } | null} */
  #shape = null;
  #list = find("#parts", HTMLElement);
  #listed = "";
  #editor;

  /** @param {Editor} editor */
  constructor(editor) {
    this.#editor = editor;
  }

  panes() {
    return this.#editor.keysAndFrame();
  }

  hint() {
    const part = this.#parts[this.#selected];
    const missing = part && ENDS.findIndex((end) => !part[end].length);
    if (!part) return "Click a segment, lasso a limb or stroke across it to cut a part.";
    return missing < 0
      ? "What you mark is added to the selected part."
      : `Now mark the same part on key ${"AB"[missing]}.`;
  }

  /** @param {Touchpoint | null} at */
  hover(at) {
    return at?.pane === 1 ? "grab" : "crosshair";
  }

  /** @param {Touchpoint} at */
  press(at) {
    if (at.pane === 1 || !this.#editor.span.state) return null;
    if (at.removing) {
      this.#unmark(at.pane / 2, at.point);
      return FINISHED;
    }
    const shape = (this.#shape = { pane: at.pane, points: [] });
    const redraw = () => this.#editor.invalidate("handles");
    return trace(at, shape.points, at.slack / 3, redraw, (kept) => {
      this.#shape = null;
      if (kept) this.#mark(at.pane / 2, shape.points);
      this.#editor.invalidate();
    });
  }

  /** @param {State} state */
  draw({ keys }) {
    const { overlay } = this.#editor;
    keys.forEach(({ layers }, side) => {
      overlay.inPane(2 * side, () => {
        for (const { part, seen } of layers.filter((layer) => layer.part)) {
          const [lines, colour] = [seen.map(closed), this.#colourOf(part)];
          overlay.fill(lines, `${colour}${part === this.#selected ? "90" : "50"}`);
          overlay.lines(lines, colour, part === this.#selected ? 2.5 : 1.25);
        }
      });
    });
    const shape = this.#shape;
    if (shape) overlay.inPane(shape.pane, () => overlay.lines([shape.points], INK.blue, 2));
  }

  refresh() {
    const [parts, order, trust] = [this.#parts, this.#frontToBack(), this.#editor.span.state?.confidenceOf ?? {}];
    const listed = JSON.stringify([order, parts, trust, this.#selected]);
    if (listed === this.#listed) return;
    this.#listed = listed;
    const rows = order.map((id, place) => {
      const row = find("li", HTMLElement, document.importNode(find("#part-row", HTMLTemplateElement).content, true));
      const [choose, merge, up, down] = row.querySelectorAll("button");
      const only = id ? ENDS.findIndex((end) => !parts[id][end].length) : -1;
      choose.children[0].textContent = this.names()[id] ?? "Body";
      choose.children[1].textContent =
        only >= 0 ? `only in ${"BA"[only]}` : trust[id] ? `${Math.round(100 * trust[id])}%` : "";
      choose.ariaPressed = String(Boolean(id) && id === this.#selected);
      row.style.setProperty("--swatch", id ? this.#colourOf(id) : "var(--muted)");
      merge.disabled = !id || !this.hasSelection() || id === this.#selected;
      [up.disabled, down.disabled] = [place === 0, place === order.length - 1];
      choose.addEventListener("click", () => (this.#selected = id));
      merge.addEventListener("click", () => this.#merge(id));
      up.addEventListener("click", ({ shiftKey }) => this.#move(place, shiftKey ? 0 : place - 1));
      down.addEventListener("click", ({ shiftKey }) => this.#move(place, shiftKey ? order.length - 1 : place + 1));
      row.addEventListener("click", () => this.#editor.invalidate());
      return row;
    });
    this.#list.replaceChildren(...rows);
  }

  /** @returns {Record<string, string>} */
  names() {
    return Object.fromEntries(
      Object.keys(this.#parts)
        .sort()
        .map((id, place) => [id, `Part ${place + 1}`]),
    );
  }

  hasSelection() {
    return this.#selected in this.#parts;
  }

  deselect() {
    this.#selected = "";
  }

  removeSelected() {
    this.#change({ [this.#selected]: null });
  }

  findAgain() {
    this.#editor.span.change({ find_parts: true, parts: without(this.#editor.span.edits.parts) });
  }

  get #parts() {
    const { edits, state } = this.#editor.span;
    return edits.find_parts ? (state?.edits.find_parts && state.parts) || {} : edits.parts;
  }

  /** The body is the empty id, at depth 0. */
  #frontToBack() {
    const parts = this.#parts;
    return ["", ...Object.keys(parts).sort()].sort((a, b) => (parts[a]?.depth ?? 0) - (parts[b]?.depth ?? 0)).reverse();
  }

  /** @param {string} id */
  #colourOf(id) {
    return COLOURS[Math.max(Object.keys(this.#parts).sort().indexOf(id), 0) % COLOURS.length];
  }

  /** @param {Record<string, Part | null>} parts The first change takes over the parts that were found. */
  #change(parts) {
    const { span } = this.#editor;
    span.change(span.edits.find_parts ? { find_parts: false, parts: { ...this.#parts, ...parts } } : { parts });
  }

  /**
   * @param {number} side
   * @param {Point[]} points
   */
  #mark(side, points) {
    const [parts, end] = [this.#parts, ENDS[side]];
    const clicked = points.length === 1 ? this.#partAt(side, points[0]) : "";
    const selected = parts[this.#selected];
    if (clicked === undefined) {
      this.deselect();
    } else if (clicked in parts && selected && !selected[end].length) {
      // A part that is waiting for its other half takes the one that was clicked.
      const left = { ...parts[clicked], [end]: [] };
      const taken = { ...selected, [end]: parts[clicked][end] };
      this.#change({ [this.#selected]: taken, [clicked]: left.first.length + left.last.length ? left : null });
    } else if (clicked in parts) {
      this.#selected = clicked;
    } else {
      const depth = 1 + Math.max(0, ...Object.values(parts).map((part) => part.depth));
      const part = selected ?? { first: [], last: [], depth };
      if (!selected) this.#selected = newId();
      this.#change({ [this.#selected]: { ...part, [end]: [...part[end], points] } });
    }
  }

  /**
   * Take back the nearest click, stroke or lasso of the part at a point.
   * @param {number} side
   * @param {Point} point
   */
  #unmark(side, point) {
    const id = this.#partAt(side, point) ?? "";
    const [part, end] = [this.#parts[id], ENDS[side]];
    if (!part) return;
    const gaps = part[end].map((shape) => Math.min(...shape.map((each) => distance(each, point))));
    this.#change({ [id]: { ...part, [end]: part[end].toSpliced(gaps.indexOf(Math.min(...gaps)), 1) } });
  }

  /**
   * @param {number} side
   * @param {Point} point
   */
  #partAt(side, point) {
    return this.#editor.span.state?.keys[side].layers.find(({ seen }) => encloses(seen, point))?.part;
  }

  /** @param {string} id */
  #merge(id) {
    const [into, from] = [this.#parts[this.#selected], this.#parts[id]];
    const merged = { ...into, first: [...into.first, ...from.first], last: [...into.last, ...from.last] };
    this.#change({ [this.#selected]: merged, [id]: null });
  }

  /**
   * @param {number} from
   * @param {number} to Places in the list.
   */
  #move(from, to) {
    const [parts, order] = [this.#parts, this.#frontToBack()];
    order.splice(to, 0, ...order.splice(from, 1));
    const moved = order.flatMap((id, n) => (id ? [[id, { ...parts[id], depth: order.indexOf("") - n }]] : []));
    this.#change(Object.fromEntries(moved));
  }
}
