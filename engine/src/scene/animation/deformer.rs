//! Keeping an instance's mesh in the pose of its bones and its morph weights.
//!
//! Posing costs time and memory for every vertex, so it is lazy. Each frame reads the pose and finds
//! a box around it, and the vertices are moved only when a picture or a ray may meet that box.

use std::mem;
use std::sync::Arc;

use hecs::{Entity, PreparedView, Query, World};

use super::binding::{Binding, MeshPose, Winding};
use super::morph::MorphWeights;
use crate::geometry::Aabb;
use crate::mesh::Mesh;
use crate::recycle::{ViewTable, with_view};
use crate::scene::Transform;
use crate::stamp::Stamp;
use crate::workers::Workers;

/// The component that poses its entity's [`Mesh`].
pub(crate) struct Deformer {
    binding: Arc<Binding>,
    /// The entities of the model's parts.
    parts: Arc<[Entity]>,
    /// The pose as it was last read.
    pose: MeshPose,
    /// Whether the entity's mesh is in an earlier pose than that.
    is_outdated: bool,
    /// Of the mesh that the entity had when it was last posed. The game may have put another there.
    last_shown: Stamp,
    /// A box around the mesh in its true pose. `None` may be anywhere.
    bounds: Option<Aabb>,
    /// Where the entity's mesh came from, unless the game has replaced it.
    winding: Arc<Winding>,
    /// The true pose, if a ray has needed it. A ray cannot change the entity's own mesh, because a
    /// game may be reading that while it casts.
    for_rays: Option<Mesh>,
}

type Sources = (Option<&'static Transform>, Option<&'static MorphWeights>);

impl Deformer {
    /// For an entity whose mesh is [`Binding::rest`].
    pub fn new(binding: Arc<Binding>, parts: Arc<[Entity]>) -> Self {
        let pose = MeshPose::at_rest(binding.skin.as_ref(), binding.morph.as_ref());
        let winding = binding.rest_winding.clone();
        let last_shown = binding.rest().data().stamp;
        Self {
            binding,
            parts,
            pose,
            last_shown,
            is_outdated: false,
            bounds: None,
            winding,
            for_rays: None,
        }
    }

    /// Another for the same mesh and bones, which has not posed anything yet.
    pub fn at_rest(&self) -> Self {
        Self::new(self.binding.clone(), self.parts.clone())
    }

    /// The model's own mesh, in the pose that its file gives.
    pub fn rest(&self) -> &Mesh {
        self.binding.rest()
    }

    /// Whether `mesh` is the model's own in some pose, and not one that the game has put there.
    pub fn owns(&self, mesh: &Mesh) -> bool {
        self.winding.meshes.owns(mesh)
    }

    /// The entity's mesh, `shown`, in its true pose. `None` if a ray cannot hit it, as told by
    /// `may_hit` from a box around it.
    pub fn mesh_for_ray<'a>(
        &'a mut self,
        shown: &'a Mesh,
        may_hit: impl FnOnce(Aabb) -> bool,
    ) -> Option<&'a Mesh> {
        if self.is_true_to_pose(shown) {
            return Some(shown);
        }
        if !self.bounds.is_none_or(may_hit) {
            return None;
        }
        if !self.for_rays.as_ref().is_some_and(|known| known.is_copy_of(shown)) {
            self.for_rays = Some(self.posed(shown));
        }
        self.for_rays.as_ref()
    }

    /// The entity's mesh, `shown`, in its true pose.
    pub fn posed(&self, shown: &Mesh) -> Mesh {
        let Self { binding, pose, winding, .. } = self;
        let mut mesh = shown.clone();
        match self.is_true_to_pose(shown) {
            true => {}
            false if self.owns(shown) => {
                mesh = binding.posed(pose, &binding.winding(pose, winding))
            }
            false => binding.deform(pose, &mut mesh),
        }
        mesh
    }

    /// The bounds of the entity's mesh, `shown`, in its true pose.
    pub fn exact_bounds(&self, shown: &Mesh) -> Aabb {
        match self.is_true_to_pose(shown) {
            true => shown.bounds(),
            false => self.binding.exact_bounds(&self.pose),
        }
    }

    /// Whether the entity's mesh needs no posing. A game's mesh of another shape never does.
    fn is_true_to_pose(&self, shown: &Mesh) -> bool {
        let is_posed = !self.is_outdated && shown.data().stamp == self.last_shown;
        is_posed || !(self.owns(shown) || self.binding.fits(shown))
    }

    /// A bone or a set of weights that is gone counts as at rest.
    fn read_pose(&mut self, sources: &PreparedView<'_, Sources>) {
        let Self { binding, parts, pose, .. } = self;
        let mut has_changed = false;
        if let Some(skin) = &binding.skin {
            for (bone, known) in skin.bones().iter().zip(&mut pose.bones) {
                let transform = sources.get(parts[bone.part]).and_then(|(transform, _)| transform);
                let now = *transform.unwrap_or(&bone.rest);
                has_changed |= mem::replace(known, now) != now;
            }
            if has_changed {
                skin.find_palette(&pose.bones, &mut pose.palette);
            }
        }
        if let Some(morph) = &binding.morph {
            let weights = sources.get(parts[morph.part]).and_then(|(_, weights)| weights);
            let weights: &[f32] = weights.map_or(&morph.rest, |weights| weights);
            for (index, known) in pose.weights.iter_mut().enumerate() {
                let now = *weights.get(index).unwrap_or(&morph.rest[index]);
                has_changed |= mem::replace(known, now).to_bits() != now.to_bits();
            }
        }
        if has_changed {
            self.is_outdated = true;
            self.bounds = binding.conservative_bounds(pose);
            self.drop_ray_mesh();
        }
    }

    /// Poses the entity's mesh, unless the frame would be the same without that.
    fn update_mesh(&mut self, mesh: &mut Mesh, may_show: impl Fn(Aabb) -> bool) {
        if self.is_true_to_pose(mesh) {
            self.mark_as_posed(mesh);
        } else if !self.owns(mesh) {
            self.binding.deform(&self.pose, mesh);
            self.mark_as_posed(mesh);
        } else if self.bounds.is_none_or(&may_show) || may_show(mesh.bounds()) {
            // The second test keeps an earlier pose from being drawn where the mesh no longer is.
            self.drop_ray_mesh();
            self.winding.meshes.give_back(mem::replace(mesh, self.binding.rest().clone()));
            self.winding = self.binding.winding(&self.pose, &self.winding);
            *mesh = self.binding.posed(&self.pose, &self.winding);
            self.mark_as_posed(mesh);
        } else if let rest = self.binding.rest()
            && mesh.identity() != rest.identity()
            && !may_show(rest.bounds())
        {
            self.winding.meshes.give_back(mem::replace(mesh, rest.clone()));
            self.winding = self.binding.rest_winding.clone();
        }
    }

    fn mark_as_posed(&mut self, mesh: &Mesh) {
        self.is_outdated = false;
        self.last_shown = mesh.data().stamp;
    }

    fn drop_ray_mesh(&mut self) {
        if let Some(mesh) = self.for_rays.take() {
            self.winding.meshes.give_back(mesh);
        }
    }
}

/// Makes every [`Deformer`] know its pose, and changes no mesh.
pub(crate) fn read_poses(world: &World, workers: &Workers) {
    for_each::<()>(world, workers, |_, ()| {});
}

/// Poses each mesh that may affect the frame. `may_show` says that of a box in an entity's space.
pub(crate) fn deform(
    world: &World,
    workers: &Workers,
    may_show: impl Fn(Entity, Aabb) -> bool + Sync,
) {
    for_each::<(Entity, &mut Mesh)>(world, workers, |deformer, (entity, mesh)| {
        deformer.update_mesh(mesh, |bounds| may_show(entity, bounds));
    });
}

/// Reads the pose of each deformer whose entity matches `Q`, and then calls `work` for it.
fn for_each<Q: Query>(
    world: &World,
    workers: &Workers,
    work: impl Fn(&mut Deformer, Q::Item<'_>) + Sync,
) where
    for<'a> Q::Item<'a>: Send,
{
    let mut deformers = world.query::<(&mut Deformer, Q)>();
    let count = deformers.iter().len();
    if count == 0 {
        return;
    }
    // A few meshes are a job each, so that they share the threads. Many small jobs would contend.
    let batch = (count / (32 * workers.count())).max(1) as u32;
    thread_local!(static TABLE: ViewTable<Sources> = ViewTable::default());
    with_view(&TABLE, world, |sources| {
        workers.for_each(deformers.iter_batched(batch).take(count), |batch| {
            for (deformer, item) in batch {
                deformer.read_pose(&sources);
                work(deformer, item);
            }
        });
    });
}
