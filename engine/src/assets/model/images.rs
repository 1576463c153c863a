//! The images of a model, decoded side by side on all cores.

use std::borrow::Cow;
use std::collections::HashMap;
use std::path::PathBuf;

use super::sources::Sources;
use crate::assets::file;
use crate::assets::image::EncodedImage;
use crate::assets::table::{self, Fingerprint};
use crate::error::{Error, Result};
use crate::texture::Texture;

/// Where the bytes of an image are.
pub(super) enum ImageSource<'a> {
    File(PathBuf),
    /// In the model itself, with what to call it in a warning.
    Embedded(Cow<'a, [u8]>, String),
}

/// One image on its way from bytes to a texture.
struct Job<'a> {
    image: Result<EncodedImage<'a>>,
    name: String,
    path: Option<PathBuf>,
    texture: Option<Result<Texture>>,
}

/// A texture for each image, in order. One that cannot be read is `None`, with a warning.
///
/// All the headers are read first, so that images past the limits cost neither time nor memory.
pub(super) fn load<'a>(
    images: impl IntoIterator<Item = ImageSource<'a>>,
    sources: &mut Sources,
) -> Vec<Option<Texture>> {
    let (mut jobs, mut job_of_file) = (Vec::new(), HashMap::new());
    let order = Vec::from_iter(images.into_iter().map(|source| {
        let job = match &source {
            ImageSource::File(path) => *job_of_file.entry(path.clone()).or_insert(jobs.len()),
            ImageSource::Embedded(..) => jobs.len(),
        };
        if job == jobs.len() {
            jobs.push(Job::new(source, sources));
        }
        job
    }));
    sources.in_parallel(&mut jobs, Job::decode);
    let textures = Vec::from_iter(jobs.into_iter().map(|job| job.finish(sources)));
    order.into_iter().map(|job| textures[job].clone()).collect()
}

impl<'a> Job<'a> {
    fn new(source: ImageSource<'a>, sources: &mut Sources) -> Self {
        let (bytes, name, path) = match source {
            ImageSource::File(path) => {
                (sources.read(&path).map(Cow::from), path.display().to_string(), Some(path))
            }
            ImageSource::Embedded(bytes, name) => (Ok(bytes), name, None),
        };
        let image = bytes.and_then(|bytes| {
            let at_name = |error: Error| error.at(&name);
            let image = EncodedImage::new(bytes, path.as_deref()).map_err(at_name)?;
            sources.make_room_for_texture(image.texels()).map_err(at_name)?;
            Ok(image)
        });
        Self { image, name, path, texture: None }
    }

    fn decode(&mut self) {
        self.texture = Some(match &self.image {
            Ok(image) => {
                image.to_texels().map(Texture::sharing).map_err(|error| error.at(&self.name))
            }
            Err(error) => Err(error.clone()),
        });
    }

    fn finish(self, sources: &mut Sources) -> Option<Texture> {
        let texture = self.texture?.map_err(|error| sources.warn(error)).ok()?;
        if let Some(flaw) = self.image.ok()?.flaw() {
            sources.warn(flaw.at(self.name));
        }
        Some(match self.path.and_then(|path| file::source().absolute(&path).ok()) {
            Some(path) => texture.with_source(path),
            None => texture,
        })
    }
}

/// A new texture, made texel by texel from others that are stretched to the size of the largest.
/// One that is absent is white.
pub(super) fn combine<const N: usize>(
    inputs: [Option<&Texture>; N],
    sources: &mut Sources,
    texel: impl Fn([[u8; 4]; N]) -> [u8; 4] + Sync,
) -> Result<Texture> {
    let largest = |side: fn(&Texture) -> u32| inputs.into_iter().flatten().map(side).max();
    let width = largest(Texture::width).unwrap_or(1);
    let height = largest(Texture::height).unwrap_or(1);
    generate((width, height), sources, |x, y| {
        let at = |it: &Texture| it.texel(x * it.width() / width, y * it.height() / height);
        texel(inputs.map(|input| input.map_or([u8::MAX; 4], at)))
    })
}

/// A new texture of this size, from a function of each texel's column and row.
pub(super) fn generate(
    (width, height): (u32, u32),
    sources: &mut Sources,
    texel: impl Fn(u32, u32) -> [u8; 4] + Sync,
) -> Result<Texture> {
    sources.make_room_for_texture(u64::from(width) * u64::from(height))?;
    let mut rgba = vec![[0; 4]; width as usize * height as usize];
    let mut rows = Vec::from_iter(rgba.chunks_mut(width as usize).zip(0..));
    sources.in_parallel(&mut rows, |(row, y)| {
        row.iter_mut().zip(0..).for_each(|(made, x)| *made = texel(x, *y));
    });
    let rgba = rgba.as_flattened();
    let texels = table::get_or_load(Fingerprint::of((width, rgba)), || {
        Ok(Texture::new(width, height, rgba)?.current().into_owned())
    });
    texels.map(Texture::sharing)
}
