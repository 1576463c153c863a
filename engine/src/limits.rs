//! The largest input that the engine takes. Anything past a limit is refused by name, or is left
//! out with one warning.

use std::fmt::Display;

use crate::error::{Error, Result};

/// Pixels along either side of a frame.
pub const FRAME_SIDE: u64 = 16_384;
/// Texels along either side of a texture.
pub const TEXTURE_SIDE: u64 = 16_384;
/// Lights in view that cast shadows. Suns come first, and then the point and spot lights that add most to
/// the picture.
pub const SHADOWED_LIGHTS: u64 = 32;
/// Bytes of shadow maps that are kept for later frames. One view that needs more gets more.
pub const SHADOW_CACHE_BYTES: u64 = 128 << 20;
/// Samples in a view with bloom or ambient occlusion: 3840x2160 with four a pixel. A larger view gets neither.
pub const BLOOM_SAMPLES: u64 = 1 << 25;
/// Cameras that draw one frame, to textures and to viewports each. Those with higher entity ids draw nothing.
pub const CAMERAS: u64 = 64;
/// Live particles of one emitter. It makes no more until some have died.
pub const PARTICLES: u64 = 1_000_000;
/// Sizes, and colours, that a particle passes through in its life. Later ones are left out.
pub const PARTICLE_KEYS: u64 = 8;
/// Columns, and rows, of a sprite sheet. A larger number counts as this.
pub const SHEET_SIDE: u64 = 256;
/// Operations that one shader records, counting each component of a vector.
pub const SHADER_OPERATIONS: u64 = 4096;
/// Times that one shader samples a texture.
pub const SHADER_SAMPLES: u64 = 64;
/// Pixels to the em of text on the HUD. Larger text is drawn at this size.
pub const TEXT_SIZE: u64 = 1024;
/// Pixels that the outline of a text is wide. A wider one is drawn at this width.
pub const TEXT_OUTLINE: u64 = 32;
/// Scene files inside one another.
pub const SCENE_DEPTH: u64 = 64;
/// Tiles of a navigation mesh that one search looks at, each about 21 times as wide as the walker's radius.
/// It finds no way that needs more.
pub const PATH_TILES: u64 = 4096;
/// Entities that one scene or model file may spawn, its models' parts included; and bones in
/// all the skinned parts of one model.
pub const ENTITIES: u64 = 16_000_000;
/// Vertices in one mesh or OBJ file, and sparse elements in one glTF file.
pub const VERTICES: u64 = 50_000_000;
/// Triangles in one mesh, and in all the meshes of one model.
pub const TRIANGLES: u64 = 50_000_000;
/// Corners of one concave face in an OBJ file.
pub const CONCAVE_CORNERS: u64 = 10_000;
/// Keyframes in all the animations of one model.
pub const KEYFRAMES: u64 = 50_000_000;
/// Parents above one entity in a file.
pub const HIERARCHY_DEPTH: u64 = 1_000_000;
/// Bytes in one file, in all of a model's buffers and libraries, and in all its decoded textures.
pub const FILE_BYTES: u64 = 2 << 30;
/// Bytes that the meshes, keyframes and entities of any glTF file may take, however small it is.
pub const MODEL_BYTES: u64 = 512 << 20;
/// Bytes that they may take besides, for each byte of the file and its buffers.
pub const MODEL_EXPANSION: u64 = 256;
/// Bytes in a bindings file.
pub const BINDINGS_BYTES: u64 = 1 << 20;
/// Colliders of about its own size or larger that one collider may move in among. In a greater crowd it
/// begins only a few overlaps.
pub const COLLIDER_NEIGHBOURS: u64 = 1024;
/// When thousands of colliders move at once, [`COLLIDER_NEIGHBOURS`] gives way to their share of this many
/// pairs, though to no fewer than 64 each.
pub const COLLIDER_PAIRS: u64 = 5_000_000;
/// Samples in one sound, counting left and right as one: nearly three hours at 48 kHz.
pub const SOUND_SAMPLES: u64 = 500_000_000;
/// Samples in a second of a sound.
pub const SAMPLE_RATE: u64 = 768_000;
/// Voices that are heard at once. If more are playing, the quietest are left out.
pub const VOICES: u64 = 256;
/// Threads that draw a frame.
pub const THREADS: u64 = 256;
/// Frames, systems, jobs and the like in a trace. A longer run keeps its latest frames.
pub const TRACE_SPANS: u64 = 1_000_000;

/// Refuses a `count` of `what` that is past `limit`.
pub(crate) fn check(what: &str, count: u64, limit: u64) -> Result<()> {
    if count > limit {
        return Err(Error::new(format_args!("{count} {what}; the limit is {limit}")));
    }
    Ok(())
}

/// Refuses `what` if the system will not lend `bytes` of memory for it. An allocation that fails
/// later would end the whole program. The memory is never touched, so asking is quick.
pub(crate) fn check_memory(what: impl Display, bytes: u64) -> Result<()> {
    /// Whoever lacks this little cannot draw a frame either.
    const ALWAYS_THERE: u64 = 16 << 20;
    let mut trial = Vec::<u8>::new();
    let is_lent = bytes < ALWAYS_THERE
        || usize::try_from(bytes).is_ok_and(|bytes| trial.try_reserve_exact(bytes).is_ok());
    // The compiler may otherwise drop an allocation that nothing uses, and assume that it succeeds.
    std::hint::black_box(trial);
    match is_lent {
        true => Ok(()),
        false => {
            Err(format!("not enough memory for {what}: it needs {} MB", bytes / 1_000_000).into())
        }
    }
}
