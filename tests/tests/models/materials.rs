//! glTF materials and their maps.

use cubelet::glam::{Affine2, Vec4, vec4};
use cubelet::prelude::*;
use cubelet::{MapKind, TextureMap};
use serde_json::{Value, json};

use crate::files::*;
use crate::*;

fn wearing(material: Value) -> Gltf {
    Gltf::textured().set("/materials", json!([material]))
}

fn material(file: &Gltf) -> Material {
    only_piece(&file.load().unwrap()).1
}

/// Adds a texture of one row, and returns a reference to it.
fn add_texture(file: &mut Gltf, texels: &[[u8; 4]]) -> Value {
    let view = file.view(&png(texels));
    let image = file.push("images", json!({"bufferView": view}));
    json!({"index": file.push("textures", json!({"source": image}))})
}

/// Where a map is read at each vertex.
fn map_uvs(mesh: &Mesh, map: &TextureMap) -> Vec<Vec2> {
    let uvs = if map.uv_set == 0 { mesh.uvs() } else { mesh.uvs1() };
    uvs.iter().map(|&uv| map.transform.transform_point2(uv)).collect()
}

#[test]
fn a_material_gives_back_all_that_it_was_given() {
    let texture = Texture::new(1, 1, &[9; 4]).unwrap();
    let turn = Affine2::from_angle(1.0);
    let map = TextureMap::new(texture.clone()).with_uv_set(1).with_transform(turn);
    let map = map.with_filter(Filter::Bilinear).with_wrap(Wrap::Mirror, Wrap::Clamp);
    let it = Material::new(Color::BLACK)
        .with_texture(texture)
        .with_map(MapKind::Normal, map)
        .with_filter(Filter::Pixelated)
        .with_wrap(Wrap::Clamp, Wrap::Repeat)
        .with_uv_scale(vec2(2.0, 3.0))
        .with_uv_offset(vec2(4.0, 5.0))
        .with_unlit(true)
        .with_double_sided(true)
        .with_fog(false)
        .with_alpha_mode(AlphaMode::Add)
        .with_emissive(Color::WHITE)
        .with_specular(0.1, 0.2)
        .with_metallic(0.3)
        .with_roughness(0.4)
        .with_normal_scale(0.5)
        .with_occlusion_strength(0.6)
        .with_transmission(0.7);
    let finish = [it.specular(), it.shininess(), it.metallic(), it.roughness()];
    assert_eq!(finish, [0.1, 0.2, 0.3, 0.4]);
    assert_eq!([it.normal_scale(), it.occlusion_strength(), it.transmission()], [0.5, 0.6, 0.7]);
    assert_eq!((it.filter(), it.wrap()), (Filter::Pixelated, [Wrap::Clamp, Wrap::Repeat]));
    assert_eq!((it.uv_scale(), it.uv_offset()), (vec2(2.0, 3.0), vec2(4.0, 5.0)));
    assert_eq!((it.alpha_mode(), it.emissive()), (AlphaMode::Add, Color::WHITE));
    assert!(it.is_unlit() && it.is_double_sided() && it.is_physically_based() && !it.has_fog());
    let map = it.map(MapKind::Normal).unwrap();
    assert_eq!((map.uv_set, map.transform, map.filter), (1, turn, Some(Filter::Bilinear)));
    assert_eq!(map.wrap, Some([Wrap::Mirror, Wrap::Clamp]));
    assert!(it.clone().without_map(MapKind::Color).texture().is_none());
    assert!(!it.with_specular(0.5, 8.0).is_physically_based());
}

#[test]
fn each_of_the_five_maps_is_read_with_its_factors() {
    let mut file = Gltf::textured();
    let [color, finish, mut normal, mut occlusion, emissive] =
        [1, 2, 3, 4, 5].map(|width| add_texture(&mut file, &vec![[9; 4]; width]));
    (normal["scale"], occlusion["strength"]) = (json!(2.5), json!(0.5));
    let pbr = json!({"baseColorTexture": color, "metallicRoughnessTexture": finish, "metallicFactor": 0.25});
    let json = json!({
        "pbrMetallicRoughness": pbr, "normalTexture": normal, "occlusionTexture": occlusion,
        "emissiveTexture": emissive, "emissiveFactor": [1, 0, 0.5],
    });
    let model = file.set("/materials", json!([json])).load().unwrap();
    assert_warnings(&model, &[]);
    let (mesh, it) = only_piece(&model);
    use MapKind::{Emissive, MetallicRoughness, Normal, Occlusion};
    let kinds = [MapKind::Color, MetallicRoughness, Normal, Occlusion, Emissive];
    assert_eq!(kinds.map(|kind| it.map(kind).unwrap().texture.width()), [1, 2, 3, 4, 5]);
    assert_eq!(
        [it.metallic(), it.roughness(), it.normal_scale(), it.occlusion_strength()],
        [0.25, 1.0, 2.5, 0.5]
    );
    assert_eq!(it.emissive(), Color::rgb(1.0, 0.0, 0.5));
    assert!(it.is_physically_based() && mesh.uvs1().is_empty());
}

#[test]
fn every_map_is_read_at_its_own_uv_set_and_transform() {
    let sets = [[Vec2::ZERO, Vec2::X, Vec2::Y], [vec2(0.25, 0.75), Vec2::ONE, vec2(0.5, 0.0)]];
    let choices = [(0, 1.0, 0.0), (0, 2.0, 0.5), (1, 1.0, 0.0), (1, -3.0, 0.25)];
    for picks in 0..choices.len().pow(3) {
        let picks = [picks % 4, picks / 4 % 4, picks / 16].map(|pick| choices[pick]);
        let [color, normal, occlusion] = picks.map(|(set, scale, offset)| {
            let transform = json!({"scale": [scale, scale], "offset": [offset, 0]});
            json!({"index": 0, "texCoord": set, "extensions": {"KHR_texture_transform": transform}})
        });
        let mut file = wearing(json!({
            "pbrMetallicRoughness": {"baseColorTexture": color}, "normalTexture": normal, "occlusionTexture": occlusion,
        }));
        let second = file.floats("VEC2", &sets[1].map(Vec2::into) as &[[f32; 2]]);
        file.attribute("TEXCOORD_1", second);
        let (mesh, material) = only_piece(&file.load().unwrap());
        for (kind, (set, scale, offset)) in
            [MapKind::Color, MapKind::Normal, MapKind::Occlusion].into_iter().zip(picks)
        {
            let found = map_uvs(&mesh, material.map(kind).unwrap());
            let is_right =
                |at: usize| found[at].abs_diff_eq(sets[set][at] * scale + Vec2::X * offset, 1e-5);
            assert!((0..3).all(is_right), "{kind:?} of {picks:?} is at {found:?}");
        }
    }
}

#[test]
fn the_two_filters_of_a_sampler_pick_one_of_four() {
    for (sampler, expected) in [
        (json!({}), Filter::Linear),
        (json!({"magFilter": 9729, "minFilter": 9985}), Filter::Linear),
        (json!({"magFilter": 9729, "minFilter": 9729}), Filter::Bilinear),
        (json!({"magFilter": 9728, "minFilter": 9728}), Filter::Nearest),
        (json!({"magFilter": 9728, "minFilter": 9984}), Filter::Pixelated),
        (json!({"magFilter": 9728, "minFilter": 9987}), Filter::Pixelated),
    ] {
        let mut file = Gltf::textured().set("/samplers", json!([sampler]));
        let index = file.push("textures", json!({"source": 0, "sampler": 0}));
        let it = material(&file.set("/materials/0/normalTexture", json!({"index": index})));
        assert_eq!(it.map(MapKind::Normal).unwrap().filter.unwrap_or(it.filter()), expected);
        assert_eq!((it.filter(), it.map(MapKind::Color).unwrap().filter), (Filter::Linear, None));
    }
}

#[test]
fn given_tangents_are_kept_and_broken_ones_mended() {
    let mut file = wearing(json!({"normalTexture": {"index": 0}}));
    let normals = file.floats("VEC3", &[[0.0, 0.0, 1.0]; 3]);
    let tangents = file.floats("VEC4", &[[0.0, 2.0, 0.0, -1.0], [0.0; 4], [f32::NAN; 4]]);
    file.attribute("NORMAL", normals);
    file.attribute("TANGENT", tangents);
    let mesh = only_piece(&file.load().unwrap()).0;
    assert_eq!(mesh.tangents()[0], vec4(0.0, 1.0, 0.0, -1.0));
    let is_usable = |it: &Vec4| it.truncate().is_normalized() && it.z == 0.0 && it.w.abs() == 1.0;
    assert!(mesh.tangents().iter().all(is_usable));
    let plain = file.set("/materials", json!([{}])).load().unwrap();
    assert_eq!(only_piece(&plain).0.tangents(), []);
}

#[test]
fn an_emissive_texture_is_apart_from_the_colour_that_vertices_tint() {
    let file = wearing(json!({
        "pbrMetallicRoughness": {"baseColorFactor": [0, 0, 0, 1]},
        "emissiveFactor": [1, 1, 1],
        "emissiveTexture": {"index": 0},
    }));
    let it = material(&file);
    assert!(!it.is_unlit() && it.texture().is_none() && it.map(MapKind::Emissive).is_some());
    assert_eq!((it.color(), it.emissive()), (Color::BLACK, Color::WHITE));
    let lost = material(&file.set("/images", json!([{"uri": "gone.png"}])));
    assert_eq!(lost.emissive(), Color::BLACK);
}

#[test]
fn specular_glossiness_factors_become_a_dielectric_or_a_metal() {
    let converted = |keys| {
        material(&wearing(json!({"extensions": {"KHR_materials_pbrSpecularGlossiness": keys}})))
    };
    let paint = converted(json!({
        "diffuseFactor": [1, 0.5, 0, 0.5], "diffuseTexture": {"index": 0},
        "specularFactor": [0, 0, 0], "glossinessFactor": 0.75,
    }));
    assert_eq!(
        (paint.color(), paint.metallic(), paint.roughness()),
        (Color::rgba(1.0, 0.5, 0.0, 0.5), 0.0, 0.25)
    );
    assert!(paint.texture().is_some() && paint.map(MapKind::MetallicRoughness).is_none());
    let gold = converted(json!({"diffuseFactor": [0, 0, 0, 1], "specularFactor": [1, 0.75, 0.25]}));
    assert_near(vec3(gold.color().r, gold.color().g, gold.color().b), vec3(1.0, 0.75, 0.25));
    assert!(gold.metallic() > 0.999 && gold.roughness() == 0.0);
}

#[test]
fn specular_glossiness_textures_are_converted_texel_by_texel() {
    let mut file = Gltf::textured();
    let diffuse = add_texture(&mut file, &[[200, 40, 0, 255], [0, 0, 0, 255]]);
    let specular = add_texture(&mut file, &[[0, 0, 0, 55], [255, 220, 100, 255]]);
    let keys = json!({"diffuseTexture": diffuse, "specularGlossinessTexture": specular});
    let it = material(
        &file.set("/materials/0/extensions", json!({"KHR_materials_pbrSpecularGlossiness": keys})),
    );
    assert_eq!(texels(it.texture().unwrap()), [0xc82800, 0xffdc64]);
    assert_eq!(texels(&it.map(MapKind::MetallicRoughness).unwrap().texture), [0x00c800, 0x0000ff]);
    assert_eq!((it.color(), it.metallic(), it.roughness()), (Color::WHITE, 1.0, 1.0));
}

#[test]
fn transmission_blends_and_ignores_the_alpha_of_an_opaque_material() {
    let glass = |keys| {
        let pbr = json!({"baseColorFactor": [1, 1, 1, 0.25]});
        wearing(
            json!({"pbrMetallicRoughness": pbr, "extensions": {"KHR_materials_transmission": keys}}),
        )
    };
    let clear = material(&glass(json!({"transmissionFactor": 0.75})));
    assert_eq!(
        (clear.transmission(), clear.alpha_mode(), clear.color().a),
        (0.75, AlphaMode::Blend, 1.0)
    );
    assert_eq!(material(&glass(json!({}))).alpha_mode(), AlphaMode::Opaque);
    let half = glass(json!({"transmissionFactor": 1, "transmissionTexture": {"index": 0}}))
        .load()
        .unwrap();
    assert_eq!(only_piece(&half).1.transmission(), 0.5);
    assert_warnings(&half, &["transmission textures"]);
}

#[test]
fn glass_covers_what_its_own_alpha_mode_says() {
    let seen = |mode: &str, alpha: u8| {
        let mut file = Gltf::textured();
        let color = add_texture(&mut file, &[[255, 0, 0, alpha]]);
        let json = json!({
            "pbrMetallicRoughness": {"baseColorTexture": color, "metallicFactor": 0}, "alphaMode": mode,
            "extensions": {"KHR_materials_transmission": {"transmissionFactor": 0.1}},
        });
        let (mut app, ..) = stage(&file.set("/materials", json!([json])).load().unwrap());
        app.environment.background = Color::hex(0x0000ff);
        app.world.spawn((Transform::at(0.3, 0.3, 1.0), Camera::default()));
        app.step(0.0).unwrap();
        app.frame().pixel(16, 16)
    };
    let glass = seen("BLEND", 255);
    assert_eq!([seen("OPAQUE", 0), seen("MASK", 140), seen("MASK", 120)], [glass, glass, 0x0000ff]);
    assert!(glass != 0x0000ff && seen("BLEND", 140) != glass);
}
