//! Animations, and the job that lands debris as a target.

use std::path::PathBuf;

use kuzure::{AssembleOptions, JobError, Outputs, Shape, Target};
use numpy::PyArray2;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::model::Model;
use crate::support::{interruptible, table, value_error};

/// Size in pixels, frames per second, camera, and whether the background is transparent.
pub type RenderOptions = ((u32, u32), f64, Option<String>, bool, Look);

type Bodies<'py> = (Bound<'py, PyArray2<f32>>, Bound<'py, PyArray2<u8>>);

pub fn outputs(((width, height), fps, camera, transparent, look): RenderOptions) -> Outputs {
    let outputs = Outputs::default().size(width, height).fps(fps).transparent(transparent);
    let outputs = outputs.shadow(look.shadow).speed(look.speed).shutter(look.shutter);
    let outputs = look.background.into_iter().fold(outputs, Outputs::background);
    let outputs = look.camera_to.into_iter().fold(outputs, Outputs::camera_to);
    let floor = if look.has_floor { look.floor.map(Some) } else { Some(None) };
    camera.into_iter().fold(floor.into_iter().fold(outputs, Outputs::floor), Outputs::camera)
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Look {
    background: Option<[u8; 3]>,
    floor: Option<[u8; 3]>,
    has_floor: bool,
    shadow: f32,
    camera_to: Option<String>,
    speed: f64,
    shutter: f32,
}

#[pyclass(module = "kuzure._native", frozen)]
pub struct Animation(pub kuzure::Animation);

#[pymethods]
impl Animation {
    #[staticmethod]
    fn open(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        py.detach(|| kuzure::Animation::open(path)).map(Self).map_err(value_error)
    }

    /// The number of frames and of bodies, and the seconds between frames.
    fn extent(&self) -> (usize, usize, f32) {
        (self.0.frame_count(), self.0.body_count(), self.0.dt())
    }

    /// A row of position and rotation for each body in each frame.
    fn poses<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray2<f32>>> {
        let (frames, bodies, _) = self.extent();
        let pose = |index: usize| match self.0.pose(index / bodies, index % bodies) {
            Some(([x, y, z], [qx, qy, qz, qw])) => [x, y, z, qx, qy, qz, qw],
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
        let (half_extents, colors) = (0..).map_while(|index| self.0.body(index)).map(body).unzip();
        Ok((table(py, half_extents)?, table(py, colors)?))
    }

    fn write(&self, py: Python<'_>, path: PathBuf, render_options: RenderOptions) -> PyResult<()> {
        interruptible(py, |progress| self.0.save(&outputs(render_options).path(path), progress))
    }

    fn encode(
        &self,
        py: Python<'_>,
        format: &str,
        render_options: RenderOptions,
    ) -> PyResult<Vec<u8>> {
        interruptible(py, |progress| self.0.encode(format, &outputs(render_options), progress))
    }

    pub fn pixels<'py>(
        &self,
        py: Python<'py>,
        render_options: RenderOptions,
    ) -> PyResult<Bound<'py, PyArray2<u8>>> {
        table(py, py.detach(|| self.0.pixels(&outputs(render_options))).map_err(value_error)?)
    }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct AssembleArguments {
    text: Option<String>,
    font: Option<PathBuf>,
    weight: Option<f32>,
    face: u32,
    path: Option<PathBuf>,
    model: Option<Py<Model>>,
    ending: Option<String>,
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
    shards: bool,
    depth: Option<f32>,
    inside_color: Option<[u8; 3]>,
    no_filler: bool,
    stagger: Option<f32>,
    freeze: bool,
    drop_out: bool,
}

#[pyfunction]
pub fn assemble(
    py: Python<'_>,
    arguments: AssembleArguments,
    render_options: RenderOptions,
) -> PyResult<(Animation, Bound<'_, PyDict>)> {
    let report = interruptible(py, |progress| -> Result<_, JobError> {
        let target = match (arguments.text, arguments.font, arguments.model) {
            (Some(text), Some(font), _) => Target::text_in_font_file(text, font)?,
            (Some(text), ..) => Target::text(text),
            (.., Some(model)) => model.get().0.clone().try_into()?,
            _ => Target::open(arguments.path.unwrap_or_default(), progress)?,
        };
        let ending = arguments.ending.map(|ending| ending.parse()).transpose()?;
        let options = AssembleOptions::default().color(arguments.color);
        let options = ending.into_iter().fold(options, AssembleOptions::ending);
        let options = arguments.depth.into_iter().fold(options, AssembleOptions::depth);
        let options =
            arguments.inside_color.into_iter().fold(options, AssembleOptions::inside_color);
        let options = arguments.stagger.into_iter().fold(options, AssembleOptions::stagger);
        let options = arguments.pieces.into_iter().fold(options, AssembleOptions::pieces);
        let options = arguments.land_at.into_iter().fold(options, AssembleOptions::land_at);
        let options = arguments.lift.into_iter().fold(options, AssembleOptions::lift);
        let options =
            arguments.filler_color.into_iter().fold(options, AssembleOptions::filler_color);
        let options = arguments
            .weight
            .into_iter()
            .fold(options.face(arguments.face), AssembleOptions::weight);
        let options = arguments.prop_color.into_iter().fold(options, AssembleOptions::prop_color);
        let options = options
            .planar(arguments.planar)
            .flat(arguments.flat)
            .shards(arguments.shards)
            .no_filler(arguments.no_filler)
            .freeze(arguments.freeze)
            .drop_out(arguments.drop_out)
            .hold(arguments.hold)
            .seed(arguments.seed);
        kuzure::assemble(&target, &options.outputs(outputs(render_options)), progress)
    })?;
    let dict = PyDict::new(py);
    dict.set_item("pieces", report.pieces)?;
    dict.set_item("formed_frame", report.formed_frame)?;
    dict.set_item("scale", report.scale)?;
    dict.set_item("solve_ms", report.solve_ms)?;
    let impacts = report.impacts.iter().map(|it| (it.time, it.piece, it.speed));
    dict.set_item("impacts", Vec::from_iter(impacts))?;
    dict.set_item("notes", report.notes)?;
    Ok((Animation(report.animation), dict))
}
