import { svg } from "../js/dom.js";
import { stick, viewBox } from "./cards.js";
import { bounds, visible } from "./points.js";
import { setup } from "./setup.js";

for (const holder of document.querySelectorAll("[data-skeleton]")) {
  const skeleton = setup.skeletons[holder.getAttribute("data-skeleton") ?? ""];
  const points = visible(Object.values(skeleton.stances)[0]);
  holder.append(svg("svg", { class: "art", viewBox: viewBox(bounds(points, 0.08)) }, stick(points, skeleton)));
}
