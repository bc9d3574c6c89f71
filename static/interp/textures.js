// The server's pictures, held on the graphics card by address.

const MEMORY_BYTES = 768 * 2 ** 20;
const RETRY_MS = 2000;
const THUMBNAIL_SIDE = 80 * devicePixelRatio;

/** @import { Box, Point } from "../canvas/view.js" */
/** @import { State } from "./types.js" */

/** @typedef {{ texture: WebGLTexture, thumbnail: ImageBitmap }} Loaded */

export class Textures {
  /** @type {Map<string, { loaded?: Loaded, abort: AbortController }>} */
  #entries = new Map();
  #gl;
  #size;
  #onLoad;

  /**
   * @param {WebGL2RenderingContext} gl
   * @param {Point} size The keys' size.
   * @param {() => void} onLoad
   */
  constructor(gl, size, onLoad) {
    this.#gl = gl;
    this.#size = size;
    this.#onLoad = onLoad;
  }

  /** @param {string | null} url */
  get(url) {
    return this.#entries.get(url ?? "")?.loaded;
  }

  /**
   * Load what `state` needs, frame `first` before the others, and free the rest.
   * @param {State} state
   * @param {number} first
   */
  keep({ frames, keys, bounds }, first) {
    const sheets = keys.flatMap((key) => [key.plate, ...key.layers.map(({ url }) => url)]);
    const wanted = new Set([frames[first]?.url, ...sheets, ...frames.map(({ url }) => url)].filter((url) => !!url));
    for (const [url, { loaded, abort }] of this.#entries) {
      if (wanted.has(url)) continue;
      abort.abort();
      loaded?.thumbnail.close();
      this.#gl.deleteTexture(loaded?.texture ?? null);
      this.#entries.delete(url);
    }
    // Many large frames are held smaller, so that the browser's memory stays bounded.
    const [width, height] = this.#size;
    const fitsMemory = Math.sqrt(MEMORY_BYTES / ((frames.length + 4) * width * height * 4));
    const scale = Math.min(1, fitsMemory, this.#gl.getParameter(this.#gl.MAX_TEXTURE_SIZE) / Math.max(width, height));
    for (const url of wanted) {
      if (!url || this.#entries.has(url)) continue;
      const abort = new AbortController();
      this.#entries.set(url, { abort });
      this.#load(url, scale, bounds, abort.signal);
    }
  }

  /** After the graphics card has lost them. */
  forget() {
    for (const { abort } of this.#entries.values()) abort.abort();
    this.#entries.clear();
  }

  /**
   * @param {string} url
   * @param {number} scale
   * @param {Box} bounds
   * @param {AbortSignal} signal
   */
  async #load(url, scale, bounds, signal) {
    while (!signal.aborted) {
      try {
        const response = await fetch(url, { signal });
        // Anything else means that the edits have moved on, and a new state is on its way.
        if (response.status === 200) return await this.#upload(url, await response.blob(), scale, bounds, signal);
      } catch {
        // The studio is out of reach, which the status line already says.
      }
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }

  /**
   * @param {string} url
   * @param {Blob} png
   * @param {number} scale
   * @param {Box} bounds
   * @param {AbortSignal} signal
   */
  async #upload(url, png, scale, [left, top, right, bottom], signal) {
    const exact = /** @type {const} */ ({ premultiplyAlpha: "premultiply", colorSpaceConversion: "none" });
    const whole = await createImageBitmap(png, exact);
    const [width, height] = [right - left, bottom - top];
    /** @type {(factor: number, w: number, h: number) => ImageBitmapOptions} */
    const resized = (factor, w, h) => ({
      ...exact,
      resizeWidth: Math.ceil(w * factor),
      resizeHeight: Math.ceil(h * factor),
      resizeQuality: "high",
    });
    const shrink = THUMBNAIL_SIDE / Math.max(width, height);
    const thumbnail = await createImageBitmap(whole, left, top, width, height, resized(shrink, width, height));
    const bitmap = scale < 1 ? await createImageBitmap(whole, resized(scale, whole.width, whole.height)) : whole;
    const entry = this.#entries.get(url);
    if (entry && !signal.aborted) {
      const gl = this.#gl;
      entry.loaded = { texture: gl.createTexture(), thumbnail };
      gl.bindTexture(gl.TEXTURE_2D, entry.loaded.texture);
      gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, bitmap);
      gl.generateMipmap(gl.TEXTURE_2D);
      for (const wrap of [gl.TEXTURE_WRAP_S, gl.TEXTURE_WRAP_T])
        gl.texParameteri(gl.TEXTURE_2D, wrap, gl.CLAMP_TO_EDGE);
      this.#onLoad();
    }
    bitmap.close();
    whole.close();
  }
}
