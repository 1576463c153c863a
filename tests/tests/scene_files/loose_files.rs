//! Models and textures that code loaded, and whose files change.

use cubelet::{MapKind, ModelInstance, Result};

use super::reloading::edit;
use super::*;

const RED: [u8; 3] = [255, 0, 0];

fn spawn_wall(app: &mut App, material: Material) -> Entity {
    app.world.spawn((Transform::at(0.0, 0.0, 2.0), Camera::default()));
    app.world.spawn((Transform::IDENTITY, Mesh::cube(), material.with_unlit(true)))
}

/// An object for each name. Each is a triangle, `size` units wide.
fn objects(names: &[&str], size: f32) -> String {
    let faces = String::from_iter(names.iter().flat_map(|name| ["o ", name, "\nf 1 2 3\n"]));
    format!("v 0 0 0\nv {size} 0 0\nv 0 1 0\n{faces}")
}

fn width(app: &App, part: Entity) -> f32 {
    app.world.get::<&Mesh>(part).unwrap().bounds().size().x
}

#[test]
fn an_edited_texture_shows_on_entities_that_are_there_and_on_those_that_follow() -> Result {
    let (folder, mut app) = (Folder::new(), app());
    let texture = Texture::load(folder.write("t.png", png(RED)))?;
    let kept =
        Material::default().with_map(MapKind::Emissive, texture.clone()).with_texture(texture);
    spawn_wall(&mut app, kept.clone());
    assert_eq!((app.reload_scenes(), centre(&mut app)), (Ok(false), 0xff0000));
    for (rgb, pixel) in [([0, 255, 0], 0x00ff00), ([0, 0, 255], 0x0000ff)] {
        edit(&folder, "t.png", png(rgb));
        assert_eq!((app.reload_scenes(), centre(&mut app)), (Ok(true), pixel));
        app.world.clear();
        spawn_wall(&mut app, kept.clone());
        assert_eq!((centre(&mut app), app.reload_scenes()), (pixel, Ok(false)));
    }
    Ok(())
}

#[test]
fn a_sprite_shows_a_texture_that_has_grown_as_a_new_run_would() -> Result {
    let (folder, mut app) = (Folder::new(), app());
    let halves = |width, right| {
        let color = |x, _| image::Rgb(if x < width / 2 { [9; 3] } else { right });
        image::RgbImage::from_fn(width, 1, color).save(folder.path("new.png")).unwrap();
        edit(&folder, "t.png", fs::read(folder.path("new.png")).unwrap());
    };
    halves(2, RED);
    let texture = Texture::load(folder.path("t.png"))?;
    app.add_system(Stage::Update, move |ctx| {
        let half = texture.width() as f32 / 2.0;
        ctx.hud
            .sprite(Vec2::ZERO, vec2(96.0, 64.0), &texture)
            .region(Vec2::X * half, vec2(half, 1.0));
    });
    assert_eq!(centre(&mut app), 0xff0000);
    halves(8, [0, 0, 255]);
    assert_eq!((app.reload_scenes(), centre(&mut app)), (Ok(true), 0x0000ff));
    Ok(())
}

#[test]
fn a_broken_edit_is_named_once_and_the_last_good_version_stays_until_it_is_fixed() -> Result {
    let (folder, mut app) = (Folder::new(), app());
    let texture = Texture::load(folder.write("t.png", png(RED)))?;
    spawn_wall(&mut app, Material::default().with_texture(texture));
    edit(&folder, "t.png", "half");
    assert!(app.reload_scenes().unwrap_err().to_string().contains("t.png: "));
    assert_eq!((app.reload_scenes(), centre(&mut app)), (Ok(false), 0xff0000));
    edit(&folder, "t.png", png([0, 0, 255]));
    assert_eq!((app.reload_scenes(), centre(&mut app)), (Ok(true), 0x0000ff));
    Ok(())
}

#[test]
fn a_file_is_watched_only_while_it_is_in_use() -> Result {
    let (folder, mut app) = (Folder::new(), app());
    let texture = Texture::load(folder.write("t.png", png(RED)))?;
    spawn_wall(&mut app, Material::default().with_texture(texture));
    for is_in_use in [true, true, false] {
        if !is_in_use {
            app.world.clear();
        }
        edit(&folder, "t.png", png(RED));
        assert_eq!(app.reload_scenes(), Ok(is_in_use));
    }
    Ok(())
}

#[test]
fn an_edited_model_keeps_the_entities_of_the_parts_that_it_still_has() -> Result {
    let (folder, mut app) = (Folder::new(), app());
    let model = Model::load(folder.write("m.obj", objects(&["hand", "tail", "hat"], 1.0)))?;
    let root = app.world.spawn((Transform::IDENTITY,));
    let instance = model.spawn(&mut app.world, root)?;
    let [hand, tail, hat] = ["hand", "tail", "hat"].map(|name| instance.part(name).unwrap());
    let sword = app.world.spawn((Transform::IDENTITY, Parent(hand)));
    app.world.insert_one(hand, Health { points: 1.0 })?;
    app.despawn_tree(hat);

    edit(&folder, "m.obj", objects(&["wing", "hat", "hand"], 3.0));
    assert_eq!(app.reload_scenes(), Ok(true));
    let now = ModelInstance::clone(&*app.world.get::<&ModelInstance>(root)?);
    assert_eq!((now.part("hand"), now.part("tail")), (Some(hand), None));
    assert_eq!([hand, now.part("wing").unwrap()].map(|part| width(&app, part)), [3.0; 2]);
    assert!(app.world.satisfies::<&Health>(hand) && app.world_transform(sword).is_some());
    assert!(!app.world.contains(tail) && !app.world.contains(now.part("hat").unwrap()));
    assert_eq!(app.world.len(), 4);

    let late = model.spawn(&mut app.world, root)?.part("hand").unwrap();
    app.step(0.0)?;
    assert_eq!(width(&app, late), 3.0);
    Ok(())
}

#[test]
fn a_models_texture_reloads_it() -> Result {
    let (folder, mut app) = (Folder::new(), app());
    folder.write("t.png", png(RED));
    folder.write("m.mtl", "newmtl m\nKd 1 1 1\nmap_Kd t.png");
    let text = "mtllib m.mtl\nusemtl m\nv -9 -9 -2\nv 9 -9 -2\nv 0 9 -2\nvt 0 0\nf 1/1 2/1 3/1";
    let root = app.world.spawn((Transform::IDENTITY, Camera::default()));
    Model::load(folder.write("m.obj", text))?.spawn(&mut app.world, root)?;
    app.environment.ambient = Color::WHITE;
    assert_eq!(centre(&mut app), 0xff0000);
    edit(&folder, "t.png", png([0, 0, 255]));
    assert_eq!((app.reload_scenes(), centre(&mut app)), (Ok(true), 0x0000ff));
    Ok(())
}

#[test]
fn a_skinned_model_that_is_saved_again_unchanged_walks_on_as_if_it_had_not_been() -> Result {
    let (folder, original) = (Folder::new(), cubelet_tests::root().join("assets/models/robot.glb"));
    let bytes = fs::read(&original)?;
    let [mut edited, mut untouched] = [folder.write("robot.glb", &bytes), original].map(|path| {
        let mut app = app();
        app.world.spawn((Transform::at(0.0, 1.0, 4.0), Camera::default()));
        let root = app.world.spawn((Transform::IDENTITY,));
        Model::load(path).unwrap().spawn(&mut app.world, root).unwrap();
        let player = app.world.query_one_mut::<&mut AnimationPlayer>(root).unwrap();
        player.speed = 1.5;
        player.play("walk").unwrap();
        app.step(0.3).unwrap();
        app
    });
    edit(&folder, "robot.glb", bytes);
    assert_eq!(edited.reload_scenes(), Ok(true));
    assert_same_picture(&mut edited, &mut untouched, 0.1);
    Ok(())
}

#[test]
fn an_edited_texture_reaches_emitters_and_shaders() -> Result {
    let folder = Folder::new();
    let texture = Texture::load(folder.write("t.png", png(RED)))?;
    let (mut particles, mut shaded) = (app(), app());
    particles.world.spawn((Transform::at(0.0, 0.0, 2.0), Camera::default()));
    let puff =
        cubelet::Emitter::burst(1).with_spread(0.0).with_sizes([1.0]).with_colors([Color::WHITE]);
    particles.world.spawn((Transform::IDENTITY, puff.with_texture(texture.clone())));
    let shader = cubelet::Shader::surface(|surface| {
        surface.albedo = surface.sample(&texture, surface.uv).rgb()
    })?;
    spawn_wall(&mut shaded, Material::default().with_shader(shader));
    assert_eq!([centre(&mut particles), centre(&mut shaded)], [0xff0000; 2]);
    edit(&folder, "t.png", png([0, 0, 255]));
    assert_eq!(shaded.reload_scenes(), Ok(true));
    assert_eq!([centre(&mut particles), centre(&mut shaded)], [0x0000ff; 2]);
    Ok(())
}

#[test]
fn an_edited_panorama_and_an_edited_sound_take_over() -> Result {
    let (folder, mut app) = (Folder::new(), app());
    let hum = |level: i16| {
        let spec = hound::WavSpec {
            channels: 1,
            sample_rate: 48_000,
            bits_per_sample: 16,
            sample_format: hound::SampleFormat::Int,
        };
        let mut file = std::io::Cursor::new(Vec::new());
        let mut writer = hound::WavWriter::new(&mut file, spec).unwrap();
        (0..100).for_each(|_| writer.write_sample(level).unwrap());
        writer.finalize().unwrap();
        file.into_inner()
    };
    app.world.spawn((Transform::IDENTITY, Camera::default()));
    app.environment.panorama = Some(cubelet::Panorama::load(folder.write("sky.png", png(RED)))?);
    let sound = cubelet::Sound::load(folder.write("hum.wav", hum(1000)))?;
    app.audio.play(cubelet::AudioSource::new(&sound).with_looping(true));
    app.step(0.1)?;
    edit(&folder, "sky.png", png([0, 0, 255]));
    edit(&folder, "hum.wav", hum(2000));
    assert_eq!(app.reload_scenes(), Ok(true));
    assert_eq!(app.events.read::<cubelet::Reloaded>().len(), 2);
    app.audio.play(&sound);
    app.step(0.001)?;
    assert_eq!((app.audio.heard()[30], app.frame().pixel(48, 32)), ([4000; 2], 0x0000ff));
    Ok(())
}

#[test]
fn an_edited_model_reaches_entities_that_were_given_one_of_its_meshes() -> Result {
    let (folder, mut app) = (Folder::new(), app());
    let root = app.world.spawn(());
    let model = Model::load(folder.write("m.obj", objects(&["hand"], 1.0)))?;
    let hand = model.spawn(&mut app.world, root)?.parts()[0];
    let mesh = Mesh::clone(&*app.world.get::<&Mesh>(hand)?);
    let ghost = app.world.spawn((mesh,));
    edit(&folder, "m.obj", objects(&["hand"], 3.0));
    assert_eq!((app.reload_scenes(), width(&app, ghost)), (Ok(true), 3.0));
    Ok(())
}

#[test]
fn loads_of_equal_images_are_textures_of_their_own() -> Result {
    let (folder, mut app) = (Folder::new(), app());
    let paths = ["shown.png", "edited.png", "shown.png"].map(|name| folder.write(name, png(RED)));
    let [shown, _edited, painted] = paths.map(|path| Texture::load(path).unwrap());
    spawn_wall(&mut app, Material::default().with_texture(shown));
    painted.set_pixels(&[0, 255, 0, 255])?;
    edit(&folder, "edited.png", png([0, 0, 255]));
    assert_eq!((app.reload_scenes(), centre(&mut app)), (Ok(true), 0xff0000));
    Ok(())
}
