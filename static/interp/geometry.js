/** @import { Point } from "../canvas/view.js" */
/** @import { Frame, Key } from "./types.js" */

/**
 * @param {ArrayLike<number>} flat
 * @param {number} n
 * @returns {Point}
 */
export function pointAt(flat, n) {
  return [flat[2 * n], flat[2 * n + 1]];
}

/** @param {ArrayLike<number>} flat */
export function pointsOf(flat) {
  return Array.from({ length: flat.length / 2 }, (_, n) => pointAt(flat, n));
}

/**
 * Each triangle as a closed run of points.
 * @param {number[]} triangles
 * @param {ArrayLike<number>} vertices
 */
export function outlines(triangles, vertices) {
  return Array.from({ length: triangles.length / 3 }, (_, f) =>
    [0, 1, 2, 0].map((corner) => pointAt(vertices, triangles[3 * f + corner])),
  );
}

/**
 * Where a point on a mesh at `from` is when the mesh is at `to`; null if it is further than `slack` from the mesh.
 * Later triangles lie in front.
 * @param {Point} point
 * @param {number[]} triangles
 * @param {ArrayLike<number>} from
 * @param {ArrayLike<number>} to
 * @returns {Point | null}
 */
export function carry([x, y], triangles, from, to, slack = 0) {
  let [nearest, found] = [slack + 1e-6, /** @type {Point | null} */ (null)];
  for (let f = triangles.length - 3; f >= 0 && nearest > 1e-7; f -= 3) {
    const corners = [0, 1, 2].map((corner) => triangles[f + corner]);
    const [a, b, c] = corners.map((n) => pointAt(from, n));
    const area = (b[0] - a[0]) * (c[1] - a[1]) - (c[0] - a[0]) * (b[1] - a[1]);
    if (area <= 0) continue;
    const u = ((x - a[0]) * (c[1] - a[1]) - (y - a[1]) * (c[0] - a[0])) / area;
    const v = ((y - a[1]) * (b[0] - a[0]) - (x - a[0]) * (b[1] - a[1])) / area;
    const weights = [1 - u - v, u, v].map((weight) => Math.max(weight, 0));
    const total = weights[0] + weights[1] + weights[2];
    /** @type {(vertices: ArrayLike<number>, axis: number) => number} */
    const on = (vertices, axis) => corners.reduce((sum, n, k) => sum + weights[k] * vertices[2 * n + axis], 0) / total;
    const gap = Math.hypot(on(from, 0) - x, on(from, 1) - y);
    if (gap < nearest) [nearest, found] = [gap, [on(to, 0), on(to, 1)]];
  }
  return found;
}

/**
 * Left, top, right and bottom around every triangle that differs between two poses, in both of them.
 * @param {number[]} triangles
 * @param {ArrayLike<number>} before
 * @param {ArrayLike<number>} after
 */
export function movedBox(triangles, before, after) {
  const box = [Infinity, Infinity, -Infinity, -Infinity];
  const moved = (/** @type {number} */ n) => before[2 * n] !== after[2 * n] || before[2 * n + 1] !== after[2 * n + 1];
  for (let f = 0; f < triangles.length; f += 3) {
    if (!moved(triangles[f]) && !moved(triangles[f + 1]) && !moved(triangles[f + 2])) continue;
    for (let k = 0; k < 6; k++) {
      const [axis, n] = [k % 2, 2 * triangles[f + (k >> 1)] + (k % 2)];
      box[axis] = Math.min(box[axis], before[n], after[n]);
      box[axis + 2] = Math.max(box[axis + 2], before[n], after[n]);
    }
  }
  return box;
}

/**
 * @param {number[][]} lines Closed outlines, holes included.
 * @param {Point} point
 */
export function encloses(lines, [x, y]) {
  let inside = false;
  for (const points of lines.map(pointsOf)) {
    points.forEach(([ax, ay], n) => {
      const [bx, by] = points[(n + 1) % points.length];
      if (ay > y !== by > y && x < ax + ((y - ay) / (by - ay)) * (bx - ax)) inside = !inside;
    });
  }
  return inside;
}

/** @param {number[]} line */
export function closed(line) {
  return [...pointsOf(line), pointAt(line, 0)];
}

/**
 * The point of a key that shows at a place on a frame, and whether a part covers it in the key.
 * @param {Key} key
 * @param {Frame} frame
 * @param {Point} place
 * @param {number} slack
 */
export function pointOnKey(key, frame, place, slack) {
  const hits = key.layers.flatMap((layer) => {
    const point = carry(place, layer.triangles, frame.vertices, key.vertices, slack);
    return point ? [{ point, layer, within: encloses(layer.whole, point) }] : [];
  });
  // A layer's triangles reach a little beyond its paint.
  const hit = hits.findLast(({ within }) => within) ?? hits.at(-1);
  return hit ? { point: hit.point, beneath: hit.within && !encloses(hit.layer.seen, hit.point) } : null;
}

/**
 * @param {Frame[]} frames
 * @param {number} t
 * @returns {Frame} The in-between that shows most of a correction made at `t`, whatever the spacing is now.
 */
export function nearestInbetween(frames, t) {
  return frames.slice(1, -1).reduce((best, frame) => (Math.abs(frame.t - t) < Math.abs(best.t - t) ? frame : best));
}

/**
 * The triangles that may reach within `margin` of a box.
 * @param {number[]} triangles
 * @param {ArrayLike<number>} vertices
 * @param {number[]} box
 * @param {number} margin
 */
export function touching(triangles, vertices, [left, top, right, bottom], margin) {
  const beyond = (/** @type {number} */ n) => {
    const [x, y] = [vertices[2 * n], vertices[2 * n + 1]];
    return (
      +(x < left - margin) | (+(x > right + margin) << 1) | (+(y < top - margin) << 2) | (+(y > bottom + margin) << 3)
    );
  };
  const kept = [];
  for (let f = 0; f < triangles.length; f += 3) {
    const [a, b, c] = [triangles[f], triangles[f + 1], triangles[f + 2]];
    if (!(beyond(a) & beyond(b) & beyond(c))) kept.push(a, b, c);
  }
  return kept;
}
