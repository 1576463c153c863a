//! The software pipeline: instances and a view in, pixels out.
//!
//! It is a tiled renderer with a visibility buffer. Each stage uses only those before it:
//!
//! 1. [`cull`] drops what is outside the frustum, and bins the rest to tiles of the screen.
//! 2. [`geometry`] transforms vertices, culls back faces, clips, and sets triangles up.
//! 3. [`rasterize`] finds the triangle that each sample sees, with a depth test and occlusion culling.
//! 4. [`material`] interpolates attributes and samples textures, which gives a surface for each pixel.
//! 5. [`light`] lights the surfaces, with shadow maps that the first three stages draw.
//! 6. [`output`] blends, tone maps, resolves samples and encodes sRGB.
//!
//! The last three are kernels, each formula written once, and [`shade`] has the loops that join them.
//! [`pipeline`] is the driver, which takes each tile through it all on whichever thread is free. The
//! other files hold what all stages share. `examples/tiny_renderer.rs` is a plain renderer to read first.

mod bit_set;
mod cull;
mod derived;
mod fingerprints;
mod geometry;
mod grid;
mod instances;
mod light;
mod material;
mod output;
mod overrides;
mod particles;
mod pass;
mod past;
mod pipeline;
mod rasterize;
mod shade;
#[cfg(test)]
mod test_scene;
mod uniforms;
mod view;

pub(crate) use fingerprints::add_shader;
pub(crate) use instances::{Instance, InstanceChunk, Instances, Transforms, WorldMatrices};
pub(crate) use light::shadow::SHADOW_REACH;
pub(crate) use material::shader::ShaderRunner;
pub(crate) use output::picture::Picture;
pub(crate) use output::post::PostProcessor;
pub(crate) use output::target::{Plane, Planes, Target, blank};
pub(crate) use output::temporal::Temporal;
pub(crate) use output::upscale::Upscaler;
pub(crate) use overrides::{Fade, OverrideTable, Overrides};
pub(crate) use particles::{Keys, ParticleGroup, ParticleLook, ParticleRun, SpriteSheet};
pub(crate) use pass::Culling;
pub(crate) use pipeline::{Change, FrameStats, Pipeline, StageTimes, ViewInputs, ViewMemory};
pub(crate) use uniforms::{
    Background, BoundShader, Cone, DirectionalLight, DrawMode, FogUniforms, FrameUniforms, Lamp,
    OcclusionUniforms, ShaderGlobals, SkyColors, ToneCurve, ToneUniforms,
};
pub(crate) use view::ViewProjection;
