//! The damage record of a voxel, whose growth is the penalty.
//!
//! The penalty sums records, so padding cannot dilute it and one bad bond does not make others
//! free. Records only grow, and count by volume, so nothing is refunded and light materials earn
//! no discount.

/// The utilisation at which damage begins.
pub const ONSET: f64 = 0.8;

/// The record of a voxel that is overloaded, or whose forces could not be found.
pub const OVERLOADED: f32 = 1.0;

/// The record of a voxel with no path to the ground.
pub const UNSUPPORTED: f32 = 2.0;

/// The penalty of building voxels of an edge at these utilisations, of which `floating` more float.
pub fn of(utilisations: impl Iterator<Item = f64>, floating: usize, edge: f64) -> f64 {
    let records = utilisations.fold(0.0, |sum, it| sum + f64::from(damage(it)));
    (records + floating as f64 * f64::from(UNSUPPORTED)) * edge * edge * edge
}

/// The damage that a utilisation does, from 0 at [`ONSET`] to [`OVERLOADED`] at 1.
pub fn damage(utilisation: f64) -> f32 {
    if utilisation.is_nan() {
        return OVERLOADED;
    }
    let share = ((utilisation - ONSET) / (1.0 - ONSET)).clamp(0.0, 1.0);
    (share * share) as f32
}
