import { find, make } from "../js/dom.js";
import { dropZone } from "../js/dropzone.js";
import { counted } from "../js/words.js";
import { download, working } from "../js/work.js";
import { cardElement } from "./cards.js";
import { importFiles } from "./importing.js";
import { ask, setup } from "./setup.js";

/** @import { Report } from "../js/work.js" */
/** @import { Card } from "./types.js" */

/** @typedef {{ said: string, problems: string[], pictures?: number[] }} News What the next load of this page tells. */

const NEWS = `news:${setup.root}`;
/** @type {number[] | null} The pictures to propose for, if not all that are listed. */
let chosen = null;

find("#cards", HTMLElement).append(
  ...setup.cards.map((/** @type {Card} */ card) => cardElement(card, { listing: setup.listing })),
);
tell(JSON.parse(sessionStorage.getItem(NEWS) ?? "null"));
sessionStorage.removeItem(NEWS);

for (const button of document.querySelectorAll("button")) {
  const { format } = button.dataset;
  if (format) button.onclick = () => follow("Exporting", `export/?${setup.listing}`, { choice: format }).then(download);
  if ("sample" in button.dataset) button.onclick = drawSample;
  if (button.dataset.opens === "proposing") button.onclick = () => (chosen = null);
}
if (setup.drawSample) drawSample();
if (setup.canEdit) {
  for (const zone of ["main", "#choose-files", "#choose-folder"])
    dropZone(find(zone, HTMLElement), (files) => working("Importing", (report) => bringIn(files, report)));
  const form = find("#proposing form", HTMLFormElement);
  form.onsubmit = () => proposeAll(new FormData(form));
  for (const [dialog, action] of Object.entries({ confirming: "confirm", renaming: "name", deleting: "remove" }))
    find(`#${dialog} form`, HTMLFormElement).onsubmit = () => working("Saving", () => changeAll(action));
}

/**
 * Start a job and show it to its end.
 * @param {string} title
 * @param {string} action
 * @param {object} [body]
 */
function follow(title, action, body) {
  return working(title, async () => ({ id: (await ask(action, body)).job }));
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
  if (await follow("Drawing the sample poses", "sample/")) location.reload();
}

/**
 * @param {File[]} files
 * @param {Report} report
 */
async function bringIn(files, report) {
  const { pictures, added, known, pictureless, problems } = await importFiles(files, report);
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
  const job = await follow("Proposing landmarks", `propose/?${setup.listing}`, {
    ...Object.fromEntries(form),
    pictures: chosen,
  });
  if (!job) return;
  const { result } = job;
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
  const figures = counted(count, "figure");
  const said =
    { confirm: `Confirmed ${figures}.`, name: `Named ${figures}.` }[action] ?? `Moved ${figures} to the bin.`;
  reload({ said, problems: [] }, action === "remove" ? setup.listing : "");
}
