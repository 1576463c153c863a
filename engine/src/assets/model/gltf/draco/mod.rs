//! Primitives that are compressed with Draco, which the feature `draco` reads.

#[cfg(feature = "draco")]
mod decode;

use gltf_json::mesh::{Primitive, Semantic};
use gltf_json::validation::Checked::Valid;

#[cfg(feature = "draco")]
pub(super) use decode::expand;

use super::document::Document;

pub(super) const EXTENSION: &str = "KHR_draco_mesh_compression";

/// Whether a primitive has its vertices only in a stream. One that has a plain copy needs no decoding.
pub(super) fn is_compressed(document: &Document, primitive: &Primitive) -> bool {
    let positions = primitive.attributes.get(&Valid(Semantic::Positions));
    let positions = positions.and_then(|index| document.accessors.get(index.value()));
    positions.is_some_and(|accessor| accessor.buffer_view.is_none())
        && primitive.extensions.as_ref().is_some_and(|it| it.others.contains_key(EXTENSION))
}

/// Fails if any of these meshes would have to be decoded.
#[cfg(not(feature = "draco"))]
pub(super) fn refuse(document: &Document, meshes: &[usize]) -> crate::error::Result {
    let mut primitives = meshes.iter().flat_map(|&mesh| &document.meshes[mesh].primitives);
    if primitives.any(|primitive| is_compressed(document, primitive)) {
        return Err(
            "meshes that are compressed with Draco need Cubelet's Cargo feature `draco`".into()
        );
    }
    Ok(())
}
