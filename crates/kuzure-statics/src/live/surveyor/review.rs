//! Solving a building voxel by voxel with its cracks closed, for utilisations and weak bonds.

use kuzure_voxel::Cell;

use super::job::{Building, Finding, Solver, Step};
use crate::cracking::{FrameFactory, Link, cell_pair, is_overloaded};
use crate::frame::{Bond, Frame, FrameMaterial, Method, Status, beyond};
use crate::lattice::{Part, Tile, mask};
use crate::tuning;

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Placing,
    Cutting,
    Solving,
    Reading,
}

pub(super) struct Review {
    frame: Option<Frame>,
    parts: Vec<Part>,
    stage: Stage,
    /// The parts that the stage has been through.
    done: usize,
    overloaded: Vec<(Link, f64)>,
}

impl Solver for Review {
    const TAKES_SHOCK: bool = false;

    fn new(building: &Building) -> Self {
        let parts = building.lattice.parts();
        Self { frame: None, parts, stage: Stage::Placing, done: 0, overloaded: Vec::new() }
    }

    fn advance(&mut self, building: &Building, factory: &FrameFactory, step: &mut Step) {
        let frame = self.frame.get_or_insert_with(|| factory.grounded_frame(std::iter::empty()));
        if self.stage == Stage::Solving {
            let before = frame.work();
            match frame.solve(tuning::SURVEY_STEP_WORK) {
                Status::Unfinished => {}
                Status::Converged => self.stage = Stage::Reading,
                Status::Failed => step.is_last = true,
            }
            step.work += frame.work() - before;
            return;
        }
        while step.work < tuning::SURVEY_STEP_WORK
            && let Some(&(key, _)) = self.parts.get(self.done)
            && let Some(tile) = building.lattice.tile(key)
        {
            self.done += 1;
            let work = match self.stage {
                Stage::Placing => place(frame, key, tile, factory),
                Stage::Cutting => cut(frame, key, tile),
                _ => read(frame, key, tile, &mut self.overloaded, &mut step.findings),
            };
            step.work += work * tile.voxels.len() as u64;
        }
        if self.done < self.parts.len() {
            return;
        }
        self.done = 0;
        match self.stage {
            Stage::Placing => self.stage = Stage::Cutting,
            Stage::Cutting => {
                // Ordering a large frame for the direct solver is one long step.
                let is_large = frame.len() > tuning::MAX_DIRECT_REVIEW_VOXELS;
                frame.set_method(is_large.then_some(Method::Multigrid));
                frame.set_gravity([0.0, -building.gravity, 0.0]);
                for &(cell, load) in &building.loads {
                    if let Some(node) = frame.node_at(cell) {
                        frame.add_load(node, load.force.to_array(), load.torque.to_array());
                    }
                }
                self.stage = Stage::Solving;
            }
            _ => {
                self.overloaded.sort_by(|a, b| b.1.total_cmp(&a.1));
                let worst = self.overloaded.iter().take(tuning::WEAK_BONDS_PER_REVIEW);
                step.findings.push(Finding::Weak(worst.map(|&(link, _)| link).collect()));
                step.is_last = true;
            }
        }
    }
}

/// Places the voxels of a tile and their anchors, and returns the work for each voxel.
fn place(frame: &mut Frame, key: Cell, tile: &Tile, factory: &FrameFactory) -> u64 {
    let anchors = (tile.bonds.iter())
        .flat_map(|set| mask::cells(key, set.fixed).map(|cell| beyond(cell, set.offset)))
        .map(|cell| (cell, FrameMaterial::ANCHOR));
    let own = tile.voxels_in(key, tile.filled).map(|(cell, it)| (cell, factory.frame_material(it)));
    for (cell, material) in anchors.chain(own) {
        let is_underground = factory.setup().ground.is_some_and(|ground| cell[1] < ground);
        if !is_underground && frame.node_at(cell).is_none() {
            frame.place(cell, material);
        }
    }
    tuning::PLACE_WORK
}

fn cut(frame: &mut Frame, key: Cell, tile: &Tile) -> u64 {
    for set in &tile.bonds {
        for cell in mask::cells(key, set.cut) {
            let bond = frame.node_at(cell).map(|node| Bond { node, step: set.offset });
            bond.filter(|&bond| frame.has(bond)).into_iter().for_each(|bond| frame.cut(bond));
        }
    }
    1
}

fn read(
    frame: &Frame,
    key: Cell,
    tile: &Tile,
    overloaded: &mut Vec<(Link, f64)>,
    findings: &mut Vec<Finding>,
) -> u64 {
    let mut utilisations = Vec::with_capacity(tile.voxels.len());
    for node in mask::cells(key, tile.filled).filter_map(|cell| frame.node_at(cell)) {
        let utilisation = frame.utilisation(node);
        utilisations.push((frame.cell(node), utilisation));
        if is_overloaded(utilisation) {
            let own = frame.bonds_of(node).filter(|bond| bond.node == node);
            let bonds = own.map(|bond| (cell_pair(frame, bond), frame.stress(bond).utilisation()));
            overloaded.extend(bonds.filter(|&(_, utilisation)| is_overloaded(utilisation)));
        }
    }
    findings.push(Finding::Utilisations(utilisations));
    tuning::READ_WORK
}
