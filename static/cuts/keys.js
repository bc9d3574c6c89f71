// The current layer's keys, in order: click one to see it, drag it to another place, or drop a retake on it.

import { find, make } from "../js/dom.js";
import { dropZone } from "../js/dropzone.js";
import { rebuild } from "./elements.js";
import { reorder } from "./exposing.js";
import { addFiles, retake } from "./files.js";

/** @import { Desk } from "./desk.js" */

const DRAG_START = 6;

export class Keys {
  #list = find("#keys", HTMLElement);
  #desk;

  /** @param {Desk} desk */
  constructor(desk) {
    this.#desk = desk;
  }

  refresh() {
    const { layer, drawingId } = this.#desk;
    const keys = layer?.order.map((id) => [id, layer.keys[id].number, layer.keys[id].picture ?? ""]) ?? [];
    rebuild(this.#list, keys, () => keys.map(([id, number, picture]) => this.#card(id, number, picture)));
    for (const card of this.#list.querySelectorAll("button")) {
      const current = String(card.dataset.key === drawingId);
      if (card.ariaCurrent === current) continue;
      card.ariaCurrent = current;
      if (current === "true") card.scrollIntoView({ block: "nearest", inline: "nearest" });
    }
  }

  /**
   * @param {string} id
   * @param {string} number
   * @param {string} picture
   */
  #card(id, number, picture) {
    const desk = this.#desk;
    const src = `/projects/${desk.setup.project}/pictures/${picture}/thumbnail.png`;
    const art = picture
      ? make("img", { loading: "lazy", src, alt: "", draggable: false })
      : make("i", {}, "Drop its drawing");
    const card = make("button", {}, art, make("span", { className: "truncate" }, number));
    Object.assign(card, {
      type: "button",
      ariaLabel: `Key ${number}`,
      title: desk.cut.state.pictures[picture]?.name ?? "",
    });
    card.dataset.key = id;
    card.addEventListener("click", () => desk.pick(id));
    if (!desk.setup.canEdit) return card;
    dropZone(card, (files) => (files.length === 1 ? retake(desk, id, files[0]) : addFiles(desk, files)));
    card.addEventListener("pointerdown", (down) => {
      if (down.button !== 0) return;
      const cards = [...this.#list.children];
      const [from, { offsetWidth }] = [cards.indexOf(card), card];
      let to = from;
      card.setPointerCapture(down.pointerId);
      card.onpointermove = ({ clientX }) => {
        const travel = clientX - down.clientX;
        if (Math.abs(travel) < DRAG_START && !card.style.translate) return;
        const pitch = offsetWidth + parseFloat(getComputedStyle(this.#list).columnGap);
        to = Math.min(Math.max(from + Math.round(travel / pitch), 0), cards.length - 1);
        cards.forEach((other, n) => {
          const aside = n === from ? travel : pitch * (Number(to <= n && n < from) - Number(from < n && n <= to));
          if (other instanceof HTMLElement) other.style.translate = `${aside}px`;
        });
      };
      card.onpointerup = card.onpointercancel = ({ type }) => {
        card.onpointermove = card.onpointerup = card.onpointercancel = null;
        for (const other of cards) other.removeAttribute("style");
        if (type === "pointerup" && to !== from) desk.changeLayer((layer) => reorder(layer, id, to));
      };
    });
    return card;
  }
}
