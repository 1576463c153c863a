//! The ray caster's shadow rays, and how far a shadow map may differ from them.

use std::hash::{DefaultHasher, Hash, Hasher};

use cubelet::glam::{DVec2, DVec3};

/// A shadow map's texels move the edge of each shadow a little, each light's in its own way.
#[derive(Clone, Copy, Default)]
pub enum ShadowEdges {
    #[default]
    Exact,
    /// Where some of so many points nearby are in shadow, but not all, a share of the light arrives.
    Soft { share: Share, probes: u32 },
}

/// How much of a light arrives at the edge of a shadow.
#[derive(Clone, Copy)]
pub enum Share {
    Same(f64),
    /// It differs for each light and each triangle in a pixel, by this seed.
    Mixed(u64),
}

impl ShadowEdges {
    /// Those of one of a pixel's triangles, or of one of a triangle's lights.
    pub fn of_part(self, index: usize) -> Self {
        match self {
            Self::Soft { share: Share::Mixed(seed), probes } => {
                let mut hasher = DefaultHasher::new();
                (seed, index).hash(&mut hasher);
                Self::Soft { share: Share::Mixed(hasher.finish()), probes }
            }
            same => same,
        }
    }
}

impl Share {
    fn amount(self) -> f64 {
        match self {
            Self::Same(amount) => amount,
            Self::Mixed(seed) => [0.0, 0.0, 0.0, 0.3, 0.6, 1.0, 1.0, 1.0][seed as usize % 8],
        }
    }
}

/// How far from the true one a shadow's edge may be, in pixels.
const SHADOW_SHIFT: f64 = 2.0;
/// How close above a surface a thing may be and cast no shadow on it, in pixels.
const SHADOW_LIFT: f64 = 3.5;

/// A point that a shadow may fall on.
pub struct Receiver {
    /// Where its sample is on the triangle.
    pub position: DVec3,
    /// The point that the pixel is lit at, from which the way to a light is measured.
    pub shaded: DVec3,
    /// The triangle's normal and the smooth one, both on the side that is seen.
    pub front: DVec3,
    pub normal: DVec3,
    /// See [`Triangle::curved_side`](crate::solids::Triangle::curved_side).
    pub curved_side: f64,
    /// The side of a pixel there.
    pub pixel: f64,
}

/// A ray of light beside the one that reaches a receiver, in pixels.
#[derive(Clone, Copy, Default)]
struct Probe {
    /// Across the light.
    shift: DVec2,
    /// How far above the surface it ends.
    lift: f64,
}

impl Receiver {
    /// The share of a light that arrives. `in_shadow` tests the segment from a point along a vector.
    pub fn visibility(
        &self,
        towards: DVec3,
        distance: f64,
        edges: ShadowEdges,
        in_shadow: impl Fn(DVec3, DVec3) -> bool,
    ) -> f64 {
        let is_dark = |probe: Probe| {
            let end = self.end_of(probe, towards, distance);
            let to_light = self.shaded + towards * distance.min(1e9) - end;
            to_light.dot(towards) > 0.0 && in_shadow(end, to_light)
        };
        match edges {
            _ if self.normal.dot(towards) <= 0.0 => 0.0,
            ShadowEdges::Exact => f64::from(!is_dark(Probe::default())),
            ShadowEdges::Soft { share, probes } => {
                let shifts = spiral(probes).map(|at| at * SHADOW_SHIFT);
                let probes =
                    shifts.flat_map(|shift| [0.0, SHADOW_LIFT].map(|lift| Probe { shift, lift }));
                let mut verdicts = probes.map(is_dark);
                let first = verdicts.next().unwrap();
                if verdicts.all(|it| it == first) { f64::from(!first) } else { share.amount() }
            }
        }
    }

    /// Where a probe's ray ends.
    fn end_of(&self, Probe { shift, lift }: Probe, towards: DVec3, distance: f64) -> DVec3 {
        let (right, up) = towards.any_orthonormal_pair();
        let aside = (right * shift.x + up * shift.y) * self.pixel;
        let way = (towards - aside / distance).normalize();
        let facing = self.front.dot(way);
        let slant = self.normal.dot(towards);
        let rise = if facing > 0.0 {
            // It meets the face's plane. A slope-scaled bias may follow the smooth normal.
            lift * self.pixel / facing.min(slant) - self.front.dot(aside) / facing
        } else {
            // The face has turned away and its normals have not. It stands for a curved surface, which its
            // neighbours do not shade.
            lift * self.pixel / slant + self.curved_side
        };
        self.position + aside + way * rise
    }
}

/// Points that fill the unit disc evenly, from its centre outwards.
fn spiral(count: u32) -> impl Iterator<Item = DVec2> {
    let golden_angle = std::f64::consts::PI * (3.0 - f64::sqrt(5.0));
    let point = move |i: f64| DVec2::from_angle(i * golden_angle) * (i / f64::from(count)).sqrt();
    (0..count).map(f64::from).map(point)
}
