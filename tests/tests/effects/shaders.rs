//! Surface and vertex shaders.

use cubelet::shader::{Float, Float3, Surface};
use cubelet::{Billboard, Shader, ShaderParameters, limits};
use cubelet_tests::seeds;

use crate::*;

pub fn painted(paint: impl FnOnce(&Surface) -> Float3) -> Material {
    unlit(Color::WHITE).with_shader(Shader::surface(|s| s.albedo = paint(s)).unwrap())
}

#[test]
fn a_shader_that_restates_a_textured_material_draws_the_same() {
    for seed in seeds(4) {
        let draw = |with_shader: bool| {
            let (mut app, dice) = (empty((150, 90)), &mut Dice::new(seed));
            furnish(&mut app, dice);
            app.environment.samples = dice.pick(&[1, 4]);
            app.world.spawn((outside(dice), Camera::default()));
            for material in
                app.world.query_mut::<&mut Material>().into_iter().filter(|_| with_shader)
            {
                let Some(texture) = material.texture().cloned() else { continue };
                let shader = Shader::surface(|s| s.albedo *= s.sample(texture, s.uv).rgb());
                *material = Material::default().with_shader(shader.unwrap());
            }
            picture(&mut app)
        };
        assert_alike(&draw(true), &draw(false), 2);
    }
}

#[test]
fn a_surface_shader_reads_what_is_at_its_pixel() {
    // Pixel (40, 8) shows the point (0.53125, 1.46875, 1).
    type Case = (fn(&Surface) -> Float3, [f32; 3]);
    let cases: [Case; 10] = [
        (|s| s.position / 2.0, [0.2656, 0.7344, 0.5]),
        (|s| s.normal * 0.5 + 0.25, [0.25, 0.25, 0.75]),
        (|s| s.to_eye * 0.5 + 0.25, [0.25, 0.25, 0.75]),
        (|s| s.uv.extend(s.depth / 10.0), [0.6328, 0.1328, 0.9]),
        (|s| s.uv1.extend(s.time), [0.6328, 0.1328, 0.25]),
        (|s| (s.screen_position / s.screen_size).extend(s.alpha), [0.6328, 0.1328, 1.0]),
        (|s| s.tint.rgb(), [0.5, 0.25, 1.0]),
        (|s| s.vertex_color.rgb() * s.albedo, [0.5, 0.25, 1.0]),
        (
            |s| Float3::new(s.position.x.dfdx(), -s.position.y.dfdy(), s.uv.x.fwidth()) * 8.0,
            [0.5, 0.5, 0.125],
        ),
        (|s| Float3::new(s.metallic, s.roughness, s.occlusion) / 2.0 + s.emissive, [0.0, 0.5, 0.5]),
    ];
    for (number, (paint, [r, g, b])) in cases.into_iter().enumerate() {
        let mut app = stage();
        let card = app.world.spawn(card(1.0, 4.0, painted(paint)));
        app.world.insert_one(card, Tint(Color::rgb(0.5, 0.25, 1.0))).unwrap();
        app.step(0.25).unwrap();
        let found = app.frame().pixel(40, 8);
        assert!(difference(found, Color::rgb(r, g, b).to_hex()) <= 1, "case {number}: {found:06x}");
    }
}

#[test]
fn what_a_shader_writes_is_lit_as_a_material_with_those_values() {
    let draw = |material: Material| {
        let mut app = stage();
        app.environment.ambient = Color::rgb(0.1, 0.1, 0.1);
        app.world.spawn((Transform::IDENTITY, Sun::shining(vec3(1.0, -1.0, -2.0))));
        app.world.spawn((
            Transform::IDENTITY.with_scale(Vec3::splat(3.0)),
            Mesh::sphere(),
            material,
        ));
        picture(&mut app)
    };
    let shader = Shader::surface(|s| {
        (s.albedo, s.emissive) = (vec3(0.8, 0.4, 0.2).into(), vec3(0.0, 0.0, 0.1).into());
        (s.metallic, s.roughness, s.normal) = (0.5.into(), 0.4.into(), s.normal * 3.0);
    });
    let plain = Material::new(Color::rgb(0.8, 0.4, 0.2)).with_emissive(Color::rgb(0.0, 0.0, 0.1));
    let plain = plain.with_metallic(0.5).with_roughness(0.4);
    assert_alike(&draw(Material::default().with_shader(shader.unwrap())), &draw(plain), 1);
}

#[test]
fn lighting_that_restates_lambert_matches_with_every_kind_of_light_and_shadows() {
    let draw = |shader: Option<Shader>| {
        let (mut app, dice) = (empty((150, 90)), &mut Dice::new(3));
        furnish(&mut app, dice);
        app.world.spawn((outside(dice), Camera::default()));
        app.world.spawn((
            Transform::at(0.0, 4.0, 0.0),
            PointLight::new(RED, 9.0, 12.0).with_shadows(true),
        ));
        let spot = cubelet::SpotLight::new(GREEN, 20.0, 20.0).with_direction(Vec3::NEG_X);
        app.world.spawn((Transform::at(7.0, 0.0, 0.0), spot));
        for material in app.world.query_mut::<&mut Material>() {
            *material = shader.iter().cloned().fold(material.clone(), Material::with_shader);
        }
        picture(&mut app)
    };
    let lambert = Shader::surface(|s| {
        s.lighting(|s, light| {
            s.albedo * light.color * light.strength * s.normal.dot(light.direction).max(0.0)
        })
    });
    assert_alike(&draw(lambert.ok()), &draw(None), 2);
}

#[test]
fn discarding_leaves_a_hole_in_the_surface_and_in_its_shadow() {
    let mut app = stage();
    app.world.spawn((Transform::IDENTITY, Sun::shining(vec3(0.0, -1.0, -1.0)).with_shadows(true)));
    app.world.spawn(card(0.0, 8.0, Material::default()));
    let holed = Shader::surface(|s| s.discard(s.position.x.gt(s.parameter("edge", 0.0)))).unwrap();
    let cover = app.world.spawn(card(1.0, 1.0, unlit(RED).with_shader(holed.clone())));
    let lit = Color::rgb(0.707, 0.707, 0.707).to_hex();
    let look = |app: &mut App| {
        [(28, 32), (36, 32), (28, 48), (36, 48)].map(|(x, y)| picture(app).pixel(x, y))
    };
    assert_eq!(look(&mut app), [0xff0000, lit, 0, lit]);
    holed.set("edge", 1.0).unwrap();
    assert_eq!(look(&mut app), [0xff0000, 0xff0000, 0, 0]);
    let mut own = ShaderParameters::default();
    own.set(&holed, "edge", -1.0).unwrap();
    app.world.insert_one(cover, own).unwrap();
    assert_eq!(look(&mut app), [lit; 4]);
}

#[test]
fn depth_is_the_cameras_where_a_shadow_is_drawn_too() {
    let mut app = stage();
    app.world.spawn((Transform::IDENTITY, Sun::shining(vec3(0.0, -1.0, -1.0)).with_shadows(true)));
    app.world.spawn(card(0.0, 8.0, Material::default()));
    let fade = Shader::surface(|s| s.discard(s.depth.lt(1.0))).unwrap();
    app.world.spawn(card(1.0, 1.0, unlit(RED).with_shader(fade)));
    let look = |app: &mut App| [32, 48].map(|y| picture(app).pixel(32, y));
    assert_eq!(look(&mut app), [0xff0000, 0]);
    let camera = app.camera().unwrap();
    app.world.insert_one(camera, Transform::at(0.0, 0.0, 1.5)).unwrap();
    assert_eq!(look(&mut app), [Color::rgb(0.707, 0.707, 0.707).to_hex(); 2]);
}

#[test]
fn the_derivative_of_a_balls_normal_is_its_curvature() {
    let mut app = stage();
    // A pixel is a sixteenth of a unit, and the radius is 2.
    let turning = painted(|s| Float3::new(s.normal.x.dfdx(), -s.normal.y.dfdy(), 0.0) * 16.0);
    app.world.spawn((Transform::IDENTITY.with_scale(Vec3::splat(4.0)), Mesh::sphere(), turning));
    let Color { r, g, .. } = Color::hex(picture(&mut app).pixel(36, 27));
    assert!((r - 0.5).abs() < 0.03 && (g - 0.5).abs() < 0.03, "{r} across and {g} down");
}

#[test]
fn a_vertex_shader_moves_a_billboard() {
    let draw = |position: Vec3, material: Material| {
        let mut app = stage();
        app.world.spawn((Transform::from_position(position), Billboard::new(1.0, 2.0), material));
        picture(&mut app)
    };
    let offset = vec3(1.0, 0.5, 0.0);
    let shift = Shader::vertex(2.0, |v| v.offset = offset.into()).unwrap();
    let moved = draw(Vec3::ZERO, unlit(RED).with_shader(shift));
    assert_eq!(count(&moved, 0xff0000), 16 * 32);
    assert_alike(&moved, &draw(offset, unlit(RED)), 0);
}

#[test]
fn a_shaders_alpha_masks_and_blends() {
    let ramp = Shader::surface(|s| s.alpha = s.uv.x).unwrap();
    for (mode, left, right) in [
        (AlphaMode::Mask(0.5), 0.0, 1.0),
        (AlphaMode::Blend, 0.2578, 0.7578),
        (AlphaMode::Opaque, 1.0, 1.0),
    ] {
        let mut app = stage();
        app.world.spawn(card(0.0, 4.0, unlit(RED).with_alpha_mode(mode).with_shader(ramp.clone())));
        assert_near(picture(&mut app).pixel(16, 9), Color::rgb(left, 0.0, 0.0));
        assert_near(app.frame().pixel(48, 9), Color::rgb(right, 0.0, 0.0));
    }
}

#[test]
fn parameters_change_for_all_or_for_one_tree_and_a_wrong_one_lists_the_names() {
    let shader =
        Shader::surface(|s| s.albedo = s.parameter("paint", RED) * s.parameter("gain", 1.0))
            .unwrap();
    let (mut app, mut own) = (stage(), ShaderParameters::default());
    own.set(&shader, "paint", GREEN).unwrap();
    app.world.spawn(card(0.0, 4.0, unlit(Color::WHITE).with_shader(shader.clone())));
    let parent = app.world.spawn((Transform::IDENTITY, own));
    let child = app.world.spawn(card(1.0, 1.0, unlit(Color::WHITE).with_shader(shader.clone())));
    app.world.insert_one(child, Parent(parent)).unwrap();
    assert_eq!([centre(&mut app), app.frame().pixel(0, 0)], [0x00ff00, 0xff0000]);
    shader.set("paint", BLUE).and(shader.set("gain", 0.216)).unwrap();
    assert_eq!([centre(&mut app), app.frame().pixel(0, 0)], [0x008000, 0x000080]);
    let mut own = ShaderParameters::default();
    own.set(&shader, "gain", 1.0).unwrap();
    app.world.insert_one(child, own.clone()).unwrap();
    assert_eq!(centre(&mut app), 0x00ff00, "the parent's paint, with the child's gain");
    own.set(&shader, "paint", RED).unwrap();
    app.world.insert_one(child, own).unwrap();
    assert_eq!(centre(&mut app), 0xff0000);

    let error = shader.set("pain", RED).unwrap_err().to_string();
    assert!(error.contains(r#""pain"; it has ["paint", "gain"]"#), "{error}");
    assert!(shader.set("paint", Vec2::ONE).unwrap_err().to_string().contains("3 numbers, not 2"));
}

#[test]
fn numbers_that_are_not_finite_draw_alike_everywhere() {
    assert_same_everywhere(|app| {
        let dice = &mut Dice::new(1);
        furnish(app, dice);
        app.world.spawn((outside(dice), Camera::default()));
        let texture = Texture::new(32, 32, &dice.blotches(32)).unwrap();
        let wild = |x: Float| {
            [x / (x - x), (x - x) / (x - x), (-x.abs()).sqrt(), (x * 1e30).exp(), x.log().sin()]
        };
        for (number, material) in app.world.query_mut::<&mut Material>().into_iter().enumerate() {
            let surface = Shader::surface(|s| {
                let bad = wild(s.position.x)[number % 5];
                match number / 5 % 5 {
                    0 => s.albedo = s.sample(texture.clone(), s.uv * bad).rgb() + bad.noise(),
                    1 => (s.normal, s.roughness) = (s.normal * bad, bad),
                    2 => (s.emissive, s.alpha) = (bad.into(), bad),
                    3 => s.discard(bad.gt(0.0)),
                    _ => s.lighting(|_, light| light.color * bad),
                }
            });
            let vertex = Shader::vertex(0.5, |v| v.offset = wild(v.position.y)[number % 5].into());
            let mode = [AlphaMode::Opaque, AlphaMode::Blend, AlphaMode::Mask(0.5)][number % 3];
            *material = material
                .clone()
                .with_shader(surface.unwrap())
                .with_shader(vertex.unwrap())
                .with_alpha_mode(mode);
        }
    });
}

#[test]
fn a_program_past_a_limit_is_refused_and_one_within_it_runs() {
    let chain = |length: u64| {
        Shader::surface(|s| {
            s.albedo = (0..length).fold(s.uv.x * 0.0, |sum, _| sum + 1.0 / 4000.0).into()
        })
    };
    let error = chain(1_000_000).unwrap_err().to_string();
    assert!(error.contains(&limits::SHADER_OPERATIONS.to_string()), "{error}");
    let mut app = stage();
    app.world.spawn(card(0.0, 4.0, unlit(RED).with_shader(chain(2000).unwrap())));
    assert_near(centre(&mut app), Color::rgb(0.5, 0.5, 0.5));

    let texture = Texture::new(1, 1, &[255; 4]).unwrap();
    let error = Shader::surface(|s| {
        (0..100).for_each(|k| s.alpha += s.sample_data(texture.clone(), s.uv + k as f32).x)
    });
    assert!(error.unwrap_err().to_string().contains(&limits::SHADER_SAMPLES.to_string()));
    assert!(Shader::vertex(f32::NAN, |_| {}).is_err());
}

#[test]
fn a_lights_value_outside_its_closure_is_an_error() {
    let leaking = Shader::surface(|s| {
        let mut strength = Float::from(0.0);
        s.lighting(|_, light| {
            strength = light.strength;
            light.color
        });
        s.alpha = strength;
    });
    assert!(leaking.unwrap_err().to_string().contains("outside the closure of `lighting`"));
}

#[test]
fn a_value_from_another_shader_is_an_error() {
    let mut stolen = None;
    Shader::surface(|s| stolen = Some(s.uv.x)).unwrap();
    assert!(Shader::surface(|s| s.alpha = stolen.unwrap()).is_err());
}

#[test]
fn a_vertex_shader_draws_and_casts_what_a_moved_mesh_does_even_from_outside_the_view() {
    // With seed 65, a cube that the sun grazes has triangles of just 32 texels.
    for seed in seeds(6).chain([65]) {
        let draw = |with_shader: bool| {
            let (mut app, dice) = (empty((150, 90)), &mut Dice::new(seed));
            furnish(&mut app, dice);
            app.world.spawn((outside(dice), Camera::default()));
            // The shader asks for more than its bound.
            let lift =
                Shader::vertex(16.0, |v| v.offset = v.parameter("offset", Vec3::Y * 64.0)).unwrap();
            let meshes = app.world.query_mut::<(&mut Transform, &mut Material)>().into_iter();
            for (place, material) in meshes.filter(|_| with_shader).filter(|it| it.0.scale.x < 9.0)
            {
                place.position.y -= 16.0;
                *material = material.clone().with_shader(lift.clone());
            }
            picture(&mut app);
            picture(&mut app)
        };
        let (moved, plain) = (draw(true), draw(false));
        let differing =
            moved.pixels().iter().zip(plain.pixels()).filter(|it| difference(*it.0, *it.1) > 3);
        assert!(differing.count() < 14, "seed {seed}");
    }
}

#[test]
fn a_vertex_shader_reads_its_vertex_and_can_turn_its_normal() {
    let (mut app, height) = (stage(), Texture::new(1, 1, &[51; 4]).unwrap());
    app.world.spawn((Transform::IDENTITY, Sun::shining(Vec3::NEG_X)));
    let shader = Shader::vertex(9.0, |v| {
        v.offset = Float3::new(v.time * v.vertex_color.w, v.sample_data(height, v.uv).x * 5.0, 0.0);
        v.offset += v.position - v.local_position;
        v.normal = Vec3::X.into();
    });
    app.world.spawn((
        Transform::at(-0.5, 0.0, 0.0),
        Mesh::sphere(),
        Material::default().with_shader(shader.unwrap()),
    ));
    app.step(2.0).unwrap();
    assert_eq!([(48, 16), (24, 32)].map(|(x, y)| app.frame().pixel(x, y)), [0xffffff, 0]);
}

#[test]
fn a_vertex_shader_that_stood_still_follows_each_thing_that_it_reads() {
    let changes: [fn(&mut App, Entity, &Shader, &Texture); 4] = [
        |app, entity, _, _| app.world.get::<&mut Transform>(entity).unwrap().position.x += 0.5,
        |app, entity, _, _| app.world.insert_one(entity, Mesh::sphere()).unwrap(),
        |_, _, shader, _| shader.set("height", 0.2).unwrap(),
        |_, _, _, texture| texture.set_pixels(&[100; 4]).unwrap(),
    ];
    for change in changes {
        let [kept, fresh] = [true, false].map(|draws_first| {
            let (mut app, texture) = (stage(), Texture::new(1, 1, &[255; 4]).unwrap());
            let shader = Shader::vertex(2.0, |v| {
                v.offset.y = v.position.x * v.parameter("height", 1.0) * v.sample(&texture, v.uv).x;
            });
            let shader = shader.unwrap();
            let entity = app.world.spawn((
                Transform::IDENTITY,
                Mesh::cube(),
                unlit(RED).with_shader(shader.clone()),
            ));
            let before = draws_first.then(|| picture(&mut app));
            change(&mut app, entity, &shader, &texture);
            let after = picture(&mut app);
            assert!(before.as_ref() != Some(&after));
            after
        });
        assert!(kept == fresh);
    }
}
