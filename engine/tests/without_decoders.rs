//! A file that needs a decoder which was left out names its feature.
//!
//! It runs with `cargo test -p cubelet --no-default-features --test without_decoders`.

#![cfg(not(any(feature = "compressed-sound", feature = "draco", feature = "webp")))]

use cubelet::prelude::*;

#[track_caller]
fn assert_needs<T>(outcome: Result<T>, feature: &str) {
    let error = outcome.err().expect("it cannot be read").to_string();
    assert!(error.ends_with(&format!("Cargo feature `{feature}`")), "{error}");
}

#[test]
fn compressed_sound_names_its_feature_and_wav_still_loads() {
    let load = |name| Sound::load(format!("../tests/fixtures/sounds/{name}"));
    for name in ["chord.ogg", "chord.mp3", "chord.flac"] {
        assert_needs(load(name), "compressed-sound");
    }
    for name in ["chord-ima.wav", "chord-ulaw.wav", "chord.aiff"] {
        assert!(load(name).is_ok(), "{name}");
    }
}

#[test]
fn webp_names_its_feature() {
    assert_needs(
        Texture::decode(b"RIFF\x14\0\0\0WEBPVP8L\x08\0\0\0\x2f\0\0\0\x10\x88\x88\x08"),
        "webp",
    );
}

#[test]
fn draco_names_its_feature() {
    let model = r#"{
        "asset": {"version": "2.0"},
        "extensionsRequired": ["KHR_draco_mesh_compression"],
        "nodes": [{"mesh": 0}],
        "accessors": [{"componentType": 5126, "count": 3, "type": "VEC3"}],
        "meshes": [{"primitives": [{
            "attributes": {"POSITION": 0},
            "extensions": {"KHR_draco_mesh_compression": {"bufferView": 0, "attributes": {"POSITION": 0}}}
        }]}]
    }"#;
    assert_needs(Model::decode(model.as_bytes()), "draco");
}
