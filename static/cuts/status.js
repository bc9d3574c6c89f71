// The top bar: whether all is saved and drawn, and who else is here.

import { find, write } from "../js/dom.js";
import { controlJob, describeProgress, showProgress } from "../js/jobs.js";
import { toastError } from "../js/toast.js";
import { colourOf, counted, make, rebuild } from "./elements.js";

/** @import { Desk } from "./desk.js" */

/** @param {Desk} desk */
export function showStatus({ cut, setup, waitingSpans, isDrawing }) {
  const { job, name, spans } = cut.state;
  const status = find("#status", HTMLElement);
  const saved = !setup.canEdit ? "View only" : cut.unsaved ? "Saving…" : "Saved";
  const offline = cut.unsaved ? "Offline. Keep this page open, and your changes will be saved." : "Offline";
  status.dataset.link = cut.link;
  write(status, { connecting: saved, open: saved, offline, closed: "" }[cut.link]);
  write(find("h1", HTMLElement), name);
  const gone = "This cut was deleted, or you are no longer a member of its project.";
  write(find("#problem", HTMLElement), cut.link === "closed" ? gone : "");

  const failed = Object.values(spans).filter(({ problem }) => problem).length;
  const progress = find("#drawing", HTMLElement);
  const words = [
    job?.state === "failed" && waitingSpans ? job.error : "",
    waitingSpans ? `${counted(waitingSpans, "span")} to draw` : "",
    failed ? `${counted(failed, "span")} cannot be drawn` : "",
  ];
  write(
    find("span", HTMLElement, progress),
    job && isDrawing ? describeProgress(job) : words.filter(Boolean).join(" · "),
  );
  const [bar, stop] = [find("progress", HTMLProgressElement, progress), find("button", HTMLButtonElement, progress)];
  [bar.hidden, stop.hidden] = [!isDrawing, !isDrawing || !setup.canEdit];
  if (!job) return;
  showProgress(bar, job);
  stop.onclick = () => controlJob(setup.project, job.id, "cancel").catch(toastError);
}

/** @param {Desk} desk */
export function showPeople(desk) {
  const { people } = desk.cut;
  const names = [...new Set([...people.values()].map(({ name }) => name))];
  rebuild(find("#people", HTMLElement), names, () =>
    names.map((name) => {
      const avatar = make("button", "avatar", [...name][0]);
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
