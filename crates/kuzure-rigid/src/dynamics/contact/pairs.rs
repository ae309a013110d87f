//! The pairs of colliders whose fat AABBs overlap, with a list of them for each collider.

use fixedbitset::FixedBitSet;

use crate::ids::NONE;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Pair {
    pub colliders: [u32; 2],
    /// The pair's first contact, or [`NONE`]. Only a pair with a mesh has more than one.
    pub contact: u32,
}

/// The neighbours of one end of a pair in its collider's list. An end is `2 * pair + side`.
#[derive(Clone, Copy, Debug)]
struct ListNode {
    previous: u32,
    next: u32,
}

/// The numbering of pairs and the order of the lists depend on threads, so no result may.
#[derive(Clone, Debug, Default)]
pub(crate) struct Pairs {
    pub all: Vec<Pair>,
    /// The pairs with a body that is awake.
    pub awake: FixedBitSet,
    nodes: Vec<ListNode>,
    /// Each collider's first end.
    heads: Vec<u32>,
    free: Vec<u32>,
    /// For each contact, the next one of its pair, and its own part.
    chains: Vec<(u32, u8)>,
}

impl Pairs {
    /// Adds a pair, awake and with no contact.
    pub fn insert(&mut self, colliders: [u32; 2]) {
        let (pair, unlinked) =
            (Pair { colliders, contact: NONE }, ListNode { previous: NONE, next: NONE });
        let index = self.free.pop().unwrap_or_else(|| {
            self.all.push(pair);
            self.nodes.extend([unlinked; 2]);
            self.all.len() as u32 - 1
        });
        self.all[index as usize] = pair;
        self.awake.grow_and_insert(index as usize);
        for (end, collider) in (2 * index..).zip(colliders) {
            if self.heads.len() <= collider as usize {
                self.heads.resize(collider as usize + 1, NONE);
            }
            let next = std::mem::replace(&mut self.heads[collider as usize], end);
            self.nodes[end as usize] = ListNode { previous: NONE, next };
            if next != NONE {
                self.nodes[next as usize].previous = end;
            }
        }
    }

    /// Adds a contact to those of a pair.
    pub fn link(&mut self, pair: u32, contact: u32, part: u8) {
        self.chains.resize(self.chains.len().max(contact as usize + 1), (NONE, 0));
        let next = std::mem::replace(&mut self.all[pair as usize].contact, contact);
        self.chains[contact as usize] = (next, part);
    }

    /// Undoes [`Pairs::link`].
    pub fn unlink(&mut self, pair: u32, contact: u32) {
        let previous = self.contacts(pair).take_while(|&other| other != contact).last();
        let next = self.chains[contact as usize].0;
        match previous {
            Some(previous) => self.chains[previous as usize].0 = next,
            None => self.all[pair as usize].contact = next,
        }
    }

    /// The contacts of a pair, in no fixed order.
    #[inline]
    pub fn contacts(&self, pair: u32) -> impl Iterator<Item = u32> {
        let exists = |contact: &u32| *contact != NONE;
        let first = Some(self.all[pair as usize].contact).filter(exists);
        std::iter::successors(first, move |&contact| {
            Some(self.chains[contact as usize].0).filter(exists)
        })
    }

    /// The same, each with its part.
    pub fn parts(&self, pair: u32) -> impl Iterator<Item = (u32, u8)> {
        self.contacts(pair).map(|contact| (contact, self.chains[contact as usize].1))
    }

    /// The contacts of a collider, in no fixed order.
    pub fn contacts_of(&self, collider: u32) -> impl Iterator<Item = u32> {
        self.of(collider).flat_map(|pair| self.contacts(pair))
    }

    pub fn remove(&mut self, index: u32) {
        for (end, collider) in (2 * index..).zip(self.all[index as usize].colliders) {
            let ListNode { previous, next } = self.nodes[end as usize];
            match previous {
                NONE => self.heads[collider as usize] = next,
                _ => self.nodes[previous as usize].next = next,
            }
            if next != NONE {
                self.nodes[next as usize].previous = previous;
            }
        }
        self.awake.remove(index as usize);
        self.free.push(index);
    }

    /// Sets whether each pair of a collider is awake.
    pub fn mark_awake(&mut self, collider: u32, mut is_awake: impl FnMut(&Pair) -> bool) {
        let mut end = self.heads.get(collider as usize).copied().unwrap_or(NONE);
        while end != NONE {
            let pair = end as usize / 2;
            self.awake.set(pair, is_awake(&self.all[pair]));
            end = self.nodes[end as usize].next;
        }
    }

    /// The pairs of a collider.
    pub fn of(&self, collider: u32) -> impl Iterator<Item = u32> {
        let exists = |end: &u32| *end != NONE;
        let first = self.heads.get(collider as usize).copied().filter(exists);
        std::iter::successors(first, move |&end| Some(self.nodes[end as usize].next).filter(exists))
            .map(|end| end / 2)
    }
}
