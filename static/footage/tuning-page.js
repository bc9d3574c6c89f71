import { Curves } from "../js/curves.js";
import { find } from "../js/dom.js";
import { JobRow } from "../js/job-row.js";
import { projectId } from "../js/project.js";
import { ReconnectingSocket } from "../js/socket.js";
import { Flipper } from "./flipper.js";

/**
 * @typedef {object} Report `Report` in interp/film/report.py
 * @property {Record<string, number>} counts
 * @property {Record<string, number>[]} losses
 * @property {Record<string, number>[]} checks
 * @property {number} samples
 */

const REFRESH_MS = 1500;
const NOTICEABLE = 0.02;
const TITLES = {
  queued: "Not started yet",
  running: "Training",
  done: "Finished",
  cancelled: "Stopped. It will go on from where it was.",
  failed: "It could not go on",
};

const root = find("#tuning", HTMLElement);
const { job: jobId, url } = root.dataset;
const row = new JobRow(Number(jobId), root);

const losses = new Curves(find("#losses", HTMLElement), {
  names: { l1: "L1", perceptual: "Perceptual", gram: "Gram", flow: "Flow" },
  scale: "log",
});
const checks = new Curves(find("#checks", HTMLElement), {
  names: { line: "Line distance, px", l1: "L1" },
  scale: "relative",
});
/** @type {Flipper[]} */
const flippers = [];
let sampledStep = -1;

if (jobId) {
  new ReconnectingSocket(`/ws/projects/${projectId}/jobs/${jobId}/`, { onMessage: ({ jobs: [job] }) => showJob(job) });
}
refresh();
setInterval(() => row.element.dataset.state === "running" && !document.hidden && refresh(), REFRESH_MS);

/** @param {import("../js/jobs.js").JobState} job */
function showJob(job) {
  // The finished page offers the new model.
  if (job.state === "done" && row.element.dataset.state !== "done") return location.reload();
  if (job.state !== row.element.dataset.state) refresh();
  row.show(job, TITLES[job.state]);
}

async function refresh() {
  // While the studio restarts, the page keeps what it has.
  /** @type {Report | null} */
  const report = await fetch(`${url}report/`)
    .then((response) => response.json())
    .catch(() => null);
  if (!report) return;
  const { triplets, shots, held_shots: held, holds, cuts, uneven } = report.counts;
  const counts = find("#counts", HTMLElement);
  counts.hidden = !triplets;
  counts.textContent =
    `${triplets} triplets from ${shots} shots, with ${held} held aside. ` +
    `Left out: ${holds} holds, ${cuts} cuts and ${uneven} unevenly timed drawings.`;
  losses.show(report.losses);
  checks.show(report.checks);
  if (report.samples) showSamples(report);
}

/** @param {Report} report */
function showSamples({ samples, checks: [before, ...later] }) {
  const after = later.at(-1) ?? before;
  if (after.step === sampledStep) return;
  sampledStep = after.step;
  find("#samples", HTMLElement).hidden = false;
  const change = after.line / before.line - 1;
  const verdict = Math.abs(change) > NOTICEABLE ? (change < 0 ? "better" : "worse") : "about the same";
  find("#verdict", HTMLElement).textContent = later.length
    ? `Its lines were ${before.line.toFixed(2)} px from the true drawing’s, and after ${after.step} steps are ` +
      `${after.line.toFixed(2)} px: ${verdict}. Flip with ← and →, and trust your eye.`
    : "Training has not been checked yet.";
  while (flippers.length < samples) {
    const copy = document.importNode(find("#sample", HTMLTemplateElement).content, true);
    flippers.push(new Flipper(find(".flipper", HTMLElement, copy)));
    find(".samples", HTMLElement).append(copy);
  }
  flippers.forEach((flipper, number) =>
    flipper.load((view) => `${url}samples/${number}/${view}.png?step=${after.step}`),
  );
}
