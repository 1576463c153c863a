//! Real gamepads, through gilrs.

use std::time::Duration;

use gilrs::ev::filter::{Filter, axis_dpad_to_button};
use gilrs::ff::{BaseEffect, BaseEffectType, Effect, EffectBuilder, Repeat, Ticks};
use gilrs::{Axis, Button, EventType, GamepadId, Gilrs, GilrsBuilder};

use crate::clock::Instant;
use crate::input::{Input, InputEvent, PadAxis, PadButton, Rumble};

/// gilrs plays effects in ticks of this length.
const TICK: Duration = Duration::from_millis(50);
const LONGEST_RUMBLE_SECONDS: f32 = 3600.0;

/// The pads of this machine. A window calls `poll` before each frame and `rumble` after it.
pub(super) struct Pads {
    gilrs: Gilrs,
    /// The pads that were there from the start, which gilrs does not announce. Its list is read only
    /// once, since in a browser a pad stays on it after it is unplugged.
    unannounced: Vec<GamepadId>,
    /// By pad number.
    slots: Vec<Option<GamepadId>>,
    /// An effect stops when it is dropped, so each is kept until its end.
    effects: Vec<(Effect, Instant)>,
}

impl Pads {
    /// `None` where the system offers no way to pads, which is no reason not to play.
    pub fn open() -> Option<Self> {
        // The default filters drop small moves and apply a dead zone, which is `Input`'s job.
        let builder = GilrsBuilder::new().with_default_filters(false).set_update_state(false);
        let gilrs = builder.build().ok()?;
        let unannounced = gilrs.gamepads().map(|(id, _)| id).collect();
        Some(Self { gilrs, unannounced, slots: Vec::new(), effects: Vec::new() })
    }

    /// Adds all that has happened since the last call to `events`. With `coalesce`, only the last
    /// event of each control is kept, so that the list does not grow while the game waits.
    pub fn poll(&mut self, events: &mut Vec<InputEvent>, coalesce: bool) {
        let mut send = |event| {
            if coalesce {
                events.retain(|&earlier| !is_same_control(earlier, event));
            }
            events.push(event);
        };
        for id in self.unannounced.drain(..) {
            number(&mut self.slots, id, &mut send);
        }
        while let Some(event) =
            self.gilrs.next_event().filter_ev(&axis_dpad_to_button, &mut self.gilrs)
        {
            self.gilrs.update(&event);
            if event.event == EventType::Disconnected {
                if let Some(pad) = self.slots.iter().position(|&slot| slot == Some(event.id)) {
                    self.slots[pad] = None;
                    send(InputEvent::PadPlugged(pad as u8, false));
                }
            } else if self.gilrs.connected_gamepad(event.id).is_some()
                && let Some(pad) = number(&mut self.slots, event.id, &mut send)
                && let Some(event) = translate(pad, event.event)
            {
                send(event);
            }
        }
    }

    /// Starts the rumbles that the latest frame asked for.
    #[cfg_attr(target_family = "wasm", allow(dead_code, reason = "gilrs has no rumble there"))]
    pub fn rumble(&mut self, input: &Input) {
        let now = Instant::now();
        self.effects.retain(|&(_, end)| end > now);
        for rumble in input.rumbles().iter().filter(|rumble| rumble.seconds > 0.0) {
            let length = Duration::from_secs_f32(rumble.seconds.min(LONGEST_RUMBLE_SECONDS));
            // A pad that has no motors, or was just unplugged, stays still.
            if let Ok(effect) = self.play(rumble, length) {
                self.effects.push((effect, now + length + 2 * TICK));
            }
        }
    }

    fn play(&mut self, rumble: &Rumble, length: Duration) -> Result<Effect, gilrs::ff::Error> {
        let magnitude = |strength: f32| (strength * f32::from(u16::MAX)) as u16;
        let mut effect = EffectBuilder::new();
        effect.repeat(Repeat::For(Ticks::from_ms(length.max(TICK).as_millis() as u32)));
        for kind in [
            BaseEffectType::Strong { magnitude: magnitude(rumble.strong) },
            BaseEffectType::Weak { magnitude: magnitude(rumble.weak) },
        ] {
            effect.add_effect(BaseEffect { kind, ..BaseEffect::default() });
        }
        for (id, gamepad) in self.gilrs.gamepads() {
            let is_meant = |pad: u8| self.slots.get(usize::from(pad)) == Some(&Some(id));
            if gamepad.is_ff_supported() && rumble.pad.is_none_or(is_meant) {
                effect.add_gamepad(&gamepad);
            }
        }
        let effect = effect.finish(&mut self.gilrs)?;
        effect.play()?;
        Ok(effect)
    }
}

fn is_same_control(a: InputEvent, b: InputEvent) -> bool {
    match (a, b) {
        (InputEvent::PadAxis(p, a, _), InputEvent::PadAxis(q, b, _)) => (p, a) == (q, b),
        (InputEvent::PadButton(p, a, _), InputEvent::PadButton(q, b, _)) => (p, a) == (q, b),
        _ => false,
    }
}

/// The pad's number. A new pad gets the lowest that is free, and is announced.
fn number<Id: Copy + PartialEq>(
    slots: &mut Vec<Option<Id>>,
    id: Id,
    send: &mut impl FnMut(InputEvent),
) -> Option<u8> {
    if let Some(known) = slots.iter().position(|&slot| slot == Some(id)) {
        return Some(known as u8);
    }
    let free = slots.iter().position(Option::is_none).unwrap_or(slots.len());
    let pad = u8::try_from(free).ok()?;
    slots.resize(slots.len().max(free + 1), None);
    slots[free] = Some(id);
    send(InputEvent::PadPlugged(pad, true));
    Some(pad)
}

fn translate(pad: u8, event: EventType) -> Option<InputEvent> {
    let axis = |axis, value| Some(InputEvent::PadAxis(pad, axis, value));
    match event {
        EventType::ButtonPressed(it, _) => Some(InputEvent::PadButton(pad, button(it)?, true)),
        EventType::ButtonReleased(it, _) => Some(InputEvent::PadButton(pad, button(it)?, false)),
        EventType::ButtonChanged(Button::LeftTrigger2, to, _) => axis(PadAxis::LeftTrigger, to),
        EventType::ButtonChanged(Button::RightTrigger2, to, _) => axis(PadAxis::RightTrigger, to),
        EventType::AxisChanged(Axis::LeftStickX, to, _) => axis(PadAxis::LeftX, to),
        EventType::AxisChanged(Axis::LeftStickY, to, _) => axis(PadAxis::LeftY, to),
        EventType::AxisChanged(Axis::RightStickX, to, _) => axis(PadAxis::RightX, to),
        EventType::AxisChanged(Axis::RightStickY, to, _) => axis(PadAxis::RightY, to),
        _ => None,
    }
}

fn button(button: Button) -> Option<PadButton> {
    Some(match button {
        Button::South => PadButton::South,
        Button::East => PadButton::East,
        Button::West => PadButton::West,
        Button::North => PadButton::North,
        Button::LeftTrigger => PadButton::LeftBumper,
        Button::RightTrigger => PadButton::RightBumper,
        Button::Select => PadButton::Select,
        Button::Start => PadButton::Start,
        Button::Mode => PadButton::Mode,
        Button::LeftThumb => PadButton::LeftThumb,
        Button::RightThumb => PadButton::RightThumb,
        Button::DPadUp => PadButton::DpadUp,
        Button::DPadDown => PadButton::DpadDown,
        Button::DPadLeft => PadButton::DpadLeft,
        Button::DPadRight => PadButton::DpadRight,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pad_keeps_its_number_and_a_new_one_fills_the_gap() {
        let (mut slots, mut events) = (vec![None, Some('b')], Vec::new());
        let numbers =
            ['b', 'c', 'd', 'c'].map(|id| number(&mut slots, id, &mut |it| events.push(it)));
        assert_eq!(numbers, [1, 0, 2, 0].map(Some));
        assert_eq!(events, [0, 2].map(|pad| InputEvent::PadPlugged(pad, true)));
    }
}
