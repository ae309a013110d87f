//! The standing structure as a static body, and the contact loads on it.

use std::collections::{BTreeMap, BTreeSet};

use kuzure_core::shape::Voxels;
use kuzure_rigid::{Body, BodyId, BodyKind, Error, Shape, World};
use kuzure_statics::cracking::Load;
use kuzure_statics::frame::Status;
use kuzure_statics::live::LiveStructure;
use kuzure_voxel::{Cell, GridPlacement};

use crate::tuning::LOAD_TOLERANCE;

#[derive(Clone, Debug, Default)]
pub(super) struct StructureBody {
    /// `None` while the structure is empty.
    pub id: Option<BodyId>,
    /// The contact loads that the structure has been given.
    loads: BTreeMap<Cell, Load>,
}

impl StructureBody {
    /// Updates the body's shape, and returns the cells that have changed.
    pub fn sync_shape(
        &mut self,
        structure: &mut LiveStructure,
        world: &mut World,
        placement: GridPlacement,
    ) -> Result<Vec<Cell>, Error> {
        let changes = structure.take_changes();
        changes.iter().for_each(|cell| _ = self.loads.remove(cell));
        let weight = |cell| (placement.to_local(cell), f32::from(structure.get(cell).is_some()));
        match self.id {
            _ if structure.is_empty() => self.id.take().map_or(Ok(()), |id| world.remove(id))?,
            Some(_) if changes.is_empty() => {}
            Some(id) => world.body_mut(id)?.set_voxels(changes.iter().copied().map(weight))?,
            None => {
                let mut voxels = Voxels::new(placement.voxel_size);
                structure.voxels().for_each(|(cell, _)| voxels.set(placement.to_local(cell), 1.0));
                let body = Body::new(Shape::Voxels(voxels)).kind(BodyKind::Static);
                self.id = Some(world.add(body.report_contacts(true))?);
            }
        }
        Ok(changes)
    }

    /// Gives the structure the loads that have changed. While its solve is unfinished no load is
    /// lowered, so that a brief impact is delayed and not lost.
    pub fn apply_loads(&mut self, structure: &mut LiveStructure, loads: &BTreeMap<Cell, Load>) {
        let is_solving = structure.status() == Status::Unfinished;
        let cells: BTreeSet<_> = self.loads.keys().chain(loads.keys()).copied().collect();
        for cell in cells {
            let [old, new] =
                [&self.loads, loads].map(|loads| loads.get(&cell).copied().unwrap_or_default());
            let mass = structure.get(cell).map_or(0.0, |voxel| structure.factory().mass(voxel));
            let tolerance = LOAD_TOLERANCE * (old.force.length() + structure.gravity() * mass);
            let has_changed = (new.force - old.force).length() > tolerance;
            let has_ended = !loads.contains_key(&cell);
            let is_held = is_solving && new.force.length() < old.force.length();
            if (has_changed || has_ended) && !is_held {
                structure.set_load(cell, new);
                _ = if has_ended { self.loads.remove(&cell) } else { self.loads.insert(cell, new) };
            }
        }
    }
}
