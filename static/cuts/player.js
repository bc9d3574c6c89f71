/** @import { Desk } from "./desk.js" */

/** Which frame is on show, and playback at the cut's rate. */
export class Player {
  frame = 0;
  isPlaying = false;
  /** When the frame on show was due. */
  #due = 0;
  #desk;

  /** @param {Desk} desk */
  constructor(desk) {
    this.#desk = desk;
  }

  toggle() {
    this.isPlaying = !this.isPlaying;
    this.#due = performance.now();
  }

  /**
   * Called for each display frame. It never skips one of the cut's: if the next is not here yet, the clock waits.
   * @param {number} now
   * @returns {boolean} Whether the frame has changed.
   */
  advance(now) {
    const { rate, length } = this.#desk.cut.document;
    const [period, next] = [1000 / rate, this.frame + 1 < length ? this.frame + 1 : 0];
    // A display's clock jitters by a little, which must not cost a whole refresh.
    if (now + 2 < this.#due + period || !this.#desk.stage.isReady(next)) return false;
    this.#due = now - this.#due > 4 * period ? now : this.#due + period;
    this.frame = next;
    return true;
  }
}
