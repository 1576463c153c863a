//! Seeded random scenes.

use cubelet::prelude::*;
use cubelet::{SpotLight, ToneMapping};
use cubelet_tests::Dice;

use crate::scene::{Body, Finish, Role, Scene};
use crate::texels::Texels;

/// What a random scene may have, beyond plain meshes under a sun and either kind of camera.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feature {
    /// Mirroring and uneven scale.
    Stretching,
    Hierarchy,
    /// Near and far planes that cut through things.
    Clipping,
    VertexColors,
    NearestTextures,
    TrilinearTextures,
    Lights,
    Fog,
    Sky,
    /// Emissive and unlit materials.
    Glow,
    Specular,
    Masking,
    Blending,
    Multisampling,
    Shadows,
    /// The metallic-roughness BRDF.
    Physical,
    /// Normal, metallic-roughness, occlusion and emissive maps.
    Maps,
    SpotLights,
    /// Shadows of point and spot lights.
    LocalShadows,
    /// Added light, and blended surfaces whose alpha is 1.
    OtherBlending,
    ToneMapped,
}

use Feature::*;

/// Between two 8-bit alphas, so that no texel is left to rounding.
const CUTOFF: f32 = 0.41;

pub const EVERYTHING: &[Feature] = &[
    Stretching,
    Hierarchy,
    Clipping,
    VertexColors,
    NearestTextures,
    TrilinearTextures,
    Lights,
    Fog,
    Sky,
    Glow,
    Specular,
    Masking,
    Blending,
    Multisampling,
    Shadows,
    Physical,
    Maps,
    SpotLights,
    LocalShadows,
    OtherBlending,
    ToneMapped,
];

/// `bodies` meshes around the origin, with the camera as node 0. Any four seeds in a row give both
/// projections in both handednesses.
pub fn scene(seed: u64, size: (u32, u32), bodies: usize, features: &[Feature]) -> Scene {
    let mut maker = Maker { dice: Dice::new(seed), features };
    let mut scene = Scene { size, environment: maker.environment(), nodes: Vec::new() };
    let (transform, camera) = maker.camera(seed);
    scene.add(transform, Role::Camera(camera));
    let first_body = scene.nodes.len();
    for _ in 0..bodies {
        let size = maker.dice.within(1.0..3.0) * libm::cbrtf(10.0 / bodies.max(10) as f32);
        let node = scene.add(maker.dice.pose(2.5), Role::Body(maker.body()));
        scene.nodes[node].transform.scale = maker.stretch() * size;
        if node > first_body && maker.sometimes(Hierarchy) {
            let child = &mut scene.nodes[node];
            child.parent = Some(maker.dice.index(first_body..node));
            (child.transform.position, child.transform.scale) =
                (child.transform.position / 3.0, child.transform.scale / size * 0.7);
        }
    }
    for role in maker.lights(transform.position) {
        let in_the_open = matches!(role, Role::PointLight(_) | Role::SpotLight(_));
        let node = scene.add(Transform::IDENTITY, role);
        if in_the_open {
            scene.nodes[node].transform = maker.dice.pose(3.5);
        }
        if matches!(scene.nodes[node].role, Role::SpotLight(_)) {
            scene.nodes[node].transform =
                scene.nodes[node].transform.looking_at(maker.dice.vector(-1.0..1.0));
        }
        if maker.has(Lights) && maker.sometimes(Hierarchy) {
            scene.nodes[node].parent = Some(maker.dice.index(first_body..first_body + bodies));
        }
    }
    scene
}

struct Maker<'a> {
    dice: Dice,
    features: &'a [Feature],
}

impl Maker<'_> {
    fn has(&self, feature: Feature) -> bool {
        self.features.contains(&feature)
    }

    /// A scene about one feature is full of it; one about many has each here and there.
    fn sometimes(&mut self, feature: Feature) -> bool {
        self.has(feature) && self.dice.chance(if self.features.len() > 4 { 0.25 } else { 0.6 })
    }

    fn environment(&mut self) -> Environment {
        let [background, ambient, fog, zenith, horizon, ground] =
            [(); 6].map(|()| self.dice.color());
        let mut environment = Environment::default();
        environment.background = background * 0.2;
        environment.ambient = ambient * 0.3;
        environment.fog =
            self.has(Fog).then(|| cubelet::Fog::new(fog, 5.0, self.dice.within(8.0..14.0)));
        environment.sky = self.has(Sky).then(|| cubelet::Sky::new(zenith, horizon, ground));
        environment.samples = if self.has(Multisampling) { 4 } else { 1 };
        if self.has(ToneMapped) {
            (environment.tone_mapping, environment.exposure) =
                (ToneMapping::Neutral, self.dice.within(0.7..4.0));
        }
        environment
    }

    fn camera(&mut self, seed: u64) -> (Transform, Camera) {
        let mut camera = match seed % 2 {
            0 => Camera::perspective(self.dice.within(0.6..1.3)),
            _ => Camera::orthographic(self.dice.within(4.0..8.0)),
        };
        camera.handedness = if seed % 4 < 2 { Handedness::Right } else { Handedness::Left };
        let mut distance = 7.0;
        if self.has(Clipping) {
            distance = self.dice.within(1.5..4.0);
            camera = camera
                .with_range(self.dice.within(0.3..2.0), distance + self.dice.within(1.0..3.0));
        }
        let mut transform = Transform::from_position(self.dice.rotation() * Vec3::Z * distance);
        camera.look_at(&mut transform, self.dice.vector(-0.5..0.5));
        transform.rotation *= Quat::from_rotation_z(self.dice.within(-1.0..1.0));
        (transform.with_scale(self.stretch()), camera)
    }

    fn stretch(&mut self) -> Vec3 {
        match self.sometimes(Stretching) {
            true => self.dice.vector(0.4..1.5) * self.dice.vector(-1.0..1.0).signum(),
            false => Vec3::ONE,
        }
    }

    /// The first shines from roughly behind the camera, so that most of what is seen is lit.
    fn lights(&mut self, camera: Vec3) -> Vec<Role> {
        let direction = self.dice.vector(-0.8..0.8) - camera.normalize();
        let sun = Sun::shining(direction).with_light(self.dice.color(), 1.0);
        let mut lights = vec![Role::Sun(sun.with_shadows(self.has(Shadows)))];
        if self.has(Lights) {
            let sun = Sun::shining(self.dice.vector(-3.0..3.0)).with_light(self.dice.color(), 0.4);
            lights.push(Role::Sun(sun.with_shadows(self.has(Shadows))));
            for _ in 0..12 {
                let (intensity, range) = (self.dice.within(0.2..1.5), self.dice.within(1.0..6.0));
                lights.push(Role::PointLight(PointLight::new(self.dice.color(), intensity, range)));
            }
        }
        for _ in 0..if self.has(SpotLights) { 3 } else { 0 } {
            let (inner, rim) = (self.dice.within(0.0..0.6), self.dice.within(0.2..1.0));
            let light = SpotLight::new(self.dice.color(), 4.0, 9.0).with_cone(inner, inner + rim);
            lights.push(Role::SpotLight(light.with_shadows(self.has(LocalShadows))));
        }
        if self.has(LocalShadows) {
            lights.push(Role::PointLight(
                PointLight::new(self.dice.color(), 4.0, 9.0).with_shadows(true),
            ));
        }
        lights
    }

    fn body(&mut self) -> Body {
        let mut finish = Finish::plain(self.dice.color());
        finish.double_sided = self.dice.chance(0.3);
        let wrap = [(); 2].map(|()| self.dice.pick(&[Wrap::Repeat, Wrap::Clamp, Wrap::Mirror]));
        if self.sometimes(NearestTextures) {
            finish.texels = Some(self.noise(wrap));
        }
        if self.sometimes(TrilinearTextures) {
            let side = self.dice.pick(&[16, 64]);
            finish.texels = Some(Texels::new(&self.dice.blotches(side), Filter::Linear, wrap));
        }
        if self.sometimes(Blending) {
            (finish.alpha_mode, finish.color.a) = (AlphaMode::Blend, self.dice.within(0.2..0.9));
        } else if self.sometimes(Masking) {
            (finish.alpha_mode, finish.texels) = (AlphaMode::Mask(CUTOFF), Some(self.noise(wrap)));
        }
        if self.sometimes(Glow) {
            (finish.emissive, finish.unlit) = (self.dice.color() * 0.3, self.dice.bool());
        }
        if self.sometimes(Specular) {
            finish.specular = (self.dice.within(0.2..1.0), self.dice.within(4.0..64.0));
        }
        if self.sometimes(Physical) {
            finish.physical = Some((self.dice.pick(&[0.0, 0.4, 1.0]), self.dice.within(0.2..1.0)));
        }
        if self.sometimes(OtherBlending) {
            (finish.alpha_mode, finish.color.a) =
                self.dice.pick(&[(AlphaMode::Add, 0.5), (AlphaMode::Blend, 1.0)]);
            finish.texels = None;
        }
        let tint = self.dice.bool().then(|| self.dice.color());
        if self.sometimes(Maps) {
            let texels = [(); 16]
                .map(|()| [self.dice.u8(70..190), self.dice.u8(90..190), self.dice.u8(200..), 255]);
            finish.maps = Some(Texels::new(texels.as_flattened(), Filter::Nearest, wrap));
            return Body { mesh: self.shards(false, true), tint, finish };
        }
        Body { mesh: self.mesh(), tint, finish }
    }

    /// Sixteen texels of any colour and alpha.
    fn noise(&mut self, wrap: [Wrap; 2]) -> Texels {
        Texels::new(&[(); 64].map(|()| self.dice.u8(..)), Filter::Nearest, wrap)
    }

    fn mesh(&mut self) -> Mesh {
        if self.sometimes(VertexColors) {
            return self.shards(true, false);
        }
        match self.dice.u8(..8) {
            0..3 => Mesh::cube(),
            3 => Mesh::plane(),
            4 => Mesh::sphere(),
            _ => self.shards(false, false),
        }
    }

    /// Triangles that cut through each other, flat or with normals that lean away from their faces.
    fn shards(&mut self, colored: bool, has_tangents: bool) -> Mesh {
        let positions = [(); 18].map(|()| self.dice.vector(-0.7..0.7));
        let uvs = positions.map(|at| at.truncate() * 2.0 + at.z);
        let mut builder = Mesh::builder(positions).uvs(uvs);
        if self.dice.bool() {
            let fronts =
                positions.as_chunks().0.iter().flat_map(|[a, b, c]| [(b - a).cross(c - a); 3]);
            let lean = |front: Vec3| (front.normalize() + self.dice.vector(-0.4..0.4)).normalize();
            builder = builder.normals(Vec::from_iter(fronts.map(lean)));
        }
        if colored {
            let mut color = || self.dice.color().with_alpha(self.dice.within(0.3..1.0));
            builder = builder.colors(positions.map(|_| color()));
        }
        if has_tangents {
            let mut tangent = |[a, b, _]: &[Vec3; 3]| {
                [(b - a).normalize().extend(self.dice.pick(&[-1.0, 1.0])); 3]
            };
            builder = builder
                .tangents(Vec::from_iter(positions.as_chunks().0.iter().flat_map(&mut tangent)));
        }
        builder.build().unwrap()
    }
}
