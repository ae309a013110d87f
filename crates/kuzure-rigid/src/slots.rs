//! Numbered slots whose keys never come back.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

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

/// The lowest free slot is taken first, so the generations are all the state that there is.
#[derive(Clone, Debug, Default)]
pub(crate) struct Slots {
    /// Odd while the slot is taken.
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

    pub fn take(&mut self) -> u32 {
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

    /// The key of a slot that is taken.
    pub fn key(&self, index: u32) -> Option<Key> {
        let generation = *self.generations.get(index as usize)?;
        (generation % 2 == 1).then_some(Key { index, generation })
    }

    /// The slots that are taken, in order.
    pub fn taken(&self) -> impl Iterator<Item = u32> {
        (0..self.generations.len() as u32).filter(|&index| self.key(index).is_some())
    }
}
