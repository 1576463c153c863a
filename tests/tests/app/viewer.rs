use cubelet::prelude::*;
use cubelet_tests::{Studio, root, stderr, succeed};
use image::RgbImage;

use crate::{FRAME, position};

/// The least and the greatest corner of what differs from the top left pixel.
fn extent(picture: &RgbImage) -> ((u32, u32), (u32, u32)) {
    let shown = picture.enumerate_pixels().filter(|(_, _, pixel)| **pixel != picture[(0, 0)]);
    let (xs, ys): (Vec<_>, Vec<_>) = shown.map(|(x, y, _)| (x, y)).unzip();
    let corner = |x: Option<&u32>, y: Option<&u32>| (*x.expect("something shows"), *y.unwrap());
    (corner(xs.iter().min(), ys.iter().min()), corner(xs.iter().max(), ys.iter().max()))
}

#[test]
fn a_scene_without_a_camera_is_framed_at_any_scale_and_shape() {
    let studio = Studio::default();
    for (scale, width, height) in [(1.0, 96, 64), (1e-4, 96, 64), (1e5, 96, 64), (1.0, 48, 160)] {
        let scene = serde_json::json!({"version": 1, "entities": [
            {"position": [40.0 * scale, 0, 0], "scale": [scale, scale, scale]},
            {"parent": 0, "mesh": "cube"},
            {"parent": 0, "mesh": "cube", "position": [2, 1, 0]},
        ]});
        studio.write("scene.json", scene.to_string());
        let flags = format!("--scene scene.json --size {width}x{height} --screenshot s.png");
        succeed(studio.game(&flags).args(["--headless", "--frames", "0"]));
        let ((left, top), (right, bottom)) = extent(&studio.picture("s.png"));
        assert!(left > 0 && top > 0 && right < width - 1 && bottom < height - 1);
        assert!(right - left > width.min(height) / 2, "{scale}: from {left} to {right}");
    }
}

#[test]
fn a_model_is_lit_warned_about_and_saved_with_its_camera_and_light() {
    let studio = Studio::default();
    let corner = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 2 3\nf 1 3 4\nf 1 4 2\n";
    studio.write("corner.OBJ", format!("mtllib lost.mtl\n{corner}"));
    let view = |flags: &str| {
        succeed(studio.game(flags).args(["--headless", "--frames", "1", "--size", "64x64"]))
    };
    let said = stderr(&view("--scene corner.OBJ --screenshot 1.png --save-scene saved.json"));
    assert!(said.starts_with("warning: ") && said.contains("lost.mtl"), "{said}");
    let picture = studio.picture("1.png");
    let mut saved = studio.json("saved.json");
    assert!(saved["sky"]["lighting"].as_f64() > Some(0.0) && saved["tone_mapping"] == "neutral");
    saved["entities"][0] = serde_json::json!({});
    studio.write("empty.json", saved.to_string());
    view("--scene empty.json --screenshot sky.png");
    let sky = studio.picture("sky.png");
    let model = picture.pixels().zip(sky.pixels()).filter(|(shown, behind)| shown != behind);
    let mut greens = Vec::from_iter(model.map(|(shown, _)| shown[1]));
    greens.sort_unstable();
    assert!(greens.len() > 200 && greens[greens.len() - 1] - greens[0] > 20, "{greens:?}");
    view("--scene saved.json --screenshot 2.png");
    assert!(picture == studio.picture("2.png"));
}

fn viewing(studio: &Studio) -> App {
    let mut options = Options::default();
    (options.headless, options.frames, options.size) = (true, Some(0), (8, 8));
    options.scene = Some(studio.path("scene.json"));
    let mut app = App::with_options((), options).unwrap();
    app.run().unwrap();
    app
}

fn fly_forward(app: &mut App) -> Vec3 {
    app.input.press(Key::W);
    app.step(FRAME).unwrap();
    position(app, app.camera().unwrap())
}

#[test]
fn a_reload_keeps_the_flown_camera_unless_the_file_moves_it() {
    let studio = Studio::default();
    let mut app = viewing(&studio);
    let flown = fly_forward(&mut app);
    assert!(flown.z < 6.0);

    studio.write("scene.json", Studio::SCENE.replace("90", "900"));
    assert_eq!(app.reload_scenes(), Ok(true));
    assert_eq!(position(&app, app.camera().unwrap()), flown);

    studio.write("scene.json", Studio::SCENE.replace("[0, 0, 6]", "[0, 0, 60.5]"));
    assert_eq!(app.reload_scenes(), Ok(true));
    assert_eq!(position(&app, app.camera().unwrap()).z, 60.5);
    assert!(fly_forward(&mut app).z < 60.5);
}

#[test]
fn the_framing_camera_gives_way_to_one_added_to_the_file() {
    let studio = Studio::default();
    studio.write("scene.json", Studio::SCENE.replace(r#", "camera": {}"#, ""));
    let mut app = viewing(&studio);
    assert_eq!(app.world.len(), 6);
    studio.write("scene.json", Studio::SCENE);
    assert_eq!(app.reload_scenes(), Ok(true));
    assert_eq!((app.world.len(), position(&app, app.camera().unwrap()).z), (5, 6.0));
}

#[test]
fn a_model_is_orbited_zoomed_and_brought_back() {
    let mut options = Options::default();
    options.headless = true;
    options.frames = Some(0);
    options.size = (96, 54);
    options.scene = Some(root().join("assets/models/robot.glb"));
    let mut app = App::with_options((), options).unwrap();
    app.run().unwrap();
    let camera = app.camera().unwrap();
    let center = app.world.get::<&OrbitControl>(camera).unwrap().center;
    let home = position(&app, camera);

    app.input.press(MouseButton::Left);
    app.input.set(MouseAxis::X, 300.0);
    app.step(FRAME).unwrap();
    let turned = position(&app, camera);
    assert!(turned.distance(home) > 1.0);
    assert!((turned.distance(center) - home.distance(center)).abs() < 1e-3);
    app.input.set(MouseAxis::Wheel, 5.0);
    app.step(FRAME).unwrap();
    assert!(position(&app, camera).distance(center) < 0.7 * home.distance(center));

    app.input.tap(Key::H);
    app.step(FRAME).unwrap();
    assert!(position(&app, camera).distance(home) < 0.02);
}

/// The last picture of a recording of the robot in the sample, with a frame for each list of events.
fn robot_after(frames: &[&[InputEvent]], size: [u32; 2], menus: bool) -> RgbImage {
    let header = serde_json::json!({
        "version": 1, "seed": 0, "size": [320, 180], "flags": {"menus": menus.to_string()},
        "scene": root().join("assets/models/robot.glb"),
        "backface_culling": true, "frustum_culling": true, "occlusion_culling": true,
    });
    let frame = |input| serde_json::json!({"seconds": 0.1, "size": size, "input": input});
    let frames = String::from_iter(frames.iter().map(|input| format!("{}\n", frame(input))));
    let studio = Studio::default();
    studio.write("run", format!("{header}\n{frames}"));
    succeed(&mut studio.game("--replay run --headless --screenshot s.png"));
    studio.picture("s.png")
}

#[test]
fn the_games_keys_do_nothing_to_a_model_and_its_clips_can_be_chosen() {
    let after = |keys: &[Key]| {
        let presses = Vec::from_iter(keys.iter().map(|&key| InputEvent::Key(key, true)));
        robot_after(&[&[], &presses, &[], &[], &[]], [320, 180], false)
    };
    let untouched = after(&[]);
    assert!(after(&[Key::Space, Key::W, Key::V, Key::P, Key::Tab, Key::Digit1]) == untouched);
    assert!(after(&[Key::N]) != untouched);
    assert!(robot_after(&[&[][..]; 5], [320, 180], true) != untouched, "the controls are named");
}

#[test]
fn a_window_that_turns_upright_shows_the_model_as_one_that_began_so() {
    let studio = Studio::default();
    let mut game = studio.game("--headless --frames 0 --size 60x180 --screenshot s.png --scene");
    succeed(game.arg(root().join("assets/models/robot.glb")));
    let expected = studio.picture("s.png");
    let found = robot_after(&[&[]], [60, 180], false);
    // The clip has run on for a tenth of a second.
    let changed =
        found.pixels().zip(expected.pixels()).filter(|(one, other)| one[0].abs_diff(other[0]) > 8);
    assert!(changed.count() < 400);
}
