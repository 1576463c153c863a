//! Wavefront OBJ, with its MTL material libraries.

mod listing;
mod mesh;
mod mtl;
mod polygon;
mod statement;

use super::parts::{Parts, Piece};
use super::sources::Sources;
use crate::error::Result;
use crate::limits;
use crate::scene::Transform;
use crate::scene::animation::Repertoire;
use listing::Listing;
use mesh::Mesher;
use mtl::Library;

pub(super) fn read(bytes: &[u8], sources: &mut Sources) -> Result<(Parts, Repertoire)> {
    let listing = Listing::parse(bytes, sources)?;
    let entities = listing.groups.iter().map(|group| 1 + group.batches.len() as u64).sum();
    limits::check("entities in a model", entities, limits::ENTITIES)?;
    let mut library = Library::load(&listing.libraries, sources);
    let mut mesher = Mesher::new(&listing);

    let mut parts = Parts::default();
    for group in &listing.groups {
        parts.add(group.name.as_deref(), group.parent, Transform::IDENTITY);
    }
    for (part, group) in listing.groups.iter().enumerate() {
        let mut pieces = Vec::new();
        for batch in group.batches.iter().map(|&batch| &listing.batches[batch]) {
            let (material, uv_transform) = library.material(&batch.material, sources);
            let mesh = mesher.mesh(&batch.faces, uv_transform)?;
            pieces.push(Piece { mesh, material, binding: None });
        }
        parts.show(part, pieces);
    }
    Ok((parts, Repertoire::default()))
}
