// Gathers a visitor's files, and shows a model among them in a frame that holds the sample.

const MODEL = /\.(glb|gltf|obj)$/i;
// How the engine ends a message about a file that it has not found, in src/assets/file/browser.rs.
const NOT_FOUND = ": no such file came with the page";
// The engine zooms by a factor of e for ten notches of the wheel, which have 116 pixels each.
const WHEEL_PIXELS_A_FACTOR_OF_E = 1160;
// It rounds a larger turn to whole notches.
const LARGEST_FINE_TURN = 80;
// The names of further missing files are only among the notes.
const MOST_NAMES = 3;

const element = (id) => document.getElementById(id);
const baseName = (path) => path.slice(path.lastIndexOf("/") + 1);
// macOS puts a file such as `._tree.gltf` beside each real one.
const isHidden = (name) => name.startsWith(".");
// A file that was dropped on the last frame can no longer be read once that is gone, but a copy can.
const copyAs = (file, path) => new File([file], path);

// Each of these has its path in the dropped folder as its name.
let files = [];
// The names of the files that the model asked for in vain.
const missing = new Set();

function open(given) {
  if (given.length === 0) return;
  const models = given.map((file) => file.name).filter((path) => MODEL.test(path)).sort();
  if (models.length === 0 && missing.size > 0) return addBesideModel(given);
  if (models.length === 0 && given.length > 1) {
    element("problem").textContent = "None of these files is a .glb, a .gltf or an .obj.";
    return;
  }
  files = given;
  // The engine says what a single file of another kind is, and what to convert it to.
  const paths = models.length > 0 ? models : [given[0].name];
  element("models").replaceChildren(...paths.map((path) => new Option(path, path)));
  element("models").hidden = false;
  view();
}

// The engine looks there for a file that is not at its path.
function addBesideModel(given) {
  const model = element("models").value;
  const folder = model.slice(0, model.lastIndexOf("/") + 1);
  files.push(...given.map((file) => copyAs(file, folder + baseName(file.name))));
  view();
}

// Each model gets a new frame, which frees all the memory of the last one.
function view() {
  const model = element("models").value;
  missing.clear();
  element("problem").textContent = "";
  element("notes").querySelector("ul").replaceChildren();
  element("controls").hidden = false;
  const frame = Object.assign(document.createElement("iframe"), { src: "viewer/", title: model });
  frame.cubelet = { files, flags: [`--scene=${model}`], onWarning, onFailure };
  frame.addEventListener("load", () => {
    acceptDrops(frame.contentWindow);
    zoomByPinching(frame.contentWindow);
    frame.contentWindow.focus();
  });
  document.querySelector("main").replaceChildren(frame);
}

function onWarning(text) {
  if (text.endsWith(NOT_FOUND)) noteMissing(text, "is shown without");
  const note = Object.assign(document.createElement("li"), { textContent: text });
  element("notes").querySelector("ul").append(note);
}

// The frame shows any other failure itself.
function onFailure(text) {
  element("controls").hidden = true;
  if (!text.endsWith(NOT_FOUND)) return;
  noteMissing(text, "cannot be shown without");
  document.querySelector("main").replaceChildren();
}

// A message is places and then a cause, with colons between them. The last place is the file.
function noteMissing(text, consequence) {
  missing.add(baseName(text.slice(0, -NOT_FOUND.length).split(": ").at(-1)));
  const listed = [...missing].slice(0, MOST_NAMES).map((name) => `“${name}”`);
  if (missing.size > MOST_NAMES) listed.push(`${missing.size - MOST_NAMES} more`);
  const names = new Intl.ListFormat("en").format(listed);
  const [verb, pronoun] = missing.size > 1 ? ["were", "them"] : ["was", "it"];
  element("problem").textContent =
    `The model ${consequence} ${names}, which ${verb} not among your files. ` +
    `Drop ${pronoun} here too, or drop the model's whole folder.`;
}

async function filesBelow(entry) {
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) => entry.file(resolve, reject));
    return [copyAs(file, entry.fullPath.slice(1))];
  }
  // A folder's entries come in batches, until one is empty.
  const reader = entry.createReader();
  const found = [];
  for (;;) {
    const batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return found;
    const shown = batch.filter((child) => !isHidden(child.name));
    found.push(...(await Promise.all(shown.map(filesBelow))).flat());
  }
}

async function filesOf(item) {
  const entry = item.webkitGetAsEntry();
  if (entry?.isDirectory) return filesBelow(entry);
  const file = item.getAsFile();
  return file ? [copyAs(file, file.name)] : [];
}

function acceptDrops(target) {
  target.addEventListener("dragover", (event) => event.preventDefault());
  target.addEventListener("drop", async (event) => {
    event.preventDefault();
    try {
      open((await Promise.all([...event.dataTransfer.items].map(filesOf))).flat());
    } catch (cause) {
      element("problem").textContent = `Your files could not be read: ${cause.message}`;
    }
  });
}

// Two fingers turn the wheel. The model does not see them move until both are lifted.
function zoomByPinching(target) {
  const fingers = new Map();
  let isPinching = false;
  const spread = () => {
    const [first, second] = fingers.values();
    return Math.max(1, Math.hypot(first.clientX - second.clientX, first.clientY - second.clientY));
  };
  const onDown = (event) => {
    if (event.pointerType === "touch") fingers.set(event.pointerId, event);
    isPinching ||= fingers.size > 1;
  };
  const onMove = (event) => {
    if (!fingers.has(event.pointerId)) return;
    if (isPinching) event.stopPropagation();
    const before = fingers.size > 1 && spread();
    fingers.set(event.pointerId, event);
    if (before) turnWheel(event.target, Math.log(before / spread()) * WHEEL_PIXELS_A_FACTOR_OF_E);
  };
  const onUp = (event) => {
    fingers.delete(event.pointerId);
    isPinching &&= fingers.size > 0;
  };
  target.addEventListener("pointerdown", onDown, true);
  target.addEventListener("pointermove", onMove, true);
  target.addEventListener("pointerup", onUp, true);
  target.addEventListener("pointercancel", onUp, true);
}

function turnWheel(canvas, pixels) {
  const steps = Math.ceil(Math.abs(pixels) / LARGEST_FINE_TURN);
  for (let step = 0; step < steps; step++) {
    canvas.dispatchEvent(new WheelEvent("wheel", { deltaY: pixels / steps }));
  }
}

function resetView() {
  const canvas = document.querySelector("iframe").contentDocument.querySelector("canvas");
  canvas.focus();
  for (const kind of ["keydown", "keyup"]) {
    canvas.dispatchEvent(new KeyboardEvent(kind, { key: "Home", code: "Home" }));
  }
}

acceptDrops(window);
for (const kind of ["files", "folder"]) {
  const input = element(kind);
  element(`open-${kind}`).addEventListener("click", () => input.click());
  input.addEventListener("change", () => {
    const shown = [...input.files].filter((file) => !isHidden(file.name));
    open(shown.map((file) => copyAs(file, file.webkitRelativePath || file.name)));
    // Otherwise the same file could not be opened twice.
    input.value = "";
  });
}
element("models").addEventListener("change", view);
element("reset").addEventListener("click", resetView);
