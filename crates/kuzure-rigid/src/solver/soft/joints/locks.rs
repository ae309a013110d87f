//! A joint's locks as one block: the impulse at its anchor that stops any motion which they forbid.
//!
//! A pivot locks all translation, and a slider all rotation. Those three rows are eliminated first.
//! The other locks and the drives are then directions in the three dimensions that are left. The
//! comments here speak of a pivot; for the other kinds, linear and angular are swapped.

use kuzure_core::lanes::{LaneArray, LaneSlice, Lanes};
use kuzure_core::math::{Mat3, Real, Sym3, Vec3};

use super::matrix::SpatialMatrix;
use crate::dynamics::body::SpatialVec;
use crate::dynamics::joint::{JointKind, JointRows};
use crate::tuning::REDUNDANT_ROW_FRACTION;

/// The effective mass of the locks of each joint of a batch.
#[derive(Debug, Default)]
pub(super) struct LockMass(SpatialMatrix<LaneArray>);

impl LockMass {
    #[inline(always)]
    pub fn get<L: Lanes>(&self, at: LaneSlice<L>) -> SpatialMatrix<L::F> {
        at.get(&self.0)
    }

    /// The impulse that changes the locked part of the relative velocity by `velocity`.
    #[inline(always)]
    pub fn times<L: Lanes>(
        &self,
        at: LaneSlice<L>,
        rows: JointRows,
        velocity: SpatialVec<L::F>,
    ) -> SpatialVec<L::F> {
        if rows.locks_rotation() {
            at.get(&self.0).times(velocity)
        } else {
            SpatialVec::new(
                at.get(&self.0.linear) * velocity.linear,
                Vec3::splat(at.lanes.splat(0.0)),
            )
        }
    }

    /// Sets it for ball joints, from the linear part of their inverse mass.
    #[inline(always)]
    pub fn set_point<L: Lanes>(&mut self, at: LaneSlice<L>, inv_mass: Sym3<L::F>) {
        at.set(&mut self.0.linear, inv_mass.generalised_inverse(REDUNDANT_ROW_FRACTION));
    }

    #[inline(always)]
    pub fn set<L: Lanes>(&mut self, at: LaneSlice<L>, block: &LockBlock<L::F>) {
        let LockBlock { point_mass, lever, angular_mass, .. } = *block;
        let mass = if block.rows.kind() == JointKind::Ball {
            return at.set(&mut self.0.linear, point_mass);
        } else {
            let coupling = -(lever * angular_mass.matrix());
            SpatialMatrix {
                linear: point_mass - (coupling * lever.transposed()).upper(),
                coupling,
                angular: angular_mass,
            }
        };
        at.set(&mut self.0, if block.rows.is_pivot() { mass } else { mass.swapped() });
    }
}

/// The locks of a joint, factorised.
pub(super) struct LockBlock<T> {
    rows: JointRows,
    planar: bool,
    /// The effective mass of the three linear locks.
    point_mass: Sym3<T>,
    /// The force that those locks oppose to a unit couple.
    lever: Mat3<T>,
    /// The inverse inertia before they act, and after.
    free_inv_inertia: Sym3<T>,
    inv_inertia: Sym3<T>,
    /// The effective mass of the angular locks.
    angular_mass: Sym3<T>,
}

/// A direction that a joint drives.
pub(super) struct DrivenAxis<T> {
    /// A unit impulse along it, with what the locks add to it.
    pub wrench: SpatialVec<T>,
    /// The relative velocity that this makes.
    pub response: SpatialVec<T>,
    /// It is 0 for a motion that the bodies cannot make.
    pub mass: T,
}

impl<T: Real> LockBlock<T> {
    /// `inv_mass` is that of both bodies at the anchor. The x of `axes` is the joint's free axis.
    #[inline(always)]
    pub fn new(inv_mass: &SpatialMatrix<T>, rows: JointRows, axes: Mat3<T>, planar: bool) -> Self {
        let SpatialMatrix { linear, coupling, angular } =
            if rows.is_pivot() { *inv_mass } else { inv_mass.swapped() };
        let zero = Sym3::from_diagonal(Vec3::splat(axes.x.x.splat(0.0)));
        let point_mass = if rows.kind() == JointKind::Distance {
            zero
        } else {
            linear.generalised_inverse(REDUNDANT_ROW_FRACTION)
        };
        let lever = point_mass.matrix() * coupling;
        let inv_inertia = angular - (coupling.transposed() * lever).upper();
        let mut block = Self {
            rows,
            planar,
            point_mass,
            lever,
            free_inv_inertia: angular,
            inv_inertia,
            angular_mass: zero,
        };
        let locked = match rows.kind() {
            JointKind::Fixed => 0..3,
            JointKind::Hinge | JointKind::Slider => 1..3,
            JointKind::Distance if rows.has_locks() => 0..1,
            _ => 0..0,
        };
        for &axis in &[axes.x, axes.y, axes.z][locked] {
            let (axis, _, mass) = block.orthogonalise(axis);
            block.angular_mass = block.angular_mass + Sym3::outer(axis).scaled(mass);
        }
        block
    }

    #[inline(always)]
    pub fn drive(&self, axis: Vec3<T>) -> DrivenAxis<T> {
        let (couple, spin, mass) = self.orthogonalise(axis);
        let (force, none) = (-(self.lever * couple), Vec3::splat(mass.splat(0.0)));
        if self.rows.is_pivot() {
            DrivenAxis {
                wrench: SpatialVec::new(force, couple),
                response: SpatialVec::new(none, spin),
                mass,
            }
        } else {
            DrivenAxis {
                wrench: SpatialVec::new(couple, force),
                response: SpatialVec::new(spin, none),
                mass,
            }
        }
    }

    /// Gram-Schmidt against the angular locks so far: the couple that is left, the spin that it makes,
    /// and its effective mass.
    #[inline(always)]
    fn orthogonalise(&self, axis: Vec3<T>) -> (Vec3<T>, Vec3<T>, T) {
        let couple = axis - self.angular_mass * (self.inv_inertia * axis);
        let spin = self.inv_inertia * couple;
        // An axis that points out of a planar world moves the bodies only by rounding.
        let whole = if self.planar {
            self.free_inv_inertia.trace()
        } else {
            axis.dot(self.free_inv_inertia * axis)
        };
        (couple, spin, couple.dot(spin).pivot_inverse(whole.abs().times(REDUNDANT_ROW_FRACTION)))
    }
}
