//! Un-fall: computes a past in which debris lands as a given shape, and plays it forward.
//!
//! The result is one possible past, played back. `docs/unfall-method.md` has the method.
//!
//! ```
//! use kuzure_core::frames::Recording;
//! use kuzure_core::math::{Aabb, Vec3};
//! use kuzure_core::shape::Shape;
//! use kuzure_rewind::{Ending, Options, Piece, View, solve};
//!
//! let cube = |x| Piece::new(Shape::cuboid([0.125; 3]), [x, 1.0, 0.0]);
//! let view = View::within(Aabb::from_half_extents(Vec3::ZERO, Vec3::splat(4.0)));
//! let options = Options { land_at: Some(2.0), ..Options::new(Ending::Instant, view) };
//! let history = solve(&[cube(0.0), cube(0.25)], &options, &())?;
//! assert_eq!(history.report().formed_frame, 120);
//! history.play(&mut Recording::default(), &())?;
//! # Ok::<(), kuzure_rewind::Error>(())
//! ```
//!
//! This crate promises nothing. Depend on `kuzure` instead.

// Inside the solvers time runs backward: it counts the seconds before the target is formed, and
// velocities are negated. Lengths are those of `ScaledScene`, a copy of the scene at a standard
// size.

mod body;
mod broad_phase;
pub mod clock;
mod error;
mod flight;
mod history;
mod hull;
mod impulse;
mod options;
pub mod pile;
mod plan;
mod playback;
mod proximity;
mod sampler;
mod scene;
mod stepper;
mod timing;
mod tuning;
mod view;

pub use error::Error;
pub use history::{History, Report, solve};
pub use options::{Ending, Options, Piece};
pub use scene::median;
pub use view::{Frustum, View};
