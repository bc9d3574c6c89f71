import { find } from "../js/dom.js";
import { dropZone } from "../js/dropzone.js";
import { sendParcel } from "../js/parcels.js";
import { canEdit } from "../js/project.js";
import { download, working } from "../js/work.js";
import { fieldsOf, send } from "./project.js";

const search = find("#search", HTMLFormElement);
search.querySelector("[name=suggested]")?.addEventListener("change", () => search.requestSubmit());
const exporting = find("#exporting", HTMLFormElement);
exporting.addEventListener("submit", async ({ submitter }) =>
  download(await working("Exporting tags", () => send("export/", fieldsOf(exporting, submitter)))),
);
if (canEdit) dropZone(find("#import-drop", HTMLElement), importFiles);

/** @param {File[]} files */
function importFiles(files) {
  find("#import", HTMLDialogElement).close();
  // The page's list of jobs takes over from here.
  working("Uploading", async (report) => void (await send(`import/${await sendParcel(files, report)}/`)));
}
