//! Building sites that are stepped together: the native side of the Gymnasium environments.

mod site;
mod task;

use kuzure::{Body, BodyKind, Part, Settings, Shape, StructureSettings, Surface, World};
use kuzure_core::executor::Executor;
use kuzure_statics::cracking::Voxel;
use kuzure_voxel::Materials;
use numpy::{PyArray1, PyArray2, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::animation::Animation;
use crate::support::{refuse, table};
use site::{Brief, Site};
use task::{Size, Task};

const TERRAIN: [u8; 3] = [132, 168, 112];
const FAILED: [u8; 3] = [222, 70, 62];

#[pyclass(module = "kuzure._native")]
pub struct Sites {
    brief: Brief,
    empty: Site,
    sites: Vec<Site>,
    executor: Executor,
}

#[pymethods]
impl Sites {
    #[new]
    fn new(
        brief: (String, [usize; 3], String, bool),
        count: usize,
        threads: Option<usize>,
    ) -> PyResult<Self> {
        let (task, size, material, physics) = brief;
        let task =
            Task::named(&task).ok_or_else(|| refuse("task must be tower, bridge or shelter"))?;
        let known = StructureSettings::default().material(&material).map_err(refuse)?;
        let (material, _) = Materials::default().iter().nth(known.index()).expect("it is built in");
        let brief = Brief { task, size: Size(size), material };
        let empty = Site::new(&brief, physics);
        let executor = threads.map_or_else(Executor::default, Executor::new);
        Ok(Self { brief, sites: vec![empty.clone(); count], empty, executor })
    }

    /// Takes an action at each site, or starts it afresh for a negative one, and returns the tallies.
    fn step<'py>(
        &mut self,
        py: Python<'py>,
        actions: PyReadonlyArray1<i64>,
    ) -> PyResult<Bound<'py, PyArray2<f64>>> {
        let (actions, Self { brief, empty, sites, executor }) = (actions.as_slice()?, self);
        let mut turns: Vec<_> = sites.iter_mut().map(|site| (site, [0.0; 5])).collect();
        let take = |at: usize, (site, tally): &mut (&mut Site, _)| match actions[at].try_into() {
            Ok(action) => *tally = site.act(brief, action),
            Err(_) => site.clone_from(empty),
        };
        py.detach(|| executor.for_each(&mut turns, take));
        table(py, turns.into_iter().map(|turn| turn.1).collect())
    }

    fn grids<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<i8>> {
        PyArray1::from_vec(
            py,
            self.sites.iter().map(|site| &site.grid[..]).collect::<Vec<_>>().concat(),
        )
    }

    fn histories(&self) -> Vec<Vec<u32>> {
        self.sites.iter().map(|site| site.actions.clone()).collect()
    }

    fn replay(&mut self, histories: Vec<Vec<u32>>) {
        for (site, actions) in self.sites.iter_mut().zip(histories) {
            actions.into_iter().for_each(|action| _ = site.act(&self.brief, action));
        }
    }

    /// A site as one frame, with the blocks that have floated or been overloaded in red.
    fn picture(&self, site: usize) -> PyResult<Animation> {
        let own = Materials::default()[self.brief.material].color;
        let part = |(cell, block, has_failed): ([i32; 3], Voxel, bool)| {
            let color = if has_failed {
                FAILED
            } else if block.anchor {
                TERRAIN
            } else {
                own
            };
            Part::new(Shape::cuboid([0.5; 3])).at(cell.map(|it| it as f32 + 0.5)).colored(color)
        };
        let parts: Vec<_> = self.sites[site].blocks().map(part).collect();
        let ground = self.brief.task.has_ground().then(Surface::default);
        let mut world = World::new(Settings::default().ground(ground)).map_err(refuse)?;
        if !parts.is_empty() {
            world.add(Body::new(Shape::compound(parts)).kind(BodyKind::Static)).map_err(refuse)?;
        }
        Ok(Animation(kuzure::Animation::new(&world, 1.0)))
    }
}
