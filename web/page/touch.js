// The stick and the buttons on a touch screen. The player says which the game has use for. Each button keeps the slot that
// it first got, so that nothing moves under a thumb.
/* exported listenToTouchControls */
/* global element */

/**
 * @typedef {"left" | "right" | "up" | "down"} Direction
 * @typedef {object} WantedControls
 * @property {boolean} stick
 * @property {Record<Direction, string[]>} stickKeys The keys that the stick presses.
 * @property {{ name: string, label: string, key: string }[]} buttons
 * @property {boolean} isHidden
 * @property {boolean} hasMenu
 * @property {boolean} isTyping
 */

/** In CSS pixels. */
const TOUCH_SIZES = { stick: 124, button: 64, gap: 10, margin: 14, corner: 56 };
/** A control stays for this many frames after the game last asked about it. */
const LINGER_FRAMES = 120;
/** How far the stick is tilted to press a key: the sine of half the angle between two of its eight directions. */
const STICK_PRESS = 0.38;
const MAX_BUTTONS = 12;

/**
 * Where the stick and each slot for a button go, as the left and the top in a room of that size. On a phone that is held
 * upright they lie under the picture. Held sideways, they go into the corners, where the bars beside the picture are.
 * @param {number} width
 * @param {number} height
 * @param {number} pictureBottom
 */
function touchLayout(width, height, pictureBottom) {
  const { stick, button, gap, margin, corner } = TOUCH_SIZES;
  const below = height - pictureBottom;
  const bottom = height - Math.max(margin, Math.min((below - stick) / 3, 90));
  const step = button + gap;
  const rowCount = Math.max(1, Math.floor((below >= 2 * step ? bottom - pictureBottom : bottom - corner) / step));
  const columnCount = Math.max(1, Math.floor((width - stick - 2 * margin) / step));
  /** @param {number} slot */
  function buttonAt(slot) {
    const isUnderPicture = below >= 2 * step;
    const column = isUnderPicture ? slot % columnCount : Math.floor(slot / rowCount);
    const row = isUnderPicture ? Math.floor(slot / columnCount) : slot % rowCount;
    return [width - margin - button - column * step, bottom - button - (stick - button) / 4 - row * step];
  }
  return { stickAt: [margin, bottom - stick], buttonAt };
}

/**
 * Calls `follow` with each event of the finger that is on an element, and with `null` when that lifts.
 * @param {HTMLElement} control
 * @param {(event: PointerEvent | null) => void} follow
 */
function trackFinger(control, follow) {
  /** @type {number | undefined} */
  let finger;
  function release() {
    if (finger === undefined) return;
    finger = undefined;
    control.classList.remove("held");
    follow(null);
  }
  control.addEventListener("pointerdown", (event) => {
    event.preventDefault();
    finger = event.pointerId;
    control.setPointerCapture(finger);
    control.classList.add("held");
    follow(event);
  });
  control.addEventListener("pointermove", (event) => event.pointerId === finger && follow(event));
  for (const type of /** @type {const} */ (["pointerup", "pointercancel"])) {
    control.addEventListener(type, (event) => event.pointerId === finger && release());
  }
  control.addEventListener("contextmenu", (event) => event.preventDefault());
  return release;
}

/**
 * @param {Player} player
 * @param {(isOn: boolean) => void} setTyping
 */
function listenToTouchControls(player, setTyping) {
  const stick = element("stick");
  let isShown = matchMedia("(pointer: coarse)").matches;
  let frame = 0;
  let stickFrame = -Infinity;
  let layoutKey = "";
  /** @type {WantedControls["stickKeys"]} */
  const stickKeys = { left: [], right: [], up: [], down: [] };
  /** @type {{ name: string, key: string, frame: number, element: HTMLElement, release: () => void }[]} */
  const buttons = [];

  /**
   * The keys that each control is holding. Two controls may hold the same.
   * @type {Map<HTMLElement, string[]>}
   */
  const heldKeys = new Map();

  /**
   * @param {HTMLElement} control
   * @param {string[]} keys
   */
  function hold(control, keys) {
    const before = new Set([...heldKeys.values()].flat());
    heldKeys.set(control, keys);
    const after = new Set([...heldKeys.values()].flat());
    for (const key of new Set([...before, ...after])) {
      if (before.has(key) !== after.has(key)) player.callAbout("touch_key", key, after.has(key));
    }
  }

  /** @param {PointerEvent | null} event */
  function tilt(event) {
    const { left, top, width } = stick.getBoundingClientRect();
    const reach = width * 0.35;
    const offset = event ? [event.clientX - left - width / 2, event.clientY - top - width / 2] : [0, 0];
    const [x, y] = offset.map((part) => part / Math.max(reach, Math.hypot(...offset)));
    element("knob").style.translate = `${x * reach * 0.8}px ${y * reach * 0.8}px`;
    player.call("touch_stick", x, y);
    /** @type {[Direction, number][]} */
    const tilts = [["left", -x], ["right", x], ["up", -y], ["down", y]];
    hold(stick, tilts.flatMap(([direction, amount]) => (amount > STICK_PRESS ? stickKeys[direction] : [])));
  }

  const releaseStick = trackFinger(stick, tilt);
  const releaseMenu = trackFinger(element("menu"), (event) => hold(element("menu"), event ? ["escape"] : []));

  /**
   * The button of that name. A new one takes a new slot, or else that of the button that has been unused the longest.
   * @param {string} name
   */
  function buttonNamed(name) {
    const known = buttons.find((button) => button.name === name);
    if (known) return known;
    if (buttons.length === MAX_BUTTONS) {
      const oldest = buttons.reduce((a, b) => (b.frame < a.frame ? b : a));
      return frame - oldest.frame > LINGER_FRAMES ? Object.assign(oldest, { name }) : undefined;
    }
    const control = Object.assign(document.createElement("div"), { role: "button" });
    const button = { name, key: "", frame, element: control, release: () => {} };
    button.release = trackFinger(control, (event) => hold(control, event ? [button.key] : []));
    element("controls").append(control);
    buttons.push(button);
    return button;
  }

  /**
   * @param {HTMLElement} control
   * @param {number[]} corner
   * @param {number} size
   */
  function place(control, [left, top], size) {
    Object.assign(control.style, { left: `${left}px`, top: `${top}px`, width: `${size}px`, height: `${size}px` });
  }

  function layOut() {
    const room = element("controls").getBoundingClientRect();
    const pictureBottom = element("picture").getBoundingClientRect().bottom - room.top;
    const key = [room.width, room.height, pictureBottom, buttons.length].join();
    if (key === layoutKey) return;
    layoutKey = key;
    const { stickAt, buttonAt } = touchLayout(room.width, room.height, pictureBottom);
    place(stick, stickAt, TOUCH_SIZES.stick);
    buttons.forEach((button, slot) => place(button.element, buttonAt(slot), TOUCH_SIZES.button));
  }

  /**
   * A control that a finger is on stays until that lifts, unless all are hidden.
   * @param {HTMLElement} control
   * @param {boolean} mayShow
   * @param {number} lastAsked
   * @param {() => void} release
   */
  function showIfAsked(control, mayShow, lastAsked, release) {
    const isVisible = mayShow && (frame - lastAsked <= LINGER_FRAMES || control.classList.contains("held"));
    if (!isVisible) release();
    if (control.hidden === isVisible) control.hidden = !isVisible;
  }

  /** @param {number} frames How many have been played since the last call. */
  function update(frames) {
    frame += frames;
    if (navigator.maxTouchPoints === 0 && !isShown) return;
    /** @type {WantedControls | null} */
    const wanted = JSON.parse(player.request("touch_controls")?.[0] ?? "null");
    if (!wanted) return;
    if (wanted.stick) {
      stickFrame = frame;
      Object.assign(stickKeys, wanted.stickKeys);
    }
    for (const { name, label, key } of wanted.buttons) {
      const button = buttonNamed(name);
      if (!button) continue;
      Object.assign(button, { key, frame });
      if (button.element.dataset.control !== name) button.element.textContent = label;
      button.element.dataset.control = name;
    }

    const mayShow = isShown && !wanted.isHidden;
    showIfAsked(stick, mayShow, stickFrame, releaseStick);
    showIfAsked(element("menu"), isShown && wanted.hasMenu, frame, releaseMenu);
    buttons.forEach((button) => showIfAsked(button.element, mayShow, button.frame, button.release));
    layOut();
    setTyping(wanted.isTyping);
  }

  function forget() {
    [releaseStick, releaseMenu, ...buttons.map((button) => button.release)].forEach((release) => release());
  }

  addEventListener("pointerdown", (event) => void (isShown ||= event.pointerType === "touch"), true);
  // A phone's own keyboard is no reason to hide them.
  addEventListener("keydown", () => void (isShown &&= element("typing").inputMode === "text"));
  addEventListener("resize", layOut);
  if (isShown) player.call("touch_device");
  return { update, forget, hide: () => void (isShown = false) };
}
