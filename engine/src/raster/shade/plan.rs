//! The plan: what the samples of one instance need in one tile, and so which loops they go through.
//!
//! [`Plan::new`] takes the material and the tile's needs apart in full, so a new field of either does not
//! compile until the plan has answered for it. Instances with equal plans share batches. Their colours
//! may differ, since those travel with the triangles.

use std::ptr;

use glam::Vec3;

use crate::color::Color;
use crate::material::{AlphaMode, MapKind, MaterialData};
use crate::raster::instances::Instance;
use crate::raster::light::fog::Fog;
use crate::raster::light::lists::LightLists;
use crate::raster::material::maps::InstanceMap;
use crate::raster::uniforms::{BoundShader, DrawMode, FogUniforms, FrameUniforms, ShaderGlobals};
use crate::shader::graph::Varying;
use crate::shader::program::{Program, Varyings};
use crate::shader::{ShaderData, ShaderParameters};
use crate::simd::set_bits;
use crate::texture::SheetCell;

/// What a tile asks of the surfaces in it.
#[derive(Clone, Copy, Default)]
pub struct TileNeeds {
    pub has_shadows: bool,
    pub has_lamps: bool,
    pub has_ambient_occlusion: bool,
    pub fog: Option<FogUniforms>,
    pub has_bloom: bool,
    pub is_wireframe: bool,
    pub multisampled: bool,
    /// The most probes that anisotropic filtering takes.
    pub anisotropy: u32,
    /// Whether a depth test is asking, which needs to know only where a shader leaves holes.
    pub coverage_only: bool,
}

impl TileNeeds {
    pub fn new(uniforms: &FrameUniforms<'_>, lights: &LightLists, multisampled: bool) -> Self {
        let LightLists { suns: _, lamps } = lights;
        Self {
            has_shadows: lights.have_shadows(),
            has_lamps: !lamps.is_empty(),
            has_ambient_occlusion: uniforms.ambient_occlusion.is_some(),
            fog: uniforms.fog,
            has_bloom: uniforms.tone.bloom > 0.0,
            is_wireframe: uniforms.mode == DrawMode::Wireframe,
            multisampled,
            anisotropy: uniforms.anisotropy,
            coverage_only: false,
        }
    }
}

/// Which loops colour a triangle, cheapest first.
#[derive(Clone, Copy, PartialEq)]
pub enum Path {
    /// It is opaque, and one colour all over.
    OneColor,
    /// It is blended, and has no more than one colour, a colour map and fog.
    Forward,
    Batched,
}

/// How a surface answers to light.
#[derive(Clone, Copy, PartialEq)]
pub enum LightModel {
    Unlit,
    /// Lambert, worked out once for each triangle.
    Prelit,
    Lambert,
    BlinnPhong {
        strength: f32,
        shininess: f32,
    },
    MetallicRoughness,
    /// A user's shader says what each light adds.
    Custom,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Normals {
    Unused,
    Flat,
    Smooth,
}

/// Where one of a surface's terms comes from.
#[derive(Clone, Copy, PartialEq)]
pub enum Term {
    /// Nothing sets it, so it holds what an earlier batch left, and must not be read.
    Unused,
    /// The material's factor alone: for a normal the mesh's own, and for occlusion 1.
    Factor,
    /// That, and a map.
    Mapped,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Shadows {
    Ignored,
    Received,
    /// The surface is itself in the maps that it reads.
    ReceivedAndCast,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Plan<'a> {
    pub path: Path,
    pub model: LightModel,
    pub varyings: VaryingNeeds,
    pub maps: Maps<'a>,
    pub metallic: f32,
    pub roughness: f32,
    pub normal_scale: f32,
    pub occlusion_strength: f32,
    pub emissive: Vec3,
    pub alpha_mode: AlphaMode,
    /// What its tree is faded to. At 1 it is not.
    pub opacity: f32,
    /// The fraction of a blended dielectric that lets light through.
    pub transmission: f32,
    pub shader: Option<PlannedShader<'a>>,
    pub shadows: Shadows,
    /// Is laid over the lit surface, as strongly as its alpha says.
    pub flash: Option<Color>,
    pub fog: Option<Fog>,
}

/// What is interpolated for each fragment, besides its instance's colour.
#[derive(Clone, Copy, PartialEq)]
pub struct VaryingNeeds {
    /// Whether any of the rest takes the triangle's barycentric coordinates.
    pub barycentrics: bool,
    pub normals: Normals,
    /// How fast the normal turns. Bloom would turn a highlight that is smaller than a pixel into a flicker.
    pub normal_variance: bool,
    pub uv_sets: [bool; 2],
    pub vertex_colors: bool,
    /// The colour map, as [baked](crate::raster::material::baked_colors) into the triangles' corners.
    pub baked_colors: bool,
    /// The tint and the vertex colour on their own.
    pub tint: bool,
    pub faces: bool,
    pub depth: bool,
    pub position: bool,
    pub to_eye: bool,
    pub edges: bool,
}

/// The maps of a material, and which of them make a difference.
#[derive(Clone, Copy)]
pub struct Maps<'a> {
    material: &'a MaterialData,
    cell: Option<SheetCell>,
    /// By [`MapKind`].
    terms: [Term; MapKind::ALL.len()],
}

/// A user's surface shader.
#[derive(Clone, Copy)]
pub struct PlannedShader<'a> {
    data: &'a ShaderData,
    pub program: &'a Program,
    parameters: Option<&'a ShaderParameters>,
}

impl<'a> Plan<'a> {
    #[inline(never)]
    pub fn new(instance: Instance<'a>, needs: &TileNeeds) -> Self {
        static WIRE: MaterialData = MaterialData { unlit: true, fog: false, ..MaterialData::PLAIN };
        let TileNeeds {
            has_shadows,
            has_lamps,
            has_ambient_occlusion,
            fog,
            has_bloom,
            is_wireframe,
            multisampled,
            anisotropy,
            coverage_only,
        } = *needs;
        let material = if is_wireframe { &WIRE } else { instance.material() };
        let MaterialData {
            ref maps,
            unlit,
            alpha_mode,
            emissive,
            specular,
            shininess,
            physically_based,
            metallic,
            roughness,
            normal_scale,
            occlusion_strength,
            fog: takes_fog,
            transmission,
            ref surface_shader,
            // It travels with the triangles.
            color: _,
            // `Addressing` has these.
            filter: _,
            wrap: _,
            uv_scale: _,
            uv_offset: _,
            // Earlier stages have dealt with these.
            double_sided: _,
            vertex_shader: _,
            discards: _,
        } = *material;
        let meshlets = &instance.mesh().meshlets;
        let overrides = instance.overrides();

        let shader = surface_shader.as_ref().map(|shader| {
            let data = shader.data();
            let program = if coverage_only { &data.coverage } else { &data.program };
            PlannedShader {
                data,
                program,
                parameters: overrides.and_then(|it| it.parameters.as_ref()),
            }
        });
        let uses = shader.map_or(Varyings::default(), |it| it.program.uses);
        let writes = shader.map_or(Varyings::default(), |it| it.program.writes);
        let has_map = |kind: MapKind| maps[kind as usize].is_some();
        let is_blended = matches!(alpha_mode, AlphaMode::Blend | AlphaMode::Add);
        let transmission = if alpha_mode == AlphaMode::Blend && transmission > 0.0 {
            transmission.min(1.0)
        } else {
            0.0
        };
        let shadows = match has_shadows && !unlit && instance.receives_shadows() {
            true if instance.casts_shadows() => Shadows::ReceivedAndCast,
            true => Shadows::Received,
            false => Shadows::Ignored,
        };

        let light_varies_in_triangle = has_lamps
            || (has_ambient_occlusion && !is_blended)
            || shadows != Shadows::Ignored
            || !meshlets.normals.is_empty()
            || uses.has_any([Varying::Normal, Varying::Occlusion])
            || MapKind::ALL.into_iter().any(|kind| has_map(kind) && changes_matte_light(kind));
        let model = if unlit || coverage_only {
            LightModel::Unlit
        } else if writes.has(Varying::Radiance) {
            LightModel::Custom
        } else if physically_based || writes.has_any([Varying::Metallic, Varying::Roughness]) {
            LightModel::MetallicRoughness
        } else if specular > 0.0 {
            LightModel::BlinnPhong { strength: specular, shininess }
        } else if light_varies_in_triangle || transmission > 0.0 {
            LightModel::Lambert
        } else {
            LightModel::Prelit
        };

        let is_physical = model == LightModel::MetallicRoughness;
        let terms = MapKind::ALL.map(|kind| {
            let is_used = match kind {
                MapKind::Color => true,
                MapKind::MetallicRoughness => {
                    is_physical || uses.has_any([Varying::Metallic, Varying::Roughness])
                }
                MapKind::Normal => model.is_per_pixel() || uses.has(Varying::Normal),
                MapKind::Occlusion => {
                    (model.is_per_pixel() && has_map(kind)) || uses.has(Varying::Occlusion)
                }
                MapKind::Emissive => {
                    emissive.to_vec3() != Vec3::ZERO || uses.has(Varying::Emissive)
                }
            };
            match is_used {
                true if has_map(kind) => Term::Mapped,
                true => Term::Factor,
                false => Term::Unused,
            }
        });
        let maps = Maps { material, cell: instance.cell(), terms };
        let flash = overrides.map(|it| it.flash).filter(|flash| flash.a > 0.0);
        let fog = fog.filter(|_| takes_fog).map(|fog| Fog::new(fog, alpha_mode == AlphaMode::Add));

        let normals = match maps.term(MapKind::Normal) {
            Term::Unused => Normals::Unused,
            _ if meshlets.normals.is_empty() => Normals::Flat,
            _ => Normals::Smooth,
        };
        let mut uv_sets = [uses.has(Varying::Uv), uses.has(Varying::Uv1)];
        for (_, map) in maps.all() {
            uv_sets[map.uv_set()] = true;
        }
        let differentiates = shader.map_or(Varyings::default(), |it| it.program.differentiates);
        let follows_face = differentiates.has_any([Varying::Position, Varying::Depth]);
        let position = (model.is_per_pixel() && has_lamps)
            || uses.has_any([Varying::Position, Varying::Depth]);
        let depth = position || fog.is_some();
        let vertex_colors = !meshlets.colors.is_empty();
        let has_vertex_values =
            normals == Normals::Smooth || uv_sets != [false; 2] || vertex_colors;
        // With one sample a pixel, the depth buffer has the depth at its centre.
        let needs_center = multisampled && (depth || shader.is_some());
        let varyings = VaryingNeeds {
            barycentrics: has_vertex_values || needs_center || is_wireframe,
            normals,
            normal_variance: has_bloom && is_physical && normals == Normals::Smooth,
            uv_sets,
            vertex_colors,
            baked_colors: false,
            tint: uses.has_any([Varying::Tint, Varying::VertexColor]),
            faces: shadows != Shadows::Ignored || follows_face,
            depth,
            position,
            to_eye: model.is_shiny() || uses.has(Varying::ToEye),
            edges: is_wireframe,
        };

        let is_plain = !model.is_per_pixel()
            && shader.is_none()
            && flash.is_none()
            && !vertex_colors
            && !is_wireframe;
        let has_only_color = MapKind::ALL
            .into_iter()
            .all(|kind| kind == MapKind::Color || maps.term(kind) == Term::Unused);
        let is_sampled_once = !multisampled && anisotropy <= 1;
        let opacity = instance.fade().map_or(1.0, |fade| fade.opacity);
        let path = match is_blended {
            _ if opacity < 1.0 => Path::Batched,
            false if is_plain && !terms.contains(&Term::Mapped) && fog.is_none() => Path::OneColor,
            true if is_plain && has_only_color && transmission == 0.0 && is_sampled_once => {
                Path::Forward
            }
            _ => Path::Batched,
        };
        Self {
            path,
            model,
            varyings,
            maps,
            metallic,
            roughness,
            normal_scale,
            occlusion_strength,
            emissive: emissive.to_vec3(),
            alpha_mode,
            opacity,
            transmission,
            shader,
            shadows,
            flash,
            fog,
        }
    }

    /// Its colour map, if colours at the triangles' corners could stand in for all that it needs UVs for.
    #[inline(always)]
    pub fn map_to_bake(&self) -> Option<InstanceMap<'a>> {
        let has_other_maps = self.maps.all().any(|(kind, _)| kind != MapKind::Color);
        let can_bake = !(has_other_maps || self.uses_alpha() || self.varyings.vertex_colors);
        self.maps.get(MapKind::Color).filter(|_| can_bake)
    }

    /// The same plan, for triangles that have its [map](Self::map_to_bake) at their corners.
    pub fn with_baked_colors(mut self) -> Self {
        self.maps.terms[MapKind::Color as usize] = Term::Factor;
        self.varyings.uv_sets = [false; 2];
        self.varyings.baked_colors = true;
        self
    }

    /// Whether the alpha of its colour map counts.
    #[inline(always)]
    pub fn uses_alpha(&self) -> bool {
        self.alpha_mode != AlphaMode::Opaque || self.shader.is_some() || self.opacity < 1.0
    }

    #[inline(always)]
    pub fn is_additive(&self) -> bool {
        self.alpha_mode == AlphaMode::Add
    }

    /// Whether the normal that is lit may not be the mesh's.
    #[inline(always)]
    pub fn bends_normals(&self) -> bool {
        self.maps.term(MapKind::Normal) == Term::Mapped
            || self.shader.is_some_and(|it| it.program.writes.has(Varying::Normal))
    }
}

/// Whether a map makes the light on a matte, flat triangle differ from pixel to pixel.
fn changes_matte_light(kind: MapKind) -> bool {
    match kind {
        MapKind::Normal | MapKind::Occlusion => true,
        MapKind::Color | MapKind::MetallicRoughness | MapKind::Emissive => false,
    }
}

impl LightModel {
    /// Whether each fragment is lit, and so needs a normal.
    #[inline(always)]
    pub fn is_per_pixel(self) -> bool {
        !matches!(self, Self::Unlit | Self::Prelit)
    }

    /// Whether it has highlights, and so needs the direction to the eye.
    #[inline(always)]
    pub fn is_shiny(self) -> bool {
        matches!(self, Self::BlinnPhong { .. } | Self::MetallicRoughness)
    }
}

impl<'a> Maps<'a> {
    #[inline(always)]
    pub fn term(&self, kind: MapKind) -> Term {
        self.terms[kind as usize]
    }

    /// A map that is read.
    #[inline(always)]
    pub fn get(&self, kind: MapKind) -> Option<InstanceMap<'a>> {
        match self.term(kind) {
            Term::Mapped => InstanceMap::new(self.material, kind, self.cell),
            Term::Unused | Term::Factor => None,
        }
    }

    /// The maps that are read.
    #[inline(always)]
    pub fn all(&self) -> impl Iterator<Item = (MapKind, InstanceMap<'a>)> {
        let mut mapped = 0;
        for kind in MapKind::ALL {
            mapped |= u64::from(self.term(kind) == Term::Mapped) << kind as u32;
        }
        let kinds = set_bits(mapped).map(|index| MapKind::ALL[index]);
        kinds.filter_map(
            #[inline(always)]
            |kind| Some((kind, self.get(kind)?)),
        )
    }
}

/// Materials are equal here if they read the same texels in the same way.
impl PartialEq for Maps<'_> {
    fn eq(&self, other: &Self) -> bool {
        let is_same = ptr::eq(self.material, other.material) && self.cell == other.cell;
        let reads_alike = |kind| self.get(kind) == other.get(kind);
        self.terms == other.terms && (is_same || MapKind::ALL.into_iter().all(reads_alike))
    }
}

impl<'a> PlannedShader<'a> {
    #[inline(always)]
    pub fn bound(&self, globals: ShaderGlobals) -> BoundShader<'a> {
        BoundShader { data: self.data, parameters: self.parameters, globals }
    }
}

impl PartialEq for PlannedShader<'_> {
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self.program, other.program)
            && self.parameters.map(ptr::from_ref) == other.parameters.map(ptr::from_ref)
    }
}
