// The timing chart: a line from key to key, a tick for each in-between, and arcs that show how it was divided.

import { find, svg } from "../js/dom.js";
import { toastError } from "../js/toast.js";
import { parse, spell } from "./fractions.js";

/** @import { Editor } from "./editor.js" */

const [WIDTH, LINE, MARGIN] = [240, 44, 10];
const SNAP = 2.5; // CSS pixels
const SNAPS = [1 / 2, 1 / 3, 2 / 3, 1 / 4, 3 / 4, 1 / 8, 7 / 8, 1 / 6, 5 / 6, 3 / 8, 5 / 8, 1 / 16, 15 / 16];

/**
 * The stretches that get an arc: both halves wherever a tick halves one, and otherwise each step.
 * @param {number[]} stops Ascending.
 * @returns {number[][]}
 */
function divisions(stops) {
  const [from, to] = [stops[0], stops[stops.length - 1]];
  const half = stops.findIndex((t, n) => n > 0 && n < stops.length - 1 && Math.abs(t - (from + to) / 2) < 1e-4);
  if (half < 0) return stops.slice(1).map((t, n) => [stops[n], t]);
  const within = [stops.slice(0, half + 1), stops.slice(half)].filter((each) => each.length > 2);
  return [[from, stops[half]], [stops[half], to], ...within.flatMap(divisions)];
}

export class Chart {
  #picture = find("#timing-chart", SVGSVGElement);
  #typed = find("#fractions", HTMLInputElement);
  #spacing = find("#spacing", HTMLSelectElement);
  #subject = find("#charted", HTMLSelectElement);
  #partPreset = find("#part-spacing", HTMLSelectElement);
  /** @type {number[] | null} While a tick is being dragged. */
  #moved = null;
  #range = [0, 1];
  #drawn = "";
  #editor;

  /** @param {Editor} editor */
  constructor(editor) {
    this.#editor = editor;
    this.#picture.addEventListener("pointerdown", (event) => this.#press(event));
    this.#typed.addEventListener("change", () => this.#type());
    this.#typed.addEventListener("keydown", ({ key }) => key === "Enter" && this.#typed.blur());
    this.#subject.addEventListener("change", () => editor.invalidate());
    this.#spacing.addEventListener("change", () => editor.span.change({ spacing: this.#spacing.value, chart: [] }));
    this.#partPreset.addEventListener("change", () =>
      editor.span.change({ part_charts: { [this.#subject.value]: this.#partPreset.value || null } }),
    );
  }

  refresh() {
    const { span, player, setup, tools } = this.#editor;
    const names = tools.parts.names();
    const drawn = JSON.stringify([
      this.#ticks,
      names,
      this.#subject.value,
      player.index,
      span.frames.map(({ retouch }) => retouch),
      span.edits.part_charts,
    ]);
    this.#spacing.value = span.edits.chart.length === span.edits.count ? "own" : span.edits.spacing;
    if (drawn === this.#drawn) return;
    this.#drawn = drawn;
    const part = this.#subject.value in names ? this.#subject.value : "";
    const choices = Object.entries({ "": "Everything", ...names });
    if (String(choices) !== this.#subject.dataset.listed) {
      this.#subject.dataset.listed = String(choices);
      this.#subject.replaceChildren(...choices.map(([id, name]) => new Option(name, id, false, id === part)));
    }
    find("#timing", HTMLElement).dataset.charted = part ? "part" : choices.length > 1 ? "whole" : "alone";
    const own = span.edits.part_charts[part];
    this.#partPreset.value = Array.isArray(own) ? "own" : (own ?? "");
    for (const control of [this.#typed, this.#spacing, this.#partPreset]) control.disabled = !setup.canEdit;
    if (document.activeElement !== this.#typed) this.#typed.value = this.#ticks.map(spell).join("  ");
    this.#draw();
  }

  get #whole() {
    const { edits, frames, settled } = this.#editor.span;
    const ahead = !settled && edits.chart.length === edits.count;
    return ahead ? edits.chart : frames.slice(1, -1).map(({ t }) => t);
  }

  get #ticks() {
    const { edits, state, settled } = this.#editor.span;
    const own = edits.part_charts[this.#subject.value];
    const ahead = !settled && Array.isArray(own) && own.length === edits.count ? own : null;
    return this.#moved ?? ahead ?? state?.partTimes[this.#subject.value]?.slice(1, -1) ?? this.#whole;
  }

  /** @param {number} t */
  #x(t) {
    return MARGIN + ((t - this.#range[0]) / (this.#range[1] - this.#range[0])) * (WIDTH - 2 * MARGIN);
  }

  /** @param {number} index Among the in-betweens, from 0. */
  #isLocked(index) {
    return !this.#subject.value && Boolean(this.#editor.span.frames[index + 1]?.retouch);
  }

  #draw() {
    const ticks = this.#ticks;
    if (!this.#moved) this.#range = [Math.min(-0.08, ...ticks), Math.max(1.16, ...ticks)];
    const stops = [...new Set([0, 1, ...ticks.filter((t) => t > 0 && t < 1)])].sort((a, b) => a - b);
    const arcs = divisions(stops).map((ends) => {
      const [from, to] = ends.map((t) => this.#x(t));
      return `M${from} ${LINE}Q${(from + to) / 2} ${LINE - 6 - 0.5 * (to - from)} ${to} ${LINE}`;
    });
    const current = this.#editor.player.index - 1;
    const labelled = [this.#x(0), this.#x(1), this.#x(ticks[current] ?? 0)];
    const marks = ticks.map((t, index) => {
      const x = this.#x(t);
      const roomy = index === current || labelled.every((other) => Math.abs(other - x) > 11);
      if (roomy) labelled.push(x);
      const locked = this.#isLocked(index);
      return svg(
        "g",
        { class: `tick${index === current ? " current" : ""}${locked ? " locked" : ""}` },
        svg("title", {}, `In-between ${index + 1} · ${spell(t)}${locked ? " · retouched, so it stays here" : ""}`),
        svg("path", { d: `M${x} ${LINE - 7}v14` }),
        roomy ? svg("text", { x, y: LINE + 22 }, String(index + 1)) : "",
      );
    });
    const keys = [0, 1].map((t) =>
      svg(
        "g",
        { class: "key" },
        svg("path", { d: `M${this.#x(t)} ${LINE - 11}v20` }),
        svg("circle", { cx: this.#x(t), cy: LINE + 18, r: 8 }),
        svg("text", { x: this.#x(t), y: LINE + 22 }, "AB"[t]),
      ),
    );
    this.#picture.replaceChildren(
      svg("path", { class: "beyond", d: `M${MARGIN} ${LINE}H${WIDTH - MARGIN}` }),
      svg("path", { class: "arcs", d: arcs.join("") }),
      svg("path", { d: `M${this.#x(0)} ${LINE}H${this.#x(1)}` }),
      ...keys,
      ...marks,
    );
  }

  /** @param {PointerEvent} event */
  #press(event) {
    const { player, setup } = this.#editor;
    const { left, width } = this.#picture.getBoundingClientRect();
    const perPixel = ((this.#range[1] - this.#range[0]) / (WIDTH - 2 * MARGIN)) * (WIDTH / width);
    const before = this.#ticks;
    const gaps = before.map((t) => Math.abs(left + (this.#x(t) * width) / WIDTH - event.clientX));
    const index = gaps.indexOf(Math.min(...gaps));
    player.show(index + 1);
    if (!setup.canEdit || index < 0 || this.#isLocked(index)) return;
    const listening = new AbortController();
    const { signal } = listening;
    this.#picture.setPointerCapture(event.pointerId);
    /** @param {PointerEvent} now */
    const move = ({ clientX, shiftKey }) => {
      if (!this.#moved && Math.abs(clientX - event.clientX) < 2) return;
      const free = Math.min(Math.max(before[index] + (clientX - event.clientX) * perPixel, -0.5), 1.5);
      const snapped = shiftKey ? undefined : SNAPS.find((each) => Math.abs(each - free) < SNAP * perPixel);
      const t = Number((snapped ?? free).toFixed(snapped ? 6 : 3));
      if (![0, 1, ...before.toSpliced(index, 1)].includes(t)) this.#moved = before.with(index, t);
      this.#editor.invalidate();
    };
    /** @param {Event} last */
    const end = ({ type }) => {
      listening.abort();
      if (type === "pointerup" && this.#moved) this.#save(this.#moved);
      this.#moved = null;
      this.#drawn = "";
      this.#editor.invalidate();
    };
    this.#picture.addEventListener("pointermove", move, { signal });
    for (const type of ["pointerup", "pointercancel"]) this.#picture.addEventListener(type, end, { signal });
  }

  #type() {
    try {
      const ticks = parse(this.#typed.value);
      const { count } = this.#editor.span.edits;
      if (this.#subject.value && ticks.length !== count) throw new Error(`A part needs all ${count} times.`);
      if (ticks.length) this.#save(ticks);
    } catch (error) {
      toastError(error);
    }
    this.#drawn = "";
    this.#editor.invalidate();
  }

  /** @param {number[]} ticks */
  #save(ticks) {
    const part = this.#subject.value;
    this.#editor.span.change(part ? { part_charts: { [part]: ticks } } : { chart: ticks, count: ticks.length });
  }
}
