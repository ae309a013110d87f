//! The solver set: the bodies and constraints of one task, copied into compact arrays.

#![allow(unsafe_code)]

use kuzure_core::executor::{DisjointSlice, ParallelScope};
use kuzure_core::lanes::{Lanes, MAX_WIDTH};
use kuzure_core::math::{Real, Vec3};
use kuzure_core::with_lanes;

use super::SolveFlags;
use crate::dynamics::Tables;
use crate::dynamics::body::{BodyInfo, BodyState, GROUND, Hold, MassMatrix, SpatialVec};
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
    holds: DisjointSlice<'a, Hold>,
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
            holds: DisjointSlice::new(&mut bodies.holds),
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

    /// Changes the extra impulses of a contact of the calling task, if impulses are reported.
    pub fn update_extra_impulses(&self, contact: u32, change: impl FnOnce(&mut Forces)) {
        if let Some(all) = &self.extra_impulses {
            // SAFETY: as for `set_forces`.
            change(unsafe { all.get_mut(contact as usize) });
        }
    }

    /// Whether a body of the calling task is held.
    #[inline]
    pub fn hold(&self, body: u32) -> Hold {
        *self.holds.get(body as usize)
    }

    pub fn set_hold(&self, body: u32, hold: Hold) {
        // SAFETY: as for `update_state`.
        unsafe { *self.holds.get_mut(body as usize) = hold };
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
    /// For each slot below `first_dynamic`, the mean forces over the step of its contact. Empty unless
    /// the set is the free part of an island, and then a solver must fill it.
    pub mean_forces: Vec<Forces>,
    /// For each slot of a held body: the slot, its contact, and the body's index in the island.
    held: Vec<[u32; 3]>,
    /// For each body of the island, its index among the free ones.
    free_indices: Vec<u32>,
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
        self.mean_forces.clear();
        self.load_bodies(context, scope);
    }

    /// Loads the bodies of one island that are not held. A held body gets a slot like a kinematic one.
    pub fn load_free(
        &mut self,
        island: &IslandRange,
        is_held: &[bool],
        context: SolverContext<'_>,
        scope: &ParallelScope<'_>,
    ) {
        let Self { bodies, contacts, joints, held, free_indices, .. } = self;
        let members = &context.islands.bodies[island.bodies.clone()];
        let free =
            || members.iter().zip(is_held).filter(|(_, is_held)| !**is_held).map(|(&body, _)| body);
        free_indices.clear();
        free_indices.extend(is_held.iter().scan(0, |next, &is_held| {
            *next += u32::from(!is_held);
            Some(if is_held { KINEMATIC } else { *next - 1 })
        }));
        let index_of = |slot: u32| slot.wrapping_sub(island.bodies.start as u32);
        let free_slots = |slots: [u32; 2]| {
            slots.map(
                |slot| if slot < KINEMATIC { free_indices[index_of(slot) as usize] } else { slot },
            )
        };
        let has_free = |slots: [u32; 2]| free_slots(slots).into_iter().any(|slot| slot < KINEMATIC);
        contacts.clear();
        contacts.extend(
            context.islands.contacts[island.contacts.clone()]
                .iter()
                .filter(|it| has_free(it.slots)),
        );
        joints.clear();
        joints.extend(
            context.islands.joints[island.joints.clone()].iter().filter(|it| has_free(it.slots)),
        );
        let all_slots = contacts.iter().map(|it| it.slots).chain(joints.iter().map(|it| it.slots));
        let shift =
            1 + all_slots.filter(|&slots| free_slots(slots).contains(&KINEMATIC)).count() as u32;

        bodies.clear();
        bodies.push(GROUND);
        held.clear();
        for entry in contacts.iter_mut() {
            let ends = || context.edges[entry.contact as usize].bodies;
            let slots = free_slots(entry.slots);
            if let Some(side) =
                (0..2).find(|&side| slots[side] == KINEMATIC && entry.slots[side] < KINEMATIC)
            {
                held.push([bodies.len() as u32, entry.contact, index_of(entry.slots[side])]);
            }
            entry.slots = local_slots(slots, shift, bodies, ends);
        }
        for entry in joints.iter_mut() {
            let ends = || context.joints.get(entry.joint as usize).bodies;
            entry.slots = local_slots(free_slots(entry.slots), shift, bodies, ends);
        }
        bodies.extend(free());
        (self.range, self.first_dynamic) = (island.clone(), shift as usize);
        self.mean_forces.clear();
        self.mean_forces.resize(self.first_dynamic, Forces::default());
        self.load_bodies(context, scope);
        for slot in self.held.iter().map(|held| held[0] as usize) {
            (self.velocity[slot], self.acceleration[slot], self.inv_mass[slot]) =
                Default::default();
        }
    }

    /// After a solve of the free part: each contact with a held body, that body's index in the island,
    /// and the contact's mean forces.
    pub fn boundary_forces(&self) -> impl Iterator<Item = (u32, u32, Forces)> {
        self.held
            .iter()
            .map(|&[slot, contact, index]| (contact, index, self.mean_forces[slot as usize]))
    }

    fn load_bodies(&mut self, context: SolverContext<'_>, scope: &ParallelScope<'_>) {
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
        if self.first_dynamic > 1 {
            self.load_belts(context);
        }
    }

    /// Each contact has its own copy of a kinematic body, which can so move along that contact.
    fn load_belts(&mut self, context: SolverContext<'_>) {
        for entry in &self.contacts {
            let slot = entry.slots[0].min(entry.slots[1]) as usize;
            let body = self.bodies[slot] as usize;
            if slot < self.first_dynamic && context.infos[body].is_belt() {
                let (state, normal) =
                    (context.states.get(body), context.manifold(entry).plane.normal);
                self.velocity[slot].linear += context.infos[body].surface_velocity(state, normal);
            }
        }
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
    let mut local = |side: usize| match slots[side] {
        STATIC => 0,
        KINEMATIC => {
            bodies.push(ends()[side]);
            bodies.len() as u32 - 1
        }
        slot => slot.wrapping_add(shift),
    };
    [local(0), local(1)]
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
