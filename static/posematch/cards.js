// Figures drawn small, as SVG.

import { make, svg } from "../js/dom.js";
import { bonesOf, bounds, headOf, placed } from "./points.js";
import { setup } from "./setup.js";

/** @import { Card, Points, Skeleton } from "./types.js" */

const THUMBNAIL_SIDE = 480;

/** @param {number[][][]} lines */
export const pathOf = (lines) => lines.map((line) => `M${line.map(([x, y]) => `${x} ${y}`).join("L")}`).join("");

/** @param {number[]} box */
export const viewBox = ([left, top, right, bottom]) => `${left} ${top} ${right - left} ${bottom - top}`;

/**
 * @param {Points} points
 * @param {Skeleton} skeleton
 * @param {string} [kind] A class for the stylesheet.
 */
export function stick(points, skeleton, kind = "") {
  const bones = bonesOf(points, skeleton);
  const head = kind.includes("query") || kind.includes("over") ? null : headOf(points, skeleton);
  const paths = ["", "right", "left"].flatMap((side) => {
    const dots = points.filter((point, n) => point[2] && skeleton.sides[n] === side).map((point) => [point, point]);
    return [
      svg("path", { class: side, d: pathOf(bones.filter((bone) => bone.side === side).map((bone) => bone.ends)) }),
      svg("path", { class: `${side} dots`, d: pathOf(dots) }),
    ];
  });
  return svg(
    "g",
    { class: `stick ${kind}` },
    svg("path", { class: "halo", d: pathOf(bones.map((bone) => bone.ends)) }),
    ...(head ? [svg("circle", { cx: head[0], cy: head[1], r: head[2] })] : []),
    ...paths,
  );
}

/**
 * A card's picture, framed on its figure, under its skeleton.
 * @param {Card} card
 */
export function art({ points, picture, width, height, skeleton, proposed }) {
  let box = [0, 0, width, height];
  if (placed(points).length > 2) {
    const [tight, loose] = [bounds(placed(points), 0.08), bounds(placed(points), picture ? 0.8 : 0.1)];
    // A big head reaches far beyond the face, unless its top is a landmark.
    const headed = points[setup.skeletons[skeleton].names.indexOf("head_top")]?.[2];
    const small = Math.max(tight[2] - tight[0], tight[3] - tight[1]) < 0.45 * Math.max(width, height);
    const clamp = (/** @type {number} */ edge, /** @type {number} */ n) =>
      Math.min(Math.max(edge, 0), box[2 + (n % 2)]);
    const around = small && !headed ? loose.map(clamp) : bounds(placed(points), headed ? 0.19 : 0.6).map(clamp);
    box = picture ? around.map((edge, n) => (n < 2 ? Math.min : Math.max)(edge, tight[n])) : loose;
  }
  const made = svg("svg", { class: "art", viewBox: viewBox(box), "aria-hidden": "true" });
  if (picture) {
    const share = Math.max(box[2] - box[0], box[3] - box[1]) / Math.max(width, height);
    made.append(
      svg("image", {
        href: share * THUMBNAIL_SIDE < 130 * devicePixelRatio ? picture.image : picture.thumbnail,
        width,
        height,
      }),
    );
  }
  if (points.length)
    made.append(stick(points, setup.skeletons[skeleton], `${picture ? "over" : ""} ${proposed ? "proposed" : ""}`));
  return made;
}

/** @param {Card} card */
export const searchAddress = (card) => `${setup.root}search/?like=${encodeURIComponent(card.key)}`;

/**
 * @param {Card} card
 * @param {string} [listing]
 */
function editorAddress(card, listing = "") {
  if (!card.picture) return searchAddress(card);
  return `${setup.root}pictures/${card.picture.id}/?${listing}${card.key ? `#${card.key}` : ""}`;
}

/**
 * @param {"a" | "button"} tag
 * @param {string} icon
 * @param {string} label
 * @param {object} properties
 */
export function iconButton(tag, icon, label, properties) {
  const glyph = svg(
    "svg",
    { class: "glyph" },
    svg("use", { href: `${new URL("../icons.svg", import.meta.url)}#${icon}` }),
  );
  return make(tag, { className: "button quiet icon", title: label, ariaLabel: label, ...properties }, glyph);
}

/**
 * @param {Card} card
 * @param {{ listing?: string, note?: string, buttons?: Element[] }} [extras]
 */
export function cardElement(card, { listing = "", note = card.character ?? "", buttons } = {}) {
  const like = card.key ? [iconButton("a", "search", "Find poses like this", { href: searchAddress(card) })] : [];
  const link = make(
    "a",
    { className: "pose-art", href: editorAddress(card, listing), ariaLabel: `Open ${card.name}` },
    art(card),
  );
  if (card.proposed) link.append(make("span", { className: "badge proposed" }, "Proposed"));
  const name = make("p", { className: "truncate keep-end", title: card.name }, make("bdi", {}, card.name));
  const words = make(
    "div",
    { className: "grow" },
    name,
    make("p", { className: "note muted small truncate", title: note }, note),
  );
  return make(
    "div",
    { className: "card pose" },
    link,
    make("div", { className: "card-body row" }, words, ...(buttons ?? like)),
  );
}
