import { find } from "../js/dom.js";
import { dropZone } from "../js/dropzone.js";
import { sendParcel } from "../js/parcels.js";
import { toastError } from "../js/toast.js";
import { canEdit, projectId, send } from "./project.js";

const search = find("#search", HTMLFormElement);
search.querySelector("[name=suggested]")?.addEventListener("change", () => search.requestSubmit());
if (canEdit) dropZone(find("#import-drop", HTMLElement), (files) => importFiles(files).catch(toastError));

/** @param {File[]} files */
async function importFiles(files) {
  const bar = find("#import-progress", HTMLProgressElement);
  bar.hidden = false;
  try {
    await send(`import/${await sendParcel(projectId, files, (share) => (bar.value = share))}/`);
    find("#import", HTMLDialogElement).close();
  } finally {
    bar.hidden = true;
  }
}
