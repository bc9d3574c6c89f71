import { Commands, showHelp } from "../canvas/commands.js";
import { find, make, write } from "../js/dom.js";
import { toast, toastError } from "../js/toast.js";
import { complete } from "./completion.js";
import { address, canReview } from "./project.js";
import { Queue } from "./queue.js";
import { vocabulary } from "./vocabulary.js";

/** @import { Row, Verdicts } from "./verdicts.js" */

const list = find("#verdicts", HTMLElement);
const heat = find("#heat", HTMLImageElement);
const saveButton = document.querySelector("[data-command=save]");
const saveLabel = saveButton?.textContent ?? "";
const only = JSON.parse(find("#only-card", HTMLScriptElement).text);
const known = await vocabulary();
const queue = new Queue(known, only, answered, toastError);

/** @type {Verdicts | undefined} */
let current;
/** @type {Row[]} */
let rows = [];
let [marked, since, showsHeat] = [0, 0, false];
/** @type {Set<string>} The current picture's tags that have been in view. */
const seen = new Set();

const isOn = (/** @type {Row} */ { state }) => state !== "no" && state !== "open";

function answered() {
  if (only && queue.saved.length && !queue.pending) {
    sessionStorage.setItem("tagging-saved", "yes");
    location.reload();
  }
  draw();
}

function draw() {
  const held = queue.held.at(0);
  find("#review", HTMLElement).hidden = !held;
  find("#finished", HTMLElement).hidden = Boolean(held || queue.pending);
  if (held?.verdicts !== current) {
    [current, marked, since] = [held?.verdicts, 0, performance.now()];
    seen.clear();
    if (held) showPicture(held.image, held.verdicts);
  }
  rows = current?.rows() ?? [];
  marked = Math.max(0, Math.min(marked, rows.length - 1));
  list.replaceChildren(...rows.map(rowFor));
  list.setAttribute("aria-activedescendant", rows.length ? `verdict-${marked}` : "");
  [list.hidden, find("#no-verdicts", HTMLElement).hidden] = [!rows.length, rows.length > 0];
  list.children[marked]?.scrollIntoView({ block: "nearest" });
  const standing = current?.card.reviews ? "Reviewed" : "Not reviewed yet";
  find("#standing", HTMLElement).textContent = only ? standing : `${queue.waiting.toLocaleString("en")} waiting`;

  const source =
    showsHeat && current && rows[marked]
      ? address(`pictures/${current.card.id}/heat.png`, { tag: rows[marked].name })
      : "";
  if (!source) heat.hidden = true;
  if (source !== heat.getAttribute("src")) heat.src = source;
  commands.refreshButtons();
  unseen();
}

/** The places of the model's ticks that the list has not yet scrolled to. It also says so on the button. */
function unseen() {
  const { top, bottom } = list.getBoundingClientRect();
  rows.forEach(({ name }, index) => {
    const box = list.children[index].getBoundingClientRect();
    if (box.top >= top - 2 && box.bottom <= bottom + 2) seen.add(name);
  });
  const places = rows.flatMap(({ name, state }, index) => (state === "suggested" && !seen.has(name) ? [index] : []));
  if (saveButton) write(saveButton, places.length ? `${places.length} more ticked` : saveLabel);
  return places;
}

/**
 * @param {HTMLImageElement} image
 * @param {Verdicts} verdicts
 */
function showPicture(image, { card }) {
  const fit = () =>
    image.parentElement?.style.setProperty("--shape", String(image.naturalWidth / image.naturalHeight || 1));
  find("#picture", HTMLElement).replaceWith(Object.assign(image, { id: "picture", alt: card.name, onload: fit }));
  fit();
  heat.hidden = true;
  find("#picture-name", HTMLElement).textContent = card.name;
  find("#blind", HTMLElement).hidden = !card.blind;
  find("#similar", HTMLAnchorElement).href = address("", { like: card.id });
  find("#picture-history", HTMLAnchorElement).href = address("history/", { picture: card.id });
}

/**
 * @param {Row} row
 * @param {number} index
 */
function rowFor(row, index) {
  const item = make(
    "li",
    {
      id: `verdict-${index}`,
      role: "treeitem",
      ariaLevel: String(row.depth + 1),
      ariaSelected: String(index === marked),
    },
    make("span", { className: "grow truncate" }, row.name),
  );
  item.ariaChecked = String(isOn(row));
  item.dataset.state = row.state;
  item.style.setProperty("--depth", String(row.depth));
  if (row.probability !== undefined) {
    const percent = make("span", { className: "small" }, `${Math.round(100 * row.probability)}%`);
    percent.title = "The model’s probability. Each tag is ticked from a threshold of its own.";
    item.append(make("progress", { value: row.probability, ariaHidden: "true" }), percent);
  }
  return item;
}

/** @param {"yes" | "no" | "open"} state */
function decide(state, step = 0) {
  if (rows[marked]) current?.set(rows[marked].name, state);
  marked += step;
}

function save() {
  // A suggestion becomes a person's decision only once they have been shown it.
  const [next] = unseen();
  if (next !== undefined) {
    marked = next;
    list.scrollTop += list.children[next].getBoundingClientRect().top - list.getBoundingClientRect().top;
    return;
  }
  if (current) current.seconds += (performance.now() - since) / 1000;
  queue.save();
}

/** @type {(label: string, keys: string[], run: () => void, more?: object) => import("../canvas/commands.js").Command} */
const command = (label, keys, run, more) => ({
  label,
  keys,
  group: "Review",
  enabled: () => Boolean(current) && canReview,
  run() {
    run();
    draw();
  },
  ...more,
});
const looking = { enabled: () => Boolean(current) };
const adding = canReview ? find("#adding", HTMLInputElement) : undefined;
const commands = new Commands(
  {
    save: command("Accept what is ticked, and save", ["Enter", "NumpadEnter"], save, {
      enabled: () => Boolean(current) && canReview && !(only && queue.pending),
    }),
    down: command("Next tag", ["ArrowDown", "KeyJ"], () => marked++, looking),
    up: command("Previous tag", ["ArrowUp", "KeyK"], () => marked--, looking),
    toggle: command("Tick or untick", ["Space"], () => decide(rows[marked] && isOn(rows[marked]) ? "no" : "yes")),
    accept: command("Accept, and go down", ["KeyA", "ArrowRight"], () => decide("yes", 1)),
    reject: command("Reject, and go down", ["KeyX", "ArrowLeft"], () => decide("no", 1)),
    clear: command("Leave undecided", ["Backspace", "Delete"], () => decide("open")),
    add: command("Add a tag", ["KeyT", "Slash"], () => adding?.focus()),
    heat: command("Show where the model saw the tag", ["KeyH"], () => (showsHeat = !showsHeat), {
      ...looking,
      pressed: () => showsHeat,
    }),
    second: command(
      "Ask for a second opinion",
      ["KeyO"],
      () => current && (current.secondOpinion = !current.secondOpinion),
      {
        pressed: () => Boolean(current?.secondOpinion),
      },
    ),
    skip: command("Skip this picture", ["KeyS"], () => queue.skip(), { enabled: () => Boolean(current) && !only }),
    undo: command(
      "Undo, back through earlier pictures",
      ["Mod+KeyZ", "KeyU"],
      () => (current?.changed ? current.undo() : queue.back()),
      {
        enabled: () => Boolean(current?.changed || queue.saved.length),
      },
    ),
    help: command("Shortcuts", ["?"], showHelp, looking),
  },
  () => true,
);

heat.addEventListener("load", () => (heat.hidden = !showsHeat));
heat.addEventListener("error", () => (heat.hidden = true));
list.addEventListener("scroll", unseen);
list.addEventListener("click", ({ target }) => {
  const item = target instanceof Element && target.closest("li");
  if (!item) return;
  const index = [...list.children].indexOf(item);
  // With the heat map on, the first click only looks.
  const looks = showsHeat && index !== marked;
  marked = index;
  if (canReview && !looks) decide(isOn(rows[index]) ? "no" : "yes");
  draw();
});

if (adding) {
  // Before `complete`, which takes these keys while it has something to offer.
  adding.addEventListener("keydown", (event) => {
    if (event.isComposing || !(event.key === "Escape" || (event.key === "Enter" && !adding.value.trim()))) return;
    adding.value = "";
    adding.blur();
    list.focus();
  });
  complete(adding, {
    onPick() {
      const { name } = known.add(known.resolve(adding.value));
      adding.value = "";
      current?.set(name, "yes");
      marked = current?.rows().findIndex((row) => row.name === name) ?? 0;
      draw();
    },
  });
}

window.addEventListener("beforeunload", (event) => {
  if (queue.pending && queue.saved.some(({ change }) => !change)) event.preventDefault();
});
if (sessionStorage.getItem("tagging-saved")) toast("Saved.");
sessionStorage.removeItem("tagging-saved");
draw();
