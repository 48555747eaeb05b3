// Saved data, in the browser's local storage.
/* exported storage */
/* global display */

/** @type {Host} */
const storage = (() => {
  const told = new Set();

  /**
   * The game plays on when the storage fails, since it has what it saved in memory too.
   * @template T
   * @param {() => T} work
   */
  function attempt(work) {
    try {
      return work();
    } catch (problem) {
      const isFull = problem instanceof DOMException && problem.name === "QuotaExceededError";
      const cause = isFull ? "the browser's storage is full" : "the browser refused this page its storage";
      const text = `The game cannot be saved: ${cause}. Progress is kept only until the page is closed.`;
      if (told.has(text)) return undefined;
      told.add(text);
      display.notify(text);
      console.warn(text);
      return undefined;
    }
  }

  return {
    load(path) {
      const text = attempt(() => localStorage.getItem(path));
      // Each character is a byte. Anything else gives wrong bytes, and then the save is found to be damaged.
      return typeof text === "string" ? Uint8Array.from(text, (letter) => letter.charCodeAt(0)) : undefined;
    },
    save(path, bytes) {
      const text = Array.from(bytes, (byte) => String.fromCharCode(byte)).join("");
      attempt(() => localStorage.setItem(path, text));
    },
    forget(path) {
      attempt(() => localStorage.removeItem(path));
    },
  };
})();
