//! What holds for a whole model: its opacity, one material, and shadow flags. Also clear render targets.

use cubelet::prelude::*;
use cubelet_tests::{Dice, Studio, root};

use crate::{BLUE, GREEN, RED, assert_alike, card, centre, count, empty, picture, stage, unlit};

/// A robot on a floor under a sun, and the root of its model.
fn robot_on_a_floor() -> (App, Entity) {
    let mut app = empty((120, 120));
    app.environment.ambient = Color::rgb(0.3, 0.3, 0.3);
    let model = Model::load(root().join("assets/models/robot.glb")).unwrap();
    let robot = app.world.spawn((Transform::IDENTITY,));
    model.spawn(&mut app.world, robot).unwrap();
    let floor = Transform::at(0.0, model.bounds().min.y - 0.01, 0.0).with_scale(Vec3::splat(30.0));
    app.world.spawn((floor, Mesh::plane(), Material::new(BLUE)));
    app.world.spawn((Transform::IDENTITY, Sun::shining(vec3(-0.3, -2.0, -0.6)).with_shadows(true)));
    let camera =
        app.world.spawn((Transform::at(1.0, 1.0, 2.0).looking_at(Vec3::ZERO), Camera::default()));
    app.frame_bounds(camera, model.bounds()).unwrap();
    (app, robot)
}

/// Two frames, mixed as light.
fn mixed(under: &Frame, over: &Frame, share: f32) -> Frame {
    let pixels = under.pixels().iter().zip(over.pixels()).map(|(&under, &over)| {
        let light = crate::light(under).lerp(crate::light(over), share);
        Color::rgb(light.x, light.y, light.z).to_hex()
    });
    Frame::new(under.width(), under.height(), Vec::from_iter(pixels)).unwrap()
}

#[test]
fn a_faded_model_is_its_solid_picture_mixed_with_what_is_behind() {
    for samples in [1, 4] {
        let (mut app, robot) = robot_on_a_floor();
        app.environment.samples = samples;
        app.world.insert_one(robot, NoShadowCasting).unwrap();
        let [solid, gone, faded] = [1.0, 0.0, 0.6].map(|opacity| {
            app.world.insert_one(robot, Opacity(opacity)).unwrap();
            picture(&mut app)
        });
        assert!(solid != gone);
        assert_alike(&faded, &mixed(&gone, &solid, 0.6), 2);
    }
}

#[test]
fn opacity_works_whatever_the_materials_and_multiplies_down_a_tree() {
    let texture = Texture::new(16, 16, &Dice::new(2).blotches(16)).unwrap();
    let textured = unlit(Color::WHITE).with_texture(texture).with_filter(Filter::Nearest);
    let holes = Shader::surface(|s| s.discard(s.uv.x.lt(0.5))).unwrap();
    let mask = textured.clone().with_alpha_mode(AlphaMode::Mask(0.5));
    for material in [textured.clone(), mask, textured.with_shader(holes)] {
        let mut app = stage();
        app.environment.background = GREEN;
        let gone = picture(&mut app);
        let outer = app.world.spawn((Transform::IDENTITY,));
        let inner = app.world.spawn((Transform::IDENTITY, Parent(outer)));
        for bundle in [card(1.0, 2.0, material), card(0.0, 3.0, unlit(RED))] {
            let part = app.world.spawn(bundle);
            app.world.insert_one(part, Parent(inner)).unwrap();
        }
        let solid = picture(&mut app);
        app.world.insert_one(outer, Opacity(0.5)).unwrap();
        app.world.insert_one(inner, Opacity(0.6)).unwrap();
        assert_alike(&picture(&mut app), &mixed(&gone, &solid, 0.3), 2);
    }
}

#[test]
fn one_ghost_shows_through_another() {
    let mut app = stage();
    for (z, color) in [(1.0, RED), (0.0, GREEN)] {
        let ghost = app.world.spawn(card(z, 2.0, unlit(color)));
        app.world.insert_one(ghost, Opacity(0.5)).unwrap();
    }
    crate::assert_near(centre(&mut app), Color::rgb(0.5, 0.25, 0.0));
}

#[test]
fn a_tree_material_covers_every_part_until_it_is_taken_away() {
    let (mut app, robot) = robot_on_a_floor();
    let own = picture(&mut app);
    let mut data = cubelet::FrameData::default();
    app.draw_data(&mut data);
    let shows_robot = |index: &u32| {
        data.entity(index % 120, index / 120).is_some_and(|it| app.model_root(it) == robot)
    };
    let area = (0..120 * 120).filter(shows_robot).count();
    app.world.insert_one(robot, TreeMaterial(unlit(RED))).unwrap();
    assert!(area > 500);
    assert_eq!(count(&picture(&mut app), 0xff0000), area);
    app.world.remove_one::<TreeMaterial>(robot).unwrap();
    assert!(picture(&mut app) == own);
}

#[test]
fn shadow_flags_on_a_models_root_reach_its_parts_and_not_its_other_children() {
    fn check<Flag: cubelet::hecs::Component + Default>() {
        let [plain, on_root, on_parts] = [0, 1, 2].map(|way| {
            let (mut app, robot) = robot_on_a_floor();
            let hat = Transform::at(0.0, 3.0, 0.7).with_scale(Vec3::splat(0.4));
            app.world.spawn((hat, Mesh::cube(), Parent(robot)));
            let parts = Vec::from_iter(app.world.query_mut::<Entity>().with::<&ModelPart>());
            for &entity in [&[], &[robot][..], &parts][way] {
                app.world.insert_one(entity, Flag::default()).unwrap();
            }
            picture(&mut app)
        });
        assert!(on_root == on_parts && on_root != plain);
    }
    check::<NoShadowCasting>();
    check::<NoShadowReceiving>();
}

#[test]
fn opacity_and_a_tree_material_load_and_save() {
    let studio = Studio::default();
    let scene = r#"{"version": 1, "materials": {"ice": {"color": [0, 0, 1], "unlit": true}}, "entities": [
        {"camera": {}, "position": [0, 0, 4]},
        {"name": "ghost", "opacity": 0.5, "tree_material": "ice"},
        {"parent": "ghost", "mesh": "cube"}]}"#;
    let mut path = studio.write("ghost.json", scene);
    for _ in 0..2 {
        let mut app = empty((32, 32));
        app.load_scene(&path).unwrap();
        crate::assert_near(centre(&mut app), Color::rgb(0.0, 0.0, 0.5));
        path = studio.path("saved.json");
        app.save_scene(&path).unwrap();
    }
    let refusal =
        empty((1, 1)).load_scene(studio.write("bad.json", scene.replace("0.5", "50"))).unwrap_err();
    assert!(refusal.to_string().contains("`opacity` must be from 0 to 1"), "{refusal}");
}

#[test]
fn a_transparent_target_makes_an_icon() {
    let mut app = empty((8, 8));
    app.environment.background = GREEN;
    let mut target = RenderTarget::new(8, 8).unwrap();
    target.transparent = true;
    let icon = target.texture.clone();
    app.world.spawn((Transform::at(0.0, 0.0, 5.0), Camera::orthographic(4.0), target));
    app.world.spawn(card(0.0, 2.0, unlit(RED)));
    app.hud.rect(Vec2::ZERO, Vec2::splat(8.0), BLUE);
    app.hud.sprite(Vec2::ZERO, Vec2::splat(8.0), &icon);
    let frame = picture(&mut app);
    assert_eq!([count(&frame, 0xff0000), count(&frame, 0x0000ff)], [16, 48]);
}

#[test]
fn game_code_has_the_shaders_noise() {
    let mut dice = Dice::new(5);
    for point in [(); 8].map(|()| dice.vector(-50.0..50.0)) {
        let mut app = stage();
        let shader = Shader::surface(|s| {
            let difference = s.parameter("point", point).noise() - cubelet::noise(point);
            s.discard(difference.abs().gt(0.0));
        });
        app.world.spawn(card(0.0, 2.0, unlit(RED).with_shader(shader.unwrap())));
        assert_eq!(centre(&mut app), 0xff0000);
    }
}
