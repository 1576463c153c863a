//! MTL material libraries.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use glam::{Affine2, Vec2};

use super::statement::{self, Statement, at_line, first_word, number};
use crate::assets::model::sources::{Sources, locate};
use crate::color::Color;
use crate::error::{Error, Result};
use crate::material::{AlphaMode, Material};
use crate::texture::{Texture, Wrap};

/// The materials of all of a model's libraries. Nothing here stops the model from showing.
#[derive(Default)]
pub(super) struct Library {
    entries: HashMap<String, Entry>,
    made: HashMap<String, (Material, Affine2)>,
    /// A library could not be read, which explains any material that is missing.
    is_incomplete: bool,
}

/// What one `newmtl` says.
#[derive(Default)]
struct Entry {
    diffuse: Option<Color>,
    specular: Option<Color>,
    emissive: Option<Color>,
    shininess: Option<f32>,
    opacity: Option<f32>,
    transparency: Option<f32>,
    model: Option<f32>,
    diffuse_map: Option<Map>,
    opacity_map: Option<Map>,
}

struct Map {
    path: PathBuf,
    scale: Vec2,
    offset: Vec2,
    wrap: Wrap,
}

impl Library {
    /// Reads the files that these `mtllib` lines name.
    pub fn load(lines: &[String], sources: &mut Sources) -> Self {
        let mut library = Self::default();
        let mut seen = HashSet::new();
        for name in lines.iter().flat_map(|line| file_names(line)).filter(|it| seen.insert(*it)) {
            let path = locate(sources.model(), name);
            if let Err(error) = library.read(&path, sources) {
                sources.warn(error);
                library.is_incomplete = true;
            }
        }
        library
    }

    fn read(&mut self, path: &Path, sources: &mut Sources) -> Result<()> {
        let mut entries: Vec<(String, Entry)> = Vec::new();
        statement::for_each(&sources.read(path)?, |statement| {
            if statement.keyword.eq_ignore_ascii_case("newmtl") {
                entries.push((statement.name().to_owned(), Entry::default()));
            } else if let Some((_, entry)) = entries.last_mut()
                && let Err(error) = entry.read(statement, path, sources)
            {
                sources.warn(at_line(error, statement.line).at(path.display()));
            }
            Ok(())
        })?;
        self.entries.extend(entries);
        Ok(())
    }

    /// The material of this name, and the transform that its texture asks of UVs.
    pub fn material(&mut self, name: &str, sources: &mut Sources) -> (Material, Affine2) {
        let make = || match self.entries.get(name) {
            Some(entry) => entry.material(sources),
            None => {
                // Blender writes the last two for a face without a material.
                if !self.is_incomplete && !["", "(null)", "None"].contains(&name) {
                    sources.warn(format_args!("no material named {name:?}"));
                }
                Default::default()
            }
        };
        self.made.entry(name.to_owned()).or_insert_with(make).clone()
    }
}

/// One line may name several libraries, and a name may have spaces, so each ends at its extension.
fn file_names(line: &str) -> Vec<&str> {
    let lowercase = line.to_ascii_lowercase();
    let ends = lowercase.match_indices(".mtl").map(|(at, extension)| at + extension.len());
    let ends = ends.filter(|&end| line[end..].starts_with([' ', '\t', '"'])).chain([line.len()]);
    let names = ends.scan(0, |start, end| Some(&line[std::mem::replace(start, end)..end]));
    names.map(|name| name.trim_matches([' ', '\t', '"'])).filter(|name| !name.is_empty()).collect()
}

impl Entry {
    fn read(&mut self, statement: Statement<'_>, file: &Path, sources: &mut Sources) -> Result<()> {
        let scalar = || statement.numbers(1).map(|([value], _)| Some(value));
        let color = || {
            let ([r, g, b], count) = statement.numbers(1)?;
            Ok::<_, Error>(Some(if count < 3 { Color::rgb(r, r, r) } else { Color::rgb(r, g, b) }))
        };
        match statement.keyword.to_ascii_lowercase().as_str() {
            "kd" => self.diffuse = color()?,
            "ks" => self.specular = color()?,
            "ke" => self.emissive = color()?,
            "ns" => self.shininess = scalar()?,
            "d" => self.opacity = scalar()?,
            "tr" => self.transparency = scalar()?,
            "illum" => self.model = scalar()?,
            "map_kd" => self.diffuse_map = Some(Map::parse(statement.name(), file, sources)?),
            "map_d" => self.opacity_map = Some(Map::parse(statement.name(), file, sources)?),
            // Exporters write these for every material. Ambient light takes the diffuse colour, and
            // the others only matter to refraction.
            "ka" | "map_ka" | "ni" | "tf" => {}
            _ => sources.warn(format_args!("{:.40} in materials is left out", statement.keyword)),
        }
        Ok(())
    }

    fn material(&self, sources: &mut Sources) -> (Material, Affine2) {
        // Maya writes black where a texture takes the colour's place.
        let is_replaced = |color: &Color| *color == Color::BLACK && self.diffuse_map.is_some();
        let color = self.diffuse.filter(|color| !is_replaced(color)).unwrap_or_default();
        let opacity = self.opacity.or(self.transparency.map(|clear| 1.0 - clear)).unwrap_or(1.0);
        let mut material = Material::new(color.with_alpha(opacity.clamp(0.0, 1.0)))
            .with_emissive(self.emissive.unwrap_or(Color::BLACK));

        // Illumination models 0 and 1 have no highlight.
        let has_highlight = self.model.is_none_or(|model| model >= 2.0);
        if let (Some(color), Some(shininess @ 1.0..), true) =
            (self.specular, self.shininess, has_highlight)
        {
            material = material.with_specular(color.to_vec3().element_sum() / 3.0, shininess);
        }

        let mut load = |map: &Option<Map>| {
            sources.texture(&map.as_ref()?.path).map_err(|error| sources.warn(error)).ok()
        };
        let (mut texture, mask) = (load(&self.diffuse_map), load(&self.opacity_map));
        if let Some(mask) = mask {
            match with_opacity(texture.as_ref(), &mask, sources) {
                Ok(masked) => texture = Some(masked),
                Err(error) => sources.warn(error),
            }
            material = material.with_alpha_mode(AlphaMode::Mask(0.5));
        }
        if opacity < 1.0 {
            material = material.with_alpha_mode(AlphaMode::Blend);
        }
        match (texture, self.diffuse_map.as_ref().or(self.opacity_map.as_ref())) {
            (Some(texture), Some(map)) => (
                material.with_texture(texture).with_wrap(map.wrap, map.wrap),
                Affine2::from_translation(map.offset) * Affine2::from_scale(map.scale),
            ),
            _ => (material, Affine2::IDENTITY),
        }
    }
}

/// `colors`, or white, with the alpha of `mask`; or with its grey level, if it is opaque all over.
fn with_opacity(
    colors: Option<&Texture>,
    mask: &Texture,
    sources: &mut Sources,
) -> Result<Texture> {
    if colors.is_some_and(|colors| colors.identity() == mask.identity()) {
        return Ok(mask.clone());
    }
    sources.new_texture(|| {
        let texels = |width, height| (0..height).flat_map(move |y| (0..width).map(move |x| (x, y)));
        let has_alpha = texels(mask.width(), mask.height()).any(|(x, y)| mask.texel(x, y)[3] < 255);
        let both = [mask, colors.unwrap_or(mask)];
        let width = both[0].width().max(both[1].width());
        let height = both[0].height().max(both[1].height());
        let rgba = texels(width, height).flat_map(|(x, y)| {
            let at = |it: &Texture| it.texel(x * it.width() / width, y * it.height() / height);
            let [r, g, b, _] = colors.map_or([255; 4], at);
            [r, g, b, at(mask)[if has_alpha { 3 } else { 0 }]]
        });
        Texture::new(width, height, &Vec::from_iter(rgba))
    })
}

impl Map {
    /// Options, then a file name that may have spaces.
    fn parse(mut text: &str, file: &Path, sources: &mut Sources) -> Result<Self> {
        let (mut scale, mut offset, mut wrap) = ([1.0; 2], [0.0; 2], Wrap::Repeat);
        loop {
            let (option, rest) = first_word(text);
            let (value, after_value) = first_word(rest);
            text = match option {
                "-s" => take_numbers(rest, &mut scale),
                "-o" => take_numbers(rest, &mut offset),
                "-clamp" => {
                    wrap = if value == "on" { Wrap::Clamp } else { Wrap::Repeat };
                    after_value
                }
                "-t" | "-mm" => {
                    sources.warn(format_args!("the texture option {option} is left out"));
                    take_numbers(rest, &mut [])
                }
                // Hints on filtering and on other kinds of map.
                "-blendu" | "-blendv" | "-bm" | "-boost" | "-cc" | "-colorspace" | "-imfchan"
                | "-texres" | "-type" => after_value,
                "" => return Err(Error::new("a texture has no file name")),
                _ => break,
            };
        }
        Ok(Self {
            path: locate(file, text.trim_matches('"')),
            scale: scale.into(),
            offset: offset.into(),
            wrap,
        })
    }
}

/// Reads up to three numbers, keeps those that fit in `into`, and returns what follows them.
fn take_numbers<'a>(mut text: &'a str, into: &mut [f32]) -> &'a str {
    for place in 0..3 {
        let (word, rest) = first_word(text);
        let Ok(value) = number(word) else { break };
        if let Some(slot) = into.get_mut(place) {
            *slot = value;
        }
        text = rest;
    }
    text
}
