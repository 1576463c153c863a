//! Runs in a window, paced to the display.

use std::time::{Duration, Instant};

use winit::application::ApplicationHandler;
use winit::event::{DeviceEvent, DeviceId, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::WindowId;

use super::events;
#[cfg(feature = "gamepad")]
use super::pads::Pads;
use super::run::Run;
use super::screen::{Screen, window_error};
use crate::app::App;
use crate::app::recording::Cue;
use crate::error::Result;
use crate::frame::Frame;
use crate::input::InputEvent;

/// A longer gap, such as a sleep of the machine, counts as this long.
const LONGEST_FRAME: Duration = Duration::from_millis(250);
/// How often a hidden window, whose game stands still, looks for Ctrl-C.
const HIDDEN_WAKE: Duration = Duration::from_millis(100);
/// The time between two looks at the scenes' files on disk.
const BETWEEN_LOOKS: Duration = Duration::from_millis(250);

pub(super) fn play<S: 'static>(app: &mut App<S>, run: &mut Run, display: EventLoop<()>) -> Result {
    let now = Instant::now();
    let mut player = Player {
        app,
        run,
        screen: None,
        #[cfg(feature = "gamepad")]
        pads: Pads::open(),
        live: Cue::default(),
        last_frame: now,
        next_frame: now,
        next_look: now,
        focused: false,
        covered: false,
        closing: false,
        outcome: None,
    };
    let ended = display.run_app(&mut player).map_err(window_error);
    // If the display itself went away, a last frame is still owed to the screenshot.
    player.screen = None;
    player.closing = true;
    player.outcome.take().unwrap_or_else(|| player.frame().and(ended))
}

struct Player<'a, S> {
    app: &'a mut App<S>,
    run: &'a mut Run,
    screen: Option<Screen>,
    #[cfg(feature = "gamepad")]
    pads: Option<Pads>,
    /// What has come in for the next frame.
    live: Cue,
    last_frame: Instant,
    next_frame: Instant,
    next_look: Instant,
    focused: bool,
    covered: bool,
    closing: bool,
    /// Set once the run is over.
    outcome: Option<Result>,
}

impl<S: 'static> Player<'_, S> {
    /// Runs and shows one frame, and returns whether it was the last.
    fn frame(&mut self) -> Result<bool> {
        let Self { app, run, live, .. } = self;
        let now = Instant::now();
        let window_size = self.screen.as_ref().and_then(Screen::size);
        live.seconds = (now - self.last_frame).min(LONGEST_FRAME).as_secs_f32();
        live.size = window_size.unwrap_or(app.size());
        self.last_frame = now;

        let size_before = app.size();
        let seconds = run.cue(app, live)?;
        let is_last = self.closing || run.is_at_end();
        if is_last {
            app.reload_error = None;
        } else if !run.is_replay() && now >= self.next_look {
            self.next_look = now + BETWEEN_LOOKS;
            app.watch_scenes();
        }
        match self.screen.as_mut().zip(window_size) {
            Some((screen, size)) if size == app.size() => screen.present(|pixels| {
                app.step_into(seconds, pixels)?;
                if is_last || app.is_quitting() {
                    app.keep_frame(pixels);
                }
                Ok(())
            })?,
            // A replay keeps its recorded size, whatever the window's.
            other_size => {
                app.step(seconds)?;
                if let Some((screen, (width, _))) = other_size {
                    screen.present(|pixels| {
                        copy_to_corner(app.frame(), pixels, width as usize);
                        Ok(())
                    })?;
                    if app.size() != size_before {
                        screen.ask_for_size(app.size());
                    }
                }
            }
        }
        self.obey_game();
        self.next_frame = (self.next_frame + self.pace(seconds)).max(now);
        Ok(is_last || self.app.is_quitting())
    }

    /// Does what the last frame asked of the window and the pads.
    fn obey_game(&mut self) {
        let is_live = !self.run.is_replay();
        if let Some(screen) = &mut self.screen {
            screen.set_title(&self.app.window.title);
            screen.grab_cursor(is_live && self.focused && self.app.input.cursor_captured());
        }
        #[cfg(feature = "gamepad")]
        if let Some(pads) = self.pads.as_mut().filter(|_| is_live) {
            pads.rumble(&self.app.input);
        }
    }

    /// The time from the start of a frame that lasted `seconds` to the start of the next.
    fn pace(&self, seconds: f32) -> Duration {
        match self.app.window.frame_rate {
            _ if self.run.is_replay() => {
                Duration::from_secs_f32(seconds.min(LONGEST_FRAME.as_secs_f32()))
            }
            Some(rate) if rate > 0 => Duration::from_secs(1) / rate,
            _ => self.screen.as_ref().map_or(Duration::ZERO, Screen::refresh),
        }
    }

    /// A game that nobody can see waits, unless it has an end to reach.
    fn waits_unseen(&self) -> bool {
        let hidden = self.covered || self.screen.as_ref().and_then(Screen::size).is_none();
        hidden && self.run.length.is_none() && !self.closing && !self.run.is_interrupted()
    }
}

impl<S: 'static> ApplicationHandler for Player<'_, S> {
    fn resumed(&mut self, display: &ActiveEventLoop) {
        if self.screen.is_none() && self.outcome.is_none() {
            match Screen::open(display, &self.app.window.title, self.app.size()) {
                Ok(screen) => self.screen = Some(screen),
                Err(error) => self.outcome = Some(Err(error)),
            }
            self.last_frame = Instant::now();
        }
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        self.live.input.extend(events::translate(&event));
        let Some(screen) = &mut self.screen else { return };
        match event {
            // A new scale factor comes as a new size too: a frame has the window's real pixels.
            WindowEvent::Resized(size) => screen.resized(size),
            WindowEvent::Moved(_) | WindowEvent::ScaleFactorChanged { .. } => screen.moved(),
            WindowEvent::Focused(focused) => self.focused = focused,
            WindowEvent::Occluded(covered) => self.covered = covered,
            WindowEvent::CloseRequested => self.closing = true,
            WindowEvent::Destroyed => (self.screen, self.closing) = (None, true),
            _ => {}
        }
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let (DeviceEvent::MouseMotion { delta: (x, y) }, true) = (event, self.focused) {
            self.live.input.push(InputEvent::Motion(x as f32, y as f32));
        }
    }

    fn about_to_wait(&mut self, display: &ActiveEventLoop) {
        let now = Instant::now();
        if self.outcome.is_none() && now >= self.next_frame {
            if self.waits_unseen() {
                (self.last_frame, self.next_frame) = (now, now + HIDDEN_WAKE);
            } else {
                #[cfg(feature = "gamepad")]
                if let Some(pads) = &mut self.pads {
                    pads.poll(|event| self.live.input.push(event));
                }
                self.outcome = match self.frame() {
                    Ok(false) => None,
                    last => Some(last.map(drop)),
                };
            }
        }
        match self.outcome {
            Some(_) => display.exit(),
            None => display.set_control_flow(ControlFlow::WaitUntil(self.next_frame)),
        }
    }
}

/// Copies as much of `frame` as fits to the top left of `pixels`, and makes the rest black.
fn copy_to_corner(frame: &Frame, pixels: &mut [u32], width: usize) {
    pixels.fill(0);
    let shared = width.min(frame.width() as usize);
    for (to, from) in pixels.chunks_mut(width).zip(frame.pixels().chunks(frame.width() as usize)) {
        to[..shared].copy_from_slice(&from[..shared]);
    }
}
