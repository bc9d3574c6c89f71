// What every page does: menus, dialogs, copy buttons and the server's messages.

import { find } from "./dom.js";
import { dismissLater, toast } from "./toast.js";

find("#toasts", HTMLElement).togglePopover(true);
document.querySelectorAll(".toast").forEach(dismissLater);

/** @param {Element | null} [except] */
function closeMenus(except) {
  for (const menu of document.querySelectorAll("details.menu[open]")) {
    if (menu === except) continue;
    // The keyboard's place must not vanish with the item that it was on.
    if (menu.querySelector(":focus-visible")) menu.querySelector("summary")?.focus();
    menu.removeAttribute("open");
  }
}

/** @param {HTMLInputElement} field */
function copy(field) {
  field.select();
  // The newer clipboard API is missing on plain HTTP, which is how a studio's network reaches this page.
  if (document.execCommand("copy")) toast("Copied.");
}

document.addEventListener("click", ({ target }) => {
  if (!(target instanceof Element)) return;
  closeMenus(target.closest(".menu-items :is(a, button, input)") ? null : target.closest("details.menu"));
  const opens = target.closest("[data-opens]")?.getAttribute("data-opens");
  if (opens) find(`#${opens}`, HTMLDialogElement).showModal();
  target.closest("[data-closes]")?.closest("dialog")?.close();
  const copies = target.closest("[data-copies]")?.getAttribute("data-copies");
  if (copies) copy(find(`#${copies}`, HTMLInputElement));
});

document.addEventListener("focusin", ({ target }) => {
  if (target instanceof Element) closeMenus(target.closest("details.menu"));
});

document.addEventListener("keydown", ({ key }) => {
  if (key === "Escape") closeMenus();
});

document.addEventListener("change", ({ target }) => {
  if (target instanceof HTMLSelectElement && "submits" in target.dataset) target.form?.requestSubmit();
});
