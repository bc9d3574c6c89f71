import { find } from "./dom.js";
import { controlJob, describeProgress, hasEnded, showProgress } from "./jobs.js";
import { refresh } from "./refresh.js";
import { ReconnectingSocket } from "./socket.js";
import { toastError } from "./toast.js";

/** @typedef {import("./jobs.js").JobState} JobState */

const list = find("#jobs", HTMLElement);
const offline = find("#offline", HTMLElement);
const projectId = list.dataset.project ?? "";
const dates = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/** @type {Map<number, HTMLElement>} */
const rows = new Map();

new ReconnectingSocket(`/ws/projects/${projectId}/jobs/`, {
  /** @param {{jobs: JobState[]}} message Newest first. */
  onMessage({ jobs }) {
    for (const job of jobs.reverse()) show(job, rows.get(job.id) ?? addRow(job.id));
    find("#no-jobs", HTMLElement).hidden = rows.size > 0;
    offline.hidden = true;
  },
  onClose(final) {
    if (final) location.reload();
    offline.hidden = false;
  },
});

// A page that is out of sight, or out of touch, tries again at the next turn.
setInterval(() => document.hidden || refresh("#workers").catch(() => {}), 3000);

/** @param {number} jobId */
function addRow(jobId) {
  const row = find(".job", HTMLElement, document.importNode(find("#job", HTMLTemplateElement).content, true));
  for (const button of row.querySelectorAll("button")) {
    const action = button.dataset.action === "cancel" ? "cancel" : "retry";
    button.addEventListener("click", () => controlJob(projectId, jobId, action).catch(toastError));
  }
  rows.set(jobId, row);
  list.prepend(row);
  return row;
}

/**
 * @param {JobState} job
 * @param {HTMLElement} row
 */
function show(job, row) {
  /** @param {string} name */
  const part = (name) => find(`[data-part=${name}]`, HTMLElement, row);
  row.dataset.state = job.state;
  find(".job-state", HTMLElement, row).textContent = job.state;
  part("title").textContent = job.title;
  const details = [job.user, dates.format(new Date(job.created)), describeProgress(job)];
  part("details").textContent = details.filter(Boolean).join(" · ");
  part("error").textContent = job.error;

  const bar = find("progress", HTMLProgressElement, row);
  bar.hidden = job.state !== "running";
  showProgress(bar, job);

  part("download").hidden = !job.download_url;
  if (job.download_url) part("download").setAttribute("href", job.download_url);
  for (const button of row.querySelectorAll("button")) {
    button.hidden = job.state === "done" || hasEnded(job) === (button.dataset.action === "cancel");
  }
}
