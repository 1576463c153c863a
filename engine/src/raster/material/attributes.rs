//! The attribute table: for each triangle that a tile shows, what its pixels interpolate or look up.
//!
//! Attributes are worked out for a packet at a time, with a triangle in each lane. The eight pixels of a
//! span may show any eight triangles, so the table holds a row of four numbers for each attribute of
//! each triangle, and the pixels gather those.

use super::barycentrics::Plane;
use crate::raster::rasterize::primitives::PACKET_LEN;
use crate::simd::*;

/// The row that an attribute is in. A plane takes three of a row's numbers.
#[derive(Clone, Copy)]
pub enum Attribute {
    /// The plane of `1 / w`, and under perspective the depth at which `w` is 1.
    InverseW,
    /// The plane of the depth, without perspective.
    Depth,
    /// The colour and the alpha of the instance.
    Color,
    /// The normal of the triangle's plane, as long as twice its area.
    Face,
    /// The normal of a flat triangle.
    FlatNormal,
    /// A plane for each axis. The first has the variance of the normal within a pixel too, and the second
    /// the [terminator](super::triangles::PacketTriangles::terminator).
    Normal(usize),
    /// A plane for each axis. The first has the handedness too.
    Tangent(usize),
    /// The planes of u and v in the first set, and then in the second.
    Uv(usize),
    /// The planes of the second and the third corner's weights.
    Weight(usize),
    /// A plane for each channel.
    VertexColor(usize),
    /// The instance's tint alone.
    Tint,
    /// The light on a matte, flat triangle.
    Light,
    /// A plane for each axis of the way back to where a point was in the last picture.
    Displacement(usize),
}

impl Attribute {
    const COUNT: usize = Self::Light.row() + 1;

    #[inline(always)]
    const fn row(self) -> usize {
        match self {
            Self::InverseW => 0,
            Self::Color => 1,
            Self::Face => 2,
            Self::FlatNormal => 3,
            Self::Normal(axis) | Self::Displacement(axis) => 3 + axis,
            Self::Tangent(axis) => 6 + axis,
            Self::Uv(coordinate) => 9 + coordinate,
            Self::Weight(corner) => 13 + corner,
            Self::VertexColor(channel) => 15 + channel,
            Self::Tint => 19,
            Self::Depth => 20,
            Self::Light => 21,
        }
    }
}

/// From one attribute of a triangle to its next, in numbers.
const ROW_PITCH: usize = PACKET_LEN * 4;
const PACKET_NUMBERS: usize = Attribute::COUNT * ROW_PITCH;
/// From a triangle's first number to just past its last.
const TRIANGLE_LEN: usize = (Attribute::COUNT - 1) * ROW_PITCH + 4;

/// The attributes of one packet's triangles. Only those that a plan needs are filled in.
pub struct PacketAttributes<'a>(&'a mut [f32; PACKET_NUMBERS]);

impl PacketAttributes<'_> {
    #[inline(always)]
    pub fn set<S: Simd>(&mut self, attribute: Attribute, numbers: [F32s<S>; 4]) {
        let start = attribute.row() * ROW_PITCH;
        self.0[start..start + ROW_PITCH].copy_from_slice(rows(numbers).as_flattened());
    }

    /// Gives all triangles the same numbers.
    #[inline(always)]
    pub fn set_all<S: Simd>(&mut self, simd: S, attribute: Attribute, numbers: Row) {
        let start = attribute.row() * ROW_PITCH;
        let two_rows = paired_rows(simd, [numbers; LANES])[0];
        each!(k in 4 => store_floats(two_rows, self.0, start + k * LANES));
    }

    #[inline(always)]
    pub fn set_plane<S: Simd>(&mut self, attribute: Attribute, plane: Plane<S>) {
        self.set(attribute, plane.0.extend(plane.0.z));
    }
}

#[derive(Default)]
pub struct AttributeTable {
    pub packets: Vec<[f32; PACKET_NUMBERS]>,
}

/// Names a triangle of the table in each lane, by where its first number is.
#[derive(Clone, Copy)]
pub struct TriangleOffsets<S: Simd>(pub I32s<S>);

impl<S: Simd> TriangleOffsets<S> {
    /// For the triangles with these IDs, whose packets have these numbers in the table.
    #[inline(always)]
    pub fn new(packets: I32s<S>, ids: I32s<S>) -> Self {
        Self(packets * PACKET_NUMBERS as i32 + (ids & (PACKET_LEN as i32 - 1)) * 4)
    }

    /// Which triangle of its packet each is.
    #[inline(always)]
    pub fn triangles(self) -> I32s<S> {
        self.0 >> 2 & (PACKET_LEN as i32 - 1)
    }
}

impl AttributeTable {
    /// The room for the packet with this number.
    #[inline(always)]
    pub fn packet(&mut self, number: usize) -> PacketAttributes<'_> {
        if self.packets.len() <= number {
            self.packets.resize(number + 1, [0.0; _]);
        }
        PacketAttributes(&mut self.packets[number])
    }

    /// For pixels that all show the triangle at this offset.
    #[inline(always)]
    pub fn one<S: Simd>(&self, simd: S, offset: i32) -> impl TriangleAttributes<S> {
        let numbers = self.packets.as_flattened()[offset as usize..].first_chunk();
        OneTriangle { simd, numbers: numbers.expect("the table has the triangle") }
    }

    #[inline(always)]
    pub fn many<S: Simd>(
        &self,
        TriangleOffsets(offsets): TriangleOffsets<S>,
    ) -> impl TriangleAttributes<S> {
        ManyTriangles {
            simd: offsets.simd,
            numbers: Runs::new(self.packets.as_flattened(), offsets),
        }
    }
}

/// The attributes of the triangles that eight pixels show.
pub trait TriangleAttributes<S: Simd> {
    fn get(&self, attribute: Attribute) -> [F32s<S>; 4];

    #[inline(always)]
    fn vector(&self, attribute: Attribute) -> Vec3s<S> {
        Vec3s::truncate(self.get(attribute))
    }

    #[inline(always)]
    fn plane(&self, attribute: Attribute) -> Plane<S> {
        Plane(self.vector(attribute))
    }
}

struct OneTriangle<'a, S> {
    simd: S,
    numbers: &'a [f32; TRIANGLE_LEN],
}

impl<S: Simd> TriangleAttributes<S> for OneTriangle<'_, S> {
    #[inline(always)]
    fn get(&self, attribute: Attribute) -> [F32s<S>; 4] {
        each!(k in 4 => floats(self.simd, self.numbers[attribute.row() * ROW_PITCH + k]))
    }
}

struct ManyTriangles<'a, S> {
    simd: S,
    numbers: Runs<'a, f32, TRIANGLE_LEN>,
}

impl<S: Simd> TriangleAttributes<S> for ManyTriangles<'_, S> {
    #[inline(always)]
    fn get(&self, attribute: Attribute) -> [F32s<S>; 4] {
        let start = attribute.row() * ROW_PITCH;
        columns(self.simd, each!(lane in LANES => self.numbers.get(lane)[start..].as_chunks().0[0]))
    }
}
