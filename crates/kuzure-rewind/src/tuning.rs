//! Every tuning constant, with its reason. Units are those of the model unless they say "on screen".

use kuzure_core::frames::Surface;

// The material and the stage.

/// In m/s², as in the forward world.
pub const GRAVITY: f32 = 9.8;

/// The friction of pieces and floor, like rubber. A cone this wide can aim most impulses near the
/// centre of mass, which is what keeps spin low.
pub const FRICTION: f32 = 1.0;

/// The restitution of pieces and floor.
pub const RESTITUTION: f32 = 0.5;

/// Both together.
pub const SURFACE: Surface = Surface::new(FRICTION, RESTITUTION);

/// The median piece's thickness in the model, in metres.
pub const THICKNESS: f32 = 0.25;

/// The default gap between neighbours, in thicknesses. Less makes them rattle; more shows.
pub const CLEARANCE: f32 = 0.04;

// Limits on the input.

/// The widest such gap.
pub const MAX_CLEARANCE: f32 = 0.5;

/// The most pieces. Their past takes about a minute and a gigabyte.
pub const MAX_PIECES: usize = 100_000;

/// The longest `land_at` and `hold`, in seconds on screen.
pub const MAX_SECONDS: f32 = 600.0;

/// The longest piece, in median thicknesses. A longer one's tip would skip over others in a step.
pub const MAX_LENGTH: f32 = 400.0;

/// The farthest piece or top of the view, in median thicknesses. Beyond it, `f32` blurs the gaps.
pub const MAX_EXTENT: f32 = 4000.0;

/// Overlap in the target that counts as rounding, in thicknesses.
pub const OVERLAP: f32 = 0.02;

// Playing.

/// Seconds between frames on screen.
pub const FRAME: f64 = 1.0 / 60.0;

/// The most radians that any piece turns in a frame, and the most parts that a frame is split into
/// to keep to that.
pub const TURN_A_FRAME: f64 = 0.8;
pub const MOST_SPLITS: usize = 4;

/// The highest speed on screen, in m/s. Faster pieces strobe.
pub const MAX_SPEED: f32 = 29.0;

/// The highest peak spin of the median piece on screen, in rad/s, for the same reason.
pub const MAX_SPIN: f32 = 28.0;

/// The most that time is stretched to fill `land_at`. Slower motion no longer looks like falling,
/// so the picture stays empty for a while instead.
pub const SLOWEST: f64 = 3.0;

/// Seconds for which a piece is out of sight before its path ends. It must outlast a frame, and so
/// it sets the smallest scale: pieces 2 cm thick.
pub const GRACE: f32 = 0.065;

// Contacts and flight.

/// The gap in metres that counts as touching.
pub const SKIN: f32 = 0.001;

/// Approach speed in m/s that counts as rounding.
pub const LEAST_APPROACH: f32 = 0.005;

/// The least share of an impulse's effect that must part the bodies. Below it, it is near singular.
pub const LEAST_GRIP: f32 = 0.2;

/// The spin in rad/s for each m/s of an impulse that is mere rounding: a lever of 0.2 mm.
pub const SQUARE: f32 = 0.02;

/// Radians between the keys of a very uneven piece. Its energy then drifts by under 1% a second.
pub const TURN_A_KEY: f32 = 0.2;

// The sweep.

/// Its step in seconds. At 15 m/s a piece moves a quarter of its thickness.
pub const STEP: f32 = 1.0 / 240.0;

/// Steps for which one list of near pairs holds.
pub const WINDOW: u32 = 8;

/// Metres around a piece's course in that list, so that a light kick needs no new search.
pub const ROOM: f32 = 0.02;

/// Impulses for one pair in a step, at most. Each is admissible alone, so stopping early is safe.
pub const KICKS_A_STEP: u32 = 8;

/// The sweeps that are tried before a target is refused. About one in a hundred fails by chance.
pub const SWEEP_ATTEMPTS: u64 = 3;

/// Seconds after which a piece that is still in view counts as trapped.
pub const LONGEST_SWEEP: f64 = 120.0;

/// Speed in m/s and spin in rad/s of the pieces as they meet, at most: without and with a floor.
/// With none, this is all that scatters them.
pub const DRIFT: [(f32, f32); 2] = [(0.6, 3.0), (0.08, 0.1)];

/// Impacts for each piece after which the pieces count as jammed. A building takes about 50.
pub const MOST_IMPACTS: usize = 1000;

/// The speed in m/s at which the sweep gives up. It would leave a view of 2,000 thicknesses.
pub const RUNAWAY: f32 = 100.0;

/// The speed in m/s from which an impact in a crowd loses nothing, and the restitution of slow
/// ones. With a lower one, a crowd gains energy too fast to govern.
pub const JOSTLE: f32 = 6.0;
pub const CROWD_RESTITUTION: f32 = 0.82;

/// The most partners of a piece that the floor may throw out of the view. More would be in its way.
pub const CROWD: usize = 3;

/// The range of the floor's least restitution under a column. A wide one spreads the arrivals out.
pub const COLUMN_RESTITUTIONS: (f32, f32) = (0.3, 0.6);

/// The energy, over that which leaves the view, above which it counts heavily against an impulse.
pub const HOTTEST: f32 = 1.3;

/// The cost of each J/kg below that, where a spin of [`CALM_SPIN`] costs 1.
pub const THRIFT: f32 = 0.02;

/// The highest cost of staying in view, which grows with time. More lets stragglers leave wildly.
pub const MOST_URGENCY: f32 = 60.0;

/// The spin in rad/s that costs 1.
pub const CALM_SPIN: f32 = 20.0;

// The planner.

/// The time for which a moving piece has one box, as a share of the fall through the view.
pub const SLICE: f64 = 0.09;

/// The shortest step in seconds along two paths. It can miss a graze of a few millimetres.
pub const GLANCE: f64 = 5e-4;

/// The upward part of a normal above which a contact is level, and above which it bears weight.
pub const LEVEL: f32 = 0.9995;
pub const LEAST_LEAN: f32 = 0.1;

/// The speed in m/s at which a bounce may rock the pieces under it. It would lift them by 1 mm.
pub const NUDGE: f32 = 0.15;

/// Bounces that are drawn from one seat, and flights that one search may follow.
pub const DRAWS: u32 = 12;
pub const FLIGHTS: u32 = 8;

/// The most pieces that get all of those flights.
pub const FULL_SEARCH: usize = 1000;

/// The most level speed in m/s that one bounce adds. More looks like an explosion.
pub const DRIFT_SPEED: f32 = 2.0;

/// The most speed in m/s that tumbling gives a piece's corners.
pub const TIP_SPEED: f32 = 2.6;

/// The most spin in rad/s after a bounce. Only balls come near it.
pub const MOST_SPIN: f32 = 18.0;

/// The speed of a piece that leaves, over the least that would do. With less, pieces seem to be
/// let go at the picture's edge.
pub const EXIT_SPEED: (f32, f32) = (1.06, 1.25);

/// The least speed in m/s of a piece that leaves, even if it is out of sight already.
pub const LEAST_THROW: f32 = 2.0;

/// The restitution below which a bounce counts as bent, and the highest that the planner uses.
pub const DEADEST: f32 = 0.2;
pub const BOUNCIEST: f32 = 0.9;

// Landing at rest.

/// The speed in m/s of a last landing. The forward world too stops bouncing at about 1.
pub const LIFT_SPEED: (f32, f32) = (0.7, 1.1);

/// The restitution of the hops before it.
pub const HOP_RESTITUTIONS: (f32, f32) = (0.25, RESTITUTION);

/// Seconds for which a piece has lain still before the next one hits it.
pub const SETTLING: f64 = 0.01;

/// Seconds that a course needs before the next: the last hop of its pieces.
pub const COURSE: f64 = 0.2;

/// Seconds between the first and the last landing of 500 pieces, unless a time is asked for.
pub const USUAL_SPAN: f64 = 4.0;

/// Seconds from a piece's entry to its landing, about.
pub const LAST_FLIGHTS: f64 = 1.8;

/// The share of that span by which bounces on a piece may put off its turn.
pub const PATIENCE: f64 = 0.1;

/// How much chance counts in the order within a course, against the distance from the middle.
pub const RAGGEDNESS: f32 = 1.5;

/// Searches for a lively route, and the seconds between them, before a piece may drop straight in.
pub const LIVELY_TRIES: u32 = 4;
pub const DELAY: f64 = 0.02;

/// The stages of a doubtful target that are simulated, and the frames of each.
pub const STAGES: usize = 12;
pub const STAGE_FRAMES: u32 = 60;

// Lanes.

/// The width of a lane on the floor, over the depth of the formation.
pub const LANE_WIDTH: f32 = 1.15;

/// The fastest lane, over the speed that leaves the view. A wider fan blurs the shape.
pub const WIDEST_FAN: f32 = 0.5;

/// The share of the pieces that bounce twice. A mix spreads the arrivals out.
pub const LANE_HOPS: f32 = 0.6;

/// The restitution of those hops. They must reach the formation, so they are bouncier than most.
pub const LANE_RESTITUTIONS: (f32, f32) = (0.7, BOUNCIEST);

/// The least stretch, that of pieces 0.25 m thick, at which a standing target's sag is too small to
/// see with one step a frame.
pub const FIRM_STRETCH: f64 = 0.5;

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

// The clock.

/// Frames in a second of a layer.
pub const CLOCK_FPS: usize = 60;

/// A layer begins this many seconds before it shows its time, and is gone as many after.
pub const CLOCK_LEAD: u32 = 3;

/// The colours of the layers in turn. There is one for each that can be present at once.
pub const LAYER_COLORS: [[u8; 3]; 2 * CLOCK_LEAD as usize] =
    [[240, 84, 60], [36, 124, 232], [244, 150, 20], [132, 84, 226], [16, 168, 122], [226, 60, 150]];

/// The thickness of a bar in metres. It sets the scale, and so the pace.
pub const BAR_THICKNESS: f32 = 0.3;

/// Metres from one layer's plane to the next, so that layers do not intersect.
pub const LAYER_PITCH: f32 = 1.1 * BAR_THICKNESS;

/// The largest fraction of the picture's width, and of its height, that the face takes.
pub const FACE_FILL: [f32; 2] = [0.88, 0.5];

/// The fraction of the picture's height that is below the middle of the face.
pub const FACE_HEIGHT: f32 = 0.58;

/// The aspect ratios of pictures that bars can cross within [`CLOCK_LEAD`].
pub const CLOCK_ASPECTS: std::ops::RangeInclusive<f32> = 0.4..=40.0;

/// The seeds that are tried for one layer. Nearly always the first gives a short enough motion.
pub const LAYER_ATTEMPTS: u64 = 16;

/// The camera's distance, in widths of the face. From there the sides of the bars just show.
pub const CLOCK_CAMERA_DISTANCE: f32 = 3.0;
