/** @import { View } from "./view.js" */

/** Saturated, and always outlined, so that they read on any paint. */
export const INK = { blue: "#1f8bff", orange: "#ff8a1f", green: "#12b76a", red: "#f0384a", violet: "#a24bff" };

/**
 * Match a canvas's pixels to its size on screen.
 * @param {HTMLCanvasElement} canvas
 * @param {View} view
 */
export function sizeCanvas(canvas, view) {
  const [width, height] = [view.width, view.height].map((side) => Math.round(side * devicePixelRatio));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
}

/** The canvas for handles and guides, above the artwork. Points are given in picture pixels. */
export class Overlay {
  #view;
  #pane = 0;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {View} view
   */
  constructor(canvas, view) {
    this.context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    this.#view = view;
  }

  clear() {
    sizeCanvas(this.context.canvas, this.#view);
    this.context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    this.context.clearRect(0, 0, this.#view.width, this.#view.height);
    this.context.lineJoin = this.context.lineCap = "round";
  }

  /**
   * @param {number} pane
   * @param {() => void} draw
   */
  inPane(pane, draw) {
    this.context.save();
    this.context.beginPath();
    this.context.rect(pane * this.#view.paneWidth, 0, this.#view.paneWidth, this.#view.height);
    this.context.clip();
    this.#pane = pane;
    draw();
    this.#pane = 0;
    this.context.restore();
  }

  /**
   * @param {ArrayLike<number>} point
   * @param {string} colour
   * @param {{ hollow?: boolean, selected?: boolean, label?: string }} [style]
   */
  handle(point, colour, { hollow = false, selected = false, label = "" } = {}) {
    const { context } = this;
    const [x, y] = this.#view.pictureToStage(point, this.#pane);
    /** @type {(radius: number, fill: string) => void} */
    const disc = (radius, fill) => {
      context.beginPath();
      context.arc(x, y, radius, 0, 2 * Math.PI);
      context.fillStyle = fill;
      context.fill();
    };
    const radius = label ? 8 : 5;
    if (selected) disc(radius + 8, `${colour}55`);
    disc(radius + 3, "#0008");
    disc(radius + 2, hollow ? colour : "#fff");
    disc(hollow ? radius - 1 : radius, hollow ? "#fff" : colour);
    if (!label) return;
    Object.assign(context, { font: "600 11px system-ui", textAlign: "center", textBaseline: "middle" });
    context.fillStyle = hollow ? "#000" : "#fff";
    context.fillText(label, x, y + 0.5);
  }

  /**
   * @param {Iterable<ArrayLike<number>>} points
   * @param {string} colour
   * @param {number} radius In CSS pixels.
   */
  dots(points, colour, radius) {
    this.context.beginPath();
    for (const point of points) {
      const [x, y] = this.#view.pictureToStage(point, this.#pane);
      this.context.moveTo(x + radius, y);
      this.context.arc(x, y, radius, 0, 2 * Math.PI);
    }
    this.context.fillStyle = colour;
    this.context.fill();
  }

  /**
   * @param {Iterable<ArrayLike<number>[]>} lines Each a run of points.
   * @param {string} colour
   */
  lines(lines, colour, width = 1) {
    this.#trace(lines);
    Object.assign(this.context, { strokeStyle: colour, lineWidth: width });
    this.context.stroke();
  }

  /**
   * A brush stroke that replaces what is under it. With no colour it only rubs out.
   * @param {number[][]} points
   * @param {number} radius In picture pixels.
   * @param {string} [colour]
   */
  daub(points, radius, colour) {
    // A line of no length would not be drawn.
    const line = [points[0].map((each) => each + 0.01), ...points];
    this.context.globalCompositeOperation = "destination-out";
    this.lines([line], "#000", 2 * radius * this.#view.scale);
    this.context.globalCompositeOperation = "source-over";
    if (colour) this.lines([line], colour, 2 * radius * this.#view.scale);
  }

  /**
   * @param {ArrayLike<number>} point
   * @param {number} radius In picture pixels.
   * @param {string} colour
   */
  ring(point, radius, colour) {
    const { context } = this;
    context.beginPath();
    context.arc(...this.#view.pictureToStage(point, this.#pane), radius * this.#view.scale, 0, 2 * Math.PI);
    context.setLineDash([4, 5]);
    Object.assign(context, { strokeStyle: colour, lineWidth: 1.5 });
    context.stroke();
    context.setLineDash([]);
  }

  /**
   * @param {Iterable<ArrayLike<number>[]>} shapes
   * @param {string} colour
   */
  fill(shapes, colour) {
    this.#trace(shapes);
    this.context.fillStyle = colour;
    this.context.fill();
  }

  /**
   * @param {CanvasImageSource} image
   * @param {number[]} box x, y, width and height.
   */
  image(image, [x, y, width, height]) {
    this.context.save();
    this.context.transform(...this.#view.matrix(this.#pane));
    this.context.drawImage(image, x, y, width, height);
    this.context.restore();
  }

  /** @param {Iterable<ArrayLike<number>[]>} lines */
  #trace(lines) {
    this.context.beginPath();
    for (const line of lines) {
      line.forEach((point, n) =>
        this.context[n ? "lineTo" : "moveTo"](...this.#view.pictureToStage(point, this.#pane)),
      );
    }
  }
}
