//! The cost model. One unit of work is the product of a 6×6 block and a vector, about 5 ns.

/// The work of one product of two blocks.
pub const BLOCK_PRODUCT_WORK: u64 = 5;

/// The cost of one numeric factorisation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FactorCost {
    /// In units of work, with the inversion of the pivots.
    pub work: u64,
    /// The textbook count of block operations: `(n + 1)(n + 2) / 2` for each column with `n`
    /// off-diagonal blocks.
    pub block_products: u64,
}

/// The [`FactorCost`] above which a symbolic analysis gives up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CostLimit {
    /// The analysis always succeeds.
    Unlimited,
    /// The largest [`FactorCost::work`].
    Work(u64),
    /// The largest [`FactorCost::block_products`].
    BlockProducts(u64),
}

impl FactorCost {
    /// Adds a column with `len` off-diagonal blocks.
    pub(crate) fn add_column(&mut self, len: usize) {
        self.work += elimination_work(len);
        self.block_products += (len as u64 + 1) * (len as u64 + 2) / 2;
    }

    pub(crate) fn exceeds(self, limit: CostLimit) -> bool {
        match limit {
            CostLimit::Unlimited => false,
            CostLimit::Work(max) => self.work > max,
            CostLimit::BlockProducts(max) => self.block_products > max,
        }
    }
}

/// The work of eliminating a column with `len` off-diagonal blocks.
pub(crate) fn elimination_work(len: usize) -> u64 {
    BLOCK_PRODUCT_WORK * (len as u64 * (len as u64 + 7) / 2 + 6)
}

/// The work of a rank-six update of a column with `len` off-diagonal blocks.
pub(crate) fn update_work(len: usize) -> u64 {
    BLOCK_PRODUCT_WORK * (2 * len as u64 + 8)
}
