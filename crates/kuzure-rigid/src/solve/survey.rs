//! Predicting, in one pass down an island and one up, how `soft` would do on it.

use kuzure_core::math::{Real, Vec3};

use super::Step;
use crate::body::State;
use crate::contact::{Graph, Manifold};
use crate::islands::{KINEMATIC, Tie};
use crate::tuning::{COLUMN_SLOPE, CONTACT_PHASE, CRUSHING, FIXED_STIFFENING, SAG_DRIFTS};

/// One island, to look at.
pub(crate) struct Island<'a> {
    pub bodies: &'a [u32],
    /// In the order of their names.
    pub ties: &'a [Tie],
    /// The slot of the first body.
    pub first: u32,
    pub all_states: &'a [State],
    pub graph: &'a Graph,
    pub step: &'a Step,
}

impl<'a> Island<'a> {
    pub fn states(&self) -> impl Iterator<Item = &'a State> {
        self.bodies.iter().map(|&body| &self.all_states[body as usize])
    }

    pub fn manifold(&self, tie: &Tie) -> &'a Manifold {
        &self.graph.manifolds[tie.contact as usize]
    }

    /// The two bodies of a contact.
    pub fn ends(&self, tie: &Tie) -> [&'a State; 2] {
        self.graph.edges[tie.contact as usize].bodies.map(|body| &self.all_states[body as usize])
    }

    /// The same as indices into `bodies`, for those that are dynamic.
    pub fn members(&self, tie: &Tie) -> [Option<usize>; 2] {
        tie.slots.map(|slot| (slot < KINEMATIC).then(|| (slot - self.first) as usize))
    }
}

/// What a survey found.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Findings {
    /// The most that a body would sink under `soft`, over what is tolerable.
    pub sag: f32,
    /// How near any load bears to the edge of its only support, from either side, as a share of the
    /// way from the middle. There a little sag decides whether it tips.
    pub margin: f32,
    /// The most times its own mass that any body has directly on top of it, or pressed into it.
    pub crush: f32,
    /// The mean square speed of the island's bodies against each other, in m²/s².
    pub agitation: f32,
    /// Whether most bodies have one level support.
    pub is_column: bool,
    pub points: usize,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Survey {
    loads: Vec<Load>,
    supports: Vec<Support>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Load {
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
    tie: usize,
    /// The side of the contact that the upper body is on.
    side: usize,
    /// Vertical stiffness, over the square of the contacts' frequency: a mass.
    stiffness: f32,
    is_level: bool,
}

impl Survey {
    /// `substep` is `soft`'s, in seconds.
    pub fn run(&mut self, island: &Island<'_>, substep: f32) -> Findings {
        let mut findings = Findings::default();
        self.loads.clear();
        self.loads.extend(
            island.states().map(|state| Load { mass: state.direct.mass, ..Load::default() }),
        );
        let mass: f32 = self.loads.iter().map(|load| load.mass).sum();
        self.find_supports(island, &mut findings);
        findings.agitation /= mass;
        let in_column = |it: &&Support| it.is_level && self.loads[it.upper].supports == 1;
        findings.is_column =
            3 * self.supports.iter().filter(in_column).count() > 2 * self.loads.len();
        findings.margin = self.pass_loads_down(island);

        let sag_per_share = island.step.gravity.length() * (substep / CONTACT_PHASE).powi(2);
        for support in self.supports.iter().rev() {
            let below = support.lower.map_or(0.0, |lower| self.loads[lower].sag);
            let load = &mut self.loads[support.upper];
            load.sag += (below + sag_per_share * load.mass / load.stiffness) * support.stiffness
                / load.stiffness;
        }
        let tolerance = island.states().map(|state| state.rest.tolerance).fold(f32::MAX, f32::min);
        findings.sag =
            self.loads.iter().map(|load| load.sag).fold(0.0, f32::max) / (SAG_DRIFTS * tolerance);
        findings
    }

    /// Lists the supports from the top down.
    fn find_supports(&mut self, island: &Island<'_>, findings: &mut Findings) {
        let down = island.step.gravity.normalized();
        self.supports.clear();
        for (index, tie) in island.ties.iter().enumerate() {
            let (ends, members, manifold) =
                (island.ends(tie), island.members(tie), island.manifold(tie));
            let mass = 1.0 / (ends[0].inverse.mass + ends[1].inverse.mass);
            let speed = ends[1].velocity.at(manifold.arms.b) - ends[0].velocity.at(manifold.arms.a);
            findings.agitation += mass * speed.dot(speed);
            findings.points += manifold.points().count();

            let ratios = [0, 1].map(|end| ends[end].direct.mass * ends[1 - end].inverse.mass);
            if ratios[0].max(ratios[1]) > CRUSHING {
                let gaps = manifold.gaps(&manifold.axes(), ends[0].drift, ends[1].drift);
                let deep = SAG_DRIFTS * ends[0].rest.tolerance.min(ends[1].rest.tolerance);
                if manifold.points().any(|point| gaps[point] < -deep) {
                    findings.crush = findings.crush.max(ratios[0].max(ratios[1]));
                }
            }

            let slope = manifold.plane.normal.dot(down);
            let (side, depths) =
                (usize::from(slope < 0.0), ends.map(|end| end.place.position.dot(down)));
            let (Some(upper), lower) = (members[side], members[1 - side]) else { continue };
            if slope.abs() > 0.05 {
                // Friction lets even a steep contact carry a little.
                let firmness = if lower.is_some() { 1.0 } else { FIXED_STIFFENING.powi(2) };
                let stiffness = mass * firmness * (slope * slope).max(0.1);
                self.supports.push(Support {
                    depth: depths[side],
                    upper,
                    lower,
                    tie: index,
                    side,
                    stiffness,
                    is_level: slope.abs() > COLUMN_SLOPE,
                });
                self.loads[upper].stiffness += stiffness;
                self.loads[upper].supports += 1;
                findings.crush = findings.crush.max(ratios[side]);
            }
        }
        self.supports.sort_unstable_by(|a, b| a.depth.total_cmp(&b.depth).then(a.tie.cmp(&b.tie)));
    }

    /// Returns [`Findings::margin`].
    fn pass_loads_down(&mut self, island: &Island<'_>) -> f32 {
        let mut least = 1.0_f32;
        for support in &self.supports {
            let (load, manifold) =
                (self.loads[support.upper], island.manifold(&island.ties[support.tie]));
            let arms = [manifold.arms.a, manifold.arms.b];
            // Statics says where a lone support is loaded. Among several, each is taken at its middle.
            let mut offset = Vec3::ZERO;
            if load.supports == 1 {
                offset = load.moment * (1.0 / load.mass) - arms[support.side];
                least = least.min(margin(manifold, offset, island.step.gravity));
            }
            if let Some(lower) = support.lower {
                let share = load.mass * support.stiffness / load.stiffness;
                self.loads[lower].mass += share;
                self.loads[lower].moment += (arms[1 - support.side] + offset) * share;
            }
        }
        least
    }
}

/// How near to its edge a weight bears, at `offset` from the middle of a flat contact.
fn margin(manifold: &Manifold, offset: Vec3, gravity: Vec3) -> f32 {
    let (axes, spots) = (manifold.axes(), &manifold.spots);
    let foot = offset - gravity * (offset.dot(axes.normal) / gravity.dot(axes.normal));
    let (u, v) = (foot.dot(axes.first), foot.dot(axes.second));
    let edge = manifold
        .points()
        .map(|point| spots.u[point] * u + spots.v[point] * v)
        .fold(0.0, Real::simd_max);
    let is_flat = manifold.points().count() > 2 && edge > 0.0;
    if is_flat { (1.0 - (u * u + v * v) / edge).abs() } else { 1.0 }
}
