// A game's saved files as a set of records, which any number of tabs can add to without a lock.
//
// Each record replaces, appends to or removes one file, and has a key that no other has. A file's contents are those of
// its last replacement, followed by the appends after that, in the order of their keys. So the same record may arrive
// twice or late, from the database, the journal or another tab, and the result is the same.
/* exported RecordSet */

/**
 * @typedef {object} SaveRecord
 * @property {[name: string, time: number, tab: string]} key
 * @property {"replace" | "append" | "remove"} kind
 * @property {Uint8Array} bytes
 */

class RecordSet {
  /**
   * For each file, the records that still matter, in order.
   * @type {Map<string, SaveRecord[]>}
   */
  #files = new Map();
  #latestTime = 0;

  get isEmpty() {
    return this.#files.size === 0;
  }

  /** A time that is later than any record's, even if the clock has been put back. */
  nextTime() {
    return Math.max(Date.now(), this.#latestTime + 1 / 1024);
  }

  /**
   * @param {SaveRecord} first
   * @param {SaveRecord} second
   */
  static #compare({ key: [, firstTime, firstTab] }, { key: [, secondTime, secondTab] }) {
    return firstTime - secondTime || Number(firstTab > secondTab) - Number(firstTab < secondTab);
  }

  /**
   * Returns whether the record told anything new. Of two with one key, the longer is the newer.
   * @param {SaveRecord} record
   */
  add(record) {
    const [name, time] = record.key;
    this.#latestTime = Math.max(this.#latestTime, time);
    const records = this.#files.get(name) ?? [];
    this.#files.set(name, records);
    const previous = records.findLastIndex((other) => RecordSet.#compare(other, record) <= 0);
    if (previous >= 0 && RecordSet.#compare(records[previous], record) === 0) {
      if (records[previous].bytes.length >= record.bytes.length) return false;
      records[previous] = record;
      return true;
    }
    const isSuperseded = previous < 0 && records.length > 0 && records[0].kind !== "append";
    if (isSuperseded) return false;
    if (record.kind === "append") records.splice(previous + 1, 0, record);
    else records.splice(0, previous + 1, record);
    return true;
  }

  /** @param {string} name */
  last(name) {
    return this.#files.get(name)?.at(-1);
  }

  /** @param {string} name */
  read(name) {
    const records = this.#files.get(name) ?? [];
    if (records.every((record) => record.kind === "remove")) return undefined;
    const contents = new Uint8Array(records.reduce((sum, record) => sum + record.bytes.length, 0));
    let offset = 0;
    for (const record of records) {
      contents.set(record.bytes, offset);
      offset += record.bytes.length;
    }
    return contents;
  }
}
