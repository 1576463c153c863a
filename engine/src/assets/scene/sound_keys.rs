//! An entity's `sound`, key by key, for both loading and saving.

use std::ops::Not;

use serde::{Deserialize, Serialize};

use super::component_keys::{ComponentKeys, Media, Revision, Saving};
use super::values::Json;
use crate::audio::{AudioSource, Progress, Sound, valid_pitch, valid_volume};
use crate::error::{Error, Result};

/// The keys that a voice follows while it plays. An edit of any other starts it again.
const LIVE_KEYS: [&str; 4] = ["volume", "pitch", "near", "far"];

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SoundKeys {
    pub file: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    volume: Option<Json<f32>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pitch: Option<Json<f32>>,
    #[serde(default, skip_serializing_if = "Not::not")]
    looping: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    loop_start: Option<Json<f32>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fade_in: Option<Json<f32>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    group: Option<String>,
    #[serde(default, skip_serializing_if = "Not::not")]
    spatial: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    near: Option<Json<f32>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    far: Option<Json<f32>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    time: Option<Json<f64>>,
    #[serde(default, skip_serializing_if = "Not::not")]
    finished: bool,
}

impl ComponentKeys for SoundKeys {
    type Component = AudioSource;
    const INITIAL: Option<&str> = None;
    const OMITTED: &str = r#"{"volume": 1.0, "pitch": 1.0, "looping": false, "spatial": false}"#;

    fn of(source: &AudioSource) -> Self {
        Self::new(source, String::new(), Progress::default())
    }

    fn build(&self, media: &Media) -> Result<AudioSource> {
        self.playing(media.sounds.get(&self.file).ok_or("sound: its `file` is not loaded")?)
    }

    fn rebuild(
        &self,
        &Revision { own, fresh, change }: &Revision<'_, AudioSource>,
    ) -> Result<AudioSource> {
        let recorded = if change.within("file").is_real() { fresh } else { own };
        let mut source = self.playing(&recorded.sound)?;
        if change.keys().all(|key| LIVE_KEYS.contains(&key)) {
            source.carry_on_from(own);
        }
        Ok(source)
    }

    fn saved(source: &AudioSource, saving: &mut Saving<'_, '_>) -> Result<Option<Self>> {
        let file = saving.files.sound(&source.sound)?;
        Ok(Some(Self::new(source, file, saving.audio.progress(source))))
    }
}

impl SoundKeys {
    /// The volume and the pitch are written as they are played.
    fn new(source: &AudioSource, file: String, progress: Progress) -> Self {
        let plain = AudioSource::new(&source.sound);
        Self {
            file,
            volume: Json::unless(valid_volume(source.volume), plain.volume),
            pitch: Json::unless(valid_pitch(source.pitch), plain.pitch),
            looping: source.looping,
            loop_start: Json::unless(source.loop_start, plain.loop_start),
            fade_in: Json::unless(source.fade_in, plain.fade_in),
            group: (source.group != plain.group).then(|| source.group.to_string()),
            spatial: source.spatial,
            near: Json::unless(source.near, plain.near),
            far: Json::unless(source.far.min(f32::MAX), plain.far),
            time: Json::unless(progress.time, 0.0),
            finished: progress.is_finished,
        }
    }

    fn playing(&self, sound: &Sound) -> Result<AudioSource> {
        let mut source = AudioSource::new(sound);
        source.volume = Json::or(self.volume, source.volume);
        source.pitch = Json::or(self.pitch, source.pitch);
        source.looping = self.looping;
        source.loop_start = Json::or(self.loop_start, source.loop_start);
        source.fade_in = Json::or(self.fade_in, source.fade_in);
        source.group = self.group.clone().map_or(source.group, Into::into);
        source.spatial = self.spatial;
        source.near = Json::or(self.near, source.near);
        source.far = Json::or(self.far, source.far);
        if source.volume != valid_volume(source.volume) {
            return Err(Error::new("sound: `volume` must be from 0 to 100"));
        }
        if source.pitch != valid_pitch(source.pitch) {
            return Err(Error::new("sound: `pitch` must be from 1/16 to 16"));
        }
        Ok(source.resuming(Progress { time: Json::or(self.time, 0.0), is_finished: self.finished }))
    }
}
