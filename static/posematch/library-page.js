import { find, make } from "../js/dom.js";
import { dropZone } from "../js/dropzone.js";
import { describeProgress, showProgress, watchJob } from "../js/jobs.js";
import { toastError } from "../js/toast.js";
import { counted } from "../js/words.js";
import { cardElement } from "./cards.js";
import { importFiles } from "./importing.js";
import { ask, setup } from "./setup.js";

/** @import { Card } from "./types.js" */

/** @typedef {{ said: string, problems: string[], pictures?: number[] }} News What the next load of this page tells. */

const NEWS = `news:${setup.root}`;
const [working, label, bar] = [
  find("#working", HTMLElement),
  find("#working label", HTMLElement),
  find("#working progress", HTMLProgressElement),
];
/** @type {number[] | null} The pictures to propose for, if not all that are listed. */
let chosen = null;

find("#cards", HTMLElement).append(
  ...setup.cards.map((/** @type {Card} */ card) => cardElement(card, { listing: setup.listing })),
);
tell(JSON.parse(sessionStorage.getItem(NEWS) ?? "null"));
sessionStorage.removeItem(NEWS);

for (const button of document.querySelectorAll("button")) {
  const { format, change } = button.dataset;
  if (format)
    button.onclick = () =>
      work(
        async () => (location.href = (await follow(`export/?${setup.listing}`, { choice: format })).download_url ?? ""),
      );
  if (change) button.onclick = () => work(() => changeAll(change));
  if ("sample" in button.dataset) button.onclick = () => work(drawSample);
  if (button.dataset.opens === "proposing") button.onclick = () => (chosen = null);
}
if (setup.drawSample) work(drawSample);
if (setup.canEdit) {
  for (const zone of ["main", "#choose-files", "#choose-folder"])
    dropZone(find(zone, HTMLElement), (files) => work(() => bringIn(files)));
  const form = find("#proposing form", HTMLFormElement);
  form.onsubmit = () => work(() => proposeAll(new FormData(form)));
}

/** @param {() => Promise<unknown>} task */
async function work(task) {
  label.textContent = "Working";
  bar.removeAttribute("value");
  working.hidden = false;
  await task().catch(toastError);
  working.hidden = true;
}

/**
 * Start a job and show it to its end.
 * @param {string} action
 * @param {object} [body]
 */
async function follow(action, body) {
  const job = await watchJob(setup.project, (await ask(action, body)).job, (state) => {
    label.textContent = describeProgress(state);
    showProgress(bar, state);
  });
  if (job.state !== "done") throw new Error(job.error || "The job was cancelled.");
  return job;
}

/**
 * @param {News} news
 * @param {string} query
 */
function reload(news, query = setup.listing) {
  sessionStorage.setItem(NEWS, JSON.stringify(news));
  location.href = `${setup.root}?${query}`;
}

/** @param {News | null} news */
function tell(news) {
  if (!news) return;
  const notices = find("#notices", HTMLElement);
  const said = make("div", { className: "notice row" }, make("p", { className: "grow" }, news.said));
  if (news.pictures?.length) {
    const onclick = () => ((chosen = news.pictures ?? null), find("#proposing", HTMLDialogElement).showModal());
    said.append(make("button", { className: "button primary", onclick }, "Propose their landmarks…"));
  }
  if (news.said) notices.append(said);
  const lines = news.problems.slice(0, 50).map((problem) => make("p", {}, problem));
  if (lines.length) notices.append(make("div", { className: "notice error", role: "alert" }, ...lines));
}

async function drawSample() {
  await follow("sample/");
  location.reload();
}

/** @param {File[]} files */
async function bringIn(files) {
  const { pictures, added, known, pictureless, problems } = await importFiles(files, (fraction, note) => {
    [bar.value, label.textContent] = [fraction, note];
  });
  const brought = [pictures.length && counted(pictures.length, "picture"), added && counted(added, "figure")].filter(
    Boolean,
  );
  const said = [
    brought.length && `Imported ${brought.join(" and ")}.`,
    known && `The project already had ${counted(known, "figure")}.`,
    pictureless &&
      `No picture was found for ${counted(pictureless, "figure")}. Drop the pictures here to join them up.`,
  ];
  const bare = pictures.length > 0 && !added && !known;
  reload({ said: said.filter(Boolean).join(" "), problems, pictures: bare ? pictures : [] }, bare ? "show=bare" : "");
}

/** @param {FormData} form */
async function proposeAll(form) {
  const { result } = await follow(`propose/?${setup.listing}`, { ...Object.fromEntries(form), pictures: chosen });
  reload(
    {
      said: `Proposed landmarks for ${counted(result.proposed, "picture")}. Open the first to check them.`,
      problems: result.problems,
    },
    "show=proposed",
  );
}

/** @param {string} action */
async function changeAll(action) {
  const { count } = await ask(`change/?${setup.listing}`, {
    action,
    character: find("#new-character", HTMLInputElement).value,
  });
  const verb = { confirm: "Confirmed", remove: "Removed", name: "Named" }[action];
  reload({ said: `${verb} ${counted(count, "figure")}.`, problems: [] }, action === "remove" ? setup.listing : "");
}
