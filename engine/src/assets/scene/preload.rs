//! Reading a scene while the game goes on.
//!
//! The work is cut into steps. The first finds which files the scene needs, each of the next decodes one,
//! and the last plans the scene, and finds those files in the table of what is loaded. A thread takes the
//! steps. Where there can be none, as in a browser, each frame takes a few.

use std::any::Any;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;
use std::time::Duration;

use super::components::Components;
use super::document::{Document, FileKind};
use super::load::{self, ReadScene};
use super::paths;
use crate::assets::watched::{self, Handover};
use crate::assets::{Model, file};
use crate::audio::Sound;
use crate::clock::Instant;
use crate::error::Result;
use crate::texture::{Panorama, Texture};

/// How long a frame goes on taking steps, where no thread does.
const TIME_IN_A_FRAME: Duration = Duration::from_millis(8);
/// Progress is counted in bytes, and opening a file counts for this many.
const BYTES_FOR_OPENING: u64 = 4096;

pub(super) struct Preload {
    /// Absolute, because the working folder may change.
    pub path: PathBuf,
    /// The progress as the game sees it in this frame.
    pub shown: f32,
    shared: Arc<Shared>,
    thread: Option<JoinHandle<Handover>>,
}

struct Shared {
    job: Mutex<Job>,
    /// The bits of the job's progress, which can be read during a step.
    progress: AtomicU32,
    /// Tells the thread to take no more steps.
    is_stopped: AtomicBool,
}

struct Job {
    path: PathBuf,
    components: Components,
    /// The files that are left, the next one last. It is `None` before the first step.
    files: Option<Vec<Needed>>,
    /// What has been decoded, so that it stays in the table.
    held: Vec<Box<dyn Any + Send>>,
    bytes_done: u64,
    bytes_in_all: u64,
    outcome: Option<Result<ReadScene>>,
}

struct Needed {
    path: PathBuf,
    kind: FileKind,
    bytes: u64,
}

impl Preload {
    /// `path` is absolute.
    pub fn start(path: PathBuf, components: Components) -> Self {
        let job = Job {
            path: path.clone(),
            components,
            files: None,
            held: Vec::new(),
            bytes_done: 0,
            bytes_in_all: 0,
            outcome: None,
        };
        let shared =
            Arc::new(Shared { job: Mutex::new(job), progress: 0.into(), is_stopped: false.into() });
        let source = file::source();
        let own = shared.clone();
        let thread = std::thread::Builder::new().name("cubelet-loader".into()).spawn(move || {
            file::set_source(source);
            own.work_while(&|| !own.is_stopped.load(Relaxed));
            watched::hand_over()
        });
        Self { path, shown: 0.0, shared, thread: thread.ok() }
    }

    /// How far it has really got, from 0 to 1. It is 1 only when all is done, or has failed.
    pub fn poll(&self) -> f32 {
        if self.thread.is_none() {
            let start = Instant::now();
            self.shared.work_while(&|| start.elapsed() < TIME_IN_A_FRAME);
        }
        f32::from_bits(self.shared.progress.load(Relaxed))
    }

    /// Waits for the rest.
    pub fn finish(mut self) -> Result<ReadScene> {
        match self.thread.take().map(JoinHandle::join) {
            Some(Ok(handover)) => watched::take_over(handover),
            Some(Err(panic)) => std::panic::resume_unwind(panic),
            None => self.shared.work_while(&|| true),
        }
        self.shared.job().outcome.take().expect("every step has been taken")
    }
}

impl Drop for Preload {
    fn drop(&mut self) {
        self.shared.is_stopped.store(true, Relaxed);
    }
}

impl Shared {
    fn job(&self) -> MutexGuard<'_, Job> {
        self.job.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Takes steps until the job is done, or until it should not `go_on`.
    fn work_while(&self, go_on: &dyn Fn() -> bool) {
        let mut job = self.job();
        while job.outcome.is_none() && go_on() {
            job.step();
            let fraction = (job.bytes_done as f64 / job.bytes_in_all.max(1) as f64) as f32;
            let progress = if job.outcome.is_some() { 1.0 } else { fraction.min(0.999) };
            self.progress.store(progress.to_bits(), Relaxed);
        }
    }
}

impl Job {
    fn step(&mut self) {
        let Some(files) = &mut self.files else { return self.survey() };
        let Some(Needed { path, kind, bytes }) = files.pop() else {
            self.outcome = Some(load::read(&self.path, &self.components));
            return self.held.clear();
        };
        // A failure comes up again in the last step, which says where the scene names the file.
        self.held.push(match kind {
            FileKind::Model => Box::new(Model::load(path)),
            FileKind::Texture => Box::new(Texture::load(path)),
            FileKind::Panorama => Box::new(Panorama::load(path)),
            FileKind::Sound => Box::new(Sound::load(path)),
            FileKind::Scene => Box::new(()),
        });
        self.bytes_done += bytes;
    }

    /// Lists the files of the scene and of all its prefabs.
    fn survey(&mut self) {
        let kind = if Model::is_model_file(&self.path) { FileKind::Model } else { FileKind::Scene };
        let mut waiting = vec![(self.path.clone(), kind)];
        let mut seen = HashSet::new();
        let mut files = Vec::new();
        while let Some((path, kind)) = waiting.pop() {
            if !seen.insert(file::real_path(&path)) {
                continue;
            }
            let mut bytes = size_of_file(&path);
            match kind {
                FileKind::Scene => {
                    waiting.extend(files_named_by(&path).unwrap_or_default());
                    // It has been read once now, and is read again in the last step.
                    self.bytes_done += bytes;
                    self.bytes_in_all += 2 * bytes;
                    continue;
                }
                FileKind::Model => {
                    let others = Model::files_beside(&path).into_iter();
                    let unseen = others.filter(|other| seen.insert(file::real_path(other)));
                    bytes += unseen.map(|other| size_of_file(&other)).sum::<u64>();
                }
                _ => {}
            }
            self.bytes_in_all += bytes;
            files.push(Needed { path, kind, bytes });
        }
        self.files = Some(files);
    }
}

fn size_of_file(path: &Path) -> u64 {
    BYTES_FOR_OPENING + file::source().metadata(path).map_or(0, |file| file.bytes)
}

fn files_named_by(scene: &Path) -> Result<Vec<(PathBuf, FileKind)>> {
    let document = Document::parse(&load::read_text(scene)?)?;
    let written = document.files().into_iter();
    Ok(written.map(|(written, kind)| (paths::resolve(scene, written), kind)).collect())
}
