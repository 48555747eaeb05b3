// Gathers the page's data. It follows in parts, each a script of its own, so that the bar moves while the page arrives.
/* exported loading, element */

/** @param {string} id */
function element(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

const loading = {
  /** @type {Record<string, Uint8Array<ArrayBuffer>[]>} */
  parts: {},

  /** @param {string} text In base 64. */
  decode(text) {
    const letters = atob(text);
    const bytes = new Uint8Array(letters.length);
    for (let i = 0; i < bytes.length; i++) bytes[i] = letters.charCodeAt(i);
    return bytes;
  },

  /**
   * @param {string} name
   * @param {number} share How much of the page has arrived with this part, up to 1.
   * @param {string} text Gzipped, in base 64.
   */
  add(name, share, text) {
    (this.parts[name] ??= []).push(this.decode(text));
    /** @type {HTMLProgressElement} */ (element("progress")).value = share;
    document.currentScript?.remove();
  },

  /** @param {string} name */
  async take(name) {
    const stream = new Blob(this.parts[name]).stream().pipeThrough(new DecompressionStream("gzip"));
    delete this.parts[name];
    return new Uint8Array(await new Response(stream).arrayBuffer());
  },

  /** Settles once all parts are there, or fails if the page ends before them. */
  async finish() {
    await new Promise((resolve) => document.addEventListener("DOMContentLoaded", resolve));
    if (/** @type {HTMLProgressElement} */ (element("progress")).value < 1) {
      throw new Error("the page was cut short; load it again");
    }
  },
};
