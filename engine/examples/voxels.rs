//! An endless world of blocks to dig and build in, by day and by night.

use std::collections::BTreeMap;
use std::f32::consts::TAU;
use std::path::PathBuf;

use cubelet::glam::{IVec2, IVec3, ivec2, ivec3};
use cubelet::prelude::*;
use serde::{Deserialize, Serialize};

/// A chunk is this many blocks wide and deep, and as high as the world.
const CHUNK: i32 = 16;
const HEIGHT: i32 = 48;
const SEA: i32 = 12;
/// How far the player sees, in chunks.
const VIEW: i32 = 5;
const REACH: f32 = 6.0;
const SECONDS_IN_AN_HOUR: f32 = 5.0;
const SECONDS_BETWEEN_SAVES: f32 = 30.0;
const PALETTE: [Block; 5] = [Block::Brick, Block::Wood, Block::Stone, Block::Sand, Block::Lamp];

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Block {
    Air,
    Grass,
    Soil,
    Stone,
    Sand,
    Wood,
    Leaves,
    Brick,
    Lamp,
}

impl Block {
    fn color(self) -> Color {
        let colors = [0, 0x74b84a, 0x93694a, 0x92969c, 0xe3d49c, 0x7d5a36, 0x3f8a3c, 0xb8543f];
        Color::hex(colors.get(self as usize).copied().unwrap_or(0xffdf9a))
    }

    /// A lamp is an entity of its own, and no part of a chunk's mesh.
    fn is_meshed(self) -> bool {
        !matches!(self, Self::Air | Self::Lamp)
    }
}

/// All that is saved. The land follows from the seed, so only the player's changes are kept.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Land {
    seed: u64,
    pub hour: f32,
    player: Vec3,
    /// By X, then Z, then Y.
    edits: BTreeMap<i32, BTreeMap<i32, BTreeMap<i32, Block>>>,
}

impl Land {
    fn new(seed: u64) -> Self {
        let mut land = Self { seed, hour: 9.0, ..Self::default() };
        let dry = (0..).find(|&x| land.ground(ivec2(x, 0)) > SEA).unwrap_or(0);
        land.player = vec3(dry as f32 + 0.5, land.ground(ivec2(dry, 0)) as f32 + 1.0, 0.5);
        land
    }

    /// Random numbers that belong to one point of a grid.
    fn dice(&self, at: IVec2) -> Random {
        let place = u64::from(at.x as u32) << 32 | u64::from(at.y as u32);
        Random::new(Random::new(place).bits() ^ self.seed)
    }

    /// Value noise from 0 to 1, with hills that are `size` blocks apart.
    fn noise(&self, at: IVec2, size: i32) -> f32 {
        let corner = at.div_euclid(IVec2::splat(size));
        let share = (at - corner * size).as_vec2() / size as f32;
        let ease = share * share * (3.0 - 2.0 * share);
        let value = |x, z| self.dice(corner + ivec2(x, z) + size * 1000).range(0.0..1.0);
        let row = |z| value(0, z) * (1.0 - ease.x) + value(1, z) * ease.x;
        row(0) * (1.0 - ease.y) + row(1) * ease.y
    }

    fn ground(&self, at: IVec2) -> i32 {
        (3.0 + 22.0 * self.noise(at, 40) + 6.0 * self.noise(at, 11)) as i32
    }

    /// The blocks above one square, from the bottom up.
    pub fn column(&self, at: IVec2) -> [Block; HEIGHT as usize] {
        // Each plot of 8 by 8 may have a tree, which stays inside it.
        let plot = at.div_euclid(IVec2::splat(8));
        let mut dice = self.dice(plot);
        let trunk = plot * 8 + ivec2(dice.range(2..6), dice.range(2..6));
        let (ground, crown) = (self.ground(at), self.ground(trunk) + 5);
        let has_tree = dice.chance(0.3) && crown > SEA + 6;
        let edits = self.edits.get(&at.x).and_then(|row| row.get(&at.y));
        std::array::from_fn(|y| {
            let y = y as i32;
            let natural = match ground - y {
                4.. => Block::Stone,
                0.. if ground <= SEA => Block::Sand,
                1.. => Block::Soil,
                0 => Block::Grass,
                _ if !has_tree => Block::Air,
                _ if at == trunk && y <= crown => Block::Wood,
                _ if (at - trunk).extend(y - crown).length_squared() <= 6 => Block::Leaves,
                _ => Block::Air,
            };
            edits.and_then(|edits| edits.get(&y).copied()).unwrap_or(natural)
        })
    }
}

/// The faces of a chunk that border on air, and the places of its lamps.
fn build_chunk(land: &Land, chunk: IVec2) -> Result<(Mesh, Vec<Vec3>)> {
    let grid = |from, to| (from..to).flat_map(move |x| (from..to).map(move |z| ivec2(x, z)));
    // A rim of one block decides the faces and the shading at the chunk's edges.
    let columns = Vec::from_iter(grid(-1, CHUNK + 1).map(|at| land.column(chunk * CHUNK + at)));
    let block = |at: IVec3| {
        let column = &columns[((at.x + 1) * (CHUNK + 2) + at.z + 1) as usize];
        column.get(at.y.max(0) as usize).copied().unwrap_or(Block::Air)
    };
    let (mut positions, mut uvs, mut colors, mut lamps) = (vec![], vec![], vec![], vec![]);
    let cells = grid(0, CHUNK).flat_map(|at| (0..HEIGHT).map(move |y| ivec3(at.x, y, at.y)));
    for (cell, kind) in cells.map(|at| (at, block(at))).filter(|it| it.1 != Block::Air) {
        if kind == Block::Lamp {
            lamps.push(cell.as_vec3() + 0.5);
            continue;
        }
        let sides = IVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
        for normal in sides.filter(|&normal| !block(cell + normal).is_meshed()) {
            let across = ivec3(normal.z, normal.x, normal.y);
            let (up, front) = (normal.cross(across), cell + normal);
            let color =
                if kind == Block::Grass && normal.y < 1 { Block::Soil } else { kind }.color();
            for (u, v) in [(-1, -1), (1, -1), (1, 1), (-1, 1)] {
                let (a, b) = (across * u, up * v);
                positions.push(cell.as_vec3() + (normal + a + b + 1).as_vec3() / 2.0);
                uvs.push(ivec2(u + 1, v + 1).as_vec2() / 2.0);
                // Ambient occlusion: each block that touches the corner darkens it.
                let near = [a, b, a + b].into_iter().filter(|&it| block(front + it).is_meshed());
                colors.push(Color::BLACK.lerp(color, 1.0 - 0.22 * near.count() as f32));
            }
        }
    }
    let quads = (0..positions.len() as u32).step_by(4);
    let indices = quads.flat_map(|at| [0, 1, 2, 0, 2, 3].map(|it| at + it));
    Ok((Mesh::builder(positions).indices(indices).uvs(uvs).colors(colors).build()?, lamps))
}

pub struct Game {
    pub land: Land,
    pub chunks: BTreeMap<[i32; 2], Entity>,
    pub player: Entity,
    eye: Entity,
    sun: Entity,
    sea: Entity,
    fall: Slide,
    chosen: usize,
    grain: Material,
    knock: Sound,
    file: Option<PathBuf>,
    /// Why the last save or load failed, if it did.
    pub notice: String,
}

fn main() -> Result {
    let help = "Where the world is kept [default: voxels.json, unless headless or in a replay]";
    let file = Flag::value::<PathBuf>("world", "FILE", help);
    voxels(Options::from_args_with([file])?)?.launch()
}

pub fn voxels(options: Options) -> Result<App<Game>> {
    let mut app = App::with_setup(options, set_up)?;
    app.window.title = "Voxels".into();
    app.input.bind("jump", Key::Space | PadButton::South);
    app.input.bind("dig", MouseButton::Left | PadAxis::RightTrigger);
    app.input.bind("build", MouseButton::Right | PadAxis::LeftTrigger);
    app.input.bind("choose", Key::Tab | -MouseAxis::Wheel | PadButton::RightBumper);
    app.input.bind("pause", Key::Escape | PadButton::Start);
    app.input.capture_cursor(true);
    stream_chunks(&mut app, usize::MAX)?;
    let mut save_timer = Timer::repeating(SECONDS_BETWEEN_SAVES);
    app.add_system(Stage::FixedUpdate, walk)
        .add_system(Stage::Update, pause_menu)
        .add_system(Stage::Update, |ctx| stream_chunks(ctx, 1))
        .add_system(Stage::Update, dig_and_build)
        .add_system(Stage::Update, pass_the_day)
        .add_system(Stage::Update, show_hud)
        .add_system(Stage::Update, move |ctx| {
            if save_timer.tick(ctx.time.delta()) {
                save_and_tell(&mut ctx.state);
            }
        })
        .on_leave(|ctx| save(&ctx.state));
    Ok(app)
}

fn set_up(ctx: &mut Context) -> Result<Game> {
    // A test or a replay must not touch the player's world.
    let is_played = !ctx.options().headless && ctx.options().replay.is_none();
    let file = ctx.options().flag::<PathBuf>("world")?.or(is_played.then(|| "voxels.json".into()));
    let mut land = Land::new(ctx.options().seed);
    let mut notice = String::new();
    // `save_json` keeps a copy of a file that does not load.
    match file.as_ref().map(cubelet::load_json) {
        Some(Ok(saved)) => land = saved,
        Some(Err(error)) if !error.is_not_found() => notice = error.to_string(),
        _ => {}
    }

    let feet = land.player.clamp(Vec3::splat(-1e5), Vec3::splat(1e5));
    let body = Collider::capsule(0.3, 1.8).with_offset(Vec3::Y * 0.9);
    let legs = Character::default().with_step_height(1.05);
    let player = ctx.world.spawn((Transform::from_position(feet), body, legs, Smooth::default()));
    let lens = Camera::perspective(1.2).with_range(0.1, 150.0);
    let eye =
        ctx.world.spawn((Transform::IDENTITY, lens, FollowControl::first_person(player, 1.6)));
    let sun = ctx.world.spawn((Transform::IDENTITY, Sun::default()));
    let water = Material::new(Color::hex(0x2f78c8).with_alpha(0.7)).with_double_sided(true);
    let water = water.with_alpha_mode(AlphaMode::Blend);
    let sea = ctx.world.spawn((Transform::IDENTITY, Mesh::plane(), water));

    let texels =
        Vec::from_iter((0..64).map(|_| ctx.random.range(215..255)).map(|v| [v, v, v, 255]));
    let grain = Material::default().with_texture(Texture::new(8, 8, texels.as_flattened())?);
    let fading = (0..800).map(|index| (1.0 - index as f32 / 800.0) * ctx.random.range(-0.3..0.3));
    let (grain, knock) = (grain.with_filter(Filter::Pixelated), Sound::from_samples(6000, fading)?);
    let (chunks, fall, chosen) = Default::default();
    Ok(Game { land, chunks, player, eye, sun, sea, fall, chosen, grain, knock, file, notice })
}

fn save(game: &Game) -> Result {
    game.file.as_ref().map_or(Ok(()), |file| cubelet::save_json(file, &game.land))
}

/// A save that fails is no reason to stop playing.
fn save_and_tell(game: &mut Game) {
    game.notice = save(game).err().map(|error| error.to_string()).unwrap_or_default();
}

/// Drops the chunks that are far away, and builds at `most` the nearest missing ones.
fn stream_chunks(ctx: &mut Context<Game>, most: usize) -> Result {
    let position = ctx.world.get::<&Transform>(ctx.state.player)?.position;
    let here = (vec2(position.x, position.z) / CHUNK as f32).floor().as_ivec2();
    ctx.state.chunks.retain(|&chunk, &mut entity| {
        let is_near = here.distance_squared(chunk.into()) <= (VIEW + 2).pow(2);
        if !is_near {
            ctx.commands.despawn_tree(entity);
        }
        is_near
    });
    let around = (-VIEW..=VIEW).flat_map(|x| (-VIEW..=VIEW).map(move |z| here + ivec2(x, z)));
    let in_view = around.filter(|it| it.distance_squared(here) <= VIEW * (VIEW + 2));
    let mut missing =
        Vec::from_iter(in_view.filter(|it| !ctx.state.chunks.contains_key(it.as_ref())));
    missing.sort_by_key(|it| it.distance_squared(here));
    missing.into_iter().take(most).try_for_each(|chunk| spawn_chunk(ctx, chunk))?;

    let surface = Transform::from_position(position.with_y(SEA as f32 + 0.85));
    *ctx.world.get::<&mut Transform>(ctx.state.sea)? = surface.with_scale(Vec3::splat(300.0));
    Ok(())
}

fn spawn_chunk(ctx: &mut Context<Game>, chunk: IVec2) -> Result {
    let (mesh, lamps) = build_chunk(&ctx.state.land, chunk)?;
    let place = Transform::from_position((ivec3(chunk.x, 0, chunk.y) * CHUNK).as_vec3());
    let entity = ctx.world.spawn((place, mesh, ctx.state.grain.clone(), Collider::mesh()));
    let glow = ctx.state.grain.clone().with_color(Block::Lamp.color()).with_unlit(true);
    for place in lamps.into_iter().map(Transform::from_position) {
        let light = PointLight::new(Color::hex(0xffc070), 9.0, 9.0);
        ctx.world.spawn((
            place,
            Parent(entity),
            Mesh::cube(),
            glow.clone(),
            Collider::cube(),
            light,
        ));
    }
    if let Some(old) = ctx.state.chunks.insert(chunk.into(), entity) {
        ctx.despawn_tree(old);
    }
    Ok(())
}

fn walk(ctx: &mut Context<Game>) -> Result {
    let push = ctx.input.stick("move_right", "move_forward");
    let speed = if ctx.input.held("boost") { 9.0 } else { 5.0 };
    let run = ctx.camera_relative(ctx.state.eye, push) * speed;
    let jumps =
        (ctx.input.held("jump") || ctx.input.pressed("jump")) && ctx.state.fall.ground.is_some();
    let rise = if jumps { 8.5 } else { ctx.state.fall.velocity.y - 26.0 * ctx.time.delta() };
    ctx.state.fall = ctx.move_and_slide(ctx.state.player, run.with_y(rise))?;
    ctx.state.land.player = ctx.world.get::<&Transform>(ctx.state.player)?.position;
    Ok(())
}

fn dig_and_build(ctx: &mut Context<Game>) -> Result {
    ctx.state.chosen =
        (ctx.state.chosen + usize::from(ctx.input.pressed("choose"))) % PALETTE.len();
    let eye = *ctx.world.get::<&Transform>(ctx.state.eye)?;
    let sight = Ray::new(eye.position, eye.forward()).with_range(REACH).ignoring(ctx.state.player);
    let Some(hit) = ctx.cast_ray_among::<&Collider>(sight) else { return Ok(()) };
    let [inside, outside] = [-0.5, 0.5].map(|side| (hit.point + hit.normal * side).floor());
    let place = |cell: Vec3| Transform::from_position(cell + 0.5);
    ctx.gizmos.cuboid(place(inside), Color::BLACK);

    let is_free =
        |cell| !ctx.overlaps_at(Collider::cube(), place(cell)).contains(&ctx.state.player);
    let (cell, block) = match (ctx.input.pressed("dig"), ctx.input.pressed("build")) {
        (true, _) if inside.y > 0.0 => (inside.as_ivec3(), Block::Air),
        (_, true) if outside.y < HEIGHT as f32 && is_free(outside) => {
            (outside.as_ivec3(), PALETTE[ctx.state.chosen])
        }
        _ => return Ok(()),
    };
    let column = ctx.state.land.edits.entry(cell.x).or_default().entry(cell.z).or_default();
    column.insert(cell.y, block);
    let voice = ctx.audio.play(&ctx.state.knock);
    ctx.audio.set_pitch(voice, if block == Block::Air { 0.7 } else { 1.4 });

    // A block at a chunk's edge also shows in the faces and the shading of the next.
    let chunk_at = |offset: i32| (ivec2(cell.x, cell.z) + offset).div_euclid(IVec2::splat(CHUNK));
    let (first, last) = (chunk_at(-1), chunk_at(1));
    let mut touched = (first.x..=last.x).flat_map(|x| (first.y..=last.y).map(move |z| ivec2(x, z)));
    touched.try_for_each(|chunk| spawn_chunk(ctx, chunk))
}

fn pass_the_day(ctx: &mut Context<Game>) -> Result {
    let hour = (ctx.state.land.hour + ctx.time.delta() / SECONDS_IN_AN_HOUR).rem_euclid(24.0);
    ctx.state.land.hour = hour;
    // Y is the sun's height. At night the moon shines from the other side.
    let arc = Vec2::from_angle((hour - 6.0) / 24.0 * TAU);
    let (day, high) = ((arc.y * 4.0 + 0.5).clamp(0.0, 1.0), (arc.y.abs() * 3.0).min(1.0));
    let mix = |dark, bright| Color::hex(dark).lerp(Color::hex(bright), day * day);
    let horizon = Color::hex(0xc8683c).lerp(mix(0x141a34, 0xc4dff5), high);
    ctx.environment.sky = Some(Sky::new(mix(0x04060f, 0x3f86d6), horizon, horizon));
    ctx.environment.fog = Some(Fog::new(horizon, 35.0, ((VIEW - 1) * CHUNK) as f32));
    ctx.environment.ambient = mix(0x343c60, 0x9ca8c0);
    let color = Color::hex(0xff9050).lerp(mix(0x46547c, 0xfff0d8), high);
    let sun = Sun::shining(-(arc * arc.y.signum()).extend(0.4)).with_light(color, 0.8 * high);
    *ctx.world.get::<&mut Sun>(ctx.state.sun)? = sun.with_shadows(true);
    Ok(())
}

fn pause_menu(ctx: &mut Context<Game>) {
    if ctx.input.pressed("pause") {
        ctx.time.paused = true;
        save_and_tell(&mut ctx.state);
    }
    if !ctx.time.paused {
        return;
    }
    ctx.ui.menu("Paused").closed_by("pause");
    ctx.time.paused = !(ctx.ui.button("Resume") || ctx.ui.back());
    ctx.ui.slider("Hour", &mut ctx.state.land.hour, 0.0..=23.0, 1.0);
    if ctx.ui.button("Quit") {
        ctx.quit();
    }
    ctx.ui.label("The world saves itself.");
}

fn show_hud(ctx: &mut Context<Game>) {
    let (height, shade) = (ctx.size().1, Color::BLACK.with_alpha(0.7));
    let Context { hud, state, .. } = ctx;
    hud.set_scale(height as f32 / 720.0);
    hud.text(Vec2::ZERO, "+").size(28.0).anchor(Anchor::Center);
    for (index, block) in PALETTE.into_iter().enumerate() {
        let at = vec2((index as f32 - 2.0) * 56.0, -20.0);
        let rim = if index == state.chosen { Color::WHITE } else { shade };
        hud.rect(at, Vec2::splat(48.0), block.color()).anchor(Anchor::Bottom).outline(4.0, rim);
    }
    let help =
        "Click or triggers dig and build · Tab or right bumper chooses · Esc or Start pauses";
    hud.text(vec2(0.0, 14.0), help).anchor(Anchor::Top).background(shade);
    if !state.notice.is_empty() {
        hud.text(vec2(0.0, 44.0), &state.notice).anchor(Anchor::Top).background(shade);
    }
}
