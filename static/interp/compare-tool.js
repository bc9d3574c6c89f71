// Two results side by side, playing together.

import { find } from "../js/dom.js";
import { without } from "./edits.js";

/** @import { Editor } from "./editor.js" */
/** @import { Edits, Frame, Pane, Patch, State, Tool } from "./types.js" */

/** @implements {Tool} */
export class CompareTool {
  /** @type {{ edits: Edits, frames: Frame[] } | null} Its pictures stay on the graphics card. */
  #remembered = null;
  #choices = ["#compare-left", "#compare-right"].map((selector) => find(selector, HTMLSelectElement));
  #editor;

  /** @param {Editor} editor */
  constructor(editor) {
    this.#editor = editor;
    for (const choice of this.#choices) choice.addEventListener("change", () => editor.invalidate());
  }

  get hasMemory() {
    return this.#remembered !== null;
  }

  get canRemember() {
    const { span, artwork } = this.#editor;
    return span.settled && span.frames.every(({ url }) => artwork.textures.has(url));
  }

  remember() {
    const { edits, frames } = this.#editor.span;
    this.#remembered = { edits, frames };
    find("#compare-left [value=remembered]", HTMLOptionElement).disabled = false;
    this.#choices[0].value = "remembered";
  }

  goBack() {
    const { span } = this.#editor;
    /** @type {Patch} */
    const now = span.edits;
    const fields = Object.entries(this.#remembered?.edits ?? {}).map(([name, value]) => [
      name,
      value?.constructor === Object ? { ...without(now[name]), .../** @type {object} */ (value) } : value,
    ]);
    span.change(Object.fromEntries(fields));
  }

  /**
   * The pictures that must be at hand besides the span's own.
   * @param {State} state
   */
  pictures(state) {
    const shown = this.#editor.toolName === "compare" ? this.#choices.map(({ value }) => value) : [];
    const remembered = this.#remembered?.frames.map(({ url }) => url ?? "") ?? [];
    return [...remembered, ...shown.flatMap((name) => state.versions[name] ?? [])];
  }

  /**
   * @param {State} state
   * @returns {Pane[]}
   */
  panes({ versions }) {
    const { frame, player } = this.#editor;
    return this.#choices.map(({ value, selectedOptions }) => {
      if (!value) return { ...this.#editor.currentPane(), onion: false };
      const then = this.#remembered?.frames ?? [];
      const url =
        versions[value]?.[player.index] ?? then[Math.round((player.index / player.last) * (then.length - 1))].url;
      return { frame: { ...frame, url, pictureOnly: true }, caption: selectedOptions[0].text };
    });
  }

  hint() {
    return "";
  }

  draw() {
    // The two pictures are to be judged with nothing over them.
  }
}
