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
    if (!element("seats").hidden) return;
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

  // A phone's keyboard names no keys, and rewrites the word that is being typed. So the game is told how the field's text
  // has changed. The field keeps some filler, since an empty one reports no Backspace.
  const FILLER = "        ";
  let isTyping = false;
  let known = "";

  function resetField() {
    known = isTyping ? FILLER : "";
    field.value = known;
  }

  function takeChange() {
    const [before, after] = [[...known], [...field.value]];
    let shared = 0;
    while (shared < before.length && before[shared] === after[shared]) shared++;
    for (let count = shared; count < before.length; count++) {
      setKey("backspace", true);
      setKey("backspace", false);
    }
    type(after.slice(shared).join(""));
    known = field.value;
    if (isTyping && matchMedia("(pointer: coarse)").matches) player.call("touch_device");
  }

  field.addEventListener("compositionend", () => {
    takeChange();
    resetField();
  });
  field.addEventListener("input", (event) => {
    const { isComposing } = /** @type {InputEvent} */ (event);
    if (isTyping || !isComposing) takeChange();
    if (!isComposing) resetField();
  });

  /** @param {boolean} isOn */
  function setTyping(isOn) {
    if (isOn === isTyping) return;
    isTyping = isOn;
    field.inputMode = isOn ? "text" : "none";
    resetField();
    refocus();
  }

  // A phone shows or hides its keyboard only as a field gains the focus, and some only at the end of a tap.
  function refocus() {
    field.blur();
    focus();
  }
  addEventListener("touchend", () => isTyping && refocus());

  const focus = () => element("error").hidden && field.focus({ preventScroll: true });
  addEventListener("pointerdown", focus);
  addEventListener("focus", focus);
  if (window === top || document.hasFocus()) focus();

  return { forget: () => held.clear(), setTyping };
}
