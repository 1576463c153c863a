//! The rules: find every golden cube before the clock runs out.

use cubelet::prelude::*;

use crate::field::{self, Golden};
use crate::{hud, shooting, sounds};

const SECONDS: f32 = 45.0;
/// With fewer seconds left than this, the clock turns red and ticks.
pub const URGENT: f32 = 10.0;
const POINTS_FOR_GOLD: u32 = 100;
const POINTS_FOR_A_SPARE_SECOND: f32 = 20.0;
const FLY_SPEED: f32 = 14.0;
const REACH: f32 = 2.0;

/// One attempt at the course.
pub struct Round {
    cubes: u32,
    /// Behind the title, the field turns and the clock waits.
    pub has_begun: bool,
    pub player: Entity,
    pub score: u32,
    pub found: u32,
    pub golden: u32,
    pub seconds_left: f32,
    /// Seconds until the next shot.
    pub reload: f32,
}

impl Round {
    fn new(cubes: u32) -> Self {
        Self {
            cubes,
            has_begun: true,
            player: Entity::DANGLING,
            score: 0,
            found: 0,
            golden: field::golden_among(cubes),
            seconds_left: SECONDS,
            reload: 0.0,
        }
    }

    pub fn is_won(&self) -> bool {
        self.found == self.golden
    }

    /// One can still fly and shoot afterwards, but the score stands.
    pub fn is_over(&self) -> bool {
        self.is_won() || self.seconds_left == 0.0
    }
}

pub fn app(options: Options, cubes: u32) -> Result<App<Round>> {
    let mut app = App::with_options(Round::new(cubes), options)?;
    start(&mut app);
    let music = AudioSource::new(&sounds::MUSIC).with_group("music");
    app.audio.play(music.with_looping(true).with_fade_in(1.0));
    app.add_system(Stage::Input, restart)
        .add_system(Stage::Update, hold_still_in_a_pause)
        .add_system(Stage::FixedUpdate, count_down)
        .add_system(Stage::FixedUpdate, shooting::shoot)
        .add_system(Stage::Update, collect)
        .add_system(Stage::Render, hud::draw);
    Ok(app)
}

fn start(ctx: &mut Context<Round>) {
    let Context { world, state, environment, random, .. } = ctx;
    let camera = field::spawn(world, environment, state.cubes, random);
    let body = Collider::sphere(REACH).sensor();
    state.player = world.spawn((Transform::IDENTITY, camera, FlyControl::new(FLY_SPEED), body));
}

fn restart(ctx: &mut Context<Round>) {
    if ctx.input.pressed("restart") {
        start_again(ctx);
    }
}

pub fn start_again(ctx: &mut Context<Round>) {
    ctx.world.clear();
    ctx.state = Round::new(ctx.state.cubes);
    ctx.random = Random::new(ctx.options().seed);
    start(ctx);
    ctx.time.paused = false;
}

/// The engine lets a camera fly through a pause, which here would be cheating.
fn hold_still_in_a_pause(ctx: &mut Context<Round>) -> Result {
    let speed = if ctx.time.paused { 0.0 } else { FLY_SPEED };
    ctx.world.get::<&mut FlyControl>(ctx.state.player)?.speed = speed;
    Ok(())
}

fn count_down(ctx: &mut Context<Round>) {
    let round = &mut ctx.state;
    if !round.has_begun || round.is_over() {
        return;
    }
    let before = round.seconds_left;
    round.seconds_left = (before - ctx.time.delta()).max(0.0);
    if round.is_over() {
        ctx.audio.play(&*sounds::LOST);
    } else if round.seconds_left <= URGENT && round.seconds_left.ceil() < before.ceil() {
        ctx.audio.play(&*sounds::TICK);
    }
}

fn collect(ctx: &mut Context<Round>) {
    let touched = ctx.collisions().iter().filter_map(|event| event.began_with(ctx.state.player));
    for gold in Vec::from_iter(touched) {
        if ctx.state.is_over() || !ctx.world.satisfies::<&Golden>(gold) {
            continue;
        }
        shooting::shatter(ctx, gold);
        ctx.input.rumble(Rumble::new(0.9, 0.3));
        // The chime climbs an octave over the course.
        let pitch = 1.0 + ctx.state.found as f32 / ctx.state.golden as f32;
        ctx.audio.play(AudioSource::new(&sounds::GOLD).with_pitch(pitch));
        ctx.state.found += 1;
        ctx.state.score += POINTS_FOR_GOLD;
        if ctx.state.is_won() {
            ctx.audio.play(&*sounds::WON);
            ctx.state.score += (ctx.state.seconds_left * POINTS_FOR_A_SPARE_SECOND) as u32;
        }
    }
}
