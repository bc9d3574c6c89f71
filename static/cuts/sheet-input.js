// Pointing at and typing on the exposure sheet.

import { find } from "../js/dom.js";
import { toast } from "../js/toast.js";
import { marked, moved, overwritten, typedCell } from "./exposing.js";
import { place, ROW } from "./sheet.js";

/** @import { Desk } from "./desk.js" */

/** @type {Record<string, [number, number]>} Layers across and frames down. */
const STEPS = { ArrowUp: [0, -1], ArrowDown: [0, 1], ArrowLeft: [-1, 0], ArrowRight: [1, 0] };

export class SheetInput {
  #entry = find("#entry", HTMLInputElement);
  #desk;

  /** @param {Desk} desk */
  constructor(desk) {
    this.#desk = desk;
    const { element, body } = desk.sheet;
    body.addEventListener("pointerdown", (event) => this.#press(event));
    body.addEventListener("dblclick", () => this.open());
    element.addEventListener("keydown", (event) => this.#key(event));
    element.addEventListener("click", ({ target }) => {
      const button = target instanceof Element && target.closest("[data-layer] button");
      const layer = button && button.parentElement?.dataset.layer;
      if (!button || !layer) return;
      if (button.ariaPressed === null) desk.selectLayer(layer);
      else if (!desk.hidden.delete(layer)) desk.hidden.add(layer);
      element.focus();
      desk.invalidate();
    });
    for (const tool of document.querySelectorAll(".sheet-tools button"))
      tool.addEventListener("click", () => element.focus());
    this.#entry.addEventListener("blur", () => (this.#entry.hidden = true));
  }

  /** Open the in-between's span, or else type into the cell. */
  open() {
    if (this.#desk.drawing?.span && this.#desk.span) this.#desk.openSpan();
    else this.type("");
  }

  /** @param {string} start */
  type(start) {
    const { setup, layer, layerId, player, cut } = this.#desk;
    if (!setup.canEdit || !layer) return;
    this.#desk.go(player.frame);
    place(this.#entry, cut.document.order.indexOf(layerId), player.frame, 1);
    Object.assign(this.#entry, { hidden: false, value: start });
    this.#entry.focus();
  }

  #commit() {
    const desk = this.#desk;
    const { layer } = desk;
    const { frame } = desk.player;
    if (!layer) return;
    const cell = typedCell(layer, this.#entry.value);
    if (cell === null)
      return toast(`Layer ${layer.name} has no key “${this.#entry.value}”. Type a key’s number, . or x.`, "error");
    // On to where the next drawing probably goes.
    const step = Math.min(frame - (marked(layer.cells, [0, frame]).at(-1) ?? frame - 1), 3);
    desk.expose((cells) => overwritten(cells, frame, [cell]));
    desk.sheet.element.focus();
    desk.go(frame + step);
  }

  /** @param {KeyboardEvent} event */
  #key(event) {
    const desk = this.#desk;
    if (event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
    const page = { PageUp: -1, PageDown: 1 }[event.code];
    const step = page ? [0, page * desk.cut.document.rate] : STEPS[event.code];
    if (event.target === this.#entry) {
      if (event.key === "Enter") this.#commit();
      else if (event.key === "Escape") desk.sheet.element.focus();
      else return;
    } else if (event.target !== desk.sheet.element) {
      return;
    } else if (step) {
      const { order } = desk.cut.document;
      const layer = order[order.indexOf(desk.layerId) + step[0]] ?? desk.layerId;
      desk.go(desk.player.frame + step[1], { layer, extend: event.shiftKey });
    } else if (/^(Digit|Numpad)\d$/.test(event.code) && !event.shiftKey && desk.setup.canEdit) {
      this.type(event.code.slice(-1));
    } else if (event.key === "Enter") {
      this.open();
    } else {
      return;
    }
    event.preventDefault();
    event.stopPropagation();
  }

  /** @param {PointerEvent} down */
  #press(down) {
    const desk = this.#desk;
    const { sheet } = desk;
    if (down.button !== 0 || !(down.target instanceof Element) || down.target === this.#entry) return;
    const frameAt = (/** @type {PointerEvent} */ { clientY }) =>
      Math.max(Math.floor((clientY - sheet.body.getBoundingClientRect().top) / ROW), 0);
    const cell = down.target.closest(".cell");
    const layer = cell && desk.cut.document.order[[...(cell.parentElement?.children ?? [])].indexOf(cell) - 1];
    const from = frameAt(down);
    const carries = desk.setup.canEdit && down.target.matches(".mark") && !down.shiftKey;
    desk.go(from, { layer: layer ?? desk.layerId, extend: down.shiftKey });

    const dragging = new AbortController();
    const { signal } = dragging;
    sheet.body.setPointerCapture(down.pointerId);
    /** @param {PointerEvent} event */
    const move = (event) => {
      if (!carries || !desk.layer?.cells[from]) return desk.go(frameAt(event), { extend: cell !== null });
      const [cells, frame] = moved(desk.layer.cells, from, frameAt(event), event.altKey);
      sheet.preview = cells;
      desk.go(frame);
      desk.invalidate();
    };
    /** @param {PointerEvent} event */
    const end = ({ type }) => {
      const { preview } = sheet;
      dragging.abort();
      if (!preview) return;
      sheet.preview = null;
      if (type === "pointerup") desk.expose(() => preview);
      desk.invalidate();
    };
    sheet.body.addEventListener("pointermove", move, { signal });
    sheet.body.addEventListener("pointerup", end, { signal });
    sheet.body.addEventListener("pointercancel", end, { signal });
  }
}
