//! Checks that this machine draws the pinned frames, and plays a duel to the pinned pixels and
//! sound. It needs no test harness and no files, so it also runs in an emulator and in a browser.

#![allow(dead_code, reason = "these modules are shared with the tests, which use more of them")]

#[path = "../../engine/examples/arena.rs"]
mod arena;
#[path = "../tests/pipeline/duel.rs"]
mod duel;
#[path = "../tests/pipeline/pictures.rs"]
mod pictures;
#[path = "../tests/pipeline/pinned_frames.rs"]
mod pinned_frames;
#[path = "../tests/pipeline/random.rs"]
mod random;
#[path = "../tests/pipeline/scene.rs"]
mod scene;
#[path = "../tests/pipeline/texels.rs"]
mod texels;

use cubelet::{App, Options, Result, SimdLevel};

fn main() -> Result {
    let mut options = Options::from_args()?;
    let threads = options.threads.unwrap_or(1);
    let frames = pinned_frames::draw_all(threads, SimdLevel::default());
    let mut lines = Vec::from_iter(frames.iter().map(|it| it.hash_line()));
    lines.extend(duel::play(threads, SimdLevel::default())?);
    let (count, expected) = (lines.len(), [pinned_frames::HASHES, duel::HASHES].concat());
    lines.retain(|line| !expected.contains(line.trim_end()));
    if !lines.is_empty() {
        return Err(format!("these differ: {}", lines.concat()).into());
    }
    println!("All {count} hashes match, on {}.", SimdLevel::default());
    // A page hears of success only from a run that has ended.
    (options.headless, options.size, options.frames) = (true, (1, 1), Some(1));
    App::with_options((), options)?.launch()
}
