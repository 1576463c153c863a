//! Texture filtering: nearest, bilinear, brilinear and anisotropic, after the "Texture Minification"
//! section of the OpenGL specification. All four are a weighted mean of bilinear taps.

use glam::{Affine2, Vec2};

use super::addressing::{Addressing, nearest_centers};
use super::filter::{MixWeight, StoredTap, StoredTexels, Tap};
use super::mip_level::{MipLevel, StoredTexCoords, TexCoords};
use crate::material::MapKind;
use crate::shader::interpreter::{GROUPS, GroupSet, first_groups, groups_in};
use crate::simd::*;
use crate::texture::TextureData;
use crate::texture::layout::{LevelSize, MOST_LEVELS};
use crate::texture::mips::MipKind;

/// What is read from each map of a material, by [`MapKind`].
pub type MapTexels = [StoredTexels; MapKind::ALL.len()];

/// The texture lookups of one group of eight fragments.
#[derive(Clone, Copy, Default)]
pub struct Lookups {
    /// By set of UVs, where to read.
    pub coords: [StoredTexCoords; 2],
    /// What was read.
    pub texels: MapTexels,
    /// The probe that is being taken: its wrapped coordinates, its [`MipLevel`], and its tap of one level.
    uv: [Stored<f32>; 2],
    level: Stored<f32>,
    tap: StoredTap,
    /// The mean of the probes so far, with anisotropic filtering.
    means: MapTexels,
}

/// One texture that a [`Sampler`] reads.
#[derive(Clone, Copy)]
pub struct SampledTexture<'a> {
    pub data: &'a TextureData,
    pub mips: MipKind,
    /// Where in [`MapTexels`] its result goes.
    pub slot: MapKind,
}

/// Reads textures of one size that are addressed alike, and so share their taps. Each pixel has a level of
/// detail of its own, so what it gets never depends on the others in its vector.
pub struct Sampler<'a> {
    pub addressing: Addressing,
    /// There is at least one.
    pub textures: &'a [SampledTexture<'a>],
    pub sharpness: Sharpness,
}

/// How sharply a view has its textures filtered.
#[derive(Clone, Copy)]
pub struct Sharpness {
    /// The most probes for one pixel.
    pub anisotropy: u32,
    /// See [`Pass::footprint`](crate::raster::pass::Pass::footprint).
    pub footprint: f32,
}

impl Default for Sharpness {
    fn default() -> Self {
        Self { anisotropy: 1, footprint: 1.0 }
    }
}

/// The groups in which some pixel reads each mip level.
struct LevelReaders {
    groups: GroupSet,
    /// Those whose pixels all read the same one or two levels, by the sum of the finer and the coarser.
    alike: [GroupSet; 2 * MOST_LEVELS],
    /// The others, by the finest level that they read, and by each.
    first: [GroupSet; MOST_LEVELS],
    any: [GroupSet; MOST_LEVELS],
    /// A bit for each level that they read.
    levels_of_others: i32,
}

impl LevelReaders {
    /// Each of the `groups` must then be added.
    #[inline(always)]
    fn new(groups: GroupSet) -> Self {
        Self { groups, alike: [0; _], first: [0; _], any: [0; _], levels_of_others: 0 }
    }

    #[inline(always)]
    fn add<S: Simd>(&mut self, group: GroupSet, level: MipLevel<S>) {
        let [finer, coarser] = level.levels();
        let sums = finer + coarser;
        if is_uniform(sums) {
            self.alike[sums[0] as usize % (2 * MOST_LEVELS)] |= group;
            return;
        }
        let levels = union_of_lanes(two_to_the(finer) | two_to_the(coarser));
        self.levels_of_others |= levels;
        self.first[levels.trailing_zeros() as usize % MOST_LEVELS] |= group;
        set_bits(levels as u64).for_each(|level| self.any[level % MOST_LEVELS] |= group);
    }

    /// The groups that read this level and no finer one, and those that mix it into a finer one.
    #[inline(always)]
    fn of(&self, level: usize) -> [GroupSet; 2] {
        let first = self.first[level] | self.alike[2 * level] | self.alike[2 * level + 1];
        let mixing = self.any[level] | self.alike[(2 * level).saturating_sub(1)];
        [first, mixing & !first]
    }
}

impl Sampler<'_> {
    /// Reads every texture for the first `count` groups.
    #[inline(always)]
    pub fn sample<S: Simd>(&self, simd: S, groups: &mut [Lookups; GROUPS], count: usize) {
        if self.sharpness.anisotropy > 1 && self.addressing.has_mips() {
            self.sample_anisotropic(simd, groups, count);
        } else if self.addressing.is_plain() {
            self.sample_isotropic::<S, true>(simd, groups, count);
        } else {
            self.sample_isotropic::<S, false>(simd, groups, count);
        }
    }

    /// The size that levels of detail are chosen for.
    #[inline(always)]
    fn size(&self) -> Vec2 {
        self.textures[0].data.size.as_vec2() * self.sharpness.footprint
    }

    #[inline(always)]
    fn last_level(&self) -> usize {
        self.addressing.last_level(self.textures[0].data.size)
    }

    #[inline(always)]
    fn coords<S: Simd>(&self, simd: S, group: &Lookups, is_transformed: bool) -> TexCoords<S> {
        let coords = group.coords[self.addressing.uv_set % 2].get(simd);
        if is_transformed { coords.transformed(&self.addressing.transform) } else { coords }
    }

    /// `PLAIN` is [`Addressing::is_plain`].
    #[inline(never)]
    #[simd]
    fn sample_isotropic<S: Simd, const PLAIN: bool>(
        &self,
        simd: S,
        groups: &mut [Lookups; GROUPS],
        count: usize,
    ) {
        let size = self.size();
        let last_level = self.last_level() as f32;
        let is_transformed = self.addressing.transform != Affine2::IDENTITY;
        let mut readers = LevelReaders::new(first_groups(count));
        let mut bit: GroupSet = 1;
        for group in &mut groups[..count] {
            let coords = self.coords(simd, group, is_transformed);
            let level = coords.detail(size).brilinear(last_level);
            group.aim(self.addressing.wrapped::<S, PLAIN>(coords.uv), level);
            readers.add(bit, level);
            bit <<= 1;
        }
        self.probe::<S, PLAIN>(simd, groups, &readers);
    }

    #[inline(never)]
    #[simd]
    fn sample_anisotropic<S: Simd>(&self, simd: S, groups: &mut [Lookups; GROUPS], count: usize) {
        let size = self.size();
        let last_level = self.last_level() as f32;
        let mut counts = [floats(simd, 0.0); GROUPS];
        let mut unfinished = first_groups(count);
        for probe in (0..self.sharpness.anisotropy).map(|number| number as f32) {
            let probed = unfinished;
            let mut readers = LevelReaders::new(probed);
            for number in groups_in(probed) {
                let coords = self.coords(simd, &groups[number], true);
                let probes = coords.probes(size, self.sharpness.anisotropy as f32);
                let along = ((probe + 0.5) / probes.count - 0.5) * self.sharpness.footprint;
                let uv = each!(k in 2 => coords.uv[k] + probes.line[k] * along);
                let level = probes.detail.brilinear(last_level);
                groups[number].aim(self.addressing.wrapped::<S, false>(uv), level);
                readers.add(1 << number, level);
                counts[number] = probes.count;
                unfinished ^=
                    GroupSet::from(!probes.count.simd_gt(probe + 1.0).any_true()) << number;
            }
            self.probe::<S, false>(simd, groups, &readers);
            for number in groups_in(probed) {
                // In a running mean, each probe weighs its part of all so far.
                let weight = counts[number]
                    .simd_gt(probe)
                    .select(floats(simd, 1.0 / (probe + 1.0)), floats(simd, 0.0));
                let Lookups { texels, means, .. } = &mut groups[number];
                for slot in self.textures.iter().map(|texture| texture.slot as usize) {
                    means[slot].set(
                        means[slot].get(simd).mix(texels[slot].get(simd), MixWeight::new(weight)),
                    );
                    texels[slot] = means[slot];
                }
            }
            if unfinished == 0 {
                break;
            }
        }
    }

    /// Brilinear filtering. Every level that some lane of a group needs is tapped for all of them, from fine
    /// to coarse, and each lane takes as much of it as it should.
    #[inline(never)]
    #[simd]
    fn probe<S: Simd, const PLAIN: bool>(
        &self,
        simd: S,
        groups: &mut [Lookups; GROUPS],
        readers: &LevelReaders,
    ) {
        let mut unread = readers.groups;
        for level in 0..MOST_LEVELS {
            let [first, later] = readers.of(level);
            match first | later {
                0 if unread == 0 && readers.levels_of_others >> level == 0 => break,
                0 => continue,
                _ => unread &= !first,
            }
            let size = self.textures[0].data.level_sizes[level];
            if let (true, [only]) = (PLAIN, self.textures) {
                only.read(
                    level,
                    first,
                    later,
                    groups,
                    #[inline(always)]
                    |group| self.tap::<S, true>(simd, group, level, &size),
                );
                continue;
            }
            for number in groups_in(first | later) {
                let tap = self.tap::<S, PLAIN>(simd, &groups[number], level, &size);
                groups[number].tap.set(tap);
            }
            for texture in self.textures {
                texture.read(
                    level,
                    first,
                    later,
                    groups,
                    #[inline(always)]
                    |group| group.tap.get(simd),
                );
            }
        }
    }

    #[inline(always)]
    fn tap<S: Simd, const PLAIN: bool>(
        &self,
        simd: S,
        group: &Lookups,
        level: usize,
        size: &LevelSize,
    ) -> Tap<S> {
        let uv = each!(k in 2 => group.uv[k].get(simd));
        let mut positions = self.addressing.positions::<S, PLAIN>(uv, size);
        if !PLAIN && level == 0 && self.addressing.is_crisp() {
            let snaps = MipLevel(group.level.get(simd)).is_magnified();
            let centers = nearest_centers(uv, size);
            positions = each!(axis in 2 => snaps.select(centers[axis], positions[axis]));
        }
        Tap::new(positions, size)
    }
}

impl Lookups {
    #[inline(always)]
    fn aim<S: Simd>(&mut self, uv: [F32s<S>; 2], level: MipLevel<S>) {
        each!(k in 2 => self.uv[k].set(uv[k]));
        self.level.set(level.0);
    }
}

impl SampledTexture<'_> {
    /// Taps one level, which is the `first` for some groups and is mixed into what the `later` ones have.
    #[inline(always)]
    fn read<S: Simd>(
        &self,
        level: usize,
        first: GroupSet,
        later: GroupSet,
        groups: &mut [Lookups; GROUPS],
        tap_of: impl Fn(&Lookups) -> Tap<S>,
    ) {
        let slot = self.slot as usize;
        let texels = self.data.level(self.mips, level);
        for number in groups_in(first) {
            let group = &mut groups[number];
            let found = tap_of(group).read(texels);
            group.texels[slot].set(found);
        }
        for number in groups_in(later) {
            let group = &mut groups[number];
            let found = tap_of(group).read(texels);
            let simd = found.simd();
            let weight = MixWeight::new(MipLevel(group.level.get(simd)).weight_of(level));
            let mixed = group.texels[slot].get(simd).mix(found, weight);
            group.texels[slot].set(mixed);
        }
    }
}
