const MOST_STEPS = 200;

/**
 * Undo and redo, as pairs of changes. It lasts as long as the browser's tab, through reloads.
 * @template Change
 */
export class History {
  /** @type {{ done: [Change, Change][], undone: [Change, Change][] }} */
  #steps;
  #name;
  #apply;

  /**
   * @param {string} name
   * @param {(change: Change) => void} apply
   */
  constructor(name, apply) {
    this.#name = `history:${name}`;
    this.#apply = apply;
    this.#steps = JSON.parse(sessionStorage.getItem(this.#name) ?? '{"done": [], "undone": []}');
  }

  get canUndo() {
    return this.#steps.done.length > 0;
  }

  get canRedo() {
    return this.#steps.undone.length > 0;
  }

  /**
   * @param {Change} change
   * @param {Change} inverse
   */
  perform(change, inverse) {
    this.#steps = { done: [...this.#steps.done.slice(1 - MOST_STEPS), [inverse, change]], undone: [] };
    this.#commit(change);
  }

  /** @param {Change} change One that was refused, and so has nothing to undo. */
  forget(change) {
    const index = this.#steps.done.findLastIndex(([, made]) => JSON.stringify(made) === JSON.stringify(change));
    if (index >= 0) this.#steps.done.splice(index, 1);
    sessionStorage.setItem(this.#name, JSON.stringify(this.#steps));
  }

  undo() {
    this.#step(this.#steps.done, this.#steps.undone);
  }

  redo() {
    this.#step(this.#steps.undone, this.#steps.done);
  }

  /**
   * @param {[Change, Change][]} from
   * @param {[Change, Change][]} to
   */
  #step(from, to) {
    const step = from.pop();
    if (!step) return;
    to.push([step[1], step[0]]);
    this.#commit(step[0]);
  }

  /** @param {Change} change */
  #commit(change) {
    this.#apply(change);
    sessionStorage.setItem(this.#name, JSON.stringify(this.#steps));
  }
}
