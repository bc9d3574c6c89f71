const byName = new Intl.Collator(undefined, { numeric: true }).compare;

/**
 * Take files dropped on an element, or chosen through the file input inside it. They arrive in name order, with
 * A2 before A10. The element has the class `dragging` while files hover over it.
 * @param {HTMLElement} element
 * @param {(files: File[]) => void} onFiles
 */
export function dropZone(element, onFiles) {
  /** @param {FileList | null | undefined} files */
  const deliver = (files) => {
    if (files?.length) onFiles([...files].sort((a, b) => byName(a.name, b.name)));
  };

  element.addEventListener("dragover", (event) => element.classList.toggle("dragging", carriesFiles(event)));
  element.addEventListener("dragleave", () => element.classList.remove("dragging"));
  element.addEventListener("drop", (event) => {
    element.classList.remove("dragging");
    // Of zones inside one another, the innermost takes the files.
    if (!event.defaultPrevented) deliver(event.dataTransfer?.files);
    event.preventDefault();
  });

  const input = element.querySelector(":scope > input[type=file]");
  if (input instanceof HTMLInputElement) {
    input.addEventListener("change", () => {
      deliver(input.files);
      input.value = ""; // So that the same file can be chosen again.
    });
  }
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
