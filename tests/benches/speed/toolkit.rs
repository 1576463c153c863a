//! The parts that games are put together from, each at ten times its usual size against that size.

use cubelet::asset_path;
use cubelet::prelude::*;

use crate::contrasts::Contrast;
use crate::gameplay;
use crate::options::Settings;

const SIZE: (u32, u32) = (1280, 720);
const FRAME: Vec2 = vec2(SIZE.0 as f32, SIZE.1 as f32);
const NOTHING_DRAWN: (u32, u32) = (1, 1);

pub const ALL: &[Contrast] = &[
    Contrast {
        name: "blends-1000",
        about: "1,000 knights who blend two clips under a layer, with nothing drawn, against 100",
        changed: knights::<1000>,
        plain: knights::<100>,
    },
    #[cfg(feature = "navigation")]
    Contrast {
        name: "paths-2000",
        about: "2,000 agents who each ask once a second for a way across 100 rooms, against 200",
        changed: agents::<2000, 10, false>,
        plain: agents::<200, 10, false>,
    },
    #[cfg(feature = "navigation")]
    Contrast {
        name: "paths-far",
        about: "200 agents in 1,024 rooms, against 100 rooms",
        changed: agents::<200, 32, false>,
        plain: agents::<200, 10, false>,
    },
    #[cfg(feature = "navigation")]
    Contrast {
        name: "paths-door",
        about: "200 agents in 100 rooms, with a door that moves in every frame, against none",
        changed: agents::<200, 10, true>,
        plain: agents::<200, 10, false>,
    },
    Contrast {
        name: "masks-10k",
        about: "10,000 rays for one layer among 20,000 colliders, against 1,000",
        changed: masked_rays::<10_000>,
        plain: masked_rays::<1000>,
    },
    Contrast {
        name: "follow-camera",
        about: "a following camera that keeps out of 20,000 colliders, against a still one",
        changed: follower,
        plain: |settings| gameplay::tiles(settings).map(gameplay::with_colliders),
    },
    Contrast {
        name: "tweens-100k",
        about: "100,000 tweens of position, rotation and scale, against 10,000",
        changed: tweens::<100_000>,
        plain: tweens::<10_000>,
    },
    Contrast {
        name: "prefabs-1000",
        about: "spawning and despawning 1,000 rooms of 19 entities in every frame, against 100",
        changed: prefabs::<1000>,
        plain: prefabs::<100>,
    },
    Contrast {
        name: "height-map",
        about: "making a height map of 200,000 triangles in every frame, against 20,000",
        changed: height_map::<316>,
        plain: height_map::<100>,
    },
    Contrast {
        name: "hud-shapes",
        about: "1,000 each of lines, outlined circles and turned sprites, against 100",
        changed: shapes::<1000>,
        plain: shapes::<100>,
    },
    Contrast {
        name: "world-labels",
        about: "1,000 wrapped and outlined labels that walls can hide, against 100",
        changed: labels::<1000>,
        plain: labels::<100>,
    },
    Contrast {
        name: "panels-30",
        about: "30 panels of eight image buttons, against 3",
        changed: panels::<30>,
        plain: panels::<3>,
    },
];

fn knights<const COUNT: usize>(settings: &Settings) -> Result<App> {
    let mut app = settings.app(NOTHING_DRAWN)?;
    let knight = Model::load(asset_path("dungeon/knight.glb"))?;
    for _ in 0..COUNT {
        let root = app.world.spawn((Transform::IDENTITY,));
        knight.spawn(&mut app.world, root)?;
    }
    app.add_system(Stage::Update, |ctx| -> Result {
        for player in ctx.world.query_mut::<&mut AnimationPlayer>() {
            player.blend([("Idle", 0.0), ("Walk", 2.2), ("Run", 6.0)], 3.0)?;
            player.layer("spine").once("Chop").fade(0.08)?;
            std::hint::black_box(player.layer("spine").passed(0.35));
        }
        Ok(())
    });
    Ok(app)
}

/// A square of `SIDE` by `SIDE` rooms, each with a pillar. A quarter of the walls have no doorway.
#[cfg(feature = "navigation")]
fn agents<const COUNT: usize, const SIDE: u16, const HAS_DOOR: bool>(
    settings: &Settings,
) -> Result<App> {
    let mut app = settings.app(NOTHING_DRAWN)?;
    let mut random = Random::new(settings.seed);
    let solid = |name| {
        Ok::<_, cubelet::Error>(Model::load(asset_path(format!("dungeon/{name}.glb")))?.solid())
    };
    let [floor, wall, doorway] = [solid("floor")?, solid("wall")?, solid("doorway")?];
    for room in 0..SIDE * SIDE {
        let center = vec3((room % SIDE).into(), 0.0, (room / SIDE).into()) * 12.0;
        let mut some_wall = || if random.chance(0.25) { &wall } else { &doorway };
        let pieces =
            [(&floor, Vec3::ZERO, 0f32), (some_wall(), Vec3::Z, 0.0), (some_wall(), Vec3::X, 90.0)];
        for (model, side, yaw) in pieces {
            let place = Transform::from_position(center + side * 6.0);
            let root = app.world.spawn((place.with_yaw_pitch_roll(yaw.to_radians(), 0.0, 0.0),));
            model.spawn(&mut app.world, root)?;
        }
        let pillar = Transform::from_position(center + random.direction().with_y(0.0) * 4.0);
        app.world.spawn((pillar, Collider::capsule(0.5, 8.0)));
    }
    let mut anywhere = move || {
        let [x, z] = [(); 2].map(|()| random.range(-5.0..f32::from(SIDE) * 12.0 - 7.0));
        vec3(x, 0.0, z)
    };
    let body = Collider::capsule(0.4, 1.8).with_offset(Vec3::Y * 0.9);
    let agents =
        (0..COUNT).map(|_| (Transform::from_position(anywhere()), body, Character::default()));
    let agents = Vec::from_iter(app.world.spawn_batch(agents));
    let door =
        app.world.spawn((Transform::at(48.0, 1.5, 54.0), Collider::cuboid(vec3(3.0, 3.0, 0.2))));
    if HAS_DOOR {
        let swing = Tween::new(0.5).to_position(vec3(48.0, 4.0, 54.0));
        app.world.insert_one(door, swing.with_repeat(Repeat::BackAndForth))?;
    }
    // In the first frame many ask, so that the mesh is built.
    let mut asked = 0;
    app.add_system(Stage::Update, move |ctx| -> Result {
        while asked < 1000 + ctx.time.frame() as usize * COUNT / 60 {
            ctx.find_path(agents[asked % COUNT], anywhere())?;
            asked += 1;
        }
        Ok(())
    });
    app.step(0.0)?;
    Ok(app)
}

fn masked_rays<const COUNT: usize>(settings: &Settings) -> Result<App> {
    let mut app = settings.app(NOTHING_DRAWN)?;
    let mut dice = settings.dice();
    for index in 0..20_000 {
        let place = Transform::from_position(dice.vector(-100.0..100.0).with_y(0.0));
        app.world.spawn((place, Collider::cube(), Layers::only(index % 4)));
    }
    app.add_system(Stage::Update, move |ctx| {
        for _ in 0..COUNT {
            let ray =
                Ray::new(dice.vector(-90.0..90.0).with_y(0.0), dice.vector(-1.0..1.0).with_y(0.0));
            ctx.cast_ray_among::<&Collider>(ray.with_range(20.0).with_layers(Layers::only(1)));
        }
    });
    Ok(app)
}

fn follower(settings: &Settings) -> Result<App> {
    let mut app = gameplay::with_colliders(gameplay::tiles(settings)?);
    let target = app.world.spawn((Transform::at(0.0, 0.4, -2.0),));
    let camera = app.camera().ok_or("there is no camera")?;
    app.world.insert_one(camera, FollowControl::new(target, 5.0))?;
    Ok(app)
}

fn tweens<const COUNT: usize>(settings: &Settings) -> Result<App> {
    let mut app = settings.app(NOTHING_DRAWN)?;
    let tween = Tween::new(1.0).to_position(Vec3::X).to_rotation(Quat::from_rotation_y(2.0));
    let tween = tween.to_scale(Vec3::ZERO).with_repeat(Repeat::BackAndForth);
    app.world.spawn_batch((0..COUNT).map(|_| (Transform::IDENTITY, tween.clone())));
    Ok(app)
}

fn prefabs<const COUNT: u16>(settings: &Settings) -> Result<App> {
    let mut app = settings.app(NOTHING_DRAWN)?;
    let room = app.load_prefab(asset_path("dungeon/room.json"))?;
    app.add_system(Stage::Update, move |ctx| -> Result {
        for index in 0..COUNT {
            let root = ctx.world.spawn((Transform::at(f32::from(index) * 12.0, 0.0, 0.0),));
            room.spawn(&mut ctx.world, root)?;
            ctx.commands.despawn_tree(root);
        }
        Ok(())
    });
    Ok(app)
}

fn height_map<const CELLS: u16>(settings: &Settings) -> Result<App> {
    let mut app = settings.app(NOTHING_DRAWN)?;
    let size = Vec2::splat(CELLS.into());
    app.add_system(Stage::Update, move |_| {
        Mesh::height_map(size, 1.0, |at| at.x * at.y % 3.0).map(drop)
    });
    Ok(app)
}

fn shapes<const COUNT: usize>(settings: &Settings) -> Result<App> {
    let mut app = settings.redrawn_app(SIZE)?;
    let mut dice = settings.dice();
    let icon = Texture::new(32, 32, &dice.blotches(32))?;
    let points = Vec::from_iter((0..COUNT).map(|_| dice.vector(0.0..1.0)));
    app.add_system(Stage::Update, move |ctx| {
        for point in &points {
            let at = point.truncate() * FRAME;
            let angle = point.z * 6.0;
            ctx.hud.line(at, at + Vec2::from_angle(angle) * 100.0, 2.0, Color::WHITE);
            ctx.hud.circle(at, 12.0, Color::WHITE).outline(2.0, Color::BLACK);
            ctx.hud.sprite(at, Vec2::splat(32.0), &icon).rotated(angle);
        }
    });
    Ok(app)
}

fn labels<const COUNT: usize>(settings: &Settings) -> Result<App> {
    let mut app = settings.redrawn_app(SIZE)?;
    let mut dice = settings.dice();
    app.world.spawn((Transform::at(0.0, 0.0, 20.0), Camera::default()));
    app.hud.set_font(Font::proportional());
    let points = Vec::from_iter((0..COUNT).map(|_| dice.vector(-6.0..6.0)));
    app.add_system(Stage::Update, move |ctx| {
        for (number, &point) in points.iter().enumerate() {
            let label = ctx.hud.text(Vec2::ZERO, format_args!("Skeleton number {number}"));
            label.in_world(point).wrap(100.0).outline(1.5, Color::BLACK);
        }
    });
    Ok(app)
}

fn panels<const COUNT: u16>(settings: &Settings) -> Result<App> {
    let mut app = settings.redrawn_app(SIZE)?;
    let icon = Texture::new(32, 32, &settings.dice().blotches(32))?;
    app.add_system(Stage::Update, move |ctx| {
        for panel in 0..COUNT {
            ctx.ui
                .panel("")
                .offset(vec2((panel % 3).into(), (panel / 3).into()) * vec2(410.0, 68.0));
            ctx.ui.row(|ui| (0..8).for_each(|tool| _ = ui.image_button(tool, &icon, tool == 0)));
        }
    });
    Ok(app)
}
