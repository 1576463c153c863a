//! glTF 2.0, as text or binary.
//!
//! The `gltf` crate parses. Its validation, accessors and importer panic on some broken files and
//! pass others, so every index and range is checked here, where it is used.

mod accessor;
mod animation;
mod document;
mod material;
mod mesh;
mod nodes;
mod skin;

use std::collections::HashMap;
use std::sync::Arc;

use super::parts::{Parts, Piece};
use super::sources::Sources;
use crate::error::Result;
use crate::limits;
use crate::scene::animation::Repertoire;
use accessor::Buffers;
use document::{Document, item};
use material::Materials;
use mesh::Primitive;
use nodes::Tree;

pub(super) fn read(bytes: &[u8], sources: &mut Sources) -> Result<(Parts, Repertoire)> {
    let (document, chunk) = Document::parse(bytes, sources)?;
    let buffers = Buffers::load(&document, chunk, sources)?;
    let mut tree = Tree::new(&document, sources)?;
    check_totals(&document, &tree)?;

    let mut materials = Materials::default();
    let mut meshes: HashMap<usize, Arc<[Primitive]>> = HashMap::new();
    let mut skinned = Vec::new();
    for &(node, mesh) in &tree.shown {
        let primitives = document::cached(&mut meshes, mesh.value(), || {
            Ok(mesh::read(&buffers, mesh, &mut materials, sources)?.into())
        })?;
        match (document.nodes[node].skin, tree.part_of[node]) {
            (Some(skin), Some(part)) if primitives.iter().any(Primitive::has_joints) => {
                skinned.push(skin::Request { part, skin, primitives });
            }
            (_, Some(part)) => tree.parts.show(part, primitives.iter().map(Piece::from).collect()),
            (_, None) => {}
        }
    }
    skin::bind(&buffers, &mut tree, &skinned)?;
    if tree.parts.iter().all(|part| part.piece.is_none()) {
        sources.warn("there are no triangles to show");
    }
    let repertoire = animation::read(&buffers, &tree, sources)?;
    Ok((tree.parts, repertoire))
}

/// Nodes share meshes and primitives share accessors, so a small file can stand for a huge model.
/// This adds it up from the counts alone, before any of it is made.
fn check_totals(document: &Document, tree: &Tree) -> Result<()> {
    let (mut entities, mut triangles) = (tree.parts.len() as u64, 0u64);
    let mut counted = vec![false; document.meshes.len()];
    for &(node, mesh) in &tree.shown {
        let at_node = |error: crate::Error| error.at(format_args!("node {node}"));
        let primitives = &item(&document.meshes, mesh, "mesh").map_err(at_node)?.primitives;
        entities += primitives.len() as u64;
        limits::check("entities in a model", entities, limits::ENTITIES)?;
        // Each skinned node has a copy of its own.
        let is_shared = std::mem::replace(&mut counted[mesh.value()], true);
        if !is_shared || document.nodes[node].skin.is_some() {
            let counts = primitives.iter().map(|it| mesh::claimed_triangles(document, it));
            triangles = counts.fold(triangles, u64::saturating_add);
            limits::check("triangles in a model", triangles, limits::TRIANGLES)?;
        }
    }
    Ok(())
}
