// Dropped pictures go up one by one, so that a folder of any size fits. Pose files and ZIPs follow.

import { isClutter, pathOf } from "../js/dropzone.js";
import { uploadPicture } from "../js/uploads.js";
import { messageOf } from "../js/toast.js";
import { ask, setup } from "./setup.js";

/** @typedef {{ pictures: number[], added: number, known: number, pictureless: number, problems: string[] }} Report */

const FILES_AT_ONCE = 90;
const UPLOADS_AT_ONCE = 3;

/**
 * @param {File[]} dropped
 * @param {(fraction: number, note: string) => void} onProgress
 * @returns {Promise<Report>}
 */
export async function importFiles(dropped, onProgress) {
  const files = dropped.filter((file) => !isClutter(file));
  const ending = (/** @type {string[]} */ suffixes) =>
    files.filter(({ name }) => suffixes.some((suffix) => name.toLowerCase().endsWith(suffix)));
  const [pictures, others] = [ending(setup.suffixes), ending([".json", ".pts", ".zip"])];
  /** @type {Report} */
  const report = { pictures: [], added: 0, known: 0, pictureless: 0, problems: [] };
  if (!pictures.length && !others.length)
    return { ...report, problems: ["Those are not pictures, or .json, .pts or .zip files."] };

  /** @type {Record<string, number>} */
  const ids = {};
  const waiting = pictures.entries();
  const upload = async () => {
    for (const [n, file] of waiting) {
      onProgress(n / (pictures.length + 1), `${file.name} (${n + 1} of ${pictures.length})`);
      try {
        ids[pathOf(file)] = (await uploadPicture(file)).id;
      } catch (error) {
        report.problems.push(messageOf(error));
      }
    }
  };
  await Promise.all(Array.from({ length: UPLOADS_AT_ONCE }, upload));

  onProgress(pictures.length / (pictures.length + 1), "Reading the poses");
  // At least once, since new pictures may belong to poses that came earlier.
  for (let start = 0; start < Math.max(others.length, 1); start += FILES_AT_ONCE) {
    const form = new FormData();
    form.append("pictures", JSON.stringify(ids));
    for (const file of others.slice(start, start + FILES_AT_ONCE)) {
      form.append("file", file);
      form.append("path", pathOf(file));
    }
    try {
      /** @type {Report} */
      const part = await ask("import/", form);
      for (const count of /** @type {const} */ (["added", "known", "pictureless"])) report[count] += part[count];
      report.pictures = [...new Set([...report.pictures, ...part.pictures])];
      report.problems.push(...part.problems);
    } catch (error) {
      report.problems.push(messageOf(error));
    }
  }
  return report;
}
