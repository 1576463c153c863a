//! Worlds that are saved and loaded again.

use fastrand::Rng;

use super::*;

/// A camera at +Z and a sun.
pub fn stage() -> App {
    let mut app = app();
    app.world.spawn((Transform::at(0.0, 0.0, 5.0), Camera::default()));
    app.world.spawn((Transform::IDENTITY, Sun::shining(vec3(-1.0, -2.0, -3.0))));
    app
}

/// Saves as `saved.json` and loads that.
pub fn round_trip(app: &mut App, folder: &Folder) -> App {
    app.save_scene(folder.path("saved.json")).unwrap();
    loaded(&folder.path("saved.json"))
}

pub fn saved_json(folder: &Folder) -> serde_json::Value {
    serde_json::from_str(&folder.read("saved.json")).unwrap()
}

fn textured(rgb: [u8; 3]) -> Material {
    Material::default().with_texture(Texture::new(1, 1, &[rgb[0], rgb[1], rgb[2], 255]).unwrap())
}

fn random_world(random: &mut Rng) -> App {
    let vector = |random: &mut Rng| Vec3::from([(); 3].map(|()| random.f32() * 2.0 - 1.0));
    let color =
        |random: &mut Rng| Color::rgba(random.f32(), random.f32(), random.f32(), random.f32());
    let mut app = stage();
    app.environment.samples = random.u32(0..6);
    let shard =
        Mesh::builder([(); 12].map(|()| vector(random))).colors([(); 12].map(|()| color(random)));
    let meshes = [Mesh::cube(), Mesh::sphere(), shard.build().unwrap()];
    let noise = Texture::new(4, 4, &[(); 64].map(|()| random.u8(..))).unwrap();
    let materials = [AlphaMode::Opaque, AlphaMode::Mask(0.1), AlphaMode::Blend]
        .map(|mode| Material::new(color(random)).with_alpha_mode(mode).with_texture(noise.clone()));

    let mut all = Vec::new();
    for _ in 0..60 {
        let turn = vector(random) * 3.0;
        let place = Transform::from_position(vector(random) * 2.0).with_scale(vector(random));
        let place = place.with_yaw_pitch_roll(turn.x, turn.y, turn.z);
        let look = (meshes[random.usize(..3)].clone(), materials[random.usize(..3)].clone());
        let entity =
            app.world.spawn((place, look.0, look.1, Tint(color(random)), Spin(vector(random))));
        all.push(entity);
        let other = all[random.usize(..all.len())];
        // Among these are orphans, cycles, recycled ids and meshes with no transform.
        match random.u8(..10) {
            0 => drop(app.world.despawn(other)),
            1 => drop(app.world.remove_one::<Transform>(other)),
            2 => drop(app.world.insert_one(other, Parent(entity))),
            3 | 4 => app.world.insert_one(entity, Parent(other)).unwrap(),
            5 => app.world.insert_one(entity, PointLight::new(color(random), 0.5, 3.0)).unwrap(),
            _ => {}
        }
    }
    app
}

#[test]
fn random_worlds_load_back_to_the_same_picture_and_go_on_alike() {
    for seed in 0..cubelet_tests::rounds(12) {
        let mut app = random_world(&mut Rng::with_seed(seed as u64));
        app.step(0.37).unwrap();
        let mut again = round_trip(&mut app, &Folder::new());
        for seconds in [0.0, 0.6] {
            assert_same_picture(&mut app, &mut again, seconds);
        }
    }
}

#[test]
fn what_was_shared_is_written_once_and_is_shared_again() {
    let (folder, mut app) = (Folder::new(), app());
    let sail = Mesh::builder([Vec3::ZERO, Vec3::X, Vec3::Y]).build().unwrap();
    let red = textured([255, 0, 0]);
    let looks = [("a", red.clone()), ("b", red.clone()), ("c", red.with_unlit(true))];
    for (name, look) in looks {
        app.world.spawn((Name(name.into()), Transform::IDENTITY, sail.clone(), look));
    }
    app.world.spawn((Transform::IDENTITY, Mesh::sphere()));
    let again = round_trip(&mut app, &folder);

    let json = saved_json(&folder);
    let count = |key: &str| json[key].as_object().unwrap().len();
    assert_eq!((count("meshes"), count("materials"), folder.names().len()), (1, 2, 2));
    let [a, c] = ["a", "c"].map(|name| component::<Mesh>(&again, name));
    assert!(std::ptr::eq(a.positions(), c.positions()));
    let [a, b] = ["a", "b"].map(|name| component::<Material>(&again, name));
    assert!(std::ptr::eq(a.texture().unwrap(), b.texture().unwrap()));
}

#[test]
fn a_texture_from_a_file_stays_a_reference_until_the_file_is_gone() {
    let folder = Folder::new();
    folder.write("art/t.png", png([9, 99, 199]));
    let mut app = loaded(&folder.write("art/a.json", wall("t.png")));
    round_trip(&mut app, &folder);
    assert_eq!(saved_json(&folder)["materials"]["wall"]["texture"], "art/t.png");

    fs::remove_dir_all(folder.path("art")).unwrap();
    assert_eq!(centre(&mut round_trip(&mut app, &folder)), 0x0963c7);
}

#[cfg(unix)]
#[test]
fn paths_survive_a_linked_folder() {
    let folder = Folder::new();
    folder.write("t.png", png([9, 99, 199]));
    fs::create_dir_all(folder.path("deep/down")).unwrap();
    std::os::unix::fs::symlink(folder.path("deep/down"), folder.path("link")).unwrap();
    loaded(&folder.write("a.json", wall("t.png"))).save_scene(folder.path("link/b.json")).unwrap();
    assert_eq!(centre(&mut loaded(&folder.path("link/b.json"))), 0x0963c7);
}

#[test]
fn names_of_any_text_survive() {
    let names = [
        "",
        "\"quoted\"",
        "two\nlines\r\t",
        "back\\slash",
        "상자",
        "مكعب",
        "🧊",
        "\0\u{2028}",
        "0",
        "0",
    ];
    let (folder, mut app) = (Folder::new(), app());
    let mut above = app.world.spawn(());
    for name in names {
        above = app.world.spawn((Name(name.into()), Parent(above)));
    }
    app.save_scene(folder.path("저장 \"1\".json")).unwrap();
    let mut again = super::app();
    let list = again.load_scene(folder.path("저장 \"1\".json")).unwrap();
    for (pair, name) in list.windows(2).zip(names) {
        assert_eq!(again.world.get::<&Name>(pair[1]).unwrap().0, name);
        assert_eq!(*again.world.get::<&Parent>(pair[1]).unwrap(), Parent(pair[0]));
    }
    assert_eq!(list.len(), names.len() + 1);
}

#[test]
fn registered_components_are_kept_and_others_left_out() {
    #[derive(Clone, Deserialize, Serialize)]
    struct Golden;

    let (folder, mut app) = (Folder::new(), app());
    app.register_component::<Golden>("golden").unwrap();
    app.world.spawn((Name("hero".into()), Health { points: 0.1 }, Golden, 7u8));
    app.save_scene(folder.path("a.json")).unwrap();
    app.world.clear();
    app.load_scene(folder.path("a.json")).unwrap();
    assert_eq!(component::<Health>(&app, "hero"), Health { points: 0.1 });
    let hero = app.world.entity(named(&app, "hero")).unwrap();
    assert!(hero.has::<Golden>() && !hero.has::<u8>());
}

#[test]
fn a_key_and_a_type_each_have_one_partner() {
    let mut app = app();
    assert!(app.register_component::<Health>("health").is_ok());
    let error = app.register_component::<u8>("health").err().unwrap().to_string();
    assert_eq!(error, "another component is already registered as \"health\"");
    let error = app.register_component::<Health>("life").err().unwrap().to_string();
    assert!(error.ends_with("Health is already registered as \"health\""), "{error}");
}

#[test]
fn what_could_not_be_loaded_again_is_refused_and_the_old_scene_stays_whole() {
    type Fault = fn(&mut World, Entity) -> Result<(), cubelet::hecs::NoSuchEntity>;
    let faults: [(Fault, &str); 5] = [
        (
            |world, it| world.insert_one(it, Transform::at(f32::NAN, 0.0, 0.0)),
            "entity \"wall\": NaN cannot",
        ),
        (|world, it| world.insert_one(it, Spin(Vec3::INFINITY)), "entity \"wall\": inf cannot"),
        (
            |world, it| world.insert_one(it, Camera::perspective(0.0)),
            "entity \"wall\": camera: `fov`",
        ),
        (|world, it| world.insert_one(it, Health { points: f32::NAN }), "component \"health\": "),
        (
            |world, it| world.insert_one(it, textured([0, 0, 255]).with_specular(f32::NAN, 1.0)),
            "material0: NaN cannot",
        ),
    ];
    for (fault, cause) in faults {
        let (folder, mut app) = (Folder::new(), stage());
        let look = textured([255, 0, 0]).with_unlit(true);
        let wall = app.world.spawn((Name("wall".into()), Transform::IDENTITY, Mesh::cube(), look));
        round_trip(&mut app, &folder);
        let before = folder.read("saved.json");

        fault(&mut app.world, wall).unwrap();
        let error = app.save_scene(folder.path("saved.json")).unwrap_err().to_string();
        assert!(error.contains("saved.json: ") && error.contains(cause), "{error}");
        assert_eq!(folder.read("saved.json"), before);
        assert!(folder.names().iter().all(|name| !name.starts_with('.')), "a draft was left");
        assert_eq!(centre(&mut loaded(&folder.path("saved.json"))), 0xff0000);
    }
}

#[test]
fn a_place_that_cannot_hold_a_scene_is_an_error() {
    let folder = Folder::new();
    let model = folder.write("ship.OBJ", "v 0 0 0");
    for path in [folder.path("missing/a.json"), folder.path(""), model] {
        let error = stage().save_scene(&path).unwrap_err().to_string();
        assert!(error.starts_with(&format!("{}: ", path.display())), "{error}");
    }
    assert_eq!((folder.names().len(), folder.read("ship.OBJ").as_str()), (1, "v 0 0 0"));
}

#[cfg(unix)]
#[test]
fn saving_goes_through_a_link_keeps_permissions_and_spares_a_read_only_file() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = Folder::new();
    let (real, link) = (folder.write("real.json", "old"), folder.path("link.json"));
    symlink(&real, &link).unwrap();
    fs::set_permissions(&real, fs::Permissions::from_mode(0o400)).unwrap();
    let error = app().save_scene(&link).unwrap_err().to_string();
    assert!(error.ends_with("link.json: the file is read-only"), "{error}");
    assert_eq!(folder.read("real.json"), "old");

    fs::set_permissions(&real, fs::Permissions::from_mode(0o600)).unwrap();
    app().save_scene(&link).unwrap();
    assert!(link.is_symlink() && folder.read("real.json").contains("version"));
    assert_eq!(fs::metadata(&real).unwrap().permissions().mode() & 0o777, 0o600);
}
