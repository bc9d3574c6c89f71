import { find } from "../js/dom.js";
import { dropZone } from "../js/dropzone.js";
import { post } from "../js/http.js";
import { uploadDropped, uploadFile } from "../js/uploads.js";
import { working } from "../js/work.js";
import { Flipper } from "./flipper.js";

/**
 * Set up a part of the page, if this person has it.
 * @param {string} id
 * @param {(element: HTMLElement, url: string) => void} setUp
 */
function withPart(id, setUp) {
  const element = document.getElementById(id);
  if (element) setUp(element, element.dataset.url ?? "");
}

withPart("trial", (element, url) => {
  const flipper = new Flipper(element);
  const [span, time] = ["#trial-span", "#trial-time"].map((id) => find(id, HTMLSelectElement));
  const load = () => flipper.load((view) => `${url}${span.value}/${view}/${time.value}.png`);
  for (const select of [span, time]) select.addEventListener("change", load);
  load();
});

withPart("model-drop", (element, url) =>
  dropZone(element, ([file]) =>
    working(`Checking ${file.name}`, (report) => uploadFile(url, file, report).then(() => location.reload())),
  ),
);

withPart("public", (row, url) => {
  const button = find("button", HTMLButtonElement, row);

  /** @param {() => Promise<{ id: number }>} start */
  async function follow(start) {
    button.disabled = true;
    if (await working("Downloading FILM’s public model", start)) location.reload();
    else button.disabled = false;
  }

  button.addEventListener("click", () => follow(() => post(url)));
  if (row.dataset.job) follow(async () => ({ id: Number(row.dataset.job) }));
});

withPart("footage-drop", (zone, url) =>
  uploadDropped(zone, (file, onProgress) => uploadFile(url, file, onProgress), "#footage"),
);
