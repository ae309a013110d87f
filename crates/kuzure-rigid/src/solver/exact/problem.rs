//! An island's step, as a convex problem in double precision.
//!
//! A body's unknown is its change of velocity, in coordinates in which its mass matrix is the
//! identity. A motion that is locked is then just a column of zeros.

use kuzure_core::math::{Real, Sym3, Vec3};

use super::cone::Cone;
use super::contact_law::ContactLaw;
use kuzure_sparse::{CostLimit, EliminationOrder, Mat6, Vec6};

use crate::dynamics::body::{MassMatrix, SpatialVec};
use crate::dynamics::contact::{ContactFrame, Forces, Manifold};
use crate::solver::set::{SolverContext, SolverSet};

/// A contact. Its six coordinates are the relative velocity of its centre along the normal and the
/// two tangents, and then the relative spin about the same axes.
#[derive(Debug)]
pub(super) struct ContactBlock {
    /// For each dynamic body: its index, and the Jacobian from its unknown to the six coordinates.
    sides: [(usize, Mat6); 2],
    side_count: usize,

    /// The six coordinates if no contact acted.
    pub free: Vec6,
    pub points: std::ops::Range<usize>,
    /// The mass of the heavier body that can move.
    pub heavier: f64,
}

/// A point of a contact. Its impulse along the tangents is divided by the coefficient of friction,
/// and its velocity multiplied by it, which turns the friction cone into the standard one.
#[derive(Clone, Copy, Debug)]
pub(super) struct ConePoint {
    u: f64,
    v: f64,
    pub friction: f64,
    /// See [`ContactLaw::max_closing`].
    pub max_closing: f64,
    /// Last step's friction, from which this step's spring starts.
    pub last_friction: Cone,
    /// The contact's mean impulse a point in the last step.
    pub load: f64,
    /// The reduced mass of the two bodies.
    pub mass: f64,
}

#[derive(Debug, Default)]
pub(super) struct Problem {
    pub order: EliminationOrder,
    pub law: ContactLaw,
    pub blocks: Vec<ContactBlock>,
    pub points: Vec<ConePoint>,
    /// Each body's velocity at the start of the step, and what external forces add to it.
    pub start: Vec<Vec6>,
    pub load_velocities: Vec<Vec6>,
    /// The square root of each inverse mass matrix, which turns an unknown into a velocity.
    roots: Vec<Mat6>,
}

impl ContactBlock {
    #[inline(always)]
    pub fn sides(&self) -> &[(usize, Mat6)] {
        &self.sides[..self.side_count]
    }

    /// Adds to the six coordinates what the bodies' unknowns make of them.
    #[inline(always)]
    pub fn motion(&self, mut sum: Vec6, unknowns: &[Vec6]) -> Vec6 {
        for (body, jacobian) in self.sides() {
            sum += jacobian.mul_vec(unknowns[*body]);
        }
        sum
    }

    /// Adds to the bodies' unknowns the effect of an impulse in the six coordinates.
    #[inline(always)]
    pub fn apply_impulse(&self, impulse: &Vec6, unknowns: &mut [Vec6]) {
        for (body, jacobian) in self.sides() {
            unknowns[*body] += jacobian.transpose_mul_vec(*impulse);
        }
    }
}

impl ConePoint {
    /// The point's velocity, given its contact's.
    #[inline(always)]
    pub fn velocity(&self, m: &Vec6) -> Cone {
        let normal = m[0] + self.v * m[4] - self.u * m[5];
        Cone::new(
            normal,
            self.friction * (m[1] - self.v * m[3]),
            self.friction * (m[2] + self.u * m[3]),
        )
    }

    /// An impulse at the point, in its contact's coordinates.
    #[inline(always)]
    pub fn wrench(&self, x: Cone) -> Vec6 {
        let (first, second) = (self.friction * x.y, self.friction * x.z);
        Vec6([x.x, first, second, self.u * second - self.v * first, self.v * x.x, -self.u * x.x])
    }

    /// The point's speed in the contact's plane.
    #[inline(always)]
    pub fn slip(&self, m: &Vec6) -> f64 {
        let (first, second) = (m[1] - self.v * m[3], m[2] + self.u * m[3]);
        (first * first + second * second).sqrt()
    }

    /// Adds a stiffness at the point to one in its contact's coordinates.
    #[inline(always)]
    pub fn add_stiffness(&self, stiffness: &Sym3<f64>, sum: &mut Mat6) {
        let Sym3 { diagonal: d, off_diagonal: m } = *stiffness;
        let normal = self.wrench(Cone::new(d.x, m.z, m.y));
        let first = self.wrench(Cone::new(m.z, d.y, m.x) * self.friction);
        let second = self.wrench(Cone::new(m.y, m.x, d.z) * self.friction);
        sum[0] += normal;
        sum[1] += first;
        sum[2] += second;
        sum[3] += second * self.u - first * self.v;
        sum[4] += normal * self.v;
        sum[5] -= normal * self.u;
    }
}

impl Problem {
    /// Returns the block products in one factorisation.
    pub fn build(
        &mut self,
        set: &SolverSet,
        law: ContactLaw,
        manifolds: impl Iterator<Item = Manifold>,
        context: SolverContext<'_>,
    ) -> u64 {
        let (fixed, bodies, dt) =
            (set.first_dynamic as u32, &set.bodies[set.first_dynamic..], context.step.dt);
        let inner = set.contacts.iter().filter(|entry| entry.slots[0].min(entry.slots[1]) >= fixed);
        let edges = inner.map(|entry| entry.slots.map(|slot| slot - fixed));
        let cost = self.order.analyse(bodies.len(), edges, CostLimit::Unlimited);
        self.law = law;

        self.roots.clear();
        self.start.clear();
        self.load_velocities.clear();
        for slot in set.first_dynamic..set.bodies.len() {
            let root = root(&set.inv_mass[slot], context.step.planar);
            self.start.push(forward_substitute(&root, set.velocity[slot].to_vec6()));
            self.load_velocities
                .push(forward_substitute(&root, (set.acceleration[slot] * dt).to_vec6()));
            self.roots.push(root);
        }
        self.blocks.clear();
        self.points.clear();
        for (entry, manifold) in set.contacts.iter().zip(manifolds) {
            self.add(&manifold, entry.slots.map(|slot| slot as usize), set, dt);
        }
        cost.map_or(u64::MAX, |cost| cost.block_products)
    }

    fn add(&mut self, manifold: &Manifold, slots: [usize; 2], set: &SolverSet, dt: f32) {
        let (axes, first_point) = (manifold.frame(), self.points.len());
        let mut contact = ContactBlock {
            sides: [(0, Mat6::ZERO); 2],
            side_count: 0,

            free: Vec6::ZERO,
            points: 0..0,
            heavier: 0.0,
        };
        for (slot, (arm, sign)) in slots.into_iter().zip([(axes.arm_a, -1.0), (axes.arm_b, 1.0)]) {
            let jacobian = jacobian(&axes, arm).map_columns(|column| column * sign);
            contact.free += jacobian
                .mul_vec(set.velocity[slot].to_vec6() + (set.acceleration[slot] * dt).to_vec6());
            if let Some(body) = slot.checked_sub(set.first_dynamic) {
                contact.sides[contact.side_count] = (body, jacobian.mul_mat(&self.roots[body]));
                contact.side_count += 1;
                contact.heavier = contact.heavier.max(1.0 / f64::from(set.inv_mass[slot].mass));
            }
        }

        let gaps = manifold.gaps(&axes, set.delta[slots[0]], set.delta[slots[1]]);
        let (friction, frictions) =
            (f64::from(manifold.plane.friction), manifold.point_frictions(&axes));
        let load = f64::from(manifold.normal_force() * dt) / manifold.points().count() as f64;
        let mass = 1.0 / f64::from(set.inv_mass[slots[0]].mass + set.inv_mass[slots[1]].mass);
        self.points.extend(manifold.points().map(|point| ConePoint {
            u: manifold.offsets.u[point].into(),
            v: manifold.offsets.v[point].into(),
            friction,
            max_closing:
                self.law.max_closing(gaps[point], f64::from(manifold.forces.normal[point] * dt)),
            last_friction: Vec3::new(0.0, frictions[point][0], frictions[point][1]).to_f64()
                * (f64::from(dt) * friction.inverse_or_zero()),
            load,
            mass,
        }));
        self.blocks.push(ContactBlock { points: first_point..self.points.len(), ..contact });
    }

    /// The factor from an unknown to a speed.
    pub fn per_root_mass(&self) -> impl Iterator<Item = f64> {
        self.roots.iter().map(|root| root[0][0])
    }

    /// The set's velocities, in the coordinates of the unknowns.
    pub fn read_velocities(&self, set: &SolverSet, velocities: &mut Vec<Vec6>) {
        velocities.clear();
        let bodies = self.roots.iter().zip(&set.velocity[set.first_dynamic..]);
        velocities
            .extend(bodies.map(|(root, &velocity)| forward_substitute(root, velocity.to_vec6())));
    }

    /// Gives the bodies such velocities, and moves them through the step.
    pub fn store_motion(&self, velocities: &[Vec6], set: &mut SolverSet, dt: f32) {
        for ((slot, root), &velocity) in (set.first_dynamic..).zip(&self.roots).zip(velocities) {
            set.velocity[slot] = SpatialVec::from_vec6(root.mul_vec(velocity));
            set.delta[slot] = set.delta[slot] + set.velocity[slot] * dt;
        }
    }

    /// The forces of one contact, given each point's impulse.
    pub fn forces(
        &self,
        contact: usize,
        manifold: &Manifold,
        impulses: impl Fn(usize) -> Cone,
        dt: f32,
    ) -> Forces {
        let (mut normal, mut sum) = ([0.0; 4], Vec6::ZERO);
        for (point, index) in manifold.points().zip(self.blocks[contact].points.clone()) {
            let force = impulses(index) * (1.0 / f64::from(dt));
            normal[point] = force.x as f32;
            sum += self.points[index].wrench(force);
        }
        Forces::new(normal, Vec3::new(sum[1], sum[2], sum[3]).to_f32(), &manifold.frame())
    }
}

/// The map from a body's velocity to a contact's six coordinates.
fn jacobian(axes: &ContactFrame<f32>, arm: Vec3) -> Mat6 {
    let mut rows = [Vec6::ZERO; 6];
    for (row, direction) in [axes.normal, axes.tangent1, axes.tangent2].into_iter().enumerate() {
        let (d, lever) = (direction.to_f64(), arm.to_f64().cross(direction.to_f64()));
        rows[row] = Vec6::new(d.into(), lever.into());
        rows[row + 3] = Vec6::new([0.0; 3], d.into());
    }
    Mat6::from_rows(rows)
}

/// The lower triangular `L` for which `L Lᵀ` is the inverse mass matrix.
fn root(inv_mass: &MassMatrix, planar: bool) -> Mat6 {
    let (linear, inertia, mut l) =
        (f64::from(inv_mass.mass).sqrt(), inv_mass.inertia.to_f64(), Mat6::ZERO);
    (l[0][0], l[1][1], l[2][2]) = (linear, linear, if planar { 0.0 } else { linear });
    // For a needle, rounding can leave no trace of the inertia across it.
    let pivot = |rest: f64, whole: f64| rest.max(1e-7 * whole).sqrt();
    let (d, mixed) = (inertia.diagonal, inertia.off_diagonal);
    l[3][3] = d.x.sqrt();
    (l[4][3], l[5][3]) = (mixed.z * l[3][3].inverse_or_zero(), mixed.y * l[3][3].inverse_or_zero());
    l[4][4] = pivot(d.y - l[4][3] * l[4][3], d.y);
    l[5][4] = (mixed.x - l[5][3] * l[4][3]) * l[4][4].inverse_or_zero();
    l[5][5] = pivot(d.z - l[5][3] * l[5][3] - l[5][4] * l[5][4], d.z);
    // It was filled by rows.
    l.transposed()
}

/// `L⁻¹ v` for an `L` from [`root`], with 0 for each locked motion.
fn forward_substitute(l: &Mat6, mut v: Vec6) -> Vec6 {
    for i in 0..6 {
        let solved = v[i] * l[i][i].inverse_or_zero();
        v -= l[i] * solved;
        v[i] = solved;
    }
    v
}
