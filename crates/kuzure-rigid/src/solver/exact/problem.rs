//! An island's step, as a convex problem in double precision.
//!
//! A body's unknown is its change of velocity, in coordinates in which its mass matrix is the
//! identity. A motion that is locked is then just a column of zeros.

use kuzure_core::math::{Real, Sym3, Vec3};

use super::block::{self, Block, Six, ZERO};
use super::cone::Cone;
use super::contact_law::ContactLaw;
use super::ordering::Ordering;
use crate::dynamics::body::{MassMatrix, SpatialVec};
use crate::dynamics::contact::{ContactFrame, Forces, Manifold};
use crate::solver::set::{SolverContext, SolverSet};

/// A contact. Its six coordinates are the relative velocity of its centre along the normal and the
/// two tangents, and then the relative spin about the same axes.
#[derive(Debug)]
pub(super) struct ContactBlock {
    /// For each dynamic body: its position in the elimination order, and the Jacobian from its
    /// unknown to the six coordinates. If there are two, the earlier comes first.
    sides: [(usize, Block); 2],
    side_count: usize,
    /// The block of the matrix that couples two sides.
    pub coupling: usize,
    /// The six coordinates if no contact acted.
    pub free: Six,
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
    pub ordering: Ordering,
    pub law: ContactLaw,
    pub blocks: Vec<ContactBlock>,
    pub points: Vec<ConePoint>,
    /// In elimination order: each body's velocity at the start of the step, and what external
    /// forces add to it.
    pub start: Vec<Six>,
    pub load_velocities: Vec<Six>,
    /// In elimination order: the square root of each inverse mass matrix, which turns an unknown
    /// into a velocity.
    roots: Vec<Block>,
}

impl ContactBlock {
    #[inline(always)]
    pub fn sides(&self) -> &[(usize, Block)] {
        &self.sides[..self.side_count]
    }

    /// Adds to the six coordinates what the bodies' unknowns make of them.
    #[inline(always)]
    pub fn motion(&self, mut sum: Six, unknowns: &[Six]) -> Six {
        for (position, map) in self.sides() {
            block::add_times(&mut sum, 1.0, map, &unknowns[*position]);
        }
        sum
    }

    /// Adds to the bodies' unknowns the effect of an impulse in the six coordinates.
    #[inline(always)]
    pub fn apply_impulse(&self, impulse: &Six, unknowns: &mut [Six]) {
        for (position, map) in self.sides() {
            block::add_transposed_times(&mut unknowns[*position], 1.0, map, impulse);
        }
    }
}

impl ConePoint {
    /// The point's velocity, given its contact's.
    #[inline(always)]
    pub fn velocity(&self, m: &Six) -> Cone {
        let normal = m[0] + self.v * m[4] - self.u * m[5];
        Cone::new(
            normal,
            self.friction * (m[1] - self.v * m[3]),
            self.friction * (m[2] + self.u * m[3]),
        )
    }

    /// An impulse at the point, in its contact's coordinates.
    #[inline(always)]
    pub fn wrench(&self, x: Cone) -> Six {
        let (first, second) = (self.friction * x.y, self.friction * x.z);
        [x.x, first, second, self.u * second - self.v * first, self.v * x.x, -self.u * x.x]
    }

    /// The point's speed in the contact's plane.
    #[inline(always)]
    pub fn slip(&self, m: &Six) -> f64 {
        let (first, second) = (m[1] - self.v * m[3], m[2] + self.u * m[3]);
        (first * first + second * second).sqrt()
    }

    /// Adds a stiffness at the point to one in its contact's coordinates.
    #[inline(always)]
    pub fn add_stiffness(&self, stiffness: &Sym3<f64>, sum: &mut Block) {
        let Sym3 { diagonal: d, off_diagonal: m } = *stiffness;
        let normal = self.wrench(Cone::new(d.x, m.z, m.y));
        let first = self.wrench(Cone::new(m.z, d.y, m.x) * self.friction);
        let second = self.wrench(Cone::new(m.y, m.x, d.z) * self.friction);
        for i in 0..6 {
            sum[0][i] += normal[i];
            sum[1][i] += first[i];
            sum[2][i] += second[i];
            sum[3][i] += self.u * second[i] - self.v * first[i];
            sum[4][i] += self.v * normal[i];
            sum[5][i] -= self.u * normal[i];
        }
    }
}

impl Problem {
    /// Returns the block products in one factorisation.
    pub fn build(&mut self, set: &SolverSet, context: SolverContext<'_>) -> u64 {
        let (fixed, bodies, dt) =
            (set.first_dynamic as u32, &set.bodies[set.first_dynamic..], context.step.dt);
        let inner = set.contacts.iter().filter(|entry| entry.slots[0].min(entry.slots[1]) >= fixed);
        let blocks = inner.map(|entry| entry.slots.map(|slot| slot - fixed));
        let products = self.ordering.analyse(bodies.len(), blocks, u64::MAX).unwrap_or(u64::MAX);
        let states = bodies.iter().map(|&body| *context.states.get(body as usize));
        self.law = ContactLaw::new(states, context.step);

        self.roots.resize(bodies.len(), ZERO);
        self.start.resize(bodies.len(), [0.0; 6]);
        self.load_velocities.resize(bodies.len(), [0.0; 6]);
        for (slot, &position) in (set.first_dynamic..).zip(&self.ordering.positions) {
            let (position, root) =
                (position as usize, root(&set.inv_mass[slot], context.step.planar));
            self.start[position] = divide(&root, six(set.velocity[slot]));
            self.load_velocities[position] = divide(&root, six(set.acceleration[slot] * dt));
            self.roots[position] = root;
        }
        self.blocks.clear();
        self.points.clear();
        for entry in &set.contacts {
            self.add(&context.manifold(entry), entry.slots.map(|slot| slot as usize), set, dt);
        }
        products
    }

    fn add(&mut self, manifold: &Manifold, slots: [usize; 2], set: &SolverSet, dt: f32) {
        let (axes, first_point) = (manifold.frame(), self.points.len());
        let mut contact = ContactBlock {
            sides: [(0, ZERO); 2],
            side_count: 0,
            coupling: 0,
            free: [0.0; 6],
            points: 0..0,
            heavier: 0.0,
        };
        for (slot, (arm, sign)) in slots.into_iter().zip([(axes.arm_a, -1.0), (axes.arm_b, 1.0)]) {
            let (rows, mut free) = (jacobian(&axes, arm), six(set.velocity[slot]));
            block::add_scaled(&mut free, 1.0, &six(set.acceleration[slot] * dt));
            block::add_times(&mut contact.free, sign, &rows, &free);
            if let Some(body) = slot.checked_sub(set.first_dynamic) {
                let (position, map) = &mut contact.sides[contact.side_count];
                *position = self.ordering.positions[body] as usize;
                for (mapped, row) in map.iter_mut().zip(&rows) {
                    block::add_transposed_times(mapped, sign, &self.roots[*position], row);
                }
                contact.side_count += 1;
                contact.heavier = contact.heavier.max(1.0 / f64::from(set.inv_mass[slot].mass));
            }
        }
        if contact.side_count == 2 {
            if contact.sides[0].0 > contact.sides[1].0 {
                contact.sides.swap(0, 1);
            }
            contact.coupling =
                self.ordering.block(contact.sides[0].0 as u32, contact.sides[1].0 as u32);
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

    /// In elimination order: the factor from an unknown to a speed.
    pub fn per_root_mass(&self) -> impl Iterator<Item = f64> {
        self.roots.iter().map(|root| root[0][0])
    }

    /// The set's velocities, in elimination order and in the coordinates of the unknowns.
    pub fn read_velocities(&self, set: &SolverSet, velocities: &mut Vec<Six>) {
        velocities.resize(self.roots.len(), [0.0; 6]);
        for (slot, &position) in (set.first_dynamic..).zip(&self.ordering.positions) {
            velocities[position as usize] =
                divide(&self.roots[position as usize], six(set.velocity[slot]));
        }
    }

    /// Gives the bodies such velocities, and moves them through the step.
    pub fn store_motion(&self, velocities: &[Six], set: &mut SolverSet, dt: f32) {
        for (slot, &position) in (set.first_dynamic..).zip(&self.ordering.positions) {
            let mut v = [0.0; 6];
            block::add_times(
                &mut v,
                1.0,
                &self.roots[position as usize],
                &velocities[position as usize],
            );
            set.velocity[slot] = SpatialVec::new(
                Vec3::new(v[0], v[1], v[2]).to_f32(),
                Vec3::new(v[3], v[4], v[5]).to_f32(),
            );
            set.delta[slot] = set.delta[slot] + set.velocity[slot] * dt;
        }
    }

    /// Stores each point's impulse to its manifold.
    pub fn store_forces(
        &self,
        impulses: impl Fn(usize) -> Cone,
        set: &SolverSet,
        context: SolverContext<'_>,
    ) {
        let dt = context.step.dt;
        for (contact, entry) in self.blocks.iter().zip(&set.contacts) {
            let manifold = context.manifold(entry);
            let (mut normal, mut sum) = ([0.0; 4], [0.0; 6]);
            for (point, cone_point) in manifold.points().zip(contact.points.clone()) {
                let force = impulses(cone_point) * (1.0 / f64::from(dt));
                normal[point] = force.x as f32;
                block::add_scaled(&mut sum, 1.0, &self.points[cone_point].wrench(force));
            }
            let local_friction = Vec3::new(sum[1], sum[2], sum[3]).to_f32();
            context
                .set_forces(entry.contact, Forces::new(normal, local_friction, &manifold.frame()));
        }
    }
}

fn six(twist: SpatialVec) -> Six {
    let (a, b) = (twist.linear.to_f64(), twist.angular.to_f64());
    [a.x, a.y, a.z, b.x, b.y, b.z]
}

/// The map from a body's velocity to a contact's six coordinates.
fn jacobian(axes: &ContactFrame<f32>, arm: Vec3) -> Block {
    let mut rows = ZERO;
    for (row, direction) in [axes.normal, axes.tangent1, axes.tangent2].into_iter().enumerate() {
        let (d, lever) = (direction.to_f64(), arm.to_f64().cross(direction.to_f64()));
        rows[row] = [d.x, d.y, d.z, lever.x, lever.y, lever.z];
        rows[row + 3] = [0.0, 0.0, 0.0, d.x, d.y, d.z];
    }
    rows
}

/// The lower triangular `L` for which `L Lᵀ` is the inverse mass matrix.
fn root(inv_mass: &MassMatrix, planar: bool) -> Block {
    let (linear, inertia, mut l) =
        (f64::from(inv_mass.mass).sqrt(), inv_mass.inertia.to_f64(), ZERO);
    (l[0][0], l[1][1], l[2][2]) = (linear, linear, if planar { 0.0 } else { linear });
    // For a needle, rounding can leave no trace of the inertia across it.
    let pivot = |rest: f64, whole: f64| rest.max(1e-7 * whole).sqrt();
    let (d, mixed) = (inertia.diagonal, inertia.off_diagonal);
    l[3][3] = d.x.sqrt();
    (l[4][3], l[5][3]) = (mixed.z * l[3][3].inverse_or_zero(), mixed.y * l[3][3].inverse_or_zero());
    l[4][4] = pivot(d.y - l[4][3] * l[4][3], d.y);
    l[5][4] = (mixed.x - l[5][3] * l[4][3]) * l[4][4].inverse_or_zero();
    l[5][5] = pivot(d.z - l[5][3] * l[5][3] - l[5][4] * l[5][4], d.z);
    l
}

/// `L⁻¹ v` for an `L` from [`root`], with 0 for each locked motion.
fn divide(l: &Block, v: Six) -> Six {
    let mut out = [0.0; 6];
    for i in 0..6 {
        out[i] = (v[i] - block::dot(&l[i], &out)) * l[i][i].inverse_or_zero();
    }
    out
}
