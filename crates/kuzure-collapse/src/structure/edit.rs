//! Operations on a structure that check a user's arguments. `kuzure::Structure` documents each.

use kuzure_statics::cracking::{Load, Voxel};
use kuzure_statics::live::{CHUNK, LiveStructure, Update};
use kuzure_voxel::{Cell, Grid};

use super::{Block, StructureError, StructureUpdate, report, require};

/// Fills or empties a cell, and returns its previous block.
pub fn set(
    structure: &mut LiveStructure,
    cell: Cell,
    block: Option<Block>,
) -> Result<Option<Block>, StructureError> {
    let voxel = check_edit(structure, cell, block)?;
    Ok(structure.set(cell, voxel).map(Block))
}

/// The result that [`set`] and a solve within `budget` would have.
pub fn preview(
    structure: &LiveStructure,
    cell: Cell,
    block: Option<Block>,
    budget: u64,
) -> Result<StructureUpdate, StructureError> {
    let (status, update) = structure.preview(cell, check_edit(structure, cell, block)?, budget);
    Ok(StructureUpdate::new(status, update))
}

/// Replaces the external force on a block, in newtons.
pub fn set_load(
    structure: &mut LiveStructure,
    cell: Cell,
    force: [f64; 3],
) -> Result<(), StructureError> {
    check_edit(structure, cell, None)?;
    let is_finite = force.iter().all(|component| component.is_finite());
    require(is_finite, || format!("the force {force:?} is not finite"))?;
    structure.set_load(cell, Load { force: force.into(), ..Load::default() });
    Ok(())
}

/// Loads a chunk of an endless structure.
pub fn load_chunk(
    structure: &mut LiveStructure,
    chunk: Cell,
    blocks: impl IntoIterator<Item = (Cell, Block)>,
) -> Result<(), StructureError> {
    let is_loaded = structure.is_loaded(chunk_corner(structure, chunk)?);
    require(!is_loaded, || format!("the chunk {chunk:?} is loaded already"))?;
    let voxel = |(cell, block): (Cell, Block)| {
        let is_inside = cell.map(|coordinate| coordinate.div_euclid(CHUNK)) == chunk;
        require(is_inside, || format!("the cell {cell:?} is not in the chunk {chunk:?}"))?;
        Ok((cell, check_material(structure, block)?))
    };
    let voxels: Vec<_> = blocks.into_iter().map(voxel).collect::<Result<_, _>>()?;
    structure.load_chunk(chunk, voxels);
    Ok(())
}

/// Unloads a chunk of an endless structure, and returns its blocks.
pub fn unload_chunk(
    structure: &mut LiveStructure,
    chunk: Cell,
) -> Result<Vec<(Cell, Block)>, StructureError> {
    check_edit(structure, chunk_corner(structure, chunk)?, None)?;
    let voxels = structure.unload_chunk(chunk);
    Ok(voxels.into_iter().map(|(cell, voxel)| (cell, Block(voxel))).collect())
}

/// Solves and cracks within `budget`, then moves sand by one cell.
pub fn solve(structure: &mut LiveStructure, budget: u64) -> StructureUpdate {
    let mut update = Update::default();
    structure.solve(budget, &mut update);
    structure.slump(&mut update);
    report(structure, update)
}

/// Fails if a coordinate is beyond `reach` in either direction.
pub fn check_reach(coordinates: Cell, reach: i32) -> Result<(), StructureError> {
    let is_near = coordinates.iter().all(|coordinate| (-reach..=reach).contains(coordinate));
    require(is_near, || format!("{coordinates:?} is more than {reach} from the origin"))
}

fn check_edit(
    structure: &LiveStructure,
    cell: Cell,
    block: Option<Block>,
) -> Result<Option<Voxel>, StructureError> {
    check_reach(cell, Grid::REACH)?;
    if !structure.is_loaded(cell) {
        return Err(StructureError::NotLoaded(cell));
    }
    block.map(|block| check_material(structure, block)).transpose()
}

fn check_material(structure: &LiveStructure, Block(voxel): Block) -> Result<Voxel, StructureError> {
    let is_known = voxel.material.index() < structure.factory().materials().iter().len();
    require(is_known, || "the material is not from this structure's settings".into())?;
    Ok(voxel)
}

/// The lowest cell of a chunk.
fn chunk_corner(structure: &LiveStructure, chunk: Cell) -> Result<Cell, StructureError> {
    require(structure.is_endless(), || "only an endless structure has chunks".into())?;
    check_reach(chunk, Grid::REACH / CHUNK - 1)?;
    Ok(chunk.map(|coordinate| coordinate * CHUNK))
}
