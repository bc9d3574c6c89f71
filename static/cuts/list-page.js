// Start a cut from whatever is dropped on the page.

import { find } from "../js/dom.js";
import { dropZone } from "../js/dropzone.js";
import { describeProgress, showProgress, watchJob } from "../js/jobs.js";
import { messageOf, toast } from "../js/toast.js";
import { sendFiles } from "./upload.js";

const project = String(find("#new-cut", HTMLElement).dataset.project);
const problem = find("#cut-problem", HTMLElement);
const working = find("#cut-working", HTMLElement);
const [label, bar] = [find("span", HTMLElement, working), find("progress", HTMLProgressElement, working)];

/** @param {File[]} files */
async function start(files) {
  const count = find("#count", HTMLInputElement);
  if (!working.hidden) return toast("Wait for the cut that is being read.");
  if (!count.reportValidity()) return;
  [problem.hidden, working.hidden, label.textContent] = [true, false, "Sending the files"];
  try {
    const timing = { count: count.valueAsNumber, step: Number(find("#step", HTMLSelectElement).value) };
    const { id } = await sendFiles(project, files, timing, (share) => (bar.value = share));
    const job = await watchJob(project, id, (now) => {
      label.textContent = describeProgress(now) || "Reading the files";
      showProgress(bar, now);
    });
    if (job.state !== "done") throw new Error(job.error || "The import was cancelled.");
    location.assign(job.result.url);
  } catch (error) {
    [problem.textContent, problem.hidden] = [messageOf(error), false];
  } finally {
    working.hidden = true;
  }
}

dropZone(document.body, start);
for (const chooser of document.querySelectorAll("label.button")) dropZone(/** @type {HTMLElement} */ (chooser), start);
