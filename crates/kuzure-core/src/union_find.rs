//! Disjoint sets, for connected components.

/// A partition of the numbers below some count. The root of a set is its least member, so neither
/// the roots nor their order depend on the order of the unions.
#[derive(Clone, Debug, Default)]
pub struct UnionFind {
    /// No member's parent is greater than the member.
    parents: Vec<u32>,
}

impl UnionFind {
    /// Each number below `count` in a set of its own.
    pub fn new(count: usize) -> Self {
        Self { parents: (0..count as u32).collect() }
    }

    /// Starts again with each of `members`, all below `count`, in a set of its own. Other numbers
    /// must not be used. The cost is that of the members, and memory is reused.
    pub fn reset(&mut self, count: usize, members: impl Iterator<Item = usize>) {
        self.parents.resize(count, 0);
        members.for_each(|member| self.parents[member] = member as u32);
    }

    /// A lesser member of the same set, or the member itself if it is the root.
    #[inline]
    pub fn parent(&self, member: usize) -> usize {
        self.parents[member] as usize
    }

    /// The root of a member's set, with path halving.
    #[inline]
    pub fn find(&mut self, mut member: usize) -> usize {
        while self.parent(member) != member {
            self.parents[member] = self.parents[self.parent(member)];
            member = self.parent(member);
        }
        member
    }

    /// Merges two members' sets, by Rem's algorithm with splicing. Returns whether they were apart.
    #[inline]
    pub fn union(&mut self, mut a: usize, mut b: usize) -> bool {
        let parents = &mut self.parents[..];
        while parents[a] != parents[b] {
            if parents[a] < parents[b] {
                (a, b) = (b, a);
            }
            let above = parents[a] as usize;
            parents[a] = parents[b];
            if above == a {
                return true;
            }
            a = above;
        }
        false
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
}
