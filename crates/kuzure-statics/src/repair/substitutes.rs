//! Stronger blocks in the place of those that are too weak.

use kuzure_voxel::{BlockId, Cell, Region};

use super::draft::Draft;
use super::survey::{Demand, Survey, WeakBlock};
use crate::tuning::{SUBSTITUTE_FRACTION, SUBSTITUTE_UTILISATION};

/// The most alike block that can bear a cell's stresses, or else the strongest if that is any
/// better, with the utilisation to expect of it.
pub(super) fn best(draft: &Draft, cell: Cell, demand: Demand) -> Option<(BlockId, f64)> {
    let model = draft.model();
    let present = model.material(model.grid.get(cell)?);
    let stronger = draft.substitutes(cell).filter_map(|substitute| {
        let material = model.material(substitute.block);
        // A stiffer block draws load from its neighbours.
        let attraction = (material.youngs_modulus / present.youngs_modulus).max(1.0).sqrt().sqrt();
        let is_stronger = demand.on(material) < SUBSTITUTE_UTILISATION * demand.on(present);
        is_stronger.then_some((substitute, demand.on(material) * attraction))
    });
    let shortfall = |expected: f64| expected.max(SUBSTITUTE_UTILISATION);
    let (substitute, expected) = stronger.min_by(|(a, a_expected), (b, b_expected)| {
        shortfall(*a_expected).total_cmp(&shortfall(*b_expected)).then(a.mismatch.cmp(&b.mismatch))
    })?;
    Some((substitute.block, expected))
}

/// The replacements of one round. If it `is_sparing`, they are only the worst of each place.
pub(super) fn choose(survey: &Survey, is_sparing: bool) -> Vec<(Cell, BlockId)> {
    let is_outdone = |weak: &WeakBlock| {
        Region::new(weak.cell.map(|at| at - 1), [3; 3]).cells().any(|cell| {
            let found = survey.weak.binary_search_by_key(&cell, |other| other.cell);
            found.map(|index| survey.weak[index]).is_ok_and(|other| {
                other.substitute.is_some()
                    && SUBSTITUTE_FRACTION * other.utilisation > weak.utilisation
            })
        })
    };
    let chosen = survey.weak.iter().filter(|weak| !(is_sparing && is_outdone(weak)));
    chosen.filter_map(|weak| Some((weak.cell, weak.substitute?))).collect()
}
