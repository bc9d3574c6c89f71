// An anchor's path across the span, and bending it into an arc.

import { distance } from "../canvas/pointer.js";

/** @import { Point } from "../canvas/view.js" */
/** @import { Anchor, Frame } from "./types.js" */
/** @typedef {{ t: number, point: Point }} Stop */

const PIECES = 12;
const MOST_REACH = 2.8;

/**
 * Where the anchor is on each drawing, in order of time.
 * @param {Frame[]} frames
 * @param {string} id
 * @returns {Stop[]}
 */
export function pathOf(frames, id) {
  return frames.flatMap(({ t, anchors }) => (anchors[id] ? { t, point: anchors[id] } : [])).sort((a, b) => a.t - b.t);
}

/**
 * A smooth line through the stops: between each two, the mean of the parabolas through them and either neighbour.
 * @param {Stop[]} path
 * @returns {Stop[]}
 */
export function smoothed(path) {
  const stops = path.filter((stop, n) => stop.t !== path[n - 1]?.t);
  /** @type {(three: Stop[], t: number, axis: number) => number} */
  const parabola = (three, t, axis) =>
    three.reduce(
      (sum, a) => sum + three.reduce((term, b) => (a === b ? term : (term * (t - b.t)) / (a.t - b.t)), a.point[axis]),
      0,
    );
  const between = stops.slice(1).flatMap((to, n) => {
    const threes = [n - 1, n].map((first) => stops.slice(first, first + 3)).filter((each) => each.length === 3);
    return Array.from({ length: PIECES }, (_, piece) => {
      const t = stops[n].t + (piece / PIECES) * (to.t - stops[n].t);
      const mean = (/** @type {number} */ axis) =>
        threes.reduce((sum, three) => sum + parabola(three, t, axis), 0) / threes.length;
      return { t, point: /** @type {Point} */ ([mean(0), mean(1)]) };
    });
  });
  return [...between, ...stops.slice(-1)];
}

/**
 * The time at which the path passes within `slack` of a point, or null.
 * @param {Stop[]} path
 * @param {Point} point
 * @param {number} slack
 */
export function timeOnPath(path, point, slack) {
  const line = smoothed(path);
  const near = line.filter((stop, n) => {
    const step = distance(stop.point, (line[n + 1] ?? stop).point);
    return stop.t > 0 && stop.t < 1 && distance(stop.point, point) < Math.hypot(slack, step / 2);
  });
  return near.sort((a, b) => distance(a.point, point) - distance(b.point, point))[0]?.t ?? null;
}

/**
 * Moves a point of the path by its share of a pull at time `held`: all of it there, and none at the keys.
 * @param {Stop} stop
 * @param {number} held
 * @param {number[]} pull
 * @returns {Stop}
 */
export function bowed({ t, point }, held, pull) {
  const way = t < held ? t / held : (1 - t) / (1 - held);
  const share = Math.max(way * (2 - way), 0);
  return { t, point: [point[0] + share * pull[0], point[1] + share * pull[1]] };
}

/**
 * The anchor with its whole path bowed.
 * @param {Anchor} anchor
 * @param {Stop} held
 * @param {number[]} pull
 * @param {number} figureSize
 * @returns {Anchor}
 */
export function withArc(anchor, held, pull, figureSize) {
  const others = anchor.places.filter(([t]) => t !== held.t).map(([t, ...point]) => ({ t, point }));
  const stops = [...others, held].map((stop) => bowed(stop, held.t, pull));
  // A wide arc takes the whole limb or prop along, which would otherwise be stretched.
  const reach = Math.min(Math.max(anchor.reach, (3 * Math.hypot(...pull)) / figureSize), MOST_REACH);
  return { ...anchor, reach, places: stops.map(({ t, point }) => [t, ...point]) };
}
