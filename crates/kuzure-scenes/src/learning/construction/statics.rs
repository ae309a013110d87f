//! Which blocks of a site cannot bear its loads, by either model.

use std::borrow::Cow;

use kuzure_statics::cracking::{Load, Voxel};
use kuzure_statics::diffusion::{Field, Params};
use kuzure_statics::live::LiveStructure;
use kuzure_statics::penalty::LoadModel;
use kuzure_voxel::{Cell, MaterialId};

use super::blocks::Blocks;
use super::rules::{Physics, Rules};
use super::site::{Goal, LoadCase};
use crate::learning::TERRAIN;

pub(super) enum Statics {
    Frame(Box<LoadedFrame>),
    /// It has no forces, and so ignores the site's loads.
    Diffusion {
        params: Params,
        ground: Option<i32>,
    },
}

/// A structure, with the load case that is on it.
pub(super) struct LoadedFrame {
    structure: LiveStructure,
    /// Sorted by cell.
    loads: LoadCase,
    /// Whether anything would have fallen at the last step.
    was_falling: bool,
}

/// What the load cases did to a structure.
#[derive(Default)]
struct Response {
    fallen: Vec<Cell>,
    /// Whether anything was overloaded or had no support.
    is_failing: bool,
}

impl Statics {
    pub fn new(rules: &Rules, terrain: &Blocks) -> Self {
        if let LoadModel::Diffusion(params) = rules.options.model {
            return Self::Diffusion { params, ground: rules.factory.setup().ground };
        }
        let falls = rules.options.physics == Physics::Falls;
        let mut structure = LiveStructure::new(rules.factory.clone(), false, falls);
        let anchor = Voxel { anchor: true, ..MaterialId::STONE.into() };
        for (index, _) in terrain.contents.iter().enumerate().filter(|it| *it.1 == TERRAIN) {
            structure.set(terrain.cell(index), Some(anchor));
        }
        Self::Frame(Box::new(LoadedFrame { structure, loads: Vec::new(), was_falling: false }))
    }

    pub fn set(&mut self, cell: Cell, material: Option<MaterialId>) {
        if let Self::Frame(frame) = self {
            frame.structure.set(cell, material.map(Voxel::from));
        }
    }

    /// Finds each block's utilisation, and returns the blocks that fall or would.
    pub fn assess(&mut self, goal: &dyn Goal, blocks: &Blocks, stress: &mut [f32]) -> Vec<Cell> {
        match *self {
            Self::Frame(ref mut frame) => frame.assess(goal, blocks, stress),
            Self::Diffusion { params, ground } => {
                let placed = blocks.placed().map(|(_, cell)| cell);
                let mut field =
                    Field::of_blocks(placed, |cell| blocks.get(cell) == TERRAIN, ground, params);
                let falling = field.collapse(&()).expect("nothing cancels it");
                stress.fill(0.0);
                for (index, cell) in blocks.placed() {
                    stress[index] = field.at(cell).map_or(0.0, |it| params.utilisation(it) as f32);
                }
                falling
            }
        }
    }
}

impl LoadedFrame {
    fn assess(&mut self, goal: &dyn Goal, blocks: &Blocks, stress: &mut [f32]) -> Vec<Cell> {
        let response = self.bear(goal, blocks, stress);
        if self.structure.falls() || !(response.is_failing || self.was_falling) {
            return response.fallen;
        }
        let structure = self.structure.released(blocks.placed().map(|(_, cell)| cell));
        let mut copy = Self { structure, loads: self.loads.clone(), was_falling: false };
        let falling = copy.bear(goal, blocks, &mut stress.to_vec()).fallen;
        self.was_falling = !falling.is_empty();
        falling
    }

    /// Applies each load case in turn. A fall moves the loads, so they then start again.
    fn bear(&mut self, goal: &dyn Goal, blocks: &Blocks, stress: &mut [f32]) -> Response {
        let (mut response, mut blocks) = (Response::default(), Cow::Borrowed(blocks));
        'standing: loop {
            stress.fill(0.0);
            for case in goal.load_cases(&blocks) {
                self.apply(case);
                let update = self.structure.settle();
                response.is_failing |= update.peak > 1.0 || update.loose > 0;
                if !update.pieces.is_empty() {
                    let voxels = update.pieces.iter().flat_map(|piece| &piece.voxels);
                    response.fallen.extend(voxels.map(|&(cell, _)| cell));
                    blocks.to_mut().clear(&response.fallen);
                    continue 'standing;
                }
                for (index, cell) in blocks.placed() {
                    stress[index] = stress[index].max(self.structure.utilisation(cell));
                }
            }
            return response;
        }
    }

    fn apply(&mut self, mut case: LoadCase) {
        case.sort_unstable_by_key(|&(cell, _)| cell);
        let force_at = |loads: &LoadCase, cell| {
            loads.binary_search_by_key(&cell, |&(cell, _)| cell).ok().map(|index| loads[index].1)
        };
        for &(cell, _) in self.loads.iter().filter(|it| force_at(&case, it.0).is_none()) {
            self.structure.set_load(cell, Load::default());
        }
        for &(cell, force) in case.iter().filter(|it| force_at(&self.loads, it.0) != Some(it.1)) {
            self.structure.set_load(cell, Load { force: force.into(), ..Load::default() });
        }
        self.loads = case;
    }
}
