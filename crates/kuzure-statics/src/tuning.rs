//! The tuning constants of the crate.
//!
//! One unit of work is the product of a 6×6 block and a vector, about 5 ns.

// Parallel loops

/// The fewest items in a task of a parallel loop: enough to outweigh handing it out.
pub const MIN_CHUNK_LEN: usize = 2048;
/// The approximate number of tasks in a long parallel loop.
pub const MAX_CHUNKS: usize = 64;
/// The fewest items in a task that fills a vector, where one item may be a whole block.
pub const MIN_COLLECT_LEN: usize = 64;
/// The multiple of items in which a slice is split among threads.
pub const CHUNK_MULTIPLE: usize = 1024;

// The frame model

/// The side of a bond's section across a face, an edge and a corner, in voxels.
pub const SECTION_SIDES: [f64; 3] = [1.0, 0.7, 0.5];
/// Below this many voxels, waking other threads costs more than it saves.
pub const MIN_PARALLEL_VOXELS: usize = 8192;
/// Subdomains of at most this many voxels are ordered by minimum degree alone.
pub const MAX_DISSECTION_LEAF: usize = 32;
/// The deepest nesting of separators, which is also the stage of the outermost.
pub const MAX_DISSECTION_DEPTH: u8 = 24;
/// The relative residual, in the 2-norm, that ends a solve.
pub const DEFAULT_TOLERANCE: f64 = 1e-6;
/// With more edited cells than this, refactoring is cheaper than updating.
pub const MAX_DIRTY_CELLS: usize = 512;
/// The direct solver's relative residual. Each refinement gains many digits, and a tight tolerance
/// hides the order of edits.
pub const DIRECT_TOLERANCE: f64 = 1e-9;
/// Up to this many voxels, cheap updates repay a factorisation that costs a few multigrid solves.
pub const MAX_SMALL_FRAME: usize = 2500;
/// The most work of any factorisation: about a minute, and two gigabytes.
pub const MAX_FACTOR_WORK: u64 = 4_000_000_000;
/// After this many multigrid iterations, and each doubling of it, the direct solver is
/// reconsidered.
pub const SLOW_ITERATIONS: u32 = 64;
/// Multigrid gives up after this many iterations.
pub const MAX_ITERATIONS: u32 = 4096;
/// The single-precision residual is replaced by the true one once it has fallen by this factor.
pub const RESIDUAL_REPLACEMENT_RATIO: f64 = 1e-4;
/// The work of one voxel's residual.
pub const RESIDUAL_WORK: u64 = 10;
/// The relaxation factor of the sweeps that tighten the bound.
pub const SOR_FACTOR: f64 = 1.85;
/// This many final sweeps are plain Gauss-Seidel, since a rough residual gives a loose bound.
pub const SMOOTHING_SWEEPS: u32 = 2;
/// The sweeps over only the edited voxels, before the first bound.
pub const LOCAL_SWEEPS: u32 = 3;
/// Once the error bound is this fraction of the peak utilisation, more sweeps would change little.
pub const TIGHT_BOUND_RATIO: f64 = 0.25;
/// The work of one voxel in a relaxation sweep.
pub const SWEEP_WORK: u64 = 4;
/// The work of one voxel in evaluating the bound.
pub const BOUND_WORK: u64 = 12;
/// The most work for each voxel that the factorisation of a small frame may take.
pub const SMALL_FRAME_FACTOR_WORK: u64 = 6000;
/// The same for a large frame that is mostly beams, where multigrid converges slowly.
pub const SLENDER_FRAME_FACTOR_WORK: u64 = 400;
/// The work for each voxel of ordering and assembly.
pub const DIRECT_SETUP_WORK: u64 = 80 * kuzure_sparse::BLOCK_PRODUCT_WORK;
/// The work of finding the changed bonds of one edited cell.
pub const DIRTY_CELL_WORK: u64 = 40;
/// Iterative refinement has stalled once a step leaves this fraction of the residual.
pub const STALL_RATIO: f64 = 0.7;
/// Multigrid has stalled on rounding if the true residual is this many times the recurrence
/// residual, and also above [`MULTIGRID_STALL_RATIO`].
pub const RESIDUAL_GAP_RATIO: f64 = 10.0;
/// The fraction of the previous true residual above which multigrid is not converging.
pub const MULTIGRID_STALL_RATIO: f64 = 0.5;
/// The work for each voxel of finding which have a load path to the ground.
pub const SUPPORT_WORK: u64 = 2;
/// How often a stalled solve may rebase its displacements before it fails.
pub const MAX_REBASES: u32 = 3;
/// The fewest relaxation sweeps between two evaluations of the stress bound.
pub const MIN_BOUND_SWEEPS: u32 = 8;
/// The most relaxation sweeps for one stress bound, which cost as much as a few solves.
pub const MAX_BOUND_SWEEPS: u32 = 64;

// Multigrid

/// A level is cut into about this many bands, which up to half as many threads can share.
pub const BANDS_PER_LEVEL: usize = 48;
/// The fewest bodies in a band. Fewer are not worth a task.
pub const MIN_BAND_BODIES: usize = 96;
/// A coupling is strong if it has this fraction of the stiffness of a body's stiffest. The later
/// thresholds are for levels that the earlier ones would hardly shrink.
pub const STRENGTH_THRESHOLDS: [f32; 4] = [0.25, 0.03, 1e-3, 0.0];
/// The largest ratio of coarse to fine bodies before the next threshold is tried.
pub const MAX_COARSENING_RATIO: f64 = 0.7;
/// A level with at most this many bodies is solved directly.
pub const MAX_COARSEST_BODIES: usize = 150;

/// So is one of up to this many, if that is cheap. Thin walls factorise cheaply, and aggregates of
/// many cells are far too stiff for them.
pub const MAX_FACTORED_BODIES: usize = 8192;

/// The most neighbours of a body in such a level, on average. A wall has 4, and a solid 6.
pub const THIN_LEVEL_NEIGHBOURS: f64 = 4.75;

/// The work that this may take, for each body and each visit to the level above.
pub const COARSE_FACTOR_WORK: u64 = 1000;
/// All visits to a level in one cycle may together cover this fraction of the finest level's
/// bodies, which keeps the cost of a cycle linear.
pub const MAX_CYCLE_COST: f64 = 0.8;
/// The work of setting up one entry of a level.
pub const LEVEL_ENTRY_WORK: u64 = 8;
/// The work of summing one distinct coarse spring.
pub const COARSE_SPRING_WORK: u64 = 200;

// Sensitivities and repair

/// The order of the norm that stands in for the peak utilisation. A bond at 80% of the peak then
/// has 3.5% of its weight.
pub const PEAK_NORM: f64 = 16.0;
/// The relative residual of the solves of a repair's search.
pub const REPAIR_TOLERANCE: f64 = 1e-5;
/// The utilisation that a repair brings every block under, which leaves room for that tolerance.
pub const REPAIR_LIMIT: f64 = 0.999;
/// Props are ranked by how they relieve the bonds above this utilisation.
pub const RELIEF_ONSET: f64 = 0.9;
/// After this many solves, a repair makes only the changes that it needs, and no longer looks for
/// fewer. The solves for all winds count as one.
pub const OPTIONAL_SOLVES: usize = 48;
/// After this many solves, a repair gives up.
pub const MAX_REPAIR_SOLVES: usize = 200;
/// The rounds of props that may fail in a row while stronger blocks could do the work, and then
/// when nothing else can.
pub const PROP_PATIENCE: [usize; 2] = [3, 10];
/// The changes that each block of a prop must save when nothing else can help.
pub const LAST_RESORT_PRICE: f64 = 0.02;
/// Props that promise less than this fraction of the best one's relief are not tried.
pub const MIN_RELIEF_FRACTION: f64 = 0.01;
/// The longest upright prop and the longest level strut, in cells.
pub const MAX_PROP_LENGTHS: [i32; 2] = [256, 8];
/// The props of one round are more than this many cells apart, so that each can be judged alone.
pub const PROP_SEPARATION: u32 = 6;
/// One round tries a prop for every so many blocks that are too weak.
pub const WEAK_BLOCKS_PER_PROP: usize = 12;
/// The most props in one round.
pub const MAX_PROPS_PER_ROUND: usize = 48;
/// What a block that no substitute can mend counts for, in changed blocks, for each factor of e
/// by which it is overloaded.
pub const UNMENDED_COST: f64 = 12.0;
/// A round replaces only the blocks within this fraction of the worst beside them, since the
/// stiffer substitute often relieves the rest.
pub const SUBSTITUTE_FRACTION: f64 = 0.85;
/// The rounds of substitutes that do so. Later ones replace every block that is too weak.
pub const SPARING_ROUNDS: usize = 6;
/// A substitute must be expected to stay under this utilisation.
pub const SUBSTITUTE_UTILISATION: f64 = 0.9;
/// The most empty cells that the search for a link to one floating part visits.
pub const MAX_LINK_SEARCH: usize = 400_000;
/// The widest opening that counts as a doorway, in metres.
pub const MAX_DOORWAY_WIDTH: f64 = 4.0;
/// The lowest and the highest, in metres.
pub const DOORWAY_HEIGHTS: [f64; 2] = [1.75, 6.0];

// Cracking

/// A round cracks the bonds that reach this fraction of their component's peak utilisation.
/// Cracking all that are overloaded would turn a roof to gravel.
pub const CRACK_FRACTION: f64 = 0.9;
/// The coefficient of friction in a crack.
pub const CRACK_FRICTION: f64 = 0.6;
/// The opening at which a crack fails, as a fraction of the voxel size.
pub const MAX_CRACK_OPENING: f64 = 0.05;
/// The fraction of its stiffness that an open corner keeps. The matrix then stays positive definite
/// when cracks form a mechanism, which shows as an opening far past [`MAX_CRACK_OPENING`].
pub const OPEN_CORNER_STIFFNESS: f64 = 1e-6;
/// Forces under this fraction of a crack's crushing load are rounding.
pub const CRACK_FORCE_TOLERANCE: f64 = 1e-9;
/// The boxes into which a struck piece is partitioned. Its fragments are partitioned afresh when
/// struck.
pub const IMPACT_BOXES: usize = 96;
/// [`CRACK_FRACTION`] for an impact. It is lower because an impact is over before one crack can
/// relieve the next.
pub const IMPACT_CRACK_FRACTION: f64 = 0.6;
/// The most rounds of cracking in one impact. The rest of the impact acts in the next time step.
pub const MAX_IMPACT_ROUNDS: usize = 12;
/// A box with a focus voxel is bisected as early as another box this many times larger.
pub const FOCUS_WEIGHT: usize = 12;
/// Each cluster has a weak spring to the ground, of this many times its mass over the squared voxel
/// size, in m²/s². It keeps the matrix positive definite once clusters detach.
pub const CLUSTER_REGULARISATION: f64 = 0.01;
/// The same in a free body. There these springs take up the whole load in proportion to mass, and
/// so act as the inertial forces of every fragment.
pub const FREE_CLUSTER_REGULARISATION: f64 = 10.0;
/// The work of assigning one voxel to a cluster.
pub const CLUSTER_VOXEL_WORK: u64 = 60;
/// The work of evaluating one bond of an interface.
pub const INTERFACE_BOND_WORK: u64 = 4;
/// The most solves in the search for the closed corners of cracks between voxels.
pub const VOXEL_CONTACT_ITERATIONS: u32 = 30;
/// The same between clusters. An interface has many corners, and the last few to converge hardly
/// change its forces.
pub const CLUSTER_CONTACT_ITERATIONS: u32 = 6;
/// The work of summing one bond into an interface's stiffness.
pub const INTERFACE_STIFFNESS_WORK: u64 = 8 * INTERFACE_BOND_WORK;
/// The work of one interface's deformation after a solve.
pub const INTERFACE_DEFORMATION_WORK: u64 = 4;
/// Once more than this fraction of the clusters has detached, the rest is partitioned more finely.
pub const MAX_DETACHED_FRACTION: f64 = 0.25;
/// The work of assembling one interface.
pub const INTERFACE_ASSEMBLY_WORK: u64 = 40;
/// The lowest position of a bisecting plane, as a fraction of a box's longest side.
pub const MIN_BISECTION_DEPTH: f64 = 0.35;
/// The random range of that position, so that cracks do not line up.
pub const BISECTION_JITTER: f64 = 0.3;

// Live structures

/// The work of moving one voxel of sand.
pub const SAND_MOVE_WORK: u64 = 150;
/// The work of computing and recording one voxel's utilisation and damage.
pub const RECORD_WORK: u64 = 12;
/// The work of detaching one voxel.
pub const DETACH_WORK: u64 = 10 * RECORD_WORK;
/// The most overloaded bonds that are forced onto interfaces, for each cluster.
pub const WEAK_BONDS_PER_CLUSTER: usize = 2;
/// From this peak utilisation, the stress bound fails too often to be worth trying.
pub const MAX_SCREENED_UTILISATION: f64 = 0.55;
/// The settled components that keep their solvers for the next edit. Older ones are evicted.
pub const MAX_IDLE_COMPONENTS: usize = 64;
/// A component adds new voxels one by one while they are under this fraction of its size. Beyond
/// that it is rebuilt.
pub const MAX_INCREMENTAL_GROWTH: f64 = 0.25;
/// The work of visiting a cell in a flood fill.
pub const CELL_VISIT_WORK: u64 = 4;
/// The work of adding a voxel to a frame.
pub const VOXEL_INSERT_WORK: u64 = 60;
/// By default, the most voxels in a building that cracks bond by bond. Every round is a solve.
pub const MAX_FULL_RESOLUTION_VOXELS: usize = 2000;
/// By default, the approximate number of clusters in a larger building.
pub const DEFAULT_CLUSTERS: usize = 600;

// The penalty

/// Units of work between two progress reports while a structure cracks: about 0.1 s.
pub const WORK_PER_PROGRESS_REPORT: u64 = 20_000_000;

// Diffusion

/// `g` has converged when a sweep changes it by less than this many times `k`. The remaining error
/// is then at most about `g` times as much.
pub const DIFFUSION_TOLERANCE: f64 = 1e-9;
/// The same while voxels are being removed, where only the thresholds matter.
pub const EROSION_TOLERANCE: f64 = 1e-5;
/// The most sweeps, unless a number is requested. A model that stands needs about 20 times its
/// highest `g / k`.
pub const MAX_DIFFUSION_SWEEPS: u64 = 1_000_000;
/// A model that has failed is swept only to show its fields, for at least this many sweeps.
pub const FAILED_MODEL_SWEEPS: u64 = 1000;
/// If such a model converges at all, it is swept until this many slots have been updated, which
/// takes a few seconds.
pub const FAILED_MODEL_SLOTS: u64 = 1 << 31;
/// The slots that are updated between two reports of progress.
pub const SLOTS_PER_PROGRESS_REPORT: usize = 1 << 20;
/// The strips in one task of a diffusion sweep: about 30 µs of work.
pub const STRIPS_PER_TASK: usize = 2048;

// Surveys during play.

/// The boxes into which a survey cuts a building. One of no more voxels is solved exactly.
pub const SURVEY_CLUSTERS: usize = 200;

/// A box is cut at a layer that is this many times narrower than one on each side of it.
pub const MIN_NARROWING: u32 = 3;

/// A survey's round `n` cracks down to [`CRACK_FRACTION`] of the peak, over one plus `n` times
/// this. A collapse that goes on then needs few rounds.
pub const SURVEY_HASTE: f64 = 0.25;

/// After this many rounds a survey gives way to other buildings, and to newer edits.
pub const MAX_SURVEY_ROUNDS: u32 = 24;

/// The most rounds of cracking under one shock.
pub const MAX_SHOCK_ROUNDS: u32 = 8;

/// The assumed duration of an impact in seconds, so that peak forces do not depend on the time step.
pub const IMPACT_TIME: f64 = 0.02;

/// A shock breaks a part off only if its impulse could lift that part by this many voxels.
pub const MIN_SHOCK_RISE: f64 = 0.1;

/// The most overloaded bonds that a review passes on, and the most that are kept of all reviews.
pub const WEAK_BONDS_PER_REVIEW: usize = 48;
pub const MAX_WEAK_BONDS: usize = 1024;

/// The work after which a step of a survey or a review ends.
pub const SURVEY_STEP_WORK: u64 = 50_000;

/// The work of an edited cell, of a voxel that detaches, and of a bond that breaks.
pub const EDIT_WORK: u64 = 40;
pub const CLEAR_WORK: u64 = 16;
pub const BREAK_WORK: u64 = 80;

/// The work of renewing a tile's bonds, and of visiting one in a search.
pub const REBOND_WORK: u64 = 300;
pub const TILE_VISIT_WORK: u64 = 80;

/// The work of cutting a box, and that for each tile in it.
pub const BOX_WORK: u64 = 200;
pub const BOX_PART_WORK: u64 = 10;

/// The work of a reduction for each part of a tile, voxel, bond of an interface and cluster.
pub const GRAPH_NODE_WORK: u64 = 120;
pub const MASS_WORK: u64 = 4;
pub const MEMBER_WORK: u64 = 100;
pub const ORDERING_WORK: u64 = 300;

/// The work of a review for each voxel that it places, and that it reads.
pub const PLACE_WORK: u64 = 120;
pub const READ_WORK: u64 = 60;

/// A review of more voxels uses the multigrid solver.
pub const MAX_DIRECT_REVIEW_VOXELS: usize = 600;
