//! Keeping the alpha mode of a material that lets light through.
//!
//! `KHR_materials_transmission` leaves `alphaMode` as it is: alpha says where there is a surface, and
//! transmission what that surface lets through. The engine draws all glass by blending, so the alpha of
//! opaque or masked glass is set to what its own mode would make of it, 1 or 0.

use gltf_json::material::AlphaMode as Mode;
use gltf_json::validation::Checked;

use super::schema::MaterialJson;
use crate::assets::model::images;
use crate::assets::model::sources::Sources;
use crate::error::Result;
use crate::material::{AlphaMode, MapKind, MaterialData};

/// The least alpha of a texel or a vertex at which there is glass.
#[derive(Clone, Copy, Debug)]
pub struct Cutoff(f32);

impl Cutoff {
    /// `None` for a material that is not glass, or is blended anyway.
    pub fn of(json: &MaterialJson) -> Option<Self> {
        json.transmission().filter(|it| it.transmission_factor > 0.0 && !json.is_unlit())?;
        let [.., factor] = json.pbr_metallic_roughness.base_color_factor;
        match json.alpha_mode {
            Checked::Valid(Mode::Opaque) => Some(Self(0.0)),
            Checked::Valid(Mode::Mask) => {
                Some(Self(json.alpha_cutoff.unwrap_or(0.5) / factor.max(f32::MIN_POSITIVE)))
            }
            _ => None,
        }
    }

    pub fn coverage(self, alpha: f32) -> f32 {
        if alpha < self.0 { 0.0 } else { 1.0 }
    }

    /// Makes a material blend, with its coverage as its alpha.
    pub fn apply(self, material: &mut MaterialData, sources: &mut Sources) -> Result {
        material.alpha_mode = AlphaMode::Blend;
        material.color.a = self.coverage(1.0);
        let Some(map) = &mut material.maps[MapKind::Color as usize] else { return Ok(()) };
        if *map.texture.current().alpha_range().start() < u8::MAX {
            map.texture = images::combine([Some(&map.texture)], sources, |[[r, g, b, a]]| {
                [r, g, b, u8::MAX * self.coverage(f32::from(a) / 255.0) as u8]
            })?;
        }
        Ok(())
    }
}
