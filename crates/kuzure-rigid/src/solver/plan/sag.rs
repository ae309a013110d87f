//! Predicting, in one pass down an island and one up, how `soft` would do on it.

use arrayvec::ArrayVec;
use kuzure_core::math::Vec3;
use kuzure_geometry::polygon::depth_in_hull;

use crate::dynamics::contact::Manifold;
use crate::solver::view::IslandView;
use crate::tuning::{COLUMN_SLOPE, CONTACT_OMEGA_H, HIGH_MASS_RATIO, MAX_SAG, STATIC_STIFFENING};

/// How `soft` would do on an island.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct SagEstimate {
    /// The most that a body would sink under `soft`, over what is tolerable.
    pub sag: f32,
    /// The least distance of any load from the edge of its only support, on either side, as a
    /// fraction of the way from the centre. Near the edge, a little sag decides whether it tips.
    pub tipping_margin: f32,
    /// The highest mass ratio of a body to one that it rests on.
    pub mass_ratio: f32,
    /// The highest mass ratio of two bodies that overlap deeply.
    pub crushing_ratio: f32,
    /// The mean square speed of the island's bodies relative to each other, in m²/s².
    pub relative_speed_squared: f32,
    /// Whether most bodies have one level support.
    pub is_column: bool,
    /// Whether most bodies have one support, of any slope.
    pub is_chain: bool,
    /// Whether most supports are faces, as in masonry, rather than edges and corners, as in a heap.
    pub is_masonry: bool,
    /// Whether nearly all are level too, so that no part of it is in ruins.
    pub is_coursed: bool,
    pub points: usize,
}

#[derive(Clone, Debug, Default)]
pub(super) struct SagEstimator {
    loads: Vec<CarriedLoad>,
    supports: Vec<Support>,
}

#[derive(Clone, Copy, Debug, Default)]
struct CarriedLoad {
    /// The mass that the body carries, its own included, and that mass times its offset from the body.
    mass: f32,
    moment: Vec3,
    /// Of all its supports together.
    stiffness: f32,
    supports: u32,
    sag: f32,
}

/// A contact through which one body bears down on another.
#[derive(Clone, Copy, Debug)]
struct Support {
    /// How far down the upper body is.
    depth: f32,
    upper: usize,
    lower: Option<usize>,
    entry: usize,
    /// The side of the contact that the upper body is on.
    side: usize,
    /// Vertical stiffness, over the square of the contacts' frequency: a mass.
    stiffness: f32,
    is_level: bool,
    is_face: bool,
}

impl SagEstimator {
    pub fn run(&mut self, island: &IslandView<'_>) -> SagEstimate {
        let substep = island.step.longest_substep;
        let mut estimate = SagEstimate::default();
        self.loads.clear();
        self.loads.extend(
            island
                .states()
                .map(|state| CarriedLoad { mass: state.mass.mass, ..CarriedLoad::default() }),
        );
        let mass: f32 = self.loads.iter().map(|load| load.mass).sum();
        self.find_supports(island, &mut estimate);
        estimate.relative_speed_squared /= mass;
        let in_column = |it: &&Support| it.is_level && self.loads[it.upper].supports == 1;
        estimate.is_column =
            3 * self.supports.iter().filter(in_column).count() > 2 * self.loads.len();
        estimate.is_chain =
            3 * self.loads.iter().filter(|load| load.supports == 1).count() > 2 * self.loads.len();
        estimate.is_masonry =
            3 * self.supports.iter().filter(|it| it.is_face).count() > 2 * self.supports.len();
        let out_of_level = self.supports.iter().filter(|it| !it.is_level).count();
        estimate.is_coursed = estimate.is_masonry && 50 * out_of_level <= self.supports.len();
        estimate.tipping_margin = self.pass_loads_down(island);

        let sag_per_share = island.step.gravity.length() * (substep / CONTACT_OMEGA_H).powi(2);
        for support in self.supports.iter().rev() {
            let below = support.lower.map_or(0.0, |lower| self.loads[lower].sag);
            let load = &mut self.loads[support.upper];
            load.sag += (below + sag_per_share * load.mass / load.stiffness) * support.stiffness
                / load.stiffness;
        }
        let recycle_distance =
            island.states().map(|state| state.activity.recycle_distance).fold(f32::MAX, f32::min);
        estimate.sag = self.loads.iter().map(|load| load.sag).fold(0.0, f32::max)
            / (MAX_SAG * recycle_distance);
        estimate
    }

    /// Lists the supports from the top down.
    fn find_supports(&mut self, island: &IslandView<'_>, estimate: &mut SagEstimate) {
        let down = island.step.gravity.normalized();
        self.supports.clear();
        for (index, entry) in island.contacts.iter().enumerate() {
            let (ends, members, manifold) =
                (island.states_of(entry), island.local_bodies(entry), island.manifold(entry));
            let mass = 1.0 / (ends[0].inv_mass.mass + ends[1].inv_mass.mass);
            let speed = ends[1].velocity.at_point(manifold.arms.b)
                - ends[0].velocity.at_point(manifold.arms.a);
            estimate.relative_speed_squared += mass * speed.dot(speed);
            estimate.points += manifold.points().count();

            let is_between_members = f32::from(members[0].is_some() && members[1].is_some());
            let ratios = [0, 1]
                .map(|end| is_between_members * ends[end].mass.mass * ends[1 - end].inv_mass.mass);
            if ratios[0].max(ratios[1]) > HIGH_MASS_RATIO {
                let gaps = manifold.gaps(&manifold.frame(), ends[0].delta, ends[1].delta);
                let deep = MAX_SAG
                    * ends[0].activity.recycle_distance.min(ends[1].activity.recycle_distance);
                if manifold.points().any(|point| gaps[point] < -deep) {
                    estimate.crushing_ratio = estimate.crushing_ratio.max(ratios[0].max(ratios[1]));
                }
            }

            let slope = manifold.plane.normal.dot(down);
            let (side, depths) =
                (usize::from(slope < 0.0), ends.map(|end| end.pose.position.dot(down)));
            let (Some(upper), lower) = (members[side], members[1 - side]) else { continue };
            if slope.abs() > 0.05 {
                // Friction lets even a steep contact carry a little.
                let stiffening = if lower.is_some() { 1.0 } else { STATIC_STIFFENING.powi(2) };
                let stiffness = mass * stiffening * (slope * slope).max(0.1);
                self.supports.push(Support {
                    depth: depths[side],
                    upper,
                    lower,
                    entry: index,
                    side,
                    stiffness,
                    is_level: slope.abs() > COLUMN_SLOPE,
                    is_face: manifold.points().count() > 2,
                });
                self.loads[upper].stiffness += stiffness;
                self.loads[upper].supports += 1;
                estimate.mass_ratio = estimate.mass_ratio.max(ratios[side]);
            }
        }
        self.supports
            .sort_unstable_by(|a, b| a.depth.total_cmp(&b.depth).then(a.entry.cmp(&b.entry)));
    }

    /// Returns [`SagEstimate::tipping_margin`].
    fn pass_loads_down(&mut self, island: &IslandView<'_>) -> f32 {
        let mut least = 1.0_f32;
        for support in &self.supports {
            let (load, manifold) =
                (self.loads[support.upper], island.manifold(&island.contacts[support.entry]));
            let arms = [manifold.arms.a, manifold.arms.b];
            // Statics says where a lone support is loaded. Among several, each is loaded at its
            // centre.
            let mut offset = Vec3::ZERO;
            if load.supports == 1 {
                offset = load.moment * (1.0 / load.mass) - arms[support.side];
                least = least.min(tipping_margin(manifold, offset, island.step.gravity));
            }
            if let Some(lower) = support.lower {
                let fraction = load.mass * support.stiffness / load.stiffness;
                self.loads[lower].mass += fraction;
                self.loads[lower].moment += (arms[1 - support.side] + offset) * fraction;
            }
        }
        least
    }
}

/// How near to the edge a weight acts, at `offset` from the centre of a flat contact.
fn tipping_margin(manifold: &Manifold, offset: Vec3, gravity: Vec3) -> f32 {
    let (axes, offsets) = (manifold.frame(), &manifold.offsets);
    let foot = offset - gravity * (offset.dot(axes.normal) / gravity.dot(axes.normal));
    let points: ArrayVec<_, 4> = manifold
        .points()
        .map(|point| [offsets.u[point], offsets.v[point]].map(f64::from))
        .collect();
    let inradius = depth_in_hull(&points, [0.0; 2]);
    let depth =
        depth_in_hull(&points, [axes.tangent1, axes.tangent2].map(|axis| foot.dot(axis).into()));
    if points.len() > 2 && inradius > 0.0 { (depth / inradius).abs() as f32 } else { 1.0 }
}
