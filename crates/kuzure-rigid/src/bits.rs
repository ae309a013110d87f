//! Reading part of a bit set, so that threads can share a pass over it.

use std::ops::Range;

use fixedbitset::{Block, FixedBitSet};

const BITS: usize = Block::BITS as usize;

/// The members of a set that are in a range, in order.
#[inline]
pub(crate) fn ones_in(set: &FixedBitSet, range: Range<usize>) -> impl Iterator<Item = usize> {
    let words = set.as_slice();
    (range.start / BITS..range.end.div_ceil(BITS).min(words.len())).flat_map(move |word| {
        let first = word * BITS;
        let from = Block::MAX << range.start.saturating_sub(first);
        let until = Block::MAX >> (first + BITS).saturating_sub(range.end);
        let mut left = words[word] & from & until;
        std::iter::from_fn(move || {
            let next = (left != 0).then(|| first + left.trailing_zeros() as usize);
            left &= left.wrapping_sub(1);
            next
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_range_has_its_members() {
        let set: FixedBitSet = (0..150).filter(|bit| bit % 5 != 2).collect();
        for range in (0..200).flat_map(|end| (0..=end).map(move |start| start..end)) {
            let members = set.ones().filter(|bit| range.contains(bit));
            assert!(ones_in(&set, range.clone()).eq(members), "{range:?}");
        }
    }
}
