//! The keys of physically based materials, lights, shadows and tone mapping.

use cubelet::glam::{Affine2, Vec4};
use cubelet::{MapKind, NoShadowCasting, NoShadowReceiving, Panorama, SpotLight, ToneMapping};

use super::refusing::refusal_in;
use super::reloading::edit;
use super::saving::{round_trip, saved_json, stage};
use super::*;

const KINDS: [MapKind; 5] = [
    MapKind::Color,
    MapKind::MetallicRoughness,
    MapKind::Normal,
    MapKind::Occlusion,
    MapKind::Emissive,
];

const EVERY_KEY: &str = r#"
    "sky": {"zenith": [0, 0, 1], "horizon": [1, 1, 1], "ground": [0, 0, 0], "lighting": 0.75},
    "anisotropy": 8, "tone_mapping": "neutral", "exposure": 1.5, "bloom": 0.25,
    "panorama": {"image": "5.png", "intensity": 2},
    "meshes": {"sail": {
        "positions": [[0, 0, 0], [1, 0, 0], [0, 1, 0]], "normals": [[0, 0, 1], [0, 0, 1], [0, 0, 1]],
        "uvs": [[0, 0], [1, 0], [0, 1]], "uvs1": [[1, 1], [0, 1], [1, 0]],
        "tangents": [[1, 0, 0, -1], [1, 0, 0, -1], [1, 0, 0, -1]]}},
    "materials": {"all": {
        "metallic": 0.25, "roughness": 0.5, "filter": "pixelated", "alpha_mode": "add", "fog": false,
        "texture": "0.png", "metallic_roughness_texture": "1.png",
        "normal_texture": {"image": "2.png", "transform": [[0, 1], [-2, 0], [3, 4]]}, "normal_scale": 2,
        "occlusion_texture": {"image": "3.png", "uv_set": 1}, "occlusion_strength": 0.75,
        "emissive_texture": {"image": "4.png", "filter": "bilinear", "wrap": ["clamp", "mirror"]},
        "emissive": [1, 1, 1], "uv_scale": [4, 2], "uv_offset": [0.5, 0.25], "transmission": 0.125}},
    "entities": [
        {"camera": {}, "position": [0, 0, 2]},
        {"name": "sail", "mesh": "sail", "material": "all", "cast_shadows": false},
        {"name": "ball", "mesh": "sphere", "cast_shadows": true, "receive_shadows": false},
        {"name": "lamp", "position": [1, 1, 1], "point_light": {"shadows": true}},
        {"name": "torch", "position": [0, 3, 0], "spot_light": {"color": [1, 0.5, 0], "intensity": 3,
            "range": 9, "shadows": true, "direction": [0, -1, 0], "inner": 10, "outer": 30}}
    ]"#;

/// A folder in which `N.png` is N + 1 texels wide.
fn with_images() -> Folder {
    let folder = Folder::new();
    for number in 0..6 {
        let image = image::RgbImage::from_pixel(number + 1, 1, image::Rgb([128, 128, 255]));
        image.save(folder.path(&format!("{number}.png"))).unwrap();
    }
    folder
}

fn assert_has_every_key(app: &App) {
    let it = &app.environment;
    assert_eq!((it.anisotropy, it.tone_mapping), (8, ToneMapping::Neutral));
    assert_eq!((it.exposure, it.bloom, it.sky.unwrap().lighting), (1.5, 0.25, 0.75));
    assert_eq!(it.panorama.as_ref().map(|it| (it.width(), it.intensity())), Some((6, 2.0)));

    let mesh = component::<Mesh>(app, "sail");
    assert_eq!(mesh.uvs1(), [Vec2::ONE, Vec2::Y, Vec2::X]);
    assert_eq!(mesh.tangents(), [Vec4::new(1.0, 0.0, 0.0, -1.0); 3]);

    let it = component::<Material>(app, "sail");
    assert!(it.is_physically_based() && !it.has_fog());
    assert_eq!((it.metallic(), it.roughness(), it.transmission()), (0.25, 0.5, 0.125));
    assert_eq!((it.normal_scale(), it.occlusion_strength()), (2.0, 0.75));
    assert_eq!((it.filter(), it.alpha_mode()), (Filter::Pixelated, AlphaMode::Add));
    assert_eq!((it.uv_scale(), it.uv_offset()), (vec2(4.0, 2.0), vec2(0.5, 0.25)));
    let maps = KINDS.map(|kind| it.map(kind).unwrap());
    assert_eq!(maps.map(|map| map.texture.width()), [1, 2, 3, 4, 5]);
    assert_eq!(maps.map(|map| map.uv_set), [0, 0, 0, 1, 0]);
    assert_eq!(maps[2].transform.transform_point2(vec2(1.0, 10.0)), vec2(-17.0, 5.0));
    assert_eq!((maps[0].transform, maps[0].filter, maps[0].wrap), (Affine2::IDENTITY, None, None));
    assert_eq!(maps[4].filter, Some(Filter::Bilinear));
    assert_eq!(maps[4].wrap, Some([Wrap::Clamp, Wrap::Mirror]));

    let opt_outs = |name| {
        let entity = app.world.entity(named(app, name)).unwrap();
        (entity.has::<NoShadowCasting>(), entity.has::<NoShadowReceiving>())
    };
    assert_eq!(["sail", "ball"].map(opt_outs), [(true, false), (false, true)]);
    assert_eq!(component::<PointLight>(app, "lamp"), PointLight::default().with_shadows(true));
    let torch = SpotLight::new(Color::rgb(1.0, 0.5, 0.0), 3.0, 9.0).with_direction(Vec3::NEG_Y);
    let [inner, outer] = [10f64, 30.0].map(|degrees| degrees.to_radians() as f32);
    assert_eq!(
        component::<SpotLight>(app, "torch"),
        torch.with_cone(inner, outer).with_shadows(true)
    );
}

#[test]
fn every_key_loads_and_is_saved() {
    let folder = with_images();
    let mut app = loaded(&folder.write("a.json", scene(EVERY_KEY)));
    assert_has_every_key(&app);
    let mut again = round_trip(&mut app, &folder);
    assert_has_every_key(&again);
    assert_same_picture(&mut app, &mut again, 0.0);
    let json = saved_json(&folder);
    let material = json["materials"].as_object().unwrap().values().next().unwrap();
    assert_eq!(material["metallic_roughness_texture"], "1.png");
    assert_eq!(json["panorama"]["image"], "5.png");
}

#[test]
fn naming_metallic_or_roughness_makes_a_material_physically_based_even_at_the_default() {
    for (keys, expected) in
        [(r#""specular": 1"#, false), (r#""metallic": 0"#, true), (r#""roughness": 1"#, true)]
    {
        let list = r#"[{"name": "it", "material": "m", "spot_light": {}}]"#;
        let folder = Folder::new();
        let text = scene(&format!(r#""materials": {{"m": {{{keys}}}}}, "entities": {list}"#));
        let again = round_trip(&mut loaded(&folder.write("a.json", text)), &folder);
        let it = component::<Material>(&again, "it");
        assert_eq!((it.is_physically_based(), it.metallic(), it.roughness()), (expected, 0.0, 1.0));
        assert_eq!(component::<SpotLight>(&again, "it"), SpotLight::default());
    }
}

#[test]
fn a_scene_that_uses_none_of_these_keys_is_saved_with_the_keys_that_it_had() {
    let folder = Folder::with_fixture();
    round_trip(&mut loaded(&folder.path("scene.json")), &folder);
    let named = folder.read("scene.json").replace(r#""parent":1,"#, r#""parent":"pivot","#);
    let named = named.replace(r#""parent":9,"#, r#""parent":"arm","#);
    let mut saved = saved_json(&folder);
    saved.as_object_mut().unwrap().remove("checksum");
    assert_eq!(saved, serde_json::from_str::<serde_json::Value>(&named).unwrap());
}

#[test]
fn maps_and_a_panorama_that_were_made_in_code_get_files_beside_the_scene() {
    let (folder, mut app) = (Folder::new(), stage());
    // Radiance HDR holds these exactly.
    let panorama = Panorama::new(1, 2, [[8.0, 4.0, 2.0], [0.5, 0.25, 0.125]]).unwrap();
    app.environment.panorama = Some(panorama.with_intensity(0.5));
    let bumps = Texture::new(1, 1, &[100, 128, 240, 255]).unwrap();
    let material = Material::default().with_map(MapKind::Normal, bumps.clone());
    app.world.spawn((
        Transform::IDENTITY,
        Mesh::cube(),
        material.with_map(MapKind::Occlusion, bumps),
    ));
    let mut again = round_trip(&mut app, &folder);
    assert_eq!((&again.environment, folder.names().len()), (&app.environment, 3));
    assert_same_picture(&mut app, &mut again, 0.0);
}

#[test]
fn settings_past_their_range_are_saved_as_what_they_count_as() {
    let (folder, mut app) = (Folder::new(), app());
    (app.environment.anisotropy, app.environment.bloom, app.environment.exposure) = (99, 7.0, -1.0);
    let it = round_trip(&mut app, &folder).environment.clone();
    assert_eq!((it.anisotropy, it.bloom, it.exposure), (16, 1.0, 0.0));
}

#[test]
fn an_edited_map_or_panorama_reloads_the_scene() {
    let folder = with_images();
    let mut app = loaded(&folder.write("a.json", scene(EVERY_KEY)));
    for name in ["3.png", "5.png"] {
        edit(&folder, name, png([1, 2, 3]));
        assert_eq!(app.reload_scenes(), Ok(true));
    }
    assert_eq!(app.environment.panorama.as_ref().unwrap().width(), 1);
    let material = component::<Material>(&app, "sail");
    assert_eq!(material.map(MapKind::Occlusion).unwrap().texture.width(), 1);
}

#[test]
fn a_value_out_of_range_is_named() {
    let folder = with_images();
    for (right, wrong, cause) in [
        ("\"anisotropy\": 8", "\"anisotropy\": 17", "`anisotropy` is from 1 to 16, not 17"),
        ("\"anisotropy\": 8", "\"anisotropy\": 0", "`anisotropy` is from 1 to 16, not 0"),
        ("neutral", "aces", "expected \"none\" or \"neutral\""),
        ("\"exposure\": 1.5", "\"exposure\": -1", "`exposure` is 0 or more, not -1"),
        ("\"bloom\": 0.25", "\"bloom\": 25", "`bloom` is from 0 to 1, not 25"),
        ("5.png", "lost.hdr", "panorama: lost.hdr: "),
        ("2.png", "lost.png", "material \"all\": lost.png: "),
        ("\"uv_set\": 1", "\"uv_set\": 2", "material \"all\": `uv_set` is 0 or 1, not 2"),
        ("\"image\": \"3.png\", ", "", "missing key `image`"),
        ("0, -1]]}", "0]]}", "expected [x, y, z, w]"),
        (
            "\"inner\": 10",
            "\"inner\": 31",
            "entity 4: spot_light: `inner` must be from 0 to `outer`",
        ),
    ] {
        let error = refusal_in(&folder, scene(&EVERY_KEY.replace(right, wrong)));
        assert!(error.contains(cause), "{error}");
    }
}
