//! The values of the gravity energy model, from its author's program and from its equations.

use std::collections::BTreeMap;

use kuzure_core::executor::Executor;
use kuzure_core::lanes::{Simd, SimdLevel};
use kuzure_core::progress::Cancelled;
use kuzure_statics::diffusion::{Energy, Field, Outcome, Params, Rule};
use kuzure_voxel::{Cell, MaterialId, Model, Region};

const RULES: [Rule; 3] = [Rule::Push, Rule::Average, Rule::Finite];

fn stone(cells: impl IntoIterator<Item = Cell>) -> Model {
    Model::of(cells.into_iter().map(|cell| (cell, MaterialId::STONE)))
}

fn block(min: Cell, size: [i32; 3]) -> impl Iterator<Item = Cell> {
    Region::new(min, size).cells()
}

/// 100 cells in the air, with supports at 0, 12 and 99.
fn row() -> Model {
    Model {
        anchors: vec![[0, 1, 0], [12, 1, 0], [99, 1, 0]],
        ..stone(block([0, 1, 0], [100, 1, 1]))
    }
}

/// A post 5 high, with a cantilever from its top.
fn cantilever(length: i32, depth: i32) -> Model {
    stone(block([0; 3], [1, 5, 1]).chain(block([1, 5 - depth, 0], [length, depth, 1])))
}

fn params(rule: Rule, sweeps: Option<u64>) -> Params {
    Params { rule, sweeps, ..Params::default() }
}

fn settle(model: &Model, params: Params) -> (Field, Outcome) {
    let mut field = Field::new(model, params);
    let outcome = field.settle(&(), |_| ()).unwrap();
    (field, outcome)
}

fn energy_at(field: &Field, x: i32) -> Energy {
    field.at([x, 1, 0]).unwrap()
}

#[track_caller]
fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "{found} is not {expected}");
}

fn parabola(x: i32) -> f64 {
    f64::from(if x <= 12 { x * (12 - x) } else { (x - 12) * (99 - x) })
}

/// Three quarters of a box, with some anchors.
fn rubble(seed: u64, size: [i32; 3]) -> Model {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut cells: Vec<_> = block([-11, 0, -3], size).filter(|_| random.u8(..4) > 0).collect();
    cells.sort_unstable();
    let anchors = cells.iter().copied().filter(|_| random.u8(..30) == 0).collect();
    Model { anchors, ..stone(cells) }
}

#[test]
fn a_row_has_the_known_values_after_1000_sweeps() {
    for (rule, m) in [(Rule::Average, 710.7096), (Rule::Push, 712.0740)] {
        let (field, outcome) = settle(&row(), params(rule, Some(1000)));
        for (x, g) in [(6, 36.0), (30, 626.1415), (55, 875.0235)] {
            assert_near(energy_at(&field, x).g, g, 5e-5);
        }
        assert_near(energy_at(&field, 55).m, m, 5e-5);
        assert!(!outcome.settled);
    }
}

#[test]
fn a_row_settles_on_parabolas_between_its_supports() {
    for (rule, k) in [(Rule::Push, 1.0), (Rule::Average, 1.0), (Rule::Push, 0.25)] {
        let (field, outcome) = settle(&row(), Params { k, ..params(rule, None) });
        assert!(outcome.settled);
        (0..100).for_each(|x| assert_near(energy_at(&field, x).g, k * parabola(x), 1e-5));
    }
}

#[test]
fn a_row_is_within_a_hundredth_of_its_limit_after_7111_sweeps() {
    let shortfall = |sweeps| {
        let (field, _) = settle(&row(), params(Rule::Push, Some(sweeps)));
        (0..100).map(|x| parabola(x) - energy_at(&field, x).g).fold(0.0, f64::max) / parabola(55)
    };
    assert!(shortfall(7111) <= 0.01 && shortfall(7110) > 0.01);
}

#[test]
fn the_correction_ends_uniform_in_the_article_and_oscillates_in_the_program() {
    let (field, _) = settle(&row(), params(Rule::Average, None));
    (0..100).for_each(|x| assert_near(energy_at(&field, x).m, 1100.22, 0.005));

    let (mut field, _) = settle(&row(), params(Rule::Push, None));
    let first = energy_at(&field, 55).m;
    field.sweep();
    let second = energy_at(&field, 55).m;
    assert_near(first.min(second), 1111.27, 0.005);
    assert_near(first.max(second), 1111.39, 0.005);
}

#[test]
fn the_finite_rule_keeps_its_total_and_rescales_the_parabolas() {
    let total = |field: &Field| field.voxels().map(|(_, energy)| energy.g).sum::<f64>();
    let mut field = Field::new(&row(), params(Rule::Finite, None));
    field.settle(&(), |field| assert_near(total(field), 9700.0, 1e-6)).unwrap();
    let scale = 9700.0 / (0..100).map(parabola).sum::<f64>();
    (0..100).for_each(|x| assert_near(energy_at(&field, x).g, scale * parabola(x), 1e-5));
}

#[test]
fn a_bent_arm_settles_on_the_known_values() {
    let cells = [[0, 0, 0], [0, 1, 0], [0, 2, 0], [1, 2, 0], [2, 2, 0], [2, 2, 1]];
    let (field, _) = settle(&stone(cells), Params::default());
    for (cell, g) in cells.into_iter().zip([6.0, 5.0, 8.0, 14.0, 18.0, 10.0]) {
        assert_near(field.at(cell).unwrap().g, g, 1e-6);
    }
}

#[test]
fn the_verdicts_are_the_programs_even_where_mechanics_disagrees() {
    let stairs = (0..40).flat_map(|step| [[step, step, 0], [step + 1, step, 0]]);
    let hanging = block([0; 3], [1, 5, 1]).chain([[1, 4, 0], [2, 4, 0], [2, 3, 0]]);
    let cases = [
        (stone(block([0; 3], [1, 350, 1])), true),
        (stone(block([0; 3], [1, 351, 1])), false),
        (cantilever(14, 1), true),
        (stone(stairs), true),
        (stone(hanging), false),
        (cantilever(9, 1), true),
        (cantilever(9, 4), false),
    ];
    for (case, (model, stands)) in cases.iter().enumerate() {
        assert_eq!(settle(model, Params::default()).1.stands, *stands, "case {case}");
        let erosion = Field::new(model, Params::default()).erode(&(), |_, _| ()).unwrap();
        assert!(erosion.settled && erosion.removed.is_empty() == *stands, "case {case}");
    }
}

#[test]
fn either_threshold_removes_blocks() {
    let erode = |model: &Model, params| Field::new(model, params).erode(&(), |_, _| ()).unwrap();
    let column = stone(block([0; 3], [1, 8, 1]));
    // The bottom voxel goes first. The voxels above then have no sink, and follow.
    let removed = erode(&column, Params { max_g: 7.5, ..Params::default() }).removed;
    assert_eq!((removed[0], removed.len()), ((8, [0, 0, 0]), 8));
    assert!(
        !erode(&cantilever(9, 1), Params { max_gap: 20.0, ..Params::default() }).removed.is_empty()
    );
}

/// One sweep, voxel by voxel, straight from the definitions of the rules.
fn reference_sweep(model: &Model, rule: Rule, state: &mut BTreeMap<Cell, [f64; 2]>) {
    let steps = [[-1, 0, 0], [1, 0, 0], [0, 0, -1], [0, 0, 1], [0, -1, 0], [0, 1, 0]];
    let mut next: BTreeMap<Cell, [f64; 2]> = state.keys().map(|&cell| (cell, [0.0; 2])).collect();
    for (&cell, values) in state.iter() {
        for (field, directions) in [(0, 5), (1, 4)] {
            let around = steps.map(|step| [0, 1, 2].map(|axis| cell[axis] + step[axis]));
            let solid = |to: &Cell| state.contains_key(to) || field == 0 && to[1] < 0;
            let mut outlets: Vec<Cell> = match rule {
                Rule::Average => around.map(|to| if solid(&to) { to } else { cell }).into(),
                _ => around[..directions].iter().copied().filter(solid).collect(),
            };
            outlets.extend(outlets.is_empty().then_some(cell));
            for to in &outlets {
                next.entry(*to)
                    .and_modify(|sum| sum[field] += values[field] / outlets.len() as f64);
            }
        }
    }
    let free = |cell: &Cell| !model.anchors.contains(cell);
    let lost = next.iter().filter(|(cell, _)| free(cell)).map(|(cell, [g, _])| state[cell][0] - g);
    let (count, lost) = lost.fold((0.0, 0.0), |(count, sum), lost| (count + 1.0, sum + lost));
    let gain = if rule == Rule::Finite { lost / count } else { 1.0 };
    for (cell, [g, m]) in &mut next {
        *g = if free(cell) { *g + gain } else { 0.0 };
        *m += *g - state[cell][0];
    }
    *state = next;
}

#[test]
fn sweeps_follow_the_rules_on_random_models_as_blocks_are_removed() {
    for (seed, rule) in (0..6).zip(RULES.into_iter().cycle()) {
        let model = rubble(seed, [[19, 5, 4], [27, 3, 3]][seed as usize % 2]);
        let mut field = Field::new(&model, params(rule, None));
        let values = |field: &Field, cell| field.at(cell).map(|Energy { g, m }| [g, m]).unwrap();
        let mut state: BTreeMap<_, _> =
            model.grid.voxels().map(|(cell, _)| (cell, values(&field, cell))).collect();
        for sweep in 0..40 {
            field.sweep();
            reference_sweep(&model, rule, &mut state);
            let removed = *state.keys().nth(sweep * 37 % state.len()).unwrap();
            field.remove(removed);
            state.remove(&removed);
        }
        for (&cell, expected) in &state {
            (0..2)
                .for_each(|index| assert_near(values(&field, cell)[index], expected[index], 1e-9));
        }
    }
}

#[test]
fn the_limit_is_where_sweeping_on_would_lead() {
    for rule in RULES {
        let model = stone(block([0; 3], [3, 4, 2]).chain(block([3, 3, 0], [9, 1, 3])));
        let (limit, _) = settle(&model, params(rule, None));
        let (swept, _) = settle(&model, params(rule, Some(limit.sweeps() + 20_000)));
        for ((_, a), (_, b)) in limit.voxels().zip(swept.voxels()) {
            assert_near(a.g, b.g, 1e-5);
            assert_near(a.m, b.m, 1e-5);
        }
    }
}

#[test]
fn voxels_that_only_follow_each_other_in_memory_are_not_neighbours() {
    let far = 1 << 26;
    let model = stone([[7, 0, 0], [16, 0, 0], [-1, 0, 1], [0, 0, 2], [far, 0, -far]]);
    let (field, _) = settle(&model, Params::default());
    assert!(field.voxels().all(|(_, energy)| energy == Energy { g: 1.0, m: 1.0 }));
}

#[test]
fn a_floating_block_never_stands() {
    for (rule, sweeps) in RULES.into_iter().flat_map(|rule| [(rule, None), (rule, Some(3))]) {
        let (_, outcome) = settle(&stone([[0, 0, 0], [0, 2, 0]]), params(rule, sweeps));
        assert_eq!((outcome.stands, outcome.trapped), (false, vec![[0, 2, 0]]));
    }
}

#[test]
fn every_simd_level_and_thread_count_gives_the_same_bits() {
    let model = rubble(9, [70, 30, 24]);
    for rule in RULES {
        let bits = |threads, simd_level| {
            let mut field =
                Field::new(&model, params(rule, None)).on(Executor::new(threads), simd_level);
            let peaks: Vec<_> = (0..12).map(|_| field.sweep()).collect();
            (
                peaks,
                field
                    .voxels()
                    .map(|(_, energy)| [energy.g, energy.m].map(f64::to_bits))
                    .collect::<Vec<_>>(),
            )
        };
        let expected = bits(1, SimdLevel::Scalar);
        for (simd_level, threads) in Simd::ALL.iter().copied().filter_map(SimdLevel::new).zip(1..) {
            assert!(bits(1 + threads % 3, simd_level) == expected, "{rule:?} on {simd_level:?}");
        }
    }
}

#[test]
fn sweeping_can_be_cancelled() {
    let stop = |_: &str, _: u64, _: u64| false;
    assert_eq!(Field::new(&row(), Params::default()).settle(&stop, |_| ()), Err(Cancelled));
}
