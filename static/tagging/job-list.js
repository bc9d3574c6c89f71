// The tagging jobs that are running, and the outcome of those that this tab has seen run.

import { make } from "../js/dom.js";
import { controlJob, describeProgress, hasEnded, showProgress } from "../js/jobs.js";
import { ReconnectingSocket } from "../js/socket.js";
import { toastError } from "../js/toast.js";
import { counted } from "../js/words.js";
import { refresh } from "../js/refresh.js";
import { canEdit, projectId } from "./project.js";

/** @import { JobState } from "../js/jobs.js" */

const KEY = `tagging-jobs-${projectId}`;

/** @param {Element} list Also fires "job" on the document, with each new state. */
export function showJobs(list) {
  /** @type {Set<number>} */
  const watched = new Set(JSON.parse(sessionStorage.getItem(KEY) ?? "[]"));
  /** @type {Map<number, HTMLElement>} */
  const rows = new Map();
  let first = true;
  const remember = () => sessionStorage.setItem(KEY, JSON.stringify([...watched]));

  /** @param {JobState} job */
  function show(job) {
    const before = rows.get(job.id);
    if (hasEnded(job) && first && !watched.has(job.id)) return;
    watched.add(job.id);
    const row = before?.dataset.state === job.state ? before : rowFor(job);
    if (before && before !== row) before.replaceWith(row);
    else if (!before) list.prepend(row);
    rows.set(job.id, row);
    const bar = row.querySelector("progress");
    if (bar) {
      showProgress(bar, job);
      row.querySelector(".small")?.replaceChildren(describeProgress(job));
    }
    // A success is said once. A failure, a skipped file or a download stays until it is closed.
    if (job.state === "done" && !job.download_url && !job.result.skipped) watched.delete(job.id);
    if (hasEnded(job) && before !== row) refresh().catch(toastError);
    document.dispatchEvent(new CustomEvent("job", { detail: job }));
  }

  /** @param {JobState} job */
  function rowFor(job) {
    /** @type {(label: string, onclick: () => void) => HTMLElement} */
    const button = (label, onclick) => make("button", { className: "button", onclick }, label);
    /** @type {(label: string, action: "cancel" | "retry") => HTMLElement[]} */
    const control = (label, action) =>
      canEdit ? [button(label, () => controlJob(projectId, job.id, action).catch(toastError))] : [];
    const text = make("div", { className: "grow" }, make("p", {}, job.result.summary ?? job.title));
    const row = make("li", {}, text);
    row.dataset.state = job.state;
    if (!hasEnded(job)) {
      text.append(make("p", { className: "muted small" }), make("progress", { ariaLabel: job.title }));
      row.append(...control("Cancel", "cancel"));
      return row;
    }
    if (job.state !== "done") {
      text.append(make("p", { className: `small ${job.error ? "error" : "muted"}` }, job.error || "Cancelled"));
      row.append(...control(job.kind === "tagging.export" ? "Try again" : "Resume", "retry"));
    }
    if (job.result.skipped) {
      const lines = job.result.problems.map((/** @type {string} */ line) => make("p", { className: "muted" }, line));
      const summary = make("summary", { className: "error" }, `${counted(job.result.skipped, "file")} skipped`);
      text.append(make("details", { className: "small scrolling", open: lines.length <= 5 }, summary, ...lines));
    }
    if (job.download_url) row.append(make("a", { className: "button primary", href: job.download_url }, "Download"));
    const close = () => {
      row.remove();
      rows.delete(job.id);
      watched.delete(job.id);
      remember();
    };
    row.append(make("button", { className: "button quiet", onclick: close }, "Close"));
    return row;
  }

  new ReconnectingSocket(`/ws/projects/${projectId}/jobs/`, {
    /** @param {{ jobs: JobState[] }} message */
    onMessage({ jobs }) {
      for (const job of jobs.toReversed()) {
        if (job.kind.startsWith("tagging.")) show(job);
      }
      remember();
      first = false;
    },
    onOpen() {
      first = true;
    },
  });
}
