use cubelet::prelude::*;

fn main() -> Result {
    let mut app = App::new();
    app.world.spawn((Transform::at(0.0, 1.0, 3.0).looking_at(Vec3::ZERO), Camera::default()));
    app.world.spawn((Transform::IDENTITY, Sun::shining(vec3(-1.0, -3.0, -2.0))));
    app.world.spawn((Transform::IDENTITY, Mesh::cube(), Spin::about(Vec3::Y, 1.0)));
    app.launch()
}
