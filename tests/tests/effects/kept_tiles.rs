//! Only what has changed is drawn again, and the pixels are those of a full redraw.

use cubelet::hecs::Component;
use cubelet::prelude::*;
use cubelet::{FrameData, SimdLevel};
use cubelet_tests::{Dice, root, seeds};

use crate::{app_with, drew_nothing, outside};

/// A small world, and handles to all that can change in it.
struct Rig {
    app: App,
    dice: Dice,
    camera: Entity,
    /// It draws to the texture of a monitor.
    spy: Entity,
    things: Vec<Entity>,
    lamps: [Entity; 2],
    sun: Entity,
    robot: Entity,
    emitter: Entity,
    texture: Texture,
    stripes: Shader,
    dimmer: PostEffect,
    label: u8,
    line: Option<Vec3>,
}

type Change = (&'static str, fn(&mut Rig));

/// These touch a few tiles.
const LOCAL: &[Change] = &[
    ("nudge", |rig| {
        let step = rig.dice.vector(-0.3..0.3);
        rig.change_thing(|place: &mut Transform| place.position += step);
    }),
    ("leap", |rig| {
        let pose = small_pose(&mut rig.dice);
        rig.give_thing(pose);
    }),
    ("spawn", |rig| {
        let thing = rig.spawn_thing();
        rig.things.push(thing);
    }),
    ("despawn", |rig| {
        let thing = rig.thing();
        _ = rig.app.world.despawn(thing);
    }),
    ("tint", |rig| {
        let tint = Tint(rig.dice.color());
        rig.give_thing(tint);
    }),
    ("material", |rig| {
        let material = rig.material();
        rig.give_thing(material);
    }),
    ("tree material", |rig| {
        let material = TreeMaterial(rig.material());
        rig.toggle(rig.robot, material);
    }),
    ("texels", |rig| rig.texture.set_pixels(&rig.dice.blotches(16)).unwrap()),
    ("vertices", |rig| {
        let stretch = rig.dice.vector(0.7..1.3);
        rig.change_thing(|mesh: &mut Mesh| {
            let positions = Vec::from_iter(mesh.positions().iter().map(|at| at * stretch));
            let normals = mesh.normals().to_vec();
            mesh.set_vertices(&positions, &normals).unwrap();
        });
    }),
    ("pose", |rig| {
        let time = rig.dice.within(0.0..1.0);
        rig.change(rig.robot, |player: &mut AnimationPlayer| player.seek(time));
    }),
    ("parameter", |rig| rig.stripes.set("width", rig.dice.within(2.0..9.0)).unwrap()),
    ("own parameter", |rig| {
        let mut parameters = ShaderParameters::default();
        parameters.set(&rig.stripes, "width", rig.dice.within(2.0..9.0)).unwrap();
        rig.give_thing(parameters);
    }),
    ("hide", |rig| rig.toggle_thing(Hidden)),
    ("layers", |rig| rig.toggle_thing(Layers::only(1))),
    ("cast", |rig| rig.toggle_thing(NoShadowCasting)),
    ("receive", |rig| rig.toggle_thing(NoShadowReceiving)),
    ("model casts", |rig| rig.toggle(rig.robot, NoShadowCasting)),
    ("fade", |rig| rig.toggle(rig.robot, Opacity(0.4))),
    ("flash", |rig| rig.toggle(rig.robot, TreeTint::flash(Color::WHITE.with_alpha(0.5)))),
    ("billboard", |rig| rig.toggle_thing(Billboard::new(1.0, 2.0))),
    ("move a lamp", |rig| {
        let position = rig.dice.vector(-4.0..4.0);
        let lamp = rig.dice.pick(&rig.lamps);
        rig.change(lamp, |place: &mut Transform| place.position = position);
    }),
    ("dim a lamp", |rig| {
        let light = PointLight::new(rig.dice.color(), 4.0, 3.0).with_shadows(rig.dice.chance(0.7));
        rig.give(rig.lamps[0], light);
    }),
    ("sparks", |rig| rig.change(rig.emitter, |emitter: &mut Emitter| emitter.emit(9))),
    ("spy", |rig| {
        let place = outside(&mut rig.dice);
        rig.give(rig.spy, place);
    }),
    ("effect's parameter", |rig| rig.dimmer.set("gain", rig.dice.within(0.5..1.0)).unwrap()),
    ("label", |rig| rig.label = rig.dice.u8(..4)),
    ("gizmo", |rig| rig.line = rig.line.map(|_| rig.dice.vector(-4.0..4.0))),
    ("data", |rig| rig.app.draw_data(&mut FrameData::default())),
];

/// These touch them all.
const GLOBAL: &[Change] = &[
    ("camera", |rig| {
        let place = outside(&mut rig.dice);
        rig.give(rig.camera, place);
    }),
    ("projection", |rig| {
        let camera = rig.dice.pick(&[Camera::default(), Camera::orthographic(11.0)]);
        rig.give(rig.camera, camera.with_layers(Layers::only(0)));
    }),
    ("viewport", |rig| rig.toggle(rig.camera, Viewport::new(0.1, 0.0, 0.8, 0.9))),
    ("sun", |rig| {
        let sun = Sun::shining(rig.dice.vector(-1.0..1.0).with_y(-0.6));
        rig.give(rig.sun, sun.with_shadows(true));
    }),
    ("background", |rig| rig.app.environment.background = rig.dice.color()),
    ("ambient", |rig| rig.app.environment.ambient = rig.dice.color()),
    ("fog", |rig| rig.app.environment.fog = Some(Fog::new(rig.dice.color(), 5.0, 30.0))),
    ("bloom", |rig| rig.app.environment.bloom = 0.1 - rig.app.environment.bloom),
    ("occlusion", |rig| {
        let occlusion = &mut rig.app.environment.ambient_occlusion;
        *occlusion = occlusion.xor(Some(AmbientOcclusion::new(1.5, 1.0)));
    }),
    ("samples", |rig| rig.app.environment.samples ^= 5),
    ("effects", |rig| rig.toggle(rig.camera, PostEffects(vec![rig.dimmer.clone()]))),
    ("scale", |rig| rig.app.render_scale.scale = rig.dice.pick(&[1.0, 1.0, 0.7])),
    ("crisp", |rig| rig.app.render_scale.smooth ^= true),
    ("gizmos", |rig| rig.line = rig.line.xor(Some(Vec3::ONE))),
    ("size", |rig| rig.app.resize(rig.dice.u32(300..400), 270).unwrap()),
];

fn small_pose(dice: &mut Dice) -> Transform {
    dice.pose(4.0).with_scale(dice.vector(0.2..0.9))
}

impl Rig {
    fn new(seed: u64, threads: usize, robot_model: &Model) -> Self {
        let mut app = app_with((380, 270), threads, SimdLevel::default());
        let mut dice = Dice::new(seed);
        app.environment.ambient = Color::rgb(0.2, 0.2, 0.2);
        app.environment.samples = dice.pick(&[1, 4]);
        let world = &mut app.world;
        let camera =
            world.spawn((outside(&mut dice), Camera::default().with_layers(Layers::only(0))));
        let target = RenderTarget::new(70, 70).unwrap();
        let monitor = Material::default().with_texture(target.texture.clone()).with_unlit(true);
        world.spawn((small_pose(&mut dice), Mesh::cube(), monitor, Layers::only(0)));
        let spy = world.spawn((
            outside(&mut dice),
            Camera::default().with_layers(Layers::only(1)),
            target,
        ));
        world.spawn((Transform::at(0.0, -3.0, 0.0).with_scale(Vec3::splat(30.0)), Mesh::plane()));
        let sun = world
            .spawn((Transform::IDENTITY, Sun::shining(vec3(-1.0, -2.0, -0.5)).with_shadows(true)));
        let bulb = PointLight::new(Color::WHITE, 4.0, 3.0).with_shadows(true);
        let spot = SpotLight::new(Color::WHITE, 30.0, 12.0).with_shadows(true);
        let lamps = [world.spawn((dice.pose(3.0), bulb)), world.spawn((outside(&mut dice), spot))];
        let robot = world.spawn((small_pose(&mut dice),));
        robot_model.spawn(world, robot).unwrap();
        let player = world.query_one_mut::<&mut AnimationPlayer>(robot).unwrap();
        player.play("walk").unwrap();
        let emitter = world.spawn((small_pose(&mut dice), Emitter::new(0.0)));
        let stripes = Shader::surface(|s| {
            let wave = (s.uv.x * s.parameter("width", 5.0) + s.time).sin();
            s.discard(wave.gt(0.7));
        });
        let dimmer = PostEffect::new(|p| {
            p.color = p.color_at(p.screen_position + vec2(3.0, 0.0)) * p.parameter("gain", 0.8)
        });
        let mut rig = Self {
            texture: Texture::new(16, 16, &dice.blotches(16)).unwrap(),
            stripes: stripes.unwrap(),
            dimmer: dimmer.unwrap(),
            app,
            dice,
            camera,
            spy,
            things: Vec::new(),
            lamps,
            sun,
            robot,
            emitter,
            label: 0,
            line: None,
        };
        rig.things = Vec::from_iter((0..24).map(|_| rig.spawn_thing()));
        rig
    }

    fn material(&mut self) -> Material {
        let plain = Material::new(self.dice.color());
        let textured = plain.clone().with_texture(self.texture.clone());
        match self.dice.u8(..12) {
            0 => textured,
            1 => textured.with_alpha_mode(AlphaMode::Mask(0.5)),
            2 => textured.with_alpha_mode(AlphaMode::Blend),
            3 => plain.with_shader(self.stripes.clone()),
            4 => plain.with_roughness(0.3),
            _ => plain,
        }
    }

    fn spawn_thing(&mut self) -> Entity {
        let mesh = if self.dice.chance(0.5) { Mesh::cube() } else { self.dice.rock(8, 6) };
        let bundle = (small_pose(&mut self.dice), mesh, self.material());
        self.app.world.spawn(bundle)
    }

    fn thing(&mut self) -> Entity {
        self.dice.pick(&self.things)
    }

    /// Like the other ways to change an entity, it does nothing to one that is gone.
    fn give(&mut self, entity: Entity, component: impl Component) {
        _ = self.app.world.insert_one(entity, component);
    }

    fn toggle<T: Component>(&mut self, entity: Entity, component: T) {
        if self.app.world.remove_one::<T>(entity).is_err() {
            self.give(entity, component);
        }
    }

    fn change<T: Component>(&mut self, entity: Entity, change: impl FnOnce(&mut T)) {
        _ = self.app.world.query_one_mut::<&mut T>(entity).map(change);
    }

    fn give_thing(&mut self, component: impl Component) {
        let thing = self.thing();
        self.give(thing, component);
    }

    fn toggle_thing(&mut self, component: impl Component) {
        let thing = self.thing();
        self.toggle(thing, component);
    }

    fn change_thing<T: Component>(&mut self, change: impl FnOnce(&mut T)) {
        let thing = self.thing();
        self.change(thing, change);
    }

    fn step(&mut self, seconds: f32) {
        if self.label > 0 {
            self.app
                .hud
                .text(Vec2::splat(20.0), self.label)
                .background(Color::BLACK.with_alpha(0.5));
        }
        if let Some(end) = self.line {
            self.app.gizmos.line(Vec3::ZERO, end, Color::WHITE.with_alpha(0.5));
        }
        self.app.step(seconds).unwrap();
    }
}

/// A rig that keeps tiles, beside the same one that does not.
struct Twins {
    rigs: [Rig; 2],
    seed: u64,
    idle_frames: usize,
}

impl Twins {
    fn new(seed: u64) -> Self {
        let robot = Model::load(root().join("assets/models/robot.glb")).unwrap();
        let mut rigs = [2, 1].map(|threads| Rig::new(seed, threads, &robot));
        rigs[1].app.settings.full_redraw = true;
        Self { rigs, seed, idle_frames: 0 }
    }

    /// Makes a change, and runs a frame of some `seconds` and then some `still` ones.
    fn check(&mut self, (name, change): Change, seconds: f32, still: usize) {
        self.rigs.iter_mut().for_each(change);
        for frame in 0..=still {
            self.rigs.iter_mut().for_each(|rig| rig.step(if frame == 0 { seconds } else { 0.0 }));
            let [kept, full] = self.rigs.each_ref().map(|rig| &rig.app);
            let pairs = kept.frame().pixels().iter().zip(full.frame().pixels());
            let wrong = pairs.filter(|(kept, full)| kept != full).count();
            assert_eq!(wrong, 0, "seed {}, frame {frame} after {name}", self.seed);
            self.idle_frames += usize::from(drew_nothing(kept));
        }
    }
}

#[test]
fn whatever_changes_in_a_random_world_the_pixels_are_those_of_a_full_redraw() {
    for seed in seeds(3) {
        let mut twins = Twins::new(seed);
        let mut dice = Dice::new(seed);
        let mut changes = [LOCAL, LOCAL, GLOBAL].concat();
        dice.shuffle(&mut changes);
        for change in changes {
            twins.check(change, dice.pick(&[0.0, 0.0, 0.05]), dice.pick(&[0, 2, 2, 3]));
        }
        assert!(
            twins.idle_frames > 30,
            "seed {seed}: only {} frames were kept whole",
            twins.idle_frames
        );
        twins.check(("clear", |rig| rig.app.world.clear()), 0.0, 3);
    }
}

/// The casters move in small steps, so their shadows creep over the edges of tiles.
#[test]
fn shadows_that_creep_into_a_kept_tile_are_drawn() {
    for seed in seeds(4) {
        let mut twins = Twins::new(seed);
        twins.check(LOCAL[0], 0.0, 2);
        (0..40).for_each(|_| twins.check(LOCAL[0], 0.0, 0));
    }
}

#[test]
fn ambient_occlusion_reaches_into_kept_tiles() {
    let mut twins = Twins::new(5);
    let occlude = |rig: &mut Rig| {
        rig.app.environment.ambient_occlusion = Some(AmbientOcclusion::new(3.0, 2.0))
    };
    twins.check(("occlusion", occlude), 0.0, 2);
    (0..20).for_each(|_| twins.check(LOCAL[0], 0.0, 1));
}

#[test]
fn a_temporal_picture_is_that_of_a_full_redraw_too() {
    let mut twins = Twins::new(1);
    let halve = |rig: &mut Rig| {
        rig.app.resize(160, 120).unwrap();
        rig.app.render_scale.scale = 0.5;
        rig.app.render_scale.temporal = true;
    };
    twins.check(("temporal", halve), 0.0, 40);
    for &change in &LOCAL[..3] {
        twins.check(change, 0.05, 56);
    }
    assert!(twins.idle_frames > 0);
}

#[test]
fn a_still_frame_draws_nothing_and_counts_as_before_while_its_systems_run() {
    let [mut rig, _] = Twins::new(0).rigs;
    rig.app.resources.insert(0u32);
    rig.app.add_system(Stage::Update, |ctx| *ctx.resources.get::<&mut u32>().unwrap() += 1);
    rig.step(0.0);
    let counts = rig.app.counts();
    (0..9).for_each(|_| rig.step(0.0));
    assert!(drew_nothing(&rig.app));
    assert_eq!(rig.app.counts(), counts);
    assert!(rig.app.resources.is(10u32));

    rig.change(rig.emitter, |emitter: &mut Emitter| emitter.emit(1));
    rig.step(0.0);
    assert!(!drew_nothing(&rig.app));
    assert_eq!(rig.app.counts(), counts);
}
