import { find, write } from "../js/dom.js";
import { messageOf, standingToast } from "../js/toast.js";
import { ask, setup } from "./setup.js";

/** @import { Figure } from "./types.js" */

const RETRY_MS = 3000;

/** Saves each figure as it changes. What the studio has not yet taken waits in local storage, through a reload. */
export class Saver {
  /** @type {Record<string, Figure>} */
  unsaved;
  #address;
  #status = find("#status", HTMLElement);
  /** @type {HTMLElement | null} */
  #notice = null;
  #work = Promise.resolve();

  /** @param {number} picture */
  constructor(picture) {
    this.#address = `pictures/${picture}/save/`;
    this.unsaved = setup.canEdit ? JSON.parse(localStorage.getItem(this.#store) ?? "{}") : {};
    this.#status.textContent = setup.canEdit ? "Saved" : "View only";
    // What is left behind is sent only when this drawing is next opened.
    window.addEventListener("beforeunload", (event) => this.#status.dataset.link && event.preventDefault());
    setInterval(() => this.flush(), RETRY_MS);
  }

  get #store() {
    return `unsaved:${setup.root}${setup.drawing.picture.image}`;
  }

  /** @param {Figure} figure */
  save(figure) {
    this.unsaved[figure.key] = figure;
    this.#remember();
    this.#status.textContent = "Saving…";
    this.flush();
  }

  /** Resolves once everything has been tried. */
  flush() {
    this.#work = this.#work.then(() => this.#send());
    return this.#work;
  }

  async #send() {
    for (const figure of Object.values(this.unsaved)) {
      try {
        await ask(this.#address, figure);
      } catch (error) {
        this.#status.textContent = "Not saved yet";
        write(
          (this.#notice ??= standingToast()),
          `Not saved yet. ${messageOf(error)} Your changes are kept in this browser.`,
        );
        this.#status.dataset.link = "offline";
        return;
      }
      if (this.unsaved[figure.key] === figure) delete this.unsaved[figure.key];
      this.#remember();
      delete this.#status.dataset.link;
      this.#notice?.remove();
      this.#notice = null;
      if (!Object.keys(this.unsaved).length) this.#status.textContent = "Saved";
    }
  }

  #remember() {
    if (Object.keys(this.unsaved).length) localStorage.setItem(this.#store, JSON.stringify(this.unsaved));
    else localStorage.removeItem(this.#store);
  }
}
