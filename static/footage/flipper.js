import { find } from "../js/dom.js";

/** Several pictures in one place, with a button for each. A picture is fetched when it is first shown. */
export class Flipper {
  /** @param {HTMLElement} element Holds `.flip-stage`, and buttons with `data-view`. */
  constructor(element) {
    this.stage = find(".flip-stage", HTMLElement, element);
    this.buttons = [...element.querySelectorAll("button")];
    this.shown = Math.max(0, this.buttons.indexOf(find("[aria-pressed=true]", HTMLButtonElement, element)));
    /** @type {Map<string, HTMLImageElement>} */
    this.pictures = new Map();
    /** @type {(view: string) => string} */
    this.address = (view) => view;

    this.buttons.forEach((button, index) => button.addEventListener("click", () => this.show(index)));
    element.addEventListener("keydown", (event) => {
      const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      if (!step) return;
      event.preventDefault();
      this.show((this.shown + step + this.buttons.length) % this.buttons.length);
      this.buttons[this.shown].focus();
    });
    this.stage.addEventListener("pointermove", (event) => this.#focusOn(event));
    this.stage.addEventListener("click", (event) => {
      this.#focusOn(event);
      this.stage.classList.toggle("close");
      this.buttons[this.shown].focus({ preventScroll: true });
    });
  }

  /** @param {(view: string) => string} address */
  load(address) {
    this.address = address;
    this.pictures.clear();
    this.show(this.shown);
  }

  /** @param {number} index */
  async show(index) {
    this.shown = index;
    this.buttons.forEach((button, other) => button.setAttribute("aria-pressed", String(other === index)));
    const { dataset, textContent } = this.buttons[index];
    const src = this.address(dataset.view ?? "");
    const picture = this.pictures.get(src) ?? Object.assign(new Image(), { src, alt: textContent });
    this.pictures.set(src, picture);
    if (!picture.complete) this.stage.dataset.note = "Drawing…";
    const drawn = await picture.decode().then(
      () => true,
      () => false,
    );
    if (this.shown !== index || this.pictures.get(src) !== picture) return;
    this.stage.replaceChildren(...(drawn ? [picture] : []));
    if (drawn) {
      delete this.stage.dataset.note;
    } else {
      this.stage.dataset.note = "This picture could not be drawn.";
      this.pictures.delete(src);
    }
  }

  /** @param {MouseEvent} event */
  #focusOn({ clientX, clientY }) {
    const { left, top } = this.stage.getBoundingClientRect();
    this.stage.style.setProperty("--focus", `${clientX - left}px ${clientY - top}px`);
  }
}
