//! Components, and the systems that move them.

pub(crate) mod animation;
pub(crate) mod billboard;
mod camera;
pub(crate) mod clear_detector;
pub(crate) mod despawn;
mod ease;
mod emitter;
mod environment;
pub(crate) mod hierarchy;
mod inherited;
mod light;
mod model_part;
mod name;
mod particles;
pub(crate) mod projector;
pub(crate) mod smooth;
pub(crate) mod spin;
pub(crate) mod tween;
mod viewport;
pub(crate) mod views;

pub use animation::{AnimationLayer, AnimationPlayer, LayerStart, MorphWeights};
pub use billboard::Billboard;
pub(crate) use camera::Eye;
pub use camera::{Camera, Handedness, Projection};
pub use ease::Ease;
pub use emitter::Emitter;
pub(crate) use emitter::EmitterSeeds;
pub use environment::{AmbientOcclusion, Environment, Fog, Sky, ToneMapping};
pub use hierarchy::Parent;
pub use inherited::{Hidden, Layers, Opacity, TreeMaterial, TreeTint};
pub use light::{NoShadowCasting, NoShadowReceiving, PointLight, SpotLight, Sun};
pub use model_part::ModelPart;
pub use name::Name;
pub use smooth::Smooth;
pub use spin::Spin;
pub use tween::{Repeat, Tween};
pub use viewport::{PostEffects, RenderTarget, Viewport};

pub use crate::color::Tint;
pub use crate::transform::Transform;
