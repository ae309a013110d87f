//! The constants of the clock.

use kuzure_core::frames::{Dolly, Surface};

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

/// Seconds from its time within which a tossed bar is lit up.
pub const HIGHLIGHT_SECONDS: f32 = 0.42;

// The clock on a floor.

/// The side of a digit's cell in metres. It sets the pace: smaller digits are readable for less
/// long, and the blocks of larger ones do not all get down to the floor in time.
pub const CELL: f32 = 0.8;

/// The size of the seconds, as a share of that of the hours and minutes.
pub const SECONDS_SCALE: f32 = 0.7;

/// The gap between the blocks of a digit, in cells.
pub const BLOCK_GAP: f32 = 0.06;

/// The depth of a block, in cells. The sides of deeper ones would close the holes of the digits.
pub const BLOCK_DEPTH: f32 = 0.6;

/// The mass of every block, in kilograms. A lighter one would be knocked out of the picture.
pub const BLOCK_MASS: f32 = 500.0;

/// The surface of the blocks, the floor and the walls. Reversed, greater losses would diverge.
pub const BLOCK_SURFACE: Surface = Surface::new(0.1, 0.9);

/// The most that a formed block drifts sideways, in m/s, and turns, in rad/s.
pub const FORMED_DRIFT: [f32; 2] = [0.6, 0.6];

/// How fast the formed digits lean over, in rad/s. Without it, an 8 would simply stand.
pub const FORMED_LEAN: f32 = 0.6;

/// The share of its width by which the formed face narrows in a second, so that its blocks have
/// come from all over the floor.
pub const FORMED_SQUEEZE: f32 = 0.15;

/// How far above the floor every tenth second forms, in metres. A minute forms twice as high.
pub const FORMED_LIFT: f32 = 1.6 * CELL;

/// The chance in each step that a resting contact had just landed.
pub const LIFT_OFF: f32 = 0.01;

/// The mean energy of the blocks, as a height in metres, above which their past has no losses to
/// reverse. Without it, the highest block of a typical second comes from four digits up.
pub const ENERGY_BUDGET: f32 = 3.6 * CELL;

/// Frames for which a layer is seen before its time.
pub const PAST_FRAMES: usize = 150;

/// Frames for which it is seen after its time.
pub const FUTURE_FRAMES: usize = 96;

/// The backward steps of the next layer that each call for the bars takes in advance. A layer takes
/// 300 on average.
pub const STEPS_IN_ADVANCE: usize = 24;

/// The least share of the blocks that touch the floor or a wall on their way.
pub const MIN_TOUCHING: f32 = 0.6;

/// Half of the distance between the walls, their height, and half of their depth, in metres.
pub const STAGE: [f32; 3] = [15.5 * CELL, 9.0 * CELL, 1.0 * CELL];

/// The thickness of the floor and the walls, in metres.
pub const WALL_THICKNESS: f32 = 0.5 * CELL;

/// The colour of the floor and the walls.
pub const WALL_COLOR: [u8; 3] = [92, 98, 116];

/// The colour of the fog, and so of the background.
pub const FOG_COLOR: [u8; 3] = [13, 15, 21];

/// The colours of the seconds in turn.
pub const BLOCK_COLORS: [[u8; 3]; 6] = [
    [255, 122, 89],
    [84, 170, 255],
    [255, 196, 61],
    [186, 140, 255],
    [58, 222, 164],
    [255, 116, 184],
];

/// Metres from one second to the next.
const FLOOR_PITCH: f32 = 10.0 * CELL;

/// The camera's travel. A layer appears and vanishes where the fog hides it.
pub const DOLLY: Dolly = Dolly {
    speed: FLOOR_PITCH,
    reach: [
        -FLOOR_PITCH * PAST_FRAMES as f32 / CLOCK_FPS as f32,
        FLOOR_PITCH * FUTURE_FRAMES as f32 / CLOCK_FPS as f32,
    ],
};

/// The camera's azimuth and elevation, and its narrower field of view, in radians.
pub const FLOOR_CAMERA: [f32; 3] = [-0.16, 0.42, 0.36];

/// In a flat picture, the brightness of an upright side of a block, and what facing up adds to it.
pub const SIDE_LIGHT: [f32; 2] = [0.5, 0.2];
