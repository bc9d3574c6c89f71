import { make } from "./dom.js";
import { isSignIn } from "./http.js";
import { projectId } from "./project.js";
import { standingToast } from "./toast.js";

const NOT_FOUND = 4404;
const FIRST_DELAY_MS = 250;
const LONGEST_DELAY_MS = 3000;

/**
 * Only a socket that is offline tries again. "dismissed" is for a person who was signed out or removed, and "gone" for
 * a thing that was deleted.
 * @typedef {"connecting" | "open" | "offline" | "dismissed" | "gone"} Link
 */

/**
 * @typedef {object} SocketHandlers
 * @property {(message: any) => void} [onMessage] A text frame, parsed as JSON.
 * @property {(data: ArrayBuffer) => void} [onBinary]
 * @property {() => void} [onOpen] Called on every connection, the first included.
 * @property {(link: Link) => void} [onClose]
 */

/** A websocket to the studio that reconnects until it is closed, or dismissed with a code of 4000 or more. */
export class ReconnectingSocket {
  #url;
  #handlers;
  #socket;
  #delay = FIRST_DELAY_MS;
  #timer = 0;
  #closed = false;

  /**
   * @param {string} path
   * @param {SocketHandlers} handlers
   */
  constructor(path, handlers) {
    this.#url = location.origin.replace(/^http/, "ws") + path;
    this.#handlers = handlers;
    this.#socket = this.#connect();
  }

  get isOpen() {
    return this.#socket.readyState === WebSocket.OPEN;
  }

  /**
   * Send binary data as it is and anything else as JSON. Nothing is queued: resend what matters in `onOpen`.
   * @param {ArrayBuffer | ArrayBufferView<ArrayBuffer> | object} message
   * @returns {boolean} Whether the socket was open.
   */
  send(message) {
    if (!this.isOpen) return false;
    const binary = message instanceof ArrayBuffer || ArrayBuffer.isView(message);
    this.#socket.send(binary ? /** @type {ArrayBuffer} */ (message) : JSON.stringify(message));
    return true;
  }

  close() {
    this.#closed = true;
    clearTimeout(this.#timer);
    this.#socket.onclose = this.#socket.onmessage = null;
    this.#socket.close();
  }

  #connect() {
    const socket = new WebSocket(this.#url);
    socket.binaryType = "arraybuffer";
    let opened = false;
    socket.onopen = () => {
      opened = true;
      this.#handlers.onOpen?.();
    };
    socket.onmessage = ({ data }) => {
      // Not on opening, or a server that accepts and then fails would be retried four times a second.
      this.#delay = FIRST_DELAY_MS;
      if (data instanceof ArrayBuffer) this.#handlers.onBinary?.(data);
      else this.#handlers.onMessage?.(JSON.parse(data));
    };
    socket.onclose = ({ code }) => {
      if (code >= 4000) return this.#end(code === NOT_FOUND ? "gone" : "dismissed");
      this.#timer = window.setTimeout(() => (this.#socket = this.#connect()), this.#delay);
      this.#delay = Math.min(2 * this.#delay, LONGEST_DELAY_MS);
      this.#handlers.onClose?.("offline");
      if (!opened) isShutOut().then((shut) => shut && !this.#closed && this.#end("dismissed"));
    };
    return socket;
  }

  /** @param {"dismissed" | "gone"} link */
  #end(link) {
    this.close();
    if (link === "dismissed")
      dismissal ??= standingToast(DISMISSED, make("a", { href: location.pathname + location.search }, "Reload"));
    this.#handlers.onClose?.(link);
  }
}

const DISMISSED = "You have been signed out, or are no longer a member of this project. ";
/** @type {HTMLElement | undefined} One for all of the page's sockets. */
let dismissal;

/** A browser does not tell why a socket was refused, so this asks for the project's page. */
async function isShutOut() {
  const response = await fetch(`/projects/${projectId}/`, { method: "HEAD" }).catch(() => null);
  return response !== null && (response.status === 404 || isSignIn(response.url));
}
