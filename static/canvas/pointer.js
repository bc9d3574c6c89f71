// Mouse, pen, touch and keyboard on a stage: navigation is handled here, and everything else goes to the tool.

import { Crosshair } from "./crosshair.js";

/** @import { Point, View } from "./view.js" */

/**
 * @typedef {object} Touchpoint
 * @property {number} pane
 * @property {Point} point In picture pixels.
 * @property {number} slack How near, in picture pixels, counts as on a handle.
 * @property {boolean} removing Alt, the right button or a pen's eraser.
 * @property {boolean} eraser
 * @property {number} time
 */

/**
 * @typedef {object} Gesture
 * @property {(at: Touchpoint) => void} move
 * @property {() => void} end
 * @property {() => void} cancel
 */

/**
 * @typedef {object} PointerTool
 * @property {(at: Touchpoint) => Gesture | null} [press] Null leaves the press to pan the view.
 * @property {(at: Touchpoint | null) => string} [hover] Returns the cursor.
 */

/** @type {Gesture} For a press that has already done all it will. */
export const FINISHED = { move() {}, end() {}, cancel() {} };

const PEN_ERASER = 5;
const KEYBOARD = -2; // No real pointer has this id.
// A touch this soon after the pen was last seen is the hand that holds it.
const PALM_MS = 250;

export class PointerInput {
  #stage;
  #view;
  #tool;
  /** @type {Map<number, Point>} */
  #navigating = new Map();
  /** @type {{ pointer: number, type: string, pane: number, last: Point, gesture: Gesture } | null} */
  #active = null;
  #spaceHeld = false;
  /** @type {number | null} When a pen last hovered or drew. */
  #penTime = null;

  /**
   * @param {HTMLElement} stage
   * @param {View} view
   * @param {() => PointerTool} tool
   */
  constructor(stage, view, tool) {
    this.#stage = stage;
    this.#view = view;
    this.#tool = tool;
    stage.addEventListener("pointerdown", (event) => this.#down(event));
    stage.addEventListener("pointermove", (event) => this.#move(event));
    // Where the browser offers them, raw updates reach a drag up to a display frame sooner.
    stage.addEventListener("pointerrawupdate", (event) => this.busy && this.#move(/** @type {PointerEvent} */ (event)));
    stage.addEventListener("pointerup", (event) => this.#up(event));
    stage.addEventListener("pointercancel", (event) => this.#up(event));
    stage.addEventListener("pointerleave", () => tool().hover?.(null));
    stage.addEventListener("contextmenu", (event) => event.preventDefault());
    stage.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    window.addEventListener("keydown", (event) => this.#space(event, true));
    window.addEventListener("keyup", (event) => this.#space(event, false));
    window.addEventListener("blur", () => (this.#spaceHeld = false));
    const holding = () => this.#active?.pointer === KEYBOARD;
    new Crosshair(stage, view, {
      holding,
      press: (place, event) => (holding() ? this.#finish("end") : this.#pressByKey(place, event)),
      move: (place, event) => {
        const at = this.#touchpoint(event, place, this.#active?.pane);
        if (holding()) this.#active?.gesture.move(at);
        else tool().hover?.(at);
      },
      leave: () => (holding() ? this.cancel() : tool().hover?.(null)),
    });
  }

  get busy() {
    return this.#active !== null;
  }

  cancel() {
    this.#finish("cancel");
  }

  /** @param {"end" | "cancel"} how */
  #finish(how) {
    const active = this.#active;
    this.#active = null;
    active?.gesture[how]();
  }

  /**
   * @param {Point} place
   * @param {KeyboardEvent} event
   */
  #pressByKey(place, event) {
    const at = this.#touchpoint(event, place);
    const gesture = !this.#active && this.#tool().press?.(at);
    if (gesture && gesture !== FINISHED)
      this.#active = { pointer: KEYBOARD, type: "key", pane: at.pane, last: place, gesture };
  }

  /**
   * @param {KeyboardEvent} event
   * @param {boolean} held
   */
  #space(event, held) {
    if (event.code !== "Space" || (held && event.target !== document.body && !this.#stage.matches(":hover"))) return;
    if (document.querySelector("dialog[open]")) return;
    event.preventDefault();
    this.#spaceHeld = held;
    this.#stage.style.cursor = held ? "grab" : "";
  }

  /**
   * @param {MouseEvent} event
   * @returns {Point}
   */
  #onStage(event) {
    const { left, top } = this.#stage.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  }

  /**
   * @param {Pick<PointerEvent, "altKey" | "timeStamp"> & Partial<Pick<PointerEvent, "pointerType" | "button">>} event
   * @param {Point} place On the stage.
   * @returns {Touchpoint}
   */
  #touchpoint(event, place, pane = this.#view.paneAt(place[0])) {
    return {
      pane,
      point: this.#view.stageToPicture(place, pane),
      slack: (event.pointerType === "touch" ? 24 : 12) / this.#view.scale,
      removing: event.altKey || event.button === 2 || event.button === PEN_ERASER,
      eraser: event.button === PEN_ERASER,
      time: event.timeStamp,
    };
  }

  /** @param {PointerEvent} event A pen takes over from a palm that came to rest before it. */
  #noticePen({ pointerType, pointerId, timeStamp }) {
    if (pointerType !== "pen") return;
    this.#penTime = timeStamp;
    if (this.#active?.type === "touch") this.cancel();
    for (const pointer of this.#navigating.keys()) if (pointer !== pointerId) this.#navigating.delete(pointer);
  }

  /** @param {PointerEvent} event */
  #down(event) {
    const { pointerId: pointer, pointerType: type } = event;
    this.#noticePen(event);
    if (type === "touch" && this.#penTime !== null && event.timeStamp - this.#penTime < PALM_MS) return;
    if (this.#active) {
      // A second finger turns a drag into a pinch. A palm beside the pen does nothing.
      if (type !== "touch" || this.#active.type !== "touch") return;
      this.#navigating.set(this.#active.pointer, this.#active.last);
      this.cancel();
    }
    this.#stage.setPointerCapture(pointer);
    const navigates = this.#spaceHeld || event.button === 1 || (type === "touch" && this.#penTime !== null);
    const at = this.#touchpoint(event, this.#onStage(event));
    const gesture = navigates || this.#navigating.size ? null : this.#tool().press?.(at);
    if (gesture) this.#active = { pointer, type, pane: at.pane, last: this.#onStage(event), gesture };
    else this.#navigating.set(pointer, this.#onStage(event));
  }

  /** @param {PointerEvent} event */
  #move(event) {
    this.#noticePen(event);
    const now = this.#onStage(event);
    const before = this.#navigating.get(event.pointerId);
    if (this.#active?.pointer === event.pointerId) {
      if (distance(now, this.#active.last) === 0) return;
      this.#active.last = now;
      this.#active.gesture.move(this.#touchpoint(event, now, this.#active.pane));
    } else if (before && this.#spaceHeld && event.shiftKey) {
      const middle = this.#view.pictureToStage(this.#view.centre, this.#view.paneAt(before[0]));
      const [from, to] = [before, now].map(([x, y]) => Math.atan2(y - middle[1], x - middle[0]));
      this.#view.turn(this.#view.angle + to - from);
      this.#navigating.set(event.pointerId, now);
    } else if (before) {
      const other = [...this.#navigating].find(([pointer]) => pointer !== event.pointerId)?.[1];
      const share = other ? 0.5 : 1;
      this.#view.pan(share * (now[0] - before[0]), share * (now[1] - before[1]));
      if (other) {
        const spread = (distance(now, other) + 1) / (distance(before, other) + 1);
        this.#view.zoom(spread, [(now[0] + other[0]) / 2, (now[1] + other[1]) / 2]);
      }
      this.#navigating.set(event.pointerId, now);
    } else if (!this.#active && !this.#spaceHeld && event.pointerType !== "touch") {
      this.#stage.style.cursor = this.#tool().hover?.(this.#touchpoint(event, now)) ?? "grab";
    }
  }

  /** @param {PointerEvent} event */
  #up(event) {
    this.#noticePen(event);
    this.#navigating.delete(event.pointerId);
    if (this.#active?.pointer === event.pointerId) this.#finish(event.type === "pointerup" ? "end" : "cancel");
  }

  /** @param {WheelEvent} event */
  #wheel(event) {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 32 : 1);
    // A trackpad's pinch arrives as a wheel with Ctrl, in much smaller steps.
    const step = Math.max(-0.4, Math.min(0.4, pixels * (event.ctrlKey ? 0.01 : 0.0015)));
    this.#view.zoom(Math.exp(-step), this.#onStage(event));
  }
}

/**
 * @param {ArrayLike<number>} a
 * @param {ArrayLike<number>} b
 */
export function distance(a, b) {
  return Math.hypot(a[0] - b[0], a[1] - b[1]);
}
