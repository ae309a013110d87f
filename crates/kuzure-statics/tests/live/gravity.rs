use kuzure_statics::frame::GRAVITY;
use kuzure_statics::live::{CrackResolution, State};

use super::*;

#[test]
fn utilisation_is_proportional_to_gravity_with_the_weight_of_sand() {
    let mut live = world();
    fill(&mut live, [[0, 0, 0]], STONE);
    [[1, 1], [1, -1], [-1, 1], [-1, -1], [1, 0], [-1, 0], [0, 1], [0, -1]]
        .into_iter()
        .for_each(|[x, z]| anchor(&mut live, [x, 1, z]));
    fill(&mut live, [[0, 1, 0]], MaterialId::SAND);
    assert_eq!(live.gravity(), GRAVITY);
    for gravity in [GRAVITY, 1.62, 0.0, 25.0] {
        live.set_gravity(gravity);
        settle(&mut live);
        let expected = (2400.0 + 1600.0) * gravity / 20e6;
        assert!((f64::from(live.utilisation([0; 3])) - expected).abs() < 1e-9, "{gravity}");
    }
}

#[test]
fn a_cantilever_that_stands_on_the_moon_falls_on_earth_with_no_penalty() {
    for exact in [2000, 0] {
        let mut live = world();
        live.set_resolution(CrackResolution { max_voxels: exact, ..CrackResolution::default() });
        live.set_gravity(1.62);
        cantilever(&mut live, [0, 9, 0], 10, STONE);
        assert_eq!(fallen(&settle(&mut live)), 0);
        live.set_gravity(1.62);
        assert!(live.is_still());

        // A new load solves a large building on its clusters.
        let force = [0.0, -1.0, 0.0].into();
        live.set_load([10, 9, 0], kuzure_statics::cracking::Load { force, ..Default::default() });
        assert_eq!(fallen(&settle(&mut live)), 0);
        assert_eq!(fallen(&live.preview([11, 9, 0], Some(STONE.into()), u64::MAX).1), 0);
        let saved = State::from_lists(live.factory().clone(), live.state().lists());
        assert_eq!(LiveStructure::from(saved).gravity(), 1.62);

        live.set_gravity(GRAVITY);
        assert_eq!((fallen(&settle(&mut live)), live.penalty()), (10, 0.0));
    }
}
