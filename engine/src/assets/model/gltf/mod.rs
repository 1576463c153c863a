//! glTF 2.0, as text or binary.
//!
//! The `gltf-json` crate parses. Its validation panics on some broken files and
//! passes others, so every index and range is checked here, where it is used.

mod accessor;
mod animation;
mod camera;
mod document;
mod draco;
mod instancing;
mod light;
mod material;
mod mesh;
mod meshopt;
mod morph;
mod nodes;
mod points_and_lines;
mod skin;
mod totals;
mod whole_numbers;

use std::collections::BTreeSet;

use super::parts::Parts;
use super::sources::Sources;
use crate::error::{Error, Result};
use crate::scene::animation::Repertoire;
use accessor::{BufferData, Buffers};
use document::Document;
use material::Materials;
use mesh::{Meshes, Primitive};
use morph::Morphs;
use nodes::Tree;

/// The extensions that are read.
const EXTENSIONS: &[&str] = &[
    draco::EXTENSION,
    instancing::EXTENSION,
    light::EXTENSION,
    meshopt::EXTENSIONS[0],
    meshopt::EXTENSIONS[1],
    "EXT_texture_webp",
    "KHR_materials_emissive_strength",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    nodes::VISIBILITY_EXTENSION,
    #[cfg(feature = "ktx2")]
    document::KTX2_EXTENSION,
    "KHR_texture_transform",
];

pub(super) fn read(bytes: &[u8], sources: &mut Sources) -> Result<(Parts, Repertoire)> {
    let (mut document, chunk) = Document::parse(bytes, EXTENSIONS, sources)?;
    let has_streams = meshopt::is_used(&document);
    // Compressed views may name a buffer that has no data, whether or not it is marked so.
    let is_absent = |index: usize, buffer: &gltf_json::Buffer| {
        has_streams && (meshopt::is_fallback(buffer) || (index > 0 && buffer.uri.is_none()))
    };
    let mut data = BufferData::load(&document, chunk, is_absent, sources)?;
    let mut tree = Tree::new(&document, sources)?;
    totals::check(&document, &tree, bytes.len() as u64 + sources.bytes_read())?;

    let used = Vec::from_iter(BTreeSet::from_iter(tree.shown.iter().map(|(_, mesh)| mesh.value())));
    meshopt::expand(&mut document, &mut data)?;
    #[cfg(feature = "draco")]
    draco::expand(&mut document, &used, &mut data, sources)?;
    #[cfg(not(feature = "draco"))]
    draco::refuse(&document, &used)?;
    let buffers = Buffers::new(&document, data)?;
    let primitives = used.iter().flat_map(|&mesh| &document.meshes[mesh].primitives);
    let mut meshes = Meshes::new(Materials::read(&buffers, primitives, sources)?);

    let morphs = show_meshes(&buffers, &mut tree, &mut meshes, sources)?;
    if tree.parts.iter().all(|part| part.piece.is_none()) {
        sources.warn("there are no triangles to show");
    }
    camera::attach(&document, &mut tree, sources);
    light::attach(&document, &mut tree, sources);
    let repertoire = animation::read(&buffers, &tree, &morphs, sources)?;
    Ok((tree.parts, repertoire))
}

/// Gives the nodes their meshes.
///
/// Saved scenes name parts by their indices, so the order in which parts are added is fixed: nodes,
/// then primitives, then skinned meshes, and last instances, points and lines.
fn show_meshes(
    buffers: &Buffers<'_>,
    tree: &mut Tree,
    meshes: &mut Meshes,
    sources: &mut Sources,
) -> Result<Morphs> {
    let mut morphs = Morphs::default();
    let (mut skinned, mut unskinned) = (Vec::new(), Vec::new());
    let shown =
        tree.shown.iter().filter_map(|&(node, mesh)| Some((node, tree.part_of[node]?, mesh)));
    let shown = Vec::from_iter(shown);
    for &(node, part, mesh) in &shown {
        let primitives = meshes.triangles(buffers, mesh, sources)?;
        unskinned.push(match buffers.document.nodes[node].skin {
            Some(skin) if primitives.iter().any(Primitive::has_joints) => {
                skinned.push(skin::Request { node, part, skin, primitives });
                0..0
            }
            _ => {
                morphs.add_weights(buffers.document, node, &mut tree.parts, part);
                let pieces = primitives.iter().map(|it| it.piece(node, &mut morphs));
                tree.parts.show(part, pieces.collect())
            }
        });
    }
    skin::bind(buffers, tree, &mut morphs, &skinned)?;

    for (&(node, part, mesh), holders) in shown.iter().zip(unskinned) {
        let at_node = |error: Error| error.at(format_args!("node {node}"));
        let instances = instancing::transforms(buffers, &buffers.document.nodes[node], sources)
            .map_err(at_node)?;
        holders.for_each(|holder| tree.parts.repeat(part, holder, &instances));
        for primitive in meshes.points_and_lines(buffers, mesh, sources).iter() {
            let piece = primitive.piece(node, &mut morphs);
            instances.iter().for_each(|&at| tree.parts.add_piece(part, at, piece.clone()));
        }
    }
    Ok(morphs)
}
