//! The crate's tuning constants.

// Gravity.

/// A world whose gravity is within this fraction of the 9.81 m/s² of statics counts as Earth, where
/// gravity varies by about as much. Under the default world's 9.8, a structure then breaks exactly
/// where `check` says that it does.
pub const EARTH_GRAVITY_TOLERANCE: f64 = 0.005;

/// The gravity in m/s² that paces sand in a world with less, so that sand always comes to rest.
pub const MIN_SAND_GRAVITY: f64 = 1.0;

// Impacts.

/// The assumed duration of an impact in seconds, so that peak forces do not depend on the time step.
pub const IMPACT_TIME: f32 = 0.02;

/// A contact links two bodies into one impact group if its transient impulse exceeds this fraction
/// of the largest on either body. Resting neighbours then stay out of the group.
pub const MIN_LINKING_IMPULSE: f32 = 0.02;

/// A contact load on the structure is updated once it changes by this fraction of itself plus its
/// voxel's weight. Debris at rest then causes no solves.
pub const LOAD_TOLERANCE: f64 = 0.1;

// Fragments.

/// A fragment is tested for fracture again once its contact forces exceed this multiple of the
/// load that it has survived.
pub const RETEST_FACTOR: f32 = 1.25;

/// The factor by which that survived load decays in a step, since the contact points move.
pub const SURVIVED_LOAD_DECAY: f32 = 0.95;

/// Each shard draws one of these multiples of the minimum shard size as its own minimum, so that
/// rubble has a range of sizes.
pub const SHARD_SIZE_FACTORS: [usize; 8] = [1, 1, 2, 2, 3, 5, 8, 16];

/// The most cells that a voxel moves up or down to find a resting place. It bounds the search in
/// a world with no ground.
pub const MAX_LANDING_SEARCH: i32 = 256;

/// Sand slumps at the final speed of a free fall through this many cells.
pub const SAND_FALL_CELLS: f64 = 6.0;

// The collapse of a model.

/// The time step, in seconds.
pub const DT: f32 = 1.0 / 60.0;

/// The step limit of a collapse with no given length: 12 s.
pub const DEFAULT_MAX_STEPS: u64 = 720;

/// Such a collapse ends after this many consecutive steps at rest.
pub const REST_STEPS: u64 = 30;

/// The speed in m/s below which a fragment of metre voxels is at rest. It scales with the square
/// root of the voxel size, as the speed of a fall does.
pub const REST_SPEED: f32 = 0.3;

/// While bodies move, the structure's loads change in every step, so it is coarsened to about this
/// many rigid clusters.
pub const MOVING_CLUSTERS: usize = 300;

/// A blast throws fragments that lie within this many times its radius.
pub const BLAST_THROW_RANGE: f32 = 2.5;

// Erosion. These set the pace of the animation, and not what is removed.

/// The most steps over which voxels are removed, unless a length is given: 4 s.
pub const MAX_EROSION_STEPS: u64 = 240;

/// The most steps for one diffusion sweep, so that a short erosion does not drag.
pub const MAX_STEPS_PER_SWEEP: u64 = 6;
