//! What rays and collisions keep between calls, and the queries that they answer.

use std::cell::{Cell, Ref, RefCell};

use glam::{Affine3, Vec3};
use hecs::{Entity, Query, Without, World};

use super::character::Character;
use super::collider::{Collider, Shape};
use super::collider_set::ColliderSet;
use super::convex::Convex;
#[cfg(feature = "rigid-bodies")]
use super::dynamics::Dynamics;
use super::events::{Collision, Events};
use super::lazy_hierarchy::LazyHierarchy;
use super::mesh_cast::Targets;
#[cfg(feature = "navigation")]
use super::navigation::{PathFinder, Route};
use super::pairs::Pairs;
use super::proxy::{Proxy, Solid};
use super::ray::{Hit, Ray, nearer};
use super::slide::{Mover, Slide};
use super::surroundings::{Piece, Surroundings};
use super::{mesh_cast, walk};
use crate::error::{Error, Result};
use crate::geometry::Aabb;
use crate::mesh::Mesh;
use crate::scene::Layers;
use crate::scene::animation::{self, Deformer};
use crate::scene::clear_detector::{self, ClearDetector};
use crate::scene::hierarchy::{ancestry, world_transform};
use crate::scene::{ModelPart, Parent, Transform};
use crate::workers::Workers;

/// The world transforms of colliders and children, and the overlaps between colliders.
///
/// The queries of one system share one look at the world. Outside systems nothing tells when the
/// world has changed, so each query looks again.
#[derive(Default)]
pub(crate) struct Physics {
    hierarchy: RefCell<LazyHierarchy>,
    colliders: RefCell<ColliderSet>,
    is_in_system: bool,
    /// Whether the running system has made a query since it began or last asked for a refresh.
    has_queried: Cell<bool>,
    are_colliders_current: Cell<bool>,
    are_poses_current: Cell<bool>,
    clear_detector: ClearDetector<{ clear_detector::PHYSICS }>,
    /// Whether a query has already seen the clear that the detector tells of.
    knows_of_clear: Cell<bool>,
    pairs: Pairs,
    events: Events,
    /// Memory for the surroundings of each character in turn.
    pieces: Vec<Piece>,
    /// `None` until there is a rigid body.
    #[cfg(feature = "rigid-bodies")]
    dynamics: Option<Box<Dynamics>>,
    #[cfg(feature = "navigation")]
    path_finder: RefCell<PathFinder>,
}

/// When the world is read again.
impl Physics {
    pub fn begin_system(&mut self) {
        self.is_in_system = true;
        self.invalidate();
    }

    pub fn end_frame(&mut self) {
        self.is_in_system = false;
    }

    /// Makes the next query look for changes.
    pub fn invalidate(&mut self) {
        self.has_queried.set(false);
    }

    /// Starts a query, by dropping what may be out of date.
    fn begin_query(&self, world: &World) {
        let is_new_world =
            self.clear_detector.was_cleared(world) && !self.knows_of_clear.replace(true);
        if !self.has_queried.replace(true) || !self.is_in_system || is_new_world {
            self.hierarchy.borrow_mut().invalidate();
            self.are_colliders_current.set(false);
            self.are_poses_current.set(false);
        }
    }

    /// Starts a query that needs the colliders.
    fn colliders(&self, world: &World, workers: &Workers) -> Ref<'_, ColliderSet> {
        self.begin_query(world);
        if !self.are_colliders_current.get() {
            self.colliders.borrow_mut().update(world, workers, &self.hierarchy.borrow());
            self.are_colliders_current.set(true);
        }
        self.colliders.borrow()
    }
}

/// Collision events.
impl Physics {
    pub fn begin_fixed_step(&mut self, world: &mut World, workers: &Workers) {
        self.find_pairs(world, workers);
        self.events.begin_fixed_step(world, &self.pairs.overlapping);
    }

    pub fn begin_update(&mut self, world: &mut World, workers: &Workers) {
        self.find_pairs(world, workers);
        self.events.begin_update(world);
    }

    fn find_pairs(&mut self, world: &mut World, workers: &Workers) {
        self.events.current.clear();
        let has_colliders = self.colliders(world, workers).len() > 0;
        let colliders = self.colliders.get_mut();
        self.knows_of_clear.set(false);
        if self.clear_detector.watch(world, has_colliders) {
            #[cfg(feature = "rigid-bodies")]
            self.dynamics.take();
            self.pairs.clear();
            self.events.record(&self.pairs.toggled, &[]);
            self.events.set_aside();
            colliders.mark_all_changed();
        }
        self.pairs.search(colliders, workers);
        self.events.record(&self.pairs.toggled, &self.pairs.overlapping);
    }

    pub fn collisions(&self, world: &World) -> &[Collision] {
        if self.clear_detector.was_cleared(world) { &[] } else { &self.events.current }
    }
}

/// Rigid bodies.
#[cfg(feature = "rigid-bodies")]
impl Physics {
    pub fn move_bodies(&mut self, world: &World, workers: &Workers, seconds: f32) {
        let had_bodies = self.dynamics.as_ref().is_some_and(|it| it.has_bodies());
        // After a clear the handles name new entities. The next search for pairs starts afresh.
        if !(had_bodies || any_entity::<&super::RigidBody>(world))
            || self.clear_detector.was_cleared(world)
        {
            return;
        }
        drop(self.colliders(world, workers));
        let colliders = self.colliders.get_mut();
        let dynamics = self.dynamics.get_or_insert_with(|| Box::new(Dynamics::new()));
        if dynamics.step(world, colliders, seconds) {
            self.pairs.set_contacts(&dynamics.contacts, colliders);
        }
    }
}

/// Finding a way.
#[cfg(feature = "navigation")]
impl Physics {
    pub fn find_path(
        &self,
        world: &World,
        workers: &Workers,
        walker: Entity,
        goal: Vec3,
    ) -> Result<Option<Route>> {
        let mut query = world.query_one::<(&Transform, &Collider, &Character)>(walker);
        let character = match query.get() {
            Ok((_, collider, character)) if collider.shape != Shape::Mesh => Ok(character),
            _ if !world.contains(walker) => Err("it was despawned, so it cannot find a path"),
            _ => Err(
                "it needs a Transform, a Character, and a capsule, a sphere or a box to find a path",
            ),
        };
        let character =
            character.map_err(|it| Error::new(it).at(format_args!("entity {}", walker.id())))?;
        let Some(body) = proxy_of(world, walker) else { return Ok(None) };
        let colliders = self.colliders(world, workers);
        Ok(self.path_finder.borrow_mut().find(world, &colliders, &body, character, goal))
    }

    pub fn navigation_edges(&self, visit: &mut dyn FnMut([Vec3; 2])) {
        self.path_finder.borrow().edges().for_each(visit);
    }
}

/// Queries.
impl Physics {
    /// The first mesh that shows along `ray`, to a camera with these layers.
    pub fn cast_at_meshes(
        &self,
        world: &World,
        workers: &Workers,
        ray: Ray,
        layers: Layers,
    ) -> Option<Hit> {
        self.begin_query(world);
        let is_spared = |entity| !ray.layers.admits(Layers::of(world, entity));
        self.first_mesh::<()>(
            world,
            workers,
            ray,
            &Targets { layers, has_holes: true, is_spared: &is_spared },
        )
    }

    fn first_mesh<Q: Query>(
        &self,
        world: &World,
        workers: &Workers,
        ray: Ray,
        targets: &Targets<'_>,
    ) -> Option<Hit> {
        if !ray.is_sound() || !any_entity::<(Q, &Mesh)>(world) {
            return None;
        }
        if any_entity::<(Q, &Deformer)>(world) && !self.are_poses_current.replace(true) {
            animation::read_poses(world, workers);
        }
        let hierarchy = self.hierarchy.borrow();
        let has_children = any_entity::<(Q, &Mesh, &Parent)>(world);
        mesh_cast::cast::<Q>(
            ray,
            targets,
            world,
            has_children.then(|| hierarchy.get(world, workers)),
            workers,
        )
    }

    /// The first collider that `ray` hits, or mesh that has none, of the entities that match `Q`.
    pub fn cast<Q: Query>(&self, world: &World, workers: &Workers, ray: Ray) -> Option<Hit> {
        let is_wanted = &|proxy: &Proxy| is_target::<Q>(world, proxy);
        let first = self.first_collider(world, workers, ray, 0.0, is_wanted, Proxy::cast);
        let rest = first.map_or(ray, |hit| ray.with_range(hit.distance));
        let colliders = &*self.colliders.borrow();
        let is_spared = &|entity| is_spared(world, colliders, &ray, entity);
        let targets = Targets { layers: ray.layers, has_holes: false, is_spared };
        nearer(first, self.first_mesh::<Without<Q, &Collider>>(world, workers, rest, &targets))
    }

    /// The first collider that a sphere hits on its way along `ray`, of the entities that match `Q`.
    pub fn cast_sphere<Q: Query>(
        &self,
        world: &World,
        workers: &Workers,
        ray: Ray,
        radius: f32,
    ) -> Option<Hit> {
        self.first_touched(world, workers, ray, radius, &|proxy| is_target::<Q>(world, proxy))
    }

    /// Like [`Physics::cast_sphere`], among the colliders that make up the level.
    pub fn cast_sphere_at_level(
        &self,
        world: &World,
        workers: &Workers,
        ray: Ray,
        radius: f32,
    ) -> Option<Hit> {
        self.first_touched(world, workers, ray, radius, &|proxy| proxy.is_part_of_level(world))
    }

    fn first_touched(
        &self,
        world: &World,
        workers: &Workers,
        ray: Ray,
        radius: f32,
        is_wanted: &dyn Fn(&Proxy) -> bool,
    ) -> Option<Hit> {
        let radius = Some(radius.abs()).filter(|radius| radius.is_finite())?;
        let cast = |proxy: &Proxy, ray: &Ray| proxy.cast_sphere(ray, radius);
        self.first_collider(world, workers, ray, radius, is_wanted, cast)
    }

    /// The nearest hit that `cast` finds among the colliders within `radius` of `ray`.
    fn first_collider(
        &self,
        world: &World,
        workers: &Workers,
        ray: Ray,
        radius: f32,
        is_wanted: &dyn Fn(&Proxy) -> bool,
        cast: impl Fn(&Proxy, &Ray) -> Option<Hit>,
    ) -> Option<Hit> {
        if !ray.is_sound() {
            return None;
        }
        let (mut first, rest) = (None, Cell::new(ray));
        let is_crossed = |bounds: &Aabb| rest.get().crosses(&bounds.grown(radius));
        let colliders = self.colliders(world, workers);
        colliders.search(is_crossed, |proxy| {
            if ray.layers.admits(proxy.layers)
                && let Some(hit) = cast(proxy, &rest.get())
                && is_wanted(proxy)
                && !is_spared(world, &colliders, &ray, proxy.entity)
            {
                first = nearer(first, Some(hit));
                rest.set(ray.with_range(hit.distance));
            }
        });
        first
    }

    /// The colliders that the collider of `entity` overlaps, in order of id.
    pub fn overlaps(&self, world: &World, workers: &Workers, entity: Entity) -> Vec<Entity> {
        self.overlapping(world, workers, proxy_of(world, entity))
    }

    /// The colliders that `collider` would overlap at `place`, in order of id.
    pub fn overlaps_at(
        &self,
        world: &World,
        workers: &Workers,
        collider: &Collider,
        place: &Affine3,
    ) -> Vec<Entity> {
        // A shape that no entity has is on every layer, so that only its own mask counts.
        let proxy = Proxy::new(world, Entity::DANGLING, collider, Layers::ALL, place);
        self.overlapping(world, workers, proxy)
    }

    fn overlapping(&self, world: &World, workers: &Workers, proxy: Option<Proxy>) -> Vec<Entity> {
        let mut found = Vec::new();
        let Some(proxy) = proxy else { return found };
        self.colliders(world, workers).near(proxy.bounds, |other| {
            let is_another =
                other.entity != proxy.entity && world.satisfies::<&Collider>(other.entity);
            if is_another && proxy.overlaps(other) {
                found.push(other.entity);
            }
        });
        found.sort_unstable();
        found
    }

    pub fn move_and_slide(
        &mut self,
        world: &mut World,
        workers: &Workers,
        entity: Entity,
        velocity: Vec3,
        seconds: f32,
    ) -> Result<Slide> {
        check_movable(world, entity).map_err(|it| it.at(format_args!("entity {}", entity.id())))?;
        let proxy = proxy_of(world, entity).filter(|_| (velocity * seconds).length().is_finite());
        let Some(ref proxy @ Proxy { solid: Solid::Convex(shape), .. }) = proxy else {
            return Ok(Slide::default());
        };
        let above = parent_of(world, entity).and_then(|parent| world_transform(world, parent));

        let is_solid = |other: &Proxy| {
            proxy.can_meet(other)
                && ancestry(world, other.entity).all(|it| it != entity)
                && world.satisfies::<&Collider>(other.entity)
        };
        let mut pieces = std::mem::take(&mut self.pieces);
        let (slide, moved) = {
            let colliders = self.colliders(world, workers);
            let mut mover =
                Mover::new(shape, Surroundings::new(&colliders, &is_solid, &mut pieces));
            let slide = match world.get::<&mut Character>(entity) {
                Ok(mut character) => {
                    let above = above.unwrap_or(Affine3::IDENTITY);
                    walk::walk(&mut mover, &mut character, above, velocity, seconds)
                }
                Err(_) => mover.slide(velocity, seconds),
            };
            (slide, mover.shape)
        };
        self.pieces = pieces;

        let motion = moved.center - shape.center;
        let motion =
            above.map_or(Some(motion), |above| Some(above.matrix3.try_inverse()? * motion));
        let Some(motion) = motion.filter(|motion| motion.is_finite()) else {
            return Ok(Slide::default());
        };
        world.query_one_mut::<&mut Transform>(entity)?.position += motion;
        self.colliders.get_mut().replace(proxy.moved(moved));
        Ok(slide)
    }
}

/// Whether a ray among the entities that match `Q` can hit a collider.
fn is_target<Q: Query>(world: &World, proxy: &Proxy) -> bool {
    (!proxy.is_sensor || world.satisfies::<&Mesh>(proxy.entity))
        && world.satisfies::<(Q, &Collider)>(proxy.entity)
}

fn is_spared(world: &World, colliders: &ColliderSet, ray: &Ray, entity: Entity) -> bool {
    ray.ignored.is_some_and(|root| ancestry(world, entity).any(|above| above == root))
        || belongs_to_shooter(world, colliders, ray, entity)
}

/// Whether an entity is part of the body that `ray` starts in: it is below a solid collider that has the
/// ray's start inside, or is in the model of such a sensor. What else is below a sensor, such as a room
/// below its trigger, is not.
fn belongs_to_shooter(world: &World, colliders: &ColliderSet, ray: &Ray, entity: Entity) -> bool {
    let start = Convex::sphere(ray.at(ray.near), 0.0);
    let mut is_in_model = true;
    for (child, above) in ancestry(world, entity).zip(ancestry(world, entity).skip(1)) {
        is_in_model &= world.satisfies::<&ModelPart>(child);
        if let Some(Proxy { solid: Solid::Convex(shape), is_sensor, .. }) = colliders.get(above)
            && (is_in_model || !is_sensor)
            && shape.overlaps(&start)
        {
            return true;
        }
    }
    false
}

fn check_movable(world: &mut World, entity: Entity) -> Result {
    let exists = world.contains(entity);
    Err(Error::new(match world.query_one_mut::<(&Transform, &Collider)>(entity) {
        Ok((_, Collider { shape: Shape::Mesh, .. })) => {
            "a mesh collider cannot move and slide; give it a capsule, a sphere or a box"
        }
        Ok(_) => return Ok(()),
        Err(_) if exists => "it needs a Transform and a Collider to move and slide",
        Err(_) => "it was despawned, so it cannot move and slide",
    }))
}

fn any_entity<Q: Query>(world: &World) -> bool {
    world.archetypes().any(|archetype| !archetype.is_empty() && archetype.satisfies::<Q>())
}

/// An entity's collider, where it is at this moment.
fn proxy_of(world: &World, entity: Entity) -> Option<Proxy> {
    let collider = world.get::<&Collider>(entity).ok()?;
    let place = world_transform(world, entity).filter(|_| world.satisfies::<&Transform>(entity))?;
    Proxy::new(world, entity, &collider, Layers::of(world, entity), &place)
}

fn parent_of(world: &World, entity: Entity) -> Option<Entity> {
    world.get::<&Parent>(entity).ok().map(|parent| parent.0)
}
