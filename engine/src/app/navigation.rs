//! The paths that a system can ask for.

use glam::Vec3;
use hecs::Entity;

use super::context::Context;
use crate::color::Color;
use crate::error::Result;
use crate::physics::Route;

/// Finding a way. It needs the Cargo feature `navigation`.
impl<S: ?Sized> Context<S> {
    /// A short way over the level's colliders from where `walker` stands to `goal`, or `None` if there is
    /// none. It suits the walker's size, its mask, and the steps and slopes that it can take.
    ///
    /// Fails if the entity lacks a [`Transform`](crate::Transform), a [`Character`](crate::Character) or a
    /// [`Collider`](crate::Collider), or if that is a mesh. It sees the world as
    /// [rays](Context::cast_ray) do.
    pub fn find_path(&self, walker: Entity, goal: Vec3) -> Result<Option<Route>> {
        self.physics.find_path(&self.world, &self.workers, walker, goal)
    }

    /// Draws as gizmos the navigation mesh that the latest [`Context::find_path`] used, as far as searches
    /// have needed it.
    pub fn draw_navigation(&mut self, color: Color) {
        // The edges are straight and the ground may not be, so they are lifted clear of it.
        let lift = Vec3::Y * 0.05;
        self.physics
            .navigation_edges(&mut |[from, to]| self.gizmos.line(from + lift, to + lift, color));
    }
}
