//! Bad files get one line with the file, the place and the cause, and change nothing.

use cubelet::limits;

use super::*;

/// The error for `level.json` with these contents, with the folder left out of its paths.
#[track_caller]
pub fn refusal_in(folder: &Folder, contents: impl AsRef<[u8]>) -> String {
    let mut app = app();
    app.environment.background = Color::WHITE;
    let environment = app.environment.clone();
    let Err(error) = app.load_scene(folder.write("level.json", contents)) else {
        panic!("the file was loaded");
    };
    assert_eq!((app.world.len(), &app.environment), (0, &environment), "{error}");
    let error = error.to_string().replace(folder.path("").to_str().unwrap(), "");
    error.strip_prefix("level.json: ").unwrap_or_else(|| panic!("{error}")).to_owned()
}

#[track_caller]
fn refusal(contents: impl AsRef<[u8]>) -> String {
    refusal_in(&Folder::new(), contents)
}

#[test]
fn a_fault_in_the_text_names_its_line() {
    let faults = [
        (r#""positon": [0, 0, 0]"#, "unknown key `positon`, expected one of `name`"),
        (r#""camera": {"fvo": 3}"#, "unknown key `fvo`"),
        (r#""name": "a", "name": "b""#, "repeated key `name`"),
        (r#""position": [0, 0,, 0]"#, "expected value, found \", 0]\""),
        (r#""position": [1, 2]"#, "expected [x, y, z], found [1.0, 2.0]"),
        (r#""position": [1, 2, 3, 4, 5]"#, "expected [x, y, z], found more than 4 numbers"),
        (r#""position": [1, "2", 3]"#, "expected a number, found string \"2\""),
        (r#""position": [1e39, 0, 0]"#, "1e39 is too large"),
        (r#""position": [NaN, 0, 0]"#, "expected value, found \"NaN, 0, 0]\""),
        ("# a note", "key must be a string, found \"# a note\""),
        ("“name”: 1", "key must be a string, found \"“name”: 1\""),
        (r#""scale": 2"#, "expected [x, y, z], found 2"),
        (r#""rotation": [0, 0, 0, 0]"#, "expected [yaw, pitch, roll], or a quaternion"),
        (r#""tint": "red""#, "expected a colour"),
        (r##""tint": "#+12345""##, "expected a colour"),
        (r##""tint": "#fff""##, "expected a colour"),
        (r#""parent": -1"#, "expected a name, or an index in the list"),
        (r#""parent": 0.5"#, "expected a name, or an index in the list"),
        (r#""camera": [60]"#, "invalid type: sequence, expected an object"),
        (r#""camera": {"handedness": "Left"}"#, "expected \"right\" or \"left\""),
        (r#""components": {"health": 1, "health": 2}"#, "\"health\" is defined twice"),
    ];
    for (fault, cause) in faults {
        for line_end in ["\n", "\r\n"] {
            let error = refusal(entities(&format!("{line_end}{{{line_end}{fault}{line_end}}}")));
            let (place, rest) = error.split_once(": ").unwrap();
            assert!(place.starts_with("line 3, column ") && rest.starts_with(cause), "{error}");
        }
    }
}

#[test]
fn a_fault_in_an_entity_names_its_place() {
    let faults = [
        (r#""mesh": "cueb""#, r#"no mesh named "cueb""#),
        (r#""mesh": "two\nlines""#, r#"no mesh named "two\nlines""#),
        (r#""material": "gold""#, r#"no material named "gold""#),
        (r#""parent": "nobody""#, r#"parent: no entity named "nobody""#),
        (r#""parent": "twin""#, r#"parent: entities 0 and 1 are both named "twin""#),
        (r#""parent": 4"#, "parent 4, but the last entity is 3"),
        (r#""parent": 2"#, "its parents form a cycle"),
        (r#""parent": 3"#, "its parents form a cycle"),
        (r#""camera": {"fov": 0}"#, "camera: `fov` must be above 0 and below 180"),
        (r#""camera": {"fov": 180}"#, "camera: `fov` must be above 0 and below 180"),
        (r#""camera": {"height": 0}"#, "camera: `height` must be above 0"),
        (r#""camera": {"fov": 9, "height": 9}"#, "camera: give `fov` or `height`, not both"),
        (r#""camera": {"near": 0}"#, "camera: `near` must be above 0"),
        (r#""camera": {"near": 5, "far": 5}"#, "camera: `far` must be above `near`"),
        (
            r#""collider": {"size": [1, 1, 1], "radius": 1}"#,
            "collider: give `size` or `radius`, not both",
        ),
        (r#""components": {"mana": 1}"#, r#"no component is registered as "mana""#),
        (r#""components": {"health": {}}"#, r#"component "health": missing key `points`"#),
    ];
    for (fault, cause) in faults {
        let list =
            format!(r#"{{"name": "twin"}}, {{"name": "twin"}}, {{{fault}}}, {{"parent": 2}}"#);
        assert_eq!(refusal(entities(&list)), format!("line 1: entity 2: {cause}"));
    }
}

#[test]
fn a_fault_in_a_mesh_names_the_mesh() {
    let faults = [
        (r#""indices": [0, 1, 3]"#, "indices[2] is 3, but there are 3 positions"),
        (r#""indices": [0, 1]"#, "2 indices do not make whole triangles"),
        (r#""uvs": [[0, 0]]"#, "1 uvs for 3 positions"),
    ];
    for (fault, cause) in faults {
        let mesh = format!(r#"{{"positions": [[0, 0, 0], [1, 0, 0], [0, 1, 0]], {fault}}}"#);
        let error = refusal(scene(&format!(r#""meshes": {{"sail": {mesh}}}"#)));
        assert_eq!(error, format!("line 1: mesh \"sail\": {cause}"));
    }
}

#[test]
fn a_fault_at_the_top_level_is_named() {
    let faults = [
        (r#""entites": []"#, "unknown key `entites`"),
        (r#""entities": {}"#, "expected a list of entities"),
        (r#""entities": [[]]"#, "expected an object"),
        (r#""samples": 2"#, "`samples` is 1 or 4, not 2"),
        (r#""fog": {"color": [1, 1, 1], "start": 1}"#, "missing key `end`"),
        (r#""fog": {"color": [1, 1, 1], "start": 2, "end": 1}"#, "fog: `end` is before `start`"),
        (r#""materials": {"m": {}, "m": {}}"#, "\"m\" is defined twice"),
        (r#""materials": {"m": {"wrap": ["clamp"]}}"#, "or a pair of them"),
        (r#""materials": {"m": {"filter": "cubic"}}"#, "expected \"linear\" or \"nearest\""),
    ];
    for (fault, cause) in faults {
        let error = refusal(scene(fault));
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_newer_version_is_the_cause_even_behind_keys_that_it_added() {
    for text in ["{\n\"version\": 2, \"water\": 1}", "{\"water\": 1,\n\"version\": 2}"] {
        let error = refusal(text);
        assert!(error.starts_with("line 2, "), "{error}");
        assert!(error.ends_with("version 2 is newer than this engine, which reads 1"), "{error}");
    }
}

#[test]
fn what_is_no_scene_file_is_called_that() {
    assert_eq!(refusal("{}"), "not a scene file: it lacks \"version\": 1");
    assert_eq!(refusal(""), "line 1, column 1: the file ends inside a value");
    assert_eq!(refusal("{\"version\": 1"), "line 1, column 13: the file ends inside an object");
    assert_eq!(refusal(b"{\n\"caf\xe9\": 1}"), "line 2, column 5: not UTF-8 text");
    assert_eq!(refusal(b"\xff\xfe{\0}\0"), "the text is UTF-16; save it as UTF-8");
    let deep = entities(&format!(r#"{{"components": {{"health": {}"#, "[".repeat(1_000_000)));
    assert!(refusal(deep).starts_with("line 1, "));

    let folder = Folder::new();
    for path in [folder.path("missing.json"), folder.path("")] {
        let error = app().load_scene(&path).err().unwrap().to_string();
        assert!(error.starts_with(&format!("{}: ", path.display())), "{error}");
    }
}

#[test]
fn a_model_of_another_format_is_told_which_formats_are_read() {
    let folder = Folder::new();
    let error = app().load_scene(folder.write("ship.fbx", b"Kaydara\xff")).unwrap_err().to_string();
    assert!(error.ends_with("ship.fbx: FBX is not supported; convert it to glTF (.glb)"));
    app().load_scene(folder.write("ship.level", entities("{}"))).unwrap();
}

#[test]
fn a_missing_or_broken_texture_names_the_material_and_the_file() {
    let folder = Folder::new();
    folder.write("text.png", "hello");
    folder.write("cut.png", &png([1, 2, 3])[..45]);
    for name in ["missing.png", "text.png", "cut.png"] {
        let error = refusal_in(&folder, wall(name));
        assert!(error.starts_with(&format!("line 1: material \"wall\": {name}: ")), "{error}");
    }
}

#[test]
fn a_small_file_that_claims_a_huge_image_is_refused() {
    let mut jpeg = std::io::Cursor::new(Vec::new());
    image::RgbImage::new(8, 8).write_to(&mut jpeg, image::ImageFormat::Jpeg).unwrap();
    let mut jpeg = jpeg.into_inner();
    let frame_header = jpeg.windows(2).position(|marker| marker == [0xff, 0xc0]).unwrap();
    jpeg[frame_header + 5..][..4].copy_from_slice(&[60_000u16.to_be_bytes(); 2].concat());

    let folder = Folder::new();
    for image in [jpeg, png_claiming(60_000)] {
        folder.write("huge", image);
        let error = refusal_in(&folder, wall("huge"));
        assert_eq!(
            error,
            "line 1: material \"wall\": huge: 60000 texels along a texture; the limit is 16384"
        );
    }
}

#[test]
fn an_image_that_claims_more_than_its_bytes_can_hold_is_refused() {
    let folder = Folder::new();
    for (side, cause) in [(16_384, "it claims 16384x16384 texels but has"), (1 << 24, "16384")] {
        folder.write("huge", png_claiming(side));
        let error = refusal_in(&folder, wall("huge"));
        assert!(error.contains(cause), "{error}");
    }
}

/// A PNG file of one texel whose header says that it is `side` wide and high.
fn png_claiming(side: u32) -> Vec<u8> {
    let mut bytes = png([0; 3]);
    bytes[16..24].copy_from_slice(&[side.to_be_bytes(); 2].concat());
    let shift = |crc: u32, _| (crc >> 1) ^ ((crc & 1) * 0xedb8_8320);
    let crc =
        !bytes[12..29].iter().fold(!0, |crc, &byte| (0..8).fold(crc ^ u32::from(byte), shift));
    bytes[29..33].copy_from_slice(&crc.to_be_bytes());
    bytes
}

#[test]
fn too_many_entities_are_refused() {
    let list = "{},".repeat(limits::ENTITIES as usize) + "{}";
    assert_eq!(refusal(entities(&list)), "16000001 entities; the limit is 16000000");
}

#[test]
fn too_long_a_chain_of_parents_is_refused() {
    let links = (0..=limits::HIERARCHY_DEPTH).map(|parent| format!(",{{\"parent\":{parent}}}"));
    assert_eq!(
        refusal(entities(&format!("{{}}{}", String::from_iter(links)))),
        "line 1: entity 1000001: 1000001 parents above one entity; the limit is 1000000"
    );
}

#[test]
fn too_large_a_file_is_refused_unread() {
    let folder = Folder::new();
    let path = folder.path("sparse.json");
    fs::File::create(&path).unwrap().set_len(limits::FILE_BYTES + 1).unwrap();
    let error = app().load_scene(path).err().unwrap().to_string();
    assert!(error.ends_with("2147483649 bytes in a file; the limit is 2147483648"), "{error}");
}
