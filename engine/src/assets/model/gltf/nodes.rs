//! The tree of a glTF scene's nodes.

use glam::{DMat3, DVec3, Mat4, Quat, Vec3, Vec4};
use gltf_json::{self as json, Index};
use serde::Deserialize;

use super::document::{Document, extension, item};
use crate::assets::model::parts::Parts;
use crate::assets::model::sources::Sources;
use crate::error::{Error, Result};
use crate::limits;
use crate::scene::Transform;

pub(super) const VISIBILITY_EXTENSION: &str = "KHR_node_visibility";

#[derive(Deserialize)]
struct Visibility {
    visible: Option<bool>,
}

/// The parts that the default scene's nodes become.
pub(super) struct Tree {
    pub parts: Parts,
    /// By node; `None` for one outside the scene.
    pub part_of: Vec<Option<usize>>,
    /// Each node in the scene that has a mesh.
    pub shown: Vec<(usize, Index<json::Mesh>)>,
}

impl Tree {
    pub fn new(document: &Document, sources: &mut Sources) -> Result<Self> {
        let listed = scene_nodes(document, sources)?;
        let roots = roots(document, &listed)?;
        let part_of = vec![None; roots.len()];
        let mut tree = Self { parts: Parts::default(), part_of, shown: Vec::new() };
        for node in listed {
            tree.add(document, roots[node], sources)?;
        }
        let shown = std::mem::take(&mut tree.shown);

        // Some exporters leave a skeleton out of the scene that its mesh is in.
        let mut is_used = vec![false; document.skins.len()];
        for skin in shown.iter().filter_map(|&(node, _)| document.nodes[node].skin) {
            let joints = &item(&document.skins, skin, "skin")?.joints;
            if std::mem::replace(&mut is_used[skin.value()], true) {
                continue;
            }
            for &joint in joints {
                item(&document.nodes, joint, "node")
                    .map_err(|error| error.at(format_args!("skin {skin}")))?;
                tree.add(document, roots[joint.value()], sources)?;
            }
        }
        Ok(Self { shown, ..tree })
    }

    /// Adds a root and all below it, except what is there already.
    fn add(&mut self, document: &Document, root: usize, sources: &mut Sources) -> Result<()> {
        let mut waiting = vec![(root, None)];
        while let Some((index, parent)) = waiting.pop() {
            if self.part_of[index].is_some() {
                continue;
            }
            let node = &document.nodes[index];
            let transform =
                transform(node, sources).map_err(|error| error.at(format_args!("node {index}")))?;
            let part = self.parts.add(node.name.as_deref(), parent, transform);
            self.part_of[index] = Some(part);
            let extensions = node.extensions.as_ref().map(|extensions| &extensions.others);
            match extension(extensions, VISIBILITY_EXTENSION) {
                Ok(Some(Visibility { visible: Some(false) })) => self.parts.hide(part),
                Ok(_) => {}
                Err(error) => sources.warn(error.at(format_args!("node {index}"))),
            }
            self.shown.extend(node.mesh.map(|mesh| (index, mesh)));
            waiting.extend(children(node).iter().rev().map(|child| (child.value(), Some(part))));
        }
        Ok(())
    }
}

fn children(node: &json::Node) -> &[Index<json::Node>] {
    node.children.as_deref().unwrap_or_default()
}

/// Each node's topmost ancestor. Refuses nodes that do not form trees.
///
/// Some exporters give a node that the scene lists a parent outside the scene. That parent is not
/// counted.
fn roots(document: &Document, listed: &[usize]) -> Result<Vec<usize>> {
    let nodes = &document.nodes;
    let mut has_parent = vec![false; nodes.len()];
    for (index, node) in nodes.iter().enumerate() {
        for &child in children(node) {
            item(nodes, child, "node").map_err(|error| error.at(format_args!("node {index}")))?;
            if std::mem::replace(&mut has_parent[child.value()], true) {
                return Err(format!("node {child} has more than one parent").into());
            }
        }
    }
    let mut is_listed = vec![false; nodes.len()];
    listed.iter().for_each(|&node| is_listed[node] = true);
    let mut roots = vec![None; nodes.len()];
    let tops = (0..nodes.len()).filter(|&node| !has_parent[node]);
    let mut waiting = Vec::from_iter(tops.map(|top| (top, top, 0)));
    while let Some((node, root, depth)) = waiting.pop() {
        limits::check("parents above a node", depth, limits::HIERARCHY_DEPTH)?;
        let root = if is_listed[node] && !is_listed[root] { node } else { root };
        roots[node] = Some(root);
        waiting.extend(children(&nodes[node]).iter().map(|child| (child.value(), root, depth + 1)));
    }
    let in_cycle = |node| Error::new(format_args!("the parents of node {node} form a cycle"));
    roots.iter().enumerate().map(|(node, root)| root.ok_or_else(|| in_cycle(node))).collect()
}

/// The nodes that the default scene lists, or else the first scene, or else all nodes.
fn scene_nodes(document: &Document, sources: &mut Sources) -> Result<Vec<usize>> {
    if document.scenes.is_empty() {
        return Ok(Vec::from_iter(0..document.nodes.len()));
    }
    let scene = document.scene.unwrap_or(Index::new(0));
    if document.scenes.len() > 1 {
        sources.warn(format_args!("scenes other than scene {scene} are left out"));
    }
    let checked =
        |&node: &Index<json::Node>| item(&document.nodes, node, "node").map(|_| node.value());
    let nodes = item(&document.scenes, scene, "scene")?.nodes.iter().map(checked);
    nodes.collect::<Result<_>>().map_err(|error| error.at(format_args!("scene {scene}")))
}

fn transform(node: &json::Node, sources: &mut Sources) -> Result<Transform> {
    let transform = match node.matrix.as_ref().map(Mat4::from_cols_array) {
        Some(matrix) => {
            let transform = decompose(&matrix);
            let is_kept = |axis| {
                let (given, kept) = (matrix.col(axis), transform.matrix().col(axis));
                given.abs_diff_eq(kept, 1e-3 * given.length())
            };
            if !(0..4).all(is_kept) {
                sources.warn("shear in the matrices of nodes is left out");
            }
            transform
        }
        None => Transform {
            position: node.translation.map_or(Vec3::ZERO, Vec3::from),
            rotation: Quat::from_vec4(
                Vec4::from(node.rotation.unwrap_or_default().0).normalize_or(Vec4::W),
            ),
            scale: node.scale.map_or(Vec3::ONE, Vec3::from),
        },
    };
    match transform.affine().is_finite() {
        true => Ok(transform),
        false => Err(Error::new("its transform is not finite")),
    }
}

/// Unlike glam's, this also takes a matrix that flattens, which is how some files hide a part.
fn decompose(matrix: &Mat4) -> Transform {
    let columns = [0, 1, 2].map(|axis| matrix.col(axis).truncate().as_dvec3());
    // The two longest columns fix the rotation, and the sign of the third says if it mirrors.
    let shortest = DVec3::from(columns.map(DVec3::length)).min_position();
    let (mut first, mut second) = ((shortest + 1) % 3, (shortest + 2) % 3);
    if columns[first].length() < columns[second].length() {
        (first, second) = (second, first);
    }
    let mut axes = DVec3::AXES;
    axes[first] = columns[first].normalize_or(axes[first]);
    let across = columns[second].reject_from_normalized(axes[first]);
    axes[second] = across.normalize_or(axes[first].any_orthonormal_vector());
    axes[shortest] = axes[(shortest + 1) % 3].cross(axes[(shortest + 2) % 3]);
    Transform {
        position: matrix.w_axis.truncate(),
        rotation: Quat::from_mat3(&DMat3::from_cols(axes[0], axes[1], axes[2]).as_mat3())
            .normalize(),
        scale: [0, 1, 2].map(|axis| columns[axis].dot(axes[axis]) as f32).into(),
    }
}
