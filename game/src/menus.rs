//! The title, the pause menu, and the settings behind both.

use cubelet::prelude::*;

use crate::field::GOLD;
use crate::round::{self, Round};
use crate::{controls, sounds};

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
    (theme.panel, theme.widget) = (Color::hex(0x120f28), Color::hex(0x272248));
    (theme.accent, theme.backdrop) = (Color::hex(GOLD), Color::BLACK.with_alpha(0.4));
    theme.move_sound = Some(AudioSource::new(&sounds::TICK).with_volume(0.5));
    theme.press_sound = Some(AudioSource::new(&sounds::PRESS));

    let (mut page, mut look_speed) = (Page::Front, 1.0);
    app.add_system(Stage::Update, move |ctx| -> Result {
        if ctx.time.paused || !ctx.state.has_begun {
            let next = match page {
                Page::Front => front(ctx),
                Page::Settings => settings(ctx, &mut look_speed),
                Page::Controls => controls(ctx),
            };
            page = next.unwrap_or(page);
        }
        let turn_speed = look_speed * FlyControl::default().turn_speed;
        ctx.world.get::<&mut FlyControl>(ctx.state.player)?.turn_speed = turn_speed;
        Ok(())
    });
}

fn front(ctx: &mut Context<Round>) -> Option<Page> {
    let starts = if ctx.state.has_begun {
        ctx.ui.menu("Paused").width(340.0).closed_by("pause");
        ctx.time.paused = !(ctx.ui.button("Resume") || ctx.ui.back());
        ctx.ui.button("Restart")
    } else {
        ctx.ui.menu("C U B E L E T").width(340.0).anchor(Anchor::Right);
        ctx.ui.label("Find the golden cubes.");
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

fn settings(ctx: &mut Context<Round>, look_speed: &mut f32) -> Option<Page> {
    let Context { ui, audio, window, settings, show_statistics, .. } = ctx;
    ui.menu("Settings").closed_by("pause");
    for (label, group) in [("Music", "music"), ("Effects", "effects")] {
        let mut percent = audio.group_volume(group) * 100.0;
        if ui.slider(label, &mut percent, 0.0..=100.0, 5.0) {
            audio.set_group_volume(group, percent / 100.0);
        }
    }
    ui.slider("Look speed", look_speed, 0.2..=3.0, 0.1);
    let mut edges = usize::from(settings.samples == Some(4));
    ui.choice("Edges", &mut edges, &["Sharp", "Smooth"]);
    settings.samples = Some([1, 4][edges]);
    ui.checkbox("Fullscreen", &mut window.fullscreen);
    ui.checkbox("Statistics", show_statistics);
    (ui.button("Back") || ui.back()).then_some(Page::Front)
}

fn controls(ctx: &mut Context<Round>) -> Option<Page> {
    ctx.ui.menu("Controls").closed_by("pause");
    ctx.ui.bindings(&mut ctx.input, &controls::LABELS);
    (ctx.ui.button("Back") || ctx.ui.back()).then_some(Page::Front)
}
