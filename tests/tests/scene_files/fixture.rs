//! The version 1 file that the first release wrote. Every later release must read it alike.

use super::*;

/// The world that `scene.json` was saved from.
fn source() -> App {
    let mut app = app();
    app.environment.background = Color::hex(0x101820);
    app.environment.sky = Some(Sky::new(Color::hex(0x2050a0), Color::hex(0xd0b090), Color::BLACK));
    app.environment.ambient = Color::rgb(0.1, 0.15, 0.2);
    app.environment.fog = Some(Fog::new(Color::hex(0xd0b090), 4.0, 30.0));
    app.environment.samples = 4;

    let texels = [[255, 255, 255, 255], [200, 40, 40, 255], [40, 200, 40, 0], [40, 40, 200, 255]];
    let texture = Texture::new(2, 2, texels.as_flattened()).unwrap();
    let lace = Material::default().with_texture(texture.clone()).with_filter(Filter::Nearest);
    let lace = lace.with_alpha_mode(AlphaMode::Mask(0.25)).with_double_sided(true);
    let ground = Material::default().with_texture(texture).with_wrap(Wrap::Mirror, Wrap::Clamp);
    let glass = Material::new(Color::rgba(0.6, 0.8, 1.0, 0.5)).with_alpha_mode(AlphaMode::Blend);
    let glass = glass.with_specular(0.8, 64.0).with_emissive(Color::rgb(0.0, 0.1, 0.0));
    let sail = Mesh::builder([Vec3::ZERO, Vec3::X, Vec3::Y]).normals([Vec3::Z; 3]);
    let sail = sail.uvs([Vec2::ZERO, Vec2::X, Vec2::Y]);
    let sail = sail.colors([Color::WHITE, Color::hex(0xff8000), Color::rgb(0.1, 0.2, 0.9)]);

    let world = &mut app.world;
    let name = |name: &str| Name(name.to_owned());
    let mut map = Camera::orthographic(12.0).with_handedness(Handedness::Left);
    map.active = false;
    world.spawn((name("map"), Transform::at(0.0, 0.0, -9.0), map));
    let pivot =
        world.spawn((name("pivot"), Transform::IDENTITY, Spin(Vec3::Y * 20f32.to_radians())));
    let eye = Transform::at(0.0, 2.0, 5.0).with_yaw_pitch_roll(0.0, -0.25, 0.0);
    let camera = Camera::perspective(50f32.to_radians()).with_range(0.5, 80.0);
    world.spawn((name("eye"), eye, camera, Parent(pivot)));
    let sun = Sun::shining(vec3(-1.0, -2.0, -1.0)).with_light(Color::hex(0xfff0e0), 0.9);
    world.spawn((name("sun"), Transform::IDENTITY, sun.with_shadows(true)));
    let lamp = PointLight::new(Color::hex(0x4080ff), 2.0, 6.0);
    world.spawn((name("lamp"), Transform::at(1.0, 1.0, 2.0), lamp));
    let floor = Transform::IDENTITY.with_scale(vec3(9.0, 1.0, 9.0));
    world.spawn((name("floor"), floor, Mesh::plane(), ground));
    let (tint, health) = (Tint(Color::rgb(1.0, 0.8, 0.8)), Health { points: 7.5 });
    let solid = Collider::cuboid(vec3(1.0, 2.0, 1.0)).with_offset(Vec3::Y);
    world.spawn((
        name("crate"),
        Transform::at(-2.0, 0.5, 0.0),
        Mesh::cube(),
        lace,
        tint,
        health,
        solid,
    ));
    let trigger = Collider::sphere(0.5).sensor();
    world.spawn((name("ball"), Transform::at(2.0, 0.5, 0.5), Mesh::sphere(), glass, trigger));
    let unlit = Material::default().with_unlit(true);
    world.spawn((name("sail"), Transform::at(-1.0, 0.2, 1.5), sail.build().unwrap(), unlit));

    let arm = world.spawn((name("arm"), Transform::at(0.0, 1.2, 0.0)));
    let copy = Model::load(fixture().join("arm.gltf")).unwrap().spawn(world, arm).unwrap();
    let hand = copy.part("hand").unwrap();
    world.insert_one(hand, Tint(Color::hex(0x80ff80))).unwrap();
    world.spawn((name("ring"), Transform::at(0.0, 1.0, 0.0), Mesh::sphere(), Parent(hand)));
    let mut player = world.get::<&mut AnimationPlayer>(arm).unwrap();
    (player.speed, player.looping) = (1.5, false);
    player.play("wave").unwrap();
    player.seek(0.5);
    drop(player);
    app
}

#[test]
fn the_version_1_fixture_is_the_world_that_it_was_saved_from() {
    let (mut source, mut app) = (source(), loaded(&fixture().join("scene.json")));
    assert_eq!((app.world.len(), &app.environment), (source.world.len(), &source.environment));
    for camera in ["map", "eye"] {
        assert_eq!(component::<Camera>(&app, camera), component(&source, camera));
    }
    for solid in ["crate", "ball"] {
        assert_eq!(component::<Collider>(&app, solid), component(&source, solid));
    }
    assert_eq!(component::<Sun>(&app, "sun"), component(&source, "sun"));
    assert_eq!(component::<PointLight>(&app, "lamp"), component(&source, "lamp"));
    assert_eq!(component::<Health>(&app, "crate"), Health { points: 7.5 });
    for seconds in [0.0, 0.4, 3.0] {
        assert_same_picture(&mut app, &mut source, seconds);
    }
}

#[test]
fn saving_what_was_saved_changes_no_byte() {
    let folder = Folder::with_fixture();
    loaded(&folder.path("scene.json")).save_scene(folder.path("once.json")).unwrap();
    loaded(&folder.path("once.json")).save_scene(folder.path("twice.json")).unwrap();
    assert_eq!(folder.read("once.json"), folder.read("twice.json"));
}
