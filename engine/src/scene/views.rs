//! Where each camera draws: the whole frame, a rectangle of it, or a texture.

use glam::{UVec2, Vec2};
use hecs::{Entity, World};

use super::camera::{Camera, Eye};
use super::viewport::{RenderTarget, Viewport};
use crate::error::warn_once;
use crate::limits;

/// What a camera draws to, in the order of drawing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Destination {
    Texture,
    Frame,
    Viewport,
}

/// A camera, and the pixels that it draws.
#[derive(Clone, Copy, Debug)]
pub(crate) struct CameraView {
    pub eye: Eye,
    pub destination: Destination,
    pub corner: UVec2,
    pub size: UVec2,
}

impl CameraView {
    /// The view of one camera, whether or not it is active. `None` if it has no place or no pixels.
    pub fn of(world: &World, entity: Entity, frame: UVec2) -> Option<Self> {
        let camera = world.entity(entity).ok()?;
        let eye = Eye::place(world, (entity, &*camera.get::<&Camera>()?))?;
        let (destination, (corner, size)) =
            match (camera.get::<&RenderTarget>(), camera.get::<&Viewport>()) {
                (Some(target), _) => (Destination::Texture, (UVec2::ZERO, target.texture.size())),
                (None, Some(viewport)) => (Destination::Viewport, viewport.pixels(frame)),
                (None, None) => (Destination::Frame, (UVec2::ZERO, frame)),
            };
        (size.min_element() > 0).then_some(Self { eye, destination, corner, size })
    }

    pub fn contains(&self, pixel: Vec2) -> bool {
        let inside = pixel - self.corner.as_vec2();
        inside.cmpge(Vec2::ZERO).all() && inside.cmplt(self.size.as_vec2()).all()
    }
}

/// The views of one frame, in the order of drawing.
#[derive(Default)]
pub(crate) struct Views {
    pub all: Vec<CameraView>,
    /// The inspector's free camera, which takes the place of the first that draws to the frame.
    pub free_eye: Option<Eye>,
    cameras: Vec<(bool, Entity)>,
}

impl Views {
    pub fn find(&mut self, world: &World, frame: UVec2) {
        let mut query =
            world.query::<(Entity, &Camera, Option<&RenderTarget>, Option<&Viewport>)>();
        self.cameras.clear();
        self.cameras.extend(query.iter().filter_map(|(entity, camera, target, viewport)| {
            let draws = camera.active && (target.is_some() || viewport.is_some());
            draws.then_some((target.is_none(), entity))
        }));
        self.cameras.sort_unstable_by_key(|&(on_screen, entity)| (on_screen, entity.id()));

        let filling = Eye::find(world).and_then(|eye| CameraView::of(world, eye.entity, frame));
        self.all.clear();
        self.all.extend(filling.filter(|view| view.destination == Destination::Frame));
        for cameras in self.cameras.chunk_by(|a, b| a.0 == b.0) {
            if cameras.len() as u64 > limits::CAMERAS {
                warn_once!(
                    "{} cameras draw nothing; the limit is {}",
                    cameras.len() as u64 - limits::CAMERAS,
                    limits::CAMERAS
                );
            }
            let cameras = cameras.iter().take(limits::CAMERAS as usize);
            self.all.extend(cameras.filter_map(|&(_, it)| CameraView::of(world, it, frame)));
        }
        self.all.sort_unstable_by_key(|view| (view.destination, view.eye.entity.id()));
        let first = self.all.iter_mut().find(|view| view.destination != Destination::Texture);
        if let Some((view, free)) = first.zip(self.free_eye) {
            view.eye = Eye { entity: view.eye.entity, ..free };
        }
    }

    /// Those that draw to the frame, from the lowest to the topmost.
    pub fn on_screen(&self) -> &[CameraView] {
        &self.all[self.all.partition_point(|view| view.destination == Destination::Texture)..]
    }

    /// Whether they are sure to draw every pixel of the frame.
    pub fn cover(&self, frame: UVec2) -> bool {
        let (views, area) = (self.on_screen(), |size: UVec2| u64::from(size.x) * u64::from(size.y));
        let overlap = |a: &CameraView, b: &CameraView| {
            a.corner.max(b.corner).cmplt((a.corner + a.size).min(b.corner + b.size)).all()
        };
        let are_apart =
            (0..views.len()).all(|k| !views[..k].iter().any(|it| overlap(it, &views[k])));
        views.iter().any(|view| view.size == frame)
            || (are_apart && views.iter().map(|view| area(view.size)).sum::<u64>() == area(frame))
    }
}
