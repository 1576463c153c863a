//! Where a view's camera and instances were in its last picture, which motion is measured from.

use std::collections::HashMap;

use foldhash::fast::FixedState;
use glam::{Affine3, UVec2};

use super::bit_set::BitSet;
use super::instances::{Instance, Instances};
use super::view::ViewProjection;
use crate::mesh::meshlets::Packet;
use crate::stamp::Stamp;

#[derive(Default)]
pub struct PastPlaces {
    /// The projection, and the size of the picture that it was for.
    camera: Option<(ViewProjection, UVec2)>,
    /// Of the instances that were drawn.
    places: Vec<Place>,
    /// By ID, an index into `places`. It counts only if the place there has that ID.
    by_id: Vec<u32>,
    /// By ID, those of the instances whose vertices can move.
    shapes: HashMap<u32, Shape, FixedState>,
}

struct Place {
    id: u32,
    /// What tells it from a later instance with the same ID: the identity of its undeformed mesh.
    mesh: usize,
    matrix: Affine3,
}

#[derive(Default)]
struct Shape {
    stamp: Stamp,
    packets: Vec<Packet>,
    is_in_use: bool,
}

/// How an instance stood before it moved.
pub struct PastPose<'a> {
    pub matrix: Affine3,
    pub packets: &'a [Packet],
}

impl PastPlaces {
    /// The last projection, as it would be for a picture of this size.
    pub fn projection(&self, size: UVec2) -> Option<ViewProjection> {
        let (projection, own_size) = self.camera?;
        let focal = projection.focal * (size.y as f32 / own_size.y as f32);
        Some(ViewProjection { focal, ..projection })
    }

    /// `None` for an instance that has not moved, or was not drawn.
    #[inline]
    pub fn pose_of<'a>(&'a self, instance: Instance<'a>) -> Option<PastPose<'a>> {
        let id = instance.id();
        let place = self.places.get(*self.by_id.get(id as usize)? as usize)?;
        if place.id != id || place.mesh != instance.shared_mesh().undeformed_identity() {
            return None;
        }
        let mesh = instance.mesh();
        let packets = &mesh.meshlets.packets;
        let shape = self.shapes.get(&id);
        let shape = shape.filter(|it| it.stamp != mesh.stamp && it.packets.len() == packets.len());
        let packets = shape.map_or(packets, |shape| &shape.packets);
        let has_moved = shape.is_some() || place.matrix != instance.matrix();
        has_moved.then_some(PastPose { matrix: place.matrix, packets })
    }

    /// Notes the picture that has just been drawn.
    pub fn record(
        &mut self,
        projection: ViewProjection,
        size: UVec2,
        instances: Instances<'_>,
        drawn: &BitSet,
    ) {
        self.camera = Some((projection, size));
        self.places.clear();
        for instance in drawn.iter().map(|index| instances.get(index)) {
            let id = instance.id();
            let mesh = instance.shared_mesh().undeformed_identity();
            if self.by_id.len() <= id as usize {
                self.by_id.resize(id as usize + 1, 0);
            }
            self.by_id[id as usize] = self.places.len() as u32;
            self.places.push(Place { id, mesh, matrix: instance.matrix() });
            if mesh != instance.shared_mesh().identity() {
                let shape = self.shapes.entry(id).or_default();
                shape.is_in_use = true;
                if std::mem::replace(&mut shape.stamp, instance.mesh().stamp) != shape.stamp {
                    shape.packets.clone_from(&instance.mesh().meshlets.packets);
                }
            }
        }
        self.shapes.retain(|_, shape| std::mem::take(&mut shape.is_in_use));
    }
}
