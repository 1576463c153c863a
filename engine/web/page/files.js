// The game's files: those that came with the page, under those that it has saved in this browser.

const shipped = new Map();
// What the keys of the game's files begin with. All games of a site share its storage.
let prefix;
// The same for the notes of which file of the page a stored one hides.
let notePrefix;

export function add(name, bytes) {
  shipped.set(name, bytes);
}

// A browser that blocks storage throws, and then nothing has been saved.
function storage() {
  try {
    return localStorage;
  } catch {
    return undefined;
  }
}

// Call it once the page's files have been added. The game's name outlasts a move to another folder.
export function openStorage(game) {
  prefix = `cubelet:${encodeURIComponent(game)}:`;
  notePrefix = `cubelet-hides:${encodeURIComponent(game)}:`;
  // Earlier versions of the engine kept the files under the page's folder.
  const folderPrefix = `cubelet:${new URL(".", location).pathname}:`;
  for (const name of storedNames(folderPrefix).filter((name) => !isStored(name))) {
    attempt(() => (noteWhatItHides(name), move(folderPrefix + name, prefix + name)));
  }
  for (const name of storedNames(prefix).filter(hidesNewerFile)) attempt(() => setAside(name));
}

function attempt(action) {
  try {
    action();
  } catch (cause) {
    console.warn(cause);
  }
}

function storedNames(start) {
  const keys = Object.keys(storage() ?? {}).filter((key) => key.startsWith(start));
  return keys.map((key) => key.slice(start.length));
}

// There may be no room for two copies.
function move(from, to) {
  const contents = localStorage.getItem(from);
  localStorage.removeItem(from);
  try {
    localStorage.setItem(to, contents);
  } catch (cause) {
    localStorage.setItem(from, contents);
    throw cause;
  }
}

// FNV-1a.
function fingerprint(bytes) {
  return `${bytes.length} ${bytes.reduce((hash, byte) => Math.imul(hash ^ byte, 0x01000193), 0x811c9dc5)}`;
}

function noteWhatItHides(name) {
  if (shipped.has(name)) localStorage.setItem(notePrefix + name, fingerprint(shipped.get(name)));
}

function hidesNewerFile(name) {
  return shipped.has(name) && localStorage.getItem(notePrefix + name) !== fingerprint(shipped.get(name));
}

function setAside(name) {
  let backup = `${name}.bak`;
  for (let number = 2; isStored(backup); number++) backup = `${name}.${number}.bak`;
  move(prefix + name, prefix + backup);
  forget(name);
  console.warn(`${name}: the page has a newer file, so the saved one is kept as ${backup}`);
}

export function size(name) {
  return (storage()?.getItem(prefix + name) ?? shipped.get(name))?.length;
}

export function read(name) {
  const saved = storage()?.getItem(prefix + name);
  return typeof saved === "string" ? Uint8Array.from(saved, (it) => it.charCodeAt(0)) : shipped.get(name);
}

export function isStored(name) {
  return typeof storage()?.getItem(prefix + name) === "string";
}

export function forget(name) {
  storage()?.removeItem(prefix + name);
  storage()?.removeItem(notePrefix + name);
}

export function names() {
  return [...shipped.keys(), ...storedNames(prefix)];
}

// Returns why it failed, if it did. Storage holds text, so each byte becomes one character.
export function write(name, bytes) {
  try {
    noteWhatItHides(name);
    localStorage.setItem(prefix + name, Array.from(bytes, (it) => String.fromCharCode(it)).join(""));
  } catch (cause) {
    return cause.name === "QuotaExceededError" ? "the browser's storage is full" : String(cause);
  }
}
