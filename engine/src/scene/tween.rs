//! Moving an entity from where it is to somewhere else, over time.

use glam::{Quat, Vec3};
use hecs::{Entity, Satisfies, World};
use serde::{Deserialize, Serialize};

use super::ease::Ease;
use super::smooth::Smooth;
use crate::transform::Transform;

/// Takes an entity's [`Transform`] from what it is to a goal, in game time. What the goal leaves out is
/// left alone, and so is everything once the tween has finished.
///
/// It moves once a frame. With [`Smooth`] it moves at the start of each fixed step, as a platform should.
///
/// ```
/// # use cubelet::prelude::*;
/// let mut app = App::new();
/// let rise = Tween::new(0.5).to_position(Vec3::Y * 3.0).with_ease(Ease::Out);
/// let gate = app.world.spawn((Transform::IDENTITY, Mesh::cube(), rise));
/// app.step(0.5)?;
/// assert_eq!(app.world.get::<&Transform>(gate)?.position.y, 3.0);
/// assert!(app.world.get::<&Tween>(gate)?.is_finished());
/// # Ok::<(), cubelet::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Tween {
    /// Where it goes.
    pub position: Option<Vec3>,
    /// How it ends up turned. It takes the shorter way round.
    pub rotation: Option<Quat>,
    /// How large it ends up.
    pub scale: Option<Vec3>,
    /// How long the way there takes.
    pub seconds: f32,
    /// The seconds that it waits first. The default is 0.
    pub delay: f32,
    /// The default is [`Ease::InOut`].
    pub ease: Ease,
    /// The default is [`Repeat::Once`].
    pub repeat: Repeat,
    /// Whether the entity and all below it are despawned when it finishes. The default is false.
    pub despawn: bool,
    /// Where the entity was when the delay ended.
    pub(crate) start: Option<Transform>,
    /// Seconds so far, the delay included.
    pub(crate) time: f64,
}

/// What a [`Tween`] does when it has reached its goal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Repeat {
    /// It finishes.
    #[default]
    Once,
    /// It jumps to the start, and goes again.
    Loop,
    /// It goes back the way that it came, and so on.
    BackAndForth,
}

impl Tween {
    /// A tween of this many seconds, with no goal yet.
    pub fn new(seconds: f32) -> Self {
        Self {
            position: None,
            rotation: None,
            scale: None,
            seconds,
            delay: 0.0,
            ease: Ease::default(),
            repeat: Repeat::default(),
            despawn: false,
            start: None,
            time: 0.0,
        }
    }

    /// Sets [`Tween::position`].
    #[must_use]
    pub fn to_position(self, position: Vec3) -> Self {
        Self { position: Some(position), ..self }
    }

    /// Sets [`Tween::rotation`].
    #[must_use]
    pub fn to_rotation(self, rotation: Quat) -> Self {
        Self { rotation: Some(rotation), ..self }
    }

    /// Sets [`Tween::scale`].
    #[must_use]
    pub fn to_scale(self, scale: Vec3) -> Self {
        Self { scale: Some(scale), ..self }
    }

    /// Sets [`Tween::delay`].
    #[must_use]
    pub fn with_delay(self, delay: f32) -> Self {
        Self { delay, ..self }
    }

    /// Sets [`Tween::ease`].
    #[must_use]
    pub fn with_ease(self, ease: Ease) -> Self {
        Self { ease, ..self }
    }

    /// Sets [`Tween::repeat`].
    #[must_use]
    pub fn with_repeat(self, repeat: Repeat) -> Self {
        Self { repeat, ..self }
    }

    /// Turns [`Tween::despawn`] on.
    #[must_use]
    pub fn then_despawn(self) -> Self {
        Self { despawn: true, ..self }
    }

    /// Whether it has reached its goal for good. One that repeats never has.
    pub fn is_finished(&self) -> bool {
        self.start.is_some() && self.repeat == Repeat::Once && self.laps() >= 1.0
    }

    /// How many times the whole way has been gone. It is negative during the delay.
    fn laps(&self) -> f64 {
        // Frames that add up to the length, but for rounding, finish it.
        const ROUNDING: f64 = 1e-6;
        let moving = self.time - f64::from(self.delay.max(0.0));
        let laps = moving / f64::from(self.seconds.max(0.0));
        if laps.is_nan() || (laps - 1.0).abs() < ROUNDING { 1.0 } else { laps }
    }

    fn step(&mut self, seconds: f32, transform: &mut Transform) {
        self.time += f64::from(seconds);
        let laps = self.laps();
        if laps < 0.0 {
            return;
        }
        let fraction = match self.repeat {
            Repeat::Once => laps,
            Repeat::Loop => laps.fract(),
            Repeat::BackAndForth => 1.0 - (laps % 2.0 - 1.0).abs(),
        };
        let along = self.ease.at(fraction as f32);
        let start = self.start.get_or_insert(*transform);
        // Unlike `lerp`, this keeps every bit of a coordinate that the goal shares with the start.
        let between =
            |from: Vec3, to: Vec3| if along == 1.0 { to } else { from + (to - from) * along };
        if let Some(goal) = self.position {
            transform.position = between(start.position, goal);
        }
        if let Some(goal) = self.scale {
            transform.scale = between(start.scale, goal);
        }
        if let Some(goal) = self.rotation {
            transform.rotation =
                if along == 1.0 { goal } else { start.rotation.slerp(goal, along) };
        }
    }
}

/// Moves tweens on by `seconds`, and names the entities that are to be despawned. In a fixed step they are
/// those that are [`Smooth`], and in a frame the others.
pub(crate) fn advance(
    world: &mut World,
    seconds: f32,
    is_in_step: bool,
    despawn: &mut dyn FnMut(Entity),
) {
    let tweens = world.query_mut::<(Entity, &mut Tween, &mut Transform, Satisfies<&Smooth>)>();
    for (entity, tween, transform, _) in
        tweens.into_iter().filter(|(.., is_smooth)| *is_smooth == is_in_step)
    {
        if !tween.is_finished() {
            tween.step(seconds, transform);
        }
        if tween.despawn && tween.is_finished() {
            despawn(entity);
        }
    }
}
