//! Makes a model sound by changing few of its blocks.
//!
//! Sand is held, and what floats is linked to what stands. Rounds of props and of stronger blocks
//! then relieve the overloads. One adjoint solve ranks all possible props, and a solve confirms the
//! best. Last, the changes that have become needless are taken back.

mod doorways;
mod draft;
mod links;
mod props;
mod prune;
mod substitutes;
mod survey;

use kuzure_core::executor::Executor;
use kuzure_core::lanes::SimdLevel;
use kuzure_core::progress::{Cancelled, Progress};
use kuzure_voxel::{BlockId, BlockUses, Cell, Model};

use crate::tuning;
use draft::Draft;
use props::PropSearch;
use survey::{Survey, Surveyor};

/// What a repair may do, and what the model must bear.
#[derive(Clone, Copy, Debug)]
pub struct RepairRules<'a> {
    /// Whether it may add blocks.
    pub props: bool,
    /// Whether it may replace blocks.
    pub materials: bool,
    /// For each entry of the model's palette.
    pub uses: &'a [BlockUses],
    /// The load cases, as for a check.
    pub winds: &'a [[f64; 2]],
}

/// A cell that a repair has filled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Edit {
    pub cell: Cell,
    /// What it replaces, unless the cell was empty.
    pub before: Option<BlockId>,
    pub after: BlockId,
}

/// Returns the model as nearly sound as it could be made, and the edits, sorted by cell.
pub fn repair(
    model: &Model,
    rules: RepairRules<'_>,
    executor: &Executor,
    level: SimdLevel,
    progress: &dyn Progress,
) -> Result<(Model, Vec<Edit>), Cancelled> {
    let mut surveyor = Surveyor { executor, level, progress, solves: 0 };
    let mut draft = Draft::new(model, rules);
    links::support_everything(&mut draft, &surveyor)?;
    if let Some(survey) = surveyor.survey(&draft)? {
        let is_relieved = survey.weak.iter().all(|weak| weak.utilisation <= 1.0);
        let survey = if is_relieved { survey } else { relieve(&mut draft, survey, &mut surveyor)? };
        prune::prune(&mut draft, survey, &mut surveyor)?;
    }
    Ok(draft.finish())
}

/// Relieves overloads until none is left or nothing helps, and ends at the best state that it saw.
fn relieve(
    draft: &mut Draft,
    mut survey: Survey,
    surveyor: &mut Surveyor,
) -> Result<Survey, Cancelled> {
    let (mut props, mut substitute_rounds) = (PropSearch::default(), 0);
    let mut best = (draft.changes().clone(), survey.clone());
    while !survey.weak.is_empty() && surveyor.solves < tuning::MAX_REPAIR_SOLVES {
        let substitutes = substitutes::choose(&survey, substitute_rounds < tuning::SPARING_ROUNDS);
        let needs_props = survey.weak.iter().any(|weak| !weak.is_mendable);
        let is_last_resort = substitutes.is_empty();
        let allowance = tuning::OPTIONAL_SOLVES / if needs_props { 1 } else { 2 };
        let may_try = is_last_resort || surveyor.solves < allowance;
        let patience = tuning::PROP_PATIENCE[usize::from(is_last_resort)];
        if draft.rules.props && may_try && props.failures < patience {
            survey = props.try_round(draft, survey, is_last_resort, surveyor)?;
        } else if is_last_resort {
            break;
        } else {
            substitutes.into_iter().for_each(|(cell, block)| draft.replace(cell, block));
            substitute_rounds += 1;
            props.forget_ranking();
            let Some(next) = surveyor.survey(draft)? else { break };
            survey = next;
        }
        if survey.excess() < best.1.excess() {
            best = (draft.changes().clone(), survey.clone());
        }
    }
    draft.restore(best.0);
    Ok(best.1)
}
