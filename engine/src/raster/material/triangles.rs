//! The attributes of a packet's eight triangles, taken from the mesh's own space to the world.

use glam::Mat3;

use super::barycentrics::Barycentrics;
use crate::mesh::MeshData;
use crate::mesh::meshlets::{Attribute, Packet};
use crate::raster::geometry::viewport::TileViewport;
use crate::raster::instances::Instance;
use crate::raster::pass::{ModelView, ModelViews};
use crate::raster::rasterize::job::TileJob;
use crate::raster::rasterize::primitives::{DrawnPacket, PACKET_LEN};
use crate::simd::*;

/// The matrices of eight instances.
pub struct InstanceGroup<'a, S: Simd> {
    instances: [Instance<'a>; LANES],
    model_views: ModelViews<S>,
    /// The normal matrices, times a positive factor that makes them keep lengths if they can.
    normal_axes: [Vec3s<S>; 3],
    /// What a normal must be multiplied by besides, if its length is an area.
    area_scale: F32s<S>,
    /// No vector of the mesh gets more than this many times longer.
    stretch: F32s<S>,
    /// -1 for a mirrored instance, and 1 for the rest.
    handedness: F32s<S>,
    /// A bit for each that is scaled alike in all directions, and whose normal matrix so keeps lengths.
    scaled_evenly: u64,
}

impl<'a, S: Simd> InstanceGroup<'a, S> {
    #[inline(never)]
    #[simd]
    pub fn new(simd: S, job: &TileJob<'a>, indices: [u32; LANES]) -> Self {
        let instances = each!(lane in LANES => job.pass.instances.get(indices[lane]));
        let model_views = ModelViews::new(simd, job.pass, job.viewport.view, &instances);
        let mirrored = model_views.mirrored ^ if job.viewport.view.mirrors { 0xff } else { 0 };
        let handedness = signs(simd, mirrored);
        // Dividing by this size keeps the squares below from overflowing.
        let [x, y, z] = model_views.world_axes;
        let size = (x.abs().at_least(y.abs()).at_least(z.abs())).max_element();
        let [x, y, z] = each!(k in 3 => model_views.world_axes[k] * (1.0 / size));
        let squares = Vec3s::new([x.dot(x), y.dot(y), z.dot(z)]);
        let square = squares.max_element();
        let shear = x.dot(y).abs() + y.dot(z).abs() + z.dot(x).abs();
        let unevenness = shear + (square * 3.0 - (squares.x + squares.y + squares.z));
        // The inverse transpose, built from cross products. That needs no division by the
        // determinant, so it also serves a mesh that is scaled flat.
        let normal_axes = each!(k in 3 => [y, z, x][k].cross([z, x, y][k]) * (handedness / square));
        Self {
            instances,
            model_views,
            normal_axes,
            area_scale: size * size * square,
            stretch: size * (square + shear).sqrt(),
            handedness,
            scaled_evenly: unevenness.simd_lt(1e-4).to_bitmask(),
        }
    }

    #[inline(always)]
    pub fn get(&self, lane: usize) -> PlacedInstance<'a, '_, S> {
        let lane = lane % LANES;
        let instance = self.instances[lane];
        PlacedInstance { instance, mesh: instance.mesh(), group: self, lane }
    }
}

/// An instance, with its matrices.
#[derive(Clone, Copy)]
pub struct PlacedInstance<'a, 'b, S: Simd> {
    pub instance: Instance<'a>,
    pub mesh: &'a MeshData,
    group: &'b InstanceGroup<'a, S>,
    lane: usize,
}

impl<'a, 'b, S: Simd> PlacedInstance<'a, 'b, S> {
    #[inline(always)]
    pub fn model_view(&self) -> ModelView {
        self.group.model_views.lane(self.lane % LANES)
    }

    /// The triangles of one of its packets.
    #[inline(always)]
    pub fn triangles(&self, drawn: &DrawnPacket) -> PacketTriangles<'a, 'b, S> {
        PacketTriangles { placed: *self, packet: drawn.packet as usize, back: drawn.back }
    }

    /// Starts loading what interpolation will read of one of its packets.
    #[inline(always)]
    pub fn prefetch(&self, drawn: &DrawnPacket) {
        let packet = drawn.packet as usize;
        let meshlets = &self.mesh.meshlets;
        prefetch(meshlets.packets.get(packet));
        prefetch(meshlets.normals.get(packet));
        prefetch(meshlets.uvs.get(packet));
    }

    /// One lane of a vector of its group, in every lane.
    #[inline(always)]
    fn own(&self, values: &F32s<S>) -> F32s<S> {
        floats(values.simd, values[self.lane % LANES])
    }

    #[inline(always)]
    fn is_scaled_evenly(&self) -> bool {
        self.group.scaled_evenly >> (self.lane % LANES) & 1 == 1
    }
}

/// The triangles of one drawn packet.
pub struct PacketTriangles<'a, 'b, S: Simd> {
    pub placed: PlacedInstance<'a, 'b, S>,
    /// An index into the mesh's packets.
    pub packet: usize,
    /// A bit for each that is seen from behind.
    back: u8,
}

/// The unit tangent at each corner of eight triangles.
pub struct CornerTangents<S: Simd> {
    pub corners: [Vec3s<S>; 3],
    /// -1 for a triangle whose texture is mirrored, and 1 for the rest.
    pub handedness: F32s<S>,
}

/// All normals are in the world, and on the side that is seen.
impl<'a, S: Simd> PacketTriangles<'a, '_, S> {
    #[inline(always)]
    pub fn barycentrics(&self, viewport: &TileViewport<'_>) -> Barycentrics<S> {
        Barycentrics::new(self.simd(), viewport, &self.placed.model_view(), self.corners())
    }

    /// The unit normals at the corners of a smooth mesh's triangles.
    #[inline(always)]
    pub fn corner_normals(&self) -> [Vec3s<S>; 3] {
        self.unit_vectors(
            &self.placed.mesh.meshlets.normals[self.packet],
            &self.placed.group.normal_axes,
        )
    }

    /// The unit normals of a flat mesh's triangles.
    #[inline(always)]
    pub fn flat_normals(&self) -> Vec3s<S> {
        let normals =
            Vec3s::load(self.simd(), &self.placed.mesh.meshlets.face_normals[self.packet]);
        self.on_seen_side(self.transform(normals, &self.placed.group.normal_axes)).normalize()
    }

    /// The normals of the triangles' planes, each as long as twice the area.
    #[inline(always)]
    pub fn faces(&self) -> Vec3s<S> {
        let [ab, ac] = self.sides();
        let faces = self.transform(ab.cross(ac), &self.placed.group.normal_axes);
        self.on_seen_side(faces * self.placed.own(&self.placed.group.area_scale))
    }

    /// How far into each triangle of a smooth mesh its normals can carry the light once the triangle itself
    /// has turned away from it. That is at most its longest side, and 0 where its normals are all one.
    #[inline(always)]
    pub fn terminator(&self) -> F32s<S> {
        /// The cosine of about one degree.
        const STRAIGHT: f32 = 0.99985;
        let simd = self.simd();
        let [a, b, c] =
            each!(k in 3 => Vec3s::load(simd, &self.placed.mesh.meshlets.normals[self.packet][k]));
        let is_curved = a.dot(b).at_most(a.dot(c)).simd_lt(STRAIGHT);
        let [ab, ac] = self.sides();
        let longest = ab.dot(ab).at_least(ac.dot(ac)).at_least((ac - ab).dot(ac - ab)).sqrt();
        is_curved.select(longest * self.placed.own(&self.placed.group.stretch), floats(simd, 0.0))
    }

    #[inline(always)]
    pub fn tangents(&self, uv_set: u32) -> CornerTangents<S> {
        let simd = self.simd();
        let PlacedInstance { mesh, group, .. } = self.placed;
        let tangents = &mesh.tangents(uv_set)[self.packet];
        // An even scale turns tangents as it does normals.
        let axes = if self.placed.is_scaled_evenly() {
            &group.normal_axes
        } else {
            &group.model_views.world_axes
        };
        let side = signs(simd, self.back.into()) * self.placed.own(&group.handedness);
        CornerTangents {
            corners: self.unit_vectors(&tangents.corners, axes),
            handedness: F32s::load_array_ref(simd, &tangents.handedness) * side,
        }
    }

    #[inline(always)]
    fn simd(&self) -> S {
        self.placed.group.handedness.simd
    }

    #[inline(always)]
    fn corners(&self) -> &'a Packet {
        &self.placed.mesh.meshlets.packets[self.packet]
    }

    /// From the first corner to the other two, in the mesh's own space.
    #[inline(always)]
    fn sides(&self) -> [Vec3s<S>; 2] {
        let [a, b, c] = each!(k in 3 => Vec3s::load(self.simd(), &self.corners().corners[k]));
        [b - a, c - a]
    }

    /// Transforms a unit vector at each corner.
    #[inline(always)]
    fn unit_vectors(&self, corners: &[Attribute; 3], axes: &[Vec3s<S>; 3]) -> [Vec3s<S>; 3] {
        let mut vectors =
            each!(k in 3 => self.transform(Vec3s::load(self.simd(), &corners[k]), axes));
        if self.back != 0 || !self.placed.is_scaled_evenly() {
            let sides = signs(self.simd(), self.back.into());
            let evenly = self.placed.is_scaled_evenly();
            vectors =
                each!(k in 3 => if evenly { vectors[k] } else { vectors[k].normalize() } * sides);
        }
        vectors
    }

    #[inline(always)]
    fn transform(&self, vectors: Vec3s<S>, axes: &[Vec3s<S>; 3]) -> Vec3s<S> {
        let [x, y, z] = each!(k in 3 => axes[k].lane(self.placed.lane % LANES));
        vectors.transformed(&Mat3::from_cols(x, y, z))
    }

    #[inline(always)]
    fn on_seen_side(&self, vectors: Vec3s<S>) -> Vec3s<S> {
        if self.back == 0 { vectors } else { vectors * signs(self.simd(), self.back.into()) }
    }
}

/// Shows `visit` each run of the `chosen` packets of a tile that belongs to one instance.
#[inline(always)]
pub fn for_each_instance<'a, S: Simd>(
    simd: S,
    job: &TileJob<'a>,
    packets: &[DrawnPacket],
    mut chosen: &[u32],
    mut visit: impl FnMut(&PlacedInstance<'a, '_, S>, &[u32]),
) {
    while let Some(&first) = chosen.first() {
        let mut instances = [packets[first as usize].instance; LANES];
        let mut ends = [0; LANES];
        let mut last = 0;
        for (number, &packet) in chosen.iter().enumerate() {
            let instance = packets[packet as usize].instance;
            let lane = last + usize::from(instance != instances[last]);
            if lane >= LANES {
                break;
            }
            instances[lane] = instance;
            ends[lane] = number + 1;
            last = lane;
        }
        let group = InstanceGroup::new(simd, job, instances);
        let mut start = 0;
        for (lane, &end) in ends[..=last].iter().enumerate() {
            visit(&group.get(lane), &chosen[start..end]);
            start = end;
        }
        chosen = &chosen[start..];
    }
}

/// The indices in the mesh of a packet's triangles.
#[inline(always)]
fn sources(mesh: &MeshData, packet: usize) -> &[u32] {
    let rest = &mesh.meshlets.sources[packet * PACKET_LEN..];
    &rest[..rest.len().min(PACKET_LEN)]
}

/// One set of UVs at the corners of a packet. Only the first set is kept in that layout.
#[inline(always)]
pub fn packet_uvs(mesh: &MeshData, packet: usize, uv_set: u32) -> [Attribute<2>; 3] {
    match uv_set == 0 || mesh.vertices.uvs1.is_empty() {
        true => mesh.meshlets.uvs.get(packet).copied().unwrap_or_default(),
        false => second_uvs(mesh, packet),
    }
}

fn second_uvs(mesh: &MeshData, packet: usize) -> [Attribute<2>; 3] {
    let mut corners = <[Attribute<2>; 3]>::default();
    for (lane, &source) in sources(mesh, packet).iter().enumerate() {
        for ([u, v], vertex) in corners.iter_mut().zip(mesh.triangles[source as usize]) {
            [u[lane], v[lane]] = mesh.vertices.uvs1[vertex as usize].to_array();
        }
    }
    corners
}
