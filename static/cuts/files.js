// Files into and out of the open cut.

import { find } from "../js/dom.js";
import { post } from "../js/http.js";
import { controlJob, describeProgress, showProgress, watchJob } from "../js/jobs.js";
import { uploadPicture } from "../js/pictures.js";
import { toast, toastError } from "../js/toast.js";
import { sendFiles } from "./upload.js";

/** @import { JobState } from "../js/jobs.js" */
/** @import { Desk } from "./desk.js" */

/**
 * Show a piece of work over the stage while it lasts.
 * @param {Desk} desk
 * @param {string} title
 * @param {(onSent: (share: number) => void) => Promise<JobState | null>} start Gives the job to follow, if any.
 * @returns {Promise<JobState | null>} The job, if it was done.
 */
async function working({ setup, cut }, title, start) {
  const row = find("div", HTMLElement, document.importNode(find("#work-row", HTMLTemplateElement).content, true));
  const [label, bar] = [find("span", HTMLElement, row), find("progress", HTMLProgressElement, row)];
  const cancel = find("button", HTMLButtonElement, row);
  label.textContent = title;
  find("#work", HTMLElement).append(row);
  try {
    await cut.settled();
    const started = await start((share) => (bar.value = share));
    if (!started) return null;
    cancel.hidden = !setup.canEdit;
    cancel.addEventListener("click", () => controlJob(setup.project, started.id, "cancel").catch(toastError));
    const job = await watchJob(setup.project, started.id, (now) => {
      label.textContent = describeProgress(now) || title;
      showProgress(bar, now);
    });
    if (job.state === "failed") throw new Error(job.error);
    return job.state === "done" ? job : null;
  } catch (error) {
    toastError(error);
    return null;
  } finally {
    row.remove();
  }
}

/**
 * @param {Desk} desk
 * @param {string} format
 */
export async function exportCut(desk, format) {
  const job = await working(desk, "Exporting", () => post(`${desk.setup.url}export/`, { format }));
  if (!job?.download_url) return;
  Object.assign(document.createElement("a"), { href: job.download_url, download: "" }).click();
  const { missing } = job.result;
  if (missing.length) toast(`Left out, for want of a usable drawing: ${missing.join(", ")}.`, "error");
}

/**
 * @param {Desk} desk
 * @param {File[]} files
 */
export async function addFiles(desk, files) {
  const { project, cut } = desk.setup;
  const job = await working(desk, "Sending the files", (onSent) => sendFiles(project, files, { cut }, onSent));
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
  return working(desk, `Reading ${file.name}`, async (onSent) => {
    const { id } = await uploadPicture(desk.setup.project, file, onSent);
    if (await desk.cut.act({ type: "retake", key, was, picture: id })) desk.drawChanged();
    return null;
  });
}
