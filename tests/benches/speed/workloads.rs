//! The scenes that are timed beside llvmpipe.

use cubelet::prelude::*;
use cubelet_tests::Dice;

use crate::scene::{Kind, Orbit, Picture, Prop, Scene};
use crate::worlds::{atrium, forest, moving_casters, moving_sun, smoke, town, voxels};

pub struct Workload {
    pub name: &'static str,
    pub about: &'static str,
    pub build: fn(&mut Dice) -> Scene,
}

pub const ALL: [Workload; 19] = [
    Workload { name: "atrium", about: "three maps, the BRDF, shadows, four lamps", build: atrium },
    Workload { name: "town", about: "4,096 tiles, shadows, fog, four samples", build: town },
    Workload { name: "forest", about: "60,000 masked cards, shadows", build: forest },
    Workload { name: "smoke", about: "2,000 large blended puffs", build: smoke },
    Workload { name: "voxels", about: "144 chunks of textured blocks, shadows", build: voxels },
    Workload {
        name: "sun-voxels",
        about: "voxels under a moving sun",
        build: |dice| moving_sun(voxels(dice)),
    },
    Workload {
        name: "sun-forest",
        about: "forest under a moving sun",
        build: |dice| moving_sun(forest(dice)),
    },
    Workload {
        name: "moving-forest",
        about: "forest with every caster turning",
        build: |dice| moving_casters(forest(dice)),
    },
    Workload { name: "cubes-10k", about: "10,000 spinning cubes", build: cubes::<10_000> },
    Workload { name: "cubes-100k", about: "100,000 spinning cubes", build: cubes::<100_000> },
    Workload { name: "cubes-1m", about: "a million spinning cubes", build: cubes::<1_000_000> },
    Workload { name: "city", about: "a street among 100,000 entities", build: city },
    Workload { name: "room", about: "every pixel textured, with mip levels", build: room },
    Workload { name: "dense-mesh", about: "one mesh of a million triangles", build: dense_mesh },
    Workload { name: "variety", about: "400 meshes and materials, 8,000 entities", build: variety },
    Workload { name: "props", about: "3,000 props of 500 triangles", build: props },
    Workload { name: "crowd", about: "a camera inside 100,000 cubes", build: crowd },
    Workload { name: "nothing-hidden", about: "20,000 cubes side by side", build: nothing_hidden },
    Workload { name: "full-hd", about: "30,000 cubes at 1920x1080", build: full_hd },
];

/// Radians a second about each axis, at most.
const SPIN: f32 = 1.6;

fn pictures(dice: &mut Dice, count: usize, side: u32) -> Vec<Picture> {
    (0..count).map(|_| Picture { side, rgba: dice.blotches(side) }).collect()
}

/// A tinted, spinning prop within `reach` of the origin.
pub fn tumbling(dice: &mut Dice, kind: usize, reach: f32) -> Prop {
    let (tint, spin) = (Some(dice.color()), Some(dice.vector(-SPIN..SPIN)));
    Prop { kind, transform: dice.pose(reach), tint, spin }
}

/// Props with a cube of side 3 apiece, seen from far enough that nearly all are in view.
fn cloud(dice: &mut Dice, count: usize, kinds: Vec<Kind>) -> Scene {
    let reach = 1.5 * (count as f32).cbrt();
    let props = (0..count).map(|index| tumbling(dice, index % kinds.len(), reach)).collect();
    Scene { kinds, props, ..Scene::empty(Orbit::new(vec3(0.0, reach, 2.6 * reach), -24.0, 12.0)) }
}

pub fn cubes<const COUNT: usize>(dice: &mut Dice) -> Scene {
    cloud(dice, COUNT, vec![Kind::plain(Mesh::cube())])
}

pub fn city(dice: &mut Dice) -> Scene {
    const WALLS: usize = 4;
    let (road, crates) = (WALLS, WALLS + 1);
    let mut scene = Scene::empty(Orbit::new(vec3(0.0, 2.0, 3.0), 4.0, 50.0));
    scene.environment.background = Color::hex(0x88aadd);
    scene.pictures = pictures(dice, WALLS + 1, 512);
    scene.kinds.extend((0..WALLS).map(|wall| Kind::textured(Mesh::cube(), wall)));
    scene.kinds.extend([Kind::textured(tiled_plane(100.0), road), Kind::plain(Mesh::cube())]);

    scene.props.push(Prop::block(road, Vec3::ZERO, vec3(2000.0, 1.0, 2000.0)));
    for plot in lattice(100, 100, 20.0) {
        let size = vec3(13.0, dice.u8(8..40).into(), 13.0);
        scene.props.push(Prop::block(dice.usize(..WALLS), plot.with_y(size.y / 2.0), size));
    }
    for _ in 0..90_000 {
        let mut prop = Prop { spin: None, ..tumbling(dice, crates, 1000.0) };
        prop.transform.position.y = 0.5;
        scene.props.push(prop);
    }
    scene
}

pub fn room(dice: &mut Dice) -> Scene {
    const LOOKS: usize = 4;
    let mut scene = Scene::empty(Orbit::new(Vec3::Z, -10.0, 50.0));
    scene.pictures = pictures(dice, LOOKS, 1024);
    scene.kinds.extend((0..LOOKS).map(|look| Kind::textured(Mesh::cube(), look)));
    scene.kinds.push(Kind::painted(
        Mesh::cube(),
        Material::default().with_double_sided(true),
        Some(0),
    ));

    scene.props.push(Prop::block(LOOKS, Vec3::ZERO, vec3(30.0, 10.0, 30.0)));
    for (index, foot) in lattice(4, 4, 7.0).enumerate() {
        scene.props.push(Prop::block(index % LOOKS, foot, vec3(1.5, 10.0, 1.5)));
    }
    for index in 0..150 {
        let mut prop = tumbling(dice, index % LOOKS, 14.0);
        prop.transform.position.y = dice.within(-4.5..-2.0);
        scene.props.push(prop);
    }
    scene
}

fn dense_mesh(dice: &mut Dice) -> Scene {
    let rock = Prop { spin: Some(vec3(0.35, 0.0, 0.17)), ..Prop::block(0, Vec3::ZERO, Vec3::ONE) };
    let kinds = vec![Kind::plain(dice.rock(1000, 500))];
    Scene { kinds, props: vec![rock], ..Scene::empty(Orbit::new(Vec3::Z * 2.3, 0.0, 12.0)) }
}

fn variety(dice: &mut Dice) -> Scene {
    const PICTURES: usize = 100;
    let kind = |index: usize| {
        let (columns, rows) = (dice.u32(5..14), dice.u32(3..9));
        let picture = (index < 2 * PICTURES).then_some(index % PICTURES);
        let material = Material::new(dice.color());
        Kind::painted(dice.rock(columns, rows), material, picture)
    };
    let kinds = (0..400).map(kind).collect();
    Scene { pictures: pictures(dice, PICTURES, 128), ..cloud(dice, 8000, kinds) }
}

fn props(dice: &mut Dice) -> Scene {
    let kinds = (0..8).map(|_| Kind::plain(dice.rock(25, 10))).collect();
    cloud(dice, 3000, kinds)
}

fn crowd(dice: &mut Dice) -> Scene {
    Scene { orbit: Orbit::new(Vec3::Z * 5.0, -10.0, 30.0), ..cubes::<100_000>(dice) }
}

/// One layer seen from above, all in view and with room for each cube to turn.
fn nothing_hidden(dice: &mut Dice) -> Scene {
    let place = |position| {
        let prop = tumbling(dice, 0, 1.0);
        Prop { transform: Transform { position, ..prop.transform }, ..prop }
    };
    let (kinds, props) =
        (vec![Kind::plain(Mesh::cube())], lattice(200, 100, 2.0).map(place).collect());
    Scene { kinds, props, ..Scene::empty(Orbit::new(Vec3::Y * 210.0, -90.0, 3.0)) }
}

fn full_hd(dice: &mut Dice) -> Scene {
    Scene { size: (1920, 1080), ..cubes::<30_000>(dice) }
}

/// Points on the ground, centred on the origin.
pub fn lattice(columns: u16, rows: u16, spacing: f32) -> impl Iterator<Item = Vec3> {
    let line = move |count: u16| (0..count).map(move |i| f32::from(i) - f32::from(count - 1) / 2.0);
    line(columns).flat_map(move |x| line(rows).map(move |z| vec3(x, 0.0, z) * spacing))
}

pub fn tiled_plane(repeats: f32) -> Mesh {
    let plane = Mesh::plane();
    let uvs = Vec::from_iter(plane.uvs().iter().map(|uv| uv * repeats));
    let builder = Mesh::builder(plane.positions()).normals(plane.normals()).uvs(uvs);
    builder.indices(plane.triangles().as_flattened()).build().expect("a plane is a valid mesh")
}
