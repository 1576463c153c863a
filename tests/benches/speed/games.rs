//! Whole games, as they are played.

#[expect(dead_code, reason = "the example's `main` is not called")]
#[path = "../../../engine/examples/voxels.rs"]
mod voxels;

#[expect(dead_code, reason = "the example's `main` is not called")]
#[path = "../../../engine/examples/arena.rs"]
mod arena;

#[cfg(feature = "navigation")]
#[expect(dead_code, reason = "the example's `main` is not called")]
#[path = "../../../engine/examples/dungeon.rs"]
mod dungeon;

use cubelet::Result;
use cubelet::prelude::*;

use crate::options::Settings;
#[cfg(feature = "navigation")]
use crate::scene::FRAME_TIME;
use crate::timing::Record;

pub struct Game {
    pub name: &'static str,
    pub about: &'static str,
    pub play: fn(&Settings, &mut Record) -> Result,
}

pub const ALL: &[Game] = &[
    #[cfg(feature = "navigation")]
    Game {
        name: "dungeon",
        about: "the example, with the knight running and the camera turning",
        play: |settings, record| {
            let mut app = dungeon::dungeon(settings.options((1280, 720)))?;
            while app.state.screen != dungeon::Screen::Playing {
                app.step(FRAME_TIME)?;
            }
            app.input.set(PadAxis::LeftY, 1.0);
            app.input.set(PadAxis::RightX, 0.4);
            record.run(app, settings.frames)
        },
    },
    Game {
        name: "voxel-sandbox",
        about: "the example, on a walk under a moving sun",
        play: |settings, record| {
            // In a window it would load and save a player's world.
            let mut options = settings.options((1280, 720));
            options.headless = true;
            let mut app = voxels::voxels(options)?;
            app.input.set(PadAxis::LeftY, 1.0);
            record.run(app, settings.frames)
        },
    },
    Game {
        name: "arena",
        about: "the example, with both players running and firing",
        play: |settings, record| {
            let mut app = arena::arena(settings.options((1280, 720)))?;
            app.state.screen = arena::Screen::Playing;
            for (pad, axis) in [0, 1]
                .into_iter()
                .flat_map(|pad| [(pad, PadAxis::LeftY), (pad, PadAxis::RightTrigger)])
            {
                app.input.send(InputEvent::PadAxis(pad, axis, 1.0));
            }
            record.run(app, settings.frames)
        },
    },
];
