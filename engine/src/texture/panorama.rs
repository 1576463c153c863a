//! A picture of everything around a point, in the equirectangular projection.

use std::fmt;
use std::sync::Arc;

use super::Texture;
use crate::error::{Error, Result};
use crate::loaded::Loaded;

/// The surroundings of a scene, as its background and as light. Clones share their pixels.
///
/// The picture is equirectangular, and its top row is straight up.
///
/// ```
/// # use cubelet::{Panorama, prelude::*};
/// let sky = [0.6, 0.8, 1.4];
/// let ground = [0.2, 0.15, 0.1];
/// let mut app = App::new();
/// app.environment.panorama = Some(Panorama::new(1, 2, [sky, ground])?.with_intensity(0.8));
/// # Ok::<(), cubelet::Error>(())
/// ```
#[derive(Clone)]
pub struct Panorama {
    pub(crate) image: Loaded<LinearImage>,
    intensity: f32,
}

#[derive(PartialEq)]
pub(crate) struct LinearImage {
    width: u32,
    height: u32,
    pixels: Vec<[f32; 3]>,
}

impl Panorama {
    /// A panorama from red, green and blue in linear light, top row first. Values may pass 1.
    pub fn new(width: u32, height: u32, pixels: impl Into<Vec<[f32; 3]>>) -> Result<Self> {
        Texture::check_size(width, height)?;
        let pixels = pixels.into();
        let needed = width as usize * height as usize;
        let given = pixels.len();
        if given != needed {
            return Err(Error::new(format_args!(
                "a {width}x{height} panorama needs {needed} pixels, not {given}"
            )));
        }
        let is_light = |value: &f32| (0.0..f32::INFINITY).contains(value);
        if let Some(index) = pixels.iter().position(|pixel| !pixel.iter().all(is_light)) {
            return Err(Error::new(format_args!("pixel {index} is negative or not finite")));
        }
        Ok(Self::showing(Loaded::in_memory(LinearImage { width, height, pixels })))
    }

    /// Sets what the pixels are multiplied by. The default is 1.
    #[must_use]
    pub fn with_intensity(self, intensity: f32) -> Self {
        Self { intensity, ..self }
    }

    /// What the pixels are multiplied by.
    pub fn intensity(&self) -> f32 {
        self.intensity
    }

    /// Pixels around the horizon.
    pub fn width(&self) -> u32 {
        self.image.width
    }

    /// Pixels from straight up to straight down.
    pub fn height(&self) -> u32 {
        self.image.height
    }

    /// Linear red, green and blue, top row first, before the intensity.
    pub fn pixels(&self) -> &[[f32; 3]] {
        &self.image.pixels
    }

    pub(crate) fn showing(image: Loaded<LinearImage>) -> Self {
        Self { image, intensity: 1.0 }
    }

    /// The same for all panoramas that share their pixels, and for no other that is alive.
    pub(crate) fn identity(&self) -> usize {
        Arc::as_ptr(self.image.data()).addr()
    }
}

/// Two panoramas are equal if their pixels and intensities are.
impl PartialEq for Panorama {
    fn eq(&self, other: &Self) -> bool {
        self.intensity == other.intensity
            && (self.identity() == other.identity() || *self.image == *other.image)
    }
}

impl fmt::Debug for Panorama {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Panorama({}x{}, {})", self.width(), self.height(), self.intensity)
    }
}
