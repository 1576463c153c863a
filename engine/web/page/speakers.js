// Plays the mixer's samples, as buffers that Web Audio joins end to end.

const RATE = 48000;
// A buffer that starts sooner than this many samples from now may be too late.
const MARGIN = 480;
const LONGEST_BUFFER = 0.5;

let context;
// The sample of the context's clock at which the last buffer ends.
let end = 0;
// The clock moves a whole buffer of the device at a time, and that much is taken from us at once.
// This is the most seconds that it has jumped by, and the two clocks as they were last read.
let jump = 0;
let last;

// Browsers allow sound only after a click or a key.
for (const type of ["pointerdown", "pointerup", "keydown"]) {
  addEventListener(type, () => (context ??= new AudioContext({ sampleRate: RATE })).resume(), true);
}

// How many samples it takes to have `seconds` of sound waiting, or nothing while none can be played.
export function samplesWanted(seconds) {
  if (context?.state !== "running") return undefined;
  const now = Math.ceil(context.currentTime * RATE);
  if (end < now) end = now + MARGIN;
  return Math.max(0, now + Math.ceil((seconds + deviceBuffer()) * RATE) - end);
}

// In seconds. Browsers do not always report it, so it is also measured.
function deviceBuffer() {
  const clocks = { sound: context.currentTime, wall: performance.now() / 1000 };
  if (last) jump = Math.max(jump, clocks.sound - last.sound - (clocks.wall - last.wall));
  last = clocks;
  return Math.min(Math.max(jump, context.baseLatency ?? 0), LONGEST_BUFFER);
}

// Left and right take turns in `levels`.
export function play(levels) {
  const buffer = new AudioBuffer({ numberOfChannels: 2, length: levels.length / 2, sampleRate: RATE });
  for (const side of [0, 1]) {
    const channel = buffer.getChannelData(side);
    for (let index = 0; index < channel.length; index++) channel[index] = levels[2 * index + side] / 32768;
  }
  const source = new AudioBufferSourceNode(context, { buffer });
  source.connect(context.destination);
  source.start(end / RATE);
  end += buffer.length;
}
