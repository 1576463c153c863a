//! Applying a material's maps and factors to the surfaces that interpolation has started.

use super::context::TileContext;
use super::fragments::{Fragments, Groups};
use super::plan::{LightModel, Plan, Term};
use crate::material::{AlphaMode, MapKind};
use crate::raster::material::normal_map::NormalMapAxes;
use crate::raster::material::sampler::{Lookups, SampledTexture, Sampler};
use crate::shader::interpreter::GROUPS;
use crate::simd::*;
use crate::texture::TextureData;
use crate::texture::mips::MipKind;

/// For the first `count` groups.
#[inline(never)]
#[simd]
pub fn apply_material<S: Simd>(
    simd: S,
    tile: &TileContext<'_>,
    plan: &Plan<'_>,
    groups: &mut Groups,
    count: usize,
) {
    let Groups { fragments, lookups } = groups;
    sample_maps(simd, tile, plan, lookups, count);
    for kind in MapKind::ALL {
        match plan.maps.term(kind) {
            Term::Unused => {}
            Term::Factor => apply_factor(simd, plan, kind, &mut fragments[..count]),
            Term::Mapped => apply_map(simd, plan, kind, lookups, &mut fragments[..count]),
        }
    }
}

/// Reads every map. Those of one size that are addressed alike share their taps.
#[inline(always)]
fn sample_maps<S: Simd>(
    simd: S,
    tile: &TileContext<'_>,
    plan: &Plan<'_>,
    lookups: &mut [Lookups; GROUPS],
    count: usize,
) {
    let maps = &plan.maps;
    let sharpness = tile.sharpness();
    let mut unread = maps.all();
    let Some((first, map)) = unread.next() else { return };
    if unread.next().is_none() {
        let texels = map.texels();
        let textures = &[sampled(plan, first, &texels)];
        return Sampler { addressing: map.addressing(), textures, sharpness }
            .sample(simd, lookups, count);
    }

    let texels = MapKind::ALL.map(|kind| maps.get(kind).map(|map| map.texels()));
    let mut is_read = [false; MapKind::ALL.len()];
    for (first, map) in maps.all() {
        let Some(data) = texels[first as usize].as_ref().filter(|_| !is_read[first as usize])
        else {
            continue;
        };
        let addressing = map.addressing();
        let mut textures = [sampled(plan, first, data); MapKind::ALL.len()];
        let mut shared = 1;
        for (kind, other) in maps.all().filter(|&(kind, _)| kind as usize > first as usize) {
            if let Some(other_data) = &texels[kind as usize]
                && other_data.size == data.size
                && other.is_laid_like(&map)
            {
                textures[shared] = sampled(plan, kind, other_data);
                is_read[kind as usize] = true;
                shared += 1;
            }
        }
        Sampler { addressing, textures: &textures[..shared], sharpness }
            .sample(simd, lookups, count);
    }
}

#[inline(always)]
fn sampled<'a>(plan: &Plan<'_>, kind: MapKind, data: &'a TextureData) -> SampledTexture<'a> {
    let mips = match kind {
        MapKind::Color => data.color_mips(plan.alpha_mode != AlphaMode::Opaque),
        MapKind::Emissive => MipKind::Srgb,
        MapKind::MetallicRoughness | MapKind::Normal | MapKind::Occlusion => MipKind::Linear,
    };
    SampledTexture { data, mips, slot: kind }
}

#[inline(never)]
#[simd]
fn apply_factor<S: Simd>(simd: S, plan: &Plan<'_>, kind: MapKind, fragments: &mut [Fragments]) {
    let surfaces = fragments.iter_mut().map(|fragments| &mut fragments.surface);
    match kind {
        // Interpolation has set these.
        MapKind::Color | MapKind::Normal => {}
        MapKind::MetallicRoughness => {
            for surface in surfaces {
                surface.metallic.set(floats(simd, plan.metallic).saturate());
                surface.roughness.set(floats(simd, plan.roughness).saturate());
            }
        }
        MapKind::Occlusion => {
            for surface in surfaces {
                surface.occlusion.set(floats(simd, 1.0));
            }
        }
        MapKind::Emissive => {
            for surface in surfaces {
                surface.emissive.set(Vec3s::splat(simd, plan.emissive));
            }
        }
    }
}

#[inline(never)]
#[simd]
fn apply_map<S: Simd>(
    simd: S,
    plan: &Plan<'_>,
    kind: MapKind,
    lookups: &[Lookups],
    fragments: &mut [Fragments],
) {
    /// Runs `$body` for each group, with its surface and what it has read of this map.
    macro_rules! for_each {
        (|$varyings:pat_param, $surface:ident, $texels:ident| $body:expr) => {
            for (Fragments { varyings: $varyings, surface: $surface, .. }, lookups) in
                fragments.iter_mut().zip(lookups)
            {
                let $texels = lookups.texels[kind as usize].get(simd);
                $body;
            }
        };
    }
    match kind {
        MapKind::Color if plan.uses_alpha() => for_each!(|_, surface, texels| {
            surface.albedo.set(surface.albedo.get(simd) * texels.color());
            surface.alpha.set(surface.alpha.get(simd) * texels.alpha());
        }),
        MapKind::Color => for_each!(|_, surface, texels| surface
            .albedo
            .set(surface.albedo.get(simd) * texels.color())),
        MapKind::MetallicRoughness => for_each!(|_, surface, texels| {
            surface.roughness.set((texels.number(1) * plan.roughness).saturate());
            surface.metallic.set((texels.number(2) * plan.metallic).saturate());
        }),
        MapKind::Normal => {
            let Some(map) = plan.maps.get(kind) else { return };
            let axes = NormalMapAxes::new(&map.addressing(), plan.normal_scale);
            for_each!(|varyings, surface, texels| {
                let normal = varyings.normal.get(simd);
                surface.normal.set(axes.bend(
                    texels,
                    normal,
                    varyings.tangent.get(simd),
                    varyings.handedness.get(simd),
                ));
            });
        }
        MapKind::Occlusion => for_each!(|_, surface, texels| {
            surface.occlusion.set((texels.number(0) - 1.0) * plan.occlusion_strength + 1.0);
        }),
        MapKind::Emissive => for_each!(|_, surface, texels| {
            surface.emissive.set(texels.color() * Vec3s::splat(simd, plan.emissive));
        }),
    }
}

/// Moves the fraction of the albedo that lets light through to the transmittance.
#[inline(never)]
#[simd]
pub fn transmit<S: Simd>(simd: S, plan: &Plan<'_>, fragments: &mut [Fragments]) {
    for Fragments { surface, varyings, .. } in fragments {
        let mut fraction = floats(simd, plan.transmission);
        if plan.model == LightModel::MetallicRoughness {
            fraction *= 1.0 - surface.metallic.get(simd);
        }
        let albedo = surface.albedo.get(simd);
        surface.albedo.set(albedo * (1.0 - fraction));
        if let Some(fog) = &plan.fog {
            // The fog in front of the glass hides what comes through it too.
            fraction *= 1.0 - fog.amount(varyings.depth.get(simd));
        }
        surface.transmittance.set(albedo * fraction);
    }
}
