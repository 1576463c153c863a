//! A game as a whole, and the order of one frame.

use std::ops::{Deref, DerefMut};
use std::time::Duration;

use glam::UVec2;

use super::context::Context;
use super::options::Options;
use super::schedule::{Schedule, Stage, SystemResult};
use super::{built_in, cameras, drawing, time};
use crate::clock::Instant;
use crate::error::Result;
use crate::frame::Frame;
use crate::render::FrameData;
use crate::workers::trace::SpanKind;

/// A game: a world, its own state `S`, and the systems that change them.
///
/// It derefs to the [`Context`] that systems get, so `app.world` is the world.
/// [`App::launch`] opens a window, and [`App::step`] runs one frame without one.
///
/// ```
/// # use cubelet::prelude::*;
/// let mut app = App::with_state(0.0);
/// app.environment.background = Color::WHITE;
/// app.add_system(Stage::Update, |ctx| ctx.state += ctx.time.delta());
/// app.step(0.5)?;
/// assert_eq!(app.state, 0.5);
/// assert_eq!(app.frame().pixel(0, 0), 0xffffff);
/// # Ok::<(), cubelet::Error>(())
/// ```
pub struct App<S = ()> {
    context: Context<S>,
    pub(super) schedule: Schedule<S>,
    frame: Frame,
    /// Whether anything but [`App::draw_data`] has drawn it.
    has_own_frame: bool,
    pub(crate) on_leave: Vec<OnLeave<S>>,
    pub(crate) at_end: Option<AtEnd<S>>,
}

type OnLeave<S> = Box<dyn FnMut(&mut Context<S>) -> Result>;
type AtEnd<S> = Box<dyn FnOnce(&mut App<S>) -> Result>;

impl App {
    /// An empty game with the default [`Options`].
    ///
    /// # Panics
    /// If no thread can be started. [`App::with_options`] returns that as an error.
    pub fn new() -> Self {
        Self::with_state(())
    }
}

impl Default for App {
    fn default() -> Self {
        Self::new()
    }
}

impl<S: 'static> App<S> {
    /// Like [`App::new`], with state of the game's own that systems find in [`Context::state`].
    pub fn with_state(state: S) -> Self {
        Self::with_options(state, Options::default()).expect("the default options work")
    }

    /// Like [`App::with_state`], with other options, such as those of [`Options::from_args`].
    /// Fails if the size or the thread count is zero or past its [limit](crate::limits).
    pub fn with_options(state: S, options: Options) -> Result<Self> {
        Self::with_setup(options, |_| Ok(state))
    }

    /// Like [`App::with_options`], for a state that holds entities: `setup` spawns them, and
    /// returns the state.
    ///
    /// ```
    /// # use cubelet::prelude::*;
    /// struct Game {
    ///     player: Entity,
    /// }
    ///
    /// let app = App::with_setup(Options::default(), |ctx| {
    ///     Ok(Game { player: ctx.world.spawn((Transform::IDENTITY, Mesh::cube())) })
    /// })?;
    /// assert!(app.world.contains(app.state.player));
    /// # Ok::<(), cubelet::Error>(())
    /// ```
    pub fn with_setup(
        options: Options,
        setup: impl FnOnce(&mut Context) -> Result<S>,
    ) -> Result<Self> {
        let mut context = Context::new(options)?;
        let state = setup(&mut context)?;
        let context = context.replace_state(state);
        Ok(Self {
            context,
            schedule: built_in::schedule(),
            frame: Frame::default(),
            has_own_frame: false,
            on_leave: Vec::new(),
            at_end: None,
        })
    }

    /// Runs `system` in `stage`, after those added before it. It returns `()` or a [`Result`],
    /// whose error ends the frame and the run.
    pub fn add_system<R: SystemResult>(
        &mut self,
        stage: Stage,
        system: impl FnMut(&mut Context<S>) -> R + 'static,
    ) -> &mut Self {
        self.schedule.add(stage, system);
        self
    }

    /// Like [`App::add_system`], for a system that runs only when `condition` holds at its turn,
    /// such as on one screen of a game. It misses the [events](crate::Events) of the other turns.
    pub fn add_system_if<R: SystemResult>(
        &mut self,
        stage: Stage,
        condition: impl FnMut(&Context<S>) -> bool + 'static,
        system: impl FnMut(&mut Context<S>) -> R + 'static,
    ) -> &mut Self {
        self.schedule.add_if(stage, condition, system);
        self
    }

    /// Changes the size of the frames that [`App::step`] draws. In a window they follow the window.
    pub fn resize(&mut self, width: u32, height: u32) -> Result {
        Frame::check_size(width, height)?;
        self.context.size = (width, height);
        Ok(())
    }

    /// Runs one frame that lasts `seconds`, and draws it to [`App::frame`].
    pub fn step(&mut self, seconds: f32) -> Result {
        let (width, height) = self.size();
        self.has_own_frame = true;
        run_frame(&mut self.context, &mut self.schedule, seconds, self.frame.resize(width, height))
    }

    /// Like [`App::step`], but draws nothing, and leaves [`App::frame`] as it is.
    pub fn step_without_drawing(&mut self, seconds: f32) -> Result {
        self.step_into(seconds, &mut [])
    }

    /// Draws the world as it stands to [`App::frame`], with whatever has been added to the HUD and the
    /// gizmos since the last frame. No system runs, and no time passes.
    pub fn draw(&mut self) {
        let (width, height) = self.size();
        self.has_own_frame = true;
        drawing::draw_alone(&mut self.context, self.frame.resize(width, height));
    }

    /// Like [`App::draw`], but to `data`, which gets each pixel's depth, entity and normal too. It has no
    /// HUD, and is drawn at full size whatever the render scale. Using one again saves allocating.
    ///
    /// ```
    /// # use cubelet::{FrameData, prelude::*};
    /// let (mut app, mut data) = (App::new(), FrameData::default());
    /// app.world.spawn((Transform::IDENTITY, Camera::orthographic(2.0)));
    /// let cube = app.world.spawn((Transform::at(0.0, 0.0, -5.0), Mesh::cube()));
    /// app.draw_data(&mut data);
    /// assert_eq!((data.entity(640, 360), data.depth(640, 360)), (Some(cube), 4.5));
    /// ```
    pub fn draw_data(&mut self, data: &mut FrameData) {
        drawing::draw_data(&mut self.context, data);
        if !self.has_own_frame {
            self.frame.resize(data.width(), data.height()).copy_from_slice(data.pixels());
        }
    }

    /// The picture of the last [`App::step`] or [`App::draw`], or the last frame of [`App::run`]. Before
    /// any of them it is that of the last [`App::draw_data`], or else empty.
    pub fn frame(&self) -> &Frame {
        &self.frame
    }

    /// The stage, name and time of each system in the last frame, in running order.
    pub fn system_times(&self) -> impl Iterator<Item = (Stage, &'static str, Duration)> {
        self.schedule.systems().map(|system| (system.stage, system.name, system.time.last))
    }

    /// The name and time of each stage of the pipeline in the last frame, in order.
    pub fn pipeline_times(&self) -> impl Iterator<Item = (&'static str, Duration)> {
        self.statistics.pipeline.iter().map(|(name, time)| (*name, time.last))
    }

    /// Runs one frame, and draws it to `pixels`, which are [`Context::size`] large.
    pub(crate) fn step_into(&mut self, seconds: f32, pixels: &mut [u32]) -> Result {
        run_frame(&mut self.context, &mut self.schedule, seconds, pixels)
    }

    /// Makes a frame that was drawn elsewhere the one that [`App::frame`] gives.
    pub(crate) fn keep_frame(&mut self, pixels: &[u32]) {
        let (width, height) = self.size();
        self.has_own_frame = true;
        self.frame.resize(width, height).copy_from_slice(pixels);
    }
}

fn run_frame<S: 'static>(
    context: &mut Context<S>,
    schedule: &mut Schedule<S>,
    seconds: f32,
    pixels: &mut [u32],
) -> Result {
    time::check_length(seconds)?;
    let workers = context.workers.clone();
    let (_span, start) = (workers.span(SpanKind::Frame, "frame"), Instant::now());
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
    let mut run_stages = || {
        schedule.run(Stage::Input, context, pixels)?;
        for _ in 0..fixed_steps {
            context.fixed_step(|context| schedule.run(Stage::FixedUpdate, context, pixels))?;
        }
        schedule.run(Stage::Update, context, pixels)?;
        schedule.run(Stage::TransformUpdate, context, pixels)?;
        schedule.run(Stage::Render, context, pixels)
    };
    let outcome = run_stages();
    context.end_frame();
    context.statistics.end_frame(start.elapsed());
    outcome
}

impl<S> Deref for App<S> {
    type Target = Context<S>;

    fn deref(&self) -> &Context<S> {
        &self.context
    }
}

impl<S> DerefMut for App<S> {
    fn deref_mut(&mut self) -> &mut Context<S> {
        &mut self.context
    }
}
