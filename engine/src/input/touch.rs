//! The on-screen controls as they were last shown, and the fingers that are on them.

use std::borrow::Cow;

use glam::Vec2;

/// Thumbs are inexact, so a control takes those that land within this many times its radius.
const REACH: f32 = 1.4;
/// The part of a stick's radius in which it is at rest.
const DEAD_ZONE: f32 = 0.12;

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
pub(super) enum Job {
    Control(TouchActions),
    Look,
    Mouse,
    /// Another finger has its job, or its control is gone.
    Idle,
}

impl Job {
    /// The action that is held for as long as a finger has this job.
    pub(super) fn held_action(self) -> Option<&'static str> {
        match self {
            Self::Control(TouchActions::Button(action)) => Some(action),
            Self::Look => Some("look_drag"),
            _ => None,
        }
    }
}

#[derive(Debug)]
pub(super) struct Finger {
    pub id: u64,
    pub position: Vec2,
    pub job: Job,
}

/// The on-screen controls, and the fingers that are down.
#[derive(Debug, Default)]
pub(crate) struct Touchscreen {
    pub controls: Vec<ShownControl>,
    /// The frame's pixels to one unit of the controls' layout.
    pub scale: f32,
    pub(super) fingers: Vec<Finger>,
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

    pub(super) fn control_at(&self, point: Vec2) -> Option<TouchActions> {
        let distances = self.controls.iter().map(|it| (it.offset_of(point).length(), it.actions));
        let within_reach = distances.filter(|&(distance, _)| distance <= REACH);
        within_reach.min_by(|one, other| one.0.total_cmp(&other.0)).map(|(_, actions)| actions)
    }

    pub(super) fn has_job(&self, job: Job) -> bool {
        self.fingers.iter().any(|finger| finger.job == job)
    }
}
