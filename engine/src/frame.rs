//! A finished picture.

use std::fmt;

use crate::error::{Error, Result};
use crate::limits;

/// A pixel's normal is kept as three numbers of this many bits, in which the middle one is zero.
pub(crate) const NORMAL_BITS: u32 = 10;

/// A picture of `0x00RRGGBB` sRGB pixels, top row first.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Frame {
    width: u32,
    height: u32,
    pixels: Vec<u32>,
}

impl Frame {
    /// A picture of these `0x00RRGGBB` pixels, row by row. Fails if they do not fill it exactly.
    pub fn new(width: u32, height: u32, pixels: impl Into<Vec<u32>>) -> Result<Self> {
        Self::check_size(width, height)?;
        let (mut pixels, needed) = (pixels.into(), width as usize * height as usize);
        if pixels.len() != needed {
            let given = pixels.len();
            return Err(
                format!("a {width}x{height} frame needs {needed} pixels, not {given}").into()
            );
        }
        pixels.iter_mut().for_each(|pixel| *pixel &= 0xff_ffff);
        Ok(Self { width, height, pixels })
    }

    /// Pixels across.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// Pixels down.
    pub fn height(&self) -> u32 {
        self.height
    }

    /// Every pixel, row by row.
    pub fn pixels(&self) -> &[u32] {
        &self.pixels
    }

    /// One pixel, counted from the top left corner.
    ///
    /// # Panics
    /// If it is outside the picture.
    pub fn pixel(&self, x: u32, y: u32) -> u32 {
        assert!(self.width > 0, "nothing has been drawn yet: call `step` or `draw` first");
        assert!(x < self.width && y < self.height, "({x}, {y}) is outside {self:?}");
        self.pixels[y as usize * self.width as usize + x as usize]
    }

    /// Refuses a size that is empty or past the limit.
    pub(crate) fn check_size(width: u32, height: u32) -> Result {
        if width == 0 || height == 0 {
            return Err(Error::new(format_args!("a frame cannot be {width}x{height}")));
        }
        limits::check("pixels along a frame", width.max(height).into(), limits::FRAME_SIDE)
    }

    /// Changes the size, which must have been checked, and lends the pixels out to be drawn.
    pub(crate) fn resize(&mut self, width: u32, height: u32) -> &mut [u32] {
        (self.width, self.height) = (width, height);
        self.pixels.resize(width as usize * height as usize, 0);
        &mut self.pixels
    }
}

impl fmt::Debug for Frame {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Frame({}x{})", self.width, self.height)
    }
}
