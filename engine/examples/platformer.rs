//! A third-person platformer: cross the islands and collect every coin.

use cubelet::prelude::*;

pub const START: Vec3 = vec3(0.0, 0.6, 2.0);
const RUN_SPEED: f32 = 6.0;
const JUMP_SPEED: f32 = 9.0;
const GRAVITY: f32 = 22.0;
/// Seconds after running off an edge in which a jump still counts.
const GRACE: f32 = 0.1;
/// The middle of each island's top, and its side. Each has a coin.
pub const ISLANDS: [(Vec3, f32); 6] = [
    (vec3(0.0, 0.0, 0.0), 7.0),
    (vec3(0.0, 0.8, -7.0), 3.5),
    (vec3(4.5, 1.8, -11.0), 3.0),
    (vec3(4.5, 2.8, -16.0), 3.0),
    (vec3(-9.5, 2.8, -21.0), 3.0),
    (vec3(-9.5, 4.0, -27.0), 5.0),
];

struct Coin;

/// A platform that swings from side to side.
pub struct Ferry;

#[derive(Default)]
pub struct Game {
    velocity: Vec3,
    pub ground: Option<Entity>,
    airborne: f32,
    pub coins: usize,
    pub seconds: f32,
}

fn main() -> Result {
    platformer(Options::from_args()?)?.0.launch()
}

/// The game, and its player.
pub fn platformer(options: Options) -> Result<(App<Game>, Entity)> {
    let mut app = App::with_options(Game::default(), options)?;
    app.window.title = "Platformer".into();
    app.input.bind("jump", Key::Space | PadButton::South);
    app.input.bind("restart", Key::R | PadButton::Start);

    let haze = Color::hex(0xcfe6f5);
    app.environment.sky = Some(Sky::new(Color::hex(0x3f86d6), haze, Color::hex(0x4f8fc0)));
    app.environment.ambient = Color::rgb(0.3, 0.35, 0.45);
    let sun = Sun::shining(vec3(-1.0, -4.0, -1.5)).with_light(Color::hex(0xfff0d8), 0.9);
    app.world.spawn((Transform::IDENTITY, sun.with_shadows(true)));
    spawn_islands(&mut app.world);
    spawn_coins(&mut app.world);
    let player = spawn_player(&mut app.world);

    let view = Transform::IDENTITY.with_yaw_pitch_roll(0.0, -0.4, 0.0);
    let follow = FollowControl::new(player, 8.0).with_offset(Vec3::Y);
    let camera = app.world.spawn((view, Camera::default(), follow));

    app.add_system(Stage::FixedUpdate, move |ctx| run_and_jump(ctx, player, camera))
        .add_system(Stage::FixedUpdate, move |ctx| collect(ctx, player))
        .add_system(Stage::Update, move |ctx| start_over(ctx, player))
        .add_system(Stage::Update, show_score);
    Ok((app, player))
}

fn block(center: Vec3, size: Vec3, color: u32) -> (Transform, Mesh, Tint, Collider) {
    let place = Transform::from_position(center).with_scale(size);
    (place, Mesh::cube(), Tint(Color::hex(color)), Collider::cube())
}

fn spawn_islands(world: &mut World) {
    for (top, side) in ISLANDS {
        world.spawn(block(top - Vec3::Y * 0.15, vec3(side, 0.3, side), 0x6dbb4f));
        world.spawn(block(top - Vec3::Y * 1.3, vec3(side - 0.3, 2.0, side - 0.3), 0x9a6b48));
    }
    let (place, mesh, tint, collider) =
        block(vec3(-5.5, 2.6, -21.0), vec3(3.0, 0.4, 3.0), 0xe0a458);
    let crossing = Tween::new(4.5).to_position(place.position + Vec3::X * 10.0);
    let crossing = crossing.with_repeat(Repeat::BackAndForth);
    world.spawn((place, mesh, tint, collider, Ferry, crossing, Smooth::default()));
}

fn spawn_coins(world: &mut World) {
    let gold = Material::new(Color::hex(0xffc933)).with_emissive(Color::hex(0x705000));
    for (top, _) in ISLANDS {
        let place = Transform::from_position(top + Vec3::Y).with_scale(vec3(0.7, 0.7, 0.2));
        let (spin, reach) = (Spin::about(Vec3::Y, 3.0), Collider::sphere(0.8).sensor());
        world.spawn((Coin, place, Mesh::sphere(), gold.clone(), spin, reach));
    }
}

fn spawn_player(world: &mut World) -> Entity {
    let (place, red) = (Transform::from_position(START), Tint(Color::hex(0xe8503a)));
    let (body, legs) = (Collider::sphere(0.5), Character::default());
    let player = world.spawn((place, Mesh::sphere(), red, body, legs, Smooth::default()));
    for x in [-0.17, 0.17] {
        let eye = Transform::at(x, 0.25, -0.35).with_scale(Vec3::splat(0.25));
        world.spawn((eye, Mesh::sphere(), Parent(player)));
    }
    player
}

fn run_and_jump(ctx: &mut Context<Game>, player: Entity, camera: Entity) -> Result {
    let push = ctx.input.stick("move_right", "move_forward");
    let run = ctx.camera_relative(camera, push) * RUN_SPEED;
    let mut rise = ctx.state.velocity.y - GRAVITY * ctx.time.delta();
    ctx.state.airborne += ctx.time.delta();
    if ctx.input.pressed("jump") && ctx.state.airborne < GRACE {
        (rise, ctx.state.airborne) = (JUMP_SPEED, GRACE);
    }
    let slide = ctx.move_and_slide(player, run.with_y(rise))?;
    (ctx.state.velocity, ctx.state.ground) = (slide.velocity, slide.ground);
    if slide.ground.is_some() {
        ctx.state.airborne = 0.0;
    }

    let mut place = ctx.world.get::<&mut Transform>(player)?;
    place.rotation = place.rotation.slerp(place.looking_at(place.position + run).rotation, 0.25);
    Ok(())
}

fn collect(ctx: &mut Context<Game>, player: Entity) {
    for touched in ctx.overlaps(player) {
        if ctx.world.satisfies::<&Coin>(touched) {
            ctx.commands.despawn(touched);
            ctx.state.coins += 1;
            ctx.input.rumble(Rumble::new(0.4, 0.1));
        }
    }
    if ctx.state.coins < ISLANDS.len() {
        ctx.state.seconds += ctx.time.delta();
    }
}

/// A fall costs only time; a restart puts the coins back too.
fn start_over(ctx: &mut Context<Game>, player: Entity) -> Result {
    let restart = ctx.input.pressed("restart");
    if restart {
        for (coin, _) in ctx.world.query_mut::<(Entity, &Coin)>() {
            ctx.commands.despawn(coin);
        }
        spawn_coins(&mut ctx.world);
        ctx.state = Game::default();
    }
    let mut place = ctx.world.get::<&mut Transform>(player)?;
    if restart || place.position.y < -12.0 {
        (place.position, ctx.state.velocity) = (START, Vec3::ZERO);
    }
    Ok(())
}

fn show_score(ctx: &mut Context<Game>) {
    let Game { coins, seconds, .. } = ctx.state;
    let (all, shade) = (ISLANDS.len(), Color::BLACK.with_alpha(0.8));
    ctx.hud.set_scale(ctx.size().1 as f32 / 720.0);
    let score = format_args!("Coins {coins}/{all}\nTime {seconds:4.1}");
    ctx.hud.text(vec2(-16.0, 16.0), score).size(28.0).anchor(Anchor::TopRight).background(shade);
    let help = "WASD or left stick runs · Space or South jumps · arrows or right stick look";
    ctx.hud.text(vec2(0.0, -16.0), help).anchor(Anchor::Bottom).background(shade);
    if coins == all {
        let banner = ctx.hud.text(vec2(0.0, -150.0), "All coins!\nR or Start plays again");
        banner.size(40.0).color(Color::hex(0xffc933)).anchor(Anchor::Center).background(shade);
    }
}
