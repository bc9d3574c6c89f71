// Files into and out of the open cut.

import { find } from "../js/dom.js";
import { post } from "../js/http.js";
import { uploadPicture } from "../js/uploads.js";
import { toast } from "../js/toast.js";
import { download, working } from "../js/work.js";
import { sendFiles } from "./upload.js";

/** @import { JobState } from "../js/jobs.js" */
/** @import { Desk } from "./desk.js" */

/**
 * @param {Desk} desk
 * @param {string} title
 * @param {(onSent: (share: number) => void) => Promise<JobState | null>} start
 */
function whenSaved({ cut }, title, start) {
  return working(title, (onSent) => cut.settled().then(() => start(onSent)));
}

/**
 * @param {Desk} desk
 * @param {string} format
 */
export async function exportCut(desk, format) {
  const job = await whenSaved(desk, "Exporting", () => post(`${desk.setup.url}export/`, { format }));
  if (!job?.download_url) return;
  download(job);
  const { missing } = job.result;
  if (missing.length) toast(`Left out, for want of a usable drawing: ${missing.join(", ")}.`, "error");
}

/**
 * @param {Desk} desk
 * @param {File[]} files
 */
export async function addFiles(desk, files) {
  const { cut } = desk.setup;
  const job = await whenSaved(desk, "Adding the files", (onSent) => sendFiles(files, { cut }, onSent));
  if (!job) return;
  desk.cut.remember(job.result.changes);
  if (!job.result.changes.length) toast("Those files changed nothing in the cut.");
  await desk.cut.act({ type: "draw" });
  find("#notes", HTMLDetailsElement).open = true;
}

/**
 * @param {Desk} desk
 * @param {string} key
 * @param {File} file
 */
export function retake(desk, key, file) {
  const was = desk.layer?.keys[key].picture;
  return whenSaved(desk, `Reading ${file.name}`, async (onSent) => {
    const { id } = await uploadPicture(file, onSent);
    if (await desk.cut.act({ type: "retake", key, was, picture: id })) desk.drawChanged();
    return null;
  });
}
