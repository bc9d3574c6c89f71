import { find } from "./dom.js";
import { dropZone } from "./dropzone.js";
import { uploadPicture } from "./pictures.js";
import { refresh } from "./refresh.js";
import { messageOf, toast, toastError } from "./toast.js";

const zone = find("#picture-drop", HTMLElement);
const uploading = find("#uploading", HTMLElement);
const label = find("#upload-label", HTMLElement);
const bar = find("#upload-progress", HTMLProgressElement);
const errors = find("#upload-errors", HTMLElement);

// Files dropped during an upload wait their turn.
let queue = Promise.resolve();
dropZone(zone, (files) => {
  errors.replaceChildren();
  errors.hidden = true;
  queue = queue.then(() => uploadAll(files)).catch(toastError);
});

/** @param {File[]} files */
async function uploadAll(files) {
  const added = new Set();
  uploading.hidden = false;
  for (const [index, file] of files.entries()) {
    label.textContent = `Uploading ${file.name} (${index + 1} of ${files.length})`;
    try {
      const picture = await uploadPicture(zone.dataset.project ?? "", file, (fraction) => {
        bar.value = (index + fraction) / files.length;
      });
      added.add(picture.id);
      if (picture.name !== file.name) toast(`${file.name} is in this project as ${picture.name}.`);
    } catch (error) {
      errors.append(Object.assign(document.createElement("p"), { textContent: messageOf(error) }));
      errors.hidden = false;
    }
  }
  uploading.hidden = true;
  // Reloading the page would lose the list of refused files.
  if (added.size) await refresh("#pictures");
}
