//! glTF skins, as the engine's skeletons.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use glam::{Affine3, Mat4, Vec3};
use gltf_json::{self as json, Index};

use super::accessor::Buffers;
use super::document::{cached, item};
use super::mesh::Primitive;
use super::morph::Morphs;
use super::nodes::Tree;
use crate::assets::model::parts::Piece;
use crate::error::{Error, Result};
use crate::limits;
use crate::scene::Transform;
use crate::scene::animation::{Binding, Bone, Joint, Morph, Skeleton, Skin};

/// A node that has both a mesh with joints and a skin.
pub(super) struct Request {
    pub node: usize,
    pub part: usize,
    pub skin: Index<json::Skin>,
    pub primitives: Arc<[Primitive]>,
}

/// Adds the skinned meshes. Only their joints place them, never their own nodes, so each becomes a
/// part at the model's root, which takes over the node's name and its morph weights.
pub(super) fn bind(
    buffers: &Buffers<'_>,
    tree: &mut Tree,
    morphs: &mut Morphs,
    requests: &[Request],
) -> Result<()> {
    let matrices = tree.parts.matrices();
    let is_visible = tree.parts.visibilities();
    let mut skeletons = HashMap::new();
    let mut bones = 0;
    for &Request { node, part, skin, ref primitives } in requests {
        let at_skin = |error: Error| error.at(format_args!("skin {skin}"));
        let skeleton = cached(&mut skeletons, skin.value(), || {
            read_skeleton(buffers, skin, tree).map(Arc::new).map_err(at_skin)
        })?;
        // Each piece keeps its own copy of the pose.
        bones += (primitives.len() * (skeleton.bones.len() + skeleton.joints.len())) as u64;
        limits::check("bones in a model's skinned parts", bones, limits::ENTITIES)?;

        // A node that mirrors usually has joints that do too. With the mirror in the part's
        // transform, the two cancel and no triangle has to be wound the other way.
        let mirror = Vec3::ONE.with_x(matrices[part].matrix3.determinant().signum());
        let transform = Transform::IDENTITY.with_scale(mirror);
        let name = tree.parts.take_name(part);
        let holder = tree.parts.add(name.as_deref(), None, transform);
        if !is_visible[part] {
            tree.parts.hide(holder);
        }
        morphs.add_weights(buffers.document, node, &mut tree.parts, holder);

        let bound = primitives.iter().filter(|it| it.has_joints()).map(|primitive| {
            let morph = morphs.morph(node, &primitive.targets);
            // A mirror is its own inverse.
            bind_piece(primitive, &skeleton, transform.affine(), morph)
        });
        tree.parts.show(holder, bound.collect::<Result<_>>().map_err(at_skin)?);
        let rigid = primitives.iter().filter(|it| !it.has_joints());
        tree.parts.show(part, rigid.map(|it| it.piece(node, morphs)).collect());
    }
    Ok(())
}

fn bind_piece(
    primitive: &Primitive,
    skeleton: &Skeleton,
    into_part: Affine3,
    morph: Option<Morph>,
) -> Result<Piece> {
    let joints = skeleton.joints.len();
    let mut influences = primitive.influences.iter();
    if let Some(stray) = influences.find(|it| it.weight != 0.0 && it.joint as usize >= joints) {
        return Err(format!("a vertex uses joint {}, but there are {joints}", stray.joint).into());
    }
    let Primitive { mesh, material, influences, .. } = primitive;
    let skin = Skin::new(skeleton, mesh.positions(), influences, into_part);
    let binding = Arc::new(Binding::new(mesh.clone(), Some(skin), morph));
    Ok(Piece { mesh: binding.rest().clone(), material: material.clone(), binding: Some(binding) })
}

fn read_skeleton(buffers: &Buffers<'_>, skin: Index<json::Skin>, tree: &Tree) -> Result<Skeleton> {
    let json = item(&buffers.document.skins, skin, "skin")?;
    let joint_parts = Vec::from_iter(json.joints.iter().filter_map(|it| tree.part_of[it.value()]));
    let mut needed = BTreeSet::new();
    for &joint in &joint_parts {
        let mut next = Some(joint);
        while let Some(part) = next.filter(|&part| needed.insert(part)) {
            next = tree.parts[part].parent;
        }
    }
    // Parts are numbered parents first, so the bones are too.
    let needed = Vec::from_iter(needed);
    let bone_of = |part| needed.partition_point(|&other| other < part);
    let bones = needed.iter().map(|&part| Bone {
        part,
        parent: tree.parts[part].parent.map(bone_of),
        rest: tree.parts[part].transform,
    });

    let matrices = json.inverse_bind_matrices.map(|it| buffers.accessor(it, &[16])).transpose()?;
    let joint = |(index, &part): (usize, &usize)| -> Result<Joint> {
        let matrix = match &matrices {
            None => Mat4::IDENTITY,
            Some(matrices) if index < matrices.count => Mat4::from_cols_array(&matrices.get(index)),
            Some(_) => return Err(format!("joint {index} has no inverse bind matrix").into()),
        };
        if !matrix.is_finite() {
            return Err(format!("inverse bind matrix {index} is not finite").into());
        }
        Ok(Joint { bone: bone_of(part), inverse_bind: Affine3::from_mat4(matrix) })
    };
    let joints = joint_parts.iter().enumerate().map(joint).collect::<Result<_>>()?;
    Ok(Skeleton { bones: bones.collect(), joints })
}
