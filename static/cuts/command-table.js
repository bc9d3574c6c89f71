import { showHelp } from "../canvas/commands.js";
import { viewCommands } from "../canvas/view-commands.js";
import { toast } from "../js/toast.js";
import * as exposing from "./exposing.js";
import { exportCut } from "./files.js";

/** @import { Command } from "../canvas/commands.js" */
/** @import { Desk } from "./desk.js" */
/** @import { Cells } from "./types.js" */
/** @typedef {(label: string, keys: string[], run: () => void, more?: Partial<Command>) => Command} Maker */

const STEPS = ["ones", "twos", "threes"];
const EXPORTS = ["png", "tga", "mp4", "gif", "xdts", "archive"];

/** @type {(group: string) => Maker} */
const inGroup = (group) => (label, keys, run, more) => ({ group, label, keys, run, ...more });

/**
 * @param {Desk} desk
 * @returns {Record<string, Command>}
 */
export function commandTable(desk) {
  const { cut, player, stage, review, liningUp, setup } = desk;
  const [playing, viewing, editing] = ["Play", "View", "Cut"].map(inGroup);
  /** @type {(can: () => unknown) => Partial<Command>} */
  const when = (can) => ({ enabled: () => setup.canEdit && Boolean(can()) });
  /** @type {(by: number) => void} */
  const stepFrame = (by) => desk.go((player.frame + by + cut.document.length) % cut.document.length);
  /** @type {(by: number) => void} */
  const stepDrawing = (by) => desk.go(desk.nextDrawingFrame(by) ?? player.frame);
  /** @type {(by: number) => Command} */
  const moveKey = (by) => {
    const place = () => Number(desk.layer?.order.indexOf(String(desk.drawingId))) + by;
    const run = () => {
      const key = String(desk.drawingId);
      desk.changeLayer((layer) => exposing.reorder(layer, key, place()));
      desk.pick(key);
    };
    return editing(
      `Move the key ${by < 0 ? "earlier" : "later"}`,
      [],
      run,
      when(() => desk.key && desk.layer?.order[place()]),
    );
  };
  /** @type {(by: number) => Command} */
  const moveLayer = (by) => {
    const place = () => cut.document.order.indexOf(desk.layerId) + by;
    const run = () =>
      cut.change(
        (draft) => (draft.order = draft.order.filter((id) => id !== desk.layerId).toSpliced(place(), 0, desk.layerId)),
      );
    return editing(
      `Move the layer ${by < 0 ? "back" : "forward"}`,
      [],
      run,
      when(() => cut.document.order[place()]),
    );
  };
  /** @type {(label: string, kind: "approved" | "retake", key: string) => Command} */
  const mark = (label, kind, key) =>
    editing(label, [key], () => review.toggle(kind), {
      ...when(() => desk.drawing?.cel),
      pressed: () => review.has(kind),
    });

  return {
    play: playing("Play or pause", ["KeyP"], () => player.toggle(), { pressed: () => player.isPlaying }),
    previous: playing("Previous drawing", ["KeyF"], () => stepDrawing(-1)),
    next: playing("Next drawing", ["KeyG"], () => stepDrawing(1)),
    previousFrame: playing("Previous frame", ["Comma", "ArrowLeft"], () => stepFrame(-1)),
    nextFrame: playing("Next frame", ["Period", "ArrowRight"], () => stepFrame(1)),
    first: playing("First frame", ["Home"], () => desk.go(0)),
    last: playing("Last frame", ["End"], () => desk.go(cut.document.length - 1)),

    ...sheetCommands(desk),

    draw: editing(
      "In-between the cut",
      ["KeyD"],
      () => desk.drawChanged(),
      when(() => desk.waitingSpans && !desk.isDrawing),
    ),
    open: editing("Open the span in its editor", ["KeyE"], () => desk.openSpan(), {
      enabled: () => Boolean(desk.span),
    }),
    promote: editing(
      "Make a breakdown key",
      ["KeyK"],
      async () => {
        const { span, number, seen } = desk.drawing ?? {};
        if (await cut.act({ type: "promote", span, number, seen })) desk.drawChanged();
      },
      when(() => desk.span && desk.drawing?.cel && !cut.unsaved),
    ),
    slide: editing("Line up the key by dragging", ["KeyL"], () => liningUp.toggle(), {
      ...when(() => desk.key?.picture),
      pressed: () => liningUp.isOn,
    }),
    lineUp: editing(
      "Line up the key by its peg holes",
      [],
      async () => {
        const was = String(desk.key?.offset);
        const done = await cut.act({ type: "line-up", key: desk.drawingId });
        if (done && was === String(desk.key?.offset)) toast("It is lined up already.");
      },
      when(() => desk.key?.picture && liningUp.reference),
    ),
    earlier: moveKey(-1),
    later: moveKey(1),
    removeKey: editing(
      "Remove the key from the cut",
      [],
      () => desk.changeLayer((layer) => exposing.removeKey(layer, String(desk.drawingId))),
      when(() => desk.key),
    ),
    layerBack: moveLayer(-1),
    layerForward: moveLayer(1),
    removeLayer: editing(
      "Remove the layer",
      [],
      () =>
        cut.change((draft) => {
          delete draft.layers[desk.layerId];
          draft.order = draft.order.filter((id) => id !== desk.layerId);
        }),
      when(() => desk.layer),
    ),
    approve: mark("Approve the drawing", "approved", "KeyA"),
    askRetake: mark("Ask for a retake", "retake", "KeyT"),
    comment: editing(
      "Comment",
      ["KeyC"],
      () => review.focus(),
      when(() => desk.key || desk.span),
    ),
    undo: editing(
      "Undo",
      ["Mod+KeyZ"],
      () => cut.step((history) => history.undo()),
      when(() => cut.history.canUndo),
    ),
    redo: editing(
      "Redo",
      ["Mod+Shift+KeyZ", "Mod+KeyY"],
      () => cut.step((history) => history.redo()),
      when(() => cut.history.canRedo),
    ),
    cancel: editing("Cancel a drag, or deselect", ["Escape"], () => desk.cancel()),
    help: editing("Shortcuts", ["?", "F1"], showHelp),
    ...Object.fromEntries(EXPORTS.map((format) => [format, editing("Export", [], () => exportCut(desk, format))])),

    onion: viewing("Onion skin", ["KeyO"], () => (desk.showsOnion = !desk.showsOnion), {
      pressed: () => desk.showsOnion,
    }),
    fit: viewing("Fit the frame", ["Digit2"], () => stage.fit()),
    ...viewCommands(stage.view),
  };
}

/**
 * @param {Desk} desk
 * @returns {Record<string, Command>}
 */
function sheetCommands(desk) {
  const command = inGroup("Sheet");
  const count = () => desk.range[1] - desk.range[0];
  /** @type {(label: string, keys: string[], edit: (cells: Cells) => Cells, can?: () => unknown) => Command} */
  const exposes = (label, keys, edit, can = () => true) =>
    command(label, keys, () => desk.expose(edit), {
      enabled: () => Boolean(desk.setup.canEdit && desk.layer && can()),
    });
  /** @type {(cell?: string) => (cells: Cells) => Cells} */
  const writes = (cell) => (cells) => exposing.overwritten(cells, desk.range[0], [cell, ...Array(count() - 1)]);
  /** @type {{ layer: string, stretch: (string | undefined)[] } | null} */
  let copied = null;

  /** @type {Record<string, Command>} */
  const table = {
    tick: exposes("Mark an in-between", ["KeyI"], writes("tick")),
    back: exposes("In-between in reverse", ["Shift+KeyI"], writes("back")),
    blank: exposes("Blank", ["KeyX"], writes("blank")),
    hold: exposes("Hold the drawing before", ["Delete", "Backspace"], writes()),
    longer: exposes("Insert frames", ["BracketRight"], (cells) =>
      exposing.spliced(cells, [desk.range[1], desk.range[1]], Array(count())),
    ),
    shorter: exposes("Remove frames", ["BracketLeft"], (cells) => exposing.shortened(cells, desk.range)),
    repeat: exposes(
      "Repeat the selection once",
      ["KeyR"],
      (cells) => exposing.spliced(cells, [desk.range[1], desk.range[1]], exposing.stretchOf(cells, desk.range)),
      () => count() > 1,
    ),
    cycle: command(
      "Cycle the selection to the end",
      ["Shift+KeyR"],
      () =>
        desk.changeLayer((layer) => (layer.cells = exposing.cycled(layer.cells, desk.range, desk.cut.document.length))),
      { enabled: () => desk.setup.canEdit && count() > 1 && desk.range[1] < desk.cut.document.length },
    ),
    selectAll: command("Select the whole layer", ["Mod+KeyA"], () => desk.selectLayer(desk.layerId)),
    copy: command("Copy", ["Mod+KeyC"], () => {
      // Words that are selected, such as a comment's, are copied as anywhere else.
      if (String(getSelection())) document.execCommand("copy");
      else copied = { layer: desk.layerId, stretch: exposing.stretchOf(desk.layer?.cells ?? {}, desk.range) };
    }),
    paste: exposes(
      "Paste",
      ["Mod+KeyV"],
      (cells) => exposing.overwritten(cells, desk.range[0], copied?.stretch ?? []),
      () => copied?.layer === desk.layerId,
    ),
  };
  STEPS.forEach((name, n) => {
    table[name] = exposes(`Retime on ${name}`, [`Shift+Digit${n + 1}`], (cells) =>
      exposing.exposedOn(cells, count() > 1 ? desk.range : exposing.spanAround(cells, desk.player.frame), n + 1),
    );
    table[`fill${n + 1}`] = exposes(`Fill between the keys on ${name}`, [], (cells) =>
      exposing.filled(cells, desk.range, n + 1),
    );
  });
  return table;
}
