//! Fingers on a screen. Each keeps the job that it got where it came down: it works an on-screen control,
//! looks around, or stands in for the mouse.

use glam::Vec2;

use super::devices::MouseButton;
use super::event::InputEvent;
use super::state::Input;
use super::touch::{Finger, Job, Touchscreen};

/// A finger looks as far as a mouse that moves this many times as far, in the layout's units.
const LOOK_GAIN: f32 = 1.5;
/// A screen reports ten at most. Others are ignored.
const MOST_FINGERS: usize = 16;

impl Input {
    /// A finger has come down or moved. Returns whether the game is to see that event, which it does not
    /// if it gets the mouse's in its place.
    pub(super) fn move_finger(&mut self, id: u64, position: Vec2) -> bool {
        let Some(finger) = self.touchscreen.fingers.iter_mut().find(|it| it.id == id) else {
            return self.put_finger_down(id, position);
        };
        let way = position - std::mem::replace(&mut finger.position, position);
        let job = finger.job;
        match job {
            Job::Look => self.move_mouse(way * LOOK_GAIN / self.touchscreen.scale),
            Job::Mouse => {
                self.apply(InputEvent::Cursor(position.x, position.y));
                self.apply(InputEvent::Motion(way.x, way.y));
            }
            Job::Control(_) | Job::Idle => {}
        }
        job != Job::Mouse
    }

    fn put_finger_down(&mut self, id: u64, position: Vec2) -> bool {
        let screen = &self.touchscreen;
        if screen.fingers.len() == MOST_FINGERS {
            return false;
        }
        let wanted = if screen.controls.is_empty() || self.claim.panel_at(position).is_some() {
            Job::Mouse
        } else {
            screen.control_at(position).map_or(Job::Look, Job::Control)
        };
        let job = if screen.has_job(wanted) { Job::Idle } else { wanted };
        self.touchscreen.fingers.push(Finger { id, position, job });
        if let Some(action) = job.held_action() {
            self.flip_action(action, true);
        }
        if job == Job::Mouse {
            self.apply(InputEvent::Cursor(position.x, position.y));
            self.apply(InputEvent::MouseButton(MouseButton::Left, true));
        }
        job != Job::Mouse
    }

    /// Like `move_finger`, for one that has come up.
    pub(super) fn lift_finger(&mut self, id: u64) -> bool {
        let fingers = &mut self.touchscreen.fingers;
        let Some(index) = fingers.iter().position(|it| it.id == id) else { return false };
        let job = fingers.remove(index).job;
        if let Some(action) = job.held_action() {
            self.flip_action(action, false);
        }
        if job == Job::Mouse {
            self.apply(InputEvent::MouseButton(MouseButton::Left, false));
        }
        job != Job::Mouse
    }

    /// Lets go of the controls that are no longer shown.
    pub(crate) fn release_vanished_controls(&mut self) {
        for index in 0..self.touchscreen.fingers.len() {
            let Touchscreen { controls, fingers, .. } = &mut self.touchscreen;
            let job = fingers[index].job;
            let is_gone = match job {
                Job::Control(actions) => controls.iter().all(|it| it.actions != actions),
                Job::Look => controls.is_empty(),
                Job::Mouse | Job::Idle => false,
            };
            if is_gone {
                fingers[index].job = Job::Idle;
                job.held_action().into_iter().for_each(|action| self.flip_action(action, false));
            }
        }
    }
}
