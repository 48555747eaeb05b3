// Where the records of saved data last: IndexedDB, with local storage as a journal for a page that is closing.
/* exported SaveDatabase, journal, legacySaves */

class SaveDatabase {
  static #STORE = "records";
  /** Some browsers never answer. */
  static #OPEN_TIMEOUT_MS = 10_000;
  #name;
  /** @type {IDBDatabase | undefined} */
  #connection;

  /** @param {string} name */
  constructor(name) {
    this.#name = name;
  }

  /** @returns {Promise<IDBDatabase>} */
  #open() {
    return new Promise((resolve, reject) => {
      const request = indexedDB.open(this.#name);
      request.onupgradeneeded = () => request.result.createObjectStore(SaveDatabase.#STORE, { keyPath: "key" });
      request.onerror = () => reject(request.error);
      request.onsuccess = () => {
        this.#connection = request.result;
        this.#connection.onclose = () => (this.#connection = undefined);
        resolve(request.result);
      };
      setTimeout(() => reject(new Error("the browser's storage does not answer")), SaveDatabase.#OPEN_TIMEOUT_MS);
    });
  }

  /** @returns {Promise<SaveRecord[]>} */
  async readAll() {
    const connection = this.#connection ?? (await this.#open());
    const request = connection.transaction(SaveDatabase.#STORE).objectStore(SaveDatabase.#STORE).getAll();
    return new Promise((resolve, reject) => {
      request.onsuccess = () => resolve(request.result);
      request.onerror = () => reject(request.error);
    });
  }

  /**
   * Stores all of the records or none. On an open connection this starts at once, and needs nothing more of the page.
   * @param {SaveRecord[]} records
   */
  async write(records) {
    const connection = this.#connection ?? (await this.#open());
    const transaction = connection.transaction(SaveDatabase.#STORE, "readwrite");
    const store = transaction.objectStore(SaveDatabase.#STORE);
    try {
      for (const record of records) {
        store.put(record);
        if (record.kind !== "append") store.delete(IDBKeyRange.bound([record.key[0]], record.key, false, true));
      }
    } catch (problem) {
      transaction.abort();
      throw problem;
    }
    transaction.commit();
    await new Promise((resolve, reject) => {
      transaction.oncomplete = resolve;
      transaction.onabort = () => reject(transaction.error);
    });
  }
}

/** Local storage holds text, so each byte is a character there. */
const byteText = {
  /** @param {Uint8Array} bytes */
  encode: (bytes) => Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""),
  /** @param {string} text */
  decode: (text) => Uint8Array.from(text, (letter) => letter.charCodeAt(0)),
};

/**
 * The keys in local storage that start with a text. There are none if the browser refuses it.
 * @param {string} prefix
 */
function localKeys(prefix) {
  try {
    return Object.keys(localStorage).filter((key) => key.startsWith(prefix));
  } catch {
    return [];
  }
}

/** A browser may drop a transaction of a page that closes, but it writes local storage at once. */
const journal = {
  MAX_BYTES: 1 << 20,

  /**
   * Does nothing if there is no room. The records are on their way to the database too.
   * @param {string} key
   * @param {SaveRecord[]} records
   */
  write(key, records) {
    if (records.reduce((sum, record) => sum + record.bytes.length, 0) > this.MAX_BYTES) return;
    const entries = records.map((record) => ({ ...record, bytes: byteText.encode(record.bytes) }));
    try {
      localStorage.setItem(key, JSON.stringify(entries));
    } catch (problem) {
      console.debug("The journal of saved data was not written:", problem);
    }
  },

  /**
   * @param {string} key
   * @returns {SaveRecord[]}
   */
  read(key) {
    try {
      /** @type {(Omit<SaveRecord, "bytes"> & { bytes: string })[]} */
      const entries = JSON.parse(localStorage.getItem(key) ?? "[]");
      return entries.map((entry) => ({ ...entry, bytes: byteText.decode(entry.bytes) }));
    } catch (problem) {
      console.warn(`The journal ${key} is damaged:`, problem);
      return [];
    }
  },

  keys: localKeys,

  /** @param {string} key */
  remove(key) {
    if (localKeys(key).includes(key)) localStorage.removeItem(key);
  },
};

/** What earlier releases kept in local storage, as `carom/TITLE/NAME`. */
const legacySaves = {
  exist: () => localKeys("carom/").length > 0,

  /**
   * @param {string} folder The title, as a folder's name.
   * @returns {[string, Uint8Array][]}
   */
  read(folder) {
    const prefix = `carom/${folder}/`;
    return localKeys(prefix).map((key) => [key.slice(prefix.length), byteText.decode(localStorage.getItem(key) ?? "")]);
  },
};
