//! Every tuning constant, with its unit and reason.

use kuzure_core::math::Real;
pub use kuzure_geometry::tuning::{FAR, MIN_SIZE, slop};

/// The largest magnitude of any coordinate, speed or length. Its square and cube fit in `f32`.
pub const MAX_MAGNITUDE: f32 = 1e9;

/// The furthest cell of a voxel shape from its origin. There `f32` still resolves an eighth of a
/// cell.
pub const MAX_CELL: i32 = 1 << 20;

/// The lightest and heaviest body in kilograms. Beyond them, inertia leaves the range of `f32`.
pub const MASS_RANGE: (f32, f32) = (1e-12, 1e18);

/// The longest step in seconds. It takes 240 substeps.
pub const MAX_STEP: f32 = 1.0;

/// The shortest step in seconds, other than 0. Forces are impulses divided by it.
pub const MIN_STEP: f32 = 1e-7;

/// Magnitudes below this become 0, before they decay into subnormals, which are 100 times slower.
pub const NEGLIGIBLE: f32 = 1e-11;

/// A body's recycle distance, as a fraction of its thickness: how far it may move before its
/// manifolds are recomputed. Until then their gaps are extrapolated, with an error of the square of
/// this fraction.
pub const RECYCLE_FRACTION: f32 = 0.01;

/// The largest recycle distance, in metres. A resting contact is kept up to about twice this gap.
pub const MAX_RECYCLE_DISTANCE: f32 = 0.01;

/// The margin of a fat AABB, as a fraction of the collider's thickness. A larger one means fewer
/// tree updates and more pairs to test.
pub const FAT_MARGIN_FRACTION: f32 = 0.05;

/// Steps of motion by which a fat AABB is extended.
pub const FAT_AABB_STEPS: f32 = 3.0;

/// Substeps of `soft` a second, at least. Contact stiffness is tied to the substep.
pub const SUBSTEP_RATE: f32 = 240.0;

/// Substeps of `soft` a step, at least, so that a shorter step gives stiffer contacts.
pub const MIN_SUBSTEPS: u32 = 4;

/// Extra relax passes in the first substep of an island with no warm start. Without them friction
/// lags at first, and a block on a slope keeps the speed that it gained meanwhile.
pub const COLD_PASSES: u32 = 10;

/// ωh of a soft contact, where ω is its natural frequency and h the substep: 36 Hz at 240 substeps
/// a second. Above about 1.3 the slow modes of a deep stack grow instead of decaying.
pub const CONTACT_OMEGA_H: f32 = 0.9425;

/// The factor on that frequency against a static or kinematic body.
pub const STATIC_STIFFENING: f32 = 2.0;

/// A soft contact's damping ratio. Far above 1, so that overlap eases out without a bounce.
pub const CONTACT_DAMPING: f32 = 10.0;

/// The change of speed in m/s, in one pass, from which a contact of several points gets a block
/// solve.
pub const BLOCK_SOLVE_SPEED: f32 = 0.4;

/// The extra Gauss-Seidel sweeps over its points where the block solve does not apply.
pub const FLAT_CONTACT_SWEEPS: usize = 5;

/// The fraction of its position error that a joint in a tree corrects in a substep.
pub const TREE_BIAS: f32 = 0.5;

/// Largest ωh that `auto` allows for the transverse vibration of a link under tension. Unstable
/// from 2.
pub const MAX_TRANSVERSE_OMEGA_H: f32 = 1.0;

/// ωh of joints that close loops, and of limits. A long rope has slow modes too, which higher
/// values excite.
pub const JOINT_OMEGA_H: f32 = 0.95;

/// Their damping ratio.
pub const JOINT_DAMPING: f32 = 2.0;

/// The fraction of a link's length by which `auto` lets a joint stretch.
pub const JOINT_STRETCH: f32 = 0.005;

/// The largest factor on the base substeps that `auto` gives an island for its joints.
pub const MAX_JOINT_FACTOR: u16 = 24;

/// The work of a joint in a substep, in units of that of a contact.
pub const JOINT_WORK: usize = 3;

/// Continuous collision checks a body that moves this many recycle distances in a step: half of its
/// thickness.
pub const CONTINUOUS_THRESHOLD: f32 = 50.0;

/// Radians a step from which speculative contacts are not trusted to have predicted such a move.
pub const CONTINUOUS_ROTATION: f32 = 0.8;

/// Bodies that close by this many recycle distances in a step, four times their thickness, are
/// bullets: their impact is resolved like a bounce. Substeps would turn part of so hard an impact
/// into spin.
pub const BULLET_THRESHOLD: f32 = 400.0;

/// The radius of the sphere that continuous collision casts, as a fraction of the collider's
/// thickness.
pub const CONTINUOUS_RADIUS_FRACTION: f32 = 0.25;

/// The highest speed in m/s at which overlapping bodies are pushed apart.
pub const MAX_DEPENETRATION_SPEED: f32 = 3.0;

/// The fraction of an overlap that `exact` corrects in a step.
pub const EXACT_BIAS: f64 = 0.2;

/// Slip in m/s under which `exact` treats a point as sticking, and gives it no De Saxcé correction.
pub const STICKING_SPEED: f64 = 0.001;

/// Iterations in which that correction is updated. Updating it to the end can stall the solve.
pub const SLIP_CORRECTION_ITERATIONS: u32 = 12;

/// Iterations of `exact` a step, at most. Most solves take 8 to 16.
pub const MAX_ITERATIONS: u64 = 40;

/// Iterations that the budget must have room for before an island gets `exact`.
pub const RESERVED_ITERATIONS: u64 = 20;

/// Substeps of `soft` for an island on which `exact` has run out of iterations far from the answer.
pub const FALLBACK_SUBSTEPS: u32 = 32;

/// The work of one point in an iteration. The unit is the product of two 6×6 blocks, which takes
/// about as long as one contact or body does in a substep of `soft`.
pub const WORK_PER_POINT: u64 = 5;

/// The residual force on a body in equilibrium, as a fraction of all the forces on it.
pub const EQUILIBRIUM_TOLERANCE: f64 = 1e-5;

/// The residual speed in m/s of the contacts of a body in equilibrium.
pub const EQUILIBRIUM_SPEED: f32 = 1e-5;

/// The sag that `auto` tolerates, in units of an island's least recycle distance: 2% of its
/// thinnest body, or 2 cm.
pub const MAX_SAG: f32 = 2.0;

/// How far the tolerated sag could shift a load, as a generous fraction of the way from a support's
/// centre to its edge.
pub const TIPPING_ALLOWANCE: f32 = 2.0;

/// The fraction of the tolerated sag from which that allowance grows no further.
pub const TIPPING_SAG: f32 = 0.2;

/// The mean square relative speed of an island's bodies, in m²/s², under which it is still enough
/// for that shift to decide whether it tips.
pub const STILL_SPEED_SQUARED: f32 = 1e-3;

/// The mass ratio from which, under `soft`, an impact would drive a body through its support.
pub const HIGH_MASS_RATIO: f32 = 50.0;

/// The mean square relative speed of an island's bodies, in m²/s², from which `auto` prefers
/// `soft`.
pub const AGITATED_SPEED_SQUARED: f32 = 0.1;

/// The same under which it returns to `exact`.
pub const CALM_SPEED_SQUARED: f32 = 0.2 * AGITATED_SPEED_SQUARED;

/// The fraction of the tolerated sag that a column may have during an impact. With more it would
/// compress like a spring, and rebound.
pub const COLUMN_SAG: f32 = 0.2;

/// The speed, in m/s, that contacts may give a whole island at rest in a substep. A stack needs that to settle.
pub const SETTLING_SPEED: f32 = 0.05;

/// The largest factor on the base substeps that `auto` gives an island for its contacts.
pub const MAX_SUBSTEP_FACTOR: u16 = 8;

/// Steps between sag estimates of an island that needed no help and has kept its bodies.
pub const ESTIMATE_PERIOD: u32 = 64;

/// Approach speed in m/s below which contacts do not bounce. Lower values make stacks chatter.
pub const BOUNCE_THRESHOLD: f32 = 1.0;

/// The separating speed in m/s from which a backward step undoes a bounce: that of a 3 mm drop.
/// Slower ones are how stacks settle.
pub const MIN_UNDO_SPEED: f32 = 0.25;

/// Slip in m/s from which a backward step takes a contact to be sliding.
pub const SLIDING_SPEED: f32 = 0.02;

/// The gap in metres from which `soft` ends a step without braking for a contact. It would
/// otherwise take the speed that the next step's bounce needs.
pub const BRAKING_GAP: f32 = 1e-4;

/// Bounces a step for each contact that can bounce. Further impacts in that step are inelastic.
pub const BOUNCES_PER_CONTACT: usize = 8;

/// The most resting contacts around an impact that are solved with it.
pub const MAX_IMPACT_NEIGHBOURS: usize = 24;

/// The sleep window in seconds, over which an island's top speed is taken. It sleeps after two slow
/// windows, if the second was no faster than the first: a stack that has only begun to tip is slow
/// too.
pub const SLEEP_WINDOW: f32 = 0.25;

/// Growth of that top speed, in m/s, that counts as noise.
pub const SLEEP_NOISE: f32 = 5e-5;

/// Speed in m/s under which a body may sleep, given its recycle distance.
#[inline(always)]
pub fn sleep_speed<T: Real>(recycle_distance: T) -> T {
    recycle_distance.times(5.0).simd_max(recycle_distance.splat(0.01))
}

/// The factor on that speed for a body that only jitters in place, as a wedged one can.
pub const JITTER_FACTOR: f32 = 4.0;

/// Contacts plus bodies that one thread solves together through all substeps. Their 300 kB stay
/// in the second-level cache.
pub const TASK_SIZE: usize = 1024;

/// Contacts up to which a task is recoloured into as few colours as possible. Such a task is bound
/// by the latency of one colour after another, with most lanes empty.
pub const MAX_COMPACTED_CONTACTS: usize = 128;

/// The cosine within which a support is level enough to be part of a column.
pub const COLUMN_SLOPE: f32 = 0.99;

/// Awake colliders below which a step stays on the caller's thread: waking others would cost more.
pub const MIN_THREADED_COLLIDERS: usize = 256;
