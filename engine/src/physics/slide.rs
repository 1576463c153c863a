//! Moving a character as far as it can go, and along whatever stops it.
//!
//! This is collide and slide, after Fauerby, "Improved collision detection and response" (2003).
//! Each sweep is by conservative advancement, from Mirtich's thesis (1996).

use glam::Vec3;
use hecs::Entity;

use super::character::USUAL_SLOPE;
use super::convex::{Convex, Gap};
use super::surroundings::{Piece, Surroundings};

/// Surfaces that one move may slide along in turn.
const SLIDES: usize = 6;
/// Steps towards one surface. Flat ones take one or two; grazing a sphere takes the most.
const ADVANCES: usize = 24;

/// What came of [`Context::move_and_slide`](crate::Context::move_and_slide).
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Slide {
    /// The velocity without the part that went into floors, walls and ceilings. Start the next
    /// move from this one.
    pub velocity: Vec3,
    /// What the character now stands on: a surface that slopes by 45° or less, or as much as
    /// its [`Character`](crate::Character) allows.
    pub ground: Option<Entity>,
    /// The last wall, steep slope or ceiling that it ran into.
    pub obstacle: Option<Entity>,
}

/// A character on its way through its surroundings.
pub(super) struct Mover<'a> {
    pub shape: Convex,
    pub around: Surroundings<'a>,
    pub slopes: Slopes,
    /// The room kept to every surface, so that the seam between two flush ones catches nothing.
    pub skin: f32,
}

impl<'a> Mover<'a> {
    pub fn new(shape: Convex, around: Surroundings<'a>) -> Self {
        // Far from the origin, positions are too coarse for a thin skin.
        let coarse = shape.center.abs().max_element() * 2e-6;
        let skin = (shape.bounds().size().min_element() * 0.004).max(coarse).max(1e-5);
        Self { shape, around, slopes: Slopes::up_to(USUAL_SLOPE), skin }
    }

    /// The whole move of an entity that is no [`Character`](super::Character).
    pub fn slide(&mut self, velocity: Vec3, seconds: f32) -> Slide {
        let motion = velocity * seconds;
        let drop = motion.with_y(0.0).length() / self.slopes.least_ground_y;
        self.prepare(motion, drop);
        let was_on_ground = velocity.y <= 0.0 && self.settle(2.0 * self.skin).is_some();
        let mut slide = self.glide(motion, velocity);
        if velocity.y <= 0.0 {
            // Walking down a slope follows it, instead of leaving it in hops.
            let reach = if was_on_ground { drop } else { 0.0 };
            slide.ground = self.settle(reach + 2.0 * self.skin);
        }
        if slide.ground.is_some() {
            slide.velocity.y = 0.0;
        }
        slide
    }

    /// Gathers what `motion` and then a `drop` are likely to meet, and gets clear of it.
    pub fn prepare(&mut self, motion: Vec3, drop: f32) {
        let bounds = self.shape.bounds();
        let swerve = (motion.length() / 2.0).min(bounds.size().min_element()) + 4.0 * self.skin;
        self.around.gather(bounds.swept(motion).swept(Vec3::NEG_Y * drop).grown(swerve));
        self.push_out();
    }

    /// Moves by `motion` along whatever it meets, and takes the same parts out of `velocity`.
    pub fn glide(&mut self, mut motion: Vec3, velocity: Vec3) -> Slide {
        let (mut slide, mut last_normal) = (Slide { velocity, ..Slide::default() }, None);
        for _ in 0..SLIDES {
            let Some((share, entity, gap)) = self.first_contact(self.shape, motion) else {
                self.shape.center += motion;
                break;
            };
            self.shape.center += motion * share;
            self.back_off(gap);
            motion = self.slopes.along(motion * (1.0 - share), gap.normal, last_normal);
            if self.slopes.is_ground(gap.normal) {
                slide.velocity.y = slide.velocity.y.max(0.0);
            } else {
                slide.velocity = self.slopes.along(slide.velocity, gap.normal, last_normal);
                slide.obstacle = Some(entity);
            }
            last_normal = Some(gap.normal);
        }
        slide
    }

    /// Leaves whatever has moved into the character, deepest first.
    fn push_out(&mut self) {
        let least = self.skin / 2.0;
        for _ in 0..SLIDES {
            match self.tightest(self.shape, |gap| gap.width < least) {
                Some((_, Gap { width, normal })) if width < 0.0 => {
                    self.shape.center += self.slopes.way_out(normal) * (least - width);
                }
                Some((_, gap)) => self.back_off(gap),
                None => break,
            }
        }
    }

    /// Drops onto the ground, if there is some within `reach`.
    fn settle(&mut self, reach: f32) -> Option<Entity> {
        let drop = Vec3::NEG_Y * reach;
        let (share, entity, gap) = self.first_contact(self.shape, drop)?;
        self.slopes.is_ground(gap.normal).then(|| {
            self.shape.center += drop * share;
            self.back_off(gap);
            entity
        })
    }

    /// Widens `gap` to the skin, unless that presses the character against something else.
    pub fn back_off(&mut self, gap: Gap) {
        self.back_off_along(self.slopes.way_out(gap.normal), gap.width);
    }

    /// The same for a gap of this `width`, which each move by `way_out` widens by 1.
    pub fn back_off_along(&mut self, way_out: Vec3, width: f32) {
        let backed = self.shape.moved(way_out * (self.skin - width).max(0.0));
        let least = width.min(self.skin / 4.0);
        if self.tightest(backed, |gap| gap.width < least).is_none() {
            self.shape = backed;
        }
    }

    /// The share of `motion` that is free for `shape`, and what is met there.
    pub fn first_contact(&mut self, shape: Convex, motion: Vec3) -> Option<(f32, Entity, Gap)> {
        let sweep = Sweep { shape, motion, skin: self.skin };
        let pieces = self.around.near(&shape, motion, self.skin);
        let first = pieces.filter_map(|piece| sweep.advance(piece)).reduce(f32::min)?;
        // At a seam two colliders are met at once, and only the nearer has the surface's true normal.
        let (entity, gap) =
            self.tightest(shape.moved(motion * first), |gap| sweep.closing(gap).is_some())?;
        Some((first, entity, gap))
    }

    /// All that `shape` rests against: what is not much further from it than the skin.
    pub fn contacts(&mut self, shape: &Convex) -> impl Iterator<Item = (Entity, Gap)> {
        let reach = 1.5 * self.skin;
        let pieces = self.around.near(shape, Vec3::ZERO, reach);
        pieces.map(|piece| (piece.entity, piece.gap_to(shape))).filter(move |it| it.1.width < reach)
    }

    /// The narrowest gap that `accept` takes, between `shape` and the solids around it.
    fn tightest(&mut self, shape: Convex, accept: impl Fn(&Gap) -> bool) -> Option<(Entity, Gap)> {
        let rank = |(entity, gap): (Entity, Gap)| (gap.width, entity.id());
        let pieces = self.around.near(&shape, Vec3::ZERO, self.skin);
        let gaps = pieces.map(|piece| (piece.entity, piece.gap_to(&shape)));
        gaps.filter(|(_, gap)| accept(gap)).reduce(|a, b| if rank(b) < rank(a) { b } else { a })
    }
}

/// A shape that moves in a straight line.
struct Sweep {
    shape: Convex,
    motion: Vec3,
    skin: f32,
}

impl Sweep {
    /// Conservative advancement: moves up to the plane that parts the two, until they all but touch.
    /// No step can pass that plane, so nothing is tunnelled through at any speed.
    fn advance(&self, piece: &Piece) -> Option<f32> {
        let mut share = 0.0;
        for _ in 0..ADVANCES {
            let gap = piece.gap_to(&self.shape.moved(self.motion * share));
            let speed = self.closing(&gap)?;
            if gap.width < self.skin / 2.0 {
                break;
            }
            share += (gap.width - self.skin / 4.0) / speed;
            if share > 1.0 {
                return None;
            }
        }
        Some(share)
    }

    /// How much of `gap` the whole motion would close, unless that is only rounding.
    fn closing(&self, gap: &Gap) -> Option<f32> {
        Some(-self.motion.dot(gap.normal)).filter(|&speed| speed > self.skin * 1e-3)
    }
}

/// Which surfaces are ground, and how a character moves along those and the others.
#[derive(Clone, Copy)]
pub(super) struct Slopes {
    /// The least Y of a normal that can be stood on.
    pub least_ground_y: f32,
    /// The rise of the steepest ground for each unit of run.
    pub grade: f32,
}

impl Slopes {
    /// Ground slopes by this many radians at most, which are kept between 10° and 80°.
    pub fn up_to(steepest: f32) -> Self {
        let degrees =
            if steepest.is_nan() { 10.0 } else { steepest.to_degrees().clamp(10.0, 80.0) };
        // The extra half degree lets it stand on a slope of just the stated angle.
        let slope = (degrees + 0.5).to_radians();
        Self { least_ground_y: libm::cosf(slope), grade: libm::tanf(slope) }
    }

    pub fn is_ground(self, normal: Vec3) -> bool {
        normal.y >= self.least_ground_y
    }

    /// The move that takes a character one unit further from a surface. From the ground it is
    /// straight up, so that nothing creeps downhill. From a steep slope it is level, so that nothing
    /// climbs.
    fn way_out(self, normal: Vec3) -> Vec3 {
        if self.is_ground(normal) {
            Vec3::Y / normal.y
        } else if normal.y > 0.0 {
            normal.with_y(0.0) / normal.with_y(0.0).length_squared()
        } else {
            normal
        }
    }

    /// What is left of `motion` along a surface. Where that leads back into the surface met before,
    /// only the crease between the two is left.
    pub fn along(self, motion: Vec3, normal: Vec3, before: Option<Vec3>) -> Vec3 {
        let left = motion - self.way_out(normal) * motion.dot(normal).min(0.0);
        let before = before.filter(|before| left.dot(*before) < -1e-4 * left.length());
        match before.and_then(|before| before.cross(normal).try_normalize()) {
            Some(crease) => left.project_onto_normalized(crease),
            None => left,
        }
    }
}
