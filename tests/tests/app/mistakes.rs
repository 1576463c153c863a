//! Finding out why something is not seen.

use cubelet::prelude::*;
use cubelet_tests::{Studio, root, stderr, succeed};

use crate::small_app;

/// A lit cube named "box" below "shelf", five units before a camera.
struct Set {
    app: App,
    camera: Entity,
    sun: Entity,
    shelf: Entity,
    cube: Entity,
}

impl Set {
    fn new() -> Self {
        let mut app = small_app(());
        let camera = app.world.spawn((Transform::IDENTITY, Camera::default()));
        let sun = app.world.spawn((Transform::IDENTITY, Sun::default()));
        let shelf = app.world.spawn((Name("shelf".into()), Transform::at(0.0, 0.0, -5.0)));
        let cube =
            app.world.spawn((Name("box".into()), Transform::IDENTITY, Parent(shelf), Mesh::cube()));
        Self { app, camera, sun, shelf, cube }
    }

    fn put(&mut self, entity: Entity, component: impl cubelet::hecs::Component) {
        self.app.world.insert_one(entity, component).unwrap();
    }

    fn wall(&mut self, z: f32, material: Material) {
        let place = Transform::at(0.0, 0.0, z).with_scale(vec3(9.0, 9.0, 0.1));
        self.app.world.spawn((Name("wall".into()), place, Mesh::cube(), material));
    }
}

#[test]
fn explain_names_each_cause_and_agrees_with_the_picture() {
    type Case = (&'static str, fn(&mut Set));
    let cases: [Case; 19] = [
        ("is seen", |_| {}),
        ("is seen", |it| it.wall(-9.0, Material::default())),
        ("no Transform", |it| _ = it.app.world.remove_one::<Transform>(it.cube)),
        ("no Mesh on it or below it", |it| _ = it.app.world.remove_one::<Mesh>(it.cube)),
        ("it is Hidden", |it| it.put(it.cube, Hidden)),
        ("\"shelf\", above it, is Hidden", |it| it.put(it.shelf, Hidden)),
        ("above it has been despawned", |it| _ = it.app.world.despawn(it.shelf)),
        ("form a ring", |it| it.put(it.shelf, Parent(it.cube))),
        ("a scale of 0", |it| it.put(it.cube, Transform::IDENTITY.with_scale(Vec3::ZERO))),
        ("no active Camera draws the frame", |it| _ = it.app.world.despawn(it.camera)),
        ("none of its layers, [3]", |it| {
            it.put(it.shelf, Layers::only(3));
            it.put(it.camera, Camera::default().with_layers(Layers::only(0)));
        }),
        ("behind the camera", |it| it.put(it.cube, Transform::at(0.0, 0.0, 9.0))),
        ("to the left", |it| it.put(it.cube, Transform::at(-9.0, 0.0, 0.0))),
        ("view, above it", |it| it.put(it.cube, Transform::at(0.0, 9.0, 0.0))),
        ("`far`", |it| it.put(it.camera, Camera::default().with_range(0.1, 2.0))),
        ("behind \"wall\"", |it| it.wall(-2.0, Material::default())),
        ("face away, or are too small", |it| it.put(it.cube, Transform::at(0.0, 0.0, 5.0))),
        ("no light reaches it except the ambient", |it| it.put(it.sun, Hidden)),
        ("black: no light reaches it", |it| {
            it.app.environment.ambient = Color::BLACK;
            it.app.world.despawn(it.sun).unwrap();
            it.app
                .world
                .spawn((Transform::at(0.0, 50.0, 0.0), PointLight::new(Color::WHITE, 9.0, 9.0)));
        }),
    ];
    for (ending, arrange) in cases {
        let mut stage = Set::new();
        arrange(&mut stage);
        let said = stage.app.explain(stage.cube);
        assert!(said.starts_with("\"box\" is ") && said.ends_with(ending), "{said}, not {ending}");
        let mut data = cubelet::FrameData::default();
        stage.app.draw_data(&mut data);
        assert_eq!(said.contains("is seen"), data.ids().contains(&(stage.cube.id() + 1)), "{said}");
    }
}

#[test]
fn explain_judges_a_root_by_its_parts_and_looks_through_glass() {
    let mut stage = Set::new();
    assert_eq!(stage.app.explain(stage.shelf), "\"shelf\" is seen");
    assert!(stage.app.explain(stage.sun).contains("it is a light"));
    stage.wall(-2.0, Material::new(Color::WHITE.with_alpha(0.3)).with_alpha_mode(AlphaMode::Blend));
    assert_eq!(stage.app.explain(stage.shelf), "\"shelf\" is seen only through \"wall\"");
    stage.app.despawn_tree(stage.shelf);
    assert_eq!(stage.app.explain(stage.shelf), "entity 2 is not seen: it has been despawned");
}

#[test]
fn each_component_that_does_nothing_is_named_once() {
    let studio = Studio::default();
    studio.write("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    let said =
        stderr(&succeed(&mut studio.test_game("--headless --size 16x16 --frames 3 --mistakes")));
    let causes = [
        "so it is not drawn",
        "stays at the origin",
        "model.spawn",
        "use TreeTint",
        "`despawn_tree`",
    ];
    assert!(
        causes.iter().all(|it| said.contains(it)) && said.lines().count() == causes.len(),
        "{said}"
    );
}

#[test]
fn describe_lists_parts_bounds_materials_and_clips() {
    let studio = Studio::default();
    studio.write("a.mtl", "newmtl red\nKd 1 0 0");
    studio.write("a.obj", "mtllib a.mtl\no roof\nusemtl red\nv 0 0 0\nv 1 0 0\nv 0 2 0\nf 1 2 3\n");
    let listed = |file: &str| {
        String::from_utf8(succeed(studio.game("--describe").arg(file)).stdout).unwrap()
    };
    let bounds = "[0, 0, 0] to [1, 2, 0], size [1, 2, 0]";
    let parts = format!("parts: 1\n  0 \"roof\" at [0, 0, 0]: 1 triangles of material 0, {bounds}");
    let rest = "materials: 1\n  0: #ff0000, Opaque\nanimations: 0";
    assert_eq!(listed("a.obj"), format!("bounds: {bounds}\n{parts}\n{rest}\n"));

    let knight = root().join("assets/dungeon/knight.glb");
    let text = listed(knight.to_str().unwrap());
    assert_eq!(text, Model::load(knight).unwrap().describe());
    assert!(text.contains("\"right hand\" at [") && text.contains("\n  \"Chop\": 0."), "{text}");
    let missing = studio.game("--describe lost.glb").output().unwrap();
    assert!(missing.status.code() == Some(1) && stderr(&missing).contains("lost.glb"));
}
