// Changes to a pose. Each returns new points.

/** @import { Points, Skeleton } from "./types.js" */

export const [SKIPPED, COVERED, VISIBLE] = [0, 1, 2];
export const FEWEST = 3;

/** @param {Skeleton} skeleton */
export const blank = (skeleton) => skeleton.names.map(() => [0, 0, SKIPPED]);

/** @param {number[][]} places */
export const visible = (places) => places.map(([x, y]) => [x, y, VISIBLE]);

/** @param {Points} points */
export const placed = (points) => points.filter((point) => point[2]);

/**
 * @param {number[][]} points
 * @param {number} margin A share of the longer side.
 * @returns {[number, number, number, number]}
 */
export function bounds(points, margin) {
  const [xs, ys] = [0, 1].map((axis) => points.map((point) => point[axis]));
  const [left, top, right, bottom] = [Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys)];
  const room = margin * Math.max(right - left, bottom - top) || 1;
  return [left - room, top - room, right + room, bottom + room];
}

/**
 * @param {Points} points
 * @param {Skeleton} skeleton
 * @param {number[]} [only] The points to swap with their twins, if not all.
 */
export function swapped(points, { twins }, only) {
  return points.map((point, n) => (!only || only.includes(n) || only.includes(twins[n]) ? points[twins[n]] : point));
}

/**
 * Move a joint as on a puppet: the rest of its limb swings with it, and the face goes with the nose.
 * @param {Points} points
 * @param {Skeleton} skeleton
 * @param {number} joint
 * @param {number[]} to
 */
export function posed(points, { limbs, names }, joint, [x, y]) {
  const limb = limbs.find((each) => each.indexOf(joint) > 0) ?? limbs.find((each) => each[0] === joint) ?? [];
  const [from, pivot] = [points[joint], points[limb[limb.indexOf(joint) - 1]]];
  const angle = pivot?.[2]
    ? Math.atan2(y - pivot[1], x - pivot[0]) - Math.atan2(from[1] - pivot[1], from[0] - pivot[0])
    : 0;
  const carried = limb.slice(limb.indexOf(joint) + 1).map((n) => names[n]);
  const ankle = [names[joint], ...carried].find((name) => name.endsWith("_ankle"));
  if (ankle) carried.push(...["small_toe", "heel"].map((part) => ankle.replace("ankle", part)));
  if (names[joint] === "nose") carried.push(...names.filter((name) => /head_top|_eye|_ear/.test(name)));
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  return points.map((point, n) => {
    if (!point[2] || (n !== joint && !carried.includes(names[n]))) return point;
    const [across, down] = [point[0] - from[0], point[1] - from[1]];
    return [x + cos * across - sin * down, y + sin * across + cos * down, point[2]];
  });
}

/**
 * The same pose in another layout, by the points that the two share.
 * @param {Points} points
 * @param {Skeleton} from
 * @param {Skeleton} to
 */
export function converted(points, from, to) {
  return to.names.map((name) => points[from.names.indexOf(name)] ?? [0, 0, SKIPPED]);
}

/**
 * The bones whose ends are both placed, each with the side that it is on.
 * @param {Points} points
 * @param {Skeleton} skeleton
 */
export function bonesOf(points, { bones, sides }) {
  return bones
    .filter(([a, b]) => points[a]?.[2] && points[b]?.[2])
    .map(([a, b]) => ({ ends: [points[a], points[b]], side: sides[a] === sides[b] ? sides[a] : "" }));
}

/**
 * A circle that makes a stick figure readable: x, y and radius.
 * @param {Points} points
 * @param {Skeleton} skeleton
 */
export function headOf(points, { names }) {
  const [top, neck] = ["head_top", "neck"].map((name) => points[names.indexOf(name)]);
  if (!top?.[2] || !neck?.[2]) return null;
  const [across, down] = [neck[0] - top[0], neck[1] - top[1]];
  return [top[0] + 0.38 * across, top[1] + 0.38 * down, 0.38 * Math.hypot(across, down)];
}
