//! The meshes of all walkers, and the steps from a question to a route.

use glam::Vec3;
use hecs::World;

use super::gait::Gait;
use super::mesh::{Level, NavMesh};
use super::route::Route;
use super::search::Search;
use super::straighten::straighten;
use crate::physics::character::Character;
use crate::physics::collider_set::ColliderSet;
use crate::physics::proxy::Proxy;

/// The meshes that are kept. One more drops the one that has gone unused for longest.
const MOST_MESHES: usize = 32;

#[derive(Default)]
pub(in crate::physics) struct PathFinder {
    /// The one that was used last is last.
    meshes: Vec<NavMesh>,
    search: Search,
}

impl PathFinder {
    pub fn find(
        &mut self,
        world: &World,
        colliders: &ColliderSet,
        body: &Proxy,
        character: &Character,
        goal: Vec3,
    ) -> Option<Route> {
        let gait = Gait::of(body, character).filter(|_| goal.is_finite())?;
        let level = Level { world, colliders };
        let known = self.meshes.iter().position(|mesh| mesh.gait == gait);
        let mesh = known.map_or_else(|| NavMesh::new(gait), |index| self.meshes.remove(index));
        if self.meshes.len() == MOST_MESHES {
            self.meshes.remove(0);
        }
        self.meshes.push(mesh);
        let mesh = self.meshes.last_mut()?;
        mesh.catch_up(level);

        let feet = body.bounds.center().with_y(body.bounds.min.y);
        let start = *mesh.spots_near(feet, level).first()?;
        let mut ends = mesh.spots_near(goal, level);
        // A goal that can be stood on must be reached. One inside something is approached from any side.
        if ends.first()?.distance <= 1.5 * gait.radius {
            ends.truncate(1);
        }
        ends.into_iter().find_map(|end| {
            let corridor = self.search.corridor(mesh, level, start, end)?;
            Some(Route::new(straighten(mesh, level, start, end, corridor), gait.radius / 3.0))
        })
    }

    /// The edges of the mesh that was used last, as far as it has been built.
    pub fn edges(&self) -> impl Iterator<Item = [Vec3; 2]> {
        self.meshes.last().into_iter().flat_map(NavMesh::edges)
    }
}
