import { find } from "../js/dom.js";
import { post } from "../js/http.js";

/** @import { Skeleton } from "./types.js" */

/** @type {{ project: number, root: string, canEdit: boolean, skeletons: Record<string, Skeleton> } & Record<string, any>} */
export const setup = JSON.parse(find("#setup", HTMLScriptElement).text);

/**
 * @param {string} action One of `posematch/actions.py`, by its address.
 * @param {FormData | object} [body]
 */
export function ask(action, body) {
  return post(setup.root + action, body);
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {object} properties
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}
