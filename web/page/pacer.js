// Gives the game its fixed step on a display of any refresh rate.
/* exported Pacer */

class Pacer {
  /** When the machine falls further behind than this many frames, the game slows down instead. */
  static MAX_CATCH_UP = 4;
  /** A frame may come this much of a step early or late, so that jitter never makes two steps and then none. */
  static SLACK = 0.25;

  /** @type {number | undefined} */
  #last;
  /** The steps that are due. */
  #owed = 1;

  /**
   * How many steps to take for a display's frame.
   * @param {number} now In milliseconds.
   * @param {number} rate Steps a second.
   */
  stepsAt(now, rate) {
    const passed = ((now - (this.#last ?? now)) * rate) / 1000;
    this.#last = now;
    this.#owed = Math.min(this.#owed + passed, Math.max(Pacer.MAX_CATCH_UP, rate / 15));
    const usual = Math.round(passed);
    const isInTime = usual > 0 && Math.abs(this.#owed - usual - 0.5) < 0.5 + Pacer.SLACK;
    const steps = isInTime ? usual : Math.max(0, Math.floor(this.#owed));
    this.#owed -= steps;
    return steps;
  }

  /** Forgets the time that has passed, as in a hidden tab. */
  rest() {
    this.#last = undefined;
  }
}
