//! All loads of one file share its data, and a change to one never shows in another.

use cubelet_tests::Studio;

use crate::files::*;
use crate::*;

#[test]
fn loads_of_one_file_share_their_meshes_and_have_textures_of_their_own() {
    let studio = Studio::default();
    let path = studio.write("model.glb", Gltf::textured().glb());
    let models = [(); 2].map(|()| Model::load(&path).unwrap());
    let [(first_mesh, first), (second_mesh, second)] = models.each_ref().map(only_piece);
    assert_eq!(first_mesh.positions().as_ptr(), second_mesh.positions().as_ptr());

    first.texture().unwrap().set_pixels(&[0, 255, 0, 255].repeat(2)).unwrap();
    let later = only_piece(&Model::load(&path).unwrap()).1;
    let [first, second, later] = [first, second, later].map(|it| texels(it.texture().unwrap()));
    assert_eq!([first, second, later], [[0x00ff00; 2], [0xff0000, 0x0000ff], [0xff0000, 0x0000ff]]);
}

#[test]
fn a_load_sees_the_files_as_they_are_now() {
    let studio = Studio::default();
    let path = studio.write("a.obj", "mtllib a.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3");
    let mut loads = vec![Model::load(&path).unwrap()];
    for red in [0.25, 0.75] {
        studio.write("a.mtl", format!("newmtl m\nKd {red} 0 0"));
        loads.push(Model::load(&path).unwrap());
        assert_eq!(only_piece(loads.last().unwrap()).1.color().r, red);
    }
}
