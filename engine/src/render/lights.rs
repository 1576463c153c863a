//! The world's lights, as the pipeline takes them.

use glam::{Affine3, Vec3};
use hecs::{Component, Entity, World};

use crate::raster::{Cone, DirectionalLight, Lamp, OverrideTable};
use crate::scene::hierarchy::Hierarchy;
use crate::scene::{Parent, PointLight, SpotLight, Sun, Transform};

/// In the order of their entities' ids. One with a number that is not finite is left out, so that
/// it cannot spoil the others' light.
#[derive(Default)]
pub(super) struct Lights {
    pub suns: Vec<DirectionalLight>,
    pub lamps: Vec<Lamp>,
    found_suns: Vec<Found<DirectionalLight>>,
    found_lamps: Vec<Found<Lamp>>,
}

struct Found<L> {
    id: u32,
    light: L,
}

/// Where lights are looked for.
#[derive(Clone, Copy)]
pub(super) struct LightScene<'a> {
    pub world: &'a World,
    pub hierarchy: &'a Hierarchy,
    pub overrides: &'a OverrideTable,
}

impl Lights {
    pub fn collect(&mut self, scene: LightScene<'_>) {
        scene.find(sun, &mut self.found_suns);
        self.found_suns.sort_unstable_by_key(|found| found.id);
        self.suns.clear();
        self.suns.extend(self.found_suns.drain(..).map(|found| found.light));

        scene.find(point_light, &mut self.found_lamps);
        scene.find(spot_light, &mut self.found_lamps);
        self.found_lamps.sort_unstable_by_key(|found| (found.id, found.light.cone.is_some()));
        self.lamps.clear();
        self.lamps.extend(self.found_lamps.drain(..).map(|found| found.light));
    }
}

impl LightScene<'_> {
    /// Adds the light of each entity with a `C` that has a place in the world and is not hidden.
    fn find<C: Component, L>(
        self,
        light_of: fn(&C, &Affine3) -> Option<L>,
        list: &mut Vec<Found<L>>,
    ) {
        let mut query = self.world.query::<(Entity, &C, Option<&Transform>, Option<&Parent>)>();
        for (entity, component, own, parent) in &mut query {
            let id = entity.id();
            let is_shown = self.overrides.get(id).is_none_or(|it| !it.is_hidden);
            let matrix = self.hierarchy.place(entity, own, parent).filter(|_| is_shown);
            let light = matrix.and_then(|matrix| light_of(component, &matrix));
            list.extend(light.map(|light| Found { id, light }));
        }
    }
}

fn sun(sun: &Sun, matrix: &Affine3) -> Option<DirectionalLight> {
    let toward = -direction(matrix, sun.direction)?;
    let color = sun.color.to_vec3() * sun.intensity;
    color.is_finite().then_some(DirectionalLight { toward, color, casts_shadows: sun.shadows })
}

fn point_light(light: &PointLight, matrix: &Affine3) -> Option<Lamp> {
    if_valid(Lamp {
        position: matrix.translation,
        color: light.color.to_vec3() * light.intensity,
        range: light.range,
        cone: None,
        casts_shadows: light.shadows,
    })
}

fn spot_light(light: &SpotLight, matrix: &Affine3) -> Option<Lamp> {
    let cosine = |angle: f32| libm::cosf(angle.clamp(0.0, std::f32::consts::PI));
    let scale = 1.0 / (cosine(light.inner) - cosine(light.outer)).max(1e-4);
    let axis = direction(matrix, light.direction)?;
    if_valid(Lamp {
        position: matrix.translation,
        color: light.color.to_vec3() * light.intensity,
        range: light.range,
        cone: Some(Cone { axis, scale, offset: -cosine(light.outer) * scale }),
        casts_shadows: light.shadows,
    })
}

fn if_valid(lamp: Lamp) -> Option<Lamp> {
    (lamp.position.is_finite() && lamp.color.is_finite() && lamp.range > 0.0).then_some(lamp)
}

/// A direction of an entity's own frame, as a unit vector in the world.
fn direction(matrix: &Affine3, own: Vec3) -> Option<Vec3> {
    Some((matrix.matrix3.as_dmat3() * own.as_dvec3()).try_normalize()?.as_vec3())
}
