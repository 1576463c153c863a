//! WAV and Ogg Vorbis files.

mod channels;
mod codebooks;
mod vorbis;
mod wav;

use std::path::Path;
use std::sync::Arc;

pub(crate) use wav::WavWriter;

use super::watched::{self, Decode};
use crate::audio::{Recording, Sound};
use crate::error::{Error, Result};

impl Decode for Recording {
    fn decode(bytes: Vec<u8>, path: &Path) -> Result<Arc<Self>> {
        let sound = Sound::decode(&bytes).map_err(|error| error.at(path.display()))?;
        Ok(sound.0.data().clone())
    }
}

impl Sound {
    /// Reads a WAV or Ogg Vorbis file. Vorbis that lasts over ten seconds stays compressed, and is
    /// decoded as it plays.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        watched::load(path.as_ref()).map(Self)
    }

    /// Reads such a file from memory, such as one from `include_bytes!`.
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        match bytes.first_chunk() {
            Some(b"RIFF") => wav::decode(bytes),
            Some(b"OggS") => vorbis::decode(bytes),
            _ => Err(Error::new("not a WAV or Ogg Vorbis file")),
        }
    }

    /// The samples as a WAV file.
    pub(super) fn encode(&self) -> Vec<u8> {
        wav::encode(self.rate(), &self.to_samples())
    }
}
