// The side panel's settings, and the status line.

import { find, write } from "../js/dom.js";
import { canEdit } from "../js/project.js";
import { toast } from "../js/toast.js";

/** @import { Editor } from "./editor.js" */
/** @import { Span } from "./span.js" */
/** @import { Patch } from "./types.js" */

/** @param {Span} span */
function status({ link, unsaved, settled, failure, outage }) {
  if (link === "dismissed" || link === "gone") return "No longer available";
  if (outage && unsaved) return "Not saved yet · edits kept here until the studio can save";
  if (link === "offline")
    return unsaved ? "Offline · edits kept here until the studio is back" : "Offline · reconnecting";
  if (failure) return "Not matched";
  return unsaved ? "Saving…" : !settled ? "Drawing…" : canEdit ? "Saved" : "View only";
}

export class Panel {
  /** Controls whose `data-edit` names the field of the edits that they set. */
  #controls = [...document.querySelectorAll("input, select")].flatMap((control) =>
    (control instanceof HTMLInputElement || control instanceof HTMLSelectElement) && control.dataset.edit
      ? [control]
      : [],
  );
  #status = find("#status", HTMLElement);
  #changeover = find("#changeover", HTMLSelectElement);
  #times = "";
  #editor;

  /** @param {Editor} editor */
  constructor(editor) {
    this.#editor = editor;
    for (const control of this.#controls) {
      control.addEventListener("change", () => {
        if (!control.validity.valid) {
          toast(control.validationMessage, "error");
          delete control.dataset.shown;
          return editor.invalidate();
        }
        const value =
          "json" in control.dataset
            ? JSON.parse(control instanceof HTMLInputElement ? String(control.valueAsNumber) : control.value)
            : control.value;
        editor.span.change({ [String(control.dataset.edit)]: value });
        if (control instanceof HTMLSelectElement && control.matches(":hover")) control.blur();
      });
      // Enter hands the keyboard back to the shortcuts.
      control.addEventListener(
        "keydown",
        (event) =>
          /** @type {KeyboardEvent} */ (event).key === "Enter" && control instanceof HTMLInputElement && control.blur(),
      );
    }
  }

  refresh() {
    const { span, setup } = this.#editor;
    write(this.#status, status(span));
    this.#status.dataset.link = span.link;
    if (span.state) write(find("h1", HTMLElement), span.state.name);
    if (!span.isLoaded) return;
    /** @type {Patch} */
    const edits = span.edits;
    this.#listChangeovers(edits.changeover);
    for (const control of this.#controls) {
      const value = String(edits[String(control.dataset.edit)]);
      control.disabled = !setup.canEdit;
      // What is being typed is left alone until the saved value itself changes.
      if (control.dataset.shown !== value || control !== document.activeElement) control.value = value;
      control.dataset.shown = value;
    }
  }

  /** @param {number | null} chosen */
  #listChangeovers(chosen) {
    const times = this.#editor.span.frames.map(({ t }) => Math.min(Math.max(t, 0), 1));
    if (this.#times === String([chosen, times])) return;
    this.#times = String([chosen, times]);
    const options = times.slice(0, -1).map((t, index) => {
      const last = index === times.length - 2;
      const label = index === 0 ? "All from key B" : last ? "All from key A" : `Key A up to ${index}, then key B`;
      const between = index === 0 ? 0 : last ? 1 : (t + times[index + 1]) / 2;
      const isChosen = chosen !== null && t <= chosen && (chosen < times[index + 1] || last);
      return new Option(label, String(isChosen ? chosen : between));
    });
    this.#changeover.replaceChildren(new Option("Automatic", "null"), ...options.reverse());
  }
}
