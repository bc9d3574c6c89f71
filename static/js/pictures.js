import { post } from "./http.js";
import { messageOf } from "./toast.js";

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
 * @param {number | string} projectId
 * @param {File} file
 * @param {(fraction: number) => void} [onProgress]
 * @returns {Promise<Picture>}
 */
export async function uploadPicture(projectId, file, onProgress) {
  const form = new FormData();
  form.append("file", file);
  try {
    return await post(`/projects/${projectId}/pictures/upload/`, form, onProgress);
  } catch (error) {
    const message = messageOf(error);
    throw new Error(message.includes(file.name) ? message : `${file.name}: ${message}`, { cause: error });
  }
}
