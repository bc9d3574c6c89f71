// Decoded cels, within a fixed amount of memory however long the cut is.

const BUDGET = 256 * 2 ** 20;
const LEAST_COST = 2 ** 16;
const AT_ONCE = 4;
const RETRY_MS = 2000;
const BOX_BYTES = 16;
export const SHRINKS = [1, 2, 4];

/** @typedef {{ bitmap: ImageBitmap, box: number[] }} Cel Its box is x, y, width and height. */

export class Cels {
  /** @type {Map<string, Cel>} Oldest first. */
  #loaded = new Map();
  /** @type {Set<string>} */
  #loading = new Set();
  /** @type {Set<string>} */
  #failed = new Set();
  /** @type {Map<string, number>} In bytes. Remembered, so that a cel that did not fit is not tried again. */
  #costs = new Map();
  /** @type {string[]} */
  #needed = [];
  /** @type {() => Iterable<string>} */
  #wishes = () => [];
  #held = 0;
  #folder;
  #onLoad;

  /**
   * @param {string} folder
   * @param {(name: string) => void} onLoad
   */
  constructor(folder, onLoad) {
    this.#folder = folder;
    this.#onLoad = onLoad;
  }

  get isLoading() {
    return this.#loading.size > 0;
  }

  /** @param {string} name */
  get(name) {
    return this.#loaded.get(name);
  }

  /**
   * @param {string[]} needed Loaded whatever they cost.
   * @param {() => Iterable<string>} wishes The most urgent first. As many are loaded as there is room for.
   */
  want(needed, wishes) {
    [this.#needed, this.#wishes] = [needed, wishes];
    this.#plan();
  }

  #plan() {
    const guess = this.#held / this.#loaded.size || LEAST_COST;
    const cost = (/** @type {string} */ name) => this.#costs.get(name) ?? guess;
    const wanted = new Set(this.#needed);
    let room = this.#needed.reduce((left, name) => left - cost(name), BUDGET);
    for (const name of this.#wishes()) {
      if (wanted.has(name)) continue;
      if ((room -= cost(name)) < 0) break;
      wanted.add(name);
    }
    for (const [name, { bitmap }] of this.#loaded) {
      if (this.#held <= BUDGET) break;
      if (wanted.has(name)) continue;
      bitmap.close();
      this.#loaded.delete(name);
      this.#held -= cost(name);
    }
    for (const name of wanted) {
      if (this.#loading.size >= AT_ONCE) break;
      if (!this.#loaded.has(name) && !this.#loading.has(name) && !this.#failed.has(name)) this.#load(name);
    }
  }

  /** @param {string} name */
  async #load(name) {
    this.#loading.add(name);
    try {
      const data = await (await fetch(this.#folder + name, { redirect: "error" })).arrayBuffer();
      const png = new Blob([new Uint8Array(data, BOX_BYTES)]);
      const bitmap = await createImageBitmap(png, { colorSpaceConversion: "none" });
      const cost = Math.max(4 * bitmap.width * bitmap.height, LEAST_COST);
      this.#loaded.set(name, { bitmap, box: [...new Uint32Array(data, 0, 4)] });
      this.#costs.set(name, cost);
      this.#held += cost;
    } catch {
      // The page says when the studio is out of reach.
      this.#failed.add(name);
      setTimeout(() => this.#failed.delete(name) && this.#plan(), RETRY_MS);
    }
    this.#loading.delete(name);
    this.#plan();
    this.#onLoad(name);
  }
}
