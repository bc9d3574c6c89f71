// Uploads and jobs that a page waits for.

import { find, make, write } from "./dom.js";
import { controlJob, describeProgress, showProgress, watchJob } from "./jobs.js";
import { canEdit } from "./project.js";
import { toastError } from "./toast.js";

/** @import { JobState } from "./jobs.js" */
/** @typedef {(share: number, note?: string) => void} Report */

/**
 * Show a piece of work in a corner of the page while it lasts.
 * @param {string} title
 * @param {(report: Report) => Promise<{ id: number } | null | void>} start Gives the job to follow, if any.
 * @param {(error: unknown) => void} [onError]
 * @returns {Promise<JobState | null>} The job, if it was done.
 */
export async function working(title, start, onError = toastError) {
  // A screen reader is told the title, and not every step.
  const note = make("p", { className: "muted small", ariaLive: "off" });
  const bar = make("progress", { ariaLabel: title, ariaLive: "off" });
  const cancel = make("button", { className: "button quiet", hidden: true }, "Cancel");
  const text = make("div", { className: "grow" }, make("p", {}, title), note, bar);
  const row = find("#work", HTMLElement).appendChild(make("div", { className: "row" }, text, cancel));
  try {
    const started = await start((share, words = "") => {
      bar.value = share;
      write(note, words);
    });
    if (!started) return null;
    cancel.hidden = !canEdit;
    cancel.addEventListener("click", () => controlJob(started.id, "cancel").catch(toastError));
    const job = await watchJob(started.id, (now) => {
      write(note, describeProgress(now));
      showProgress(bar, now);
    });
    if (job.state === "failed") throw new Error(job.error);
    return job.state === "done" ? job : null;
  } catch (error) {
    onError(error);
    return null;
  } finally {
    row.remove();
  }
}

/** @param {JobState | null} job */
export function download(job) {
  if (job?.download_url) make("a", { href: job.download_url, download: "" }).click();
}
