// The wasm player. `src/web` has the other side of each call in either direction.
/* exported Player, lineWriter */
/* global instantiate */

/**
 * The functions that the player calls. Each takes a subject, and bytes that last only for the call. Nothing stands for no
 * answer, and so does a function that the host lacks.
 * @typedef {Record<string, (subject: string, bytes: Uint8Array) => Uint8Array | string | null | undefined | void>} Host
 */

class Player {
  /** @type {Record<string, (...numbers: (number | boolean)[]) => number>} */
  #exports = {};
  /** @type {WebAssembly.Memory | undefined} */
  #memory;
  /** The key, button or axis that the call under way is about. */
  #name = "";
  /** @type {[string, Uint8Array<ArrayBuffer>] | undefined} */
  #reply;

  /**
   * @param {BufferSource} wasm
   * @param {Host} host
   */
  static async load(wasm, host) {
    const player = new Player();
    const compiled = await WebAssembly.compile(wasm);
    const [encoder, decoder] = [new TextEncoder(), new TextDecoder()];
    /** @type {Host} */
    const answers = {
      ...host,
      name: () => player.#name,
      reply: (subject, bytes) => void (player.#reply = [subject, bytes.slice()]),
    };
    /** @type {Uint8Array} */
    let answer = new Uint8Array();
    player.#exports = await new Promise((resolve, reject) => {
      instantiate({
        instantiateWasm(imports, take) {
          WebAssembly.instantiate(compiled, imports).then((instance) => {
            player.#memory = Object.values(instance.exports).find((it) => it instanceof WebAssembly.Memory);
            take(instance);
          }, reject);
          return {};
        },
        hostCall(name, subject, bytes) {
          try {
            const given = answers[decoder.decode(name)]?.(decoder.decode(subject), bytes);
            if (given === undefined || given === null) return 0;
            answer = typeof given === "string" ? encoder.encode(given) : given;
            return answer.length + 1;
          } catch (problem) {
            answer = encoder.encode(problem instanceof Error ? problem.message : String(problem));
            return -(answer.length + 1);
          }
        },
        takeAnswer: () => answer,
      }).then(resolve, reject);
    });
    return player;
  }

  /**
   * @param {string} action The name of an export, after `carom_`.
   * @param {(number | boolean)[]} numbers
   */
  call(action, ...numbers) {
    return this.#exports[`_carom_${action}`](...numbers);
  }

  /**
   * As `call`, but the player is then as it was before. Between calls, all of its state is in its memory.
   * @param {string} action
   */
  callAndRestore(action) {
    const memory = /** @type {WebAssembly.Memory} */ (this.#memory);
    const before = new Uint8Array(memory.buffer).slice();
    try {
      this.call(action);
    } finally {
      // The allocator takes memory that it has not used yet for zeros.
      new Uint8Array(memory.buffer).fill(0, before.length).set(before);
    }
  }

  /**
   * As `call`, about a key, a button or an axis.
   * @param {string} action
   * @param {string} name
   * @param {(number | boolean)[]} numbers
   */
  callAbout(action, name, ...numbers) {
    this.#name = name;
    this.call(action, ...numbers);
  }

  /**
   * As `call`, for one that replies with a text and bytes.
   * @param {string} action
   */
  request(action) {
    this.#reply = undefined;
    this.call(action);
    return /** @type {[string, Uint8Array<ArrayBuffer>] | undefined} */ (this.#reply);
  }
}

/**
 * Turns a stream of bytes into whole lines.
 * @param {(line: string) => void} write
 * @returns {(bytes: Uint8Array) => void}
 */
function lineWriter(write) {
  const decoder = new TextDecoder();
  let unfinished = "";
  return (bytes) => {
    const lines = (unfinished + decoder.decode(bytes, { stream: true })).split("\n");
    unfinished = lines.pop() ?? "";
    lines.forEach((line) => write(line));
  };
}
