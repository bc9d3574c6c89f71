// Comments on drawings, and their marks of approved or retake.

import { find, make, write } from "../js/dom.js";
import { rebuild } from "./elements.js";

/** @import { Desk } from "./desk.js" */
/** @import { Remark } from "./types.js" */

const VERBS = { comment: "", approved: "approved", retake: "asked for a retake", cleared: "took the mark off" };
const when = new Intl.DateTimeFormat("en-GB", { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });

export class Review {
  #comment = find("#comment", HTMLInputElement);
  #desk;
  /** @type {Map<string | null, string>} What is half typed stays with its drawing. */
  #drafts = new Map();
  /** @type {string | null} */
  #about = null;

  /** @param {Desk} desk */
  constructor(desk) {
    this.#desk = desk;
    this.#comment.addEventListener("focus", () => desk.player.isPlaying && desk.go(desk.player.frame));
    this.#comment.form?.addEventListener("submit", (event) => {
      event.preventDefault();
      if (this.#comment.value.trim()) this.#add("comment");
      this.#comment.blur();
    });
  }

  /**
   * Whether the drawing, as it is now, has this mark.
   * @param {"approved" | "retake"} kind
   */
  has(kind) {
    const verdict = this.#desk.cut.verdictOn(this.#desk.drawingId ?? "");
    return verdict?.kind === kind && !verdict.stale;
  }

  /** @param {"approved" | "retake"} kind */
  toggle(kind) {
    this.#add(this.has(kind) ? "cleared" : kind);
  }

  focus() {
    this.#comment.focus();
  }

  refresh() {
    const { cut, drawingId } = this.#desk;
    if (drawingId !== this.#about) {
      this.#drafts.set(this.#about, this.#comment.value);
      [this.#about, this.#comment.value] = [drawingId, this.#drafts.get(drawingId) ?? ""];
    }
    const verdict = cut.verdictOn(drawingId ?? "");
    const stale = verdict?.stale && `This drawing has changed since ${verdict.author} ${VERBS[verdict.kind]}.`;
    write(find("#stale", HTMLElement), stale || "");
    const thread = cut.threads.get(drawingId ?? "") ?? [];
    rebuild(find("#thread", HTMLElement), thread, () => thread.map((remark) => this.#entry(remark)));

    const open = [...cut.threads].flatMap(([id, remarks]) => {
      const mark = cut.verdictOn(id);
      const said = remarks.findLast(({ text }) => text);
      if (mark?.kind === "approved" ? !mark.stale : !mark && !said) return [];
      const label = cut.state.drawings[id]?.label ?? `${remarks[0].label} (no longer in the cut)`;
      const text = mark?.stale ? "Changed since it was marked" : said ? `${said.author}: ${said.text}` : "Retake";
      return [{ id, label, text, verdict: mark ? (mark.stale ? "stale" : mark.kind) : "" }];
    });
    const drawings = Object.keys(cut.state.drawings);
    const approved = drawings.map((id) => cut.verdictOn(id)).filter((each) => each?.kind === "approved" && !each.stale);
    write(find("#approved", HTMLElement), `${approved.length} of ${drawings.length} approved`);
    rebuild(find("#open-remarks", HTMLElement), open, () =>
      open.map(({ id, label, text, verdict }) => {
        const button = make("button", {}, make("b", {}, label), make("span", { className: "muted" }, text));
        button.dataset.verdict = verdict;
        button.addEventListener("click", () => this.#desk.pick(id));
        return make("li", {}, button);
      }),
    );
  }

  /**
   * Words that are waiting in the box go with a mark, as its reason.
   * @param {Remark["kind"]} kind
   */
  async #add(kind) {
    const { cut, drawingId, drawing } = this.#desk;
    this.refresh();
    const text = this.#comment.value;
    this.#comment.value = "";
    const done = await cut.act({ type: "remark", drawing: drawingId, seen: drawing?.seen ?? "", kind, text });
    if (done) return;
    if (drawingId === this.#about) this.#comment.value ||= text;
    else this.#drafts.set(drawingId, text);
  }

  /** @param {Remark} remark */
  #entry({ id, kind, text, user, author, created }) {
    const { cut, setup } = this.#desk;
    const who = make("span", { className: "grow truncate" }, make("b", {}, author), ` ${VERBS[kind]}`);
    const head = make(
      "div",
      { className: "row small" },
      who,
      make("time", { className: "muted" }, when.format(new Date(created))),
    );
    if (kind === "comment" && user === setup.user && setup.canEdit) {
      const remove = make("button", { className: "remove", ariaLabel: "Remove this comment" }, "×");
      remove.addEventListener("click", () => cut.act({ type: "remove-comment", id }));
      head.append(remove);
    }
    return make("li", { className: kind }, head, make("p", {}, text));
  }
}
