//! Why an entity is seen, or is not.

use glam::{Affine3, Vec2, Vec3};
use hecs::{Entity, EntityRef, Or};

use super::context::Context;
use crate::geometry::Aabb;
use crate::material::{AlphaMode, Material};
use crate::mesh::Mesh;
use crate::scene::animation::Deformer;
use crate::scene::hierarchy::{self, ancestry};
use crate::scene::projector::Projector;
use crate::scene::views::{CameraView, Views};
use crate::scene::{
    Billboard, Emitter, Hidden, Layers, Name, Parent, PointLight, SpotLight, Sun, Transform,
};

/// The meshes below an entity that are looked at.
const MOST_MESHES: usize = 32;
/// Rays go to this many of a mesh's triangles, and to the square of `GRID` points across its box.
const TRIANGLES: usize = 24;
const GRID: u8 = 5;

type Light<'a> = Or<&'a Sun, Or<&'a PointLight, &'a SpotLight>>;

/// How far something gets on its way to the screen, with the words for why it gets no further.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Verdict {
    NotDrawn(String),
    OutOfView(String),
    Covered(String),
    Seen(String),
}

impl<S: ?Sized> Context<S> {
    /// One sentence on why an entity is seen or is not, such as `"sword" is not seen: "hero", above it, is
    /// Hidden`. An entity that draws nothing itself, such as a model's root, is judged by the meshes below it.
    ///
    /// What covers a mesh is found with a few dozen rays, so a sliver of it may still show.
    ///
    /// ```
    /// # use cubelet::prelude::*;
    /// let mut app = App::new();
    /// app.world.spawn((Transform::IDENTITY, Camera::default()));
    /// let cube = app.world.spawn((Name("box".into()), Transform::at(0.0, 0.0, 5.0), Mesh::cube()));
    /// assert_eq!(app.explain(cube), r#""box" is not seen: it is outside the view, behind the camera"#);
    /// ```
    ///
    /// # Panics
    /// Inside a query that changes transforms.
    pub fn explain(&self, entity: Entity) -> String {
        let mut views = Views::default();
        views.find(&self.world, self.size().into());
        let name = Name::label(&self.world, entity);
        match self.judge_tree(entity, views.on_screen()) {
            Verdict::Seen(remark) => format!("{name} is seen{remark}"),
            Verdict::NotDrawn(why) | Verdict::OutOfView(why) | Verdict::Covered(why) => {
                format!("{name} is not seen: {why}")
            }
        }
    }

    fn judge_tree(&self, root: Entity, views: &[CameraView]) -> Verdict {
        let Ok(own) = self.world.entity(root) else {
            return Verdict::NotDrawn("it has been despawned".into());
        };
        if let Some(why) = self.obstacle_above(root) {
            return Verdict::NotDrawn(why);
        }
        let draws = |it: &EntityRef<'_>| it.satisfies::<Or<&Mesh, Or<&Billboard, &Emitter>>>();
        let tree = if draws(&own) { vec![root] } else { hierarchy::tree(&self.world, root) };
        let drawn = tree.into_iter().filter_map(|it| self.world.entity(it).ok()).filter(draws);
        let mut best = None;
        for part in drawn.take(MOST_MESHES) {
            best = best.max(Some(self.judge(part, root, views)));
            if matches!(best, Some(Verdict::Seen(_))) {
                break;
            }
        }
        best.unwrap_or_else(|| {
            let why = match own.satisfies::<Light>() {
                true => "it is a light, which shows only on what it shines on",
                false => "there is no Mesh on it or below it",
            };
            Verdict::NotDrawn(why.into())
        })
    }

    /// What on the way up to its root keeps an entity from being drawn.
    fn obstacle_above(&self, entity: Entity) -> Option<String> {
        let world = &self.world;
        let hidden = ancestry(world, entity).find(|&it| world.satisfies::<&Hidden>(it));
        match hidden {
            Some(own) if own == entity => Some("it is Hidden".into()),
            Some(above) => Some(format!("{}, above it, is Hidden", Name::label(world, above))),
            None if self.world_transform(entity).is_some() => None,
            None => {
                let parents =
                    ancestry(world, entity).filter_map(|it| world.get::<&Parent>(it).ok());
                let is_orphan = parents.last().is_some_and(|parent| !world.contains(parent.0));
                let why = if is_orphan {
                    "an entity above it has been despawned"
                } else {
                    "its parents form a ring"
                };
                Some(why.into())
            }
        }
    }

    /// For one entity that draws something, in the view that shows the most of it.
    fn judge(&self, entity: EntityRef<'_>, root: Entity, views: &[CameraView]) -> Verdict {
        if let Some(why) = self.obstacle_above(entity.entity()) {
            return Verdict::NotDrawn(why);
        }
        if !entity.satisfies::<Or<&Transform, &Emitter>>() {
            return Verdict::NotDrawn("it has no Transform".into());
        }
        let place = self.world_transform(entity.entity()).unwrap_or(Affine3::NAN);
        if !place.is_finite() || place.matrix3.to_cols_array() == [0.0; 9] {
            return Verdict::NotDrawn(
                "its place in the world is not finite, or has a scale of 0".into(),
            );
        }
        let shape = Shape::of(entity, place);
        let verdicts = views.iter().map(|view| self.judge_in(view, entity, root, &shape));
        verdicts
            .max()
            .unwrap_or_else(|| Verdict::NotDrawn("no active Camera draws the frame".into()))
    }

    fn judge_in(
        &self,
        view: &CameraView,
        entity: EntityRef<'_>,
        root: Entity,
        shape: &Shape,
    ) -> Verdict {
        let layers = Layers::of(&self.world, entity.entity());
        if layers.0 & view.eye.camera.layers.0 == 0 {
            let numbers = Vec::from_iter((0..u32::BITS).filter(|layer| layers.0 >> layer & 1 == 1));
            return Verdict::NotDrawn(format!("the camera sees none of its layers, {numbers:?}"));
        }
        let Some(projector) = Projector::new(view) else {
            return Verdict::NotDrawn("the camera's place or lens is not sound".into());
        };
        if let Some(side) = side_beyond(view, &projector, &shape.corners) {
            return Verdict::OutOfView(format!("it is outside the view, {side}"));
        }
        if !entity.has::<Mesh>() {
            return Verdict::Seen(", unless something covers it".into());
        }
        let mut cover = None;
        for pixel in shape.pixels(view, &projector) {
            let Some(hit) = self.pick(pixel) else { continue };
            if ancestry(&self.world, hit.entity).any(|it| it == root) {
                return Verdict::Seen(self.lighting(entity, hit.point).into());
            }
            let depth = |point: Vec3| projector.to_eye(point).z;
            if shape.corners.iter().any(|&corner| depth(corner) > depth(hit.point)) {
                cover = cover.or(Some(hit.entity));
            }
        }
        let Some(cover) = cover else {
            return Verdict::Covered(
                "it covers no pixel; its triangles face away, or are too small".into(),
            );
        };
        let name = Name::label(&self.world, self.model_root(cover));
        match self
            .world
            .get::<&Material>(cover)
            .is_ok_and(|it| matches!(it.alpha_mode(), AlphaMode::Blend | AlphaMode::Add))
        {
            true => Verdict::Seen(format!(" only through {name}")),
            false => Verdict::Covered(format!("it is behind {name}")),
        }
    }

    /// A remark on a surface that gets no light at `point`.
    fn lighting(&self, entity: EntityRef<'_>, point: Vec3) -> &'static str {
        let glows = |it: &Material| it.is_unlit() || it.emissive().to_vec3() != Vec3::ZERO;
        if entity.get::<&Material>().is_some_and(|it| glows(&it))
            || self.is_in_reach_of_a_light(point)
        {
            return "";
        }
        let environment = &self.environment;
        let has_surroundings =
            environment.panorama.is_some() || environment.sky.is_some_and(|sky| sky.lighting > 0.0);
        match (has_surroundings, environment.ambient.to_vec3() != Vec3::ZERO) {
            (true, _) => "",
            (false, true) => ", but dimly: no light reaches it except the ambient",
            (false, false) => ", but black: no light reaches it",
        }
    }

    fn is_in_reach_of_a_light(&self, point: Vec3) -> bool {
        type Lights<'a> = (Entity, Option<&'a Sun>, Option<&'a PointLight>, Option<&'a SpotLight>);
        let mut lights = self.world.query::<Lights>().with::<Light>();
        lights.iter().any(|(entity, sun, lamp, spot)| {
            let place =
                self.world_transform(entity).filter(|_| self.obstacle_above(entity).is_none());
            let Some(place) = place else { return false };
            let way = point - place.translation;
            let in_cone = |spot: &SpotLight| {
                place.transform_vector3(spot.direction).angle_between(way) < spot.outer
            };
            sun.is_some_and(|it| it.intensity > 0.0)
                || lamp.is_some_and(|it| it.intensity > 0.0 && way.length() < it.range)
                || spot
                    .is_some_and(|it| it.intensity > 0.0 && way.length() < it.range && in_cone(it))
        })
    }
}

/// Points in the world that stand for what an entity draws.
struct Shape {
    /// Of a box around it.
    corners: [Vec3; 8],
    /// Of some of its triangles.
    centres: Vec<Vec3>,
}

impl Shape {
    fn of(entity: EntityRef<'_>, place: Affine3) -> Self {
        let mesh = entity.get::<&Mesh>().map(|mesh| match entity.get::<&Deformer>() {
            Some(deformer) => deformer.posed(&mesh),
            None => Mesh::clone(&mesh),
        });
        let reach = entity.get::<&Billboard>().map_or(0.0, |it| it.size.length() / 2.0);
        let bounds = mesh.as_ref().map_or(Aabb::ORIGIN.grown(reach), Mesh::bounds);
        let corner = |bits: usize| {
            let is_far = glam::BVec3::new(bits & 1 != 0, bits & 2 != 0, bits & 4 != 0);
            place.transform_point3(Vec3::select(is_far, bounds.max, bounds.min))
        };
        let centres = mesh.iter().flat_map(|mesh| {
            let some = mesh.triangles().iter().step_by(mesh.triangles().len() / TRIANGLES + 1);
            let sums = some.map(|corners| {
                corners.iter().map(|&it| mesh.positions()[it as usize]).sum::<Vec3>()
            });
            sums.map(|sum| place.transform_point3(sum / 3.0))
        });
        Self { corners: std::array::from_fn(corner), centres: centres.collect() }
    }

    /// Pixels of a view that it is likely to cover.
    fn pixels(&self, view: &CameraView, projector: &Projector) -> Vec<Vec2> {
        let mut least = view.corner.as_vec2();
        let mut most = (view.corner + view.size).as_vec2();
        // A box that reaches behind the camera may cover any pixel.
        if let Some(corners) =
            self.corners.iter().map(|&it| projector.pixel_of(it)).collect::<Option<Vec<_>>>()
        {
            least = least.max(corners.iter().fold(Vec2::MAX, |a, &b| a.min(b)));
            most = most.min(corners.iter().fold(Vec2::MIN, |a, &b| a.max(b)));
        }
        let cells =
            (0..GRID * GRID).map(|cell| Vec2::new((cell % GRID).into(), (cell / GRID).into()));
        let grid = cells.map(|cell| least + (most - least) * (cell + 0.5) / f32::from(GRID));
        let centres = self.centres.iter().filter_map(|&it| projector.pixel_of(it));
        centres.chain(grid).filter(|&pixel| view.contains(pixel)).collect()
    }
}

/// The side of a view's frustum that all of the points are beyond.
fn side_beyond(
    view: &CameraView,
    projector: &Projector,
    points: &[Vec3; 8],
) -> Option<&'static str> {
    let camera = &projector.camera;
    let half_height = 1.0 / f64::from(camera.zoom());
    let half_width = half_height * f64::from(view.size.x) / f64::from(view.size.y);
    let sides = points.map(|point| {
        let eye = projector.to_eye(point);
        let spread = projector.spread(eye.z);
        [
            ("behind the camera", eye.z < 0.0),
            ("nearer than the camera's `near`", eye.z < camera.near.into()),
            ("further than the camera's `far`", eye.z > camera.far.into()),
            ("to the left", eye.x < -half_width * spread),
            ("to the right", eye.x > half_width * spread),
            ("below it", eye.y < -half_height * spread),
            ("above it", eye.y > half_height * spread),
        ]
    });
    let side = (0..sides[0].len()).find(|&side| sides.iter().all(|point| point[side].1))?;
    Some(sides[0][side].0)
}
