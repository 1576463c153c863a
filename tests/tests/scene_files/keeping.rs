//! Saving loses nobody's work, and changes no value.

use std::collections::HashMap;

use cubelet::{AudioSource, Emitter, Result, Sound, load_json, save_json};
use cubelet_tests::{Studio, stderr};

use super::reloading::edit;
use super::saving::{round_trip, saved_json, stage};
use super::*;

fn spawn_painted(app: &mut App) -> Texture {
    let texture = Texture::new(1, 1, &[9; 4]).unwrap();
    app.world.spawn((
        Transform::IDENTITY,
        Mesh::cube(),
        Material::default().with_texture(texture.clone()),
    ));
    texture
}

#[test]
fn no_save_is_taken_for_an_edit() -> Result {
    let (folder, mut app) = (Folder::new(), app());
    spawn_painted(&mut app);
    app.save_scene(folder.path("1.json"))?;
    app.world.clear();
    let cube = app.load_scene(folder.path("1.json"))?[0];
    let held = Material::clone(&*app.world.get::<&Material>(cube)?);
    let texture = spawn_painted(&mut app);
    for (level, slot) in [(9, "2.json"), (1, "1.json"), (2, "2.json"), (3, "1.json"), (4, "2.json")]
    {
        app.save_scene(folder.path(slot))?;
        assert_eq!(app.reload_scenes(), Ok(false));
        texture.set_pixels(&[level; 4])?;
        _ = app.world.remove_one::<Material>(cube);
    }
    // The file of a texture that is still held has been removed by now.
    app.world.insert_one(cube, held)?;
    app.save_scene(folder.path("2.json"))?;
    assert_eq!(app.reload_scenes(), Ok(false));
    Ok(())
}

#[test]
fn saves_of_a_changing_texture_leave_only_the_files_that_some_scene_needs() -> Result {
    let (folder, mut app) = (Folder::new(), app());
    spawn_painted(&mut app);
    let slot = folder.path("slot.json");
    app.save_scene(&slot)?;
    fs::copy(&slot, folder.path("copy.json"))?;
    let far = folder.write("far/slot.json", "");
    for level in 0..20 {
        let mut app = loaded(&slot);
        if level == 5 {
            app.save_scene(&far)?;
        }
        for material in app.world.query_mut::<&mut Material>() {
            *material = Material::default().with_texture(Texture::new(1, 1, &[level + 10; 4])?);
        }
        app.save_scene(&slot)?;
    }
    assert_eq!(folder.names().len(), 5, "{:?}", folder.names());
    for scene in [slot, far, folder.path("copy.json")] {
        assert_eq!(loaded(&scene).world.len(), 1);
    }
    Ok(())
}

#[test]
fn a_generated_texture_that_somebody_has_edited_is_neither_replaced_nor_removed() -> Result {
    let (folder, mut app) = (Folder::new(), app());
    spawn_painted(&mut app);
    app.save_scene(folder.path("saved.json"))?;
    let name = folder.names().pop().unwrap();
    edit(&folder, &name, png([1, 2, 3]));
    app.save_scene(folder.path("saved.json"))?;
    assert_ne!(saved_json(&folder)["materials"]["material0"]["texture"], name);
    assert_eq!(fs::read(folder.path(&name))?, png([1, 2, 3]));
    Ok(())
}

#[test]
fn a_file_that_the_engine_did_not_write_is_copied_before_it_is_replaced() {
    let studio = Studio::default();
    let save = || {
        let flags = "--headless --frames 0 --size 8x8 --scene scene.json --save-scene scene.json";
        stderr(&studio.game(flags).output().unwrap())
    };
    assert!(save().contains("a copy is kept as scene.json.bak"));
    assert!(!studio.text("scene.json").contains("fly_control"));
    assert_eq!(save(), "");
    let edited = studio.text("scene.json").replace("204060", "204061");
    studio.write("scene.json", &edited);
    assert!(save().contains("scene.json.2.bak"));
    assert_eq!(
        [studio.text("scene.json.bak"), studio.text("scene.json.2.bak")],
        [Studio::SCENE, &edited]
    );
    assert_eq!(studio.names().len(), 3);
}

#[test]
fn names_and_unused_entries_are_kept() {
    let folder = Folder::new();
    let text = scene(
        r#""materials": {"gold": {"specular": 1}, "sp\"are": {}, "material0": {"unlit": true}},
        "meshes": {"cube": {"positions": [[0, 0, 0], [1, 0, 0], [0, 1, 0]]}},
        "entities": [{"name": "cart", "mesh": "cube", "material": "gold"}, {"parent": "cart"}]"#,
    );
    let mut app = loaded(&folder.write("a.json", text));
    app.world.spawn((Name("own".into()), Transform::IDENTITY, Mesh::cube(), Material::default()));
    let mut again = round_trip(&mut app, &folder);
    let again = round_trip(&mut again, &folder);
    let saved = saved_json(&folder);
    let names = Vec::from_iter(saved["materials"].as_object().unwrap().keys());
    assert_eq!(names, ["gold", "material0", "material1", "sp\"are"]);
    assert_eq!(
        [&saved["entities"][0]["material"], &saved["entities"][1]["parent"]],
        ["gold", "cart"]
    );
    assert_eq!(
        ["cart", "own"].map(|name| component::<Mesh>(&again, name).triangles().len()),
        [1, 12]
    );
}

#[test]
fn camera_controls_and_smooth_are_saved() {
    let (folder, mut app) = (Folder::new(), app());
    let name = |name: &str| Name(name.into());
    let hero = app.world.spawn((name("hero"), Smooth::default()));
    let fly = FlyControl::new(3.0).with_player(1);
    let orbit = OrbitControl::around(Vec3::ONE);
    let mut follow = FollowControl::new(hero, 7.0).with_offset(Vec3::Y);
    app.world.spawn((name("eye"), fly, orbit, follow));
    let again = round_trip(&mut app, &folder);
    follow.target = named(&again, "hero");
    assert!(again.world.satisfies::<&Smooth>(follow.target));
    assert_eq!(
        (component(&again, "eye"), component(&again, "eye"), component(&again, "eye")),
        (fly, orbit, follow)
    );
}

#[test]
fn a_sound_goes_on_where_it_was_and_one_that_is_over_stays_silent() -> Result {
    let ramp = Sound::from_samples(48_000, (0..9600).map(|index| index as f32 / 20_000.0))?;
    for (seconds, is_stopped) in [(0.1, false), (0.3, false), (0.1, true)] {
        let (folder, mut app) = (Folder::new(), app());
        let source = AudioSource::new(&ramp).with_looping(is_stopped);
        app.world.spawn((Name("bell".into()), source));
        app.step(seconds)?;
        if is_stopped {
            let voice = app.world.get::<&AudioSource>(named(&app, "bell"))?.voice().unwrap();
            app.audio.stop(voice);
            app.step(0.05)?;
        }
        let mut again = round_trip(&mut app, &folder);
        app.step(0.05)?;
        again.step(0.05)?;
        assert_eq!(app.audio.heard()[500] == [0; 2], seconds > 0.2 || is_stopped);
        assert!(app.audio.heard()[100..] == again.audio.heard()[100..]);
    }
    Ok(())
}

#[test]
fn a_burst_that_is_over_does_not_come_again() -> Result {
    let (folder, mut app) = (Folder::new(), app());
    let mut firework = Emitter::burst(50);
    firework.despawn = false;
    app.world.spawn((Name("firework".into()), firework));
    (0..3).try_for_each(|_| app.step(1.0))?;
    let mut again = round_trip(&mut app, &folder);
    again.step(0.1)?;
    let firework: Emitter = component(&again, "firework");
    assert_eq!((firework.burst, firework.live_particles()), (50, 0));
    Ok(())
}

#[test]
fn vertices_and_texels_that_were_set_on_a_models_part_are_saved() -> Result {
    let (folder, mut app) = (Folder::new(), stage());
    folder.write("t.png", png([255, 0, 0]));
    folder.write("m.mtl", "newmtl m\nmap_Kd t.png");
    let text = "mtllib m.mtl\nusemtl m\nv -1 -1 0\nv 1 -1 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1";
    let root = app.world.spawn((Transform::IDENTITY,));
    Model::load(folder.write("m.obj", text))?.spawn(&mut app.world, root)?;
    for (mesh, material) in app.world.query_mut::<(&mut Mesh, &Material)>() {
        mesh.set_vertices(&Vec::from_iter(mesh.positions().iter().map(|it| it * 2.0)), &[])?;
        material.texture().unwrap().set_pixels(&[0, 255, 0, 255])?;
    }
    let mut again = round_trip(&mut app, &folder);
    assert_same_picture(&mut app, &mut again, 0.0);
    assert_eq!(saved_json(&folder)["entities"][2]["model"], "m.obj");
    Ok(())
}

#[test]
fn every_number_comes_back_with_the_same_bits_or_is_refused() -> Result {
    let folder = Folder::new();
    let path = folder.path("save.json");
    let random = &mut fastrand::Rng::with_seed(1);
    let numbers = Vec::from_iter((0..2000).map(|_| (random.f64() * 1e3, random.f32() * 1e-20)));
    save_json(&path, &numbers)?;
    assert!(load_json::<Vec<(f64, f32)>>(&path)? == numbers);

    let refusals = [
        save_json(&path, &Some(f64::INFINITY)),
        save_json(&path, &HashMap::from([(1, vec![Some(f32::NAN)])])),
        save_json(&path, &[Some(None::<u8>)]),
        load_json::<Vec<f32>>(folder.write("large.json", "[1e39]")).map(drop),
    ];
    for (refusal, cause) in refusals.into_iter().zip(["infinite", "NaN", "`Some`", "out of range"])
    {
        assert!(
            refusal.as_ref().is_err_and(|error| error.to_string().contains(cause)),
            "{refusal:?}"
        );
    }
    assert_eq!(folder.names(), ["large.json", "save.json"]);

    #[derive(Deserialize, Serialize)]
    struct Best(Option<f32>);
    let mut app = app();
    app.register_component::<Best>("best")?;
    app.world.spawn((Best(Some(f32::NEG_INFINITY)),));
    assert!(app.save_scene(folder.path("a.json")).unwrap_err().to_string().contains("infinite"));
    Ok(())
}

#[test]
fn a_damaged_save_is_copied_before_it_is_replaced() -> Result {
    let folder = Folder::new();
    let path = folder.write("save.json", "[1, 2,");
    save_json(&path, &vec![3])?;
    save_json(&path, &vec![4])?;
    assert_eq!(folder.names(), ["save.json", "save.json.bak"]);
    assert_eq!(folder.read("save.json.bak"), "[1, 2,");
    Ok(())
}
