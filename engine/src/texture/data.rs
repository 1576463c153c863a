//! A texture's texels, and all that is derived from them when a frame first needs it.

use std::ops::RangeInclusive;
use std::sync::{Arc, OnceLock};

use glam::UVec2;

use super::alpha::AlphaLevel;
use super::dilation;
use super::layout::{self, LevelSize, MOST_LEVELS, level_size};
use super::lazy::Lazy;
use super::mips::{self, MipKind};
use super::quads::QuadLevel;
use crate::simd::{SimdLevel, dispatch};
use crate::stamp::Stamp;

/// Something for each mip level. Most textures need few kinds, so the room is made on first use.
type ByLevel<T> = OnceLock<Box<[Lazy<T>; MOST_LEVELS]>>;

/// The data behind a [`Texture`](super::Texture).
#[derive(Default)]
pub(crate) struct TextureData {
    pub size: UVec2,
    pub level_sizes: [LevelSize; MOST_LEVELS],
    /// Level 0, in the [`layout`] that the sampler reads.
    base: Vec<u32>,
    pub stamp: Stamp,
    alpha_range: OnceLock<RangeInclusive<u8>>,
    mean_color: OnceLock<u32>,
    /// By [`MipKind`].
    levels: [ByLevel<Vec<u32>>; 3],
    alpha_levels: ByLevel<AlphaLevel>,
    quad_levels: ByLevel<QuadLevel>,
    sheets: OnceLock<Box<Sheet>>,
    /// Whether these are what [`Texture::set_pixels`](super::Texture::set_pixels) was given.
    pub(super) is_replacement: bool,
}

/// One picture of a sprite sheet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct SheetCell {
    /// The sheet's columns and rows.
    pub sheet: UVec2,
    /// Counted row by row.
    pub frame: u32,
}

impl SheetCell {
    /// Its column and its row.
    pub fn position(self) -> UVec2 {
        UVec2::new(self.frame % self.sheet.x, self.frame / self.sheet.x)
    }
}

/// One way to cut a texture into cells, in a list of all that have been used.
struct Sheet {
    size: UVec2,
    cells: Vec<OnceLock<Arc<TextureData>>>,
    next: OnceLock<Box<Sheet>>,
}

impl TextureData {
    /// From texels that are given row after row.
    pub(super) fn new(size: UVec2, rows: &[[u8; 4]]) -> Self {
        let mut data = Self::empty(size);
        data.replace(rows);
        data
    }

    /// It has no texels until it is given some by [`TextureData::replace`].
    pub(super) fn empty(size: UVec2) -> Self {
        Self {
            size,
            level_sizes: std::array::from_fn(|level| LevelSize::of(size, level)),
            ..Self::default()
        }
    }

    /// Takes other texels, and keeps its memory for what will be derived from them.
    pub(super) fn replace(&mut self, rows: &[[u8; 4]]) {
        let Self {
            size,
            level_sizes: _,
            base,
            stamp,
            alpha_range,
            mean_color,
            levels,
            alpha_levels,
            quad_levels,
            sheets,
            is_replacement: _,
        } = self;
        layout::tile(*size, rows, base);
        *stamp = Stamp::default();
        alpha_range.take();
        mean_color.take();
        sheets.take();
        for levels in levels.iter_mut().filter_map(OnceLock::get_mut) {
            levels.iter_mut().for_each(Lazy::invalidate);
        }
        if let Some(levels) = alpha_levels.get_mut() {
            levels.iter_mut().for_each(Lazy::invalidate);
        }
        if let Some(levels) = quad_levels.get_mut() {
            levels.iter_mut().for_each(Lazy::invalidate);
        }
    }

    /// The red, green, blue and alpha bytes of one texel, which must be inside the texture.
    #[inline]
    pub fn texel(&self, x: u32, y: u32) -> [u8; 4] {
        self.base[layout::index(self.size, x, y)].to_le_bytes()
    }

    /// One or more texels of a row, from (`x`, `y`) to the right, with red in the lowest byte.
    #[inline]
    pub fn texel_run(&self, x: u32, y: u32) -> &[u32] {
        let length = (layout::STRIP - x as usize % layout::STRIP).min((self.size.x - x) as usize);
        &self.base[layout::index(self.size, x, y)..][..length]
    }

    /// Every texel, row after row.
    pub(super) fn rows(&self) -> Vec<u32> {
        layout::untile(self.size, &self.base)
    }

    /// The texels of a mip level, in the [`layout`] that the sampler reads.
    #[inline]
    pub fn level(&self, kind: MipKind, level: usize) -> &[u32] {
        let needs_dilation = || kind == MipKind::AlphaWeighted && *self.alpha_range().start() == 0;
        if level == 0 && !needs_dilation() {
            return &self.base;
        }
        self.levels[kind as usize].get_or_init(Box::default)[level].get(|texels| {
            let simd = SimdLevel::default();
            if level == 0 {
                texels.clone_from(&self.base);
            } else {
                // Clear texels count for nothing, so level 0 need not have been dilated.
                let finer = if level == 1 { &self.base } else { self.level(kind, level - 1) };
                let size = level_size(self.size, level - 1);
                dispatch!(simd, simd => mips::downsample(simd, size, finer, kind, texels));
            }
            if needs_dilation() {
                dispatch!(simd, simd => {
                    let mean = || dilation::mean_color(simd, self.size, &self.base);
                    let mean = *self.mean_color.get_or_init(mean);
                    dilation::dilate(simd, level_size(self.size, level), texels, mean);
                });
            }
        })
    }

    /// The alpha of a mip level, as the alpha test reads it.
    #[inline]
    pub fn alpha_level(&self, level: usize) -> &AlphaLevel {
        self.alpha_levels.get_or_init(Box::default)[level].get(|alphas| {
            let size = level_size(self.size, level);
            let is_mip = level > 0;
            let texels =
                if is_mip { self.level(MipKind::AlphaWeighted, level) } else { &self.base };
            dispatch!(SimdLevel::default(), simd => alphas.pack(simd, size, texels, is_mip));
            if is_mip {
                alphas.match_coverage(size, self.size, &self.base);
            }
        })
    }

    /// A mip level, as blended surfaces read it.
    #[inline]
    pub fn quad_level(&self, level: usize) -> &QuadLevel {
        self.quad_levels.get_or_init(Box::default)[level].get(|quads| {
            let texels = self.level(self.color_mips(true), level);
            let size = level_size(self.size, level);
            dispatch!(SimdLevel::default(), simd => quads.pack(simd, size, texels));
        })
    }

    /// How the mip levels of a colour texture are averaged. `uses_alpha` says whether its alpha counts.
    #[inline]
    pub fn color_mips(&self, uses_alpha: bool) -> MipKind {
        if uses_alpha && *self.alpha_range().start() < 255 {
            MipKind::AlphaWeighted
        } else {
            MipKind::Srgb
        }
    }

    /// From the least alpha of a texel to the greatest.
    #[inline]
    pub fn alpha_range(&self) -> &RangeInclusive<u8> {
        self.alpha_range.get_or_init(|| {
            // Bytes are compared sixteen at a time on any machine, and only alpha's are kept.
            let mut least = [u8::MAX; 16];
            let mut most = [0; 16];
            for run in layout::runs(self.size, &self.base) {
                let (fours, rest) = run.as_chunks::<4>();
                let mut add = |texels: [u32; 4]| {
                    let bytes: [u8; 16] = bytemuck::cast(texels.map(u32::to_le));
                    least = std::array::from_fn(|k| least[k].min(bytes[k]));
                    most = std::array::from_fn(|k| most[k].max(bytes[k]));
                };
                fours.iter().for_each(|&texels| add(texels));
                rest.iter().for_each(|&texel| add([texel; 4]));
            }
            let alphas = |bytes: [u8; 16]| bytes.into_iter().skip(3).step_by(4);
            alphas(least).fold(u8::MAX, u8::min)..=alphas(most).fold(0, u8::max)
        })
    }

    /// One picture of a sprite sheet, as a texture of its own. Neither filtering nor its mip levels can
    /// then bring in the pictures around it.
    pub fn cell(&self, cell: SheetCell) -> &Arc<TextureData> {
        let mut link = &self.sheets;
        let sheet = loop {
            let sheet = link.get_or_init(|| {
                let cells = vec![OnceLock::new(); cell.sheet.element_product() as usize];
                Box::new(Sheet { size: cell.sheet, cells, next: OnceLock::new() })
            });
            if sheet.size == cell.sheet {
                break sheet;
            }
            link = &sheet.next;
        };
        sheet.cells[cell.frame as usize].get_or_init(|| {
            let corner = |cell: UVec2| (cell * self.size + sheet.size / 2) / sheet.size;
            let first = corner(cell.position()).min(self.size - 1);
            let end = corner(cell.position() + 1).max(first + 1);
            let row = |y| (first.x..end.x).map(move |x| self.texel(x, y));
            Arc::new(Self::new(end - first, &Vec::from_iter((first.y..end.y).flat_map(row))))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::color::encode_level;

    #[test]
    fn the_last_level_of_an_odd_picture_is_its_mean_in_light_or_in_numbers() {
        let mut texels = [[0, 0, 0, 255]; 15];
        texels[14] = [255; 4];
        let data = TextureData::new(UVec2::new(5, 3), &texels);
        let grey = encode_level(1.0 / 15.0);
        assert_eq!(data.level(MipKind::Srgb, 2)[0].to_le_bytes(), [grey, grey, grey, 255]);
        assert!(data.level(MipKind::Linear, 2)[0].to_le_bytes()[0].abs_diff(17) <= 1);
    }

    #[test]
    fn no_level_keeps_the_colour_of_a_clear_texel() {
        let size = UVec2::new(40, 24);
        let mut texels = [[0, 0, 255, 0]; 40 * 24];
        texels[333] = [200, 100, 0, 9];
        let data = TextureData::new(size, &texels);
        for level in 0..layout::level_count(size) {
            let runs =
                layout::runs(level_size(size, level), data.level(MipKind::AlphaWeighted, level));
            assert!(runs.flatten().all(|texel| texel.to_le_bytes()[..3] == [200, 100, 0]));
        }
    }

    #[test]
    fn a_clear_texel_takes_the_colour_of_its_neighbour_across_strips_and_edges() {
        let mut texels = [[0; 4]; 20 * 4];
        texels[15] = [200, 0, 0, 255];
        texels[2 * 20 + 19] = [0, 100, 0, 255];
        let size = UVec2::new(20, 4);
        let data = TextureData::new(size, &texels);
        let at = |x, y| data.level(MipKind::AlphaWeighted, 0)[layout::index(size, x, y)];
        assert_eq!([at(16, 1), at(14, 3), at(0, 1), at(8, 2)], [200, 200, 100 << 8, 50 << 8 | 100]);
    }
}
