//! What a system is given.

use std::any::Any;
use std::time::Duration;

use glam::Affine3;
use hecs::{Entity, Query, World};

use super::commands::Commands;
use super::events::Events;
use super::mistakes::Mistakes;
use super::opaque::Opaque;
use super::options::Options;
use super::presentation::Presentation;
use super::resources::Resources;
use super::statistics::Statistics;
use super::time::Time;
use super::tweaks::Tweaks;
use crate::assets::{ModelInstance, SceneId, Scenes};
use crate::audio::Audio;
use crate::error::{Error, Result};
use crate::frame::Frame;
use crate::input::Input;
use crate::overlay::{Gizmos, Hud};
use crate::physics::state::Physics;
use crate::random::Random;
use crate::render::renderer::Renderer;
use crate::render::{Counts, RenderScale, RenderSettings};
use crate::scene::despawn::despawn_trees;
use crate::scene::hierarchy::{self, Hierarchy};
use crate::scene::{EmitterSeeds, Environment, animation, smooth};
use crate::ui::Ui;
use crate::workers::Workers;

/// Everything that a system can read and change. `S` is the game's own state.
#[non_exhaustive]
pub struct Context<S: ?Sized = ()> {
    /// The entities and their components.
    pub world: World,
    /// Changes to the world that wait until this system returns.
    pub commands: Commands,
    /// How long this frame lasts, and how time passes.
    pub time: Time,
    /// The keyboard, the mouse and the pads.
    pub input: Input,
    /// Plays sounds.
    pub audio: Audio,
    /// Values that systems share, by type.
    pub resources: Resources,
    /// Messages between systems.
    pub events: Events,
    /// Random numbers, seeded with [`Options::seed`].
    pub random: Random,
    /// The background, ambient light and fog.
    pub environment: Environment,
    /// The renderer's switches.
    pub settings: RenderSettings,
    /// How many pixels the world is drawn with.
    pub render_scale: RenderScale,
    /// Text, rectangles and sprites to draw over this frame.
    pub hud: Hud,
    /// Menus, which are drawn over the HUD.
    pub ui: Ui,
    /// Lines to draw in the world in this frame.
    pub gizmos: Gizmos,
    /// Draws frame times and culling counts over each frame, which then differs from run to run.
    pub show_statistics: bool,
    /// Whether a window looks for edited files, and [reloads](Context::reload_scenes) them. The
    /// default is true, and a shipped game turns it off.
    pub live_reload: bool,
    /// What the window should be like, when there is one.
    pub window: WindowSettings,
    pub(super) workers: Workers,
    pub(super) hierarchy: Opaque<Hierarchy>,
    pub(super) renderer: Opaque<Renderer>,
    pub(crate) presentation: Opaque<Presentation>,
    /// Each pixel's depth, in frames that have gizmos.
    pub(super) depths: Vec<f32>,
    pub(super) physics: Opaque<Physics>,
    pub(super) emitter_seeds: EmitterSeeds,
    pub(crate) scenes: Opaque<Scenes>,
    /// The scene that [`Options::scene`] names, once it is loaded.
    pub(super) viewed_scene: Option<SceneId>,
    /// Shown over the game until the file is fixed.
    pub(crate) reload_error: Option<Error>,
    /// The count of this thread's reloads that the world has caught up with.
    pub(super) reloads_seen: u64,
    pub(super) statistics: Statistics,
    pub(super) mistakes: Opaque<Mistakes>,
    pub(super) tweaks: Opaque<Tweaks>,
    options: Opaque<Options>,
    pub(super) size: (u32, u32),
    pub(super) quitting: bool,
    pub(super) has_run: bool,
    // Only a struct's last field can lose its type, as this one does in `AnyContext`.
    /// The game's own state.
    pub state: S,
}

/// The context of any game. Code that takes it is compiled once, with the engine, where code that is
/// generic over the state would be compiled again in every build of every game.
pub(crate) type AnyContext = Context<dyn Any>;

/// What a game wants of its window. Changes take effect after the frame.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct WindowSettings {
    /// The text of the title bar.
    pub title: String,
    /// The most frames a second. The default, `None`, is the display's refresh rate.
    pub frame_rate: Option<u32>,
    /// Covers the display that the window is on, with no border. A replay keeps its window.
    pub fullscreen: bool,
}

impl Default for WindowSettings {
    fn default() -> Self {
        Self { title: "Cubelet".into(), frame_rate: None, fullscreen: false }
    }
}

impl Context {
    pub(super) fn new(options: Options) -> Result<Self> {
        Frame::check_size(options.size.0, options.size.1)?;
        if options.inspect && !cfg!(feature = "inspector") {
            return Err("--inspect needs Cubelet's Cargo feature `inspector`".into());
        }
        Ok(Self {
            world: World::new(),
            commands: Commands::default(),
            time: Time::default(),
            input: Input::default(),
            audio: Audio::new(options.audio.is_some()),
            state: (),
            resources: Resources::default(),
            events: Events::default(),
            random: Random::new(options.seed),
            environment: Environment::default(),
            settings: options.settings.clone(),
            render_scale: options.render_scale,
            hud: Hud::default(),
            ui: Ui::new(),
            gizmos: Gizmos::default(),
            show_statistics: false,
            live_reload: true,
            window: WindowSettings { fullscreen: options.fullscreen, ..WindowSettings::default() },
            workers: Workers::new(options.threads, options.simd)?
                .with_trace(options.trace.is_some()),
            hierarchy: Opaque::default(),
            renderer: Opaque::default(),
            presentation: Opaque::default(),
            depths: Vec::new(),
            physics: Opaque::default(),
            emitter_seeds: EmitterSeeds::default(),
            scenes: Opaque::default(),
            viewed_scene: None,
            reload_error: None,
            reloads_seen: 0,
            statistics: Statistics::new(options.stats.is_some()),
            mistakes: Opaque::default(),
            tweaks: Opaque::default(),
            size: options.size,
            options: Opaque::new(options),
            quitting: false,
            has_run: false,
        })
    }

    /// The same context, with a state of another type.
    pub(super) fn replace_state<T>(self, state: T) -> Context<T> {
        Context {
            world: self.world,
            commands: self.commands,
            time: self.time,
            input: self.input,
            audio: self.audio,
            state,
            resources: self.resources,
            events: self.events,
            random: self.random,
            environment: self.environment,
            settings: self.settings,
            render_scale: self.render_scale,
            hud: self.hud,
            ui: self.ui,
            gizmos: self.gizmos,
            show_statistics: self.show_statistics,
            live_reload: self.live_reload,
            window: self.window,
            workers: self.workers,
            hierarchy: self.hierarchy,
            renderer: self.renderer,
            presentation: self.presentation,
            depths: self.depths,
            physics: self.physics,
            emitter_seeds: self.emitter_seeds,
            scenes: self.scenes,
            viewed_scene: self.viewed_scene,
            reload_error: self.reload_error,
            reloads_seen: self.reloads_seen,
            statistics: self.statistics,
            mistakes: self.mistakes,
            tweaks: self.tweaks,
            options: self.options,
            size: self.size,
            quitting: self.quitting,
            has_run: self.has_run,
        }
    }
}

impl<S: ?Sized> Context<S> {
    /// The options that the game was started with.
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// The frame's width and height in pixels.
    pub fn size(&self) -> (u32, u32) {
        self.size
    }

    /// Calls `work` for every match of the query `Q`, on all threads and in no particular order.
    ///
    /// ```
    /// # use cubelet::prelude::*;
    /// struct Velocity(Vec3);
    ///
    /// fn drift(ctx: &mut Context) {
    ///     let seconds = ctx.time.delta();
    ///     ctx.par_for_each::<(&mut Transform, &Velocity)>(|(transform, velocity)| {
    ///         transform.position += velocity.0 * seconds;
    ///     });
    /// }
    /// ```
    pub fn par_for_each<Q: Query>(&self, work: impl Fn(Q::Item<'_>) + Sync)
    where
        for<'a> Q::Item<'a>: Send,
    {
        self.workers.query::<Q>(&self.world, work);
    }

    /// From an entity's own space to the world, through all its parents, as things stand now.
    /// `None` if it or one of its parents is gone.
    ///
    /// # Panics
    /// Inside a query that changes transforms.
    pub fn world_transform(&self, entity: Entity) -> Option<Affine3> {
        hierarchy::world_transform(&self.world, entity)
    }

    /// Despawns an entity and everything below it, now. Each call scans the entities that have a
    /// parent, so for many trees [`Commands::despawn_tree`] is faster.
    pub fn despawn_tree(&mut self, root: Entity) {
        despawn_trees(&mut self.world, [root]);
    }

    /// The entity that a model was spawned under, given one of its parts, such as the one that a ray has
    /// hit. Any other entity is its own root.
    pub fn model_root(&self, entity: Entity) -> Entity {
        ModelInstance::root_of(&self.world, entity)
    }

    /// A number that the inspector has a slider for. It is `default` until that is moved, and a recording
    /// keeps each move. Calls with the same name share one slider.
    ///
    /// ```
    /// # let ctx = cubelet::App::new();
    /// let upward = ctx.tweak("jump speed", 6.0);
    /// # assert_eq!(upward, 6.0);
    /// ```
    pub fn tweak(&self, name: &str, default: f32) -> f32 {
        if self.options.inspect {
            self.tweaks.note(name, default);
        }
        self.tweaks.get(name, default)
    }

    /// What was drawn and culled in the last finished frame.
    pub fn counts(&self) -> Counts {
        self.statistics.counts
    }

    /// How long the last finished frame's systems and drawing took. It differs from run to run, so
    /// a game that is to be replayed only shows it.
    pub fn frame_time(&self) -> Duration {
        self.statistics.last_frame
    }

    /// Ends [`App::run`](crate::App::run) after this frame.
    pub fn quit(&mut self) {
        self.quitting = true;
    }

    /// Whether [`Context::quit`] was called.
    pub fn is_quitting(&self) -> bool {
        self.quitting
    }

    /// Drops what lasts one frame, whether or not the frame got to its end.
    pub(super) fn end_frame(&mut self) {
        smooth::restore(&mut self.world);
        self.input.end_frame();
        self.ui.end_frame(&mut self.input);
        self.events.end_frame();
        self.hud.clear();
        self.gizmos.clear();
        self.physics.end_frame();
    }

    /// Until `end_fixed_step`, time and input are as one fixed step sees them.
    pub(super) fn begin_fixed_step(&mut self) {
        self.time.in_fixed_step = true;
        self.input.begin_step();
        smooth::before_step(&mut self.world);
        animation::begin_step(&mut self.world);
    }

    pub(super) fn end_fixed_step(&mut self) {
        animation::end_step(&mut self.world);
        smooth::after_step(&mut self.world);
        self.input.end_step();
        self.time.in_fixed_step = false;
    }
}
