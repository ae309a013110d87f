//! Joints on the structure and on fragments: each end holds one voxel, and goes where that goes.

use std::collections::BTreeMap;

use kuzure_core::math::Vec3;
use kuzure_rigid::{BodyId, Error, JointId, World, destruction};
use kuzure_statics::cracking::Load;
use kuzure_statics::lattice::Lattice;
use kuzure_voxel::{Cell, Region};

use super::fragment::MovingGrid;
use super::{DebrisSystem, Scene};
use crate::tuning::JOINT_REACH;

/// The cell that each end holds, by the body that has it, the joint and the side. An end that is
/// near no voxel holds none.
pub(super) type Attached = BTreeMap<(BodyId, JointId, usize), Option<Cell>>;

impl DebrisSystem {
    /// Forgets the joints that are gone, and finds the voxels of those that are new.
    pub(super) fn attach_new_joints(&mut self, scene: &mut Scene) -> Result<(), Error> {
        self.joints.retain(|&(_, joint, _), _| scene.world.joint(joint).is_ok());
        let mut found = Vec::new();
        for (joint, side) in scene.world.joints().flat_map(|joint| [(joint, 0), (joint, 1)]) {
            let Some(body) = joint.bodies()[side] else { continue };
            let key = (body, joint.id(), side);
            if let Some(grid) =
                self.grid_of(body, scene).filter(|_| !self.joints.contains_key(&key))
            {
                found.push((key, self.nearest_voxel(grid, joint.anchors()[side].into(), scene)));
            }
        }
        for (key, cell) in found {
            self.joints.insert(key, cell);
            self.free(key.0, scene.world)?;
            // A joint stops its two bodies colliding, which would open the whole building to a door.
            scene.world.redefine_joint(key.1, |joint| joint.collide(true))?;
        }
        Ok(())
    }

    fn nearest_voxel(&self, grid: MovingGrid, point: Vec3, scene: &Scene) -> Option<Cell> {
        let near = Region::new(
            grid.cell_at(point).map(|at| at.saturating_sub(JOINT_REACH)),
            [2 * JOINT_REACH + 1; 3],
        );
        let distance = |cell: &Cell| (grid.centre(*cell) - point).length();
        let filled = near.cells().filter(|&cell| self.voxel(grid, cell, scene.structure).is_some());
        filled.min_by(|a, b| distance(a).total_cmp(&distance(b)))
    }

    fn ends_on(&self, body: BodyId) -> impl Iterator<Item = (JointId, usize, Option<Cell>)> {
        let ends = self.joints.range((body, JointId::from_bits(0), 0)..);
        ends.take_while(move |(key, _)| key.0 == body)
            .map(|(&(_, joint, side), &cell)| (joint, side, cell))
    }

    pub(super) fn has_joints(&self, body: BodyId) -> bool {
        self.ends_on(body).next().is_some()
    }

    /// Moves the ends whose voxels are in a new piece from its parent to its body.
    pub(super) fn move_joints(
        &mut self,
        from: BodyId,
        (to, piece): (BodyId, &Lattice),
        world: &mut World,
    ) -> Result<(), Error> {
        let ends =
            self.ends_on(from).filter(|end| end.2.is_some_and(|cell| piece.get(cell).is_some()));
        for (joint, side, cell) in ends.collect::<Vec<_>>() {
            self.joints.remove(&(from, joint, side));
            match world.joint(joint).map(|it| it.bodies()[1 - side]) {
                Ok(other) if other == Some(to) => world.remove_joint(joint)?,
                Ok(_) => {
                    destruction::move_joint_end(world, joint, side, to)?;
                    self.joints.insert((to, joint, side), cell);
                }
                Err(_) => {}
            }
        }
        Ok(())
    }

    /// Removes the joints that hold a voxel of a body which `is_gone`.
    pub(super) fn release_joints(
        &mut self,
        body: BodyId,
        is_gone: impl Fn(Cell) -> bool,
        world: &mut World,
    ) -> Result<(), Error> {
        for (joint, side, _) in
            self.ends_on(body).filter(|end| end.2.is_some_and(&is_gone)).collect::<Vec<_>>()
        {
            self.joints.remove(&(body, joint, side));
            if world.joint(joint).is_ok() {
                world.remove_joint(joint)?;
                self.events.released.push(joint);
            }
        }
        Ok(())
    }

    /// The forces of the joints on a body's voxels, along the axes of its cells.
    pub(super) fn joint_loads(
        &self,
        body: BodyId,
        grid: MovingGrid,
        world: &World,
    ) -> impl Iterator<Item = (Cell, Load)> {
        self.ends_on(body).filter_map(move |(joint, side, cell)| {
            let (joint, cell, sign) = (world.joint(joint).ok()?, cell?, [-1.0, 1.0][side]);
            let (force, arm) =
                (Vec3::from(joint.force()), Vec3::from(joint.anchors()[side]) - grid.centre(cell));
            let [force, torque] = [force, Vec3::from(joint.torque()) + arm.cross(force)]
                .map(|it| grid.to_local(it * sign).to_f64());
            Some((cell, Load { force, torque }))
        })
    }
}
