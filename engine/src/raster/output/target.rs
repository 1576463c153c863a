//! The render target, shared out so that any worker can deliver any tile.

use std::mem::take;
use std::sync::{Mutex, PoisonError};

use glam::{IVec2, UVec2};

use crate::raster::grid::{Grid, TILE};
use crate::recycle::recycle;
use crate::simd::{each, prefetch_at};

const ROWS_AHEAD: usize = 6;

/// What a picture can hold for each pixel. Each is one 32-bit word.
#[derive(Clone, Copy, PartialEq)]
pub enum Plane {
    /// `0x00RRGGBB`.
    Color,
    /// The bits of the view depth: infinity where nothing solid was drawn.
    Depth,
    /// One more than the instance's ID, or else 0.
    Id,
    /// The unit normal in the world, as [`NORMAL_BITS`](crate::frame::NORMAL_BITS) has it.
    Normal,
    /// From 0 to 255. A picture that has this plane gets no background.
    Alpha,
    /// How far each point has come since the view's last picture: see [`motion`](super::temporal::motion).
    Motion,
    /// Its depth now and then, and how much was blended over it: see [`trace`](super::temporal::trace).
    Trace,
}

impl Plane {
    pub const ALL: [Self; 7] =
        [Self::Color, Self::Depth, Self::Id, Self::Normal, Self::Alpha, Self::Motion, Self::Trace];
}

/// Where a view is drawn to: a picture, or a rectangle of one. Its size is within the limit.
pub struct Target<'a> {
    pub size: UVec2,
    /// From one row to the next.
    pub stride: usize,
    /// By [`Plane`], from the first pixel to the last. One that is not wanted is empty.
    pub planes: [&'a mut [u32]; Plane::ALL.len()],
}

impl<'a> Target<'a> {
    /// A whole picture of colours alone.
    pub fn new(size: UVec2, pixels: &'a mut [u32]) -> Self {
        Self { size, stride: size.x as usize, planes: Default::default() }
            .with(Plane::Color, pixels)
    }

    pub fn with(mut self, plane: Plane, words: &'a mut [u32]) -> Self {
        self.planes[plane as usize] = words;
        self
    }

    pub fn has(&self, plane: Plane) -> bool {
        !self.planes[plane as usize].is_empty()
    }

    /// Takes the colours out, as a target of their own.
    pub fn take_colors(&mut self) -> Self {
        let colors = take(&mut self.planes[Plane::Color as usize]);
        Self { stride: self.stride, ..Self::new(self.size, colors) }
    }

    /// A rectangle of it, which must not be empty.
    pub fn crop(&mut self, corner: UVec2, size: UVec2) -> Target<'_> {
        let index = |at: UVec2| at.y as usize * self.stride + at.x as usize;
        let words = index(corner)..index(corner + size - 1) + 1;
        let planes = self.planes.each_mut().map(|it| it.get_mut(words.clone()).unwrap_or_default());
        Target { size, stride: self.stride, planes }
    }

    pub fn rows(&mut self, plane: Plane) -> impl Iterator<Item = &mut [u32]> + Send {
        let width = self.size.x as usize;
        self.planes[plane as usize].chunks_mut(self.stride).map(move |row| &mut row[..width])
    }
}

/// The pixels of one tile, in its target.
#[derive(Clone, Copy)]
pub struct PixelRect {
    pub origin: IVec2,
    pub size: IVec2,
}

/// Which planes a target has, by [`Plane`].
pub type Planes = [bool; Plane::ALL.len()];

/// One row of tiles. It is locked only while a finished tile is copied in.
type Band<'a> = [&'a mut [u32]; Plane::ALL.len()];

/// A [`Target`], cut into bands.
#[derive(Default)]
pub struct Output<'a> {
    bands: Vec<Mutex<Band<'a>>>,
    stride: usize,
    /// Of a band, in pixels.
    height: usize,
    has: Planes,
}

impl Output<'_> {
    /// Reuses this one's memory for another target, which is drawn in the tiles of this grid.
    pub fn lend<'a>(self, target: Target<'a>, grid: &Grid) -> Output<'a> {
        let height = (TILE >> grid.pixel_bits()) as usize;
        let mut bands = recycle(self.bands);
        let stride = target.stride;
        let has = Plane::ALL.map(|plane| target.has(plane));
        let mut planes = target.planes.map(|plane| plane.chunks_mut(stride * height));
        for _ in (0..target.size.y).step_by(height) {
            bands.push(Mutex::new(planes.each_mut().map(|it| it.next().unwrap_or_default())));
        }
        Output { bands, stride, height, has }
    }

    /// Lets go of the target.
    pub fn release(mut self) -> Output<'static> {
        Output { bands: recycle(take(&mut self.bands)), ..Output::default() }
    }

    #[inline(always)]
    pub fn has(&self, plane: Plane) -> bool {
        self.has[plane as usize]
    }

    /// Has each row of one plane of a tile filled in, given its number.
    #[inline(always)]
    pub fn deliver(
        &self,
        plane: Plane,
        PixelRect { origin, size }: PixelRect,
        mut fill: impl FnMut(usize, &mut [u32]),
    ) {
        let band = &self.bands[origin.y as usize / self.height];
        let band = &mut *band.lock().unwrap_or_else(PoisonError::into_inner);
        let words = &mut *band[plane as usize];
        for y in 0..words.len().div_ceil(self.stride) {
            // A tile's rows lie too far apart for the processor to see the next one coming.
            let start = y * self.stride + origin.x as usize;
            each!(line in 4 => prefetch_at(words, start + ROWS_AHEAD * self.stride + 16 * line));
            fill(y, &mut words[start..][..size.x as usize]);
        }
    }
}

/// What a plane holds where nothing was drawn, but for the colour.
pub fn blank(plane: Plane) -> u32 {
    use crate::frame::NORMAL_BITS;
    match plane {
        Plane::Depth => f32::INFINITY.to_bits(),
        Plane::Normal => (1 | 1 << NORMAL_BITS | 1 << (2 * NORMAL_BITS)) << (NORMAL_BITS - 1),
        Plane::Color | Plane::Id | Plane::Alpha | Plane::Motion | Plane::Trace => 0,
    }
}
