import { find } from "./dom.js";
import { load } from "./http.js";

let refreshes = 0;

/**
 * Fetch this page again and swap in one element, leaving dialogs and fields as they are. Fires "refreshed".
 * @param {string} [selector]
 */
export async function refresh(selector = "#fresh") {
  if (!document.querySelector(selector)) return;
  const mine = ++refreshes;
  const page = new DOMParser().parseFromString(await (await load(location.href)).text(), "text/html");
  if (mine !== refreshes) return;
  find(selector, HTMLElement).replaceWith(find(selector, HTMLElement, page));
  document.dispatchEvent(new Event("refreshed"));
}
