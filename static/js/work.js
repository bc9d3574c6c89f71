// Uploads and jobs that a canvas page waits for. The page includes work.html.

import { find } from "./dom.js";
import { controlJob, describeProgress, showProgress, watchJob } from "./jobs.js";
import { toastError } from "./toast.js";

/** @import { JobState } from "./jobs.js" */

/**
 * Show a piece of work over the stage while it lasts.
 * @param {{ project: number, canEdit: boolean }} setup
 * @param {string} title
 * @param {(onSent: (share: number) => void) => Promise<JobState | null>} start Gives the job to follow, if any.
 * @returns {Promise<JobState | null>} The job, if it was done.
 */
export async function working(setup, title, start) {
  const row = find("div", HTMLElement, document.importNode(find("#work-row", HTMLTemplateElement).content, true));
  const [label, bar] = [find("span", HTMLElement, row), find("progress", HTMLProgressElement, row)];
  const cancel = find("button", HTMLButtonElement, row);
  label.textContent = title;
  find("#work", HTMLElement).append(row);
  try {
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

/** @param {JobState | null} job */
export function download(job) {
  if (job?.download_url) Object.assign(document.createElement("a"), { href: job.download_url, download: "" }).click();
}
