//! The game loop in a page. The browser paces it, and stops it while the tab is hidden.

use std::time::Duration;

use winit::application::ApplicationHandler;
use winit::event::{DeviceEvent, DeviceId, WindowEvent};
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::platform::web::EventLoopExtWebSys;
use winit::window::WindowId;

use super::canvas::{Canvas, fill_screen};
use super::pointer::{Pointer, notches};
use super::speakers::Speakers;
use crate::app::AnyApp;
use crate::clock::Instant;
use crate::error::{Error, Result, warn};
use crate::input::InputEvent;
use crate::platform::events;
#[cfg(feature = "gamepad")]
use crate::platform::pads::Pads;
use crate::platform::runner::{self, LONGEST_FRAME, Runner, Screen};

/// A frame may come this early, since the browser's callbacks are not evenly spaced.
const JITTER: Duration = Duration::from_millis(4);

/// What is done with a run once it is over, given its outcome.
type Finish = Box<dyn FnOnce(Box<dyn AnyApp>, Runner, Result)>;

/// Hands the game to the browser, and returns.
pub(super) fn spawn(mut app: Box<dyn AnyApp>, runner: Runner, finish: Finish) -> Result {
    let (event_loop, now) = (EventLoop::new().map_err(Error::new)?, Instant::now());
    let game = Game {
        speakers: (!app.options().mute).then(|| Speakers::connect(&mut app.audio)),
        app,
        runner,
        finish,
        canvas: None,
        pointer: Pointer::default(),
        #[cfg(feature = "gamepad")]
        pads: Pads::open(),
        last_frame: now,
        next_frame: now,
    };
    event_loop.spawn_app(GameLoop(Some(game)));
    Ok(())
}

/// It holds the game until the run is over.
struct GameLoop(Option<Game>);

struct Game {
    app: Box<dyn AnyApp>,
    runner: Runner,
    finish: Finish,
    canvas: Option<Canvas>,
    pointer: Pointer,
    speakers: Option<Speakers>,
    #[cfg(feature = "gamepad")]
    pads: Option<Pads>,
    last_frame: Instant,
    next_frame: Instant,
}

impl Game {
    /// Returns whether the run is over.
    fn handle(&mut self, event: WindowEvent) -> Result<bool> {
        let Some(canvas) = &mut self.canvas else { return Ok(false) };
        let (input, pixel_size) = (&mut self.runner.input, canvas.pixel_size() as f32);
        match events::translate(&event) {
            Some(InputEvent::Cursor(x, y)) => {
                input.push(InputEvent::Cursor(x / pixel_size, y / pixel_size));
            }
            Some(InputEvent::MouseButton(button, down)) => self.pointer.click(button, down, input),
            Some(InputEvent::Wheel(_)) | None => {}
            Some(other) => input.push(other),
        }
        input.extend(events::text(&event).chars().map(InputEvent::Text));
        match event {
            WindowEvent::RedrawRequested => return self.run_frame_if_due(),
            WindowEvent::Resized(size) => canvas.outer_size = size,
            WindowEvent::Touch(touch) => self.pointer.touch(touch, pixel_size, input),
            WindowEvent::MouseWheel { delta, .. } => {
                input.push(InputEvent::Wheel(notches(delta, canvas.window.scale_factor())));
            }
            // A phone may drop the page from here on, without another word.
            WindowEvent::Occluded(true) => runner::leave(&mut *self.app).unwrap_or_else(warn),
            // The time for which the tab was hidden is not the game's.
            WindowEvent::Occluded(false) => self.last_frame = Instant::now(),
            _ => {}
        }
        Ok(false)
    }

    fn run_frame_if_due(&mut self) -> Result<bool> {
        let (Some(canvas), now) = (&mut self.canvas, Instant::now()) else { return Ok(false) };
        canvas.window.request_redraw();
        if canvas.size().is_none() || now + JITTER < self.next_frame {
            return Ok(false);
        }
        #[cfg(feature = "gamepad")]
        if let Some(pads) = &mut self.pads {
            pads.poll(&mut self.runner.input, false);
        }
        self.pointer.settle_clicks(&mut self.runner.input);
        let seconds = (now - std::mem::replace(&mut self.last_frame, now)).as_secs_f32();
        let is_last = self.runner.tick(&mut *self.app, seconds, Some(canvas))?;
        if let Some(speakers) = &mut self.speakers {
            speakers.fill(seconds.min(LONGEST_FRAME));
        }
        canvas.set_title(&self.app.window.title);
        if !self.runner.is_replay() {
            self.app.window.fullscreen = fill_screen(self.app.window.fullscreen);
            self.pointer.update_lock(self.app.wants_cursor(), &mut self.runner.input);
        }
        let interval = self.runner.frame_interval(&*self.app).unwrap_or_default();
        self.next_frame = (self.next_frame + interval).max(now);
        Ok(is_last)
    }
}

impl GameLoop {
    fn end(&mut self, event_loop: &ActiveEventLoop, outcome: Result) {
        if let Some(Game { app, runner, finish, .. }) = self.0.take() {
            finish(app, runner, outcome);
            event_loop.exit();
        }
    }
}

impl ApplicationHandler for GameLoop {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let Some(game) = self.0.as_mut().filter(|game| game.canvas.is_none()) else { return };
        match Canvas::open(event_loop, game.runner.is_replay().then(|| game.app.size())) {
            Ok(canvas) => game.canvas.insert(canvas).window.request_redraw(),
            Err(error) => self.end(event_loop, Err(error)),
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let is_over = self.0.as_mut().map_or(Ok(false), |game| game.handle(event));
        if is_over != Ok(false) {
            self.end(event_loop, is_over.map(drop));
        }
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let DeviceEvent::MouseMotion { delta: (x, y) } = event
            && let Some(game) = self.0.as_mut().filter(|game| game.pointer.mouse_counts())
        {
            game.runner.input.push(InputEvent::Motion(x as f32, y as f32));
        }
    }

    /// The page is being left, and the browser may keep it for its Back button or not.
    fn suspended(&mut self, event_loop: &ActiveEventLoop) {
        self.end(event_loop, Ok(()));
    }

    fn exiting(&mut self, event_loop: &ActiveEventLoop) {
        self.end(event_loop, Ok(()));
    }
}
