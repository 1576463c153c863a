//! The score, the clock, the sights, the way to the next golden cube, and hints at the controls.

use cubelet::Device;
use cubelet::prelude::*;

use crate::field::{GOLD, Golden};
use crate::round::{Round, SECONDS, URGENT};

const SHADE: Color = Color::rgba(0.004, 0.003, 0.02, 0.93);
const MARGIN: f32 = 24.0;
/// The hints go once the player has had time to read them.
const SECONDS_OF_HINTS: f32 = 8.0;

pub fn draw(ctx: &mut Context<Round>) {
    if !ctx.state.has_begun {
        return;
    }
    ctx.hud.scale_to_fit();
    draw_status(&mut ctx.hud, &ctx.state);
    if ctx.time.paused {
        return;
    }
    let middle = ctx.hud.size() / 2.0;
    ctx.hud.circle(middle, 9.0, Color::WHITE.with_alpha(0.0)).outline(2.0, Color::WHITE);
    if !ctx.state.is_over() {
        point_to_gold(ctx);
    } else if ctx.state.golden > 0 {
        draw_result(&mut ctx.hud, &ctx.state);
    }
    if ctx.state.is_over() || ctx.state.seconds_left > SECONDS - SECONDS_OF_HINTS {
        draw_hints(&mut ctx.hud, &ctx.input);
    }
}

fn draw_status(hud: &mut Hud, round: &Round) {
    let Round { score, found, golden, seconds_left, .. } = *round;
    let urgency = if seconds_left < URGENT { Color::hex(0xff6060) } else { Color::WHITE };
    // The clock has a plate of a fixed size, so that it does not twitch with its digits.
    hud.rect(vec2(0.0, MARGIN), vec2(124.0, 60.0), SHADE).rounded(16.0).anchor(Anchor::Top);
    let clock = hud.text(vec2(-41.0, MARGIN + 6.0), format_args!("{seconds_left:04.1}"));
    clock.size(42.0).color(urgency).anchor(Anchor::Top).pivot(Anchor::TopLeft);

    hud.rect(vec2(-MARGIN, MARGIN), vec2(124.0, 84.0), SHADE)
        .rounded(16.0)
        .anchor(Anchor::TopRight);
    let gold = hud.text(vec2(-MARGIN - 62.0, MARGIN + 8.0), format_args!("{found} / {golden}"));
    gold.size(32.0).color(Color::hex(GOLD)).anchor(Anchor::TopRight).pivot(Anchor::Top);
    let points = hud.text(vec2(-MARGIN - 62.0, MARGIN + 51.0), format_args!("{score} points"));
    points.size(20.0).anchor(Anchor::TopRight).pivot(Anchor::Top);
}

/// An arrow circles the sights, and points to the nearest golden cube until that is inside its circle.
fn point_to_gold(ctx: &mut Context<Round>) {
    const RADIUS: f32 = 150.0;
    let Ok(eye) = ctx.world.get::<&Transform>(ctx.state.player).map(|eye| *eye) else { return };
    let golden = ctx.world.query_mut::<&Transform>().with::<&Golden>().into_iter();
    let ways = golden.map(|place| place.position - eye.position);
    let Some(way) = ways.min_by(|one, other| one.length().total_cmp(&other.length())) else {
        return;
    };
    let middle = ctx.hud.size() / 2.0;
    let units_a_pixel = ctx.hud.size().x / ctx.size().0 as f32;
    let seen_at = ctx.pixel_of(eye.position + way).map(|pixel| pixel * units_a_pixel);
    if seen_at.is_some_and(|point| point.distance(middle) < RADIUS) {
        return;
    }
    let direction = vec2(way.dot(eye.right()), -way.dot(eye.up())).normalize_or(Vec2::X);
    let tip = middle + direction * RADIUS;
    for (width, color) in [(12.0, SHADE), (6.0, Color::hex(GOLD))] {
        for side in [direction.perp(), -direction.perp()] {
            ctx.hud.line(tip, tip + (side - direction) * 16.0, width, color);
        }
    }
}

fn draw_result(hud: &mut Hud, round: &Round) {
    hud.rect(vec2(0.0, -120.0), vec2(420.0, 124.0), SHADE).rounded(20.0).anchor(Anchor::Center);
    let banner = if round.is_won() { "You found them all!" } else { "Time is up" };
    hud.text(vec2(0.0, -140.0), banner).size(42.0).anchor(Anchor::Center);
    let best = round.preferences.best_score;
    let verdict = if round.is_record { "A new best score:" } else { "Best score:" };
    let line = hud.text(vec2(0.0, -90.0), format_args!("{verdict} {best}"));
    line.size(26.0).color(Color::hex(GOLD)).anchor(Anchor::Center);
}

fn draw_hints(hud: &mut Hud, input: &Input) {
    let hint = |action| input.hint(action).to_string();
    // A stick is named once, and not for each of its directions.
    let group = |actions: [&'static str; 4]| {
        let names = actions.map(hint);
        let stick =
            names[0].strip_suffix(" up").filter(|it| names.iter().all(|name| name.starts_with(it)));
        stick.map_or(names.join(" "), str::to_owned)
    };
    let look = group(["look_up", "-look_right", "-look_up", "look_right"]);
    let entries = [
        (group(["move_forward", "-move_right", "-move_forward", "move_right"]), "fly"),
        (if input.device() == Device::Pad { look } else { "Mouse".into() }, "look"),
        (format!("{} / {}", hint("-move_up"), hint("move_up")), "sink, rise"),
        (hint("boost"), "boost"),
        (hint("shoot"), "shoot"),
        (format!("{} / {}", hint("add_cube"), hint("remove_cube")), "add, remove a cube"),
        (hint("pause"), "pause"),
        (hint("restart"), "restart"),
    ];
    // Lines break only between entries, since the spaces inside one are no-break spaces.
    let entries =
        entries.map(|(control, deed)| format!("{control}: {deed}").replace(' ', "\u{a0}"));
    let (text, height) = match input.device() {
        Device::Touchscreen => ("Drag anywhere to look".into(), 290.0),
        _ => (entries.join("     "), MARGIN),
    };
    let width = hud.size().x - 2.0 * MARGIN;
    let hints = hud.text(vec2(0.0, -height), text).size(20.0).wrap(width);
    hints.background(SHADE).rounded(12.0).anchor(Anchor::Bottom);
}
