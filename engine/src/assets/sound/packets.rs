//! A sound that is still compressed, and its decoding from any position.
//!
//! A packet's samples depend only on it and a few packets before. So with a list of where each one
//! starts, a voice can begin anywhere.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use symphonia::core::packet::PacketRef;
use symphonia::core::units::{Duration, Timestamp};

use super::codec::{Codec, CodecState};
use crate::audio::{Decoder, Sample, Stream, quantize};

/// The samples before the newest packet that a decoder keeps, since a resampler reads them again.
const HISTORY: usize = 2048;

#[derive(Default)]
pub(super) struct Packets {
    links: Vec<Link>,
    packets: Vec<Packet>,
}

/// Packets that one decoder reads.
struct Link {
    codec: Codec,
    first_packet: usize,
}

struct Packet {
    bytes: Box<[u8]>,
    decoded_length: Duration,
    /// How many of its first samples are the encoder's delay.
    skipped: usize,
    /// The numbers that the following ones have in the sound.
    samples: Range<u64>,
}

impl Packets {
    /// In samples.
    pub fn length(&self) -> u64 {
        self.packets.last().map_or(0, |packet| packet.samples.end)
    }

    pub fn begin_link(&mut self, codec: Codec) {
        self.links.push(Link { codec, first_packet: self.packets.len() });
    }

    pub fn push(&mut self, bytes: Box<[u8]>, skipped: u64, kept: u64) {
        let samples = self.length()..self.length() + kept;
        let decoded_length = Duration::new(skipped + kept);
        self.packets.push(Packet { bytes, decoded_length, skipped: skipped as usize, samples });
    }

    pub fn truncate(&mut self, length: u64) {
        for packet in self.packets.iter_mut().rev().take_while(|it| it.samples.end > length) {
            packet.samples = packet.samples.start.min(length)..length;
        }
    }
}

impl Stream for Packets {
    fn decoder(self: Arc<Self>) -> Box<dyn Decoder> {
        Box::new(PacketDecoder {
            sound: self,
            codec: None,
            link: 0,
            next_packet: 0,
            first_sample: 0,
            samples: Vec::new(),
            levels: Vec::new(),
        })
    }
}

struct PacketDecoder {
    sound: Arc<Packets>,
    /// For the link of this number.
    codec: Option<CodecState>,
    link: usize,
    next_packet: usize,
    /// The number of the first of `samples`, which end where the next packet starts.
    first_sample: usize,
    samples: Vec<Sample>,
    /// Scratch space for one packet's levels, interleaved.
    levels: Vec<f32>,
}

impl Decoder for PacketDecoder {
    fn samples_from(&mut self, first: usize) -> &[Sample] {
        if !(self.first_sample..self.first_sample + self.samples.len()).contains(&first) {
            let index = self.sound.packets.partition_point(|it| it.samples.end <= first as u64);
            self.approach(index);
            let forgotten = self.samples.len().saturating_sub(HISTORY);
            self.samples.drain(..forgotten);
            self.first_sample += forgotten;
            self.decode_next();
        }
        &self.samples[first - self.first_sample..]
    }
}

impl PacketDecoder {
    /// Makes this packet the next, having decoded all that it depends on.
    fn approach(&mut self, index: usize) {
        let link = self.sound.links.partition_point(|it| it.first_packet <= index) - 1;
        let Link { codec, first_packet } = &self.sound.links[link];
        if self.codec.is_none() || link != self.link {
            self.codec = codec.start().ok();
            self.link = link;
        }
        if index != self.next_packet {
            self.codec.iter_mut().for_each(|codec| codec.reset());
            self.next_packet = index.saturating_sub(codec.reach()).max(*first_packet);
            while self.next_packet < index {
                self.decode_next();
            }
            self.samples.clear();
            self.first_sample = self.sound.packets[index].samples.start as usize;
        }
    }

    /// A packet that cannot be decoded is silence.
    fn decode_next(&mut self) {
        let packet = &self.sound.packets[self.next_packet];
        self.next_packet += 1;
        let end = self.samples.len() + (packet.samples.end - packet.samples.start) as usize;
        let decode = AssertUnwindSafe(|| {
            let packet = PacketRef::new(0, Timestamp::ZERO, packet.decoded_length, &packet.bytes);
            self.codec.as_mut()?.decode(&packet, &mut self.levels)
        });
        if let Ok(Some(channels @ 1..)) = catch_unwind(decode) {
            // A mono sound plays on both sides.
            let levels = self.levels.chunks_exact(channels).skip(packet.skipped);
            self.samples.extend(levels.map(|it| [quantize(it[0]), quantize(it[channels - 1])]));
        }
        self.samples.resize(end, [0; 2]);
    }
}
