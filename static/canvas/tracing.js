import { distance } from "./pointer.js";

/** @import { Gesture, Touchpoint } from "./pointer.js" */
/** @import { Point } from "./view.js" */

const MOST_POINTS = 2000;

/**
 * Collect the path of a press into `points`, a point at least every `step` picture pixels of travel.
 * @param {Touchpoint} at
 * @param {Point[]} points
 * @param {number} step
 * @param {() => void} onMove
 * @param {(kept: boolean) => void} onEnd
 * @returns {Gesture}
 */
export function trace(at, points, step, onMove, onEnd) {
  const add = (/** @type {number[]} */ point) =>
    points.push(/** @type {Point} */ (point.map((each) => Math.round(10 * each) / 10)));
  add(at.point);
  return {
    move({ point }) {
      let last = points[points.length - 1];
      while (distance(last, point) > step && points.length < MOST_POINTS) {
        const [from, share] = [last, step / distance(last, point)];
        add(from.map((each, axis) => each + share * (point[axis] - each)));
        last = points[points.length - 1];
      }
      onMove();
    },
    end: () => onEnd(true),
    cancel: () => onEnd(false),
  };
}
