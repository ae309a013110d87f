//! The crate's tuning constants.

use kuzure_voxel::MaterialId;

// Gravity.

/// A world whose gravity is within this fraction of the 9.81 m/s² of statics counts as Earth, where
/// gravity varies by about as much. Under the default world's 9.8, a structure then breaks exactly
/// where `check` says that it does.
pub const EARTH_GRAVITY_TOLERANCE: f64 = 0.005;

/// The gravity in m/s² that paces sand in a world with less, so that sand always comes to rest.
pub const MIN_SAND_GRAVITY: f64 = 1.0;

// Impacts.

/// A contact links two bodies into one impact group if its transient impulse exceeds this fraction
/// of the largest on either body. Resting neighbours then stay out of the group.
pub const MIN_LINKING_IMPULSE: f32 = 0.02;

/// A fragment presses steadily with at most this many times its weight. Any more comes from its being
/// wedged between rigid bodies, and a real one would give a little.
pub const MAX_STEADY_WEIGHTS: f32 = 6.0;

/// A contact load on the structure is updated once it changes by this fraction of itself plus its
/// voxel's weight. Debris at rest then causes no solves.
pub const LOAD_TOLERANCE: f64 = 0.1;

// Blows and explosions.

/// Below this speed in m/s a body knocks nothing out, and only loads what it meets.
pub const MIN_BLOW_SPEED: f32 = 3.0;

/// A body slides along a face if the cosine between its way and the normal is under this.
pub const MIN_BLOW_SQUARENESS: f32 = 0.1;

/// Knocking a voxel out takes its strength times its volume times this.
pub const BREAKING_STRAIN: f64 = 0.25;

/// A wall of up to this many voxels is punched through in shear. A thicker one is crushed.
pub const MAX_PLUG_VOXELS: usize = 2;

/// The most voxels of a fragment that knocks others out.
pub const MAX_STRIKER_VOXELS: usize = 512;

/// A chip's velocity differs from its striker's by up to this fraction, along each axis.
pub const CHIP_SCATTER: f32 = 0.1;

/// The mean voxels in a chip of a small crater, in shards of the minimum size.
pub const CHIP_VOXELS: usize = 4;

/// One blow or crater makes at most a chip for this many of the body limit.
pub const BODIES_PER_CHIP: usize = 20;

/// The fraction of a crater's chips that fly. The rest become dust.
pub const FLYING_FRACTION: f32 = 0.6;

/// By default an explosion throws small bodies up to this many times its radius.
pub const BLAST_FLIGHT: f32 = 5.0;

/// An explosion pushes the bodies within this many times its radius.
pub const BLAST_THROW_RANGE: f32 = 2.5;

/// It gives its full speed to a body of up to this many kilograms, times the cube of its radius.
pub const BLAST_THROW_DENSITY: f32 = 500.0;

// The budget, in the units of work of statics.

/// The work of making a fragment's body, and that for each of its voxels.
pub const BODY_WORK: u64 = 1000;
pub const BODY_VOXEL_WORK: u64 = 20;

/// The work for a changed cell of the structure's body, and for a test of what is in a body's way.
pub const RESHAPE_WORK: u64 = 20;
pub const OBSTACLE_WORK: u64 = 100;

/// A structure takes up changing loads in every step if the budget has this much for each voxel.
pub const PROMPT_LOAD_WORK: u64 = 2000;

/// Otherwise it does so at this interval, in seconds.
pub const LOAD_INTERVAL: f32 = 0.25;

/// Until no cell has changed for this many seconds, utilisations are worked on only for the last
/// [`REVIEW_TIME`] seconds of each such interval.
pub const QUIET_TIME: f32 = 0.5;
pub const REVIEW_TIME: f32 = 0.02;

// Fragments.

/// The materials that are slipperier than the default surface.
pub const FRICTIONS: [(MaterialId, f32); 2] = [(MaterialId::ICE, 0.02), (MaterialId::STEEL, 0.4)];

/// A joint holds the nearest voxel within this many cells of its anchor.
pub const JOINT_REACH: i32 = 2;

/// A fragment of more voxels is never removed to keep to the body limit.
pub const MAX_EXPENDABLE_VOXELS: usize = 32;

/// At that limit, a moving fragment is missed as much as a still one of this many times its size.
pub const MOVING_PROMINENCE: f32 = 4.0;

/// A fragment lies still while no point of it moves by more than this many voxels.
pub const STILL_MOVEMENT: f32 = 0.08;

/// How far a wedged fragment may rattle, in voxels, and still count as staying where it is.
pub const TREMBLING_MOVEMENT: f32 = 0.25;

/// A larger piece is never pinned, since that would cost more than it saves.
pub const MAX_RUBBLE_VOXELS: usize = 512;

/// Rubble is pinned once it has lain still for this many seconds, and is slower than [`STILL_SPEED`].
pub const PINNING_TIME: f32 = 0.3;

/// Any other fragment that stays awake in one place for this many seconds is wedged, and is pinned too.
pub const TREMBLING_TIME: f32 = 1.5;

/// In m/s, for metre voxels. It scales with the square root of the voxel size.
pub const STILL_SPEED: f32 = 0.2;

/// A knock frees pinned rubble if it would give it this speed, in m/s.
pub const FREEING_SPEED: f32 = 2.0;

/// Rubble may rest on whatever is within this many voxels of it.
pub const RUBBLE_MARGIN: f32 = 0.15;

/// The seconds for which a piece that has rested keeps trying to turn back into voxels.
pub const LANDING_WINDOW: f32 = 2.5;

/// The most cells that a voxel may move to turn back into one of the structure: if it is alone,
/// and in a larger piece.
pub const MAX_LANDING_SHIFT: [f32; 2] = [1.5, 0.9];

/// A heap of more voxels stays as bodies, since landing it would overrun a frame.
pub const MAX_LANDING_VOXELS: usize = 2048;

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

// Erosion. These set the pace of the animation, and not what is removed.

/// The most steps over which voxels are removed, unless a length is given: 4 s.
pub const MAX_EROSION_STEPS: u64 = 240;

/// The most steps for one diffusion sweep, so that a short erosion does not drag.
pub const MAX_STEPS_PER_SWEEP: u64 = 6;

// Meshes.

/// The edge of the cube that stands for an attached block, in voxels.
pub const ATTACHED_SIZE: f32 = 0.4;
