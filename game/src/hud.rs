//! The score, the clock, the sights and the controls.

use cubelet::prelude::*;

use crate::field::GOLD;
use crate::round::{Round, URGENT};

const SHADE: Color = Color::rgba(0.0, 0.0, 0.01, 0.8);
const KEYS: &str = "WASD fly   Q/E sink, rise   mouse look   Shift boost   click shoot   \
    Space/X add, remove   Esc pause   R restart";
const PAD: &str = "sticks fly, look   triggers sink, rise   L3 boost   West shoot   \
    South/East add, remove   Start pause   Select restart";

pub fn draw(ctx: &mut Context<Round>) {
    if !ctx.state.has_begun {
        return;
    }
    let (width, height) = ctx.size();
    let Context { hud, state: round, input, time, .. } = ctx;
    let Round { score, found, golden, seconds_left, .. } = *round;
    hud.set_scale((width as f32 / 1280.0).min(height as f32 / 720.0));

    let urgency = if seconds_left < URGENT { Color::hex(0xff6060) } else { Color::WHITE };
    let clock = format_args!("{seconds_left:4.1}");
    hud.text(vec2(0.0, 16.0), clock)
        .size(34.0)
        .color(urgency)
        .background(SHADE)
        .anchor(Anchor::Top);
    hud.text(vec2(-16.0, 16.0), format_args!("gold {found:2}/{golden:<2}\nscore {score:4}"))
        .size(22.0)
        .color(Color::hex(GOLD))
        .background(SHADE)
        .anchor(Anchor::TopRight);
    if time.paused {
        return;
    }
    let controls = if input.pads().next().is_some() { PAD } else { KEYS };
    hud.text(vec2(0.0, -14.0), controls).size(16.0).background(SHADE).anchor(Anchor::Bottom);

    hud.circle(hud.size() / 2.0, 9.0, Color::WHITE.with_alpha(0.0)).outline(2.0, Color::WHITE);

    if round.is_over() && golden > 0 {
        let banner = if round.is_won() { "You found them all!" } else { "Time is up" };
        hud.text(vec2(0.0, -140.0), banner).size(44.0).background(SHADE).anchor(Anchor::Center);
    }
}
