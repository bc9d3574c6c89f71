import { toastError } from "./toast.js";

const MOST_FILES = 100000;
const byName = new Intl.Collator(undefined, { numeric: true }).compare;
/** @type {WeakMap<File, string>} */
const droppedPaths = new WeakMap();

/**
 * A file's path from the folder that was dropped or chosen, or else its name.
 * @param {File} file
 */
export function pathOf(file) {
  return droppedPaths.get(file) || file.webkitRelativePath || file.name;
}

/** @param {File} file Whether it is one that an operating system leaves in folders. */
export function isClutter(file) {
  return /(^|\/)(\.|__MACOSX|(thumbs\.db|desktop\.ini)$)/i.test(pathOf(file));
}

/**
 * Take files dropped on an element, or chosen through a file input inside it. A folder gives all the files under it.
 * They arrive in order of path, with A2 before A10. The element has the class `dragging` while files hover over it.
 * @param {HTMLElement} element
 * @param {(files: File[]) => void} onFiles
 */
export function dropZone(element, onFiles) {
  /** @param {FileList | File[] | null} files */
  const deliver = (files) => {
    if (files?.length) onFiles([...files].sort((a, b) => byName(pathOf(a), pathOf(b))));
  };

  element.addEventListener("dragover", (event) => element.classList.toggle("dragging", carriesFiles(event)));
  element.addEventListener("dragleave", () => element.classList.remove("dragging"));
  element.addEventListener("drop", (event) => {
    element.classList.remove("dragging");
    // Of zones inside one another, the innermost takes the files.
    if (!event.defaultPrevented && event.dataTransfer) filesOf(event.dataTransfer).then(deliver, toastError);
    event.preventDefault();
  });

  for (const input of element.querySelectorAll(":scope > input[type=file]")) {
    if (!(input instanceof HTMLInputElement)) continue;
    input.addEventListener("change", () => {
      deliver(input.files);
      input.value = ""; // So that the same file can be chosen again.
    });
  }
}

/** @param {DataTransfer} transfer */
async function filesOf(transfer) {
  // The browser empties the transfer as soon as the event is over.
  const entries = [...transfer.items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  if (!entries.some((entry) => entry.isDirectory)) return [...transfer.files];
  const files = [];
  // The list grows as its folders are opened.
  for (const entry of entries) {
    if (entries.length > MOST_FILES) throw new Error(`That is more than ${MOST_FILES.toLocaleString("en")} files.`);
    if (entry.isFile) {
      /** @type {File} */
      const file = await new Promise((done, fail) => /** @type {FileSystemFileEntry} */ (entry).file(done, fail));
      droppedPaths.set(file, entry.fullPath.slice(1));
      files.push(file);
      continue;
    }
    const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
    /** @type {FileSystemEntry[]} */
    let batch;
    do {
      batch = await new Promise((done, fail) => reader.readEntries(done, fail));
      entries.push(...batch);
    } while (batch.length);
  }
  return files;
}

/** @param {DragEvent} event */
function carriesFiles(event) {
  return event.dataTransfer?.types.includes("Files") ?? false;
}

// Across the whole window, so that a near miss does not make the browser leave the page to show the file.
for (const type of /** @type {const} */ (["dragover", "drop"])) {
  window.addEventListener(type, (event) => {
    if (carriesFiles(event)) event.preventDefault();
  });
}
