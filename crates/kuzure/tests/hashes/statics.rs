//! `check` with each linear solver, and `check_diffusion` with each rule.

use kuzure::{CheckOptions, Diffusion, DiffusionRule, Material, Model, check, check_diffusion};

use crate::models::{building, cells, model, tunnels};
use crate::recorded::{Machine, assert_recorded};

/// The number of voxels from which statics uses threads.
const THREADED_FROM: usize = 8192;

fn options(machine: &Machine) -> CheckOptions {
    CheckOptions::default().per_voxel(true).simd(machine.simd).threads(machine.threads)
}

fn assert_check(name: &str, model: &Model, is_iterative: bool) {
    assert_recorded(name, Machine::all(), |machine, checksum| {
        let report = check(model, &options(machine).wind(0.1), &()).unwrap();
        assert!(report.converged);
        assert_eq!(report.multigrid_steps.is_some(), is_iterative, "{name}");
        checksum.numbers(report.utilisation.unwrap().into_iter().flatten());
        checksum.numbers(report.ground_reaction.into_iter().chain([report.penalty]));
        checksum.numbers(report.weakest.iter().flat_map(|it| [it.force, it.moment]).flatten());
    });
}

#[test]
fn direct_solver() {
    assert_check("check-direct", &model(building([9, 12, 9])), false);
    // A large model is factored only if it is mostly beams, as these 100 posts with arms are.
    let is_beam = |&[x, y, z]: &[i32; 3]| z % 2 == 0 && (x % 4 == 0 || x % 4 < 3 && y % 2 == 1);
    let beams = Vec::from_iter(cells([40, 42, 20]).filter(is_beam));
    assert!(beams.len() >= THREADED_FROM);
    let posts = model(beams.into_iter().map(|cell| (cell, Material::STEEL.into())));
    assert_check("check-direct-large", &posts, false);
}

#[test]
fn iterative_solver() {
    assert!(tunnels().count() >= THREADED_FROM);
    assert_check("check-iterative", &model(tunnels()), true);
}

#[test]
fn diffusion() {
    let model = model(tunnels());
    for (name, rule) in [
        ("diffusion-push", DiffusionRule::Push),
        ("diffusion-average", DiffusionRule::Average),
        ("diffusion-finite", DiffusionRule::Finite),
    ] {
        assert_recorded(name, Machine::all(), |machine, checksum| {
            let diffusion = Diffusion::default().rule(rule).sweeps(50);
            let report = check_diffusion(&model, &diffusion, &options(machine), &()).unwrap();
            checksum.numbers(report.per_voxel.unwrap().into_iter().flatten().flatten());
            checksum.numbers([report.penalty]);
        });
    }
}
