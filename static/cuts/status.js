// The top bar: whether all is saved and drawn, and who else is here.

import { find, make, write } from "../js/dom.js";
import { controlJob, describeProgress, showProgress } from "../js/jobs.js";
import { toastError } from "../js/toast.js";
import { counted } from "../js/words.js";
import { colourOf, rebuild } from "./elements.js";

/** @import { Desk } from "./desk.js" */

/** @param {Desk} desk */
export function showStatus({ cut, setup, waitingSpans, isDrawing }) {
  const { job, name, spans } = cut.state;
  const status = find("#status", HTMLElement);
  const saved = !setup.canEdit ? "View only" : cut.unsaved ? "Saving…" : "Saved";
  const offline = cut.unsaved ? "Offline. Keep this page open, and your changes will be saved." : "Offline";
  status.dataset.link = cut.link;
  write(
    status,
    cut.link === "offline" ? offline : cut.link === "dismissed" || cut.link === "gone" ? "No longer available" : saved,
  );
  write(find("h1", HTMLElement), name);
  const gone = "This cut was deleted. It can be restored from the project’s bin.";
  write(find("#problem", HTMLElement), cut.link === "gone" ? gone : "");

  const failed = Object.values(spans).filter(({ problem }) => problem).length;
  const progress = find("#drawing", HTMLElement);
  const words = [
    waitingSpans ? `${counted(waitingSpans, "span")} to draw` : "",
    failed ? `${counted(failed, "span")} cannot be drawn` : "",
  ];
  write(
    find("span", HTMLElement, progress),
    job?.state === "running" ? describeProgress(job) : words.filter(Boolean).join(" · "),
  );
  // The top bar has no room for a reason.
  const reason = job?.state === "queued" ? job.note : job?.state === "failed" && waitingSpans ? job.error : "";
  write(find("#drawing-note", HTMLElement), reason);
  const [bar, stop] = [find("progress", HTMLProgressElement, progress), find("button", HTMLButtonElement, progress)];
  [bar.hidden, stop.hidden] = [!isDrawing, !isDrawing || !setup.canEdit];
  if (!job) return;
  showProgress(bar, job);
  stop.onclick = () => controlJob(job.id, "cancel").catch(toastError);
}

/** @param {Desk} desk */
export function showPeople(desk) {
  const { people } = desk.cut;
  const names = [...new Set([...people.values()].map(({ name }) => name))];
  rebuild(find("#people", HTMLElement), names, () =>
    names.map((name) => {
      const avatar = make("button", { className: "avatar" }, [...name][0]);
      avatar.title = avatar.ariaLabel = `${name} is here. Go to their frame.`;
      avatar.style.background = colourOf(name);
      avatar.addEventListener("click", () => {
        const place = [...people.values()].findLast((person) => person.name === name)?.place;
        if (place?.layer && place.layer in desk.cut.document.layers) desk.go(place.frame, { layer: place.layer });
      });
      return avatar;
    }),
  );
}
