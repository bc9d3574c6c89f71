/** @import { Span } from "./span.js" */

const FRAME_RATE = 24;
const FLIP_MS = 170;

/** Which drawing is on show, and playback. */
export class Player {
  /** @type {"still" | "playing" | "flipping"} */
  mode = "still";
  /** As a share of the drawings, so that it stays in place when their number changes. */
  #place = 0.5;
  #shown = 0;
  #request = 0;
  #span;
  #onChange;

  /**
   * @param {Span} span
   * @param {() => void} onChange
   */
  constructor(span, onChange) {
    this.#span = span;
    this.#onChange = onChange;
  }

  get last() {
    return (this.#span.state?.frames.length ?? 1) - 1;
  }

  get index() {
    if (this.mode !== "still") return Math.min(this.#shown, this.last);
    const index = Math.round(this.#place * this.last - 1e-6);
    return this.#place % 1 ? Math.max(Math.min(Math.max(index, 1), this.last - 1), 0) : Math.abs(index);
  }

  get onKey() {
    return this.index === 0 || this.index === this.last;
  }

  /** @param {number} index */
  show(index) {
    cancelAnimationFrame(this.#request);
    this.mode = "still";
    if (this.last) this.#place = Math.min(Math.max(index / this.last, 0), 1);
    this.#onChange();
  }

  /** Playing stops where it is, on an in-between; flipping goes back to the drawing that it was checking. */
  stop() {
    if (this.mode === "still") return;
    const playing = this.mode === "playing";
    const index = Math.min(Math.max(this.index, 1), this.last - 1);
    this.mode = "still";
    this.show(playing ? index : this.index);
  }

  togglePlay() {
    if (this.mode === "playing") return this.stop();
    const start = this.index;
    this.#run("playing", (elapsed) => {
      const { exposure, bounce } = this.#span.state?.edits ?? { exposure: 1, bounce: false };
      const beat = start + Math.floor((elapsed * FRAME_RATE) / 1000 / exposure);
      return bounce ? this.last - Math.abs((beat % (2 * this.last)) - this.last) : beat % (this.last + 1);
    });
  }

  /** Roll through the drawing and its two neighbours, as an animator flips paper. */
  toggleFlip() {
    if (this.mode === "flipping") return this.stop();
    this.stop();
    const middle = Math.min(Math.max(this.index, 1), this.last - 1);
    this.#run("flipping", (elapsed) => middle + [-1, 0, 1, 0][Math.floor(elapsed / FLIP_MS) % 4]);
  }

  /**
   * @param {"playing" | "flipping"} mode
   * @param {(elapsed: number) => number} drawingAt
   */
  #run(mode, drawingAt) {
    cancelAnimationFrame(this.#request);
    this.mode = mode;
    this.#shown = -1;
    const began = performance.now();
    /** @param {number} now */
    const tick = (now) => {
      const index = drawingAt(Math.max(now - began, 0));
      this.#request = requestAnimationFrame(tick);
      if (index === this.#shown) return;
      this.#shown = index;
      this.#onChange();
    };
    tick(began);
  }
}
