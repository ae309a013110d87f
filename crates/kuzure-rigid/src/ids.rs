//! Generational ids, and the slots that they name.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// The index of no body, collider, pair or contact.
pub(crate) const NONE: u32 = u32::MAX;

/// Names a body in a world. Once the body is removed, it names nothing, not even a later body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct BodyId(pub(crate) Key);

impl BodyId {
    /// The id as a number, to store beside a snapshot or to pass to another language.
    pub fn to_bits(self) -> u64 {
        self.0.to_bits()
    }

    /// Undoes [`BodyId::to_bits`].
    pub fn from_bits(bits: u64) -> Self {
        Self(Key::from_bits(bits))
    }
}

/// Names a joint in a world. Once the joint is gone, it names nothing, not even a later joint.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct JointId(pub(crate) Key);

impl JointId {
    /// The id as a number, to store beside a snapshot or to pass to another language.
    pub fn to_bits(self) -> u64 {
        self.0.to_bits()
    }

    /// Undoes [`JointId::to_bits`].
    pub fn from_bits(bits: u64) -> Self {
        Self(Key::from_bits(bits))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Key {
    index: u32,
    generation: u32,
}

impl Key {
    pub fn to_bits(self) -> u64 {
        u64::from(self.generation) << 32 | u64::from(self.index)
    }

    pub fn from_bits(bits: u64) -> Self {
        Self { index: bits as u32, generation: (bits >> 32) as u32 }
    }
}

/// The generation of a slot that is never to be used, or never again.
pub(crate) const RETIRED: u32 = 0;

/// The lowest free slot is allocated first, so the generations are the whole state.
#[derive(Clone, Debug, Default)]
pub(crate) struct Slots {
    /// Odd while the slot is in use.
    generations: Vec<u32>,
    free: BinaryHeap<Reverse<u32>>,
}

impl Slots {
    pub fn new(generations: Vec<u32>) -> Self {
        let is_free =
            |&(_, &generation): &(u32, &u32)| generation % 2 == 0 && generation != RETIRED;
        let free =
            (0..).zip(&generations).filter(is_free).map(|(index, _)| Reverse(index)).collect();
        Self { generations, free }
    }

    pub fn generations(&self) -> &[u32] {
        &self.generations
    }

    pub fn allocate(&mut self) -> u32 {
        let Reverse(index) = self.free.pop().unwrap_or_else(|| {
            self.generations.push(0);
            Reverse(self.generations.len() as u32 - 1)
        });
        self.generations[index as usize] += 1;
        index
    }

    pub fn free(&mut self, index: u32) {
        let generation = &mut self.generations[index as usize];
        *generation = generation.wrapping_add(1);
        if *generation != RETIRED {
            self.free.push(Reverse(index));
        }
    }

    /// The slot of a key that is still current.
    pub fn index(&self, key: Key) -> Option<u32> {
        (self.key(key.index) == Some(key)).then_some(key.index)
    }

    /// The key of a slot that is in use.
    pub fn key(&self, index: u32) -> Option<Key> {
        let generation = *self.generations.get(index as usize)?;
        (generation % 2 == 1).then_some(Key { index, generation })
    }

    /// The slots that are in use, in order.
    pub fn in_use(&self) -> impl Iterator<Item = u32> {
        (0..self.generations.len() as u32).filter(|&index| self.key(index).is_some())
    }
}
