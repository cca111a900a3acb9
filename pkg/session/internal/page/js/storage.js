// An origin's part of a storage state. It is sent, with clone.js, only to a scratch tab's isolated world.

/**
 * @typedef {{keyPath?: string, keyPathArray?: string[]}} StoredPath
 * @typedef {StoredPath & {name: string, multiEntry: boolean, unique: boolean}} StoredIndex
 * @typedef {{key?: any, keyEncoded?: unknown, value?: unknown, valueEncoded?: unknown}} StoredRecord
 * @typedef {StoredPath & {name: string, autoIncrement: boolean, indexes: StoredIndex[], records: StoredRecord[]}} StoredStore
 * @typedef {{name: string, version: number, stores: StoredStore[]}} StoredDatabase
 * @typedef {{path: string, type: string, base64?: string}} StoredFile
 * @typedef {{localStorage?: {name: string, value: string}[], indexedDB?: StoredDatabase[], opfs?: StoredFile[]}} StoredOrigin
 */

/** A login keeps a database only if it is this small: a larger one is a cache. */
const MAX_DATABASE_SIZE = 4 << 20;
/** How long all of an origin's databases may take to read. A page can keep one locked. */
const DATABASE_PATIENCE_MS = 5000;

/** @template T @param {IDBRequest<T>} request @returns {Promise<T>} */
function resultOfRequest(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/** @param {unknown} name */
function quoteStored(name) {
  return JSON.stringify(String(name).slice(0, 60));
}

/** Only an error's name is told, since its message may quote a value. @param {unknown} error */
function nameOfError(error) {
  return error instanceof Error ? error.name : String(error);
}

/** @param {IDBDatabase} database @param {StoredStore} stored */
function makeStore(database, stored) {
  const store = database.createObjectStore(stored.name, { keyPath: stored.keyPathArray ?? stored.keyPath, autoIncrement: stored.autoIncrement });
  for (const index of stored.indexes ?? []) store.createIndex(index.name, index.keyPathArray ?? index.keyPath ?? "", index);
}

/** Returns how many of the records were of no use. @param {IDBObjectStore} store @param {StoredRecord[]} records */
function fillStore(store, records) {
  let skipped = 0;
  for (const record of records) {
    try {
      const value = "value" in record ? record.value : decodeValue(record.valueEncoded);
      store.put(value, record.key ?? decodeValue(record.keyEncoded));
    } catch {
      skipped++;
    }
  }
  return skipped;
}

/** Opens a database, or makes it. Only the app can bring one from another version. @param {StoredDatabase} stored */
function openDatabase({ name, version, stores }) {
  const opening = indexedDB.open(name, version);
  opening.onupgradeneeded = ({ oldVersion }) => {
    try {
      if (oldVersion) throw "another version";
      for (const stored of stores) makeStore(opening.result, stored);
    } catch {
      opening.transaction?.abort(); // Uncaught, it would be logged as the page's error.
    }
  };
  return resultOfRequest(opening);
}

/** A kept profile may have the database already, and keeps its other records. @param {StoredDatabase} stored @param {string[]} leftOut */
async function fillDatabase(stored, leftOut) {
  const database = await openDatabase(stored);
  try {
    if (!stored.stores.length) return;
    const writing = database.transaction(stored.stores.map(({ name }) => name), "readwrite");
    let skipped = 0;
    for (const { name, records } of stored.stores) skipped += fillStore(writing.objectStore(name), records ?? []);
    await new Promise((resolve, reject) => {
      writing.oncomplete = resolve;
      writing.onabort = reject;
    });
    if (skipped) leftOut.push(`${skipped} of the records in the database ${quoteStored(stored.name)}`);
  } finally {
    database.close();
  }
}

/** @param {StoredFile[]} files */
async function fillFiles(files) {
  for (const { path, type, base64 } of files) {
    const names = path.split("/");
    const fileName = type === "directory" ? undefined : names.pop();
    let folder = await navigator.storage.getDirectory();
    for (const name of names) folder = await folder.getDirectoryHandle(name, { create: true });
    if (fileName === undefined) continue;
    const file = await folder.getFileHandle(fileName, { create: true });
    const writer = await file.createWritable();
    await writer.write(bufferOf(base64 ?? ""));
    await writer.close();
  }
}

/** @param {string} json @returns {Promise<{leftOut: string[]}>} */
async function fillStorage(json) {
  /** @type {StoredOrigin} */
  const stored = JSON.parse(json);
  /** @type {string[]} */
  const leftOut = [];
  for (const { name, value } of stored.localStorage ?? []) {
    try {
      localStorage.setItem(name, value);
    } catch (error) {
      leftOut.push(`the local storage item ${quoteStored(name)} (${nameOfError(error)})`);
    }
  }
  for (const database of stored.indexedDB ?? []) {
    await fillDatabase(database, leftOut).catch(() => leftOut.push(`the database ${quoteStored(database?.name)}, which the browser refused`));
  }
  await fillFiles(stored.opfs ?? []).catch((error) => leftOut.push(`some private files (${nameOfError(error)})`));
  return { leftOut };
}

/** @param {IDBObjectStore | IDBIndex} source @returns {StoredPath} */
function storedPathOf({ keyPath }) {
  return Array.isArray(keyPath) ? { keyPathArray: keyPath } : { keyPath: keyPath ?? undefined };
}

/** @param {IDBObjectStore} store @param {{size: number, skipped: number}} tally @returns {Promise<StoredStore>} */
async function copyStore(store, tally) {
  const indexes = [...store.indexNames].map((name) => {
    const index = store.index(name);
    return { name, ...storedPathOf(index), multiEntry: index.multiEntry, unique: index.unique };
  });
  const records = [];
  const weigh = (/** @type {number} */ bytes) => {
    tally.size += bytes;
    if (tally.size > MAX_DATABASE_SIZE) throw `over ${MAX_DATABASE_SIZE >> 20} MB`;
  };
  const walking = store.openCursor();
  for (let cursor = await resultOfRequest(walking); cursor; cursor = await resultOfRequest(walking)) {
    const before = tally.size;
    try {
      const record = { keyEncoded: store.keyPath === null ? encodeValue(cursor.key, weigh) : undefined, valueEncoded: encodeValue(cursor.value, weigh) };
      tally.size = before; // What was weighed is only a lower bound.
      weigh(JSON.stringify(record).length);
      records.push(record);
    } catch (error) {
      if (tally.size > MAX_DATABASE_SIZE) throw error;
      tally.skipped++;
    }
    cursor.continue();
  }
  return { name: store.name, ...storedPathOf(store), autoIncrement: store.autoIncrement, indexes, records };
}

/** @param {string} name @param {string[]} leftOut @returns {Promise<StoredDatabase>} */
async function copyDatabase(name, leftOut) {
  const database = await resultOfRequest(indexedDB.open(name));
  try {
    const names = [...database.objectStoreNames];
    const tally = { size: 0, skipped: 0 };
    const reading = names.length ? database.transaction(names) : undefined;
    const stores = reading ? await Promise.all(names.map((store) => copyStore(reading.objectStore(store), tally))) : [];
    if (tally.skipped) leftOut.push(`${tally.skipped} of the records in the database ${quoteStored(name)}, for holding a Blob, a CryptoKey or the like`);
    return { name, version: database.version, stores };
  } finally {
    database.close();
  }
}

/** @returns {Promise<{json: string, leftOut: string[]}>} */
async function copyStorage() {
  /** @type {string[]} */
  const leftOut = [];
  const items = Object.keys(localStorage).map((name) => ({ name, value: localStorage.getItem(name) }));
  /** @type {Promise<never>} */
  const late = new Promise((_, reject) => setTimeout(reject, DATABASE_PATIENCE_MS, "too slow to read"));
  late.catch(() => {});
  const copies = (await indexedDB.databases()).map(async ({ name = "" }) => {
    try {
      return [await Promise.race([copyDatabase(name, leftOut), late])];
    } catch (error) {
      leftOut.push(`the database ${quoteStored(name)} (${nameOfError(error)})`);
      return [];
    }
  });
  const databases = (await Promise.all(copies)).flat();
  // Only a secure origin has private files.
  const root = await navigator.storage?.getDirectory().catch(() => undefined);
  const firstFile = await root?.keys().next();
  if (firstFile?.value) leftOut.push("the private files (OPFS)");
  return { json: JSON.stringify({ localStorage: items, indexedDB: databases.length ? databases : undefined }), leftOut };
}
