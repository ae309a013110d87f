//! The crate's tuning constants.

// The wrecking ball.

/// The size and speed of a wrecking ball, relative to its target.
pub struct BallScale {
    /// The radius, over the edge of a cube with the volume of the target's bounds.
    pub radius: f32,
    /// The mass, over the target's.
    pub mass: f32,
    /// The speed, over that of a free fall through half the target's longest side.
    pub speed: f32,
}

/// A ball that is thrown at its target from the −x side.
pub struct SideThrow {
    pub scale: BallScale,
    /// The length of the flight to the target's bounds, over their longest side.
    pub run_up: f32,
    /// The angle in radians from +x toward −z, and the most that a seed adds to it.
    pub bearing: f32,
    pub bearing_range: f32,
}

/// At the loose bodies of a scene: large and slow, to sweep them away.
pub const SCENE_BALL: SideThrow = SideThrow {
    scale: BallScale { radius: 0.19, mass: 0.9, speed: 1.1 },
    run_up: 0.45,
    bearing: 0.1,
    bearing_range: 0.4,
};

/// At a voxel building: smaller and faster, to break its bonds.
pub const BUILDING_BALL: SideThrow = SideThrow {
    scale: BallScale { radius: 0.15, mass: 0.5, speed: 1.5 },
    run_up: 0.5,
    bearing: 0.65,
    bearing_range: -0.6,
};

/// In the playground: small enough that a building takes several throws.
pub const PLAYGROUND_BALL: BallScale = BallScale { radius: 0.07, mass: 0.12, speed: 2.0 };

/// The height of the hit, over that of the target's centre of mass. A low hit removes the supports.
pub const BALL_AIM_HEIGHT: f32 = 0.6;

/// The lowest hit, in radii, so that the ball clears the ground.
pub const BALL_MIN_AIM_HEIGHT: f32 = 1.2;

/// The smallest radius against a building, in voxels, so that the ball hits more than one.
pub const BALL_MIN_RADIUS: f32 = 0.75;

/// The gravity in m/s² that sets the ball's speed in a scene with less, so that it still moves.
pub const BALL_MIN_GRAVITY: f32 = 1.0;

/// The playground.
pub mod playground {
    /// The most blocks that a page can draw and break in real time.
    pub const MAX_BLOCKS: usize = 200_000;

    /// The most fragments, for the same reason.
    pub const MAX_BODIES: usize = 700;

    /// Units of solver work in a step: about 10 ms.
    pub const STEP_BUDGET: u64 = 1_500_000;

    /// The steps of an erosion's animation that one round covers: 150 ms.
    pub const EROSION_ROUND_STEPS: u64 = 9;

    /// The ball is scaled as if the building were at least this many cells long.
    pub const MIN_LENGTH: i32 = 4;

    /// The ball's least mass in kilograms, so that it can break a small building.
    pub const MIN_BALL_MASS: f32 = 1e3;

    /// The ball's damping in 1/s, so that it stops rolling and the world can sleep.
    pub const BALL_LINEAR_DAMPING: f32 = 0.1;
    pub const BALL_ANGULAR_DAMPING: f32 = 2.0;
}

/// The demo. Steps are of 1/60 s.
#[cfg(feature = "unfall")]
pub mod demo {
    /// The most bricks that un-fall.
    pub const MAX_BRICKS: usize = 900;

    /// The seconds until they have landed.
    pub const UNFALL_SECONDS: f32 = 4.0;

    /// The steps for which the castle stands before its stresses show.
    pub const INTACT_STEPS: usize = 20;

    /// The stress colours rise in bands of this many layers.
    pub const BAND_LAYERS: i32 = 4;

    /// The steps that each band takes to appear, and to disappear.
    pub const RISE_STEPS: usize = 3;
    pub const SINK_STEPS: usize = 1;

    /// The steps for which all stresses show.
    pub const STRESS_STEPS: usize = 50;

    /// The steps of the collapse, unless a length is given.
    pub const COLLAPSE_STEPS: u64 = 300;

    /// The default camera's azimuth and elevation, in radians.
    pub const CAMERA_AZIMUTH: f32 = 0.5;
    pub const CAMERA_ELEVATION: f32 = 0.33;
}

/// Version 1 of the environments. A change to any of these makes a new version.
pub mod construction {
    /// The score of a goal that is met, before the cost of its blocks.
    pub const GOAL_SCORE: f64 = 10.0;

    /// The share of that which progress can earn before the goal is met.
    pub const PROGRESS_SHARE: f64 = 0.5;

    /// The score that a block costs. It is under what any block of a sound design earns, and small
    /// enough that an agent tries a buttress before it knows what one is for.
    pub const BLOCK_COST: f64 = 0.05;

    /// The reward that a fallen m³ costs, beside the score that it takes with it.
    pub const PENALTY_WEIGHT: f64 = 0.1;

    /// The wind's pressures, in pascals. They break a pole of brick at 5 to 7 m, under every goal.
    pub const WIND: [f64; 4] = [6e3, 7e3, 8e3, 9e3];

    /// The walker's weights, in newtons. A plain cantilever of wood then reaches 3 or 4 m, and two
    /// of them span no gap.
    pub const WALKER: [f64; 4] = [35e3, 40e3, 45e3, 50e3];

    /// The snow's pressures, in pascals. A roof of brick then overhangs 2 m, and not 3.
    pub const SNOW: [f64; 4] = [6e3, 9e3, 12e3, 15e3];

    /// The terrains that are drawn for each goal and load.
    pub const TERRAINS: u32 = 16;

    /// The share of a shelter's progress that a blocked door costs.
    pub const BLOCKED_DOOR_COST: f64 = 0.25;
}
