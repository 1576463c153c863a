//! Results that games and their recordings rely on, held to the bit.

use cubelet::prelude::*;
use fastrand::Rng;

use crate::{STEP, options, place, point, position};

/// FNV-1a, a word at a time.
fn mix(hash: &mut u64, words: impl IntoIterator<Item = u32>) {
    words
        .into_iter()
        .for_each(|word| *hash = (*hash ^ u64::from(word)).wrapping_mul(0x100_0000_01b3));
}

#[test]
fn slides_rays_and_events_among_boxes_and_spheres_keep_their_hash() {
    let (mut app, mut rng) = (App::with_options(0, options(1, 1, 2)).unwrap(), Rng::with_seed(7));
    let shapes = [Collider::cube(), Collider::sphere(0.5), Collider::cube().sensor()];
    app.world.spawn((Transform::at(0.0, -4.0, 0.0), Collider::cuboid(vec3(99.0, 1.0, 99.0))));
    let turntable = app.world.spawn((place(&mut rng, 1.0),));
    for index in 0..150 {
        let entity = app.world.spawn((place(&mut rng, 5.0), shapes[index % 3]));
        if index % 5 == 0 {
            app.world.insert_one(entity, Parent(turntable)).unwrap();
        }
        app.world.spawn((place(&mut rng, 5.0), Mesh::sphere()));
    }
    let mut walkers = Vec::from_iter((0..12).map(|index| {
        (app.world.spawn((Transform::from_position(point(&mut rng, 3.0)), shapes[index % 2])), 0.0)
    }));
    app.add_system(Stage::FixedUpdate, move |ctx| {
        ctx.world.get::<&mut Transform>(turntable)?.rotate(Quat::from_rotation_y(0.01));
        for (walker, rise) in &mut walkers {
            let run = (point(&mut rng, 9.0) - position(ctx, *walker)) * 3.0;
            let slide = ctx.move_and_slide(*walker, run.with_y(*rise - 0.4))?;
            *rise = if slide.ground.is_some() { rng.f32() * 9.0 - 4.0 } else { slide.velocity.y };
            let hit = ctx.cast_ray(Ray::new(position(ctx, *walker), run));
            let vectors = [position(ctx, *walker), slide.velocity];
            let vectors =
                vectors.into_iter().chain(hit.iter().flat_map(|it| [it.point, it.normal]));
            mix(&mut ctx.state, vectors.flat_map(|it| it.to_array().map(f32::to_bits)));
            let met = [slide.ground, slide.obstacle, hit.map(|it| it.entity)];
            mix(&mut ctx.state, met.map(|it| it.map_or(u32::MAX, Entity::id)));
        }
        Ok(())
    });
    for stage in [Stage::FixedUpdate, Stage::Update] {
        app.add_system(stage, |ctx| {
            for event in ctx.collisions().to_vec() {
                match event {
                    Collision::Began(a, b) => mix(&mut ctx.state, [0, a.id(), b.id()]),
                    Collision::Ended(a, b) => mix(&mut ctx.state, [1, a.id(), b.id()]),
                    _ => unreachable!(),
                }
            }
        });
    }
    (0..300).for_each(|frame| app.step(STEP * [0.4, 1.0, 2.7][frame % 3]).unwrap());
    // The hash stands for every machine: it changes only with a correction.
    assert_eq!(app.state, 17_884_334_684_918_579_488);
}
