//! What the pipeline draws: meshes, each with a place and a look.

use glam::Affine3;

use crate::color::{Color, Tint};
use crate::material::{Material, Surface};
use crate::mesh::{Mesh, Shape};
use crate::transform::Transform;
use crate::workers::BATCH;

/// Where the instances of a batch are.
#[derive(Clone, Copy)]
pub(crate) enum Places<'a> {
    /// Directly in the world.
    Roots(&'a [Transform]),
    /// Wherever their parents put them.
    Children(&'a dyn Family),
}

/// Knows where children are.
pub(crate) trait Family: Sync {
    /// From the own space of the instance with this ID to the world. Not finite means nowhere.
    fn place(&self, id: u32) -> &Affine3;
}

/// Up to [`BATCH`] instances, as columns that are borrowed from wherever they are kept.
#[derive(Clone, Copy)]
pub(crate) struct Batch<'a> {
    /// A number that stays with an instance from frame to frame. The lower one wins a tie in depth.
    pub ids: &'a [u32],
    pub places: Places<'a>,
    pub meshes: &'a [Mesh],
    /// Empty if these instances have none.
    pub materials: &'a [Material],
    /// Empty if these instances have none.
    pub tints: &'a [Tint],
}

impl Batch<'_> {
    /// The triangles of all its instances.
    #[inline(always)]
    pub fn triangles(&self) -> u64 {
        self.meshes.iter().map(|mesh| mesh.shape().triangles.len() as u64).sum()
    }
}

/// Every instance of a frame. An instance's index is its batch's times [`BATCH`], plus its row.
#[derive(Clone, Copy)]
pub(crate) struct Instances<'a>(pub &'a [Batch<'a>]);

impl<'a> Instances<'a> {
    #[inline(always)]
    pub(super) fn get(self, index: u32) -> Instance<'a> {
        Instance { batch: &self.0[index as usize / BATCH], row: index as usize % BATCH }
    }
}

/// One row of a batch.
#[derive(Clone, Copy)]
pub(super) struct Instance<'a> {
    batch: &'a Batch<'a>,
    row: usize,
}

impl<'a> Instance<'a> {
    #[inline(always)]
    pub fn id(self) -> u32 {
        self.batch.ids[self.row]
    }

    /// From the mesh's own space to the world.
    #[inline(always)]
    pub fn matrix(self) -> Affine3 {
        match self.batch.places {
            Places::Roots(transforms) => transforms[self.row].affine(),
            Places::Children(family) => *family.place(self.id()),
        }
    }

    #[inline(always)]
    pub fn shape(self) -> &'a Shape {
        self.batch.meshes[self.row].shape()
    }

    #[inline(always)]
    pub fn surface(self) -> &'a Surface {
        static PLAIN: Surface = Surface::PLAIN;
        self.batch.materials.get(self.row).map_or(&PLAIN, Material::surface)
    }

    /// The material's colour times the tint.
    #[inline(always)]
    pub fn color(self) -> Color {
        self.surface().color * self.batch.tints.get(self.row).map_or(Color::WHITE, |tint| tint.0)
    }
}
