//! What the pipeline draws: instances, each a mesh with a transform and a material.

use std::ptr;

use glam::{Affine3, UVec2};

use super::overrides::{FIRST_LAYER, Fade, OverrideTable, Overrides};
use super::uniforms::{BoundShader, ShaderGlobals};
use crate::color::{Color, Tint};
use crate::material::{AlphaMode, Material, MaterialData};
use crate::mesh::{Mesh, MeshData};
use crate::shader::Shader;
use crate::simd::*;
use crate::stamp::Fingerprint;
use crate::texture::SheetCell;
use crate::transform::Transform;
use crate::workers::BATCH;

/// Where the instances of a chunk are.
#[derive(Clone, Copy)]
pub enum Transforms<'a> {
    /// Directly in the world.
    Roots(&'a [Transform]),
    /// Wherever their parents put them.
    Children(&'a dyn WorldMatrices),
}

/// Knows where children are.
pub trait WorldMatrices: Sync {
    /// From the own space of the instance with this ID to the world. Not finite means nowhere.
    fn world_matrix(&self, id: u32) -> &Affine3;
}

/// Up to [`BATCH`] instances, as columns that are borrowed from wherever they are kept.
#[derive(Clone, Copy)]
pub struct InstanceChunk<'a> {
    /// A number that stays with an instance from frame to frame. The lower one wins a tie in depth.
    pub ids: &'a [u32],
    pub transforms: Transforms<'a>,
    /// One for each, or one for all.
    pub meshes: &'a [Mesh],
    /// One for each, one for all, or none.
    pub materials: &'a [Material],
    /// Empty if these instances have none.
    pub tints: &'a [Tint],
    /// The picture of a sprite sheet that each one's UVs cover. Empty if these are not billboards.
    pub cells: &'a [SheetCell],
    /// `None` if these instances have none.
    pub overrides: Option<&'a OverrideTable>,
    pub casts_shadows: bool,
    pub receives_shadows: bool,
}

impl InstanceChunk<'_> {
    /// Keeps one mesh or one material where all are the same, which saves a cache miss each time
    /// that an instance is looked up.
    pub fn condense(&mut self) {
        self.meshes = one_if_same(self.meshes, Mesh::identity);
        self.materials = one_if_same(self.materials, Material::identity);
    }

    /// A bit for each of the eight instances from `row` on that a camera with these layers sees.
    #[inline(always)]
    pub fn shown(&self, row: usize, layers: u32) -> u64 {
        let shown = match self.overrides {
            Some(table) => bits_of(eight(self.ids, row).map(|&id| table.shows(id, layers))),
            None if layers & FIRST_LAYER != 0 => u64::MAX,
            None => 0,
        };
        shown & first_lanes(self.ids.len() - row)
    }

    /// The triangles of all its instances.
    #[inline(always)]
    pub fn triangles(&self) -> u64 {
        let each: u64 = self.meshes.iter().map(|mesh| mesh.data().triangles.len() as u64).sum();
        each * (self.ids.len() / self.meshes.len()) as u64
    }
}

fn one_if_same<T>(column: &[T], identity: impl Fn(&T) -> usize) -> &[T] {
    let Some(first) = column.first().map(&identity) else { return column };
    let differences = column.iter().fold(0, |found, item| found | (identity(item) ^ first));
    if differences == 0 { &column[..1] } else { column }
}

/// Eight spheres in the world.
#[derive(Clone, Copy)]
pub struct BoundingSpheres<S: Simd> {
    pub center: Vec3s<S>,
    pub radius: F32s<S>,
}

impl InstanceChunk<'_> {
    /// The spheres around eight instances from `row` on. A mesh's sphere is about its origin, so turning
    /// it changes nothing. Lanes past the end repeat the last instance.
    #[inline(always)]
    pub fn bounding_spheres<S: Simd>(&self, simd: S, row: usize) -> BoundingSpheres<S> {
        let radius = match self.meshes {
            [shared] => floats(simd, shared.data().radius),
            meshes => {
                let meshes = eight(meshes, row);
                F32s::load_array(simd, each!(lane in LANES => meshes[lane].data().radius))
            }
        };
        match self.transforms {
            Transforms::Roots(transforms) => {
                prefetch(transforms.get(row + 4 * LANES..).and_then(<[_]>::first_chunk::<LANES>));
                let roots = Roots::load(simd, eight(transforms, row));
                BoundingSpheres { center: roots.position, radius: radius * roots.stretch() }
            }
            Transforms::Children(matrices) => {
                let ids = eight(self.ids, row);
                let matrices = each!(lane in LANES => matrices.world_matrix(*ids[lane]));
                let matrices = Affines::from_lanes(simd, matrices);
                BoundingSpheres {
                    center: matrices.translation,
                    radius: radius * matrices.stretch(),
                }
            }
        }
    }
}

/// Eight of [`Transform`].
struct Roots<S: Simd> {
    position: Vec3s<S>,
    rotation: [F32s<S>; 4],
    scale: Vec3s<S>,
}

impl<S: Simd> Roots<S> {
    #[inline(always)]
    fn load(simd: S, all: [&Transform; LANES]) -> Self {
        // The numbers are taken in the order in which they lie, so that four can be loaded at once.
        let [x, y, z, rotation_x] = columns(
            simd,
            each!(k in LANES => {
                [all[k].position.x, all[k].position.y, all[k].position.z, all[k].rotation.x]
            }),
        );
        let [rotation_y, rotation_z, rotation_w, scale_x] = columns(
            simd,
            each!(k in LANES => {
                [all[k].rotation.y, all[k].rotation.z, all[k].rotation.w, all[k].scale.x]
            }),
        );
        let [scale_y, scale_z, ..] =
            columns(simd, each!(k in LANES => [all[k].scale.y, all[k].scale.z, 0.0, 0.0]));
        Self {
            position: Vec3s::new([x, y, z]),
            rotation: [rotation_x, rotation_y, rotation_z, rotation_w],
            scale: Vec3s::new([scale_x, scale_y, scale_z]),
        }
    }

    /// A bound on how much longer each makes any vector.
    #[inline(always)]
    fn stretch(&self) -> F32s<S> {
        let Self { rotation: [x, y, z, w], scale, .. } = *self;
        // A quaternion of squared length s gives s times a rotation, plus 1 - s times identity.
        let square = x * x + y * y + z * z + w * w;
        // Multiplying by the sum brings a NaN in any one scale through.
        let scale = scale.abs().max_element() + (scale.x + scale.y + scale.z) * 0.0;
        scale * (square + (1.0 - square).abs())
    }
}

/// Every instance of a frame. An instance's index is its chunk's times [`BATCH`], plus its row.
#[derive(Clone, Copy)]
pub struct Instances<'a>(pub &'a [InstanceChunk<'a>]);

impl<'a> Instances<'a> {
    #[inline(always)]
    pub fn get(self, index: u32) -> Instance<'a> {
        Instance { chunk: &self.0[index as usize / BATCH], row: index as usize % BATCH }
    }
}

/// What an instance is drawn with, by address. Instances that have the same are shaded alike.
#[derive(Clone, Copy, PartialEq)]
pub struct Appearance {
    pub mesh: usize,
    pub material: usize,
    overrides: usize,
    casts_shadows: bool,
    receives_shadows: bool,
}

impl Appearance {
    /// Whether the two differ in their meshes at most.
    pub fn has_same_paint(self, other: Self) -> bool {
        self == Self { mesh: self.mesh, ..other }
    }
}

/// One row of a chunk.
#[derive(Clone, Copy)]
pub struct Instance<'a> {
    chunk: &'a InstanceChunk<'a>,
    row: usize,
}

impl<'a> Instance<'a> {
    #[inline(always)]
    pub fn id(self) -> u32 {
        self.chunk.ids[self.row]
    }

    /// Blended surfaces cast none.
    #[inline(always)]
    pub fn casts_shadows(self) -> bool {
        self.chunk.casts_shadows
            && !matches!(self.material().alpha_mode, AlphaMode::Blend | AlphaMode::Add)
            && self.overrides().is_none_or(|it| it.casts_shadows)
    }

    #[inline(always)]
    pub fn receives_shadows(self) -> bool {
        self.chunk.receives_shadows && self.overrides().is_none_or(|it| it.receives_shadows)
    }

    #[inline(always)]
    pub fn fade(self) -> Option<Fade> {
        self.overrides()?.fade
    }

    /// One of its material's shaders, with its own parameters.
    pub fn bind(self, shader: &'a Shader, globals: ShaderGlobals) -> BoundShader<'a> {
        let parameters = self.overrides().and_then(|it| it.parameters.as_ref());
        BoundShader { data: shader.data(), parameters, globals }
    }

    /// From each mesh's own space to the world.
    #[inline(always)]
    pub fn matrices<S: Simd>(simd: S, eight: &[Self; LANES]) -> Affines<S> {
        if let [Some(a), Some(b), Some(c), Some(d), Some(e), Some(f), Some(g), Some(h)] =
            each!(lane in LANES => eight[lane].root())
        {
            let Roots { position, rotation, scale } = Roots::load(simd, [a, b, c, d, e, f, g, h]);
            return Affines::compose(position, rotation, scale);
        }
        let matrices = eight.map(Self::matrix);
        Affines::from_lanes(simd, each!(lane in LANES => &matrices[lane]))
    }

    pub fn matrix(self) -> Affine3 {
        match self.chunk.transforms {
            Transforms::Roots(transforms) => transforms[self.row].affine(),
            Transforms::Children(matrices) => *matrices.world_matrix(self.id()),
        }
    }

    #[inline(always)]
    fn root(self) -> Option<&'a Transform> {
        match self.chunk.transforms {
            Transforms::Roots(transforms) => transforms.get(self.row),
            Transforms::Children(_) => None,
        }
    }

    /// Adds where it is, in whichever form that is at hand.
    #[inline(always)]
    pub fn add_place_to(self, print: &mut Fingerprint) {
        match self.root() {
            Some(&Transform { position: at, rotation: turn, scale }) => print.floats(&[
                at.x, at.y, at.z, turn.x, turn.y, turn.z, turn.w, scale.x, scale.y, scale.z,
            ]),
            None => print.floats(&self.matrix().to_cols_array()),
        };
    }

    /// Starts loading what rasterizing will read.
    #[inline(always)]
    pub fn prefetch(self) {
        let InstanceChunk { ids, meshes, materials, .. } = self.chunk;
        match self.root() {
            None => prefetch(ids.get(self.row)),
            transform => prefetch(transform),
        }
        prefetch(meshes.get(self.row));
        prefetch(materials.get(self.row));
    }

    /// Starts loading what only shading will read.
    #[inline(always)]
    pub fn prefetch_color(self) {
        prefetch(self.chunk.tints.get(self.row));
    }

    #[inline(always)]
    pub fn mesh(self) -> &'a MeshData {
        self.shared_mesh().data()
    }

    #[inline(always)]
    pub fn shared_mesh(self) -> &'a Mesh {
        self.own_or_shared(self.chunk.meshes).expect("every instance has a mesh")
    }

    #[inline(always)]
    pub fn material(self) -> &'a MaterialData {
        static PLAIN: MaterialData = MaterialData::PLAIN;
        self.own_or_shared(self.chunk.materials).map_or(&PLAIN, Material::data)
    }

    /// The picture of a sprite sheet that its UVs cover, if the sheet has more than one.
    #[inline(always)]
    pub fn cell(self) -> Option<SheetCell> {
        self.chunk.cells.get(self.row).copied().filter(|cell| cell.sheet != UVec2::ONE)
    }

    #[inline(always)]
    fn own_or_shared<T>(self, column: &'a [T]) -> Option<&'a T> {
        column.get(self.row.min(column.len().wrapping_sub(1)))
    }

    #[inline(always)]
    pub fn overrides(self) -> Option<&'a Overrides> {
        self.chunk.overrides?.get(self.id())
    }

    #[inline(always)]
    pub fn appearance(self) -> Appearance {
        Appearance {
            mesh: ptr::from_ref(self.mesh()).addr(),
            material: ptr::from_ref(self.material()).addr(),
            overrides: self.overrides().map_or(0, |it| ptr::from_ref(it).addr()),
            casts_shadows: self.chunk.casts_shadows,
            receives_shadows: self.chunk.receives_shadows,
        }
    }

    /// Its own tint times the one that it inherits.
    #[inline(always)]
    pub fn tint(self) -> Color {
        let own = self.chunk.tints.get(self.row).map_or(Color::WHITE, |tint| tint.0);
        self.overrides().map_or(own, |overrides| own * overrides.tint)
    }

    /// The material's colour times the tint.
    #[inline(always)]
    pub fn color(self) -> Color {
        self.material().color * self.tint()
    }
}
