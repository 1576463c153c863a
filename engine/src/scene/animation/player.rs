//! Playing a model's animations.

use std::fmt;
use std::sync::Arc;

use hecs::{Entity, World};

use super::clip::Pose;
use super::layer::{AnimationLayer, Layer};
use super::morph::MorphWeights;
use super::playhead::{Partner, Playhead};
use super::repertoire::Repertoire;
use super::track::Track;
use crate::error::Result;
use crate::recycle::{ViewTable, with_view};
use crate::scene::Transform;
use crate::workers::Workers;

/// The seconds in which [`AnimationPlayer::blend`] takes over from an animation that is not one of its own.
const FADE_INTO_BLEND: f32 = 0.2;

/// Plays the animations of the model below this entity.
///
/// [`Model::spawn`](crate::Model::spawn) adds a stopped one if the model has animations. While it
/// plays, it sets every [`Transform`] and all [`MorphWeights`] that one of the model's animations
/// drives.
///
/// ```no_run
/// # use cubelet::prelude::*;
/// # let mut world = World::new();
/// let hero = world.spawn((Transform::IDENTITY,));
/// Model::load("hero.glb")?.spawn(&mut world, hero)?;
///
/// let mut player = world.get::<&mut AnimationPlayer>(hero)?;
/// player.cross_fade("run", 0.2)?;
/// player.speed = 1.5;
/// # Ok::<(), cubelet::Error>(())
/// ```
pub struct AnimationPlayer {
    /// Seconds of animation a second. The default is 1; 0 pauses, and less plays backwards.
    pub speed: f32,
    /// Whether the animation starts again at its end, the default, or holds its last pose.
    pub looping: bool,
    repertoire: Arc<Repertoire>,
    parts: Arc<[Entity]>,
    /// What the whole model does.
    base: Track,
    /// Whether the current animation plays once, whatever `looping` says.
    is_once: bool,
    /// In the order of their bones.
    layers: Vec<Layer>,
    /// The base's pose with the layers over it, if any of them showed in the latest frame.
    layered: Pose,
    is_layered: bool,
    /// Whether a fixed step is running.
    is_in_step: bool,
}

impl AnimationPlayer {
    pub(crate) fn new(repertoire: Arc<Repertoire>, parts: Arc<[Entity]>) -> Self {
        Self {
            speed: 1.0,
            looping: true,
            base: Track::new(&repertoire),
            repertoire,
            parts,
            is_once: false,
            layers: Vec::new(),
            layered: Pose::default(),
            is_layered: false,
            is_in_step: false,
        }
    }

    /// Cuts to the start of an animation, or to its end if the speed is negative.
    ///
    /// Asking for the current one changes nothing, so a system can call this every frame.
    pub fn play(&mut self, name: &str) -> Result<()> {
        self.cross_fade(name, 0.0)?;
        self.is_once = false;
        Ok(())
    }

    /// Like [`AnimationPlayer::play`], but holds the animation's last pose whatever `looping` says,
    /// until `play` is called or another animation is asked for. To blend into it, call `cross_fade` too.
    ///
    /// ```no_run
    /// # fn update(player: &mut cubelet::AnimationPlayer, attacks: bool) -> cubelet::Result {
    /// if attacks {
    ///     player.play_once("attack")?;
    ///     player.restart();
    /// } else if player.is_finished() {
    ///     player.cross_fade("idle", 0.2)?;
    /// }
    /// # Ok(()) }
    /// ```
    pub fn play_once(&mut self, name: &str) -> Result<()> {
        self.play(name)?;
        self.is_once = true;
        self.seek(self.time());
        Ok(())
    }

    /// Takes the current animation back to its start, or to its end if the speed is negative.
    pub fn restart(&mut self) {
        let time = if self.speed < 0.0 { self.duration() } else { 0.0 };
        self.base.head.iter_mut().for_each(|head| head.time = time);
    }

    /// Like [`AnimationPlayer::play`], but blends from the present motion over `seconds`.
    pub fn cross_fade(&mut self, name: &str, seconds: f32) -> Result<()> {
        let clip = self.repertoire.find_clip(name)?;
        match self.base.head {
            Some(head) if head.clip == clip && head.partner.is_none() => {
                if self.is_once {
                    self.base.soften_cut(seconds);
                }
            }
            // A blend hands over to its main clip in mid-stride.
            Some(head) if head.clip == clip => {
                self.base.start(Playhead { partner: None, ..head }, seconds);
            }
            _ => self.start(clip, seconds),
        }
        Ok(())
    }

    fn start(&mut self, clip: usize, fade_seconds: f32) {
        let head = Playhead::starting(clip, self.looping, self.speed, &self.repertoire);
        self.base.start(head, fade_seconds);
        self.is_once = false;
    }

    /// Mixes the two animations whose numbers lie on either side of `value`, with their cycles in step.
    /// Call it whenever the value changes. It takes over from any other animation within 0.2 seconds.
    ///
    /// The one with the greater weight counts as [`AnimationPlayer::current`].
    ///
    /// ```no_run
    /// # fn update(player: &mut cubelet::AnimationPlayer, speed: f32) -> cubelet::Result {
    /// player.blend([("Idle", 0.0), ("Walk", 2.2), ("Run", 6.0)], speed)?;
    /// # Ok(()) }
    /// ```
    pub fn blend<'a>(&mut self, clips: impl AsRef<[(&'a str, f32)]>, value: f32) -> Result {
        self.blend_among(clips.as_ref(), value)
    }

    fn blend_among(&mut self, clips: &[(&str, f32)], value: f32) -> Result {
        let mut is_playing_one = false;
        for (name, position) in clips {
            let clip = self.repertoire.find_clip(name)?;
            is_playing_one |= self.base.head.is_some_and(|head| head.clip == clip);
            if !position.is_finite() {
                return Err(
                    format!("the animation {name:?} cannot be blended in at {position}").into()
                );
            }
        }
        let value = if value.is_nan() { 0.0 } else { value };
        let by_position = |a: &&(&str, f32), b: &&(&str, f32)| a.1.total_cmp(&b.1);
        let below = clips.iter().filter(|(_, at)| *at <= value).max_by(by_position);
        let above = clips.iter().filter(|(_, at)| *at > value).min_by(by_position);
        let (low, high) =
            below.or(above).zip(above.or(below)).ok_or("there is nothing to blend")?;
        let upper_weight = if high.1 > low.1 { (value - low.1) / (high.1 - low.1) } else { 0.0 };
        let (main, other) = if upper_weight > 0.5 { (high, low) } else { (low, high) };
        let clip = self.repertoire.find_clip(main.0)?;
        let weight = upper_weight.min(1.0 - upper_weight);
        let partner = Partner { clip: self.repertoire.find_clip(other.0)?, weight };

        if !is_playing_one {
            self.start(clip, if self.base.head.is_some() { FADE_INTO_BLEND } else { 0.0 });
        }
        self.is_once = false;
        if let Some(head) = &mut self.base.head {
            if head.clip != clip {
                let phase = head.phase(head.time, &self.repertoire);
                head.clip = clip;
                head.time = phase * head.duration(&self.repertoire);
            }
            head.partner = Some(partner);
        }
        Ok(())
    }

    /// The layer that plays on the bone with this name and on all below it, over the animation of the
    /// whole model and over the layers of bones above.
    pub fn layer<'a>(&'a mut self, bone: &'a str) -> AnimationLayer<'a> {
        let Self { layers, repertoire, is_in_step, .. } = self;
        AnimationLayer { bone, layers, repertoire, is_in_step: *is_in_step }
    }

    /// Whether the current animation has just gone by the moment that is this many seconds into it.
    /// Each time that it does, exactly one frame and one fixed step are told, at any frame rate.
    pub fn passed(&self, seconds: f32) -> bool {
        self.base.has_passed(seconds, self.is_in_step, &self.repertoire)
    }

    /// Ends the animation and all layers, and leaves the parts where they are, for other systems to move.
    pub fn stop(&mut self) {
        self.base.stop();
        self.layers.clear();
        self.is_layered = false;
    }

    /// The names of the model's animations, in the file's order.
    pub fn animations(&self) -> impl ExactSizeIterator<Item = &str> {
        self.repertoire.clips.iter().map(|clip| clip.name.as_str())
    }

    /// The name of the animation that is playing, or has finished and is being held.
    pub fn current(&self) -> Option<&str> {
        Some(&self.repertoire.clips[self.base.head?.clip].name)
    }

    /// Seconds into the current animation.
    pub fn time(&self) -> f32 {
        self.base.head.map_or(0.0, |head| head.time)
    }

    /// The length of the current animation in seconds.
    pub fn duration(&self) -> f32 {
        self.base.head.map_or(0.0, |head| head.duration(&self.repertoire))
    }

    /// Jumps to this many seconds into the current animation. It passes no moment on the way.
    pub fn seek(&mut self, seconds: f32) {
        let looping = self.loops();
        if let Some(head) = &mut self.base.head {
            head.looping = looping;
            head.seek(seconds, &self.repertoire);
        }
    }

    /// Whether an animation that does not loop has reached its end, or none is playing.
    pub fn is_finished(&self) -> bool {
        let head = self.base.head.map(|head| Playhead { looping: self.loops(), ..head });
        head.is_none_or(|head| head.is_finished(self.speed, &self.repertoire))
    }

    /// Whether the current animation starts again at its end.
    pub(crate) fn loops(&self) -> bool {
        self.looping && !self.is_once
    }

    /// Carries on what the player of an older version of the model was doing, if this one can.
    pub(crate) fn resume_from(&mut self, old: &Self) {
        (self.speed, self.looping) = (old.speed, old.looping);
        if old.current().is_some_and(|name| self.play(name).is_ok()) {
            self.is_once = old.is_once;
            self.seek(old.time());
        }
        let carried = |layer: &Layer| layer.carried_over(&old.repertoire, &self.repertoire);
        self.layers = old.layers.iter().filter_map(carried).collect();
        self.layers.sort_by_key(Layer::bone);
    }

    /// The indices of the parts whose transforms are being set.
    pub(crate) fn driven_parts(&self) -> &[usize] {
        if self.pose().is_some() { &self.repertoire.targets } else { &[] }
    }

    fn pose(&self) -> Option<&Pose> {
        if self.is_layered {
            Some(&self.layered)
        } else {
            self.base.head.and(Some(&self.base.pose))
        }
    }

    fn is_idle(&self) -> bool {
        self.base.head.is_none() && self.layers.is_empty()
    }

    fn step(&mut self, seconds: f32) {
        let looping = self.loops();
        // A clip that is fading out keeps the setting that it had at its last step.
        self.base.head.iter_mut().for_each(|head| head.looping = looping);
        self.base.step(seconds, self.speed, &self.repertoire, None);

        self.is_layered = self.layers.iter().any(Layer::is_showing);
        if self.is_layered {
            self.layered.copy_from(&self.base.pose);
        }
        for layer in &mut self.layers {
            layer.step(seconds, &self.repertoire, &mut self.layered);
        }
    }
}

impl fmt::Debug for AnimationPlayer {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "AnimationPlayer({:?} at {} s)", self.current(), self.time())
    }
}

/// Moves every playing animation on by `seconds`, and poses its parts.
pub(crate) fn advance(world: &World, seconds: f32, workers: &Workers) {
    /// Few, because one player may sample hundreds of curves.
    const PLAYERS_IN_A_JOB: u32 = 8;

    let mut players = world.query::<&mut AnimationPlayer>();
    if players.iter().all(|player| player.is_idle()) {
        return;
    }
    workers.for_each(players.iter_batched(PLAYERS_IN_A_JOB), |batch| {
        batch.for_each(|player| player.step(seconds));
    });

    // hecs lends a column for writing to one thread only, so the poses are copied out serially.
    thread_local!(static TABLE: ViewTable<&'static mut Transform> = ViewTable::default());
    with_view(&TABLE, world, |mut transforms| {
        for player in players.iter() {
            let Some(pose) = player.pose() else { continue };
            for (&part, posed) in player.repertoire.targets.iter().zip(&pose.transforms) {
                if let Some(transform) = transforms.get_mut(player.parts[part]) {
                    *transform = *posed;
                }
            }
        }
    });
    for player in players.iter() {
        let Some(pose) = player.pose() else { continue };
        for (part, range) in &player.repertoire.morphed {
            if let Ok(mut weights) = world.get::<&mut MorphWeights>(player.parts[*part]) {
                weights
                    .iter_mut()
                    .zip(&pose.weights[range.clone()])
                    .for_each(|(to, from)| *to = *from);
            }
        }
    }
}

/// Until [`end_step`], the moments that have passed are those that no fixed step has seen yet.
pub(crate) fn begin_step(world: &mut World) {
    for player in world.query_mut::<&mut AnimationPlayer>() {
        player.is_in_step = true;
    }
}

pub(crate) fn end_step(world: &mut World) {
    for player in world.query_mut::<&mut AnimationPlayer>() {
        player.is_in_step = false;
        player.base.passed.end_step();
        player.layers.iter_mut().for_each(|layer| layer.track.passed.end_step());
    }
}
