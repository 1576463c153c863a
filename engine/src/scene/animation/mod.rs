//! Keyframe animation of a model's parts, and meshes that follow skins and morph targets.

mod binding;
mod clip;
mod deformer;
mod layer;
mod mesh_pool;
mod morph;
mod passed;
mod player;
mod playhead;
mod repertoire;
mod skin;
mod track;

pub(crate) use binding::Binding;
pub(crate) use clip::{Channel, Clip, Curve, Interpolation, Property};
pub(crate) use deformer::{Deformer, deform, read_poses};
pub use layer::{AnimationLayer, LayerStart};
pub use morph::MorphWeights;
pub(crate) use morph::{Morph, MorphTarget};
pub use player::AnimationPlayer;
pub(crate) use player::{advance, begin_step, end_step};
pub(crate) use repertoire::{OutlinePart, Repertoire};
pub(crate) use skin::{Bone, Influence, Joint, Skeleton, Skin};
