//! Changing voxels and bonds.

use std::sync::Arc;

use kuzure_voxel::{Cell, Joins};

use super::kinds::Ends;
use super::step::{self, Step, beyond, bonded_steps};
use super::{Bond, Frame, Node, State, Substance, Voxel};
use crate::solve::block::Block;
use crate::solve::spring::{self, GROUND, Link};

const DOWN: Step = [0, -1, 0];

fn reversed(step: Step) -> Step {
    step.map(|part| -part)
}

impl Frame {
    /// Puts a voxel in a cell, in place of any that is there, and bonds it to its neighbours and
    /// the ground. Bonds across the edges and corners that it fills in are dropped, as if the frame
    /// had been built with it.
    pub fn place(&mut self, cell: Cell, substance: Substance) -> Node {
        if let Some(old) = self.node_at(cell) {
            self.remove(old);
        }
        let fresh = Voxel::new((cell, substance));
        let node = self.vacant.pop().unwrap_or_else(|| {
            self.voxels.push(fresh);
            self.motion.push([0.0; 6]);
            Node(self.voxels.len() as u32 - 1)
        });
        let slot = &mut self.voxels[node.index()];
        *slot = Voxel { start: slot.start, room: slot.room, ..fresh };
        self.set_index(cell, Some(node));
        self.support_known = false;

        for step in self.steps_from(cell) {
            let other = self.node_at(beyond(cell, step));
            match other.filter(|_| !self.is_ground(cell, step)) {
                Some(other) if substance == Substance::ANCHOR => {
                    self.join(Bond { node: other, step: reversed(step) });
                }
                Some(_) => self.join(Bond { node, step }),
                None => self.fix(Bond { node, step }),
            }
        }
        for bond in self.slanted_past(cell) {
            if self.has(bond) {
                self.cut(bond);
            }
        }
        self.move_with_neighbour(node);
        node
    }

    /// Takes out a voxel with its bonds and loads, and makes no new bond.
    pub fn remove(&mut self, node: Node) {
        let Voxel { cell, state, .. } = self.voxels[node.index()];
        assert!(state != State::Vacant, "the frame has this voxel");
        while let Some(link) = self.links_of(node).last() {
            self.cut(Bond { node, step: self.kinds[link.kind].step });
        }
        if state == State::Anchor {
            for step in step::members(step::reach(self.setup.joins)).map(step::numbered) {
                let Some(other) = self.node_at(beyond(cell, step)) else { continue };
                let bond = Bond { node: other, step: reversed(step) };
                if self.has(bond) && !self.is_ground(self.cell(other), bond.step) {
                    self.cut(bond);
                }
            }
        }
        for values in [&mut self.loads, &mut self.motion, &mut self.settled] {
            values.get_mut(node.index()).into_iter().for_each(|value| *value = [0.0; 6]);
        }
        self.voxels[node.index()].state = State::Vacant;
        self.vacant.push(node);
        self.set_index(cell, None);
    }

    /// Takes out a voxel, and bonds the neighbours that now meet only at an edge or a corner, as if
    /// the frame had been built without it.
    pub fn dig(&mut self, node: Node) {
        let cell = self.cell(node);
        self.remove(node);
        for bond in self.slanted_past(cell) {
            if self.steps_from(self.cell(bond.node)).contains(&bond.step) && !self.has(bond) {
                self.join(bond);
            }
        }
    }

    /// Takes a bond away.
    pub fn cut(&mut self, bond: Bond) {
        let other = self.link(bond).other;
        self.set_link(bond, None);
        if other != GROUND {
            self.set_link(Bond { node: Node(other), step: reversed(bond.step) }, None);
        }
        self.support_known = false;
    }

    /// Makes an intact bond to whatever voxel is at the step, or to the ground if there is none.
    pub fn join(&mut self, bond: Bond) {
        let cell = self.cell(bond.node);
        let other = self.node_at(beyond(cell, bond.step));
        let free = |&other: &Node| self.substance(other) != Substance::ANCHOR;
        self.bind(bond, other.filter(free).filter(|_| !self.is_ground(cell, bond.step)));
    }

    /// Makes an intact bond to rigid ground at the step, whatever is there.
    pub fn fix(&mut self, bond: Bond) {
        self.bind(bond, None);
    }

    /// Replaces a bond's springs with a positive definite matrix, in the bond's own axes and in SI
    /// units. Each distinct matrix stays in memory as long as the frame.
    pub fn set_stiffness(&mut self, bond: Bond, stiffness: &Block) {
        let other = self.other(bond);
        let ends = self.ends(bond, other);
        let kind = Arc::make_mut(&mut self.kinds).altered(ends, stiffness);
        self.set_both_links(bond, other, kind);
    }

    fn bind(&mut self, bond: Bond, other: Option<Node>) {
        if self.substance(bond.node) == Substance::ANCHOR {
            return;
        }
        if self.has(bond) && self.other(bond) != other {
            self.cut(bond);
        }
        let ends = self.ends(bond, other);
        let kind = self.kinds.known(ends);
        let kind = kind.unwrap_or_else(|| Arc::make_mut(&mut self.kinds).intact(ends));
        self.support_known &= self.has(bond);
        self.set_both_links(bond, other, kind);
    }

    fn ends(&self, bond: Bond, other: Option<Node>) -> Ends {
        let other = other.map_or(Substance::ANCHOR, |other| self.substance(other));
        (self.substance(bond.node), other, bond.step)
    }

    fn set_both_links(&mut self, bond: Bond, other: Option<Node>, kind: u32) {
        self.set_link(bond, Some(Link { other: other.map_or(GROUND, |other| other.0), kind }));
        if let Some(node) = other {
            let back = Link { other: bond.node.0, kind: kind ^ 1 };
            self.set_link(Bond { node, step: reversed(bond.step) }, Some(back));
        }
    }

    fn set_link(&mut self, bond: Bond, link: Option<Link>) {
        let found = self.find(bond);
        let voxel = &mut self.voxels[bond.node.index()];
        if found.is_err() && voxel.len == voxel.room {
            let (old, start) = (voxel.start as usize, self.links.len());
            self.links.extend_from_within(old..old + usize::from(voxel.len));
            (voxel.start, voxel.room) = (start as u32, voxel.room / 6 * 6 + 6);
            self.links.resize(start + usize::from(voxel.room), Link::default());
        }
        let (links, len) = (&mut self.links[voxel.start as usize..], usize::from(voxel.len));
        match (found, link) {
            (Ok(at), Some(link)) if links[at] == link => return,
            (Err(_), None) => return,
            (Ok(at), Some(link)) => links[at] = link,
            (Ok(at), None) => {
                links.copy_within(at + 1..len, at);
                voxel.len -= 1;
            }
            (Err(at), Some(link)) => {
                links.copy_within(at..len, at + 1);
                links[at] = link;
                voxel.len += 1;
            }
        }
        self.solver.touch(voxel.cell);
        self.compliances.get_mut(bond.node.index()).map(Option::take);
    }

    fn set_index(&mut self, cell: Cell, node: Option<Node>) {
        if let Some(index) = self.index.get_mut() {
            index.set(cell, node);
            if node.is_none() {
                index.trim(cell);
            }
        }
    }

    fn is_ground(&self, cell: Cell, step: Step) -> bool {
        step == DOWN && self.setup.ground == Some(cell[1])
    }

    /// The steps along which a voxel in this cell gets a bond.
    fn steps_from(&self, cell: Cell) -> Vec<Step> {
        let occupied = |to| self.is_ground(cell, to) || self.node_at(beyond(cell, to)).is_some();
        bonded_steps(self.setup.joins, occupied).collect()
    }

    /// Between the voxels around a cell, each edge and corner whose box holds that cell.
    fn slanted_past(&self, cell: Cell) -> Vec<Bond> {
        if self.setup.joins == Joins::Faces {
            return Vec::new();
        }
        let steps = step::members(step::reach(Joins::Touching)).map(step::numbered);
        let near: Vec<_> =
            steps.filter_map(|step| Some((step, self.node_at(beyond(cell, step))?))).collect();
        let mut bonds = Vec::new();
        for &(from, node) in near.iter().filter(|near| self.substance(near.1) != Substance::ANCHOR)
        {
            let apart = near.iter().filter(|(to, _)| (0..3).all(|axis| from[axis] * to[axis] == 0));
            bonds.extend(
                apart.map(|(to, _)| Bond { node, step: [0, 1, 2].map(|a| to[a] - from[a]) }),
            );
        }
        bonds
    }

    /// Starts a new voxel where a neighbour would carry it, which spares the solver a jolt.
    fn move_with_neighbour(&mut self, node: Node) {
        if !self.settled.is_empty() {
            self.settled.resize(self.voxels.len(), [0.0; 6]);
        }
        let Some(&link) = self.links_of(node).iter().find(|link| link.other != GROUND) else {
            return;
        };
        let arm = self.kinds[link.kind].step.map(|part| -f64::from(part));
        for motion in [&mut self.motion, &mut self.settled].into_iter().filter(|m| !m.is_empty()) {
            motion[node.index()] = spring::motion_at(motion[link.other as usize], arm);
        }
    }
}
