import { find } from "../js/dom.js";
import { dropZone, pathOf } from "../js/dropzone.js";
import { post } from "../js/http.js";
import { toastError } from "../js/toast.js";
import { address, canEdit, send } from "./project.js";

const PIECE_BYTES = 32 * 2 ** 20;

const search = find("#search", HTMLFormElement);
search.querySelector("[name=suggested]")?.addEventListener("change", () => search.requestSubmit());
if (canEdit) dropZone(find("#import-drop", HTMLElement), (files) => importFiles(files).catch(toastError));

/** @param {File[]} files Sent as the one parcel that tagging/uploads.py describes. */
async function importFiles(files) {
  const bar = find("#import-progress", HTMLProgressElement);
  const parcel = new Blob([JSON.stringify(files.map((file) => [pathOf(file), file.size])), "\n", ...files]);
  // randomUUID is missing on plain HTTP, which is how a studio's network reaches this page.
  const digit = () => (crypto.getRandomValues(new Uint8Array(1))[0] % 16).toString(16);
  const path = `uploads/${"xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx".replace(/x/g, digit)}/`;
  bar.hidden = false;
  try {
    for (let start = 0; start < parcel.size; start += PIECE_BYTES) {
      const [form, piece] = [new FormData(), parcel.slice(start, start + PIECE_BYTES)];
      form.append("piece", piece);
      await post(address(path, { start }), form, (share) => (bar.value = (start + share * piece.size) / parcel.size));
    }
    await send(`${path}import/`);
    find("#import", HTMLDialogElement).close();
  } finally {
    bar.hidden = true;
  }
}
