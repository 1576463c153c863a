use cubelet::hecs::Component;
use cubelet::prelude::*;

use crate::{FRAME, small_app};

struct Rig {
    app: App,
    eye: Entity,
}

impl Rig {
    fn new(place: Transform, camera: Camera, control: impl Component) -> Self {
        let mut app = small_app(());
        let eye = app.world.spawn((place, camera, control));
        Self { app, eye }
    }

    fn flying() -> Self {
        Self::new(Transform::IDENTITY, Camera::default(), FlyControl::default())
    }

    fn run(&mut self, frames: u32) -> Transform {
        (0..frames).for_each(|_| self.app.step(FRAME).unwrap());
        *self.app.world.get::<&Transform>(self.eye).unwrap()
    }

    fn hold(&mut self, control: impl Into<Control> + Copy, frames: u32) -> Transform {
        self.app.input.press(control);
        let place = self.run(frames);
        self.app.input.release(control);
        place
    }

    fn camera(&self) -> Camera {
        *self.app.world.get::<&Camera>(self.eye).unwrap()
    }
}

#[track_caller]
fn assert_near(actual: Vec3, expected: Vec3) {
    assert!(actual.abs_diff_eq(expected, 1e-3), "{actual} is not {expected}");
}

#[test]
fn keys_and_pad_fly_the_same_ways() {
    for (key, axis, way) in [
        (Key::W, PadAxis::LeftY.into(), Vec3::NEG_Z),
        (Key::S, -PadAxis::LeftY, Vec3::Z),
        (Key::D, PadAxis::LeftX.into(), Vec3::X),
        (Key::A, -PadAxis::LeftX, Vec3::NEG_X),
        (Key::E, PadAxis::RightTrigger.into(), Vec3::Y),
        (Key::Q, PadAxis::LeftTrigger.into(), Vec3::NEG_Y),
    ] {
        assert_near(Rig::flying().hold(key, 60).position, way * 5.0);
        assert_near(Rig::flying().hold(axis, 60).position, way * 5.0);
    }
}

#[test]
fn right_is_right_and_up_is_up_in_either_handedness() {
    for (handedness, z) in [(Handedness::Right, -1.0), (Handedness::Left, 1.0)] {
        let camera = Camera::default().with_handedness(handedness);
        let rig = || Rig::new(Transform::IDENTITY, camera, FlyControl::default());
        let (sin, cos) = 1f32.sin_cos();
        assert_near(camera.forward(&rig().hold(PadAxis::RightX, 30)), vec3(sin, 0.0, cos * z));
        assert_near(camera.forward(&rig().hold(PadAxis::RightY, 30)), vec3(0.0, sin, cos * z));
        assert_near(rig().hold(Key::W, 60).position, Vec3::Z * z * 5.0);
    }
}

#[test]
fn without_input_no_bit_changes() {
    let place = Transform::at(-0.0, 2.0, 3.0).with_yaw_pitch_roll(0.3, 1.57, 0.4);
    let mut rig = Rig::new(place, Camera::perspective(3.0), FlyControl::default());
    assert_eq!(format!("{:?}", rig.run(3)), format!("{place:?}"));
    assert_eq!(rig.camera(), Camera::perspective(3.0));
}

#[test]
fn the_view_never_goes_over_the_top() {
    let place = Rig::flying().hold(PadAxis::RightY, 200);
    assert!(place.forward().y > 0.999 && place.up().y > 0.0);
}

#[test]
fn bumpers_and_wheel_zoom_within_bounds() {
    let mut rig = Rig::flying();
    rig.hold(MouseAxis::Wheel, 1);
    assert!(matches!(rig.camera().projection, Projection::Perspective { fov } if fov < 1.0));
    for (bumper, fov) in [(PadButton::RightBumper, 0.1), (PadButton::LeftBumper, 2.2)] {
        rig.hold(bumper, 300);
        assert_eq!(rig.camera(), Camera::perspective(fov));
    }
}

#[test]
fn the_mouse_looks_only_while_captured_or_dragging() {
    for (captured, dragging, yaw) in
        [(false, false, 0.0), (true, false, -0.25), (false, true, -0.25)]
    {
        let mut rig = Rig::flying();
        rig.app.input.capture_cursor(captured);
        rig.app.input.set(MouseButton::Right, f32::from(dragging));
        rig.app.input.set(MouseAxis::X, 100.0);
        assert_near(rig.run(5).yaw_pitch_roll().into(), vec3(yaw, 0.0, 0.0));
    }
}

#[test]
fn movement_stops_when_focus_is_lost() {
    let mut rig = Rig::flying();
    rig.app.input.press(Key::W);
    let moved = rig.run(10);
    assert!(moved.position.z < 0.0);
    for focused in [false, true] {
        rig.app.input.send(InputEvent::Focus(focused));
        assert_eq!(rig.run(10), moved);
    }
}

#[test]
fn a_mouse_that_reports_positions_as_motion_turns_as_far_as_its_cursor_moves() {
    let mut rig = Rig::flying();
    rig.app.input.capture_cursor(true);
    for pixel in 0..=40 {
        rig.app.input.send(InputEvent::Motion(39128.0, 25325.0));
        rig.app.input.send(InputEvent::Cursor(600.0 + pixel as f32, 300.0));
        rig.run(1);
    }
    assert_near(rig.run(1).yaw_pitch_roll().into(), vec3(-0.1, 0.0, 0.0));
}

#[test]
fn wild_events_leave_the_camera_finite() {
    let mut rig = Rig::flying();
    rig.app.input.capture_cursor(true);
    let wild = [f32::NAN, f32::INFINITY, f32::MAX, f32::MIN, 1e-42, 0.0];
    for (x, y) in wild.into_iter().flat_map(|x| wild.map(|y| (x, y))) {
        rig.app.input.send(InputEvent::Motion(x, y));
        rig.app.input.send(InputEvent::Cursor(y, x));
        rig.app.input.send(InputEvent::Wheel(x));
        rig.app.input.send(InputEvent::PadAxis(255, PadAxis::LeftY, x));
        rig.app.input.send(InputEvent::PadAxis(255, PadAxis::RightX, y));
        assert!(rig.run(1).matrix().is_finite());
        assert!(rig.camera().projection_matrix(1.0).is_finite());
    }
}

#[test]
fn an_orbit_keeps_its_distance_and_its_eye_on_the_center() {
    let center = vec3(1.0, 2.0, 3.0);
    let start = Transform::from_position(center + Vec3::X * 4.0);
    let mut rig = Rig::new(start, Camera::default(), OrbitControl::around(center));
    assert_near(rig.run(1).forward(), Vec3::NEG_X);
    let turned = rig.hold(PadAxis::RightX, 30);
    assert_near(turned.position, center + vec3(1f32.cos(), 0.0, 1f32.sin()) * 4.0);
    let near = rig.hold(PadButton::RightBumper, 60);
    assert_near(near.position + near.forward() * 4.0 / 1f32.exp(), center);
}

#[test]
fn a_follower_trails_its_target_and_outlives_it() {
    let mut rig = Rig::new(Transform::IDENTITY, Camera::default(), ());
    let player = rig.app.world.spawn((Transform::at(10.0, 0.0, 0.0),));
    let control = FollowControl::new(player, 6.0).with_offset(Vec3::Y);
    rig.app.world.insert_one(rig.eye, control).unwrap();
    assert_near(rig.run(1).position, vec3(10.0, 1.0, 6.0));

    rig.app.world.get::<&mut Transform>(player).unwrap().position.x = 11.0;
    assert_near(rig.run(6).position, vec3(11.0 - (-1f32).exp(), 1.0, 6.0));
    let settled = rig.run(120);
    assert_near(settled.position, vec3(11.0, 1.0, 6.0));

    rig.app.world.despawn(player).unwrap();
    assert_eq!(rig.run(1), settled);
}
