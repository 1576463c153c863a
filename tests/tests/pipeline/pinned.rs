//! The pinned frames keep their pixels.
//!
//! Moving or renaming code changes none. A change that does gets a commit of its own, which names the
//! correction or the measured gain. `CUBELET_REPIN=1` writes the pictures in `fixtures/pinned` anew, so
//! that the change can be looked at, and their hashes too, for machines that cannot read the pictures.

use cubelet::SimdLevel;
use cubelet_tests::root;

use crate::duel;
use crate::pictures::{keep, levels};
use crate::pinned_frames::{HASHES, draw_all};

#[test]
fn pinned_frames_keep_their_pixels_on_every_simd_level() {
    let picture = |name: &str| root().join(format!("tests/fixtures/pinned/{name}.png"));
    let mut hashes = HASHES.replace('\r', "");
    if std::env::var_os("CUBELET_REPIN").is_some() {
        let frames = draw_all(2, SimdLevel::default());
        hashes = frames.iter().map(|it| it.hash_line()).collect();
        std::fs::write(root().join("tests/fixtures/pinned-frames.txt"), &hashes).unwrap();
        frames.iter().for_each(|it| it.frame.save(picture(it.name)).unwrap());
    }
    for simd in SimdLevel::available() {
        let frames = draw_all(2, simd);
        let changed = frames.iter().filter(|it| {
            let expected = image::open(picture(it.name)).unwrap().into_rgb8();
            !it.frame.pixels().iter().flat_map(|&pixel| levels(pixel)).eq(expected.into_raw())
        });
        let changed = Vec::from_iter(changed.map(|it| keep(&it.frame, it.name)));
        assert!(changed.is_empty(), "on {simd}, these changed:\n{}", changed.join("\n"));
        assert_eq!(String::from_iter(frames.iter().map(|it| it.hash_line())), hashes);
    }
}

#[test]
fn a_duel_keeps_its_pixels_and_its_sound_on_every_simd_level() {
    for simd in SimdLevel::available() {
        let lines = duel::play(2, simd).unwrap().concat();
        match std::env::var_os("CUBELET_REPIN") {
            Some(_) => {
                std::fs::write(root().join("tests/fixtures/pinned-duel.txt"), lines).unwrap()
            }
            None => assert_eq!(lines, duel::HASHES.replace('\r', ""), "on {simd}"),
        }
    }
}
