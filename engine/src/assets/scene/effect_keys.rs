//! The keys for viewports, layers, tints of whole trees, billboards and emitters.

use glam::Vec3;
use serde::{Deserialize, Serialize, Serializer};

use super::component_keys::{ComponentKeys, Media, Revision, Saving};
use super::values::{Json, JsonValue};
use crate::color::Color;
use crate::error::{Error, Result};
use crate::limits;
use crate::scene::billboard::valid_sheet;
use crate::scene::{Billboard, Emitter, Layers, Opacity, Transform, TreeTint, Viewport};
use crate::texture::Texture;

impl JsonValue for Viewport {
    const EXPECTED: &'static str = "[left, top, width, height], as shares of the frame from 0 to 1";

    fn from_numbers(numbers: &[f64]) -> Option<Self> {
        let [left, top, width, height] = glam::Vec4::from_numbers(numbers)?.to_array();
        let is_inside = numbers.iter().all(|share| (0.0..=1.0).contains(share));
        is_inside.then(|| Self::new(left, top, width, height))
    }

    fn write<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let inside = |share: glam::Vec2| share.map(|it| it.clamp(0.0, 1.0));
        let size = inside(self.size + self.corner.min(glam::Vec2::ZERO));
        inside(self.corner).extend(size.x).extend(size.y).write(out)
    }
}

impl ComponentKeys for Json<Viewport> {
    type Component = Viewport;
    const INITIAL: Option<&str> = Some("[0, 0, 0.5, 0.5]");
    const IS_OBJECT: bool = false;

    fn of(viewport: &Viewport) -> Self {
        Self(*viewport)
    }

    fn build(&self, _: &Media) -> Result<Viewport> {
        Ok(self.0)
    }
}

/// The numbers of some layers.
#[derive(Deserialize, Serialize)]
pub(super) struct LayerKeys(Vec<Json<u32>>);

impl LayerKeys {
    /// A key that is left out when it would name every layer.
    pub fn unless_all(layers: Layers) -> Option<Self> {
        (layers != Layers::ALL).then(|| Self::of(&layers))
    }

    pub fn or_all(key: &Option<Self>) -> Result<Layers> {
        key.as_ref().map_or(Ok(Layers::ALL), |keys| keys.build(&Media::default()))
    }
}

impl ComponentKeys for LayerKeys {
    type Component = Layers;
    const INITIAL: Option<&str> = Some("[0]");
    const IS_OBJECT: bool = false;

    fn of(layers: &Layers) -> Self {
        Self((0..u32::BITS).filter(|layer| layers.0 >> layer & 1 == 1).map(Json).collect())
    }

    fn build(&self, _: &Media) -> Result<Layers> {
        self.0.iter().try_fold(Layers(0), |layers, &Json(layer)| match layer {
            0..u32::BITS => Ok(layers.with(layer)),
            _ => Err(format!("`layers` are numbered from 0 to 31, and {layer} is not").into()),
        })
    }
}

#[derive(Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct TreeTintKeys {
    color: Json<Color>,
    flash: Json<Color>,
}

impl ComponentKeys for TreeTintKeys {
    type Component = TreeTint;

    fn of(tint: &TreeTint) -> Self {
        Self { color: Json(tint.color), flash: Json(tint.flash) }
    }

    fn build(&self, _: &Media) -> Result<TreeTint> {
        Ok(TreeTint { color: self.color.0, flash: self.flash.0 })
    }
}

#[derive(Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct BillboardKeys {
    size: Json<glam::Vec2>,
    sheet: [Json<u32>; 2],
    frame: Json<u32>,
    upright: bool,
}

impl ComponentKeys for BillboardKeys {
    type Component = Billboard;

    fn of(&Billboard { size, sheet, frame, upright }: &Billboard) -> Self {
        Self {
            size: Json(size),
            sheet: valid_sheet(sheet).to_array().map(Json),
            frame: Json(frame),
            upright,
        }
    }

    fn build(&self, _: &Media) -> Result<Billboard> {
        let sheet = build_sheet(self.sheet).map_err(|error| error.at("billboard"))?;
        Ok(Billboard { size: self.size.0, sheet, frame: self.frame.0, upright: self.upright })
    }

    /// Loading gives every entity a `Transform`, which would show a billboard that had none.
    fn saved(billboard: &Billboard, saving: &mut Saving<'_, '_>) -> Result<Option<Self>> {
        Ok(saving.entity.has::<Transform>().then(|| Self::of(billboard)))
    }
}

fn build_sheet(sheet: [Json<u32>; 2]) -> Result<[u32; 2]> {
    let sheet = sheet.map(|Json(count)| count);
    if valid_sheet(sheet).to_array() != sheet {
        return Err(
            format!("a `sheet` has from 1 to {} columns and rows", limits::SHEET_SIDE).into()
        );
    }
    Ok(sheet)
}

/// One number, or the two ends of a range.
struct Span([f32; 2]);

impl JsonValue for Span {
    const EXPECTED: &'static str = "a number, or [least, most]";

    fn from_number(number: f64) -> Option<Self> {
        f32::from_number(number).map(|number| Self([number; 2]))
    }

    fn from_numbers(numbers: &[f64]) -> Option<Self> {
        glam::Vec2::from_numbers(numbers).filter(|it| it.x <= it.y).map(|it| Self(it.into()))
    }

    fn write<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        glam::Vec2::from(self.0).write(out)
    }
}

#[derive(Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct EmitterKeys {
    rate: Json<f32>,
    burst: Json<u32>,
    lifetime: Json<Span>,
    radius: Json<f32>,
    velocity: Json<Vec3>,
    spread: Json<f32>,
    gravity: Json<Vec3>,
    drag: Json<f32>,
    sizes: Vec<Json<f32>>,
    colors: Vec<Json<Color>>,
    additive: bool,
    softness: Json<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub texture: Option<String>,
    sheet: [Json<u32>; 2],
    #[serde(skip_serializing_if = "Option::is_none")]
    seed: Option<u64>,
    despawn: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    spent: bool,
}

impl ComponentKeys for EmitterKeys {
    type Component = Emitter;

    /// What would be left out when it is drawn is left out here too.
    fn of(emitter: &Emitter) -> Self {
        let (lifetime, keys) = (&emitter.lifetime, limits::PARTICLE_KEYS as usize);
        Self {
            rate: Json(emitter.rate.max(0.0)),
            burst: Json(emitter.burst.min(limits::PARTICLES as u32)),
            lifetime: Json(Span([lifetime.start, lifetime.end.max(lifetime.start)])),
            radius: Json(emitter.radius),
            velocity: Json(emitter.velocity),
            spread: Json(emitter.spread),
            gravity: Json(emitter.gravity),
            drag: Json(emitter.drag.max(0.0)),
            sizes: emitter.sizes.iter().take(keys).copied().map(Json).collect(),
            colors: emitter.colors.iter().take(keys).copied().map(Json).collect(),
            additive: emitter.additive,
            softness: Json(emitter.softness),
            texture: None,
            sheet: valid_sheet(emitter.sheet).to_array().map(Json),
            seed: emitter.seed,
            despawn: emitter.despawn,
            spent: emitter.burst > 0 && emitter.is_spent(),
        }
    }

    fn build(&self, media: &Media) -> Result<Emitter> {
        self.with_texture(self.texture.as_ref().and_then(|path| media.textures.get(path)).cloned())
    }

    fn rebuild(&self, &Revision { own, fresh, change }: &Revision<'_, Emitter>) -> Result<Emitter> {
        let textured = if change.within("texture").is_real() { fresh } else { own };
        let mut emitter = self.with_texture(textured.texture.clone())?;
        emitter.carry_on_from(own);
        Ok(emitter)
    }

    fn saved(emitter: &Emitter, saving: &mut Saving<'_, '_>) -> Result<Option<Self>> {
        let texture = emitter.texture.as_ref().map(|it| saving.files.texture(it)).transpose()?;
        Ok(Some(Self { texture, ..Self::of(emitter) }))
    }
}

impl EmitterKeys {
    fn with_texture(&self, texture: Option<Texture>) -> Result<Emitter> {
        self.check().map_err(|error| error.at("emitter"))?;
        let Json(Span([shortest, longest])) = self.lifetime;
        let mut emitter = Emitter::new(self.rate.0)
            .with_lifetime(shortest..longest)
            .with_radius(self.radius.0)
            .with_velocity(self.velocity.0)
            .with_spread(self.spread.0)
            .with_gravity(self.gravity.0)
            .with_drag(self.drag.0)
            .with_sizes(Vec::from_iter(self.sizes.iter().map(|size| size.0)))
            .with_colors(Vec::from_iter(self.colors.iter().map(|color| color.0)))
            .with_additive(self.additive)
            .with_softness(self.softness.0);
        (emitter.burst, emitter.seed, emitter.despawn) = (self.burst.0, self.seed, self.despawn);
        (emitter.texture, emitter.sheet) = (texture, self.sheet.map(|count| count.0));
        if self.spent {
            emitter.skip_burst();
        }
        Ok(emitter)
    }

    fn check(&self) -> Result {
        if self.rate.0 < 0.0 || self.drag.0 < 0.0 {
            return Err(Error::new("`rate` and `drag` cannot be negative"));
        }
        limits::check("particles in a `burst`", self.burst.0.into(), limits::PARTICLES)?;
        limits::check("`sizes`", self.sizes.len() as u64, limits::PARTICLE_KEYS)?;
        limits::check("`colors`", self.colors.len() as u64, limits::PARTICLE_KEYS)?;
        build_sheet(self.sheet).map(drop)
    }
}

impl Default for TreeTintKeys {
    fn default() -> Self {
        Self::of(&TreeTint::default())
    }
}

impl Default for BillboardKeys {
    fn default() -> Self {
        Self::of(&Billboard::default())
    }
}

impl Default for EmitterKeys {
    fn default() -> Self {
        Self::of(&Emitter::new(0.0))
    }
}

#[derive(Deserialize, Serialize)]
pub(super) struct OpacityKey(Json<f32>);

impl ComponentKeys for OpacityKey {
    type Component = Opacity;
    const IS_OBJECT: bool = false;

    fn of(&Opacity(opacity): &Opacity) -> Self {
        Self(Json(if opacity < 1.0 { opacity.max(0.0) } else { 1.0 }))
    }

    fn build(&self, _: &Media) -> Result<Opacity> {
        let Json(opacity) = self.0;
        match (0.0..=1.0).contains(&opacity) {
            true => Ok(Opacity(opacity)),
            false => Err("`opacity` must be from 0 to 1".into()),
        }
    }
}
