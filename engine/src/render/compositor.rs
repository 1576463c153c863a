//! Getting a view's pixels to where they belong: through its post effects, and then scaled up or into
//! a texture. A view that needs none of that, and has changed all over, is drawn straight to the frame.

use std::mem::{replace, swap};

use glam::UVec2;
use hecs::Entity;

use crate::raster::{
    Change, FrameStats, Picture, Pipeline, Plane, Planes, PostProcessor, Target, Temporal,
    Upscaler, ViewInputs, ViewMemory, blank,
};
use crate::shader::PostEffect;
use crate::stamp::Stamp;
use crate::texture::Texture;
use crate::workers::Workers;

/// The memory of a camera that has drawn nothing for this many frames is given back.
const IDLE_FRAMES: u32 = 120;

#[derive(Default)]
pub(super) struct Compositor {
    views: Vec<ViewOutput>,
    post: PostProcessor,
    upscaler: Upscaler,
    /// For a temporal picture that is built smaller than its target.
    built: Picture,
    texels: Vec<[u8; 4]>,
}

/// What one camera has drawn.
struct ViewOutput {
    camera: Entity,
    idle_frames: u32,
    memory: ViewMemory,
    picture: Picture,
    /// The picture's colours before its post effects, while tiles are kept. Otherwise it is empty.
    unprocessed: Vec<u32>,
    /// The fingerprint of those effects.
    effects: u64,
    temporal: Option<Temporal>,
    /// That of the texels that it last gave a texture.
    texels: Option<Stamp>,
}

/// How a view is drawn, and what is done to it then.
pub(super) struct Finish<'a> {
    pub camera: Entity,
    /// The size that it is drawn at.
    pub size: UVec2,
    /// The size that it is built up to from earlier frames, if it is.
    pub temporal: Option<UVec2>,
    pub smooth: bool,
    /// The planes that its destination has.
    pub planes: Planes,
    pub may_keep_tiles: bool,
    pub effects: &'a [PostEffect],
    pub time: f32,
    pub workers: &'a Workers,
}

/// What became of a view.
pub(super) struct Composed {
    pub stats: FrameStats,
    pub change: Change,
    /// Whether it has been drawn straight to its target.
    pub is_delivered: bool,
}

impl Compositor {
    pub fn start_frame(&mut self) {
        self.views.retain_mut(|view| {
            view.idle_frames += 1;
            view.idle_frames <= IDLE_FRAMES
        });
    }

    /// Where a camera's output is in the list. It is added if it is new.
    fn find(&mut self, camera: Entity) -> usize {
        let known = self.views.iter().position(|view| view.camera == camera);
        let index = known.unwrap_or_else(|| {
            // Cameras that come and go must not pile up.
            self.views.retain(|view| view.idle_frames <= 1);
            self.views.push(ViewOutput::new(camera));
            self.views.len() - 1
        });
        self.views[index].idle_frames = 0;
        index
    }

    /// Draws what has changed in a view, to the `target` if it can, or else to be delivered later.
    pub fn draw(
        &mut self,
        pipeline: &mut Pipeline,
        mut inputs: ViewInputs<'_>,
        finish: &Finish<'_>,
        target: Option<Target<'_>>,
    ) -> Composed {
        let Finish { size, effects, time, workers, .. } = *finish;
        let index = self.find(finish.camera);
        let view = &mut self.views[index];
        view.temporal = finish.temporal.map(|_| view.temporal.take().unwrap_or_default());
        inputs.jittered = view
            .temporal
            .as_mut()
            .zip(finish.temporal)
            .map(|(it, built)| it.start_frame(size, built));
        inputs.multisampled &= view.temporal.is_none();
        let planes = Plane::ALL.map(|plane| {
            let is_temporal =
                matches!(plane, Plane::Motion | Plane::Trace) && view.temporal.is_some();
            finish.planes[plane as usize] || is_temporal || PostProcessor::reads(effects, plane)
        });
        let change =
            view.memory.kept.compare(&inputs, size, planes, finish.may_keep_tiles, workers);
        let is_plain = change == Change::All && effects.is_empty() && view.temporal.is_none();
        if let Some(target) = target.filter(|target| is_plain && target.size == size) {
            pipeline.draw(&inputs, target, &mut view.memory, workers);
            return Composed { stats: view.memory.kept.stats, change, is_delivered: true };
        }

        let hash = PostProcessor::fingerprint(effects, time);
        let mut has_changed = replace(&mut view.effects, hash) != hash;
        view.memory.kept.stats.times = Default::default();
        if has_changed || change != Change::Nothing {
            view.undo_effects();
            if change != Change::Nothing {
                let target = view.picture.target(size, |plane| planes[plane as usize]);
                has_changed |= pipeline.draw(&inputs, target, &mut view.memory, workers);
            }
            if change != Change::All && !effects.is_empty() {
                view.unprocessed.clone_from(&view.picture.planes[Plane::Color as usize]);
            }
            self.post.apply(effects, &mut view.picture, time, workers);
        }
        if let Some(temporal) = view.temporal.as_mut().filter(|it| has_changed || !it.is_settled())
        {
            has_changed = temporal.add(&view.picture, view.memory.kept.has_moved);
        }
        let change = if has_changed { change.max(Change::Some) } else { Change::Nothing };
        Composed { stats: view.memory.kept.stats, change, is_delivered: false }
    }

    /// Stands in for [`Compositor::draw`], for a camera that nothing can be seen through.
    pub fn draw_nothing(&mut self, finish: &Finish<'_>, background: u32) -> Composed {
        let index = self.find(finish.camera);
        let view = &mut self.views[index];
        view.memory.kept.forget();
        view.temporal = None;
        view.unprocessed.clear();
        let wanted = |plane: Plane| {
            finish.planes[plane as usize] || PostProcessor::reads(finish.effects, plane)
        };
        clear(&mut view.picture.target(finish.size, wanted), background);
        self.post.apply(finish.effects, &mut view.picture, finish.time, finish.workers);
        Composed { stats: FrameStats::default(), change: Change::All, is_delivered: false }
    }

    /// Copies a view that has been drawn to its place in the frame.
    pub fn deliver(&mut self, mut target: Target<'_>, finish: &Finish<'_>) {
        let index = self.find(finish.camera);
        let ViewOutput { picture, temporal, .. } = &mut self.views[index];
        let workers = finish.workers;
        if let Some((temporal, size)) = temporal.as_mut().zip(finish.temporal) {
            let mut colors = target.take_colors();
            if size == colors.size {
                temporal.show(picture, &mut colors, workers);
            } else {
                temporal.show(
                    picture,
                    &mut self.built.target(size, |plane| plane == Plane::Color),
                    workers,
                );
                self.upscaler.copy(&self.built, &mut colors, true, workers);
            }
        }
        self.upscaler.copy(picture, &mut target, finish.smooth, workers);
    }

    /// Gives a view that has been drawn to a texture, unless that shows it already.
    pub fn deliver_texels(&mut self, texture: &Texture, change: Change, finish: &Finish<'_>) {
        let index = self.find(finish.camera);
        let view = &mut self.views[index];
        if change == Change::Nothing && view.texels == Some(texture.current().stamp) {
            return;
        }
        self.texels.clear();
        self.texels.extend(view.picture.rgba(finish.planes[Plane::Alpha as usize]));
        texture.set_pixels(self.texels.as_flattened()).expect("the picture has the texture's size");
        view.texels = Some(texture.current().stamp);
    }
}

impl ViewOutput {
    fn new(camera: Entity) -> Self {
        Self {
            camera,
            idle_frames: 0,
            memory: ViewMemory::default(),
            picture: Picture::default(),
            unprocessed: Vec::new(),
            effects: 0,
            temporal: None,
            texels: None,
        }
    }

    /// Gives the picture the colours back that its tiles were drawn with.
    fn undo_effects(&mut self) {
        if !self.unprocessed.is_empty() {
            swap(&mut self.unprocessed, &mut self.picture.planes[Plane::Color as usize]);
            self.unprocessed.clear();
        }
    }
}

/// Fills a target that no camera draws.
pub(super) fn clear(target: &mut Target<'_>, background: u32) {
    let background = if target.has(Plane::Alpha) { 0 } else { background };
    for plane in Plane::ALL {
        let word = if plane == Plane::Color { background } else { blank(plane) };
        target.rows(plane).for_each(|row| row.fill(word));
    }
}
