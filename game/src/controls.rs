//! The game's actions. Flying and looking are the engine's; see `FlyControl`.

use cubelet::prelude::*;

/// The rows of the menu's page of controls.
pub const LABELS: [(&str, &str); 24] = [
    ("move_forward", "Fly forward"),
    ("-move_forward", "Fly back"),
    ("-move_right", "Fly left"),
    ("move_right", "Fly right"),
    ("move_up", "Rise"),
    ("-move_up", "Sink"),
    ("boost", "Boost"),
    ("shoot", "Shoot"),
    ("look_up", "Look up"),
    ("-look_up", "Look down"),
    ("-look_right", "Look left"),
    ("look_right", "Look right"),
    ("zoom", "Zoom in"),
    ("-zoom", "Zoom out"),
    ("add_cube", "Add a cube"),
    ("remove_cube", "Remove a cube"),
    ("pause", "Pause"),
    ("restart", "Restart"),
    ("statistics", "Statistics"),
    ("view", "View"),
    ("backface_culling", "Back-face culling"),
    ("frustum_culling", "Frustum culling"),
    ("occlusion_culling", "Occlusion culling"),
    ("freeze_culling", "Freeze culling"),
];

/// The engine shows these only to a player who touches the screen.
pub fn for_fingers<S>(ctx: &mut Context<S>) {
    ctx.ui.touch_stick("move_right", "move_forward");
    ctx.ui.touch_button("shoot", "Shoot");
    ctx.ui.touch_button("boost", "Boost").radius(44.0).offset(vec2(-12.0, -136.0));
    let pause = ctx.ui.touch_button("pause", "Pause");
    pause.radius(40.0).anchor(Anchor::TopLeft).offset(Vec2::splat(-12.0));
}

pub fn bind(input: &mut Input) {
    input.bind("shoot", Key::F | MouseButton::Left | PadButton::West | PadButton::RightThumb);
    input.bind("add_cube", Key::Space | PadButton::South);
    input.bind("remove_cube", Key::X | PadButton::East);
    input.bind("pause", Key::Escape | Key::P | PadButton::Start);
    input.bind("restart", Key::R | PadButton::Select);

    input.bind("statistics", Key::Tab | PadButton::North);
    input.bind("view", Key::V | PadButton::DpadUp);
    input.bind("backface_culling", Key::Digit1);
    input.bind("frustum_culling", Key::Digit2 | PadButton::DpadLeft);
    input.bind("occlusion_culling", Key::Digit3 | PadButton::DpadRight);
    input.bind("freeze_culling", Key::Digit4 | PadButton::DpadDown);
}
