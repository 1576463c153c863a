//! A camera that is in a world of its own, so that the game knows nothing of it.

use hecs::World;

use crate::input::{FlyControl, Input, cameras};
use crate::scene::{Eye, Transform};

#[derive(Default)]
pub(super) struct FreeCamera {
    pub is_on: bool,
    world: World,
}

impl FreeCamera {
    /// It follows the game's camera until it is first steered.
    pub fn fly(&mut self, game: &World, input: &Input, seconds: f32) {
        if !self.is_on {
            self.world.clear();
            let Some(Eye { camera, mut pose, .. }) = Eye::find(game) else { return };
            pose.matrix3.z_axis *= camera.handedness.forward_z();
            let (_, rotation, position) = pose.to_scale_rotation_translation();
            let place = Transform { position, rotation, ..Transform::IDENTITY };
            self.world.spawn((place, camera, FlyControl::default()));
        }
        let view = |world: &World| Eye::find(world).map(|eye| (eye.pose, eye.camera));
        let before = view(&self.world);
        cameras::fly(&mut self.world, input, seconds);
        self.is_on |= view(&self.world) != before;
    }

    pub fn eye(&self) -> Option<Eye> {
        Eye::find(&self.world).filter(|_| self.is_on)
    }
}
