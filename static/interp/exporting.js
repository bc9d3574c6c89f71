import { post } from "../js/http.js";
import { download, working } from "../js/work.js";

/** @import { Editor } from "./editor.js" */

const SAVE_POLL_MS = 30;

/**
 * Export as a job, show its progress, and download its file.
 * @param {Editor} editor
 * @param {"zip" | "gif" | "webp"} format
 */
export async function exportSpan({ setup, span }, format) {
  const start = async () => {
    // The export must hold the edit that was made a moment ago.
    while (span.unsaved) {
      if (span.link !== "open") throw new Error("The studio cannot be reached, so the last edits are not saved yet.");
      await new Promise((resolve) => setTimeout(resolve, SAVE_POLL_MS));
    }
    const form = new FormData();
    form.set("format", format);
    return post(setup.export, form);
  };
  download(await working("Exporting", start));
}
