// Placing and moving the points of one figure, by pointer or keyboard.

import { INK } from "../canvas/overlay.js";
import { distance, FINISHED } from "../canvas/pointer.js";
import { COVERED, FEWEST, placed, posed, SKIPPED, swapped, VISIBLE } from "./points.js";
import { ask, setup } from "./setup.js";

/** @import { Command } from "../canvas/commands.js" */
/** @import { Gesture, Touchpoint } from "../canvas/pointer.js" */
/** @import { Board } from "./board.js" */
/** @import { Figure, Points } from "./types.js" */

/**
 * @typedef {object} Host
 * @property {() => Figure} figure
 * @property {(points: Points) => void} commit One step of undo.
 * @property {() => void} changed Anything that shows has changed.
 * @property {() => string} [memory] Names the figure in local storage, if its skips are to outlast the page.
 */

const NUDGES = { Left: [-1, 0], Right: [1, 0], Up: [0, -1], Down: [0, 1] };

export class Marking {
  /** The point that the keys act on, or -1. */
  current = -1;
  /** Whether a limb goes with the joint that is dragged. */
  follows = false;
  /** @type {Set<number>} Unplaced points that are not asked for again. */
  #passed = new Set();
  /** @type {Points | null} */
  #dragged = null;
  /** @type {Points} What the shape model expects. */
  #expected = [];
  /** @type {Touchpoint | null} */
  #hovering = null;
  #asked = 0;
  #host;
  #board;

  /**
   * @param {Board} board
   * @param {Host} host
   */
  constructor(board, host) {
    this.#board = board;
    this.#host = host;
  }

  get skeleton() {
    return setup.skeletons[this.#host.figure().skeleton];
  }

  get points() {
    return this.#dragged ?? this.#host.figure().points;
  }

  /** Whether the next click places the current point. */
  get pending() {
    return this.current >= 0 && this.#isOpen(this.current);
  }

  /** The points, with the shape model's guesses for those that are still open. */
  get completed() {
    return this.points.map((point, n) => (this.#isOpen(n) && this.#expected[n]) || point);
  }

  get suggestions() {
    return placed(this.completed).length - placed(this.points).length;
  }

  /** Take up another figure. Gaps before its last point were skipped, and the browser remembers later skips. */
  begin() {
    const [last, name] = [this.points.findLastIndex((point) => point[2]), this.#host.memory?.()];
    const later = JSON.parse((name && localStorage.getItem(name)) ?? "[]");
    this.#passed = new Set(
      [...this.points.keys()].filter((n) => (n < last || later.includes(n)) && !this.points[n][2]),
    );
    [this.current, this.#expected] = [-1, []];
    this.settle();
  }

  /** After the points have changed from outside, as by undo. */
  settle() {
    const open = [...this.points.keys()].find((n) => this.#isOpen(n));
    if (open !== undefined || this.current >= this.points.length) this.current = open ?? -1;
    this.#suggest();
  }

  /**
   * @param {number} point
   * @param {boolean} reopen Ask for it again, if it was skipped.
   */
  select(point, reopen) {
    this.current = point;
    if (reopen && this.#passed.delete(point)) this.#suggest();
    this.#host.changed();
  }

  accept() {
    this.current = -1;
    this.#commit(this.completed);
  }

  /** @param {Touchpoint | null} at */
  hover(at) {
    this.#hovering = at;
    this.#board.redraw();
    return this.pending ? "crosshair" : at && this.#near(at) >= 0 ? "move" : "grab";
  }

  /**
   * @param {Touchpoint} at
   * @returns {Gesture | null}
   */
  press(at) {
    const [near, next, before] = [this.#near(at), this.pending ? this.current : -1, this.points];
    if (at.removing) return near < 0 ? null : (this.#skip(near), FINISHED);
    if (near < 0 && next < 0) return null;
    // Joints often overlap, so a click on one places the next there, and only a drag moves it.
    const held = near < 0 ? next : near;
    const from = near < 0 ? at.point : this.completed[near];
    let moved = false;
    if (near < 0) this.#dragged = this.#moved(before, next, at.point);
    if (next < 0) this.current = near;
    this.#hovering = null;
    this.#host.changed();
    return {
      move: ({ point }) => {
        moved ||= distance(point, at.point) > at.slack / 4;
        if (moved)
          this.#dragged = this.#moved(
            before,
            held,
            point.map((each, axis) => each + from[axis] - at.point[axis]),
          );
        this.#host.changed();
      },
      end: () => {
        const points = this.#dragged ?? (next < 0 ? null : this.#moved(before, next, at.point));
        this.#dragged = null;
        if (points) this.#commit(points, next >= 0 && points[next][2] > 0);
      },
      cancel: () => {
        this.#dragged = null;
        this.#host.changed();
      },
    };
  }

  paint() {
    const { skeleton, points, completed } = this;
    const board = this.#board;
    if (this.suggestions) board.bones(completed, skeleton, { dashed: true, faint: true });
    board.bones(points, skeleton, { dashed: this.#host.figure().proposed });
    completed.forEach((point, n) => {
      if (point[2] && !points[n][2])
        board.overlay.ring(point, (n === this.current ? 13 : 7) / board.view.scale, INK.violet);
    });
    board.handles(points, skeleton, this.current);
    const at = this.#hovering;
    const named = !at ? -1 : this.pending ? this.current : this.#near(at);
    if (at && named >= 0) board.label(this.pending ? at.point : completed[named], skeleton.labels[named]);
  }

  /** @returns {Record<string, Command>} */
  commands() {
    const group = "Points";
    const enabled = () => this.current >= 0;
    /** @param {number} step */
    const step = (step) => () =>
      this.select((Math.max(this.current, -Math.max(step, 0)) + step + this.points.length) % this.points.length, true);
    const limb = () => this.skeleton.limbs.find((each) => each.includes(this.current)) ?? [this.current];
    const nudges = Object.entries(NUDGES).flatMap(([name, way]) =>
      [1, 15].map((reach) => {
        const label = `Move it ${name.toLowerCase()}${reach > 1 ? ", further" : ""}`;
        return [
          label,
          {
            group,
            label,
            keys: [`${reach > 1 ? "Shift+" : ""}Arrow${name}`],
            enabled,
            run: () => this.#nudge(way, reach),
          },
        ];
      }),
    );
    return {
      nextPoint: { group, label: "Next point", keys: ["Period"], run: step(1) },
      previousPoint: { group, label: "Previous point", keys: ["Comma"], run: step(-1) },
      skip: {
        group,
        label: "Skip this point",
        keys: ["KeyS", "Delete", "Backspace"],
        enabled,
        run: () => this.#skip(this.current),
      },
      hide: {
        group,
        label: "Mark the point as covered",
        keys: ["KeyH"],
        enabled: () => this.#lastTouched() >= 0,
        pressed: () => this.points[this.#lastTouched()]?.[2] === COVERED,
        run: () => {
          const [x, y, flag] = this.points[this.#lastTouched()];
          this.#commit(this.points.with(this.#lastTouched(), [x, y, flag === COVERED ? VISIBLE : COVERED]));
        },
      },
      swap: { group, label: "Swap left and right", keys: ["KeyX"], run: () => this.#swap() },
      swapLimb: {
        group,
        label: "Swap this limb with its twin",
        keys: ["Shift+KeyX"],
        enabled,
        run: () => this.#swap(limb()),
      },
      follow: {
        group,
        label: "Limbs follow their joints",
        keys: ["KeyF"],
        pressed: () => this.follows,
        run: () => ((this.follows = !this.follows), this.#host.changed()),
      },
      ...Object.fromEntries(nudges),
    };
  }

  /** @param {number} n */
  #isOpen(n) {
    return !this.points[n][2] && !this.#passed.has(n);
  }

  /** The current point, or while clicking in order, the one just placed. */
  #lastTouched() {
    return this.points.findLastIndex((point, n) => point[2] && (this.pending ? n < this.current : n === this.current));
  }

  /** @param {Touchpoint} at */
  #near({ point, slack }) {
    const gaps = this.completed.map((each, n) =>
      each[2] ? distance(each, point) - (n === this.current ? slack / 4 : 0) : Infinity,
    );
    return Math.min(...gaps) <= slack ? gaps.indexOf(Math.min(...gaps)) : -1;
  }

  /**
   * @param {Points} points
   * @param {number} n
   * @param {number[]} to
   */
  #moved(points, n, to) {
    if (this.follows && points[n][2]) return posed(points, this.skeleton, n, to);
    return points.with(n, [to[0], to[1], points[n][2] || VISIBLE]);
  }

  /**
   * A point that is not placed starts from where it is expected.
   * @param {number[]} way
   * @param {number} reach
   */
  #nudge(way, reach) {
    const { view } = this.#board;
    const start = [this.completed[this.current], ...placed(this.points).reverse()].find((point) => point[2]);
    const [x, y] = view.pictureToStage(start ?? view.centre);
    const to = view.stageToPicture([x + 2 * reach * way[0], y + 2 * reach * way[1]]);
    this.#commit(this.#moved(this.points, this.current, to));
  }

  /** @param {number} n */
  #skip(n) {
    const advance = this.pending && n === this.current;
    this.#passed.add(n);
    this.#commit(this.points.with(n, [0, 0, SKIPPED]), advance);
  }

  /** @param {number[]} [only] */
  #swap(only) {
    const { twins } = this.skeleton;
    this.#passed = new Set(
      [...this.#passed].map((n) => (!only || only.includes(n) || only.includes(twins[n]) ? twins[n] : n)),
    );
    this.#expected = [];
    const advance = this.pending;
    this.#commit(swapped(this.points, this.skeleton, only));
    if (advance) this.settle();
  }

  /** @param {Points} points */
  #commit(points, advance = false) {
    if (JSON.stringify(points) !== JSON.stringify(this.points)) this.#host.commit(points);
    const open = [...points.keys()].filter((n) => this.#isOpen(n));
    if (advance) this.current = open.find((n) => n > this.current) ?? open[0] ?? this.current;
    this.#suggest();
  }

  #rememberSkips() {
    const [last, name] = [this.points.findLastIndex((point) => point[2]), this.#host.memory?.()];
    const later = [...this.#passed].filter((n) => n > last);
    if (name && later.length && last >= 0) localStorage.setItem(name, JSON.stringify(later));
    else if (name) localStorage.removeItem(name);
  }

  async #suggest() {
    this.#rememberSkips();
    const [number, { skeleton, character }, { points }] = [++this.#asked, this.#host.figure(), this];
    const wanted = placed(points).length >= FEWEST && points.some((_, n) => this.#isOpen(n));
    if (!wanted) this.#expected = [];
    this.#host.changed();
    // A guess that fails, as for points all in one place, is simply not offered.
    const answer = wanted ? await ask("complete/", { skeleton, points, character }).catch(() => null) : null;
    if (!wanted || number !== this.#asked) return;
    this.#expected = answer?.points ?? [];
    this.#host.changed();
  }
}
