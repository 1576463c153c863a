//! A mesh with its skin and its morph targets, which all instances of a model share.

use std::sync::Arc;

use glam::{Affine3, Vec3};

use super::mesh_pool::MeshPool;
use super::morph::Morph;
use super::skin::{Skin, is_mirror};
use crate::geometry::Aabb;
use crate::mesh::Mesh;
use crate::scene::Transform;

/// Bounds grow by this share of their distance from the origin, to hold what rounding moves.
const SLACK: f32 = 1e-4;

/// All that deforms one mesh. Morph targets come first, and then the skin.
pub(crate) struct Binding {
    unposed: Mesh,
    pub(super) skin: Option<Skin>,
    pub(super) morph: Option<Morph>,
    /// The mesh in the pose that the file gives. An instance shows it until it needs its own copy.
    rest: Mesh,
    pub(super) rest_winding: Arc<Winding>,
}

/// What the shape of a mesh depends on.
#[derive(Default)]
pub(super) struct MeshPose {
    pub bones: Vec<Transform>,
    /// The skin's matrices for these bones.
    pub palette: Vec<Affine3>,
    pub weights: Vec<f32>,
}

/// A joint that mirrors turns its triangles inside out, so they must be wound the other way to keep
/// their outsides showing. This holds the meshes for one set of such joints, which is nearly always
/// the empty one.
pub(super) struct Winding {
    is_joint_mirrored: Vec<bool>,
    pub meshes: MeshPool,
}

impl Binding {
    pub fn new(unposed: Mesh, skin: Option<Skin>, morph: Option<Morph>) -> Self {
        let pose = MeshPose::at_rest(skin.as_ref(), morph.as_ref());
        let rest_winding = Arc::new(Winding::new(&unposed, skin.as_ref(), &pose));
        let mut binding = Self { rest: unposed.clone(), unposed, skin, morph, rest_winding };
        if binding.skin.is_some() || pose.weights.iter().any(|&weight| weight != 0.0) {
            binding.rest = binding.posed(&pose, &binding.rest_winding);
        }
        binding
    }

    /// The binding of another part that has no skin, and the same targets and weights as this one.
    pub fn sharing_meshes_with(&self, morph: Morph) -> Self {
        let (unposed, rest) = (self.unposed.clone(), self.rest.clone());
        Self {
            unposed,
            skin: None,
            morph: Some(morph),
            rest,
            rest_winding: self.rest_winding.clone(),
        }
    }

    pub fn rest(&self) -> &Mesh {
        &self.rest
    }

    /// The winding that `pose` needs. It is `known` where that one fits.
    pub(super) fn winding(&self, pose: &MeshPose, known: &Arc<Winding>) -> Arc<Winding> {
        let fits = |it: &&Arc<Winding>| {
            it.is_joint_mirrored.iter().copied().eq(pose.palette.iter().map(is_mirror))
        };
        let found = [known, &self.rest_winding].into_iter().find(fits).cloned();
        found.unwrap_or_else(|| Arc::new(Winding::new(&self.unposed, self.skin.as_ref(), pose)))
    }

    /// A copy of the mesh in this pose.
    pub(super) fn posed(&self, pose: &MeshPose, winding: &Winding) -> Mesh {
        let mut mesh = winding.meshes.take();
        self.deform(pose, &mut mesh);
        mesh
    }

    /// Whether `mesh` has the model's shape, so that the joints' weights and the targets fit it. It may
    /// have other colours or UVs.
    pub(super) fn fits(&self, mesh: &Mesh) -> bool {
        let shape = mesh.unposed();
        let is_same = |own: &Mesh| own.positions() == shape.positions();
        !mesh.is_reshaped() && (is_same(&self.unposed) || is_same(&self.rest))
    }

    /// Poses a mesh that [fits](Binding::fits).
    pub(super) fn deform(&self, pose: &MeshPose, mesh: &mut Mesh) {
        mesh.deform(|positions, normals| self.pose_vertices(pose, positions, normals));
    }

    fn pose_vertices(&self, pose: &MeshPose, positions: &mut [Vec3], normals: &mut [Vec3]) {
        let count = normals.len().min(self.unposed.normals().len());
        let normals = &mut normals[..count];
        positions.copy_from_slice(self.unposed.positions());
        normals.copy_from_slice(&self.unposed.normals()[..count]);
        if let Some(morph) = &self.morph {
            morph.apply(&pose.weights, positions, normals);
        }
        if let Some(skin) = &self.skin {
            skin.apply(&pose.palette, positions, normals);
        }
        // A mesh holds only finite numbers, whatever a game does to the bones.
        positions.iter_mut().filter(|it| !it.is_finite()).for_each(|it| *it = Vec3::ZERO);
    }

    /// A box around the mesh in this pose, at a cost that does not depend on its vertices. `None`
    /// if none can be given.
    pub(super) fn conservative_bounds(&self, pose: &MeshPose) -> Option<Aabb> {
        let by = self.morph.as_ref().map_or(Aabb::ORIGIN, |it| it.displacement(&pose.weights));
        let bounds = match &self.skin {
            Some(skin) => skin.bounds(&pose.palette, by)?,
            None => self.unposed.bounds().minkowski_sum(by),
        };
        let reach = bounds.min.abs().max(bounds.max.abs()).max_element();
        bounds.size().is_finite().then(|| bounds.grown(reach * SLACK))
    }

    /// The smallest box around the mesh in this pose.
    pub(super) fn exact_bounds(&self, pose: &MeshPose) -> Aabb {
        let mut positions = self.unposed.positions().to_vec();
        self.pose_vertices(pose, &mut positions, &mut []);
        Aabb::around(positions)
    }
}

impl MeshPose {
    pub fn at_rest(skin: Option<&Skin>, morph: Option<&Morph>) -> Self {
        let mut pose = Self::default();
        if let Some(skin) = skin {
            pose.bones.extend(skin.bones().iter().map(|bone| bone.rest));
            skin.find_palette(&pose.bones, &mut pose.palette);
        }
        if let Some(morph) = morph {
            pose.weights.extend_from_slice(&morph.rest);
        }
        pose
    }
}

impl Winding {
    fn new(unposed: &Mesh, skin: Option<&Skin>, pose: &MeshPose) -> Self {
        let is_joint_mirrored = Vec::from_iter(pose.palette.iter().map(is_mirror));
        let original = match skin.filter(|_| is_joint_mirrored.contains(&true)) {
            Some(skin) => unposed.rewound(&skin.vertices_of(&is_joint_mirrored)),
            None => unposed.clone(),
        };
        Self { is_joint_mirrored, meshes: MeshPool::new(original) }
    }
}

#[cfg(test)]
mod tests {
    use glam::{Quat, Vec2, vec3};

    use super::super::skin::{Bone, Influence, Joint, Skeleton};
    use super::*;

    #[test]
    fn given_and_derived_tangents_follow_a_joint_that_turns_and_mirrors() {
        let triangle = Mesh::builder([Vec3::ZERO, Vec3::X, Vec3::Y]).normals([Vec3::Z; 3]);
        let triangle = triangle.uvs([Vec2::Y, Vec2::ONE, Vec2::ZERO]);
        for builder in [triangle.clone(), triangle.tangents([Vec3::X.extend(1.0); 3])] {
            for mirror in [1.0, -1.0] {
                let rest = Transform::IDENTITY.with_rotation(Quat::from_rotation_y(0.7));
                let rest = rest.with_scale(vec3(mirror, 1.0, 1.0));
                let skeleton = Skeleton {
                    bones: vec![Bone { part: 0, parent: None, rest }],
                    joints: vec![Joint { bone: 0, inverse_bind: Affine3::IDENTITY }],
                };
                let mesh = builder.clone().build().unwrap();
                let influences = [Influence { joint: 0, weight: 1.0 }; 3];
                let skin = Skin::new(&skeleton, mesh.positions(), &influences, Affine3::IDENTITY);
                let binding = Binding::new(mesh, Some(skin), None);
                let found = binding.rest().data().corner_tangents(0);
                let expected = (rest.rotation * Vec3::X * mirror).extend(mirror);
                assert_eq!(found.iter().filter(|it| it.abs_diff_eq(expected, 1e-5)).count(), 3);
            }
        }
    }
}
