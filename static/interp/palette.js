// The keys' own colours, for the brush and the fill.

import { find } from "../js/dom.js";

/** @param {number[]} colour */
export function css([red, green, blue]) {
  return `#${[red, green, blue].map((level) => level.toString(16).padStart(2, "0")).join("")}`;
}

export class Palette {
  colour = [0, 0, 0, 255];
  #swatches = find("#palette", HTMLElement);
  #loading = false;
  #url;

  /** @param {string} url */
  constructor(url) {
    this.#url = url;
  }

  async load() {
    if (this.#loading) return;
    this.#loading = true;
    const response = await fetch(this.#url).catch(() => null);
    this.#loading = response?.status === 200;
    if (!response || !this.#loading) return;
    /** @type {number[][]} */
    const colours = (await response.json()).colours;
    this.#swatches.append(...colours.map((colour) => this.#swatch(colour)));
    this.#choose(colours[0] ?? this.colour);
  }

  /**
   * Take the colour at a point of a picture.
   * @param {string} url
   * @param {number[]} point
   */
  async pick(url, [x, y]) {
    const png = await (await fetch(url)).blob();
    const pixel = await createImageBitmap(png, Math.floor(x), Math.floor(y), 1, 1, { colorSpaceConversion: "none" });
    const context = /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(1, 1).getContext("2d"));
    context.drawImage(pixel, 0, 0);
    const [red, green, blue, alpha] = context.getImageData(0, 0, 1, 1).data;
    if (alpha) this.#choose([red, green, blue, 255]);
  }

  /** @param {number[]} colour */
  #choose(colour) {
    this.colour = colour;
    const swatches = [...this.#swatches.querySelectorAll("button")];
    if (!swatches.some(({ title }) => title === css(colour)))
      swatches.push(this.#swatches.appendChild(this.#swatch(colour)));
    for (const swatch of swatches) swatch.ariaPressed = String(swatch.title === css(colour));
  }

  /** @param {number[]} colour */
  #swatch(colour) {
    const swatch = Object.assign(document.createElement("button"), { type: "button", title: css(colour) });
    swatch.style.background = css(colour);
    swatch.addEventListener("click", () => this.#choose(colour));
    return swatch;
  }
}
