//! The game loop in a window, paced to the display.

use std::time::Duration;

use winit::application::ApplicationHandler;
use winit::event::{DeviceEvent, DeviceId, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow};
use winit::window::WindowId;

use super::connection::Connection;
use super::speakers::Speakers;
use super::window::Window;
use crate::app::AnyApp;
use crate::clock::Instant;
use crate::error::{Result, warn};
use crate::input::InputEvent;
use crate::platform::events;
use crate::platform::interrupt::Interrupt;
#[cfg(feature = "gamepad")]
use crate::platform::pads::Pads;
use crate::platform::runner::{Runner, Screen};

/// How often the loop looks at the pads and for Ctrl-C while the window is hidden.
const HIDDEN_INTERVAL: Duration = Duration::from_millis(50);

pub(in crate::platform) fn play(
    app: &mut dyn AnyApp,
    runner: &mut Runner,
    connection: Connection,
) -> Result {
    let now = Instant::now();
    let mut game = GameLoop {
        speakers: (!app.options().mute).then(|| Speakers::connect(&mut app.audio)),
        app,
        runner,
        window: None,
        #[cfg(feature = "gamepad")]
        pads: Pads::open(),
        last_frame: now,
        next_frame: now,
        outcome: None,
    };
    let connected = connection.run(&mut game);
    let outcome = game.outcome.take().unwrap_or(Ok(()));
    drop(game);
    // The keys that are down now will come up with no window to report it.
    app.input.release_keyboard_and_mouse();
    // A lost display explains whatever else failed, and the game itself is whole.
    if connected.is_err() {
        runner.finish(app, Ok(())).unwrap_or_else(warn);
    }
    connected.and(outcome)
}

struct GameLoop<'a> {
    app: &'a mut dyn AnyApp,
    runner: &'a mut Runner,
    window: Option<Window>,
    speakers: Option<Speakers>,
    #[cfg(feature = "gamepad")]
    pads: Option<Pads>,
    last_frame: Instant,
    next_frame: Instant,
    /// Set once the run is over.
    outcome: Option<Result>,
}

impl GameLoop<'_> {
    fn run_frame_if_due(&mut self) {
        let now = Instant::now();
        if self.outcome.is_some() || now < self.next_frame {
            return;
        }
        self.runner.stopping |= Interrupt::came();
        // A game that nobody can see waits, unless it has an end to reach.
        let waits = self.window.as_ref().is_some_and(Window::is_hidden)
            && self.runner.length.is_none()
            && !self.runner.stopping;
        // gilrs misses a pad that is unplugged and plugged in again between two polls, so it is
        // polled while the game waits too.
        #[cfg(feature = "gamepad")]
        if let Some(pads) = &mut self.pads {
            pads.poll(&mut self.runner.input, waits);
        }
        if waits {
            (self.last_frame, self.next_frame) = (now, now + HIDDEN_INTERVAL);
            return;
        }
        match self.run_frame(now) {
            Ok(false) => self.next_frame = (self.next_frame + self.frame_interval()).max(now),
            last => self.outcome = Some(last.map(drop)),
        }
    }

    /// Runs and shows one frame, does what it asks of the devices, and returns whether it was the last.
    fn run_frame(&mut self, now: Instant) -> Result<bool> {
        let seconds = (now - std::mem::replace(&mut self.last_frame, now)).as_secs_f32();
        let screen = self.window.as_mut().map(|window| window as &mut dyn Screen);
        let is_last = self.runner.tick(self.app, seconds, screen)?;
        if let Some(speakers) = &mut self.speakers {
            speakers.open_if_needed();
        }
        let is_live = !self.runner.is_replay();
        if let Some(window) = &mut self.window {
            window.set_title(&self.app.window.title);
            window.grab_cursor(is_live && self.app.wants_cursor());
            window.set_fullscreen(is_live && self.app.window.fullscreen);
            window.allow_input_method(is_live && self.app.ui.takes_text());
        }
        #[cfg(feature = "gamepad")]
        if let Some(pads) = self.pads.as_mut().filter(|_| is_live) {
            pads.rumble(&self.app.input);
        }
        Ok(is_last)
    }

    /// The time from the start of the latest frame to the start of the next.
    fn frame_interval(&self) -> Duration {
        let refresh = self.window.as_ref().map(|window| window.refresh);
        self.runner.frame_interval(self.app).or(refresh).unwrap_or_default()
    }
}

impl ApplicationHandler for GameLoop<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.window.is_none() && self.outcome.is_none() {
            match Window::open(event_loop, &self.app.window.title, self.app.size()) {
                Ok(window) => self.window = Some(window),
                Err(error) => self.outcome = Some(Err(error)),
            }
            self.last_frame = Instant::now();
        }
    }

    fn window_event(&mut self, _: &ActiveEventLoop, id: WindowId, event: WindowEvent) {
        // The last events of an earlier run's window may come only now.
        let Some(window) = self.window.as_mut().filter(|window| window.id() == id) else { return };
        self.runner.input.extend(events::translate(&event));
        self.runner.input.extend(events::text(&event).chars().map(InputEvent::Text));
        match event {
            // On Windows, this is the only event that comes while the window is dragged.
            WindowEvent::RedrawRequested => {
                window.update(event);
                self.run_frame_if_due();
            }
            WindowEvent::CloseRequested => self.runner.stopping = true,
            WindowEvent::Destroyed => (self.window, self.runner.stopping) = (None, true),
            other => window.update(other),
        }
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let DeviceEvent::MouseMotion { delta: (x, y) } = event
            && self.window.as_ref().is_some_and(Window::is_focused)
        {
            self.runner.input.push(InputEvent::Motion(x as f32, y as f32));
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if Connection::is_lost() {
            return event_loop.exit();
        }
        self.run_frame_if_due();
        if self.outcome.is_none() {
            event_loop.set_control_flow(ControlFlow::WaitUntil(self.next_frame));
        } else if self.window.take().is_some() {
            // A dropped window leaves the screen only in the loop's next turn.
            event_loop.set_control_flow(ControlFlow::Poll);
        } else {
            event_loop.exit();
        }
    }

    /// After Cmd-Q on macOS the process ends when this returns, so the run is finished here.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        (self.window, self.runner.stopping) = (None, true);
        if self.outcome.is_none() {
            let last_frame = self.run_frame(Instant::now()).map(drop);
            // There may be no caller left to report a failure.
            self.runner.finish(self.app, last_frame).unwrap_or_else(warn);
        }
    }
}
