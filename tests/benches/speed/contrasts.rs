//! The engine against itself: what one change to a workload costs.

use std::collections::VecDeque;

use cubelet::Result;
use cubelet::prelude::*;
use cubelet_tests::Dice;

use crate::options::Settings;
use crate::scene::Scene;
use crate::workloads::{city, cubes, room};

type Setup = fn(&Settings) -> Result<App>;

pub struct Contrast {
    pub name: &'static str,
    pub about: &'static str,
    pub changed: Setup,
    pub plain: Setup,
}

pub const ALL: [Contrast; 13] = [
    Contrast {
        name: "threads",
        about: "cubes-100k on one thread, against two",
        changed: |settings| cubes_100k(&Settings { threads: Some(1), ..*settings }),
        plain: |settings| cubes_100k(&Settings { threads: Some(2), ..*settings }),
    },
    Contrast {
        name: "tenfold-100k",
        about: "cubes-100k, against cubes-10k",
        changed: cubes_100k,
        plain: cubes_10k,
    },
    Contrast {
        name: "tenfold-1m",
        about: "cubes-1m, against cubes-100k",
        changed: |settings| plain(cubes::<1_000_000>, settings),
        plain: cubes_100k,
    },
    Contrast {
        name: "children",
        about: "cubes-100k under one parent",
        changed: children,
        plain: cubes_100k,
    },
    Contrast {
        name: "chain-10k",
        about: "10,000 still cubes, each the parent of the next",
        changed: chain::<10_000>,
        plain: |settings| plain(still_cubes::<10_000>, settings),
    },
    Contrast {
        name: "chain-100k",
        about: "100,000 still cubes, each the parent of the next",
        changed: chain::<100_000>,
        plain: |settings| plain(still_cubes::<100_000>, settings),
    },
    Contrast {
        name: "churn",
        about: "cubes-100k, 10,000 despawned and spawned a frame",
        changed: churn,
        plain: cubes_100k,
    },
    Contrast {
        name: "shadows-cubes",
        about: "cubes-10k with shadows",
        changed: |settings| cubes_10k(settings).map(with_shadows),
        plain: cubes_10k,
    },
    Contrast {
        name: "shadows-city",
        about: "city with shadows",
        changed: |settings| plain(city, settings).map(with_shadows),
        plain: |settings| plain(city, settings),
    },
    Contrast {
        name: "samples-cubes",
        about: "cubes-10k with 4 samples a pixel",
        changed: |settings| cubes_10k(settings).map(with_samples),
        plain: cubes_10k,
    },
    Contrast {
        name: "samples-city",
        about: "city with 4 samples a pixel",
        changed: |settings| plain(city, settings).map(with_samples),
        plain: |settings| plain(city, settings),
    },
    Contrast {
        name: "lights-room",
        about: "room with 200 point lights of range 2",
        changed: lights,
        plain: |settings| plain(room, settings),
    },
    Contrast {
        name: "occlusion-city",
        about: "city without occlusion culling",
        changed: |settings| plain(city, settings).map(without_occlusion_culling),
        plain: |settings| plain(city, settings),
    },
];

fn plain(build: fn(&mut Dice) -> Scene, settings: &Settings) -> Result<App> {
    Ok(build(&mut settings.dice()).spawn(settings)?.0)
}

fn cubes_10k(settings: &Settings) -> Result<App> {
    plain(cubes::<10_000>, settings)
}

fn cubes_100k(settings: &Settings) -> Result<App> {
    plain(cubes::<100_000>, settings)
}

/// Cubes that do not turn, so that chaining them leaves the picture as it is.
fn still_cubes<const COUNT: usize>(dice: &mut Dice) -> Scene {
    let mut scene = cubes::<COUNT>(dice);
    for prop in &mut scene.props {
        (prop.spin, prop.transform.rotation) = (None, Quat::IDENTITY);
    }
    scene
}

fn children(settings: &Settings) -> Result<App> {
    let (mut app, entities) = cubes::<100_000>(&mut settings.dice()).spawn(settings)?;
    let root = app.world.spawn((Transform::IDENTITY,));
    for entity in entities {
        app.world.insert_one(entity, Parent(root))?;
    }
    Ok(app)
}

fn chain<const COUNT: usize>(settings: &Settings) -> Result<App> {
    let scene = still_cubes::<COUNT>(&mut settings.dice());
    let (mut app, entities) = scene.spawn(settings)?;
    for (props, entities) in scene.props.windows(2).zip(entities.windows(2)) {
        let offset = props[1].transform.position - props[0].transform.position;
        app.world.insert(entities[1], (Transform::from_position(offset), Parent(entities[0])))?;
    }
    Ok(app)
}

fn churn(settings: &Settings) -> Result<App> {
    let (mut app, entities) = cubes::<100_000>(&mut settings.dice()).spawn(settings)?;
    let mut oldest_first = VecDeque::from(entities);
    app.add_system(Stage::Update, move |ctx: &mut Context| -> Result {
        for _ in 0..10_000 {
            let old = oldest_first.pop_front().ok_or("no cubes are left")?;
            let (&transform, &tint, &spin) =
                ctx.world.query_one_mut::<(&Transform, &Tint, &Spin)>(old)?;
            ctx.world.despawn(old)?;
            oldest_first.push_back(ctx.world.spawn((transform, Mesh::cube(), tint, spin)));
        }
        Ok(())
    });
    Ok(app)
}

fn lights(settings: &Settings) -> Result<App> {
    let (mut app, mut dice) = (plain(room, settings)?, settings.dice());
    for _ in 0..200 {
        let position = dice.vector(-1.0..1.0) * vec3(14.5, 4.5, 14.5);
        let light = PointLight::new(dice.color(), 1.0, 2.0);
        app.world.spawn((Transform::from_position(position), light));
    }
    Ok(app)
}

fn with_shadows(mut app: App) -> App {
    app.world.query_mut::<&mut Sun>().into_iter().for_each(|sun| sun.shadows = true);
    app
}

fn with_samples(mut app: App) -> App {
    app.environment.samples = 4;
    app
}

fn without_occlusion_culling(mut app: App) -> App {
    app.settings.occlusion_culling = false;
    app
}
