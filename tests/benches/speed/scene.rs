//! A scene as plain data, which both the engine and llvmpipe can be given.

use cubelet::glam::Mat4;
use cubelet::prelude::*;

use crate::options::Settings;

/// The time that each frame adds, in seconds.
pub const FRAME_TIME: f32 = 1.0 / 60.0;
pub const AMBIENT: f32 = 0.2;
pub const SUN_DIRECTION: Vec3 = vec3(-0.4, -0.8, -0.5);
pub const SUN_INTENSITY: f32 = 0.8;

pub struct Scene {
    pub size: (u32, u32),
    pub background: Color,
    pub orbit: Orbit,
    pub kinds: Vec<Kind>,
    pub pictures: Vec<Picture>,
    pub props: Vec<Prop>,
}

/// A camera that circles the Y axis, so that no two frames are alike.
pub struct Orbit {
    pub start: Transform,
    pub degrees_a_second: f32,
}

/// A mesh with a material.
pub struct Kind {
    pub mesh: Mesh,
    pub color: Color,
    /// An index into the scene's pictures.
    pub picture: Option<usize>,
    pub double_sided: bool,
}

pub struct Picture {
    pub side: u32,
    pub rgba: Vec<u8>,
}

/// One entity.
#[derive(Clone, Copy)]
pub struct Prop {
    /// An index into the scene's kinds.
    pub kind: usize,
    pub transform: Transform,
    pub tint: Option<Color>,
    pub spin: Option<Vec3>,
}

impl Scene {
    /// An app that holds this scene, and the entity of each prop.
    pub fn spawn(&self, settings: &Settings) -> cubelet::Result<(App, Vec<Entity>)> {
        let mut app = settings.app(self.size)?;
        app.environment.background = self.background;
        app.environment.ambient = Color::WHITE * AMBIENT;
        let pivot = app.world.spawn((Transform::IDENTITY, Spin(self.orbit.spin())));
        app.world.spawn((self.orbit.start, Orbit::camera(), Parent(pivot)));
        let sun = Sun::shining(SUN_DIRECTION).with_light(Color::WHITE, SUN_INTENSITY);
        app.world.spawn((Transform::IDENTITY, sun));

        let texture = |picture: &Picture| Texture::new(picture.side, picture.side, &picture.rgba);
        let textures = self.pictures.iter().map(texture).collect::<Result<Vec<_>, _>>()?;
        let materials = Vec::from_iter(self.kinds.iter().map(|kind| kind.material(&textures)));
        let mut parts = cubelet::hecs::EntityBuilder::new();
        let entities = Vec::from_iter(self.props.iter().map(|prop| {
            parts.add(prop.transform).add(self.kinds[prop.kind].mesh.clone());
            if let Some(material) = &materials[prop.kind] {
                parts.add(material.clone());
            }
            if let Some(tint) = prop.tint {
                parts.add(Tint(tint));
            }
            if let Some(spin) = prop.spin {
                parts.add(Spin(spin));
            }
            app.world.spawn(parts.build())
        }));
        Ok((app, entities))
    }
}

impl Orbit {
    pub fn new(position: Vec3, pitch_degrees: f32, degrees_a_second: f32) -> Self {
        let rotation = Quat::from_rotation_x(pitch_degrees.to_radians());
        Self { start: Transform::from_position(position).with_rotation(rotation), degrees_a_second }
    }

    pub fn camera() -> Camera {
        Camera::default().with_range(0.5, 2000.0)
    }

    /// From the world to the camera's own space, at this time.
    pub fn view(&self, seconds: f32) -> Mat4 {
        Self::camera().view_matrix(&self.start) * Mat4::from_rotation_y(-self.spin().y * seconds)
    }

    fn spin(&self) -> Vec3 {
        Vec3::Y * self.degrees_a_second.to_radians()
    }
}

impl Kind {
    pub fn plain(mesh: Mesh) -> Self {
        Self { mesh, color: Color::WHITE, picture: None, double_sided: false }
    }

    pub fn textured(mesh: Mesh, picture: usize) -> Self {
        Self { picture: Some(picture), ..Self::plain(mesh) }
    }

    /// A plain kind needs none.
    fn material(&self, textures: &[Texture]) -> Option<Material> {
        let material = Material::new(self.color).with_double_sided(self.double_sided);
        match self.picture {
            Some(picture) => Some(material.with_texture(textures[picture].clone())),
            None => (self.color != Color::WHITE || self.double_sided).then_some(material),
        }
    }
}

impl Prop {
    /// An upright box that stays still.
    pub fn block(kind: usize, position: Vec3, size: Vec3) -> Self {
        let transform = Transform::from_position(position).with_scale(size);
        Self { kind, transform, tint: None, spin: None }
    }

    /// Where it is at this time.
    pub fn pose(&self, seconds: f32) -> Transform {
        let turn = Quat::from_scaled_axis(self.spin.unwrap_or_default() * seconds);
        self.transform.with_rotation(turn * self.transform.rotation)
    }
}
