// Start a span: two keys, dropped together or one after the other, or picked from the project's pictures.

import { find } from "../js/dom.js";
import { dropZone } from "../js/dropzone.js";
import { post } from "../js/http.js";
import { uploadPicture } from "../js/uploads.js";
import { messageOf } from "../js/toast.js";
import { working } from "../js/work.js";

/** @import { Report } from "../js/work.js" */
/** @typedef {{ id: number | string, name: string, thumbnail_url: string }} Key */

const section = find("#new-span", HTMLElement);
const slots = [...section.querySelectorAll("label")];
const problem = find("#key-problem", HTMLElement);
const prompt = find(".key-name", HTMLElement).textContent;
/** @type {(Key | null)[]} */
const keys = [null, null];
let busy = false;

function showKeys() {
  slots.forEach((slot, side) => {
    const key = keys[side];
    slot.classList.toggle("filled", key !== null);
    if (key) find("img", HTMLImageElement, slot).src = key.thumbnail_url;
    find(".key-name", HTMLElement, slot).textContent = key?.name ?? prompt;
  });
}

/** @param {(report: Report) => Promise<void>} fill Puts keys in their places. With both there, the span opens. */
async function take(fill) {
  if (busy) return;
  [problem.hidden, busy] = [true, true];
  const start = async (/** @type {Report} */ report) => {
    await fill(report);
    const [first, last] = keys;
    if (!first || !last) return;
    const form = new FormData();
    form.set("first", String(first.id));
    form.set("last", String(last.id));
    location.assign((await post(String(section.dataset.create), form)).url);
    keys.fill(null);
  };
  await working(
    "Reading the keys",
    start,
    (error) => ([problem.textContent, problem.hidden] = [messageOf(error), false]),
  );
  busy = false;
}

/**
 * @param {File[]} files In name order.
 * @param {number} side Where a single file goes.
 */
function upload(files, side) {
  take(async (report) => {
    if (files.length > 2) throw new Error(`A span has two keys, and that was ${files.length} files.`);
    const sent = files.map(() => 0);
    const uploads = files.map(async (file, n) => {
      keys[files.length === 2 ? n : side] = await uploadPicture(file, (share) => {
        sent[n] = share;
        report(sent.reduce((sum, each) => sum + each) / sent.length);
      });
      showKeys();
    });
    const failures = (await Promise.allSettled(uploads)).filter((result) => result.status === "rejected");
    if (failures.length) throw new Error(failures.map(({ reason }) => messageOf(reason)).join(" "));
  });
}

const nextSide = () => (keys[0] ? 1 : 0);

slots.forEach((slot, side) => dropZone(slot, (files) => upload(files, side)));
dropZone(document.body, (files) => upload(files, nextSide()));

for (const button of document.querySelectorAll("button")) {
  const { picture, name = "" } = button.dataset;
  if (!picture) continue;
  button.addEventListener("click", () => {
    const isKeyA = keys[0]?.id === picture;
    for (const other of document.querySelectorAll("[data-picture]"))
      other.ariaPressed = String(other === button && !isKeyA);
    if (isKeyA) {
      keys[0] = null;
      return showKeys();
    }
    const side = nextSide();
    if (side === 1) button.closest("dialog")?.close();
    take(async () => {
      keys[side] = { id: picture, name, thumbnail_url: find("img", HTMLImageElement, button).src };
      showKeys();
    });
  });
}

// Coming back from the editor shows the new span, and empty places for the next.
window.addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
