//! The same world gives the same bits, however the work is shared out.

use cubelet::SimdLevel;
use cubelet::prelude::*;
use cubelet_tests::{Dice, seeds};

use crate::pictures::{app, app_on, assert_same, draw};
use crate::random::{self, EVERYTHING, Feature};

const SIZE: (u32, u32) = (203, 131);

/// A random scene, a dense mesh, and enough spinning children to be several jobs.
fn fill(app: &mut App, seed: u64, features: &[Feature]) {
    let mut dice = Dice::new(seed);
    random::scene(seed, SIZE, 25, features).spawn(app);
    let rock = app.world.spawn((dice.pose(1.0), dice.rock(60, 30), Spin(Vec3::ONE)));
    for index in 0..4500 {
        let place = dice.pose(4.0).with_scale(dice.vector(0.02..0.15));
        let cube = app.world.spawn((
            place,
            Mesh::cube(),
            Tint(dice.color()),
            Spin(dice.vector(-2.0..2.0)),
        ));
        if index % 2 == 0 {
            app.world.insert_one(cube, Parent(rock)).unwrap();
        }
    }
}

fn assert_same_everywhere(seed: u64, features: &[Feature], views: &[ViewMode]) {
    let mut first = None;
    for simd in SimdLevel::available() {
        for threads in [1, 2, 7] {
            let mut app = app_on(SIZE, threads, simd);
            fill(&mut app, seed, features);
            let drawings = Vec::from_iter(views.iter().map(|&view| {
                app.settings.view = view;
                app.step(0.1).unwrap();
                (app.frame().clone(), app.counts())
            }));
            let first: &Vec<_> = first.get_or_insert_with(|| drawings.clone());
            for ((drawing, first), view) in drawings.iter().zip(first).zip(views) {
                let name = format!("seed {seed}, {view:?}, {simd}, {threads} threads");
                assert_same(&drawing.0, &first.0, &name);
                assert_eq!(drawing.1, first.1, "{name}");
            }
        }
    }
}

#[test]
fn every_thread_count_and_simd_level_agrees_with_every_feature_on() {
    for seed in seeds(2) {
        assert_same_everywhere(seed, EVERYTHING, &[ViewMode::Shaded]);
    }
}

#[test]
fn every_thread_count_and_simd_level_agrees_in_every_view_of_a_plain_scene() {
    for seed in seeds(1) {
        let views = [ViewMode::Shaded, ViewMode::Wireframe, ViewMode::Depth];
        assert_same_everywhere(seed, &[Feature::TrilinearTextures], &views);
    }
}

#[test]
fn the_order_in_which_hecs_stores_entities_changes_nothing() {
    for seed in seeds(4) {
        let mut app = app(SIZE);
        let mut entities = random::scene(seed, SIZE, 20, EVERYTHING).spawn(&mut app);
        // Twins tie in depth everywhere, and blended ones in their order too.
        for material in [Material::default(), Material::default().with_alpha_mode(AlphaMode::Blend)]
        {
            let mut dice = Dice::new(seed + entities.len() as u64);
            let place = dice.pose(1.0);
            let twin =
                |_| (place, Mesh::cube(), material.clone(), Tint(dice.color().with_alpha(0.5)));
            entities.extend(app.world.spawn_batch((0..4).map(twin)));
        }
        let before = draw(&mut app);
        Dice::new(seed).shuffle(&mut entities);
        for &entity in &entities[..entities.len() / 2] {
            app.world.insert_one(entity, Name::default()).unwrap();
        }
        assert_same(&draw(&mut app), &before, &format!("seed {seed}"));
    }
}

#[test]
fn earlier_frames_leave_no_trace() {
    let mut used = app(SIZE);
    for seed in seeds(8) {
        let features =
            Vec::from_iter(EVERYTHING.iter().copied().skip(seed as usize % 3).step_by(2));
        let scene = random::scene(seed, SIZE, 15, &features);
        used.world = World::new();
        scene.spawn(&mut used);
        assert_same(&draw(&mut used), &draw(&mut scene.app()), &format!("seed {seed}"));
    }
}
