// How far the match can be trusted, where it is doubtful, and what to try there.

import { INK } from "../canvas/overlay.js";
import { find, write } from "../js/dom.js";

/** @import { Overlay } from "../canvas/overlay.js" */
/** @import { Frame, State } from "./types.js" */

const LOST =
  "Orange rings found no partner on the other key: pin them to it, cut a part if a limb crosses there, or mask them if they are notes.";
const STRAINED =
  "Violet rings are bent out of shape: cut a part if two things slide past each other, or paint them stiff.";

/**
 * @param {State} state
 * @param {Frame} frame
 */
export function showConfidence({ confidence }, { doubts }) {
  const meter = find("#confidence", HTMLMeterElement);
  if (meter.value !== confidence) meter.value = confidence;
  write(find("#confidence-text", HTMLElement), `${Math.round(100 * confidence)}%`);
  const advice = [
    doubts.some(({ strained }) => !strained) && LOST,
    doubts.some(({ strained }) => strained) && STRAINED,
  ];
  if (confidence < meter.low) advice.push("These keys are far apart. A breakdown between them would help most.");
  write(find("#advice", HTMLElement), advice.filter(Boolean).join(" ") || "No place stands out as doubtful.");
}

/**
 * @param {Overlay} overlay
 * @param {Frame} frame
 */
export function markDoubts(overlay, { doubts }) {
  for (const { middle, radius, strained } of doubts) overlay.ring(middle, radius, strained ? INK.violet : INK.orange);
}
