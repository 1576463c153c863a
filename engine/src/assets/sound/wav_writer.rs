//! Writing WAV files of 16-bit stereo.

use std::io::{Seek, Write};
use std::path::{Path, PathBuf};

use crate::assets::file;
use crate::audio::{Audio, Sample};
use crate::error::{Error, Result};

const INTEGER: u16 = 1;
/// The header after its first eight bytes.
const HEADER_REST: u32 = 36;

pub(super) fn encode(rate: u32, samples: &[Sample]) -> Vec<u8> {
    let mut file = header(rate, size_of_val(samples) as u32).concat();
    file.extend(to_bytes(samples));
    file
}

fn header(rate: u32, data_bytes: u32) -> [[u8; 4]; 11] {
    let tag = |name: &[u8; 4]| u32::from_le_bytes(*name);
    let pair = |first: u16, second: u16| u32::from(first) | u32::from(second) << 16;
    #[rustfmt::skip]
    let words = [
        tag(b"RIFF"), HEADER_REST + data_bytes, tag(b"WAVE"),
        // The encoding and the channels, samples and bytes a second, a sample's bytes, a level's bits.
        tag(b"fmt "), 16, pair(INTEGER, 2), rate, 4 * rate, pair(4, 16),
        tag(b"data"), data_bytes,
    ];
    words.map(u32::to_le_bytes)
}

fn to_bytes(samples: &[Sample]) -> impl Iterator<Item = u8> {
    samples.as_flattened().iter().flat_map(|level| level.to_le_bytes())
}

/// Writes a run's sound as it is mixed. The file is whole after every frame, so a crash loses nothing.
pub(crate) struct WavWriter {
    path: PathBuf,
    file: Box<dyn file::Editable>,
    data_bytes: u32,
    buffer: Vec<u8>,
}

impl WavWriter {
    pub fn create(path: &Path) -> Result<Self> {
        file::replace(
            path,
            |out| Ok(out.write_all(header(Audio::SAMPLE_RATE, 0).as_flattened())?),
        )?;
        let file =
            file::open_to_edit(path).map_err(|cause| Error::new(cause).at(path.display()))?;
        Ok(Self { path: path.to_owned(), file, data_bytes: 0, buffer: Vec::new() })
    }

    pub fn append(&mut self, samples: &[Sample]) -> Result {
        let mut append = || -> Result {
            let total = self.data_bytes.checked_add(size_of_val(samples) as u32);
            let total = total.filter(|&total| total <= u32::MAX - HEADER_REST);
            self.data_bytes = total.ok_or("a WAV file holds only six hours of sound")?;
            self.buffer.clear();
            self.buffer.extend(to_bytes(samples));
            self.file.seek(std::io::SeekFrom::End(0))?;
            self.file.write_all(&self.buffer)?;
            self.file.rewind()?;
            Ok(self.file.write_all(header(Audio::SAMPLE_RATE, self.data_bytes).as_flattened())?)
        };
        append().map_err(|error| error.at(self.path.display()))
    }
}
