//! The products of 6×6 blocks in which a factor spends its time, held in registers.

use super::block::{Block, Six, ZERO};
use super::registers::{Pack, Registers};

/// Repeats `$body` for each index of a block. Loops this long are not always unrolled.
macro_rules! six {
    ($at:ident => $body:expr) => {
        six!(@each $at => $body; 0, 1, 2, 3, 4, 5)
    };
    (@each $at:ident => $body:expr; $($index:literal),+) => {
        [$({ let $at: usize = $index; $body }),+]
    };
}

/// Six numbers, as four and two.
#[derive(Clone, Copy)]
pub struct Column<R: Registers>(R::Four, R::Two);

impl<R: Registers> Column<R> {
    #[inline(always)]
    pub fn new(on: R, &[a, b, c, d, e, f]: &Six) -> Self {
        Self(on.four([a, b, c, d]), on.two([e, f]))
    }

    #[inline(always)]
    pub fn get(self) -> Six {
        let ([a, b, c, d], [e, f]) = (self.0.array(), self.1.array());
        [a, b, c, d, e, f]
    }

    #[inline(always)]
    pub fn plus(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1)
    }

    #[inline(always)]
    pub fn minus(self, other: Self) -> Self {
        Self(self.0 - other.0, self.1 - other.1)
    }

    #[inline(always)]
    pub fn times(self, other: Self) -> Self {
        Self(self.0 * other.0, self.1 * other.1)
    }

    #[inline(always)]
    pub fn scaled(self, on: R, factor: f64) -> Self {
        Self(self.0 * on.four([factor; 4]), self.1 * on.two([factor; 2]))
    }
}

/// A block as the left side of products.
#[derive(Clone, Copy)]
pub struct Left<R: Registers>(R, [Column<R>; 6]);

impl<R: Registers> Left<R> {
    #[inline(always)]
    pub fn new(on: R, a: &Block) -> Self {
        Self(on, six!(at => Column::new(on, &a[at])))
    }

    #[inline(always)]
    fn sum(&self, factor: impl Fn(usize) -> f64) -> Column<R> {
        let [a, b, c, d, e, f] = six!(at => self.1[at].scaled(self.0, factor(at)));
        a.plus(b).plus(c).plus(d).plus(e).plus(f)
    }

    /// `self x`.
    #[inline(always)]
    pub fn apply(&self, x: &Six) -> Column<R> {
        self.sum(|at| x[at])
    }

    /// `self b`.
    #[inline(always)]
    pub fn times(&self, b: &Block) -> Block {
        six!(at => self.apply(&b[at]).get())
    }

    /// `self bᵀ`.
    #[inline(always)]
    pub fn times_t(&self, b: &Block) -> Block {
        six!(at => self.sum(|inner| b[inner][at]).get())
    }

    /// `to += self b`.
    #[inline(always)]
    pub fn add(&self, to: &mut Block, b: &Block) {
        six!(at => to[at] = Column::new(self.0, &to[at]).plus(self.apply(&b[at])).get());
    }

    /// `to -= self b`.
    #[inline(always)]
    pub fn subtract(&self, to: &mut Block, b: &Block) {
        six!(at => to[at] = Column::new(self.0, &to[at]).minus(self.apply(&b[at])).get());
    }

    /// `to -= self bᵀ`.
    #[inline(always)]
    pub fn subtract_t(&self, to: &mut Block, b: &Block) {
        six!(at => to[at] = Column::new(self.0, &to[at]).minus(self.sum(|k| b[k][at])).get());
    }
}

/// The sum of `aᵀ x` over some blocks and vectors.
#[inline(always)]
pub fn sum_transposed<'a, R: Registers>(
    on: R,
    terms: impl Iterator<Item = (&'a Block, &'a Six)>,
) -> Six {
    let mut sums = Left::new(on, &ZERO).1;
    for (a, x) in terms {
        let x = Column::new(on, x);
        sums = six!(at => sums[at].plus(Column::new(on, &a[at]).times(x)));
    }
    six!(at => {
        let [a, b, c, d] = sums[at].0.array();
        let [even, odd] = (on.two([a, b]) + on.two([c, d]) + sums[at].1).array();
        even + odd
    })
}

/// An upper triangular `r` with `r rᵀ = a⁻¹`, if `a` is positive definite.
#[inline(always)]
#[allow(unused_assignments, reason = "the last pivot has no column after it")]
pub fn inverse_root<R: Registers>(on: R, a: &Block) -> Option<Block> {
    let mut rest = Left::new(on, a).1;
    let mut root = six!(at => Column::new(on, &six!(row => f64::from(row == at))));
    let inverses = six!(pivot => {
        let from = rest[pivot].get();
        let inverse = 1.0 / from[pivot];
        six!(at => if at > pivot {
            let share = from[at] * inverse;
            rest[at] = rest[at].minus(rest[pivot].scaled(on, share));
            root[at] = root[at].minus(root[pivot].scaled(on, share));
        });
        inverse
    });
    let definite = inverses.iter().all(|&inverse| inverse > 0.0 && inverse < f64::INFINITY);
    definite.then_some(six!(at => root[at].scaled(on, inverses[at].sqrt()).get()))
}
