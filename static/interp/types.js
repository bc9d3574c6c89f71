// What the server sends (interp/payloads.py) and saves (interp/edits.py). Vertices are flat: x, y, x, y…

/** @import { Box, Point } from "../canvas/view.js" */
/** @import { PointerTool } from "../canvas/pointer.js" */

/**
 * @typedef {object} Setup
 * @property {number} project
 * @property {string} socket
 * @property {string} address
 * @property {string} export
 * @property {Point} size
 * @property {[string, string]} names
 * @property {boolean} canEdit
 * @property {string} memory
 */

/** @typedef {{ first: Point, last: Point }} Pin */
/** @typedef {{ side: number, point: Point, places: [number, number, number][], reach: number, beneath?: boolean, segment?: Point | null }} Anchor */
/** @typedef {{ first: Point[][], last: Point[][], depth: number, traced?: boolean }} Part Clicks, strokes and lassos on each key. */
/** @typedef {{ side: number, points: Point[], radius: number, amount: number }} Stiffness */
/** @typedef {{ retouch: string, tool: string, points: Point[], width: number, colour: number[] }} Stroke */
/** @typedef {{ place: number | null, points: Point[], radius: number, method: string }} Area */

/**
 * @typedef {object} Edits
 * @property {number} count
 * @property {string} spacing
 * @property {number[]} chart
 * @property {number} exposure
 * @property {boolean} bounce
 * @property {string} matcher
 * @property {boolean} fine_mesh
 * @property {number | null} changeover
 * @property {Record<string, Pin>} pins
 * @property {Pin[]} guides
 * @property {Record<string, Anchor>} anchors
 * @property {boolean} find_parts
 * @property {Record<string, Part>} parts
 * @property {Record<string, Stiffness>} stiffness
 * @property {Record<string, number[] | string>} part_charts
 * @property {Record<string, { outline: Point[], side: number | null, kind: string }>} masks
 * @property {Record<string, { t: number, picture: string }>} retouches
 * @property {Record<string, Stroke>} strokes
 * @property {string} method
 * @property {Record<string, { place: number, method: string }>} drawing_methods
 * @property {Record<string, Area>} areas
 */

/** @typedef {Record<string, any>} Patch Some fields of `Edits`. In a record such as `pins`, null removes an entry. */

/**
 * @typedef {object} Layer
 * @property {string} url
 * @property {number[]} box
 * @property {number[]} triangles
 * @property {string} part Empty for the body.
 * @property {number[][]} seen Its outlines in the key.
 * @property {number[][]} whole The same with what other parts cover.
 */

/**
 * @typedef {object} Key
 * @property {number[]} vertices
 * @property {number[]} triangles
 * @property {number[]} matched Its vertices on the other key.
 * @property {number} figureSize
 * @property {boolean} transparent
 * @property {boolean} painted A painted figure on paper, and neither line art nor a full scene.
 * @property {string} plate
 * @property {string} outline
 * @property {Layer[]} layers
 */

/**
 * @typedef {object} Frame
 * @property {number} t
 * @property {number} side The key that it is drawn from.
 * @property {string | null} url The exact picture; null while a drag has moved the frame on.
 * @property {string | null} retouch
 * @property {string} method What drew it: mesh, film or both.
 * @property {boolean} [pictureOnly] The mesh is no likeness of it, even while it loads.
 * @property {ArrayLike<number>} vertices
 * @property {Record<string, Point>} anchors
 * @property {{ middle: Point, radius: number, strained: boolean }[]} doubts
 */

/**
 * @typedef {object} State
 * @property {number} revision
 * @property {Edits} edits
 * @property {string} name
 * @property {number} confidence
 * @property {Record<string, Part>} parts Those in use, found or cut.
 * @property {Record<string, number | null>} confidenceOf
 * @property {Box} bounds
 * @property {boolean} offSheet It belongs to a cut whose sheet no longer uses it.
 * @property {Record<string, number[]>} partTimes
 * @property {string} automatic The method that the studio would choose.
 * @property {string[]} flows For each drawing, the picture of the motion that FILM adds.
 * @property {string} inspection
 * @property {Record<string, string[]>} versions The pictures of other results, to compare with.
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
