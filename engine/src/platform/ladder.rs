//! Smooth by default: a screen steps down a ladder of temporal scales until its frames fit, and up again.
//!
//! Each step down measures what it gains. A step back up is taken only if frames would fit even after losing
//! that again, which keeps the scale from pumping.

use crate::render::AutomaticScale;

/// From the top down. The first is the picture as the game asks for it.
const RUNGS: [Option<AutomaticScale>; 10] = [
    None,
    rung(0.85, 1.0),
    rung(0.75, 1.0),
    rung(0.66, 1.0),
    rung(0.58, 1.0),
    rung(0.5, 1.0),
    // The rest are for a screen so large that building its picture is itself too slow.
    rung(0.5, 0.75),
    rung(0.5, 0.5),
    rung(0.35, 0.5),
    rung(0.25, 0.5),
];
/// No picture is built with fewer pixels than this, but for a smaller screen's own.
const FEWEST_BUILT: f32 = 0.95 * 1920.0 * 1080.0;
/// Frames are judged once there are this many and they have taken this long, or else once there are the most.
const FEWEST_FRAMES: usize = 4;
const ENOUGH_SECONDS: f32 = 0.2;
const MOST_FRAMES: usize = 20;
/// As shares of a frame's time: the work that is too much, and the most that is stepped up to.
const TOO_MUCH: f32 = 0.9;
const ROOMY: f32 = 0.75;
/// Scaling that saves less than this share is not worth its blur.
const LEAST_GAIN: f32 = 0.1;
/// After giving up, it tries again once the work has changed by this factor.
const NEW_SCENE: f32 = 1.5;

const fn rung(drawn: f32, built: f32) -> Option<AutomaticScale> {
    Some(AutomaticScale { drawn, built })
}

#[derive(Default)]
pub(super) struct ScaleLadder {
    rung: usize,
    size: (u32, u32),
    /// The work of the frames since the last judgement, in seconds.
    frames: Vec<f32>,
    /// By rung, how many times more work the one above was found to take.
    gains: [f32; RUNGS.len()],
    state: State,
}

/// Work is counted as a share of a frame's time.
#[derive(Clone, Copy, Default)]
enum State {
    #[default]
    Steady,
    /// It has just come down from a rung with this much work.
    Descended(f32),
    /// No rung fits, and it has gone back to the one that it will stay on.
    GivingUp,
    /// That has this much work.
    GivenUp(f32),
}

impl ScaleLadder {
    pub fn scale(&self) -> Option<AutomaticScale> {
        RUNGS[self.rung]
    }

    /// Takes the `seconds` that a frame's work took, on a screen of this size.
    pub fn add_frame(&mut self, seconds: f32, rate: f32, size: (u32, u32)) {
        if std::mem::replace(&mut self.size, size) != size {
            self.rung = self.rung.min(self.lowest(0.0));
            self.state = State::Steady;
            self.frames.clear();
        }
        self.frames.reserve(MOST_FRAMES - self.frames.len());
        self.frames.push(seconds);
        let count = self.frames.len();
        if count >= MOST_FRAMES
            || count >= FEWEST_FRAMES && self.frames.iter().sum::<f32>() >= ENOUGH_SECONDS
        {
            // The median takes no notice of a frame that loads something.
            let median = *self.frames.select_nth_unstable_by((count - 1) / 2, f32::total_cmp).1;
            self.frames.clear();
            self.judge(median * rate);
        }
    }

    /// The lowest rung for this screen that draws at least some share of its width.
    fn lowest(&self, least_drawn: f32) -> usize {
        let pixels = self.size.0 as f32 * self.size.1 as f32;
        let is_allowed = |&AutomaticScale { drawn, built }: &AutomaticScale| {
            drawn >= least_drawn && (built == 1.0 || pixels * built * built >= FEWEST_BUILT)
        };
        RUNGS.iter().flatten().take_while(|it| is_allowed(it)).count()
    }

    fn judge(&mut self, work: f32) {
        match std::mem::take(&mut self.state) {
            State::Steady => {}
            State::Descended(above) => self.gains[self.rung] = above / work,
            State::GivingUp => return self.state = State::GivenUp(work),
            State::GivenUp(known)
                if work > TOO_MUCH && (known / NEW_SCENE..known * NEW_SCENE).contains(&work) =>
            {
                return self.state = State::GivenUp(known);
            }
            State::GivenUp(_) => {}
        }
        if work <= TOO_MUCH {
            // A rung is passed over if the one above it is cheaper, as the first may be.
            let mut expected = work;
            for above in (0..self.rung).rev() {
                expected *= self.gains[above + 1];
                if expected <= ROOMY {
                    return self.rung = above;
                }
            }
        } else if self.rung < self.lowest(0.0) {
            self.rung += 1;
            self.state = State::Descended(work);
        } else {
            let half = self.lowest(0.5);
            let gain: f32 = self.gains[1..=half].iter().product();
            self.rung = if gain * (1.0 - LEAST_GAIN) < 1.0 { 0 } else { half };
            self.state = State::GivingUp;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    const FULL_HD: (u32, u32) = (1920, 1080);

    /// Milliseconds of work: for any frame, for drawing all of it, and for building all of it.
    #[derive(Clone, Copy)]
    struct Costs {
        fixed: f32,
        drawing: f32,
        building: f32,
    }

    /// The scale that 1,500 frames end at. Each differs by up to a tenth, and the last 1,000 must have one scale.
    fn settled(ladder: &mut ScaleLadder, size: (u32, u32), costs: Costs) -> Option<AutomaticScale> {
        let mut random = Random::new(1);
        let scales = Vec::from_iter((0..1500).map(|frame| {
            let work = ladder.scale().map_or(costs.drawing, |AutomaticScale { drawn, built }| {
                costs.drawing * drawn * drawn + costs.building * built * built
            });
            let hitch = if frame % 97 == 0 { 300.0 } else { 0.0 };
            ladder.add_frame(
                ((costs.fixed + work) * random.range(0.9..1.1) + hitch) / 1000.0,
                60.0,
                size,
            );
            ladder.scale()
        }));
        assert!(scales[500..].iter().all(|&scale| scale == scales[500]), "it pumps");
        scales[500]
    }

    #[test]
    fn it_stays_as_high_as_fits_and_returns_when_it_can() {
        let ladder = &mut ScaleLadder::default();
        let light = Costs { fixed: 1.0, drawing: 8.0, building: 3.0 };
        assert_eq!(settled(ladder, FULL_HD, light), None);
        assert_eq!(settled(ladder, FULL_HD, Costs { drawing: 22.0, ..light }), rung(0.66, 1.0));
        assert_eq!(settled(ladder, FULL_HD, Costs { drawing: 200.0, ..light }), rung(0.5, 1.0));
        assert_eq!(settled(ladder, FULL_HD, light), None);
    }

    #[test]
    fn no_amount_of_work_makes_it_pump() {
        for drawing in (10..60).map(|whole| whole as f32) {
            settled(
                &mut ScaleLadder::default(),
                FULL_HD,
                Costs { fixed: 1.0, drawing, building: 3.0 },
            );
        }
    }

    #[test]
    fn a_game_whose_own_work_is_too_much_stays_sharp() {
        let costs = Costs { fixed: 40.0, drawing: 3.0, building: 3.0 };
        assert_eq!(settled(&mut ScaleLadder::default(), FULL_HD, costs), None);
    }

    #[test]
    fn a_large_screen_builds_a_smaller_picture_and_goes_under_half_only_to_reach_the_rate() {
        let costs = Costs { fixed: 1.0, drawing: 130.0, building: 14.0 };
        let size = (3840, 2160);
        assert_eq!(settled(&mut ScaleLadder::default(), size, costs), rung(0.25, 0.5));
        let hopeless = Costs { drawing: 600.0, ..costs };
        assert_eq!(settled(&mut ScaleLadder::default(), size, hopeless), rung(0.5, 0.5));
    }
}
