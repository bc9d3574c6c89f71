// The exposure sheet on screen: layers across, frames down. Only the rows in view exist.

import { find, make } from "../js/dom.js";
import { colourOf, rebuild } from "./elements.js";
import { isInbetween, isKey, marked } from "./exposing.js";

/** @import { Desk } from "./desk.js" */
/** @import { Cells } from "./types.js" */

export const ROW = 20;
const SPARE_ROWS = 24;
const ROWS_AT_ONCE = 8;

export class Sheet {
  element = find("#sheet", HTMLElement);
  body = find("#sheet-body", HTMLElement);
  /** @type {Cells | null} The current layer as a drag would leave it. */
  preview = null;
  #head = find("#sheet-head", HTMLElement);
  #rows = find("#sheet-rows", HTMLElement);
  #selection = find("#selection", HTMLElement);
  #playhead = find("#playhead", HTMLElement);
  #scroll = 0;
  #height = 0;
  #first = -1;
  #followed = "";
  #desk;

  /** @param {Desk} desk */
  constructor(desk) {
    this.#desk = desk;
    const look = () => {
      [this.#scroll, this.#height] = [this.element.scrollTop, this.element.clientHeight - this.#head.offsetHeight];
      if (this.#firstInView !== this.#first) this.#buildRows();
    };
    this.element.addEventListener("scroll", look);
    new ResizeObserver(() => {
      this.#first = -1;
      look();
    }).observe(this.element);
  }

  /** Past the end of the cut too, where there is room to go on writing. */
  get rowCount() {
    const { length, layers } = this.#desk.cut.document;
    const written = Math.max(length, ...Object.values(layers).map(({ cells }) => (marked(cells).at(-1) ?? 0) + 1));
    return Math.min(Math.max(written + SPARE_ROWS, Math.floor(this.#height / ROW)), this.#desk.setup.mostFrames);
  }

  get #firstInView() {
    return Math.max(Math.floor(this.#scroll / ROW / ROWS_AT_ONCE - 1) * ROWS_AT_ONCE, 0);
  }

  refresh() {
    const { cut, hidden } = this.#desk;
    const { order, layers } = cut.document;
    this.element.style.setProperty("--layers", String(order.length));
    this.element.ariaRowCount = String(this.rowCount);
    const heads = order.map((id) => ({ id, name: layers[id].name, shown: !hidden.has(id) }));
    rebuild(this.#head, heads, () => [
      make("span", { role: "columnheader" }, make("span", { className: "visually-hidden" }, "Frame")),
      ...heads.map(layerHead),
    ]);
    this.#buildRows();
  }

  /** The cheap part, which follows playback. */
  showPlace() {
    const { cut, layerId, range, player } = this.#desk;
    const column = cut.document.order.indexOf(layerId);
    place(this.#selection, column, range[0], range[1] - range[0]);
    this.#selection.hidden = player.isPlaying || column < 0;
    this.#playhead.style.translate = `0 ${player.frame * ROW}px`;
    [...this.#head.children].forEach((head, n) => head.classList.toggle("current", n === column + 1));
    // Only a move brings the place into view, so that the sheet can be scrolled away from it.
    if (this.#followed === `${layerId} ${player.frame}`) return;
    this.#followed = `${layerId} ${player.frame}`;
    const top = player.frame * ROW;
    if (top < this.#scroll) this.element.scrollTop = top;
    else if (this.#height && top + ROW > this.#scroll + this.#height) {
      this.element.scrollTop = player.isPlaying ? top : top + ROW - this.#height;
    }
  }

  showPeople() {
    const { people, document } = this.#desk.cut;
    const cursors = [...people.values()].flatMap(({ name, place: at }) => {
      if (!at || !document.order.includes(String(at.layer))) return [];
      const cursor = make("div", { className: "cursor other" }, make("span", { className: "truncate" }, name));
      cursor.style.setProperty("--colour", colourOf(name));
      place(cursor, document.order.indexOf(String(at.layer)), at.frame, 1);
      return [cursor];
    });
    find("#others", HTMLElement).replaceChildren(...cursors);
  }

  #buildRows() {
    const { order, layers, rate, length } = this.#desk.cut.document;
    const { rowCount } = this;
    const first = (this.#first = this.#firstInView);
    const end = Math.min(first + Math.ceil(this.#height / ROW) + 3 * ROWS_AT_ONCE, rowCount);
    const columns = order.map((id) => {
      const cells = (id === this.#desk.layerId && this.preview) || layers[id].cells;
      return { id, cells, showing: cells[marked(cells, [0, first]).at(-1) ?? -1] ?? "blank" };
    });
    const rows = [];
    for (let frame = first; frame < end; frame++) {
      const second = (frame + 1) % rate === 0;
      const number = make(
        "div",
        { className: "frame" },
        make("b", {}, second ? `${(frame + 1) / rate}s` : ""),
        String(frame + 1),
      );
      number.role = "rowheader";
      const row = make("div", { className: "sheet-row" }, number);
      for (const column of columns) {
        column.showing = column.cells[frame] ?? column.showing;
        row.append(this.#cell(column.id, frame, column.cells[frame], column.showing !== "blank" && frame < length));
      }
      row.classList.toggle("second", second);
      row.classList.toggle("beat", rate % 4 === 0 && (frame + 1) % (rate / 4) === 0);
      row.classList.toggle("past", frame >= length);
      Object.assign(row, { role: "row", ariaRowIndex: String(frame + 1) });
      rows.push(row);
    }
    this.body.style.height = `${rowCount * ROW}px`;
    this.#rows.style.top = `${first * ROW}px`;
    this.#rows.replaceChildren(...rows);
  }

  /**
   * @param {string} layerId
   * @param {number} frame
   * @param {string | undefined} cell
   * @param {boolean} showing Whether the layer has a drawing on this frame.
   */
  #cell(layerId, frame, cell, showing) {
    const { cut } = this.#desk;
    const element = make("div", { className: !cell && showing ? "cell hold" : "cell" });
    element.role = "gridcell";
    if (!cell) return element;
    const key = cut.document.layers[layerId].keys[cell];
    const id = isKey(cell) ? cell : (cut.state.exposed[layerId]?.[frame] ?? "");
    const drawing = cut.state.drawings[id];
    const mark = make(
      "span",
      { className: `mark ${key ? "key" : cell}` },
      key?.number ?? (cell === "blank" ? "×" : ""),
    );
    const notes = [cell === "blank" ? "Blank" : (drawing?.label ?? "An in-between mark that is not between two keys")];
    if (isInbetween(cell) && !drawing) mark.classList.add("loose");
    else if (drawing && !drawing.cel) {
      const problem = cut.state.spans[drawing.span ?? ""]?.problem;
      mark.classList.add(problem ? "failed" : "waiting");
      notes.push(problem || (key ? "no drawing yet" : "not drawn yet"));
    }
    const verdict = cut.verdictOn(id);
    if (verdict) {
      element.dataset.verdict = verdict.stale ? "stale" : verdict.kind;
      notes.push(verdict.stale ? `${verdict.kind}, but changed since` : verdict.kind);
    }
    if (cut.threads.get(id)?.some(({ text }) => text)) {
      element.classList.add("discussed");
      notes.push("has comments");
    }
    mark.classList.toggle("flows", Boolean(key?.flows));
    element.title = notes.join(" · ");
    element.append(mark);
    return element;
  }
}

/** @param {{ id: string, name: string, shown: boolean }} layer */
function layerHead({ id, name, shown }) {
  const head = find("div", HTMLElement, document.importNode(find("#layer-head", HTMLTemplateElement).content, true));
  const [select, eye] = head.querySelectorAll("button");
  Object.assign(select, { textContent: name, title: `Select all of layer ${name}` });
  Object.assign(eye, { ariaPressed: String(shown), ariaLabel: `Show layer ${name}`, title: `Show layer ${name}` });
  head.dataset.layer = id;
  return head;
}

/**
 * @param {HTMLElement} element
 * @param {number} column
 * @param {number} frame
 * @param {number} frames
 */
export function place(element, column, frame, frames) {
  element.style.setProperty("--at", String(column));
  Object.assign(element.style, { top: `${frame * ROW}px`, height: `${frames * ROW}px` });
}
