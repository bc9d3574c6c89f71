// The dialog in which a person reviews WordNet's proposals.

import { find, make } from "../js/dom.js";
import { toast, toastError } from "../js/toast.js";
import { send } from "./project.js";

/** @typedef {{ tag: string, count: number, options: { parent: string, why: string, new: boolean }[] }} Proposal */

/** @param {(links: string[][]) => Promise<boolean>} accept */
export function proposeParents(accept) {
  const dialog = find("#proposals", HTMLDialogElement);
  const body = find("tbody", HTMLTableSectionElement, dialog);
  const boxes = () => [...body.querySelectorAll("input")];

  async function open() {
    const { proposals } = await send("hierarchy/proposals/");
    body.replaceChildren(...proposals.map(rowFor));
    if (proposals.length) return dialog.open || dialog.showModal();
    dialog.close();
    toast("WordNet has nothing more to propose.");
  }

  find("#propose", HTMLElement).addEventListener("click", () => open().catch(toastError));
  find("#tick-all", HTMLElement).addEventListener("click", () => {
    const checked = boxes().some((box) => !box.checked);
    for (const box of boxes()) box.checked = checked;
  });
  dialog.addEventListener("submit", async (event) => {
    event.preventDefault();
    const ticked = boxes().filter((box) => box.checked);
    const links = ticked.map((box) => [box.value, find("select", HTMLSelectElement, box.closest("tr") ?? body).value]);
    if (links.length && (await accept(links))) open().catch(toastError);
  });
}

/**
 * @param {Proposal} proposal
 * @returns {HTMLElement}
 */
function rowFor({ tag, count, options }) {
  const why = make("td", { className: "muted" }, options[0].why);
  const choices = options.map((option) => new Option(option.parent + (option.new ? " (new)" : ""), option.parent));
  const select = make("select", { ariaLabel: `Parent of ${tag}` }, ...choices);
  const box = make("input", { type: "checkbox", value: tag });
  select.onchange = () => {
    why.textContent = options[select.selectedIndex].why;
    box.checked = true;
  };
  /** @type {() => Promise<void>} */
  const onclick = () => send("hierarchy/dismiss/", { tags: [tag] }).then(() => row.remove(), toastError);
  const row = make(
    "tr",
    {},
    make(
      "th",
      {},
      make(
        "label",
        { className: "row" },
        box,
        tag,
        make("span", { className: "muted small" }, count ? String(count) : ""),
      ),
    ),
    make("td", {}, select),
    why,
    make(
      "td",
      {},
      make(
        "button",
        { type: "button", className: "button quiet", title: "Propose no parent for it again", onclick },
        "Never",
      ),
    ),
  );
  return row;
}
