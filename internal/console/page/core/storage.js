// What the browser keeps. It may be full, switched off or damaged: the console then does without.

/**
 * Reads from local storage, and drops what is damaged or of another version.
 * @template T
 * @param {string} key
 * @param {(value: any) => value is T} valid
 * @returns {T | undefined}
 */
export function recall(key, valid) {
  try {
    const value = JSON.parse(localStorage.getItem(key) ?? "");
    if (valid(value)) return value;
  } catch {
    // Dropped below.
  }
  remember(key, undefined);
  return undefined;
}

/**
 * Writes to local storage; undefined removes the key.
 * @param {string} key
 * @param {unknown} value
 */
export function remember(key, value) {
  try {
    if (value === undefined) localStorage.removeItem(key);
    else localStorage.setItem(key, JSON.stringify(value));
  } catch {
    // It lasts as long as the page.
  }
}

/**
 * Runs one request on the IndexedDB store that holds the token.
 * @param {(store: IDBObjectStore) => IDBRequest} use
 * @returns {Promise<unknown>}
 */
function inVault(use) {
  return new Promise((resolve, reject) => {
    const opening = indexedDB.open("ecluse");
    opening.onerror = reject;
    opening.onupgradeneeded = () => opening.result.createObjectStore("session");
    opening.onsuccess = () => resolve(opening.result);
  })
    .then((/** @type {IDBDatabase} */ database) => new Promise((resolve, reject) => {
      const transaction = database.transaction("session", "readwrite");
      const asked = use(transaction.objectStore("session"));
      transaction.oncomplete = () => resolve(asked.result);
      transaction.onabort = reject;
      database.close();
    }))
    .catch(() => undefined);
}

/** The token, for all the tabs of this console. Local storage is left to the followed work. */
export const vault = {
  read: async () => String((await inVault((store) => store.get(location.pathname))) ?? ""),
  /** @param {string} secret */
  write: (secret) => inVault((store) => store.put(secret, location.pathname)),
  clear: () => inVault((store) => store.delete(location.pathname)),
};
