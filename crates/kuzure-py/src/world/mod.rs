//! A world, many bodies at a time. An id of 0 is no body.

mod add;
pub mod character;
pub mod query;
mod shapes;

use std::path::PathBuf;

use kuzure::{
    BodyId, BodyMut, Classic, Error, Event, JointId, Scene, SceneOptions, Settings, Solver, Surface,
};
use kuzure_scenes::scene::BodyChanges;
use numpy::{PyArray1, PyArray2, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::animation::Animation;
use crate::support::{Table, interruptible, rows, table, value_error};

type Ids<'py> = PyReadonlyArray1<'py, u64>;
type IdTable<'py> = Bound<'py, PyArray2<u64>>;
type Floats<'py> = Bound<'py, PyArray2<f32>>;

/// Threads and the SIMD path.
pub type ComputeOptions = (Option<usize>, String);

/// The steps, the time of each stage, the serial time and the slowest step.
type ProfileFields = (u64, Vec<(&'static str, f64)>, f64, f64);

/// A world, and the events of all the steps of the last call.
#[pyclass(module = "kuzure._native")]
pub struct World(pub kuzure::World, pub Vec<Event>);

pub fn settings((threads, simd): ComputeOptions) -> PyResult<Settings> {
    let settings = Settings::default().simd(simd.parse().map_err(value_error)?);
    Ok(threads.into_iter().fold(settings, Settings::threads))
}

pub fn bits(body: Option<BodyId>) -> u64 {
    body.map_or(0, BodyId::to_bits)
}

impl World {
    fn wrap(world: kuzure::World) -> Self {
        Self(world, Vec::new())
    }

    /// The body ids, or an error if any is stale.
    fn body_ids(&self, ids: &Ids) -> PyResult<Vec<BodyId>> {
        let checked = |&bits: &u64| {
            let body = self.0.body(BodyId::from_bits(bits));
            body.map(|body| body.id())
                .map_err(|_| value_error(format!("ids holds {bits}, which is no body")))
        };
        ids.as_slice()?.iter().map(checked).collect()
    }
}

#[pymethods]
impl World {
    #[new]
    fn new(
        gravity: [f32; 3],
        planar_and_sleep: (bool, bool),
        ground: Option<(f32, f32)>,
        solver: &str,
        compute: ComputeOptions,
    ) -> PyResult<Self> {
        let solver = match solver {
            "soft" => Solver::Soft,
            "exact" => Solver::Exact,
            "classic" => Solver::Classic(Classic::default()),
            _ => Solver::default(),
        };
        let ground = ground.map(|(friction, restitution)| Surface::new(friction, restitution));
        let (planar, sleep) = planar_and_sleep;
        let settings = settings(compute)?.gravity(gravity).planar(planar).sleep(sleep);
        kuzure::World::new(settings.ground(ground).solver(solver))
            .map(Self::wrap)
            .map_err(value_error)
    }

    #[staticmethod]
    fn open(
        py: Python<'_>,
        scene: PathBuf,
        options: (Option<usize>, bool, u64),
        compute: ComputeOptions,
    ) -> PyResult<Self> {
        let (pieces, ball, seed) = options;
        let options = pieces.into_iter().fold(SceneOptions::default(), SceneOptions::pieces);
        let (options, settings) = (options.ball(ball).seed(seed), settings(compute)?);
        interruptible(py, |progress| Scene::open(scene, &options, progress)?.world(settings))
            .map(|(world, _)| Self::wrap(world))
    }

    #[staticmethod]
    fn restore(bytes: &[u8], compute: ComputeOptions) -> PyResult<Self> {
        kuzure::World::restore(bytes, settings(compute)?).map(Self::wrap).map_err(value_error)
    }

    fn snapshot(&self) -> Vec<u8> {
        self.0.snapshot()
    }

    fn set_profiling(&mut self, profiling: bool) {
        self.0.set_profiling(profiling);
    }

    fn profile(&self) -> Option<ProfileFields> {
        let profile = self.0.profile()?;
        let stages = profile.stage_ms().collect();
        Some((profile.steps(), stages, profile.serial_ms(), profile.slowest_step_ms()))
    }

    fn state_hash(&self) -> u64 {
        self.0.state_hash()
    }

    fn add<'py>(
        &mut self,
        py: Python<'py>,
        shapes: shapes::Shapes<'py>,
        states: Table<f32>,
        body_options: add::BodyOptions,
    ) -> PyResult<Bound<'py, PyArray1<u64>>> {
        Ok(PyArray1::from_vec(
            py,
            add::bodies(&mut self.0, &shapes, rows(&states)?, &body_options)?,
        ))
    }

    fn add_joints<'py>(
        &mut self,
        py: Python<'py>,
        tables: (Table<u64>, Table<f32>),
        joint_options: add::JointOptions,
    ) -> PyResult<Bound<'py, PyArray1<u64>>> {
        let joints = add::joints(&mut self.0, rows(&tables.0)?, rows(&tables.1)?, &joint_options)?;
        Ok(PyArray1::from_vec(py, joints))
    }

    fn remove(&mut self, ids: Ids) -> PyResult<()> {
        // An id may be given twice.
        self.body_ids(&ids)?.into_iter().for_each(|id| _ = self.0.remove(id));
        Ok(())
    }

    fn remove_joints(&mut self, ids: Ids) -> PyResult<()> {
        let joints = ids.as_slice()?.iter().map(|&bits| JointId::from_bits(bits));
        joints.clone().try_for_each(|id| self.0.joint(id).map(drop)).map_err(value_error)?;
        joints.for_each(|id| _ = self.0.remove_joint(id));
        Ok(())
    }

    fn step(
        &mut self,
        py: Python<'_>,
        dt: f32,
        steps: u64,
        record: bool,
    ) -> PyResult<Option<Animation>> {
        self.1.clear();
        interruptible(py, |progress| {
            let mut animation = record.then(|| kuzure::Animation::new(&self.0, dt));
            for _ in (0..steps).take_while(|&step| step == 0 || progress.report("", step, steps)) {
                self.0.step(dt)?;
                self.1.extend(self.0.events());
                animation.iter_mut().for_each(|animation| animation.capture(&self.0));
            }
            Ok::<_, Error>(animation.map(Animation))
        })
    }

    fn ids<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<u64>> {
        PyArray1::from_iter(py, self.0.bodies().map(|body| body.id().to_bits()))
    }

    /// Position, rotation, velocity, angular velocity, mass, energy, and 1 if it is asleep.
    fn states<'py>(&self, py: Python<'py>, ids: Option<Ids>) -> PyResult<Floats<'py>> {
        let state = |body: kuzure::BodyRef| {
            let mut row = [0.0; 16];
            row[..3].copy_from_slice(&body.position());
            row[3..7].copy_from_slice(&body.rotation());
            row[7..10].copy_from_slice(&body.velocity());
            row[10..13].copy_from_slice(&body.angular_velocity());
            row[13..].copy_from_slice(&[body.mass(), body.energy(), body.is_asleep().into()]);
            row
        };
        let Some(ids) = ids else { return table(py, self.0.bodies().map(state).collect()) };
        table(
            py,
            self.body_ids(&ids)?.into_iter().flat_map(|id| self.0.body(id)).map(state).collect(),
        )
    }

    /// Calls the named method on each body, with its row of `values`.
    fn apply(&mut self, method: &str, ids: Ids, values: Table<f32>) -> PyResult<()> {
        let apply = |mut body: BodyMut, row: &[f32]| {
            let vector = [row[0], row[1], row[2]];
            match (method, &row[3..]) {
                ("set_pose", &[x, y, z, w]) => body.set_pose(vector, [x, y, z, w]),
                ("set_velocity", _) => body.set_velocity(vector),
                ("set_angular_velocity", _) => body.set_angular_velocity(vector),
                ("apply_force", &[x, y, z]) => body.apply_force_at(vector, [x, y, z]),
                ("apply_force", _) => body.apply_force(vector),
                ("apply_impulse", &[x, y, z]) => body.apply_impulse_at(vector, [x, y, z]),
                ("apply_impulse", _) => body.apply_impulse(vector),
                _ => body.apply_torque(vector),
            }
        };
        let rows = values.as_slice()?.chunks(values.as_array().ncols());
        let mut pairs = self.body_ids(&ids)?.into_iter().zip(rows);
        pairs.try_for_each(|(id, row)| apply(self.0.body_mut(id)?, row)).map_err(value_error)
    }

    /// Makes some changes, given as JSON, to some bodies. After an error, none has been changed.
    fn redefine(&mut self, ids: Ids, changes: &str) -> PyResult<()> {
        let changes: BodyChanges = serde_json::from_str(changes).map_err(value_error)?;
        let ids = self.body_ids(&ids)?;
        let mut backup = (ids.len() > 1).then(|| self.0.clone());
        let change = |id| self.0.body_mut(id)?.redefine(|body| changes.apply(body));
        ids.into_iter().try_for_each(change).map_err(|error| {
            backup.iter_mut().for_each(|backup| std::mem::swap(&mut self.0, backup));
            value_error(error)
        })
    }

    fn shift_origin(&mut self, origin: [f32; 3]) -> PyResult<()> {
        self.0.shift_origin(origin).map_err(value_error)
    }

    /// Each body's position and rotation, a fraction of the way through the last step.
    fn poses<'py>(&self, py: Python<'py>, ids: Ids, fraction: f32) -> PyResult<Floats<'py>> {
        let bodies = self.body_ids(&ids)?.into_iter().flat_map(|id| self.0.body(id));
        let poses = bodies.map(|body| body.interpolated_pose(fraction));
        table(py, poses.map(|([x, y, z], [i, j, k, w])| [x, y, z, i, j, k, w]).collect())
    }

    /// For each joint: its id and its bodies; and its two anchors, force, torque and position.
    fn joints<'py>(
        &self,
        py: Python<'py>,
        ids: Option<Vec<u64>>,
    ) -> PyResult<(IdTable<'py>, Floats<'py>)> {
        let ids = ids.unwrap_or_else(|| self.0.joints().map(|it| it.id().to_bits()).collect());
        let (mut ends, mut numbers) = (Vec::new(), Vec::new());
        for id in ids {
            let joint = self.0.joint(JointId::from_bits(id)).map_err(value_error)?;
            let ([a, b], [from, to], mut row) =
                (joint.bodies().map(bits), joint.anchors(), [joint.position(); 13]);
            row[..12].copy_from_slice([from, to, joint.force(), joint.torque()].as_flattened());
            ends.push([id, a, b]);
            numbers.push(row);
        }
        Ok((table(py, ends)?, table(py, numbers)?))
    }

    fn set_motors(&mut self, ids: Vec<u64>, motors: Table<f32>) -> PyResult<()> {
        let drive = |(id, &[speed, strength]): (u64, &[f32; 2])| {
            self.0.redefine_joint(JointId::from_bits(id), |joint| joint.motor(speed, strength))
        };
        ids.into_iter().zip(rows(&motors)?).try_for_each(drive).map_err(value_error)
    }

    /// For each point that reports: the bodies, and the position, normal and impulse.
    fn impulses<'py>(&self, py: Python<'py>) -> PyResult<(IdTable<'py>, Floats<'py>)> {
        let fields = |it: kuzure::Impulse| {
            let ([x, y, z], [nx, ny, nz], [i, j, k]) = (it.point(), it.normal(), it.impulse());
            (it.bodies().map(bits), [x, y, z, nx, ny, nz, i, j, k])
        };
        let (bodies, points) = self.0.impulses().map(fields).unzip();
        Ok((table(py, bodies)?, table(py, points)?))
    }

    /// Two rows of ends for each line, and one of colour.
    fn debug_lines<'py>(
        &self,
        py: Python<'py>,
    ) -> PyResult<(Floats<'py>, Bound<'py, PyArray2<u8>>)> {
        let lines = self.0.debug_lines();
        let ends = table(py, lines.iter().flat_map(|line| line.ends).collect())?;
        Ok((ends, table(py, lines.iter().map(|line| line.color).collect())?))
    }

    /// For each point of contact: the bodies, and the position, normal and force.
    fn contacts<'py>(&self, py: Python<'py>) -> PyResult<(IdTable<'py>, Floats<'py>)> {
        let (mut bodies, mut points) = (Vec::new(), Vec::new());
        for contact in self.0.contacts() {
            for point in contact.points() {
                let ([x, y, z], [nx, ny, nz], [fx, fy, fz]) =
                    (point.position(), contact.normal(), point.force());
                bodies.push(contact.bodies().map(bits));
                points.push([x, y, z, nx, ny, nz, fx, fy, fz]);
            }
        }
        Ok((table(py, bodies)?, table(py, points)?))
    }

    fn events(&self) -> Vec<(&'static str, u64, u64)> {
        let event = |event: &Event| match *event {
            Event::ContactBegan([a, b]) => Some(("contact_began", bits(a), bits(b))),
            Event::ContactEnded([a, b]) => Some(("contact_ended", bits(a), bits(b))),
            Event::SensorEntered { sensor, body, .. } => {
                Some(("sensor_entered", sensor.to_bits(), body.to_bits()))
            }
            Event::SensorLeft { sensor, body, .. } => {
                Some(("sensor_left", sensor.to_bits(), body.to_bits()))
            }
            Event::JointBroke { joint, .. } => Some(("joint_broke", joint.to_bits(), 0)),
            Event::SetAside(body) => Some(("set_aside", body.to_bits(), 0)),
            _ => None,
        };
        self.1.iter().filter_map(event).collect()
    }
}
