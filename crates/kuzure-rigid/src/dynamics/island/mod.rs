//! Islands: the sets of awake dynamic bodies that contacts and joints join.
//!
//! They are rebuilt whenever a contact begins or ends, which costs a few nanoseconds a contact and
//! leaves no state to keep. A sleeping island is just its bodies and their contacts.

#![allow(unsafe_code)]

mod joint_forest;

use std::ops::Range;

use kuzure_core::executor::ParallelScope;
use kuzure_core::shape::BodyKind;
use kuzure_core::union_find::UnionFind;

use crate::bits::ones_in;
use crate::counting_sort::CountingSort;
use crate::dynamics::body::Bodies;
use crate::dynamics::contact::{ContactEdge, ContactGraph};
use crate::dynamics::joint::{JointRows, Joints};
use crate::tuning::JOINT_WORK;
use joint_forest::JointForest;

/// Contacts that a thread merges at a time.
const CONTACT_GRAIN: usize = 1024;

/// The slot of a static body.
pub(crate) const STATIC: u32 = u32::MAX;
/// The slot of a kinematic body.
pub(crate) const KINEMATIC: u32 = u32::MAX - 1;

/// A contact or a joint, with the slots of its bodies.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct IslandContact {
    pub contact: u32,
    pub slots: [u32; 2],
    pub colour: u8,
}

/// A joint, with the slots of its bodies.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct IslandJoint {
    pub joint: u32,
    pub slots: [u32; 2],
    pub rows: JointRows,
    /// For a joint in a tree, the side that is nearer to the leaves. `None` for one that closes a loop,
    /// locks no axis or is in a net.
    pub child: Option<u8>,
    /// For a joint in a net, a colour that no other joint of its bodies has.
    pub colour: Option<u8>,
}

/// Consecutive islands, as ranges of the lists of [`Islands`].
#[derive(Clone, Debug, Default)]
pub(crate) struct IslandRange {
    pub bodies: Range<usize>,
    pub contacts: Range<usize>,
    pub joints: Range<usize>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Islands {
    /// In the order of their lowest bodies.
    pub list: Vec<IslandRange>,
    /// The body in each slot: island by island, and then the kinematic ones.
    pub bodies: Vec<u32>,
    /// In the order of their lower slots, so that neighbours in the list are neighbours in memory.
    /// Within one slot their order depends on threads.
    pub contacts: Vec<IslandContact>,
    /// Island by island, in the order of [`JointForest::sort`].
    pub joints: Vec<IslandJoint>,
    /// The kinematic bodies, which are in no island.
    pub kinematic: IslandRange,
    sets: UnionFind,
    /// For each awake body: its island while slots are assigned, and then its slot.
    label: Vec<u32>,
    cursors: Vec<u32>,
    by_slot: CountingSort,
    forest: JointForest,
}

impl IslandContact {
    /// Sorts contacts that are in the order of their lower slots into an order that no thread affects.
    pub fn sort(contacts: &mut [Self], edges: &[ContactEdge]) {
        for run in contacts.chunk_by_mut(|a, b| lower(a.slots) == lower(b.slots)) {
            run.sort_unstable_by_key(|entry| edges[entry.contact as usize].key());
        }
    }
}

impl IslandRange {
    /// The work of its bodies, contacts and joints in a substep.
    pub fn work(&self) -> usize {
        self.bodies.len() + self.contacts.len() + JOINT_WORK * self.joints.len()
    }
}

impl Islands {
    pub fn rebuild(
        &mut self,
        bodies: &Bodies,
        graph: &ContactGraph,
        joints: &Joints,
        scope: &ParallelScope<'_>,
    ) {
        self.find_components(bodies, graph, joints, scope);
        self.assign_slots(bodies);
        self.sort_contacts(bodies, graph, scope);
        self.sort_joints(bodies, joints);
    }

    /// Merges the sets of the bodies that each awake contact and joint connects.
    fn find_components(
        &mut self,
        bodies: &Bodies,
        graph: &ContactGraph,
        joints: &Joints,
        scope: &ParallelScope<'_>,
    ) {
        self.label.resize(bodies.states.len(), 0);
        self.sets.reset(bodies.states.len(), bodies.awake.ones());
        scope.for_ranges(graph.edges.len(), CONTACT_GRAIN, |_, range| {
            ones_in(&graph.awake, range).map(|contact| &graph.edges[contact]).for_each(|edge| {
                if edge.dynamic == [true; 2] {
                    self.sets.union(edge.bodies[0] as usize, edge.bodies[1] as usize);
                }
            })
        });
        for ends in joints.awake.ones().map(|joint| joints.states[joint].bodies) {
            if ends.into_iter().all(|body| bodies.is_dynamic(body)) {
                self.sets.union(ends[0] as usize, ends[1] as usize);
            }
        }
    }

    fn assign_slots(&mut self, bodies: &Bodies) {
        let dynamic = || bodies.awake.ones().filter(|&body| bodies.is_dynamic(body as u32));
        self.cursors.clear();
        for body in dynamic() {
            let parent = self.sets.parent(body);
            if parent == body {
                self.label[body] = self.cursors.len() as u32;
                self.cursors.push(0);
            } else {
                self.label[body] = self.label[parent];
            }
            self.cursors[self.label[body] as usize] += 1;
        }
        let count = counts_to_starts(&mut self.cursors);
        self.list.clear();
        self.list.extend(
            self.cursors
                .iter()
                .map(|&start| IslandRange { bodies: start as usize..0, ..IslandRange::default() }),
        );
        self.bodies.resize(count, 0);
        for body in dynamic() {
            let (island, cursor) =
                (self.label[body] as usize, &mut self.cursors[self.label[body] as usize]);
            (self.bodies[*cursor as usize], self.label[body]) = (body as u32, *cursor);
            *cursor += 1;
            self.list[island].bodies.end = *cursor as usize;
        }
        let awake = bodies.awake.ones().map(|body| body as u32);
        self.bodies.extend(awake.filter(|&body| !bodies.is_dynamic(body)));
        self.kinematic = IslandRange { bodies: count..self.bodies.len(), ..IslandRange::default() };
    }

    fn sort_contacts(&mut self, bodies: &Bodies, graph: &ContactGraph, scope: &ParallelScope<'_>) {
        let (label, kinds) = (&self.label[..], &bodies.kinds[..]);
        let entry = move |contact: usize| {
            let edge = &graph.edges[contact];
            let slot = |side: usize| match edge.bodies[side] as usize {
                body if edge.dynamic[side] => label[body],
                body if kinds[body] == BodyKind::Static => STATIC,
                _ => KINEMATIC,
            };
            let slots = [slot(0), slot(1)];
            (lower(slots), IslandContact { contact: contact as u32, slots, colour: edge.colour })
        };
        let input = (graph.edges.len(), |range| ones_in(&graph.awake, range).map(entry));
        // SAFETY: the entries come from tables that are borrowed, and so do not change.
        unsafe { self.by_slot.sort(input, self.bodies.len(), &mut self.contacts, scope) };
        for island in &mut self.list {
            island.contacts = self.by_slot.range(island.bodies.clone());
        }
    }

    fn sort_joints(&mut self, bodies: &Bodies, joints: &Joints) {
        let slot = |body: u32| match bodies.kinds[body as usize] {
            BodyKind::Dynamic => self.label[body as usize],
            BodyKind::Static => STATIC,
            _ => KINEMATIC,
        };
        let entry = |joint: usize| IslandJoint {
            joint: joint as u32,
            slots: joints.states[joint].bodies.map(slot),
            rows: JointRows::of(&joints.states[joint].joint),
            child: None,
            colour: None,
        };
        self.joints.clear();
        self.joints.extend(joints.awake.ones().map(entry));
        self.joints.sort_unstable_by_key(|entry| (lower(entry.slots), entry.joint));
        let mut start = 0;
        for island in &mut self.list {
            let count = self.joints[start..]
                .iter()
                .take_while(|entry| lower(entry.slots) < island.bodies.end)
                .count();
            (island.joints, start) = (start..start + count, start + count);
            if count > 0 {
                self.forest.sort(&mut self.joints[island.joints.clone()], island.bodies.clone());
            }
        }
    }
}

fn lower([a, b]: [u32; 2]) -> usize {
    a.min(b) as usize
}

/// Replaces each count by the sum of those before it, and returns the sum of all.
fn counts_to_starts(counts: &mut [u32]) -> usize {
    counts.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start)) as usize
}
