//! Files that are broken, that claim too much, or that have been mutated at random.

use cubelet::prelude::*;
use cubelet_tests::rounds;
use fastrand::Rng;
use serde_json::{Value, json};

use crate::compressed::{draco_triangle, meshopt_triangle};
use crate::files::*;
use crate::*;

/// A file that uses nearly everything.
fn rich() -> Gltf {
    let mut file = Gltf::textured().skinned();
    file.animate("nod", (2, "rotation"), "LINEAR", &[[0.0, 0.0, 0.0, 1.0], [0.6, 0.0, 0.0, 0.8]]);
    file.animate("hop", (1, "translation"), "CUBICSPLINE", &[[0.5; 3]; 6]);
    file.primitive()["indices"] = json!(file.accessor("SCALAR", UNSIGNED_BYTE, 3, &[0, 1, 2]));
    let (indices, values) = (file.view(&[1, 2]), file.view(&float_bytes(&[0.5; 6])));
    let sparse = json!({
        "count": 2,
        "indices": {"bufferView": indices, "componentType": UNSIGNED_BYTE, "byteOffset": 0},
        "values": {"bufferView": values, "byteOffset": 0},
    });
    file.set("/accessors/4/sparse", sparse)
        .set("/meshes/0/primitives/0/mode", json!(4))
        .set("/bufferViews/0/byteStride", json!(12))
        .set("/nodes/1/matrix", json!([1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]))
        .set("/samplers", json!([{"magFilter": 9728, "wrapS": 33071}]))
        .set("/textures/0/sampler", json!(0))
}

/// A file with every kind of map, a light, a camera, instances and lines.
fn furnished() -> Gltf {
    let mut file = Gltf::textured();
    let (tangents, normals) =
        (file.floats("VEC4", &[[0.5; 4]; 3]), file.floats("VEC3", &[[0.5; 3]; 3]));
    file.attribute("TANGENT", tangents);
    file.attribute("NORMAL", normals);
    let lines = json!({"attributes": {"POSITION": 0}, "mode": 2});
    file.json["meshes"][0]["primitives"].as_array_mut().unwrap().push(lines);
    let transform = json!({"scale": [2, 2], "rotation": 1, "texCoord": 0});
    let map = json!({"index": 0, "scale": 1, "extensions": {"KHR_texture_transform": transform}});
    let glossy = json!({"diffuseTexture": map, "specularGlossinessTexture": {"index": 0}, "specularFactor": [1, 1, 1]});
    let instances =
        json!({"attributes": {"TRANSLATION": 0, "ROTATION": tangents, "SCALE": normals}});
    let light = json!({"type": "spot", "intensity": 9, "range": 5, "spot": {"innerConeAngle": 0.1, "outerConeAngle": 1}});
    file.with(json!({
        "materials": [{
            "normalTexture": map, "occlusionTexture": map, "emissiveTexture": map, "emissiveFactor": [1, 1, 1],
            "extensions": {
                "KHR_materials_pbrSpecularGlossiness": glossy,
                "KHR_materials_transmission": {"transmissionFactor": 0.5},
            },
        }],
        "cameras": [{"type": "perspective", "perspective": {"yfov": 1, "znear": 1}}],
        "extensions": {"KHR_lights_punctual": {"lights": [light]}},
        "nodes": [{
            "mesh": 0, "camera": 0,
            "extensions": {"KHR_lights_punctual": {"light": 0}, "EXT_mesh_gpu_instancing": instances},
        }],
    }))
}

#[test]
fn a_broken_gltf_is_refused_with_its_cause() {
    assert_warnings(&rich().load().unwrap(), &[]);
    let primitive = |key: &str| format!("/meshes/0/primitives/0/{key}");
    for (pointer, value, cause) in [
        ("/asset/version", json!("1.0"), "glTF 1.0; only 2.0"),
        ("/asset/minVersion", json!("2.1"), "glTF 2.1; only 2.0"),
        ("/extensionsRequired", json!(["EXT_structural_metadata"]), "EXT_structural_metadata"),
        ("/nodes/0/mesh", json!("one"), "line 1 column"),
        ("/nodes/0/mesh", json!(7), "node 0: there is no mesh 7"),
        ("/nodes/2/children", json!([1]), "form a cycle"),
        ("/nodes/2/children", json!([9]), "node 2: there is no node 9"),
        ("/nodes/2/scale", json!([1, 1e300, 1]), "number out of range at line 1"),
        ("/scene", json!(3), "there is no scene 3"),
        ("/buffers/0/uri", json!("gone.bin"), "gone.bin"),
        ("/buffers/0/uri", json!("data:;base64,@"), "buffer 0: data URI"),
        ("/bufferViews/0/byteLength", json!(u64::MAX), "runs past the end of its buffer"),
        ("/bufferViews/0/byteStride", json!(4), "have a stride of 4"),
        ("/bufferViews/0/byteStride", json!(u64::MAX), "3 elements run past the end"),
        ("/accessors/0/count", json!(6), "6 elements run past the end of buffer view 0"),
        ("/accessors/0/count", json!(2), "index 2, but there are 2 vertices"),
        ("/accessors/0/type", json!("VEC2"), "2 numbers an element, not 3"),
        ("/accessors/1/count", json!(2), "2 of TEXCOORD_0 for 3 positions"),
        ("/accessors/4/count", json!(2), "a sparse index is out of range"),
        ("/accessors/10/count", json!(6), "6 elements run past the end"),
        ("/accessors/10/count", json!(2), "2 corners do not make whole triangles"),
        (&primitive("attributes/POSITION"), json!(99), "primitive 0: there is no accessor 99"),
        (&primitive("indices"), json!(6), "indices must be unsigned integers"),
        (&primitive("material"), json!(1), "there is no material 1"),
        ("/skins/0/joints", json!([1]), "skin 0: a vertex uses joint 1, but there are 1"),
        ("/skins/0/joints", json!([1, 2, 2]), "joint 2 has no inverse bind matrix"),
        ("/animations/1/samplers/0/interpolation", json!("STEP"), "6 values for 2 keyframes"),
    ] {
        assert_refused(rich().set(pointer, value).load(), cause);
    }
}

#[test]
fn a_position_that_is_no_number_is_refused() {
    let mut file = Gltf::triangle();
    file.data[12..16].copy_from_slice(&f32::NAN.to_le_bytes());
    assert_refused(file.load(), "positions[1] is not finite");
}

#[test]
fn a_binary_file_cut_short_anywhere_is_refused() {
    let bytes = Gltf::triangle().glb();
    for length in 4..bytes.len() {
        assert_refused(load(&[("model.glb", &bytes[..length])]), "cut short");
    }
}

#[test]
fn other_files_are_refused_by_name() {
    assert_refused(load(&[("model.txt", b"")]), "not a .gltf, .glb or .obj file");
    assert_refused(load(&[("model.gltf", b"{\n\"asset\": {\"version\": \"2.0\"},\n}")]), "line 3");
    assert_refused(Model::load("no such model.obj"), "no such model.obj");
}

#[test]
fn a_small_file_that_claims_a_lot_is_refused() {
    let claiming = |pointer, count: u64| Gltf::triangle().set(pointer, json!(count));
    assert_refused(claiming("/buffers/0/byteLength", 1 << 40).load(), "the limit is");
    assert_refused(claiming("/buffers/0/byteLength", 1 << 30).load(), "but has 36");
    assert_refused(claiming("/accessors/0/count", u64::MAX).load(), "triangles in a model");
    let zeros =
        |count| claiming("/accessors/0/count", count).set("/accessors/0/bufferView", Value::Null);
    assert_refused(zeros(3_000_000).load(), "no buffer view");
    assert_refused(zeros(30_000_000).load(), "bytes expands to; the limit is");

    let sparse = rich().set("/accessors/4/sparse/count", json!(1u64 << 40));
    assert_refused(sparse.load(), "sparse elements in a model");
    let mut animated = Gltf::triangle();
    animated.animate("hop", (0, "translation"), "LINEAR", &[[0.0; 3]; 2]);
    let animated = animated.set("/accessors/1/count", json!(1u64 << 40));
    assert_refused(animated.load(), "keyframes in a model");
}

#[test]
fn nodes_that_multiply_are_refused() {
    let doubling = (1..=64).map(|next| json!({"children": [next, next]}));
    let doubling = Vec::from_iter(doubling.chain([json!({"mesh": 0})]));
    assert_refused(Gltf::triangle().set("/nodes", doubling.into()).load(), "more than one parent");

    let repeated = |mut file: Gltf, nodes, primitives| {
        let primitives = vec![file.primitive().clone(); primitives];
        let file = file.set("/meshes/0/primitives", primitives.into());
        file.with(json!({"scenes": [], "nodes": vec![json!({"mesh": 0}); nodes]})).load()
    };
    assert_refused(repeated(Gltf::triangle(), 5000, 5000), "entities in a model");
    let mut large = Gltf::triangle();
    large.primitive()["indices"] =
        json!(large.accessor("SCALAR", UNSIGNED_BYTE, 90_000, &[0; 90_000]));
    assert_refused(repeated(large, 1, 2000), "triangles in a model");
}

#[test]
fn a_face_that_crosses_itself_all_over_is_cut_or_refused() {
    let scribble = |corners| {
        let mut rng = Rng::with_seed(1);
        let points = (0..corners).map(|_| format!("v {} {} 0\n", rng.f32(), rng.f32()));
        let face = (1..=corners).map(|corner| format!(" {corner}"));
        let text = String::from_iter(points.chain(["f".into()]).chain(face));
        load(&[("model.obj", text.as_bytes())])
    };
    assert_eq!(pieces(&scribble(10_000).unwrap()).len(), 1);
    assert_refused(scribble(10_001), "line 10002: 10001 corners in a concave face");
}

/// Counts the mutants that load, each of which must also animate and draw.
#[derive(Default)]
struct Survivors {
    loaded: usize,
    refused: usize,
}

impl Survivors {
    fn add(&mut self, loaded: cubelet::Result<Model>) {
        let Ok(model) = loaded else {
            self.refused += 1;
            return assert_refused(loaded, ": ");
        };
        self.loaded += 1;
        assert!(model.bounds().center().is_finite());
        let (mut app, root, _) = stage(&model);
        app.world.spawn((Transform::at(0.3, 0.3, 2.0), Camera::default()));
        app.step(0.1).unwrap();
        for name in model.animations() {
            app.world.get::<&mut AnimationPlayer>(root).unwrap().cross_fade(name, 0.2).unwrap();
            app.step(0.1).unwrap();
        }
    }

    /// Mutations that always or never break a file would test little.
    fn assert_mixed(&self) {
        let Self { loaded, refused } = self;
        assert!(10 * loaded.min(refused) > loaded + refused, "{loaded} loaded, {refused} refused");
    }
}

fn mutate_value(value: &mut Value, rng: &mut Rng) {
    let children: Vec<&mut Value> = match value {
        Value::Array(list) => list.iter_mut().collect(),
        Value::Object(keys) => keys.values_mut().collect(),
        _ => Vec::new(),
    };
    if let Some(child) = rng.choice(children).filter(|_| rng.u8(..) > 16) {
        return mutate_value(child, rng);
    }
    let odd = json!([
        null,
        [],
        {},
        "",
        -1,
        0.5,
        3e38,
        1e300,
        255,
        65_535,
        u32::MAX,
        u64::MAX,
        5120,
        5125,
        5126,
        "SCALAR",
        "VEC3",
        "MAT2",
        "MAT4",
        "scale",
        "weights",
        "STEP"
    ]);
    let odd = rng.choice(odd.as_array().unwrap()).unwrap();
    *value = if rng.bool() { json!(rng.u8(..13)) } else { odd.clone() };
}

fn mutate_bytes(bytes: &mut [u8], rng: &mut Rng) {
    let odd = [f32::NAN, f32::INFINITY, f32::MAX, f32::MIN, 1e-42, 0.0, -1.0, 1e19];
    let at = 4 * rng.usize(..bytes.len() / 4);
    match rng.bool() {
        true => bytes[at + rng.usize(..4)] = rng.u8(..),
        false => bytes[at..at + 4].copy_from_slice(&rng.choice(odd).unwrap().to_le_bytes()),
    }
}

fn mutate_words(text: &str, rng: &mut Rng) -> String {
    let odd = [
        "",
        "\n",
        "\\\n",
        "#",
        "0",
        "-1",
        "-9",
        "4294967296",
        "3e38",
        "-3e38",
        "nan",
        "1/",
        "//",
        "2/2/2",
        "é",
        "\0",
        "-s",
        "-o",
        "\"",
        "..",
        ".mtl",
        "f",
        "v",
        "g",
        "o",
        "s",
        "usemtl",
    ];
    let mut words = Vec::from_iter(text.split(' '));
    for _ in 0..rng.u8(1..4) {
        let (at, other) = (rng.usize(..words.len()), rng.usize(..words.len()));
        words[at] = if rng.bool() { rng.choice(odd).unwrap() } else { words[other] };
    }
    words.join(" ")
}

#[test]
fn mutated_gltf_files_load_or_are_refused() {
    let originals = [rich(), furnished(), rich(), draco_triangle(), meshopt_triangle(0)];
    originals.iter().for_each(|file| assert_warnings(&file.load().unwrap(), &[]));
    let mut survivors = Survivors::default();
    for seed in 0..rounds(2000) {
        let (mut file, rng) =
            (originals[seed % originals.len()].clone(), &mut Rng::with_seed(seed as u64));
        let kind = rng.u8(..5);
        for _ in 0..rng.u8(1..3) {
            match kind {
                0 => mutate_bytes(&mut file.data, rng),
                1 => {}
                _ => mutate_value(&mut file.json, rng),
            }
        }
        let mut bytes = file.glb();
        if kind == 1 {
            let reach = if rng.bool() { 20 } else { bytes.len() };
            mutate_bytes(&mut bytes[..reach], rng);
        }
        survivors.add(load(&[("model.glb", &bytes)]));
    }
    survivors.assert_mixed();
}

#[test]
fn mutated_obj_files_load_or_are_refused() {
    let obj = "mtllib model.mtl \n o it \n v 0 0 0 1 0 0 \n v 2 0 0 \n v 0.5 0.5 0 \n v 0 2 0 \n \
               vt 0 1 \n vn 0 0 1 \n usemtl paint \n s 1 \n f 1 2 3 4 \n g part \n f -1/1/1 1/1/1 2/1/1";
    let mtl = "newmtl paint \n Kd 1 1 1 \n Ks 1 1 1 \n Ns 9 \n d 0.5 \n \
               map_Kd -s 2 2 -clamp on a.png \n map_d b.png \n map_Ke -o 1 a.png \n bump -bm 2 b.png \n Pr 0.5 \n map_Pm a.png";
    let (image, mut survivors) = (png(&[[200; 4]; 3]), Survivors::default());
    for seed in 0..rounds(500) {
        let rng = &mut Rng::with_seed(seed as u64);
        let (obj, mtl) = (mutate_words(obj, rng), mutate_words(mtl, rng));
        let files = [("model.obj", obj.as_bytes()), ("model.mtl", mtl.as_bytes())];
        survivors.add(load(&[files, [("a.png", &image), ("b.png", &image)]].concat()));
    }
    survivors.assert_mixed();
}

#[test]
fn a_format_that_is_not_read_is_named_with_what_to_convert_it_to() {
    use cubelet::{Font, Panorama, Sound};
    type Load = fn(&std::path::Path) -> Option<cubelet::Error>;
    let model: Load = |path| Model::load(path).err();
    let texture: Load = |path| Texture::load(path).err();
    let sky: Load = |path| Panorama::load(path).err();
    let sound: Load = |path| Sound::load(path).err();
    let font: Load = |path| Font::load(path).err();
    let tracker = [&[0; 1080][..], b"M.K."].concat();
    let cases: [(Load, &str, &[u8], &str); _] = [
        (model, "a.FBX", b"", "FBX is not supported; convert it to glTF"),
        (model, "a.glb", b"Kaydara FBX Binary", "FBX is not supported; convert it to glTF"),
        (model, "a.glb", b"version https://git-lfs.github.com", "run git lfs pull"),
        (texture, "a.png", b"GIF89a", "GIF is not supported; convert it to PNG"),
        (sky, "a.exr", b"v/1\x01", "OpenEXR is not supported; convert it to Radiance HDR"),
        (sound, "a.mod", b"", "MOD tracker music is not supported; convert it to Ogg Vorbis"),
        (sound, "song", &tracker, "MOD tracker music is not supported"),
        (sound, "a.mp3", b"\0\0\0\x20ftypM4A ", "AAC is not supported"),
        (font, "a.woff2", b"wOF2", "WOFF is not supported; convert it to TrueType"),
    ];
    let studio = cubelet_tests::Studio::default();
    for (load, name, bytes, advice) in cases {
        let error = load(&studio.write(name, bytes)).expect(name).to_string();
        assert!(error.contains(name) && error.contains(advice), "{error}");
    }
    assert!(Font::decode(b"wOFF").is_err_and(|error| error.to_string().starts_with("WOFF is")));
}
