// What can be done to one layer's column of the exposure sheet. A range is [first frame, frame after the last].

/** @import { Cells, Layer } from "./types.js" */
/** @typedef {[number, number]} Range */

/** @param {string | undefined} cell */
export const isInbetween = (cell) => cell === "tick" || cell === "back";

/** @param {string | undefined} cell */
export const isKey = (cell) => cell !== undefined && cell !== "blank" && !isInbetween(cell);

/**
 * The frames that have something written on them, in order.
 * @param {Cells} cells
 * @param {Range} range
 */
export function marked(cells, [from, to] = [0, Infinity]) {
  return Object.keys(cells)
    .map(Number)
    .filter((frame) => from <= frame && frame < to);
}

/**
 * Put a stretch of any length in the place of a range. What follows moves to make room.
 * @param {Cells} cells
 * @param {Range} range
 * @param {(string | undefined)[]} stretch
 * @returns {Cells}
 */
export function spliced(cells, [from, to], stretch) {
  return Object.fromEntries([
    ...marked(cells, [0, from]).map((frame) => [frame, cells[frame]]),
    ...stretch.flatMap((cell, n) => (cell ? [[from + n, cell]] : [])),
    ...marked(cells, [to, Infinity]).map((frame) => [frame - to + from + stretch.length, cells[frame]]),
  ]);
}

/**
 * @param {Cells} cells
 * @param {Range} range
 * @returns {(string | undefined)[]}
 */
export function stretchOf(cells, [from, to]) {
  return Array.from({ length: to - from }, (_, n) => cells[from + n]);
}

/**
 * @param {Cells} cells
 * @param {number} from
 * @param {(string | undefined)[]} stretch
 */
export function overwritten(cells, from, stretch) {
  return spliced(cells, [from, from + stretch.length], stretch);
}

/**
 * From the key at or before a frame to the next one, if there is a next.
 * @param {Cells} cells
 * @param {number} frame
 * @returns {Range}
 */
export function spanAround(cells, frame) {
  const ends = marked(cells).filter((each) => !isInbetween(cells[each]));
  return [ends.findLast((each) => each <= frame) ?? frame, ends.find((each) => each > frame) ?? frame + 1];
}

/**
 * Hold each drawing that begins in the range for `step` frames. Blanks keep their length.
 * @param {Cells} cells
 * @param {Range} range
 * @param {number} step
 */
export function exposedOn(cells, range, step) {
  const frames = marked(cells, range);
  if (!frames.length) return cells;
  const end = marked(cells, [range[1], Infinity])[0] ?? frames[frames.length - 1] + step;
  const stretch = frames.flatMap((frame, n) => {
    const length = cells[frame] === "blank" ? (frames[n + 1] ?? end) - frame : step;
    return stretchOf({ 0: cells[frame] }, [0, length]);
  });
  return spliced(cells, [frames[0], end], stretch);
}

/**
 * Mark an in-between every `step` frames in each span that the range touches. The keys stay where they are.
 * @param {Cells} cells
 * @param {Range} range
 * @param {number} step
 */
export function filled(cells, [from, to], step) {
  const ends = marked(cells).filter((frame) => !isInbetween(cells[frame]));
  return ends.slice(1).reduce((now, end, n) => {
    const start = ends[n];
    if (end <= from || start >= to || !isKey(cells[start]) || !isKey(cells[end]) || cells[start] === cells[end])
      return now;
    const mark = cells[marked(cells, [start + 1, end])[0]] ?? "tick";
    const stretch = Array.from({ length: end - start - 1 }, (_, k) => ((k + 1) % step ? undefined : mark));
    return overwritten(now, start + 1, stretch);
  }, cells);
}

/**
 * Take frames out. A drawing that they only cut into keeps the rest of its exposure.
 * @param {Cells} cells
 * @param {Range} range
 */
export function shortened(cells, range) {
  const last = marked(cells, range).at(-1);
  return spliced(last === undefined ? cells : { [range[1]]: cells[last], ...cells }, range, []);
}

/**
 * Repeat the range until `end`, over what is there.
 * @param {Cells} cells
 * @param {Range} range
 * @param {number} end
 */
export function cycled(cells, range, end) {
  const once = stretchOf(cells, range);
  let length = end - range[0];
  // In-betweens at the very end need a key to lead to, even though it is never shown.
  const last = () => Array.from({ length }, (_, n) => once[n % once.length]).findLast(Boolean);
  while (once.some(isKey) && isInbetween(last())) length++;
  const stretch = Array.from({ length }, (_, n) => once[n % once.length]);
  return spliced(cells, [range[0], Infinity], stretch);
}

/**
 * Move what is written on a frame, no further than its neighbours. With `push`, all that follows moves with it.
 * @param {Cells} cells
 * @param {number} from
 * @param {number} to
 * @param {boolean} push
 * @returns {[Cells, number]} And where it went.
 */
export function moved(cells, from, to, push) {
  const least = (marked(cells, [0, from]).at(-1) ?? -1) + 1;
  const most = push ? Infinity : (marked(cells, [from + 1, Infinity])[0] ?? Infinity) - 1;
  const frame = Math.min(Math.max(to, least), most);
  if (push) return [spliced(cells, [least, from], Array(frame - least)), frame];
  return [overwritten(overwritten(cells, from, [undefined]), frame, [cells[from]]), frame];
}

/**
 * Put a key at another place in the layer's order. The timing stays, and the keys change places within it.
 * @param {Layer} layer
 * @param {string} key
 * @param {number} place
 */
export function reorder(layer, key, place) {
  const order = layer.order.filter((each) => each !== key).toSpliced(Math.max(place, 0), 0, key);
  for (const frame of marked(layer.cells))
    layer.cells[frame] = order[layer.order.indexOf(layer.cells[frame])] ?? layer.cells[frame];
  layer.order = order;
}

/**
 * @param {Layer} layer
 * @param {string} key
 */
export function removeKey(layer, key) {
  for (const frame of marked(layer.cells).filter((each) => layer.cells[each] === key)) {
    const [before, after] = [
      marked(layer.cells, [0, frame]).at(-1) ?? -1,
      marked(layer.cells, [frame + 1, Infinity])[0],
    ];
    const between = isInbetween(layer.cells[before]) || isInbetween(layer.cells[after]);
    const flanked = marked(layer.cells, [0, frame]).length && after !== undefined;
    // Among in-betweens it becomes one of them, so that the motion keeps its pace.
    if (between && flanked)
      layer.cells[frame] = [before, after].some((each) => layer.cells[each] === "back") ? "back" : "tick";
    else delete layer.cells[frame];
  }
  delete layer.keys[key];
  layer.order = layer.order.filter((each) => each !== key);
}

/**
 * What typing into a cell means: a cell, undefined for a hold, or null if it is no key of the layer.
 * @param {Layer} layer
 * @param {string} text
 */
export function typedCell(layer, text) {
  const typed = text.normalize("NFKC").trim().toLowerCase();
  const number = typed.replace(/^\D*0*(?=\d)/, "");
  const key = layer.order.find((each) => [typed, number].includes(layer.keys[each].number.toLowerCase()));
  if (key) return key;
  if (/^[-|]?$/.test(typed)) return undefined;
  return /^[.o・。○]$/.test(typed) ? "tick" : /^[r●]$/.test(typed) ? "back" : /^[x×]$/.test(typed) ? "blank" : null;
}
