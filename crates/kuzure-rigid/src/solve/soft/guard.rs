//! Keeping joints and columns from making energy.
//!
//! A substep starts by repeating the last one's impulses. After a rope has snapped taut, or a column has
//! landed, one pass cannot take that back, and would throw it. So where an island's impulses have added
//! kinetic energy, they are all scaled to what leaves it the least.

use std::ops::Range;

use kuzure_core::executor::DisjointSlice;
use kuzure_core::math::{Real, Sym3, Vec3};

use super::passes::Rows;
use crate::body::{Mass, Twist};
use crate::islands::{KINEMATIC, Span};
use crate::joint::LOOSE;
use crate::solve::plan::Method;
use crate::solve::sheet::{Shared, Sheet};
use crate::tuning::SETTLING;

#[derive(Debug, Default)]
pub(super) struct Guard {
    /// The slots of each island that is watched, and the square of the speed that it may gain.
    islands: Vec<(Range<usize>, f32)>,
    /// For each slot of those: its mass and inertia, and the share of its impulses that stays.
    masses: Vec<Mass>,
    shares: Vec<f32>,
}

impl Guard {
    /// Watches the islands whose joints are not solved exactly, and those whose contacts needed more
    /// substeps, unless something drives them.
    pub fn watch(&mut self, sheet: &Sheet, substeps: u32, shared: Shared<'_>) {
        self.islands.clear();
        let has_more = substeps > Method::plain_substeps(shared.step.dt).into();
        if sheet.joints.is_empty() && !has_more {
            return;
        }
        let (all, Range { start, end }) = (shared.islands, sheet.span.bodies.clone());
        let is_watched = |island: &&Span| {
            let (ties, joints) =
                (&all.ties[island.ties.clone()], &all.joints[island.joints.clone()]);
            let terms = joints
                .iter()
                .map(|tie| shared.links.read(tie.contact as usize, |it| it.joint.terms));
            let is_inexact = || {
                !ties.is_empty()
                    || joints.first().is_some_and(|it| it.colour == LOOSE)
                    || terms.clone().any(|it| it.is_free())
            };
            (has_more || !joints.is_empty())
                && is_inexact()
                && terms.clone().all(|it| it.motor.is_none() && it.spring.is_none())
                && ties.iter().chain(joints).all(|tie| !tie.slots.contains(&KINEMATIC))
        };
        let own = all.list[all.list.partition_point(|it| it.bodies.start < start)..].iter();
        let slot = |body: usize| body - start + sheet.fixed;
        let watched = own.take_while(|it| it.bodies.end <= end).filter(is_watched);
        let leeway = |it: &Span| if it.joints.is_empty() { SETTLING * SETTLING } else { 0.0 };
        let entry = |it: &Span| (slot(it.bodies.start)..slot(it.bodies.end), leeway(it));
        self.islands.extend(watched.map(entry));
        self.masses.resize(sheet.bodies.len(), Mass::default());
        for slot in self.islands.iter().flat_map(|(slots, _)| slots.clone()) {
            let Mass { inertia, mass, damping } = sheet.mobility[slot];
            let about_z = Vec3::new(0.0, 0.0, inertia.diagonal.z.inverse_or_zero());
            let inertia =
                if shared.step.planar { Sym3::from_diagonal(about_z) } else { inertia.inverse() };
            self.masses[slot] = Mass { inertia, mass: mass.inverse_or_zero(), damping };
        }
    }

    /// Given the velocities without impulses. If it scales any, it returns each slot's share.
    pub fn restrain(
        &mut self,
        bodies: &Rows<'_>,
        free: DisjointSlice<'_, Twist>,
    ) -> Option<&[f32]> {
        self.shares.clear();
        let read = |slot| (free.read(slot, |row| *row), bodies.velocity.read(slot, |row| *row));
        for (slots, leeway) in &self.islands {
            let (mut taken, mut square, mut mass) = (0.0, 0.0, 0.0);
            for slot in slots.clone() {
                let (before, after) = read(slot);
                mass += self.masses[slot].mass;
                let impulse = self.masses[slot].respond(after - before, false);
                (taken, square) =
                    (taken - impulse.dot(before), square + impulse.dot(after - before));
            }
            if square > 2.0 * taken + mass * leeway {
                let share = (taken * square.inverse_or_zero()).simd_max(0.0);
                self.shares.resize(self.masses.len(), 1.0);
                for slot in slots.clone() {
                    let (before, after) = read(slot);
                    bodies.velocity.update(slot, |row| *row = before + (after - before) * share);
                    self.shares[slot] = share;
                }
            }
        }
        (!self.shares.is_empty()).then_some(&self.shares)
    }
}
