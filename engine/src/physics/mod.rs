//! Rays and collisions: what is where, and what touches what.
//!
//! `collider_set` follows the world's colliders, `broad_phase` finds those that are near each
//! other, and `convex` and `triangle` are the narrow phase. `pairs` and `events` turn that into
//! collision events, `slide` and `walk` into a character's motion, and `state` into answers to a
//! game's queries. `dynamics` hands the same colliders to a simulation of rigid bodies, and
//! `navigation` finds ways among them.

mod broad_phase;
mod character;
mod closest;
mod collider;
mod collider_set;
mod convex;
#[cfg(feature = "rigid-bodies")]
mod dynamics;
mod events;
mod lazy_hierarchy;
mod mask;
mod mesh_cast;
#[cfg(feature = "navigation")]
mod navigation;
mod pairs;
pub(crate) mod picking;
mod proxy;
mod ray;
#[cfg_attr(not(feature = "rigid-bodies"), allow(dead_code, reason = "only scene files name it"))]
mod rigid_body;
mod slide;
mod sphere_cast;
pub(crate) mod state;
mod surroundings;
mod triangle;
mod triangle_mesh;
mod walk;

pub use character::Character;
pub use collider::Collider;
pub(crate) use collider::Shape as ColliderShape;
pub use events::Collision;
#[cfg(feature = "navigation")]
pub use navigation::Route;
pub use ray::{Hit, Ray};
pub use rigid_body::RigidBody;
pub use slide::Slide;
