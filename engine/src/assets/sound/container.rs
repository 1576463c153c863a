//! From a file's bytes to its packets, and to which of their samples are the sound.

use std::io::{ErrorKind, Read};
use std::panic::catch_unwind;
use std::path::Path;

use symphonia::core::codecs::audio::AudioCodecParameters;
use symphonia::core::codecs::audio::well_known::{CODEC_ID_MP2, CODEC_ID_MP3, CODEC_ID_OPUS};
use symphonia::core::errors::Error as ReadError;
use symphonia::core::formats::probe::Hint;
use symphonia::core::formats::{FormatReader, TrackType};
use symphonia::core::io::{MediaSourceStream, ReadOnlySource};
use symphonia::core::packet::Packet;

use super::codec::Codec;
use super::packets::Packets;
use super::wav_header::Wav;
use crate::assets::foreign;
use crate::error::{Error, Result};

/// An encoder pads a sound by less than this many samples. A header that would cut off more is wrong.
const LONGEST_PADDING: u64 = 16_384;
const UNKNOWN: &str = "not a WAV, Ogg Vorbis, MP3, FLAC or AIFF file";

#[derive(Default)]
pub(super) struct Contents {
    pub rate: u32,
    pub packets: Packets,
    pub is_cut_short: bool,
}

pub(super) fn read(file: &[u8], path: Option<&Path>) -> Result<Contents> {
    // The libraries trust some of a file's numbers, and panic if they are out of range.
    let contents = catch_unwind(|| read_untagged(without_tags(file), path));
    contents.unwrap_or_else(|_| Err(Error::new("damaged sound data")))
}

fn read_untagged(file: &[u8], path: Option<&Path>) -> Result<Contents> {
    if let Some(wav) = Wav::find(file)? {
        let mut contents = read_links(open(wav.header.chain(wav.data)).map_err(explain)?)?;
        contents.is_cut_short |= wav.is_cut_short;
        let length = contents.packets.length();
        contents.drop_padding(wav.length.map_or(0, |stated| length.saturating_sub(stated)));
        return Ok(contents);
    }
    let is_mpeg = matches!(file, [0xff, 0xe2..=0xef | 0xf2..=0xf7 | 0xfa..=0xff, ..]);
    if is_mpeg || file.starts_with(b"OggS") || file.starts_with(b"fLaC") {
        check_feature()?;
    }
    if [b"OggS", b"fLaC", b"FORM"].iter().any(|signature| file.starts_with(*signature)) {
        foreign::SOUNDS.check(&file[..file.len().min(64)], None)?;
        return read_links(open(file).map_err(explain)?);
    }
    // MP3 has no signature, and other formats hold bytes that pass for it.
    if !is_mpeg {
        foreign::SOUNDS.check(file, path)?;
    }
    read_links(open(file).map_err(|_| UNKNOWN)?)
}

/// What follows the ID3v2 tags in front of a file. The picture in one can pass for MP3.
fn without_tags(mut file: &[u8]) -> &[u8] {
    while let [b'I', b'D', b'3', _, _, _, a, b, c, d, rest @ ..] = file {
        let length = [a, b, c, d].iter().fold(0, |sum, &&it| sum << 7 | usize::from(it & 0x7f));
        file = rest.get(length..).unwrap_or_default();
    }
    file
}

fn open<'a>(file: impl Read + Send + Sync + 'a) -> Result<Box<dyn FormatReader + 'a>, ReadError> {
    // From a source that can seek, it would guess an MP3 file's length and cut the sound to that.
    let source = MediaSourceStream::new(Box::new(ReadOnlySource::new(file)), Default::default());
    let probe = symphonia::default::get_probe();
    probe.probe(&Hint::new(), source, Default::default(), Default::default())
}

fn explain(error: ReadError) -> Error {
    match error {
        ReadError::IoError(cause) if cause.kind() == ErrorKind::UnexpectedEof => "cut short".into(),
        ReadError::Unsupported(cause) => foreign::SOUNDS.refusal(&format!("its kind ({cause})")),
        ReadError::DecodeError(cause) => format!("damaged sound data ({cause})").into(),
        other => format!("damaged sound data ({other})").into(),
    }
}

/// An Ogg file can be a chain of sounds. Any other file is one link.
fn read_links(mut reader: Box<dyn FormatReader + '_>) -> Result<Contents> {
    let mut contents = Contents::default();
    loop {
        match contents.read_link(&mut *reader)? {
            None => return Ok(contents),
            Some(ReadError::ResetRequired) => {}
            Some(cause) if contents.packets.length() == 0 => return Err(explain(cause)),
            Some(_) => return Ok(Contents { is_cut_short: true, ..contents }),
        }
    }
}

impl Contents {
    /// Adds packets until the file ends, or until the error that is returned.
    fn read_link(&mut self, reader: &mut dyn FormatReader) -> Result<Option<ReadError>> {
        let track = reader.first_track(TrackType::Audio).ok_or("it holds no sound")?;
        let track_id = track.id;
        let codec = track.codec_params.as_ref().and_then(|it| it.audio()).ok_or(UNKNOWN)?.clone();
        let checked = check(&codec)?;
        let rate = codec.sample_rate.unwrap_or(0);
        if self.packets.length() > 0 && rate != self.rate {
            return Err(Error::new(
                "sounds of different rates are chained in it; save them as one",
            ));
        }
        self.rate = rate;
        self.packets.begin_link(checked);

        let mut padding = 0;
        let end = loop {
            let packet = match reader.next_packet() {
                Ok(Some(packet)) if packet.track_id == track_id => packet,
                Ok(Some(_)) => continue,
                other => break other.err(),
            };
            let length = decoded_length(&packet, &codec);
            let before_start = packet.pts.get().min(0).unsigned_abs();
            let skipped = packet.trim_start.get().max(before_start).min(length);
            padding = match packet.trim_end.get() {
                0 => 0,
                trimmed => padding + trimmed.min(length - skipped),
            };
            self.packets.push(packet.data, skipped, length - skipped);
        };
        self.drop_padding(padding);
        Ok(end)
    }

    fn drop_padding(&mut self, padding: u64) {
        if padding < LONGEST_PADDING {
            self.packets.truncate(self.packets.length() - padding);
        }
    }
}

fn check(codec: &AudioCodecParameters) -> Result<Codec> {
    if codec.codec == CODEC_ID_OPUS {
        return Err(foreign::SOUNDS.refusal("Opus"));
    }
    // A WAV file can hold these.
    if matches!(codec.codec, CODEC_ID_MP2 | CODEC_ID_MP3) {
        check_feature()?;
    }
    check_channels(codec.channels.as_ref().map_or(0, |channels| channels.count()))?;
    let checked = Codec::new(codec.clone());
    checked.start().map_err(explain)?;
    Ok(checked)
}

fn check_feature() -> Result {
    if cfg!(feature = "compressed-sound") {
        return Ok(());
    }
    Err(Error::new("Ogg Vorbis, MP3 and FLAC need Cubelet's Cargo feature `compressed-sound`"))
}

/// Files order and omit surround channels in too many ways to guess a mix for them.
fn check_channels(channels: usize) -> Result {
    match channels {
        1 | 2 => Ok(()),
        _ => Err(Error::new(format_args!("{channels} channels; save it as mono or stereo"))),
    }
}

/// The samples that a packet gives before any are trimmed.
fn decoded_length(packet: &Packet, codec: &AudioCodecParameters) -> u64 {
    match codec.codec {
        // symphonia counts the trimmed samples in the duration of these, and of no others.
        CODEC_ID_MP3 if codec.sample_rate < Some(32_000) => 576,
        CODEC_ID_MP2 | CODEC_ID_MP3 => 1152,
        _ => packet.trim_start.get() + packet.dur.get() + packet.trim_end.get(),
    }
}
