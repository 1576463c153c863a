//! What each kind of shader reads and writes.

use super::compiled::{PostEffect, Shader, ShaderData};
use super::graph::{self, BoundTexture, Buffer, Node, Operation, Uniform, Value, Varying};
use super::parameters::Parameter;
use super::values::{Bool, Components, Float, Float2, Float3, Float4, apply, input};
use crate::error::{Error, Result};
use crate::frame::NORMAL_BITS;
use crate::texture::TextureMap;

/// A point of a surface, as a [surface shader](Shader::surface) sees it.
///
/// The fields from `albedo` to `emissive` start as the material has them, after its maps, and are
/// what the shader may change. Changing the others does nothing.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Surface {
    /// The colour that light falls on, in linear light.
    pub albedo: Float3,
    /// It counts where the material is a mask, or is blended.
    pub alpha: Float,
    /// The unit normal in the world. One that is written may have any length.
    pub normal: Float3,
    /// Changing this or the roughness makes the material physically based.
    pub metallic: Float,
    /// From 0, which is polished, to 1.
    pub roughness: Float,
    /// The share of the light from all sides that arrives.
    pub occlusion: Float,
    /// A glow that needs no light.
    pub emissive: Float3,
    /// The point in the world.
    pub position: Float3,
    /// The unit vector towards the eye.
    pub to_eye: Float3,
    /// The view depth.
    pub depth: Float,
    /// The mesh's texture coordinates.
    pub uv: Float2,
    /// Its second set of them.
    pub uv1: Float2,
    /// White for a mesh that has none.
    pub vertex_color: Float4,
    /// White for an entity that has none.
    pub tint: Float4,
    /// Pixels from the top left corner of the camera's picture. The first one's centre is (0.5, 0.5).
    pub screen_position: Float2,
    /// The size of that picture in pixels.
    pub screen_size: Float2,
    /// [`Time::elapsed`](crate::Time::elapsed).
    pub time: Float,
    discarded: Option<Bool>,
    radiance: Option<Float3>,
}

/// One light, as [`Surface::lighting`] sees it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Light {
    /// The unit vector towards it.
    pub direction: Float3,
    /// Its colour times its intensity.
    pub color: Float3,
    /// The share of that which arrives, after distance, a cone and shadows.
    pub strength: Float,
}

/// A vertex, as a [vertex shader](Shader::vertex) sees it. It may change the offset and the normal.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Vertex {
    /// How far it moves, in the world's axes and units. It starts as zero.
    pub offset: Float3,
    /// The unit normal in the world. It is zero for a mesh without normals, which is shaded flat as moved.
    pub normal: Float3,
    /// Where it is in the world, before it moves.
    pub position: Float3,
    /// Where it is in its mesh.
    pub local_position: Float3,
    /// Its texture coordinates.
    pub uv: Float2,
    /// White for a mesh that has none.
    pub vertex_color: Float4,
    /// [`Time::elapsed`](crate::Time::elapsed).
    pub time: Float,
}

/// A pixel of a camera's picture, as a [`PostEffect`] sees it. It may change the colour.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Pixel {
    /// In linear light from 0 to 1, after tone mapping and the effects before this one.
    pub color: Float3,
    /// Pixels from the top left corner. The first one's centre is (0.5, 0.5).
    pub screen_position: Float2,
    /// The size of the picture in pixels.
    pub screen_size: Float2,
    /// [`Time::elapsed`](crate::Time::elapsed).
    pub time: Float,
}

fn time() -> Float {
    Float::node(Node::Uniform(Uniform::Time))
}

fn screen_size() -> Float2 {
    Float2::from_fn(|axis| Float::node(Node::Uniform(Uniform::ScreenSize(axis))))
}

impl Shader {
    /// Records a shader that changes the surface at each pixel. Fails past a [limit](crate::limits).
    pub fn surface(shade: impl FnOnce(&mut Surface)) -> Result<Self> {
        let data = ShaderData::record(None, |results| {
            let before = Surface {
                albedo: input(Varying::Albedo),
                alpha: input(Varying::Alpha),
                normal: input(Varying::Normal),
                metallic: input(Varying::Metallic),
                roughness: input(Varying::Roughness),
                occlusion: input(Varying::Occlusion),
                emissive: input(Varying::Emissive),
                position: input(Varying::Position),
                to_eye: input(Varying::ToEye),
                depth: input(Varying::Depth),
                uv: input(Varying::Uv),
                uv1: input(Varying::Uv1),
                vertex_color: input(Varying::VertexColor),
                tint: input(Varying::Tint),
                screen_position: input(Varying::Pixel),
                screen_size: screen_size(),
                time: time(),
                discarded: None,
                radiance: None,
            };
            let mut after = before.clone();
            shade(&mut after);
            results.add(Varying::Albedo, Some(before.albedo), after.albedo);
            results.add(Varying::Alpha, Some(before.alpha), after.alpha);
            results.add(Varying::Normal, Some(before.normal), after.normal);
            results.add(Varying::Metallic, Some(before.metallic), after.metallic);
            results.add(Varying::Roughness, Some(before.roughness), after.roughness);
            results.add(Varying::Occlusion, Some(before.occlusion), after.occlusion);
            results.add(Varying::Emissive, Some(before.emissive), after.emissive);
            if let Some(Bool(discarded)) = after.discarded {
                results.add(Varying::Discard, None, discarded);
            }
            if let Some(radiance) = after.radiance {
                results.add(Varying::Radiance, None, radiance);
            }
        });
        data.map(Self)
    }

    /// Records a shader that moves vertices, by at most `bound` units of the world. A longer offset is
    /// cut to that length, which keeps culling exact. Fails past a [limit](crate::limits).
    pub fn vertex(bound: f32, shade: impl FnOnce(&mut Vertex)) -> Result<Self> {
        if !(0.0..=f32::MAX).contains(&bound) {
            return Err(Error::new(format_args!("a vertex shader's bound cannot be {bound}")));
        }
        let data = ShaderData::record(Some(bound), |results| {
            let normal = input(Varying::Normal);
            let mut vertex = Vertex {
                offset: 0.0.into(),
                normal,
                position: input(Varying::Position),
                local_position: input(Varying::LocalPosition),
                uv: input(Varying::Uv),
                vertex_color: input(Varying::VertexColor),
                time: time(),
            };
            shade(&mut vertex);
            let is_turned = (0..3).any(|k| normal.get(k).0 != vertex.normal.get(k).0);
            results.add(Varying::Offset, None, vertex.offset);
            results.add(Varying::Normal, (!is_turned).then_some(normal), vertex.normal);
        });
        data.map(Self)
    }
}

impl PostEffect {
    /// Records an effect. Fails past a [limit](crate::limits).
    pub fn new(shade: impl FnOnce(&mut Pixel)) -> Result<Self> {
        let data = ShaderData::record(None, |results| {
            let screen_position = input(Varying::Pixel);
            let color = 0.0.into();
            let mut pixel =
                Pixel { color, screen_position, screen_size: screen_size(), time: time() };
            pixel.color = pixel.color_at(screen_position);
            shade(&mut pixel);
            results.add(Varying::Radiance, None, pixel.color);
        });
        data.map(Self)
    }
}

impl Surface {
    /// Leaves a hole where the condition holds, in the surface and in its shadow.
    pub fn discard(&mut self, condition: Bool) {
        self.discarded = Some(self.discarded.map_or(condition, |earlier| earlier | condition));
    }

    /// Replaces the lighting. `reflect` gives what the surface sends to the eye from one light that
    /// reaches it. Ambient light, the glow and fog apply as usual.
    pub fn lighting(&mut self, reflect: impl FnOnce(&Self, Light) -> Float3) {
        let light = Light {
            direction: input(Varying::LightDirection),
            color: input(Varying::LightColor),
            strength: input(Varying::LightStrength),
        };
        self.radiance = Some(reflect(self, light));
    }
}

/// These read the pixel that a position is in. Past its edges, the picture goes on as it ended.
impl Pixel {
    /// The colour, as [`Pixel::color`] starts there.
    pub fn color_at(&self, position: impl Into<Float2>) -> Float3 {
        let word = read(Buffer::Color, position.into());
        apply(Operation::DecodeSrgb, &[Float3::from_fn(|k| bits(word, 16 - 8 * k as u32, 8))])
    }

    /// The view depth, which is infinite where no solid surface is.
    pub fn depth_at(&self, position: impl Into<Float2>) -> Float {
        read(Buffer::Depth, position.into())
    }

    /// One more than the [`Entity::id`](hecs::Entity::id) of the solid surface, or else 0.
    pub fn id_at(&self, position: impl Into<Float2>) -> Float {
        bits(read(Buffer::Entity, position.into()), 0, 30)
    }

    /// The unit normal in the world, before any normal map; zero where no solid surface is.
    pub fn normal_at(&self, position: impl Into<Float2>) -> Float3 {
        let word = read(Buffer::Normal, position.into());
        let zero = (1 << (NORMAL_BITS - 1)) as f32;
        (Float3::from_fn(|k| bits(word, k as u32 * NORMAL_BITS, NORMAL_BITS)) - zero) / (zero - 1.0)
    }
}

fn read(buffer: Buffer, position: Float2) -> Float {
    Float(graph::extend(|graph| {
        let ids = [graph.id(position.x.0), graph.id(position.y.0)];
        graph.add(Node::Read(buffer, ids))
    }))
}

fn bits(word: Float, first: u32, count: u32) -> Float {
    apply(Operation::Bits { first, count }, &[word])
}

fn sample(map: TextureMap, uv: Float2, is_srgb: bool) -> Float4 {
    let first = graph::extend(|graph| {
        let uv = [graph.id(uv.x.0), graph.id(uv.y.0)];
        graph.sample(BoundTexture { map, is_srgb }, uv)
    });
    Float4::from_fn(|channel| match first {
        Value::Node(stamp, id) => Float(Value::Node(stamp, id + channel)),
        constant => Float(constant),
    })
}

macro_rules! resources {
    ($($stage:ident)*) => {$(
        impl $stage {
            /// A value that the game can change under this name, and that is `default` until then.
            pub fn parameter<T: Parameter>(&self, name: &str, default: T) -> T::Value {
                let numbers = default.numbers().to_array();
                T::Value::from_fn(|component| {
                    Float(graph::extend(|graph| {
                        let start = graph.parameter(name, &numbers[..T::Value::COUNT]);
                        graph.add(Node::Uniform(Uniform::Parameter(start + component)))
                    }))
                })
            }

            /// A texture's colour in linear light, and its alpha. A [`TextureMap`] can give a filter,
            /// a wrap and a transform.
            pub fn sample(&self, texture: impl Into<TextureMap>, uv: impl Into<Float2>) -> Float4 {
                sample(texture.into(), uv.into(), true)
            }

            /// Like [`Self::sample`], for a texture of plain numbers from 0 to 1, such as heights.
            pub fn sample_data(&self, texture: impl Into<TextureMap>, uv: impl Into<Float2>) -> Float4 {
                sample(texture.into(), uv.into(), false)
            }
        }
    )*};
}
resources!(Surface Vertex Pixel);
