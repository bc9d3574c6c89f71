/** @import { Edits, Patch } from "./types.js" */

/** @param {unknown} value */
function isRecord(value) {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/**
 * @param {Edits} edits
 * @param {Patch} patch
 * @returns {Edits}
 */
export function patched(edits, patch) {
  /** @type {Patch} */
  const result = { ...edits };
  for (const [field, value] of Object.entries(patch)) {
    const entries = isRecord(value) && Object.entries({ ...result[field], ...value });
    result[field] = entries ? Object.fromEntries(entries.filter(([, entry]) => entry !== null)) : value;
  }
  return /** @type {Edits} */ (result);
}

/**
 * The patch that takes back `patch` and touches nothing else, so that undoing spares other people's work.
 * @param {Patch} edits
 * @param {Patch} patch
 * @returns {Patch}
 */
export function inverse(edits, patch) {
  const fields = Object.entries(patch).map(([field, value]) => [
    field,
    isRecord(value) ? Object.fromEntries(Object.keys(value).map((id) => [id, edits[field][id] ?? null])) : edits[field],
  ]);
  return Object.fromEntries(fields);
}

/**
 * The part of a patch that removes every entry of a record.
 * @param {object} record
 */
export function without(record) {
  return Object.fromEntries(Object.keys(record).map((id) => [id, null]));
}

let lastTime = 0;

/** Ids sort by age. */
export function newId() {
  lastTime = Math.max(Date.now(), lastTime + 1);
  return lastTime.toString(36) + crypto.getRandomValues(new Uint32Array(1))[0].toString(36);
}
