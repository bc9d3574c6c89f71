import { find, make } from "./dom.js";

/**
 * Show a short message at the top of the window.
 * @param {string} message
 * @param {"info" | "error"} [kind]
 */
export function toast(message, kind = "info") {
  dismissLater(show(make("p", { className: `toast ${kind}` }, message)));
}

/**
 * Show a message for as long as it is true.
 * @param {(Node | string)[]} content
 * @returns {HTMLElement} For the caller to remove.
 */
export function standingToast(...content) {
  return show(make("p", { className: "toast standing" }, ...content));
}

/** @param {HTMLElement} element */
function show(element) {
  const toasts = find("#toasts", HTMLElement);
  // Whatever was opened last is on top, so this lifts it above an open dialog.
  if (document.querySelector("dialog[open]")) toasts.togglePopover(false);
  toasts.togglePopover(true);
  return toasts.appendChild(element);
}

/** @param {unknown} error What a `catch` caught. */
export function toastError(error) {
  toast(messageOf(error), "error");
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/** @param {Element} element */
export function dismissLater(element) {
  element.addEventListener("click", () => element.remove());
  setTimeout(() => element.remove(), element.classList.contains("error") ? 10000 : 4000);
}
