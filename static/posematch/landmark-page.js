import { History } from "../canvas/history.js";
import { INK } from "../canvas/overlay.js";
import { distance, FINISHED } from "../canvas/pointer.js";
import { find, make } from "../js/dom.js";
import { toastError } from "../js/toast.js";
import { counted } from "../js/words.js";
import { working } from "../js/work.js";
import { Board, corners, loadImage } from "./board.js";
import { deskCommands } from "./desk.js";
import { Guide } from "./guide.js";
import { Marking } from "./marking.js";
import { blank, converted, FEWEST, placed } from "./points.js";
import { Saver } from "./saving.js";
import { ask, setup } from "./setup.js";

/** @import { Gesture, Touchpoint } from "../canvas/pointer.js" */
/** @import { Figure } from "./types.js" */

const { drawing, canEdit } = setup;
const characterField = find("#character", HTMLInputElement);
const skeletonField = find("#skeleton", HTMLSelectElement);
const CHARACTER = `poses-character-${setup.project}`;
// Only one that this person has named or opened, or a drawing would be put down to a stranger unnoticed.
const usual = { skeleton: setup.usualSkeleton, character: sessionStorage.getItem(CHARACTER) ?? "" };
const saver = new Saver(drawing.picture.id);
/** @type {Record<string, Figure>} */
const figures = {
  ...Object.fromEntries(setup.figures.map((/** @type {Figure} */ each) => [each.key, each])),
  ...saver.unsaved,
};
const shown = () => Object.values(figures).filter((each) => !each.removed);
let key = shown().find((each) => `#${each.key}` === location.hash)?.key ?? shown()[0]?.key ?? addFigure(usual);
const figure = () => figures[key];
let [cropping, proposing] = [false, false];
/** @type {number[] | null} */
let draggedCrop = null;

/** @type {History<Figure>} */
const history = new History(drawing.picture.image, (changed) => {
  const other = changed.key !== key || changed.skeleton !== figure().skeleton;
  figures[changed.key] = changed;
  saver.save(changed);
  if (other || changed.removed) choose(changed.removed ? (shown()[0]?.key ?? addFigure(changed)) : changed.key);
  refresh();
});
/** @type {Board} */
const board = new Board(
  () => (canEdit ? { press, hover: (at) => (cropping ? "crosshair" : marking.hover(at)) } : {}),
  paint,
);
const marking = new Marking(board, {
  figure,
  commit: (points) => change({ points }),
  changed: refresh,
  memory: () => `skipped:${key}:${figure().skeleton}`,
});
const guide = new Guide(marking);

const group = "Figures";
const acceptable = () => figure().proposed || marking.suggestions > 0;
const commands = deskCommands(
  board,
  marking,
  history,
  {
    accept: { group, label: "Confirm what is proposed", keys: ["KeyA"], enabled: acceptable, run: accept },
    acceptAndNext: {
      group,
      label: "Confirm, and go to the next drawing",
      keys: ["Shift+KeyA"],
      run: () => (accept(), leave(setup.after)),
    },
    propose: { group, label: "Propose from the picture", keys: ["KeyP"], enabled: () => !proposing, run: propose },
    crop: {
      group,
      label: "Crop to this figure",
      keys: ["KeyC"],
      pressed: () => cropping,
      run: () => ((cropping = !cropping), refresh()),
    },
    add: { group, label: "Add a figure", keys: ["KeyN"], run: () => choose(addFigure({ ...figure(), character: "" })) },
    other: {
      group,
      label: "Next figure",
      keys: ["KeyG"],
      run: () => choose(shown()[(shown().indexOf(figure()) + 1) % shown().length].key),
    },
    remove: {
      group,
      label: "Remove this figure",
      keys: ["Shift+Delete", "Shift+Backspace"],
      run: () => change({ removed: true }),
    },
    before: {
      group: "View",
      label: "Previous drawing",
      keys: ["BracketLeft", "PageUp"],
      enabled: () => !!setup.before,
      run: () => leave(setup.before),
    },
    after: {
      group: "View",
      label: "Next drawing",
      keys: ["BracketRight", "PageDown"],
      enabled: () => !!setup.after,
      run: () => leave(setup.after),
    },
    search: {
      group: "View",
      label: "Find poses like this",
      keys: ["KeyL"],
      enabled: () => placed(figure().points).length >= FEWEST,
      run: () => leave(`${setup.root}search/?like=${key}`),
    },
  },
  canEdit,
);

window.addEventListener("pagehide", () => sessionStorage.setItem(CHARACTER, figure().character));
characterField.addEventListener("change", () => change({ character: characterField.value.trim() }));
characterField.addEventListener("keydown", (event) => event.key === "Enter" && characterField.blur());
skeletonField.addEventListener("change", () => {
  const to = setup.skeletons[skeletonField.value];
  change({ skeleton: to.key, points: converted(figure().points, marking.skeleton, to) });
  skeletonField.blur();
});
for (const link of document.querySelectorAll(".topbar a")) {
  link.addEventListener("click", (event) => (event.preventDefault(), leave(link.getAttribute("href"))));
}
marking.begin();
saver.flush();
loadImage(drawing.picture.image).then((image) => board.show([0, 0, drawing.width, drawing.height], image), toastError);

/** @param {{ skeleton: string, character: string }} like */
function addFigure({ skeleton, character }) {
  const made = crypto.getRandomValues(new BigUint64Array(2)).reduce((text, part) => text + part.toString(16), "");
  figures[made] = {
    key: made,
    skeleton,
    character,
    points: blank(setup.skeletons[skeleton]),
    crop: null,
    proposed: false,
  };
  return made;
}

/** @param {string} chosen */
function choose(chosen) {
  key = chosen;
  marking.begin();
}

/** @param {Partial<Figure>} fields */
function change(fields, of = key) {
  history.perform({ ...figures[of], ...fields }, figures[of]);
}

function accept() {
  if (figure().proposed) change({ proposed: false });
  else if (marking.suggestions) marking.accept();
}

/** @param {string | null} address */
async function leave(address) {
  await saver.flush();
  if (address) location.href = address;
}

async function propose() {
  const asked = figure();
  proposing = true;
  refresh();
  try {
    let answer = await ask(`pictures/${drawing.picture.id}/propose/`, asked);
    if (answer.job) {
      const job = await working("Proposing landmarks", async () => ({ id: answer.job }));
      if (!job) return;
      answer = job.result;
    }
    const now = figures[asked.key];
    if (now.removed || now.skeleton !== asked.skeleton) return;
    // What a person has placed stays, unless that is every point and so they are asking for a fresh start.
    const keeps = !now.proposed && placed(now.points).length < now.points.length;
    change(
      { points: now.points.map((point, n) => (keeps && point[2] ? point : answer.points[n])), proposed: true },
      asked.key,
    );
    marking.begin();
  } catch (error) {
    toastError(error);
  } finally {
    proposing = false;
    refresh();
  }
}

/**
 * @param {Touchpoint} at
 * @returns {Gesture | null}
 */
function press(at) {
  if (cropping) return crop(at);
  const under = shown().find((each) => placed(each.points).some((point) => distance(point, at.point) < at.slack));
  return marking.press(at) ?? (under ? (choose(under.key), FINISHED) : null);
}

/**
 * A click without a drag removes the crop.
 * @param {Touchpoint} at
 * @returns {Gesture}
 */
function crop({ point: [x, y], slack }) {
  const cancel = () => (([cropping, draggedCrop] = [false, null]), refresh());
  return {
    move({ point }) {
      const box = [Math.min(x, point[0]), Math.min(y, point[1]), Math.max(x, point[0]), Math.max(y, point[1])];
      draggedCrop = Math.min(box[2] - box[0], box[3] - box[1]) > slack ? box : null;
      board.redraw();
    },
    end: () => (change({ crop: draggedCrop }), cancel()),
    cancel,
  };
}

function paint() {
  const box = draggedCrop ?? figure().crop;
  if (box) {
    board.overlay.fill([corners([0, 0, drawing.width, drawing.height]), corners(box).reverse()], "#0004");
    board.overlay.lines([corners(box)], INK.violet, 1.5);
  }
  for (const other of shown().filter((each) => each.key !== key)) {
    board.bones(other.points, setup.skeletons[other.skeleton], { faint: true, dashed: other.proposed });
  }
  marking.paint();
}

function hint() {
  if (!canEdit) return "Only the project’s editors can change landmarks.";
  if (cropping) return "Drag a box around this figure. A click removes the box.";
  if (proposing) return "Proposing…";
  if (figure().proposed) return "Proposed, not confirmed. Drag what is wrong, then press A.";
  if (marking.suggestions)
    return `Keep clicking, or press A to accept ${counted(marking.suggestions, "suggested point")}.`;
  if (marking.pending) return "Click the points in order. S skips one, and H marks the last as covered.";
  if (placed(figure().points).length < FEWEST) return `A figure needs at least ${FEWEST} points to be found.`;
  return "Drag a point to adjust it. ] goes to the next drawing.";
}

function refresh() {
  board.redraw();
  guide.show();
  commands.refreshButtons();
  find("#hint", HTMLElement).textContent = hint();
  find("#proposed", HTMLElement).hidden = !figure().proposed;
  if (document.activeElement !== characterField) characterField.value = figure().character;
  skeletonField.value = figure().skeleton;
  const buttons = shown().map((each, n) => {
    const properties = { className: "button", ariaPressed: String(each.key === key), ariaLabel: `Figure ${n + 1}` };
    return make("button", { ...properties, onclick: () => choose(each.key) }, String(n + 1));
  });
  find("#figures", HTMLElement).replaceChildren(...buttons);
}
