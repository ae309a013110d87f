//! The laws of the block products, the ordering and the factorisation.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use fastrand::Rng;
use kuzure_core::lanes::{Simd, SimdLevel};
use kuzure_sparse::{CostLimit, EliminationOrder, Ldlt, Mat6, NotPositiveDefinite, Vec6};

const NODES: usize = 40;

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });

struct CountingAllocator;

#[allow(unsafe_code)]
// SAFETY: every call is forwarded unchanged to the system's allocator.
unsafe impl GlobalAlloc for CountingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller keeps the contract of `alloc`.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller keeps the contract of `dealloc`.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

fn vector(rng: &mut Rng) -> Vec6 {
    Vec6([(); 6].map(|()| rng.f64() - 0.5))
}

fn block(rng: &mut Rng) -> Mat6 {
    Mat6([(); 6].map(|()| vector(rng)))
}

/// The two blocks of a `W` whose `W Wᵀ` is one term of a matrix.
type Term = [(u32, Mat6); 2];

fn terms(seed: u64, count: usize) -> Vec<Term> {
    let rng = &mut Rng::with_seed(seed);
    (0..count).map(|_| [(rng.u32(..15), block(rng)), (rng.u32(15..40), block(rng))]).collect()
}

/// Factors the identity plus the terms.
fn factor(order: &mut EliminationOrder, ldlt: &mut Ldlt, terms: &[Term], level: SimdLevel) {
    let edges = terms.iter().map(|[a, b]| [a.0, b.0]);
    let cost = order.analyse(NODES, edges, CostLimit::Unlimited).unwrap();
    ldlt.set_pattern(order);
    (0..NODES as u32).for_each(|node| *ldlt.diagonal_mut(node) = Mat6::IDENTITY);
    for [a, b] in terms {
        for (row, column) in [(a, a), (a, b), (b, b)] {
            ldlt.add(row.0, column.0, &row.1.mul_mat_transpose(&column.1), 1.0);
        }
    }
    let mut work = 0;
    while !ldlt.is_factored() {
        work += ldlt.factor(level, 500).unwrap();
    }
    assert_eq!([work, ldlt.factor_work()], [cost.work; 2]);
}

fn factored(terms: &[Term], level: SimdLevel) -> Ldlt {
    let mut ldlt = Ldlt::default();
    factor(&mut EliminationOrder::default(), &mut ldlt, terms, level);
    ldlt
}

/// Checks that the factors are those of the identity plus the terms, and returns a solution.
#[track_caller]
fn assert_solves(ldlt: &Ldlt, terms: &[Term], level: SimdLevel) -> Vec<Vec6> {
    let rng = &mut Rng::with_seed(0);
    let expected: Vec<_> = (0..NODES).map(|_| vector(rng)).collect();
    let mut values = expected.clone();
    for term in terms {
        let [a, b] = term.map(|(node, w)| w.transpose_mul_vec(expected[node as usize]));
        term.iter().for_each(|(node, w)| values[*node as usize] += w.mul_vec(a + b));
    }
    ldlt.solve(level, &mut values, &mut Vec::new());
    assert!(values.iter().zip(expected).all(|(&x, y)| (x - y).length_squared() < 1e-22));
    values
}

#[test]
fn products_follow_their_definitions() {
    let rng = &mut Rng::with_seed(1);
    let (a, b) = (block(rng), block(rng));
    for (row, column) in (0..36).map(|index| (index / 6, index % 6)) {
        let sum = |term: &dyn Fn(usize) -> f64| (0..6).map(term).sum::<f64>();
        assert_eq!(a.mul_mat(&b)[column][row], sum(&|k| a[k][row] * b[column][k]));
        assert_eq!(a.transpose_mul_mat(&b)[column][row], sum(&|k| a[row][k] * b[column][k]));
        assert_eq!(a.mul_mat_transpose(&b)[column][row], sum(&|k| a[k][row] * b[k][column]));
    }
}

#[test]
fn updates_and_downdates_solve_the_changed_matrix_with_the_same_bits_at_every_level() {
    let terms = terms(2, 120);
    let solve = |level| {
        let mut ldlt = factored(&terms[..30], level);
        assert_solves(&ldlt, &terms[..30], level);
        for (terms, c) in [(&terms[30..], Mat6::IDENTITY), (&terms[..10], -Mat6::IDENTITY)] {
            terms.iter().for_each(|w| _ = ldlt.update(level, w, &c).unwrap());
        }
        assert_solves(&ldlt, &terms[10..], level)
    };
    let expected = solve(SimdLevel::Scalar);
    for level in Simd::ALL.iter().copied().filter_map(SimdLevel::new) {
        assert!(solve(level) == expected, "{level:?}");
    }
}

#[test]
fn a_leaf_passes_its_load_to_its_parent() {
    let (mut ldlt, load) = (Ldlt::default(), Vec6([1.0; 6]));
    let root = ldlt.push_leaf(&Mat6::from_diagonal(load * 4.0), None).unwrap();
    ldlt.push_leaf(&Mat6::IDENTITY, Some((root, &Mat6::IDENTITY))).unwrap();
    let mut values = [Vec6::ZERO, load];
    ldlt.solve(SimdLevel::default(), &mut values, &mut Vec::new());
    assert_eq!(values, [load * 0.25, load * 1.25]);
}

#[test]
fn a_star_has_no_fill_unless_its_centre_must_go_first() {
    let (mut order, star) = (EliminationOrder::default(), [[0, 1], [2, 0], [0, 3], [3, 0], [1, 1]]);
    let cost = order.analyse(4, star, CostLimit::BlockProducts(10)).unwrap();
    assert_eq!(cost.block_products, 3 + 3 + 3 + 1);
    assert_eq!(order.analyse(4, star, CostLimit::BlockProducts(9)), None);
    assert_eq!(order.analyse(4, star, CostLimit::Work(cost.work - 1)), None);
    let staged = order.analyse_in_stages(&[0, 1, 1, 1], star, CostLimit::Unlimited).unwrap();
    assert_eq!(staged.block_products, 10 + 6 + 3 + 1);
}

#[test]
fn a_negative_pivot_is_an_error_unless_there_is_a_floor() {
    let (mut order, level) = (EliminationOrder::default(), SimdLevel::default());
    order.analyse(1, [], CostLimit::Unlimited).unwrap();
    let mut ldlt = Ldlt::new(&order);
    *ldlt.diagonal_mut(0) = Mat6::from_diagonal(Vec6([1.0, 1.0, -1.0, 1.0, 1.0, 4.0]));
    assert_eq!(ldlt.clone().factor(level, u64::MAX), Err(NotPositiveDefinite));
    ldlt.set_pivot_floor(0.25);
    ldlt.factor(level, u64::MAX).unwrap();
    let mut values = [Vec6([1.0; 6])];
    ldlt.solve(level, &mut values, &mut Vec::new());
    assert_eq!(values, [Vec6([1.0, 1.0, 4.0, 1.0, 1.0, 0.25])]);
}

#[test]
fn a_second_analysis_factorisation_update_and_solve_allocate_nothing() {
    let (terms, level) = (terms(3, 120), SimdLevel::default());
    let (mut order, mut ldlt, mut scratch) = Default::default();
    let [cold, warm] = [(); 2].map(|()| {
        let before = ALLOCATIONS.get();
        factor(&mut order, &mut ldlt, &terms[..60], level);
        terms[60..].iter().for_each(|w| _ = ldlt.update(level, w, &Mat6::IDENTITY).unwrap());
        ldlt.solve(level, &mut [Vec6([1.0; 6]); NODES], &mut scratch);
        ALLOCATIONS.get() - before
    });
    assert!(cold > 0);
    assert_eq!(warm, 0);
}
