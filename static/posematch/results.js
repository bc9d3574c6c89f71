// The search's socket, and the cards that it fills.

import { find } from "../js/dom.js";
import { ReconnectingSocket } from "../js/socket.js";
import { counted } from "../js/words.js";
import { cardElement, iconButton, searchAddress, stick } from "./cards.js";
import { offerSending } from "./sending.js";
import { setup } from "./setup.js";

/** @import { Found, Result } from "./types.js" */

/** @type {Record<string, string>} */
const CLOSENESS = { "very close": "Very near", close: "Near", far: "Far" };

export class Results {
  #grid = find("#results", HTMLElement);
  #verdict = find("#verdict", HTMLElement);
  #status = find("#status", HTMLElement);
  /** @type {Map<string, HTMLElement>} Kept from one answer to the next, so that pictures do not flicker in a drag. */
  #cards = new Map();
  #wanted = "";
  #sent = "";
  #busy = false;
  #socket = new ReconnectingSocket(`/ws/projects/${setup.project}/poses/`, {
    onOpen: () => {
      [this.#busy, this.#sent] = [false, ""];
      delete this.#status.dataset.link;
      this.#send();
    },
    onMessage: (found) => {
      this.#busy = false;
      this.#send();
      this.#show(found);
    },
    onClose: (link) => {
      this.#status.textContent = link === "offline" ? "Offline · reconnecting" : "No longer available";
      this.#status.dataset.link = link;
    },
  });

  constructor() {
    // Someone may have landmarked more drawings in another tab.
    window.addEventListener("focus", () => ((this.#sent = ""), this.#send()));
  }

  /** @param {object} query */
  search(query) {
    this.#wanted = JSON.stringify(query);
    this.#send();
  }

  /** Only the newest query goes, and only when the last has been answered. */
  #send() {
    if (this.#busy || this.#wanted === this.#sent) return;
    this.#busy = this.#socket.send(JSON.parse(this.#wanted));
    if (this.#busy) this.#sent = this.#wanted;
  }

  /** @param {Found} found */
  #show({ results = [], error, total, skeleton }) {
    const far = results.length > 0 && results.every((result) => result.closeness === "far");
    const empty = total
      ? "No figure passes the filters and has these points."
      : "No figures with this skeleton have been landmarked yet.";
    this.#verdict.textContent =
      error ??
      (far ? "Nothing in the library is close to this pose. These are the nearest." : results.length ? "" : empty);
    find("#readying", HTMLElement).hidden = true;
    if (!error) this.#status.textContent = `Searching ${counted(total, "figure")}`;
    this.#cards = new Map(
      results.map((result) => {
        const name = JSON.stringify([result.id, result.points, result.proposed, result.picture?.id]);
        const card = this.#cards.get(name) ?? resultCard(result);
        card.dataset.closeness = result.closeness;
        const note = find(".note", HTMLElement, card);
        const words = [CLOSENESS[result.closeness], result.mirrored && "mirrored", result.character];
        note.textContent = note.title = words.filter(Boolean).join(" · ");
        card.querySelector(".query")?.remove();
        find(".stick", SVGElement, card).before(stick(result.query, setup.skeletons[skeleton], "query"));
        return [name, card];
      }),
    );
    [...this.#cards.values()].forEach((card, n) => {
      if (this.#grid.children[n] !== card) this.#grid.insertBefore(card, this.#grid.children[n] ?? null);
    });
    while (this.#grid.children.length > this.#cards.size) this.#grid.lastChild?.remove();
  }
}

/** @param {Result} result */
function resultCard(result) {
  const buttons = [iconButton("a", "search", "Find poses like this", { href: searchAddress(result) })];
  if (setup.canEdit && result.picture)
    buttons.push(iconButton("button", "send", "Send to a cut", { onclick: () => offerSending(result) }));
  return cardElement(result, { buttons });
}
