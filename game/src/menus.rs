//! The title, the pause menu, and the settings behind both.

use cubelet::prelude::*;

use crate::preferences::{MOST_CUBES, Quality};
use crate::round::{self, Round};
use crate::{controls, sounds};

const CUBE_COUNTS: [u32; 6] = [2_000, 20_000, 50_000, 100_000, 300_000, MOST_CUBES];
const QUALITIES: [Quality; 3] = [Quality::Fast, Quality::Smooth, Quality::Best];

#[derive(Clone, Copy)]
enum Page {
    /// The title before a round, and the pause menu in one.
    Front,
    Settings,
    Controls,
}

/// Makes the game start on its title, and pause into a menu.
pub fn add(app: &mut App<Round>) {
    app.state.has_begun = false;
    let theme = &mut app.ui.theme;
    theme.widget = Color::hex(0x272248);
    theme.backdrop = Color::BLACK.with_alpha(0.4);
    theme.move_sound = Some(AudioSource::new(&sounds::TICK).with_volume(0.5));
    theme.press_sound = Some(AudioSource::new(&sounds::PRESS));

    let mut page = Page::Front;
    app.add_system(Stage::Update, move |ctx| {
        if ctx.time.paused || !ctx.state.has_begun {
            let next = match page {
                Page::Front => front(ctx),
                Page::Settings => settings(ctx),
                Page::Controls => controls(ctx),
            };
            page = next.unwrap_or(page);
        }
    });
}

fn front(ctx: &mut Context<Round>) -> Option<Page> {
    let starts = if ctx.state.has_begun {
        ctx.ui.menu("Paused").width(340.0).closed_by("pause");
        ctx.time.paused = !(ctx.ui.button("Resume") || ctx.ui.back());
        ctx.ui.button("Restart")
    } else {
        ctx.ui.menu("C U B E L E T").width(340.0).anchor(Anchor::Right);
        match ctx.state.preferences.best_score {
            0 => ctx.ui.label("Find the golden cubes."),
            best => ctx.ui.label(format_args!("Find the golden cubes. Best: {best}")),
        }
        ctx.ui.button("Play")
    };
    let (settings, controls) = (ctx.ui.button("Settings"), ctx.ui.button("Controls"));
    if ctx.ui.button("Quit") {
        ctx.quit();
    }
    if starts {
        round::start_again(ctx);
    }
    settings.then_some(Page::Settings).or(controls.then_some(Page::Controls))
}

fn settings(ctx: &mut Context<Round>) -> Option<Page> {
    let Context { ui, state, .. } = ctx;
    let preferences = &mut state.preferences;
    ui.menu("Settings").closed_by("pause");
    ui.slider("Music", &mut preferences.music, 0.0..=100.0, 5.0);
    ui.slider("Effects", &mut preferences.effects, 0.0..=100.0, 5.0);
    ui.slider("Look speed", &mut preferences.look_speed, 0.2..=3.0, 0.1);
    let mut quality = preferences.quality as usize;
    ui.choice("Quality", &mut quality, &["Fast", "Smooth", "Best"]);
    preferences.quality = QUALITIES[quality];
    choose_cubes(ctx);
    ctx.ui.checkbox("Fullscreen", &mut ctx.window.fullscreen);
    ctx.ui.checkbox("Statistics", &mut ctx.show_statistics);
    (ctx.ui.button("Back") || ctx.ui.back()).then_some(Page::Front)
}

/// The field behind the title changes at once. A round that has begun keeps its own.
fn choose_cubes(ctx: &mut Context<Round>) {
    let round = &mut ctx.state;
    // `--cubes` can give a number that is not among the usual ones.
    let mut counts = CUBE_COUNTS.to_vec();
    let mut index = counts.binary_search(&round.next_cubes).unwrap_or_else(|index| {
        counts.insert(index, round.next_cubes);
        index
    });
    let label = if round.has_begun { "Cubes next round" } else { "Cubes" };
    if ctx.ui.choice(label, &mut index, &counts) {
        round.next_cubes = counts[index];
        round.preferences.cubes = counts[index];
        if !round.has_begun {
            round::start_again(ctx);
            ctx.state.has_begun = false;
        }
    }
}

fn controls(ctx: &mut Context<Round>) -> Option<Page> {
    ctx.ui.menu("Controls").closed_by("pause");
    if ctx.ui.bindings(&mut ctx.input, &controls::LABELS) {
        ctx.state.preferences.note_bindings(&ctx.input);
    }
    (ctx.ui.button("Back") || ctx.ui.back()).then_some(Page::Front)
}
