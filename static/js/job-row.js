import { find, write } from "./dom.js";
import { controlJob, describeProgress, hasEnded, showProgress } from "./jobs.js";
import { toastError } from "./toast.js";

/** @import { JobState } from "./jobs.js" */

/** A job in a list, as jobs/row.html lays it out. */
export class JobRow {
  /**
   * @param {number} jobId
   * @param {ParentNode} [root] Where the row is, if it is not to be made from the page's template.
   */
  constructor(jobId, root = document.importNode(find("#job", HTMLTemplateElement).content, true)) {
    this.element = find(".job", HTMLElement, root);
    this.buttons = [...this.element.querySelectorAll("button")];
    for (const button of this.buttons) {
      const action = button.dataset.action === "cancel" ? "cancel" : "retry";
      button.addEventListener("click", () => controlJob(jobId, action).catch(toastError));
    }
  }

  /**
   * @param {JobState} job
   * @param {string} title
   * @param {(string | null)[]} facts Shown before its progress.
   */
  show(job, title, ...facts) {
    const { element } = this;
    const part = (/** @type {string} */ name) => find(`[data-part=${name}]`, HTMLElement, element);
    const expired = job.state === "done" && job.kind.endsWith(".export") && !job.download_url;
    const details = [...facts, describeProgress(job), expired && "Its download has expired. Export it again."];
    element.dataset.state = job.state;
    write(find(".job-state", HTMLElement, element), job.state);
    write(part("title"), title);
    write(part("details"), details.filter(Boolean).join(" · "));
    write(part("error"), job.error);

    const bar = find("progress", HTMLProgressElement, element);
    bar.hidden = job.state !== "running";
    showProgress(bar, job);

    part("download").hidden = !job.download_url;
    if (job.download_url) part("download").setAttribute("href", job.download_url);
    for (const button of this.buttons) {
      button.hidden = job.state === "done" || hasEnded(job) === (button.dataset.action === "cancel");
    }
  }
}
