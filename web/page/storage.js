// A page's saved data. The game reads and writes a copy in memory, and each change then goes to the database and to
// the game's other tabs. A change that the database does not take is kept, shown to the player, and tried again.
/* exported SaveStorage */
/* global RecordSet, SaveDatabase, display, journal, legacySaves */

class SaveStorage {
  static #RETRY_MS = 1000;
  static #REFUSED = "the browser refused this page its storage";
  /** A tab's appends are joined into records of up to this size. */
  static #APPEND_BYTES = 16 << 10;

  #records = new RecordSet();
  #tab = crypto.getRandomValues(new Uint32Array(2)).join("-");
  #name;
  /**
   * There is none if the saved data could not be read, since a game that started afresh must not overwrite it.
   * @type {SaveDatabase | undefined}
   */
  #database;
  /** @type {BroadcastChannel | undefined} */
  #channel;
  /**
   * What the database has yet to confirm, by file.
   * @type {Map<string, SaveRecord[]>}
   */
  #pending = new Map();
  /**
   * The journals that can go once nothing is pending.
   * @type {Set<string>}
   */
  #journals = new Set();
  #isWriting = false;
  /** @type {string | undefined} */
  #problem;
  /**
   * While writes are provisional: what each changed file held before.
   * @type {Map<string, Uint8Array | undefined> | undefined}
   */
  #provisional;

  /** @param {string} name It holds the game's id. */
  constructor(name) {
    this.#name = name;
  }

  async open() {
    const database = new SaveDatabase(this.#name);
    try {
      for (const record of await database.readAll()) this.#records.add(record);
      this.#database = database;
    } catch (problem) {
      console.debug("The saved data cannot be read:", problem);
      return;
    }
    this.#readJournals();
    this.#channel = new BroadcastChannel(this.#name);
    this.#channel.onmessage = ({ data }) => this.#records.add(data);
    // A tab that was frozen, or still loading, has missed the others' messages.
    await this.refresh();
  }

  async refresh() {
    const records = await this.#database?.readAll().catch(() => []);
    for (const record of records ?? []) this.#records.add(record);
  }

  #readJournals() {
    for (const key of journal.keys(`${this.#name}/`)) {
      const records = journal.read(key).filter((record) => this.#records.add(record));
      for (const record of records) this.#enqueue(record);
      if (records.length === 0) journal.remove(key);
      else this.#journals.add(key);
    }
  }

  /**
   * What the player asks of the page about saved data.
   * @returns {Host}
   */
  get host() {
    return {
      load: (name) => this.#records.read(name),
      save: (name, bytes) => this.#write("replace", name, bytes.slice()),
      append: (name, bytes) => this.#write("append", name, bytes.slice()),
      remove: (name) => this.#write("remove", name, new Uint8Array()),
      needsMigration: () => (this.#records.isEmpty && legacySaves.exist() ? "" : undefined),
      migrate: (folder) => this.#migrate(folder),
    };
  }

  /**
   * The copies have the earliest time, so they never outweigh anything that a tab has saved.
   * @param {string} folder
   */
  #migrate(folder) {
    for (const [name, bytes] of legacySaves.read(folder)) {
      /** @type {SaveRecord} */
      const record = { key: [name, 0, ""], kind: "replace", bytes };
      if (!this.#records.last(name) && this.#records.add(record)) this.#enqueue(record);
    }
  }

  /**
   * @param {SaveRecord["kind"]} kind
   * @param {string} name
   * @param {Uint8Array} bytes
   */
  #write(kind, name, bytes) {
    /** @type {SaveRecord} */
    let record = { key: [name, this.#records.nextTime(), this.#tab], kind, bytes };
    const last = this.#records.last(name);
    const isOwnAppend = last?.kind === "append" && last.key[2] === this.#tab;
    if (kind === "append" && isOwnAppend && last.bytes.length + bytes.length <= SaveStorage.#APPEND_BYTES) {
      record = { ...last, bytes: new Uint8Array(last.bytes.length + bytes.length) };
      record.bytes.set(last.bytes);
      record.bytes.set(bytes, last.bytes.length);
    }
    if (this.#provisional?.has(name) === false) this.#provisional.set(name, this.#records.read(name));
    if (!this.#records.add(record)) return;
    this.#enqueue(record);
    this.#channel?.postMessage(record);
  }

  /** @param {SaveRecord} record */
  #enqueue(record) {
    if (!this.#database) return this.#report(SaveStorage.#REFUSED, "Progress is kept only until the page is closed.");
    const name = record.key[0];
    const earlier = record.kind === "append" ? (this.#pending.get(name) ?? []) : [];
    this.#pending.set(name, [...earlier.filter((other) => other.key !== record.key), record]);
    if (this.#isWriting) return;
    this.#isWriting = true;
    // The rest of the frame's changes join the same transaction.
    queueMicrotask(() => this.#writeUntilDone());
  }

  async #writeUntilDone() {
    while (this.#pending.size > 0) {
      try {
        await this.#store([...this.#pending.values()].flat());
      } catch (problem) {
        const isFull = problem instanceof DOMException && problem.name === "QuotaExceededError";
        this.#report(isFull ? "the browser's storage is full" : SaveStorage.#REFUSED, "The page keeps trying.");
        await this.#storeWhatFits();
        await new Promise((resolve) => setTimeout(resolve, SaveStorage.#RETRY_MS));
      }
    }
    this.#isWriting = false;
    for (const key of this.#journals) journal.remove(key);
    this.#journals.clear();
    if (this.#problem !== undefined) display.notify("The game has been saved.");
    this.#problem = undefined;
  }

  /** One file that is too large does not hold up the others. Removals wait, since they may be half of a rename. */
  async #storeWhatFits() {
    for (const records of [...this.#pending.values()]) {
      if (records.every((record) => record.kind !== "remove")) await this.#store(records).catch(() => {});
    }
  }

  /** @param {SaveRecord[]} records */
  async #store(records) {
    await this.#database?.write(records);
    const stored = new Set(records);
    for (const name of new Set(records.map((record) => record.key[0]))) {
      const rest = (this.#pending.get(name) ?? []).filter((record) => !stored.has(record));
      if (rest.length > 0) this.#pending.set(name, rest);
      else this.#pending.delete(name);
    }
  }

  /**
   * @param {string} cause
   * @param {string} outlook
   */
  #report(cause, outlook) {
    const text = `The game cannot be saved: ${cause}. ${outlook}`;
    if (text === this.#problem) return;
    this.#problem = text;
    display.notify(text);
    console.warn(text);
  }

  /** For a page that may get no more time to run. */
  flush() {
    const records = [...this.#pending.values()].flat();
    if (records.length === 0) return;
    const key = `${this.#name}/${this.#tab}`;
    journal.write(key, records);
    this.#journals.add(key);
    this.#store(records).catch(() => {});
  }

  /**
   * Stores what `work` saves, and returns a function that takes that back, except where another tab has saved since.
   * @param {() => void} work
   */
  tentatively(work) {
    /** @type {Map<string, Uint8Array | undefined>} */
    const changes = new Map();
    this.#provisional = changes;
    try {
      work();
    } finally {
      this.#provisional = undefined;
    }
    return () => {
      for (const [name, before] of changes) {
        const isUnchanged = this.#records.last(name)?.key[2] === this.#tab;
        if (isUnchanged) this.#write(before ? "replace" : "remove", name, before ?? new Uint8Array());
      }
    };
  }
}
