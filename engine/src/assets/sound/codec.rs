//! From one packet to its samples. Vorbis is lewton's, and every other codec symphonia's.

use symphonia::core::codecs::audio::well_known::{CODEC_ID_MP2, CODEC_ID_MP3};
use symphonia::core::codecs::audio::{AudioCodecParameters, AudioDecoder, AudioDecoderOptions};
use symphonia::core::errors::Result;
use symphonia::core::packet::PacketRef;

#[cfg(feature = "compressed-sound")]
use super::vorbis;

/// How some packets are compressed.
pub(super) struct Codec {
    parameters: AudioCodecParameters,
    #[cfg(feature = "compressed-sound")]
    vorbis_tables: vorbis::SharedTables,
}

/// What one voice keeps from packet to packet.
pub(super) enum CodecState {
    Symphonia(Box<dyn AudioDecoder>),
    #[cfg(feature = "compressed-sound")]
    Vorbis(vorbis::Decoder),
}

impl Codec {
    pub fn new(parameters: AudioCodecParameters) -> Self {
        Self {
            parameters,
            #[cfg(feature = "compressed-sound")]
            vorbis_tables: Default::default(),
        }
    }

    /// How many earlier packets a packet can depend on. MP3 borrows bytes from many.
    pub fn reach(&self) -> usize {
        if matches!(self.parameters.codec, CODEC_ID_MP2 | CODEC_ID_MP3) { 32 } else { 1 }
    }

    pub fn start(&self) -> Result<CodecState> {
        #[cfg(feature = "compressed-sound")]
        if let Some(decoder) = self.vorbis_tables.start(&self.parameters)? {
            return Ok(CodecState::Vorbis(decoder));
        }
        let untrimmed = AudioDecoderOptions::default().gapless(false);
        let codecs = symphonia::default::get_codecs();
        codecs.make_audio_decoder(&self.parameters, &untrimmed).map(CodecState::Symphonia)
    }
}

impl CodecState {
    /// Forgets the packets so far, before a jump.
    pub fn reset(&mut self) {
        match self {
            Self::Symphonia(decoder) => decoder.reset(),
            #[cfg(feature = "compressed-sound")]
            Self::Vorbis(decoder) => decoder.reset(),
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
            #[cfg(feature = "compressed-sound")]
            Self::Vorbis(decoder) => decoder.decode(packet.data, levels),
        }
    }
}
