//! `collapse`, and a live `Structure` with its `Debris`.

use kuzure::{
    CollapseOptions, Debris, Material, Settings, Structure, StructureSettings, World, collapse,
};

use crate::models::{building, model, tunnels};
use crate::recorded::{Machine, assert_recorded};

/// The number of awake parts from which a step uses threads.
const THREADED_FROM: usize = 256;

fn assert_collapse(name: &str, machines: Vec<Machine>, options: CollapseOptions) {
    let model = model(building([13, 16, 13]));
    assert_recorded(name, machines, |machine, checksum| {
        let options = options.clone().simd(machine.simd).threads(machine.threads);
        let report = collapse(&model, &options, &()).unwrap();
        assert!(report.pieces >= THREADED_FROM, "{name} has only {} pieces", report.pieces);
        let counts = [report.standing, report.fallen, report.pieces, report.cracked_bonds];
        checksum.integers(counts.map(|count| count as u64));
        checksum.integers([report.state_hash, report.penalty.to_bits()]);
    });
}

#[test]
fn by_ball() {
    assert_collapse(
        "collapse-ball",
        Machine::all(),
        CollapseOptions::default().ball(true).seed(1).steps(60),
    );
}

#[test]
fn by_blast() {
    let options = CollapseOptions::default().blast([4.0, 2.0, 4.0], 6.0);
    assert_collapse("collapse-blast", Machine::thread_counts(), options.steps(100));
}

#[test]
fn live_structure_with_debris() {
    assert_recorded("debris", Machine::thread_counts(), |machine, checksum| {
        let settings = StructureSettings::default().threads(machine.threads);
        let mut structure = Structure::new(settings).unwrap();
        let sand = (12..16).map(|y| ([4, y, 4], Material::SAND.into()));
        for (cell, block) in building([9, 12, 9]).chain(sand) {
            structure.place(cell, block).unwrap();
        }
        let settings = Settings::default().simd(machine.simd).threads(machine.threads);
        let (mut world, mut debris) = (World::new(settings).unwrap(), Debris::default());
        let mut bodies = 0;
        for step in 0..150 {
            if step < 6 {
                structure.remove([step % 3 * 4, 1, step / 3 * 4]).unwrap();
            }
            let update = debris.step(&mut structure, &mut world, 1.0 / 60.0).unwrap();
            bodies += update.added.len();
            checksum.integers([world.state_hash(), structure.len() as u64]);
            checksum.numbers([update.structure.max_utilisation, update.structure.penalty]);
        }
        assert!(bodies > 1);
    });
}

#[test]
fn large_live_structure() {
    assert_recorded("structure", Machine::thread_counts(), |machine, checksum| {
        let settings = StructureSettings::default().threads(machine.threads);
        let mut structure = Structure::new(settings).unwrap();
        for (cell, block) in tunnels() {
            structure.place(cell, block).unwrap();
        }
        checksum.numbers([structure.settle().max_utilisation]);
        structure.remove([0, 0, 0]).unwrap();
        structure.set_load([3, 19, 3], [0.0, -1e5, 0.0]).unwrap();
        assert!(structure.settle().solved);
        checksum.numbers(tunnels().map(|(cell, _)| structure.utilisation(cell)));
    });
}
