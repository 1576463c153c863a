//! The rules: find every golden cube before the clock runs out.

use cubelet::prelude::*;

use crate::field::{self, Golden};
use crate::flight::{self, Flight};
use crate::preferences::{self, Preferences};
use crate::{controls, hud, shooting, sounds};

pub const SECONDS: f32 = 45.0;
/// With fewer seconds left than this, the clock turns red and ticks.
pub const URGENT: f32 = 10.0;
const POINTS_FOR_GOLD: u32 = 100;
const POINTS_FOR_A_SPARE_SECOND: f32 = 20.0;
const REACH: f32 = 2.0;

/// One attempt at the course.
pub struct Round {
    pub cubes: u32,
    /// How many cubes the next round has.
    pub next_cubes: u32,
    pub preferences: Preferences,
    /// Behind the title, the field turns and the clock waits.
    pub has_begun: bool,
    pub player: Entity,
    pub flight: Flight,
    pub score: u32,
    /// Whether it has ended with a better score than any before.
    pub is_record: bool,
    pub found: u32,
    pub golden: u32,
    pub seconds_left: f32,
    /// Seconds until the next shot.
    pub reload: f32,
}

impl Round {
    fn new(cubes: u32, preferences: Preferences) -> Self {
        Self {
            cubes,
            next_cubes: cubes,
            preferences,
            has_begun: true,
            player: Entity::DANGLING,
            flight: Flight::default(),
            score: 0,
            is_record: false,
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

pub fn app(options: Options, cubes: u32, preferences: Preferences) -> Result<App<Round>> {
    let mut app = App::with_options(Round::new(cubes, preferences.clone()), options)?;
    controls::bind(&mut app.input);
    preferences.apply_bindings(&mut app.input);
    app.show_statistics = preferences.statistics;
    app.hud.set_font(Font::proportional());
    app.ui.theme.panel = Color::hex(0x120f28);
    app.ui.theme.accent = Color::hex(field::GOLD);
    start(&mut app);
    let music = AudioSource::new(&sounds::MUSIC).with_group("music");
    app.audio.play(music.with_looping(true).with_fade_in(1.0));
    app.add_system(Stage::Input, flight::follow_up)
        .add_system(Stage::Input, restart)
        .add_system(Stage::FixedUpdate, count_down)
        .add_system(Stage::FixedUpdate, shooting::shoot)
        .add_system(Stage::Update, collect)
        .add_system(Stage::Update, note_best_score)
        .add_system(Stage::Update, controls::for_fingers)
        .add_system(Stage::Render, preferences::apply)
        .add_system(Stage::Render, flight::widen_view)
        .add_system(Stage::Render, flight::draw_streaks)
        .add_system(Stage::Render, hud::draw);
    Ok(app)
}

fn start(ctx: &mut Context<Round>) {
    let Context { world, state, environment, random, .. } = ctx;
    let camera = field::spawn(world, environment, state.cubes, random);
    let body = Collider::sphere(REACH).sensor();
    // The sun turns with the player, so that no part of the ring is seen against the light.
    let sun = Sun::shining(vec3(-0.6, -0.7, -0.4)).with_light(Color::hex(0xffe8cc), 1.1);
    let control = FlyControl::new(flight::SPEED);
    state.player = world.spawn((Transform::IDENTITY, camera, control, body, sun));
}

fn restart(ctx: &mut Context<Round>) {
    if ctx.input.pressed("restart") {
        start_again(ctx);
    }
}

pub fn start_again(ctx: &mut Context<Round>) {
    ctx.world.clear();
    ctx.state = Round::new(ctx.state.next_cubes, ctx.state.preferences.clone());
    ctx.random = Random::new(ctx.options().seed);
    start(ctx);
    ctx.time.paused = false;
}

fn note_best_score(ctx: &mut Context<Round>) {
    let round = &mut ctx.state;
    if round.is_over() && round.score > round.preferences.best_score {
        round.preferences.best_score = round.score;
        round.is_record = true;
    }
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
