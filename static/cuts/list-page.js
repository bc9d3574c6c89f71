// Start a cut from whatever is dropped on the page.

import { find } from "../js/dom.js";
import { dropZone } from "../js/dropzone.js";
import { messageOf, toast } from "../js/toast.js";
import { working } from "../js/work.js";
import { sendFiles } from "./upload.js";

const problem = find("#cut-problem", HTMLElement);
let busy = false;

/** @param {File[]} files */
async function start(files) {
  const count = find("#count", HTMLInputElement);
  if (busy) return toast("Wait for the cut that is being read.");
  if (!count.reportValidity()) return;
  [problem.hidden, busy] = [true, true];
  const timing = { count: count.valueAsNumber, step: Number(find("#step", HTMLSelectElement).value) };
  const job = await working(
    "Reading the cut",
    (report) => sendFiles(files, timing, report),
    (error) => ([problem.textContent, problem.hidden] = [messageOf(error), false]),
  );
  busy = false;
  if (job) location.assign(job.result.url);
}

dropZone(document.body, start);
for (const chooser of document.querySelectorAll("label.button")) dropZone(/** @type {HTMLElement} */ (chooser), start);
