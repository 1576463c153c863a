//! Model files, from bytes on disk to entities that move.

mod animation;
mod blending;
mod broken;
mod compressed;
mod files;
mod gltf;
mod images;
mod lazy_skinning;
mod materials;
#[cfg(target_os = "linux")]
mod memory;
mod morphs;
mod nodes;
mod obj;
mod sharing;
mod showcase;
mod spawning;

use cubelet::prelude::*;

/// A small app with `model` spawned under the entity that is returned.
fn stage(model: &Model) -> (App, Entity, ModelInstance) {
    let mut app = App::new();
    app.resize(32, 32).unwrap();
    let root = app.world.spawn((Transform::IDENTITY,));
    let instance = model.spawn(&mut app.world, root).unwrap();
    (app, root, instance)
}

/// What each part that has a mesh shows, in order.
fn pieces(model: &Model) -> Vec<(Mesh, Material)> {
    let mut world = World::new();
    let root = world.spawn(());
    let instance = model.spawn(&mut world, root).unwrap();
    let piece = |&part: &Entity| {
        let (mesh, material) = world.query_one_mut::<(&Mesh, &Material)>(part).ok()?;
        Some((mesh.clone(), material.clone()))
    };
    instance.parts().iter().filter_map(piece).collect()
}

fn only_piece(model: &Model) -> (Mesh, Material) {
    let [piece] = pieces(model).try_into().unwrap();
    piece
}

/// The colours of an opaque texture, row by row, as it is drawn with one pixel to a texel.
fn texels(texture: &Texture) -> Vec<u32> {
    let (width, height) = (texture.width(), texture.height());
    let mut app = App::new();
    app.resize(width, height).unwrap();
    let size = vec3(width as f32, height as f32, 1.0);
    let material = Material::default().with_texture(texture.clone()).with_filter(Filter::Nearest);
    app.world.spawn((
        Transform::IDENTITY.with_scale(size),
        Mesh::cube(),
        material.with_unlit(true),
    ));
    app.world.spawn((Transform::at(0.0, 0.0, 2.0), Camera::orthographic(size.y)));
    app.step(0.0).unwrap();
    app.frame().pixels().to_vec()
}

/// The corners of each triangle.
fn triangles(mesh: &Mesh) -> Vec<[Vec3; 3]> {
    let corner = |index: u32| mesh.positions()[index as usize];
    mesh.triangles().iter().map(|triangle| triangle.map(corner)).collect()
}

/// A triangle's front direction, of its area in length.
fn area([a, b, c]: [Vec3; 3]) -> Vec3 {
    (b - a).cross(c - a) / 2.0
}

/// Materials have no equality, but they print every setting.
#[track_caller]
fn assert_same_material(found: &Material, expected: &Material) {
    assert_eq!(format!("{found:?}"), format!("{expected:?}"));
}

#[track_caller]
fn assert_near(found: Vec3, expected: Vec3) {
    assert!(found.abs_diff_eq(expected, 1e-4), "{found} is not {expected}");
}

/// Each warning holds one of `causes`, in order.
#[track_caller]
fn assert_warnings(model: &Model, causes: &[&str]) {
    let warnings = model.warnings();
    let all_match = warnings.iter().zip(causes).all(|(warning, cause)| warning.contains(cause));
    assert!(all_match && warnings.len() == causes.len(), "{warnings:#?} are not {causes:#?}");
}

/// Loading failed with one line that names the file and holds `cause`.
#[track_caller]
fn assert_refused(loaded: cubelet::Result<Model>, cause: &str) {
    let line = loaded.expect_err(cause).to_string();
    let is_clear = line.contains("model.") && line.contains(cause) && !line.contains('\n');
    assert!(is_clear, "{line:?} does not say {cause:?}");
}
