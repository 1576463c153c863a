//! Cameras that fly, orbit and follow, steered by actions that every [`Input`](crate::Input) starts with.

mod fly;
mod follow;
mod orbit;
mod steering;

pub use fly::FlyControl;
pub(crate) use fly::fly;
pub use follow::FollowControl;
pub(crate) use follow::follow;
pub use orbit::OrbitControl;
pub(crate) use orbit::orbit;
pub(crate) use steering::along_ground;
