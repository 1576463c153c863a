//! Mending the header of a WAV file. Many programs write lengths that are wrong or chunks that are
//! unusual, which players overlook and symphonia does not.

use crate::assets::foreign;
use crate::error::{Error, Result};

const INTEGER: u16 = 1;
const MICROSOFT_ADPCM: u16 = 2;
const FLOAT: u16 = 3;
const A_LAW: u16 = 6;
const MU_LAW: u16 = 7;
const IMA_ADPCM: u16 = 0x11;
const MP2: u16 = 0x50;
const MP3: u16 = 0x55;
/// The real encoding comes later in the chunk.
const EXTENSIBLE: u16 = 0xfffe;
/// A program that writes to a pipe cannot go back to fill in the length, and claims at least this.
const UNKNOWN_LENGTH: usize = 0x7fff_0000;
/// Some programs count the header among the data. No sound is missing from their files.
const HARMLESS_EXCESS: usize = 64;

/// A file whose `header` and `data` together are a well-formed one.
pub(super) struct Wav<'a> {
    pub header: Vec<u8>,
    pub data: &'a [u8],
    /// The samples before the padding of the last block, if the file says.
    pub length: Option<u64>,
    pub is_cut_short: bool,
}

struct Chunk<'a> {
    /// As much of it as the file holds.
    body: &'a [u8],
    stated_length: usize,
}

impl<'a> Wav<'a> {
    /// `None` for a file of another format.
    pub fn find(file: &'a [u8]) -> Result<Option<Self>> {
        let (Some(b"RIFF" | b"RF64"), Some(b"WAVE")) = (file.get(..4), file.get(8..12)) else {
            return Ok(None);
        };
        let format = find_chunk(&file[12..], "fmt ")?.body;
        let data = find_chunk(&file[12..], "data")?;
        let encoding = match field(format, 0)? {
            EXTENSIBLE => field(format, 24)?,
            plain => plain,
        };
        let mut length = None;
        let header = match encoding {
            INTEGER | FLOAT => header(&plain_format(encoding, format)?, data.body),
            A_LAW | MU_LAW => {
                header(&[plain_format(encoding, format)?, vec![0; 2]].concat(), data.body)
            }
            MICROSOFT_ADPCM | IMA_ADPCM => {
                let fact =
                    find_chunk(&file[12..], "fact").ok().and_then(|it| it.body.first_chunk());
                length = fact.map(|&it| u64::from(u32::from_le_bytes(it))).filter(|&it| it > 0);
                header(format, data.body)
            }
            MP2 | MP3 => Vec::new(),
            _ => return Err(foreign::SOUNDS.refusal(&format!("WAV of format {encoding}"))),
        };
        let is_cut_short = data.stated_length < UNKNOWN_LENGTH
            && data.stated_length > data.body.len() + HARMLESS_EXCESS;
        Ok(Some(Self { header, data: data.body, length, is_cut_short }))
    }
}

fn find_chunk<'a>(mut chunks: &'a [u8], name: &str) -> Result<Chunk<'a>> {
    while let Some((&[found @ .., a, b, c, d], rest)) = chunks.split_first_chunk::<8>() {
        let length = u32::from_le_bytes([a, b, c, d]) as usize;
        if found == name.as_bytes() {
            return Ok(Chunk { body: rest.get(..length).unwrap_or(rest), stated_length: length });
        }
        chunks = rest.get(length..).unwrap_or_default();
        // A chunk of odd length is to be followed by one more byte, which some programs leave out.
        if length % 2 == 1 && chunks.first().is_some_and(|byte| !byte.is_ascii_alphabetic()) {
            chunks = &chunks[1..];
        }
    }
    Err(Error::new(format_args!("it has no {name:?} chunk")))
}

fn field(format: &[u8], at: usize) -> Result<u16> {
    let bytes = format.get(at..).and_then(<[u8]>::first_chunk);
    Ok(u16::from_le_bytes(*bytes.ok_or("its \"fmt \" chunk is too short")?))
}

/// The format with no extension, with levels of whole bytes, and with a block of one sample.
fn plain_format(encoding: u16, format: &[u8]) -> Result<Vec<u8>> {
    let channels = field(format, 2)?;
    let least_width = field(format, 14)?.div_ceil(8).min(8);
    // A level of 24 bits can have four bytes to itself.
    let width = match field(format, 12)?.checked_div(channels) {
        Some(4) if least_width == 3 => 4,
        _ => least_width,
    };
    let block = channels.saturating_mul(width);
    let sizes = [block.to_le_bytes(), (8 * width).to_le_bytes()];
    Ok([&encoding.to_le_bytes(), &format[2..12], sizes.as_flattened()].concat())
}

/// All that comes before the data.
fn header(format: &[u8], data: &[u8]) -> Vec<u8> {
    let length = |bytes: usize| u32::try_from(bytes).unwrap_or(u32::MAX).to_le_bytes();
    let format = &format[..format.len() / 2 * 2];
    let whole = length(20 + format.len() + data.len());
    let parts: [&[u8]; _] =
        [b"RIFF", &whole, b"WAVEfmt ", &length(format.len()), format, b"data", &length(data.len())];
    parts.concat()
}
