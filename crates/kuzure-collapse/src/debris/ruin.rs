//! What still stands: a static body to land on, and the loads of what has.

use std::collections::{BTreeMap, BTreeSet};

use kuzure_core::shape::Voxels;
use kuzure_rigid::{Body, BodyId, BodyKind, Error, Shape, World};
use kuzure_statics::cracking::Load;
use kuzure_statics::frame::{GRAVITY, Status};
use kuzure_statics::live::Live;
use kuzure_voxel::Cell;

use super::lump::offset;

/// A load is solved for again once it changes by this share of itself plus its voxel's weight.
/// Debris at rest then costs nothing.
const NOTICED: f64 = 0.1;

#[derive(Clone, Debug, Default)]
pub(super) struct Ruin {
    pub body: Option<BodyId>,
    loads: BTreeMap<Cell, Load>,
}

impl Ruin {
    /// Makes the body follow the cells that have changed, and gives them.
    pub fn follow(
        &mut self,
        live: &mut Live,
        world: &mut World,
        origin: Cell,
    ) -> Result<Vec<Cell>, Error> {
        let changes = live.take_changes();
        changes.iter().for_each(|cell| _ = self.loads.remove(cell));
        let weight = |cell| (offset(cell, origin), f32::from(live.get(cell).is_some()));
        match self.body {
            _ if live.is_empty() => self.body.take().map_or(Ok(()), |body| world.remove(body))?,
            Some(_) if changes.is_empty() => {}
            Some(body) => world.body_mut(body)?.set_voxels(changes.iter().copied().map(weight))?,
            None => {
                let mut voxels = Voxels::new(live.rules().setup().voxel_size as f32);
                live.voxels().for_each(|(cell, _)| voxels.set(offset(cell, origin), 1.0));
                let body = Body::new(Shape::Voxels(voxels)).kind(BodyKind::Static);
                self.body = Some(world.add(body.report_contacts(true))?);
            }
        }
        Ok(changes)
    }

    /// Passes on the loads that have changed. While the solver is behind, none is lowered, so that
    /// a blow is late and not lost.
    pub fn bear(&mut self, live: &mut Live, loads: &BTreeMap<Cell, Load>) {
        let behind = live.status() == Status::Unfinished;
        let cells: BTreeSet<_> = self.loads.keys().chain(loads.keys()).copied().collect();
        for cell in cells {
            let [old, new] =
                [&self.loads, loads].map(|all| all.get(&cell).copied().unwrap_or_default());
            let weight = live.get(cell).map_or(0.0, |voxel| GRAVITY * live.rules().mass(voxel));
            let noticed =
                (new.force - old.force).length() > NOTICED * (old.force.length() + weight);
            let lifted = !loads.contains_key(&cell);
            if (noticed || lifted) && !(behind && new.force.length() < old.force.length()) {
                live.set_load(cell, new);
                _ = if lifted { self.loads.remove(&cell) } else { self.loads.insert(cell, new) };
            }
        }
    }
}
