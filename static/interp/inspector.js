// Shows what each step of the method found, on both keys side by side.

import { INK } from "../canvas/overlay.js";
import { find } from "../js/dom.js";
import { outlines, pointAt, pointsOf } from "./geometry.js";

/** @import { Editor } from "./editor.js" */
/** @import { Pane, State, Tool } from "./types.js" */

/**
 * @typedef {object} Findings
 * @property {number[]} box
 * @property {string} foreground
 * @property {string} segments
 * @property {number} segmentCount
 * @property {string} kind
 * @property {number[]} sources
 * @property {number[]} still
 * @property {number[]} points
 * @property {number[]} partners
 * @property {number[]} found
 * @property {number[][]} steps
 */

// In the order of `Source` in interp/engine/meshing.py, and of the legend.
const SOURCE_COLOURS = [INK.red, INK.orange, INK.blue, INK.green];
/** @type {[number, string][]} The least distortion, in doublings, that takes each colour. */
const HEAT = [
  [2.5, "#a24bffdd"],
  [1, "#f0384ac0"],
  [0.5, "#ff8a1fb0"],
  [0.2, "#ffd83d99"],
  [0, "#1f8bff30"],
];
const VEIL = "#ffffff99";
const REPLAY_STEP_MS = 110;
const FOUND = 0.4;

/** @implements {Tool} */
export class Inspector {
  /** @type {{ url: string, keys: Findings[], distortion: number[][] } | null} */
  #data = null;
  #asked = "";
  /** @type {Map<string, HTMLImageElement>} */
  #images = new Map();
  #steps = find("#steps", HTMLFormElement);
  #replay = find("#replay", HTMLInputElement);
  #timer = 0;
  #editor;

  /** @param {Editor} editor */
  constructor(editor) {
    this.#editor = editor;
    this.#steps.addEventListener("change", ({ target }) => {
      if (target !== this.#replay && this.#step === "replay") this.replay();
      editor.invalidate();
    });
    this.#replay.addEventListener("input", () => {
      clearInterval(this.#timer);
      editor.invalidate();
    });
  }

  get #step() {
    return String(new FormData(this.#steps).get("step"));
  }

  /** The findings, once those for the state on show have arrived. */
  get #current() {
    return this.#data?.url === this.#editor.span.state?.inspection ? this.#data : null;
  }

  replay() {
    clearInterval(this.#timer);
    this.#replay.value = "0";
    this.#timer = window.setInterval(() => {
      this.#replay.stepUp();
      if (this.#replay.value === this.#replay.max) clearInterval(this.#timer);
      this.#editor.invalidate();
    }, REPLAY_STEP_MS);
  }

  /**
   * @param {State} state
   * @returns {Pane[]}
   */
  panes({ keys, flows }) {
    if (this.#step === "distortion") return [{ ...this.#editor.currentPane(), onion: false }];
    if (this.#step === "flow") {
      const { frame, caption } = this.#editor.currentPane();
      return [{ frame: { ...frame, url: flows[this.#editor.player.index], pictureOnly: true }, caption }];
    }
    return [0, 1].map((side) => {
      const pane = this.#editor.keyPane(side);
      const found = this.#current?.keys[side];
      if (!found) return pane;
      const share = Math.round((100 * found.found.filter((mass) => mass > FOUND).length) / found.found.length);
      /** @type {Record<string, string>} */
      const facts = {
        foreground: found.kind,
        segments: `${found.segmentCount} segments`,
        points: `${found.sources.length} points`,
        meshes: `${keys[side].triangles.length / 3} triangles`,
        matches: `${share}% found a partner`,
        replay: `key ${side ? "A" : "B"}’s mesh, step ${Math.min(this.#replay.valueAsNumber, this.#lastStep(1 - side))}`,
      };
      return { ...pane, caption: `Key ${side ? "B" : "A"} · ${facts[this.#step]}` };
    });
  }

  hint() {
    return "";
  }

  refresh() {
    const url = this.#editor.span.state?.inspection;
    if (url && url !== this.#asked) this.#fetch(url);
    if (this.#current) this.#replay.max = String(Math.max(this.#lastStep(0), this.#lastStep(1)));
  }

  /** @param {State} state */
  draw(state) {
    const { overlay, frame, player } = this.#editor;
    const data = this.#current;
    if (!data || this.#step === "flow") return;
    if (this.#step !== "distortion") {
      for (const side of [0, 1]) overlay.inPane(side, () => this.#drawKey(state, data.keys, side));
      return;
    }
    const bands = data.distortion[player.index].map((value) => HEAT.findIndex(([least]) => value >= least));
    const shapes = outlines(state.keys[frame.side].triangles, frame.vertices);
    overlay.fill(shapes, VEIL);
    HEAT.forEach(([, colour], band) =>
      overlay.fill(
        shapes.filter((_, f) => bands[f] === band),
        colour,
      ),
    );
  }

  /**
   * @param {State} state
   * @param {Findings[]} findings
   * @param {number} side
   */
  #drawKey({ keys }, findings, side) {
    const { overlay } = this.#editor;
    const [step, found, { triangles, vertices }] = [this.#step, findings[side], keys[side]];
    if (step === "foreground" || step === "segments") return overlay.image(this.#image(found[step]), found.box);
    overlay.fill(outlines(triangles, vertices), VEIL);
    if (step === "points") {
      SOURCE_COLOURS.forEach((colour, source) => {
        overlay.dots(
          pointsOf(vertices).filter((_, n) => found.sources[n] === source),
          colour,
          2.5,
        );
      });
    } else if (step === "meshes") {
      overlay.lines(outlines(triangles, vertices), INK.blue, 0.75);
      overlay.dots(
        found.still.map((n) => pointAt(vertices, n)),
        INK.green,
        2.5,
      );
    } else if (step === "matches") {
      const pairs = pointsOf(found.points).map((point, n) => [point, pointAt(found.partners, n)]);
      for (const [colour, isFound] of /** @type {const} */ ([
        [INK.green, true],
        [INK.red, false],
      ])) {
        const chosen = pairs.filter((_, n) => found.found[n] > FOUND === isFound);
        overlay.lines(chosen, `${colour}70`, 0.75);
        overlay.dots(
          chosen.map(([point]) => point),
          colour,
          1.75,
        );
      }
    } else {
      const moving = findings[1 - side].steps[Math.min(this.#replay.valueAsNumber, this.#lastStep(1 - side))];
      overlay.lines(outlines(keys[1 - side].triangles, moving), INK.orange, 0.75);
    }
  }

  /** @param {number} side */
  #lastStep(side) {
    return (this.#current?.keys[side].steps.length ?? 1) - 1;
  }

  /** @param {string} url */
  #image(url) {
    const image =
      this.#images.get(url) ?? Object.assign(new Image(), { src: url, onload: () => this.#editor.invalidate() });
    this.#images.set(url, image);
    return image.naturalWidth ? image : new Image();
  }

  /** @param {string} url */
  async #fetch(url) {
    this.#asked = url;
    const response = await fetch(url).catch(() => null);
    if (response?.status !== 200) {
      this.#asked = ""; // Ask again at the next change.
    } else {
      const data = await response.json();
      if (this.#asked === url) this.#data = { url, ...data };
      this.#editor.invalidate();
    }
  }
}
