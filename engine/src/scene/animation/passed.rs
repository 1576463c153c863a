//! Which moments of a clip have gone by.
//!
//! Animations move once a frame, and a frame may have any number of fixed steps. So frames and steps
//! are told separately, as they are of a key's press, and each hears of a moment exactly once.

use std::ops::Range;

/// Stretches of a clip, in phase: 0 is its start and 1 its end.
#[derive(Default)]
pub(super) struct Passed {
    in_last_frame: Vec<Range<f32>>,
    since_last_step: Vec<Range<f32>>,
}

impl Passed {
    pub fn contains(&self, phase: f32, is_in_step: bool) -> bool {
        let stretches = if is_in_step { &self.since_last_step } else { &self.in_last_frame };
        stretches.iter().any(|stretch| stretch.contains(&phase))
    }

    pub fn add(&mut self, stretch: Range<f32>) {
        if stretch.is_empty() {
            return;
        }
        for stretches in [&mut self.in_last_frame, &mut self.since_last_step] {
            // Joining those that touch keeps the list short in a game that runs no fixed steps.
            let mut joined = stretch.clone();
            stretches.retain(|other| {
                let is_apart = other.end < joined.start || joined.end < other.start;
                if !is_apart {
                    joined = joined.start.min(other.start)..joined.end.max(other.end);
                }
                is_apart
            });
            stretches.push(joined);
        }
    }

    pub fn begin_frame(&mut self) {
        self.in_last_frame.clear();
    }

    pub fn end_step(&mut self) {
        self.since_last_step.clear();
    }

    pub fn clear(&mut self) {
        self.begin_frame();
        self.end_step();
    }
}
