// Holds in the browser the edits that the server does not have yet, so that they outlast their tab.
// It uses IndexedDB, since a large pack does not fit in the browser's simpler storage.

/** @import { Unsent } from "./autosave.js" */

const STORE = "unsent";

/** @type {Promise<IDBDatabase> | undefined} */
let database;

/** @returns {Promise<IDBDatabase>} */
function openDatabase() {
  return new Promise((resolve, reject) => {
    // Servers under different sub-paths of one host share its storage.
    const request = indexedDB.open(`labcade${new URL(document.baseURI).pathname}drafts`);
    request.onupgradeneeded = () => request.result.createObjectStore(STORE, { keyPath: "writer" });
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/**
 * @template Result
 * @param {(store: IDBObjectStore) => IDBRequest<Result>} act
 * @returns {Promise<Result>}
 */
async function transact(act) {
  database ??= openDatabase();
  const transaction = (await database).transaction(STORE, "readwrite");
  const request = act(transaction.objectStore(STORE));
  return new Promise((resolve, reject) => {
    transaction.oncomplete = () => resolve(request.result);
    transaction.onabort = () => reject(transaction.error);
  });
}

/**
 * @param {Unsent} unsent
 * @returns {Promise<boolean>} False if the browser will not store it.
 */
export function putInOutbox(unsent) {
  return transact((store) => store.put(unsent)).then(
    () => true,
    () => false,
  );
}

/**
 * Removes a writer's edits, unless it has made later ones.
 * @param {string} writer
 * @param {number} number
 * @returns {Promise<unknown>}
 */
export function removeFromOutbox(writer, number) {
  const remove = (/** @type {IDBObjectStore} */ store) => {
    const request = store.get(writer);
    request.onsuccess = () => request.result?.number <= number && store.delete(writer);
    return request;
  };
  // An entry that stays is sent again, which changes nothing.
  return transact(remove).catch(() => {});
}

/** @returns {Promise<Unsent[]>} Every author's entries. A browser that stores nothing has none. */
export function readOutbox() {
  return transact((store) => store.getAll()).catch(() => []);
}
