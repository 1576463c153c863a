//! Fingers on a screen. Each keeps the job that it got where it came down: it works an on-screen control,
//! looks around, or stands in for the mouse.

use std::borrow::Cow;

use glam::Vec2;

use super::devices::MouseButton;
use super::event::InputEvent;
use super::state::Input;

/// Thumbs are inexact, so a control takes those that land within this many times its radius.
const REACH: f32 = 1.4;
/// The part of a stick's radius in which it is at rest.
const DEAD_ZONE: f32 = 0.12;
/// A finger looks as far as a mouse that moves this many times as far, in the layout's units.
const LOOK_GAIN: f32 = 1.5;
/// A screen reports ten at most. Others are ignored.
const MOST_FINGERS: usize = 16;

/// What an on-screen control works.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum TouchActions {
    Button(&'static str),
    Stick { right: &'static str, up: &'static str },
}

/// An on-screen control as it was last shown, in the frame's pixels.
#[derive(Clone, Debug)]
pub(crate) struct ShownControl {
    pub actions: TouchActions,
    pub label: Cow<'static, str>,
    pub center: Vec2,
    pub radius: f32,
}

impl ShownControl {
    /// How far a point is to the right of the centre and above it, in radii.
    fn offset_of(&self, point: Vec2) -> Vec2 {
        (point - self.center) * Vec2::new(1.0, -1.0) / self.radius
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Job {
    Control(TouchActions),
    Look,
    Mouse,
    /// Another finger has its job, or its control is gone.
    Idle,
}

impl Job {
    /// The action that is held for as long as a finger has this job.
    fn held_action(self) -> Option<&'static str> {
        match self {
            Self::Control(TouchActions::Button(action)) => Some(action),
            Self::Look => Some("look_drag"),
            _ => None,
        }
    }
}

#[derive(Debug)]
struct Finger {
    id: u64,
    position: Vec2,
    job: Job,
}

/// The on-screen controls, and the fingers that are down.
#[derive(Debug, Default)]
pub(crate) struct Touchscreen {
    pub controls: Vec<ShownControl>,
    /// The frame's pixels to one unit of the controls' layout.
    pub scale: f32,
    fingers: Vec<Finger>,
}

impl Touchscreen {
    /// Where the finger on a control is, in its radii to the right and up, and no further out than 1.
    pub fn push_on(&self, control: &ShownControl) -> Option<Vec2> {
        let finger = self.fingers.iter().find(|it| it.job == Job::Control(control.actions))?;
        Some(control.offset_of(finger.position).clamp_length_max(1.0))
    }

    pub(super) fn holds(&self, action: &str) -> bool {
        self.fingers.iter().any(|finger| finger.job.held_action() == Some(action))
    }

    /// How far fingers push an action.
    pub(super) fn axis(&self, action: &str) -> f32 {
        let of_control = |control: &ShownControl| {
            let TouchActions::Stick { right, up } = control.actions else { return None };
            let push = self.push_on(control)?;
            let strength = (push.length() - DEAD_ZONE).max(0.0) / (1.0 - DEAD_ZONE);
            let push = push.normalize_or_zero() * strength;
            Some(push.x * f32::from(action == right) + push.y * f32::from(action == up))
        };
        self.controls.iter().filter_map(of_control).sum::<f32>() + f32::from(self.holds(action))
    }

    /// The name of the control that works an action.
    pub(super) fn label(&self, action: &str) -> Option<Cow<'static, str>> {
        let works = |control: &&ShownControl| match control.actions {
            TouchActions::Button(own) => own == action,
            TouchActions::Stick { right, up } => right == action || up == action,
        };
        self.controls.iter().find(works).map(|control| control.label.clone())
    }

    fn control_at(&self, point: Vec2) -> Option<TouchActions> {
        let distances = self.controls.iter().map(|it| (it.offset_of(point).length(), it.actions));
        let within_reach = distances.filter(|&(distance, _)| distance <= REACH);
        within_reach.min_by(|one, other| one.0.total_cmp(&other.0)).map(|(_, actions)| actions)
    }

    fn has_job(&self, job: Job) -> bool {
        self.fingers.iter().any(|finger| finger.job == job)
    }
}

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
