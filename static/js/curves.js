// A line chart of figures that arrive while a model trains. It needs no stylesheet beyond studio.css.

import { make, svg } from "./dom.js";

const COLOURS = ["var(--accent)", "var(--warning)", "var(--success)", "var(--danger)", "#c9a7ff", "var(--text)"];
const HEIGHT = 220;
const [LEFT, RIGHT, TOP, BOTTOM] = [48, 12, 10, 24];
const figure = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 }).format;

/** @typedef {Record<string, number>} Point Its place along the chart, and any of the curves' values there. */

export class Curves {
  /** @type {Point[]} */
  #points = [];
  /** @type {number | null} */
  #pointer = null;

  /**
   * @param {HTMLElement} element Filled with the chart and its legend.
   * @param {object} options
   * @param {Record<string, string>} options.names Each curve's label, by its key. One with no values is left out.
   * @param {string} [options.along] The key of the horizontal axis.
   * @param {"linear" | "log" | "relative"} [options.scale] "relative" is in percent of each curve's first value.
   */
  constructor(element, { names, along = "step", scale = "linear" }) {
    this.names = names;
    this.along = along;
    this.scale = scale;
    this.chart = svg("svg", { width: "100%", height: HEIGHT, role: "img", "font-size": 11, fill: "var(--muted)" });
    this.legend = make("p", { className: "row wrap small muted" });
    this.legend.style.columnGap = "var(--space-4)";
    element.replaceChildren(this.chart, this.legend);
    new ResizeObserver(() => this.#draw()).observe(this.chart);
    this.chart.addEventListener("pointermove", ({ clientX }) => {
      this.#pointer = clientX - this.chart.getBoundingClientRect().left;
      this.#draw();
    });
    this.chart.addEventListener("pointerleave", () => {
      this.#pointer = null;
      this.#draw();
    });
  }

  /** @param {Point[]} points All of them so far, in order. */
  show(points) {
    this.#points = points;
    this.#draw();
  }

  #curves() {
    return Object.entries(this.names)
      .map(([key, label], index) => {
        const own = this.#points.filter(
          (point) => Number.isFinite(point[key]) && (this.scale !== "log" || point[key] > 0),
        );
        const unit = this.scale === "relative" ? (own[0]?.[key] || 1) / 100 : 1;
        const dots = own.map((point) => ({ x: point[this.along], y: point[key] / unit, value: point[key] }));
        return { label, colour: COLOURS[index % COLOURS.length], dots };
      })
      .filter(({ dots }) => dots.length);
  }

  #draw() {
    const curves = this.#curves();
    const width = this.chart.getBoundingClientRect().width;
    if (!curves.length) {
      this.chart.replaceChildren(text("Nothing measured yet", width / 2, HEIGHT / 2, "middle"));
      this.chart.ariaLabel = "Nothing measured yet";
      this.legend.replaceChildren();
      return;
    }
    const all = curves.flatMap(({ dots }) => dots);
    const end = all.reduce((most, { x }) => Math.max(most, x), 1);
    const [low, high] = [Math.min, Math.max].map((pick) => all.reduce((best, { y }) => pick(best, y), all[0].y));
    const levels = this.scale === "log" ? decades(low, high) : roundSteps(low, high, Math.abs(high) / 25);
    const warp = this.scale === "log" ? Math.log : (/** @type {number} */ y) => y;
    const [floor, ceiling] = [warp(levels[0]), warp(levels[levels.length - 1])];
    const across = (/** @type {number} */ x) => LEFT + ((width - LEFT - RIGHT) * x) / end;
    const up = (/** @type {number} */ y) => TOP + ((HEIGHT - TOP - BOTTOM) * (ceiling - warp(y))) / (ceiling - floor);

    const aim = this.#pointer ?? width;
    const read = curves.map(({ dots }) =>
      dots.reduce((best, dot) => (Math.abs(across(dot.x) - aim) < Math.abs(across(best.x) - aim) ? dot : best)),
    );
    this.chart.replaceChildren(
      ...levels.flatMap((y) => [
        svg("line", { x1: LEFT, x2: width - RIGHT, y1: up(y), y2: up(y), stroke: "var(--line)" }),
        text(figure(y) + (this.scale === "relative" ? "%" : ""), LEFT - 8, up(y) + 4, "end"),
      ]),
      ...roundSteps(0, end, 5)
        .filter((x) => x >= 0 && x <= end)
        .map((x) => text(x.toLocaleString("en"), across(x), HEIGHT - 6, "middle")),
      ...curves.flatMap(({ dots, colour }, index) => [
        svg("polyline", {
          points: dots.map(({ x, y }) => `${across(x)},${up(y)}`).join(" "),
          fill: "none",
          stroke: colour,
          "stroke-width": 1.5,
          "stroke-linejoin": "round",
        }),
        svg("circle", { cx: across(read[index].x), cy: up(read[index].y), r: 3, fill: colour }),
      ]),
    );
    this.legend.replaceChildren(
      label(`At ${this.along} ${read[0].x.toLocaleString("en")}`),
      ...curves.map((curve, index) => label(`${curve.label} ${figure(read[index].value)}`, curve.colour)),
    );
    this.chart.setAttribute("aria-label", [...this.legend.children].map((item) => item.textContent).join(", "));
  }
}

/**
 * About five round numbers that enclose a range.
 * @param {number} low
 * @param {number} high
 * @param {number} narrowest The least range to show, so that noise does not look like progress.
 */
function roundSteps(low, high, narrowest) {
  const spare = Math.max(0, (narrowest || 1) - (high - low)) / 2;
  const rough = (high - low + 2 * spare) / 5;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((times) => times * power >= rough) ?? 10);
  const first = Math.floor((low - spare) / step);
  return Array.from({ length: Math.ceil((high + spare) / step) - first + 1 }, (_, index) => (first + index) * step);
}

/**
 * @param {number} low
 * @param {number} high
 */
function decades(low, high) {
  const first = Math.floor(Math.log10(low));
  return Array.from({ length: Math.floor(Math.log10(high)) - first + 2 }, (_, index) => 10 ** (first + index));
}

/**
 * @param {string} textContent
 * @param {number} x
 * @param {number} y
 * @param {"middle" | "end"} anchor
 */
function text(textContent, x, y, anchor) {
  return svg("text", { x, y, "text-anchor": anchor }, textContent);
}

/**
 * @param {string} textContent
 * @param {string} [colour]
 */
function label(textContent, colour = "") {
  const element = make("span", { textContent });
  element.style.color = colour;
  return element;
}
