import { find } from "../js/dom.js";
import { dropZone, pathOf } from "../js/dropzone.js";
import { post } from "../js/http.js";
import { describeProgress, showProgress, watchJob } from "../js/jobs.js";
import { messageOf, toast, toastError } from "../js/toast.js";
import { Flipper } from "./flipper.js";

const MOST_ERRORS = 5;
const CLUTTER = /(^|\/)(\.|(thumbs\.db|desktop\.ini)$)/i;
const projectId = find("#film", HTMLElement).dataset.project ?? "";

/**
 * Set up a part of the page, if this person has it.
 * @param {string} id
 * @param {(element: HTMLElement, url: string) => void} setUp
 */
function withPart(id, setUp) {
  const element = document.getElementById(id);
  if (element) setUp(element, element.dataset.url ?? "");
}

/** @param {File} file */
function formOf(file) {
  const form = new FormData();
  form.append("file", file);
  form.append("path", pathOf(file));
  return form;
}

withPart("trial", (element, url) => {
  const flipper = new Flipper(element);
  const [span, time] = ["#trial-span", "#trial-time"].map((id) => find(id, HTMLSelectElement));
  const load = () => flipper.load((view) => `${url}${span.value}/${view}/${time.value}.png`);
  for (const select of [span, time]) select.addEventListener("change", load);
  load();
});

withPart("model-drop", (element, url) =>
  dropZone(element, ([file]) => {
    toast(`Checking ${file.name}…`);
    post(url, formOf(file)).then(() => location.reload(), toastError);
  }),
);

withPart("public", (row, url) => {
  const [note, error] = ["note", "error"].map((name) => find(`[data-part=${name}]`, HTMLElement, row));
  const [button, bar] = [find("button", HTMLButtonElement, row), find("progress", HTMLProgressElement, row)];
  const about = note.textContent;

  /** @param {Promise<{id: number}> | {id: number}} started */
  async function follow(started) {
    [button.disabled, bar.hidden, error.textContent] = [true, false, ""];
    try {
      const ended = await watchJob(projectId, (await started).id, (job) => {
        note.textContent = describeProgress(job);
        showProgress(bar, job);
      });
      if (ended.state === "done") return location.reload();
      error.textContent = ended.error;
    } catch (failure) {
      error.textContent = messageOf(failure);
    }
    [button.disabled, bar.hidden, note.textContent] = [false, true, about];
  }

  button.addEventListener("click", () => follow(post(url)));
  if (row.dataset.job) follow({ id: Number(row.dataset.job) });
});

withPart("footage-drop", (zone, url) => {
  const [uploading, errors] = ["#uploading", "#upload-errors"].map((id) => find(id, HTMLElement));
  const [label, bar] = [find("label", HTMLElement, uploading), find("progress", HTMLProgressElement, uploading)];

  /** @param {File[]} files */
  async function upload(files) {
    /** @type {string[]} */
    const refusals = [];
    [uploading.hidden, errors.hidden] = [false, true];
    for (const [index, file] of files.entries()) {
      label.textContent = `Uploading ${pathOf(file)} (${index + 1} of ${files.length})`;
      await post(url, formOf(file), (fraction) => (bar.value = (index + fraction) / files.length)).catch((error) => {
        const message = messageOf(error);
        refusals.push(message.includes(file.name) ? message : `${file.name}: ${message}`);
      });
    }
    const more = refusals.splice(MOST_ERRORS).length;
    if (more) refusals.push(`${more} more files were left out.`);
    errors.replaceChildren(
      ...refusals.map((text) => Object.assign(document.createElement("p"), { textContent: text })),
    );
    [uploading.hidden, errors.hidden] = [true, !refusals.length];
    // Reloading the page would lose the list of refused files.
    const fresh = new DOMParser().parseFromString(await (await fetch(location.href)).text(), "text/html");
    find("#footage", HTMLElement).replaceWith(find("#footage", HTMLElement, fresh));
  }

  // Files dropped during an upload wait their turn.
  let queue = Promise.resolve();
  dropZone(zone, (files) => {
    queue = queue.then(() => upload(files.filter((file) => !CLUTTER.test(pathOf(file))))).catch(toastError);
  });
});
