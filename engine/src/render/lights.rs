//! The world's lights, as the pipeline takes them.

use glam::{Affine3, Vec3};
use hecs::{Component, Entity, World};

use crate::error::warn_once;
use crate::raster::{Cone, DirectionalLight, LocalLight, OverrideTable};
use crate::scene::hierarchy::Hierarchy;
use crate::scene::{Parent, PointLight, SpotLight, Sun, Transform};

/// In the order of their entities' ids. One with a number that is not finite is left out, so that
/// it cannot spoil the others' light.
#[derive(Default)]
pub(super) struct Lights {
    pub suns: Vec<DirectionalLight>,
    pub local_lights: Vec<LocalLight>,
    found_suns: Vec<(u32, DirectionalLight)>,
    found_local: Vec<(u64, LocalLight)>,
}

impl Lights {
    pub fn collect(&mut self, world: &World, hierarchy: &Hierarchy, overrides: &OverrideTable) {
        let scene = (world, hierarchy, overrides);
        for_each_placed(scene, |id, sun: &Sun, place| {
            let (toward, color) =
                (-direction(place, sun.direction)?, sun.color.to_vec3() * sun.intensity);
            let light = DirectionalLight { toward, color, casts_shadows: sun.shadows };
            color.is_finite().then(|| self.found_suns.push((id, light)))
        });
        sort_into(&mut self.found_suns, &mut self.suns);
        let casters = self.suns.iter_mut().filter(|sun| sun.casts_shadows);
        for sun in casters.skip(1) {
            warn_once!("a second sun casts no shadows; the limit is 1");
            sun.casts_shadows = false;
        }

        let mut add = |id: u32,
                       color: Vec3,
                       range: f32,
                       casts_shadows,
                       position: Vec3,
                       cone: Option<Cone>| {
            let (order, light) = (
                u64::from(id) << 1 | u64::from(cone.is_some()),
                LocalLight { position, color, range, cone, casts_shadows },
            );
            (position.is_finite() && color.is_finite() && range > 0.0)
                .then(|| self.found_local.push((order, light)))
        };
        for_each_placed(scene, |id, light: &PointLight, place| {
            add(
                id,
                light.color.to_vec3() * light.intensity,
                light.range,
                light.shadows,
                place.translation,
                None,
            )
        });
        for_each_placed(scene, |id, light: &SpotLight, place| {
            let [inner, outer] = [light.inner, light.outer]
                .map(|angle| libm::cosf(angle.clamp(0.0, std::f32::consts::PI)));
            let scale = 1.0 / (inner - outer).max(1e-4);
            let cone =
                Cone { axis: direction(place, light.direction)?, scale, offset: -outer * scale };
            add(
                id,
                light.color.to_vec3() * light.intensity,
                light.range,
                light.shadows,
                place.translation,
                Some(cone),
            )
        });
        sort_into(&mut self.found_local, &mut self.local_lights);
    }
}

/// A direction of an entity's own frame, as a unit vector in the world.
fn direction(place: &Affine3, own: Vec3) -> Option<Vec3> {
    Some((place.matrix3.as_dmat3() * own.as_dvec3()).try_normalize()?.as_vec3())
}

/// Shows `visit` each entity with a `C` that has a place in the world and is not hidden, with its id.
fn for_each_placed<C: Component>(
    (world, hierarchy, overrides): (&World, &Hierarchy, &OverrideTable),
    mut visit: impl FnMut(u32, &C, &Affine3) -> Option<()>,
) {
    for (entity, light, own, parent) in
        &mut world.query::<(Entity, &C, Option<&Transform>, Option<&Parent>)>()
    {
        let is_shown = overrides.get(entity.id()).is_none_or(|it| !it.is_hidden);
        hierarchy
            .place(entity, own, parent)
            .filter(|_| is_shown)
            .and_then(|place| visit(entity.id(), light, &place));
    }
}

fn sort_into<K: Ord + Copy, T>(found: &mut Vec<(K, T)>, lights: &mut Vec<T>) {
    found.sort_unstable_by_key(|&(order, _)| order);
    lights.clear();
    lights.extend(found.drain(..).map(|(_, light)| light));
}
