import { showHelp } from "../canvas/commands.js";
import { viewCommands } from "../canvas/view-commands.js";
import { without } from "./edits.js";
import { exportSpan } from "./exporting.js";

/** @import { Command } from "../canvas/commands.js" */
/** @import { Editor, ToolName } from "./editor.js" */

const PAPERS = [1, 0.62, 0.2];

/**
 * @param {Editor} editor
 * @returns {Record<string, Command>}
 */
export function commandTable(editor) {
  const { span, player, view, artwork, tools, setup } = editor;
  /** @type {(group: string) => (label: string, keys: string[], run: () => void, more?: Partial<Command>) => Command} */
  const inGroup = (group) => (label, keys, run, more) => ({ group, label, keys, run, ...more });
  const [playing, viewing, editing, choosing] = ["Play", "View", "Edit", "Tools"].map(inGroup);
  /** @type {(name: ToolName, label: string, key: string, edits?: boolean) => Command} */
  const tool = (name, label, key, edits = true) =>
    choosing(label, [key], () => editor.choose(name), {
      pressed: () => editor.toolName === name,
      enabled: () => setup.canEdit || !edits,
    });
  /** @type {(can: () => unknown) => Partial<Command>} */
  const when = (can) => ({ enabled: () => setup.canEdit && span.isLoaded && Boolean(can()) });
  /** @type {(step: number) => void} */
  const step = (by) => player.show((player.index + by + player.last + 1) % (player.last + 1));
  const onInbetween = () => span.state && !player.onKey;
  const drawn = { enabled: () => span.state !== null };

  return {
    anchors: tool("anchors", "Anchors", "KeyA", false),
    pins: tool("pins", "Pins", "KeyN"),
    outline: tool("outline", "Refine a segment’s outline", "KeyS"),
    parts: tool("parts", "Parts", "KeyC"),
    stiffness: tool("stiffness", "Stiffness brush", "KeyH"),
    masks: tool("masks", "Mask peg holes and notes", "KeyK"),
    method: tool("method", "Mesh or FILM", "KeyL"),
    retouch: tool("retouch", "Retouch", "KeyT"),
    compare: tool("compare", "Compare", "KeyX", false),
    inspector: tool("inspector", "Step inspector", "KeyI", false),
    help: choosing("Shortcuts", ["?", "F1"], showHelp),
    replay: choosing("Replay the match", [], () => tools.inspector.replay()),

    undo: editing(
      "Undo",
      ["Mod+KeyZ"],
      () => span.history.undo(),
      when(() => span.history.canUndo),
    ),
    redo: editing(
      "Redo",
      ["Mod+Shift+KeyZ", "Mod+KeyY"],
      () => span.history.redo(),
      when(() => span.history.canRedo),
    ),
    remove: editing(
      "Remove the selection",
      ["Delete", "Backspace"],
      () => editor.tool.removeSelected?.(),
      when(() => editor.tool.hasSelection?.()),
    ),
    cancel: editing("Cancel a drag, or deselect", ["Escape"], () => editor.cancel()),
    removeAnchors: editing(
      "Remove all anchors",
      [],
      () => tools.anchors.removeAll(),
      when(() => Object.keys(span.edits.anchors).length),
    ),
    removePins: editing(
      "Remove all pins",
      [],
      () => tools.pins.removeAll(),
      when(() => Object.keys(span.edits.pins).length),
    ),
    newPart: editing(
      "Start a new part",
      [],
      () => tools.parts.deselect(),
      when(() => tools.parts.hasSelection()),
    ),
    findParts: editing(
      "Go back to the parts that the studio finds",
      [],
      () => tools.parts.findAgain(),
      when(() => !span.edits.find_parts),
    ),
    removeStiffness: editing(
      "Remove all stiffness",
      [],
      () => span.change({ stiffness: without(span.edits.stiffness) }),
      when(() => Object.keys(span.edits.stiffness).length),
    ),
    removeMasks: editing(
      "Remove all masks",
      [],
      () => tools.masks.removeAll(),
      when(() => Object.keys(span.edits.masks).length),
    ),
    removeAreas: editing(
      "Remove all painted areas",
      [],
      () => span.change({ areas: without(span.edits.areas) }),
      when(() => Object.keys(span.edits.areas).length),
    ),
    saveDrawing: editing(
      "Save this drawing, to retouch it elsewhere",
      [],
      () => tools.retouch.download(),
      when(onInbetween),
    ),
    replaceDrawing: editing(
      "Replace this drawing with a file",
      [],
      () => tools.retouch.chooseFile(),
      when(onInbetween),
    ),
    revert: editing(
      "Hand this drawing back to the mesh",
      [],
      () => tools.retouch.revert(),
      when(() => editor.frame?.retouch),
    ),
    remember: editing("Remember this result, to compare later", [], () => tools.compare.remember(), {
      enabled: () => tools.compare.canRemember,
    }),
    goBack: editing(
      "Go back to the remembered result",
      [],
      () => tools.compare.goBack(),
      when(() => tools.compare.hasMemory),
    ),
    zip: editing("Export a PNG sequence", ["Mod+KeyE"], () => exportSpan(editor, "zip"), drawn),
    gif: editing("Export a GIF", [], () => exportSpan(editor, "gif"), drawn),
    webp: editing("Export a WebP", [], () => exportSpan(editor, "webp"), drawn),

    play: playing("Play or pause", ["KeyP"], () => player.togglePlay(), {
      ...drawn,
      pressed: () => player.mode === "playing",
    }),
    previous: playing("Previous drawing", ["KeyF", "Comma", "ArrowLeft"], () => step(-1), drawn),
    next: playing("Next drawing", ["KeyG", "Period", "ArrowRight"], () => step(1), drawn),
    first: playing("Key A", ["Home"], () => player.show(0), drawn),
    last: playing("Key B", ["End"], () => player.show(player.last), drawn),
    flip: playing("Flip with its neighbours", ["KeyR"], () => player.toggleFlip(), {
      ...drawn,
      pressed: () => player.mode === "flipping",
    }),

    onion: viewing("Onion skin", ["KeyO"], () => (editor.showsOnion = !editor.showsOnion), {
      pressed: () => editor.showsOnion,
    }),
    mesh: viewing("Show the mesh", ["KeyM"], () => (editor.showsMesh = !editor.showsMesh), {
      pressed: () => editor.showsMesh,
    }),
    doubts: viewing("Mark doubtful places", ["KeyD"], () => (editor.showsDoubts = !editor.showsDoubts), {
      pressed: () => editor.showsDoubts,
    }),
    paper: viewing("Paper behind a clear drawing", ["KeyB"], () => {
      artwork.paper = PAPERS[(PAPERS.indexOf(artwork.paper) + 1) % PAPERS.length];
    }),
    ...viewCommands(view),
    fit: viewing("Fit the drawing", ["Digit2"], () => span.state && view.fit(span.state.bounds)),
    fitFrame: viewing("Fit the whole frame", ["Digit3"], () => view.fit([0, 0, ...setup.size])),
  };
}
