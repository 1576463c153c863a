//! Copies of a mesh for instances to pose, which pass from those that leave the view to those that
//! enter it. Memory then follows what is seen at once, and a steady frame allocates nothing.

use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::mesh::Mesh;

pub(super) struct MeshPool {
    original: Mesh,
    spare: Mutex<Vec<Mesh>>,
}

impl MeshPool {
    pub fn new(original: Mesh) -> Self {
        Self { original, spare: Mutex::default() }
    }

    /// Whether `mesh` is the original or a posed copy of it.
    pub fn owns(&self, mesh: &Mesh) -> bool {
        mesh.is_copy_of(&self.original) && !mesh.is_reshaped()
    }

    /// A mesh in any pose. If it is the original itself, deforming it makes the copy.
    pub fn take(&self) -> Mesh {
        self.spare().pop().unwrap_or_else(|| self.original.clone())
    }

    /// Keeps a copy for the next instance, unless it is still in use elsewhere.
    pub fn give_back(&self, mesh: Mesh) {
        if self.owns(&mesh) && !mesh.is_shared() {
            self.spare().push(mesh);
        }
    }

    fn spare(&self) -> MutexGuard<'_, Vec<Mesh>> {
        self.spare.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
