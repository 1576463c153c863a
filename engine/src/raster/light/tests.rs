use glam::{IVec2, Vec3};

use super::lists::LightLists;
use super::shadow::cache::PageCache;
use crate::raster::geometry::viewport::TileViewport;
use crate::raster::test_scene::{assert_picture, view};
use crate::raster::uniforms::Lamp;

#[test]
fn a_tile_lists_the_lights_that_may_reach_it() {
    let light = |position: [f32; 3], range| Lamp {
        position: position.into(),
        color: Vec3::ONE,
        range,
        cone: None,
        casts_shadows: false,
    };
    let view = view(256, 128, false);
    let lamps = [
        light([30.0, 30.0, 5.0], 10.0),
        light([90.0, 30.0, 5.0], 30.0),
        light([200.0, 90.0, -20.0], 10.0),
    ];
    let mut in_view = LightLists::default();
    in_view.cull_to_view(&view, &[], &lamps);
    assert_eq!(in_view.lamps.len(), 2);
    let count = |x, y| {
        let mut in_tile = LightLists::default();
        in_tile.cull_to_tile(
            &TileViewport::new(&view, view.grid.tile(view.grid.tile_number(x, y))),
            &in_view,
        );
        char::from(b'0' + in_tile.lamps.len() as u8)
    };
    assert_picture(IVec2::new(4, 2), count, "2100 0000");
}

#[test]
fn the_page_cache_keeps_what_each_frame_uses_and_reuses_the_rest() {
    let mut cache = PageCache::default();
    for frame in 0..100 {
        cache.start_frame();
        cache.start_round(3);
        let missing =
            Vec::from_iter([0, 1, 2 + frame].into_iter().filter(|&key| cache.find(key).is_none()));
        assert!(missing.iter().all(|&key| cache.insert(key).is_some()));
        assert_eq!(missing.len(), if frame == 0 { 3 } else { 1 });
    }
    assert!(cache.find(2).is_none());
}

#[test]
fn the_page_cache_gives_back_what_frames_no_longer_need() {
    let mut cache = PageCache::default();
    cache.start_round(100);
    (0..100).for_each(|key| assert!(cache.insert(key).is_some()));
    for _ in 0..250 {
        cache.start_frame();
        cache.start_round(2);
        assert_eq!([0, 1].map(|key| cache.find(key)), [Some(1), Some(2)]);
    }
    assert_eq!(cache.pages_mut().len(), 4);
}
