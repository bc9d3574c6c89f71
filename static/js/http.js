// Requests to the studio. A refusal rejects with an Error whose message is fit to show.

import { find } from "./dom.js";

export class Unreachable extends Error {}

/** @type {Record<number, string>} */
const REFUSALS = {
  403: "You are not allowed to do that. Your role may have changed; try reloading the page.",
  404: "That no longer exists, or you are no longer a member of its project.",
  413: "The file is larger than the studio accepts.",
};

/**
 * POST a form, or anything else as JSON, and return the JSON answer. A view refuses with `{"error": message}`.
 * @param {string} url
 * @param {FormData | object} [body]
 * @param {(fraction: number) => void} [onProgress] Told how much of the body has been sent.
 * @returns {Promise<any>}
 */
export function post(url, body = {}, onProgress) {
  return new Promise((resolve, reject) => {
    // fetch cannot report the progress of an upload.
    const request = new XMLHttpRequest();
    request.open("POST", url);
    request.responseType = "json";
    request.setRequestHeader("X-CSRFToken", find("meta[name=csrf-token]", HTMLMetaElement).content);
    request.upload.onprogress = ({ loaded, total }) => onProgress?.(loaded / total);
    request.onerror = () => reject(new Unreachable("The studio cannot be reached."));
    request.onload = () => {
      const { status, response, responseURL } = request;
      if (new URL(responseURL).pathname === "/sign-in/") reject(new Error("You are signed out. Reload to sign in."));
      else if (status < 400) resolve(response);
      else reject(new Error(response?.error ?? REFUSALS[status] ?? `The studio could not do that (error ${status}).`));
    };
    if (body instanceof FormData) {
      request.send(body);
    } else {
      request.setRequestHeader("Content-Type", "application/json");
      request.send(JSON.stringify(body));
    }
  });
}

/** @param {string} url */
export async function load(url) {
  const response = await fetch(url);
  if (!response.ok || response.redirected) throw new Error("The studio could not answer. Try reloading the page.");
  return response;
}
