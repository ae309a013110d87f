//! The damage of a voxel, and the penalty, which is the growth of damage times volume.
//!
//! The penalty is a sum over voxels, so sound voxels cannot dilute it and one overloaded bond does
//! not hide others. Damage never decreases, so repairs refund nothing. It counts by volume, so
//! light materials earn no discount.
//!
//! A [`Ledger`] can charge for the volume that would fall instead, and by either model.

mod ledger;

pub use ledger::{Accounts, Change, Charge, Ledger, LedgerEntry, LoadModel};

/// The utilisation at which damage begins.
pub const ONSET: f64 = 0.8;

/// The damage of a voxel that is overloaded, or whose solve failed.
pub const OVERLOADED: f32 = 1.0;

/// The damage of a voxel with no load path to the ground.
pub const UNSUPPORTED: f32 = 2.0;

/// The penalty in m³ of voxels at these utilisations, and of `floating` more with no support.
pub fn of(utilisations: impl Iterator<Item = f64>, floating: usize, voxel_size: f64) -> f64 {
    let total = utilisations.fold(0.0, |sum, utilisation| sum + f64::from(damage(utilisation)));
    (total + floating as f64 * f64::from(UNSUPPORTED)) * voxel_size * voxel_size * voxel_size
}

/// The damage that a utilisation does, from 0 at [`ONSET`] to [`OVERLOADED`] at 1.
pub fn damage(utilisation: f64) -> f32 {
    if utilisation.is_nan() {
        return OVERLOADED;
    }
    let ratio = ((utilisation - ONSET) / (1.0 - ONSET)).clamp(0.0, 1.0);
    (ratio * ratio) as f32
}
