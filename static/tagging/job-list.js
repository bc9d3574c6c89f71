// The tagging jobs that are running, and the outcome of those that this tab has seen run.

import { find, make } from "../js/dom.js";
import { JobRow } from "../js/job-row.js";
import { hasEnded } from "../js/jobs.js";
import { ReconnectingSocket } from "../js/socket.js";
import { toastError } from "../js/toast.js";
import { counted } from "../js/words.js";
import { refresh } from "../js/refresh.js";

/** @import { JobState } from "../js/jobs.js" */
import { projectId } from "../js/project.js";

const KEY = `tagging-jobs-${projectId}`;

/** @param {Element} list Also fires "job" on the document, with each new state. */
export function showJobs(list) {
  /** @type {Set<number>} */
  const watched = new Set(JSON.parse(sessionStorage.getItem(KEY) ?? "[]"));
  /** @type {Map<number, JobRow>} */
  const rows = new Map();
  let first = true;
  const remember = () => sessionStorage.setItem(KEY, JSON.stringify([...watched]));

  /** @param {JobState} job */
  function show(job) {
    const before = rows.get(job.id);
    if (hasEnded(job) && first && !watched.has(job.id)) return;
    watched.add(job.id);
    const row = before?.element.dataset.state === job.state ? before : rowFor(job);
    if (before && before !== row) before.element.replaceWith(row.element);
    else if (!before) list.prepend(row.element);
    rows.set(job.id, row);
    row.show(job, job.result.summary ?? job.title);
    // A success is said once. A failure or a skipped file stays until it is closed.
    if (job.state === "done" && !job.result.skipped) watched.delete(job.id);
    if (hasEnded(job) && before !== row) refresh().catch(toastError);
    document.dispatchEvent(new CustomEvent("job", { detail: job }));
  }

  /** @param {JobState} job */
  function rowFor(job) {
    const row = new JobRow(job.id);
    if (!hasEnded(job)) return row;
    row.element.querySelector("[data-action=retry]")?.replaceChildren("Resume");
    if (job.result.skipped) {
      const lines = job.result.problems.map((/** @type {string} */ line) => make("p", { className: "muted" }, line));
      const summary = make("summary", { className: "error" }, `${counted(job.result.skipped, "file")} skipped`);
      find(".grow", HTMLElement, row.element).append(
        make("details", { className: "small scrolling", open: lines.length <= 5 }, summary, ...lines),
      );
    }
    const close = () => {
      row.element.remove();
      rows.delete(job.id);
      watched.delete(job.id);
      remember();
    };
    find(".actions", HTMLElement, row.element).append(
      make("button", { className: "button quiet", onclick: close }, "Close"),
    );
    return row;
  }

  new ReconnectingSocket(`/ws/projects/${projectId}/jobs/`, {
    /** @param {{ jobs: JobState[] }} message */
    onMessage({ jobs }) {
      for (const job of jobs.toReversed()) {
        if (job.kind.startsWith("tagging.") && job.kind !== "tagging.export") show(job);
      }
      remember();
      first = false;
    },
    onOpen() {
      first = true;
    },
  });
}
