//! Keyframes that move a model's parts, and skins that follow them.

mod clip;
mod player;
mod skin;

pub(crate) use clip::{Channel, Clip, Curve, Interpolation, Property};
pub use player::AnimationPlayer;
pub(crate) use player::{Repertoire, advance};
pub(crate) use skin::{Binding, Bone, Influence, Joint, Skeleton, Skin, skin};
