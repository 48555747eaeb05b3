// The two functions that the wasm imports, for Emscripten to link. `src/web/host.rs` calls them.
/* global addToLibrary, Module, HEAPU8, HEAPU32 */

addToLibrary({
  /** @param {number} parts */
  carom_host_call(parts) {
    /** @param {number} index */
    const part = (index) => {
      const start = HEAPU32[parts / 4 + 2 * index];
      return HEAPU8.subarray(start, start + HEAPU32[parts / 4 + 2 * index + 1]);
    };
    return Module["hostCall"](part(0), part(1), part(2));
  },
  /** @param {number} to */
  carom_copy_answer(to) {
    HEAPU8.set(Module["takeAnswer"](), to);
  },
});
