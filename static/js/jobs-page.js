import { find } from "./dom.js";
import { JobRow } from "./job-row.js";
import { projectId } from "./project.js";
import { refresh } from "./refresh.js";
import { ReconnectingSocket } from "./socket.js";

/** @import { JobState } from "./jobs.js" */

const offline = find("#offline", HTMLElement);
const dates = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" });

/** @type {Map<number, JobRow>} */
const rows = new Map();

new ReconnectingSocket(`/ws/projects/${projectId}/jobs/`, {
  /** @param {{jobs: JobState[]}} message Newest first. */
  onMessage({ jobs }) {
    for (const job of jobs.reverse()) {
      (rows.get(job.id) ?? addRow(job.id)).show(job, job.title, job.user, dates.format(new Date(job.created)));
    }
    find("#no-jobs", HTMLElement).hidden = rows.size > 0;
    offline.hidden = true;
  },
  onClose: (link) => (offline.hidden = link !== "offline"),
});

// A page that is out of sight, or out of touch, tries again at the next turn.
setInterval(() => document.hidden || refresh("#workers").catch(() => {}), 3000);

/** @param {number} jobId */
function addRow(jobId) {
  const row = new JobRow(jobId);
  rows.set(jobId, row);
  find("#jobs", HTMLElement).prepend(row.element);
  return row;
}
