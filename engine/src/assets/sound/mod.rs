//! Sound files, which symphonia reads.

#[cfg(feature = "compressed-sound")]
mod codebooks;
mod codec;
mod container;
mod packets;
#[cfg(feature = "compressed-sound")]
mod vorbis;
mod wav_header;
mod wav_writer;

use std::path::Path;
use std::sync::Arc;

pub(crate) use wav_writer::WavWriter;

use super::watched::{self, Decode};
use crate::audio::{Recording, Sound};
use crate::error::{Error, Result, warn};

impl Decode for Recording {
    fn decode(bytes: Vec<u8>, path: &Path) -> Result<Arc<Self>> {
        Ok(decode(&bytes, Some(path))?.0.data().clone())
    }
}

impl Sound {
    /// Reads a WAV, Ogg Vorbis, MP3, FLAC or AIFF file. One that lasts over ten seconds stays
    /// compressed, and is decoded as it plays.
    ///
    /// A file that is cut short loads as far as it goes, with a warning on standard error.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        watched::load(path.as_ref()).map(Self)
    }

    /// Reads such a file from memory, such as one from `include_bytes!`.
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        decode(bytes, None)
    }

    /// The samples as a WAV file.
    pub(super) fn encode(&self) -> Vec<u8> {
        wav_writer::encode(self.rate(), &self.to_samples())
    }
}

/// Decodes one sound and prints what is wrong with it. Messages name its file, if it has one.
fn decode(bytes: &[u8], path: Option<&Path>) -> Result<Sound> {
    let named = |error: Error| path.iter().fold(error, |error, path| error.at(path.display()));
    let contents = container::read(bytes, path).map_err(named)?;
    let length = contents.packets.length();
    let sound = Sound::from_stream(contents.rate, length, Arc::new(contents.packets));
    let sound = sound.map_err(named)?;
    if contents.is_cut_short {
        warn(named(Error::new("the file is cut short, so the end of the sound is missing")));
    }
    Ok(sound)
}
