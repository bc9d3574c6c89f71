// Repair an in-between with a brush, eraser and fill, or replace it with a file. From then on it stays as it is.

import { FINISHED } from "../canvas/pointer.js";
import { trace } from "../canvas/tracing.js";
import { find } from "../js/dom.js";
import { post } from "../js/http.js";
import { toast, toastError } from "../js/toast.js";
import { newId } from "./edits.js";
import { css, Palette } from "./palette.js";

/** @import { Touchpoint } from "../canvas/pointer.js" */
/** @import { Editor } from "./editor.js" */
/** @import { Stroke, Tool } from "./types.js" */

/** @implements {Tool} */
export class RetouchTool {
  /** @type {Map<string, { t: number, stroke: Stroke, saved: boolean }>} Strokes that the picture does not show yet. */
  #wet = new Map();
  /** @type {Touchpoint | null} */
  #hovered = null;
  #form = find("#retouching", HTMLFormElement);
  #width = find("#stroke-width", HTMLInputElement);
  #file = find("#replacement", HTMLInputElement);
  #palette;
  #editor;

  /** @param {Editor} editor */
  constructor(editor) {
    this.#editor = editor;
    this.#palette = new Palette(`${editor.setup.address}palette/`);
    // The arrows go back to stepping through the drawings.
    this.#form.addEventListener(
      "change",
      () => this.#form.matches(":hover") && find(":checked", HTMLElement, this.#form).blur(),
    );
    this.#file.addEventListener("change", () => {
      const [file] = this.#file.files ?? [];
      if (file) this.#replace(file).catch(toastError);
      this.#file.value = "";
    });
  }

  panes() {
    return [this.#editor.currentPane()];
  }

  /** @returns {string} */
  hint() {
    if (this.#editor.player.onKey) return "Keys stay as they were drawn. Step to an in-between to retouch it.";
    return this.#editor.frame.retouch ? "" : "After the first stroke, this drawing no longer follows the mesh.";
  }

  /** @param {Touchpoint | null} at */
  hover(at) {
    this.#hovered = at;
    this.#editor.invalidate("handles");
    return "crosshair";
  }

  /** @param {Touchpoint} at */
  press(at) {
    const { span, player, view } = this.#editor;
    player.stop();
    const { frame } = this.#editor;
    if (!frame?.url || player.onKey) return null;
    if (at.removing && !at.eraser) {
      this.#palette.pick(frame.url, at.point).catch(toastError);
      return FINISHED;
    }
    const tool = at.eraser ? "eraser" : String(new FormData(this.#form).get("tool"));
    /** @type {Stroke} */
    const stroke = { retouch: "", tool, points: [], width: this.#width.valueAsNumber, colour: this.#palette.colour };
    const [id, wet] = [newId(), { t: frame.t, stroke, saved: false }];
    this.#wet.set(id, wet);
    this.#hovered = null;
    const redraw = () => this.#editor.invalidate("handles");
    return trace(at, stroke.points, Math.max(1.5 / view.scale, 0.5), redraw, (kept) => {
      if (tool === "fill") stroke.points.length = 1;
      const existing = Object.entries(span.edits.retouches).find(([, { t }]) => t === frame.t)?.[0];
      stroke.retouch = existing ?? newId();
      // A retouch that names no picture begins from the drawing as the studio has it.
      const begun = existing ? {} : { retouches: { [stroke.retouch]: { t: frame.t } } };
      if (kept) span.change({ ...begun, strokes: { [id]: stroke } });
      else this.#wet.delete(id);
      wet.saved = true;
      this.#editor.invalidate();
    });
  }

  draw() {
    const { overlay, frame, view, artwork } = this.#editor;
    for (const { t, stroke } of this.#wet.values()) {
      if (t !== frame.t || stroke.tool === "fill") continue;
      const colour = stroke.tool === "brush" ? stroke.colour : Array(3).fill(Math.round(255 * artwork.paper));
      overlay.dots(stroke.points.slice(0, 1), css(colour), (stroke.width * view.scale) / 2);
      overlay.lines([stroke.points], css(colour), stroke.width * view.scale);
    }
    if (this.#hovered) overlay.ring(this.#hovered.point, this.#width.valueAsNumber / 2, "#777");
  }

  refresh() {
    const { span, frame, artwork } = this.#editor;
    this.#palette.load();
    const shown = span.settled && artwork.textures.has(frame.url);
    for (const [id, { saved }] of this.#wet) if (saved && (shown || !(id in span.edits.strokes))) this.#wet.delete(id);
  }

  /** Hand the drawing on show back to the mesh. */
  revert() {
    const { span, frame } = this.#editor;
    if (!frame.retouch) return;
    span.change({ retouches: { [frame.retouch]: null }, strokes: this.#withoutStrokes(frame.retouch) });
    toast("The retouch is gone from this drawing. Undo brings it back.");
  }

  download() {
    const { frame, player, span } = this.#editor;
    const download = `${span.state?.name} in-between ${player.index}.png`;
    Object.assign(document.createElement("a"), { href: frame.url, download }).click();
  }

  chooseFile() {
    this.#file.click();
  }

  /** @param {File} file */
  async #replace(file) {
    const { span, frame, setup } = this.#editor;
    const form = new FormData();
    form.append("file", file);
    const { picture } = await post(`${setup.address}retouches/`, form);
    const id = frame.retouch ?? newId();
    span.change({ retouches: { [id]: { t: frame.t, picture } }, strokes: this.#withoutStrokes(id) });
  }

  /** @param {string} id */
  #withoutStrokes(id) {
    const strokes = Object.entries(this.#editor.span.edits.strokes).filter(([, { retouch }]) => retouch === id);
    return Object.fromEntries(strokes.map(([name]) => [name, null]));
  }
}
