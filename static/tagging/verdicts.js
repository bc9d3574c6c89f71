// One person's opinion of one picture, while they form it.

/** @import { Vocabulary } from "./vocabulary.js" */

/**
 * @typedef {object} Card
 * @property {number} id
 * @property {string} name
 * @property {boolean} blind A second opinion, which is not shown the first.
 * @property {number} reviews
 * @property {boolean} tagged Someone has given it all its tags, by review or import.
 * @property {Record<string, number>} verdicts The team's, by tag: 1 or -1.
 * @property {Record<string, [probability: number, said: boolean]>} suggestions
 */

/** @typedef {"yes" | "suggested" | "implied" | "no" | "open"} State */
/** @typedef {[name: string, state: "yes" | "no" | "open"]} Step */
/** @typedef {{ name: string, depth: number, state: State, probability?: number }} Row */

// A tag that the model does not suggest is still listed from this probability, to be one key away.
const WORTH_LISTING = 0.05;
const MOST_MAYBES = 12;

export class Verdicts {
  /** @type {{ before: Map<string, State>, step: Step }[]} */
  #past = [];
  secondOpinion = false;
  seconds = 0;

  /**
   * @param {Card} card
   * @param {Vocabulary} known
   */
  constructor(card, known) {
    this.card = card;
    this.known = known;
    this.guesses = new Map(Object.entries(card.suggestions));
    this.decided = new Map(Object.entries(card.verdicts));
    /** @type {Map<string, State>} */
    this.states = new Map([...this.decided].map(([name, verdict]) => [name, verdict > 0 ? "yes" : "no"]));
    const having = known.reach(this.#named("yes"), "parents");
    const settled = new Set([...having, ...known.reach(this.#named("no"), "children")]);
    const open = [...this.guesses].filter(([name]) => !settled.has(name)).sort((a, b) => b[1][0] - a[1][0]);
    // What a person has already passed over is listed, but not ticked, or one Enter would overrule them.
    const fresh = card.blind || !card.tagged;
    this.suggested = open.filter(([, [, said]]) => said && fresh).map(([name]) => name);
    const maybes = open.filter(([, [probability, said]]) => (said ? !fresh : probability >= WORTH_LISTING));
    for (const name of this.suggested) this.states.set(name, "suggested");
    for (const [name] of maybes.slice(0, MOST_MAYBES)) this.states.set(name, "open");
    /** @type {Step[]} */
    const draft = JSON.parse(sessionStorage.getItem(this.#draftKey) ?? "[]");
    for (const [name, state] of draft) this.set(known.add(name).name, state);
  }

  /** Unsaved steps outlast a look at another page. Any review that is saved leaves them behind. */
  get #draftKey() {
    return `tagging-draft-${this.card.id}-${this.card.reviews}`;
  }

  #keepDraft() {
    sessionStorage.setItem(this.#draftKey, JSON.stringify(this.#past.map(({ step }) => step)));
  }

  /** @param {State[]} wanted */
  #named(...wanted) {
    return [...this.states].filter(([, state]) => wanted.includes(state)).map(([name]) => name);
  }

  /** @returns {Row[]} The tags as a tree. One with several parents is listed under the first. */
  rows() {
    const listed = this.known.reach(this.states.keys(), "parents");
    const implied = this.known.reach(this.#named("yes"), "parents");
    const having = this.known.reach(this.#named("yes", "suggested"), "parents");
    const chance = (/** @type {string} */ name) => this.guesses.get(name)?.[0];
    const order = (/** @type {string} */ name) => (this.decided.get(name) === 1 ? 2 : (chance(name) ?? 1.5));
    /** @type {Map<string, string[]>} */
    const under = new Map();
    for (const name of listed) {
      const parent = this.known.tags.get(name)?.parents[0] ?? "";
      under.set(parent, [...(under.get(parent) ?? []), name]);
    }
    /** @type {(parent: string, depth: number) => Row[]} */
    const walk = (parent, depth) =>
      (under.get(parent) ?? [])
        .sort((a, b) => order(b) - order(a) || a.localeCompare(b))
        .flatMap((name) => {
          const own = this.states.get(name) ?? "open";
          const state = own === "yes" ? own : implied.has(name) ? "implied" : having.has(name) ? "suggested" : own;
          return [{ name, depth, state, probability: chance(name) }, ...walk(name, depth + 1)];
        });
    return walk("", 0);
  }

  /**
   * A "no" takes the tag's descendants with it, and a "yes" lifts a "no" from its ancestors.
   * @param {string} name
   * @param {"yes" | "no" | "open"} state
   */
  set(name, state) {
    this.#past.push({ before: new Map(this.states), step: [name, state] });
    this.#keepDraft();
    const [way, contrary, to] =
      state === "yes" ? ["parents", ["no"], "open"] : ["children", ["yes", "suggested"], state];
    for (const other of this.known.reach([name], /** @type {"parents" | "children"} */ (way))) {
      if (contrary.includes(this.states.get(other) ?? "")) this.states.set(other, /** @type {State} */ (to));
    }
    this.states.set(name, state);
  }

  get changed() {
    return this.#past.length > 0;
  }

  undo() {
    this.states = this.#past.pop()?.before ?? this.states;
    this.#keepDraft();
  }

  /** `ReviewForm` in tagging/forms.py. */
  form() {
    return {
      yes: this.#named("yes", "suggested"),
      no: this.#named("no"),
      cleared: this.#named("open").filter((name) => this.decided.has(name)),
      suggested: this.suggested,
      reviews: this.card.reviews,
      blind: this.card.blind,
      second_opinion: this.secondOpinion,
      seconds: this.seconds,
    };
  }
}
