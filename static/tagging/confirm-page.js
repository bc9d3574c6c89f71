import { Commands, showHelp } from "../canvas/commands.js";
import { find } from "../js/dom.js";
import { toastError } from "../js/toast.js";
import { refresh } from "../js/refresh.js";
import { ask, send } from "./project.js";

/** @type {number[]} */
const changes = [];
let busy = false;

const tag = () => find("#grid", HTMLElement).dataset.tag;
const boxes = () => [...find("#grid", HTMLElement).querySelectorAll("input")];

/** @param {() => Promise<unknown>} work */
async function thenNext(work) {
  if (busy) return;
  busy = true;
  try {
    await work();
    await refresh("#grid");
    window.scrollTo(0, 0);
  } catch (error) {
    toastError(error);
  }
  busy = false;
  boxes()[0]?.focus({ preventScroll: true });
  commands.refreshButtons();
}

async function save() {
  const [yes, no] = [true, false].map((ticked) =>
    boxes().flatMap((box) => (box.checked === ticked ? [Number(box.value)] : [])),
  );
  changes.push((await send("confirm/save/", { tag: tag(), yes, no })).change);
}

async function undo() {
  await send(`history/${changes.at(-1)}/revert/`);
  changes.pop();
}

function tickAll() {
  const checked = !boxes().every((box) => box.checked);
  for (const box of boxes()) box.checked = checked;
}

/**
 * @param {number} across
 * @param {number} down
 */
function move(across, down) {
  const all = boxes();
  const columns = getComputedStyle(find(".tiles", HTMLElement)).gridTemplateColumns.split(" ").length;
  const at = all.findIndex((box) => box === document.activeElement);
  const next = all[at < 0 ? 0 : at + across + down * columns];
  next?.focus({ preventScroll: true });
  next?.parentElement?.scrollIntoView({ block: "nearest" });
}

/** @type {(label: string, keys: string[], run: () => void) => import("../canvas/commands.js").Command} */
const command = (label, keys, run) => ({ label, keys, run, group: "Confirm", enabled: () => boxes().length > 0 });
const commands = new Commands(
  {
    save: command("Save, and show the next pictures", ["Enter", "NumpadEnter"], () => thenNext(save)),
    toggle: command("Tick or untick", ["Space"], () =>
      boxes()
        .find((box) => box === document.activeElement)
        ?.click(),
    ),
    all: command("Tick all, or none", ["KeyA"], tickAll),
    left: command("Left", ["ArrowLeft"], () => move(-1, 0)),
    right: command("Right", ["ArrowRight"], () => move(1, 0)),
    up: command("Up", ["ArrowUp"], () => move(0, -1)),
    down: command("Down", ["ArrowDown"], () => move(0, 1)),
    undo: {
      ...command("Undo the last save", ["Mod+KeyZ", "KeyU"], () => thenNext(undo)),
      enabled: () => changes.length > 0,
    },
    help: command("Shortcuts", ["?"], showHelp),
  },
  () => true,
);
commands.refreshButtons();
boxes()[0]?.focus({ preventScroll: true });

document.addEventListener("click", async ({ target }) => {
  if (!(target instanceof HTMLElement)) return;
  if (target.dataset.command === "all") boxes()[0]?.focus({ preventScroll: true });
  if (
    target.id !== "whole" ||
    !(await ask(`${target.textContent} with ${tag()}?`, "Tag them", "Even those that are not ticked or shown here."))
  )
    return;
  const { cluster, atlas } = target.dataset;
  thenNext(async () => changes.push((await send("clusters/name/", { tag: tag(), cluster, atlas })).change));
});
