//! Every tuning constant, with its unit and reason.

/// The smallest half extent or radius in metres. Below it, inertia leaves the range of `f32`.
pub const MIN_SIZE: f32 = 1e-5;

/// The gap in metres of a contact point that does not exist. No step can close it.
pub const FAR: f32 = 1e12;

/// Linear slop: the overlap in metres that counts as grazing, for a shape of this thickness. It must
/// exceed the depth to which a resting body sinks, or the body would catch on the seams of a floor.
pub fn slop(thickness: f32) -> f32 {
    (0.005 * thickness).clamp(0.002, 0.005).min(0.1 * thickness)
}

/// The distance from a hull's face within which a vertex belongs to it, as a fraction of the hull's
/// largest half extent.
pub(crate) const COPLANAR_FRACTION: f32 = 5e-5;

/// Iterations of GJK, at most. Polyhedra take under ten, and cylinders up to twenty.
pub(crate) const DISTANCE_ITERATIONS: usize = 32;

/// The error of a distance, as a fraction of the smaller shape's size.
pub(crate) const DISTANCE_TOLERANCE: f64 = 1e-5;

/// How far outside two overlapping shapes' difference GJK's target stays, as the same fraction.
pub(crate) const TARGET_CLEARANCE: f64 = 1e-3;

/// The fraction of two shapes' thickness up to which an overlap counts as shallow.
pub(crate) const SHALLOW_FRACTION: f64 = 0.1;

/// The slope under which a cast that starts on a surface runs along it, and does not hit it.
pub(crate) const PARALLEL_SLOPE: f32 = 1e-4;

/// The cosine within which the contacts of a mesh's triangles share a manifold: five degrees.
pub(crate) const CLUSTER_COSINE: f32 = 0.996;

/// The slope of a relative motion under which one shape slides along a face of the other.
pub(crate) const SLIDING_SLOPE: f32 = 0.1;

/// Steps of conservative advancement in a shape cast, at most. Grazing a curved edge takes about ten.
pub(crate) const CAST_ITERATIONS: usize = 40;

/// The gap in metres at which a shape cast has hit.
pub(crate) const CAST_TOLERANCE: f32 = 5e-5;

/// Newton steps towards the time of impact of a sphere. At a graze, each halves the distance left.
pub(crate) const SPHERE_TOI_ITERATIONS: usize = 5;

/// Newton steps towards the time of impact of two general convex shapes.
pub(crate) const CONVEX_TOI_ITERATIONS: usize = 4;

/// The cosine within which a contact normal snaps to a face normal: two and a half degrees.
pub(crate) const FACE_SNAP_COSINE: f32 = 0.999;

/// How far, in radians, a contact normal may tilt over an internal edge of a mesh, for rounding.
pub(crate) const INTERNAL_EDGE_TOLERANCE: f32 = 1e-3;

/// The slope under which a face counts as level, so that a manifold's first point is a corner and not
/// whichever candidate rounding has made the deepest.
pub(crate) const LEVEL_SLOPE: f32 = 0.002;

/// The convex bend up to which an edge of a mesh is smooth, as the way round a quarter of a diamond:
/// 23°. Nothing can hit such an edge from the side.
pub(crate) const SMOOTH_BEND: f32 = 0.3;

/// The motion in a step up to which a shape on a smooth mesh needs no time of impact, as a fraction
/// of its thickness or of a triangle's size.
pub(crate) const SMOOTH_SWEEP_FRACTION: f32 = 0.3;

/// The most vertices of a hull whose edges are all clipped against a triangle. For a larger one, a
/// distance query is cheaper.
pub(crate) const MAX_WIREFRAME_VERTICES: usize = 64;

/// The sine of the angle under which two edges or capsules lie side by side, and touch at two points.
pub(crate) const PARALLEL_SINE: f32 = 0.03;
