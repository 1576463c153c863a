//! One animated model, spawned five times. Hold Space and the robots walk.

use cubelet::prelude::*;

fn main() -> Result {
    let mut app = App::with_options((), Options::from_args()?)?;
    app.environment.background = Color::hex(0x9cc4e4);
    app.environment.ambient = Color::rgb(0.3, 0.32, 0.4);
    app.environment.samples = 4;
    let eye = Transform::at(0.0, 2.0, 4.5).looking_at(Vec3::Y);
    app.world.spawn((eye, Camera::default(), OrbitControl::around(Vec3::Y)));
    app.world.spawn((Transform::IDENTITY, Sun::shining(vec3(1.0, -2.0, -2.0)).with_shadows(true)));
    let floor = Transform::IDENTITY.with_scale(vec3(10.0, 1.0, 5.0));
    app.world.spawn((floor, Mesh::plane(), Material::new(Color::hex(0x6a9a52))));

    let robot = Model::load(cubelet::asset_path("models/robot.glb"))?;
    for warning in robot.warnings() {
        eprintln!("{warning}");
    }
    for x in [-3.0, -1.5, 0.0, 1.5, 3.0] {
        let place = app.world.spawn((Transform::at(x, 0.0, 0.0),));
        let instance = robot.spawn(&mut app.world, place)?;
        app.world.get::<&mut AnimationPlayer>(place)?.speed = 1.0 + x / 8.0;

        // A child of a bone moves with it.
        let arm = instance.part("right forearm").ok_or("the robot has no right forearm")?;
        let in_hand = Transform::at(0.0, -0.42, 0.0).with_scale(Vec3::splat(0.2));
        app.world.spawn((Parent(arm), in_hand, Mesh::cube(), Tint(Color::hex(0xffd23c))));
    }

    app.input.bind("walk", Key::Space | PadButton::South);
    app.add_system(Stage::Update, |ctx| -> Result {
        let animation = if ctx.input.held("walk") { "walk" } else { "wave" };
        for player in ctx.world.query_mut::<&mut AnimationPlayer>() {
            player.cross_fade(animation, 0.3)?;
        }
        ctx.hud.text(vec2(16.0, 16.0), format_args!("Hold {} to walk", ctx.input.hint("walk")));
        Ok(())
    });
    app.launch()
}
