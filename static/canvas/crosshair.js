// A pointer for the keyboard. It shows once Tab has brought the focus to a stage, and works every tool.

import { make, write } from "../js/dom.js";

/** @import { Point, View } from "./view.js" */

/**
 * @typedef {object} Hand What a pointer can do, at a place on the stage.
 * @property {(place: Point, event: KeyboardEvent) => void} press Or let go, if it is holding.
 * @property {(place: Point, event: KeyboardEvent) => void} move
 * @property {() => void} leave
 * @property {() => boolean} holding
 */

const STEP = 10;
/** @type {Record<string, Point | undefined>} */
const WAYS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export class Crosshair {
  #view;
  #hand;
  #hint = make("p", { className: "crosshair-hint", role: "status", hidden: true });
  #mark = make("div", { className: "crosshair", hidden: true });
  /** @type {Point | null} */
  #place = null;

  /**
   * @param {HTMLElement} stage
   * @param {View} view
   * @param {Hand} hand
   */
  constructor(stage, view, hand) {
    this.#view = view;
    this.#hand = hand;
    Object.assign(stage, { tabIndex: 0, role: "application", ariaLabel: "Canvas" }).append(this.#mark, this.#hint);
    // After a click the arrows and Enter must still be the page's shortcuts.
    stage.addEventListener("focus", () => (stage.matches(":focus-visible") ? this.#show() : stage.blur()));
    stage.addEventListener("pointerdown", () => stage.blur(), { capture: true });
    stage.addEventListener("blur", () => {
      if (!this.#mark.hidden) hand.leave();
      this.#mark.hidden = this.#hint.hidden = true;
    });
    stage.addEventListener("keydown", (event) => event.target === stage && this.#key(event));
    stage.addEventListener("keyup", (event) => event.target === stage && this.#show());
  }

  /** @returns {Point} */
  #show() {
    const { width, height, paneWidth } = this.#view;
    const [x, y] = this.#place ?? [paneWidth / 2, height / 2];
    this.#place = [Math.min(Math.max(x, 0), width), Math.min(Math.max(y, 0), height)];
    this.#mark.style.translate = `${this.#place[0]}px ${this.#place[1]}px`;
    this.#mark.hidden = this.#hint.hidden = false;
    const enter = this.#hand.holding() ? "Enter lets go · Esc cancels" : "Enter presses · Alt+Enter removes";
    write(this.#hint, `Arrows move, finely with Shift · ${enter}`);
    return this.#place;
  }

  /** @param {KeyboardEvent} event */
  #key(event) {
    const way = event.altKey ? undefined : WAYS[event.key];
    if (event.ctrlKey || event.metaKey || !(way || event.key === "Enter")) return;
    event.preventDefault();
    event.stopPropagation();
    const [x, y] = this.#show();
    if (way) {
      const step = event.shiftKey ? 1 : STEP;
      const [wantedX, wantedY] = (this.#place = [x + step * way[0], y + step * way[1]]);
      const place = this.#show();
      if (place[0] !== wantedX || place[1] !== wantedY) this.#view.pan(place[0] - wantedX, place[1] - wantedY);
      this.#hand.move(place, event);
    } else if (!event.repeat) {
      this.#hand.press([x, y], event);
      this.#show();
    }
  }
}
