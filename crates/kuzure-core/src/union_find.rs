//! Disjoint sets, for connected components.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

/// A partition of the numbers below some count. The root of a set is its least member, so neither
/// the roots nor their order depend on the order of the unions.
#[derive(Debug, Default)]
pub struct UnionFind {
    /// No member's parent is greater than the member.
    parents: Vec<AtomicU32>,
}

impl Clone for UnionFind {
    fn clone(&self) -> Self {
        Self { parents: self.parents.iter().map(|parent| parent.load(Relaxed).into()).collect() }
    }
}

impl UnionFind {
    /// Each number below `count` in a set of its own.
    pub fn new(count: usize) -> Self {
        Self { parents: (0..count as u32).map(AtomicU32::new).collect() }
    }

    /// Starts again with each of `members`, all below `count`, in a set of its own. Other numbers
    /// must not be used. The cost is that of the members, and memory is reused.
    pub fn reset(&mut self, count: usize, members: impl Iterator<Item = usize>) {
        self.parents.resize_with(count, AtomicU32::default);
        members.for_each(|member| self.parents[member] = (member as u32).into());
    }

    /// A lesser member of the same set, or the member itself if it is the root.
    #[inline]
    pub fn parent(&self, member: usize) -> usize {
        self.parents[member].load(Relaxed) as usize
    }

    /// The root of a member's set, with path halving.
    #[inline]
    pub fn find(&mut self, mut member: usize) -> usize {
        while self.parent(member) != member {
            self.parents[member] = (self.parent(self.parent(member)) as u32).into();
            member = self.parent(member);
        }
        member
    }

    /// Merges two members' sets, by Rem's algorithm with splicing. Returns whether they were apart.
    ///
    /// Threads may merge at once, though the answers then mean nothing (Patwary, Refsnes and Manne,
    /// 2012). Only a root's change of parent can be lost, so only that is a compare-and-swap.
    #[inline]
    pub fn union(&self, mut a: usize, mut b: usize) -> bool {
        let parents = &self.parents[..];
        loop {
            let (mut above, mut below) = (parents[a].load(Relaxed), parents[b].load(Relaxed));
            if above == below {
                return false;
            }
            if above < below {
                (a, b, above, below) = (b, a, below, above);
            }
            if above as usize != a {
                parents[a].store(below, Relaxed);
                a = above as usize;
            } else if parents[a].compare_exchange(above, below, Relaxed, Relaxed).is_ok() {
                return true;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_root_is_the_least_member() {
        let mut sets = UnionFind::new(7);
        let merged = [(5, 6), (3, 6), (1, 4), (5, 3)].map(|(a, b)| sets.union(a, b));
        assert_eq!(merged, [true, true, true, false]);
        assert_eq!(Vec::from_iter((0..7).map(|member| sets.find(member))), [0, 1, 2, 3, 1, 3, 3]);
    }

    #[test]
    fn threads_that_merge_at_once_find_the_same_sets() {
        const COUNT: usize = 50_000;
        let end = |edge: usize, side| crate::random::hash(side, [edge as u64]) as usize % COUNT;
        let roots = |threads| {
            let mut sets = UnionFind::new(COUNT);
            crate::executor::Executor::new(threads).scope_if(true, |scope| {
                scope.for_ranges(COUNT, 1, |_, edges| {
                    for edge in edges {
                        sets.union(end(edge, 0), end(edge, 1));
                    }
                })
            });
            Vec::from_iter((0..COUNT).map(|member| sets.find(member)))
        };
        let alone = roots(1);
        assert!((0..20).all(|_| roots(4) == alone));
    }
}
