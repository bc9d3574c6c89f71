// The server's pictures, held on the graphics card by address.

const MEMORY_BYTES = 768 * 2 ** 20;
const EXACT = /** @type {const} */ ({ premultiplyAlpha: "premultiply", colorSpaceConversion: "none" });
const RETRY_MS = 2000;
const THUMBNAIL_SIDE = 80 * devicePixelRatio;

/** @import { Box, Point } from "../canvas/view.js" */
/** @import { Frame, State } from "./types.js" */

/** @typedef {{ texture: WebGLTexture, thumbnail: ImageBitmap, crop: number[] | null }} Loaded */
/** @typedef {{ budget: number, bounds: Box, crop: Box | null }} Fitting */

export class Textures {
  /** @type {Map<string, { loaded?: Loaded, abort: AbortController }>} */
  #entries = new Map();
  /** @type {Map<string, string>} For a retouched drawing that is loading, the picture that it had before. */
  #standIns = new Map();
  /** @type {Frame[]} */
  #frames = [];
  #gl;
  #size;
  #onLoad;
  #onStale;

  /**
   * @param {WebGL2RenderingContext} gl
   * @param {Point} size The keys' size.
   * @param {() => void} onLoad
   * @param {() => void} onStale
   */
  constructor(gl, size, onLoad, onStale) {
    this.#onStale = onStale;
    this.#gl = gl;
    this.#size = size;
    this.#onLoad = onLoad;
  }

  /** @param {string | null} url */
  get(url) {
    return this.#entries.get(this.#standIns.get(url ?? "") ?? url ?? "")?.loaded;
  }

  /** @param {string | null} url */
  has(url) {
    return Boolean(this.#entries.get(url ?? "")?.loaded);
  }

  /**
   * Load what `state` needs, frame `first` before the others, and free the rest.
   * @param {State} state
   * @param {number} first
   * @param {string[]} others
   */
  keep({ frames, keys, bounds }, first, others) {
    const earlier = this.#standIns;
    this.#standIns = new Map();
    for (const { url, t, retouch } of frames) {
      const before = this.#frames.find((frame) => frame.t === t)?.url ?? "";
      if (url && retouch && !this.has(url)) this.#standIns.set(url, earlier.get(before) ?? before);
    }
    this.#frames = frames;
    const sheets = keys.flatMap((key) => [key.plate, ...key.layers.map(({ url }) => url)]);
    const wanted = new Set([
      frames[first]?.url,
      ...sheets,
      ...frames.map(({ url }) => url),
      ...others,
      ...this.#standIns.values(),
    ]);
    for (const [url, { loaded, abort }] of this.#entries) {
      if (wanted.has(url)) continue;
      abort.abort();
      loaded?.thumbnail.close();
      this.#gl.deleteTexture(loaded?.texture ?? null);
      this.#entries.delete(url);
    }
    // Frames too many or too large for the memory are held cropped to the figure, and if need be smaller.
    const budget = MEMORY_BYTES / 4 / wanted.size;
    const crop = this.#size[0] * this.#size[1] > budget ? bounds : null;
    for (const url of wanted) {
      if (!url || this.#entries.has(url)) continue;
      const abort = new AbortController();
      this.#entries.set(url, { abort });
      this.#load(url, { budget, bounds, crop: sheets.includes(url) ? null : crop }, abort.signal);
    }
  }

  /** After the graphics card has lost them. */
  forget() {
    for (const { abort } of this.#entries.values()) abort.abort();
    this.#entries.clear();
  }

  /**
   * @param {string} url
   * @param {Fitting} fitting
   * @param {AbortSignal} signal
   */
  async #load(url, fitting, signal) {
    while (!signal.aborted) {
      try {
        const response = await fetch(url, { signal });
        if (response.status === 200) return await this.#upload(url, await response.blob(), fitting, signal);
        if (response.status === 204) this.#onStale();
      } catch {
        // The studio is out of reach, which the status line already says.
      }
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }

  /**
   * @param {string} url
   * @param {Blob} png
   * @param {Fitting} fitting
   * @param {AbortSignal} signal
   */
  async #upload(url, png, { budget, bounds, crop }, signal) {
    const gl = this.#gl;
    const whole = await createImageBitmap(png, EXACT);
    const [left, top] = bounds.map(Math.floor);
    const box = /** @type {const} */ ([left, top, Math.ceil(bounds[2]) - left, Math.ceil(bounds[3]) - top]);
    const figure = await createImageBitmap(whole, ...box, EXACT);
    const source = crop ? figure : whole;
    const side = Math.max(source.width, source.height);
    const longest = side * Math.sqrt(budget / source.width / source.height);
    const bitmap = await shrunk(source, Math.min(longest, gl.getParameter(gl.MAX_TEXTURE_SIZE)));
    const thumbnail = await shrunk(figure, THUMBNAIL_SIDE);
    const entry = this.#entries.get(url);
    if (entry && !signal.aborted) {
      entry.loaded = { texture: gl.createTexture(), thumbnail, crop: crop && [...box] };
      gl.bindTexture(gl.TEXTURE_2D, entry.loaded.texture);
      gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, bitmap);
      gl.generateMipmap(gl.TEXTURE_2D);
      for (const wrap of [gl.TEXTURE_WRAP_S, gl.TEXTURE_WRAP_T])
        gl.texParameteri(gl.TEXTURE_2D, wrap, gl.CLAMP_TO_EDGE);
      this.#standIns.delete(url);
      this.#onLoad();
    }
    for (const each of [whole, figure, bitmap]) if (each !== thumbnail) each.close();
  }
}

/**
 * Halves at a time, since some browsers skip pixels in a larger step and break thin lines.
 * @param {ImageBitmap} bitmap
 * @param {number} longest
 */
async function shrunk(bitmap, longest) {
  let result = bitmap;
  while (Math.max(result.width, result.height) > Math.floor(longest)) {
    const { width, height } = result;
    const factor = Math.max(0.5, Math.floor(longest) / Math.max(width, height));
    const [resizeWidth, resizeHeight] = [width, height].map((each) => Math.max(1, Math.round(each * factor)));
    const smaller = await createImageBitmap(result, { ...EXACT, resizeWidth, resizeHeight });
    if (result !== bitmap) result.close();
    result = smaller;
  }
  return result;
}
