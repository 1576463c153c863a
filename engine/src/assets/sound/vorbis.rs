//! Vorbis packets, which lewton decodes.
//!
//! symphonia's decoder builds 1.5 to 2 MB of Huffman tables for each voice. lewton's take 0.2 to 0.4 MB, and
//! all voices of a sound share them.

use std::sync::{Arc, Mutex, PoisonError, Weak};

use lewton::audio::{PreviousWindowRight, read_audio_packet_generic};
use lewton::header::{IdentHeader, SetupHeader, read_header_ident, read_header_setup};
use lewton::samples::InterleavedSamples;
use symphonia::core::codecs::audio::AudioCodecParameters;
use symphonia::core::codecs::audio::well_known::CODEC_ID_VORBIS;
use symphonia::core::errors::{Error, Result};

use super::codebooks;

/// The length of a Vorbis identification header. symphonia gives the setup header right after it.
const IDENTIFICATION_BYTES: usize = 30;

/// A sound's tables. They live for as long as a voice is using them.
#[derive(Default)]
pub(super) struct SharedTables(Mutex<Weak<Tables>>);

struct Tables {
    identification: IdentHeader,
    setup: SetupHeader,
}

/// What one voice keeps from packet to packet.
pub(super) struct Decoder {
    tables: Arc<Tables>,
    overlap: PreviousWindowRight,
}

impl SharedTables {
    /// `None` if the sound has another codec.
    pub fn start(&self, parameters: &AudioCodecParameters) -> Result<Option<Decoder>> {
        if parameters.codec != CODEC_ID_VORBIS {
            return Ok(None);
        }
        let mut shared = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let tables = shared.upgrade().or_else(|| Tables::read(parameters).map(Arc::new));
        let tables = tables.ok_or(Error::DecodeError("the Vorbis headers"))?;
        *shared = Arc::downgrade(&tables);
        Ok(Some(Decoder { tables, overlap: PreviousWindowRight::new() }))
    }
}

impl Tables {
    fn read(parameters: &AudioCodecParameters) -> Option<Self> {
        let headers = parameters.extra_data.as_deref()?;
        let (identification, setup) = headers.split_at_checked(IDENTIFICATION_BYTES)?;
        if !codebooks::are_plausible(setup) {
            return None;
        }
        let identification = read_header_ident(identification).ok()?;
        let block_sizes = (identification.blocksize_0, identification.blocksize_1);
        let setup = read_header_setup(setup, identification.audio_channels, block_sizes).ok()?;
        Some(Self { identification, setup })
    }
}

impl Decoder {
    pub fn reset(&mut self) {
        self.overlap = PreviousWindowRight::new();
    }

    /// Replaces `levels` with the packet's, interleaved, and returns the number of channels.
    pub fn decode(&mut self, packet: &[u8], levels: &mut Vec<f32>) -> Option<usize> {
        let Tables { identification, setup } = &*self.tables;
        let decoded: InterleavedSamples<f32> =
            read_audio_packet_generic(identification, setup, packet, &mut self.overlap).ok()?;
        *levels = decoded.samples;
        Some(decoded.channel_count)
    }
}
