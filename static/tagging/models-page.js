import { Curves } from "../js/curves.js";
import { find } from "../js/dom.js";
import { messageOf, toastError } from "../js/toast.js";
import { counted } from "../js/words.js";
import { load } from "../js/http.js";
import { canEdit } from "../js/project.js";
import { fieldsOf, send } from "./project.js";

const EVERY_MS = 700;
/** @type {Curves[]} */
let charts = [];
let fetched = 0;

async function drawCurves() {
  const url = document.querySelector("#curves")?.getAttribute("data-url");
  if (!url) return;
  fetched = performance.now();
  const { curve } = await (await load(url)).json();
  for (const chart of charts) chart.show(curve);
}

function makeCharts() {
  const places = /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("#curves h2 + div"));
  /** @type {Record<string, string>[]} */
  const names = [{ loss: "Loss" }, { mAP: "mAP" }];
  charts = [...places].map((place, index) => new Curves(place, { names: names[index], along: "epoch" }));
  drawCurves().catch(toastError);
}

makeCharts();
document.addEventListener("refreshed", makeCharts);
document.addEventListener("job", (event) => {
  const mine =
    String(/** @type {CustomEvent} */ (event).detail.id) ===
    document.querySelector("#curves")?.getAttribute("data-job");
  if (mine && performance.now() - fetched > EVERY_MS) drawCurves().catch(() => {}); // The next report tries again.
});

if (canEdit) {
  const form = find("#training form", HTMLFormElement);
  const line = find("#chosen-tags", HTMLElement);
  let asked = 0;
  const preview = async () => {
    const mine = ++asked;
    const text = await send("models/choose/", fieldsOf(form)).then(
      ({ tags }) => (tags.length ? `${counted(tags.length, "tag")}: ${tags.join(", ")}` : "No tag fits these."),
      messageOf,
    );
    if (mine === asked) line.textContent = line.title = text;
  };
  form.addEventListener("change", preview);
  document.addEventListener(
    "click",
    ({ target }) => target instanceof HTMLElement && target.dataset.opens === "training" && preview(),
  );
  if (location.hash === "#wd") find("#wd-dialog", HTMLDialogElement).showModal();
}
