//! A live structure. A block is a row of x, y, z, its material's index, 1 for an anchor, and its tag.

use kuzure::{Block, Joins, Material, MaterialProperties, StructureSettings, StructureUpdate};
use numpy::{PyArray1, PyArray2};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::model::Model;
use crate::support::{Table, refuse, rows, table, watched};

/// The work between two looks for Ctrl-C: about a fiftieth of a second.
const STRIDE: u64 = 4_000_000;

pub type Row = [i32; 6];

/// What holds throughout a structure or a model.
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

    fn find(&self, name: &str) -> PyResult<usize> {
        self.0.material(name).map(Material::index).map_err(refuse)
    }

    fn define(&mut self, name: &str, numbers: [f64; 6], loose: bool) -> PyResult<usize> {
        let [density, modulus, ratio, tensile, compressive, shear] = numbers;
        let it = MaterialProperties::default().name(name).density(density).loose(loose);
        let it = it.elasticity(modulus, ratio).strengths(tensile, compressive, shear);
        self.0.define(it).map(Material::index).map_err(refuse)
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
        ([x, y, z], materials.get(material as usize).map(|&it| make(it).tagged(tag as u32)))
    };
    rows.iter().map(block).collect()
}

pub fn row(([x, y, z], block): ([i32; 3], Option<Block>)) -> Row {
    let parts = |it: Block| [it.material().index() as i32, it.is_anchor().into(), it.tag() as i32];
    let [material, anchor, tag] = block.map_or([-1, 0, 0], parts);
    [x, y, z, material, anchor, tag]
}

#[pyclass(module = "kuzure._native")]
pub struct Structure(kuzure::Structure);

#[pymethods]
impl Structure {
    #[new]
    fn new(rules: &Rules) -> PyResult<Self> {
        kuzure::Structure::new(rules.0.clone()).map(Self).map_err(refuse)
    }

    #[staticmethod]
    fn from_model(model: &Model) -> PyResult<Self> {
        kuzure::Structure::from_model(&model.0).map(Self).map_err(refuse)
    }

    #[staticmethod]
    fn restore(bytes: &[u8]) -> PyResult<Self> {
        kuzure::Structure::restore(bytes, StructureSettings::default()).map(Self).map_err(refuse)
    }

    /// It also drops its solvers, which a snapshot lacks, so that both go on with the same bits.
    fn snapshot(&mut self) -> PyResult<Vec<u8>> {
        let bytes = self.0.snapshot();
        *self = Self::restore(&bytes)?;
        Ok(bytes)
    }

    fn copy(&self) -> Self {
        Self(self.0.clone())
    }

    fn rules(&self) -> Rules {
        Rules(self.0.settings())
    }

    fn model(&self) -> PyResult<Model> {
        kuzure::Model::from_blocks(&self.0.settings(), self.0.blocks()).map(Model).map_err(refuse)
    }

    fn set(&mut self, edits: Table<i32>) -> PyResult<()> {
        let edits = blocks(&self.0.settings(), rows(&edits)?);
        let edit = |(cell, block): (_, Option<Block>)| match block {
            Some(block) => self.0.place(cell, block).map(drop),
            None => self.0.remove(cell).map(drop),
        };
        edits.into_iter().try_for_each(edit).map_err(refuse)
    }

    fn set_loads(&mut self, cells: Table<i32>, forces: Table<f64>) -> PyResult<()> {
        let mut loads = rows(&cells)?.iter().zip(rows::<_, 3>(&forces)?);
        loads.try_for_each(|(&cell, &force)| self.0.set_load(cell, force)).map_err(refuse)
    }

    fn solve<'py>(&mut self, py: Python<'py>, budget: Option<u64>) -> PyResult<Bound<'py, PyDict>> {
        let update = watched(py, |progress| {
            let mut all = self.0.solve(budget.unwrap_or(u64::MAX).min(STRIDE));
            let left = |all: &StructureUpdate| budget.unwrap_or(u64::MAX).saturating_sub(all.work);
            let goes_on = |it: &StructureUpdate| {
                it.work >= STRIDE || budget.is_none() && !it.moves.is_empty()
            };
            let mut more = goes_on(&all);
            while more && !all.solved && left(&all) > 0 && progress.report("", 0, 0) {
                let mut next = self.0.solve(left(&all).min(STRIDE));
                more = goes_on(&next);
                all.pieces.append(&mut next.pieces);
                all.moves.append(&mut next.moves);
                all.solved = next.solved;
                all.unsupported += next.unsupported;
                all.cracked_bonds += next.cracked_bonds;
                all.max_utilisation = all.max_utilisation.max(next.max_utilisation);
                all.penalty += next.penalty;
                all.work += next.work;
            }
            Ok::<_, String>(all)
        })?;
        describe(py, &update)
    }

    fn preview<'py>(&self, py: Python<'py>, edit: Row) -> PyResult<Bound<'py, PyDict>> {
        let (cell, block) = blocks(&self.0.settings(), &[edit])[0];
        describe(py, &py.detach(|| self.0.preview(cell, block, u64::MAX)).map_err(refuse)?)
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

    fn penalty(&self) -> f64 {
        self.0.penalty()
    }

    fn __len__(&self) -> usize {
        self.0.len()
    }
}

fn describe<'py>(py: Python<'py>, update: &StructureUpdate) -> PyResult<Bound<'py, PyDict>> {
    let cells = |piece: &kuzure::Piece| table(py, piece.blocks().map(|(cell, _)| cell).collect());
    let all = PyDict::new(py);
    all.set_item("solved", update.solved)?;
    all.set_item("pieces", update.pieces.iter().map(cells).collect::<PyResult<Vec<_>>>()?)?;
    all.set_item("moves", &update.moves)?;
    all.set_item("unsupported", update.unsupported)?;
    all.set_item("cracked_bonds", update.cracked_bonds)?;
    all.set_item("max_utilisation", update.max_utilisation)?;
    all.set_item("penalty", update.penalty)?;
    Ok(all)
}
