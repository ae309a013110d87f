//! The multigrid solver, on a frame's supported voxels.

use std::sync::Arc;

use kuzure_core::executor::DisjointSlice;

use super::{Frame, Node};
use crate::multigrid::{ConjugateGradients, Multigrid, SolveContext};
use crate::partition;
use crate::spring::{GROUND, Neighbour};

#[derive(Clone, Debug)]
pub(super) struct Iterative {
    /// The hierarchy, and the voxel of each of its bodies. Clones share them.
    grid: Arc<(Multigrid, Vec<Node>)>,
    /// None between solves.
    cg: Option<ConjugateGradients>,
}

impl Iterative {
    /// Builds the hierarchy, and returns the work with it.
    pub fn new(frame: &Frame, context: SolveContext<'_>) -> Option<(Self, u64)> {
        let supported = frame.supported_in_order(context.scope);
        let mut body_of = vec![GROUND; frame.index_bound()];
        for (body, node) in (0..).zip(&supported) {
            debug_assert_eq!(body_of[node.index()], GROUND, "`iterate` relies on distinct nodes");
            body_of[node.index()] = body;
        }
        let cells =
            partition::collect(context.scope, supported.len(), |body| frame.cell(supported[body]));
        let renumbered = |neighbour: &Neighbour| Neighbour {
            other: body_of.get(neighbour.other as usize).copied().unwrap_or(GROUND),
            kind: neighbour.kind,
        };
        let neighbours_of =
            |body: usize| frame.neighbours_of(supported[body]).iter().map(renumbered);
        let grid = Multigrid::new(context, cells, frame.kinds.springs(), neighbours_of)?;
        let work = grid.setup_work;
        Some((Self { grid: Arc::new((grid, supported)), cg: None }, work))
    }

    pub fn iteration_work(&self) -> u64 {
        self.grid.0.iteration_work
    }

    /// Frees the vectors of conjugate gradients.
    pub fn free_vectors(&mut self) {
        self.cg = None;
    }

    /// Replaces the recurrence residual with the true one, and returns its squared norm.
    pub fn replace_residual(
        &mut self,
        frame: &Frame,
        context: SolveContext<'_>,
        load_norm: f64,
    ) -> f64 {
        let (grid, supported) = &*self.grid;
        let cg = self.cg.get_or_insert_with(|| ConjugateGradients::new(context, grid, load_norm));
        cg.set_residual(
            context,
            grid,
            #[inline(always)]
            |body| frame.residual(supported[body]),
        )
    }

    /// One iteration, after [`Self::replace_residual`]. Returns the squared norm of the recurrence
    /// residual.
    #[allow(unsafe_code)]
    pub fn iterate(&mut self, frame: &mut Frame, context: SolveContext<'_>) -> f64 {
        let ((grid, supported), cg) =
            (&*self.grid, self.cg.as_mut().expect("the residual has been set"));
        let displacements = DisjointSlice::new(&mut frame.displacements);
        cg.iterate(
            context,
            grid,
            #[inline(always)]
            |body, increment| {
                // SAFETY: `iterate` passes each body to exactly one task, and no two bodies have
                // the same node.
                *unsafe { displacements.get_mut(supported[body].index()) } += increment;
            },
        )
    }
}
