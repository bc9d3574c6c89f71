// One table of commands feeds the buttons, the shortcuts and the help sheet.

import { find, make } from "../js/dom.js";

/**
 * @typedef {object} Command
 * @property {string} label
 * @property {string} group Its heading on the help sheet.
 * @property {string[]} keys Such as "Mod+Shift+KeyZ". Keys are named by position, so they work with an IME on.
 * @property {() => void} run
 * @property {() => boolean} [enabled]
 * @property {() => boolean} [pressed]
 */

const MAC = /Mac|iPad|iPhone/.test(navigator.platform);
/** @type {Record<string, string>} */
const NAMES = {
  Mod: MAC ? "⌘" : "Ctrl",
  ArrowLeft: "←",
  ArrowRight: "→",
  ArrowUp: "↑",
  ArrowDown: "↓",
  Comma: ",",
  Period: ".",
  Slash: "/",
  Equal: "+",
  Minus: "−",
  BracketLeft: "[",
  BracketRight: "]",
  Escape: "Esc",
};

/** @param {string} chord */
function spell(chord) {
  return chord.replace(/\w+/g, (key) => NAMES[key] ?? key.replace(/^(Key|Digit)/, ""));
}

/** @param {KeyboardEvent} event */
function chordOf(event) {
  if (event.key === "?") return "?";
  // Undo follows the letter, which German and French keyboards put elsewhere.
  const modified = event.ctrlKey || event.metaKey;
  const key = modified && /^[a-z]$/i.test(event.key) ? `Key${event.key.toUpperCase()}` : event.code;
  return [modified && "Mod", event.altKey && "Alt", event.shiftKey && "Shift", key].filter(Boolean).join("+");
}

/** @param {KeyboardEvent} event */
function belongsToField({ target, code, ctrlKey, metaKey }) {
  if (target instanceof HTMLInputElement && target.type === "text") return true;
  const presses = target instanceof Element && target.matches("a, button, summary");
  if (presses && /^(Enter|NumpadEnter|Space)$/.test(code)) return true;
  if (ctrlKey || metaKey || !(target instanceof HTMLInputElement || target instanceof HTMLSelectElement)) return false;
  return /^(Arrow|Home|End|Digit|Backspace|Delete|Minus)/.test(code) && target.type !== "checkbox";
}

export function showHelp() {
  find("#help", HTMLDialogElement).showModal();
}

export class Commands {
  #table;
  /** @type {[HTMLButtonElement, Command][]} */
  #buttons = [];

  /**
   * Binds the keyboard and every `<button data-command="name">`, and fills the page's help.html.
   * @param {Record<string, Command>} table
   * @param {(name: string) => boolean} allowed Asked before any command runs.
   */
  constructor(table, allowed) {
    this.#table = table;
    /** @param {string} name */
    const run = (name) => {
      if (table[name].enabled?.() !== false && allowed(name)) table[name].run();
    };
    for (const button of document.querySelectorAll("button")) {
      const name = button.dataset.command;
      if (!name) continue;
      const { label, keys } = table[name];
      button.title = keys.length ? `${label} (${spell(keys[0])})` : label;
      if (!button.textContent?.trim()) button.ariaLabel = label;
      button.addEventListener("click", ({ detail }) => {
        // After a click by pointer, Enter and Space are shortcuts again.
        if (detail) button.blur();
        run(name);
      });
      this.#buttons.push([button, table[name]]);
    }
    this.#writeHelp();
    window.addEventListener("keydown", (event) => {
      if (event.isComposing || belongsToField(event) || document.querySelector("dialog[open]")) return;
      const name = Object.keys(table).find((each) => table[each].keys.includes(chordOf(event)));
      if (!name) return;
      event.preventDefault();
      run(name);
    });
  }

  refreshButtons() {
    for (const [button, { enabled, pressed }] of this.#buttons) {
      if (enabled) button.disabled = !enabled();
      if (pressed && button.ariaPressed !== String(pressed())) button.ariaPressed = String(pressed());
    }
  }

  #writeHelp() {
    const groups = new Set(Object.values(this.#table).map(({ group }) => group));
    const sections = [...groups].map((group) => {
      const list = make("dl", {});
      for (const { label, keys } of Object.values(this.#table).filter((command) => command.group === group)) {
        const spelt = keys.filter((key) => !/Numpad|Shift\+Equal/.test(key));
        if (keys.length)
          list.append(make("dt", {}, label), make("dd", {}, ...spelt.map((key) => make("kbd", {}, spell(key)))));
      }
      return make("section", {}, make("h3", {}, group), list);
    });
    find("#shortcuts", HTMLElement).prepend(...sections);
  }
}
