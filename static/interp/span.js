// The span as this page knows it: the server's last word, with the edits that it has yet to confirm laid on top.

import { History } from "../canvas/history.js";
import { ReconnectingSocket } from "../js/socket.js";
import { toast } from "../js/toast.js";
import { inverse, newId, patched } from "./edits.js";

/** @import { Point } from "../canvas/view.js" */
/** @import { Link } from "../js/socket.js" */
/** @import { Anchor, Edits, Frame, Patch, Setup, State } from "./types.js" */

export class Span {
  /** @type {State | null} */
  state = null;
  /** @type {Link} */
  link = "connecting";
  failure = "";
  /** @type {Edits | null} */
  #saved = null;
  /** @type {{ id: string, patch: Patch, revision?: number }[]} Edits that no state has shown yet. */
  #ahead = [];
  /** @type {{ t: number, ids: string[], first: number, times: Map<number, number>, held: boolean } | null} */
  #drag = null;
  /** @type {(Pick<Frame, "t" | "vertices" | "anchors">) | null} The dragged frame, until a state catches up. */
  #live = null;
  /** Why the studio last failed to save, until it saves again. */
  outage = "";
  #number = 0;
  #prefix;
  #socket;
  #onChange;

  /**
   * @param {Setup} setup
   * @param {(what: "vertices" | "span") => void} onChange
   */
  constructor(setup, onChange) {
    this.#onChange = onChange;
    this.#prefix = `unsaved:${setup.memory}:`;
    // One entry for each edit, so that two tabs cannot overwrite each other's.
    for (const name of Object.keys(localStorage).sort()) {
      if (name.startsWith(this.#prefix)) this.#ahead.push(JSON.parse(localStorage[name]));
    }
    /** @type {History<Patch>} */
    this.history = new History(setup.memory, (patch) => this.#submit(patch));
    this.#socket = new ReconnectingSocket(setup.socket, {
      onOpen: () => {
        this.link = "open";
        for (const { id, patch, revision } of this.#ahead)
          if (!revision) this.#socket.send({ type: "edit", id, patch });
        onChange("span");
      },
      onClose: (link) => {
        this.link = link;
        onChange("span");
      },
      onMessage: (message) => this.#receive(message),
      onBinary: (data) => this.#receiveVertices(data),
    });
  }

  get isLoaded() {
    return this.#saved !== null;
  }

  /** Only once `isLoaded`. */
  get edits() {
    return this.#ahead.reduce((edits, { patch }) => patched(edits, patch), /** @type {Edits} */ (this.#saved));
  }

  get unsaved() {
    return this.#ahead.filter(({ revision }) => !revision).length;
  }

  /** Whether the frames show every edit. */
  get settled() {
    return this.state !== null && this.#ahead.length === 0;
  }

  /** @returns {Frame[]} */
  get frames() {
    const live = this.#live;
    // A new pin or cut from someone else may have changed the mesh under the drag.
    const isLive = (/** @type {Frame} */ frame) =>
      frame.t === live?.t && !frame.retouch && frame.vertices.length === live.vertices.length;
    return (this.state?.frames ?? []).map((frame) => (isLive(frame) ? { ...frame, ...live, url: null } : frame));
  }

  /** @param {Patch} patch One step of undo. */
  change(patch) {
    const { edits } = this;
    const back = inverse(edits, patch);
    if (JSON.stringify(back) !== JSON.stringify(patch)) this.history.perform(patch, back);
  }

  /**
   * Ask how the frame at `t` looks with an anchor changed. Nothing is saved.
   * @param {number} t
   * @param {string} id
   * @param {Anchor} anchor
   * @param {number} time When the pointer moved.
   */
  drag(t, id, anchor, time) {
    const number = ++this.#number;
    if (!this.#drag?.held) this.#drag = { t, ids: [], first: number, times: new Map(), held: true };
    this.#drag.ids = Object.keys({ ...this.state?.edits.anchors, [id]: anchor }).sort();
    this.#drag.times.set(number, time);
    this.#socket.send({ type: "drag", number, t, id, anchor });
  }

  /** Call after `change` if the drag is to be kept: its picture then stays until the saved one is known. */
  endDrag() {
    if (this.#drag) this.#drag.held = false;
    this.#dropStaleDrag();
    this.#onChange("span");
  }

  /** Ask for the state again, since something that it depends on has changed without an edit. */
  look() {
    if (this.settled) this.#socket.send({ type: "look" });
  }

  #dropStaleDrag() {
    if (this.settled && !this.#drag?.held) this.#drag = this.#live = null;
  }

  /** @param {Patch} patch */
  #submit(patch) {
    const edit = { id: newId(), patch };
    this.#ahead.push(edit);
    this.#socket.send({ type: "edit", ...edit });
    localStorage.setItem(this.#prefix + edit.id, JSON.stringify(edit));
    this.#onChange("span");
  }

  /** @param {any} message */
  #receive(message) {
    if (message.id) localStorage.removeItem(this.#prefix + message.id);
    if (message.type === "outage") {
      if (this.outage !== message.error) toast(message.error, "error");
      this.outage = message.error;
    } else if (message.type === "saved") {
      this.outage = "";
      for (const edit of this.#ahead) if (edit.id === message.id) edit.revision = message.revision;
    } else if (message.type === "refused") {
      for (const { id, patch } of this.#ahead) if (id === message.id) this.history.forget(patch);
      this.#ahead = this.#ahead.filter(({ id }) => id !== message.id);
      toast(message.error, "error");
    } else {
      this.#saved = message.edits;
      this.#ahead = this.#ahead.filter(({ revision }) => !revision || revision > message.revision);
      this.failure = message.error ?? "";
      if (message.type === "state") this.state = message;
    }
    this.#dropStaleDrag();
    this.#onChange("span");
  }

  /** @param {ArrayBuffer} data */
  #receiveVertices(data) {
    const [number, count] = new Uint32Array(data, 0, 2);
    const drag = this.#drag;
    if (!drag || number < drag.first || count !== drag.ids.length) return;
    const points = new Float32Array(data, 12);
    /** @type {[string, Point][]} */
    const anchors = drag.ids.map((id, n) => [id, [points[2 * n], points[2 * n + 1]]]);
    this.#live = { t: drag.t, vertices: points.subarray(2 * count), anchors: Object.fromEntries(anchors) };
    // Every pointer event that this answers, skipped ones included, shows in the browser's performance timeline.
    for (const [asked, start] of drag.times) {
      if (asked > number) break;
      performance.measure("drag", {
        start,
        detail: { solve: new Float32Array(data, 8, 1)[0], vertices: points.length / 2 - count },
      });
      drag.times.delete(asked);
    }
    performance.clearMeasures("drag");
    this.#onChange("vertices");
  }
}
