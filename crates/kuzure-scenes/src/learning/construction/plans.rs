//! The scripted baseline of a site, and the best plan that is known for it.
//!
//! Both are designed for the frame model with supported placement, whatever the environment's own
//! rules, so that every variant of a task is measured against the same buildings.

use std::sync::Arc;

use kuzure_statics::penalty::LoadModel;

use super::episode::Episode;
use super::rules::{Options, Physics, Placement, Rules};
use super::site::{Design, Site};
use crate::learning::Action;

/// The actions of an episode, with their result.
#[derive(Clone, Debug, Default)]
pub struct Plan {
    /// Each is a placement.
    pub actions: Vec<u32>,
    /// The score at the end.
    pub score: f64,
    /// Whether they meet the goal.
    pub is_met: bool,
}

/// Tries designs on one site.
pub(super) struct Planner {
    rules: Rules,
    site: Arc<Site>,
}

impl Planner {
    pub fn new(rules: &Rules, site: Arc<Site>) -> Self {
        let options = Options {
            model: LoadModel::Frame,
            physics: Physics::Falls,
            placement: Placement::Supported,
            ..rules.options
        };
        Self { rules: Rules { options, ..rules.clone() }, site }
    }

    /// The lightest of the task's standard designs that meets the goal.
    pub fn baseline(&self) -> Plan {
        self.lightest(&self.site.goal.designs()[0])
    }

    /// The best of each family's lightest design, after every block that it can spare is left out.
    pub fn best_known(&self) -> Plan {
        let families = self.site.goal.designs();
        families
            .iter()
            .map(|family| self.pruned(self.lightest(family)))
            .fold(Plan::default(), better)
    }

    /// The first design that meets the goal, or else the one that gets furthest.
    fn lightest(&self, family: &[Design]) -> Plan {
        let mut best = Plan::default();
        for design in family {
            let indices = design.iter().filter_map(|&cell| self.site.terrain.index(cell));
            best = better(best, self.build(indices.map(|index| index as u32).collect()));
            if best.is_met {
                break;
            }
        }
        best
    }

    fn pruned(&self, mut plan: Plan) -> Plan {
        loop {
            let before = plan.score;
            for spared in plan.actions.clone().into_iter().rev() {
                let rest =
                    plan.actions.iter().copied().filter(|&action| action != spared).collect();
                plan = better(plan, self.build(rest));
            }
            if plan.score == before {
                return plan;
            }
        }
    }

    /// Always places the first cell that has support, and stops short of the first fall.
    fn build(&self, mut cells: Vec<u32>) -> Plan {
        let (mut episode, mut plan) =
            (Episode::new(&self.rules, self.site.clone()), Plan::default());
        while !plan.is_met {
            let is_allowed =
                |&index: &u32| episode.allows(&self.rules, Action::Place(index as usize));
            let Some(next) = cells.iter().position(is_allowed) else { break };
            let action = cells.remove(next);
            episode.step(&self.rules, action);
            if episode.outcome.failed > 0 {
                break;
            }
            plan.actions.push(action);
            (plan.score, plan.is_met) = (episode.outcome.score, episode.outcome.is_met);
        }
        plan
    }
}

fn better(old: Plan, new: Plan) -> Plan {
    if (new.is_met, new.score) > (old.is_met, old.score) { new } else { old }
}
