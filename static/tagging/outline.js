// The hierarchy as an outline. Only the rows in view exist, so its size does not matter.

import { find, make } from "../js/dom.js";

/** @import { Tag, Vocabulary } from "./vocabulary.js" */
/** @typedef {{ tag: Tag, depth: number, path: string }} Line A tag with two parents has a line under each. */

const ROW_PX = 28;
// So few tags are all shown at first.
const SMALL = 200;

export class Outline {
  /** @type {Line[]} */
  #lines = [];
  /** @type {Map<string, boolean>} */
  #opened = new Map();
  #filter = "";
  #path = "";
  selected = "";

  /**
   * @param {HTMLElement} element
   * @param {Vocabulary} known
   * @param {(name: string) => void} onSelect
   * @param {((child: string, parent: string) => void) | null} onDrop
   */
  constructor(element, known, onSelect, onDrop) {
    this.element = element;
    this.known = known;
    this.onSelect = onSelect;
    this.onDrop = onDrop;
    element.addEventListener("scroll", () => this.#draw());
    element.addEventListener("keydown", (event) => this.#key(event));
    new ResizeObserver(() => this.#draw()).observe(element);
    this.rebuild();
  }

  /** @param {string} text */
  filter(text) {
    this.#filter = text.trim();
    this.element.scrollTop = 0;
    this.rebuild();
  }

  /** @param {Line} line */
  #isOpen({ path }) {
    return this.#opened.get(path) ?? (!this.#filter && this.known.tags.size <= SMALL);
  }

  rebuild() {
    const { tags } = this.known;
    const roots = this.#filter
      ? this.known.matching(this.#filter).map(({ tag }) => tag)
      : [...tags.values()]
          .filter(({ parents }) => !parents.length)
          .sort((a, b) => Number(!a.children.length) - Number(!b.children.length) || (a.name < b.name ? -1 : 1));
    this.#lines = [];
    /** @type {(tag: Tag, depth: number, above: string) => void} */
    const add = (tag, depth, above) => {
      const line = { tag, depth, path: `${above} ${tag.name}` };
      this.#lines.push(line);
      if (!this.#isOpen(line) || this.#lines.length > 4 * tags.size + 1000) return;
      for (const child of tag.children) add(this.known.add(child), depth + 1, line.path);
    };
    for (const root of roots) add(root, 0, "");
    this.#draw();
  }

  /** @param {string} name Opened to, and scrolled to. */
  reveal(name) {
    const chain = [name];
    for (let parent; (parent = this.known.tags.get(chain[0])?.parents[0]);) chain.unshift(parent);
    for (let depth = 1; depth < chain.length; depth++) this.#opened.set(` ${chain.slice(0, depth).join(" ")}`, true);
    this.rebuild();
    const line = this.#lines.find(({ tag }) => tag.name === name);
    if (line) this.#select(line);
  }

  /** @param {Line} line */
  #select(line) {
    [this.selected, this.#path] = [line.tag.name, line.path];
    const [top, view] = [this.#lines.indexOf(line) * ROW_PX, this.element];
    view.scrollTop = Math.min(top, Math.max(view.scrollTop, top + ROW_PX - view.clientHeight));
    this.#draw();
    this.onSelect(this.selected);
  }

  /**
   * @param {Line} line
   * @param {boolean} open
   */
  #open(line, open) {
    this.#opened.set(line.path, open);
    this.rebuild();
  }

  /** @param {KeyboardEvent} event */
  #key(event) {
    const at = this.#lines.findIndex(({ path }) => path === this.#path);
    const to = { ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: this.#lines.length - 1 }[event.key];
    if (to !== undefined && this.#lines[to]) this.#select(this.#lines[to]);
    else if (at >= 0 && /^Arrow(Left|Right)$/.test(event.key)) this.#open(this.#lines[at], event.key === "ArrowRight");
    else return;
    event.preventDefault();
  }

  #draw() {
    const sheet = find("div", HTMLElement, this.element);
    sheet.style.height = `${this.#lines.length * ROW_PX}px`;
    const first = Math.max(0, Math.floor(this.element.scrollTop / ROW_PX) - 10);
    const shown = this.#lines.slice(first, first + Math.ceil(this.element.clientHeight / ROW_PX) + 20);
    sheet.replaceChildren(...shown.map((line, index) => this.#row(line, first + index)));
    this.element.role = shown.length ? "tree" : "group";
    if (!shown.length)
      sheet.append(make("p", { className: "muted card-body" }, this.#filter ? "No tag matches." : "No tags yet."));
  }

  /**
   * @param {Line} line
   * @param {number} index
   */
  #row(line, index) {
    const { name, count, category, children, parents, aliases } = line.tag;
    const twisty = make("button", {
      className: "twisty",
      tabIndex: -1,
      disabled: !children.length,
      ariaHidden: "true",
    });
    twisty.ariaExpanded = String(this.#isOpen(line));
    const above = line.depth
      ? parents.length > 1
        ? `${parents.length} parents`
        : ""
      : parents.length
        ? `under ${parents.join(", ")}`
        : "";
    const notes = [category === "general" ? "" : category, above, aliases.length ? `also ${aliases.join(", ")}` : ""];
    const row = make(
      "div",
      {
        role: "treeitem",
        ariaLevel: String(line.depth + 1),
        ariaSelected: String(name === this.selected),
      },
      twisty,
      name,
      make("span", { className: "grow truncate muted small" }, notes.filter(Boolean).join(" · ")),
      make("span", { className: "muted small" }, count ? count.toLocaleString("en") : ""),
    );
    row.style.top = `${index * ROW_PX}px`;
    row.style.setProperty("--depth", String(line.depth));
    row.onclick = ({ target }) => {
      if (target === twisty) this.#open(line, !this.#isOpen(line));
      else this.#select(line);
      this.element.focus();
    };
    if (!this.onDrop) return row;
    row.draggable = true;
    row.ondragstart = ({ dataTransfer }) => dataTransfer?.setData("text/x-tag", name);
    row.ondragleave = () => row.classList.remove("dragging");
    row.ondragover = (event) => {
      if (row.classList.toggle("dragging", Boolean(event.dataTransfer?.types.includes("text/x-tag"))))
        event.preventDefault();
    };
    row.ondrop = ({ dataTransfer }) => {
      row.classList.remove("dragging");
      const child = dataTransfer?.getData("text/x-tag");
      if (child && child !== name) this.onDrop?.(child, name);
    };
    return row;
  }
}
