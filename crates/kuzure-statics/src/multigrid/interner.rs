//! Deduplication of blocks by hash, so that each distinct block is computed once.
//!
//! A block is a sum of terms, and its signature is the sum of their hashes. A collision would only
//! slow convergence, since the blocks serve as a preconditioner.

use rustc_hash::FxHashMap;

/// Signatures in order of first occurrence, each with a representative value.
pub struct Interner<T> {
    indices: FxHashMap<u64, u32>,
    representatives: Vec<(u64, T)>,
}

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Self { indices: FxHashMap::default(), representatives: Vec::new() }
    }
}

impl<T> Interner<T> {
    #[inline]
    pub fn intern(&mut self, signature: u64, representative: impl FnOnce() -> T) -> u32 {
        *self.indices.entry(signature).or_insert_with(|| {
            self.representatives.push((signature, representative()));
            self.representatives.len() as u32 - 1
        })
    }

    /// The distinct representatives of several interners, and for each interner a map from its
    /// indices to theirs.
    pub fn merge(interners: impl IntoIterator<Item = Self>) -> (Vec<T>, Vec<Vec<u32>>) {
        let mut merged = Self::default();
        let mut reindex = |(signature, representative)| merged.intern(signature, || representative);
        let indices = (interners.into_iter())
            .map(|interner| interner.representatives.into_iter().map(&mut reindex).collect())
            .collect();
        (
            merged.representatives.into_iter().map(|(_, representative)| representative).collect(),
            indices,
        )
    }
}
