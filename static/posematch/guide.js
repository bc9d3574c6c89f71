// The labelled figure that says which point comes next, and which side is which.

import { find, svg } from "../js/dom.js";
import { pathOf, stick, viewBox } from "./cards.js";
import { bonesOf, bounds, visible } from "./points.js";

/** @import { Marking } from "./marking.js" */
/** @import { Skeleton } from "./types.js" */

const STATES = ["Skipped", "Covered", "Placed"];

export class Guide {
  #marking;
  #picture = find("#guide", SVGSVGElement);
  #behind = find("#guide-behind", HTMLInputElement);
  #drawn = "";
  /** @type {Element[]} */
  #dots = [];

  /** @param {Marking} marking */
  constructor(marking) {
    this.#marking = marking;
    this.#behind.addEventListener("change", () => this.show());
  }

  show() {
    const { skeleton, points, current, pending } = this.#marking;
    const wanted = `${skeleton.key} ${this.#behind.checked}`;
    if (wanted !== this.#drawn) this.#draw(skeleton);
    this.#drawn = wanted;
    this.#dots.forEach((dot, n) => {
      dot.classList.toggle("current", n === current);
      dot.classList.toggle("placed", points[n][2] > 0);
    });
    const label = find("#point-name", HTMLElement);
    label.textContent = current < 0 ? "All points done" : skeleton.labels[current];
    label.dataset.side = skeleton.sides[current] ?? "";
    const state = pending ? "Click it on the drawing" : STATES[points[current]?.[2]];
    find("#point-state", HTMLElement).textContent = current < 0 ? "" : `${current + 1} of ${points.length} · ${state}`;
  }

  /** @param {Skeleton} skeleton */
  #draw(skeleton) {
    const flip = this.#behind.checked ? -1 : 1;
    const points = visible(Object.values(skeleton.stances)[0].map(([x, y]) => [flip * x, y]));
    const box = bounds(points, skeleton.builtIn ? 0.15 : 0.08);
    const crowded = points.length > 30;
    this.#dots = points.map(([x, y], n) => {
      const small = crowded || /_eye|_ear|small_toe|heel/.test(skeleton.names[n]);
      const dot = svg(
        "g",
        { class: `guide-point ${skeleton.sides[n]}`, transform: `translate(${x} ${y}) scale(${small ? 0.55 : 1})` },
        svg("title", {}, skeleton.labels[n]),
        svg("circle", { class: "ring", r: small ? 95 : 58 }),
        svg("circle", { r: 30 }),
        svg("text", {}, String(n + 1)),
      );
      dot.addEventListener("click", () => this.#marking.select(n, true));
      return dot;
    });
    const sides = ["left", "right"].flatMap((side) => {
      const xs = points.filter((_, n) => skeleton.sides[n] === side).map(([x]) => x);
      const x = Math.sign(xs.reduce((sum, each) => sum + each, 0)) * 310;
      return skeleton.builtIn ? svg("text", { class: `guide-side ${side}`, x, y: box[1] + 190 }, `Their ${side}`) : [];
    });
    this.#picture.setAttribute("viewBox", viewBox([Math.min(box[0], -470), box[1], Math.max(box[2], 470), box[3]]));
    const body = skeleton.builtIn ? this.#body(points, skeleton) : [];
    this.#picture.replaceChildren(...body, stick(points, skeleton, "faint"), ...sides, ...this.#dots);
  }

  /**
   * @param {number[][]} points
   * @param {Skeleton} skeleton
   */
  #body(points, skeleton) {
    const at = (/** @type {string} */ name) => points[skeleton.names.indexOf(name)];
    const trunk = ["left_shoulder", "right_shoulder", "right_hip", "left_hip", "left_shoulder"].map(at);
    const limbs = bonesOf(points, skeleton).filter(({ ends }) => ends.every(([, y]) => y >= trunk[0][1] - 20));
    const [x, y] = at("nose");
    const face = `M${x - 42} ${y - 48}v14M${x + 42} ${y - 48}v14M${x - 24} ${y + 42}q24 16 48 0`;
    return [
      svg("path", {
        class: "flesh",
        d: pathOf([
          trunk,
          [
            [x, y],
            [x, trunk[0][1]],
          ],
          ...limbs.map(({ ends }) => ends),
        ]),
      }),
      svg("ellipse", { class: "head", cx: x, cy: y - 20, rx: 88, ry: 100 }),
      svg("path", { class: "face", d: this.#behind.checked ? "" : face }),
    ];
  }
}
