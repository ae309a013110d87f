//! Islands: the sets of awake dynamic bodies that contacts and joints join.
//!
//! They are found afresh whenever a contact begins or ends, which costs a few nanoseconds a contact
//! and leaves no state to keep. A sleeping island is just its bodies and their contacts.

use std::ops::Range;

use kuzure_core::shape::BodyKind;

use crate::body::Bodies;
use crate::contact::Graph;
use crate::joint::{Forest, Joints};
use crate::tuning::JOINT_WORK;

/// The slot of a static body.
pub(crate) const STATIC: u32 = u32::MAX;
/// The slot of a kinematic body.
pub(crate) const KINEMATIC: u32 = u32::MAX - 1;

/// A contact or a joint, with the slots of its bodies.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Tie {
    pub contact: u32,
    pub slots: [u32; 2],
    pub colour: u8,
}

/// Some islands that follow each other: ranges of the lists of [`Islands`].
#[derive(Clone, Debug, Default)]
pub(crate) struct Span {
    pub bodies: Range<usize>,
    pub ties: Range<usize>,
    pub joints: Range<usize>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Islands {
    /// In the order of their lowest bodies.
    pub list: Vec<Span>,
    /// The body in each slot: island by island, and then the kinematic ones.
    pub bodies: Vec<u32>,
    /// In the order of their lower slots, so that neighbours in the list are neighbours in memory.
    /// Within one slot their order depends on threads.
    pub ties: Vec<Tie>,
    /// Island by island, in the order of [`Forest::sort`].
    pub joints: Vec<Tie>,
    /// The kinematic bodies, which are in no island.
    pub kinematic: Span,
    /// For each awake body in turn: its parent in the union-find, its island, and its slot.
    label: Vec<u32>,
    cursors: Vec<u32>,
    unsorted: Vec<Tie>,
    forest: Forest,
}

impl Span {
    /// The work of its bodies, contacts and joints in a substep.
    pub fn size(&self) -> usize {
        self.bodies.len() + self.ties.len() + JOINT_WORK * self.joints.len()
    }
}

impl Islands {
    pub fn rebuild(&mut self, bodies: &Bodies, graph: &Graph, joints: &Joints) {
        self.join(bodies, graph, joints);
        self.seat_bodies(bodies);
        self.seat_ties(bodies, graph);
        self.seat_joints(bodies, joints);
    }

    /// Leaves each awake body's label pointing at a lower body of its island, or at itself.
    fn join(&mut self, bodies: &Bodies, graph: &Graph, joints: &Joints) {
        let parents = &mut self.label;
        parents.resize(bodies.states.len(), 0);
        for body in bodies.awake.ones() {
            parents[body] = body as u32;
        }
        for edge in graph.awake.ones().map(|contact| &graph.edges[contact]) {
            if edge.dynamic == [true; 2] {
                unite(parents, edge.bodies);
            }
        }
        for ends in joints.awake.ones().map(|joint| joints.links[joint].ends) {
            if ends.into_iter().all(|body| bodies.is_dynamic(body)) {
                unite(parents, ends);
            }
        }
    }

    fn seat_bodies(&mut self, bodies: &Bodies) {
        let dynamic = || bodies.awake.ones().filter(|&body| bodies.is_dynamic(body as u32));
        self.cursors.clear();
        for body in dynamic() {
            let parent = self.label[body] as usize;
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
            self.cursors.iter().map(|&start| Span { bodies: start as usize..0, ..Span::default() }),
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
        self.kinematic = Span { bodies: count..self.bodies.len(), ..Span::default() };
    }

    fn seat_ties(&mut self, bodies: &Bodies, graph: &Graph) {
        self.cursors.clear();
        self.cursors.resize(self.bodies.len(), 0);
        self.unsorted.clear();
        for contact in graph.awake.ones() {
            let edge = &graph.edges[contact];
            let slots = [0, 1].map(|side| match edge.bodies[side] as usize {
                body if edge.dynamic[side] => self.label[body],
                body if bodies.kinds[body] == BodyKind::Static => STATIC,
                _ => KINEMATIC,
            });
            let tie = Tie { contact: contact as u32, slots, colour: edge.colour };
            self.cursors[lower(&tie)] += 1;
            self.unsorted.push(tie);
        }
        self.ties.resize(counts_to_starts(&mut self.cursors), Tie::default());
        for tie in &self.unsorted {
            let cursor = &mut self.cursors[lower(tie)];
            self.ties[*cursor as usize] = *tie;
            *cursor += 1;
        }
        let mut start = 0;
        for island in &mut self.list {
            island.ties = start..self.cursors[island.bodies.end - 1] as usize;
            start = island.ties.end;
        }
    }

    fn seat_joints(&mut self, bodies: &Bodies, joints: &Joints) {
        let slot = |body: u32| match bodies.kinds[body as usize] {
            BodyKind::Dynamic => self.label[body as usize],
            BodyKind::Static => STATIC,
            _ => KINEMATIC,
        };
        let tie = |joint: usize| Tie {
            contact: joint as u32,
            slots: joints.links[joint].ends.map(slot),
            colour: 0,
        };
        self.joints.clear();
        self.joints.extend(joints.awake.ones().map(tie));
        self.joints.sort_unstable_by_key(|tie| (lower(tie), tie.contact));
        let mut start = 0;
        for island in &mut self.list {
            let count = self.joints[start..]
                .iter()
                .take_while(|tie| lower(tie) < island.bodies.end)
                .count();
            (island.joints, start) = (start..start + count, start + count);
            if count > 0 {
                let ties = &mut self.joints[island.joints.clone()];
                self.forest.sort(ties, island.bodies.clone(), joints);
            }
        }
    }
}

fn lower(tie: &Tie) -> usize {
    tie.slots[0].min(tie.slots[1]) as usize
}

/// Rem's algorithm: climb from both ends at once, splicing on the way. It says whether they were apart.
#[inline]
pub(crate) fn unite(parents: &mut [u32], ends: [u32; 2]) -> bool {
    let [mut a, mut b] = ends.map(|body| body as usize);
    while parents[a] != parents[b] {
        if parents[a] < parents[b] {
            (a, b) = (b, a);
        }
        let above = parents[a];
        parents[a] = parents[b];
        if above as usize == a {
            return true;
        }
        a = above as usize;
    }
    false
}

/// Replaces each count by the sum of those before it, and returns the sum of all.
pub(crate) fn counts_to_starts(counts: &mut [u32]) -> usize {
    counts.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start)) as usize
}
