//! Blends, layers, and moments that pass.

use cubelet::prelude::*;
use cubelet_tests::root;

const STEP: f32 = 1.0 / 60.0;
/// The clips last 2, 0.9 and 0.6 seconds, and `Chop` 0.6.
const GAITS: [(&str, f32); 3] = [("Idle", 0.0), ("Walk", 2.0), ("Run", 6.0)];

struct Knight {
    app: App<[u32; 2]>,
    root: Entity,
}

impl Knight {
    fn new(start: impl FnOnce(&mut AnimationPlayer) -> Result) -> Self {
        let mut app = App::with_state([0; 2]);
        let model = Model::load(root().join("assets/dungeon/knight.glb")).unwrap();
        let root = app.world.spawn((Transform::IDENTITY,));
        model.spawn(&mut app.world, root).unwrap();
        let mut knight = Self { app, root };
        start(knight.player()).unwrap();
        knight
    }

    fn player(&mut self) -> &mut AnimationPlayer {
        self.app.world.query_one_mut::<&mut AnimationPlayer>(self.root).unwrap()
    }

    fn after(mut self, seconds: f32) -> Self {
        self.app.step_without_drawing(seconds).unwrap();
        self
    }

    fn turn(&self, bone: &str) -> Quat {
        self.app.world.get::<&Transform>(self.app.find(bone).unwrap()).unwrap().rotation
    }

    /// How many frames, and how many fixed steps, are told of a moment in this time.
    fn count(
        mut self,
        rate: f32,
        seconds: f32,
        passed: fn(&mut AnimationPlayer) -> bool,
    ) -> [u32; 2] {
        let root = self.root;
        for (index, stage) in [Stage::Update, Stage::FixedUpdate].into_iter().enumerate() {
            self.app.add_system(stage, move |ctx| -> Result {
                ctx.state[index] +=
                    u32::from(passed(ctx.world.query_one_mut::<&mut AnimationPlayer>(root)?));
                Ok(())
            });
        }
        (0..(seconds * rate).round() as usize)
            .for_each(|_| self.app.step_without_drawing(1.0 / rate).unwrap());
        self.player().speed = 0.0;
        self.after(STEP).after(STEP).app.state
    }
}

#[track_caller]
fn assert_alike(found: Quat, expected: Quat) {
    assert!(found.abs_diff_eq(expected, 1e-4), "{found} is not {expected}");
}

#[test]
fn a_blend_mixes_its_two_neighbours_at_one_phase() {
    let leg = |clip: &str, seconds| Knight::new(|it| it.play(clip)).after(seconds).turn("left leg");
    let blended = |value, seconds| Knight::new(|it| it.blend(GAITS, value)).after(seconds);
    // A quarter of the way to the run, a cycle lasts 0.825 seconds.
    assert_alike(
        blended(3.0, 0.825 * 0.2).turn("left leg"),
        leg("Walk", 0.18).slerp(leg("Run", 0.12), 0.25),
    );
    for (value, clip) in [(-1.0, "Idle"), (f32::NAN, "Idle"), (2.0, "Walk"), (f32::INFINITY, "Run")]
    {
        assert_alike(blended(value, 0.2).turn("left leg"), leg(clip, 0.2));
    }

    let mut knight = blended(3.99, 0.2);
    let before = knight.turn("left leg");
    knight.player().blend(GAITS, 4.01).unwrap();
    assert_eq!(knight.player().current(), Some("Run"));
    assert!(knight.after(0.0).turn("left leg").abs_diff_eq(before, 0.002), "the phase goes on");
}

#[test]
fn a_blend_fades_in_and_out_without_a_jump() {
    let mut knight = Knight::new(|it| it.play("Chop")).after(0.2);
    for change in [
        |it: &mut AnimationPlayer| it.blend(GAITS, 4.5),
        |it: &mut AnimationPlayer| it.cross_fade("Run", 0.2),
    ] {
        let before = knight.turn("right arm");
        change(knight.player()).unwrap();
        knight = knight.after(0.0);
        assert_alike(knight.turn("right arm"), before);
        knight = knight.after(0.3);
    }
    let time = knight.player().time();
    assert_alike(
        knight.turn("right arm"),
        Knight::new(|it| it.play("Run")).after(time).turn("right arm"),
    );
}

#[test]
fn a_layer_has_its_own_bones_speed_and_fade() {
    let alone = |clip: &str, seconds| Knight::new(|it| it.play(clip)).after(seconds);
    let chopping = || {
        Knight::new(|it| it.play("Run").and(it.layer("spine").once("Chop").speed(2.0).fade(0.1)))
    };
    let arm = |knight: Knight| knight.turn("right arm");
    assert_alike(
        arm(chopping().after(0.05)),
        arm(alone("Run", 0.05)).slerp(arm(alone("Chop", 0.1)), 0.5),
    );
    let mut knight = chopping().after(0.2);
    assert_alike(knight.turn("right arm"), arm(alone("Chop", 0.4)));
    assert_alike(knight.turn("left leg"), alone("Run", 0.2).turn("left leg"));
    assert_eq!(knight.player().layer("spine").current(), Some("Chop"));

    // A layer further down lies over it, whichever began first.
    knight.player().layer("right arm").play("Walk").fade(0.0).unwrap();
    knight = knight.after(0.1);
    assert_alike(knight.turn("right arm"), arm(alone("Walk", 0.1)));
    knight.player().layer("right arm").stop(0.1);
    knight = knight.after(0.05).after(0.1);
    assert_eq!(knight.player().layer("spine").current(), None);
    assert_alike(arm(knight), arm(alone("Run", 0.45)));
}

#[test]
fn a_moment_passes_as_often_at_any_frame_rate_for_frames_and_for_fixed_steps() {
    for rate in [4.0, 10.0, 59.0, 60.0, 240.0] {
        let running = |speed| Knight::new(|it| it.play("Run").map(|()| it.speed = speed));
        assert_eq!(running(1.0).count(rate, 5.0, |it| it.passed(0.0)), [9; 2], "{rate}");
        assert_eq!(running(1.0).count(rate, 5.0, |it| it.passed(0.59)), [8; 2], "{rate}");
        assert_eq!(running(-1.0).count(rate, 5.0, |it| it.passed(0.1)), [8; 2], "{rate}");
        let blended = Knight::new(|it| it.blend(GAITS, 4.0));
        assert_eq!(blended.count(rate, 5.0, |it| it.passed(it.duration() / 2.0)), [7; 2], "{rate}");

        let chopping = || Knight::new(|it| it.layer("spine").once("Chop").fade(0.0));
        assert_eq!(
            chopping().count(rate, 2.0, |it| it.layer("spine").passed(0.35)),
            [1; 2],
            "{rate}"
        );
        assert_eq!(
            chopping().count(rate, 2.0, |it| it.layer("spine").passed(0.6)),
            [1; 2],
            "{rate}"
        );
        let mut cancelled = chopping().after(0.1);
        cancelled.player().layer("spine").stop(1.0);
        assert_eq!(cancelled.count(rate, 2.0, |it| it.layer("spine").passed(0.35)), [0; 2]);
    }
}

#[test]
fn a_death_plays_once_and_fades_in_whichever_call_comes_first() {
    let dying = |start: fn(&mut AnimationPlayer) -> Result| {
        let mut knight = Knight::new(|it| it.play("Run")).after(0.1);
        start(knight.player()).unwrap();
        knight.after(0.1)
    };
    let mut knight = dying(|it| it.play_once("Death").and(it.cross_fade("Death", 0.2)));
    assert_eq!(
        knight.turn("hips"),
        dying(|it| it.cross_fade("Death", 0.2).and(it.play_once("Death"))).turn("hips")
    );
    assert_ne!(knight.turn("hips"), dying(|it| it.play_once("Death")).turn("hips"));
    knight.player().cross_fade("Death", 0.2).unwrap();
    assert!(knight.after(5.0).player().is_finished());
}

#[test]
fn a_name_that_the_model_lacks_is_an_error_that_lists_those_it_has() {
    let mut knight = Knight::new(|_| Ok(()));
    let player = knight.player();
    let refusals = [
        (
            player.blend([("Idle", 0.0), ("Wlak", 9.0)], 0.0),
            "no animation named \"Wlak\" among [\"Idle\"",
        ),
        (player.blend([("Idle", f32::NAN)], 0.0), "cannot be blended in at NaN"),
        (player.blend([], 0.0), "nothing to blend"),
        (
            player.layer("Spine").once("Chop").fade(0.1),
            "no bone named \"Spine\" among [\"hips\", \"spine\"",
        ),
        (player.layer("spine").play("chop").fade(0.1), "no animation named \"chop\""),
    ];
    for (outcome, cause) in refusals {
        assert!(outcome.clone().unwrap_err().to_string().contains(cause), "{outcome:?}");
    }
    assert!(!player.layer("Spine").passed(0.0) && player.current().is_none());
}
