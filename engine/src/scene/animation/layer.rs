//! An animation that plays from one bone down, over whatever the rest of the model does.

use super::clip::{Mask, Pose};
use super::playhead::Playhead;
use super::repertoire::Repertoire;
use super::track::Track;
use crate::error::{Result, warn_once};

/// The layer that starts at one bone, from [`AnimationPlayer::layer`](crate::AnimationPlayer::layer).
///
/// ```no_run
/// # fn update(player: &mut cubelet::AnimationPlayer, attacks: bool) -> cubelet::Result {
/// if attacks {
///     player.layer("spine").once("Chop").fade(0.08)?;
/// }
/// if player.layer("spine").passed(0.63) {
///     println!("The blow lands.");
/// }
/// # Ok(()) }
/// ```
pub struct AnimationLayer<'a> {
    pub(super) bone: &'a str,
    pub(super) layers: &'a mut Vec<Layer>,
    pub(super) repertoire: &'a Repertoire,
    pub(super) is_in_step: bool,
}

/// An animation for a layer, which [`LayerStart::fade`] starts.
#[must_use = "nothing plays until `fade` is called; `fade(0.0)` cuts"]
pub struct LayerStart<'a> {
    layer: AnimationLayer<'a>,
    name: &'a str,
    looping: bool,
    speed: f32,
}

pub(super) struct Layer {
    /// The index of its top part.
    bone: usize,
    mask: Mask,
    pub track: Track,
    speed: f32,
    /// How much of the pose beneath it replaces, from 0 to 1.
    weight: f32,
    /// The time that the weight takes from 0 to 1, and back.
    fade_seconds: f32,
    /// Whether it has finished or been stopped.
    is_leaving: bool,
}

impl<'a> AnimationLayer<'a> {
    /// Loops an animation until [`AnimationLayer::stop`].
    pub fn play(self, name: &'a str) -> LayerStart<'a> {
        LayerStart { layer: self, name, looping: true, speed: 1.0 }
    }

    /// Plays an animation to its end, and then fades out as quickly as it faded in.
    pub fn once(self, name: &'a str) -> LayerStart<'a> {
        LayerStart { layer: self, name, looping: false, speed: 1.0 }
    }

    /// Holds the present pose, and fades that out over `seconds`.
    pub fn stop(self, seconds: f32) {
        if let Some(index) = self.index() {
            self.layers[index].is_leaving = true;
            self.layers[index].fade_seconds = seconds;
        }
    }

    /// The name of the animation, until it has finished or been stopped.
    pub fn current(&self) -> Option<&'a str> {
        let layer = Some(&self.layers[self.index()?]).filter(|layer| !layer.is_leaving)?;
        Some(&self.repertoire.clips[layer.track.head?.clip].name)
    }

    /// Like [`AnimationPlayer::passed`](crate::AnimationPlayer::passed), for this layer's animation.
    pub fn passed(&self, seconds: f32) -> bool {
        let track = self.index().map(|index| &self.layers[index].track);
        track.is_some_and(|track| track.has_passed(seconds, self.is_in_step, self.repertoire))
    }

    /// `None` until something has been played on it.
    fn index(&self) -> Option<usize> {
        match self.repertoire.find_part(self.bone) {
            Ok(bone) => self.layers.iter().position(|layer| layer.bone == bone),
            Err(error) => {
                warn_once!("{error}");
                None
            }
        }
    }
}

impl LayerStart<'_> {
    /// Sets the seconds of animation a second. The default is 1, whatever the player's own speed.
    pub fn speed(self, speed: f32) -> Self {
        Self { speed, ..self }
    }

    /// Starts it, fading in over `seconds`. If it is playing already, only its speed changes, so a system
    /// can call this every frame. Fails if the model has no such bone or animation.
    pub fn fade(self, seconds: f32) -> Result {
        let AnimationLayer { bone, layers, repertoire, .. } = self.layer;
        let bone = repertoire.find_part(bone)?;
        let clip = repertoire.find_clip(self.name)?;
        // Parents come first, so a layer lies over those that start above it.
        let index =
            layers.binary_search_by_key(&bone, |layer| layer.bone).unwrap_or_else(|index| {
                layers.insert(index, Layer::new(bone, repertoire));
                index
            });
        let layer = &mut layers[index];
        match &mut layer.track.head {
            Some(head) if head.clip == clip && !layer.is_leaving => head.looping = self.looping,
            _ => {
                let head = Playhead::starting(clip, self.looping, self.speed, repertoire);
                layer.track.start(head, if layer.weight > 0.0 { seconds } else { 0.0 });
            }
        }
        layer.speed = self.speed;
        layer.fade_seconds = seconds;
        layer.is_leaving = false;
        Ok(())
    }
}

impl Layer {
    fn new(bone: usize, repertoire: &Repertoire) -> Self {
        Self {
            bone,
            mask: repertoire.mask_from(bone),
            track: Track::new(repertoire),
            speed: 1.0,
            weight: 0.0,
            fade_seconds: 0.0,
            is_leaving: true,
        }
    }

    /// The same layer for another version of its model, if that still has the bone and the clip.
    pub fn carried_over(&self, old: &Repertoire, new: &Repertoire) -> Option<Self> {
        let bone = new.find_part(old.outline[self.bone].name.as_ref()?).ok()?;
        let mut head = self.track.head.filter(|_| !self.is_leaving)?;
        head.clip = new.find_clip(&old.clips[head.clip].name).ok()?;
        let mut track = Track::new(new);
        track.start(head, 0.0);
        Some(Self { bone, mask: new.mask_from(bone), track, ..*self })
    }

    pub fn bone(&self) -> usize {
        self.bone
    }

    pub fn is_showing(&self) -> bool {
        !self.is_leaving || self.weight > 0.0
    }

    /// Lets `seconds` pass, and lays the layer over `pose`.
    pub fn step(&mut self, seconds: f32, repertoire: &Repertoire, pose: &mut Pose) {
        let change = if self.fade_seconds > 0.0 { seconds / self.fade_seconds } else { 1.0 };
        if self.is_leaving {
            self.track.passed.begin_frame();
            self.weight = (self.weight - change).max(0.0);
        } else {
            self.track.step(seconds, self.speed, repertoire, Some(&self.mask));
            self.weight = (self.weight + change).min(1.0);
            self.is_leaving =
                self.track.head.is_none_or(|it| it.is_finished(self.speed, repertoire));
        }
        if self.weight > 0.0 {
            pose.blend_from(&self.track.pose, 1.0 - self.weight, Some(&self.mask));
        }
    }
}
