// What the server sends. `posematch/` names each of these where it is made.

/** @typedef {number[][]} Points For each point, x, y and a flag: 0 skipped, 1 covered, 2 visible. */

/**
 * @typedef {object} Skeleton
 * @property {string} key
 * @property {string} name
 * @property {string} family
 * @property {boolean} builtIn
 * @property {string[]} names
 * @property {string[]} labels
 * @property {string[]} sides "left", "right" or "".
 * @property {number[]} twins
 * @property {number[][]} bones
 * @property {number[][]} limbs Each from the trunk outwards.
 * @property {string[]} parts
 * @property {Record<string, number[][]>} stances 1,000 across, about the origin. The first is the guide.
 */

/**
 * @typedef {object} Figure
 * @property {string} key
 * @property {string} skeleton
 * @property {Points} points
 * @property {number[] | null} crop
 * @property {string} character
 * @property {boolean} proposed
 * @property {boolean} [removed]
 */

/**
 * @typedef {object} Place
 * @property {number} id
 * @property {string} name
 * @property {number} width
 * @property {number} height
 * @property {{ id: number, thumbnail: string, image: string } | null} picture
 */

/** @typedef {Figure & Place} Card */
/** @typedef {Card & { mirrored: boolean, closeness: string, query: Points }} Result */
/** @typedef {{ results: Result[], skeleton: string, total: number, error?: string }} Found */

/**
 * @typedef {object} Model
 * @property {number[]} points Which of the skeleton's it has.
 * @property {number[][]} mean
 * @property {number[][][]} modes
 * @property {number[]} deviations
 * @property {number[]} explained
 * @property {number} sliders
 * @property {number[]} ids
 * @property {number[][]} weights
 * @property {number[][][]} aligned
 * @property {number[][]} gaps
 * @property {{ pose: number, reason: string }[]} doubts
 */

export {};
