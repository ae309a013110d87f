//! Every tuning constant, with its unit and reason. Lengths and times are those of the scaled
//! scene, unless they say "on screen" or belong to the pile or the clock.

pub mod clock;

use kuzure_core::frames::Surface;

// The material and the scale.

/// In m/s², as in the forward world.
pub const GRAVITY: f32 = 9.8;

/// The friction of pieces and floor, like rubber. A cone this wide can aim most impulses near the
/// centre of mass, which is what keeps spin low.
pub const FRICTION: f32 = 1.0;

/// The restitution of pieces and floor.
pub const RESTITUTION: f32 = 0.5;

/// The surface of pieces and floor.
pub const SURFACE: Surface = Surface::new(FRICTION, RESTITUTION);

/// The median piece's thickness in the scaled scene, in metres.
pub const THICKNESS: f32 = 0.25;

/// The least share of its width that a hull counts as thick, when the scene is scaled.
pub const HULL_GIRTH: f32 = 0.4;

/// The default gap between neighbours, in thicknesses. Less causes many small impacts; more is
/// visible.
pub const CLEARANCE: f32 = 0.04;

// Limits on the input.

/// The widest gap between neighbours, in thicknesses.
pub const MAX_CLEARANCE: f32 = 0.5;

/// The most pieces. Their past takes about a minute and a gigabyte.
pub const MAX_PIECES: usize = 100_000;

/// The longest `land_at` and `hold`, in seconds on screen.
pub const MAX_SECONDS: f32 = 600.0;

/// The longest piece, in median thicknesses. The tip of a longer one would tunnel through others.
pub const MAX_LENGTH: f32 = 400.0;

/// The farthest piece or top of the view, in median thicknesses. Beyond it, `f32` cannot resolve
/// the gaps.
pub const MAX_EXTENT: f32 = 4000.0;

/// Overlap in the target that counts as rounding, in thicknesses.
pub const OVERLAP: f32 = 0.02;

/// The density of a piece with no mass given, in kg/m³: that of water, as in the forward world.
pub const DEFAULT_DENSITY: f64 = 1000.0;

// Playback.

/// Seconds between frames on screen.
pub const FRAME: f64 = 1.0 / 60.0;

/// The largest rotation of any piece in a frame, in radians. Players interpolate between frames.
pub const MAX_ANGLE_PER_FRAME: f64 = 0.8;

/// The most frames into which one is split, to keep to that angle.
pub const MAX_SUBFRAMES: usize = 4;

/// The highest speed on screen, in m/s. Faster pieces strobe.
pub const MAX_SPEED: f32 = 29.0;

/// The highest peak spin of the median piece on screen, in rad/s, for the same reason.
pub const MAX_SPIN: f32 = 28.0;

/// The largest time scale that is used to fill `land_at`. Slower motion does not look like falling,
/// so the picture stays empty for a while instead.
pub const MAX_TIME_SCALE: f64 = 3.0;

/// The states of shards that a frame may have. Two that hit in the air can spin so fast that they
/// need up to three times the subframes of bricks.
pub const SHARD_STATES: usize = 4000;

/// How many times as fast as bricks shards may spin, being smaller.
pub const SHARD_SPIN_FACTOR: f32 = 1.6;

/// How many times slower than the fastest allowed a take may play, if it opens in flight.
pub const HURRIED_SCALE: f64 = 1.3;

/// Seconds for which a piece is out of sight before its path ends. It must outlast a frame, and so
/// it sets the smallest scale: pieces 2 cm thick.
pub const OFF_SCREEN_TIME: f32 = 0.065;

// Contacts and flight.

/// The gap in metres that counts as touching.
pub const SKIN: f32 = 0.001;

/// Approach speed in m/s that counts as rounding.
pub const MIN_APPROACH_SPEED: f32 = 0.005;

/// The least normal part of the velocity change that an impulse causes, as a fraction. Below it,
/// the impulse that reverses an impact is near singular.
pub const MIN_NORMAL_RESPONSE: f32 = 0.2;

/// The spin in rad/s, per m/s of velocity change, below which an impact is central: a lever arm of
/// 0.2 mm.
pub const CENTRAL_TOLERANCE: f32 = 0.02;

/// Radians between the keyframes of a piece with very anisotropic inertia. Its energy then drifts
/// by under 1% a second.
pub const MAX_KEYFRAME_ANGLE: f32 = 0.2;

// The backward stepper.

/// The time step in seconds. At 15 m/s a piece moves a quarter of its thickness.
pub const STEP: f32 = 1.0 / 240.0;

/// Steps between rebuilds of the broad phase's pairs.
pub const BROAD_PHASE_STEPS: u32 = 8;

/// The distance, in widths of the target, at which a shard is too small to see. One that skips
/// toward the horizon would otherwise never leave the view.
pub const SPECK_DISTANCE: f32 = 100.0;

/// Steps between tests of whether the pieces have left the view.
pub const EXIT_TEST_STEPS: u32 = 4;

/// The margin of a fat AABB in metres, so that a small impulse needs no new query.
pub const AABB_MARGIN: f32 = 0.02;

/// Impulses for one pair in a step, at most. Each is admissible alone, so stopping early is safe.
pub const MAX_IMPULSES_PER_STEP: u32 = 8;

/// The seeds that are tried before a target is refused. About one in a hundred fails by chance.
pub const STEPPER_ATTEMPTS: u64 = 3;

/// Seconds after which a piece that is still in view counts as trapped.
pub const STEPPER_TIMEOUT: f64 = 120.0;

/// The highest speed in m/s and spin in rad/s in the formed target: without a floor, and with one.
/// With no floor, nothing else scatters the pieces.
pub const FORMATION_VELOCITIES: [(f32, f32); 2] = [(0.6, 3.0), (0.08, 0.1)];

/// By how much of itself a solid of shards has grown when its middle reaches the floor, backward.
pub const SOLID_SPREAD: f32 = 1.4;

/// The same for a single layer, as a share of its height.
pub const LAYER_SPREAD: f32 = 0.3;

/// How many of its heights the shards of a layer have then moved out of its plane, at most.
pub const LAYER_SCATTER: f32 = 3.0;

/// The spins that are tried for the bounce that throws a shard out of the view.
pub const EXIT_SAMPLES: u32 = 32;

/// The first of those, in rad/s.
pub const EXIT_SPIN: f32 = 10.0;

/// The share of that by which each next one is faster.
pub const EXIT_SPIN_GROWTH: f32 = 0.3;

/// The least restitution of that bounce.
pub const MIN_EXIT_RESTITUTION: f32 = 0.1;

/// The most energy after it, as a multiple of what lifts a piece out of the view.
pub const MAX_EXIT_ENERGY: f32 = 6.0;

/// Impacts for each piece after which the pieces count as jammed. A building takes about 50.
pub const MAX_IMPACTS_PER_PIECE: usize = 1000;

/// The speed in m/s at which the stepper gives up. It would leave a view of 2,000 thicknesses.
pub const RUNAWAY_SPEED: f32 = 100.0;

/// The energy of a shard that has run away, as a multiple of what lifts it out of the view.
pub const SHARD_RUNAWAY_ENERGY: f32 = 200.0;

/// The approach speed in m/s from which an impact among neighbouring pieces is elastic.
pub const ELASTIC_SPEED: f32 = 6.0;

/// The restitution of slower impacts there. With a lower one, energy grows too fast going backward.
pub const GENTLE_RESTITUTION: f32 = 0.82;

/// The most neighbours of a piece that the floor may throw out of the view. More would be in its
/// way.
pub const MAX_EXIT_NEIGHBOURS: usize = 3;

/// The range of the floor's least restitution under a column. A wide one spreads the arrivals out.
pub const COLUMN_RESTITUTIONS: (f32, f32) = (0.3, 0.6);

/// A piece's energy, over the escape energy, above which an impulse's cost rises steeply.
pub const MAX_ENERGY_RATIO: f32 = 1.3;

/// The cost of each J/kg of a piece's energy, where a spin of [`REFERENCE_SPIN`] costs 1.
pub const ENERGY_COST: f32 = 0.02;

/// The highest cost of staying in view, which grows with time. More makes the last pieces leave too
/// violently.
pub const MAX_STAY_COST: f32 = 60.0;

/// The spin in rad/s that costs 1.
pub const REFERENCE_SPIN: f32 = 20.0;

// The planner.

/// The time that one swept box of a moving piece covers, as a fraction of the fall through the
/// view.
pub const TIME_SLICE: f64 = 0.09;

/// The shortest step of conservative advancement, in seconds. It can miss a graze of a few
/// millimetres.
pub const MIN_ADVANCE: f64 = 5e-4;

/// The y of a unit normal above which a contact is horizontal.
pub const LEVEL_NORMAL_Y: f32 = 0.9995;

/// The y of a unit normal above which a contact bears weight.
pub const BEARING_NORMAL_Y: f32 = 0.1;

/// The speed in m/s at which a bounce may rock the pieces under it. It would lift them by 1 mm.
pub const MAX_ROCKING_SPEED: f32 = 0.15;

/// The random bounces that are tried from one support.
pub const BOUNCE_SAMPLES: u32 = 12;

/// The flights that one search may test for collisions.
pub const FLIGHT_BUDGET: u32 = 8;

/// The most pieces at which each search gets the whole flight budget.
pub const FULL_SEARCH_PIECES: usize = 1000;

/// The most horizontal speed in m/s that one bounce adds. More looks like an explosion.
pub const DRIFT_SPEED: f32 = 2.0;

/// The most speed in m/s that tumbling gives a piece's corners.
pub const TIP_SPEED: f32 = 2.6;

/// The most spin in rad/s after a bounce. Only spheres come near it.
pub const MAX_BOUNCE_SPIN: f32 = 18.0;

/// The range of a leaving piece's speed, over its escape speed. With less, pieces seem to be
/// released at the picture's edge.
pub const EXIT_SPEED: (f32, f32) = (1.06, 1.25);

/// The least speed in m/s of a piece that leaves, even if it is out of sight already.
pub const MIN_EXIT_SPEED: f32 = 2.0;

/// The restitution below which a bounce counts as adjusted.
pub const MIN_RESTITUTION: f32 = 0.2;

/// The highest restitution that the planner uses.
pub const MAX_RESTITUTION: f32 = 0.9;

/// The gap in metres across which a piece still rests on another.
pub const SUPPORT_GAP: f32 = OVERLAP * THICKNESS;

/// Lattice points per metre for the vertices of support polygons. On it, the hull's tests are
/// exact.
pub const SUPPORT_LATTICE: f32 = 8192.0;

/// The fraction of the drift toward a neighbour that is kept. It fits in the gap between them.
pub const BLOCKED_DRIFT: f32 = 0.05;

/// The fraction of the spin between two neighbours that is kept, for the same reason.
pub const BLOCKED_SPIN: f32 = 0.35;

// Landing at rest.

/// The speed in m/s of a last landing. The forward world too stops bouncing at about 1.
pub const LIFTOFF_SPEED: (f32, f32) = (0.7, 1.1);

/// The range of restitution of the hops before the last landing.
pub const HOP_RESTITUTIONS: (f32, f32) = (0.25, RESTITUTION);

/// Seconds for which a piece has lain still before the next one hits it.
pub const REST_TIME: f64 = 0.01;

/// Seconds between the landing of a piece and that of the one above it: the time of a last hop.
pub const COURSE_INTERVAL: f64 = 0.2;

/// Seconds between the first and the last landing of 500 pieces, unless a time is asked for.
pub const DEFAULT_LANDING_SPAN: f64 = 4.0;

/// Seconds from a piece's entry to its landing, about.
pub const FLIGHT_TIME: f64 = 1.8;

/// The fraction of the landing span by which bounces on a piece may delay its lift-off.
pub const MAX_LIFTOFF_DELAY: f64 = 0.1;

/// The weight of randomness in the order within a course, against the distance from the centre.
pub const ORDER_JITTER: f32 = 1.5;

/// The searches for a path with drift and spin, before a piece may drop in vertically.
pub const BOUNCING_ATTEMPTS: u32 = 4;

/// Seconds by which each failed search delays the lift-off.
pub const RETRY_DELAY: f64 = 0.02;

/// The stages of construction that are simulated where support polygons do not prove stability.
pub const STAGES: usize = 12;

/// The frames for which each stage is simulated.
pub const STAGE_FRAMES: u32 = 60;

// Corridors.

/// The width of a corridor on the floor, over the depth of the formation.
pub const CORRIDOR_WIDTH: f32 = 1.15;

/// The highest speed in z, over the escape speed. More blurs the formation.
pub const MAX_CORRIDOR_SPEED: f32 = 0.5;

/// The fraction of the pieces that bounce twice. A mix spreads the arrivals out.
pub const CORRIDOR_HOP_FRACTION: f32 = 0.6;

/// The restitution of those hops. They must reach the formation, so they are bouncier than most.
pub const CORRIDOR_RESTITUTIONS: (f32, f32) = (0.7, MAX_RESTITUTION);

/// The least time scale at which a standing target's sag is too small to see with one step a frame.
/// Below it, the forward world takes more steps.
pub const SINGLE_STEP_TIME_SCALE: f64 = 0.5;

/// The most spin in rad/s that a piece is given when the floor goes.
pub const DROP_SPIN: f32 = 6.0;

/// How long pieces may then take to fall out of the picture, as a multiple of the time in which the
/// target falls by its own size. Any longer, and they are thrown outward.
pub const DROP_PATIENCE: f32 = 3.0;

/// The furthest that they are thrown in that time, in sizes of the target.
pub const MAX_DROP_THROW: u32 = 100;

// The pile. A cell is the side of an average piece, and pairs of values are for a slot and a tray.

/// Seconds between the frames of a pour.
pub const PILE_DT: f32 = 1.0 / 60.0;

/// Low friction, so that pieces pack closely, and no restitution, so that they stay in the bin.
pub const PILE_SURFACE: Surface = Surface::new(0.2, 0.0);

/// The side of a cell in metres. Smaller pieces spin so fast that they strobe.
pub const PILE_CELL_SIZE: f32 = 0.4;

/// The highest drop in metres, which ends at about 24 m/s.
pub const MAX_DROP_HEIGHT: f32 = 24.0;

/// The scales that are tried in turn when time is short. A smaller scene settles sooner.
pub const PILE_SCALES: [f32; 3] = [1.0, 0.6, 0.35];

/// Seconds of pouring at a natural pace.
pub const POUR_DURATION: f32 = 3.0;

/// The longest that a pour is drawn out to fill `land_at`, in seconds. The heap never sleeps under
/// a pour, so its cost grows with its length.
pub const MAX_POUR_DURATION: f32 = 12.0;

/// About the seconds in which a pile of 1 m pieces settles after the last one lands.
pub const PILE_SETTLING_TIME: f32 = 1.6;

/// The pours that are tried at one scale, each shorter than the last.
pub const POUR_ATTEMPTS: usize = 3;

/// The durations of the last pours to be tried, over the shortest. A late slide may spoil any one.
pub const FALLBACK_POUR_DURATIONS: [f32; 3] = [1.2, 1.1, 1.0];

/// Pieces for each square cell of the picture. A tray needs more than one layer, because pieces
/// land on each other and leave gaps.
pub const PIECES_PER_CELL: [f32; 2] = [0.85, 1.25];

/// The depth of an upright bin, in cells. Pieces cannot turn over in it, so all show a face.
pub const SLOT_DEPTH: f32 = 1.12;

/// The height of the walls above the pile, in cells. It keeps bouncing pieces in.
pub const BIN_FREEBOARD: f32 = 3.0;

/// The thickness of the bin's walls, in cells.
pub const WALL_THICKNESS: f32 = 0.6;

/// The fraction by which the sides of pieces vary. Equal pieces would pack as a lattice.
pub const SIZE_VARIATION: f32 = 0.12;

/// The cells that a piece needs to rotate in: about z, and about any axis.
pub const TURNING_DIAMETERS: [f32; 2] = [1.66, 2.04];

/// The lowest and the highest speed of release, in m/s for cells of 1 m.
pub const RELEASE_SPEEDS: [f32; 2] = [2.0, 16.0];

/// The highest angular speed of release about each axis, in rad/s for cells of 1 m.
pub const MAX_RELEASE_SPIN: f32 = 3.0;

/// The periods, in rounds, with which the streams sway along x and z, so that none builds a tower.
pub const SWAY_PERIODS: [f32; 2] = [7.3, 5.1];

/// A piece has settled when it is this near to its final pose, in cells or radians.
pub const SETTLED_TOLERANCE: f32 = 0.008;

/// The pile's height in cells, over the cell size in metres, at which the lowest pieces overlap by
/// a seventh. A higher pile takes more steps a frame, which stiffens its contacts.
pub const MAX_PILE_LOAD: f32 = 130.0;

/// Seconds after the last release in which the pile must fall asleep.
pub const PILE_TIMEOUT: f32 = 30.0;
