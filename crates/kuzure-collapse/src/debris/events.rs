//! What happens to the structure and its fragments, for the host to draw.

use kuzure_core::math::Vec3;
use kuzure_rigid::{BodyId, JointId};
use kuzure_statics::cracking::Voxel;
use kuzure_statics::live::Update;
use kuzure_voxel::Cell;

/// What happened in a step, and in the edits before it.
#[derive(Clone, Debug, Default)]
pub struct StepEvents {
    /// What happened in the structure. It lists no pieces, since they have become bodies.
    pub update: Update,
    /// The new bodies. None of them is also in `removed`.
    pub added: Vec<BodyId>,
    /// For each of those, the body of `removed` that it was part of, or `None` for the structure.
    pub parents: Vec<Option<BodyId>>,
    /// The bodies that split, turned back into voxels or were lost.
    pub removed: Vec<BodyId>,
    /// The cells of the structure that changed, perhaps with repeats.
    pub changed: Vec<Cell>,
    /// Further cells that the host must draw again, after a rollback.
    pub redrawn: Vec<Cell>,
    /// The voxels that are gone, and where: crushed, out of the loaded chunks or past the body limit.
    pub lost: Vec<(Vec3, Voxel)>,
    /// The joints that were removed because their voxel is gone.
    pub released: Vec<JointId>,
}

impl StepEvents {
    /// A parent that the host has not yet seen gives way to its own.
    pub(super) fn add(&mut self, id: BodyId, parent: Option<BodyId>) {
        let unseen =
            parent.and_then(|parent| self.added.iter().rposition(|&added| added == parent));
        self.parents.push(unseen.map_or(parent, |index| self.parents[index]));
        self.added.push(id);
    }

    pub(super) fn remove(&mut self, id: BodyId) {
        match self.added.iter().position(|&added| added == id) {
            Some(index) => _ = (self.added.remove(index), self.parents.remove(index)),
            None => self.removed.push(id),
        }
    }
}
