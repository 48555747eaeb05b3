// Gamepads. Each takes the lowest free number, and those with the browser's standard layout choose first.
/* exported listenToPads */

/** The buttons by their index, and then the axes. */
const PAD_BUTTONS = `a b x y left_shoulder right_shoulder left_trigger right_trigger back start left_stick right_stick
  up down left right guide`.split(/\s+/);
const PAD_AXES = ["left_x", "left_y", "right_x", "right_y"];
/** In any other layout, only the first buttons and the first stick can be relied on. */
const RAW_PAD = { buttons: 4, axes: 2 };

/**
 * @typedef {object} PadSlot
 * @property {number | undefined} index The browser's number for the pad.
 * @property {Record<string, number>} values What the game has been told.
 * @property {Set<string>} ignored The buttons that were held when the focus went, until they are let go.
 */

/**
 * @param {Player} player
 * @param {() => void} onUse
 */
function listenToPads(player, onUse) {
  /** @type {PadSlot[]} */
  const slots = Array.from({ length: 4 }, () => ({ index: undefined, values: {}, ignored: new Set() }));

  /** @param {Gamepad | null | undefined} pad */
  const isStandard = (pad) => pad?.mapping !== "";

  function connectedPads() {
    try {
      const pads = navigator.getGamepads().filter((pad) => pad !== null && pad.connected);
      return pads.sort((a, b) => Number(isStandard(b)) - Number(isStandard(a)));
    } catch {
      // A frame or an insecure page may not be allowed to ask.
      return [];
    }
  }

  function poll() {
    const pads = connectedPads();
    for (const pad of pads) {
      const slot = slots.find((it) => it.index === pad?.index) ?? slots.find((it) => it.index === undefined);
      if (slot && slot.index === undefined) player.call("connect", slots.indexOf(slot), true);
      if (slot) slot.index = pad?.index;
    }
    slots.forEach((slot, number) => {
      if (slot.index === undefined) return;
      const pad = pads.find((it) => it?.index === slot.index);
      const buttons = pad?.buttons.slice(0, isStandard(pad) ? undefined : RAW_PAD.buttons) ?? [];
      const axes = pad?.axes.slice(0, isStandard(pad) ? undefined : RAW_PAD.axes) ?? [];
      /**
       * @param {string} name
       * @param {number} value
       */
      const set = (name, value = 0) => {
        if (value === 0) slot.ignored.delete(name);
        if (slot.ignored.has(name)) return;
        if (value !== (slot.values[name] ?? 0)) player.callAbout("pad", name, number, value);
        if (Math.abs(value) > 0.5) onUse();
        slot.values[name] = value;
      };
      PAD_BUTTONS.forEach((name, index) => set(name, buttons[index]?.value || Number(!!buttons[index]?.pressed)));
      PAD_AXES.forEach((name, index) => set(name, axes[index]));
      slot.index = pad?.index;
      if (!pad) player.call("connect", number, false);
    });
  }

  function forget() {
    for (const slot of slots) {
      PAD_BUTTONS.filter((name) => slot.values[name]).forEach((name) => slot.ignored.add(name));
      slot.values = {};
    }
  }

  return { poll, forget };
}
