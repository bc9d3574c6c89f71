import { History } from "../canvas/history.js";
import { find, make } from "../js/dom.js";
import { dropZone } from "../js/dropzone.js";
import { toastError } from "../js/toast.js";
import { counted } from "../js/words.js";
import { Board, loadImage } from "./board.js";
import { deskCommands } from "./desk.js";
import { Guide } from "./guide.js";
import { Marking } from "./marking.js";
import { blank, bounds, converted, placed, visible } from "./points.js";
import { Results } from "./results.js";
import { ask, setup } from "./setup.js";

/** @import { Card, Figure, Points } from "./types.js" */

/** @typedef {{ box: [number, number, number, number], image: HTMLImageElement | null, source: Card | null }} Backdrop */

const WEIGHTS = [
  { weight: 1, word: "counts" },
  { weight: 3, word: "counts most" },
  { weight: 0, word: "is ignored" },
];
const form = find("#options", HTMLFormElement);
const skeletonField = find("#skeleton", HTMLSelectElement);
const stanceField = find("#stance", HTMLSelectElement);
const address = new URLSearchParams(location.search);
/** @type {Backdrop[]} The figure's key is a place here, so that undo brings its picture back too. */
const backdrops = [];
const backdrop = () => backdrops[Number(figure.key)];
/** @type {Figure} */
let figure = { key: "", skeleton: "figure", points: [], crop: null, character: "", proposed: false };
/** @type {Record<string, number>} Places in `WEIGHTS`. */
let parts = {};

// A query belongs to this visit, so its undo steps do too.
sessionStorage.removeItem("history:pose-query");
/** @type {History<Figure>} */
const history = new History("pose-query", (changed) => {
  const other = changed.key !== figure.key;
  figure = changed;
  if (other) begin();
});
const results = new Results();
/** @type {Board} */
const board = new Board(
  () => marking,
  () => marking.paint(),
);
const marking = new Marking(board, {
  figure: () => figure,
  commit: (points) => history.perform({ ...figure, points }, figure),
  changed: refresh,
});
const guide = new Guide(marking);
const accept = {
  group: "Points",
  label: "Accept the suggested points",
  keys: ["KeyA"],
  enabled: () => marking.suggestions > 0,
  run: () => marking.accept(),
};
const commands = deskCommands(board, marking, history, { accept }, true);

form.addEventListener("input", refresh);
form.addEventListener("submit", (event) => event.preventDefault());
for (const button of find("#only", HTMLElement).querySelectorAll("button"))
  button.onclick = () => chooseParts(new RegExp(button.value));
stanceField.addEventListener("change", () => {
  poseStick(figure.skeleton, visible(marking.skeleton.stances[stanceField.value]));
  stanceField.blur();
});
skeletonField.addEventListener("change", () => {
  const to = setup.skeletons[skeletonField.value];
  if (backdrop().image) start(to.key, converted(figure.points, marking.skeleton, to), backdrop());
  else poseStick(to.key);
  skeletonField.blur();
});
for (const zone of ["#editor", "#choose"])
  dropZone(find(zone, HTMLElement), ([file]) => tracePicture(file).catch(toastError));

const given = address.get("skeleton") ?? "";
if (setup.source && placed(setup.source.points).length) fromLibrary(setup.source).catch(toastError);
else poseStick(Object.hasOwn(setup.skeletons, given) ? given : "figure", pointsInAddress());

/** The shape model's page sends a pose this way. */
function pointsInAddress() {
  const points = address
    .get("points")
    ?.split("_")
    .map((point) => point.split("~").map(Number));
  const whole = points?.length === setup.skeletons[given]?.names?.length;
  return whole && points?.every((point) => point.length === 3 && point.every(Number.isFinite)) ? points : undefined;
}

/** @param {Card} source */
async function fromLibrary(source) {
  const { picture, width, height, skeleton, points } = source;
  /** @type {Backdrop} */
  const backdrop = { box: picture ? [0, 0, width, height] : bounds(placed(points), 0.22), image: null, source };
  start(skeleton, points, backdrop);
  if (!picture) return;
  backdrop.image = await loadImage(picture.image);
  begin();
}

/**
 * @param {string} skeleton
 * @param {Points} points
 */
function poseStick(skeleton, points = visible(Object.values(setup.skeletons[skeleton].stances)[0])) {
  start(skeleton, points, { box: bounds(placed(points), 0.22), image: null, source: null });
}

/** @param {File} file */
async function tracePicture(file) {
  const sent = new FormData();
  sent.append("file", file);
  const image = await loadImage((await ask("preview/", sent)).image);
  start(figure.skeleton, blank(marking.skeleton), { box: [0, 0, image.width, image.height], image, source: null });
}

/**
 * @param {string} skeleton
 * @param {Points} points
 * @param {Backdrop} behind
 */
function start(skeleton, points, behind) {
  const next = { ...figure, key: String(backdrops.push(behind) - 1), skeleton, points };
  if (figure.points.length) return history.perform(next, figure);
  figure = next;
  begin();
}

/** @param {RegExp} wanted */
function chooseParts(wanted) {
  for (const name of Object.keys(parts)) parts[name] = wanted.test(name) ? 0 : WEIGHTS.length - 1;
  showParts();
}

function showParts() {
  for (const button of find("#parts", HTMLElement).querySelectorAll("button")) {
    const { weight, word } = WEIGHTS[parts[button.name]];
    button.dataset.weight = String(weight);
    button.title = button.ariaLabel = `${button.name} ${word}`;
  }
  refresh();
}

function begin() {
  const { key, stances, parts: names } = marking.skeleton;
  skeletonField.value = key;
  stanceField.replaceChildren(
    make("option", { hidden: true }, "Stick figure"),
    ...Object.keys(stances).map((name) => new Option(name)),
  );
  parts = Object.fromEntries(names.map((name) => [name, parts[name] ?? 0]));
  const cycle = (/** @type {string} */ name) => () => ((parts[name] = (parts[name] + 1) % WEIGHTS.length), showParts());
  const buttons = names.map((name) =>
    make("button", { className: "button", type: "button", name, onclick: cycle(name) }, name),
  );
  find("#parts", HTMLElement).replaceChildren(...buttons);
  find("#only", HTMLElement).hidden = marking.skeleton.family !== "human";
  board.show(backdrop().box, backdrop().image);
  marking.follows = !backdrop().image;
  marking.begin();
  showParts();
}

function hint() {
  const { source } = backdrop();
  if (marking.suggestions)
    return `Keep clicking, or press A to accept ${counted(marking.suggestions, "suggested point")}.`;
  if (marking.pending) return "Click the points in order. S skips one.";
  return source
    ? `From ${source.name}. Dragging here does not change it.`
    : "Drag a joint. Right-click one to leave it out.";
}

function refresh() {
  const chosen = new FormData(form);
  const byWeights = chosen.get("method") === "weights";
  results.search({
    skeleton: figure.skeleton,
    points: marking.points,
    parts: byWeights
      ? {}
      : Object.fromEntries(Object.entries(parts).map(([name, place]) => [name, WEIGHTS[place].weight])),
    without: backdrop().source?.id ?? null,
    ...Object.fromEntries(["mirror", "turn", "proposals"].map((name) => [name, chosen.has(name)])),
    ...Object.fromEntries(["tags", "character", "method"].map((name) => [name, chosen.get(name)])),
  });
  for (const each of form.querySelectorAll("fieldset")) each.disabled = byWeights;
  board.redraw();
  guide.show();
  commands.refreshButtons();
  find("#tracing", HTMLElement).hidden = !backdrop().image || Boolean(backdrop().source);
  find("#hint", HTMLElement).textContent = hint();
}
