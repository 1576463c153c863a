//! A scene as plain data, which both the engine and the ray caster can be given.

use cubelet::hecs::EntityBuilder;
use cubelet::prelude::*;

use crate::pictures;
use crate::texels::Texels;

pub struct Scene {
    pub size: (u32, u32),
    pub environment: Environment,
    pub nodes: Vec<Node>,
}

/// One entity.
pub struct Node {
    pub transform: Transform,
    /// The index of an earlier node.
    pub parent: Option<usize>,
    pub role: Role,
}

pub enum Role {
    Camera(Camera),
    Sun(Sun),
    PointLight(PointLight),
    Body(Body),
}

pub struct Body {
    pub mesh: Mesh,
    pub tint: Option<Color>,
    pub look: Look,
}

/// A [`Material`] that can be read back.
pub struct Look {
    pub color: Color,
    pub texels: Option<Texels>,
    pub unlit: bool,
    pub double_sided: bool,
    pub alpha_mode: AlphaMode,
    pub emissive: Color,
    /// Strength and shininess.
    pub specular: (f32, f32),
}

impl Scene {
    /// Adds a node without a parent, and returns its index.
    pub fn add(&mut self, transform: Transform, role: Role) -> usize {
        self.nodes.push(Node { transform, parent: None, role });
        self.nodes.len() - 1
    }

    /// A new app that holds this scene.
    pub fn app(&self) -> App {
        let mut app = pictures::app(self.size);
        self.spawn(&mut app);
        app
    }

    /// Returns the entity of each node.
    pub fn spawn(&self, app: &mut App) -> Vec<Entity> {
        app.environment = self.environment.clone();
        let mut entities: Vec<Entity> = Vec::new();
        for Node { transform, parent, role } in &self.nodes {
            let mut parts = EntityBuilder::new();
            match role {
                Role::Camera(camera) => parts.add(*camera),
                Role::Sun(sun) => parts.add(*sun),
                Role::PointLight(light) => parts.add(*light),
                Role::Body(body) => parts.add(body.mesh.clone()).add(body.look.material()),
            };
            if let Role::Body(Body { tint: Some(tint), .. }) = role {
                parts.add(Tint(*tint));
            }
            if let Some(parent) = parent {
                parts.add(Parent(entities[*parent]));
            }
            entities.push(app.world.spawn(parts.add(*transform).build()));
        }
        entities
    }
}

impl Look {
    pub fn plain(color: Color) -> Self {
        Self {
            color,
            texels: None,
            unlit: false,
            double_sided: false,
            alpha_mode: AlphaMode::Opaque,
            emissive: Color::BLACK,
            specular: (0.0, 32.0),
        }
    }

    pub fn material(&self) -> Material {
        let material = Material::new(self.color)
            .with_unlit(self.unlit)
            .with_double_sided(self.double_sided)
            .with_alpha_mode(self.alpha_mode)
            .with_emissive(self.emissive)
            .with_specular(self.specular.0, self.specular.1);
        match &self.texels {
            Some(texels) => material
                .with_texture(texels.texture.clone())
                .with_filter(texels.filter)
                .with_wrap(texels.wrap[0], texels.wrap[1]),
            None => material,
        }
    }
}
