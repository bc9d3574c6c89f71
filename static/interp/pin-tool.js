// Say that a point of one key is a point of the other. The in-between stays on show between the two.

import { INK } from "../canvas/overlay.js";
import { distance, FINISHED } from "../canvas/pointer.js";
import { newId, without } from "./edits.js";
import { carry } from "./geometry.js";

/** @import { Gesture, Touchpoint } from "../canvas/pointer.js" */
/** @import { Point } from "../canvas/view.js" */
/** @import { Editor } from "./editor.js" */
/** @import { Pin, Tool } from "./types.js" */

/** @type {("first" | "last" | null)[]} The end of a pin that each pane shows. */
const ENDS = ["first", null, "last"];

/** @implements {Tool} */
export class PinTool {
  /** @type {string | null} */
  #selected = null;
  /** @type {{ pane: number, point: Point } | null} One end, waiting for the other. */
  #begun = null;
  /** @type {{ pane: number, point: Point } | null} */
  #hovered = null;
  /** @type {Record<string, Pin>} */
  #held = {};
  #editor;

  /** @param {Editor} editor */
  constructor(editor) {
    this.#editor = editor;
  }

  panes() {
    return this.#editor.keysAndFrame();
  }

  hint() {
    if (this.#begun) return `Now click the same point on key ${this.#begun.pane ? "A" : "B"}.`;
    return "Click a point on one key, then the same point on the other.";
  }

  /** @param {Touchpoint | null} at */
  hover(at) {
    this.#hovered = at && this.#isOnDrawing(at) ? at : null;
    this.#editor.invalidate("handles");
    return at && this.#pinAt(at) ? "move" : this.#hovered ? "crosshair" : "grab";
  }

  /**
   * @param {Touchpoint} at
   * @returns {Gesture | null}
   */
  press(at) {
    const { span } = this.#editor;
    const end = ENDS[at.pane];
    if (!end || !span.state) return null;
    const partner = this.#begun?.pane === 2 - at.pane ? this.#begun.point : null;
    const existing = (this.#selected = partner ? null : this.#pinAt(at));
    this.#editor.invalidate();
    if (at.removing) {
      this.removeSelected();
      this.#begun = null;
      return FINISHED;
    }
    if (!existing && !this.#isOnDrawing(at)) return null;
    this.#hovered = null;
    if (!existing && !partner) {
      const begun = (this.#begun = { pane: at.pane, point: at.point });
      return this.#follow(
        at,
        at.point,
        (point) => (begun.point = point),
        () => {},
      );
    }
    const id = (this.#selected = existing ?? newId());
    const pin = existing
      ? { ...span.edits.pins[id] }
      : { first: partner ?? at.point, last: partner ?? at.point, [end]: at.point };
    this.#begun = null;
    this.#held = { [id]: pin };
    return this.#follow(
      at,
      pin[end],
      (point) => (pin[end] = point),
      () => span.change({ pins: this.#held }),
    );
  }

  draw() {
    const { overlay, span } = this.#editor;
    const pins = Object.entries({ ...span.edits.pins, ...this.#held }).sort();
    ENDS.forEach((end, pane) => {
      if (!end) return;
      overlay.inPane(pane, () => {
        pins.forEach(([id, pin], n) =>
          overlay.handle(pin[end], INK.orange, { label: `${n + 1}`, selected: id === this.#selected }),
        );
        if (this.#begun?.pane === pane)
          overlay.handle(this.#begun.point, INK.orange, { label: `${pins.length + 1}`, selected: true });
        const source = this.#begun ?? this.#hovered;
        const guess = source?.pane === 2 - pane && this.#matchOf(source);
        if (guess) overlay.handle(guess, INK.orange, { hollow: true });
      });
    });
  }

  hasSelection() {
    return (this.#selected ?? "") in this.#editor.span.edits.pins;
  }

  deselect() {
    this.#selected = this.#begun = null;
  }

  removeSelected() {
    if (this.#selected) this.#editor.span.change({ pins: { [this.#selected]: null } });
  }

  removeAll() {
    this.#editor.span.change({ pins: without(this.#editor.span.edits.pins) });
  }

  /**
   * @param {Touchpoint} at
   * @param {Point} start
   * @param {(point: Point) => void} put
   * @param {() => void} keep
   * @returns {Gesture}
   */
  #follow(at, start, put, keep) {
    const finish = () => {
      this.#held = {};
      this.#editor.invalidate();
    };
    return {
      move: ({ point: [x, y] }) => {
        put([start[0] + x - at.point[0], start[1] + y - at.point[1]]);
        this.#editor.invalidate("handles");
      },
      end() {
        keep();
        finish();
      },
      cancel: () => {
        this.#begun = null;
        finish();
      },
    };
  }

  /**
   * Where the match now takes a point of one key on the other.
   * @param {{ pane: number, point: Point, slack?: number }} at
   */
  #matchOf({ pane, point, slack = 20 }) {
    const key = this.#editor.span.state?.keys[pane / 2];
    return key ? carry(point, key.triangles, key.vertices, key.matched, slack) : null;
  }

  /** @param {Touchpoint} at */
  #isOnDrawing(at) {
    return this.#matchOf(at) !== null;
  }

  /** @param {Touchpoint} at */
  #pinAt({ pane, point, slack }) {
    const end = ENDS[pane];
    if (!end || !this.#editor.span.state) return null;
    return (
      Object.entries(this.#editor.span.edits.pins).find(([, pin]) => distance(pin[end], point) < slack)?.[0] ?? null
    );
  }
}
