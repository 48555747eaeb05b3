// A page that joins a shared game: the choice of a seat, the socket, and what the guest is told. The player has the
// protocol and the rollback.
/* exported SharedGame */
/* global display, element */

/**
 * @typedef {object} GuestStatus
 * @property {string | null} notice
 * @property {string | null} goodbye Why the host wants this guest to stay away.
 * @property {number} shownFrame
 * @property {number} confirmedFrame
 * @property {number} hostFrame
 * @property {boolean} isPaused
 * @property {number} roundTrip In milliseconds.
 * @property {number} rollbacks
 * @property {number} checkedFrames How many pictures have been compared with the host's.
 * @property {number} rejoins
 */

class SharedGame {
  static #SEATS = ["host", "1", "2", "3", "4", "watch"];
  /** The host sends something four times a second, unless it is stalled. */
  static #SILENCE_MS = 8000;
  static #FIRST_RETRY_MS = 250;
  static #LONGEST_RETRY_MS = 4000;
  /** Progress is shown to a guest that is further behind than this. */
  static #CATCH_UP_FRAMES = 60;

  /** The script's error, while the host has it too. */
  error = /** @type {string | null} */ (null);
  /** @type {Player | undefined} */
  #player;
  /** @type {WebSocket | undefined} */
  #socket;
  #seat = "";
  #message = new Uint8Array();
  #retryMs = SharedGame.#FIRST_RETRY_MS;
  #timer = 0;

  /** @type {Host} */
  host = {
    transmit: (_, bytes) => this.#socket?.send(bytes.slice()),
    message: () => this.#message,
  };

  /** The same after a reload of the page, so that the guest gets its seat back at once. */
  static #id() {
    const fresh = crypto.getRandomValues(new Uint32Array(2)).join();
    const id = history.state?.id ?? fresh;
    history.replaceState({ id }, "");
    return id.split(",").map(Number);
  }

  /**
   * @param {Player} player
   * @param {string | null} seat
   */
  start(player, seat) {
    this.#player = player;
    player.call("join", ...SharedGame.#id());
    for (const button of element("seats").querySelectorAll("button")) {
      button.addEventListener("click", () => this.#takeSeat(button.value));
    }
    if (seat !== null && SharedGame.#SEATS.includes(seat)) this.#takeSeat(seat);
    else this.#askForSeat("");
  }

  /** @param {string} reason */
  #askForSeat(reason) {
    this.#seat = "";
    element("goodbye").textContent = reason;
    element("seats").hidden = false;
  }

  /** @param {string} seat */
  #takeSeat(seat) {
    this.#seat = seat;
    element("seats").hidden = true;
    element("typing").focus({ preventScroll: true });
    this.#connect();
  }

  /**
   * There is one timer: for the host's silence while there is a socket, and otherwise for the next try.
   * @param {number} milliseconds
   * @param {() => void} action
   */
  #setTimer(milliseconds, action) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(action, milliseconds);
  }

  #connect() {
    const socket = new WebSocket(`${location.protocol.replace("http", "ws")}//${location.host}${location.pathname}`);
    const watchForSilence = () => this.#setTimer(SharedGame.#SILENCE_MS, () => this.#reconnect());
    this.#socket = socket;
    socket.binaryType = "arraybuffer";
    socket.onopen = () => this.#player?.callAbout("socket_opened", this.#seat);
    socket.onclose = () => this.#reconnect();
    socket.onmessage = ({ data }) => {
      this.#retryMs = SharedGame.#FIRST_RETRY_MS;
      this.#message = new Uint8Array(data);
      this.#player?.call("socket_message");
      watchForSilence();
    };
    watchForSilence();
  }

  #disconnect() {
    clearTimeout(this.#timer);
    if (this.#socket) Object.assign(this.#socket, { onopen: null, onclose: null, onmessage: null }).close();
    this.#socket = undefined;
    this.#player?.call("socket_closed");
  }

  #reconnect() {
    const goodbye = this.status()?.goodbye;
    this.#disconnect();
    if (goodbye) return this.#askForSeat(goodbye);
    this.#setTimer(this.#retryMs, () => this.#connect());
    this.#retryMs = Math.min(2 * this.#retryMs, SharedGame.#LONGEST_RETRY_MS);
  }

  /** @returns {GuestStatus | undefined} */
  status() {
    /** @type {GuestStatus | undefined} */
    const status = JSON.parse(this.#player?.request("guest_status")?.[0] ?? "null") ?? undefined;
    if (status?.notice) {
      console.error(status.notice);
      display.notify(status.notice);
    }
    return status;
  }

  /** @param {GuestStatus} status */
  #describe({ confirmedFrame, hostFrame, isPaused }) {
    if (this.#socket?.readyState !== WebSocket.OPEN) return "Connecting to the host…";
    if (hostFrame - confirmedFrame > SharedGame.#CATCH_UP_FRAMES) {
      return `Catching up: ${Math.floor((100 * confirmedFrame) / hostFrame)}%`;
    }
    if (this.error !== null) return `The game has stopped, until the host fixes it.\n${this.error}`;
    return isPaused ? "Waiting for the host." : "";
  }

  showStatus() {
    const status = this.status();
    if (!status || this.#seat === "") return;
    if (status.goodbye && this.#socket?.readyState === WebSocket.OPEN) return this.#reconnect();
    const text = this.#describe(status);
    if (element("status").textContent !== text) Object.assign(element("status"), { textContent: text, hidden: !text });
  }
}
