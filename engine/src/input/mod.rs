//! Input state and actions, and the cameras that are steered by them.

mod actions;
pub(crate) mod cameras;
mod chord;
pub(crate) mod claim;
mod control;
mod devices;
mod diversion;
mod drag;
mod event;
mod fingers;
mod latest_device;
pub(crate) mod rebinding;
mod rumble;
mod state;
pub(crate) mod touch;
mod typing;

pub use actions::Signal;
pub use cameras::{FlyControl, FollowControl, OrbitControl};
pub use chord::Modifier;
pub use control::{Control, Controls};
pub(crate) use devices::Source;
pub use devices::{Device, Key, MouseAxis, MouseButton, PadAxis, PadButton};
pub use drag::Drag;
pub use event::InputEvent;
pub use rumble::Rumble;
pub use state::Input;
