//! Changing voxels and bonds.

use std::sync::Arc;

use kuzure_sparse::{Mat6, Vec6};
use kuzure_voxel::{Cell, Joins};

use super::kinds::BondEnds;
use super::offset::{self, Offset, beyond, bonded_offsets, reversed};
use super::{Bond, Frame, FrameMaterial, Node, NodeData, NodeState};
use crate::spring::{self, GROUND, Neighbour};

const DOWN: Offset = [0, -1, 0];

impl Frame {
    /// Puts a voxel in a cell, in place of any that is there, and bonds it to its neighbours and
    /// the ground. Bonds across the edges and corners that it fills in are dropped, as if the frame
    /// had been built with it.
    pub fn place(&mut self, cell: Cell, frame_material: FrameMaterial) -> Node {
        if let Some(old) = self.node_at(cell) {
            self.remove(old);
        }
        let data = NodeData::new(cell, frame_material);
        let node = self.free_list.pop().unwrap_or_else(|| {
            self.voxels.push(data);
            self.displacements.push(Vec6::ZERO);
            Node(self.voxels.len() as u32 - 1)
        });
        let slot = &mut self.voxels[node.index()];
        *slot = NodeData { start: slot.start, capacity: slot.capacity, ..data };
        self.set_index(cell, Some(node));
        self.is_support_known = false;

        for offset in self.bonded_offsets_from(cell) {
            let other = self.node_at(beyond(cell, offset));
            match other.filter(|_| !self.is_ground(cell, offset)) {
                Some(other) if frame_material == FrameMaterial::ANCHOR => {
                    self.join(Bond { node: other, step: reversed(offset) });
                }
                Some(_) => self.join(Bond { node, step: offset }),
                None => self.fix(Bond { node, step: offset }),
            }
        }
        for bond in self.diagonal_bonds_past(cell) {
            if self.has(bond) {
                self.cut(bond);
            }
        }
        self.initialise_displacement(node);
        node
    }

    /// Removes a voxel with its bonds and loads, and makes no new bond.
    pub fn remove(&mut self, node: Node) {
        let NodeData { cell, state, .. } = self.voxels[node.index()];
        assert!(state != NodeState::Vacant, "the frame has this voxel");
        while let Some(neighbour) = self.neighbours_of(node).last() {
            self.cut(Bond { node, step: self.kinds[neighbour.kind].offset });
        }
        if state == NodeState::Anchor {
            for offset in
                offset::indices_in(offset::candidates(self.setup.joins)).map(offset::from_index)
            {
                let Some(other) = self.node_at(beyond(cell, offset)) else { continue };
                let bond = Bond { node: other, step: reversed(offset) };
                if self.has(bond) && !self.is_ground(self.cell(other), bond.step) {
                    self.cut(bond);
                }
            }
        }
        for values in [&mut self.loads, &mut self.displacements, &mut self.base_displacements] {
            values.get_mut(node.index()).into_iter().for_each(|value| *value = Vec6::ZERO);
        }
        self.voxels[node.index()].state = NodeState::Vacant;
        self.free_list.push(node);
        self.set_index(cell, None);
    }

    /// Removes a voxel, and bonds the neighbours that then meet only at an edge or a corner, as if
    /// the frame had been built without it.
    pub fn dig(&mut self, node: Node) {
        let cell = self.cell(node);
        self.remove(node);
        for bond in self.diagonal_bonds_past(cell) {
            if self.bonded_offsets_from(self.cell(bond.node)).contains(&bond.step)
                && !self.has(bond)
            {
                self.join(bond);
            }
        }
    }

    /// Removes a bond.
    pub fn cut(&mut self, bond: Bond) {
        let other = self.neighbour_across(bond).other;
        self.set_neighbour(bond, None);
        if other != GROUND {
            self.set_neighbour(Bond { node: Node(other), step: reversed(bond.step) }, None);
        }
        self.is_support_known = false;
    }

    /// Makes an intact bond to the voxel at the bond's offset, or to the ground if there is none.
    pub fn join(&mut self, bond: Bond) {
        let cell = self.cell(bond.node);
        let other = self.node_at(beyond(cell, bond.step));
        let is_free = |&other: &Node| self.frame_material(other) != FrameMaterial::ANCHOR;
        self.set_intact_bond(
            bond,
            other.filter(is_free).filter(|_| !self.is_ground(cell, bond.step)),
        );
    }

    /// Makes an intact bond to rigid ground, whatever is at the bond's offset.
    pub fn fix(&mut self, bond: Bond) {
        self.set_intact_bond(bond, None);
    }

    /// Replaces a bond's springs with a positive definite matrix, in the bond's own axes and in SI
    /// units. Each distinct matrix stays in memory as long as the frame.
    pub fn set_stiffness(&mut self, bond: Bond, stiffness: &Mat6) {
        let other = self.other(bond);
        let ends = self.ends(bond, other);
        let kind = Arc::make_mut(&mut self.kinds).custom(ends, stiffness);
        self.set_both_ends(bond, other, kind);
    }

    fn set_intact_bond(&mut self, bond: Bond, other: Option<Node>) {
        if self.frame_material(bond.node) == FrameMaterial::ANCHOR {
            return;
        }
        if self.has(bond) && self.other(bond) != other {
            self.cut(bond);
        }
        let ends = self.ends(bond, other);
        let kind = self.kinds.find_intact(ends);
        let kind = kind.unwrap_or_else(|| Arc::make_mut(&mut self.kinds).intact(ends));
        self.is_support_known &= self.has(bond);
        self.set_both_ends(bond, other, kind);
    }

    fn ends(&self, bond: Bond, other: Option<Node>) -> BondEnds {
        let other = other.map_or(FrameMaterial::ANCHOR, |other| self.frame_material(other));
        BondEnds { own: self.frame_material(bond.node), other, offset: bond.step }
    }

    fn set_both_ends(&mut self, bond: Bond, other: Option<Node>, kind: u32) {
        self.set_neighbour(
            bond,
            Some(Neighbour { other: other.map_or(GROUND, |other| other.0), kind }),
        );
        if let Some(node) = other {
            let reverse = Neighbour { other: bond.node.0, kind: kind ^ 1 };
            self.set_neighbour(Bond { node, step: reversed(bond.step) }, Some(reverse));
        }
    }

    fn set_neighbour(&mut self, bond: Bond, neighbour: Option<Neighbour>) {
        let found = self.find(bond);
        let voxel = &mut self.voxels[bond.node.index()];
        if found.is_err() && voxel.len == voxel.capacity {
            let (old, start) = (voxel.start as usize, self.neighbours.len());
            self.neighbours.extend_from_within(old..old + usize::from(voxel.len));
            (voxel.start, voxel.capacity) = (start as u32, voxel.capacity / 6 * 6 + 6);
            self.neighbours.resize(start + usize::from(voxel.capacity), Neighbour::default());
        }
        let (neighbours, len) =
            (&mut self.neighbours[voxel.start as usize..], usize::from(voxel.len));
        match (found, neighbour) {
            (Ok(index), Some(neighbour)) if neighbours[index] == neighbour => return,
            (Err(_), None) => return,
            (Ok(index), Some(neighbour)) => neighbours[index] = neighbour,
            (Ok(index), None) => {
                neighbours.copy_within(index + 1..len, index);
                voxel.len -= 1;
            }
            (Err(index), Some(neighbour)) => {
                neighbours.copy_within(index..len, index + 1);
                neighbours[index] = neighbour;
                voxel.len += 1;
            }
        }
        self.solver.mark_dirty(voxel.cell);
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

    fn is_ground(&self, cell: Cell, offset: Offset) -> bool {
        offset == DOWN && self.setup.ground == Some(cell[1])
    }

    /// The offsets along which a voxel in this cell gets a bond.
    fn bonded_offsets_from(&self, cell: Cell) -> Vec<Offset> {
        let occupied =
            |target| self.is_ground(cell, target) || self.node_at(beyond(cell, target)).is_some();
        bonded_offsets(self.setup.joins, occupied).collect()
    }

    /// The edge and corner bonds between the voxels around a cell that would pass through that
    /// cell.
    fn diagonal_bonds_past(&self, cell: Cell) -> Vec<Bond> {
        if self.setup.joins == Joins::Faces {
            return Vec::new();
        }
        let offsets =
            offset::indices_in(offset::candidates(Joins::Touching)).map(offset::from_index);
        let near: Vec<_> = offsets
            .filter_map(|offset| Some((offset, self.node_at(beyond(cell, offset))?)))
            .collect();
        let mut bonds = Vec::new();
        for &(from, node) in
            near.iter().filter(|near| self.frame_material(near.1) != FrameMaterial::ANCHOR)
        {
            let opposite =
                near.iter().filter(|(target, _)| (0..3).all(|axis| from[axis] * target[axis] == 0));
            bonds.extend(
                opposite
                    .map(|(target, _)| Bond { node, step: [0, 1, 2].map(|a| target[a] - from[a]) }),
            );
        }
        bonds
    }

    /// Moves a new voxel rigidly with a neighbour, so that the solver starts with a small residual.
    fn initialise_displacement(&mut self, node: Node) {
        if !self.base_displacements.is_empty() {
            self.base_displacements.resize(self.voxels.len(), Vec6::ZERO);
        }
        let Some(&neighbour) =
            self.neighbours_of(node).iter().find(|neighbour| neighbour.other != GROUND)
        else {
            return;
        };
        let arm = self.kinds[neighbour.kind].offset.map(|component| -f64::from(component));
        for displacements in [&mut self.displacements, &mut self.base_displacements]
            .into_iter()
            .filter(|values| !values.is_empty())
        {
            displacements[node.index()] =
                spring::displacement_at(displacements[neighbour.other as usize], arm);
        }
    }
}
