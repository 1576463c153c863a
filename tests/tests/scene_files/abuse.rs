//! Seeded damage to a good file: it loads and draws, or it is refused in one line.

use cubelet_tests::rounds;
use fastrand::Rng;
use serde_json::{Value, json};

use super::*;

/// Returns whether the file was loaded. What loads must also save, and load again.
fn survives(folder: &Folder, contents: &[u8]) -> bool {
    let mut app = app();
    let path = folder.write("damaged.json", contents);
    if let Err(error) = app.load_scene(&path) {
        let error = error.to_string();
        assert!(error.starts_with(path.to_str().unwrap()) && !error.contains('\n'), "{error}");
        assert_eq!((app.world.len(), &app.environment), (0, &Environment::default()));
        return false;
    }
    app.save_scene(&path).unwrap();
    assert!(picture(&mut app, 0.25) == picture(&mut loaded(&path), 0.25));
    true
}

#[test]
fn damaged_bytes_never_panic() {
    let folder = Folder::with_fixture();
    let good = folder.read("scene.json").into_bytes();
    let mut loads = 0;
    for seed in 0..rounds(300) {
        let mut random = Rng::with_seed(seed as u64);
        let mut bytes = good.clone();
        let (at, length) = (random.usize(..bytes.len() - 40), random.usize(1..40));
        match random.u8(..5) {
            0 => bytes.truncate(at),
            1 => drop(bytes.drain(at..at + length)),
            2 => drop(
                bytes.splice(at..at, good[random.usize(..good.len() - 40)..][..length].to_vec()),
            ),
            3 => bytes[at] = random.u8(..),
            _ => bytes[at] = *random.choice(b"0123456789-e.,[]{}\"\\").unwrap(),
        }
        loads += usize::from(survives(&folder, &bytes));
    }
    assert!(loads > 0 && loads < rounds(300));
}

/// A random value below `value`, or `value` itself.
fn pick<'a>(value: &'a mut Value, random: &mut Rng) -> &'a mut Value {
    let count = value.as_array().map(Vec::len).or(value.as_object().map(|keys| keys.len()));
    if count.unwrap_or(0) == 0 || random.u8(..12) == 0 {
        return value;
    }
    let place = random.usize(..count.unwrap());
    match value {
        Value::Array(items) => pick(&mut items[place], random),
        Value::Object(keys) => pick(keys.values_mut().nth(place).unwrap(), random),
        _ => unreachable!(),
    }
}

#[test]
fn strange_values_never_panic() {
    let folder = Folder::with_fixture();
    let good: Value = serde_json::from_str(&folder.read("scene.json")).unwrap();
    let numbers = [0.0, -0.0, -1.0, 1.0, 3.0, 1e-45, 1e-20, 1e20, 3e38, -3e38, 1e300, 4294967295.0];
    let others =
        json!([null, true, "", "cube", "..", "\u{0}", [], {}, [0, 0, 0], [[]], [1e30, 1e30, 1e30]]);
    let mut loads = 0;
    for seed in 0..rounds(200) {
        let mut random = Rng::with_seed(seed as u64);
        let mut document = good.clone();
        for _ in 0..random.u8(1..4) {
            let part = ["/entities", "/entities", "/materials", "/meshes", ""][random.usize(..5)];
            let Some(part) = document.pointer_mut(part) else { continue };
            let value = pick(part, &mut random);
            *value = match value.is_number() && random.u8(..8) > 0 {
                true => json!(random.choice(numbers)),
                false => random.choice(others.as_array().unwrap()).unwrap().clone(),
            };
        }
        loads += usize::from(survives(&folder, document.to_string().as_bytes()));
    }
    assert!(loads > 0 && loads < rounds(200));
}

#[test]
fn damaged_images_never_panic() {
    let folder = Folder::new();
    let path = folder.write("a.json", wall("t"));
    let picture =
        image::RgbImage::from_fn(19, 13, |x, y| image::Rgb([x as u8 * 9, y as u8 * 9, 0]));
    let mut refusals = 0;
    for format in [image::ImageFormat::Png, image::ImageFormat::Jpeg] {
        let mut good = std::io::Cursor::new(Vec::new());
        picture.write_to(&mut good, format).unwrap();
        for seed in 0..rounds(100) {
            let (mut random, mut bytes) = (Rng::with_seed(seed as u64), good.get_ref().clone());
            let at = random.usize(..bytes.len());
            bytes[at] ^= 1 << random.u8(..8);
            folder.write("t", bytes);
            refusals += usize::from(app().load_scene(&path).is_err());
        }
    }
    assert!(refusals > 0);
}
