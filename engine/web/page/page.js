// Downloads the game and its files, gives the engine what it asks of a page, and starts `main`.

// Each script must be of the same build as the module, so none may come from the browser's cache.
const importFresh = (name) => import(`./${name}?${Date.now()}`);
const [files, speakers] = await Promise.all(["files.js", "speakers.js"].map(importFresh));

// Milliseconds after which a request for the pointer lock that has no answer counts as refused.
const LOCK_PATIENCE = 1000;

const state = document.documentElement.dataset;
const canvas = document.querySelector("canvas");
const painter = canvas.getContext("2d", { alpha: false });
// A page of the same site that holds this one in a frame can give it `files` and `flags`, and hear of
// its problems through `onWarning` and `onFailure`.
const host = frameElement?.cubelet ?? {};
let flags = [];
let lastError = "The game's main function ended without calling App::launch.";
let wantsCursor = false;
let askedForLockAt = -Infinity;
let usesMouse = true;
let wasFullscreen = false;

// The first failure is the cause of any that follow.
function show(newState, text) {
  if (state.state === "failed") return;
  state.state = newState;
  document.getElementById("message").textContent = text;
  if (newState !== "running") document.exitPointerLock?.();
  if (newState === "failed") host.onFailure?.(text);
}

// A browser refuses unless the player has just clicked or pressed a key, so each click tries again.
// Under a lock, a finger could no longer look around.
function lockCursor() {
  if (wantsCursor && usesMouse && state.state === "running" && !document.pointerLockElement) {
    if (canvas.requestPointerLock) askedForLockAt = performance.now();
    canvas.requestPointerLock?.()?.catch(noteAnswer);
  }
}

function noteAnswer() {
  askedForLockAt = -Infinity;
}

// The keys that reload, go to the address, zoom, fill the screen and open the tools.
function isForBrowser({ key, ctrlKey, metaKey, altKey, shiftKey }) {
  if (/^F(5|11|12)$/.test(key)) return true;
  if (!metaKey && (!ctrlKey || altKey)) return false;
  return /^[rl0+=-]$/i.test(key) || ((shiftKey || altKey) && /^[ijc]$/i.test(key));
}

// The engine's side of this is in src/page.rs and src/platform/web.
globalThis.cubelet = {
  files,
  speakers,
  show,
  flags: () => flags,
  canvas: () => canvas,
  setTitle: (title) => (document.title = title),
  warn: (text) => (console.warn(text), host.onWarning?.(text)),
  noteError: (text) => (lastError = text),
  isCursorLocked: () => document.pointerLockElement === canvas,
  awaitsLock: () => performance.now() - askedForLockAt < LOCK_PATIENCE,
  captureCursor(wanted) {
    wantsCursor = wanted;
    if (!wanted) document.exitPointerLock?.();
    else if (navigator.userActivation?.isActive) lockCursor();
  },
  fillScreen(wanted) {
    const isFullscreen = Boolean(document.fullscreenElement);
    const hasLeft = wasFullscreen && !isFullscreen;
    wasFullscreen = isFullscreen;
    if (isFullscreen && !wanted) document.exitFullscreen().catch(() => {});
    if (!isFullscreen && wanted && !hasLeft && navigator.userActivation?.isActive) {
      document.documentElement.requestFullscreen?.().catch(() => {});
    }
    return wanted && !hasLeft;
  },
  present(rgba, width, height) {
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    const bytes = new Uint8ClampedArray(rgba.buffer, rgba.byteOffset, rgba.byteLength);
    painter.putImageData(new ImageData(bytes, width, height), 0, 0);
  },
};

addEventListener("pointerdown", (event) => (usesMouse = event.pointerType === "mouse"), true);
canvas.addEventListener("pointerdown", lockCursor);
document.addEventListener("pointerlockchange", noteAnswer);
document.addEventListener("pointerlockerror", noteAnswer);
// The game would otherwise take every key.
addEventListener("keydown", (event) => isForBrowser(event) && event.stopPropagation(), true);
// Errors of the browser's extensions are no reason to stop.
addEventListener("error", ({ error }) => error instanceof WebAssembly.RuntimeError && show("failed", String(error)));

async function download(path, onBytes = () => {}) {
  const url = path.split("/").map(encodeURIComponent).join("/");
  try {
    const response = await fetch(url, { cache: "no-cache" });
    if (!response.ok) throw new Error(`the server answered ${response.status}`);
    const transform = (chunk, next) => (onBytes(chunk.length), next.enqueue(chunk));
    const body = response.body?.pipeThrough(new TransformStream({ transform }));
    return new Uint8Array(await new Response(body).arrayBuffer());
  } catch (cause) {
    throw new Error(`${path}: ${cause.message}`);
  }
}

async function start() {
  const page = JSON.parse(new TextDecoder().decode(await download("page.json")));
  const progress = document.querySelector("progress");
  progress.max = page.files.reduce((sum, [, size]) => sum + size, page.module_size);
  const count = (bytes) => (progress.value += bytes);
  // A browser fails when thousands of requests wait, so a few downloads share the list.
  const waiting = page.files.values();
  const downloadFiles = async () => {
    for (const [name] of waiting) files.add(name, await download(`files/${name}`, count));
  };
  const downloads = [download("game_bg.wasm", count), ...Array.from({ length: 6 }, downloadFiles)];
  const [module] = await Promise.all(downloads);

  for (const file of host.files ?? []) files.add(file.name, new Uint8Array(await file.arrayBuffer()));
  flags = host.flags ?? page.flags;
  files.openStorage(page.name);

  const game = await importFresh("game.js");
  const { main } = await game.default({ module_or_path: module });
  game.showPanics();
  main(0, 0);
  if (state.state === "loading") show("failed", lastError);
}

start().catch((cause) => show("failed", cause.message));
