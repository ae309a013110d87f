//! Keeping the colliders of a voxel body in step with its cells.

use kuzure_core::shape::{self, BodyKind, Shape, VoxelBox};

use super::World;
use crate::dynamics::body::{check_cell, voxel_mass};
use crate::error::{self, Error};

impl World {
    /// Changes cells of a body, all of them or none.
    pub(super) fn set_voxels(&mut self, body: u32, cells: &[([i32; 3], f32)]) -> Result<(), Error> {
        cells.iter().try_for_each(|&(cell, weight)| check_cell(cell, weight))?;
        let (info, state) =
            (&mut self.bodies.infos[body as usize], &mut self.bodies.states[body as usize]);
        let before = (info.kind != BodyKind::Static).then(|| info.shape.clone());
        let Shape::Voxels(voxels) = &mut info.shape else {
            return Err(error::invalid("shape", "must be voxels for its cells to be set"));
        };
        cells.iter().for_each(|&(cell, weight)| voxels.set(cell, weight));
        if let Some(before) = before {
            let centre = info.centre;
            let mass_properties = voxel_mass(voxels, info.kind);
            mass_properties
                .and_then(|mass_properties| info.update_mass(state, &mass_properties))
                .inspect_err(|_| info.shape = before)?;
            self.colliders.shift(info.first_collider, centre - info.centre);
            self.keep_awake(body);
        }
        let mut chunks = Vec::new();
        for chunk in cells.iter().flat_map(|&(cell, _)| shape::chunks_around(cell)) {
            // Cells mostly come in runs, so this keeps the list short.
            if !chunks.iter().rev().take(8).any(|&recent| recent == chunk) {
                chunks.push(chunk);
            }
        }
        chunks.sort_unstable();
        chunks.dedup();
        chunks.into_iter().for_each(|chunk| self.refit_chunk(body, chunk));
        Ok(())
    }

    /// Gives a chunk the colliders that its cells call for. Those that it has already keep their contacts.
    pub(super) fn refit_chunk(&mut self, body: u32, chunk: [i32; 3]) {
        let Shape::Voxels(voxels) = &self.bodies.infos[body as usize].shape else { return };
        let (size, mut wanted) = (voxels.size(), Vec::<VoxelBox>::new());
        shape::for_each_voxel_box(voxels, chunk, |voxel_box| wanted.push(voxel_box));
        let mut kept = self.colliders.voxel_boxes.remove(&(body, chunk)).unwrap_or_default();
        kept.retain(|&(voxel_box, collider)| {
            let place = wanted.iter().position(|&other| other == voxel_box);
            match place {
                Some(place) => drop(wanted.remove(place)),
                None => self.remove_collider(collider),
            }
            place.is_some()
        });
        for voxel_box in wanted {
            let (part, pose) = voxel_box.primitive(size);
            kept.push((voxel_box, self.add_collider(body, part.into(), &pose, voxel_box.covered)));
        }
        let info = &self.bodies.infos[body as usize];
        if let Shape::Voxels(voxels) = &info.shape {
            for &(voxel_box, collider) in &kept {
                let surface = voxels.surface(voxel_box.first).unwrap_or(info.properties.surface);
                self.colliders.set_surface(collider, surface);
            }
        }
        if !kept.is_empty() {
            self.colliders.voxel_boxes.insert((body, chunk), kept);
        }
    }
}
