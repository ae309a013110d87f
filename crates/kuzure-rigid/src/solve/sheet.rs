//! The bodies and contacts of one task, copied to where every solver works on them.

#![allow(unsafe_code)]

use kuzure_core::executor::{DisjointSlice, ParallelScope};
use kuzure_core::lanes::{Lanes, MAX_WIDTH};
use kuzure_core::math::{Real, Vec3};
use kuzure_core::with_lanes;

use super::{Alarms, Step};
use crate::body::{Bodies, GROUND, Info, Mass, State, Twist};
use crate::contact::{Edge, Forces, Graph, Manifold};
use crate::islands::{Islands, KINEMATIC, STATIC, Span, Tie};
use crate::joint::{Joints, Link};

/// The world, as the tasks of one step share it.
#[derive(Clone, Copy)]
pub(super) struct Shared<'a> {
    pub step: &'a Step,
    pub islands: &'a Islands,
    pub edges: &'a [Edge],
    pub states: DisjointSlice<'a, State>,
    pub manifolds: DisjointSlice<'a, Manifold>,
    /// [`Graph::surplus`], if it is kept.
    pub surplus: Option<DisjointSlice<'a, Forces>>,
    pub infos: &'a [Info],
    pub links: DisjointSlice<'a, Link>,
    pub alarms: &'a Alarms,
}

impl<'a> Shared<'a> {
    pub fn new(
        step: &'a Step,
        islands: &'a Islands,
        (bodies, graph, joints): (&'a mut Bodies, &'a mut Graph, &'a mut Joints),
        alarms: &'a Alarms,
    ) -> Self {
        // SAFETY: a dynamic body, a contact or a joint is in one task, and there in one range of each
        // stage. Other bodies are only read, until the kinematic ones get a task after all the rest.
        unsafe {
            Self {
                step,
                islands,
                edges: &graph.edges,
                states: DisjointSlice::new(&mut bodies.states),
                manifolds: DisjointSlice::new(&mut graph.manifolds),
                surplus: (!graph.surplus.is_empty())
                    .then(|| DisjointSlice::new(&mut graph.surplus)),
                infos: &bodies.infos,
                links: DisjointSlice::new(&mut joints.links),
                alarms,
            }
        }
    }

    pub fn manifold(self, tie: &Tie) -> Manifold {
        self.manifolds.read(tie.contact as usize, |manifold| *manifold)
    }
}

/// Columns that are indexed by slot. Slot 0 stands for every static body, and the slots from there
/// up to `fixed` hold a kinematic body once for each of its contacts and joints.
#[derive(Debug, Default)]
pub(super) struct Sheet {
    pub span: Span,
    pub bodies: Vec<u32>,
    pub fixed: usize,
    /// The velocity at the start of the step. A solver leaves the one at its end.
    pub velocity: Vec<Twist>,
    /// The drift at the start of the step. A solver adds the step's displacement.
    pub drift: Vec<Twist>,
    /// From gravity and applied forces.
    pub acceleration: Vec<Twist>,
    /// Inverse mass and inertia along the world's axes.
    pub mobility: Vec<Mass>,
    /// The contacts and the joints, with slots of this sheet.
    pub ties: Vec<Tie>,
    pub joints: Vec<Tie>,
}

/// How a body would move if it touched nothing.
pub(super) struct Flight<T> {
    pub velocity: Twist<T>,
    pub acceleration: Twist<T>,
    pub mobility: Mass<T>,
}

impl Sheet {
    pub fn load(&mut self, span: &Span, shared: Shared<'_>, scope: &ParallelScope<'_>) {
        let (ties, joints) =
            (&shared.islands.ties[span.ties.clone()], &shared.islands.joints[span.joints.clone()]);
        self.span = span.clone();
        self.bodies.clear();
        self.bodies.push(GROUND);
        let guests =
            |ties: &[Tie]| ties.iter().filter(|tie| tie.slots.contains(&KINEMATIC)).count();
        self.fixed = 1 + guests(ties) + guests(joints);
        let shift = (self.fixed as u32).wrapping_sub(span.bodies.start as u32);
        self.ties.clear();
        self.ties.extend(
            ties.iter().map(|tie| {
                seat(tie, shift, &mut self.bodies, |contact| shared.edges[contact].bodies)
            }),
        );
        self.joints.clear();
        self.joints.extend(joints.iter().map(|tie| {
            seat(tie, shift, &mut self.bodies, |joint| shared.links.read(joint, |link| link.ends))
        }));
        self.bodies.extend_from_slice(&shared.islands.bodies[span.bodies.clone()]);

        let count = self.bodies.len();
        self.mobility.resize(count, Mass::default());
        // SAFETY: each slot is in one range.
        let rows = unsafe {
            let twists =
                [&mut self.velocity, &mut self.drift, &mut self.acceleration].map(|column| {
                    column.resize(count, Twist::default());
                    DisjointSlice::new(column)
                });
            (twists, DisjointSlice::new(&mut self.mobility))
        };
        scope.for_ranges(count, MAX_WIDTH, |_, range| {
            let bodies = &self.bodies[range.clone()];
            with_lanes!(shared.step.path, lanes => load_rows(lanes, range.start, bodies, shared, rows));
        });
    }
}

/// A tie with the slots of a sheet. A kinematic body gets the next of `bodies`.
#[inline(always)]
fn seat(tie: &Tie, shift: u32, bodies: &mut Vec<u32>, ends: impl Fn(usize) -> [u32; 2]) -> Tie {
    let slots = [0, 1].map(|side| match tie.slots[side] {
        STATIC => 0,
        KINEMATIC => {
            bodies.push(ends(tie.contact as usize)[side]);
            bodies.len() as u32 - 1
        }
        slot => slot.wrapping_add(shift),
    });
    Tie { slots, ..*tie }
}

/// One body a lane. Spare lanes repeat the last body.
#[inline(always)]
pub(super) fn spread<L: Lanes>(bodies: &[u32]) -> [usize; MAX_WIDTH] {
    let mut ids = [0; MAX_WIDTH];
    for lane in 0..L::WIDTH {
        ids[lane] = bodies[lane.min(bodies.len() - 1)] as usize;
    }
    ids
}

#[inline(always)]
fn load_rows<L: Lanes>(
    lanes: L,
    start: usize,
    bodies: &[u32],
    shared: Shared<'_>,
    (twists, mobility): ([DisjointSlice<'_, Twist>; 3], DisjointSlice<'_, Mass>),
) {
    for (first, batch) in (start..).step_by(L::WIDTH).zip(bodies.chunks(L::WIDTH)) {
        let (ids, last) = (spread::<L>(batch), batch.len() - 1);
        let flight = Flight::of(lanes, &ids, shared);
        let slot = |lane: usize| first + lane.min(last);
        lanes.scatter(flight.velocity, |lane, row| twists[0].update(slot(lane), |old| *old = row));
        lanes.scatter(flight.acceleration, |lane, row| {
            twists[2].update(slot(lane), |old| *old = row)
        });
        lanes.scatter(flight.mobility, |lane, row| mobility.update(slot(lane), |old| *old = row));
        for lane in 0..batch.len() {
            twists[1].update(first + lane, |old| {
                *old = shared.states.read(ids[lane], |state| state.drift)
            });
        }
    }
}

impl<T: Real> Flight<T> {
    #[inline(always)]
    fn of<L: Lanes<F = T>>(lanes: L, ids: &[usize; MAX_WIDTH], shared: Shared<'_>) -> Self {
        let (states, step) = (shared.states, shared.step);
        let rotation = lanes.gather(|lane| states.read(ids[lane], |state| state.place)).rotation;
        let velocity = lanes.gather(|lane| states.read(ids[lane], |state| state.velocity));
        let inverse = lanes.gather(|lane| states.read(ids[lane], |state| state.inverse));
        let direct = lanes.gather(|lane| states.read(ids[lane], |state| state.direct));
        let load = lanes.gather(|lane| states.read(ids[lane], |state| state.load));

        let mobility = inverse.in_world(direct, rotation, step.planar);
        let mut acceleration = mobility.respond(Twist::new(load.force, load.torque), step.planar);
        let Vec3 { x, y, z } = step.gravity;
        let gravity = Vec3::new(lanes.splat(x), lanes.splat(y), lanes.splat(z));
        acceleration.linear += gravity * load.gravity_scale;
        let velocity = Twist::new(
            velocity.linear * kept(inverse.damping, step.dt),
            velocity.angular * kept(direct.damping, step.dt),
        );
        Self { velocity, acceleration, mobility }
    }
}

/// The share of a velocity that damping leaves after `dt`.
#[inline(always)]
pub(super) fn kept<T: Real>(damping: T, dt: f32) -> T {
    damping.splat(1.0) / (damping.splat(1.0) + damping.times(dt))
}
