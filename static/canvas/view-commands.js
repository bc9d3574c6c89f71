/** @import { Command } from "./commands.js" */
/** @import { View } from "./view.js" */

const TURN = Math.PI / 12;

/**
 * The commands that every canvas has for looking at its picture, which it must draw through `view.matrix`.
 * @param {View} view
 * @returns {Record<string, Command>}
 */
export function viewCommands(view) {
  const group = "View";
  return {
    zoomIn: { group, label: "Zoom in", keys: ["Equal", "Shift+Equal", "NumpadAdd"], run: () => view.zoom(Math.SQRT2) },
    zoomOut: { group, label: "Zoom out", keys: ["Minus", "NumpadSubtract"], run: () => view.zoom(Math.SQRT1_2) },
    actual: {
      group,
      label: "Actual pixels",
      keys: ["Digit1"],
      run: () => view.zoom(1 / devicePixelRatio / view.scale),
    },
    turnLeft: { group, label: "Turn the view left", keys: ["Digit4"], run: () => view.turn(view.angle - TURN) },
    turnRight: { group, label: "Turn the view right", keys: ["Digit6"], run: () => view.turn(view.angle + TURN) },
    upright: { group, label: "Set the view upright", keys: ["Digit5"], run: () => view.turn(0, false) },
    mirror: {
      group,
      label: "Mirror the view",
      keys: ["KeyV"],
      run: () => view.turn(-view.angle, !view.mirrored),
      pressed: () => view.mirrored,
    },
  };
}
