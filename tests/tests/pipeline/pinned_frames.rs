//! Small frames that between them take every path of the pipeline, and their hashes.

use cubelet::prelude::*;
use cubelet::{Billboard, Emitter, PostEffect, PostEffects, Shader, SimdLevel};
use cubelet_tests::Dice;

use crate::pictures::{app_on, draw, move_camera};
use crate::random;
use crate::random::Feature::{self, *};

/// More than two tiles across, and no multiple of a tile or a SIMD vector.
const SIZE: (u32, u32) = (139, 99);
pub const HASHES: &str = include_str!("../../fixtures/pinned-frames.txt");

type Setup = fn(&mut App);

const FRAMES: &[(&str, Setup)] = &[
    ("perspective", |app| random(app, 0, &[])),
    ("orthographic", |app| random(app, 1, &[])),
    ("left-handed", |app| random(app, 2, &[Stretching])),
    ("hierarchy", |app| random(app, 4, &[Stretching, Hierarchy])),
    ("clipping", |app| random(app, 0, &[Clipping, VertexColors])),
    ("clipping-orthographic", |app| random(app, 3, &[Clipping, VertexColors])),
    ("nearest", |app| random(app, 0, &[NearestTextures, Clipping])),
    ("trilinear", |app| random(app, 2, &[TrilinearTextures])),
    ("lights", |app| random(app, 0, &[Lights, Hierarchy])),
    ("specular", |app| random(app, 2, &[Specular, Lights])),
    ("specular-orthographic", |app| random(app, 1, &[Specular])),
    ("fog", |app| random(app, 0, &[Fog, Glow])),
    ("sky", |app| random(app, 4, &[Sky, Glow, NearestTextures])),
    ("masks", |app| random(app, 0, &[Masking, VertexColors])),
    ("blends", |app| random(app, 2, &[Blending, VertexColors, TrilinearTextures])),
    ("samples", |app| random(app, 0, &[Multisampling, Sky])),
    ("samples-textures", |app| random(app, 2, &[Multisampling, TrilinearTextures, Fog])),
    ("samples-masks-blends", |app| random(app, 4, &[Multisampling, Masking, Blending, Clipping])),
    ("shadows", |app| random(app, 0, &[Shadows, Stretching])),
    ("shadows-orthographic", |app| random(app, 1, &[Shadows, Fog])),
    ("shadows-masks-blends", |app| random(app, 2, &[Shadows, Masking, Blending])),
    ("shadows-samples-lights", |app| random(app, 4, &[Shadows, Multisampling, Lights])),
    ("physical-maps", |app| random(app, 0, &[Physical, Maps, Lights, Glow])),
    ("spots-shadows", |app| random(app, 2, &[SpotLights, LocalShadows, Physical])),
    ("tone-mapping-blends", |app| random(app, 0, &[ToneMapped, Blending, OtherBlending, Sky])),
    ("bloom-samples", |app| {
        random(app, 2, &[ToneMapped, Lights, Multisampling]);
        app.environment.bloom = 0.3;
    }),
    ("sky-light", |app| {
        random(app, 0, &[Physical, Sky]);
        app.environment.sky = app.environment.sky.map(|sky| sky.with_lighting(1.0));
    }),
    ("panorama", |app| {
        random(app, 4, &[Physical]);
        let mut dice = Dice::new(5);
        let pixels = Vec::from_iter((0..24 * 12).map(|_| dice.vector(0.0..1.5).to_array()));
        app.environment.panorama = Some(cubelet::Panorama::new(24, 12, pixels).unwrap());
    }),
    ("anisotropy", |app| {
        huge_floor(app);
        app.environment.anisotropy = 8;
    }),
    ("crowd", |app| crowd(app, 6000)),
    ("crowd-samples", |app| {
        crowd(app, 3000);
        app.environment.samples = 4;
    }),
    ("crowd-shadows", |app| {
        crowd(app, 3000);
        app.world.query_mut::<&mut Sun>().into_iter().for_each(|sun| sun.shadows = true);
    }),
    ("crowd-unculled", |app| {
        crowd(app, 1000);
        move_camera(app, |eye| eye.position *= 0.3);
        let RenderSettings { backface_culling, frustum_culling, occlusion_culling, .. } =
            &mut app.settings;
        (*backface_culling, *frustum_culling, *occlusion_culling) = (false, false, false);
    }),
    ("frozen-culling", |app| {
        crowd(app, 3000);
        app.settings.freeze_culling = true;
        move_camera(app, |eye| eye.position *= 0.3);
        draw(app);
        move_camera(app, |eye| *eye = Transform::at(14.0, 9.0, 2.0).looking_at(Vec3::ZERO));
    }),
    ("dense-mesh", |app| rocks(app, 1, (400, 200))),
    ("small-dense-meshes", |app| rocks(app, 60, (24, 12))),
    ("guard-band", huge_floor),
    ("depth-ties", twins),
    ("wireframe", |app| {
        random(app, 0, &[Clipping]);
        app.settings.view = ViewMode::Wireframe;
    }),
    ("depth", |app| {
        random(app, 2, &[Clipping, Multisampling]);
        app.settings.view = ViewMode::Depth;
    }),
    ("blends-fog", |app| random(app, 0, &[Blending, TrilinearTextures, Fog, OtherBlending])),
    ("surface-shader", |app| {
        random(app, 0, &[TrilinearTextures, Lights, Blending]);
        let stripes = Shader::surface(|s| {
            s.albedo *= (s.position.x * 9.0).sin() * 0.4 + 0.6;
            s.emissive = (s.uv.fwidth() * 4.0).extend(0.0);
            s.roughness = s.uv.x.fract();
        });
        restyle(app, |material| material.with_shader(stripes.clone().unwrap()));
    }),
    ("lighting-shader", |app| {
        random(app, 2, &[Shadows, SpotLights]);
        let toon = Shader::surface(|s| {
            s.lighting(|s, light| {
                let bands = (s.normal.dot(light.direction).max(0.0) * 3.0).ceil() / 3.0;
                s.albedo * light.color * bands * light.strength
            });
        });
        restyle(app, |material| material.with_shader(toon.clone().unwrap()));
    }),
    ("vertex-shader", |app| {
        random(app, 4, &[Shadows]);
        let wave = Shader::vertex(0.3, |v| v.offset = (v.position * 4.0).sin() * 0.15);
        restyle(app, |material| material.with_shader(wave.clone().unwrap()));
    }),
    ("discard", |app| {
        random(app, 0, &[Shadows, Multisampling]);
        let slats = Shader::surface(|s| s.discard((s.position.y * 3.0).fract().lt(0.4)));
        restyle(app, |material| material.with_shader(slats.clone().unwrap()));
    }),
    ("post-effect", |app| {
        random(app, 2, &[Sky]);
        let outline = PostEffect::new(|p| {
            let beside = p.screen_position + vec2(1.0, 1.0);
            let is_edge = !p.id_at(beside).equals(p.id_at(p.screen_position));
            p.color = is_edge.select(p.normal_at(beside).abs(), p.color);
        });
        let camera = app.camera().unwrap();
        app.world.insert_one(camera, PostEffects(vec![outline.unwrap()])).unwrap();
    }),
    ("billboards", billboards),
    ("particles", particles),
    ("transmission", |app| {
        random(app, 0, &[Blending, Physical, Fog, Sky]);
        restyle(app, |material| material.with_transmission(0.8));
    }),
    ("render-scale", |app| {
        random(app, 2, &[TrilinearTextures]);
        app.render_scale.scale = 0.6;
    }),
    ("temporal", |app| {
        random(app, 2, &[TrilinearTextures, Blending]);
        app.render_scale.scale = 0.6;
        app.render_scale.temporal = true;
        app.add_system(Stage::Update, |ctx| {
            let places = ctx.world.query_mut::<&mut Transform>().with::<&Mesh>();
            places.into_iter().for_each(|place| place.rotate(Quat::from_rotation_y(0.02)));
        });
        (0..8).for_each(|_| app.step(0.0).unwrap());
    }),
    ("occlusion-agx", |app| {
        random(app, 2, &[Physical, Sky]);
        app.environment.ambient_occlusion = Some(AmbientOcclusion::new(1.5, 1.0));
        app.environment.tone_mapping = ToneMapping::Agx;
    }),
    ("opacity", |app| {
        random(app, 0, &[TrilinearTextures]);
        let meshes = Vec::from_iter(app.world.query_mut::<Entity>().with::<&Mesh>());
        meshes
            .into_iter()
            .step_by(2)
            .for_each(|it| app.world.insert_one(it, Opacity(0.6)).unwrap());
    }),
    ("gizmos", |app| {
        random(app, 0, &[Multisampling]);
        app.add_system(Stage::Update, |ctx| ctx.gizmos.sphere(Vec3::ZERO, 2.0, Color::WHITE));
    }),
];

fn random(app: &mut App, seed: u64, features: &[Feature]) {
    random::scene(seed, SIZE, 14, features).spawn(app);
}

fn restyle(app: &mut App, change: impl Fn(Material) -> Material) {
    for material in app.world.query_mut::<&mut Material>() {
        *material = change(material.clone());
    }
}

/// A sheet of two by two pictures, with holes.
fn sheet(dice: &mut Dice) -> Texture {
    let mut texels = dice.blotches(32);
    for texel in texels.as_chunks_mut::<4>().0 {
        texel[3] = texel[0].saturating_sub(60).saturating_mul(2);
    }
    Texture::new(32, 32, &texels).unwrap()
}

fn billboards(app: &mut App) {
    let mut dice = Dice::new(6);
    camera_and_sun(app, vec3(1.0, 2.0, 6.0));
    let picture = Material::default().with_texture(sheet(&mut dice));
    let modes = [AlphaMode::Opaque, AlphaMode::Mask(0.5), AlphaMode::Blend, AlphaMode::Add];
    for frame in 0..16 {
        let side = dice.within(0.2..2.0);
        let mut billboard = Billboard::new(side, side).with_sheet(2, 2).with_upright(dice.bool());
        billboard.frame = frame;
        app.world.spawn((
            dice.pose(2.5),
            billboard,
            picture.clone().with_alpha_mode(dice.pick(&modes)),
        ));
    }
}

fn particles(app: &mut App) {
    let mut dice = Dice::new(7);
    camera_and_sun(app, vec3(0.0, 1.0, 4.0));
    app.world.spawn((Transform::IDENTITY, Mesh::cube()));
    let puffs = Emitter::new(60.0).with_sizes([0.2, 0.9]).with_spread(2.0);
    let sparks = puffs.clone().with_additive(true).with_colors([Color::hex(0xff8020)]);
    app.world.spawn((Transform::at(-0.6, 0.0, 0.0), puffs.with_texture(sheet(&mut dice))));
    app.world.spawn((Transform::at(0.6, 0.0, 0.0), sparks));
    for _ in 0..4 {
        app.step(0.2).unwrap();
    }
}

fn camera_and_sun(app: &mut App, eye: Vec3) {
    let camera = Camera::default().with_range(0.1, 100_000.0);
    app.world.spawn((Transform::from_position(eye).looking_at(Vec3::ZERO), camera));
    app.world.spawn((Transform::IDENTITY, Sun::shining(vec3(-1.0, -3.0, -2.0))));
}

/// Cubes from under a pixel to several wide, most of them behind others.
fn crowd(app: &mut App, count: usize) {
    let mut dice = Dice::new(1);
    camera_and_sun(app, vec3(0.0, 3.0, 11.0));
    for _ in 0..count {
        let transform = dice.pose(4.0).with_scale(Vec3::splat(dice.within(0.05..0.6)));
        app.world.spawn((transform, Mesh::cube(), Tint(dice.color())));
    }
}

fn rocks(app: &mut App, count: usize, (columns, rows): (u32, u32)) {
    let mut dice = Dice::new(2);
    let (rock, reach) = (dice.rock(columns, rows), count as f32 / 15.0);
    camera_and_sun(app, Vec3::Z * (2.2 + 2.5 * reach));
    for _ in 0..count {
        app.world.spawn((dice.pose(reach), rock.clone(), Tint(dice.color())));
    }
}

/// Corners far outside the frame, under a texture with odd sides that runs through every mip level.
fn huge_floor(app: &mut App) {
    let mut dice = Dice::new(3);
    camera_and_sun(app, vec3(0.5, 1.0, 3.0));
    let texels = Vec::from_iter((0..45 * 27 * 4).map(|_| dice.u8(..)));
    let material = Material::default().with_texture(Texture::new(45, 27, &texels).unwrap());
    let plane = Mesh::plane();
    let floor = Mesh::builder(plane.positions())
        .indices(plane.triangles().as_flattened())
        .uvs(Vec::from_iter(plane.uvs().iter().map(|uv| uv * 1000.0)));
    let transform = Transform::IDENTITY.with_scale(Vec3::splat(4000.0));
    app.world.spawn((transform, floor.build().unwrap(), material));
}

/// Large, small and tiny cubes, each three times in one spot.
fn twins(app: &mut App) {
    let mut dice = Dice::new(4);
    camera_and_sun(app, Vec3::Z * 6.0);
    for size in [2.5, 0.7, 0.7, 0.7, 0.15, 0.15, 0.15, 0.15] {
        let transform = dice.pose(2.5).with_scale(Vec3::splat(size));
        for _ in 0..3 {
            app.world.spawn((transform, Mesh::cube(), Tint(dice.color())));
        }
    }
}

/// FNV-1a, a word at a time.
pub fn hash(words: &[u32]) -> u64 {
    let mix = |hash: u64, &word: &u32| (hash ^ u64::from(word)).wrapping_mul(0x100_0000_01b3);
    words.iter().fold(0xcbf2_9ce4_8422_2325, mix)
}

pub struct NamedFrame {
    pub name: &'static str,
    pub frame: Frame,
}

impl NamedFrame {
    /// The line that [`HASHES`] should have for it.
    pub fn hash_line(&self) -> String {
        format!("{:016x} {}\n", hash(self.frame.pixels()), self.name)
    }
}

pub fn draw_all(threads: usize, simd: SimdLevel) -> Vec<NamedFrame> {
    Vec::from_iter(FRAMES.iter().map(|&(name, setup)| {
        let mut app = app_on(SIZE, threads, simd);
        setup(&mut app);
        NamedFrame { name, frame: draw(&mut app) }
    }))
}
