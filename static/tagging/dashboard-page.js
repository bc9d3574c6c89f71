import { Curves } from "../js/curves.js";
import { find } from "../js/dom.js";
import { ReconnectingSocket } from "../js/socket.js";
import { refresh } from "../js/refresh.js";
import { projectId } from "../js/project.js";

function drawLearning() {
  const place = document.querySelector("#learning");
  if (!(place instanceof HTMLElement)) return;
  const chart = new Curves(place, { names: { mAP: "mAP", OF1: "OF1", CF1: "CF1" }, along: "pictures" });
  chart.show(JSON.parse(find("#learning-points", HTMLScriptElement).text));
}

drawLearning();
document.addEventListener("refreshed", drawLearning);
// The first pulse refreshes too, since something may have changed while the page was loading.
new ReconnectingSocket(`/ws/projects/${projectId}/tags/`, { onMessage: () => refresh().catch(() => {}) });
