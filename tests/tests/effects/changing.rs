//! Textures and meshes that are replaced as a game runs.

use cubelet::RenderTarget;
use cubelet_tests::seeds;

use crate::*;

#[test]
fn replaced_texels_and_vertices_draw_and_cast_shadows_as_new_ones_do() {
    for seed in seeds(4) {
        let scene = |texture: &Texture, mesh: Mesh| {
            let (mut app, dice) = (empty((150, 90)), &mut Dice::new(seed));
            furnish(&mut app, dice);
            app.world.spawn((outside(dice), Camera::default()));
            let material =
                Material::default().with_texture(texture.clone()).with_filter(Filter::Bilinear);
            let material =
                material.with_alpha_mode(dice.pick(&[AlphaMode::Opaque, AlphaMode::Mask(0.5)]));
            let entity = app.world.spawn((Transform::at(0.0, 3.0, 0.0), mesh, material));
            (app, entity)
        };
        let dice = &mut Dice::new(seed + 100);
        let (texture, sphere) = (Texture::new(20, 20, &[255; 1600]).unwrap(), Mesh::sphere());
        let (mut app, entity) = scene(&texture, sphere.clone());
        for _ in 0..3 {
            picture(&mut app);
            let (color, scale) = ([dice.u8(..), dice.u8(..), dice.u8(..)], dice.vector(1.0..6.0));
            let texels = Vec::from_iter(
                (0..400).flat_map(|_| [color[0], color[1], color[2], dice.pick(&[0, 255, 255])]),
            );
            let positions = Vec::from_iter(sphere.positions().iter().map(|&it| it * scale));
            texture.set_pixels(&texels).unwrap();
            app.world.get::<&mut Mesh>(entity).unwrap().set_vertices(&positions, &[]).unwrap();

            let mesh = Mesh::builder(positions).normals(sphere.normals()).uvs(sphere.uvs());
            let mesh = mesh.indices(sphere.triangles().as_flattened()).build().unwrap();
            let fresh = picture(&mut scene(&Texture::new(20, 20, &texels).unwrap(), mesh).0);
            assert_alike(&picture(&mut app), &fresh, 1);
        }
        assert!(sphere.bounds().max.x < 0.51);
    }
}

#[test]
fn replaced_texels_and_a_cameras_texture_have_mip_levels() {
    let checks = (0..256 * 256).map(|at| [255 * u8::from((at + at / 256) % 2 == 0); 4]);
    let checks = Vec::from_iter(checks).into_flattened();
    let from_afar = |app: &mut App, texture: Texture| {
        app.world.spawn(card(0.0, 1.3, unlit(Color::WHITE).with_texture(texture)));
        let frame = picture(app);
        (24..40).for_each(|x| assert_near(frame.pixel(x, 30), Color::rgb(0.5, 0.5, 0.5)));
    };

    let replaced = Texture::new(256, 256, &vec![0; checks.len()]).unwrap();
    replaced.set_pixels(&checks).unwrap();
    from_afar(&mut stage(), replaced.clone());

    let mut app = stage();
    let target = RenderTarget::new(256, 256).unwrap();
    let seen = target.texture.clone();
    app.world.spawn(card(199.0, 4.0, unlit(Color::WHITE).with_texture(replaced)));
    app.world.spawn((Transform::at(0.0, 0.0, 200.0), Camera::orthographic(4.0), target));
    from_afar(&mut app, seen);
}

#[test]
fn data_of_the_wrong_length_is_refused() {
    let error = Texture::new(1, 1, &[0; 4]).unwrap().set_pixels(&[0; 8]).unwrap_err();
    assert!(error.to_string().contains("needs 4 bytes, not 8"));
    let mut plane = Mesh::plane();
    assert!(
        plane.set_vertices(&[Vec3::ZERO; 3], &[]).unwrap_err().to_string().contains("3 positions")
    );
    assert!(plane.set_vertices(&[Vec3::NAN; 4], &[]).is_err());
}
