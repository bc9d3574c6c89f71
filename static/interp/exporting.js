import { find } from "../js/dom.js";
import { post } from "../js/http.js";
import { controlJob, describeProgress, showProgress, watchJob } from "../js/jobs.js";
import { toastError } from "../js/toast.js";

/** @import { Editor } from "./editor.js" */

const SAVE_POLL_MS = 30;

/**
 * Export as a job, show its progress, and download its file.
 * @param {Editor} editor
 * @param {"zip" | "gif" | "webp"} format
 */
export async function exportSpan({ setup, span }, format) {
  const row = find("div", HTMLElement, document.importNode(find("#export-row", HTMLTemplateElement).content, true));
  const cancel = find("button", HTMLButtonElement, row);
  find("#exports", HTMLElement).append(row);
  try {
    // The export must hold the edit that was made a moment ago.
    while (span.unsaved) {
      if (span.link !== "open") throw new Error("The studio cannot be reached, so the last edits are not saved yet.");
      await new Promise((resolve) => setTimeout(resolve, SAVE_POLL_MS));
    }
    const form = new FormData();
    form.set("format", format);
    const { id } = await post(setup.export, form);
    cancel.hidden = !setup.canEdit;
    cancel.addEventListener("click", () => controlJob(setup.project, id, "cancel").catch(toastError));
    const job = await watchJob(setup.project, id, (now) => {
      find("span", HTMLElement, row).textContent = describeProgress(now);
      showProgress(find("progress", HTMLProgressElement, row), now);
    });
    if (job.state === "failed") throw new Error(job.error);
    if (job.download_url) Object.assign(document.createElement("a"), { href: job.download_url, download: "" }).click();
  } catch (error) {
    toastError(error);
  } finally {
    row.remove();
  }
}
