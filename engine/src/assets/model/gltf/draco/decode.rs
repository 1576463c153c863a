//! Decoding each stream into plain accessors, so that nothing later needs to know.

use std::collections::{BTreeMap, HashMap};

use draco_core::{DataType, DecodeLimits, DecoderBuffer, MeshDecoder, PointAttribute, PointIndex};
use gltf_json::accessor::{ComponentType, GenericComponentType, Type};
use gltf_json::buffer::View;
use gltf_json::mesh::{Mode, Primitive, Semantic};
use gltf_json::validation::Checked::{self, Valid};
use gltf_json::{self as json, Index};
use serde::Deserialize;

use super::{EXTENSION, is_compressed};
use crate::assets::model::gltf::accessor::BufferData;
use crate::assets::model::gltf::document::{Document, extension, item, known};
use crate::assets::model::gltf::mesh::{claimed_triangles, claimed_vertices, geometry_key};
use crate::assets::model::sources::Sources;
use crate::error::{Error, Result};
use crate::limits;

/// More than all the attributes of any real vertex take.
const MOST_BYTES_A_VERTEX: u64 = 256;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Stream {
    buffer_view: Index<View>,
    /// Each attribute's id in the stream.
    attributes: BTreeMap<Checked<Semantic>, u32>,
}

struct Decoded {
    indices: Elements,
    attributes: Vec<(Checked<Semantic>, Elements)>,
}

/// What becomes one accessor.
struct Elements {
    bytes: Vec<u8>,
    count: usize,
    shape: Type,
    component: ComponentType,
    normalized: bool,
}

/// One stream, and the primitives that have it, each by its mesh and its index there.
struct Job {
    users: Vec<(usize, usize)>,
    decoded: Option<Result<Decoded>>,
}

/// Decodes the compressed primitives of these meshes, side by side on all cores.
pub(in crate::assets::model::gltf) fn expand(
    document: &mut Document,
    meshes: &[usize],
    data: &mut BufferData<'_>,
    sources: &mut Sources,
) -> Result {
    let (mut jobs, mut job_of_key) = (Vec::new(), HashMap::new());
    for &mesh in meshes {
        let primitives = document.meshes[mesh].primitives.iter().enumerate();
        for (index, primitive) in primitives.filter(|(_, it)| is_compressed(document, it)) {
            let job = *job_of_key.entry(geometry_key(document, primitive)).or_insert_with(|| {
                jobs.push(Job { users: Vec::new(), decoded: None });
                jobs.len() - 1
            });
            jobs[job].users.push((mesh, index));
        }
    }
    sources.in_parallel(&mut jobs, |job| {
        let (mesh, index) = job.users[0];
        let decoded = decode(document, &document.meshes[mesh].primitives[index], data);
        let place = format_args!("mesh {mesh}: primitive {index}: Draco");
        job.decoded = Some(decoded.map_err(|error| error.at(place)));
    });

    for (users, decoded) in jobs.into_iter().filter_map(|job| Some((job.users, job.decoded?))) {
        let Decoded { indices, attributes } = decoded?;
        let indices = indices.add_to(document, data);
        let attributes = attributes.into_iter().map(|(name, it)| (name, it.add_to(document, data)));
        let attributes = Vec::from_iter(attributes);
        for (mesh, index) in users {
            let primitive = &mut document.meshes[mesh].primitives[index];
            (primitive.indices, primitive.mode) = (Some(indices), Valid(Mode::Triangles));
            primitive.attributes.extend(attributes.iter().cloned());
        }
    }
    Ok(())
}

fn decode(document: &Document, primitive: &Primitive, data: &BufferData<'_>) -> Result<Decoded> {
    let others = primitive.extensions.as_ref().map(|extensions| &extensions.others);
    let stream: Stream = extension(others, EXTENSION)?.ok_or("there is no stream")?;

    if !stream.attributes.contains_key(&Valid(Semantic::Positions)) {
        return Err(Error::new("the stream has no POSITION"));
    }

    // The model's size was checked from its accessors' counts, so the stream is held to them. Draco
    // splits a vertex wherever an attribute has a seam, which can make one for each corner.
    let triangles = claimed_triangles(document, primitive);
    let vertices = claimed_vertices(document, primitive).max(3 * triangles).min(limits::VERTICES);
    let ceilings = DecodeLimits::default()
        .with_max_faces(triangles)
        .with_max_decoded_bytes(limits::FILE_BYTES.min(vertices * MOST_BYTES_A_VERTEX));
    let bytes = data.view(document, stream.buffer_view)?;
    let mut mesh = draco_core::Mesh::new();
    let decoded =
        MeshDecoder::new().decode(&mut DecoderBuffer::new(bytes).with_limits(ceilings), &mut mesh);
    decoded.map_err(Error::new)?;
    let count = mesh.num_points();
    limits::check("vertices in the stream", count as u64, vertices)?;

    let mut attributes = Vec::new();
    for (name, id) in stream.attributes {
        let (Valid(semantic), Some(&accessor)) = (&name, primitive.attributes.get(&name)) else {
            continue;
        };
        let accessor = item(&document.accessors, accessor, "accessor")?;
        let attribute =
            mesh.attribute_by_unique_id(id).ok_or_else(|| format!("there is no attribute {id}"))?;
        let elements = Elements::of(attribute, count, accessor)
            .map_err(|error| error.at(semantic.to_string()))?;
        attributes.push((name, elements));
    }
    let corners = mesh.faces().as_flattened();
    let indices = Elements {
        bytes: corners.iter().flat_map(|corner| corner.0.to_le_bytes()).collect(),
        count: corners.len(),
        shape: Type::Scalar,
        component: ComponentType::U32,
        normalized: false,
    };
    Ok(Decoded { indices, attributes })
}

impl Elements {
    /// An attribute's value at each of `count` vertices. The stream stores equal values once.
    fn of(attribute: &PointAttribute, count: usize, accessor: &json::Accessor) -> Result<Self> {
        let (shape, width) =
            (known(accessor.type_, "type")?, usize::from(attribute.num_components()));
        if width != shape.multiplicity() || width > 4 {
            return Err(format!("{width} numbers an element, not {}", shape.multiplicity()).into());
        }
        let component = match attribute.data_type() {
            DataType::Int8 => ComponentType::I8,
            DataType::Uint8 => ComponentType::U8,
            DataType::Int16 => ComponentType::I16,
            DataType::Uint16 => ComponentType::U16,
            DataType::Uint32 => ComponentType::U32,
            DataType::Float32 => ComponentType::F32,
            other => return Err(format!("glTF has no numbers of the type {other:?}").into()),
        };
        let (size, stride) = (width * component.size(), attribute.byte_stride() as usize);
        let mut bytes = Vec::with_capacity(count * size);
        for vertex in 0..count as u32 {
            let start =
                (attribute.mapped_index(PointIndex(vertex)).0 as usize).saturating_mul(stride);
            let value = attribute.buffer().data().get(start..).and_then(|rest| rest.get(..size));
            bytes.extend(value.ok_or_else(|| format!("vertex {vertex} has no value"))?);
        }
        Ok(Self { bytes, count, shape, component, normalized: accessor.normalized })
    }

    fn add_to(self, document: &mut Document, data: &mut BufferData<'_>) -> Index<json::Accessor> {
        let view = View {
            byte_length: self.bytes.len().into(),
            buffer: Index::new(data.add(self.bytes)),
            byte_offset: None,
            byte_stride: None,
            name: None,
            target: None,
            extensions: None,
            extras: None,
        };
        let accessor = json::Accessor {
            buffer_view: Some(Index::push(&mut document.buffer_views, view)),
            byte_offset: None,
            count: self.count.into(),
            component_type: Valid(GenericComponentType(self.component)),
            type_: Valid(self.shape),
            normalized: self.normalized,
            min: None,
            max: None,
            sparse: None,
            name: None,
            extensions: None,
            extras: None,
        };
        Index::push(&mut document.accessors, accessor)
    }
}
