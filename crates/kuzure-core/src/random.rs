//! Seeded random numbers and hashes that are the same on every machine.

/// A stream of random numbers.
#[derive(Clone, Debug)]
pub struct Rng(fastrand::Rng);

impl Rng {
    /// The stream of a seed.
    pub fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed))
    }

    /// 64 random bits. Of `fastrand`'s draws, only this is the same on 32-bit and 64-bit machines.
    pub fn bits(&mut self) -> u64 {
        self.0.u64(..)
    }

    /// A number from 0 up to 1.
    pub fn fraction(&mut self) -> f32 {
        fraction(self.bits())
    }

    /// A number from `low` up to `high`.
    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.fraction()
    }
}

/// A Fibonacci hash of a seed and some words, for a choice that must follow from them alone. Only
/// its high bits are well mixed.
#[inline]
pub fn hash(seed: u64, words: impl IntoIterator<Item = u64>) -> u64 {
    words.into_iter().fold(seed, |hash, word| (hash ^ word).wrapping_mul(GOLDEN_RATIO))
}

/// The finaliser of SplitMix64. Every bit is well mixed, so these hashes may be summed.
#[inline(always)]
pub fn avalanche(word: u64) -> u64 {
    let mixed = word.wrapping_add(GOLDEN_RATIO);
    let mixed = (mixed ^ mixed >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    mixed ^ mixed >> 31
}

/// The high bits of a word, as a number from 0 up to 1.
#[inline]
pub fn fraction(bits: u64) -> f32 {
    (bits >> 40) as f32 / (1 << 24) as f32
}

/// 2⁶⁴ divided by the golden ratio.
const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
