// Select a colour segment, then drag its outline. The anchors that this makes leave every other line alone.

import { INK } from "../canvas/overlay.js";
import { distance, FINISHED } from "../canvas/pointer.js";
import { toastError } from "../js/toast.js";
import { AnchorTool } from "./anchor-tool.js";
import { carry, closed, encloses, pointOnKey } from "./geometry.js";

/** @import { Touchpoint } from "../canvas/pointer.js" */
/** @import { Point } from "../canvas/view.js" */
/** @import { Editor } from "./editor.js" */
/** @import { State } from "./types.js" */

const STEPS_IN_A_FIGURE = 90;

export class OutlineTool extends AnchorTool {
  /** @type {{ side: number, inside: Point, lines: Point[][] } | null} In the key. */
  #segment = null;
  #editor;

  /** @param {Editor} editor */
  constructor(editor) {
    super(editor, "#outline-reach");
    this.#editor = editor;
  }

  hint() {
    if (this.#editor.player.onKey) return super.hint();
    return this.#outline().length ? "Drag the outline." : "Click a colour segment.";
  }

  /** @param {Touchpoint} at */
  press(at) {
    const gesture = super.press(at);
    const { span, frame, player } = this.#editor;
    if (gesture || !span.state || player.onKey) return gesture;
    const hit = pointOnKey(span.state.keys[frame.side], frame, at.point, 0);
    if (!hit) return null;
    this.#select(span.state, frame.side, hit.point).catch(toastError);
    return FINISHED;
  }

  /** @param {Touchpoint} at */
  begin(at) {
    const places = this.#outline().flat();
    const place = places.reduce(
      (best, each) => (distance(each, at.point) < distance(best, at.point) ? each : best),
      [Infinity, 0],
    );
    const begun = distance(place, at.point) < at.slack ? super.begin({ ...at, point: place }) : null;
    return begun && { ...begun, anchor: { ...begun.anchor, segment: this.#segment?.inside } };
  }

  /** @param {State} state */
  draw(state) {
    const { overlay } = this.#editor;
    const lines = this.#outline();
    overlay.fill(lines, `${INK.blue}30`);
    overlay.lines(lines, "#fff", 3);
    overlay.lines(lines, INK.blue, 1.5);
    super.draw(state);
  }

  deselect() {
    super.deselect();
    this.#segment = null;
  }

  /** The selected segment's outline on this frame, if the frame is drawn from the same key. */
  #outline() {
    const { span, frame, player } = this.#editor;
    const key = span.state?.keys[frame.side];
    if (!key || this.#segment?.side !== frame.side || player.mode !== "still") return [];
    const { inside, lines } = this.#segment;
    const layer = key.layers.findLast((each) => encloses(each.seen, inside)) ?? key.layers[0];
    return lines.map((line) =>
      line.map((point) => carry(point, layer.triangles, key.vertices, frame.vertices, 20) ?? point),
    );
  }

  /**
   * @param {State} state
   * @param {number} side
   * @param {Point} inside
   */
  async #select({ keys }, side, inside) {
    const response = await fetch(`${keys[side].outline}?x=${inside[0]}&y=${inside[1]}`);
    /** @type {{ lines: number[][] }} */
    const { lines } = await response.json();
    const step = keys[side].figureSize / STEPS_IN_A_FIGURE;
    this.#segment = { side, inside, lines: lines.map((line) => subdivided(closed(line), step)) };
    this.#editor.invalidate();
  }
}

/**
 * @param {Point[]} line
 * @param {number} step
 * @returns {Point[]}
 */
function subdivided(line, step) {
  return line.flatMap(([x, y], n) => {
    const [nextX, nextY] = line[n + 1] ?? [x, y];
    const count = Math.max(1, Math.round(distance([x, y], [nextX, nextY]) / step));
    return Array.from(
      { length: count },
      (_, k) => /** @type {Point} */ ([x + ((nextX - x) * k) / count, y + ((nextY - y) * k) / count]),
    );
  });
}
