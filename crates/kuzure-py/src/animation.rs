//! Animations, and the job that lands debris as a target.

use std::path::PathBuf;

use kuzure::{AssembleOptions, JobError, Outputs, Shape, Target};
use numpy::PyArray2;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::model::Model;
use crate::support::{refuse, table, watched};

/// Size, frames a second, camera, and whether it is transparent.
pub type Look = ((u32, u32), f64, Option<String>, bool);

type Bodies<'py> = (Bound<'py, PyArray2<f32>>, Bound<'py, PyArray2<u8>>);

pub fn outputs(((width, height), fps, camera, transparent): Look) -> Outputs {
    let outputs = Outputs::default().size(width, height).fps(fps).transparent(transparent);
    camera.into_iter().fold(outputs, Outputs::camera)
}

#[pyclass(module = "kuzure._native", frozen)]
pub struct Animation(pub kuzure::Animation);

#[pymethods]
impl Animation {
    #[staticmethod]
    fn open(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        py.detach(|| kuzure::Animation::open(path)).map(Self).map_err(refuse)
    }

    /// Frames, bodies, and the seconds between frames.
    fn extent(&self) -> (usize, usize, f32) {
        (self.0.frame_count(), self.0.body_count(), self.0.dt())
    }

    /// A row for each body in each frame.
    fn poses<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray2<f32>>> {
        let (frames, bodies, _) = self.extent();
        let pose = |at: usize| match self.0.pose(at / bodies, at % bodies) {
            Some(([a, b, c], [d, e, f, g])) => [a, b, c, d, e, f, g],
            None => [f32::NAN; 7],
        };
        table(py, py.detach(|| (0..frames * bodies).map(pose).collect()))
    }

    /// The half extents of boxes, and the colours.
    fn bodies<'py>(&self, py: Python<'py>) -> PyResult<Bodies<'py>> {
        let body = |(shape, color): (&Shape, _)| match shape {
            Shape::Cuboid { half_extents } => (*half_extents, color),
            _ => ([f32::NAN; 3], color),
        };
        let (halves, colors) = (0..).map_while(|at| self.0.body(at)).map(body).unzip();
        Ok((table(py, halves)?, table(py, colors)?))
    }

    fn write(&self, py: Python<'_>, path: PathBuf, look: Look) -> PyResult<()> {
        watched(py, |progress| self.0.save(&outputs(look).path(path), progress))
    }

    fn encode(&self, py: Python<'_>, format: &str, look: Look) -> PyResult<Vec<u8>> {
        watched(py, |progress| self.0.encode(format, &outputs(look), progress))
    }

    pub fn pixels<'py>(&self, py: Python<'py>, look: Look) -> PyResult<Bound<'py, PyArray2<u8>>> {
        table(py, py.detach(|| self.0.pixels(&outputs(look))).map_err(refuse)?)
    }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Wishes {
    text: Option<String>,
    font: Option<PathBuf>,
    path: Option<PathBuf>,
    model: Option<Py<Model>>,
    ending: String,
    pieces: Option<usize>,
    planar: bool,
    flat: bool,
    land_at: Option<f32>,
    hold: f32,
    seed: u64,
    lift: Option<f32>,
    color: [u8; 3],
    filler_color: Option<[u8; 3]>,
    prop_color: Option<[u8; 3]>,
}

#[pyfunction]
pub fn assemble(
    py: Python<'_>,
    it: Wishes,
    look: Look,
) -> PyResult<(Animation, Bound<'_, PyDict>)> {
    let report = watched(py, |progress| -> Result<_, JobError> {
        let target = match (it.text, it.font, it.model) {
            (Some(text), Some(font), _) => Target::text_in_font_file(text, font)?,
            (Some(text), ..) => Target::text(text),
            (.., Some(model)) => model.get().0.clone().try_into()?,
            _ => Target::open(it.path.unwrap_or_default(), progress)?,
        };
        let options = AssembleOptions::default().ending(it.ending.parse()?).color(it.color);
        let options = it.pieces.into_iter().fold(options, AssembleOptions::pieces);
        let options = it.land_at.into_iter().fold(options, AssembleOptions::land_at);
        let options = it.lift.into_iter().fold(options, AssembleOptions::lift);
        let options = it.filler_color.into_iter().fold(options, AssembleOptions::filler_color);
        let options = it.prop_color.into_iter().fold(options, AssembleOptions::prop_color);
        let options = options.planar(it.planar).flat(it.flat).hold(it.hold).seed(it.seed);
        kuzure::assemble(&target, &options.outputs(outputs(look)), progress)
    })?;
    let all = PyDict::new(py);
    all.set_item("pieces", report.pieces)?;
    all.set_item("formed_frame", report.formed_frame)?;
    all.set_item("scale", report.scale)?;
    all.set_item("solve_ms", report.solve_ms)?;
    all.set_item("notes", report.notes)?;
    Ok((Animation(report.animation), all))
}
