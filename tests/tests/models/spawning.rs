//! Instances of a model.

use cubelet::prelude::*;
use serde_json::json;

use crate::files::Gltf;
use crate::*;

#[test]
fn instances_share_their_meshes_and_have_their_own_parts() {
    let model = Gltf::triangle().load().unwrap();
    let (mut app, _, first) = stage(&model);
    let beside = app.world.spawn((Transform::at(5.0, 0.0, 0.0),));
    let second = model.spawn(&mut app.world, beside).unwrap();
    let parts = [&first, &second].map(|instance| instance.part("it").unwrap());
    let data = parts.map(|part| app.world.get::<&Mesh>(part).unwrap().positions().as_ptr());
    assert_eq!(data[0], data[1]);
    assert_eq!(parts.map(|part| app.world_transform(part).unwrap().translation.x), [0.0, 5.0]);
    assert_eq!(first.part("other"), None);
}

#[test]
fn a_second_model_replaces_the_first() {
    let mut animated = Gltf::triangle();
    animated.animate("slide", (0, "translation"), "LINEAR", &[[0.0; 3]; 2]);
    let (mut app, root, first) = stage(&animated.load().unwrap());
    Gltf::triangle().load().unwrap().spawn(&mut app.world, root).unwrap();
    assert_eq!(app.world.len(), 2);
    assert!(!app.world.contains(first.parts()[0]));
    assert!(app.world.get::<&AnimationPlayer>(root).is_err());
}

#[test]
fn parts_have_rising_ids_in_a_used_world_too() {
    let mut world = World::new();
    let used = Vec::from_iter((0..9).map(|_| world.spawn(())));
    [5, 1, 7, 3].into_iter().for_each(|place| world.despawn(used[place]).unwrap());
    let instance = Gltf::triangle().skinned().load().unwrap().spawn(&mut world, used[0]).unwrap();
    assert!(instance.parts().is_sorted_by_key(|part| part.id()));
}

#[test]
fn spawning_under_a_despawned_entity_fails_and_adds_nothing() {
    let mut world = World::new();
    let gone = world.spawn(());
    world.despawn(gone).unwrap();
    assert!(Gltf::triangle().load().unwrap().spawn(&mut world, gone).is_err());
    assert_eq!(world.len(), 0);
}

#[test]
fn a_chain_of_100_000_nodes_loads_and_adds_up() {
    let link = |next| json!({"children": [next], "translation": [1, 0, 0]});
    let nodes = Vec::from_iter((1..=100_000).map(link).chain([json!({"mesh": 0})]));
    let model = Gltf::triangle().set("/nodes", nodes.into()).load().unwrap();
    assert_eq!(model.bounds().min.x, 100_000.0);
    assert_eq!(pieces(&model).len(), 1);
}
