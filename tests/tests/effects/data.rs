//! Pictures as data, and stepping and drawing apart.

use cubelet::FrameData;
use cubelet_tests::{Studio, seeds, stderr, succeed};

use crate::*;

#[test]
fn each_pixels_depth_entity_and_normal_are_those_that_picking_finds() {
    let mut data = FrameData::default();
    for seed in seeds(4) {
        let (mut app, dice) = (empty((75, 45)), &mut Dice::new(seed));
        furnish(&mut app, dice);
        app.world
            .query_mut::<&mut Mesh>()
            .into_iter()
            .skip(1)
            .for_each(|mesh| *mesh = Mesh::cube());
        let eye = outside(dice);
        app.world.spawn((eye, dice.pick(&[Camera::default(), Camera::orthographic(9.0)])));
        app.draw_data(&mut data);
        let colors = data.rgba().map(|[r, g, b, a]| u32::from_be_bytes([!a, r, g, b]));
        assert!(colors.eq(picture(&mut app).pixels().iter().copied()));
        let differs = |&(x, y): &(u32, u32)| match app.pick(vec2(x as f32, y as f32)) {
            None => {
                (data.entity(x, y), data.depth(x, y), data.normal(x, y))
                    != (None, f32::INFINITY, Vec3::ZERO)
            }
            Some(hit) => {
                let depth = (hit.point - eye.position).dot(eye.forward());
                // Snapping moves a face by up to 1/512 pixel, which is much depth if it is edge-on.
                let ray = app.ray_through(vec2(x as f32 + 0.5, y as f32 + 0.5)).unwrap();
                let aside = app.ray_through(vec2(x as f32 + 1.5, y as f32 + 0.5)).unwrap();
                let pixel = aside.at(hit.distance).distance(hit.point);
                let snapping = pixel / 256.0 / ray.direction().dot(hit.normal).abs();
                let is_near = (data.depth(x, y) - depth).abs() < 0.001 * depth + snapping;
                data.entity(x, y) != Some(hit.entity)
                    || !is_near
                    || !data.normal(x, y).abs_diff_eq(hit.normal, 0.004)
            }
        };
        // A centre within a subpixel of an edge may fall either way.
        let differing = (0..45).flat_map(|y| (0..75).map(move |x| (x, y))).filter(differs).count();
        assert!(differing <= 10, "seed {seed}: {differing}");
    }
}

#[test]
fn a_smooth_mesh_has_smooth_normals() {
    let (mut app, mut data) = (stage(), FrameData::default());
    app.world.spawn((Transform::IDENTITY.with_scale(Vec3::splat(4.0)), Mesh::sphere()));
    app.draw_data(&mut data);
    for (at, normal) in data.normals().enumerate() {
        let across = vec2((at % 64) as f32 - 31.5, 31.5 - (at / 64) as f32) / 32.0;
        assert!(
            across.length() > 0.9 || normal.truncate().abs_diff_eq(across, 0.02),
            "{normal} at {across}"
        );
    }
}

#[test]
fn alpha_is_what_is_covered_and_colours_are_not_darkened_by_it() {
    let (mut app, mut data) = (stage(), FrameData::default());
    (app.environment.background, app.environment.samples, data.transparent) = (GREEN, 4, true);
    let paint = Color::hex(0xc08040);
    app.world.spawn(card(0.0, 1.0 + 1.0 / 16.0, unlit(paint)));
    app.world.spawn(card(
        -1.0,
        3.0,
        unlit(paint.with_alpha(0.25)).with_alpha_mode(AlphaMode::Blend),
    ));
    app.draw_data(&mut data);
    let row = Vec::from_iter(data.rgba().skip(32 * 64).take(64));
    assert_eq!([0, 16, 23, 32].map(|x| row[x][3]), [0, 64, 159, 255]);
    for [red, green, blue, _] in [row[16], row[23], row[32]] {
        assert!(difference(u32::from_be_bytes([0, red, green, blue]), 0xc08040) <= 2);
    }
}

#[test]
fn the_games_flags_write_files_with_the_headers_that_their_formats_specify() {
    let studio = Studio::default();
    let flags = "--scene scene.json --headless --frames 1 --size 30x20";
    succeed(
        &mut studio
            .game(&format!("{flags} --depths d.npy --ids i.npy --normals n.npy --rgba c.png")),
    );
    succeed(
        &mut studio
            .game(&format!("{flags} --depths d.pfm --ids i.PFM --normals n.pfm --rgba c.npy")),
    );
    let read = |name| std::fs::read(studio.path(name)).unwrap();
    for (name, kind, shape, bytes) in [
        ("d.npy", "<f4", "20, 30", 4),
        ("i.npy", "<u4", "20, 30", 4),
        ("n.npy", "<f4", "20, 30, 3", 12),
        ("c.npy", "|u1", "20, 30, 4", 4),
    ] {
        let header = format!("{{'descr': '{kind}', 'fortran_order': False, 'shape': ({shape})}}");
        assert_eq!(
            read(name)[..128],
            [b"\x93NUMPY\x01\0\x76\0", format!("{header:117}\n").as_bytes()].concat()
        );
        assert_eq!(read(name).len(), 128 + 600 * bytes);
    }
    for (pfm, npy, magic, row) in [("d.pfm", "d.npy", "Pf", 120), ("n.pfm", "n.npy", "PF", 360)] {
        let upside_down = Vec::from_iter(read(npy)[128..].chunks(row).rev().flatten().copied());
        assert_eq!(
            read(pfm),
            [format!("{magic}\n30 20\n-1.0\n").as_bytes(), &upside_down].concat()
        );
    }
    let png = image::open(studio.path("c.png")).unwrap().into_rgba8();
    assert_eq!(png.as_raw()[..], read("c.npy")[128..]);
    assert_eq!((png[(0, 0)][3], png[(15, 10)][3], read("i.npy")[128 + 4 * 315]), (0, 255, 3));

    let refused = studio.game(&format!("{flags} --depths d.png")).output().unwrap();
    assert!(stderr(&refused).contains("d.png: this is saved only as .npy or .pfm"));
    assert!(FrameData::default().save_ids(studio.path("none.npy")).is_err());
    assert!(FrameData::default().save_normals(studio.path("none.pfm")).is_err());
}

#[test]
fn stepping_and_drawing_apart_give_the_same_frame_on_any_thread() {
    let run = |apart: bool| {
        let (mut app, dice) = (empty((90, 60)), &mut Dice::new(5));
        furnish(&mut app, dice);
        app.world.spawn((outside(dice), Camera::default(), Spin::about(Vec3::Z, 1.0)));
        app.world.spawn((Transform::IDENTITY, cubelet::Emitter::new(99.0).with_radius(5.0)));
        for _ in 0..5 {
            if apart { app.step_without_drawing(0.1) } else { app.step(0.1) }.unwrap();
        }
        assert_eq!(app.frame().pixels().is_empty(), apart);
        if apart {
            app.draw();
        }
        assert_eq!(app.time.frame(), 5);
        app.frame().clone()
    };
    let threads = [true, false, true, false].map(|apart| std::thread::spawn(move || run(apart)));
    assert!(threads.into_iter().all(|thread| thread.join().unwrap() == run(false)));
}

#[test]
fn a_frame_is_made_of_exactly_its_pixels() {
    assert_eq!(Frame::new(2, 1, [0xff12_3456, 7]).unwrap().pixels(), [0x12_3456, 7]);
    assert!(Frame::new(2, 2, [0; 3]).unwrap_err().to_string().contains("needs 4 pixels, not 3"));
}

#[test]
fn the_frame_is_that_of_the_data_until_a_step_has_drawn_one() {
    let (mut app, mut data) = (stage(), cubelet::FrameData::default());
    for (background, expected) in [(0x102030, 0x102030), (0x405060, 0x405060), (0x708090, 0x405060)]
    {
        app.environment.background = Color::hex(background);
        app.draw_data(&mut data);
        assert_eq!(app.frame().pixel(0, 0), expected);
        if background == 0x405060 {
            app.step(0.0).unwrap();
        }
    }
}
