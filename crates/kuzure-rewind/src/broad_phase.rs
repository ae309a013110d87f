//! Finds the pieces whose bounds overlap a box.

use kuzure_core::lanes::SimdLevel;
use kuzure_core::math::Aabb;
use kuzure_core::with_lanes;
use kuzure_geometry::tree::AabbTree;

/// A tree with at most one box for each piece. No answer depends on its layout or the SIMD level.
#[derive(Default)]
pub(crate) struct BroadPhase {
    tree: AabbTree,
    level: SimdLevel,
}

impl BroadPhase {
    /// Adds a piece that is not in the tree.
    pub fn insert(&mut self, piece: usize, bounds: Aabb) {
        with_lanes!(self.level, lanes => self.tree.insert(lanes, piece as u32, &bounds));
    }

    /// Removes a piece that is in the tree.
    pub fn remove(&mut self, piece: usize) {
        self.tree.remove(piece as u32);
    }

    /// Calls `visit` with each piece that overlaps `bounds`, in ascending order.
    pub fn query(&self, bounds: &Aabb, visit: impl FnMut(usize)) {
        let mut pieces = Vec::new();
        self.search(bounds, &mut |piece| pieces.push(piece as usize));
        pieces.sort_unstable();
        pieces.into_iter().for_each(visit);
    }

    /// Whether every piece that overlaps `bounds` passes a test, which may see them in any order.
    pub fn all(&self, bounds: &Aabb, passes: impl Fn(usize) -> bool) -> bool {
        let mut all = true;
        self.search(bounds, &mut |piece| all = all && passes(piece as usize));
        all
    }

    fn search(&self, bounds: &Aabb, found: &mut dyn FnMut(u32)) {
        with_lanes!(self.level, lanes => self.tree.search(lanes, bounds, &mut *found));
    }
}
