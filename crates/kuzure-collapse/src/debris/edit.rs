//! Taking voxels out of the structure and out of fragments alike.

use kuzure_core::math::Vec3;
use kuzure_rigid::{BodyId, BodyKind, Error, Filter, Shape, World};
use kuzure_statics::cracking::Voxel;
use kuzure_statics::lattice::Lattice;
use kuzure_statics::live::LiveStructure;
use kuzure_voxel::{Cell, Region};

use super::fragment::MovingGrid;
use super::{DebrisSystem, Scene};

/// Some voxels of the structure or of a fragment.
type GridVoxels = (MovingGrid, Vec<(Cell, Voxel)>);

impl DebrisSystem {
    /// Removes the voxels whose centres are in a ball, anchors aside, and returns them.
    pub fn dig(
        &mut self,
        structure: &mut LiveStructure,
        world: &mut World,
        centre: Vec3,
        radius: f32,
    ) -> Result<Vec<Voxel>, Error> {
        let scene = &mut Scene { structure, world };
        self.catch_up(scene)?;
        let mut dug = Vec::new();
        for (grid, voxels) in self.voxels_in_ball(centre, radius, scene)? {
            self.knock_out(grid, &voxels, Vec::new(), scene)?;
            dug.extend(voxels.into_iter().map(|(_, voxel)| voxel));
        }
        self.solve_structure(scene, 0)?;
        Ok(dug)
    }

    /// Removes cells of the shape of the structure's body or of a fragment, and returns their voxels.
    pub fn remove_cells(
        &mut self,
        structure: &mut LiveStructure,
        world: &mut World,
        body: BodyId,
        mut cells: Vec<Cell>,
    ) -> Result<Vec<Voxel>, Error> {
        let scene = &mut Scene { structure, world };
        self.attach_new_joints(scene)?;
        let grid = self.grid_of(body, scene).ok_or(Error::NoSuchBody)?;
        cells.retain(|cell| cell.iter().all(|at| at.unsigned_abs() < 1 << 30));
        cells.sort_unstable();
        cells.dedup();
        let cells = cells.into_iter().map(|cell| grid.placement.to_grid(cell));
        let voxels: Vec<_> = cells
            .filter_map(|cell| Some((cell, self.voxel(grid, cell, scene.structure)?)))
            .collect();
        self.knock_out(grid, &voxels, Vec::new(), scene)?;
        self.catch_up(scene)?;
        Ok(voxels.into_iter().map(|(_, voxel)| voxel).collect())
    }

    pub(super) fn voxel(
        &self,
        grid: MovingGrid,
        cell: Cell,
        structure: &LiveStructure,
    ) -> Option<Voxel> {
        match grid.fragment {
            Some(id) => self.fragments.get(&id)?.piece.get(cell),
            None => structure.get(cell),
        }
    }

    /// For the structure and each fragment that has any, the voxels in a ball that are no anchors.
    pub(super) fn voxels_in_ball(
        &self,
        centre: Vec3,
        radius: f32,
        scene: &Scene,
    ) -> Result<Vec<GridVoxels>, Error> {
        let near = scene.world.overlaps(
            &Shape::sphere(radius),
            (centre, [0.0, 0.0, 0.0, 1.0]),
            Filter::default(),
        )?;
        let in_ball = |grid: MovingGrid| {
            let is_hit = |&(cell, voxel): &(Cell, Voxel)| {
                !voxel.anchor && (grid.centre(cell) - centre).length() <= radius
            };
            let reach = (radius / grid.placement.voxel_size).ceil();
            let piece = grid.fragment.map(|id| &self.fragments[&id].piece);
            let len = piece.map_or(scene.structure.len(), |piece| piece.len());
            let voxels: Vec<_> = match piece {
                _ if 8.0 * reach * reach * reach < len as f32 => {
                    let cube = Region::new(
                        grid.cell_at(centre).map(|at| at - reach as i32),
                        [2 * reach as i32 + 1; 3],
                    );
                    cube.cells()
                        .filter_map(|cell| Some((cell, self.voxel(grid, cell, scene.structure)?)))
                        .filter(is_hit)
                        .collect()
                }
                Some(piece) => piece.voxels().filter(is_hit).collect(),
                None => scene.structure.voxels().filter(is_hit).collect(),
            };
            (!voxels.is_empty()).then_some((grid, voxels))
        };
        Ok(near.into_iter().filter_map(|id| in_ball(self.grid_of(id?, scene)?)).collect())
    }

    /// Takes voxels out of a grid, and makes bodies of `chips` of them with the velocities given.
    /// A fragment gives way to what is left of it. The structure needs solving afterward.
    pub(super) fn knock_out(
        &mut self,
        grid: MovingGrid,
        voxels: &[(Cell, Voxel)],
        chips: Vec<(Lattice, [Vec3; 2])>,
        scene: &mut Scene,
    ) -> Result<(), Error> {
        for (chip, [linear, angular]) in chips {
            for (cell, _) in chip.voxels().filter(|_| grid.fragment.is_none()) {
                scene.structure.charge_fall(cell, &mut self.events.update);
            }
            let id = self.spawn(chip, grid, scene)?;
            let mut body = scene.world.body_mut(id)?;
            body.set_velocity(linear)?;
            body.set_angular_velocity(angular)?;
        }
        let cells = voxels.iter().map(|&(cell, _)| cell);
        match grid.fragment {
            None => cells.for_each(|cell| _ = scene.structure.set(cell, None)),
            Some(_) if voxels.is_empty() => {}
            Some(id) => {
                let rest = Lattice::clone(&self.fragments[&id].piece).without(cells);
                self.replace(grid, rest, scene)?;
            }
        }
        Ok(())
    }

    /// Replaces the fragment of a grid with pieces of it, and returns their bodies.
    pub(super) fn replace(
        &mut self,
        grid: MovingGrid,
        pieces: Vec<Lattice>,
        scene: &mut Scene,
    ) -> Result<Vec<BodyId>, Error> {
        let Some(id) = grid.fragment else { return Ok(Vec::new()) };
        let survived_load = self.fragments[&id].survived_load;
        let bodies = pieces
            .into_iter()
            .map(|piece| self.spawn(piece, grid, scene))
            .collect::<Result<Vec<_>, _>>()?;
        if let [only] = bodies[..] {
            self.fragments.entry(only).and_modify(|rest| rest.survived_load = survived_load);
        }
        self.despawn(id, scene.world)?;
        Ok(bodies)
    }

    /// Splits the fragments from whose bodies the host has removed cells.
    pub(super) fn adopt_edited_fragments(&mut self, scene: &mut Scene) -> Result<(), Error> {
        let mut edited = Vec::new();
        for (&id, fragment) in &mut self.fragments {
            let body = scene.world.body(id)?;
            if let Shape::Voxels(shape) = body.shape()
                && body.kind() == BodyKind::Dynamic
                && std::mem::replace(&mut fragment.mass, body.mass()) != body.mass()
            {
                let is_gone = |&(cell, _): &(Cell, Voxel)| {
                    shape.weight(fragment.placement.to_local(cell)) == 0.0
                };
                let gone: Vec<_> = fragment.piece.voxels().filter(is_gone).collect();
                edited.push((MovingGrid::of_body(&body, fragment.placement), gone));
            }
        }
        edited
            .into_iter()
            .try_for_each(|(grid, gone)| self.knock_out(grid, &gone, Vec::new(), scene))
    }
}
