//! Every tuning constant, with its reason.

use kuzure_core::math::Real;
pub use kuzure_geometry::tuning::{FAR, MIN_SIZE, slop};

/// The largest magnitude of any coordinate, speed or length. Its square and cube fit in `f32`.
pub const MAX_MAGNITUDE: f32 = 1e9;

/// The furthest cell of a voxel shape from its origin. There `f32` still tells an eighth of a cell.
pub const MAX_CELL: i32 = 1 << 20;

/// The lightest and heaviest body in kilograms, for the same reason.
pub const MASS_RANGE: (f32, f32) = (1e-12, 1e18);

/// The longest step in seconds. It takes 240 substeps.
pub const MAX_STEP: f32 = 1.0;

/// The shortest step in seconds, other than 0. Forces are impulses divided by it.
pub const MIN_STEP: f32 = 1e-7;

/// Magnitudes below this become 0, before they decay into subnormals, which are 100 times slower.
pub const NEGLIGIBLE: f32 = 1e-11;

/// How far a body may drift, as a share of its thickness, before its contacts are found afresh.
/// Until then their gaps are extrapolated, with an error of the square of this share.
pub const DRIFT_SHARE: f32 = 0.01;

/// The most that any body may drift, in metres. Contacts are kept over about twice this gap.
pub const MAX_DRIFT: f32 = 0.01;

/// Room around a part in the broad phase, as a share of its thickness. More room means fewer
/// updates of the tree and more pairs to test.
pub const ROOM_SHARE: f32 = 0.05;

/// Steps of travel for which a part's box in the broad phase has room.
pub const ROOM_STEPS: f32 = 3.0;

/// Substeps of `soft` a second, at least. Contact stiffness is tied to the substep.
pub const SUBSTEP_RATE: f32 = 240.0;

/// Substeps of `soft` a step, at least, so that a shorter step gives stiffer contacts.
pub const MIN_SUBSTEPS: u32 = 4;

/// Extra rigid passes in the first substep of an island that has no forces to start from. Without
/// them friction lags at first, and a block on a slope keeps the speed that it gained meanwhile.
pub const COLD_PASSES: u32 = 10;

/// A soft contact's natural frequency, in radians a substep: 36 Hz at 240 substeps a second. Above
/// about 1.3 the slow modes of a deep stack grow instead of dying away.
pub const CONTACT_PHASE: f32 = 0.9425;

/// How much higher that frequency is against a body that contacts cannot move.
pub const FIXED_STIFFENING: f32 = 2.0;

/// A soft contact's damping ratio. Far above 1, so that overlap eases out without a bounce.
pub const CONTACT_DAMPING: f32 = 10.0;

/// The change of speed in m/s, in one pass, from which a flat contact gets more sweeps over its points,
/// and how many more.
pub const FLAT_LANDING: f32 = 0.4;
pub const LANDING_SWEEPS: usize = 5;

/// The share of its error that a joint in a tree undoes in a substep.
pub const TREE_RECOVERY: f32 = 0.5;

/// The radians in a substep that `auto` allows the quiver of a taut link. It grows without bound from 2.
pub const QUIVER_PHASE: f32 = 1.0;

/// The frequency and damping ratio of other joints, and of limits. A long rope has slow modes too.
pub const JOINT_PHASE: f32 = 0.95;
pub const JOINT_DAMPING: f32 = 2.0;

/// The share of a link's length by which `auto` lets a joint give.
pub const JOINT_STRETCH: f32 = 0.005;

/// The most times its plain substeps that `auto` gives `soft` for the sake of joints.
pub const MAX_JOINT_FACTOR: u16 = 24;

/// The work of a joint in a substep, in units of that of a contact.
pub const JOINT_WORK: usize = 3;

/// A body that moves this many times its drift tolerance in a step, which is half of its thickness, is
/// checked for having passed through something.
pub const LEAP_DRIFTS: f32 = 50.0;

/// A part that turns by more radians than this in a step gets that check wherever it leaps.
pub const WIDE_TURN: f32 = 0.8;

/// Bodies that close by this many times their drift tolerance in a step, which is four times their
/// thickness, have their impact resolved like a bounce. Substeps would leave a part of so hard a blow as spin.
pub const BULLET_DRIFTS: f32 = 400.0;

/// The radius of the core with which a part is then checked, as a share of its thickness.
pub const CORE_SHARE: f32 = 0.25;

/// The highest speed in m/s at which overlapping bodies are pushed apart.
pub const MAX_PUSH_SPEED: f32 = 3.0;

/// The share of an overlap that `exact` asks to undo in a step.
pub const EXACT_RECOVERY: f64 = 0.2;

/// Slip in m/s that `exact` takes for sticking when it cancels the lift of a sliding point.
pub const STICKING_SPEED: f64 = 0.001;

/// Iterations in which that lift is refreshed. Refreshing it to the end can stall the solve.
pub const GLIDE_ITERATIONS: u32 = 12;

/// Iterations of `exact` a step, at most. Most solves take 8 to 16.
pub const MAX_ITERATIONS: u64 = 40;

/// Iterations that the budget must have room for before an island gets `exact`.
pub const RESERVED_ITERATIONS: u64 = 20;

/// Substeps of `soft` for an island on which `exact` has run out of iterations far from the answer.
pub const STAND_IN_SUBSTEPS: u32 = 32;

/// The work of one point in an iteration. The unit is the product of two 6×6 blocks, which takes
/// about as long as one contact or body does in a substep of `soft`.
pub const WORK_PER_POINT: u64 = 5;

/// The share of the forces on a body that may be out of balance while it counts as at rest.
pub const BALANCE_SHARE: f64 = 1e-5;

/// The speed in m/s at which its contacts' springs may then still want to move.
pub const BALANCE_SPEED: f32 = 1e-5;

/// Sag that `auto` tolerates, in units of the least that any of an island's bodies may drift: 2% of
/// the thinnest, or 2 cm.
pub const SAG_DRIFTS: f32 = 2.0;

/// The share of the way from a support's middle to its edge by which the tolerated sag could shift a
/// load, with a wide allowance. Less sag shifts it less.
pub const PRECARIOUS: f32 = 2.0;

/// The share of the tolerated sag from which that allowance grows no further.
pub const PRECARIOUS_SAG: f32 = 0.2;

/// The mean square speed of an island's bodies against each other, in m²/s², under which that matters.
/// One that is already tipping is past such fine points.
pub const POISED: f32 = 1e-3;

/// A body this many times as heavy as its support would, in an impact, go through it under `soft`.
pub const CRUSHING: f32 = 50.0;

/// The mean square speed of an island's bodies against each other, in m²/s², from which `auto`
/// prefers `soft`, and that under which it returns to `exact`.
pub const VIOLENT: f32 = 0.1;
pub const CALM: f32 = 0.2 * VIOLENT;

/// The share of the usual sag that a column may have while it is hit. With
/// more it would be squeezed like a spring, and rebound.
pub const COLUMN_SAG: f32 = 0.2;

/// The speed, in m/s, that contacts may give a whole island at rest in a substep. A stack needs that to settle.
pub const SETTLING: f32 = 0.05;

/// The most times its plain substeps that `auto` gives `soft`.
pub const MAX_SUBSTEP_FACTOR: u16 = 8;

/// Steps between surveys of an island that needed nothing and has kept its bodies.
pub const SURVEY_PERIOD: u32 = 64;

/// Approach speed in m/s below which contacts do not bounce. Lower values make stacks chatter.
pub const BOUNCE_THRESHOLD: f32 = 1.0;

/// Speed in m/s from which a backward step takes a parting for a bounce: that of a 3 mm drop. Slower
/// ones are how stacks settle.
pub const UNDONE_FROM: f32 = 0.25;

/// Slip in m/s from which a backward step takes a contact to be sliding.
pub const SLIDING_SPEED: f32 = 0.02;

/// The gap in metres from which `soft` ends a step without braking for a contact. It would
/// otherwise take the speed that the next step's bounce needs.
pub const BRAKING_GAP: f32 = 1e-4;

/// Bounces a step for each contact that can bounce. Further impacts in that step are inelastic.
pub const BOUNCES_PER_CONTACT: usize = 8;

/// Resting contacts around an impact that brace it, at most.
pub const MAX_BRACES: usize = 24;

/// Seconds over which an island's top speed is taken. It sleeps after two slow windows, if the
/// second was no faster than the first: a stack that has only begun to tip is slow too.
pub const SLEEP_WINDOW: f32 = 0.25;

/// Growth of that top speed, in m/s, that counts as noise.
pub const SLEEP_NOISE: f32 = 5e-5;

/// Speed in m/s under which a body may sleep, given how far it may drift.
#[inline(always)]
pub fn sleep_speed<T: Real>(tolerance: T) -> T {
    tolerance.times(5.0).simd_max(tolerance.splat(0.01))
}

/// How many times that speed a body may have if it only shivers in its place, as a wedged one can.
pub const SHIVER: f32 = 4.0;

/// Contacts plus bodies that one thread solves together through all substeps. Their 300 kB stay
/// in the second-level cache.
pub const GROUP_SIZE: usize = 1024;

/// Contacts up to which a task is repacked into as few stages as it can have. It then spends its time
/// waiting for one stage after another, with most lanes empty.
pub const REPACKED_UP_TO: usize = 128;

/// The cosine within which a support is level enough to be part of a column.
pub const COLUMN_SLOPE: f32 = 0.99;

/// Awake parts below which a step stays on the caller's thread: waking others would cost more.
pub const THREADED_FROM: usize = 256;
