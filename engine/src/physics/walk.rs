//! The character controller: steps, edges and moving ground, on top of collide and slide.
//!
//! A move is first tried on the level. If something is in the way, it is tried again as three: up
//! by the step height, forward, and down. The one that gets further wins.

use std::cmp::Reverse;

use glam::{Affine3, Vec3};
use hecs::Entity;

use super::character::{Character, Foothold};
use super::convex::{Convex, Gap};
use super::slide::{Mover, Slide, Slopes};

/// Steep surfaces that one drop may slide along before it finds the ground.
const SLIDES: usize = 3;
/// The least Y of a normal that holds a character up at all.
const WALL: f32 = 0.02;
/// Shares of the step height to rise by. A lower one may pass under a lintel that stops a higher.
const LIFTS: [f32; 3] = [1.0, 0.5, 0.25];

/// What holds a character up.
#[derive(Clone, Copy)]
struct Footing {
    entity: Entity,
    /// The height of that ground in the world.
    height: f32,
}

struct Walker<'m, 'a> {
    mover: &'m mut Mover<'a>,
    step_height: f32,
}

/// Moves a character whose parent is at `parent_frame`, and notes in it where it ends up standing.
pub(super) fn walk(
    mover: &mut Mover<'_>,
    character: &mut Character,
    parent_frame: Affine3,
    velocity: Vec3,
    seconds: f32,
) -> Slide {
    let within = |value: f32, least: f32, most: f32| value.max(least).min(most);
    let size = mover.shape.bounds().size().max_element();
    mover.slopes = Slopes::up_to(character.max_slope);
    let step_height = within(character.step_height, 0.0, 4.0 * size);
    let mut walker = Walker { mover, step_height };

    let held = character.foothold.and_then(|it| walker.ride(&it, parent_frame, size));
    let (mut slide, footing) = match held {
        Some(depth) if velocity.y <= 0.0 => walker.stride(velocity, seconds, depth),
        _ => walker.fly(velocity, seconds),
    };
    character.foothold = footing.and_then(|Footing { entity, height }| {
        (slide.ground, slide.velocity.y) = (Some(entity), 0.0);
        let ground_frame = walker.mover.around.colliders.get(entity)?.frame();
        let (center, depth) = (walker.mover.shape.center, height - walker.sole());
        Some(Foothold { ground: entity, ground_frame, parent_frame, center, depth })
    });
    slide
}

impl Walker<'_, '_> {
    /// Moves as the ground has since the last move, and returns the foothold's depth. `None` if the
    /// ground is gone, or if the game has put the character more than its `size` away.
    fn ride(&mut self, foothold: &Foothold, parent_frame: Affine3, size: f32) -> Option<f32> {
        let shift = |old: Affine3, new: Affine3| match old == new {
            true => Vec3::ZERO,
            false => {
                let local = old.matrix3.inverse_or_zero() * (foothold.center - old.translation);
                (new.matrix3 - old.matrix3) * local + (new.translation - old.translation)
            }
        };
        let by_parent = shift(foothold.parent_frame, parent_frame);
        let ground = self.mover.around.colliders.get(foothold.ground);
        let ground = ground
            .filter(|_| self.mover.shape.center.distance(foothold.center + by_parent) <= size)?;
        let carry = shift(foothold.ground_frame, ground.frame()) - by_parent;
        if carry != Vec3::ZERO && carry.length().is_finite() {
            self.mover.around.ignored = Some(foothold.ground);
            self.mover.glide(carry, Vec3::ZERO);
            self.mover.around.ignored = None;
        }
        Some(foothold.depth)
    }

    /// A move that starts in the air, or with a jump.
    fn fly(&mut self, velocity: Vec3, seconds: f32) -> (Slide, Option<Footing>) {
        self.mover.prepare(velocity * seconds, 0.0);
        let slide = self.mover.glide(velocity * seconds, velocity);
        (slide, if velocity.y <= 0.0 { self.land(0.0) } else { None })
    }

    /// A move that starts on ground which is `depth` above the sole.
    fn stride(&mut self, velocity: Vec3, seconds: f32, depth: f32) -> (Slide, Option<Footing>) {
        let (motion, skin) = (velocity.with_y(0.0) * seconds, self.mover.skin);
        let (heading, length) = motion.normalize_and_length();
        let drop = (self.step_height - depth).max(0.0) + length * self.mover.slopes.grade;
        self.mover.prepare(motion, drop);
        let (start, highest) =
            (self.mover.shape, self.sole() + depth + self.step_height + 2.0 * skin);
        let level = (self.mover.glide(motion, velocity), self.land(drop));
        if level.0.obstacle.is_none() || self.step_height == 0.0 {
            return level;
        }

        let level_end = self.mover.shape;
        let lead = |shape: &Convex| shape.center - level_end.center;
        // A very short move may not get over the skin to the step, and is then tried longer.
        let lengths = [length].into_iter().chain((length < 2.0 * skin).then_some(2.0 * skin));
        for length in lengths {
            for share in LIFTS {
                self.mover.shape = start;
                let lift = self.rise(self.step_height * share + skin);
                let slide = self.mover.glide(heading * length, velocity);
                if lead(&self.mover.shape).dot(heading) > skin / 2.0
                    && let Some(footing) = self.land(lift + drop).filter(|it| it.height <= highest)
                    && let landed = lead(&self.mover.shape)
                    && landed.dot(heading) > skin / 2.0
                    // It has gone up a step, or over a bump with lower ground behind it.
                    && (landed.y > skin / 2.0
                        || slide.obstacle.is_none() && landed.dot(heading) > 4.0 * skin)
                {
                    return (slide, Some(footing));
                }
                if slide.obstacle.is_none() {
                    break;
                }
            }
        }
        self.mover.shape = level_end;
        level
    }

    /// Goes straight up as far as there is room, and returns how far that was.
    fn rise(&mut self, height: f32) -> f32 {
        let before = self.mover.shape.center.y;
        // Sliding lets it pass a wall that leans over it by a little.
        self.mover.glide(Vec3::Y * height, Vec3::ZERO);
        self.mover.shape.center.y - before
    }

    /// Drops onto the ground if there is some within `reach`, and otherwise stays where it is.
    fn land(&mut self, reach: f32) -> Option<Footing> {
        if let Some((footing, _)) = self.footing() {
            return Some(footing);
        }
        let (start, skin) = (self.mover.shape, self.mover.skin);
        let (mut motion, mut last_normal) = (Vec3::NEG_Y * (reach + 2.0 * skin), None);
        for _ in 0..SLIDES {
            let Some((share, _, gap)) = self.mover.first_contact(self.mover.shape, motion) else {
                break;
            };
            self.mover.shape.center += motion * share;
            if let Some((footing, support)) = self.footing() {
                // It backs off straight up, so that standing on an edge does not move it off.
                self.mover.back_off_along(Vec3::Y / support.normal.y.max(0.1), support.width);
                return Some(footing);
            }
            self.mover.back_off(gap);
            motion = self.mover.slopes.along(motion * (1.0 - share), gap.normal, last_normal);
            last_normal = Some(gap.normal);
        }
        self.mover.shape = start;
        None
    }

    /// What the character stands on where it is now, and the gap to that.
    fn footing(&mut self) -> Option<(Footing, Gap)> {
        let flatness = |&(entity, gap): &(Entity, Gap)| (gap.normal.y.to_bits(), Reverse(entity));
        let (shape, slopes) = (self.mover.shape, self.mover.slopes);
        let point_of = |gap: &Gap| shape.support(-gap.normal) - gap.normal * gap.width;
        let gaps = self.mover.contacts(&shape).map(|(_, gap)| gap);
        let (nearest, slack) =
            (gaps.min_by(|a, b| a.width.total_cmp(&b.width))?, self.mover.skin / 16.0);
        // An edge in the plane of the nearest surface is a seam, whose normal is not the slope's.
        let is_seam = |gap: &Gap| {
            gap.width > nearest.width + slack
                && (point_of(gap) - point_of(&nearest)).dot(nearest.normal) < slack
        };
        let supports =
            self.mover.contacts(&shape).filter(|(_, gap)| gap.normal.y > WALL && !is_seam(gap));
        // The bits of positive floats are in the order of their values.
        let (entity, gap) = supports.max_by_key(flatness)?;
        let point = point_of(&gap);

        // Two steep surfaces that face each other hold it up if the crease between them is gentle.
        let grade = self.mover.slopes.grade;
        let makes_a_wedge = |(_, other): (Entity, Gap)| {
            let crease = gap.normal.cross(other.normal);
            gap.normal.with_y(0.0).dot(other.normal) < 0.0
                && crease.y.abs() <= crease.with_y(0.0).length() * grade
        };
        if slopes.is_ground(gap.normal) || self.mover.contacts(&shape).any(makes_a_wedge) {
            return Some((Footing { entity, height: point.y }, gap));
        }
        Some((self.tread_behind(point, gap.normal)?, gap))
    }

    /// The top of the step that `point` is on the edge or the bevel of, if that is low enough.
    ///
    /// A round shape meets an edge at a steep angle, which says nothing of the ground there. This
    /// drops a point behind the edge, at a few distances.
    fn tread_behind(&mut self, point: Vec3, normal: Vec3) -> Option<Footing> {
        let (skin, inwards) = (self.mover.skin, -normal.with_y(0.0).normalize_or_zero());
        let highest = self.sole() + self.step_height + skin;
        if point.y > highest {
            return None;
        }
        let (widest_bevel, start) = (self.step_height / self.mover.slopes.grade, highest + skin);
        let drop = Vec3::Y * (point.y - 4.0 * skin - start);
        [0.0, 0.25, 1.0].into_iter().find_map(|share| {
            let above = (point + inwards * (2.0 * skin + widest_bevel * share)).with_y(start);
            let (share, entity, gap) =
                self.mover.first_contact(Convex::sphere(above, 0.0), drop)?;
            let height = start + drop.y * share - gap.width;
            let is_tread = self.mover.slopes.is_ground(gap.normal) && height <= highest;
            is_tread.then_some(Footing { entity, height })
        })
    }

    /// The height of the collider's lowest point.
    fn sole(&self) -> f32 {
        self.mover.shape.bounds().min.y
    }
}
