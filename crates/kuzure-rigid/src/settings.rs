//! What holds for a whole world.

use std::fmt;
use std::sync::Arc;

use kuzure_core::executor::{Executor, ThreadPool};
use kuzure_core::frames::Surface;
use kuzure_core::lanes::Simd;

use crate::error::{self, Error};
use crate::tuning::MAX_MAGNITUDE;

/// The settings of a [`World`](crate::World). The defaults are Earth's gravity, a floor, sleep and
/// the `auto` solver, on every core and the widest instruction set.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
#[doc(alias("WorldDef", "IntegrationParameters"))]
pub struct Settings {
    pub(crate) gravity: [f32; 3],
    pub(crate) planar: bool,
    pub(crate) ground: Option<Surface>,
    pub(crate) sleep: bool,
    pub(crate) solver: Solver,
    pub(crate) simd: Simd,
    pub(crate) threads: Option<usize>,
    pub(crate) pool: Option<Arc<dyn ThreadPool>>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            gravity: [0.0, -9.8, 0.0],
            planar: false,
            ground: Some(Surface::default()),
            sleep: true,
            solver: Solver::default(),
            simd: Simd::Auto,
            threads: None,
            pool: None,
        }
    }
}

impl Settings {
    /// The acceleration of free fall, in m/s².
    pub fn gravity(self, gravity: impl Into<[f32; 3]>) -> Self {
        Self { gravity: gravity.into(), ..self }
    }

    /// Whether bodies move only in x and y, and turn only about z.
    pub fn planar(self, planar: bool) -> Self {
        Self { planar, ..self }
    }

    /// The surface of an endless floor at y = 0, or `None` for no floor.
    pub fn ground(self, ground: Option<Surface>) -> Self {
        Self { ground, ..self }
    }

    /// Whether islands at rest stop being simulated until something disturbs them.
    pub fn sleep(self, sleep: bool) -> Self {
        Self { sleep, ..self }
    }

    /// How contacts are solved.
    pub fn solver(self, solver: Solver) -> Self {
        Self { solver, ..self }
    }

    /// The instruction set. It changes the speed and never the result.
    pub fn simd(self, simd: Simd) -> Self {
        Self { simd, ..self }
    }

    /// The number of threads that a step may use. It changes the speed and never the result.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: Some(threads), ..self }
    }

    /// Steps on a host's threads, and starts none of its own.
    pub fn pool(self, pool: Arc<dyn ThreadPool>) -> Self {
        Self { pool: Some(pool), ..self }
    }

    /// The threads that these settings ask for.
    pub(crate) fn executor(&self) -> Result<Executor, Error> {
        let own = Executor::from_option(self.threads)
            .map_err(|bad| error::invalid("threads", bad.to_string()))?;
        Ok(self.pool.clone().map_or(own, Executor::on_pool))
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        error::vector("gravity", self.gravity)?;
        self.ground.map_or(Ok(()), error::surface)?;

        if let Solver::Classic(classic) = self.solver {
            error::between("slop", classic.slop, 0.0, MAX_MAGNITUDE)?;
            error::between("percent", classic.percent, 0.0, 1.0)?;
        }
        Ok(())
    }
}

/// How contacts are solved.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Solver {
    /// `Soft` for most islands, and more effort for those that it would get wrong.
    Auto(Auto),
    /// Substepped, springy contacts. The fastest; tall stacks sag and buckle.
    Soft,
    /// Rigid contacts, solved to convergence in double precision, whatever it costs.
    Exact,
    /// The textbook's impulses and position correction, for teaching.
    Classic(Classic),
}

impl Default for Solver {
    fn default() -> Self {
        Self::Auto(Auto::default())
    }
}

/// The settings of [`Solver::Auto`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Auto {
    pub(crate) budget: u32,
}

impl Default for Auto {
    fn default() -> Self {
        Self { budget: 200_000 }
    }
}

impl Auto {
    /// The work that one step may spend beyond what `Soft` would. The default is 200,000. With 0
    /// every island is `Soft`.
    ///
    /// A unit is one contact or body in one extra substep, or about as much of an exact solve. Work
    /// is counted and never timed, so results do not depend on the machine.
    pub fn budget(self, budget: u32) -> Self {
        Self { budget }
    }
}

/// The settings of [`Solver::Classic`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Classic {
    pub(crate) iterations: u32,
    pub(crate) slop: f32,
    pub(crate) percent: f32,
    pub(crate) mistake: Option<Mistake>,
}

impl Default for Classic {
    fn default() -> Self {
        Self { iterations: 10, slop: 0.01, percent: 0.2, mistake: None }
    }
}

impl Classic {
    /// Sweeps over the contacts in each step. The default is 10.
    pub fn iterations(self, iterations: u32) -> Self {
        Self { iterations, ..self }
    }

    /// Overlap in metres that is left uncorrected. The default is 0.01.
    pub fn slop(self, slop: f32) -> Self {
        Self { slop, ..self }
    }

    /// The share, from 0 to 1, of the remaining overlap that a step removes. The default is 0.2.
    pub fn percent(self, percent: f32) -> Self {
        Self { percent, ..self }
    }

    /// Makes a well-known mistake on purpose, to show what it does.
    pub fn mistake(self, mistake: Mistake) -> Self {
        Self { mistake: Some(mistake), ..self }
    }
}

/// A way to get the classic solver wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mistake {
    /// The position correction also changes velocities, and so adds energy.
    Velocity,
    /// Bodies move before the contacts have stopped them, and so sink in every step.
    Order,
}

/// The settings of [`World::step_backward`](crate::World::step_backward).
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Backward {
    pub(crate) lift_off: f32,
    pub(crate) seed: u64,
    pub(crate) max_speed: f32,
}

impl Default for Backward {
    fn default() -> Self {
        Self { lift_off: 0.0, seed: 0, max_speed: 100.0 }
    }
}

impl Backward {
    /// The probability, in each step, that a resting contact turns out to have just landed. The
    /// default is 0, and 0.05 is lively. A contact with no restitution never lifts off, since no
    /// bounce could have led up to it.
    pub fn lift_off(self, lift_off: f32) -> Self {
        Self { lift_off, ..self }
    }

    /// Chooses among the pasts that lifting off allows.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// The speed in m/s at a contact from which the past counts as having run away. The default is 100.
    pub fn max_speed(self, max_speed: f32) -> Self {
        Self { max_speed, ..self }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        error::between("lift_off", self.lift_off, 0.0, 1.0)?;
        error::between("max_speed", self.max_speed, 0.0, MAX_MAGNITUDE).map(drop)
    }
}

/// The solver that an island had in a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum IslandSolver {
    /// See [`Solver::Classic`].
    Classic,
    /// See [`Solver::Soft`].
    #[non_exhaustive]
    Soft {
        /// How many substeps it took. Contact stiffness grows with their square.
        substeps: u16,
    },
    /// See [`Solver::Exact`].
    Exact,
}

impl fmt::Display for IslandSolver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Classic => "classic",
            Self::Soft { .. } => "soft",
            Self::Exact => "exact",
        })
    }
}
