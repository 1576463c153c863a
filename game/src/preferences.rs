//! What lasts from one run to the next: the settings, the bindings and the best score.

use std::collections::BTreeMap;
use std::path::PathBuf;

use cubelet::Error;
use cubelet::prelude::*;
use serde::{Deserialize, Serialize};

use crate::controls;
use crate::round::Round;

pub const MOST_CUBES: u32 = 1_000_000;
const VERSION: u32 = 1;
/// The entry in the options' flags that holds them for a run. A recording keeps every flag.
const FLAG: &str = "preferences";
/// The share of the light that the best quality spreads.
const BLOOM: f32 = 0.14;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Preferences {
    #[serde(deserialize_with = "known_version")]
    version: u32,
    pub best_score: u32,
    pub cubes: u32,
    pub quality: Quality,
    /// The two volumes are percentages.
    pub music: f32,
    pub effects: f32,
    pub look_speed: f32,
    pub fullscreen: bool,
    pub statistics: bool,
    /// Only the actions that the player has rebound.
    bindings: BTreeMap<String, Vec<ControlName>>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Quality {
    #[serde(alias = "Fast")]
    Fast,
    /// With smooth edges.
    #[serde(alias = "Smooth")]
    Smooth,
    /// With bloom too.
    #[serde(alias = "Best")]
    Best,
}

/// A control that is stored as a bindings file names it.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
struct ControlName(Control);

impl Default for Preferences {
    fn default() -> Self {
        Self {
            version: VERSION,
            best_score: 0,
            cubes: 20_000,
            quality: Quality::Smooth,
            music: 100.0,
            effects: 100.0,
            look_speed: 1.0,
            fullscreen: false,
            statistics: false,
            bindings: BTreeMap::new(),
        }
    }
}

impl Preferences {
    /// Puts the saved ones into the options. The game starts even if they cannot be read.
    pub fn load_into(options: &mut Options) -> Result {
        let saved = match path().and_then(cubelet::load_json) {
            Ok(saved) => saved,
            Err(error) => {
                if !error.is_not_found() {
                    eprintln!("warning: {error}; starting with the default settings");
                }
                Self::default()
            }
        };
        options.fullscreen |= saved.fullscreen;
        options.flags.insert(FLAG.into(), serde_json::to_string(&saved).map_err(Error::new)?);
        Ok(())
    }

    /// Those that a run begins with. A headless one has the defaults, unless it is a replay.
    pub fn of(options: &Options) -> Result<Self> {
        let mut given: Self = match options.flags.get(FLAG) {
            Some(text) => serde_json::from_str(text).map_err(Error::new)?,
            None => Self::default(),
        };
        // The file can be edited.
        given.cubes = given.cubes.min(MOST_CUBES);
        given.music = given.music.clamp(0.0, 100.0);
        given.effects = given.effects.clamp(0.0, 100.0);
        given.look_speed = given.look_speed.clamp(0.2, 3.0);
        Ok(given)
    }

    pub fn apply_bindings(&self, input: &mut Input) {
        for (action, controls) in &self.bindings {
            input.rebind(action, controls.iter().map(|name| name.0).collect());
        }
    }

    pub fn note_bindings(&mut self, input: &Input) {
        let mut original = Input::default();
        controls::bind(&mut original);
        self.bindings.clear();
        for (action, controls) in input.bindings() {
            if original.binding(action) != Some(controls) {
                let names = controls.as_slice().iter().copied().map(ControlName);
                self.bindings.insert(action.into(), names.collect());
            }
        }
    }
}

/// Makes the sound, the picture and the camera follow the settings.
pub fn apply(ctx: &mut Context<Round>) -> Result {
    let Preferences { quality, music, effects, look_speed, .. } = ctx.state.preferences;
    ctx.audio.set_group_volume("music", music / 100.0);
    ctx.audio.set_group_volume("effects", effects / 100.0);
    ctx.environment.samples = if quality == Quality::Fast { 1 } else { 4 };
    ctx.environment.bloom = if quality == Quality::Best { BLOOM } else { 0.0 };
    let turn_speed = look_speed * FlyControl::default().turn_speed;
    ctx.world.get::<&mut FlyControl>(ctx.state.player)?.turn_speed = turn_speed;
    Ok(())
}

/// Saves each change at once, since a phone can drop a page at any time.
pub fn keep(app: &mut App<Round>) {
    let mut saved = app.state.preferences.clone();
    let mut was_fullscreen = app.window.fullscreen;
    app.add_system(Stage::Render, move |ctx| {
        let preferences = &mut ctx.state.preferences;
        preferences.statistics = ctx.show_statistics;
        // `--fullscreen` is for one run, so only a switch counts.
        if ctx.window.fullscreen != was_fullscreen {
            was_fullscreen = ctx.window.fullscreen;
            preferences.fullscreen = was_fullscreen;
        }
        if *preferences != saved {
            saved = preferences.clone();
            if let Err(error) = path().and_then(|path| cubelet::save_json(path, &saved)) {
                eprintln!("warning: {error}; the settings are not saved");
            }
        }
    });
}

fn path() -> Result<PathBuf> {
    cubelet::player_path("cubelet-game", "preferences.json")
}

fn known_version<'a, D: serde::Deserializer<'a>>(from: D) -> Result<u32, D::Error> {
    match u32::deserialize(from)? {
        VERSION => Ok(VERSION),
        other => {
            Err(serde::de::Error::custom(format!("version {other}; this game reads {VERSION}")))
        }
    }
}

impl TryFrom<String> for ControlName {
    type Error = Error;

    fn try_from(name: String) -> Result<Self> {
        name.parse().map(Self)
    }
}

impl From<ControlName> for String {
    fn from(name: ControlName) -> Self {
        name.0.to_string()
    }
}
