//! Rays and collisions: what is where, and what touches what. Nothing here has mass or force.

mod body;
mod collider;
mod contacts;
pub(crate) mod picking;
mod ray;
mod slide;
pub(crate) mod state;
mod tree;
mod triangles;

pub use collider::Collider;
pub(crate) use collider::Shape as ColliderShape;
pub use contacts::Collision;
pub use ray::{Hit, Ray};
pub use slide::Slide;
