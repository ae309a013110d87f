//! A voxel model.

use std::path::PathBuf;

use kuzure::{CheckOptions, Joins, ModelOptions};
use numpy::PyArray2;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::animation::{RenderOptions, outputs};
use crate::diffusion::{self, DiffusionArguments};
use crate::structure::{Rules, blocks, row};
use crate::support::{Table, interruptible, rows, table, value_error};

type Voxels<'py> = (Bound<'py, PyArray2<i32>>, Bound<'py, PyArray2<u8>>);

#[pyclass(module = "kuzure._native", frozen)]
pub struct Model(pub kuzure::Model);

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct OpenArguments {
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
            kuzure::Model::from_blocks(
                &rules.0,
                blocks.filter_map(|(cell, block)| Some((cell, block?))),
            )
        };
        py.detach(build).map(Self).map_err(value_error)
    }

    #[staticmethod]
    fn open(py: Python<'_>, path: PathBuf, arguments: OpenArguments) -> PyResult<Self> {
        let joins = arguments
            .touching
            .map(|touching| if touching { Joins::Touching } else { Joins::Faces });
        let options = joins.into_iter().fold(ModelOptions::default(), ModelOptions::joins);
        let options = arguments.material.into_iter().fold(options, ModelOptions::material);
        let options = arguments.materials.into_iter().fold(options, ModelOptions::materials);
        let options = arguments.voxel_size.into_iter().fold(options, ModelOptions::voxel_size);
        let options = arguments.ground_level.into_iter().fold(options, ModelOptions::ground_level);
        let options = options.strength(arguments.strength);
        interruptible(py, |progress| kuzure::Model::open(path, &options, progress)).map(Self)
    }

    fn rules(&self) -> Rules {
        Rules(self.0.settings())
    }

    /// Each voxel's row and colour, in input order.
    fn voxels<'py>(&self, py: Python<'py>) -> PyResult<Voxels<'py>> {
        let voxels =
            self.0.voxels().into_iter().map(|(cell, color, block)| (row((cell, block)), color));
        let (rows, colors) = voxels.unzip();
        Ok((table(py, rows)?, table(py, colors)?))
    }

    fn info<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let (info, dict) = (self.0.info(), PyDict::new(py));
        dict.set_item("format", info.format)?;
        dict.set_item("size", info.size)?;
        dict.set_item("origin", info.origin)?;
        dict.set_item("blocks", info.blocks)?;
        dict.set_item("liquid", info.liquid)?;
        dict.set_item("attached", info.attached)?;
        dict.set_item("unknown_blocks", info.unknown_blocks)?;
        dict.set_item("voxel_size", info.voxel_size)?;
        dict.set_item("ground_level", info.ground_level)?;
        dict.set_item("joins", if info.joins == Joins::Faces { "faces" } else { "touching" })?;
        dict.set_item("mass", info.mass)?;
        Ok(dict)
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<Vec<String>> {
        py.detach(|| self.0.save([&path]).map(|()| self.0.losses(&path))).map_err(value_error)
    }

    /// Writes a heat map.
    fn draw(
        &self,
        py: Python<'_>,
        path: PathBuf,
        render_options: RenderOptions,
        wind: Option<f64>,
        diffusion: Option<DiffusionArguments>,
    ) -> PyResult<()> {
        let diffusion = diffusion::diffusion(diffusion);
        let options = CheckOptions::default().outputs(outputs(render_options).path(path));
        interruptible(py, |progress| match wind {
            Some(wind) => kuzure::check(&self.0, &options.wind(wind), progress).map(drop),
            None => kuzure::check_diffusion(&self.0, &diffusion, &options, progress).map(drop),
        })
    }
}
