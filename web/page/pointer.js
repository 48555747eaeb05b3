// The mouse and its wheel, and the fingers on the picture.
/* exported listenToPointer */
/* global display, element */

/** In the order of their bits. */
const MOUSE_BUTTONS = ["mouse_left", "mouse_right", "mouse_middle"];
/** A notch in each unit that a browser may count the wheel in: pixels, lines and pages. */
const NOTCH = [100, 3, 1];

/** @param {Player} player */
function listenToPointer(player) {
  const stage = element("stage");
  let held = 0;

  /**
   * The id that the game knows each finger by.
   * @type {Map<number, number>}
   */
  const fingers = new Map();
  // Guests who share the host's seat must not use the same ids.
  let lastId = document.documentElement.dataset.mode === "guest" ? crypto.getRandomValues(new Uint16Array(1))[0] << 12 : 0;

  /** @param {PointerEvent} event */
  function followFinger(event) {
    if (event.type === "pointerdown") fingers.set(event.pointerId, ++lastId);
    const id = fingers.get(event.pointerId);
    if (id === undefined) return;
    if (event.type !== "pointercancel") player.call("touch", id, ...display.toGame(event));
    if (event.type === "pointerup" || event.type === "pointercancel") {
      fingers.delete(event.pointerId);
      player.call("touch_end", id);
    }
  }

  /** @param {PointerEvent} event */
  function follow(event) {
    if (event.pointerType === "touch") return followFinger(event);
    if (event.type === "pointerdown") stage.setPointerCapture(event.pointerId);
    if (event.type !== "pointercancel") player.call("mouse", ...display.toGame(event));
    // A second button comes as a move. So does a drag from outside the game, which presses nothing.
    const buttons = event.type === "pointerdown" || held !== 0 ? event.buttons : 0;
    MOUSE_BUTTONS.forEach((name, bit) => {
      if ((buttons ^ held) & (1 << bit)) player.callAbout("key", name, (buttons & (1 << bit)) !== 0);
    });
    held = buttons;
  }

  for (const type of /** @type {const} */ (["pointerdown", "pointermove", "pointerup", "pointercancel"])) {
    stage.addEventListener(type, follow);
  }
  for (const type of ["mousedown", "contextmenu"]) stage.addEventListener(type, (event) => event.preventDefault());
  stage.addEventListener(
    "wheel",
    (event) => {
      if (event.ctrlKey) return;
      event.preventDefault();
      // Firefox counts in lines only if it is asked for the unit first.
      const notch = NOTCH[event.deltaMode];
      // Chromium's count of pixels depends on the system, but in this older field a notch is always 120.
      const ticks = /** @type {{ wheelDeltaY?: number }} */ (event).wheelDeltaY;
      const isNotched = event.deltaMode === 0 && ticks && ticks % 120 === 0 && ticks !== -3 * event.deltaY;
      if (event.deltaY !== 0) player.call("wheel", isNotched ? ticks / 120 : -event.deltaY / notch);
    },
    { passive: false },
  );

  function forget() {
    held = 0;
    fingers.clear();
  }

  return { forget };
}
