// Gamepads, by the browser's standard layout. Each takes the lowest free number.
/* exported listenToPads */

/** The buttons by their index, and then the axes. */
const PAD_BUTTONS = `a b x y left_shoulder right_shoulder left_trigger right_trigger back start left_stick right_stick
  up down left right guide`.split(/\s+/);
const PAD_AXES = ["left_x", "left_y", "right_x", "right_y"];

/** @param {Player} player */
function listenToPads(player) {
  /** @type {{ index: number | undefined, values: Record<string, number> }[]} */
  const slots = Array.from({ length: 4 }, () => ({ index: undefined, values: {} }));

  function connectedPads() {
    try {
      return navigator.getGamepads().filter((pad) => pad !== null && pad.connected);
    } catch {
      // A frame or an insecure page may not be allowed to ask.
      return [];
    }
  }

  function poll() {
    const pads = connectedPads();
    for (const pad of pads) {
      const slot = slots.find((it) => it.index === pad?.index) ?? slots.find((it) => it.index === undefined);
      if (slot) slot.index = pad?.index;
    }
    slots.forEach((slot, number) => {
      if (slot.index === undefined) return;
      const pad = pads.find((it) => it?.index === slot.index);
      /**
       * @param {string} name
       * @param {number} value
       */
      const set = (name, value = 0) => {
        if (value !== (slot.values[name] ?? 0)) player.callAbout("pad", name, number, value);
        slot.values[name] = value;
      };
      PAD_BUTTONS.forEach((name, index) => set(name, pad?.buttons[index]?.value || Number(!!pad?.buttons[index]?.pressed)));
      PAD_AXES.forEach((name, index) => set(name, pad?.axes[index]));
      slot.index = pad?.index;
    });
  }

  return { poll, forget: () => slots.forEach((slot) => (slot.values = {})) };
}
