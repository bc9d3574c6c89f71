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
