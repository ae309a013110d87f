//! Undoing the part of a contact impulse that a broken body could not have carried.
//!
//! The rigid solver treats every body as unbreakable, so a thin arm stops a falling block. If
//! the arm then breaks at a tenth of that impulse, the velocities of the bodies in the impact are
//! blended nine tenths of the way back to those before the step. One blend factor for the whole
//! group conserves momentum and adds no energy.

use kuzure_core::math::Vec3;
use kuzure_core::union_find::UnionFind;
use kuzure_rigid::{BodyId, BodyKind, Error, World};
use rustc_hash::FxHashMap;

use super::impacts::Impact;
use crate::tuning::MIN_LINKING_IMPULSE;

#[derive(Clone, Copy, Debug)]
struct SavedVelocity {
    body: BodyId,
    linear: Vec3,
    angular: Vec3,
}

/// The velocity of each dynamic body before a step.
#[derive(Clone, Debug)]
pub(super) struct SavedVelocities {
    bodies: Vec<SavedVelocity>,
}

/// Totals over bodies that struck each other in one step, in newton seconds.
#[derive(Clone, Copy, Default)]
struct ImpactGroup {
    /// The transient impulse at contacts where something broke.
    breaking_impulse: f32,
    /// The part of that impulse beyond the strength of what broke.
    excess_impulse: f32,
    max_momentum_change: f32,
}

impl SavedVelocities {
    pub fn of(world: &World) -> Self {
        let dynamic = world.bodies().filter(|body| body.kind() == BodyKind::Dynamic);
        let saved = dynamic.map(|body| SavedVelocity {
            body: body.id(),
            linear: body.velocity().into(),
            angular: body.angular_velocity().into(),
        });
        Self { bodies: saved.collect() }
    }

    fn get(&self, body: BodyId) -> Option<&SavedVelocity> {
        self.bodies.iter().find(|saved| saved.body == body)
    }

    pub fn linear(&self, body: BodyId) -> Option<Vec3> {
        Some(self.get(body)?.linear)
    }

    pub fn restore_spin(&self, world: &mut World, body: BodyId) -> Result<(), Error> {
        self.get(body)
            .map_or(Ok(()), |saved| world.body_mut(body)?.set_angular_velocity(saved.angular))
    }

    /// `excess` gives the fraction of an impact that was beyond the strength of what it struck.
    pub fn undo_excess(
        &self,
        world: &mut World,
        impacts: &[Impact],
        excess: impl Fn(&Impact) -> f32,
    ) -> Result<(), Error> {
        let by_body: FxHashMap<_, _> =
            self.bodies.iter().map(|saved| saved.body).zip(0_usize..).collect();
        let indices = |impact: &Impact| impact.bodies.map(|id| by_body.get(&id?).copied());
        let mut max_impulse = vec![0.0_f32; self.bodies.len()];
        for impact in impacts {
            for index in indices(impact).into_iter().flatten() {
                max_impulse[index] = max_impulse[index].max(impact.transient_impulse);
            }
        }
        let mut sets = UnionFind::new(self.bodies.len());
        for impact in impacts {
            if let [Some(a), Some(b)] = indices(impact)
                && impact.transient_impulse
                    > MIN_LINKING_IMPULSE * max_impulse[a].max(max_impulse[b])
            {
                sets.union(a, b);
            }
        }

        let mut groups = vec![ImpactGroup::default(); self.bodies.len()];
        for impact in impacts {
            let excess = excess(impact);
            // A contact between two groups counts for the body to which it matters more.
            let owner = (indices(impact).into_iter().flatten())
                .min_by(|&a, &b| max_impulse[a].total_cmp(&max_impulse[b]));
            if let Some(index) = owner.filter(|_| excess > 0.0) {
                let group = &mut groups[sets.find(index)];
                group.excess_impulse += excess * impact.transient_impulse;
                group.breaking_impulse += impact.transient_impulse;
            }
        }
        for (index, saved) in self.bodies.iter().enumerate() {
            let Ok(body) = world.body(saved.body) else { continue };
            let group = &mut groups[sets.find(index)];
            let change = body.mass() * (Vec3::from(body.velocity()) - saved.linear).length();
            group.max_momentum_change = group.max_momentum_change.max(change);
        }
        for (index, saved) in self.bodies.iter().enumerate() {
            let group = groups[sets.find(index)];
            if group.excess_impulse > 0.0 && world.body(saved.body).is_ok() {
                let total = group.breaking_impulse.max(group.max_momentum_change);
                saved.blend_into(world, group.excess_impulse / total)?;
            }
        }
        Ok(())
    }
}

impl SavedVelocity {
    fn blend_into(&self, world: &mut World, weight: f32) -> Result<(), Error> {
        let blend = |now: [f32; 3], saved: Vec3| Vec3::from(now) * (1.0 - weight) + saved * weight;
        let body = world.body(self.body)?;
        let linear = blend(body.velocity(), self.linear);
        let angular = blend(body.angular_velocity(), self.angular);
        let mut body = world.body_mut(self.body)?;
        body.set_velocity(linear)?;
        body.set_angular_velocity(angular)
    }
}
