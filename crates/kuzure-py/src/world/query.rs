//! Rays, shape casts and overlaps.

use kuzure::{BodyId, Error, Filter, Hit, Shape};
use numpy::{PyArray1, PyArray2};
use pyo3::prelude::*;

use super::shapes::Shapes;
use super::{Floats, World, bits};
use crate::support::{Table, interruptible, rows, table, value_error};

/// The layers, the body to pass over, and whether sensors count.
pub type FilterFields = (u32, u64, bool);

/// The bodies; their distances, points and normals; and their cells.
type Hits<'py> = (Bound<'py, PyArray1<u64>>, Floats<'py>, Bound<'py, PyArray2<i32>>);

type Pose = ([f32; 3], [f32; 4]);

pub fn filter((layers, except, sensors): FilterFields) -> Filter {
    let except = (except != 0).then(|| BodyId::from_bits(except));
    except.into_iter().fold(Filter::default().layers(layers).sensors(sensors), Filter::except)
}

/// Casts a ray, or each of some shapes. A row is an origin, a direction, a length and a rotation.
#[pyfunction]
pub fn cast<'py>(
    py: Python<'py>,
    world: &World,
    shapes: Option<Shapes<'py>>,
    casts: Table<f32>,
    only: FilterFields,
) -> PyResult<Hits<'py>> {
    let shapes: Vec<Shape> =
        shapes.as_ref().map(Shapes::each).transpose()?.into_iter().flatten().collect();
    let (casts, only) = (rows(&casts)?, filter(only));
    let cast =
        |(index, &[x, y, z, dx, dy, dz, length, i, j, k, w]): (usize, &[f32; 11])| match shapes
            .get(index)
        {
            Some(shape) => {
                world.0.cast_shape(shape, ([x, y, z], [i, j, k, w]), [dx, dy, dz], length, only)
            }
            None => world.0.cast_ray([x, y, z], [dx, dy, dz], length, only),
        };
    let hits = interruptible(py, |progress| {
        let batches = casts.chunks(1024).take_while(|_| progress.report("", 0, 0));
        batches.flatten().enumerate().map(cast).collect::<Result<Vec<Option<Hit>>, Error>>()
    })?;
    let miss = [f32::INFINITY, f32::NAN, f32::NAN, f32::NAN, f32::NAN, f32::NAN, f32::NAN];
    let numbers = hits
        .iter()
        .map(|hit| hit.map_or(miss, |hit| row(hit.distance(), hit.point(), hit.normal())));
    let cells = hits.iter().map(|hit| hit.and_then(|hit| hit.cell()).unwrap_or([i32::MIN; 3]));
    let bodies = hits.iter().map(|hit| bits(hit.and_then(|hit| hit.body())));
    Ok((
        PyArray1::from_iter(py, bodies),
        table(py, numbers.collect())?,
        table(py, cells.collect())?,
    ))
}

fn row(first: f32, [x, y, z]: [f32; 3], [nx, ny, nz]: [f32; 3]) -> [f32; 7] {
    [first, x, y, z, nx, ny, nz]
}

fn only_shape(shapes: &Shapes) -> PyResult<Shape> {
    let shapes: Result<[Shape; 1], Vec<Shape>> = Vec::from_iter(shapes.each()?).try_into();
    shapes
        .map(|[shape]| shape)
        .map_err(|all| value_error(format!("shape must have one size, not {}", all.len())))
}

#[pyfunction]
pub fn overlaps<'py>(
    py: Python<'py>,
    world: &World,
    shape: Shapes<'py>,
    pose: Pose,
    only: FilterFields,
) -> PyResult<Bound<'py, PyArray1<u64>>> {
    let bodies = world.0.overlaps(&only_shape(&shape)?, pose, filter(only)).map_err(value_error)?;
    Ok(PyArray1::from_iter(py, bodies.into_iter().map(bits)))
}

/// The bodies; and their depths, points and normals.
#[pyfunction]
pub fn penetrations<'py>(
    py: Python<'py>,
    world: &World,
    shape: Shapes<'py>,
    pose: Pose,
    only: FilterFields,
) -> PyResult<(Bound<'py, PyArray1<u64>>, Floats<'py>)> {
    let found =
        world.0.penetrations(&only_shape(&shape)?, pose, filter(only)).map_err(value_error)?;
    let numbers = found.iter().map(|it| row(it.depth, it.point, it.normal)).collect();
    Ok((PyArray1::from_iter(py, found.iter().map(|it| bits(it.body))), table(py, numbers)?))
}
