/** @import { Gesture, Touchpoint } from "../canvas/pointer.js" */
/** @import { Desk } from "./desk.js" */

/** The tool that slides a key, by whole pixels, over the first other key of its layer. */
export class LiningUp {
  #isChosen = false;
  /** @type {{ key: string, offset: [number, number] } | null} */
  #drag = null;
  #desk;

  /** @param {Desk} desk */
  constructor(desk) {
    this.#desk = desk;
  }

  get isOn() {
    return this.#isChosen && Boolean(this.#desk.key?.picture);
  }

  get reference() {
    const { layer, drawingId } = this.#desk;
    return layer?.order.find((key) => key !== drawingId && layer.keys[key].picture);
  }

  toggle() {
    this.#isChosen = !this.isOn;
  }

  /** @param {string} key */
  offsetOf(key) {
    return this.#drag?.key === key ? this.#drag.offset : null;
  }

  hover() {
    return this.isOn ? "move" : "grab";
  }

  /**
   * @param {Touchpoint} at
   * @returns {Gesture | null}
   */
  press(at) {
    const { key, drawingId, layerId, cut } = this.#desk;
    if (!this.isOn || !key || !drawingId) return null;
    const drag = (this.#drag = { key: drawingId, offset: key.offset });
    const cancel = () => {
      this.#drag = null;
      this.#desk.invalidate("frame");
    };
    return {
      move: ({ point }) => {
        const [x, y] = key.offset.map((each, axis) => Math.round(each + point[axis] - at.point[axis]));
        drag.offset = [x, y];
        this.#desk.invalidate("frame");
      },
      end: () => {
        cancel();
        cut.change((draft) => Object.assign(draft.layers[layerId]?.keys[drawingId] ?? {}, { offset: drag.offset }));
      },
      cancel,
    };
  }
}
