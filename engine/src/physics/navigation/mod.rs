//! Finding a way through the level, on a navigation mesh that is made from its colliders.
//!
//! `gait` says what a walker can pass, `build` and `outlines` turn one square of the world into a `tile` of polygons,
//! and `mesh` joins tiles and drops those that a change has touched. `search` finds a corridor of polygons,
//! and `straighten` the shortest `route` along it.

mod build;
mod finder;
mod gait;
mod mesh;
mod outlines;
mod route;
mod search;
mod straighten;
mod tile;

pub(super) use finder::PathFinder;
pub use route::Route;
