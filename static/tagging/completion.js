import { make } from "../js/dom.js";
import { toastError } from "../js/toast.js";
import { tidy, vocabulary } from "./vocabulary.js";

const MOST_SHOWN = 10;

/**
 * Offer tags under a field as someone types. Enter takes the marked one, and so does Tab.
 * @param {HTMLInputElement} input Inside a `.completing`.
 * @param {object} options
 * @param {boolean} [options.byWord] For a search: completes the last word, and Enter searches unless one is marked.
 * @param {() => void} options.onPick Called once the field holds the choice.
 */
export function complete(input, { byWord, onPick }) {
  const list = make("ul", {
    className: "menu-items",
    role: "listbox",
    ariaLabel: "Tags",
    hidden: true,
    id: `tags-for-${input.id || input.name}`,
  });
  input.after(list);
  Object.assign(input, { role: "combobox", ariaExpanded: "false" });
  input.setAttribute("aria-controls", list.id);
  /** @type {{ name: string, label: string, note: string }[]} */
  let options = [];
  let marked = -1;
  let offered = Promise.resolve();
  const typed = () => (byWord ? (/[^\s,]*$/.exec(input.value)?.[0].replace(/^[-(]+/, "") ?? "") : input.value);

  function draw() {
    list.hidden = !options.length;
    input.ariaExpanded = String(!list.hidden);
    input.setAttribute("aria-activedescendant", marked < 0 ? "" : `${list.id}-${marked}`);
    list.replaceChildren(
      ...options.map(({ label, note }, index) =>
        make(
          "li",
          {
            id: `${list.id}-${index}`,
            role: "option",
            ariaSelected: String(index === marked),
            onclick: () => pick(index),
          },
          make("span", { className: "grow truncate" }, label),
          make("span", { className: "muted small" }, note),
        ),
      ),
    );
  }

  function close() {
    [options, marked] = [[], -1];
    draw();
  }

  /** @param {number} index */
  function pick(index) {
    const kept = input.value.slice(0, input.value.length - typed().length);
    if (options[index]) input.value = kept + options[index].name + (byWord ? " " : "");
    close();
    onPick();
  }

  async function offer() {
    const known = await vocabulary();
    const text = tidy(typed());
    const found = text ? known.matching(text).slice(0, MOST_SHOWN) : [];
    options = found.map(({ tag: { name, count }, by }) => ({
      name,
      label: by === name ? name : `${by} → ${name}`,
      note: count ? count.toLocaleString("en") : "",
    }));
    if (text && !byWord && found[0]?.rank !== 0) options.push({ name: text, label: text, note: "new tag" });
    marked = byWord ? -1 : 0;
    draw();
  }

  input.addEventListener("focus", () => vocabulary().catch(toastError));
  input.addEventListener("input", () => (offered = offer().catch(toastError)));
  input.addEventListener("blur", close);
  list.addEventListener("pointerdown", (event) => event.preventDefault()); // The field keeps the focus.
  input.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing) return;
    if (step && options.length) {
      marked = (Math.max(marked, step > 0 ? -1 : 0) + step + options.length) % options.length;
      draw();
    } else if (event.key === "Enter" && input.value.trim() && (!byWord || marked >= 0)) {
      offered.then(() => pick(marked));
    } else if (event.key === "Tab" && options.length && !event.shiftKey) {
      pick(Math.max(marked, 0));
    } else if (event.key === "Escape" && options.length) {
      close();
    } else {
      return;
    }
    event.preventDefault();
  });
}
