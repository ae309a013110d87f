//! An island's step, as a convex problem in double precision.
//!
//! A body's unknown is its change of velocity, in coordinates in which its mass matrix is the
//! identity. A motion that is locked is then just a column of zeros.

use kuzure_core::math::{Real, Sym3, Vec3};

use super::block::{self, Block, Six, ZERO};
use super::cone::Cone;
use super::law::Law;
use super::ordering::Ordering;
use crate::body::{Mass, Twist};
use crate::contact::{Axes, Forces, Manifold};
use crate::solve::sheet::{Shared, Sheet};

/// A contact. Its six coordinates are the relative velocity of its middle along the normal and the
/// two tangents, and then the relative spin about the same axes.
#[derive(Debug)]
pub(super) struct Link {
    /// The turn of each body that can move, and the map from its unknown to the six coordinates.
    /// If there are two, the earlier turn comes first.
    sides: [(usize, Block); 2],
    side_count: usize,
    /// The block of the matrix that couples two sides.
    pub coupling: usize,
    /// The six coordinates if no contact acted.
    pub free: Six,
    pub spots: std::ops::Range<usize>,
    /// The mass of the heavier body that can move.
    pub heavier: f64,
}

/// A point of a contact. Its impulse along the tangents is divided by the coefficient of friction,
/// and its velocity multiplied by it, which turns the friction cone into the standard one.
#[derive(Clone, Copy, Debug)]
pub(super) struct Spot {
    u: f64,
    v: f64,
    pub friction: f64,
    /// See [`Law::allowance`].
    pub allowance: f64,
    /// Last step's friction, from which this step's spring starts.
    pub carried: Cone,
    /// The contact's mean impulse a point in the last step.
    pub load: f64,
    /// The reduced mass of the two bodies.
    pub mass: f64,
}

#[derive(Debug, Default)]
pub(super) struct Problem {
    pub ordering: Ordering,
    pub law: Law,
    pub links: Vec<Link>,
    pub spots: Vec<Spot>,
    /// By turn: the velocity at the start of the step, and what the load adds to it.
    pub start: Vec<Six>,
    pub kicks: Vec<Six>,
    /// By turn: the square root of the mobility, which turns an unknown into a velocity.
    roots: Vec<Block>,
}

impl Link {
    #[inline(always)]
    pub fn sides(&self) -> &[(usize, Block)] {
        &self.sides[..self.side_count]
    }

    /// Adds to the six coordinates what the bodies' unknowns make of them.
    #[inline(always)]
    pub fn motion(&self, mut sum: Six, unknowns: &[Six]) -> Six {
        for (turn, map) in self.sides() {
            block::add_times(&mut sum, 1.0, map, &unknowns[*turn]);
        }
        sum
    }

    /// Adds to the bodies' unknowns the effect of an impulse in the six coordinates.
    #[inline(always)]
    pub fn push(&self, impulse: &Six, unknowns: &mut [Six]) {
        for (turn, map) in self.sides() {
            block::add_transposed_times(&mut unknowns[*turn], 1.0, map, impulse);
        }
    }
}

impl Spot {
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
    pub fn spread(&self, x: Cone) -> Six {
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
        let normal = self.spread(Cone::new(d.x, m.z, m.y));
        let first = self.spread(Cone::new(m.z, d.y, m.x) * self.friction);
        let second = self.spread(Cone::new(m.y, m.x, d.z) * self.friction);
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
    pub fn pose(&mut self, sheet: &Sheet, shared: Shared<'_>) -> u64 {
        let (fixed, bodies, dt) =
            (sheet.fixed as u32, &sheet.bodies[sheet.fixed..], shared.step.dt);
        let inner = sheet.ties.iter().filter(|tie| tie.slots[0].min(tie.slots[1]) >= fixed);
        let links = inner.map(|tie| tie.slots.map(|slot| slot - fixed));
        let products = self.ordering.analyse(bodies.len(), links, u64::MAX).unwrap_or(u64::MAX);
        let states = bodies.iter().map(|&body| shared.states.read(body as usize, |state| *state));
        self.law = Law::new(states, shared.step);

        self.roots.resize(bodies.len(), ZERO);
        self.start.resize(bodies.len(), [0.0; 6]);
        self.kicks.resize(bodies.len(), [0.0; 6]);
        for (slot, &turn) in (sheet.fixed..).zip(&self.ordering.turns) {
            let (turn, root) = (turn as usize, root(&sheet.mobility[slot], shared.step.planar));
            self.start[turn] = divide(&root, six(sheet.velocity[slot]));
            self.kicks[turn] = divide(&root, six(sheet.acceleration[slot] * dt));
            self.roots[turn] = root;
        }
        self.links.clear();
        self.spots.clear();
        for tie in &sheet.ties {
            self.add(&shared.manifold(tie), tie.slots.map(|slot| slot as usize), sheet, dt);
        }
        products
    }

    fn add(&mut self, manifold: &Manifold, slots: [usize; 2], sheet: &Sheet, dt: f32) {
        let (axes, first_spot) = (manifold.axes(), self.spots.len());
        let mut link = Link {
            sides: [(0, ZERO); 2],
            side_count: 0,
            coupling: 0,
            free: [0.0; 6],
            spots: 0..0,
            heavier: 0.0,
        };
        for (slot, (arm, sign)) in slots.into_iter().zip([(axes.arm_a, -1.0), (axes.arm_b, 1.0)]) {
            let (rows, mut free) = (jacobian(&axes, arm), six(sheet.velocity[slot]));
            block::add_scaled(&mut free, 1.0, &six(sheet.acceleration[slot] * dt));
            block::add_times(&mut link.free, sign, &rows, &free);
            if let Some(body) = slot.checked_sub(sheet.fixed) {
                let (turn, map) = &mut link.sides[link.side_count];
                *turn = self.ordering.turns[body] as usize;
                for (mapped, row) in map.iter_mut().zip(&rows) {
                    block::add_transposed_times(mapped, sign, &self.roots[*turn], row);
                }
                link.side_count += 1;
                link.heavier = link.heavier.max(1.0 / f64::from(sheet.mobility[slot].mass));
            }
        }
        if link.side_count == 2 {
            if link.sides[0].0 > link.sides[1].0 {
                link.sides.swap(0, 1);
            }
            link.coupling = self.ordering.block(link.sides[0].0 as u32, link.sides[1].0 as u32);
        }

        let gaps = manifold.gaps(&axes, sheet.drift[slots[0]], sheet.drift[slots[1]]);
        let (friction, grips) = (f64::from(manifold.plane.friction), manifold.grips(&axes));
        let load = f64::from(manifold.load() * dt) / manifold.points().count() as f64;
        let mass = 1.0 / f64::from(sheet.mobility[slots[0]].mass + sheet.mobility[slots[1]].mass);
        self.spots.extend(manifold.points().map(|point| Spot {
            u: manifold.spots.u[point].into(),
            v: manifold.spots.v[point].into(),
            friction,
            allowance:
                self.law.allowance(gaps[point], f64::from(manifold.forces.normal[point] * dt)),
            carried: Vec3::new(0.0, grips[point][0], grips[point][1]).to_f64()
                * (f64::from(dt) * friction.inverse_or_zero()),
            load,
            mass,
        }));
        self.links.push(Link { spots: first_spot..self.spots.len(), ..link });
    }

    /// By turn: what takes an unknown back to a speed.
    pub fn per_root_mass(&self) -> impl Iterator<Item = f64> {
        self.roots.iter().map(|root| root[0][0])
    }

    /// The sheet's velocities, by turn and in the bodies' own coordinates.
    pub fn read_velocities(&self, sheet: &Sheet, velocities: &mut Vec<Six>) {
        velocities.resize(self.roots.len(), [0.0; 6]);
        for (slot, &turn) in (sheet.fixed..).zip(&self.ordering.turns) {
            velocities[turn as usize] =
                divide(&self.roots[turn as usize], six(sheet.velocity[slot]));
        }
    }

    /// Gives the bodies such velocities, and moves them through the step.
    pub fn store_motion(&self, velocities: &[Six], sheet: &mut Sheet, dt: f32) {
        for (slot, &turn) in (sheet.fixed..).zip(&self.ordering.turns) {
            let mut v = [0.0; 6];
            block::add_times(&mut v, 1.0, &self.roots[turn as usize], &velocities[turn as usize]);
            sheet.velocity[slot] = Twist::new(
                Vec3::new(v[0], v[1], v[2]).to_f32(),
                Vec3::new(v[3], v[4], v[5]).to_f32(),
            );
            sheet.drift[slot] = sheet.drift[slot] + sheet.velocity[slot] * dt;
        }
    }

    /// Hands each point's impulse to its manifold.
    pub fn store_forces(
        &self,
        impulses: impl Fn(usize) -> Cone,
        sheet: &Sheet,
        shared: Shared<'_>,
    ) {
        let dt = shared.step.dt;
        for (link, tie) in self.links.iter().zip(&sheet.ties) {
            shared.manifolds.update(tie.contact as usize, |manifold| {
                let (mut normal, mut sum) = ([0.0; 4], [0.0; 6]);
                for (point, spot) in manifold.points().zip(link.spots.clone()) {
                    let force = impulses(spot) * (1.0 / f64::from(dt));
                    normal[point] = force.x as f32;
                    block::add_scaled(&mut sum, 1.0, &self.spots[spot].spread(force));
                }
                let grip = Vec3::new(sum[1], sum[2], sum[3]).to_f32();
                manifold.forces = Forces::new(normal, grip, &manifold.axes());
            });
        }
    }
}

fn six(twist: Twist) -> Six {
    let (a, b) = (twist.linear.to_f64(), twist.angular.to_f64());
    [a.x, a.y, a.z, b.x, b.y, b.z]
}

/// The map from a body's velocity to a contact's six coordinates.
fn jacobian(axes: &Axes<f32>, arm: Vec3) -> Block {
    let mut rows = ZERO;
    for (row, direction) in [axes.normal, axes.first, axes.second].into_iter().enumerate() {
        let (d, lever) = (direction.to_f64(), arm.to_f64().cross(direction.to_f64()));
        rows[row] = [d.x, d.y, d.z, lever.x, lever.y, lever.z];
        rows[row + 3] = [0.0, 0.0, 0.0, d.x, d.y, d.z];
    }
    rows
}

/// The lower triangular `L` for which `L Lᵀ` is the mobility.
fn root(mobility: &Mass, planar: bool) -> Block {
    let (linear, inertia, mut l) =
        (f64::from(mobility.mass).sqrt(), mobility.inertia.to_f64(), ZERO);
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
