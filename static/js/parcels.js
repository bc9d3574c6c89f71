import { pathOf } from "./dropzone.js";
import { postPatiently } from "./http.js";
import { projectId } from "./project.js";

const PIECE_BYTES = 32 * 2 ** 20;

/**
 * Send files as the one parcel that animestudio/uploads/parcels.py describes.
 * @param {File[]} files
 * @param {(share: number) => void} onSent
 * @param {(file: File) => boolean} [isWanted] Of any other file, only the name travels.
 * @returns {Promise<string>} The parcel's name, to give to a job.
 */
export async function sendParcel(files, onSent, isWanted = () => true) {
  const contents = files.map((file) => (isWanted(file) ? file : new Blob()));
  const listing = files.map((file, place) => [pathOf(file), contents[place].size]);
  const parcel = new Blob([JSON.stringify(listing), "\n", ...contents]);
  // randomUUID is missing on plain HTTP, which is how a studio's network may reach this page.
  const digit = () => (crypto.getRandomValues(new Uint8Array(1))[0] % 16).toString(16);
  const name = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx".replace(/x/g, digit);
  for (let start = 0; start < parcel.size; start += PIECE_BYTES) {
    const [form, piece] = [new FormData(), parcel.slice(start, start + PIECE_BYTES)];
    form.append("piece", piece);
    const url = `/projects/${projectId}/uploads/${name}/${start}/`;
    // One dropped connection must not cost an hour's upload.
    await postPatiently(url, form, (share) => onSent((start + share * piece.size) / parcel.size));
  }
  return name;
}
