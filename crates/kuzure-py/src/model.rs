//! A voxel model.

use std::path::PathBuf;

use kuzure::{CheckOptions, Diffusion, Joins, ModelOptions};
use numpy::PyArray2;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::animation::{Look, outputs};
use crate::structure::{Rules, blocks, row};
use crate::support::{Table, refuse, rows, table, watched};

type Voxels<'py> = (Bound<'py, PyArray2<i32>>, Bound<'py, PyArray2<u8>>);

#[pyclass(module = "kuzure._native", frozen)]
pub struct Model(pub kuzure::Model);

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Options {
    material: Option<String>,
    materials: Option<PathBuf>,
    voxel_size: Option<f64>,
    ground_level: Option<i32>,
    touching: Option<bool>,
    strength: f64,
}

#[pymethods]
impl Model {
    #[new]
    fn new(py: Python<'_>, rules: &Rules, voxels: Table<i32>) -> PyResult<Self> {
        let voxels = rows(&voxels)?;
        let build = || {
            let blocks = blocks(&rules.0, voxels).into_iter();
            kuzure::Model::from_blocks(&rules.0, blocks.filter_map(|(cell, it)| Some((cell, it?))))
        };
        py.detach(build).map(Self).map_err(refuse)
    }

    #[staticmethod]
    fn open(py: Python<'_>, path: PathBuf, given: Options) -> PyResult<Self> {
        let joins = given.touching.map(|it| if it { Joins::Touching } else { Joins::Faces });
        let options = joins.into_iter().fold(ModelOptions::default(), ModelOptions::joins);
        let options = given.material.into_iter().fold(options, ModelOptions::material);
        let options = given.materials.into_iter().fold(options, ModelOptions::materials);
        let options = given.voxel_size.into_iter().fold(options, ModelOptions::voxel_size);
        let options = given.ground_level.into_iter().fold(options, ModelOptions::ground_level);
        let options = options.strength(given.strength);
        watched(py, |progress| kuzure::Model::open(path, &options, progress)).map(Self)
    }

    fn rules(&self) -> Rules {
        Rules(self.0.settings())
    }

    /// Each voxel's row and colour, in input order.
    fn voxels<'py>(&self, py: Python<'py>) -> PyResult<Voxels<'py>> {
        let voxels = self.0.voxels().into_iter().map(|(cell, color, it)| (row((cell, it)), color));
        let (rows, colors) = voxels.unzip();
        Ok((table(py, rows)?, table(py, colors)?))
    }

    fn info<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let (info, all) = (self.0.info(), PyDict::new(py));
        all.set_item("format", info.format)?;
        all.set_item("size", info.size)?;
        all.set_item("origin", info.origin)?;
        all.set_item("blocks", info.blocks)?;
        all.set_item("liquid", info.liquid)?;
        all.set_item("attached", info.attached)?;
        all.set_item("unknown_blocks", info.unknown_blocks)?;
        all.set_item("voxel_size", info.voxel_size)?;
        all.set_item("ground_level", info.ground_level)?;
        all.set_item("joins", if info.joins == Joins::Faces { "faces" } else { "touching" })?;
        all.set_item("mass", info.mass)?;
        Ok(all)
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        py.detach(|| self.0.save([path])).map_err(refuse)
    }

    /// Writes a heat map.
    fn draw(&self, py: Python<'_>, path: PathBuf, look: Look, wind: Option<f64>) -> PyResult<()> {
        let options = CheckOptions::default().outputs(outputs(look).path(path));
        watched(py, |progress| match wind {
            Some(wind) => kuzure::check(&self.0, &options.wind(wind), progress).map(drop),
            None => kuzure::check_diffusion(&self.0, &Diffusion::default(), &options, progress)
                .map(drop),
        })
    }
}
