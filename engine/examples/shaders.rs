//! Five shaders in one scene: water, waving grass, a dissolve, toon shading and outlines.

use cubelet::prelude::*;
use cubelet::shader::{Float2, Float3};
use cubelet::{NoShadowCasting, PostEffect, PostEffects, Random, Result, Shader, ShaderParameters};

/// Two layers of drifting noise tilt the normal, and the sky is reflected in it.
fn water() -> Result<Shader> {
    Shader::surface(|s| {
        let height =
            |at: Float2| (at * 1.5 + s.time * 0.5).noise() + (at * 4.0 - s.time).noise() * 0.3;
        let here = height(s.position.xz());
        let slope = |step: Vec2| height(s.position.xz() + step) - here;
        s.normal = Float3::new(slope(Vec2::X * 0.05), 0.35, slope(Vec2::Y * 0.05));
        s.albedo = Float3::from(vec3(0.0, 0.08, 0.2)).mix(vec3(0.02, 0.3, 0.4), here * 0.7);
        s.roughness = 0.12.into();
    })
}

/// Gusts travel across the field, and a blade bends more towards its tip.
fn wind() -> Result<Shader> {
    Shader::vertex(0.3, |v| {
        let gust = (v.position.xz() * 0.6 - v.time * 1.2).noise() - 0.3;
        let flutter = (v.time * 5.0 + v.position.x * 9.0).sin() * 0.1;
        let bend = v.local_position.y * v.local_position.y;
        v.offset = Float3::new(gust + flutter, 0.0, gust * 0.4) * bend;
    })
}

/// Holes grow where noise is below `gone`, and their rims glow.
fn dissolve() -> Result<Shader> {
    Shader::surface(|s| {
        let left = (s.position * 4.0).noise() - s.parameter("gone", 0.0);
        s.discard(left.lt(0.0));
        s.emissive = (1.0 - left.smoothstep(0.0, 0.07)) * Float3::from(vec3(5.0, 1.2, 0.1));
    })
}

/// Light comes in two flat bands, with a hard highlight.
fn toon() -> Result<Shader> {
    Shader::surface(|s| {
        s.lighting(|s, light| {
            let lit = s.normal.dot(light.direction) * light.strength;
            let band = lit.step(0.05) * 0.45 + lit.step(0.55) * 0.55;
            let glint = s.normal.dot((light.direction + s.to_eye).normalize()).step(0.985);
            (s.albedo + glint) * light.color * band
        })
    })
}

/// A pixel is inked where it borders on a different entity, and one of the two is `entity`.
fn outline(entity: Entity) -> Result<PostEffect> {
    PostEffect::new(|p| {
        let is_inside =
            |step: Vec2| p.id_at(p.screen_position + step).equals(entity.id() as f32 + 1.0);
        let steps = [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y].map(|step| is_inside(step * 3.0));
        let is_edge = (steps[0] | steps[1] | steps[2] | steps[3]) & !is_inside(Vec2::ZERO);
        p.color = is_edge.select(Float3::from(0.0), p.color);
    })
}

fn main() -> Result {
    scene(Options::from_args()?)?.launch()
}

pub fn scene(options: Options) -> Result<App> {
    let mut app = App::with_options((), options)?;
    let [zenith, horizon, ground] = [0x3f86d6, 0xcfe4f5, 0x50604a].map(Color::hex);
    app.environment.sky = Some(Sky::new(zenith, horizon, ground).with_lighting(0.7));
    (app.environment.ambient, app.environment.samples) = (Color::BLACK, 4);
    app.world.spawn((Transform::IDENTITY, Sun::shining(vec3(1.0, -1.3, -0.7)).with_shadows(true)));
    let shaded = |hex, shader| Material::new(Color::hex(hex)).with_shader(shader);

    let sea = Transform::at(0.0, -0.25, 0.0).with_scale(Vec3::splat(200.0));
    app.world.spawn((sea, Mesh::plane(), shaded(0xffffff, water()?), NoShadowCasting));
    let island = Transform::at(0.0, -0.5, 0.0).with_scale(vec3(7.0, 1.0, 3.0));
    app.world.spawn((island, Mesh::cube(), Material::new(Color::hex(0x6c8a3c))));
    let grass = shaded(0x8cc84a, wind()?).with_double_sided(true);
    app.world.spawn((Transform::IDENTITY, blades(&mut Random::new(1))?, grass));

    let ball = Transform::at(-1.6, 1.2, 0.0).with_scale(Vec3::splat(1.8));
    let ball = app.world.spawn((ball, Mesh::sphere(), shaded(0xe8503c, toon()?)));
    let (cube, burning) = (Transform::at(1.6, 1.3, 0.0).with_scale(Vec3::splat(1.4)), dissolve()?);
    let stone = shaded(0xc8c0b0, burning.clone()).with_double_sided(true);
    let cube = app.world.spawn((
        cube.with_yaw_pitch_roll(0.6, 0.3, 0.0),
        Mesh::cube(),
        stone,
        ShaderParameters::default(),
    ));
    app.add_system(Stage::Update, move |ctx| -> Result {
        let gone = 0.45 - 0.45 * Vec2::from_angle(ctx.time.elapsed() as f32).x;
        ctx.world.get::<&mut ShaderParameters>(cube)?.set(&burning, "gone", gone)
    });

    let (eye, effects) = (Transform::at(1.0, 2.6, 5.5), PostEffects(vec![outline(ball)?]));
    app.world.spawn((eye, Camera::default(), OrbitControl::around(Vec3::Y * 0.6), effects));
    Ok(app)
}

/// One triangle for each blade of grass.
fn blades(random: &mut Random) -> Result<Mesh> {
    let corners = (0..3000).flat_map(|_| {
        let foot = vec3(random.range(-3.4..3.4), 0.0, random.range(-1.4..1.4));
        let side = random.direction().with_y(0.0).normalize_or(Vec3::X) * 0.03;
        [foot - side, foot + side, foot + Vec3::Y * random.range(0.25..0.55)]
    });
    Mesh::builder(corners).build()
}
