//! Where in its pixel each frame takes its sample, and noticing that the pictures have begun to repeat.

use glam::IVec2;

use crate::raster::grid::SUBPIXELS;

/// A cycle of positions in a pixel: a rank-1 lattice, whose points are evenly spread after any number of steps.
#[derive(Clone, Copy, PartialEq)]
struct Lattice {
    points: i32,
    step: IVec2,
}

impl Lattice {
    /// One that has about four points in each of the frame's pixels.
    fn for_scale(scale: f32) -> Self {
        match scale {
            0.45.. => Self { points: 17, step: IVec2::new(11, 7) },
            0.22.. => Self { points: 67, step: IVec2::new(54, 37) },
            _ => Self { points: 257, step: IVec2::new(207, 145) },
        }
    }
}

/// What the last pictures say of a view.
#[derive(Clone, Copy, PartialEq)]
pub enum Stillness {
    Changing,
    /// This many pictures in a row have equalled those of the cycle before.
    Settling(i32),
    /// A whole cycle has. The jitter stops, and there is nothing more to learn.
    Settled,
}

pub struct Jitter {
    lattice: Lattice,
    phase: i32,
    /// By phase, the fingerprint of the last picture.
    pictures: Vec<Option<u64>>,
    pub stillness: Stillness,
}

impl Default for Jitter {
    fn default() -> Self {
        Self {
            lattice: Lattice::for_scale(1.0),
            phase: 0,
            pictures: Vec::new(),
            stillness: Stillness::Changing,
        }
    }
}

impl Jitter {
    /// Moves on to the next frame, which is drawn at this scale.
    pub fn advance(&mut self, scale: f32) {
        let lattice = Lattice::for_scale(scale);
        if std::mem::replace(&mut self.lattice, lattice) != lattice || self.pictures.is_empty() {
            self.pictures = vec![None; lattice.points as usize];
            self.stillness = Stillness::Changing;
            self.phase = 0;
        } else if self.stillness != Stillness::Settled {
            self.phase = (self.phase + 1) % lattice.points;
        }
    }

    /// How far the picture is moved, in subpixels.
    pub fn offset(&self) -> IVec2 {
        let Lattice { points, step } = self.lattice;
        ((step * self.phase + points / 2) % points - points / 2) * SUBPIXELS / points
    }

    /// Takes the fingerprint of this frame's picture. `None` stands for one that is surely new.
    pub fn note(&mut self, picture: Option<u64>) {
        let before = self.pictures[self.phase as usize];
        self.stillness = match self.stillness {
            _ if picture.is_none() || before != picture => Stillness::Changing,
            Stillness::Changing => Stillness::Settling(1),
            Stillness::Settling(count) if count < self.lattice.points => {
                Stillness::Settling(count + 1)
            }
            Stillness::Settling(_) | Stillness::Settled => Stillness::Settled,
        };
        if before.is_some() && before != picture || picture.is_none() {
            self.pictures.fill(None);
        }
        self.pictures[self.phase as usize] = picture;
    }
}
