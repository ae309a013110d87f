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
