//! A hash of all that decides the depths which an instance leaves in a shadow map.

use glam::Affine3;

use crate::material::MapKind;
use crate::raster::fingerprints::{add_cutout, add_map, add_material, add_shader};
use crate::raster::instances::Instance;
use crate::raster::pass::Pass;
use crate::shader::graph::Varying;
use crate::stamp::Fingerprint;

#[inline(always)]
pub fn hash_caster(instance: Instance<'_>, world: &Affine3, camera: &Pass<'_>) -> u64 {
    let mut print = Fingerprint::new();
    let material = instance.material();
    print.floats(&world.to_cols_array()).add((instance.mesh().stamp, material.double_sided));
    if !material.is_opaque() {
        print.add(hash_holes(instance, camera));
    }
    print.finish()
}

/// A hash of all that an alpha test or a shader may read.
fn hash_holes(instance: Instance<'_>, camera: &Pass<'_>) -> u64 {
    let material = instance.material();
    let print = &mut Fingerprint::new();
    let Some(shader) = material.coverage_shader() else {
        add_cutout(print, material);
        add_map(print, material.maps[MapKind::Color as usize].as_ref());
        return print.floats(&[instance.color().a]).finish();
    };

    let shader = instance.bind(shader, camera.globals);
    let coverage = &shader.data.coverage;
    add_material(print, instance);
    add_shader(print, &shader, coverage.reads_time);
    print.floats(&instance.tint().to_array());
    if coverage.uses.has(Varying::Depth) {
        print.floats(&camera.camera.position.to_array());
        print.floats(&camera.camera.rotation.row(2).to_array());
    }
    print.finish()
}
