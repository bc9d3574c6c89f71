// The side panel: the drawing on show, its layer, and the cut.

import { find, make, write } from "../js/dom.js";
import { dropZone } from "../js/dropzone.js";
import { toast } from "../js/toast.js";
import { counted } from "../js/words.js";
import { rebuild, seconds } from "./elements.js";
import { addFiles, retake } from "./files.js";

/** @import { Desk } from "./desk.js" */
/** @import { Key } from "./types.js" */

export class Panel {
  /** @type {[HTMLInputElement, () => string | number | boolean | undefined][]} */
  #fields = [];
  #desk;

  /** @param {Desk} desk */
  constructor(desk) {
    this.#desk = desk;
    const { cut } = desk;
    /** @type {(edit: (key: Key) => void) => void} */
    const changeKey = (edit) => desk.changeLayer((layer) => edit(layer.keys[String(desk.drawingId)] ?? {}));
    this.#bind(
      "count",
      () => desk.span?.count,
      async ({ valueAsNumber: count }) => {
        const span = desk.drawing?.span;
        await cut.settled();
        const was = cut.state.spans[String(span)]?.count;
        if (await cut.act({ type: "count", span, was, count })) desk.stayIn(String(span));
      },
    );
    this.#bind(
      "flows",
      () => desk.key?.flows,
      ({ checked }) => changeKey((key) => (key.flows = checked)),
    );
    ["across", "down"].forEach((id, axis) =>
      this.#bind(
        id,
        () => desk.key?.offset[axis],
        (input) => changeKey((key) => (key.offset[axis] = input.valueAsNumber)),
      ),
    );
    this.#bind(
      "layer-name",
      () => desk.layer?.name,
      ({ value }) => desk.changeLayer((layer) => (layer.name = value.trim())),
    );
    for (const flag of /** @type {const} */ (["background", "clear_white"])) {
      this.#bind(
        flag,
        () => desk.layer?.[flag],
        ({ checked }) => desk.changeLayer((layer) => (layer[flag] = checked)),
      );
    }
    this.#bind(
      "rate",
      () => cut.document.rate,
      (input) => cut.change((draft) => (draft.rate = input.valueAsNumber)),
    );
    this.#bind(
      "length",
      () => seconds(cut.document.length, cut.document.rate),
      ({ value }) => {
        const typed = /^(?:(\d+)\+)?(\d+)$/.exec(value.normalize("NFKC").replace(/\s/g, ""));
        const length = typed ? Number(typed[1] ?? 0) * cut.document.rate + Number(typed[2]) : 0;
        if (length >= 1 && length <= desk.setup.mostFrames) cut.change((draft) => (draft.length = length));
        else toast(`Type 1 to ${desk.setup.mostFrames} frames, or seconds and frames such as 2+12.`, "error");
      },
    );
    // An import's notes stay open until they are closed once.
    const [notes, read] = [find("#notes", HTMLDetailsElement), `notes-read:${desk.setup.memory}`];
    notes.open = !localStorage.getItem(read);
    notes.addEventListener("toggle", () =>
      notes.open ? localStorage.removeItem(read) : localStorage.setItem(read, "1"),
    );
    if (!desk.setup.canEdit) return;
    dropZone(find("#retake", HTMLElement), ([file]) => desk.key && retake(desk, String(desk.drawingId), file));
    for (const zone of [document.body, find("#add-files", HTMLElement)])
      dropZone(zone, (files) => addFiles(desk, files));
  }

  /**
   * @param {string} id
   * @param {() => string | number | boolean | undefined} read
   * @param {(input: HTMLInputElement) => void} set
   */
  #bind(id, read, set) {
    const input = find(`#${id}`, HTMLInputElement);
    input.disabled = !this.#desk.setup.canEdit;
    input.addEventListener("input", () => (input.dataset.typing = ""));
    input.addEventListener("blur", () => {
      delete input.dataset.typing;
      this.#desk.invalidate("place");
    });
    input.addEventListener("change", () => {
      if (input.reportValidity()) set(input);
      delete input.dataset.typing;
      this.#desk.invalidate("place");
    });
    input.addEventListener("keydown", (event) => {
      // Enter hands the keyboard back to the shortcuts. Until then, copy and paste are the field's own.
      if (event.key === "Enter" && !event.isComposing) input.blur();
      else if (input.type === "number" && (event.ctrlKey || event.metaKey) && /^[acv]$/.test(event.key))
        event.stopPropagation();
    });
    this.#fields.push([input, read]);
  }

  refresh() {
    const { cut, drawing, key, span, layer, picked } = this.#desk;
    for (const [input, read] of this.#fields) {
      if (input.type === "checkbox") input.checked = Boolean(read());
      else if (!("typing" in input.dataset) && !(cut.unsaved && input.id === "count"))
        input.value = String(read() ?? "");
    }
    const picture = cut.state.pictures[key?.picture ?? ""];
    const facts = key
      ? [
          picture ? `${picture.name} · ${picture.size.join(" × ")}` : "It has no drawing yet",
          picked && "not on the sheet",
        ]
      : [
          !drawing && "Nothing is exposed on this frame",
          drawing && !span && "One of its keys has no drawing yet",
          span?.problem,
          span?.waiting && "Not drawn yet",
          span?.edited && "Has corrections",
        ];
    write(find("#drawing-name", HTMLElement), drawing?.label ?? "Blank");
    write(find("#drawing-facts", HTMLElement), facts.filter(Boolean).join(" · "));
    write(find("#retake span", HTMLElement), picture ? "Retake…" : "Choose its drawing…");
    write(find("#frames", HTMLElement), counted(cut.document.length, "frame"));
    const parts = { key, picture, span, layer, drawing: key || span };
    for (const [name, shown] of Object.entries(parts)) {
      for (const part of document.querySelectorAll(`[data-with="${name}"]`)) part.toggleAttribute("hidden", !shown);
    }
    const [notes, list] = [find("#notes", HTMLElement), cut.state.notes];
    notes.hidden = !list.length;
    write(find("summary", HTMLElement, notes), `${counted(list.length, "note")} on the last import`);
    rebuild(find("ul", HTMLElement, notes), list, () => list.map((note) => make("li", {}, note)));
  }
}
