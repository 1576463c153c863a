//! Whether a camera or a shadow may show what is inside a box. What none does is not posed or displaced.
//!
//! This is frustum culling of bounding spheres. For a shadow the sphere is swept away from the
//! light, which gives a shape around the caster's shadow volume.

use glam::{UVec2, Vec2, Vec3, Vec4};

use super::lights::Lights;
use super::settings::{RenderScale, RenderSettings};
use crate::geometry::Aabb;
use crate::raster::SHADOW_REACH;
use crate::scene::Eye;
use crate::scene::views::CameraView;

/// The margin around a caster, as a share of its distance from a point or spot light.
const LOCAL_MARGIN: f32 = 0.05;

#[derive(Default)]
pub(super) struct Visibility {
    /// By view. It is empty if nothing is to be culled.
    frusta: Vec<Frustum>,
    lights: Vec<ShadowLight>,
}

impl Visibility {
    pub fn update(
        &mut self,
        views: &[CameraView],
        lights: &Lights,
        settings: &RenderSettings,
        scale: &RenderScale,
    ) {
        let suns = lights.suns.iter().filter(|sun| sun.casts_shadows);
        let local = lights.lamps.iter().filter(|light| light.casts_shadows);
        let has_shadows = suns.clone().next().is_some() || local.clone().next().is_some();
        // The frustum must hold every caster that a pixel can read.
        let margin = if has_shadows { SHADOW_REACH } else { 1.0 };
        let culls = settings.frustum_culling && !settings.freeze_culling;
        let frustum = |view: &CameraView| Frustum::new(&view.eye, scale.of(view.size), margin);
        self.frusta.clear();
        self.frusta.extend(views.iter().filter(|_| culls).map(frustum));

        let local = local.map(|light| Sphere { center: light.position, radius: light.range });
        let is_seen = |reach: &Sphere| self.frusta.iter().any(|it| it.touches(*reach, Sweep::NONE));
        self.lights.clear();
        self.lights.extend(suns.map(|sun| ShadowLight::Directional(-sun.toward)));
        self.lights.extend(local.filter(is_seen).map(ShadowLight::Local));
    }

    /// Whether any view may show what is inside `bounds`, or its shadow.
    pub fn may_show(&self, bounds: Aabb) -> bool {
        let sphere = Sphere::around(bounds);
        let is_seen = |sweep| self.frusta.iter().any(|frustum| frustum.touches(sphere, sweep));
        let mut shadows = self.lights.iter().filter_map(|light| light.shadow_of(sphere));
        self.frusta.is_empty() || is_seen(Sweep::NONE) || shadows.any(is_seen)
    }

    /// Whether view number `view` may see what is inside `bounds`.
    pub fn may_see(&self, view: usize, bounds: Aabb) -> bool {
        self.frusta.get(view).is_none_or(|it| it.touches(Sphere::around(bounds), Sweep::NONE))
    }
}

#[derive(Clone, Copy)]
struct Sphere {
    center: Vec3,
    radius: f32,
}

impl Sphere {
    fn around(bounds: Aabb) -> Self {
        // Far from the origin, rounding moves a vertex by a noticeable amount.
        let rounding = bounds.center().abs().max_element() * 1e-6;
        Self { center: bounds.center(), radius: bounds.size().length() / 2.0 + rounding }
    }
}

/// A sphere moves by `motion * t` and its radius grows by `growth * t`, as `t` goes from 0 to `end`.
#[derive(Clone, Copy)]
struct Sweep {
    motion: Vec3,
    growth: f32,
    end: f32,
    /// This is added to the radius all the way.
    margin: f32,
}

impl Sweep {
    const NONE: Self = Self { motion: Vec3::ZERO, growth: 0.0, end: 0.0, margin: 0.0 };
}

enum ShadowLight {
    /// The way that the light travels.
    Directional(Vec3),
    /// All that the light reaches. A spot light counts as a point light.
    Local(Sphere),
}

impl ShadowLight {
    /// The sweep of `caster` that holds its shadow, if the light reaches it.
    fn shadow_of(&self, caster: Sphere) -> Option<Sweep> {
        match *self {
            Self::Directional(motion) => Some(Sweep { motion, end: f32::INFINITY, ..Sweep::NONE }),
            Self::Local(Sphere { center, radius: range }) => {
                let motion = caster.center - center;
                let margin = motion.length() * LOCAL_MARGIN;
                let growth = caster.radius + margin;
                let gap = (motion.length() - growth).max(f32::MIN_POSITIVE);
                (gap <= range).then(|| Sweep { motion, growth, end: range / gap - 1.0, margin })
            }
        }
    }
}

/// What a camera sees, as six planes.
struct Frustum {
    eye: Vec3,
    /// Each has a unit normal that points inwards, and in `w` how far inside it the eye is.
    planes: [Vec4; 6],
}

/// A frustum in the eye's own space. At a view depth `z`, it reaches `slope * z + offset` to each side.
struct Extent {
    slope: Vec2,
    offset: Vec2,
    near: f32,
    far: f32,
}

impl Frustum {
    /// It is larger than the view by `extra_pixels` on each side.
    fn new(eye: &Eye, size: UVec2, extra_pixels: f32) -> Self {
        let camera = eye.camera;
        let size = size.as_vec2();
        // In units of the world, at a view depth of 1.
        let pixel = 2.0 / (size.y * camera.zoom().abs());
        let margin = extra_pixels * pixel;
        let half = size * (pixel / 2.0) + margin;
        let Extent { slope, offset, near, far } = if camera.is_perspective() {
            Extent {
                slope: half,
                offset: Vec2::ZERO,
                near: camera.near * (1.0 - margin),
                far: camera.far * (1.01 + margin),
            }
        } else {
            // Far from an orthographic camera, a shadow map's texels outgrow its pixels.
            let extra = camera.near.abs().max(camera.far.abs()) * 0.005;
            Extent {
                slope: Vec2::ZERO,
                offset: half + extra,
                near: camera.near - margin - extra,
                far: camera.far + margin + extra,
            }
        };
        let in_eye_space = [
            Vec4::new(1.0, 0.0, slope.x, offset.x),
            Vec4::new(-1.0, 0.0, slope.x, offset.x),
            Vec4::new(0.0, 1.0, slope.y, offset.y),
            Vec4::new(0.0, -1.0, slope.y, offset.y),
            Vec4::new(0.0, 0.0, 1.0, -near),
            Vec4::new(0.0, 0.0, -1.0, far),
        ];
        let to_world = eye.pose.matrix3.inverse().transpose();
        let planes = in_eye_space.map(|plane| {
            let normal = to_world * plane.truncate();
            normal.extend(plane.w) / normal.length()
        });
        Self { eye: eye.position(), planes }
    }

    /// Whether the sphere is inside all planes at some moment of its sweep. Each plane cuts the
    /// range of moments short, as in Cyrus-Beck line clipping. NaN cuts nothing.
    fn touches(&self, sphere: Sphere, sweep: Sweep) -> bool {
        let mut first = 0.0f32;
        let mut last = sweep.end;
        for plane in self.planes {
            let center = plane.dot((sphere.center - self.eye).extend(1.0));
            let inside = center + sphere.radius + sweep.margin;
            let speed = plane.truncate().dot(sweep.motion) + sweep.growth;
            if speed > 0.0 {
                first = first.max(-inside / speed);
            } else if inside < 0.0 {
                return false;
            } else if speed < 0.0 {
                last = last.min(-inside / speed);
            }
        }
        first <= last
    }
}
