// What interp/cuts/document.py and state.py send.

/** @import { JobState } from "../js/jobs.js" */

/**
 * @typedef {object} Key
 * @property {string} number
 * @property {string} [picture]
 * @property {[number, number]} offset
 * @property {boolean} flows
 */

/** @typedef {Record<number, string>} Cells By frame: a key's id, "tick", "back" or "blank". */

/**
 * @typedef {object} Layer
 * @property {string} name
 * @property {[number, number]} [size]
 * @property {boolean} background
 * @property {boolean} clear_white
 * @property {Record<string, Key>} keys
 * @property {string[]} order
 * @property {Cells} cells
 */

/**
 * @typedef {object} CutDocument
 * @property {number} rate
 * @property {number} length
 * @property {[number, number]} [size]
 * @property {Record<string, Layer>} layers
 * @property {string[]} order From the bottom up.
 */

/** @typedef {[string[], unknown, unknown]} Change Where, what was there, and what is to be. Null is nothing. */

/**
 * @typedef {object} Drawing
 * @property {string} layer
 * @property {string} label
 * @property {string | null} cel The name of its pixels, once it has any.
 * @property {string | null} seen What an approval of it holds on to.
 * @property {string | null} [span]
 * @property {number} [number] Only an in-between has one.
 */

/**
 * @typedef {object} Remark
 * @property {number} id
 * @property {string} drawing
 * @property {string} label
 * @property {string} seen
 * @property {"comment" | "approved" | "retake" | "cleared"} kind
 * @property {string} text
 * @property {number | null} user
 * @property {string} author
 * @property {string} created
 */

/**
 * @typedef {object} State
 * @property {number} stamp
 * @property {string} name
 * @property {CutDocument} document
 * @property {string[]} notes
 * @property {Record<string, { name: string, size: [number, number] }>} pictures
 * @property {Record<string, Record<number, string | null>>} exposed For each layer, the frames on which it changes.
 * @property {Record<string, Drawing>} drawings
 * @property {Record<string, { name: string, url: string, count: number, edited: boolean, waiting: boolean, problem: string }>} spans
 * @property {Remark[]} remarks
 * @property {JobState | null} job
 */

/**
 * @typedef {object} Setup
 * @property {number} project
 * @property {number} cut
 * @property {string} url
 * @property {number} user
 * @property {boolean} canEdit
 * @property {[number, number]} usualSize
 * @property {number} mostFrames
 * @property {string} memory
 * @property {State} state
 */

/** @typedef {{ id: string, name: string, place: { layer: string | null, frame: number } | null }} Person */

export {};
