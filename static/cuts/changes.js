/** @import { Change, CutDocument } from "./types.js" */

/** @param {unknown} value */
const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

/**
 * The smallest parts that differ, so that two people's work on one layer merges.
 * @param {any} was
 * @param {any} now
 * @param {string[]} path
 * @returns {Change[]}
 */
export function changesBetween(was, now, path = []) {
  if (isObject(was) && isObject(now)) {
    return Object.keys({ ...was, ...now }).flatMap((name) => changesBetween(was[name], now[name], [...path, name]));
  }
  return JSON.stringify(was) === JSON.stringify(now) ? [] : [[path, was ?? null, now ?? null]];
}

/**
 * @param {Change[]} changes
 * @returns {Change[]}
 */
export function reversed(changes) {
  return changes.map(([path, was, now]) => [path, now, was]);
}

/**
 * The document with the changes in it, or as it is if one of them no longer finds what it expects.
 * @param {CutDocument} document
 * @param {Change[]} changes
 * @returns {CutDocument}
 */
export function withChanges(document, changes) {
  const changed = structuredClone(document);
  for (const [path, was, now] of changes) {
    // The page is not sent an imported sheet's dialogue and camera work.
    if (path[0] === "paperwork") continue;
    const holder = path.slice(0, -1).reduce((/** @type {any} */ parent, name) => parent?.[name], changed);
    const name = path[path.length - 1];
    if (!holder || [was, now].every((each) => changesBetween(holder[name] ?? null, each).length)) return document;
    if (now === null) delete holder[name];
    else holder[name] = structuredClone(now);
  }
  return changed;
}
