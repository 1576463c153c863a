//! Scenes that show what colliders, rays, the HUD and animation cost.

use cubelet::prelude::*;
use cubelet::{Character, Result};
use cubelet_tests::{Dice, root};

use crate::options::Settings;

const SIZE: (u32, u32) = (1280, 720);
const FRAME: Vec2 = vec2(SIZE.0 as f32, SIZE.1 as f32);

/// A camera at the height of a head that looks along -Z, and a sun.
fn stage(settings: &Settings) -> Result<App> {
    let mut app = settings.redrawn_app(SIZE)?;
    app.world.spawn((Transform::at(0.0, 1.7, 0.0), Camera::default()));
    app.world.spawn((Transform::IDENTITY, Sun::shining(vec3(-0.4, -0.8, -0.5))));
    Ok(app)
}

/// Points of a grid on the ground, from 2 behind the camera on.
fn behind_the_camera(columns: u16, rows: u16, spacing: f32) -> impl Iterator<Item = Vec3> {
    let point = move |x: u16, z: u16| {
        vec3(f32::from(x) - f32::from(columns) / 2.0, 0.0, f32::from(z)) * spacing + Vec3::Z * 2.0
    };
    (0..rows).flat_map(move |z| (0..columns).map(move |x| point(x, z)))
}

/// A floor of 20,000 cubes that touch.
pub fn tiles(settings: &Settings) -> Result<App> {
    let mut app = stage(settings)?;
    let tile = |position| (Transform::from_position(position), Mesh::cube());
    app.world.spawn_batch(behind_the_camera(200, 100, 1.0).map(tile));
    Ok(app)
}

pub fn with_colliders(mut app: App) -> App {
    let meshes =
        Vec::from_iter(app.world.query_mut::<(Entity, &Mesh)>().into_iter().map(|it| it.0));
    meshes.into_iter().for_each(|entity| app.commands.insert_one(entity, Collider::cube()));
    app
}

/// 1,000 rays a frame at a rock of `SIDE * SIDE` triangles, which is not drawn.
pub fn rays<const SIDE: u32>(settings: &Settings) -> Result<App> {
    let (mut app, mut dice) = (settings.app((1, 1))?, settings.dice());
    app.world.spawn((Transform::IDENTITY, dice.rock(SIDE, SIDE / 2)));
    app.add_system(Stage::Update, move |ctx: &mut Context| -> Result {
        for _ in 0..1000 {
            let origin = dice.vector(-1.0..1.0).normalize() * 9.0;
            ctx.cast_ray(Ray::new(origin, -origin)).ok_or("a ray missed the rock")?;
        }
        Ok(())
    });
    Ok(app)
}

/// Hills of `2 * cells * cells` triangles, cut into terraces that are 20 cm high. A cell is 25 cm wide.
fn terraces(cells: u32) -> Result<Mesh> {
    let stride = cells + 1;
    let corner = |at: u32| {
        let (x, z) = ((at % stride) as f32 / 4.0, (at / stride) as f32 / 4.0);
        let hills = 1.5 * libm::sinf(x / 5.0) * libm::sinf(z / 7.0);
        vec3(x, (hills * 5.0).round() / 5.0 + 0.04 * libm::sinf(2.0 * x + 3.0 * z), z)
    };
    let quads = (0..cells * stride).filter(|at| at % stride < cells);
    let indices = quads.flat_map(|at| [0, stride, stride + 1, 0, stride + 1, 1].map(|it| at + it));
    let builder = Mesh::builder(Vec::from_iter((0..stride * stride).map(corner)));
    builder.indices(Vec::from_iter(indices)).build()
}

/// Characters that run in circles over terraces, with one fixed step in a frame and nothing drawn.
pub fn walkers<const COUNT: usize, const CELLS: u32>(settings: &Settings) -> Result<App> {
    let (mut app, mut dice) = (settings.app((1, 1))?, settings.dice());
    app.world.spawn((Transform::IDENTITY, terraces(CELLS)?, Collider::mesh()));
    let (body, mut walkers) = (Collider::capsule(0.4, 1.8), Vec::new());
    while walkers.len() < COUNT {
        let above = dice.vector(5.0..CELLS as f32 / 4.0 - 5.0).with_y(9.0);
        let below =
            app.cast_sphere(Ray::new(above, Vec3::NEG_Y), 0.4).ok_or("there is no ground")?;
        if app.world.satisfies::<&Mesh>(below.entity) {
            let place = Transform::from_position(above - Vec3::Y * (below.distance - 0.51));
            let run = dice.vector(-1.0..1.0).with_y(0.0).normalize() * 4.0;
            walkers.push((app.world.spawn((place, body, Character::default())), run));
        }
    }
    app.add_system(Stage::FixedUpdate, move |ctx: &mut Context| -> Result {
        let (turn, fall) = (Quat::from_rotation_y(2.0 * ctx.time.delta()), 20.0 * ctx.time.delta());
        for (walker, velocity) in &mut walkers {
            *velocity = turn * *velocity - Vec3::Y * fall;
            velocity.y = ctx.move_and_slide(*walker, *velocity)?.velocity.y;
        }
        Ok(())
    });
    Ok(app)
}

/// Cubes in stacks of five, with nothing drawn. They lie asleep, unless their floor `IS_SHAKEN`.
#[cfg(feature = "rigid-bodies")]
pub fn bodies<const ROWS: u16, const IS_SHAKEN: bool>(settings: &Settings) -> Result<App> {
    let mut app = settings.app((1, 1))?;
    let floor = Collider::cuboid(vec3(900.0, 1.0, 900.0));
    let floor = app.world.spawn((Transform::IDENTITY, floor));
    for base in behind_the_camera(20, ROWS, 1.5) {
        let place = |level: u8| Transform::from_position(base.with_y(level.into()));
        app.world.spawn_batch(
            (1..=5).map(|it| (place(it), Collider::cube(), cubelet::RigidBody::default())),
        );
    }
    if IS_SHAKEN {
        app.add_system(Stage::FixedUpdate, move |ctx: &mut Context| -> Result {
            let sway = 0.03 * libm::sinf(ctx.time.elapsed() as f32 * 5.0);
            ctx.world.get::<&mut Transform>(floor)?.position.x = sway;
            Ok(())
        });
    } else {
        (0..30).try_for_each(|_| app.step(0.1))?;
    }
    Ok(app)
}

pub fn translucent_rectangle(settings: &Settings) -> Result<App> {
    let mut app = settings.redrawn_app(SIZE)?;
    let color = Color::hex(0x4080c0).with_alpha(0.5);
    app.add_system(Stage::Update, move |ctx| _ = ctx.hud.rect(Vec2::ZERO, FRAME, color));
    Ok(app)
}

/// A sprite of this many texels that fills the frame, each of them with this alpha.
pub fn sprite<const WIDTH: u32, const HEIGHT: u32, const ALPHA: u8>(
    settings: &Settings,
) -> Result<App> {
    let (mut app, mut dice) = (settings.redrawn_app(SIZE)?, settings.dice());
    let texel = |dice: &mut Dice| {
        let [_, r, g, b] = dice.color().to_hex().to_be_bytes();
        [r, g, b, ALPHA]
    };
    let texels = Vec::from_iter((0..WIDTH * HEIGHT).flat_map(|_| texel(&mut dice)));
    let texture = Texture::new(WIDTH, HEIGHT, &texels)?;
    app.add_system(Stage::Update, move |ctx| _ = ctx.hud.sprite(Vec2::ZERO, FRAME, &texture));
    Ok(app)
}

/// 10,000 labels, either in the frame or in the eight rectangles of its size around it.
pub fn labels<const ON_SCREEN: bool>(settings: &Settings) -> Result<App> {
    let (mut app, mut dice) = (settings.redrawn_app(SIZE)?, settings.dice());
    let size = app.hud.measure("enemy 1000", 16.0);
    let is_on_screen = |at: &Vec2| (at + size).min_element() > 0.0 && at.cmplt(FRAME).all();
    let anywhere = std::iter::repeat_with(|| dice.vector(-1.0..2.0).truncate() * FRAME);
    let positions =
        Vec::from_iter(anywhere.filter(|at| is_on_screen(at) == ON_SCREEN).take(10_000));
    app.add_system(Stage::Update, move |ctx| {
        for (number, &position) in positions.iter().enumerate() {
            ctx.hud.text(position, format_args!("enemy {number:04}"));
        }
    });
    Ok(app)
}

/// 1,000 robots that walk, either before the camera or behind it.
pub fn characters<const IN_VIEW: bool>(settings: &Settings) -> Result<App> {
    let (mut app, mut dice) = (stage(settings)?, settings.dice());
    let robot = Model::load(root().join("assets/models/robot.glb"))?;
    for behind in behind_the_camera(25, 40, 1.5) {
        let position = if IN_VIEW { Vec3::Z * -20.0 - behind } else { behind + Vec3::Z };
        let holder = app.world.spawn((Transform::from_position(position),));
        robot.spawn(&mut app.world, holder)?;
        let player = app.world.query_one_mut::<&mut AnimationPlayer>(holder)?;
        player.play("walk")?;
        player.seek(dice.vector(0.0..1.0).x);
    }
    Ok(app)
}

/// A floor, and this many rows of 100 point lights whose ranges end behind the camera.
pub fn lights<const ROWS: u16>(settings: &Settings) -> Result<App> {
    let (mut app, mut dice) = (stage(settings)?, settings.dice());
    app.world.spawn((Transform::IDENTITY.with_scale(Vec3::splat(400.0)), Mesh::plane()));
    for position in behind_the_camera(100, ROWS, 1.0) {
        let light = PointLight::new(dice.color(), 1.0, 2.0);
        app.world.spawn((Transform::from_position(position + vec3(0.0, 1.0, 1.0)), light));
    }
    Ok(app)
}

/// A hall of pillars with ten torches, in which a dozen robots walk in rings.
pub fn torches<const SHADOWS: bool>(settings: &Settings) -> Result<App> {
    let mut app = settings.app(SIZE)?;
    let mut dice = settings.dice();
    app.environment.ambient = Color::rgb(0.03, 0.03, 0.05);
    let eye = Transform::at(0.0, 7.0, 9.0).looking_at(Vec3::ZERO);
    let camera = app.world.spawn((eye, Camera::default()));

    let texture = Texture::new(256, 256, &dice.blotches(256))?;
    let stone = Material::default().with_texture(texture).with_roughness(0.8);
    for x in -10..=10_i16 {
        for z in -8..=6_i16 {
            let is_wall = x.abs() == 10 || z == -8 || (x % 4 == 0 && z % 4 == 0);
            let height = if is_wall { 4.0 } else { 1.0 };
            let place = Transform::at(x.into(), height / 2.0 - 1.0, z.into());
            app.world.spawn((
                place.with_scale(vec3(1.0, height, 1.0)),
                Mesh::cube(),
                stone.clone(),
            ));
        }
    }
    for number in 0..10_u8 {
        let place = Transform::at(
            f32::from(number % 5) * 4.0 - 8.0,
            2.2,
            f32::from(number / 5) * 8.0 - 6.0,
        );
        let torch = PointLight::new(Color::hex(0xffb060), 8.0, 7.0).with_shadows(SHADOWS);
        app.world.spawn((place, torch));
    }

    let robot = Model::load(root().join("assets/models/robot.glb"))?;
    let mut pivots = Vec::new();
    for number in 0..12_u8 {
        let center =
            vec3(f32::from(number % 4) * 4.0 - 6.0, 0.0, f32::from(number / 4) * 4.0 - 6.0);
        let pivot = app.world.spawn((Transform::from_position(center),));
        let walker = app.world.spawn((Transform::at(1.2, 0.0, 0.0), Parent(pivot)));
        robot.spawn(&mut app.world, walker)?;
        app.world.query_one_mut::<&mut AnimationPlayer>(walker)?.play("walk")?;
        pivots.push(pivot);
    }
    app.add_system(Stage::Update, move |ctx| {
        for &pivot in &pivots {
            ctx.world.get::<&mut Transform>(pivot)?.rotation *= Quat::from_rotation_y(-0.02);
        }
        ctx.world.get::<&mut Transform>(camera)?.position.x += 0.01;
        Ok(())
    });
    Ok(app)
}
