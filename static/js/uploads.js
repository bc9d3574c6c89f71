// Files that go up one by one. Those that go together are in parcels.js.

import { find, make } from "./dom.js";
import { dropZone, isClutter, pathOf } from "./dropzone.js";
import { post } from "./http.js";
import { projectId } from "./project.js";
import { refresh } from "./refresh.js";
import { messageOf, toastError } from "./toast.js";
import { counted } from "./words.js";
import { working } from "./work.js";

const MOST_ERRORS = 20;

/**
 * @typedef {object} Picture
 * @property {number} id
 * @property {string} name
 * @property {number} width
 * @property {number} height
 * @property {string} thumbnail_url
 * @property {string} image_url
 */

/**
 * Add a file to the project's pictures. A refusal's message names the file.
 * @param {File} file
 * @param {(fraction: number) => void} [onProgress]
 * @returns {Promise<Picture>}
 */
export function uploadPicture(file, onProgress) {
  return uploadFile(`/projects/${projectId}/pictures/upload/`, file, onProgress);
}

/**
 * @param {string} url
 * @param {File} file
 * @param {(fraction: number) => void} [onProgress]
 */
export async function uploadFile(url, file, onProgress) {
  const form = new FormData();
  form.append("file", file);
  form.append("path", pathOf(file));
  try {
    return await post(url, form, onProgress);
  } catch (error) {
    const message = messageOf(error);
    throw new Error(message.includes(file.name) ? message : `${file.name}: ${message}`, { cause: error });
  }
}

/**
 * Upload whatever is dropped on a zone, a file at a time. What is refused is listed in `#upload-errors`.
 * @param {HTMLElement} zone
 * @param {(file: File, onProgress: (fraction: number) => void) => Promise<unknown>} send
 * @param {string} list Selects the part of the page that shows what has arrived.
 */
export function uploadDropped(zone, send, list) {
  const errors = find("#upload-errors", HTMLElement);

  /** @param {File[]} files */
  async function upload(files) {
    /** @type {string[]} */
    const refusals = [];
    await working("Uploading", async (report) => {
      for (const [index, file] of files.entries()) {
        const note = `${pathOf(file)} (${index + 1} of ${files.length})`;
        report(index / files.length, note);
        await send(file, (share) => report((index + share) / files.length, note)).catch((error) =>
          refusals.push(messageOf(error)),
        );
      }
    });
    const more = refusals.splice(MOST_ERRORS).length;
    if (more) refusals.push(`${counted(more, "more file")} could not be added.`);
    errors.append(...refusals.map((text) => make("p", {}, text)));
    errors.hidden = !errors.children.length;
    // Reloading the page would lose the list of refused files.
    await refresh(list);
  }

  // Files dropped during an upload wait their turn.
  let queue = Promise.resolve();
  dropZone(zone, (files) => {
    errors.replaceChildren();
    errors.hidden = true;
    queue = queue.then(() => upload(files.filter((file) => !isClutter(file)))).catch(toastError);
  });
}
