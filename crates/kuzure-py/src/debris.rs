//! The pieces of a structure as rigid bodies, and checkpoints of a whole game.

use kuzure::{Block, BlockMesh, BodyId, DebrisSettings, Explosion, Surface};
use numpy::{PyArray1, PyArray2};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::structure::{Structure, row, to_dict};
use crate::support::{Table, rows, table, value_error};
use crate::world::{ComputeOptions, World, bits, settings};

type Array<'py, T> = Bound<'py, PyArray2<T>>;

/// Positions, normals, colours and triangles.
type MeshFields<'py> = (Array<'py, f32>, Array<'py, f32>, Array<'py, u8>, Array<'py, u32>);

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Options {
    rest: Option<f32>,
    max_bodies: usize,
    shard_size: usize,
    budget: u64,
    origin: [i32; 3],
    /// Each material's name, friction and restitution.
    surfaces: Vec<(String, [f32; 2])>,
}

fn block_rows(py: Python<'_>, blocks: Vec<Block>) -> PyResult<Array<'_, i32>> {
    table(py, blocks.into_iter().map(|block| row(([0; 3], Some(block)))).collect())
}

fn mesh_fields(py: Python<'_>, mesh: BlockMesh) -> PyResult<MeshFields<'_>> {
    let triangles = table(py, mesh.indices.as_chunks::<3>().0.into())?;
    Ok((table(py, mesh.positions)?, table(py, mesh.normals)?, table(py, mesh.colors)?, triangles))
}

fn ids(py: Python<'_>, bodies: impl IntoIterator<Item = BodyId>) -> Bound<'_, PyArray1<u64>> {
    PyArray1::from_iter(py, bodies.into_iter().map(BodyId::to_bits))
}

#[pyclass(module = "kuzure._native")]
pub struct Debris(kuzure::Debris);

#[pymethods]
impl Debris {
    #[new]
    fn new(structure: &Structure, options: Options) -> PyResult<Self> {
        let Options { rest, max_bodies, shard_size, budget, origin, surfaces } = options;
        let settings = DebrisSettings::default().rest(rest).max_bodies(max_bodies);
        let mut settings = settings.shard_size(shard_size).budget(budget).origin(origin);
        for (name, [friction, restitution]) in surfaces {
            let material = structure.0.settings().material(&name).map_err(value_error)?;
            settings = settings.surface(material, Surface::new(friction, restitution));
        }
        kuzure::Debris::new(settings).map(Self).map_err(value_error)
    }

    fn step<'py>(
        &mut self,
        py: Python<'py>,
        structure: &mut Structure,
        world: &mut World,
        dt: f32,
    ) -> PyResult<Bound<'py, PyDict>> {
        let update =
            py.detach(|| self.0.step(&mut structure.0, &mut world.0, dt)).map_err(value_error)?;
        world.1 = world.0.events().into();
        let dict = PyDict::new(py);
        dict.set_item("structure", to_dict(py, &update.structure)?)?;
        dict.set_item("changed_chunks", table(py, update.changed_chunks())?)?;
        dict.set_item("added", ids(py, update.added))?;
        dict.set_item("parents", PyArray1::from_iter(py, update.parents.into_iter().map(bits)))?;
        dict.set_item("removed", ids(py, update.removed))?;
        dict.set_item("changed", table(py, update.changed)?)?;
        dict.set_item("lost", block_rows(py, update.lost)?)?;
        dict.set_item("lost_at", table(py, update.lost_at)?)?;
        dict.set_item(
            "released",
            PyArray1::from_iter(py, update.released.iter().map(|id| id.to_bits())),
        )?;
        Ok(dict)
    }

    fn dig<'py>(
        &mut self,
        py: Python<'py>,
        structure: &mut Structure,
        world: &mut World,
        center: [f32; 3],
        radius: f32,
    ) -> PyResult<Array<'py, i32>> {
        block_rows(
            py,
            self.0.dig(&mut structure.0, &mut world.0, center, radius).map_err(value_error)?,
        )
    }

    fn remove<'py>(
        &mut self,
        py: Python<'py>,
        structure: &mut Structure,
        world: &mut World,
        body: u64,
        cells: Table<i32>,
    ) -> PyResult<Array<'py, i32>> {
        let (body, cells) = (BodyId::from_bits(body), rows(&cells)?.iter().copied());
        block_rows(
            py,
            self.0.remove(&mut structure.0, &mut world.0, body, cells).map_err(value_error)?,
        )
    }

    fn explode(
        &mut self,
        structure: &mut Structure,
        world: &mut World,
        center: [f32; 3],
        radius: f32,
        speed: Option<f32>,
    ) -> PyResult<()> {
        let explosion = speed.into_iter().fold(Explosion::new(center, radius), Explosion::speed);
        self.0.explode(&mut structure.0, &mut world.0, explosion).map_err(value_error)
    }

    fn set_viewpoint(&mut self, viewpoint: Option<[f32; 3]>) {
        self.0.set_viewpoint(viewpoint);
    }

    fn piece_mesh<'py>(
        &self,
        py: Python<'py>,
        structure: &Structure,
        body: u64,
    ) -> PyResult<MeshFields<'py>> {
        mesh_fields(py, self.0.piece_mesh(&structure.0, BodyId::from_bits(body)))
    }

    fn chunk_mesh<'py>(
        &self,
        py: Python<'py>,
        structure: &Structure,
        chunk: [i32; 3],
    ) -> PyResult<MeshFields<'py>> {
        mesh_fields(py, self.0.chunk_mesh(&structure.0, chunk))
    }

    fn bodies<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<u64>> {
        ids(py, self.0.bodies())
    }

    fn blocks<'py>(&self, py: Python<'py>, body: u64) -> PyResult<Array<'py, i32>> {
        let blocks = self.0.blocks(BodyId::from_bits(body));
        table(py, blocks.map(|(cell, block)| row((cell, Some(block)))).collect())
    }

    fn ruin(&self) -> Option<u64> {
        self.0.ruin().map(BodyId::to_bits)
    }
}

#[pyclass(module = "kuzure._native", frozen)]
pub struct Checkpoint(kuzure::Checkpoint);

#[pymethods]
impl Checkpoint {
    #[new]
    fn new(structure: &Structure, world: &World, debris: &Debris) -> Self {
        Self(kuzure::Checkpoint::new(&structure.0, &world.0, &debris.0))
    }

    #[staticmethod]
    fn restore(bytes: &[u8], compute: ComputeOptions) -> PyResult<Self> {
        kuzure::Checkpoint::restore(bytes, settings(compute)?).map(Self).map_err(value_error)
    }

    fn snapshot(&self) -> Vec<u8> {
        self.0.snapshot()
    }

    fn revert(&self, structure: &mut Structure, world: &mut World, debris: &mut Debris) {
        self.0.revert(&mut structure.0, &mut world.0, &mut debris.0);
        world.1.clear();
    }

    fn resume(&self) -> (Structure, World, Debris) {
        let (structure, world, debris) = self.0.clone().resume();
        (Structure(structure), World(world, Vec::new()), Debris(debris))
    }
}
