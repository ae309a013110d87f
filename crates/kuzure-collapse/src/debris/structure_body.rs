//! The standing structure as a static body, and the steady loads on it.

use std::collections::{BTreeMap, BTreeSet};

use kuzure_core::math::{Pose, Vec3};
use kuzure_core::shape::Voxels;
use kuzure_rigid::{Body, BodyId, BodyKind, BodyRef, Error, Shape, destruction};
use kuzure_statics::cracking::Load;
use kuzure_statics::live::LiveStructure;
use kuzure_voxel::{Cell, GridPlacement};

use super::{DebrisConfig, Scene, body_pose};
use crate::tuning::LOAD_TOLERANCE;

#[derive(Clone, Debug)]
pub(super) struct StructureBody {
    /// `None` while the structure is empty.
    pub id: Option<BodyId>,
    /// Where the body is, or would be.
    pub pose: Pose,
    /// The world's total shift of origin at the last look. It is `None` before the first.
    pub shift: Option<Vec3<f64>>,
    /// The loads that the structure has been given.
    pub loads: BTreeMap<Cell, Load>,
}

impl Default for StructureBody {
    fn default() -> Self {
        Self { id: None, pose: Pose::IDENTITY, shift: None, loads: BTreeMap::new() }
    }
}

impl StructureBody {
    /// Follows the world's origin. The first time, it adopts a body that an earlier system made.
    pub fn locate(&mut self, Scene { structure, world }: &Scene, placement: GridPlacement) {
        let shift = destruction::total_shift(world);
        match self.shift.replace(shift) {
            Some(before) => self.pose.position -= (shift - before).to_f32(),
            None if self.id.is_some() => {}
            None => {
                self.id = world
                    .bodies()
                    .find(|body| is_twin(body, structure, placement))
                    .map(|it| it.id())
            }
        }
        let body = self.id.and_then(|id| world.body(id).ok());
        (self.id, self.pose) =
            body.map_or((None, self.pose), |body| (Some(body.id()), body_pose(&body)));
    }

    /// Updates the body's shape, and returns the cells that have changed.
    pub fn sync_shape(
        &mut self,
        Scene { structure, world }: &mut Scene,
        placement: GridPlacement,
        config: &DebrisConfig,
    ) -> Result<Vec<Cell>, Error> {
        let is_tracked = structure.pending_changes().is_some();
        let changes = structure.take_changes();
        if is_tracked && !self.loads.is_empty() {
            changes.iter().for_each(|cell| _ = self.loads.remove(cell));
        }
        let content = |cell| {
            let voxel = structure.get(cell);
            (
                placement.to_local(cell),
                f32::from(voxel.is_some()),
                voxel.and_then(|it| config.surface(it.material)),
            )
        };
        match self.id {
            _ if structure.is_empty() => self.id.take().map_or(Ok(()), |id| world.remove(id))?,
            Some(_) if changes.is_empty() => {}
            Some(id) => {
                let mut cells: Vec<_> = changes.iter().copied().map(content).collect();
                if !is_tracked && let Shape::Voxels(voxels) = world.body(id)?.shape() {
                    cells.extend(
                        voxels
                            .cells()
                            .map(|(cell, _)| content(placement.to_grid(cell)))
                            .filter(|it| it.1 == 0.0),
                    );
                }
                destruction::set_cells(world, id, &cells)?;
            }
            None => {
                let mut voxels = Voxels::new(placement.voxel_size);
                for (cell, weight, surface) in structure.voxels().map(|(cell, _)| content(cell)) {
                    voxels.set(cell, weight);
                    voxels.set_surface(cell, surface);
                }
                let body =
                    Body::new(Shape::Voxels(voxels)).kind(BodyKind::Static).report_contacts(true);
                self.id = Some(world.add(body.at(self.pose.position).rotated(self.pose.rotation))?);
            }
        }
        Ok(changes)
    }

    /// Gives the structure the loads that have changed by more than a little.
    pub fn apply_loads(&mut self, structure: &mut LiveStructure, loads: &BTreeMap<Cell, Load>) {
        let cells: BTreeSet<_> = self.loads.keys().chain(loads.keys()).copied().collect();
        for cell in cells {
            let [old, new] =
                [&self.loads, loads].map(|loads| loads.get(&cell).copied().unwrap_or_default());
            let mass = structure.get(cell).map_or(0.0, |voxel| structure.factory().mass(voxel));
            let tolerance = LOAD_TOLERANCE * (old.force.length() + structure.gravity() * mass);
            let has_ended = !loads.contains_key(&cell);
            if (new.force - old.force).length() > tolerance || has_ended {
                structure.set_load(cell, new);
                _ = if has_ended { self.loads.remove(&cell) } else { self.loads.insert(cell, new) };
            }
        }
    }
}

/// Whether a body is static, and has just the cells of a structure.
fn is_twin(body: &BodyRef, structure: &LiveStructure, placement: GridPlacement) -> bool {
    let Shape::Voxels(voxels) = body.shape() else { return false };
    body.kind() == BodyKind::Static
        && voxels.size() == placement.voxel_size
        && voxels.cells().count() == structure.len()
        && voxels.cells().all(|(cell, _)| structure.get(placement.to_grid(cell)).is_some())
}
