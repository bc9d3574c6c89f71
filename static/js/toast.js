import { find } from "./dom.js";

/**
 * Show a short message at the top of the window.
 * @param {string} message
 * @param {"info" | "error"} [kind]
 */
export function toast(message, kind = "info") {
  const element = document.createElement("p");
  element.className = `toast ${kind}`;
  element.textContent = message;
  find("#toasts", HTMLElement).append(element);
  dismissLater(element);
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
