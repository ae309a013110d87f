//! Symmetric 6×6 matrices, which take impulses to velocities or back.

use kuzure_core::lanes::{LaneArray, LaneSlice, LaneStorage, Lanes};
use kuzure_core::math::{Mat3, Real, Sym3, Vec3};

use crate::dynamics::body::{MassMatrix, SpatialVec};

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct SpatialMatrix<T = f32> {
    pub linear: Sym3<T>,
    /// From the angular part of a vector to the linear part of the product.
    pub coupling: Mat3<T>,
    pub angular: Sym3<T>,
}

impl<T: Real> SpatialMatrix<T> {
    /// The inverse mass of a rigid body at the end of an arm.
    #[inline(always)]
    pub fn of_body(inverse: MassMatrix<T>, arm: Vec3<T>, planar: bool) -> Self {
        let mass = inverse.mass;
        let linear =
            Sym3::from_diagonal(Vec3::new(mass, mass, if planar { mass.splat(0.0) } else { mass }));
        let coupling = inverse.inertia.matrix().times_cross(arm).transposed();
        Self {
            linear: linear + coupling.times_cross(arm).upper(),
            coupling,
            angular: inverse.inertia,
        }
    }

    /// The linear and the angular velocity that a force at the end of an arm gives to the centre of a
    /// body with this inverse mass.
    #[inline(always)]
    pub fn force_response(&self, arm: Vec3<T>) -> [Mat3<T>; 2] {
        [
            self.linear.matrix() + self.coupling.times_cross(arm),
            self.coupling.transposed() + self.angular.matrix().times_cross(arm),
        ]
    }

    /// The same inverse mass at the end of an arm.
    #[inline(always)]
    pub fn at_arm(&self, arm: Vec3<T>) -> Self {
        let [linear, angular] = self.force_response(arm);
        let coupling = angular.transposed();
        Self {
            linear: (linear.transposed() + coupling.times_cross(arm)).upper(),
            coupling,
            ..*self
        }
    }

    #[inline(always)]
    pub fn plus(&self, other: &Self) -> Self {
        Self {
            linear: self.linear + other.linear,
            coupling: self.coupling + other.coupling,
            angular: self.angular + other.angular,
        }
    }

    /// The matrix with its linear and angular parts swapped.
    #[inline(always)]
    pub fn swapped(&self) -> Self {
        Self { linear: self.angular, coupling: self.coupling.transposed(), angular: self.linear }
    }

    #[inline(always)]
    pub fn times(&self, SpatialVec { linear, angular, .. }: SpatialVec<T>) -> SpatialVec<T> {
        SpatialVec::new(
            self.linear * linear + self.coupling * angular,
            self.coupling.transpose_mul(linear) + self.angular * angular,
        )
    }
}

impl LaneStorage for SpatialMatrix<LaneArray> {
    type Wide<T> = SpatialMatrix<T>;

    #[inline(always)]
    fn get<L: Lanes>(&self, at: LaneSlice<L>) -> SpatialMatrix<L::F> {
        SpatialMatrix {
            linear: at.get(&self.linear),
            coupling: at.get(&self.coupling),
            angular: at.get(&self.angular),
        }
    }

    #[inline(always)]
    fn set<L: Lanes>(&mut self, at: LaneSlice<L>, value: SpatialMatrix<L::F>) {
        at.set(&mut self.linear, value.linear);
        at.set(&mut self.coupling, value.coupling);
        at.set(&mut self.angular, value.angular);
    }
}

/// A [`SpatialVec`] for each joint of a batch.
#[derive(Debug, Default)]
pub(super) struct SpatialArray {
    pub linear: Vec3<LaneArray>,
    pub angular: Vec3<LaneArray>,
}

impl LaneStorage for SpatialArray {
    type Wide<T> = SpatialVec<T>;

    #[inline(always)]
    fn get<L: Lanes>(&self, at: LaneSlice<L>) -> SpatialVec<L::F> {
        SpatialVec::new(at.get(&self.linear), at.get(&self.angular))
    }

    #[inline(always)]
    fn set<L: Lanes>(&mut self, at: LaneSlice<L>, value: SpatialVec<L::F>) {
        at.set(&mut self.linear, value.linear);
        at.set(&mut self.angular, value.angular);
    }
}

#[inline(always)]
pub(super) fn zero_vector<L: Lanes>(at: LaneSlice<L>) -> SpatialVec<L::F> {
    let zero = Vec3::splat(at.lanes.splat(0.0));
    SpatialVec::new(zero, zero)
}
