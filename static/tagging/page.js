// What every tagging page does: buttons and forms that post, completion, sorting, folding, and the list of jobs.

import { toast, toastError } from "../js/toast.js";
import { complete } from "./completion.js";
import { showJobs } from "./job-list.js";
import { refresh } from "../js/refresh.js";
import { ask, fieldsOf, send } from "./project.js";

/**
 * @param {HTMLElement} source Has data-posts, and perhaps data-asks, data-says or data-goes.
 * @param {object} body
 */
async function submit(source, body) {
  const { posts = "", asks, says, goes } = source.dataset;
  const [question, ...rest] = asks?.split(/(?<=\?) /) ?? [];
  if (source.ariaBusy || (asks && !(await ask(question, source.textContent?.replace("…", "").trim() ?? "", ...rest))))
    return;
  source.ariaBusy = "true";
  try {
    const answer = await send(posts, body);
    source.closest("dialog")?.close();
    if (says) toast(says);
    if (answer.kept) toast(`${answer.kept.toLocaleString("en")} of its decisions had been changed since, and stay.`);
    if (goes) history.replaceState(null, "", goes);
    await refresh();
  } finally {
    source.ariaBusy = null;
  }
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!(form instanceof HTMLFormElement) || !form.dataset.posts) return;
  event.preventDefault();
  submit(form, fieldsOf(form, event.submitter)).catch(toastError);
});

document.addEventListener("click", ({ target }) => {
  if (!(target instanceof HTMLElement)) return;
  const button = target.closest("button[data-posts]");
  if (button instanceof HTMLElement) submit(button, {}).catch(toastError);
  const heading = target.closest("[data-sorts] thead th");
  if (heading instanceof HTMLTableCellElement) sortBy(heading);
  if (target.matches(".clusters .twisty")) fold(target);
});

/** @param {HTMLTableCellElement} heading */
function sortBy(heading) {
  const body = heading.closest("table")?.tBodies[0];
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of heading.parentElement?.children ?? []) other.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  const text = (/** @type {HTMLTableRowElement} */ row) => row.cells[heading.cellIndex].textContent ?? "";
  body?.append(...[...body.rows].sort((a, b) => sign * text(a).localeCompare(text(b), "en", { numeric: true })));
}

/** @param {HTMLElement} twisty */
function fold(twisty) {
  twisty.ariaExpanded = String(twisty.ariaExpanded !== "true");
  const closed = new Set();
  for (const row of document.querySelectorAll("li")) {
    if (!row.dataset.node) continue;
    row.hidden = closed.has(row.dataset.parent);
    if (row.hidden || row.querySelector("[aria-expanded=false]")) closed.add(row.dataset.node);
  }
}

for (const input of document.querySelectorAll("input")) {
  const how = input.dataset.completes;
  if (how) complete(input, { byWord: how === "word", onPick: () => how === "submit" && input.form?.requestSubmit() });
}

const jobs = document.querySelector("#tag-jobs");
if (jobs) showJobs(jobs);
