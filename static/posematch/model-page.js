import { distance } from "../canvas/pointer.js";
import { find, make, svg } from "../js/dom.js";
import { toastError } from "../js/toast.js";
import { cardElement, stick, viewBox } from "./cards.js";
import { blank, bounds } from "./points.js";
import { ask, setup } from "./setup.js";

/** @import { Card, Model } from "./types.js" */

const REACH = 3; // standard deviations
const SWING_MS = 2800;
/** @type {Model} */
const model = setup.model;
const skeleton = setup.skeletons[setup.skeleton];
const percent = (/** @type {number} */ share) => `${(100 * share).toFixed(1)}%`;
/** Along each mode, in its standard deviations. */
let amounts = model.modes.map(() => 0);
let playing = -1;
/** @type {Map<number, Promise<Card | undefined>>} */
const cards = new Map();
let shownPose = -1;

const frame = viewBox(bounds(model.mean, 0.22));
const shapeView = find("#shape", SVGSVGElement);
const rows = model.modes.slice(0, model.sliders).map((_, n) => modeRow(n));
shapeView.setAttribute("viewBox", frame);
find("#modes", HTMLElement).append(...rows.map(({ element }) => element));
const covered = percent(model.explained.slice(0, model.sliders).reduce((sum, share) => sum + share));
find("#explained", HTMLElement).textContent = `Together these explain ${covered} of the variance.`;
find("#reset", HTMLElement).onclick = () => set(amounts.map(() => 0));
const marker = drawMap();
listDoubts().catch(toastError);
set(amounts);

/** @param {number[][]} shape */
function asPoints(shape) {
  const points = blank(skeleton);
  model.points.forEach((point, n) => (points[point] = [...shape[n], 2]));
  return points;
}

/** @param {number[]} weights */
function shapeAt(weights) {
  return model.mean.map((point, n) =>
    point.map((each, axis) => weights.reduce((sum, weight, mode) => sum + weight * model.modes[mode][n][axis], each)),
  );
}

/** @param {number} n */
function modeRow(n) {
  const slider = make("input", {
    type: "range",
    min: String(-REACH),
    max: String(REACH),
    step: "0.02",
    ariaLabel: `Mode ${n + 1}`,
  });
  slider.oninput = () => set(amounts.with(n, slider.valueAsNumber));
  const play = make(
    "button",
    { className: "button", title: `Animate mode ${n + 1}`, onclick: () => animate(playing === n ? -1 : n) },
    `▶ ${n + 1}`,
  );
  play.ariaLabel = play.title;
  const share = make("progress", { value: model.explained[n] / model.explained[0], ariaLabel: "Variance explained" });
  return {
    slider,
    play,
    element: make(
      "div",
      { className: "mode" },
      play,
      slider,
      share,
      make("span", { className: "muted small" }, percent(model.explained[n])),
    ),
  };
}

/** @param {number} mode */
function animate(mode) {
  const [began, idle] = [performance.now(), playing < 0];
  set(amounts.map(() => 0));
  playing = mode;
  const step = (/** @type {number} */ now) => {
    if (playing < 0) return;
    set(
      amounts.map((_, n) => (n === playing ? 2 * Math.sin((2 * Math.PI * (now - began)) / SWING_MS) : 0)),
      playing,
    );
    requestAnimationFrame(step);
  };
  if (idle) requestAnimationFrame(step);
}

/** @param {number[]} next */
function set(next, stillPlaying = -1) {
  [amounts, playing] = [next, stillPlaying];
  const weights = amounts.map((amount, n) => amount * model.deviations[n]);
  const points = asPoints(shapeAt(weights));
  shapeView.replaceChildren(stick(asPoints(model.mean), skeleton, "query"), stick(points, skeleton, "bold"));
  rows.forEach(({ slider, play }, n) => {
    slider.valueAsNumber = amounts[n];
    play.ariaPressed = String(n === playing);
  });
  marker(weights);
  const text = points.map(([x, y, flag]) => [Math.round(1000 * x), Math.round(1000 * y), flag].join("~")).join("_");
  find("#by-weights", HTMLAnchorElement).href =
    `${setup.root}search/?method=weights&skeleton=${skeleton.key}&points=${text}`;
  const gaps = model.weights.map((other) => other.reduce((sum, each, n) => sum + (each - weights[n]) ** 2, 0));
  showPose(gaps.indexOf(Math.min(...gaps))).catch(toastError);
}

/** @param {number[]} poses */
function cardsOf(poses) {
  const fresh = poses.map((pose) => model.ids[pose]).filter((id) => !cards.has(id));
  const answer = fresh.length ? ask("cards/", fresh) : Promise.resolve();
  for (const id of fresh)
    cards.set(
      id,
      answer.then((got) => got.cards.find((/** @type {Card} */ card) => card.id === id)),
    );
  return Promise.all(poses.map((pose) => cards.get(model.ids[pose])));
}

/** @param {number} pose */
async function showPose(pose) {
  if (pose === shownPose) return;
  shownPose = pose;
  const [card] = await cardsOf([pose]);
  if (!card || pose !== shownPose) return;
  find("#nearest", HTMLElement).replaceChildren(cardElement(card));
  const sticks = [stick(asPoints(model.mean), skeleton, "query"), stick(asPoints(model.aligned[pose]), skeleton)];
  find("#aligned", HTMLElement).replaceChildren(svg("svg", { class: "art", viewBox: frame }, ...sticks));
}

/** Returns what moves the mark for the sliders' pose. */
function drawMap() {
  const map = find("#map", SVGSVGElement);
  const placeOf = (/** @type {number[]} */ [x, y = 0]) => [x, y];
  const box = bounds(model.weights.map(placeOf), 0.1);
  const unit = Math.max(box[2] - box[0], box[3] - box[1]) / 100;
  const doubted = new Set(model.doubts.map(({ pose }) => pose));
  /** @type {(at: number[], shape: number[][], size: number, kind: string) => SVGElement} */
  const small = ([x, y], shape, size, kind) =>
    svg(
      "g",
      { transform: `translate(${x} ${y}) scale(${(size * unit) / Math.max(...shape.flat().map(Math.abs))})` },
      stick(asPoints(shape), skeleton, kind),
    );
  /** @type {number[][]} Figures are drawn where there is room, and the rest are dots. */
  const taken = [];
  const marks = model.weights.map(placeOf).flatMap(([x, y], pose) => {
    const dot = svg("circle", {
      class: doubted.has(pose) ? "spot doubted" : "spot",
      cx: x,
      cy: y,
      r: unit * (doubted.has(pose) ? 1.1 : 0.55),
    });
    if (taken.some((other) => distance(other, [x, y]) < 7 * unit)) return [dot];
    taken.push([x, y]);
    return [dot, small([x, y], model.aligned[pose], 3.2, "tiny")];
  });
  const holes = model.gaps.flatMap(([x, y]) => [
    svg("circle", { class: "gap", cx: x, cy: y, r: 5 * unit }),
    small([x, y], shapeAt([x, y].slice(0, model.modes.length)), 3.4, "tiny missing"),
  ]);
  const mark = svg("circle", { class: "here", r: 1.6 * unit });
  map.setAttribute("viewBox", viewBox(box));
  map.append(...holes, ...marks, mark);
  map.onclick = ({ clientX, clientY }) => {
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(map.getScreenCTM()?.inverse());
    const gaps = model.weights.map((weights) => distance(placeOf(weights), [x, y]));
    const weights = Math.min(...gaps) < 3 * unit ? model.weights[gaps.indexOf(Math.min(...gaps))] : [x, y];
    set(model.deviations.map((deviation, n) => (weights[n] ?? 0) / deviation));
  };
  return (/** @type {number[]} */ weights) =>
    mark.setAttribute("transform", `translate(${placeOf(weights).join(" ")})`);
}

async function listDoubts() {
  const doubts = model.doubts.slice(0, 60);
  const found = await cardsOf(doubts.map(({ pose }) => pose));
  find("#doubts", HTMLElement).append(
    ...found.flatMap((card, n) => (card ? cardElement(card, { note: doubts[n].reason, buttons: [] }) : [])),
  );
}
