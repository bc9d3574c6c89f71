/** @typedef {[number, number]} Point */
/** @typedef {[number, number, number, number]} Box Left, top, right, bottom. */

const LEAST_SCALE = 0.02;
const MOST_SCALE = 48;
const FIT_MARGIN = 36;

/** The one transform between picture pixels and the stage's CSS pixels. Side-by-side panes share it. */
export class View {
  scale = 1;
  /** @type {Point} The picture point in the middle of every pane. */
  centre = [0, 0];
  /** Clockwise on screen, in radians, as an animator turns the disc. */
  angle = 0;
  mirrored = false;
  panes = 1;
  width = 1;
  height = 1;
  /** @type {Box | null} What stays fitted as the stage changes, until the user pans or zooms. */
  #fitted = null;
  #onChange;

  /**
   * @param {HTMLElement} stage
   * @param {() => void} onChange
   */
  constructor(stage, onChange) {
    this.#onChange = onChange;
    new ResizeObserver(() => {
      [this.width, this.height] = [stage.clientWidth, stage.clientHeight];
      this.#refit();
    }).observe(stage);
  }

  get paneWidth() {
    return this.width / this.panes;
  }

  /** @param {number} x */
  paneAt(x) {
    return Math.min(Math.max(Math.floor(x / this.paneWidth), 0), this.panes - 1);
  }

  /** @param {number} panes */
  split(panes) {
    this.panes = panes;
    this.#refit();
  }

  get isUpright() {
    return !this.angle && !this.mirrored;
  }

  /**
   * Picture to stage, as a canvas's `transform` takes it: x goes to a·x + c·y + e, and y to b·x + d·y + f.
   * @returns {[number, number, number, number, number, number]}
   */
  matrix(pane = 0) {
    const [cos, sin] = [this.scale * Math.cos(this.angle), this.scale * Math.sin(this.angle)];
    const [a, b, c, d] = this.mirrored ? [-cos, -sin, -sin, cos] : [cos, sin, -sin, cos];
    const [x, y] = this.centre;
    return [a, b, c, d, (pane + 0.5) * this.paneWidth - a * x - c * y, this.height / 2 - b * x - d * y];
  }

  /**
   * @param {ArrayLike<number>} point
   * @returns {Point}
   */
  pictureToStage(point, pane = 0) {
    const [a, b, c, d, e, f] = this.matrix(pane);
    return [a * point[0] + c * point[1] + e, b * point[0] + d * point[1] + f];
  }

  /**
   * @param {Point} point
   * @returns {Point}
   */
  stageToPicture([x, y], pane = 0) {
    const [a, b, c, d, e, f] = this.matrix(pane);
    const area = a * d - b * c;
    return [(d * (x - e) - c * (y - f)) / area, (a * (y - f) - b * (x - e)) / area];
  }

  /** @param {number} angle */
  turn(angle, mirrored = this.mirrored) {
    // Steps that add up to a whole turn come back to exactly upright, where pixels stay sharp.
    this.angle = Math.abs(Math.sin(angle / 2)) < 1e-6 ? 0 : angle;
    this.mirrored = mirrored;
    this.#onChange();
  }

  /** @param {Box} box */
  fit(box) {
    this.#fitted = box;
    this.#refit();
  }

  /**
   * @param {number} dx
   * @param {number} dy
   */
  pan(dx, dy) {
    this.#fitted = null;
    this.centre = this.stageToPicture([this.paneWidth / 2 - dx, this.height / 2 - dy]);
    this.#onChange();
  }

  /**
   * @param {number} factor
   * @param {Point} [around] The stage point that stays put.
   */
  zoom(factor, around = [this.paneWidth / 2, this.height / 2]) {
    const pane = this.paneAt(around[0]);
    const held = this.stageToPicture(around, pane);
    this.scale = Math.min(Math.max(this.scale * factor, LEAST_SCALE), MOST_SCALE);
    const [x, y] = this.pictureToStage(held, pane);
    this.pan(around[0] - x, around[1] - y);
  }

  #refit() {
    if (this.#fitted) {
      const [left, top, right, bottom] = this.#fitted;
      const across = (this.paneWidth - (2 * FIT_MARGIN) / this.panes) / (right - left);
      const down = (this.height - 2 * FIT_MARGIN) / (bottom - top);
      this.scale = Math.max(Math.min(across, down, 4), LEAST_SCALE);
      this.centre = [(left + right) / 2, (top + bottom) / 2];
    }
    this.#onChange();
  }
}
