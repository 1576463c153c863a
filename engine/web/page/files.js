// The game's files: those that came with the page, under those that it has saved in this browser.

const shipped = new Map();
// Games in other folders of one site keep their saves apart.
const prefix = `cubelet:${new URL(".", location).pathname}:`;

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
}

export function names() {
  const saved = Object.keys(storage() ?? {}).filter((key) => key.startsWith(prefix));
  return [...shipped.keys(), ...saved.map((key) => key.slice(prefix.length))];
}

// Returns why it failed, if it did. Storage holds text, so each byte becomes one character.
export function write(name, bytes) {
  try {
    localStorage.setItem(prefix + name, Array.from(bytes, (it) => String.fromCharCode(it)).join(""));
  } catch (cause) {
    return cause.name === "QuotaExceededError" ? "the browser's storage is full" : String(cause);
  }
}
