//! Giving back the speed that a broken thing could not have taken.
//!
//! In a step every body is unbreakable, so a pane of glass stops a cannon ball dead. If it then
//! breaks at a tenth of that blow, the bodies in the impact get nine tenths of the way back to
//! their speeds before. All go back by the same share, which keeps momentum and adds no energy.

use kuzure_core::math::Vec3;
use kuzure_core::union_find::UnionFind;
use kuzure_rigid::{BodyId, BodyKind, Error, World};
use rustc_hash::FxHashMap;

use super::blows::Blow;

/// A contact passes an impact on if it has this share of the largest impact on a body of its pair.
const PASSED_ON: f32 = 0.02;

/// The velocity and the spin of each dynamic body before a step.
#[derive(Clone, Debug, Default)]
pub(super) struct Speeds {
    bodies: Vec<(BodyId, Vec3, Vec3)>,
    places: FxHashMap<BodyId, usize>,
}

impl Speeds {
    pub fn read(&mut self, world: &World) {
        let moving = world.bodies().filter(|body| body.kind() == BodyKind::Dynamic);
        self.bodies.clear();
        self.bodies
            .extend(moving.map(|it| (it.id(), it.velocity().into(), it.angular_velocity().into())));
        self.places.clear();
        self.places.extend(self.bodies.iter().enumerate().map(|(place, body)| (body.0, place)));
    }

    /// `excess` gives the share of a blow that was more than what it struck could bear.
    pub fn give_back(
        &self,
        world: &mut World,
        blows: &[Blow],
        excess: impl Fn(&Blow) -> f32,
    ) -> Result<(), Error> {
        let ends = |blow: &Blow| blow.bodies.map(|body| self.places.get(&body?).copied());
        let mut largest = vec![0.0_f32; self.bodies.len()];
        for blow in blows {
            ends(blow)
                .into_iter()
                .flatten()
                .for_each(|at| largest[at] = largest[at].max(blow.impact));
        }
        let mut crashes = UnionFind::new(self.bodies.len());
        for blow in blows {
            if let [Some(a), Some(b)] = ends(blow)
                && blow.impact > PASSED_ON * largest[a].max(largest[b])
            {
                crashes.union(a, b);
            }
        }

        let mut sums = vec![Crash::default(); self.bodies.len()];
        for blow in blows {
            let excess = excess(blow);
            let heavier =
                ends(blow).into_iter().flatten().min_by(|&a, &b| largest[a].total_cmp(&largest[b]));
            if let Some(at) = heavier.filter(|_| excess > 0.0) {
                let crash = &mut sums[crashes.find(at)];
                crash.excess += excess * blow.impact;
                crash.broken += blow.impact;
            }
        }
        for (at, &(id, velocity, _)) in self.bodies.iter().enumerate() {
            let (body, crash) = (world.body(id)?, &mut sums[crashes.find(at)]);
            let change = body.mass() * (Vec3::from(body.velocity()) - velocity).length();
            crash.greatest = crash.greatest.max(change);
        }
        for (at, &(id, velocity, spin)) in self.bodies.iter().enumerate() {
            let Crash { excess, broken, greatest } = sums[crashes.find(at)];
            if excess > 0.0 {
                let (body, share) = (world.body(id)?, excess / broken.max(greatest));
                let back =
                    |now: [f32; 3], before: Vec3| Vec3::from(now) * (1.0 - share) + before * share;
                let (velocity, spin) =
                    (back(body.velocity(), velocity), back(body.angular_velocity(), spin));
                let mut body = world.body_mut(id)?;
                body.set_velocity(velocity)?;
                body.set_angular_velocity(spin)?;
            }
        }
        Ok(())
    }
}

/// Bodies that struck each other in one step. All three are impulses.
#[derive(Clone, Copy, Default)]
struct Crash {
    /// What went into things that broke, and how much of it they could not bear.
    broken: f32,
    excess: f32,
    /// The greatest change of one body's momentum.
    greatest: f32,
}
