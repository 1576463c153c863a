//! Systems, and the order that they run in.

use std::any::type_name;

use super::context::AnyContext;
use super::events::{Cursor, Events};
use super::statistics::Timing;
use crate::clock::Instant;
use crate::error::Result;
use crate::workers::trace::SpanKind;

/// A part of a frame. Stages run in this order, and a stage's systems in the order they were added.
///
/// Whatever a system changes, in any stage, shows in the same frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Stage {
    /// First, with this frame's presses and movements already in the input.
    Input,
    /// Once for each [`Time::fixed_step`](crate::Time::fixed_step) that has passed, which in one
    /// frame may be never or several times.
    FixedUpdate,
    /// Once a frame. Most of a game goes here.
    Update,
    /// After spin, animation and smoothing have moved things. For what follows something else.
    TransformUpdate,
    /// Last. It ends with the engine computing world transforms and drawing the frame.
    Render,
}

/// What a system may return: `()` or a [`Result`].
pub trait SystemResult: sealed::IntoResult {}

impl SystemResult for () {}
impl SystemResult for Result {}

mod sealed {
    use crate::error::Result;

    pub trait IntoResult {
        fn into_result(self) -> Result;
    }

    impl IntoResult for () {
        fn into_result(self) -> Result {
            Ok(())
        }
    }

    impl IntoResult for Result {
        fn into_result(self) -> Result {
            self
        }
    }
}

/// A game's context, and the systems that need the type of its state.
pub(crate) trait Game {
    fn context(&mut self) -> &mut AnyContext;
    /// Runs the system that the game added as its `index`th.
    fn run_system(&mut self, index: usize) -> Result;
}

type ClosingSystem = dyn Fn(&mut AnyContext, &mut [u32]);

enum Body {
    Engine(Box<dyn Fn(&mut AnyContext)>),
    /// It stays behind the stage's other systems, even those added later, and is given the frame's pixels.
    Closing(Box<ClosingSystem>),
    /// For [`Game::run_system`].
    Game(usize),
}

pub(super) struct System {
    pub stage: Stage,
    pub name: &'static str,
    pub time: Timing,
    events_read: Cursor,
    body: Body,
}

/// Every system, in running order.
#[derive(Default)]
pub(super) struct Schedule {
    systems: Vec<System>,
}

impl Schedule {
    /// Adds one of the engine's systems.
    pub fn add<F: Fn(&mut AnyContext) + 'static>(&mut self, stage: Stage, system: F) {
        self.insert(stage, type_name::<F>(), Body::Engine(Box::new(system)));
    }

    /// Adds a system that must see what all the others of its stage did.
    pub fn add_closing<F: Fn(&mut AnyContext, &mut [u32]) + 'static>(
        &mut self,
        stage: Stage,
        system: F,
    ) {
        self.insert(stage, type_name::<F>(), Body::Closing(Box::new(system)));
    }

    pub fn add_of_game(&mut self, stage: Stage, type_name: &'static str, index: usize) {
        self.insert(stage, type_name, Body::Game(index));
    }

    fn insert(&mut self, stage: Stage, type_name: &'static str, body: Body) {
        let name = function_path(type_name);
        let (time, events_read) = Default::default();
        self.systems.push(System { stage, name, time, events_read, body });
        self.systems.sort_by_key(|it| (it.stage as u8, matches!(it.body, Body::Closing(_))));
    }

    /// Forgets how long the systems have taken.
    pub fn reset_times(&mut self) {
        self.systems.iter_mut().for_each(|system| system.time = Timing::default());
    }

    pub fn begin_frame(&mut self, events: &mut Events) {
        self.systems.iter_mut().for_each(|system| system.time.begin_frame());
        events.begin_frame(self.systems.iter_mut().map(|system| &mut system.events_read));
    }

    /// Lets a stage's systems miss their turn, so that events do not pile up for them.
    pub fn skip(&mut self, stage: Stage, events: &mut Events) {
        let skipped = self.systems.iter_mut().filter(|system| system.stage == stage);
        skipped.for_each(|system| events.begin_turn(&mut system.events_read));
    }

    pub fn run(&mut self, stage: Stage, game: &mut dyn Game, pixels: &mut [u32]) -> Result {
        let workers = game.context().workers.clone();
        for system in self.systems.iter_mut().filter(|system| system.stage == stage) {
            let (_span, start) = (workers.span(SpanKind::System, system.name), Instant::now());
            let context = game.context();
            context.physics.begin_system();
            context.events.begin_turn(&mut system.events_read);
            let mut outcome = Ok(());
            match &system.body {
                Body::Engine(run) => run(context),
                Body::Closing(run) => run(context, pixels),
                &Body::Game(index) => outcome = game.run_system(index),
            }
            let context = game.context();
            context.commands.apply(&mut context.world);
            system.time.add(start.elapsed());
            outcome.map_err(|error| error.at(system.name))?;
        }
        Ok(())
    }

    pub fn systems(&self) -> impl Iterator<Item = &System> {
        self.systems.iter()
    }
}

/// A function's path without its type parameters. A closure is named after the function around it.
pub(super) fn function_path(type_name: &str) -> &str {
    let name = type_name.trim_end_matches("::{{closure}}");
    name.split_once('<').map(|(path, _)| path).filter(|path| !path.is_empty()).unwrap_or(name)
}
