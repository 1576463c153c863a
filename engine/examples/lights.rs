//! A ring of pillars at dusk: sun shadows, circling point lights, fog, a sky and a glass ball.

use std::f32::consts::TAU;

use cubelet::prelude::*;

fn main() -> Result {
    let mut app = App::with_options((), Options::from_args()?)?;
    let haze = Color::hex(0x9a6a7c);
    app.environment.sky = Some(Sky::new(Color::hex(0x0c1440), haze, haze));
    app.environment.fog = Some(Fog::new(haze, 12.0, 90.0));
    app.environment.ambient = Color::rgb(0.04, 0.05, 0.1);
    app.environment.samples = 4;

    let eye = Transform::at(2.0, 4.0, 11.0).looking_at(Vec3::Y);
    app.world.spawn((eye, Camera::default(), OrbitControl::around(Vec3::Y)));
    let sun = Sun::shining(vec3(2.0, -1.0, -0.5)).with_light(Color::hex(0xffc890), 0.6);
    app.world.spawn((Transform::IDENTITY, sun.with_shadows(true)));

    let stone = Material::new(Color::hex(0xb4b0b0)).with_specular(0.4, 60.0);
    let floor = Transform::IDENTITY.with_scale(Vec3::splat(400.0));
    app.world.spawn((floor, Mesh::plane(), stone.clone()));
    for turn in turns(10) {
        let pillar = Transform::from_position(turn * vec3(5.5, 1.5, 0.0));
        app.world.spawn((pillar.with_scale(vec3(0.6, 3.0, 0.6)), Mesh::cylinder(), stone.clone()));
    }

    let glass = Material::new(Color::rgba(0.6, 0.8, 1.0, 0.4))
        .with_alpha_mode(AlphaMode::Blend)
        .with_specular(3.0, 120.0);
    let ball = Transform::at(0.0, 1.2, 0.0).with_scale(Vec3::splat(2.4));
    app.world.spawn((ball, Mesh::sphere(), glass));

    // A light has no shape, so each gets a bulb that glows in its colour.
    let wheel = app.world.spawn((Transform::IDENTITY, Spin::about(Vec3::Y, 0.4)));
    let colors = [0xff5040, 0xffc040, 0x50ff80, 0x40b0ff, 0xc060ff].map(Color::hex);
    for (turn, color) in turns(5).zip(colors) {
        app.world.spawn((
            Parent(wheel),
            Transform::from_position(turn * vec3(3.6, 0.9, 0.0)).with_scale(Vec3::splat(0.25)),
            PointLight::new(color, 2.5, 6.0),
            Mesh::sphere(),
            Material::new(Color::BLACK).with_emissive(color * 2.0),
        ));
    }
    app.launch()
}

/// `count` even steps round the Y axis.
fn turns(count: u8) -> impl Iterator<Item = Quat> {
    (0..count).map(move |step| Quat::from_rotation_y(TAU * f32::from(step) / f32::from(count)))
}
