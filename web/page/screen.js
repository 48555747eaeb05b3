// The game's picture, and the texts over it.
/* exported display */
/* global element */

/**
 * @typedef {object} View
 * @property {number} width
 * @property {number} height
 * @property {string} title
 * @property {number} rate Frames a second.
 * @property {string | null} error
 * @property {boolean} isOver
 * @property {boolean} showsCursor
 * @property {boolean | null} fullscreenRequest
 */

const display = {
  canvas: /** @type {HTMLCanvasElement} */ (element("picture")),
  enlarged: /** @type {HTMLCanvasElement} */ (element("enlarged")),
  /** @type {(width: number, height: number) => number} */
  scaleFor: () => 1,
  /** What the canvas was last fitted to. */
  fitted: "",

  /**
   * @param {View} view
   * @param {Uint8Array} pixels
   */
  show({ width, height, title, isOver, showsCursor }, pixels) {
    if (this.canvas.width !== width || this.canvas.height !== height) Object.assign(this.canvas, { width, height });
    const data = new Uint8ClampedArray(/** @type {ArrayBuffer} */ (pixels.buffer), pixels.byteOffset, pixels.length);
    this.canvas.getContext("2d")?.putImageData(new ImageData(data, width, height), 0, 0);
    element("stage").style.cursor = showsCursor ? "" : "none";
    if (document.title !== title) document.title = title;
    if (isOver) this.notify("The game has ended. Reload the page to play again.");
  },

  /** It asks the player for the scale, so it cannot be a part of `show`, which the player calls. */
  refresh() {
    this.fit();
    this.enlarge();
  },

  /** Centres the picture in the page's safe area, at the scale that the player gives for that room. */
  fit() {
    const { width, height } = this.canvas;
    const stage = element("stage").getBoundingClientRect();
    const room = [stage.width, stage.height].map((side) => Math.round(side * devicePixelRatio));
    const scale = this.scaleFor(room[0], room[1]);
    const wanted = [width, height, ...room, scale, devicePixelRatio].join();
    if (wanted === this.fitted) return;
    this.fitted = wanted;

    /** @param {number} pixels */
    const length = (pixels) => `${Math.floor(pixels + 1e-6) / devicePixelRatio}px`;
    for (const { style } of [this.canvas, this.enlarged]) {
      style.width = length(width * scale);
      style.height = length(height * scale);
      style.left = length((room[0] - width * scale) / 2);
      style.top = length((room[1] - height * scale) / 2);
    }
    this.canvas.style.imageRendering = scale < 1 ? "auto" : "pixelated";
    this.enlarged.hidden = scale < 1 || Number.isInteger(scale);
    this.enlarged.width = this.enlarged.hidden ? 0 : width * Math.ceil(scale);
    this.enlarged.height = this.enlarged.hidden ? 0 : height * Math.ceil(scale);
  },

  /**
   * At a scale that is not whole, the nearest pixel would make some of the game's pixels wider than others. So the
   * picture is enlarged by the next whole number, and the browser shrinks that smoothly.
   */
  enlarge() {
    const context = this.enlarged.hidden ? null : this.enlarged.getContext("2d");
    if (!context) return;
    context.imageSmoothingEnabled = false;
    context.drawImage(this.canvas, 0, 0, this.enlarged.width, this.enlarged.height);
  },

  /**
   * The game's pixel at a point of the page.
   * @param {{ clientX: number, clientY: number }} point
   */
  toGame({ clientX, clientY }) {
    const { left, top, width, height } = this.canvas.getBoundingClientRect();
    return [((clientX - left) * this.canvas.width) / width, ((clientY - top) * this.canvas.height) / height].map(
      Math.floor,
    );
  },

  /**
   * It fails unless the player has just pressed something.
   * @param {boolean} isOn
   */
  async setFullscreen(isOn) {
    if (isOn === Boolean(document.fullscreenElement)) return;
    await (isOn ? document.body.requestFullscreen() : document.exitFullscreen());
  },

  toggleFullscreen() {
    this.setFullscreen(!document.fullscreenElement).catch(() => this.notify("Fullscreen is not allowed here."));
  },

  /**
   * @param {number} width
   * @param {Uint8Array} pixels
   */
  setIcon(width, pixels) {
    const image = new ImageData(Uint8ClampedArray.from(pixels), width);
    const canvas = Object.assign(document.createElement("canvas"), { width, height: image.height });
    canvas.getContext("2d")?.putImageData(image, 0, 0);
    element("icon").setAttribute("href", canvas.toDataURL());
  },

  /**
   * Shows a text until it is clicked.
   * @param {string} text
   */
  notify(text) {
    Object.assign(element("notice"), { textContent: text, hidden: false });
  },

  /**
   * Ends the notice with a link that opens in a new tab.
   * @param {string} textContent
   * @param {string} href
   */
  addLink(textContent, href) {
    element("notice").append(Object.assign(document.createElement("a"), { textContent, href, target: "_blank" }));
  },

  /**
   * Shows the error screen.
   * @param {string} problem
   * @param {boolean} hasRecording
   */
  stop(problem, hasRecording) {
    if (!element("error").hidden) return;
    element("problem").textContent = problem;
    element("offer").hidden = !hasRecording;
    element("loading").hidden = true;
    element("error").hidden = false;
  },
};

addEventListener("resize", () => display.refresh());
element("fullscreen").hidden = !document.fullscreenEnabled;
element("fullscreen").addEventListener("click", () => display.toggleFullscreen());
// The button must not take the keyboard from the game.
element("fullscreen").addEventListener("mousedown", (event) => event.preventDefault());
element("notice").addEventListener("click", () => (element("notice").hidden = true));
