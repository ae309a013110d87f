//! Multigrid on a frame's held voxels.

#![allow(unsafe_code)]

use std::sync::Arc;

use kuzure_core::executor::DisjointSlice;

use super::{Frame, Node};
use crate::solve::block;
use crate::solve::multigrid::{Machine, Multigrid, Search};
use crate::solve::parts;
use crate::solve::spring::{GROUND, Link};

#[derive(Clone, Debug)]
pub(super) struct Iterative {
    /// The hierarchy, and the voxel of each of its bodies. Clones share them.
    grid: Arc<(Multigrid, Vec<Node>)>,
    /// None between solves.
    search: Option<Search>,
}

impl Iterative {
    /// Builds the hierarchy, and gives the work of that.
    pub fn new(frame: &Frame, on: Machine<'_>) -> Option<(Self, u64)> {
        let held = frame.held_in_order(on.scope);
        let mut body_of = vec![GROUND; frame.slots()];
        (0..).zip(&held).for_each(|(body, node)| body_of[node.index()] = body);
        let cells = parts::filled(on.scope, held.len(), |body| frame.cell(held[body]));
        let renamed = |link: &Link| Link {
            other: body_of.get(link.other as usize).copied().unwrap_or(GROUND),
            kind: link.kind,
        };
        let links_of = |body: usize| frame.links_of(held[body]).iter().map(renamed);
        let grid = Multigrid::new(on, cells, frame.kinds.springs(), links_of)?;
        let work = grid.setup_work;
        Some((Self { grid: Arc::new((grid, held)), search: None }, work))
    }

    pub fn step_work(&self) -> u64 {
        self.grid.0.step_work
    }

    /// Ends a search, and frees its vectors.
    pub fn rest(&mut self) {
        self.search = None;
    }

    /// Measures the true residual, goes on from that, and returns its summed squares. `load` is
    /// the size of the loads.
    pub fn measure(&mut self, frame: &Frame, on: Machine<'_>, load: f64) -> f64 {
        let (grid, held) = &*self.grid;
        let search = self.search.get_or_insert_with(|| Search::new(on, grid, load));
        search.set_residual(
            on,
            grid,
            #[inline(always)]
            |body| frame.residual(held[body]),
        )
    }

    /// Takes a step after a measurement, and returns the summed squares that should be left.
    pub fn step(&mut self, frame: &mut Frame, on: Machine<'_>) -> f64 {
        let ((grid, held), search) = (&*self.grid, self.search.as_mut().expect("it has measured"));
        // SAFETY: each body is moved once, no two have the same voxel, and nothing else reads.
        let motion = unsafe { DisjointSlice::new(&mut frame.motion) };
        search.step(
            on,
            grid,
            #[inline(always)]
            |body, by| {
                motion.update(held[body].index(), |own| *own = block::plus(*own, &by));
            },
        )
    }
}
