// The row of drawings under the canvas, and the chart of their spacing. Dragging along either scrubs.

import { find } from "../js/dom.js";
import { nearestInbetween } from "./geometry.js";

/** @import { Editor } from "./editor.js" */
/** @import { Frame } from "./types.js" */

/**
 * @param {Frame[]} frames
 * @param {number} index
 */
export function frameName(frames, index) {
  return index === 0 ? "Key A" : index === frames.length - 1 ? "Key B" : `In-between ${index}`;
}

export class Strip {
  #strip = find("#strip", HTMLElement);
  #chart = find("#chart", HTMLElement);
  #cell = find("#strip-cell", HTMLTemplateElement);
  /** @type {WeakMap<Element, ImageBitmap>} */
  #drawn = new WeakMap();
  #current = -1;
  #editor;

  /** @param {Editor} editor */
  constructor(editor) {
    this.#editor = editor;
    this.#strip.addEventListener("wheel", ({ deltaY }) => this.#strip.scrollBy(deltaY, 0), { passive: true });
    for (const row of [this.#strip, this.#chart]) {
      /** @param {PointerEvent} event */
      const scrub = ({ clientX }) => {
        const boxes = [...row.children].map((child) => child.getBoundingClientRect());
        const gaps = boxes.map(({ left, right }) => Math.abs((left + right) / 2 - clientX));
        editor.player.show(gaps.indexOf(Math.min(...gaps)));
      };
      row.addEventListener("pointerdown", (event) => {
        if (event.target === this.#strip) return; // Its scroll bar.
        row.setPointerCapture(event.pointerId);
        scrub(event);
      });
      row.addEventListener("pointermove", (event) => row.hasPointerCapture(event.pointerId) && scrub(event));
    }
  }

  refresh() {
    const { span, player, artwork } = this.#editor;
    const frames = span.state?.frames ?? [];
    if (this.#strip.children.length !== frames.length) this.#build(frames);
    const edited = new Set(
      Object.values(span.edits.anchors).flatMap(({ places }) => places.map(([t]) => nearestInbetween(frames, t).t)),
    );
    const { index: current } = player;
    frames.forEach(({ t, url, retouch, method }, index) => {
      const [cell, tick] = [this.#strip, this.#chart].map((row) => /** @type {HTMLElement} */ (row.children[index]));
      cell.ariaCurrent = tick.ariaCurrent = String(index === current);
      cell.classList.toggle("edited", edited.has(t));
      cell.classList.toggle("film", method !== "mesh" && !retouch);
      cell.classList.toggle("retouched", Boolean(retouch));
      tick.style.left = `${100 * Math.min(Math.max(t, -0.1), 1.1)}%`;
      const thumbnail = artwork.textures.get(url)?.thumbnail;
      cell.ariaBusy = String(!artwork.textures.has(url));
      if (thumbnail && this.#drawn.get(cell) !== thumbnail) {
        const canvas = Object.assign(find("canvas", HTMLCanvasElement, cell), {
          width: thumbnail.width,
          height: thumbnail.height,
        });
        canvas.getContext("2d")?.drawImage(thumbnail, 0, 0);
        this.#drawn.set(cell, thumbnail);
      }
    });
    if (current !== this.#current && player.mode === "still") {
      this.#strip.children[current]?.scrollIntoView({ block: "nearest", inline: "nearest" });
    }
    this.#current = current;
  }

  /** @param {Frame[]} frames */
  #build(frames) {
    const cells = frames.map((_, index) => {
      const cell = find("button", HTMLButtonElement, document.importNode(this.#cell.content, true));
      const isKey = index === 0 || index === frames.length - 1;
      cell.ariaLabel = frameName(frames, index);
      cell.classList.toggle("key", isKey);
      find("span", HTMLElement, cell).textContent = isKey ? cell.ariaLabel : String(index);
      cell.addEventListener("click", () => this.#editor.player.show(index));
      return cell;
    });
    this.#strip.replaceChildren(...cells);
    this.#chart.style.setProperty("--ticks", String(frames.length));
    this.#strip.classList.toggle("long", this.#strip.scrollWidth > this.#strip.clientWidth);
    this.#chart.replaceChildren(...frames.map(() => document.createElement("i")));
  }
}
