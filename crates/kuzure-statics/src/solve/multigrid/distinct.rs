//! Finding the few distinct blocks among many, without computing any twice.
//!
//! A block is a sum of terms, and its signature is the sum of their hashes. Were two signatures to
//! collide, the iteration would be slower, and no less accurate.

use rustc_hash::FxHashMap;

/// The finaliser of SplitMix64.
#[inline(always)]
pub fn scatter(term: u64) -> u64 {
    let mixed = term.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let mixed = (mixed ^ mixed >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    mixed ^ mixed >> 31
}

/// Signatures in the order of their first sighting, each with an example.
pub struct Distinct<T> {
    numbers: FxHashMap<u64, u32>,
    examples: Vec<(u64, T)>,
}

impl<T> Default for Distinct<T> {
    fn default() -> Self {
        Self { numbers: FxHashMap::default(), examples: Vec::new() }
    }
}

impl<T> Distinct<T> {
    #[inline]
    pub fn number(&mut self, signature: u64, example: impl FnOnce() -> T) -> u32 {
        *self.numbers.entry(signature).or_insert_with(|| {
            self.examples.push((signature, example()));
            self.examples.len() as u32 - 1
        })
    }

    /// The examples of several lists, and for each list the new numbers of its old ones.
    pub fn merge(lists: impl IntoIterator<Item = Self>) -> (Vec<T>, Vec<Vec<u32>>) {
        let mut all = Self::default();
        let mut renumber = |(signature, example)| all.number(signature, || example);
        let numbers = (lists.into_iter())
            .map(|list| list.examples.into_iter().map(&mut renumber).collect())
            .collect();
        (all.examples.into_iter().map(|(_, example)| example).collect(), numbers)
    }
}
