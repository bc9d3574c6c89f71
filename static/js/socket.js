const FIRST_DELAY_MS = 250;
const LONGEST_DELAY_MS = 3000;

/**
 * @typedef {object} SocketHandlers
 * @property {(message: any) => void} [onMessage] A text frame, parsed as JSON.
 * @property {(data: ArrayBuffer) => void} [onBinary]
 * @property {() => void} [onOpen] Called on every connection, the first included.
 * @property {(final: boolean) => void} [onClose] `final` means that the server sent it away and it will not try again.
 */

/** A websocket to the studio that reconnects until it is closed, or dismissed with a code of 4000 or more. */
export class ReconnectingSocket {
  #url;
  #handlers;
  #socket;
  #delay = FIRST_DELAY_MS;
  #timer = 0;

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
    clearTimeout(this.#timer);
    this.#socket.onclose = this.#socket.onmessage = null;
    this.#socket.close();
  }

  #connect() {
    const socket = new WebSocket(this.#url);
    socket.binaryType = "arraybuffer";
    socket.onopen = () => this.#handlers.onOpen?.();
    socket.onmessage = ({ data }) => {
      // Not on opening, or a server that accepts and then fails would be retried four times a second.
      this.#delay = FIRST_DELAY_MS;
      if (data instanceof ArrayBuffer) this.#handlers.onBinary?.(data);
      else this.#handlers.onMessage?.(JSON.parse(data));
    };
    socket.onclose = ({ code }) => {
      const final = code >= 4000;
      if (!final) {
        this.#timer = window.setTimeout(() => (this.#socket = this.#connect()), this.#delay);
        this.#delay = Math.min(2 * this.#delay, LONGEST_DELAY_MS);
      }
      this.#handlers.onClose?.(final);
    };
    return socket;
  }
}
