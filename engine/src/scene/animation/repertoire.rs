//! A model's animations, and the parts that they drive.

use std::ops::Range;

use super::clip::{Clip, Mask, Pose};
use crate::error::{Error, Result};

#[derive(Default)]
pub(crate) struct Repertoire {
    pub clips: Vec<Clip>,
    /// For each transform in a pose, the index of its part.
    pub targets: Vec<usize>,
    /// The index of each part whose morph weights are driven, and where they are in a pose.
    pub morphed: Vec<(usize, Range<usize>)>,
    /// The pose where no clip says otherwise.
    pub rest: Pose,
    /// Every part of the model, parents first. It is empty if there are no clips.
    pub outline: Vec<OutlinePart>,
}

/// A part's position in its model's tree.
pub(crate) struct OutlinePart {
    pub name: Option<String>,
    pub parent: Option<usize>,
}

impl Repertoire {
    pub fn find_clip(&self, name: &str) -> Result<usize> {
        self.clips.iter().position(|clip| clip.name == name).ok_or_else(|| {
            let names = Vec::from_iter(self.clips.iter().map(|clip| &clip.name));
            Error::new(format_args!("no animation named {name:?} among {names:?}"))
        })
    }

    pub fn find_part(&self, name: &str) -> Result<usize> {
        let found = self.outline.iter().position(|part| part.name.as_deref() == Some(name));
        found.ok_or_else(|| {
            let names = Vec::from_iter(self.outline.iter().filter_map(|part| part.name.as_ref()));
            Error::new(format_args!("no bone named {name:?} among {names:?}"))
        })
    }

    /// What belongs to one part and to those below it.
    pub fn mask_from(&self, top: usize) -> Mask {
        let mut is_below = Vec::with_capacity(self.outline.len());
        for (index, part) in self.outline.iter().enumerate() {
            is_below.push(index == top || part.parent.is_some_and(|parent| is_below[parent]));
        }
        let mut weights = vec![false; self.rest.weights.len()];
        for (part, range) in &self.morphed {
            weights[range.clone()].fill(is_below[*part]);
        }
        Mask { transforms: self.targets.iter().map(|&part| is_below[part]).collect(), weights }
    }
}
