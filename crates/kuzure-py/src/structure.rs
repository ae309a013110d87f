//! A live structure. A block is a row of x, y, z, its material's index, 1 for an anchor, and its tag.

use kuzure::{Block, Joins, Material, MaterialProperties, StructureSettings, StructureUpdate};
use kuzure_scenes::learning::{NamedBlock, named_block};
use numpy::{PyArray1, PyArray2};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::model::Model;
use crate::support::{Table, interruptible, rows, table, value_error};

/// Units of work between two checks for Ctrl-C: about 20 ms.
const WORK_PER_SLICE: u64 = 4_000_000;

pub type Row = [i32; 6];

type Color = (u8, u8, u8);

/// The offset, the name and the colour of what hangs on a block.
type Attached<'a> = ([i32; 3], &'a str, Color);

/// The settings of a structure or a model.
#[pyclass(module = "kuzure._native")]
pub struct Rules(pub StructureSettings);

#[pymethods]
impl Rules {
    #[new]
    fn new(
        voxel_size: f64,
        touching: bool,
        ground: Option<i32>,
        strength: f64,
        falls: bool,
    ) -> Self {
        let joins = if touching { Joins::Touching } else { Joins::Faces };
        let settings = StructureSettings::default().voxel_size(voxel_size).joins(joins);
        Self(settings.ground_level(ground).strength(strength).falls(falls))
    }

    /// The index of a material or of a game's block, with -1 for a block that carries no load.
    fn find(&self, name: &str) -> PyResult<isize> {
        match (self.0.material(name), named_block(name)) {
            (Ok(material), _) => Ok(material.index() as isize),
            (_, Some(NamedBlock::Structural(material))) => Ok(material.index() as isize),
            (_, Some(NamedBlock::Weightless)) => Ok(-1),
            (Err(error), None) => {
                Err(value_error(format_args!("{error}, or a block such as minecraft:oak_planks")))
            }
        }
    }

    fn define(&mut self, name: &str, numbers: [f64; 6], loose: bool) -> PyResult<usize> {
        let [density, modulus, ratio, tensile, compressive, shear] = numbers;
        let properties = MaterialProperties::default().name(name).density(density).loose(loose);
        let properties =
            properties.elasticity(modulus, ratio).strengths(tensile, compressive, shear);
        self.0.define(properties).map(Material::index).map_err(value_error)
    }

    fn names(&self) -> Vec<&str> {
        self.0.materials().map(|(_, name)| name).collect()
    }
}

/// Each row's cell, and its block unless its material is negative.
pub fn blocks(settings: &StructureSettings, rows: &[Row]) -> Vec<([i32; 3], Option<Block>)> {
    let materials: Vec<_> = settings.materials().map(|(material, _)| material).collect();
    let block = |&[x, y, z, material, anchor, tag]: &Row| {
        let make = if anchor == 1 { Block::anchor } else { Block::from };
        (
            [x, y, z],
            materials.get(material as usize).map(|&material| make(material).tagged(tag as u32)),
        )
    };
    rows.iter().map(block).collect()
}

pub fn row(([x, y, z], block): ([i32; 3], Option<Block>)) -> Row {
    let parts = |block: Block| {
        [block.material().index() as i32, block.is_anchor().into(), block.tag() as i32]
    };
    let [material, anchor, tag] = block.map_or([-1, 0, 0], parts);
    [x, y, z, material, anchor, tag]
}

#[pyclass(module = "kuzure._native")]
pub struct Structure(pub kuzure::Structure);

#[pymethods]
impl Structure {
    #[new]
    fn new(rules: &Rules) -> PyResult<Self> {
        kuzure::Structure::new(rules.0.clone()).map(Self).map_err(value_error)
    }

    #[staticmethod]
    fn from_model(model: &Model) -> PyResult<Self> {
        kuzure::Structure::from_model(&model.0).map(Self).map_err(value_error)
    }

    #[staticmethod]
    fn restore(bytes: &[u8]) -> PyResult<Self> {
        kuzure::Structure::restore(bytes, StructureSettings::default())
            .map(Self)
            .map_err(value_error)
    }

    /// If it `restarts`, it drops the solver state, which a snapshot lacks, so the original and a
    /// restored copy give the same bits. That must not happen under a `Debris`.
    fn snapshot(&mut self, restarts: bool) -> PyResult<Vec<u8>> {
        let bytes = self.0.snapshot();
        if restarts {
            *self = Self::restore(&bytes)?;
        }
        Ok(bytes)
    }

    fn copy(&self) -> Self {
        Self(self.0.clone())
    }

    fn rules(&self) -> Rules {
        Rules(self.0.settings())
    }

    fn model(&self) -> PyResult<Model> {
        kuzure::Model::from_blocks(&self.0.settings(), self.0.blocks())
            .map(Model)
            .map_err(value_error)
    }

    fn set(&mut self, edits: Table<i32>) -> PyResult<()> {
        let edits = blocks(&self.0.settings(), rows(&edits)?);
        let edit = |(cell, block): (_, Option<Block>)| match block {
            Some(block) => self.0.place(cell, block).map(drop),
            None => self.0.remove(cell).map(drop),
        };
        edits.into_iter().try_for_each(edit).map_err(value_error)
    }

    fn set_loads(&mut self, cells: Table<i32>, forces: Table<f64>) -> PyResult<()> {
        let mut loads = rows(&cells)?.iter().zip(rows::<_, 3>(&forces)?);
        loads.try_for_each(|(&cell, &force)| self.0.set_load(cell, force)).map_err(value_error)
    }

    fn solve<'py>(&mut self, py: Python<'py>, budget: Option<u64>) -> PyResult<Bound<'py, PyDict>> {
        to_dict(py, &solve_interruptibly(py, &mut self.0, budget)?)
    }

    fn preview<'py>(&self, py: Python<'py>, edit: Row) -> PyResult<Bound<'py, PyDict>> {
        let (cell, block) = blocks(&self.0.settings(), &[edit])[0];
        to_dict(py, &py.detach(|| self.0.preview(cell, block, u64::MAX)).map_err(value_error)?)
    }

    fn blocks<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray2<i32>>> {
        table(py, self.0.blocks().map(|(cell, block)| row((cell, Some(block)))).collect())
    }

    fn get<'py>(&self, py: Python<'py>, cells: Table<i32>) -> PyResult<Bound<'py, PyArray2<i32>>> {
        table(py, rows(&cells)?.iter().map(|&cell| row((cell, self.0.get(cell)))).collect())
    }

    fn read<'py>(
        &self,
        py: Python<'py>,
        cells: Table<i32>,
        damage: bool,
    ) -> PyResult<Bound<'py, PyArray1<f32>>> {
        let read = if damage { kuzure::Structure::damage } else { kuzure::Structure::utilisation };
        Ok(PyArray1::from_iter(py, rows(&cells)?.iter().map(|&cell| read(&self.0, cell))))
    }

    fn kind(&self, tag: u32) -> Option<(&str, Color, Vec<Attached<'_>>)> {
        let kind = self.0.kind(Block::from(Material::STONE).tagged(tag))?;
        let attached = kind.attached.iter().map(|it| (it.offset, &*it.name, it.color.into()));
        Some((&kind.name, kind.color.into(), attached.collect()))
    }

    fn penalty(&self) -> f64 {
        self.0.penalty()
    }

    fn __len__(&self) -> usize {
        self.0.len()
    }
}

/// Solves in slices of work, with a check for Ctrl-C between them. Without a budget it settles.
pub fn solve_interruptibly(
    py: Python<'_>,
    structure: &mut kuzure::Structure,
    budget: Option<u64>,
) -> PyResult<StructureUpdate> {
    let remaining = |spent: u64| budget.unwrap_or(u64::MAX).saturating_sub(spent);
    let has_more = |slice: &StructureUpdate| {
        slice.work >= WORK_PER_SLICE || budget.is_none() && !slice.moves.is_empty()
    };
    interruptible(py, |progress| {
        let mut total = structure.solve(remaining(0).min(WORK_PER_SLICE));
        let mut more = has_more(&total);
        while more && !total.solved && remaining(total.work) > 0 && progress.report("", 0, 0) {
            let mut slice = structure.solve(remaining(total.work).min(WORK_PER_SLICE));
            more = has_more(&slice);
            total.pieces.append(&mut slice.pieces);
            total.moves.append(&mut slice.moves);
            total.solved = slice.solved;
            total.unsupported += slice.unsupported;
            total.cracked_bonds += slice.cracked_bonds;
            total.max_utilisation = total.max_utilisation.max(slice.max_utilisation);
            total.penalty += slice.penalty;
            total.work += slice.work;
        }
        Ok::<_, String>(total)
    })
}

pub fn to_dict<'py>(py: Python<'py>, update: &StructureUpdate) -> PyResult<Bound<'py, PyDict>> {
    let cells = |piece: &kuzure::Piece| table(py, piece.blocks().map(|(cell, _)| cell).collect());
    let dict = PyDict::new(py);
    dict.set_item("solved", update.solved)?;
    dict.set_item("pieces", update.pieces.iter().map(cells).collect::<PyResult<Vec<_>>>()?)?;
    dict.set_item("moves", &update.moves)?;
    dict.set_item("unsupported", update.unsupported)?;
    dict.set_item("cracked_bonds", update.cracked_bonds)?;
    dict.set_item("max_utilisation", update.max_utilisation)?;
    dict.set_item("penalty", update.penalty)?;
    Ok(dict)
}
