//! Every tuning constant, with its unit and reason.

#![cfg_attr(not(feature = "unfall"), allow(dead_code))]

use crate::piece::Color;

// Merging voxels into bricks.

/// The largest brick of each attempt, as length, height and width in cells, from fine to coarse.
/// Height grows early, because a stack sags with the square of its number of courses.
pub const BRICK_SIZES: [[i32; 3]; 12] = [
    [2, 1, 1],
    [3, 1, 1],
    [2, 1, 2],
    [3, 1, 2],
    [3, 2, 2],
    [4, 2, 2],
    [4, 2, 3],
    [6, 2, 3],
    [6, 3, 4],
    [8, 4, 4],
    [10, 4, 6],
    [12, 6, 8],
];

/// The largest brick volume that is tried, over the mean. Above it, sizes are too uneven.
pub const MAX_VOLUME_RATIO: usize = 24;

/// A larger brick size is taken only if it leaves at most this fraction of the colour error.
pub const COARSER_ERROR_RATIO: f64 = 0.7;

/// The weight of an exposed face in a colour error. A buried voxel weighs 1: it shows only in
/// rubble.
pub const FACE_WEIGHT: u32 = 100;

/// The fraction of its score that a brick loses for each end that lies over a joint. Above 0.5, a
/// half brick that staggers the joint beats a whole one that does not.
pub const JOINT_PENALTY: f64 = 0.6;

/// The factor on the score of a brick that lies along its course. Courses alternate between x and
/// z, which ties a thick wall together.
pub const DIRECTION_BONUS: f64 = 1.1;

/// The greatest length of an ordinary brick, over its thickness. Longer ones look like planks.
pub const MAX_LENGTH_RATIO: i32 = 6;

/// The greatest height of an ordinary brick, over its thickness. Taller ones topple easily.
pub const MAX_HEIGHT_RATIO: i32 = 3;

/// The longest unsupported run of a lintel or a corbel, in cells. It bounds the search.
pub const MAX_OVERHANG: i32 = 16;

/// The farthest that a slab projects over the corner of a wall, in cells.
pub const MAX_CORNER_OVERHANG: i32 = 3;

/// The cost of a brick's size, in colour error per cell of volume and squared cell of diagonal. It
/// is small, so that size decides a split only where colour does not.
pub const SIZE_COST: f64 = 20.0;

// Making bricks stand.

/// The fewest bricks in which a larger model can be recognised.
pub const MIN_BRICKS: usize = 16;

/// The gap between bricks, over their mean thickness. It lets them land without scraping.
pub const BRICK_CLEARANCE: f32 = 0.05;

/// The widest such gap, in voxels. It keeps a brick of one voxel from vanishing.
pub const MAX_BRICK_CLEARANCE: f32 = 0.2;

/// How far inside its support polygon a brick's centre must be, over its shorter side. It allows
/// for the impacts of later bricks.
pub const STABILITY_MARGIN: f64 = 0.15;

/// The distance outside a support polygon, in cells, that counts as rounding error.
pub const SUPPORT_TOLERANCE: f64 = 1e-6;

/// The greatest length of a beam of joined bricks, over its height.
pub const MAX_BEAM_RATIO: i32 = 16;

/// The most boxes that are tried as a beam for one brick. It covers all beams of the longest span.
pub const MAX_BEAM_CANDIDATES: usize = 1000;

/// The greatest height of one post of a prop, over its thickness. Taller ones topple easily.
pub const MAX_POST_RATIO: i32 = 5;

/// The colour of props: bare timber.
pub const PROP_COLOR: Color = [196, 178, 150];

// Images.

/// The most pixels in an image. Reading takes about 12 bytes for each.
pub const MAX_PIXELS: u64 = 64_000_000;

/// Pixels along the longer side of a rasterised SVG. No budget of pieces shows more.
pub const SVG_RESOLUTION: f32 = 1024.0;

/// The most pixels along a side of a front view, for the same reason.
pub const ELEVATION_RESOLUTION: usize = 512;

/// The coverage from which a resampled pixel is opaque. Just under 0.5 keeps thin lines.
pub const MIN_COVERAGE: f32 = 0.45;

/// A colour in this fraction of an area's samples is a flat fill. Without one, the area is treated
/// as part of a photo.
pub const FLAT_FILL_FRACTION: f32 = 0.25;

/// The most samples along each side of an area. It bounds the cost for large images.
pub const MAX_SAMPLES: usize = 12;

/// Cells along the longer side, below which an image cannot be recognised.
pub const MIN_IMAGE_DETAIL: usize = 8;

/// The number of cells above which an image gains little.
pub const PREFERRED_IMAGE_CELLS: usize = 2500;

/// The filler behind light artwork.
pub const DARK_FILLER: Color = [36, 48, 78];

/// The filler behind dark artwork.
pub const LIGHT_FILLER: Color = [245, 242, 234];

// Text.

/// The most characters. Each needs about 20 pieces.
pub const MAX_CHARACTERS: usize = 1000;

/// Font sizes in cells per em: the smallest legible, the preferred and the largest.
pub const ALPHABET_SIZES: [usize; 3] = [8, 18, 200];

/// The same for kana, kanji and hangul, which have more strokes.
pub const IDEOGRAPH_SIZES: [usize; 3] = [12, 22, 200];

/// The coverage from which a cell is part of a glyph. Under half keeps thin strokes.
pub const MIN_GLYPH_COVERAGE: f32 = 0.407;

// Tiling artwork.

/// The longest tile, in cells. It buys about three times the pixels.
pub const MAX_TILE_LENGTH: usize = 4;

/// The weighted squared colour distance within which pixels may share a tile. It covers JPEG noise.
pub const SAME_COLOR: u32 = 400;

/// The gap between tiles, in cells. It lets them land without scraping.
pub const TILE_CLEARANCE: f32 = 0.06;

/// The greatest height of a wall, over its thickness. Thinner walls topple.
pub const MAX_WALL_RATIO: usize = 12;

/// The lowest default budget for artwork. Fewer pieces do not look like debris.
pub const MIN_DEFAULT_TILES: usize = 500;

/// The highest, unless the artwork needs more to be legible. It bounds the time to solve.
pub const MAX_DEFAULT_TILES: usize = 1500;

// Staging.

/// The median piece's thickness in metres. Larger pieces seem to fall too slowly, and smaller too
/// fast.
pub const PIECE_THICKNESS: f32 = 0.25;

/// The default budget for a model that lands at rest.
pub const RESTING_MODEL_PIECES: usize = 1200;

/// The default budget for a model that forms in flight, where each piece costs more to solve.
pub const FLYING_MODEL_PIECES: usize = 600;

/// The default height at which artwork forms in flight, over its longest side. A word at this
/// height is legible for over 0.5 s.
pub const ARTWORK_LIFT: f32 = 0.12;

/// The same for a model.
pub const MODEL_LIFT: f32 = 0.1;

/// The depth of a target, over its longest side, up to which it is seen nearly from the front.
pub const MAX_THIN_RATIO: f32 = 0.2;

/// The margin around the target that is certain to be in view, over its longest side.
pub const FRAMING_MARGIN: f32 = 0.02;

/// The most body states in a recording. Each takes 60 bytes.
pub const MAX_RECORDED_STATES: f32 = 1e8;

// Piles.

/// The lowest default number of pieces in a pile. Fewer show too little detail.
pub const MIN_DEFAULT_PILE: usize = 1200;

/// The highest, unless the artwork needs more to be legible. It bounds the time to simulate.
pub const MAX_DEFAULT_PILE: usize = 2000;

/// Randomly packed pieces show as much detail as this fraction of their number would on a grid.
pub const PILE_EFFICIENCY: f32 = 0.8;

/// Cells of filler on each side of artwork with transparent pixels, to keep it off the walls.
pub const PILE_BORDER: f32 = 1.2;

/// The colour of the bin's walls.
pub const BIN_COLOR: Color = [176, 184, 198];

/// The weight of a variable font, unless another is chosen. Bold letters need the fewest pieces.
pub const DEFAULT_WEIGHT: f32 = 700.0;

/// The least coverage of a cell on a line that is thinner than a cell.
pub const MIN_LINE_COVERAGE: f32 = 0.08;

/// The coverage from which a cell lies in a solid shape, so that those beside it are its edge.
pub const SOLID_COVERAGE: f32 = 0.8;

/// The most notes on what could not be read of one SVG.
pub const MAX_SVG_NOTES: usize = 5;

/// The colour distance within which a pixel is the paper, not a line on it: 48 in each channel.
pub const PAPER_DISTANCE: u32 = 7 * 48 * 48;

/// The seconds that a pile may wait for its pour before a note says so.
pub const MAX_UNNOTED_WAIT: f32 = 3.0;

/// The pixels along the longer side of text or an SVG that is printed on shards.
pub const PRINT_RESOLUTION: f32 = 2048.0;

/// The fewest pixels to the em of printed text.
pub const MIN_PRINT_EM: f32 = 96.0;

/// The ems from one line of printed text to the next.
pub const LINE_PITCH: f32 = 1.2;

/// The cells that a target is cut into, unless a budget is given.
pub const DEFAULT_SHARDS: usize = 300;

/// The most shards. The time to cut them grows with the square of their number.
pub const MAX_SHARDS: usize = 20_000;

/// The share of a budget that becomes cells. The rest is for cells that hold several parts.
pub const SEEDED_SHARE: f32 = 0.95;

/// The points that each seed is chosen from. More give rounder and more even shards.
pub const SEED_CANDIDATES: usize = 3;

/// By how much of itself the spacing of seeds swells and shrinks across a target.
pub const SHARD_SIZE_VARIATION: f32 = 0.6;

/// The gap between the hulls of shards, in cell widths. Their skins close it.
pub const SHARD_GAP: f32 = 0.03;

/// The least thickness of a hull, in cell widths.
pub const MIN_SHARD_THICKNESS: f32 = 0.16;

/// The size in cell widths under which a part that was cut off is no shard of its own.
pub const CRUMB_SIZE: f32 = 0.5;

/// The most planes that trim a hull, besides those of its cell and its box.
pub const HULL_CUTS: usize = 6;

/// How far a hull may stand off its skin before it is trimmed, in cell widths.
pub const HULL_SLACK: f32 = 0.04;

/// The thickness of cut artwork, in mean widths of its strokes. Its sides show in perspective, so
/// more would fatten the silhouette.
pub const STROKE_DEPTH: f32 = 0.4;

/// The limits of that thickness, in cell widths.
pub const SHARD_DEPTHS: [f32; 2] = [0.08, 0.45];

/// The height of a course of shards, in cell widths.
pub const COURSE_HEIGHT: f32 = 0.7;

/// The width of a typical shard, in metres.
pub const SHARD_WIDTH: f32 = 0.4;

/// How far above the floor artwork of shards forms, as a share of its longer side.
pub const SHARD_LIFT: f32 = 0.15;

/// The seconds after which shards land, unless a time is given.
pub const SHARD_LANDING: f32 = 3.0;

/// The share of the take over which shards come to rest, unless one is given.
pub const SHARD_STAGGER: f32 = 0.0;

/// What the mean colour of a mesh is mixed with, for its cut faces.
pub const PLASTER_COLOR: [u8; 3] = [226, 216, 200];

/// The colour of the parts of a mesh that have none.
pub const UNPAINTED_COLOR: [u8; 3] = [201, 200, 199];

/// The cosine of the angle between facets above which a mesh with no normals has a crease: 40°.
pub const CREASE_COSINE: f32 = 0.766;

/// The most triangles of a mesh.
pub const MAX_MESH_FACETS: usize = 2_000_000;

/// The facets that may be summed to find a mesh's inside: at first, and for each shard that has been
/// cut. It grows with the cube of the faces that cross each other. 40 million take a second.
pub const TANGLE_WORK: [u64; 2] = [80_000_000, 2_000_000];

/// The least change of velocity in m/s that counts as an impact.
pub const MIN_IMPACT_SPEED: f32 = 0.3;
