//! Mistakes that do not stop a game are named on standard error.

use cubelet_tests::{Studio, stderr, succeed};
use serde_json::json;

const VIEW: &str = "--scene scene.json --headless --size 16x16 --frames 3";

fn warnings_of(scene: serde_json::Value) -> String {
    let studio = Studio::default();
    studio.write("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    studio.write("scene.json", scene.to_string().replacen('{', "{\"version\": 1,", 1));
    let said = stderr(&succeed(&mut studio.game(VIEW)));
    said.split_once("scene.json: ").map_or(said.clone(), |(_, rest)| rest.to_owned())
}

#[test]
fn a_colour_from_0_to_255_is_named_with_its_hex_form() {
    let (bytes, black) = (json!([255, 192, 64]), json!([0, 0, 0]));
    let points = json!([black, black, black]);
    for (scene, location) in [
        (json!({"background": bytes}), "background"),
        (json!({"ambient": [255, 192, 64, 255]}), "ambient"),
        (json!({"fog": {"color": bytes, "start": 0, "end": 1}}), "fog"),
        (json!({"sky": {"zenith": black, "horizon": black, "ground": bytes}}), "sky"),
        (json!({"materials": {"gold": {"color": bytes}}}), "material \"gold\""),
        (json!({"materials": {"gold": {"emissive": bytes}}}), "material \"gold\""),
        (
            json!({"meshes": {"m": {"positions": points, "colors": [black, bytes, bytes]}}}),
            "mesh \"m\"",
        ),
        (json!({"entities": [{}, {"tint": bytes}, {"tint": bytes}]}), "entity 1"),
        (json!({"entities": [{"sun": {"color": bytes}}]}), "entity 0"),
        (json!({"entities": [{"point_light": {"color": bytes}}]}), "entity 0"),
        (json!({"entities": [{"spot_light": {"color": bytes}}]}), "entity 0"),
    ] {
        let said = warnings_of(scene);
        let start = format!("line 1: {location}: [255, 192, 64] looks like");
        assert!(said.starts_with(&start), "{said}");
        assert!(said.lines().count() == 1 && said.ends_with("write \"#ffc040\"\n"), "{said}");
    }
}

#[test]
fn a_bright_colour_in_linear_light_gets_no_warning() {
    let materials = json!({"lava": {"color": [4, 2, 1], "emissive": [40, 10, 2]}});
    assert_eq!(warnings_of(json!({"materials": materials, "ambient": [20.5, 1, 1]})), "");
}

#[test]
fn shadow_keys_on_a_model_reach_its_parts_and_get_no_warning() {
    assert_eq!(warnings_of(json!({"entities": [{"model": "a.obj", "cast_shadows": false}]})), "");
}

#[test]
fn an_action_that_was_never_bound_is_named_once_with_the_line_that_read_it() {
    let said = stderr(&succeed(&mut Studio::default().test_game(&format!("{VIEW} --typo"))));
    assert_eq!(said.lines().count(), 2, "{said}");
    for (line, action) in said.lines().zip(["jmup", "move_froward"]) {
        assert!(line.starts_with("warning: ") && line.contains("test_game.rs:"), "{line}");
        assert!(line.ends_with(&format!("the action {action:?} was never bound")), "{line}");
    }
}

#[test]
fn an_unknown_action_in_a_bindings_file_is_named_and_the_rest_applies() {
    let studio = Studio::default();
    studio
        .write("keys.json", "{\"version\": 1, \"actions\": {\n\"bost\": \"B\",\n\"zoom\": \"Z\"}}");
    let output =
        succeed(&mut studio.game("--cubes 1 --bindings keys.json --save-bindings out.json"));
    assert_eq!(
        stderr(&output),
        "warning: keys.json: line 2: the game has no action named \"bost\"\n"
    );
    let actions = &studio.json("out.json")["actions"];
    assert_eq!((&actions["zoom"], &actions["bost"]), (&json!(["Z"]), &json!(null)));
}

#[test]
fn a_screenshot_has_the_format_of_its_extension_or_is_a_png_with_a_warning() {
    use image::ImageFormat::{Jpeg, Png};

    let studio = Studio::default();
    for (name, format, is_known) in [
        ("x.png", Png, true),
        ("x.jpg", Jpeg, true),
        ("x.JPEG", Jpeg, true),
        ("x.tiff", Png, false),
        ("x", Png, true),
    ] {
        let flags = format!("{VIEW} --size 96x64 --screenshot {name}");
        let (said, bytes) =
            (stderr(&succeed(&mut studio.game(&flags))), std::fs::read(studio.path(name)).unwrap());
        assert_eq!(image::guess_format(&bytes).unwrap(), format, "{name}");
        assert_eq!(said.starts_with(&format!("warning: {name}: ")), !is_known, "{said}");
        let (picture, exact) =
            (image::load_from_memory(&bytes).unwrap().into_rgb8(), studio.picture("x.png"));
        let error: usize =
            picture.iter().zip(exact.iter()).map(|(a, b)| usize::from(a.abs_diff(*b))).sum();
        assert!(picture.dimensions() == (96, 64) && error < 2 * exact.len(), "{name}: {error}");
    }
}

#[test]
fn what_is_left_out_at_a_limit_is_named_once() {
    let said = stderr(&succeed(
        &mut Studio::default().test_game("--headless --size 16x16 --frames 3 --excess"),
    ));
    let limits =
        ["cameras", "colliders", "sizes", "fewer particles", "voices", "sheet", "text", "lights"];
    assert!(
        limits.iter().all(|it| said.contains(it)) && said.lines().count() == limits.len(),
        "{said}"
    );
}
