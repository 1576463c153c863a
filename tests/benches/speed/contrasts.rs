//! The engine against itself: what one change to a workload costs.

use std::collections::VecDeque;

use cubelet::prelude::*;
use cubelet::{AudioSource, Result, Sound};
use cubelet_tests::Dice;

use crate::cliffs;
use crate::despawning;
use crate::effects;
use crate::frames;
use crate::gameplay;
use crate::options::Settings;
use crate::scene::Scene;
use crate::toolkit;
use crate::workloads::{city, cubes, room};

type Setup = fn(&Settings) -> Result<App>;

pub struct Contrast {
    pub name: &'static str,
    pub about: &'static str,
    pub changed: Setup,
    pub plain: Setup,
}

pub fn all() -> impl Iterator<Item = &'static Contrast> + Clone {
    ALL.iter().chain(frames::ALL).chain(toolkit::ALL)
}

const ALL: &[Contrast] = &[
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
        name: "despawn-now",
        about: "30,000 trees of three cubes, 300 replaced a frame with `ctx.despawn_tree`",
        changed: |settings| despawning::replacing_trees(settings, Context::despawn_tree),
        plain: |settings| Ok(despawning::trees(settings)?.0),
    },
    Contrast {
        name: "despawn-later",
        about: "the same with `commands.despawn_tree`",
        changed: |settings| {
            despawning::replacing_trees(settings, |ctx, root| ctx.commands.despawn_tree(root))
        },
        plain: |settings| Ok(despawning::trees(settings)?.0),
    },
    Contrast {
        name: "respawn-models",
        about: "10,000 models of three parts, `Model::spawn` over 100 a frame",
        changed: despawning::replacing_models,
        plain: |settings| Ok(despawning::models(settings)?.0),
    },
    Contrast {
        name: "shadows-cubes",
        about: "cubes-10k with shadows",
        changed: |settings| cubes_10k(settings).map(with_shadows),
        plain: cubes_10k,
    },
    Contrast {
        name: "torches",
        about: "a hall with ten torches and a dozen walking robots, with shadows",
        changed: gameplay::torches::<true>,
        plain: gameplay::torches::<false>,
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
        name: "diagonals",
        about: "10,000 long, thin triangles on the diagonal, against horizontal ones",
        changed: |settings| cliffs::slivers(settings, 45.0),
        plain: |settings| cliffs::slivers(settings, 0.0),
    },
    Contrast {
        name: "blended-cubes",
        about: "cubes-100k half transparent",
        changed: cliffs::blended_cubes,
        plain: cubes_100k,
    },
    Contrast {
        name: "distinct-meshes",
        about: "cubes-100k, each with a mesh of its own",
        changed: cliffs::distinct_meshes,
        plain: cubes_100k,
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
    Contrast {
        name: "shader",
        about: "room with a shader that restates its material",
        changed: effects::room_with_shaders,
        plain: |settings| plain(room, settings),
    },
    Contrast {
        name: "split-city",
        about: "city in two halves",
        changed: |settings| effects::split_screen(plain(city, settings)?),
        plain: |settings| plain(city, settings),
    },
    Contrast {
        name: "split-cubes",
        about: "cubes-10k in two halves, which each still show nearly every cube",
        changed: |settings| effects::split_screen(cubes_10k(settings)?),
        plain: cubes_10k,
    },
    Contrast {
        name: "frame-data",
        about: "cubes-10k with depths, ids, normals and alpha",
        changed: effects::drawing::<true>,
        plain: effects::drawing::<false>,
    },
    Contrast {
        name: "render-scale",
        about: "cubes-10k drawn at 1280x720 and scaled to 1920x1080, against drawn there",
        changed: effects::full_hd::<true>,
        plain: effects::full_hd::<false>,
    },
    Contrast {
        name: "particles-100k",
        about: "100,000 small particles, against cubes-100k",
        changed: effects::particles::<100_000, true>,
        plain: cubes_100k,
    },
    Contrast {
        name: "particles-1m",
        about: "a million of them, against 100,000",
        changed: effects::particles::<1_000_000, true>,
        plain: effects::particles::<100_000, true>,
    },
    Contrast {
        name: "particles-behind",
        about: "100,000 of them behind the camera, against in view",
        changed: effects::particles::<100_000, false>,
        plain: effects::particles::<100_000, true>,
    },
    Contrast {
        name: "billboards",
        about: "100,000 billboards, against cubes-100k",
        changed: effects::billboards,
        plain: cubes_100k,
    },
    Contrast {
        name: "new-texels",
        about: "`set_pixels` on 640x720 texels, against copying them",
        changed: effects::new_texels::<false>,
        plain: effects::new_texels::<true>,
    },
    Contrast {
        name: "new-vertices",
        about: "`set_vertices` on 100,000 vertices, against copying them",
        changed: effects::new_vertices::<false>,
        plain: effects::new_vertices::<true>,
    },
    Contrast {
        name: "menu",
        about: "cubes-10k under a menu of 10 widgets",
        changed: menu::<10>,
        plain: |settings| plain(cubes::<10_000>, settings),
    },
    Contrast {
        name: "menu-1000",
        about: "a menu of 1,000 widgets that scrolls, against 10",
        changed: menu::<1000>,
        plain: menu::<10>,
    },
    Contrast {
        name: "voices-64",
        about: "64 moving voices and nothing drawn, against one; 3% of a core is 0.5 ms",
        changed: voices::<64, 0>,
        plain: voices::<1, 0>,
    },
    Contrast {
        name: "voices-640",
        about: "640 voices, of which 256 are mixed, against 64",
        changed: voices::<640, 0>,
        plain: voices::<64, 0>,
    },
    Contrast {
        name: "voices-far",
        about: "64 voices, and 10,000 more that are out of earshot",
        changed: voices::<64, 10_000>,
        plain: voices::<64, 0>,
    },
    Contrast {
        name: "still-colliders",
        about: "20,000 still cubes that touch, out of view, with colliders",
        changed: |settings| gameplay::tiles(settings).map(gameplay::with_colliders),
        plain: gameplay::tiles,
    },
    Contrast {
        name: "moving-colliders",
        about: "cubes-10k with colliders",
        changed: |settings| cubes_10k(settings).map(gameplay::with_colliders),
        plain: cubes_10k,
    },
    Contrast {
        name: "rays-1m",
        about: "1,000 rays at a million triangles, against 10,000 triangles",
        changed: gameplay::rays::<1000>,
        plain: gameplay::rays::<100>,
    },
    Contrast {
        name: "walkers-200",
        about: "200 characters on 250,000 triangles and nothing drawn, against cubes-10k",
        changed: gameplay::walkers::<200, 354>,
        plain: cubes_10k,
    },
    Contrast {
        name: "walkers-2000",
        about: "2,000 characters on 2,500,000 triangles, against a tenth of each",
        changed: gameplay::walkers::<2000, 1118>,
        plain: gameplay::walkers::<200, 354>,
    },
    #[cfg(feature = "rigid-bodies")]
    Contrast {
        name: "bodies-10k",
        about: "10,000 stacked rigid bodies on a floor that shakes, against 1,000",
        changed: gameplay::bodies::<100, true>,
        plain: gameplay::bodies::<10, true>,
    },
    #[cfg(feature = "rigid-bodies")]
    Contrast {
        name: "bodies-asleep",
        about: "1,000 rigid bodies asleep, against shaken",
        changed: gameplay::bodies::<10, false>,
        plain: gameplay::bodies::<10, true>,
    },
    Contrast {
        name: "sprite-copied",
        about: "an opaque sprite of the frame's size, against a translucent rectangle",
        changed: gameplay::sprite::<1280, 720, 255>,
        plain: gameplay::translucent_rectangle,
    },
    Contrast {
        name: "sprite-enlarged",
        about: "a translucent 256x256 sprite over the frame, against that rectangle",
        changed: gameplay::sprite::<256, 256, 128>,
        plain: gameplay::translucent_rectangle,
    },
    Contrast {
        name: "sprite-shrunk",
        about: "a translucent 1920x1080 sprite over the frame, against that rectangle",
        changed: gameplay::sprite::<1920, 1080, 128>,
        plain: gameplay::translucent_rectangle,
    },
    Contrast {
        name: "labels-off-screen",
        about: "10,000 labels around the frame, against as many in it",
        changed: gameplay::labels::<false>,
        plain: gameplay::labels::<true>,
    },
    Contrast {
        name: "characters-behind",
        about: "1,000 animated characters behind the camera, against in view",
        changed: gameplay::characters::<false>,
        plain: gameplay::characters::<true>,
    },
    Contrast {
        name: "lights-behind",
        about: "a floor with 10,000 point lights behind the camera",
        changed: gameplay::lights::<100>,
        plain: gameplay::lights::<0>,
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

fn menu<const WIDGETS: usize>(settings: &Settings) -> Result<App> {
    let mut app = plain(cubes::<10_000>, settings)?;
    app.add_system(Stage::Update, |ctx| {
        ctx.ui.menu("Settings");
        for number in 0..WIDGETS {
            ctx.ui.slider(format_args!("Slider {number}"), &mut 0.5, 0.0..=1.0, 0.05);
        }
    });
    Ok(app)
}

/// Looping sounds at 44.1 kHz, each at its own pitch, around a camera that turns.
fn voices<const NEAR: usize, const FAR: usize>(settings: &Settings) -> Result<App> {
    let (mut app, mut dice) = (settings.app((1, 1))?, settings.dice());
    app.world.spawn((Transform::IDENTITY, Camera::default(), Spin::about(Vec3::Y, 1.0)));
    let noise = Sound::from_samples(44_100, (0..441_000).map(|_| dice.within(-0.1..0.1)))?;
    for index in 0..NEAR + FAR {
        let away = if index < NEAR { Vec3::ZERO } else { Vec3::X * 1000.0 };
        let source = AudioSource::new(&noise).with_looping(true).with_spatial(true);
        let place = Transform::from_position(dice.vector(-20.0..20.0) + away);
        app.world.spawn((place, source.with_pitch(dice.within(0.5..2.0))));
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
