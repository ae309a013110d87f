//! The world: its bodies, and what can be asked of it.

mod backward;
mod colliders;
mod continuous;
mod debug_lines;
pub mod destruction;
mod edit;
mod events;
mod global;
mod impulses;
mod interpolation;
mod joints;
mod overflow;
mod query;
mod sleep;
mod step;
mod step_length;
mod view;
mod voxels;

use kuzure_core::executor::Executor;
use kuzure_core::frames::Surface;
use kuzure_core::lanes::{Simd, SimdLevel};
use kuzure_core::math::Vec3;

pub use debug_lines::DebugLine;
pub use edit::BodyMut;
pub use events::Event;
pub use impulses::Impulse;
pub use joints::JointRef;
pub use query::{Filter, Hit, Penetration};
pub(crate) use sleep::SleepHistory;
pub use view::{BodyRef, Contact, ContactPoint};

use crate::collision::BroadPhase;
use crate::collision::{ColliderUpdate, NarrowPhase};
use crate::dynamics::body::{Bodies, Body, BodyState};
use crate::dynamics::collider::Colliders;
use crate::dynamics::contact::ContactGraph;
use crate::dynamics::island::Islands;
use crate::dynamics::joint::Joints;
use crate::error::Error;
use crate::ids::BodyId;
use crate::profile::{Profile, Profiler};
use crate::settings::Settings;
use crate::solver::{ImpactSolver, Planner, Solvers};

/// Rigid bodies that move under gravity and contact.
///
/// The same calls give the same bits, whatever the instruction set and the number of threads.
///
/// ```
/// # use kuzure_rigid::{Body, World};
/// let mut world = World::default();
/// let cube = world.add(Body::cuboid([0.5, 0.5, 0.5]).at([0.0, 3.0, 0.0]))?;
/// for _ in 0..120 {
///     world.step(1.0 / 60.0)?;
/// }
/// assert!((world.body(cube)?.position()[1] - 0.5).abs() < 0.001);
/// # Ok::<(), kuzure_rigid::Error>(())
/// ```
#[derive(Clone)]
pub struct World {
    pub(crate) settings: Settings,
    simd_level: SimdLevel,
    executor: Executor,

    pub(crate) bodies: Bodies,
    pub(crate) colliders: Colliders,
    pub(crate) broad: BroadPhase,
    pub(crate) graph: ContactGraph,
    pub(crate) joints: Joints,
    pub(crate) events: events::Events,
    /// Seconds into the current sleep window.
    pub(crate) sleep_timer: f32,
    /// For each body.
    pub(crate) sleep_history: Vec<SleepHistory>,
    /// The length of the last step, in seconds.
    pub(crate) last_dt: f32,
    /// The steps so far, forward and backward.
    pub(crate) steps: u64,
    /// See [`StepContext::longest_substep`](crate::step::StepContext::longest_substep).
    pub(crate) longest_substep: f32,
    /// The backward steps so far, which give each its own random numbers.
    pub(crate) backward_steps: u64,

    // From here on all is cache or scratch space.
    pub(crate) collider_update: ColliderUpdate,
    previous: interpolation::PreviousPoses,
    total_shift: Vec3<f64>,
    narrow: NarrowPhase,
    islands: Islands,
    impacts: ImpactSolver,
    pub(crate) planner: Planner,
    solvers: Solvers,
    scratch: Vec<u32>,
    /// By slot, whether continuous collision has found an impact.
    has_hit: Vec<bool>,
    profiler: Profiler,
}

impl Default for World {
    fn default() -> Self {
        Self::build(Settings::default(), SimdLevel::default(), Executor::default())
    }
}

impl std::fmt::Debug for World {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut world = f.debug_struct("World");
        world
            .field("settings", &self.settings)
            .field("bodies", &self.bodies().count())
            .finish_non_exhaustive()
    }
}

impl World {
    /// An empty world.
    pub fn new(settings: Settings) -> Result<Self, Error> {
        settings.check()?;
        let simd_level =
            SimdLevel::new(settings.simd).ok_or(Error::SimdUnavailable(settings.simd))?;
        let executor = settings.executor()?;
        Ok(Self::build(settings, simd_level, executor))
    }

    fn build(mut settings: Settings, simd_level: SimdLevel, executor: Executor) -> Self {
        if settings.planar {
            settings.gravity[2] = 0.0;
        }
        let ground = settings.ground.unwrap_or_default();
        Self {
            simd_level,
            executor,
            bodies: Bodies::new(ground),
            colliders: Colliders::new(ground),
            broad: BroadPhase::new(settings.ground.is_some()),
            graph: ContactGraph::default(),
            joints: Joints::default(),
            events: events::Events::default(),
            sleep_timer: 0.0,
            sleep_history: Vec::new(),
            last_dt: 0.0,
            steps: 0,
            longest_substep: 0.0,
            backward_steps: 0,
            collider_update: ColliderUpdate::default(),
            previous: Default::default(),
            total_shift: Vec3::splat(0.0),
            narrow: NarrowPhase::default(),
            islands: Islands::default(),
            impacts: ImpactSolver::default(),
            planner: Planner::default(),
            solvers: Solvers::default(),
            scratch: Vec::new(),
            has_hit: Vec::new(),
            profiler: Profiler::default(),
            settings,
        }
    }

    /// Adds a body. It has no contacts until the next step.
    pub fn add(&mut self, body: Body) -> Result<BodyId, Error> {
        let built = body.build(self.settings.planar)?;
        let index = self.bodies.slots.allocate();
        self.install(index, built);
        self.bodies.id(index).ok_or(Error::NoSuchBody)
    }

    /// Removes a body with its joints, and wakes what it touched.
    pub fn remove(&mut self, id: BodyId) -> Result<(), Error> {
        let body = self.bodies.index(id)?;
        self.remove_joints(body);
        self.remove_parts(body);
        self.bodies.clear(body);
        self.bodies.slots.free(body);
        Ok(())
    }

    /// A body, to look at.
    pub fn body(&self, id: BodyId) -> Result<BodyRef<'_>, Error> {
        Ok(BodyRef::new(self, id, self.bodies.index(id)?))
    }

    /// A body, to push or move.
    pub fn body_mut(&mut self, id: BodyId) -> Result<BodyMut<'_>, Error> {
        let index = self.bodies.index(id)?;
        Ok(BodyMut::new(self, index))
    }

    /// Every body. Until one is removed, they come in the order in which they were added.
    pub fn bodies(&self) -> impl Iterator<Item = BodyRef<'_>> {
        (0..self.bodies.states.len() as u32)
            .filter_map(|index| Some(BodyRef::new(self, self.bodies.id(index)?, index)))
    }

    /// The contacts of the last step that still touch, in a fixed order.
    pub fn contacts(&self) -> impl Iterator<Item = Contact> {
        let mut contacts: Vec<usize> = self.graph.live.ones().collect();
        contacts.sort_unstable_by_key(|&contact| self.graph.edges[contact].key());
        contacts.into_iter().filter_map(|contact| Contact::new(self, contact))
    }

    /// The instruction set that steps run on. It is never [`Simd::Auto`].
    pub fn simd(&self) -> Simd {
        self.simd_level.simd()
    }

    /// The number of threads that a step may use. A small world uses one.
    pub fn threads(&self) -> usize {
        self.executor.threads()
    }

    /// Starts a fresh [`Profile`] of the steps that follow, or stops keeping one. Timing costs about half
    /// a microsecond a step, and never changes a result.
    ///
    /// ```
    /// # use kuzure_rigid::{Body, World};
    /// let mut world = World::default();
    /// world.set_profiling(true);
    /// world.step(1.0 / 60.0)?;
    /// for (stage, ms) in world.profile().unwrap().stage_ms() {
    ///     println!("{stage}: {ms:.3} ms");
    /// }
    /// # Ok::<(), kuzure_rigid::Error>(())
    /// ```
    pub fn set_profiling(&mut self, profiling: bool) {
        self.profiler.0 = profiling.then(Profile::default);
    }

    /// The times of the steps since [profiling](World::set_profiling) began, if it is on.
    pub fn profile(&self) -> Option<&Profile> {
        self.profiler.0.as_ref()
    }

    /// Whether all motion is in x and y.
    pub fn is_planar(&self) -> bool {
        self.settings.planar
    }

    /// The surface of the floor at y = 0, if there is one.
    pub fn ground(&self) -> Option<Surface> {
        self.settings.ground
    }

    /// A hash of the bits of every body's pose and velocity, and of whether it sleeps.
    pub fn state_hash(&self) -> u64 {
        // FNV-1a, a word at a time, with a rotation that brings high bits back down.
        let mix = |hash: u64, word: u32| {
            (hash ^ u64::from(word)).wrapping_mul(0x0100_0000_01b3).rotate_left(23)
        };
        self.bodies().fold(0xcbf2_9ce4_8422_2325, |hash, body| {
            let BodyState { pose, velocity, .. } = body.state();
            let vectors = [pose.position, pose.rotation.v, velocity.linear, velocity.angular];
            let numbers =
                vectors.into_iter().flat_map(|vector| vector.to_array()).chain([pose.rotation.w]);
            numbers.map(f32::to_bits).chain([body.is_asleep().into()]).fold(hash, mix)
        })
    }
}

/// The threads that a world steps on, which may be its host's, for other work to share.
pub fn executor_of(world: &World) -> &Executor {
    &world.executor
}
