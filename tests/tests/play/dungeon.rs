//! The dungeon example. A bot plays it with a pad, and its recording is replayed.

#[expect(dead_code, reason = "the example's `main` is not called")]
#[path = "../../../engine/examples/dungeon.rs"]
mod example;

use cubelet::PadButton::{DpadRight, East, North, Select, South, West};
use cubelet::prelude::*;
use cubelet_tests::{Script, Studio};
use example::{Fighter, Game, Screen, dungeon, foes, position};

/// A game, and the recording of all that has been done to it.
struct Bot {
    app: App<Game>,
    script: Script,
}

impl Bot {
    fn new() -> Self {
        let options = Script::default().options(&Studio::default());
        let mut bot = Self { app: dungeon(options).unwrap(), script: Script::default() };
        bot.wait(0.2);
        bot
    }

    fn frame(&mut self, input: &[InputEvent]) {
        input.iter().for_each(|&event| self.app.input.send(event));
        self.app.step_without_drawing(Script::FRAME_SECONDS).unwrap();
        self.script.send(input).wait(Script::FRAME_SECONDS);
    }

    fn wait(&mut self, seconds: f32) {
        (0..(seconds / Script::FRAME_SECONDS) as usize)
            .for_each(|_| self.frame(&stick(Vec3::ZERO)));
    }

    fn tap(&mut self, buttons: &[PadButton]) {
        for &button in buttons {
            self.frame(&[true, false].map(|down| InputEvent::PadButton(0, button, down)));
        }
    }

    fn here(&self) -> Vec3 {
        position(&self.app, self.app.state.hero)
    }

    fn health(&self, fighter: Entity) -> u32 {
        self.app.world.get::<&Fighter>(fighter).map_or(0, |fighter| fighter.health)
    }

    /// Runs towards an entity until `is_done`, and swings when it comes within `strike` of it.
    fn run_at(&mut self, goal: Entity, strike: f32, is_done: impl Fn(&Self) -> bool) {
        for _ in 0..600 {
            if is_done(self) {
                return;
            }
            let goal = position(&self.app, goal);
            let route = self.app.find_path(self.app.state.hero, goal).unwrap();
            let way = route.expect("there is a way").heading(self.here());
            let attack = InputEvent::PadButton(0, West, self.here().distance(goal) < strike);
            self.frame(&[&stick(way)[..], &[attack]].concat());
        }
        panic!("the hero is stuck at {} on {:?}", self.here(), self.app.state.screen);
    }

    fn clear_and_leave_the_level(&mut self) {
        let distance = |bot: &Self, foe| position(&bot.app, foe).distance(bot.here()) as u32;
        while let Some(foe) = foes(&self.app).into_iter().min_by_key(|&foe| distance(self, foe)) {
            self.run_at(foe, 3.0, |bot| bot.health(foe) == 0);
        }
        self.run_at(self.app.state.exit, 0.0, |bot| bot.app.state.screen != Screen::Playing);
        self.wait(0.2);
    }
}

/// The camera looks along -Z, and is never turned.
fn stick(way: Vec3) -> [InputEvent; 2] {
    [InputEvent::PadAxis(0, PadAxis::LeftX, way.x), InputEvent::PadAxis(0, PadAxis::LeftY, -way.z)]
}

#[test]
fn the_dungeon_is_played_through_and_its_replay_ends_the_same() {
    let mut bot = Bot::new();
    let places =
        |bot: &Bot| Vec::from_iter(foes(&bot.app).into_iter().map(|it| position(&bot.app, it)));
    let before = places(&bot);
    let lever = bot.app.state.lever.unwrap();
    bot.run_at(lever, 0.0, |bot| bot.app.overlaps(bot.app.state.hero).contains(&lever));
    bot.wait(1.0);
    assert_eq!((before.len(), &places(&bot)), (2, &before), "the bars keep them in");

    bot.tap(&[North]);
    bot.wait(3.0);
    assert!(places(&bot)[0].z > before[0].z + 1.0, "they come once the bars are up");
    bot.clear_and_leave_the_level();
    assert_eq!((bot.app.state.screen, bot.app.state.level), (Screen::Playing, 1));
    assert!(bot.app.find("bars").is_err() && foes(&bot.app).len() == 3);

    // The toolbar: the hammer, and once a foe has come round the walls and struck, a potion.
    bot.tap(&[Select, DpadRight, South]);
    assert_eq!((bot.app.ui.focused(), bot.app.state.weapon), (Some("Hammer"), 1));
    let hero = bot.app.state.hero;
    let healthy = bot.health(hero);
    assert!((0..200).any(|_| (bot.wait(0.1), bot.health(hero) < healthy).1));
    bot.tap(&[DpadRight, South, East]);
    assert_eq!((bot.app.state.potions, bot.health(hero)), (1, 6));
    bot.clear_and_leave_the_level();
    assert_eq!(bot.app.state.screen, Screen::Won);

    let studio = Studio::default();
    let [one, three] = [1, 3].map(|threads| {
        let mut options = bot.script.options(&studio);
        options.threads = Some(threads);
        let mut app = dungeon(options).unwrap();
        app.run().unwrap();
        app
    });
    for replay in [&one, &three] {
        assert_eq!(
            (replay.state.screen, position(replay, replay.state.hero)),
            (Screen::Won, bot.here())
        );
    }
    assert!(one.frame() == three.frame());
}

#[test]
fn the_example_is_under_450_lines() {
    assert!(include_str!("../../../engine/examples/dungeon.rs").lines().count() < 450);
}
