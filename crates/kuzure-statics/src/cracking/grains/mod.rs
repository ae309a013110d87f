//! Cracking on a few hundred rigid grains of voxels, for what is too large to re-solve each round.
//!
//! Grains part only at their seams. Where each is one voxel, this is the frame model itself.

mod build;
mod seam;
mod split;

use kuzure_core::lanes::SimdLevel;
use kuzure_core::math::{Sym3, Vec3};

pub(crate) use build::Plan;

use super::sets::Sets;
use super::{Joints, Load, overloads, worst};
use crate::frame::{Bond, Frame, Node, Status};
use crate::solve::block::{self, Block, Six};
use crate::solve::cholesky::{Cholesky, Indefinite};
use crate::solve::spring::{GROUND, force_from, lever, motion_at};
use seam::Seam;

/// Each grain hangs in place on a faint spring, of this many times its mass over the squared edge
/// of a voxel, in m²/s². It keeps what has come loose solvable.
const TETHER: f64 = 0.01;

/// The same in a free body. There the springs take up the whole load in proportion to mass, so
/// they are its inertial forces, however it has split.
const FREE_TETHER: f64 = 10.0;

/// The work of gathering one voxel, and of reading one bond of a seam.
const VOXEL_WORK: u64 = 60;
const FACE_WORK: u64 = 4;

#[derive(Clone)]
struct Grain {
    /// None are left once it has come loose.
    nodes: Vec<Node>,
    /// The centre of mass, in cells.
    centre: Vec3<f64>,
    mass: f64,
    inertia: Sym3<f64>,
    load: Six,
}

#[derive(Clone)]
pub(crate) struct Grains {
    grains: Vec<Grain>,
    grain_of: Vec<u32>,
    seams: Vec<Seam>,
    /// The seams whose stiffness is not what the factor holds.
    stale: Vec<usize>,
    factor: Cholesky,
    path: SimdLevel,
    voxel_size: f64,
    free: bool,
    gravity: [f64; 3],
    pub work: u64,
}

impl Grains {
    /// Divides a frame. If it is `free`, its inertia balances its loads, and gravity drops out.
    pub fn new(frame: &Frame, plan: &Plan, free: bool, path: SimdLevel) -> Self {
        let (grains, grain_of) = build::grains(frame, plan);
        let mut seams = build::seams(frame, plan, &grains, &grain_of);
        seams.iter_mut().for_each(|seam| seam.applied = seam.stiffness());
        let pairs = seams.iter().map(|seam| seam.grains.into()).filter(|&(_, b)| b != GROUND);
        let factor = Cholesky::ordered(grains.len(), pairs, u64::MAX).expect("there is no limit");
        let (voxel_size, work) = (frame.setup().voxel_size, VOXEL_WORK * frame.len() as u64);
        let (stale, gravity) = (Vec::new(), frame.gravity());
        let mut all =
            Self { grains, grain_of, seams, stale, factor, path, voxel_size, free, gravity, work };
        all.assemble();
        all
    }

    /// Whether so many grains have gone that dividing the rest again would be finer.
    pub fn is_depleted(&self) -> bool {
        4 * self.grains.iter().filter(|grain| grain.nodes.is_empty()).count() > self.grains.len()
    }

    /// Replaces every load but the weights.
    pub fn set_loads(&mut self, frame: &Frame, loads: impl Iterator<Item = (Node, Load)>) {
        self.grains.iter_mut().for_each(|grain| grain.load = [0.0; 6]);
        for (node, Load { force, torque }) in loads {
            let grain = &mut self.grains[self.grain_of[node.index()] as usize];
            let arm = (build::centre(frame.cell(node)) - grain.centre) * self.voxel_size;
            let load = [force.x, force.y, force.z, torque.x, torque.y, torque.z];
            grain.load = block::plus(grain.load, &force_from(load, arm.to_array()));
        }
    }

    /// The seams whose utilisation is above `least`.
    pub fn strained(&mut self, least: f64) -> Vec<(usize, f64)> {
        self.work += FACE_WORK * self.seams.iter().map(|it| it.faces.len() as u64).sum::<u64>();
        let all = self.seams.iter().map(Seam::utilisation).enumerate();
        all.filter(|&(_, utilisation)| utilisation > least).collect()
    }

    pub fn bonds(&self, seam: usize) -> impl Iterator<Item = Bond> {
        self.seams[seam].faces.iter().map(|face| face.bond)
    }

    /// Of [strained](Self::strained) seams, cracks the worst of each connected structure.
    pub fn crack_worst(&mut self, mut strained: Vec<(usize, f64)>, share: f64) -> Vec<Bond> {
        strained.retain(|&(_, utilisation)| overloads(utilisation));
        let mut structures = self.structures();
        let chosen =
            worst(&strained, share, |seam| structures.find(self.seams[seam].grains[0] as usize));
        self.stale.extend(&chosen);
        chosen.into_iter().flat_map(|seam| self.seams[seam].crack()).collect()
    }

    /// Deletes the cracks for which `doomed` holds, a seam at a time.
    fn delete(&mut self, doomed: impl Fn(&Seam) -> bool) -> Vec<Bond> {
        let mut deleted = Vec::new();
        for (index, seam) in self.seams.iter_mut().enumerate() {
            if seam.cracked && doomed(seam) {
                deleted.extend(seam.delete_cracks());
                self.stale.push(index);
            }
        }
        deleted
    }

    pub fn delete_cracks(&mut self) {
        self.delete(|_| true);
    }

    /// Takes out the voxels with no path to the ground.
    pub fn take_loose(&mut self) -> Vec<Node> {
        let (mut structures, mut held) = (self.structures(), vec![false; self.grains.len()]);
        for seam in self.seams.iter().filter(|it| it.grains[1] == GROUND && !it.faces.is_empty()) {
            held[structures.find(seam.grains[0] as usize)] = true;
        }
        let mut is_loose = |grain: usize| !held[structures.find(grain)];
        for seam in self.seams.iter_mut().filter(|seam| is_loose(seam.grains[0] as usize)) {
            // The factor keeps its stiffness, which now joins nothing that matters.
            (seam.faces, seam.cracked) = Default::default();
        }
        let loose = self.grains.iter_mut().enumerate().filter(|&(index, _)| is_loose(index));
        loose.flat_map(|(_, grain)| std::mem::take(&mut grain.nodes)).collect()
    }

    fn structures(&self) -> Sets {
        let mut sets = Sets::new(self.grains.len());
        for seam in self.seams.iter().filter(|it| it.grains[1] != GROUND && !it.faces.is_empty()) {
            sets.join(seam.grains[0] as usize, seam.grains[1] as usize);
        }
        sets
    }

    /// The grains of a seam, each with the matrix that takes the seam's force to its centre.
    fn ends(seam: &Seam) -> Vec<(u32, Block)> {
        let levers = [lever(seam.arms[0]), block::negated(&lever(seam.arms[1]))];
        seam.grains.into_iter().zip(levers).filter(|&(grain, _)| grain != GROUND).collect()
    }

    fn assemble(&mut self) {
        self.factor.clear();
        let tether = if self.free { FREE_TETHER } else { TETHER } / self.voxel_size.powi(2);
        for (index, Grain { mass, inertia, .. }) in (0..).zip(&self.grains) {
            let matrix = block::matrix_of(|[x, y, z, a, b, c]| {
                let spin = *inertia * Vec3::new(a, b, c);
                [mass * x, mass * y, mass * z, spin.x, spin.y, spin.z]
            });
            self.factor.add(index, index, &matrix, tether);
        }
        for seam in &self.seams {
            let ends = Self::ends(seam);
            for (at, (row, left)) in ends.iter().enumerate() {
                let pull = block::product(left, &seam.applied);
                for (column, right) in &ends[at..] {
                    let value = block::product(&pull, &block::transposed(right));
                    self.factor.add(*row, *column, &value, 1.0);
                }
            }
        }
        self.work += 40 * self.seams.len() as u64;
    }

    /// Brings the factor up to date with the seams, or starts a new one if that is cheaper.
    fn follow(&mut self) {
        self.stale.sort_unstable();
        self.stale.dedup();
        let cost = |&seam: &usize| self.factor.update_work(self.seams[seam].grains[0]);
        let mut updated = self.factor.is_factored()
            && self.stale.iter().map(cost).sum::<u64>() < self.factor.factor_work();
        for index in self.stale.drain(..) {
            let seam = &mut self.seams[index];
            let mut change = seam.stiffness();
            let before = std::mem::replace(&mut seam.applied, change);
            block::add_scaled(&mut change, &before, -1.0);
            self.work += 8 * FACE_WORK * seam.faces.len() as u64;
            if updated {
                let work = self.factor.update(self.path, &Self::ends(seam), &change);
                (updated, self.work) = (work.is_ok(), self.work + work.unwrap_or(0));
            }
        }
        if !updated {
            self.assemble();
        }
    }
}

impl Joints for Grains {
    /// A seam has many corners, and the last few to settle hardly change its forces.
    const CORNER_STEPS: u32 = 6;

    fn solve(&mut self, budget: u64) -> Status {
        if !self.stale.is_empty() {
            self.follow();
        }
        match self.factor.factor(self.path, budget.max(1)) {
            Ok(work) => self.work += work,
            Err(Indefinite) => return Status::Failed,
        }
        if !self.factor.is_factored() {
            return Status::Unfinished;
        }
        let load = |grain: &Grain| match grain.nodes.is_empty() {
            true => [0.0; 6],
            false if self.free => grain.load,
            false => {
                let [x, y, z] = self.gravity.map(|part| part * grain.mass);
                block::plus(grain.load, &[x, y, z, 0.0, 0.0, 0.0])
            }
        };
        let mut motions: Vec<_> = self.grains.iter().map(load).collect();
        self.factor.solve(self.path, &mut motions);
        self.work += self.factor.solve_work() + 4 * self.seams.len() as u64;
        for seam in &mut self.seams {
            let [a, b] = [0, 1].map(|end| {
                let motion = motions.get(seam.grains[end] as usize);
                motion_at(*motion.unwrap_or(&[0.0; 6]), seam.arms[end])
            });
            seam.deformation = block::scaled(block::minus(b, &a), seam.share);
        }
        let sound = motions.as_flattened().iter().all(|part| part.is_finite());
        if sound { Status::Converged } else { Status::Failed }
    }

    fn shift_corners(&mut self) -> bool {
        let cracked = self.seams.iter_mut().enumerate().filter(|(_, seam)| seam.cracked);
        self.stale.extend(cracked.filter_map(|(at, seam)| seam.shift_corners().then_some(at)));
        !self.stale.is_empty()
    }

    fn delete_failed(&mut self) -> Vec<Bond> {
        let voxel_size = self.voxel_size;
        self.delete(|seam| seam.fails(voxel_size))
    }
}
