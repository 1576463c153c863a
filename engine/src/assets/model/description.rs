//! What is in a model, as text for people.

use std::fmt::{self, Write};

use glam::{Affine3, Vec3};

use super::handle::Model;
use super::parts::Light;
use crate::geometry::Aabb;
use crate::material::{MapKind, Material};

/// A part that lies deeper is indented no further.
const DEEPEST_INDENT: usize = 24;

impl Model {
    /// Lists the bounds, the parts as a tree, the materials, and the animations with their lengths. Places
    /// are those at rest, in the space of the entity that the model is spawned under. The wording may change.
    pub fn describe(&self) -> String {
        let mut text = String::new();
        self.write_description(&mut text).expect("a string takes any text");
        text
    }

    fn write_description(&self, out: &mut String) -> fmt::Result {
        writeln!(out, "bounds: {}", extent(self.bounds()))?;
        let materials = self.write_parts(out)?;
        writeln!(out, "materials: {}", materials.len())?;
        for (number, material) in materials.iter().enumerate() {
            write!(
                out,
                "  {number}: #{:06x}, {:?}",
                material.color().to_hex(),
                material.alpha_mode()
            )?;
            if material.is_physically_based() {
                write!(
                    out,
                    ", metallic {}, roughness {}",
                    material.metallic(),
                    material.roughness()
                )?;
            }
            for (kind, map) in
                MapKind::ALL.into_iter().filter_map(|kind| Some((kind, material.map(kind)?)))
            {
                write!(out, ", {kind:?} map of {}x{}", map.texture.width(), map.texture.height())?;
            }
            writeln!(out)?;
        }
        let clips = &self.version.contents.repertoire.clips;
        writeln!(out, "animations: {}", clips.len())?;
        clips.iter().try_for_each(|clip| writeln!(out, "  {:?}: {:.3} s", clip.name, clip.duration))
    }

    /// Returns the materials, in the order of the numbers that it has given them.
    fn write_parts(&self, out: &mut String) -> Result<Vec<&Material>, fmt::Error> {
        let parts = self.parts();
        writeln!(out, "parts: {}", parts.len())?;
        let mut children = vec![Vec::new(); parts.len()];
        let mut stack = Vec::new();
        for (index, part) in parts.iter().enumerate().rev() {
            match part.parent {
                Some(parent) => children[parent].push(index),
                None => stack.push((index, 1, Affine3::IDENTITY)),
            }
        }
        let mut materials = Vec::new();
        let mut numbers = std::collections::HashMap::new();
        while let Some((index, depth, above)) = stack.pop() {
            let part = &parts[index];
            let place = above * part.transform.affine();
            stack.extend(children[index].iter().map(|&child| (child, depth + 1, place)));
            let name = part.name.as_ref().map_or(String::new(), |name| format!(" {name:?}"));
            let indent = 2 * depth.min(DEEPEST_INDENT);
            write!(out, "{:indent$}{index}{name} at {}", "", point(place.translation))?;
            if let Some(piece) = &part.piece {
                let material = self.version.material(piece);
                let number = *numbers.entry(material.identity()).or_insert_with(|| {
                    materials.push(material);
                    materials.len() - 1
                });
                let triangles = piece.mesh.triangles().len();
                let bounds = extent(piece.mesh.bounds().transformed(&place));
                write!(out, ": {triangles} triangles of material {number}, {bounds}")?;
            }
            let light = part.light.as_deref().map(|light| match light {
                Light::Sun(_) => "a sun",
                Light::Point(_) => "a point light",
                Light::Spot(_) => "a spot light",
            });
            let notes = [
                light,
                part.camera.as_ref().map(|_| "a camera"),
                part.is_hidden.then_some("hidden"),
            ];
            notes.into_iter().flatten().try_for_each(|note| write!(out, ", {note}"))?;
            writeln!(out)?;
        }
        Ok(materials)
    }
}

fn extent(bounds: Aabb) -> String {
    format!("{} to {}, size {}", point(bounds.min), point(bounds.max), point(bounds.size()))
}

/// To a thousandth, and with no minus before a zero.
fn point(point: Vec3) -> String {
    ((point.as_dvec3() * 1000.0).round() / 1000.0 + 0.0).to_string()
}
