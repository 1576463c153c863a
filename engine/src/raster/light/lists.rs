//! Light culling: which lights may reach a view, and which of those a tile. A *lamp* is a point light or
//! a spot light.

use glam::{Vec2, Vec3};

use crate::raster::geometry::viewport::TileViewport;
use crate::raster::uniforms::{DirectionalLight, Lamp};
use crate::raster::view::View;
use crate::recycle;

#[derive(Clone, Copy)]
pub struct VisibleSun {
    pub light: DirectionalLight,
    /// The number of its shadow map among those of suns, if it has one.
    pub shadow_map: Option<usize>,
}

/// A lamp that may reach something in view.
#[derive(Clone, Copy)]
pub struct VisibleLamp {
    pub light: Lamp,
    /// Its position less the eye's.
    pub from_eye: Vec3,
    pub per_squared_range: f32,
    /// The number of its shadow map among those of lamps, if it has one.
    pub shadow_map: Option<usize>,
}

/// The lights that may reach a view or a tile, in the order in which they are summed.
#[derive(Default)]
pub struct LightLists {
    pub suns: Vec<VisibleSun>,
    pub lamps: Vec<VisibleLamp>,
}

impl LightLists {
    /// See [`recycle::equalize_capacity`].
    pub fn equalize_capacity<O>(owners: &mut [O], part: impl Fn(&mut O) -> &mut Self) {
        recycle::equalize_capacity(owners, |owner| &mut part(owner).suns);
        recycle::equalize_capacity(owners, |owner| &mut part(owner).lamps);
    }

    /// Lists the suns, and the lamps whose range touches the view's frustum.
    pub fn cull_to_view(&mut self, view: &View, suns: &[DirectionalLight], lamps: &[Lamp]) {
        self.suns.clear();
        self.suns.extend(suns.iter().map(|&light| VisibleSun { light, shadow_map: None }));
        let placed = lamps.iter().map(|&light| VisibleLamp {
            light,
            from_eye: light.position - view.projection.position,
            per_squared_range: 1.0 / (light.range * light.range),
            shadow_map: None,
        });
        self.keep_lamps(placed, &Frustum::new(view, view.corners));
    }

    /// Lists those of a view's lights that may reach the part of its frustum behind a tile.
    pub fn cull_to_tile(&mut self, viewport: &TileViewport<'_>, Self { suns, lamps }: &Self) {
        self.suns.clone_from(suns);
        let first = viewport.first_pixel - 0.5;
        let corners = [first, first + viewport.pixel_size().as_vec2()];
        let corners = corners.map(|corner| corner / viewport.view.projection.focal);
        self.keep_lamps(lamps.iter().copied(), &Frustum::new(viewport.view, corners));
    }

    fn keep_lamps(
        &mut self,
        lamps: impl ExactSizeIterator<Item = VisibleLamp>,
        frustum: &Frustum<'_>,
    ) {
        self.lamps.clear();
        self.lamps.reserve(lamps.len());
        self.lamps.extend(lamps.filter(|lamp| frustum.gap_to(lamp) <= lamp.light.range));
    }

    pub fn have_shadows(&self) -> bool {
        let Self { suns, lamps } = self;
        suns.iter().any(|sun| sun.shadow_map.is_some())
            || lamps.iter().any(|lamp| lamp.shadow_map.is_some())
    }
}

impl VisibleLamp {
    /// Roughly how much light it adds to a picture. That is its power, times the area on the screen of a
    /// unit square beside it, times how far its range reaches into the view.
    pub fn importance(&self, view: &View) -> f32 {
        let Lamp { color, range, cone, .. } = self.light;
        let lit_fraction = cone.map_or(1.0, |cone| (1.0 - cone.outer_cosine()) / 2.0);
        let power = color.abs().element_sum() * lit_fraction;
        // A lamp right beside the eye lights surfaces that are further away.
        let distance = self.from_eye.length().max(range / 8.0);
        let area = if view.projection.perspective { 1.0 / (distance * distance) } else { 1.0 };
        let inside = 1.0 - Frustum::new(view, view.corners).gap_to(self).max(0.0) / range;
        power * area * inside * inside
    }
}

/// The part of a view that lies behind a rectangle of the screen.
struct Frustum<'a> {
    view: &'a View,
    /// The rectangle's top left and bottom right corners, in eye space at depth 1.
    corners: [Vec2; 2],
    /// Turns a distance straight across or down into no more than the distance from a side.
    foreshortening: Vec2,
}

impl<'a> Frustum<'a> {
    fn new(view: &'a View, corners @ [low, high]: [Vec2; 2]) -> Self {
        let slope =
            if view.projection.perspective { low.abs().max(high.abs()) } else { Vec2::ZERO };
        Self { view, corners, foreshortening: 1.0 / (slope * slope + 1.0).map(f32::sqrt) }
    }

    /// A lamp is at least this far outside one of the six planes. It is negative inside them all.
    fn gap_to(&self, lamp: &VisibleLamp) -> f32 {
        let projection = &self.view.projection;
        let center = projection.rotation * lamp.from_eye;
        let w = if projection.perspective { center.z } else { 1.0 };
        let [low, high] = self.corners;
        let aside = (low * w - center.truncate()).max(center.truncate() - high * w);
        let along = (projection.near - center.z).max(center.z - projection.far);
        (aside * self.foreshortening).max_element().max(along) / self.view.stretch
    }
}
