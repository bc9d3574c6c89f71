// The cut as the studio last told of it, with this page's changes on top until they are saved.

import { History } from "../canvas/history.js";
import { postPatiently } from "../js/http.js";
import { ReconnectingSocket } from "../js/socket.js";
import { toast, toastError } from "../js/toast.js";
import { changesBetween, reversed, withChanges } from "./changes.js";

/** @import { Link } from "../js/socket.js" */
/** @import { Change, CutDocument, Person, Remark, Setup, State } from "./types.js" */
/** @typedef {{ type: string, changes?: Change[], [field: string]: unknown }} Action */

const RETRY_MS = 200;
const TELL_PLACE_MS = 120;
const MOST_STORED = 2 ** 21;

export class Cut {
  /** @type {Link} */
  link = "connecting";
  /** @type {Map<string, Person>} */
  people = new Map();
  /** @type {Record<string, (string | null)[]>} For each layer, the drawing on every frame. */
  columns = {};
  /** @type {Map<string, Remark[]>} By drawing. */
  threads = new Map();
  /** @type {Action[]} */
  #waiting = [];
  /** @type {Promise<unknown>} */
  #sending = Promise.resolve();
  /** @type {Person["place"]} */
  #place = null;
  #placeTimer = 0;
  /** @type {Change[] | null} */
  #madeByStudio = null;
  #setup;
  #socket;
  #onChange;

  /**
   * @param {Setup} setup
   * @param {(what: "cut" | "people") => void} onChange
   */
  constructor(setup, onChange) {
    this.#setup = setup;
    this.#onChange = onChange;
    this.state = setup.state;
    this.document = setup.state.document;
    /** @type {History<Change[]>} */
    this.history = new History(setup.memory, (changes) => {
      if (changes !== this.#madeByStudio) this.act({ type: "change", changes });
    });
    this.#socket = new ReconnectingSocket(`/ws${setup.url}`, {
      onOpen: () => {
        this.#setLink("open");
        this.#tellPlace();
      },
      onClose: (link) => this.#setLink(link),
      onMessage: (message) => {
        if (message.type === "state") return this.#take(message);
        if (message.left) this.people.delete(message.id);
        else this.people.set(message.id, message);
        onChange("people");
      },
    });
    this.#take(setup.state);
  }

  get unsaved() {
    return this.#waiting.length > 0;
  }

  /** Resolves once all that has been asked so far is saved or refused. */
  settled() {
    return this.#sending;
  }

  /**
   * One step of undo.
   * @param {(draft: CutDocument) => void} edit
   */
  change(edit) {
    if (!this.#setup.canEdit) return;
    const draft = structuredClone(this.document);
    edit(draft);
    const changes = changesBetween(this.document, draft);
    if (changes.length) this.step((history) => history.perform(changes, reversed(changes)));
  }

  /**
   * A long sheet's history can outgrow the tab's storage, which the span editor needs too. It then lasts until a reload.
   * @param {(history: History<Change[]>) => void} move
   */
  step(move) {
    const name = `history:${this.#setup.memory}`;
    try {
      move(this.history);
      if (String(sessionStorage.getItem(name)).length < MOST_STORED) return;
    } catch (error) {
      if (!(error instanceof DOMException && error.name === "QuotaExceededError")) throw error;
    }
    sessionStorage.removeItem(name);
  }

  /**
   * Let undo take back something that the studio did.
   * @param {Change[]} changes
   */
  remember(changes) {
    this.#madeByStudio = changes;
    if (changes.length) this.step((history) => history.perform(changes, reversed(changes)));
    this.#madeByStudio = null;
  }

  /**
   * Actions go one at a time, in order. A refusal is shown, and what it would have changed goes back.
   * @param {Action} action
   * @returns {Promise<boolean>} Whether it was done.
   */
  act(action) {
    this.#waiting.push(action);
    if (action.changes) this.document = withChanges(this.document, action.changes);
    this.#onChange("cut");
    const sent = this.#sending.then(() => this.#send(action));
    this.#sending = sent;
    return sent;
  }

  /** @param {Person["place"]} place */
  showPlace(place) {
    if (JSON.stringify(place) === JSON.stringify(this.#place)) return;
    this.#place = place;
    if (!this.#placeTimer) this.#placeTimer = window.setTimeout(() => this.#tellPlace(), TELL_PLACE_MS);
  }

  /**
   * A drawing's latest mark. It is stale if the drawing has changed since.
   * @param {string} drawing
   */
  verdictOn(drawing) {
    const verdict = this.threads.get(drawing)?.findLast(({ kind }) => kind !== "comment");
    if (!verdict || verdict.kind === "cleared") return null;
    return { ...verdict, stale: verdict.seen !== (this.state.drawings[drawing]?.seen ?? "") };
  }

  /**
   * @param {Action} action
   * @returns {Promise<boolean>}
   */
  async #send(action) {
    while (this.link === "offline") await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    let answer = null;
    try {
      answer = await postPatiently(`${this.#setup.url}act/`, action);
    } catch (error) {
      toastError(error);
      if (action.changes) this.history.forget(action.changes);
    }
    this.#waiting.shift();
    this.#take(answer?.state ?? this.state);
    if (answer && !action.changes) this.remember(answer.changes);
    for (const note of answer?.notes ?? []) toast(note, "error");
    return answer !== null;
  }

  /** @param {State} state */
  #take(state) {
    // The socket and an action's answer can overtake each other.
    if (state.stamp >= this.state.stamp) this.state = state;
    const { document, exposed, remarks } = this.state;
    this.document = this.#waiting.reduce((now, { changes }) => (changes ? withChanges(now, changes) : now), document);
    this.columns = {};
    for (const [layer, starts] of Object.entries(exposed)) {
      const column = (this.columns[layer] = /** @type {(string | null)[]} */ ([]));
      const length = Math.max(document.length, Number(Object.keys(starts).at(-1) ?? 0) + 1);
      for (let frame = 0; frame < length; frame++)
        column.push(frame in starts ? starts[frame] : (column.at(-1) ?? null));
    }
    this.threads = new Map();
    for (const remark of remarks)
      this.threads.set(remark.drawing, [...(this.threads.get(remark.drawing) ?? []), remark]);
    this.#onChange("cut");
  }

  /** @param {Link} link */
  #setLink(link) {
    this.link = link;
    this.people.clear();
    this.#onChange("cut");
  }

  #tellPlace() {
    this.#placeTimer = 0;
    if (this.#place) this.#socket.send(this.#place);
  }
}
