//! Warnings for colours that were typed from 0 to 255, as in `[255, 192, 64]`.
//!
//! Such a list is valid, and means a very bright light, so the file still opens.

use super::document::Document;
use super::places::Places;
use super::syntax::Object;
use crate::color::Color;
use crate::error::Error;
use crate::scene::Environment;

/// A colour of whole numbers is taken for bytes if its brightest channel has at least this.
const BRIGHTEST_COLOR: f32 = 16.0;
/// The same for `emissive`, which is often meant to be far past 1.
const BRIGHTEST_GLOW: f32 = 128.0;

/// One warning for the first such colour of the environment, the materials, the meshes and the
/// entities.
pub(super) fn warnings(
    document: &Document,
    environment: &Environment,
    places: &Places<'_>,
) -> Vec<Error> {
    let Environment { background, ambient, fog, sky, .. } = environment;
    let of_sky = sky.iter().flat_map(|sky| [sky.zenith, sky.horizon, sky.ground]);
    let of_environment = [("background", *background), ("ambient", *ambient)]
        .into_iter()
        .chain(fog.map(|fog| ("fog", fog.color)))
        .chain(of_sky.map(|color| ("sky", color)))
        .find_map(|(key, color)| Some(places.key(key)(advice(color, BRIGHTEST_COLOR)?.at(key))));

    let of_materials = document.materials.0.iter().find_map(|(name, Object(keys))| {
        let glow = || advice(keys.emissive.0, BRIGHTEST_GLOW);
        Some(places.material(name, advice(keys.color.0, BRIGHTEST_COLOR).or_else(glow)?))
    });
    let of_meshes = document.meshes.0.iter().find_map(|(name, Object(keys))| {
        let advice = keys.colors.iter().find_map(|color| advice(color.0, BRIGHTEST_COLOR))?;
        Some(places.mesh(name, advice))
    });

    let list = &document.entities;
    let tints = list.rows.iter().enumerate().filter_map(|(index, row)| Some((index, row.tint?.0)));
    let lights =
        list.extras.iter().flat_map(|(index, it)| it.light_colors().map(|it| (*index, it)));
    let of_entities = tints
        .chain(lights)
        .find_map(|(index, color)| advice(color, BRIGHTEST_COLOR).map(places.entity(index)));
    [of_environment, of_materials, of_meshes, of_entities].into_iter().flatten().collect()
}

fn advice(color: Color, least: f32) -> Option<Error> {
    let channels = [color.r, color.g, color.b];
    let [r, g, b] = channels.map(|channel| channel as u8);
    let is_bytes = [r, g, b].map(f32::from) == channels && f32::from(r.max(g).max(b)) >= least;
    is_bytes.then(|| {
        let rule = "a list is linear light, in which 1 is white";
        format!("[{r}, {g}, {b}] looks like a colour from 0 to 255, but {rule}; write \"#{r:02x}{g:02x}{b:02x}\"").into()
    })
}
