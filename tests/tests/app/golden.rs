use std::panic::catch_unwind;
use std::path::Path;

use cubelet::prelude::*;
use cubelet_tests::Studio;

use crate::{FRAME, small_app};

fn white_square(side: f32) -> Frame {
    let mut app = small_app(());
    app.hud.rect(Vec2::ZERO, Vec2::splat(side), Color::WHITE);
    app.step(FRAME).unwrap();
    app.frame().clone()
}

fn complaint(frame: &Frame, golden: &Path) -> String {
    *catch_unwind(|| frame.assert_matches(golden)).unwrap_err().downcast().unwrap()
}

#[test]
fn a_mismatch_is_counted_marked_and_can_be_accepted() {
    let studio = Studio::default();
    let golden = studio.path("square.png");
    white_square(4.0).save(&golden).unwrap();
    white_square(4.0).assert_matches(&golden);
    assert!(!studio.path("square.actual.png").exists());

    assert!(complaint(&white_square(5.0), &golden).contains("square.png: 9 of 768 pixels differ"));
    for (x, y, pixel) in studio.picture("square.diff.png").enumerate_pixels() {
        assert_eq!(pixel.0 == [255, 0, 255], x.max(y) == 4);
    }
    white_square(5.0).assert_matches(studio.path("square.actual.png"));
}

#[test]
fn a_missing_picture_or_another_size_fails() {
    let studio = Studio::default();
    let golden = studio.path("square.png");
    assert!(complaint(&white_square(4.0), &golden).contains("square.actual.png"));
    assert!(!golden.exists());
    image::RgbImage::new(24, 32).save(&golden).unwrap();
    assert!(complaint(&white_square(0.0), &golden).contains("24x32, not 32x24"));
}
