// Requests to the studio. A refusal rejects with an Error whose message is fit to show.

import { find, write } from "./dom.js";
import { standingToast } from "./toast.js";

/** The studio is out of reach, or its disk or database has failed. The same request may work later. */
class Outage extends Error {}

const UNREACHABLE = "The studio cannot be reached.";
const SIGNED_OUT = "You are signed out. Reload to sign in.";
const LONGEST_WAIT_MS = 5000;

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
    request.onerror = () => reject(new Outage(UNREACHABLE));
    request.onload = () => {
      const { status, response, responseURL } = request;
      if (isSignIn(responseURL)) reject(new Error(SIGNED_OUT));
      else if (status < 400) resolve(response);
      else reject(errorOf(status, response));
    };
    if (body instanceof FormData) {
      request.send(body);
    } else {
      request.setRequestHeader("Content-Type", "application/json");
      request.send(JSON.stringify(body));
    }
  });
}

/**
 * As `post`, for work that must not be lost. Through an outage it says so, and keeps trying.
 * @type {typeof post}
 */
export async function postPatiently(url, body, onProgress) {
  let notice;
  try {
    for (let wait = 500; ; wait = Math.min(2 * wait, LONGEST_WAIT_MS)) {
      try {
        return await post(url, body, onProgress);
      } catch (error) {
        if (!(error instanceof Outage)) throw error;
        notice ??= standingToast();
        write(notice, `Not saved yet. ${error.message} Keep this page open: it tries again by itself.`);
        await new Promise((resolve) => setTimeout(resolve, wait));
      }
    }
  } finally {
    notice?.remove();
  }
}

/** @param {string} url */
export async function load(url) {
  const response = await fetch(url).catch(() => Promise.reject(new Outage(UNREACHABLE)));
  if (isSignIn(response.url)) throw new Error(SIGNED_OUT);
  if (!response.ok) throw errorOf(response.status, await response.json().catch(() => null));
  return response;
}

/** @param {string} url Where a request ended up. */
export function isSignIn(url) {
  return new URL(url).pathname === "/sign-in/";
}

/**
 * @param {number} status
 * @param {{ error?: string } | null} answer
 */
function errorOf(status, answer) {
  // A proxy answers 502 or 504 while the studio behind it restarts.
  if ([502, 503, 504, 507].includes(status)) return new Outage(answer?.error ?? UNREACHABLE);
  return new Error(answer?.error ?? REFUSALS[status] ?? `The studio could not do that (error ${status}).`);
}
