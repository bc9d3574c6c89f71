/** @type {WeakMap<Element, string>} */
const built = new WeakMap();

/**
 * Build an element's children again only if what they are made from has changed, so that focus and clicks survive.
 * @param {Element} element
 * @param {unknown} from
 * @param {() => Node[]} build
 */
export function rebuild(element, from, build) {
  const name = JSON.stringify(from);
  if (built.get(element) === name) return;
  built.set(element, name);
  element.replaceChildren(...build());
}

/**
 * As on a paper sheet: 1+12 is a second and twelve frames.
 * @param {number} frames
 * @param {number} rate
 */
export function seconds(frames, rate) {
  return `${Math.floor(frames / rate)}+${String(frames % rate).padStart(2, "0")}`;
}

/** @param {string} name */
export function colourOf(name) {
  const hue = [...name].reduce((sum, letter) => (sum * 31 + Number(letter.codePointAt(0))) % 280, 7);
  // Clear of the blue that marks one's own selection.
  return `hsl(${(hue + 250) % 360} 70% 70%)`;
}
