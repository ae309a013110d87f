//! A rigid-body physics engine for stacks that stand and buildings that fall.
//!
//! Units are metres, kilograms, seconds and radians, and y is up. Results have the same bits on
//! every SIMD path and at every thread count.
//!
//! ```
//! use kuzure::{Body, World};
//!
//! let mut world = World::default();
//! let cube = world.add(Body::cuboid([0.5, 0.5, 0.5]).at([0.0, 3.0, 0.0]))?;
//! for _ in 0..120 {
//!     world.step(1.0 / 60.0)?;
//! }
//! let [_, height, _] = world.body(cube)?.position();
//! assert!((height - 0.5).abs() < 0.01);
//! # Ok::<(), kuzure::Error>(())
//! ```
//!
//! # Features
//!
//! With none, this crate is the engine alone: [`World`], and [`Structure`] for voxel games.
//!
//! | Feature | Adds |
//! |---|---|
//! | `files` | `Scene`: TOML and JSON scenes, built-in scenes, and voxel models as bricks; `Model`: voxel files; the jobs `check` and `check_diffusion` |
//! | `render` | `files`, `Animation`, and the jobs `run`, `lab` and `collapse` with their pictures and other outputs |
//! | `clock` | `files`, and `Clock`: the bars of the clock at any time of day |
//! | `unfall` | `render` and `clock`, and the jobs `assemble`, `clock` and `demo`, with font and image readers |

#[cfg(feature = "render")]
mod animation;
#[cfg(feature = "unfall")]
mod assemble;
#[cfg(feature = "files")]
mod check;
#[cfg(feature = "clock")]
mod clock;
#[cfg(feature = "render")]
mod collapse;
#[cfg(feature = "files")]
mod diffusion;
#[cfg(feature = "files")]
mod job_error;
#[cfg(feature = "render")]
mod lab;
#[cfg(feature = "files")]
mod machine;
#[cfg(feature = "unfall")]
mod mesh;
#[cfg(feature = "files")]
mod model;
#[cfg(feature = "render")]
mod output;
#[cfg(feature = "files")]
mod repair;
#[cfg(feature = "render")]
mod run;
#[cfg(feature = "files")]
mod scene;
mod structure;

pub use kuzure_core::frames::Surface;
pub use kuzure_core::shape::{BodyKind, HeightField, Mesh, Part, Shape, Voxels};
pub use kuzure_rigid::{
    Auto, Backward, Body, BodyId, BodyMut, BodyRef, Character, Classic, Contact, ContactPoint,
    DebugLine, Error, Event, Filter, Hit, Impulse, IslandSolver, Joint, JointId, JointKind,
    JointRef, Mistake, Penetration, Profile, Settings, Simd, Solver, ThreadPool, UnknownSimd,
    World, correct,
};
pub use kuzure_voxel::Joins;
pub use structure::{
    AttachedBlock, Block, BlockKind, BlockMesh, Checkpoint, Debris, DebrisSettings, DebrisUpdate,
    Explosion, Material, MaterialProperties, Piece, Structure, StructureError, StructureSettings,
    StructureState, StructureUpdate,
};

#[cfg(feature = "render")]
pub use {
    animation::Animation,
    collapse::{CollapseOptions, CollapseReport, collapse},
    lab::{LabMistake, LabOptions, LabReport, LabResults, lab},
    output::Outputs,
    run::{BodyReport, EventKind, EventReport, JointReport, RunOptions, RunReport, Show, run},
};
#[cfg(feature = "files")]
pub use {
    check::{
        Axis, BondReport, Cause, CheckOptions, CheckReport, FloatingPart, Sensitivities,
        Sensitivity, Verdict, check,
    },
    diffusion::{Diffusion, DiffusionPeak, DiffusionReport, check_diffusion},
    job_error::{JobError, JobErrorKind},
    kuzure_core::progress::Progress,
    kuzure_statics::diffusion::Rule as DiffusionRule,
    model::{BlockCount, Model, ModelInfo, ModelOptions},
    repair::{Change, RepairOptions, RepairReport, repair},
    scene::{ModelReport, Scene, SceneOptions},
};

#[cfg(feature = "clock")]
pub use clock::{Bar, Clock, ClockStyle, Quad};
#[cfg(feature = "unfall")]
pub use {
    assemble::{AssembleOptions, AssembleReport, Ending, Impact, Target, assemble},
    clock::{ClockOptions, ClockReport, clock},
    collapse::demo,
};

/// The examples in the manual.
#[cfg(all(doctest, feature = "unfall"))]
#[doc = include_str!("../../../README.md")]
#[doc = include_str!("../../../docs/engine.md")]
#[doc = include_str!("../../../docs/games.md")]
struct Manual;
