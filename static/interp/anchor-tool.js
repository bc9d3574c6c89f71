// Drag any point of an in-between, and the drawing bends to follow.

import { INK } from "../canvas/overlay.js";
import { distance, FINISHED } from "../canvas/pointer.js";
import { find } from "../js/dom.js";
import { bowed, pathOf, smoothed, timeOnPath, withArc } from "./arcs.js";
import { markDoubts } from "./confidence.js";
import { newId, without } from "./edits.js";
import { nearestInbetween, outlines, pointOnKey } from "./geometry.js";

/** @import { Gesture, Touchpoint } from "../canvas/pointer.js" */
/** @import { Point } from "../canvas/view.js" */
/** @import { Stop } from "./arcs.js" */
/** @import { Editor } from "./editor.js" */
/** @import { Anchor, State, Tool } from "./types.js" */

const RETOUCHED = "This drawing is retouched, so it no longer follows the mesh.";

/** @implements {Tool} */
export class AnchorTool {
  /** @type {string | null} */
  #selected = null;
  /** @type {{ id: string, place: Point, path?: Stop[] } | null} */
  #held = null;
  #reach;
  #editor;

  /** @param {Editor} editor */
  constructor(editor, reachSlider = "#reach") {
    this.#reach = find(reachSlider, HTMLInputElement);
    this.#editor = editor;
    this.#reach.addEventListener("input", (event) => this.#previewReach(event.timeStamp));
    this.#reach.addEventListener("change", () => {
      const [id, anchor] = this.#selection() ?? [];
      if (id) editor.span.change({ anchors: { [id]: { ...anchor, reach: this.#reachValue } } });
      if (this.#reach.matches(":hover")) this.#reach.blur();
      editor.span.endDrag();
    });
  }

  panes() {
    return [this.#editor.currentPane()];
  }

  /** @returns {string} */
  hint() {
    const { player, setup, span } = this.#editor;
    if (!setup.canEdit) return "You can watch, inspect and export this span. Changing it needs the editor role.";
    if (player.mode !== "still") return "Drag any part of the drawing to correct it.";
    if (player.onKey) return "Keys stay as they were drawn. Step to an in-between to correct it.";
    if (this.#editor.frame.retouch) return RETOUCHED;
    if (this.#selection()) return "Drag the anchor’s path to bend it into an arc.";
    return Object.keys(span.edits.anchors).length ? "" : "Drag any part of the drawing to correct it.";
  }

  /** @param {Touchpoint | null} at */
  hover(at) {
    const { player, setup } = this.#editor;
    if (!at || !setup.canEdit || (player.onKey && player.mode === "still")) return "grab";
    return this.#anchorAt(at) || this.#timeOnPath(at) ? "move" : this.#pointOnKey(at) ? "crosshair" : "grab";
  }

  /**
   * @param {Touchpoint} at
   * @returns {Gesture | null}
   */
  press(at) {
    const { span, player, setup } = this.#editor;
    if (!setup.canEdit || !span.state) return null;
    if (this.#pointOnKey(at)) player.stop();
    if (player.onKey || player.mode !== "still") return null;
    const frame = this.#editor.frame;
    const onPath = this.#anchorAt(at) || at.removing ? null : this.#timeOnPath(at);
    if (onPath) return this.#bow(at, onPath);
    if (frame.retouch) return null;
    const existing = (this.#selected = this.#anchorAt(at));
    this.#editor.invalidate();
    if (at.removing) {
      this.removeSelected();
      return FINISHED;
    }
    const begun = existing ? null : this.begin(at);
    const before = existing ? span.edits.anchors[existing] : begun?.anchor;
    if (!before) return null;

    const id = (this.#selected = existing ?? newId());
    const start = (existing && this.#placeOf(existing)) || begun?.place || at.point;
    const held = (this.#held = { id, place: start });
    let moved = false;
    const finish = () => {
      this.#held = null;
      span.endDrag();
    };
    return {
      move: ({ point: [x, y], slack, time }) => {
        // A pen always slips a little as it lands.
        moved ||= distance([x, y], at.point) > slack / 5;
        if (!moved) return;
        held.place = [start[0] + x - at.point[0], start[1] + y - at.point[1]];
        span.drag(frame.t, id, this.#placed(before, frame.t, held.place), time);
        this.#editor.invalidate("handles");
      },
      end: () => {
        if (moved || !existing) span.change({ anchors: { [id]: this.#placed(before, frame.t, held.place) } });
        finish();
      },
      cancel: finish,
    };
  }

  /**
   * The anchor that a press makes, and where it is on this frame.
   * @param {Touchpoint} at
   * @returns {{ anchor: Anchor, place: Point } | null}
   */
  begin(at) {
    const hit = this.#pointOnKey(at);
    return (
      hit && { anchor: { side: this.#editor.frame.side, ...hit, places: [], reach: this.#reachValue }, place: at.point }
    );
  }

  /** @param {State} state */
  draw({ keys }) {
    const { overlay, frame, player, span, showsMesh } = this.#editor;
    if (showsMesh) overlay.lines(outlines(keys[frame.side].triangles, frame.vertices), `${INK.blue}70`, 0.75);
    if (player.mode === "playing") return;
    const { anchors } = span.edits;
    if (this.#selected && this.#selected in frame.anchors) {
      const path = this.#held?.path ?? pathOf(span.frames, this.#selected);
      const line = smoothed(path).map(({ point }) => point);
      if (!this.#held) overlay.lines([line], "#fff", 3.5);
      overlay.lines([line], INK.blue, 1.5);
      overlay.dots(
        path.map(({ point }) => point),
        INK.blue,
        3,
      );
    }
    if (player.onKey || frame.retouch) return;
    if (this.#editor.showsDoubts && !this.#held) markDoubts(overlay, frame);
    for (const id of Object.keys(anchors)) {
      const place = this.#placeOf(id);
      const hollow = !anchors[id].places.some(([t]) => nearestInbetween(span.frames, t).t === frame.t);
      if (place && id !== this.#held?.id) overlay.handle(place, INK.blue, { hollow, selected: id === this.#selected });
    }
    if (this.#held) overlay.handle(this.#held.place, INK.blue, { selected: true });
  }

  refresh() {
    const anchor = this.#selection()?.[1];
    if (anchor && document.activeElement !== this.#reach) this.#reach.value = String(Math.log2(anchor.reach));
  }

  hasSelection() {
    return this.#selection() !== null && !this.#editor.player.onKey;
  }

  deselect() {
    this.#selected = null;
  }

  removeSelected() {
    if (this.#selected) this.#editor.span.change({ anchors: { [this.#selected]: null } });
  }

  removeAll() {
    this.#editor.span.change({ anchors: without(this.#editor.span.edits.anchors) });
  }

  /** @param {Touchpoint} at */
  #timeOnPath({ point, slack }) {
    return timeOnPath(pathOf(this.#editor.span.frames, this.#selected ?? ""), point, slack / 2);
  }

  /**
   * Pull the selected anchor's path, by the in-between that is nearest to time `t`.
   * @param {Touchpoint} at
   * @param {number} t
   * @returns {Gesture | null}
   */
  #bow(at, t) {
    const { span, player } = this.#editor;
    const [[id, anchor] = [], frames] = [this.#selection() ?? undefined, span.frames];
    const frame = nearestInbetween(frames, t);
    if (!id || !anchor || frame.t < 0 || frame.t > 1) return null;
    player.show(frames.indexOf(frame));
    const [path, stop] = [pathOf(frames, id), { t: frame.t, point: frame.anchors[id] }];
    let bent = anchor;
    const finish = () => {
      this.#held = null;
      span.endDrag();
    };
    return {
      move: ({ point, time }) => {
        const pull = [point[0] - at.point[0], point[1] - at.point[1]];
        bent = withArc(anchor, stop, pull, span.state?.keys[frame.side].figureSize ?? 1);
        this.#held = {
          id,
          place: bowed(stop, stop.t, pull).point,
          path: path.map((each) => bowed(each, stop.t, pull)),
        };
        span.drag(frame.t, id, bent, time);
        this.#editor.invalidate("handles");
      },
      end() {
        span.change({ anchors: { [id]: bent } });
        finish();
      },
      cancel: finish,
    };
  }

  get #reachValue() {
    return Number((2 ** this.#reach.valueAsNumber).toFixed(3));
  }

  /** @returns {[string, Anchor] | null} */
  #selection() {
    const anchor = this.#editor.span.edits.anchors[this.#selected ?? ""];
    return anchor && this.#selected ? [this.#selected, anchor] : null;
  }

  /** @param {number} time */
  #previewReach(time) {
    const { span, frame, player } = this.#editor;
    const [id, anchor] = this.#selection() ?? [];
    if (id && anchor && !player.onKey) span.drag(frame.t, id, { ...anchor, reach: this.#reachValue }, time);
  }

  /**
   * Where the animator put it on this frame, which is known before the server answers, or else where it is carried.
   * @param {string} id
   * @returns {Point | undefined}
   */
  #placeOf(id) {
    const { frame, span } = this.#editor;
    const put = span.edits.anchors[id].places.find(([t]) => t === frame.t);
    return put ? [put[1], put[2]] : frame.anchors[id];
  }

  /** @param {Touchpoint} at */
  #anchorAt({ point, slack }) {
    let [found, nearest] = [/** @type {string | null} */ (null), slack];
    for (const id of this.#editor.span.state ? Object.keys(this.#editor.span.edits.anchors) : []) {
      const gap = distance(this.#placeOf(id) ?? [Infinity, 0], point);
      if (gap < nearest) [found, nearest] = [id, gap];
    }
    return found;
  }

  /** @param {Touchpoint} at */
  #pointOnKey({ point, slack }) {
    const { span, frame } = this.#editor;
    const key = span.state?.keys[frame.side];
    return key ? pointOnKey(key, frame, point, slack / 2) : null;
  }

  /**
   * @param {Anchor} anchor
   * @param {number} t
   * @param {Point} place
   * @returns {Anchor}
   */
  #placed(anchor, t, place) {
    // Places left from another spacing, between this drawing and its neighbours, would stop the correction carrying.
    const times = this.#editor.span.frames.map((frame) => frame.t);
    const [before, after] = [
      Math.max(...times.filter((each) => each < t)),
      Math.min(...times.filter((each) => each > t)),
    ];
    const kept = anchor.places.filter(([when]) => when <= before || when >= after);
    return { ...anchor, places: [...kept, [t, ...place]] };
  }
}
