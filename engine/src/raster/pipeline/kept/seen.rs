//! The instances as a view last saw them, and which shadow casters have changed since.

use glam::{Vec3, Vec4};

use crate::raster::fingerprints::{add_material, add_shader};
use crate::raster::instances::{Appearance, Instance};
use crate::raster::pipeline::inputs::ViewInputs;
use crate::raster::uniforms::ShaderGlobals;
use crate::simd::*;
use crate::stamp::Fingerprint;
use crate::workers::{BATCH, Workers};

/// With more changed casters than this, finding the tiles that they shade would cost more than it saves.
const MOST_CASTERS: usize = 2048;

#[derive(Clone, Copy, Default)]
struct Seen {
    /// Of all that it is drawn from. It is 0 for one that is not there, or not shown.
    hash: u64,
    /// The centre and the radius of a sphere around it. The radius is 0 unless it casts a shadow.
    caster: [f32; 4],
}

#[derive(Default)]
pub struct SeenInstances {
    /// By index.
    all: Vec<Seen>,
    /// By worker.
    changes: Vec<Changes>,
    /// Spheres around the changed casters, as they were and as they are.
    casters: Vec<Vec4>,
}

#[derive(Default)]
struct Changes {
    any: bool,
    casters: Vec<Vec4>,
}

impl SeenInstances {
    /// Looks at every instance again, and returns whether any has changed.
    pub fn update(&mut self, inputs: &ViewInputs<'_>, workers: &Workers) -> bool {
        let Self { all, changes, casters } = self;
        // What lies past the last chunk has gone, which is a change too.
        all.resize(all.len().max(inputs.instances.0.len() * BATCH), Seen::default());
        changes.resize_with(workers.count(), Changes::default);
        for Changes { any, casters } in &mut *changes {
            *any = false;
            casters.clear();
            casters.reserve(MOST_CASTERS + 2);
        }
        workers.for_each_with(
            changes,
            all.chunks_mut(BATCH).enumerate(),
            |changes, (chunk, seen)| {
                update_chunk(inputs, chunk, seen, changes);
            },
        );
        casters.clear();
        casters.reserve(MOST_CASTERS + 1);
        casters.extend(changes.iter().flat_map(|it| &it.casters).take(MOST_CASTERS + 1));
        changes.iter().any(|it| it.any)
    }

    #[inline(always)]
    pub fn hash(&self, instance: u32) -> u64 {
        self.all[instance as usize].hash
    }

    /// `None` if there are too many.
    pub fn changed_casters(&self) -> Option<&[Vec4]> {
        (self.casters.len() <= MOST_CASTERS).then_some(&self.casters)
    }
}

fn update_chunk(inputs: &ViewInputs<'_>, number: usize, all: &mut [Seen], changes: &mut Changes) {
    let chunk = inputs.instances.0.get(number);
    let (present, absent) = all.split_at_mut(chunk.map_or(0, |chunk| chunk.ids.len()));
    absent
        .iter_mut()
        .filter(|seen| seen.hash != 0)
        .for_each(|seen| changes.replace(seen, Seen::default()));
    let Some(chunk) = chunk else { return };

    let globals = ShaderGlobals { time: inputs.time, ..ShaderGlobals::default() };
    // Neighbours mostly share their material.
    let mut paint: Option<(Appearance, u64)> = None;
    for (first, group) in (0..).step_by(LANES).zip(present.chunks_mut(LANES)) {
        let shown = chunk.shown(first, inputs.layers);
        for (lane, seen) in group.iter_mut().enumerate() {
            if shown >> lane & 1 == 0 {
                changes.replace(seen, Seen::default());
                continue;
            }
            let instance = inputs.instances.get((number * BATCH + first + lane) as u32);
            let appearance = instance.appearance();
            paint.take_if(|(known, _)| !known.has_same_paint(appearance));
            let (_, paint) =
                paint.get_or_insert_with(|| (appearance, hash_paint(instance, globals)));
            let print = &mut Fingerprint::new();
            instance.add_place_to(print);
            print
                .add((*paint, instance.id(), instance.mesh().stamp))
                .floats(&instance.tint().to_array());
            let hash = print.finish() | 1;
            if hash != seen.hash {
                changes.replace(seen, Seen { hash, caster: caster_sphere(instance).to_array() });
            }
        }
    }
}

fn hash_paint(instance: Instance<'_>, globals: ShaderGlobals) -> u64 {
    let print = &mut Fingerprint::new();
    add_material(print, instance);
    if let Some(shader) = &instance.material().surface_shader {
        add_shader(print, &instance.bind(shader, globals), shader.data().program.reads_time);
    }
    print.finish()
}

fn caster_sphere(instance: Instance<'_>) -> Vec4 {
    if !instance.casts_shadows() {
        return Vec4::ZERO;
    }
    let bounds = instance.mesh().bounds.transformed(&instance.matrix());
    // Far from the origin, rounding moves a vertex by a noticeable amount.
    let rounding = bounds.center().abs().max_element() * 1e-6;
    bounds.center().extend(bounds.size().length() / 2.0 + rounding)
}

impl Changes {
    #[inline]
    fn replace(&mut self, seen: &mut Seen, new: Seen) {
        if seen.hash == new.hash {
            return;
        }
        self.any = true;
        let [before, now] = [std::mem::replace(seen, new), new].map(|it| Vec4::from(it.caster));
        if self.casters.len() > MOST_CASTERS {
            return;
        }
        let step = Vec3::distance(before.truncate(), now.truncate());
        if step < before.w.min(now.w) / 4.0 {
            self.casters.push(now.with_w(now.w.max(before.w + step)));
        } else {
            self.casters.extend([before, now].into_iter().filter(|sphere| sphere.w > 0.0));
        }
    }
}
