//! The game's actions. Flying and looking are the engine's; see `FlyControl`.

use cubelet::prelude::*;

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
