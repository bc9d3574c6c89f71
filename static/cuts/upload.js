import { pathOf } from "../js/dropzone.js";
import { post } from "../js/http.js";

/** @import { JobState } from "../js/jobs.js" */

const MOST_FILES = 5000;
// For each request.
const MOST_BYTES = 32 * 2 ** 20;
const MOST_PIECES = 50;
// Any other file is only listed as skipped, so it need not travel.
const WANTED = /(\.(png|tga|tiff?|jpe?g|webp|gif|bmp|ps[db]|xdts|zip|json)|\/[0-9a-f]{64})$/i;

/**
 * Send files, in pieces, and start the job that reads them.
 * @param {number | string} project
 * @param {File[]} files
 * @param {object} options Fields of `ImportForm` in interp/cuts/forms.py.
 * @param {(share: number) => void} onSent
 * @returns {Promise<JobState>}
 */
export async function sendFiles(project, files, options, onSent) {
  if (files.length > MOST_FILES) throw new Error(`That is more than ${MOST_FILES.toLocaleString("en")} files.`);
  const batch = [...crypto.getRandomValues(new Uint8Array(16))].map((byte) => byte.toString(16).padStart(2, "0"));
  const url = `/projects/${project}/cuts/uploads/${batch.join("")}/`;
  const contents = files.map((file) => (WANTED.test(pathOf(file)) ? file : new Blob()));
  const total = contents.reduce((sum, { size }) => sum + size, 1);
  let [form, pieces, bytes, sent] = [new FormData(), 0, 0, 0];

  async function flush() {
    await post(url, form, (share) => onSent((sent + share * bytes) / total));
    [form, pieces, bytes, sent] = [new FormData(), 0, 0, sent + bytes];
  }

  for (const [number, content] of contents.entries()) {
    for (let start = 0; start === 0 || start < content.size; start += MOST_BYTES) {
      const piece = content.slice(start, start + MOST_BYTES);
      if (bytes + piece.size > MOST_BYTES || pieces === MOST_PIECES) await flush();
      form.append(`${number}-${start}`, piece);
      [pieces, bytes] = [pieces + 1, bytes + piece.size];
    }
  }
  await flush();
  return post(`${url}import/`, { ...options, paths: files.map(pathOf) });
}
