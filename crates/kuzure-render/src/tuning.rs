//! The renderer's tuning constants. Changing one changes the bytes of pictures, except where it
//! only bounds time or memory.

use kuzure_core::math::Vec3;

// Lights and materials, which every output shares. viewer/shaders.js repeats them.

/// The colour of the sky and of the lit ground, in sRGB. One flat colour cannot band in a GIF.
pub const BACKDROP: [u8; 3] = [214, 219, 227];
/// Sunlight on a face that points at the sun, in linear RGB. It is warm, so that shadows look cool.
pub const SUN_COLOR: Vec3 = Vec3::new(0.74, 0.68, 0.57);
/// Ambient light on a face that points up, in linear RGB.
pub const SKY_COLOR: Vec3 = Vec3::new(0.49, 0.53, 0.62);
/// Ambient light on a face that points down, in linear RGB.
pub const BOUNCE_COLOR: Vec3 = Vec3::new(0.46, 0.45, 0.44);
/// Radians from the horizon up to the sun.
pub const SUN_ELEVATION: f32 = 0.84;
/// The sun's azimuth minus the camera's, in radians. From behind and to the left, the three visible
/// faces of an upright box get three tones.
pub const SUN_AZIMUTH_OFFSET: f32 = -0.95;
/// The sun's angular radius in radians, which sets how fast a penumbra widens with distance.
pub const SUN_RADIUS: f32 = 0.05;
/// The width of a box's bevel, as a fraction of its smallest half extent.
pub const BEVEL: f32 = 0.09;
/// The factor on the colour of a sphere's darker octants, which show its spin.
pub const CHECKER_TINT: f32 = 0.55;

// Frame batches.

/// The most pixels in a batch of frames, which bounds memory on machines with many cores.
pub const MAX_BATCH_PIXELS: usize = 32 << 20;
/// Frames in a batch for each thread. More cut idle time at the end of a batch, but delay
/// cancellation.
pub const FRAMES_PER_THREAD: usize = 4;
/// Frames that are rendered early, to choose a GIF's palette from.
pub const PALETTE_FRAMES: usize = 8;

// Which static bodies are drawn translucent.

/// A static drawable becomes translucent if it hides more than this fraction of the action from the
/// camera.
pub const MAX_OCCLUDED: f32 = 0.25;
/// The same fraction for the other viewpoints around the action.
pub const MAX_OCCLUDED_IN_ORBIT: f32 = 0.6;
/// How many of the largest drawables are tested, and against how many points of the action. This
/// bounds the cost.
pub const OCCLUDER_SAMPLES: usize = 256;
/// Viewpoints around the action, so that all the walls of a bin match and the player can orbit it.
pub const ORBIT_VIEWPOINTS: usize = 8;

// Finding the action.

/// How many evenly spaced frames of the recording are examined.
pub const SAMPLED_FRAMES: usize = 25;
/// With fewer bodies than this each one matters, so outliers are followed farther.
pub const SMALL_SCENE: usize = 20;
/// About the most bodies of one frame that the camera is fitted to.
pub const MAX_FRAMED_BODIES: usize = 500;
/// The fraction of the bodies on each side that are left out of their trimmed bounds.
pub const OUTLIER_FRACTION: f32 = 0.04;
/// How far a small subject is followed, in typical body sizes. Farther out, bodies are too small to
/// see.
pub const FOLLOW_DISTANCE: f32 = 30.0;
/// How far rubble is followed from a building, in building heights.
pub const RUBBLE_DISTANCE: f32 = 0.9;

// Fitting the camera.

/// The field of view across the picture's shorter side, in radians. A narrow one keeps towers
/// upright.
pub const FOV: f32 = 0.4;
/// The same for planar worlds, where perspective only distracts.
pub const PLANAR_FOV: f32 = 0.2;
/// The fraction of the picture's width or height that the action takes.
pub const FRAME_FILL: f32 = 0.9;
/// The fraction of the bodies that may be cropped at each side, so that debris does not dwarf the
/// subject.
pub const CROPPED_FRACTION: f32 = 0.06;
/// Up to this many bodies, none is cropped.
pub const UNCROPPED_BODIES: usize = 60;

// Quantising the player's keyframes.

/// The fewest quantisation steps in a typical body's size, and in half of the picture's height.
pub const POSITION_STEPS: [f32; 2] = [128.0, 2048.0];
/// The fewest and most quantisation steps in a quaternion component from 0 to 1. Larger bodies get
/// more.
pub const ROTATION_STEPS: [f64; 2] = [256.0, 32768.0];

// GIF encoding. Colour errors are in the units of `palette::distance`.

/// A pixel keeps its palette index unless another is better by this much. Without it, colours
/// halfway between two entries would flicker.
pub const GIF_HYSTERESIS: u32 = 60;
/// The most extra error allowed beside a sharp edge, where the eye misses it. Rubble that only
/// trembles then costs few bytes.
pub const GIF_EDGE_TOLERANCE: u32 = 1200;

// GIF palettes.

/// Palette entries reserved for the shades of the ground, where banding would show most.
pub const GROUND_SHADES: usize = 40;
/// Entries closer than this look alike, and having both only makes the file larger.
pub const MIN_PALETTE_DISTANCE: u32 = 100;
/// About how many pixels the palette is chosen from.
pub const PALETTE_SAMPLE_PIXELS: usize = 1 << 21;

// glTF meshes.

/// Segments along each edge of an octant of a sphere, capsule or cylinder. With 8, a sphere has 97%
/// of its volume or more.
pub const OCTANT_SEGMENTS: u32 = 8;

// glTF materials.

/// The opacity of translucent bodies in glTF, which has no rim to outline them.
pub const GLTF_TRANSLUCENT_OPACITY: f32 = 0.15;

// Shading.

/// The alpha, of 255, of the darkest shadow on a transparent picture. It is under half, so that a
/// GIF drops all shadows alike.
pub const MAX_SHADOW_ALPHA: f32 = 125.0;

// The ground.

/// The fraction of light that a grid line takes away.
pub const GRID_LINE_DARKNESS: f32 = 0.11;

// Edges of boxes.

/// The fraction by which the very edge of a box is darker than its face, which keeps flush bricks
/// apart.
pub const EDGE_DARKNESS: f32 = 0.55;

// Ambient occlusion.

/// Screen directions in which one pixel searches for its horizon. A 3×3 block has nine times as
/// many.
pub const AO_DIRECTIONS: usize = 5;
/// Taps in each direction, each about half as far as the last.
pub const AO_STEPS: usize = 4;
/// The sine of the elevation under which a neighbour does not occlude, so that flush faces stay
/// clean.
pub const AO_ANGLE_BIAS: f32 = 0.08;

// Rasterising.

/// A row of more pixels than this is first clipped to the span that the box can cover. For shorter
/// rows that costs more than it saves.
pub const MIN_CLIPPED_ROW: usize = 48;

// Shadows.

/// The distance of the sun, in picture widths, at which its rays are nearly parallel.
pub const SUN_DISTANCE: f32 = 25.0;
/// The most shadow-map texels across the width of the picture.
pub const MAX_SHADOW_RESOLUTION: f32 = 1440.0;
/// The most texels from the camera's target to a side of the shadow map, without its margin. It
/// keeps texel indices exact in `f32`.
pub const SHADOW_MAP_RANGE: f32 = 1380.0;
/// The radius of the widest penumbra, in picture widths.
pub const MAX_PENUMBRA: f32 = 0.012;
/// The radius of the narrowest penumbra, in texels, which hides their edges.
pub const MIN_PENUMBRA: f32 = 0.9;
/// Taps for one pixel in the blocker search, and again in the filter.
pub const SHADOW_TAPS: usize = 8;
/// The side of a tile that is skipped as a whole when nothing shadows it, in 2×2 blocks of texels.
pub const SHADOW_TILE: usize = 4;

// Overlays.

/// The most arrows of one kind in a frame. More would hide the bodies.
pub const MAX_ARROWS: usize = 400;
/// The shortest and the longest arrow, in typical body sizes.
pub const ARROW_LENGTHS: [f32; 2] = [0.1, 5.0];
/// The ratio between successive arrow lengths. A smaller one respawns more actors.
pub const ARROW_LENGTH_RATIO: f32 = 1.08;
/// The same for ropes, whose ends must stay near their anchors.
pub const ROPE_LENGTH_RATIO: f32 = 1.02;

// Voxel films.

/// The edge of a tile of a standing building, in cells. A change to one cell redraws its whole tile.
pub const VOXEL_TILE: i32 = 8;

/// For buildings of up to so many voxels, the edge of a drawn brick in cells, which bounds the
/// number of boxes. Larger buildings have bricks as large as a tile.
pub const BRICK_SIZES: [(usize, i32); 3] = [(8_000, 1), (40_000, 2), (250_000, 4)];

/// The edge of an attached block, such as a torch, in cells.
pub const ATTACHMENT_SIZE: f32 = 0.4;

/// A fragment of more voxels than this is drawn without its hidden bricks.
pub const MAX_SOLID_FRAGMENT: usize = 200;

/// The pictures that a blurred frame is the mean of.
pub const SHUTTER_SAMPLES: u32 = 12;

/// The cosines of the angles to the camera from which a printed face starts to take its exact
/// colour, and from which it has it: 50° and 22°.
pub const PRINT_FACING: [f32; 2] = [0.643, 0.927];

/// How much darker a printed face that looks at the camera is in full shadow.
pub const PRINT_SHADOW: f32 = 0.4;

/// How many times finer the player's poses are where there are skins, whose seams would show.
pub const SKIN_PRECISION: f64 = 16.0;
