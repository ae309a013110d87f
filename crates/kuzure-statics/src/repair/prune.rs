//! Takes back the changes that later ones have made needless.

use std::collections::BTreeMap;

use kuzure_core::progress::Cancelled;
use kuzure_voxel::{Cell, chebyshev_distance};

use super::draft::{Change, Draft, PropId};
use super::survey::{Survey, Surveyor, unsupported};
use crate::tuning;

/// The attempts to take back substitutes together, each without those that spoilt the last.
const SUBSTITUTE_ATTEMPTS: usize = 3;

pub(super) fn prune(
    draft: &mut Draft,
    mut survey: Survey,
    surveyor: &mut Surveyor,
) -> Result<(), Cancelled> {
    // A search that was long has the most to take back.
    let end = tuning::OPTIONAL_SOLVES.max(surveyor.solves + tuning::OPTIONAL_SOLVES / 4);
    for prop in props_by_load(draft, &survey) {
        if surveyor.solves + SUBSTITUTE_ATTEMPTS >= end {
            break;
        }
        let before = draft.changes().clone();
        draft.remove_prop(prop);
        let standing = surveyor.frame(draft.model(), [0.0; 2]);
        let is_held = unsupported(&standing, draft.model()) <= survey.unsupported;
        let trial = if is_held { surveyor.survey(draft)? } else { None };
        match trial.filter(|trial| trial.excess() <= survey.excess()) {
            Some(trial) => survey = trial,
            None => draft.restore(before),
        }
    }
    restore_originals(draft, &survey, surveyor)
}

/// The props, those that carry least for their length first.
fn props_by_load(draft: &Draft, survey: &Survey) -> Vec<PropId> {
    let mut props = BTreeMap::<PropId, (f64, f64)>::new();
    for (&cell, change) in draft.changes() {
        if let Some(prop) = change.prop {
            let (peak, length) = props.entry(prop).or_default();
            *peak = peak.max(survey.demand(cell).on(draft.model().material(change.base)));
            *length += 1.0;
        }
    }
    let mut props: Vec<_> =
        props.into_iter().map(|(id, (peak, length))| (peak / length, id)).collect();
    props.sort_by(|a, b| a.0.total_cmp(&b.0));
    props.into_iter().map(|(_, id)| id).collect()
}

/// Restores the original blocks that could bear their substitutes' present stresses.
fn restore_originals(
    draft: &mut Draft,
    survey: &Survey,
    surveyor: &mut Surveyor,
) -> Result<(), Cancelled> {
    let model = draft.model();
    let is_needless = |(cell, change): &(&Cell, &Change)| {
        let (original, present) = (model.material(change.base), model.material(change.block));
        // A softer block sheds some of the load.
        let shedding = (original.youngs_modulus / present.youngs_modulus).min(1.0).sqrt().sqrt();
        let expected = survey.demand(**cell).on(original) * shedding;
        change.prop.is_none() && !original.loose && expected <= tuning::REPAIR_LIMIT
    };
    let mut cells: Vec<_> = draft.changes().iter().filter(is_needless).map(|it| *it.0).collect();
    let before = draft.changes().clone();
    for _ in 0..SUBSTITUTE_ATTEMPTS {
        if cells.is_empty() {
            break;
        }
        cells.iter().for_each(|&cell| draft.set(cell, None));
        let trial = surveyor.survey(draft)?;
        if trial.as_ref().is_some_and(|trial| trial.excess() <= survey.excess()) {
            break;
        }
        draft.restore(before.clone());
        let Some(trial) = trial else { break };
        let nearest = |at: Cell| cells.iter().copied().min_by_key(|&it| chebyshev_distance(it, at));
        let needed: Vec<_> = trial.weak.iter().filter_map(|weak| nearest(weak.cell)).collect();
        cells.retain(|cell| !needed.contains(cell));
    }
    Ok(())
}
