import { post } from "./http.js";
import { projectId } from "./project.js";
import { ReconnectingSocket } from "./socket.js";

/**
 * @typedef {object} JobState
 * @property {number} id
 * @property {string} kind
 * @property {string} title
 * @property {"queued" | "running" | "done" | "failed" | "cancelled"} state
 * @property {number} done
 * @property {number} total Zero until the job first reports.
 * @property {string} note
 * @property {number | null} seconds_left
 * @property {any} result
 * @property {string} error
 * @property {string | null} download_url
 * @property {string | null} user
 * @property {string} created
 */

/** @param {JobState} job */
export function hasEnded(job) {
  return job.state !== "queued" && job.state !== "running";
}

/**
 * Follow a job to its end, through dropped connections and restarts of the studio.
 * @param {number} jobId
 * @param {(job: JobState) => void} [onChange]
 * @returns {Promise<JobState>} Done, failed or cancelled. Rejects only if the job can no longer be seen.
 */
export function watchJob(jobId, onChange) {
  return new Promise((resolve, reject) => {
    const socket = new ReconnectingSocket(`/ws/projects/${projectId}/jobs/${jobId}/`, {
      onMessage({ jobs: [job] }) {
        if (hasEnded(job)) {
          socket.close();
          resolve(job);
        }
        onChange?.(job);
      },
      onClose(link) {
        if (link !== "offline") reject(new Error("This job is no longer available to you."));
      },
    });
  });
}

/**
 * @param {number} jobId
 * @param {"cancel" | "retry"} action
 * @returns {Promise<JobState>}
 */
export function controlJob(jobId, action) {
  return post(`/projects/${projectId}/jobs/${jobId}/${action}/`);
}

/**
 * A line such as "Drawing frames · about 20 s left".
 * @param {JobState} job
 */
export function describeProgress(job) {
  if (hasEnded(job)) return "";
  if (job.state === "queued") return job.note || "Waiting for a worker";
  const seconds = job.seconds_left;
  if (seconds === null) return job.note;
  const left = seconds < 90 ? `${Math.max(1, Math.round(seconds))} s` : `${Math.round(seconds / 60)} min`;
  return [job.note, `about ${left} left`].filter(Boolean).join(" · ");
}

/**
 * @param {HTMLProgressElement} bar
 * @param {JobState} job
 */
export function showProgress(bar, job) {
  if (job.total > 0) bar.value = job.done / job.total;
  else bar.removeAttribute("value");
}
