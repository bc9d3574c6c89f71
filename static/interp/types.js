// What the server sends (interp/payloads.py) and saves (interp/edits.py). Vertices are flat: x, y, x, y…

/** @import { Box, Point } from "../canvas/view.js" */
/** @import { PointerTool } from "../canvas/pointer.js" */

/**
 * @typedef {object} Setup
 * @property {number} project
 * @property {string} socket
 * @property {string} export
 * @property {Point} size
 * @property {[string, string]} names
 * @property {boolean} canEdit
 * @property {string} memory
 */

/** @typedef {{ first: Point, last: Point }} Pin */
/** @typedef {{ side: number, point: Point, places: [number, number, number][], reach: number }} Anchor */

/**
 * @typedef {object} Edits
 * @property {number} count
 * @property {string} spacing
 * @property {number} exposure
 * @property {boolean} bounce
 * @property {string} matcher
 * @property {boolean} fine_mesh
 * @property {number | null} changeover
 * @property {Record<string, Pin>} pins
 * @property {Record<string, Anchor>} anchors
 */

/** @typedef {Record<string, any>} Patch Some fields of `Edits`. In a record such as `pins`, null removes an entry. */

/** @typedef {{ url: string, box: number[], triangles: number[] }} Layer */

/**
 * @typedef {object} Key
 * @property {number[]} vertices
 * @property {number[]} triangles
 * @property {number[]} matched Its vertices on the other key.
 * @property {number} figureSize
 * @property {boolean} transparent
 * @property {string} plate
 * @property {Layer[]} layers
 */

/**
 * @typedef {object} Frame
 * @property {number} t
 * @property {number} side The key that it is drawn from.
 * @property {string | null} url The exact picture; null while a drag has moved the frame on.
 * @property {ArrayLike<number>} vertices
 * @property {Record<string, Point>} anchors
 */

/**
 * @typedef {object} State
 * @property {number} revision
 * @property {Edits} edits
 * @property {Box} bounds
 * @property {string} inspection
 * @property {Key[]} keys
 * @property {Frame[]} frames
 */

/** @typedef {{ frame: Frame, caption: string, onion?: boolean }} Pane */

/**
 * @typedef {object} ToolParts
 * @property {(state: State) => Pane[]} panes
 * @property {(state: State) => void} draw On the overlay.
 * @property {() => void} [refresh] Bring its part of the side panel up to date.
 * @property {() => string} hint
 * @property {() => void} [deselect]
 * @property {() => boolean} [hasSelection]
 * @property {() => void} [removeSelected]
 */

/** @typedef {PointerTool & ToolParts} Tool */

export {};
