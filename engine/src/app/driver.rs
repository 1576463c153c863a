//! The order of one frame, for an app with any state.
//!
//! [`App`](crate::App) is generic over the game's state, and so is compiled in every build of every game.
//! It is a thin shell around what is here, which is compiled once.

use std::ops::{Deref, DerefMut};

use glam::UVec2;

use super::context::AnyContext;
#[cfg(feature = "inspector")]
use super::inspector::Inspector;
use super::opaque::Opaque;
use super::options::Options;
use super::schedule::{Game, Schedule, Stage};
use super::{built_in, cameras, drawing, time};
#[cfg(feature = "inspector")]
use crate::assets::Editor;
use crate::clock::Instant;
use crate::error::Result;
use crate::frame::Frame;
use crate::render::FrameData;
use crate::workers::trace::SpanKind;

/// What an app has besides its context and the game's own code.
pub(crate) struct Driver {
    pub(super) schedule: Schedule,
    pub(super) frame: Frame,
    /// Whether anything but `draw_data` has drawn it.
    has_own_frame: bool,
    #[cfg(feature = "inspector")]
    pub(super) inspector: Option<Box<Inspector>>,
    /// A replay needs it too, for the edits that the inspector has made.
    #[cfg(feature = "inspector")]
    pub(super) editor: Editor,
}

impl Driver {
    #[cfg_attr(
        not(feature = "inspector"),
        expect(unused_variables, reason = "only the inspector is optional")
    )]
    pub(super) fn new(options: &Options) -> Opaque<Self> {
        Opaque::new(Self {
            schedule: built_in::schedule(),
            frame: Frame::default(),
            has_own_frame: false,
            #[cfg(feature = "inspector")]
            inspector: options.inspect.then(|| Box::new(Inspector::new())),
            #[cfg(feature = "inspector")]
            editor: Editor::default(),
        })
    }

    /// With no `pixels`, it draws to its own frame.
    fn run_frame(
        &mut self,
        game: &mut dyn Game,
        seconds: f32,
        pixels: Option<&mut [u32]>,
    ) -> Result {
        time::check_length(seconds)?;
        let (width, height) = game.context().size();
        let pixels = pixels.unwrap_or_else(|| self.frame.resize(width, height));
        let mut run = |game: &mut dyn Game, pixels: &mut [u32]| {
            run_stages(game, &mut self.schedule, seconds, pixels)
        };
        #[cfg(feature = "inspector")]
        if let Some(inspector) = &mut self.inspector {
            if inspector.show_held_frame(game.context(), pixels) {
                return Ok(());
            }
            return as_frame(game, &mut |game| {
                // While it is open, it draws the frame itself, perhaps through its own camera.
                let for_game = if inspector.is_open() { &mut [] } else { &mut *pixels };
                inspector.survive(run(game, for_game))?;
                inspector.draw(game.context(), pixels);
                Ok(())
            });
        }
        as_frame(game, &mut |game| run(game, pixels))
    }
}

/// An app whose state may have any type. It derefs to its context.
pub(crate) trait AnyApp: 'static {
    fn parts(&self) -> (&Driver, &AnyContext);
    fn parts_mut(&mut self) -> (&mut Driver, &mut dyn Game);
    /// Makes every call of [`App::on_leave`](crate::App::on_leave).
    fn leave(&mut self) -> Vec<Result>;
    /// Makes the call of [`App::launch_then`](crate::App::launch_then), if that is still to be done.
    fn end(&mut self) -> Result;
}

/// [`App`](crate::App) has the documentation of those that it passes on.
impl dyn AnyApp {
    pub fn resize(&mut self, width: u32, height: u32) -> Result {
        Frame::check_size(width, height)?;
        self.size = (width, height);
        Ok(())
    }

    pub fn step(&mut self, seconds: f32) -> Result {
        let (driver, game) = self.parts_mut();
        driver.has_own_frame = true;
        driver.run_frame(game, seconds, None)
    }

    /// Runs one frame, and draws it to `pixels`, which are as many as the context's size says, or none.
    pub fn step_into(&mut self, seconds: f32, pixels: &mut [u32]) -> Result {
        let (driver, game) = self.parts_mut();
        driver.run_frame(game, seconds, Some(pixels))
    }

    pub fn draw(&mut self) {
        let (width, height) = self.size();
        let (driver, game) = self.parts_mut();
        driver.has_own_frame = true;
        drawing::draw_alone(game.context(), driver.frame.resize(width, height));
    }

    pub fn draw_data(&mut self, data: &mut FrameData) {
        let (driver, game) = self.parts_mut();
        drawing::draw_data(game.context(), data);
        if !driver.has_own_frame {
            driver.frame.resize(data.width(), data.height()).copy_from_slice(data.pixels());
        }
    }

    pub fn frame(&self) -> &Frame {
        &self.parts().0.frame
    }

    /// Makes a frame that was drawn elsewhere the one that `frame` gives.
    pub fn keep_frame(&mut self, pixels: &[u32]) {
        let (width, height) = self.size();
        let (driver, _) = self.parts_mut();
        driver.has_own_frame = true;
        driver.frame.resize(width, height).copy_from_slice(pixels);
    }

    /// Leaves the frames so far out of the statistics.
    pub fn reset_statistics(&mut self) {
        self.parts_mut().0.schedule.reset_times();
        self.statistics.reset();
    }
}

impl Deref for dyn AnyApp {
    type Target = AnyContext;

    fn deref(&self) -> &AnyContext {
        self.parts().1
    }
}

impl DerefMut for dyn AnyApp {
    fn deref_mut(&mut self) -> &mut AnyContext {
        self.parts_mut().1.context()
    }
}

/// Times the `work` of a frame, and ends the frame even if that fails.
fn as_frame(game: &mut dyn Game, work: &mut dyn FnMut(&mut dyn Game) -> Result) -> Result {
    let workers = game.context().workers.clone();
    let _span = workers.span(SpanKind::Frame, "frame");
    let start = Instant::now();
    let outcome = work(game);
    let context = game.context();
    context.end_frame();
    context.statistics.end_frame(start.elapsed());
    outcome
}

fn run_stages(
    game: &mut dyn Game,
    schedule: &mut Schedule,
    seconds: f32,
    pixels: &mut [u32],
) -> Result {
    let fixed_steps = begin_frame(game.context(), schedule, seconds);
    schedule.run(Stage::Input, game, pixels)?;
    for _ in 0..fixed_steps {
        game.context().begin_fixed_step();
        let outcome = schedule.run(Stage::FixedUpdate, game, pixels);
        game.context().end_fixed_step();
        outcome?;
    }
    schedule.run(Stage::Update, game, pixels)?;
    schedule.run(Stage::TransformUpdate, game, pixels)?;
    schedule.run(Stage::Render, game, pixels)
}

/// Returns how many fixed steps the frame has.
fn begin_frame(context: &mut AnyContext, schedule: &mut Schedule, seconds: f32) -> u32 {
    context.scenes.begin_frame();
    context.input.begin_frame();
    context.ui.begin_frame(&mut context.input, seconds);
    let size = UVec2::from(context.size);
    let cursor = context.input.free_cursor().filter(|_| !context.ui.has_cursor());
    let view_at = &|pixel| cameras::view_at(&context.world, size, pixel);
    context.hud.begin_frame(size.as_vec2(), cursor, view_at);
    schedule.begin_frame(&mut context.events);
    let fixed_steps = context.time.advance(seconds);
    if context.time.stands_still() {
        context.input.skip_steps();
    }
    if !context.time.has_steps() {
        schedule.skip(Stage::FixedUpdate, &mut context.events);
    }
    fixed_steps
}
