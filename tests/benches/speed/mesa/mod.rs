//! The same scenes drawn by llvmpipe, Mesa's CPU renderer, on terms that favour it.
//!
//! Only its draw calls are timed. It uses every core and the cheapest shader that gives the right
//! picture, does no sRGB work, and counts with the better of instanced and merged buffers.

mod batch;
mod gl;

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::time::Instant;

use cubelet::glam::Mat4;
use cubelet::prelude::*;
use cubelet::{Error, Result};

use batch::{Batch, Style};
pub use gl::Gl;
use gl::{Class, Object};

use crate::scene::{AMBIENT, FRAME_TIME, Kind, Orbit, SUN_DIRECTION, SUN_INTENSITY, Scene};
use crate::timing::{RUNS, mean, milliseconds, timed_frames};

/// Merging more vertices than this would take gigabytes.
const MOST_MERGED_VERTICES: usize = 30_000_000;

/// llvmpipe's milliseconds a frame, over the frames that are timed in a run of this length.
pub fn time(gl: &Gl, scene: &Scene, frames: u32) -> Result<f64> {
    let vertices = scene.props.iter().map(|prop| scene.kinds[prop.kind].mesh.positions().len());
    let merged = (vertices.sum::<usize>() <= MOST_MERGED_VERTICES).then_some(Style::Merged);
    let mut best = f64::INFINITY;
    for style in [Style::Instanced].into_iter().chain(merged) {
        let peer = Peer::new(gl, scene, style, gl::RGBA8)?;
        let times = timed_frames(frames).map(|frame| peer.draw(frame, RUNS));
        best = best.min(mean(times.into_iter().collect::<Result<Vec<_>>>()?));
    }
    Ok(best)
}

/// llvmpipe's picture of one frame, this time with the sRGB work: `0x00RRGGBB`, top row first.
pub fn picture(gl: &Gl, scene: &Scene, frame: u32) -> Result<Vec<u32>> {
    let peer = Peer::new(gl, scene, Style::Instanced, gl::SRGB8_ALPHA8)?;
    peer.draw(frame, 1)?;
    Ok(gl.pixels(scene.size))
}

/// A scene's framebuffer, textures and shaders.
struct Peer<'a> {
    gl: &'a Gl,
    scene: &'a Scene,
    style: Style,
    /// One for each kind.
    programs: Vec<u32>,
    textures: Vec<Object<'a>>,
    _target: [Object<'a>; 3],
}

impl<'a> Peer<'a> {
    fn new(gl: &'a Gl, scene: &'a Scene, style: Style, format: u32) -> Result<Self> {
        let (calls, (width, height)) = (&gl.calls, scene.size);
        let framebuffer = gl.create(Class::Framebuffer);
        (calls.bind_framebuffer)(gl::FRAMEBUFFER, framebuffer.id);
        (calls.viewport)(0, 0, width, height);
        let attach = |slot, format| {
            let storage = gl.create(Class::Renderbuffer);
            (calls.bind_renderbuffer)(gl::RENDERBUFFER, storage.id);
            (calls.renderbuffer_storage)(gl::RENDERBUFFER, format, width, height);
            (calls.framebuffer_renderbuffer)(gl::FRAMEBUFFER, slot, gl::RENDERBUFFER, storage.id);
            storage
        };
        let color = attach(gl::COLOR_ATTACHMENT0, format);
        let depth = attach(gl::DEPTH_ATTACHMENT, gl::DEPTH_COMPONENT32F);
        let textures =
            scene.pictures.iter().map(|it| gl.texture(format, it.side, &it.rgba)).collect();

        let (mut compiled, mut programs) = (HashMap::new(), Vec::new());
        for kind in &scene.kinds {
            programs.push(match compiled.entry(shader_head(kind, style)) {
                Entry::Occupied(known) => *known.get(),
                Entry::Vacant(new) => {
                    let vertex = new.key().clone() + include_str!("shader.vert");
                    let fragment = new.key().clone() + include_str!("shader.frag");
                    *new.insert(gl.program(&vertex, &fragment)?)
                }
            });
        }
        Ok(Self { gl, scene, style, programs, textures, _target: [framebuffer, color, depth] })
    }

    /// Draws one frame `repeats` times, and returns the best time in milliseconds.
    fn draw(&self, frame: u32, repeats: usize) -> Result<f64> {
        let (gl, scene, seconds) = (self.gl, self.scene, frame as f32 * FRAME_TIME);
        let projection =
            Orbit::camera().projection_matrix(scene.size.0 as f32 / scene.size.1 as f32);
        // Drawn upside down, the top row comes first in memory, as in the engine's frames.
        let clip = Mat4::from_scale(vec3(1.0, -1.0, 1.0)) * projection * scene.orbit.view(seconds);
        (gl.calls.front_face)(gl::CLOCKWISE);
        for &program in &self.programs {
            gl.set(program, c"clip_rows", &clip.transpose().to_cols_array_2d());
        }
        let batches = batch::prepare(gl, scene, self.style, clip, seconds);
        let best = (0..repeats).map(|_| self.submit(&batches)).fold(f64::INFINITY, f64::min);
        match (gl.calls.get_error)() {
            0 => Ok(best),
            code => Err(Error::new(format_args!("OpenGL error {code:#x}"))),
        }
    }

    fn submit(&self, batches: &[Batch<'_>]) -> f64 {
        let (calls, Color { r, g, b, a }) = (&self.gl.calls, self.scene.background);
        (calls.finish)();
        let start = Instant::now();
        (calls.clear_color)(r, g, b, a);
        (calls.clear)(gl::COLOR_AND_DEPTH_BITS);
        for batch in batches {
            let kind = &self.scene.kinds[batch.kind];
            let Color { r, g, b, a } = kind.color;
            self.gl.set(self.programs[batch.kind], c"material_color", &[[r, g, b, a]]);
            if let Some(picture) = kind.picture {
                (calls.bind_texture)(gl::TEXTURE_2D, self.textures[picture].id);
            }
            (if kind.double_sided { calls.disable } else { calls.enable })(gl::CULL_FACE);
            (calls.bind_vertex_array)(batch.vertex_array.id);
            self.gl.draw(batch.indices, batch.instances);
        }
        (calls.finish)();
        milliseconds(start.elapsed())
    }
}

/// What both shaders start with. The switches are constants, so what they turn off costs nothing.
fn shader_head(kind: &Kind, style: Style) -> String {
    let (normals, Kind { picture, double_sided, .. }) = (kind.mesh.normals(), kind);
    let is_flat = |triangle: &[u32; 3]| {
        triangle.iter().all(|&corner| normals[corner as usize] == normals[triangle[0] as usize])
    };
    let lit_by_vertex = !double_sided && kind.mesh.triangles().iter().all(is_flat);
    let (merged, textured) = (style == Style::Merged, picture.is_some());
    let Vec3 { x, y, z } = -SUN_DIRECTION.normalize() * SUN_INTENSITY;
    format!(
        "#version 330 core
        const bool MERGED = {merged}, TEXTURED = {textured}, DOUBLE_SIDED = {double_sided};
        const bool LIT_BY_VERTEX = {lit_by_vertex};
        float light(vec3 normal) {{ return {AMBIENT} + max(0.0, dot(normal, vec3({x}, {y}, {z}))); }}
        "
    )
}
