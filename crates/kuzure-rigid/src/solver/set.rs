//! The solver set: the bodies and constraints of one task, copied into compact arrays.

#![allow(unsafe_code)]

use kuzure_core::executor::{DisjointSlice, ParallelScope};
use kuzure_core::lanes::{Lanes, MAX_WIDTH};
use kuzure_core::math::{Real, Vec3};
use kuzure_core::with_lanes;

use super::SolveFlags;
use crate::dynamics::Tables;
use crate::dynamics::body::{BodyInfo, BodyState, GROUND, MassMatrix, SpatialVec};
use crate::dynamics::contact::{ContactEdge, Forces, Manifold};
use crate::dynamics::island::{
    IslandContact, IslandJoint, IslandRange, Islands, KINEMATIC, STATIC,
};
use crate::dynamics::joint::{JointState, Reaction};
use crate::step::StepContext;

/// What the tasks of one step share.
#[derive(Clone, Copy)]
pub(super) struct SolverContext<'a> {
    pub step: &'a StepContext,
    pub islands: &'a Islands,
    pub edges: &'a [ContactEdge],
    pub states: DisjointSlice<'a, BodyState>,
    pub manifolds: DisjointSlice<'a, Manifold>,
    /// `ContactGraph::extra_impulses`, if it is kept.
    pub extra_impulses: Option<DisjointSlice<'a, Forces>>,
    pub infos: &'a [BodyInfo],
    pub joints: DisjointSlice<'a, JointState>,
    pub flags: &'a SolveFlags,
}

impl<'a> SolverContext<'a> {
    pub fn new(
        step: &'a StepContext,
        islands: &'a Islands,
        Tables { bodies, graph, joints, .. }: Tables<'a>,
        flags: &'a SolveFlags,
    ) -> Self {
        Self {
            step,
            islands,
            edges: &graph.edges,
            states: DisjointSlice::new(&mut bodies.states),
            manifolds: DisjointSlice::new(&mut graph.manifolds),
            extra_impulses: (!graph.extra_impulses.is_empty())
                .then(|| DisjointSlice::new(&mut graph.extra_impulses)),
            infos: &bodies.infos,
            joints: DisjointSlice::new(&mut joints.states),
            flags,
        }
    }

    pub fn manifold(self, entry: &IslandContact) -> Manifold {
        *self.manifolds.get(entry.contact as usize)
    }

    /// Changes a body of the calling task.
    #[inline(always)]
    pub fn update_state(&self, body: usize, change: impl FnOnce(&mut BodyState)) {
        // SAFETY: a body is in one task, and there in one range of a stage. Other tasks read only
        // static and kinematic bodies, whose own task runs after them. `plan::check_tasks` asserts it.
        change(unsafe { self.states.get_mut(body) });
    }

    /// Stores the forces of a contact of the calling task.
    #[inline(always)]
    pub fn set_forces(&self, contact: u32, forces: Forces) {
        // SAFETY: a contact is in one task, and there in one lane. `plan::check_tasks` asserts it.
        unsafe { self.manifolds.get_mut(contact as usize) }.forces = forces;
    }

    /// Adds a multiple of some impulses to a contact of the calling task, if impulses are reported.
    pub fn add_extra_impulses(&self, contact: u32, impulses: &Forces, factor: f32) {
        if let Some(all) = &self.extra_impulses {
            // SAFETY: as for `set_forces`.
            let sum = unsafe { all.get_mut(contact as usize) };
            *sum = sum.plus(impulses, factor);
        }
    }

    /// Stores the reaction of a joint of the calling task.
    pub fn set_reaction(&self, joint: u32, reaction: Reaction) {
        // SAFETY: a joint is in one task, and there on one thread. `plan::check_tasks` asserts it.
        unsafe { self.joints.get_mut(joint as usize) }.reaction = reaction;
    }
}

/// The arrays are indexed by slot. Slot 0 stands for every static body, and the slots from there up
/// to `first_dynamic` hold a kinematic body once for each of its contacts and joints.
#[derive(Debug, Default)]
pub(super) struct SolverSet {
    pub range: IslandRange,
    pub bodies: Vec<u32>,
    pub first_dynamic: usize,
    /// The velocity at the start of the step. A solver leaves the one at its end.
    pub velocity: Vec<SpatialVec>,
    /// The displacement from the reference pose at the start of the step. A solver adds the step's.
    pub delta: Vec<SpatialVec>,
    /// From gravity and applied forces.
    pub acceleration: Vec<SpatialVec>,
    /// Inverse mass and inertia along the world's axes.
    pub inv_mass: Vec<MassMatrix>,
    /// The contacts and the joints, with slots of this set.
    pub contacts: Vec<IslandContact>,
    pub joints: Vec<IslandJoint>,
}

/// How a body would move if it touched nothing.
pub(super) struct FreeMotion<T> {
    pub velocity: SpatialVec<T>,
    pub acceleration: SpatialVec<T>,
    pub inv_mass: MassMatrix<T>,
}

impl SolverSet {
    pub fn load(
        &mut self,
        island_range: &IslandRange,
        context: SolverContext<'_>,
        scope: &ParallelScope<'_>,
    ) {
        let (contacts, joints) = (
            &context.islands.contacts[island_range.contacts.clone()],
            &context.islands.joints[island_range.joints.clone()],
        );
        self.range = island_range.clone();
        self.bodies.clear();
        self.bodies.push(GROUND);
        let all_slots =
            contacts.iter().map(|entry| entry.slots).chain(joints.iter().map(|entry| entry.slots));
        self.first_dynamic = 1 + all_slots.filter(|slots| slots.contains(&KINEMATIC)).count();
        let shift = (self.first_dynamic as u32).wrapping_sub(island_range.bodies.start as u32);
        self.contacts.clear();
        self.contacts.extend(contacts.iter().map(|entry| {
            let ends = || context.edges[entry.contact as usize].bodies;
            IslandContact {
                slots: local_slots(entry.slots, shift, &mut self.bodies, ends),
                ..*entry
            }
        }));
        self.joints.clear();
        self.joints.extend(joints.iter().map(|entry| {
            let ends = || context.joints.get(entry.joint as usize).bodies;
            IslandJoint { slots: local_slots(entry.slots, shift, &mut self.bodies, ends), ..*entry }
        }));
        self.bodies.extend_from_slice(&context.islands.bodies[island_range.bodies.clone()]);

        let count = self.bodies.len();
        self.inv_mass.resize(count, MassMatrix::default());

        let twists = [&mut self.velocity, &mut self.delta, &mut self.acceleration].map(|column| {
            column.resize(count, SpatialVec::default());
            DisjointSlice::new(column)
        });
        let inv_mass = DisjointSlice::new(&mut self.inv_mass);
        scope.for_ranges(count, MAX_WIDTH, |_, range| {
            let bodies = &self.bodies[range.clone()];
            with_lanes!(context.step.simd_level, lanes => load_rows(lanes, range.start, bodies, context, twists, inv_mass));
        });
    }
}

/// A constraint's slots within a solver set. A kinematic body is appended to `bodies`.
#[inline(always)]
fn local_slots(
    slots: [u32; 2],
    shift: u32,
    bodies: &mut Vec<u32>,
    ends: impl Fn() -> [u32; 2],
) -> [u32; 2] {
    [0, 1].map(|side| match slots[side] {
        STATIC => 0,
        KINEMATIC => {
            bodies.push(ends()[side]);
            bodies.len() as u32 - 1
        }
        slot => slot.wrapping_add(shift),
    })
}

/// One body a lane. Spare lanes repeat the last body.
#[inline(always)]
pub(super) fn lane_indices<L: Lanes>(bodies: &[u32]) -> [usize; MAX_WIDTH] {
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
    context: SolverContext<'_>,
    [velocity, delta, acceleration]: [DisjointSlice<'_, SpatialVec>; 3],
    inv_mass: DisjointSlice<'_, MassMatrix>,
) {
    for (first, batch) in (start..).step_by(L::WIDTH).zip(bodies.chunks(L::WIDTH)) {
        let (ids, last) = (lane_indices::<L>(batch), batch.len() - 1);
        let motion = FreeMotion::of(lanes, &ids, context);
        let slot = |lane: usize| first + lane.min(last);
        // SAFETY: the slots of this batch are in no other range.
        unsafe {
            lanes.scatter(motion.velocity, |lane, row| *velocity.get_mut(slot(lane)) = row);
            lanes.scatter(motion.acceleration, |lane, row| *acceleration.get_mut(slot(lane)) = row);
            lanes.scatter(motion.inv_mass, |lane, row| *inv_mass.get_mut(slot(lane)) = row);
            for lane in 0..batch.len() {
                *delta.get_mut(first + lane) = context.states.get(ids[lane]).delta;
            }
        }
    }
}

impl<T: Real> FreeMotion<T> {
    #[inline(always)]
    fn of<L: Lanes<F = T>>(lanes: L, ids: &[usize; MAX_WIDTH], context: SolverContext<'_>) -> Self {
        let (states, step) = (context.states, context.step);
        let rotation = lanes.gather(|lane| states.get(ids[lane]).pose).rotation;
        let velocity = lanes.gather(|lane| states.get(ids[lane]).velocity);
        let inverse = lanes.gather(|lane| states.get(ids[lane]).inv_mass);
        let mass = lanes.gather(|lane| states.get(ids[lane]).mass);
        let load = lanes.gather(|lane| states.get(ids[lane]).external);

        let inv_mass = inverse.in_world(mass, rotation, step.planar);
        let mut acceleration =
            inv_mass.response(SpatialVec::new(load.force, load.torque), step.planar);
        let Vec3 { x, y, z } = step.gravity;
        let gravity = Vec3::new(lanes.splat(x), lanes.splat(y), lanes.splat(z));
        acceleration.linear += gravity * load.gravity_scale;
        let velocity = SpatialVec::new(
            velocity.linear * damping_factor(inverse.damping, step.dt),
            velocity.angular * damping_factor(mass.damping, step.dt),
        );
        Self { velocity, acceleration, inv_mass }
    }
}

/// The fraction of a velocity that damping leaves after `dt`.
#[inline(always)]
pub(super) fn damping_factor<T: Real>(damping: T, dt: f32) -> T {
    damping.splat(1.0) / (damping.splat(1.0) + damping.times(dt))
}
