// What the landmark editor and the search page both have around their stage.

import { Commands, showHelp } from "../canvas/commands.js";

/** @import { Command } from "../canvas/commands.js" */
/** @import { History } from "../canvas/history.js" */
/** @import { Board } from "./board.js" */
/** @import { Marking } from "./marking.js" */

/**
 * @param {Board} board
 * @param {Marking} marking
 * @param {History<any>} history
 * @param {Record<string, Command>} own
 * @param {boolean} editable
 */
export function deskCommands(board, marking, history, own, editable) {
  const group = "Editing";
  /** @type {(travel: () => void) => () => void} */
  const then = (travel) => () => (travel(), marking.settle());
  /** @type {Record<string, Command>} */
  const table = {
    ...marking.commands(),
    ...own,
    undo: { group, label: "Undo", keys: ["Mod+KeyZ"], enabled: () => history.canUndo, run: then(() => history.undo()) },
    redo: {
      group,
      label: "Redo",
      keys: ["Mod+Shift+KeyZ", "Mod+KeyY"],
      enabled: () => history.canRedo,
      run: then(() => history.redo()),
    },
    cancel: { group, label: "Cancel the drag", keys: ["Escape"], run: () => board.input.cancel() },
    ...board.commands(),
    help: { group: "View", label: "Shortcuts", keys: ["?"], run: showHelp },
  };
  for (const command of Object.values(table)) {
    if (!editable && command.group !== "View") command.enabled = () => false;
  }
  return new Commands(table, (name) => name === "cancel" || !board.input.busy);
}
