//! A game as a whole: all that depends on the type of its state.

use std::any::type_name_of_val;
use std::ops::{Deref, DerefMut};
use std::time::Duration;

use super::context::{AnyContext, Context};
use super::driver::{AnyApp, Driver};
use super::opaque::Opaque;
use super::options::Options;
use super::schedule::{Game, Stage, SystemResult};
use crate::error::Result;
use crate::frame::Frame;
use crate::render::FrameData;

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
    game: TypedGame<S>,
    driver: Opaque<Driver>,
    pub(crate) on_leave: Vec<Call<S>>,
    pub(crate) at_end: Option<AtEnd<S>>,
}

struct TypedGame<S> {
    context: Context<S>,
    /// In the order in which they were added.
    systems: Vec<Call<S>>,
}

type Call<S> = Box<dyn FnMut(&mut Context<S>) -> Result>;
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
        let driver = Driver::new(context.options());
        let game = TypedGame { context: context.replace_state(state), systems: Vec::new() };
        Ok(Self { game, driver, on_leave: Vec::new(), at_end: None })
    }

    /// Runs `system` in `stage`, after those added before it. It returns `()` or a [`Result`],
    /// whose error ends the frame and the run.
    pub fn add_system<R: SystemResult>(
        &mut self,
        stage: Stage,
        system: impl FnMut(&mut Context<S>) -> R + 'static,
    ) -> &mut Self {
        self.add_system_if(stage, |_| true, system)
    }

    /// Like [`App::add_system`], for a system that runs only when `condition` holds at its turn,
    /// such as on one screen of a game. It misses the [events](crate::Events) of the other turns.
    pub fn add_system_if<R: SystemResult>(
        &mut self,
        stage: Stage,
        mut condition: impl FnMut(&Context<S>) -> bool + 'static,
        mut system: impl FnMut(&mut Context<S>) -> R + 'static,
    ) -> &mut Self {
        let index = self.game.systems.len();
        self.driver.schedule.add_of_game(stage, type_name_of_val(&system), index);
        self.game.systems.push(Box::new(move |ctx| {
            if condition(ctx) { system(ctx).into_result() } else { Ok(()) }
        }));
        self
    }

    /// Changes the size of the frames that [`App::step`] draws. In a window they follow the window.
    pub fn resize(&mut self, width: u32, height: u32) -> Result {
        self.as_any().resize(width, height)
    }

    /// Runs one frame that lasts `seconds`, and draws it to [`App::frame`].
    pub fn step(&mut self, seconds: f32) -> Result {
        self.as_any().inspect_without_runner(seconds);
        self.as_any().step(seconds)
    }

    /// Like [`App::step`], but draws nothing, and leaves [`App::frame`] as it is.
    pub fn step_without_drawing(&mut self, seconds: f32) -> Result {
        self.as_any().inspect_without_runner(seconds);
        self.as_any().step_into(seconds, &mut [])
    }

    /// Draws the world as it stands to [`App::frame`], with whatever has been added to the HUD and the
    /// gizmos since the last frame. No system runs, and no time passes.
    pub fn draw(&mut self) {
        self.as_any().draw();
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
        self.as_any().draw_data(data);
    }

    /// The picture of the last [`App::step`] or [`App::draw`], or the last frame of [`App::run`]. Before
    /// any of them it is that of the last [`App::draw_data`], or else empty.
    pub fn frame(&self) -> &Frame {
        &self.driver.frame
    }

    /// The stage, name and time of each system in the last frame, in running order.
    pub fn system_times(&self) -> impl Iterator<Item = (Stage, &'static str, Duration)> {
        self.driver.schedule.systems().map(|system| (system.stage, system.name, system.time.last))
    }

    /// The name and time of each stage of the pipeline in the last frame, in order.
    pub fn pipeline_times(&self) -> impl Iterator<Item = (&'static str, Duration)> {
        self.statistics.pipeline.iter().map(|(name, time)| (*name, time.last))
    }

    /// The inspector, if [`Options::inspect`] is on.
    #[cfg(feature = "inspector")]
    pub fn inspector(&mut self) -> Option<&mut super::inspector::Inspector> {
        self.driver.inspector.as_deref_mut()
    }

    fn as_any(&mut self) -> &mut dyn AnyApp {
        self
    }
}

impl<S: 'static> AnyApp for App<S> {
    fn parts(&self) -> (&Driver, &AnyContext) {
        (&self.driver, &self.game.context)
    }

    fn parts_mut(&mut self) -> (&mut Driver, &mut dyn Game) {
        (&mut self.driver, &mut self.game)
    }

    fn leave(&mut self) -> Vec<Result> {
        self.on_leave.iter_mut().map(|call| call(&mut self.game.context)).collect()
    }

    fn end(&mut self) -> Result {
        self.at_end.take().map_or(Ok(()), |at_end| at_end(self))
    }
}

impl<S: 'static> Game for TypedGame<S> {
    fn context(&mut self) -> &mut AnyContext {
        &mut self.context
    }

    fn run_system(&mut self, index: usize) -> Result {
        self.systems[index](&mut self.context)
    }
}

impl<S> Deref for App<S> {
    type Target = Context<S>;

    fn deref(&self) -> &Context<S> {
        &self.game.context
    }
}

impl<S> DerefMut for App<S> {
    fn deref_mut(&mut self) -> &mut Context<S> {
        &mut self.game.context
    }
}
