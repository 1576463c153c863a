//! Where a mesh keeps its tangents as the pipeline reads them.

use std::sync::{Mutex, OnceLock};

use super::meshlets::Attribute;
use crate::simd::LANES;

/// The tangents of one packet, as in glTF: each points along growing u, and `normal × tangent * handedness`
/// points up the picture.
#[derive(Clone, Copy, Default)]
pub(crate) struct PacketTangents {
    /// Of unit length.
    pub corners: [Attribute; 3],
    pub handedness: [f32; LANES],
}

/// The tangents of one set of UVs, worked out when they are first needed.
#[derive(Default)]
pub(super) struct LazyTangents {
    pub current: OnceLock<Vec<PacketTangents>>,
    /// The memory of the tangents from before the vertices moved.
    pub spare: Mutex<Vec<PacketTangents>>,
}

impl LazyTangents {
    /// To be called when the vertices have moved.
    pub fn invalidate(&mut self) {
        if let Some(tangents) = self.current.take() {
            self.spare = Mutex::new(tangents);
        }
    }
}

impl Clone for LazyTangents {
    fn clone(&self) -> Self {
        Self::default()
    }
}
