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

/// The most pairs that one step may add, before those that each collider adds to the limit. They would
/// take about 2 GB.
pub const MAX_NEW_PAIRS: usize = 4_000_000;

/// What each collider adds. In a dense heap it has about 13.
pub const MAX_NEW_PAIRS_PER_COLLIDER: usize = 100;

/// Steps of motion by which a fat AABB is extended.
pub const FAT_AABB_STEPS: f32 = 3.0;

/// Substeps of `soft` a second, at least. Stiffness is tied to the longest substep that a world has
/// taken.
pub const SUBSTEP_RATE: f32 = 240.0;

/// Substeps of `soft` a step, at least, so that a world of short steps has stiffer contacts.
pub const MIN_SUBSTEPS: u32 = 4;

/// Extra relax passes in the first substep of an island with no warm start. Without them friction
/// lags at first, and a block on a slope keeps the speed that it gained meanwhile.
pub const COLD_PASSES: u32 = 10;

/// ωh of a soft contact, where ω is its natural frequency and h the substep: 36 Hz at 240 substeps
/// a second. Above about 1.3 the slow modes of a deep stack grow instead of decaying.
pub const CONTACT_OMEGA_H: f32 = 0.9425;

/// How many times as stiff as that the points of a contact between dynamic bodies may be together.
/// Four points between bodies that cannot tilt would be four times, and a stack of ten would ring.
pub const MAX_POINT_STIFFENING: f32 = 1.7;

/// The factor on that frequency against a static or kinematic body.
pub const STATIC_STIFFENING: f32 = 2.0;

/// A soft contact's damping ratio. Far above 1, so that overlap eases out without a bounce.
pub const CONTACT_DAMPING: f32 = 10.0;

/// The change of speed in m/s, in one pass, from which a contact of several points gets a block
/// solve.
pub const BLOCK_SOLVE_SPEED: f32 = 0.4;

/// The extra Gauss-Seidel sweeps over its points where the block solve does not apply.
pub const FLAT_CONTACT_SWEEPS: usize = 5;

/// The fraction of its position error that a joint in a tree corrects in a substep. At twice this,
/// the correction feeds the rocking of an arm that leans on the ground, in one fallen ragdoll of 100.
pub const TREE_BIAS: f32 = 0.25;

/// The part of a gap beyond this fraction of the widest that is corrected counts twice. That is about
/// 1% of a link's radius, which a whipping chain passes and a resting arm does not.
pub const WIDE_TREE_GAP: f32 = 0.04;

/// The fastest that a joint corrects an error, in rad/s, or in lengths of its smaller link a second.
pub const MAX_JOINT_CORRECTION_RATE: f32 = 20.0;

/// The largest correction of a joint in a tree in one substep, as a fraction of its smaller link.
/// The relax pass cannot take back the speed of a correction that has turned the link far.
pub const MAX_TREE_CORRECTION: f32 = 0.1;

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

/// The fraction of its length by which a contact's lever arm may move within a step. The contact's
/// effective mass stays that of the first arm.
pub const MAX_ARM_TRAVEL: f32 = 0.1;

/// The coefficient of rolling resistance of a limb: about that of a tyre on earth.
pub const LIMB_ROLLING_RESISTANCE: f32 = 0.1;

/// The joints from which an island may count as a net.
pub const MIN_NET_JOINTS: usize = 64;

/// The joints a body over which it does. A rope has 1, a ladder 1.5 and a wide grid 2.
pub const NET_JOINTS_PER_BODY: f32 = 1.6;

/// ωh of a net's joints, which are solved by colour. A hanging grid is unstable from 2.
pub const NET_OMEGA_H: f32 = 1.6;

/// The fraction of a link's length by which `auto` lets a joint of a net stretch.
pub const NET_STRETCH: f32 = 0.03;

/// The fraction of a row's inverse mass under which what the earlier rows leave of it is rounding.
pub const REDUNDANT_ROW_FRACTION: f32 = 1e-6;

/// The work of a joint in a substep, in units of that of a contact.
pub const JOINT_WORK: usize = 1;

/// Continuous collision checks a body that moves this many recycle distances in a step: half of its
/// thickness.
pub const CONTINUOUS_THRESHOLD: f32 = 50.0;

/// It also checks one whose corners go that far at this many radians a step or more. A flake that
/// spins on a mesh would otherwise work its way through.
pub const CONTINUOUS_SPIN: f32 = 0.25;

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
pub const MIN_EXACT_ITERATIONS: u64 = 20;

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

/// The mass ratio from which, under `soft`, an impact would drive a body through its support.
pub const HIGH_MASS_RATIO: f32 = 50.0;

/// The mass ratio from which that would happen within one step, so that it must be prevented.
pub const EXTREME_MASS_RATIO: f32 = 1000.0;

/// Under `exact`, a body that light leaves at no more than this many times the speed of the heavy ones.
pub const MAX_SQUEEZE_FACTOR: f64 = 5.0;

/// The bodies from which a tipping column gets `exact`. A shorter one does not buckle under `soft`.
pub const MIN_EXACT_COLUMN: usize = 8;

/// The most bodies of a held column that gets `exact` in the step in which it starts to tip.
pub const MAX_EXACT_COLUMN: usize = 200;

/// The most free bodies of a stack that can get `exact` or more substeps. More would not fit a frame.
pub const MAX_ASSISTED_BODIES: usize = 1000;

/// The speed in m/s under which a body of a loose island counts as still.
pub const STILL_SPEED: f32 = 0.05;

/// The fraction of its bodies that may move while a loose island counts as still.
pub const MOVING_FRACTION: f32 = 0.02;

/// The mean square relative speed of an island's bodies, in m²/s², from which `auto` prefers
/// `soft`.
pub const AGITATED_SPEED_SQUARED: f32 = 0.1;

/// The same under which it returns to `exact`.
pub const CALM_SPEED_SQUARED: f32 = 0.2 * AGITATED_SPEED_SQUARED;

/// The same under which masonry that is not yet held counts as landing, and not as collapsing.
pub const LANDING_SPEED_SQUARED: f32 = 2.0;

/// The same under which it has landed. While it still sways, its forces are far from any that hold it.
pub const LANDED_SPEED_SQUARED: f32 = 1e-6;

/// The largest factor on the base substeps of such masonry.
pub const MAX_LANDING_FACTOR: u16 = 3;

/// The fraction of the tolerated sag that a column may have during an impact. With more it would
/// compress like a spring, and rebound.
pub const COLUMN_SAG: f32 = 0.2;

/// The speed, in m/s, that contacts may give a whole island at rest in a substep. A stack needs that to settle.
pub const SETTLING_SPEED: f32 = 0.05;

/// The largest factor on the base substeps that `auto` gives an island for its contacts.
pub const MAX_SUBSTEP_FACTOR: u16 = 8;

/// Steps between sag estimates of an island that has kept its size.
pub const ESTIMATE_PERIOD: u64 = 32;

/// The speed in m/s of any point, apart from falling, under which an attempt is made to hold a body.
/// Friction can stop about this much within a step.
pub const HOLD_SPEED: f32 = 0.1;

/// The residual force of a held body, as a fraction of its weight: that of a slope of 0.06°.
pub const HOLD_WEIGHT_TOLERANCE: f32 = 1e-3;

/// What that tolerance grows by, as a fraction of the forces on the body. It ends a small load's way
/// down a large stack early.
pub const HOLD_LOAD_TOLERANCE: f32 = 2e-4;

/// The gap up to which a point can carry a held body, as a fraction of the recycle distance: 0.2 mm
/// for a cube of 1 m.
pub const TOUCHING_FRACTION: f32 = 0.02;

/// The deepest overlap with which a body is held, in recycle distances: 5% of its thickness.
pub const MAX_HELD_OVERLAP: f32 = 5.0;

/// The angle in radians within which a held joint is at its limit.
pub const HELD_LIMIT_ANGLE: f32 = 1e-3;

/// The cosine between a contact's normal and the vertical from which it is a support.
pub const MIN_SUPPORT_COSINE: f32 = 0.05;

/// The fraction of the forces on a body from which it leans on a free body, and cannot be held.
pub const LEANING_FRACTION: f32 = 0.05;

/// The same for a free body that it carries. In a column, that is four times its own weight.
pub const DRAGGING_FRACTION: f32 = 0.4;

/// The residual force of an impact, as a fraction of the forces on a body, from which the body is
/// released in that step unless forces are found for it.
pub const STRUCK_FRACTION: f32 = 0.3;

/// The same, in the body's weights, from which a collapse is solved again without it. Rubble may
/// bounce off a held brick as if off a wall, but a wrecking ball must not.
pub const RAMMED_WEIGHTS: f32 = 100.0;

/// How readily routing changes friction, against 1 for a normal force. Low, to keep it within its cone.
pub const FRICTION_ROUTING_WEIGHT: f32 = 0.2;

/// What routing adds to the diagonal of a body's normal equations, for motions that no support resists.
pub const ROUTING_REGULARISATION: f64 = 1e-7;

/// The ratio of the loads on a body's supports from which they count as equal.
pub const EVEN_LOAD_RATIO: f32 = 0.97;

/// The least stiffness that routing gives a support, as a fraction of that of the most loaded one.
pub const MIN_ROUTING_SHARE: f64 = 0.01;

/// How readily sharing changes a contact that is no support, against 1 for one that is.
pub const SHARING_WEIGHT: f64 = 1e-3;

/// The work of routing one body, in the units of the budget.
pub const ROUTING_WORK: u64 = 30;

/// Rounds of sharing between checks of its progress.
pub const SHARING_ROUNDS: usize = 4;

/// The fraction of the imbalance that those may leave, if sharing is to go on.
pub const SHARING_PROGRESS: f32 = 0.95;

/// Solves of one body's supports in a routing, at most. Each takes out rows that reached a bound.
pub const MAX_ROUTING_ITERATIONS: usize = 8;

/// How often one pass routes a body, at most.
pub const MAX_ROUTING_VISITS: u32 = 3;

/// The bodies of the first patch around a body that cannot be routed: about two rings of neighbours.
pub const SMALL_PATCH: usize = 20;

/// The bodies of a patch where that has not helped. It takes a few milliseconds.
pub const LARGE_PATCH: usize = 128;

/// The work that an island may spend on patches in a step, in the units of the budget.
pub const REPAIR_WORK: u64 = 30_000;

/// What that limit grows by for each of its bodies.
pub const REPAIR_WORK_PER_BODY: u64 = 20;

/// The stiffness of a patch's contacts, as a multiple of its lightest mass. They must yield by less
/// than the tolerance of holding under any load, and leave `f64` enough digits.
pub const PATCH_STIFFNESS: f64 = 1e8;

/// The acceleration, as a fraction of the largest that a load in a patch would give, from which a body
/// of the patch moves. The solve is about ten times as accurate.
pub const PATCH_TOLERANCE: f32 = 3e-5;

/// The moving bodies from which a stack is collapsing, and gets no patches.
pub const COLLAPSE_BODIES: usize = 100;

/// The held bodies from which a stack that is mostly in motion stays a stack. `soft` does for fewer.
pub const MIN_HELD_BODIES: usize = 32;

/// The mass ratio from which an island is a stack even in motion, so that a light body that lies
/// still is held when a heavy one lands on it.
pub const IMPACT_MASS_RATIO: f32 = 200.0;

/// Steps for which a stack stays held while the search for its forces goes on.
pub const MAX_UNDECIDED_STEPS: u8 = 12;

/// Solves of an island's free bodies in a step, at most. Each but the first follows a release.
pub const MAX_HOLD_SOLVES: u32 = 3;

/// The same while held bodies are still being rammed.
pub const MAX_RAMMED_SOLVES: u32 = 6;

/// The contacts across which such a blow releases bodies after the second solve. It grows by this
/// factor with each later one.
pub const RAMMED_REACH: u32 = 3;

/// The longest wait after failed attempts to hold a body is 2 to this power, in steps.
pub const MAX_HOLD_BACKOFF: u8 = 8;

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

/// An acceleration that would take longer than this many seconds to reach the sleep speed does not
/// delay sleep. For a ball of 1 m it is that on a slope of 0.1°.
pub const SLEEP_HORIZON: f32 = 2.0;

/// Seconds after which a body that rocks or jitters on one spot counts as slow. Nothing damps a
/// plank on a ball, so it would keep its whole island awake.
pub const ROCKING_TIME: f32 = 4.0;

/// How far it may stray meanwhile, in seconds at its sleep speed: 2.5% of its thickness.
pub const ROCKING_REACH: f32 = 0.5;

/// How fast it may be, in sleep speeds.
pub const ROCKING_SPEED: f32 = 10.0;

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

/// The cosine between two normals over which a manifold takes its warm start from the one before.
pub(crate) const SAME_NORMAL_COSINE: f32 = 0.9;

// Characters.

/// The gap that a character keeps from everything, in metres.
pub const CHARACTER_SKIN: f32 = 0.005;

/// The most surfaces that a character slides along in a move, or leaves in a step.
pub const CHARACTER_SLIDES: usize = 4;
