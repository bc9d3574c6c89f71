// Draws frames with WebGL: the server's exact picture where it has arrived, and otherwise the key on its mesh.

import { sizeCanvas } from "../canvas/overlay.js";
import { movedBox, touching } from "./geometry.js";
import { Textures } from "./textures.js";

/** @import { Point, View } from "../canvas/view.js" */
/** @import { Frame, Key, State } from "./types.js" */

const VERTEX_SHADER = `#version 300 es
layout(location = 0) in vec2 place;
layout(location = 1) in vec2 rest;
uniform mat3x2 toClip;
uniform vec4 box;
out vec2 uv;
void main() {
  uv = (rest - box.xy) / box.zw;
  gl_Position = vec4(toClip * vec3(place, 1), 0, 1);
}`;

const FRAGMENT_SHADER = `#version 300 es
precision highp float;
uniform sampler2D picture;
uniform vec4 tint;
in vec2 uv;
out vec4 colour;
void main() {
  colour = texture(picture, uv, -0.5);
  if (tint.a > 0.0) {
    // An onion skin is as strong as the drawing is dark, so paper adds nothing.
    float dark = colour.a - dot(colour.rgb, vec3(0.3, 0.59, 0.11));
    colour = vec4(tint.rgb, 1) * tint.a * sqrt(max(dark - 0.02, 0.0));
  }
}`;

const BACKDROP = 0.078;
const PANE_GAP = 2;
const NO_TINT = [0, 0, 0, 0];
// Above this zoom, pixels are shown as squares, as in a paint program.
const PIXEL_ZOOM = 3;

/**
 * A box as a mesh at rest.
 * @param {number[]} box
 * @returns {[number[], number[], number[]]}
 */
function quad([x, y, width, height]) {
  const corners = [x, y, x + width, y, x, y + height, x + width, y + height];
  return [corners, corners, [0, 1, 2, 2, 1, 3]];
}

export class Artwork {
  /** The grey of the paper under a transparent drawing, from 0 to 1. */
  paper = 1;
  #gl;
  #view;
  #size;
  /** @type {Frame[]} What each pane shows. */
  #shown = [];
  /** @type {Record<string, WebGLUniformLocation | null>} */
  #uniforms = {};
  /** @type {WebGLBuffer[]} */
  #buffers = [];
  /** @type {WebGLTexture | null} */
  #backdrop = null;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {View} view
   * @param {Point} size
   * @param {() => void} onChange
   * @param {() => void} onStale Told when a picture's address is out of date.
   */
  constructor(canvas, view, size, onChange, onStale) {
    const gl = canvas.getContext("webgl2", {
      alpha: false,
      antialias: false,
      depth: false,
      preserveDrawingBuffer: true,
    });
    if (!gl) throw new Error("The editor needs WebGL 2, which this browser has turned off.");
    this.#gl = gl;
    this.#view = view;
    this.#size = size;
    this.textures = new Textures(gl, size, onChange, onStale);
    this.#prepare();
    canvas.addEventListener("webglcontextlost", (event) => event.preventDefault());
    canvas.addEventListener("webglcontextrestored", () => {
      this.textures.forget();
      this.#prepare();
      onChange();
    });
  }

  clear() {
    const gl = this.#gl;
    sizeCanvas(/** @type {HTMLCanvasElement} */ (gl.canvas), this.#view);
    gl.viewport(0, 0, gl.canvas.width, gl.canvas.height);
    gl.scissor(0, 0, gl.canvas.width, gl.canvas.height);
    this.#fill(BACKDROP);
  }

  /**
   * @param {number} pane
   * @param {State} state
   * @param {Frame} frame
   * @param {{ frame: Frame, tint: number[] }[]} skins
   * @param {boolean} dragOnly Then only what has moved is drawn again, which a slow graphics card needs.
   */
  draw(pane, { keys }, frame, skins, dragOnly) {
    const [gl, view] = [this.#gl, this.#view];
    const [across, down] = [gl.canvas.width / view.width, gl.canvas.height / view.height];
    const [a, b, c, d, e, f] = view.matrix(pane).map((value) => value * devicePixelRatio);
    // Whole device pixels, so that a drawing at 100% is not blurred.
    const [x, y] = [(e / devicePixelRatio) * across, (f / devicePixelRatio) * down].map(Math.round);
    const { width, height } = gl.canvas;
    const before = this.#shown[pane];
    this.#shown[pane] = frame;
    const patch = dragOnly && view.isUpright && !before?.url && before?.t === frame.t;
    const box = patch ? movedBox(keys[frame.side].triangles, before.vertices, frame.vertices) : null;
    const [left, top, right, bottom] = view.isUpright
      ? (box ?? [0, 0, ...this.#size]).map((edge, n) => {
          const within = Math.min(Math.max(edge * a + (n < 2 ? -1 : 1), 0), this.#size[n % 2] * a);
          return Math.round(within) + (n % 2 ? y : x);
        })
      : [0, 0, width, height];
    const from = Math.max(left, Math.round(pane * view.paneWidth * across) + (pane ? PANE_GAP : 0));
    const to = Math.min(right, Math.round((pane + 1) * view.paneWidth * across));
    gl.scissor(from, height - bottom, Math.max(to - from, 0), Math.max(bottom - top, 0));
    const toClip = [a, b, c, d, x - width / 2, y - height / 2].map(
      (value, n) => (2 * value) / (n % 2 ? -height : width),
    );
    gl.uniformMatrix3x2fv(this.#uniforms.toClip, false, toClip);
    // Like the exact frame, leave out triangles that have folded over. The picture's y runs down.
    gl.frontFace(view.mirrored ? gl.CCW : gl.CW);
    this.#fill(this.paper);
    const sheets = [...skins, { frame, tint: NO_TINT }];
    // Opaque paper would hide the skins, so there they go on top, as on a light table.
    if (!keys[frame.side].transparent) sheets.reverse();
    for (const sheet of sheets) this.#frame(keys[sheet.frame.side], sheet.frame, sheet.tint, box);
    // Laying a painted figure back over them keeps its colours true.
    if (
      skins.length &&
      !keys[frame.side].transparent &&
      keys[frame.side].painted &&
      frame.method === "mesh" &&
      !frame.retouch &&
      !frame.pictureOnly
    ) {
      gl.uniform4fv(this.#uniforms.tint, NO_TINT);
      this.#figure(keys[frame.side], frame, box);
    }
    if (!view.isUpright) this.#trim();
    gl.flush();
  }

  /** The scissors cut only upright, so around a turned frame the backdrop is painted back. */
  #trim() {
    const [gl, [width, height]] = [this.#gl, this.#size];
    const far =
      (2 * Math.hypot(this.#view.width, this.#view.height)) / this.#view.scale + Math.hypot(...this.#view.centre);
    gl.bindTexture(gl.TEXTURE_2D, this.#backdrop);
    gl.uniform4fv(this.#uniforms.tint, NO_TINT);
    for (const [x, y] of [
      [-2 * far, -far],
      [width, -far],
      [-far, -2 * far],
      [-far, height],
    ])
      this.#triangles(...quad([x, y, 2 * far, 2 * far]));
  }

  /** @param {number} grey */
  #fill(grey) {
    this.#gl.clearColor(grey, grey, grey, 1);
    this.#gl.clear(this.#gl.COLOR_BUFFER_BIT);
  }

  /**
   * @param {Key} key
   * @param {Frame} frame
   * @param {number[]} tint
   * @param {number[] | null} within The only box that is being drawn.
   */
  #frame(key, frame, tint, within) {
    const whole = [0, 0, ...this.#size];
    this.#gl.uniform4fv(this.#uniforms.tint, tint);
    const exact = this.textures.get(frame.url);
    if (!exact && frame.pictureOnly) return;
    if (!key.transparent && (!exact || exact.crop)) this.#picture(key.plate, whole);
    if (exact) return this.#picture(frame.url, exact.crop ?? whole);
    this.#figure(key, frame, within);
  }

  /**
   * @param {Key} key
   * @param {Frame} frame
   * @param {number[] | null} within
   */
  #figure(key, frame, within) {
    for (const { url, box, triangles } of key.layers) {
      const needed = within ? touching(triangles, frame.vertices, within, 2 / this.#view.scale) : triangles;
      this.#mesh(url, box, frame.vertices, key.vertices, needed);
    }
  }

  /**
   * @param {string | null} url
   * @param {number[]} box
   */
  #picture(url, box) {
    this.#mesh(url, box, ...quad(box));
  }

  /**
   * @param {string | null} url
   * @param {number[]} box
   * @param {ArrayLike<number>} places
   * @param {number[]} rest
   * @param {number[]} triangles
   */
  #mesh(url, box, places, rest, triangles) {
    const gl = this.#gl;
    const loaded = this.textures.get(url);
    if (!loaded) return;
    const { scale } = this.#view;
    gl.bindTexture(gl.TEXTURE_2D, loaded.texture);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, scale > PIXEL_ZOOM ? gl.NEAREST : gl.LINEAR);
    gl.texParameteri(
      gl.TEXTURE_2D,
      gl.TEXTURE_MIN_FILTER,
      scale * devicePixelRatio < 0.7 ? gl.LINEAR_MIPMAP_LINEAR : gl.LINEAR,
    );
    gl.uniform4fv(this.#uniforms.box, box);
    this.#triangles(places, rest, triangles);
  }

  /**
   * @param {ArrayLike<number>} places
   * @param {number[]} rest
   * @param {number[]} triangles
   */
  #triangles(places, rest, triangles) {
    const gl = this.#gl;
    [places, rest].forEach((points, n) => {
      gl.bindBuffer(gl.ARRAY_BUFFER, this.#buffers[n]);
      gl.bufferData(gl.ARRAY_BUFFER, new Float32Array(points), gl.STREAM_DRAW);
    });
    gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, new Uint32Array(triangles), gl.STREAM_DRAW);
    gl.drawElements(gl.TRIANGLES, triangles.length, gl.UNSIGNED_INT, 0);
  }

  #prepare() {
    const gl = this.#gl;
    const program = gl.createProgram();
    for (const [type, source] of /** @type {const} */ ([
      [gl.VERTEX_SHADER, VERTEX_SHADER],
      [gl.FRAGMENT_SHADER, FRAGMENT_SHADER],
    ])) {
      const shader = /** @type {WebGLShader} */ (gl.createShader(type));
      gl.shaderSource(shader, source);
      gl.compileShader(shader);
      gl.attachShader(program, shader);
    }
    gl.linkProgram(program);
    gl.useProgram(program);
    for (const name of ["toClip", "box", "tint"]) this.#uniforms[name] = gl.getUniformLocation(program, name);
    for (const feature of [gl.BLEND, gl.SCISSOR_TEST, gl.CULL_FACE]) gl.enable(feature);
    gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
    gl.bindTexture(gl.TEXTURE_2D, (this.#backdrop = gl.createTexture()));
    const grey = new Uint8Array([BACKDROP, BACKDROP, BACKDROP, 1].map((level) => Math.round(255 * level)));
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, 1, 1, 0, gl.RGBA, gl.UNSIGNED_BYTE, grey);
    gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, gl.createBuffer());
    this.#buffers = [0, 1].map((attribute) => {
      const buffer = gl.createBuffer();
      gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
      gl.enableVertexAttribArray(attribute);
      gl.vertexAttribPointer(attribute, 2, gl.FLOAT, false, 0, 0);
      return buffer;
    });
  }
}
