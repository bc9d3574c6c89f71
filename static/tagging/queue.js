// The pictures that this reviewer holds. Saving never makes them wait: it goes on behind the next picture.

import { address, send, sendPatiently } from "./project.js";
import { Verdicts } from "./verdicts.js";

/** @import { Card } from "./verdicts.js" */
/** @import { Vocabulary } from "./vocabulary.js" */
/** @typedef {{ verdicts: Verdicts, image: HTMLImageElement }} Held */

const AHEAD = 3;

export class Queue {
  /** @type {Held[]} The first is on the screen. */
  held = [];
  /** @type {{ held: Held, change?: number }[]} */
  saved = [];
  waiting = 0;
  /** Requests that have not been answered. They go one at a time, in order. */
  pending = 0;
  #last = Promise.resolve();

  /**
   * @param {Vocabulary} known
   * @param {Card | null} only A picture that was opened by itself.
   * @param {() => void} onChange
   * @param {(error: unknown) => void} onError
   */
  constructor(known, only, onChange, onError) {
    this.known = known;
    this.only = only;
    this.onChange = onChange;
    this.onError = onError;
    if (only) this.held.push(this.#hold(only));
    else this.#inTurn(() => this.#fill());
  }

  /** @param {Card} card */
  #hold(card) {
    const image = Object.assign(new Image(), { src: address(`pictures/${card.id}/view.png`) });
    image.decode().catch(() => {}); // Only to have it ready. A broken one shows as broken.
    return { verdicts: new Verdicts(card, this.known), image };
  }

  /** @param {() => Promise<void>} work */
  #inTurn(work) {
    this.pending++;
    this.#last = this.#last
      .then(work)
      .catch(this.onError)
      .finally(() => {
        this.pending--;
        this.onChange();
      });
  }

  /** @param {number} [skip] */
  async #fill(skip) {
    const unsaved = this.saved.filter(({ change }) => !change).map(({ held }) => held);
    const having = [...this.held, ...unsaved].map(({ verdicts }) => verdicts.card.id);
    const answer = await sendPatiently("review/queue/", { count: Math.max(0, AHEAD - this.held.length), having, skip });
    this.held.push(...answer.cards.map((/** @type {Card} */ card) => this.#hold(card)));
    this.waiting = answer.waiting;
  }

  save() {
    /** @type {{ held: Held, change?: number }} */
    const record = { held: this.held[0] };
    const { verdicts } = this.held[0];
    const form = verdicts.form();
    if (!this.only) this.held.shift();
    this.saved.push(record);
    this.#inTurn(async () => {
      try {
        record.change = (await sendPatiently(`pictures/${verdicts.card.id}/save/`, form)).change;
      } catch (error) {
        // Refused. The work comes back as it was left, after the picture that is now on the screen.
        this.saved = this.saved.filter((each) => each !== record);
        if (!this.only) this.held.splice(1, 0, record.held);
        throw error;
      }
      if (!this.only) await this.#fill();
    });
  }

  skip() {
    const skipped = this.held.shift();
    this.#inTurn(() => this.#fill(skipped?.verdicts.card.id));
  }

  /** Take back the last save, and show that picture again. */
  back() {
    this.#inTurn(async () => {
      const record = this.saved.at(-1);
      if (!record) return;
      await send(`history/${record.change}/revert/`);
      this.saved = this.saved.filter((each) => each !== record);
      if (!this.only) this.held.unshift(record.held);
      this.waiting++;
    });
  }
}
