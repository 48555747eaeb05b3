// Keys by their place, and typed text.
/* exported listenToKeyboard */
/* global display, element */

/** @type {Record<string, string>} */
const KEY_NAMES = {
  BracketLeft: "left_bracket",
  BracketRight: "right_bracket",
  ContextMenu: "menu",
  ControlLeft: "left_ctrl",
  ControlRight: "right_ctrl",
  MetaLeft: "left_super",
  MetaRight: "right_super",
  NumpadAdd: "numpad_plus",
  NumpadDecimal: "numpad_dot",
  NumpadDivide: "numpad_slash",
  NumpadMultiply: "numpad_asterisk",
  NumpadSubtract: "numpad_minus",
  Quote: "apostrophe",
};

/** @param {string} code */
function keyName(code) {
  const bare = code.replace(/^(Key|Digit|Arrow)/, "").replace(/^Numpad/, "numpad_");
  return KEY_NAMES[code] ?? bare.replace(/^(Shift|Alt)(Left|Right)$/, "$2_$1").toLowerCase();
}

/**
 * @param {Player} player
 * @param {() => void} offerRecording
 */
function listenToKeyboard(player, offerRecording) {
  // Dead keys and input methods work only in a field.
  const field = /** @type {HTMLTextAreaElement} */ (element("typing"));
  /** @type {Set<string>} */
  const held = new Set();

  /** @param {string} text */
  const type = (text) => [...text].forEach((character) => player.call("text", character.codePointAt(0) ?? 0));

  /**
   * @param {string} name
   * @param {boolean} isDown
   */
  function setKey(name, isDown) {
    if (held.has(name) === isDown) return;
    if (isDown) held.add(name);
    else held.delete(name);
    player.callAbout("key", name, isDown);
  }

  addEventListener("keydown", (event) => {
    const name = keyName(event.code);
    if (name === "f10" || name === "f11") {
      event.preventDefault();
      if (event.repeat) return;
      if (name === "f10") offerRecording();
      else display.toggleFullscreen();
      return;
    }
    // The error screen has a button to reach, and text to copy.
    if (!element("error").hidden && !/^(Arrow|Page|Home|End|Space)/.test(event.code)) return;
    setKey(name, true);
    if (event.isComposing || ["Dead", "Process", "Unidentified"].includes(event.key)) return;
    // AltGr comes as Ctrl with Alt on Windows.
    const isShortcut = event.metaKey || (event.ctrlKey && !event.altKey);
    const isCharacter = [...event.key].length === 1;
    const isAltAlone = event.altKey && !event.ctrlKey && !navigator.platform.startsWith("Mac");
    if (isCharacter && !isShortcut && !isAltAlone) type(event.key);
    const isTheBrowsers = ["f5", "f12"].includes(name) || (isShortcut && isCharacter && name !== "space");
    if (!isTheBrowsers) event.preventDefault();
  });

  addEventListener("keyup", (event) => {
    const name = keyName(event.code);
    setKey(name, false);
    // macOS reports no release of a key while Cmd is held.
    if (name.endsWith("_super") && navigator.platform.startsWith("Mac")) held.forEach((key) => setKey(key, false));
  });

  function takeField() {
    type(field.value);
    field.value = "";
  }
  field.addEventListener("compositionend", takeField);
  field.addEventListener("input", (event) => /** @type {InputEvent} */ (event).isComposing || takeField());

  const focus = () => element("error").hidden && field.focus({ preventScroll: true });
  addEventListener("pointerdown", focus);
  addEventListener("focus", focus);
  if (window === top || document.hasFocus()) focus();

  return { forget: () => held.clear() };
}
