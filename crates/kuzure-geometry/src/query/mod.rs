//! Closest points, shape casts and ray casts.

mod cast;
mod distance;
mod over_face;
mod ray;
mod simplex;

pub use cast::{cast_shape, is_leaving, overlap};
pub use distance::{ClosestPoints, DistanceQuery, SimplexCache};
pub use ray::cast_ray;
