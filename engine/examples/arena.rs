//! Two robots duel in split screen, on two pads, on a pad and the keyboard, or on the keyboard alone.

use std::cmp::Ordering;
use std::f32::consts::PI;

use cubelet::prelude::*;

const ROBOT: &[u8] = include_bytes!("../../assets/models/robot.glb");
const NAMES: [&str; 2] = ["Amber", "Azure"];
const COLORS: [u32; 2] = [0xffb060, 0x70b8ff];
const STARTS: [Vec3; 2] = [vec3(0.0, 0.0, 9.0), vec3(0.0, 0.0, -9.0)];
/// Which way each player looks at the start, in radians from -Z.
const HEADINGS: [f32; 2] = [0.0, PI];
const HEALTH: u32 = 3;
/// How far from the middle a robot can go. It stops short of the walls, or it could hang on their edges.
const REACH: f32 = 11.9;
/// Radians a second.
const TURN_SPEED: f32 = 2.0;
/// The layer of what only the map shows.
const MAP: u32 = 1;

/// The names of one player's actions.
struct Actions {
    right: &'static str,
    forward: &'static str,
    turn: &'static str,
    jump: &'static str,
    fire: &'static str,
}

const ACTIONS: [Actions; 2] = [
    Actions {
        right: "amber_right",
        forward: "amber_forward",
        turn: "amber_turn",
        jump: "amber_jump",
        fire: "amber_fire",
    },
    Actions {
        right: "azure_right",
        forward: "azure_forward",
        turn: "azure_turn",
        jump: "azure_jump",
        fire: "azure_fire",
    },
];
const KEYBOARD_HELP: [&str; 2] = [
    "WASD move · Q, E or the mouse turn\nSpace jumps · F or a click fires",
    "IJKL move · U, O turn\nN jumps · H fires",
];
const PAD_HELP: &str = "Left stick moves · right stick turns\nSouth jumps · right trigger fires";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Screen {
    Title,
    Playing,
    Paused,
    Won(usize),
    Draw,
}

pub struct Player {
    pub body: Entity,
    pub camera: Entity,
    pub health: u32,
    pub score: u32,
    pub pad: Option<u8>,
    fall: Slide,
    /// Seconds until the next shot, the end of the flash, and the return after a knockout.
    reload: f32,
    flash: f32,
    down: f32,
}

pub struct Game {
    pub screen: Screen,
    pub players: [Player; 2],
    pub goal: f32,
    map: Texture,
    zap: Sound,
    thud: Sound,
    boom: Sound,
}

struct Bolt {
    owner: usize,
    velocity: Vec3,
    seconds_left: f32,
}

/// Marks bolts, their trails and explosions, which a new match clears away.
struct Effect;

fn main() -> Result {
    arena(Options::from_args()?)?.launch()
}

pub fn arena(options: Options) -> Result<App<Game>> {
    let mut app = App::with_setup(options, set_up)?;
    app.window.title = "Arena".into();
    bind_players(&mut app.input, [None, None]);
    // The engine's own camera actions would give the keyboard and the first pad to one player.
    for action in ["look_right", "look_up", "zoom"] {
        app.input.bind(action, Controls::default());
    }
    app.input.bind("pause", Key::Escape | PadButton::Start);
    app.input.capture_cursor(true);
    let is_playing = |ctx: &Context<Game>| ctx.state.screen == Screen::Playing;
    app.add_system(Stage::Input, hand_out_pads)
        .add_system_if(Stage::Input, is_playing, turn_cameras)
        .add_system_if(Stage::FixedUpdate, is_playing, |ctx| (0..2).try_for_each(|it| act(ctx, it)))
        .add_system_if(Stage::FixedUpdate, is_playing, move_bolts)
        .add_system_if(Stage::FixedUpdate, is_playing, judge)
        .add_system(Stage::Update, show_menu)
        .add_system(Stage::Update, show_hud);
    Ok(app)
}

/// Each player has a side of the keyboard, and may have a pad too.
fn bind_players(input: &mut Input, pads: [Option<u8>; 2]) {
    use Key::*;
    let keyboard = [
        [D | -A, W | -S, E | -Q | (MouseAxis::X * 0.00125), Space.into(), F | MouseButton::Left],
        [L | -J, I | -K, O | -U, N.into(), H.into()],
    ];
    for (number, keys) in keyboard.into_iter().enumerate() {
        let [mut right, mut forward, mut turn, mut jump, mut fire] = keys;
        if let Some(pad) = pads[number] {
            right = right | PadAxis::LeftX.on_pad(pad);
            forward = forward | PadAxis::LeftY.on_pad(pad);
            turn = turn | PadAxis::RightX.on_pad(pad);
            jump = jump | PadButton::South.on_pad(pad);
            fire = fire | PadAxis::RightTrigger.on_pad(pad);
        }
        let actions = &ACTIONS[number];
        input.bind(actions.right, right);
        input.bind(actions.forward, forward);
        input.bind(actions.turn, turn);
        input.bind(actions.jump, jump);
        input.bind(actions.fire, fire);
    }
}

/// A single pad goes to the second player, since the first has the mouse. Losing a pad pauses the match.
fn hand_out_pads(ctx: &mut Context<Game>) {
    let pads = match [ctx.input.pads().next(), ctx.input.pads().nth(1)] {
        [only, None] => [None, only],
        both => both,
    };
    let before = ctx.state.players.each_ref().map(|player| player.pad);
    if pads == before {
        return;
    }
    let has_lost_one = before.iter().any(|pad| pad.is_some() && !pads.contains(pad));
    if has_lost_one && ctx.state.screen == Screen::Playing {
        ctx.state.screen = Screen::Paused;
    }
    for (player, pad) in ctx.state.players.iter_mut().zip(pads) {
        player.pad = pad;
    }
    bind_players(&mut ctx.input, pads);
}

fn turn_cameras(ctx: &mut Context<Game>) -> Result {
    for (player, actions) in ctx.state.players.iter().zip(&ACTIONS) {
        let angle = ctx.input.delta(actions.turn, ctx.time.delta()) * TURN_SPEED;
        ctx.world.get::<&mut Transform>(player.camera)?.rotate(Quat::from_rotation_y(-angle));
    }
    Ok(())
}

fn set_up(ctx: &mut Context) -> Result<Game> {
    build_level(ctx)?;
    let robot = Model::decode(ROBOT)?;
    let players = [spawn_player(ctx, &robot, 0)?, spawn_player(ctx, &robot, 1)?];
    let (map, above) = (RenderTarget::new(128, 128)?, Transform::at(0.0, 20.0, 0.0));
    let looking_down = above.with_rotation(Quat::from_rotation_x(-90f32.to_radians()));
    ctx.world.spawn((looking_down, Camera::orthographic(26.0), map.clone()));

    // A tone that falls in pitch, mixed with noise, and fading out.
    let mut sound = |seconds: f32, hertz: f32, noise: f32| {
        let count = (seconds * 16_000.0) as u32;
        let samples = (0..count).map(|index| index as f32 / count as f32).map(|share| {
            let tone = (hertz * seconds * share * (1.0 - share / 2.0)).fract() - 0.5;
            (tone * (1.0 - noise) + ctx.random.range(-0.5..0.5) * noise) * (1.0 - share).powi(2)
        });
        Sound::from_samples(16_000, samples)
    };
    let (zap, thud, boom) =
        (sound(0.2, 900.0, 0.0)?, sound(0.15, 160.0, 0.4)?, sound(0.9, 70.0, 0.7)?);
    Ok(Game { screen: Screen::Title, players, goal: 3.0, map: map.texture, zap, thud, boom })
}

fn build_level(ctx: &mut Context) -> Result {
    let [zenith, horizon] = [0x28407c, 0xf0b890].map(Color::hex);
    ctx.environment.sky = Some(Sky::new(zenith, horizon, horizon));
    ctx.environment.ambient = Color::rgb(0.3, 0.3, 0.42);
    ctx.world.spawn((Transform::IDENTITY, Sun::shining(vec3(-1.0, -1.2, 0.4)).with_shadows(true)));

    let tiles = [190, 160, 160, 190].map(|grey| [grey, grey, grey + 10, 255]);
    let floor = Material::default().with_texture(Texture::new(2, 2, tiles.as_flattened())?);
    let floor = floor.with_filter(Filter::Pixelated).with_uv_scale(Vec2::splat(6.5));
    let mut block = |center: Vec3, size: Vec3, material: Material| {
        let place = Transform::from_position(center).with_scale(size);
        ctx.world.spawn((place, Mesh::cube(), material, Collider::cube()));
    };
    let [wall, cover] = [0x6a6f88, 0xb07858].map(|it| Material::new(Color::hex(it)));
    block(Vec3::NEG_Y / 2.0, vec3(26.0, 1.0, 26.0), floor);
    for side in [-1.0, 1.0] {
        block(vec3(13.0 * side, 1.0, 0.0), vec3(1.0, 2.0, 27.0), wall.clone());
        block(vec3(0.0, 1.0, 13.0 * side), vec3(27.0, 2.0, 1.0), wall.clone());
        block(vec3(4.0, 0.0, 4.0) * side + Vec3::Y * 1.5, vec3(2.0, 3.0, 2.0), cover.clone());
        for step in 1..=5 {
            let center = vec3(-7.0, 0.0, 8.0 - step as f32) * side + Vec3::Y * step as f32 / 8.0;
            block(center, vec3(4.0, step as f32 / 4.0, 1.0), cover.clone());
        }
    }
    for corner in [vec2(11.5, 11.5), vec2(-11.5, 11.5), vec2(11.5, -11.5), vec2(-11.5, -11.5)] {
        let flames =
            Emitter::new(60.0).with_radius(0.3).with_velocity(Vec3::Y * 2.0).with_spread(0.5);
        let colors = [Color::rgb(2.0, 1.0, 0.2), Color::rgba(1.0, 0.1, 0.0, 0.0)];
        let flames = flames.with_sizes([0.9, 0.3]).with_colors(colors).with_additive(true);
        ctx.world.spawn((Transform::at(corner.x, 0.3, corner.y), flames));
    }
    Ok(())
}

fn spawn_player(ctx: &mut Context, robot: &Model, number: usize) -> Result<Player> {
    let color = Color::hex(COLORS[number]);
    let shape = Collider::capsule(0.45, 1.8).with_offset(Vec3::Y * 0.9);
    let body = ctx.world.spawn((
        Transform::IDENTITY,
        shape,
        Character::default(),
        Smooth::default(),
        TreeTint::new(color),
    ));
    robot.spawn(&mut ctx.world, body)?;
    let dot = Transform::at(0.0, 5.0, 0.0).with_scale(Vec3::splat(1.6));
    let glow = Material::default().with_unlit(true);
    ctx.world.spawn((dot, Parent(body), Mesh::sphere(), glow, Layers::only(MAP), NoShadowCasting));

    let camera = ctx.world.spawn((
        Camera::default().with_layers(Layers::ALL.without(MAP)),
        Viewport::new(number as f32 / 2.0, 0.0, 0.5, 1.0),
    ));
    let fall = Slide::default();
    let mut player = Player {
        body,
        camera,
        health: HEALTH,
        score: 0,
        pad: None,
        fall,
        reload: 0.0,
        flash: 0.0,
        down: 0.0,
    };
    respawn(&mut ctx.world, &mut player, number)?;
    Ok(player)
}

/// Puts a player at the start, unhurt and facing the other one.
fn respawn(world: &mut World, player: &mut Player, number: usize) -> Result {
    player.health = HEALTH;
    player.fall = Slide::default();
    player.reload = 0.0;
    player.flash = 0.0;
    let start = Transform::from_position(STARTS[number]);
    // The robot's front is +Z, and a camera's is -Z.
    world.insert_one(player.body, start.with_yaw_pitch_roll(HEADINGS[number] + PI, 0.0, 0.0))?;
    let view = start.with_yaw_pitch_roll(HEADINGS[number], -0.32, 0.0);
    let follow = FollowControl::new(player.body, 3.8).with_offset(Vec3::Y * 2.2);
    world.insert(player.camera, (view, follow))?;
    // A player who is still standing is not hidden, which is no fault.
    let _ = world.remove_one::<Hidden>(player.body);
    Ok(())
}

fn start_match(ctx: &mut Context<Game>) -> Result {
    ctx.state.screen = Screen::Playing;
    for effect in Vec::from_iter(ctx.world.query_mut::<Entity>().with::<&Effect>()) {
        ctx.world.despawn(effect)?;
    }
    for (number, player) in ctx.state.players.iter_mut().enumerate() {
        player.score = 0;
        respawn(&mut ctx.world, player, number)?;
    }
    Ok(())
}

/// One fixed step of one player.
fn act(ctx: &mut Context<Game>, number: usize) -> Result {
    let seconds = ctx.time.delta();
    let actions = &ACTIONS[number];
    let player = &mut ctx.state.players[number];
    for timer in [&mut player.reload, &mut player.flash, &mut player.down] {
        *timer -= seconds;
    }
    let body = player.body;
    ctx.world.get::<&mut TreeTint>(body)?.flash =
        Color::WHITE.with_alpha(player.flash.max(0.0) * 4.0);
    if player.health == 0 {
        return if player.down <= 0.0 { respawn(&mut ctx.world, player, number) } else { Ok(()) };
    }

    let push = ctx.input.stick(actions.right, actions.forward);
    let jumps = ctx.input.pressed(actions.jump) && player.fall.ground.is_some();
    let rise = if jumps { 8.0 } else { player.fall.velocity.y - 24.0 * seconds };
    let fires = ctx.input.held(actions.fire) && player.reload <= 0.0;
    if fires {
        player.reload = 0.35;
    }
    let camera = player.camera;
    let [ahead, run] = [Vec2::Y, push * 6.0].map(|push| ctx.camera_relative(camera, push));
    ctx.state.players[number].fall = ctx.move_and_slide(body, run.with_y(rise))?;

    let (place, animation) =
        ctx.world.query_one_mut::<(&mut Transform, &mut AnimationPlayer)>(body)?;
    // From the stairs a jump is higher than the walls.
    place.position.x = place.position.x.clamp(-REACH, REACH);
    place.position.z = place.position.z.clamp(-REACH, REACH);
    // The robot's front is +Z. It walks on the spot at no speed at all.
    place.look_at(place.position - ahead);
    animation.cross_fade("walk", 0.2)?;
    animation.speed = push.length() * 1.8;
    if fires {
        let muzzle = Transform::from_position(place.position + Vec3::Y * 1.2 + ahead * 0.6);
        let color = Color::hex(COLORS[number]);
        let trail = Emitter::new(240.0).with_lifetime(0.1..0.3).with_sizes([0.5, 0.1]);
        let mut trail =
            trail.with_colors([Color::WHITE, color, color.with_alpha(0.0)]).with_additive(true);
        trail.despawn = true;
        ctx.world.spawn((
            muzzle,
            trail,
            Effect,
            Bolt { owner: number, velocity: ahead * 24.0, seconds_left: 2.0 },
        ));
        ctx.audio.play(&ctx.state.zap);
    }
    Ok(())
}

fn move_bolts(ctx: &mut Context<Game>) -> Result {
    let seconds = ctx.time.delta();
    for entity in Vec::from_iter(ctx.world.query_mut::<Entity>().with::<&Bolt>()) {
        let (place, bolt) = ctx.world.query_one_mut::<(&mut Transform, &mut Bolt)>(entity)?;
        let path =
            Ray::new(place.position, bolt.velocity).with_range(bolt.velocity.length() * seconds);
        place.position += bolt.velocity * seconds;
        bolt.seconds_left -= seconds;
        let (owner, is_spent) = (bolt.owner, bolt.seconds_left <= 0.0);
        let hit = ctx.cast_ray_among::<cubelet::hecs::Without<&Collider, &Hidden>>(path);
        if hit.is_some() || is_spent {
            // The trail fades, and then its emitter despawns the entity.
            ctx.world.remove_one::<Bolt>(entity)?;
            ctx.world.get::<&mut Emitter>(entity)?.rate = 0.0;
        }
        let Some(hit) = hit else { continue };
        explode(&mut ctx.world, &mut ctx.random, hit.point, 1.0);
        if hit.entity == ctx.state.players[1 - owner].body {
            hurt(ctx, 1 - owner, hit.point)?;
        }
    }
    Ok(())
}

fn hurt(ctx: &mut Context<Game>, number: usize, point: Vec3) -> Result {
    let Context { state: game, world, audio, input, random, .. } = ctx;
    let player = &mut game.players[number];
    (player.health, player.flash, player.down) = (player.health.saturating_sub(1), 0.25, 1.5);
    if let Some(pad) = player.pad {
        input.rumble(Rumble::new(0.7, 0.2).on_pad(pad));
    }
    audio.play(if player.health > 0 { &game.thud } else { &game.boom });
    if player.health == 0 {
        world.insert_one(player.body, Hidden)?;
        explode(world, random, point, 3.0);
        game.players[1 - number].score += 1;
    }
    Ok(())
}

/// Ends the match. It comes after all of a step's hits, since both players can fall at once.
fn judge(ctx: &mut Context<Game>) -> Result {
    let game = &mut ctx.state;
    let [amber, azure] = game.players.each_ref().map(|player| player.score);
    if (amber.max(azure) as f32) < game.goal {
        return Ok(());
    }
    game.screen = match amber.cmp(&azure) {
        Ordering::Greater => Screen::Won(0),
        Ordering::Less => Screen::Won(1),
        Ordering::Equal => Screen::Draw,
    };
    // Bolts that are still flying would hang in the air.
    for bolt in ctx.world.query_mut::<Entity>().with::<&Bolt>() {
        ctx.commands.despawn(bolt);
    }
    if let Screen::Won(winner) = game.screen {
        let animation =
            ctx.world.query_one_mut::<&mut AnimationPlayer>(game.players[winner].body)?;
        animation.speed = 1.0;
        animation.cross_fade("wave", 0.3)?;
    }
    Ok(())
}

fn explode(world: &mut World, random: &mut Random, point: Vec3, size: f32) {
    let fire = Emitter::burst(20 * size as u32)
        .with_velocity(Vec3::Y)
        .with_spread(3.0 * size)
        .with_drag(4.0);
    let colors = [
        Color::rgb(4.0, 2.5, 0.8),
        Color::rgb(1.2, 0.25, 0.03),
        Color::rgba(0.05, 0.05, 0.05, 0.0),
    ];
    let fire = fire
        .with_lifetime(0.2 * size..0.4 * size)
        .with_sizes([0.3 * size, 0.6 * size])
        .with_colors(colors);
    let sparks = Emitter::burst(40 * size as u32)
        .with_velocity(Vec3::Y * 3.0)
        .with_spread(7.0)
        .with_additive(true);
    let sparks =
        sparks.with_gravity(Vec3::Y * -12.0).with_colors([colors[0], colors[1].with_alpha(0.0)]);
    for emitter in [fire, sparks] {
        world.spawn((Transform::from_position(point), emitter.with_seed(random.bits()), Effect));
    }
}

fn show_menu(ctx: &mut Context<Game>) -> Result {
    match ctx.state.screen {
        // The result is no menu, because a menu's first button is pressed by the keys that jump.
        Screen::Playing | Screen::Won(_) | Screen::Draw if !ctx.input.pressed("pause") => {
            return Ok(());
        }
        Screen::Playing | Screen::Paused => {
            ctx.ui.menu("Paused").closed_by("pause");
            let resumes = ctx.ui.button("Resume") || ctx.ui.back();
            ctx.state.screen = if resumes { Screen::Playing } else { Screen::Paused };
        }
        Screen::Title | Screen::Won(_) | Screen::Draw => {
            ctx.state.screen = Screen::Title;
            ctx.ui.menu("Arena");
        }
    }
    if ctx.ui.button("New match") {
        start_match(ctx)?;
    }
    ctx.ui.slider("Winning score", &mut ctx.state.goal, 1.0..=9.0, 1.0);
    let mut volume = ctx.audio.master_volume();
    ctx.ui.slider("Volume", &mut volume, 0.0..=1.0, 0.1);
    ctx.audio.set_master_volume(volume);
    ctx.ui.checkbox("Fullscreen", &mut ctx.window.fullscreen);
    if ctx.ui.button("Quit") {
        ctx.quit();
    }
    ctx.time.paused = ctx.state.screen == Screen::Paused;
    Ok(())
}

fn show_hud(ctx: &mut Context<Game>) {
    let (height, shade) = (ctx.size().1, Color::BLACK.with_alpha(0.6));
    let Context { hud, state, input, .. } = ctx;
    hud.set_scale(height as f32 / 720.0);
    hud.rect(Vec2::ZERO, vec2(4.0, 720.0), Color::BLACK).anchor(Anchor::Top);
    let map = hud.sprite(vec2(0.0, 8.0), Vec2::splat(136.0), &state.map);
    map.anchor(Anchor::Top).rounded(12.0).outline(4.0, Color::BLACK);
    for (number, player) in state.players.iter().enumerate() {
        let (corner, inward) = [(Anchor::TopLeft, 1.0), (Anchor::TopRight, -1.0)][number];
        let (color, at) = (Color::hex(COLORS[number]), |x: f32, y| vec2(x * inward, y));
        let label = format_args!("{}  {}", NAMES[number], player.score);
        hud.text(at(16.0, 16.0), label).size(28.0).color(color).background(shade).anchor(corner);
        for point in 0..HEALTH {
            let color = if point < player.health { color } else { shade };
            hud.rect(at(16.0 + 44.0 * point as f32, 62.0), vec2(38.0, 12.0), color).anchor(corner);
        }
        let help = if player.pad.is_some() { PAD_HELP } else { KEYBOARD_HELP[number] };
        let below = [Anchor::BottomLeft, Anchor::BottomRight][number];
        let width = hud.size().x / 2.0 - 32.0;
        hud.text(at(16.0, -16.0), help).size(20.0).wrap(width).background(shade).anchor(below);
    }

    let result = match state.screen {
        Screen::Won(number) => format!("{} wins", NAMES[number]),
        Screen::Draw => "A draw".into(),
        _ => return,
    };
    hud.text(Vec2::ZERO, result).size(64.0).background(shade).anchor(Anchor::Center);
    let hint = format_args!("{} for the menu", input.hint("pause"));
    hud.text(vec2(0.0, 84.0), hint).size(24.0).background(shade).anchor(Anchor::Center);
}
