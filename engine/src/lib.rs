//! A small ECS game engine that draws 3D on the CPU.

#![warn(missing_docs)]

mod app;
mod assets;
mod color;
mod error;
mod geometry;
mod input;
pub mod limits;
mod material;
mod mesh;
mod overlay;
mod physics;
mod platform;
mod raster;
mod recycle;
mod render;
mod scene;
mod simd;
mod texture;
mod transform;
mod workers;

pub use {glam, hecs};

pub use app::*;
pub use assets::*;
pub use color::Color;
pub use error::{Error, Result};
pub use geometry::Aabb;
pub use input::*;
pub use material::{AlphaMode, Material};
pub use mesh::{Mesh, MeshBuilder};
pub use overlay::*;
pub use physics::*;
pub use platform::*;
pub use render::*;
pub use scene::*;
pub use simd::SimdLevel;
pub use texture::{Filter, Texture, Wrap};

/// Everything a game usually names: `use cubelet::prelude::*;`.
pub mod prelude {
    pub use crate::{Aabb, AlphaMode, Color, Filter, Material, Mesh, Texture, Wrap};
    pub use crate::{app::*, assets::*, input::*, overlay::*, physics::*, render::*, scene::*};
    pub use glam::{Quat, Vec2, Vec3, vec2, vec3};
    pub use hecs::{Entity, World};
}
