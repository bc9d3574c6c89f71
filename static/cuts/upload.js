import { pathOf } from "../js/dropzone.js";
import { post } from "../js/http.js";
import { sendParcel } from "../js/parcels.js";
import { projectId } from "../js/project.js";

/** @import { JobState } from "../js/jobs.js" */

const MOST_FILES = 5000;
// Any other file is only listed as skipped, so it need not travel.
const WANTED = /(\.(png|tga|tiff?|jpe?g|webp|gif|bmp|ps[db]|xdts|zip|json)|\/[0-9a-f]{64})$/i;

/**
 * Send files, and start the job that reads them.
 * @param {File[]} files
 * @param {object} options Fields of `ImportForm` in interp/cuts/forms.py.
 * @param {(share: number) => void} onSent
 * @returns {Promise<JobState>}
 */
export async function sendFiles(files, options, onSent) {
  if (files.length > MOST_FILES) throw new Error(`That is more than ${MOST_FILES.toLocaleString("en")} files.`);
  const parcel = await sendParcel(files, onSent, (file) => WANTED.test(pathOf(file)));
  return post(`/projects/${projectId}/cuts/import/`, { ...options, parcel, name: pathOf(files[0]).split("/")[0] });
}
