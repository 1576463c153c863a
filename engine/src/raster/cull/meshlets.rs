//! Culling an instance's meshlets by their boxes and their cones of normals: Shirman and Abi-Ezzi, "The
//! Cone of Normals Technique for Fast Processing of Curved Patches" (1993).

use glam::{Mat3, Vec3, Vec4};

use super::bounds::{OrientedBoxes, ProjectedBoxes, ScreenBounds};
use crate::mesh::MeshData;
use crate::mesh::meshlets::MeshletBounds;
use crate::raster::pass::ModelView;
use crate::raster::view::View;
use crate::simd::*;

/// Culls the meshlets of one instance, eight at a time.
pub struct MeshletCuller<'a> {
    view: &'a View,
    model_view: &'a ModelView,
    /// The eye in the mesh's own space, in homogeneous coordinates: `w` is 0 for an orthographic view.
    /// `None` if back faces are drawn.
    eye: Option<Vec4>,
}

/// What a [`MeshletCuller`] found.
pub struct CulledMeshlets<S: Simd> {
    pub boxes: OrientedBoxes<S>,
    pub bounds: ScreenBounds<S>,
    pub in_frustum: Mask<S>,
    /// Those inside the frustum that have a front face towards the eye and may cover a sample.
    pub showing: Mask<S>,
}

impl<'a> MeshletCuller<'a> {
    #[inline(always)]
    pub fn new(view: &'a View, model_view: &'a ModelView) -> Self {
        let matrix = model_view.matrix.matrix3;
        let lengths = Vec3::from_array(each!(k in 3 => matrix.col(k).abs().element_sum()));
        // A matrix that nearly flattens the mesh has no inverse worth trusting.
        let invertible = matrix.determinant().abs() > 1e-3 * lengths.element_product();
        let eye = (invertible && !model_view.double_sided).then(|| {
            let inverse = Mat3::inverse(&matrix);
            match view.projection.perspective {
                true => (inverse * -model_view.matrix.translation).extend(1.0),
                false => (-inverse.z_axis).extend(0.0),
            }
        });
        Self { view, model_view, eye }
    }

    /// Culls group number `group` of the mesh's meshlets.
    #[inline(always)]
    pub fn cull<S: Simd>(&self, simd: S, mesh: &MeshData, group: usize) -> CulledMeshlets<S> {
        let meshlets = &mesh.meshlets.bounds[group];
        let boxes = OrientedBoxes::new(
            &Affines::splat(simd, &self.model_view.matrix),
            Vec3s::load(simd, &meshlets.center),
            Vec3s::load(simd, &meshlets.half_size),
            floats(simd, mesh.radius),
        );
        let ProjectedBoxes { bounds, in_frustum } = boxes.project(self.view);
        let present = lane_numbers(simd).simd_lt((mesh.meshlets.count - group * LANES) as i32);
        let in_frustum = in_frustum & present;
        let showing = in_frustum & bounds.hold_samples() & !self.face_away(simd, meshlets);
        CulledMeshlets { boxes, bounds, in_frustum, showing }
    }

    /// Whether every triangle faces away from the eye, wherever in its box it is.
    #[inline(always)]
    fn face_away<S: Simd>(&self, simd: S, bounds: &MeshletBounds) -> Mask<S> {
        let Some(eye) = self.eye else { return Mask::splat(simd, false) };
        let center = Vec3s::load(simd, &bounds.center) * floats(simd, eye.w);
        let sight = center - Vec3s::splat(simd, eye.truncate());
        let radius = Vec3s::load(simd, &bounds.half_size).length() * eye.w;
        let sine = F32s::load_array(simd, bounds.cone_sine);
        sight.dot(Vec3s::load(simd, &bounds.cone_axis)).simd_gt(sight.length() * sine + radius)
    }
}
