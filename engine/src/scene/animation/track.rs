//! One animation after another, with cross-fades between them.

use super::clip::{Mask, Pose};
use super::passed::Passed;
use super::playhead::Playhead;
use super::repertoire::Repertoire;

pub(super) struct Track {
    pub head: Option<Playhead>,
    pub pose: Pose,
    pub passed: Passed,
    fade: Option<Fade>,
    /// The pose that a fade is leaving.
    old_pose: Pose,
    scratch: Pose,
}

struct Fade {
    /// What is fading out. Without it, `old_pose` stands still.
    from: Option<Playhead>,
    elapsed: f32,
    seconds: f32,
}

impl Track {
    pub fn new(repertoire: &Repertoire) -> Self {
        Self {
            head: None,
            pose: repertoire.rest.clone(),
            passed: Passed::default(),
            fade: None,
            old_pose: repertoire.rest.clone(),
            scratch: Pose::default(),
        }
    }

    /// Goes over from the present motion to `head`, in this many seconds.
    pub fn start(&mut self, head: Playhead, seconds: f32) {
        if self.head.is_some_and(|old| old.clip != head.clip) {
            self.passed.clear();
        }
        // A fade that is cut short goes on from the blend that it had reached, so that nothing jumps.
        let is_fading = self.fade.as_ref().is_some_and(|fade| fade.seconds > 0.0);
        let from = self.head.filter(|_| !is_fading);
        self.old_pose.copy_from(&self.pose);
        self.fade = Some(Fade { from, elapsed: 0.0, seconds: seconds.max(0.0) });
        self.head = Some(head);
    }

    /// Makes a cut that has not been shown yet a fade of this many seconds.
    pub fn soften_cut(&mut self, seconds: f32) {
        if let Some(fade) = self.fade.as_mut().filter(|fade| fade.seconds == 0.0) {
            fade.seconds = seconds.max(0.0);
        }
    }

    pub fn stop(&mut self) {
        self.head = None;
        self.fade = None;
        self.passed.clear();
    }

    /// Whether the moment this many seconds into the clip has just gone by.
    pub fn has_passed(&self, moment: f32, is_in_step: bool, repertoire: &Repertoire) -> bool {
        self.head.is_some_and(|it| self.passed.contains(it.phase(moment, repertoire), is_in_step))
    }

    /// Lets `seconds` pass, in which the clips move at `speed`, and works out the pose.
    pub fn step(&mut self, seconds: f32, speed: f32, repertoire: &Repertoire, mask: Option<&Mask>) {
        self.passed.begin_frame();
        let Some(head) = &mut self.head else { return };
        head.advance(seconds * speed, repertoire, Some(&mut self.passed));
        head.sample(repertoire, mask, &mut self.pose, &mut self.scratch);

        let Some(fade) = &mut self.fade else { return };
        fade.elapsed += seconds;
        if fade.elapsed >= fade.seconds {
            self.fade = None;
            return;
        }
        if let Some(from) = &mut fade.from {
            from.advance(seconds * speed, repertoire, None);
            from.sample(repertoire, mask, &mut self.old_pose, &mut self.scratch);
        }
        self.pose.blend_from(&self.old_pose, fade.elapsed / fade.seconds, mask);
    }
}
