//! From one packet to its samples.
//!
//! Vorbis is lewton's, and every other codec symphonia's. symphonia's Vorbis decoder builds 1.5 to 2 MB
//! of Huffman tables for each voice. lewton's take 0.2 to 0.4 MB, and all voices of a sound share them.

use std::sync::{Arc, Mutex, PoisonError, Weak};

use lewton::audio::{PreviousWindowRight, read_audio_packet_generic};
use lewton::header::{IdentHeader, SetupHeader, read_header_ident, read_header_setup};
use lewton::samples::InterleavedSamples;
use symphonia::core::codecs::audio::well_known::{CODEC_ID_MP2, CODEC_ID_MP3, CODEC_ID_VORBIS};
use symphonia::core::codecs::audio::{AudioCodecParameters, AudioDecoder, AudioDecoderOptions};
use symphonia::core::errors::{Error, Result};
use symphonia::core::packet::PacketRef;

use super::codebooks;

/// The length of a Vorbis identification header. symphonia gives the setup header right after it.
const IDENTIFICATION_BYTES: usize = 30;

/// How some packets are compressed.
pub(super) struct Codec {
    parameters: AudioCodecParameters,
    /// They live for as long as a voice is using them.
    vorbis_tables: Mutex<Weak<VorbisTables>>,
}

pub(super) struct VorbisTables {
    identification: IdentHeader,
    setup: SetupHeader,
}

/// What one voice keeps from packet to packet.
pub(super) enum CodecState {
    Symphonia(Box<dyn AudioDecoder>),
    Vorbis { tables: Arc<VorbisTables>, overlap: PreviousWindowRight },
}

impl Codec {
    pub fn new(parameters: AudioCodecParameters) -> Self {
        Self { parameters, vorbis_tables: Mutex::default() }
    }

    /// How many earlier packets a packet can depend on. MP3 borrows bytes from many.
    pub fn reach(&self) -> usize {
        if matches!(self.parameters.codec, CODEC_ID_MP2 | CODEC_ID_MP3) { 32 } else { 1 }
    }

    pub fn start(&self) -> Result<CodecState> {
        if self.parameters.codec != CODEC_ID_VORBIS {
            let untrimmed = AudioDecoderOptions::default().gapless(false);
            let codecs = symphonia::default::get_codecs();
            return codecs
                .make_audio_decoder(&self.parameters, &untrimmed)
                .map(CodecState::Symphonia);
        }
        let mut shared = self.vorbis_tables.lock().unwrap_or_else(PoisonError::into_inner);
        let tables =
            shared.upgrade().or_else(|| VorbisTables::read(&self.parameters).map(Arc::new));
        let tables = tables.ok_or(Error::DecodeError("the Vorbis headers"))?;
        *shared = Arc::downgrade(&tables);
        Ok(CodecState::Vorbis { tables, overlap: PreviousWindowRight::new() })
    }
}

impl VorbisTables {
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

impl CodecState {
    /// Forgets the packets so far, before a jump.
    pub fn reset(&mut self) {
        match self {
            Self::Symphonia(decoder) => decoder.reset(),
            Self::Vorbis { overlap, .. } => *overlap = PreviousWindowRight::new(),
        }
    }

    /// Replaces `levels` with the packet's, interleaved, and returns the number of channels.
    pub fn decode(&mut self, packet: &PacketRef<'_>, levels: &mut Vec<f32>) -> Option<usize> {
        match self {
            Self::Symphonia(decoder) => {
                let decoded = decoder.decode_ref(packet).ok()?;
                decoded.copy_to_vec_interleaved(levels);
                Some(decoded.num_planes())
            }
            Self::Vorbis { tables, overlap } => {
                let VorbisTables { identification, setup } = &**tables;
                let decoded: InterleavedSamples<f32> =
                    read_audio_packet_generic(identification, setup, packet.data, overlap).ok()?;
                *levels = decoded.samples;
                Some(decoded.channel_count)
            }
        }
    }
}
