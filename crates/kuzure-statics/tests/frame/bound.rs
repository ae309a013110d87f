//! The stress bound is never below the true utilisation.

use kuzure_statics::frame::FrameSettings;
use kuzure_voxel::Joins;

use crate::shapes::{cuboid, house, peak, rubble, stone};

#[test]
fn no_limit_under_the_true_peak_is_ever_proved() {
    for seed in 0..200 {
        let joins = [Joins::Faces, Joins::Touching][seed as usize % 2];
        let voxel_size = [1.0, 0.1, 3.0][seed as usize % 3];
        let side = 1 + seed as i32 % 5;
        let mut frame = rubble(
            FrameSettings { joins, voxel_size, ..FrameSettings::default() },
            [3, side, side],
            0.7,
            seed,
        );
        frame.set_gravity([seed as f64 % 7.0, -9.81, 0.0]);
        let truth = peak(&mut frame.clone());
        // Each attempt starts from the sweeps of the last.
        assert!((0..20).all(|_| !frame.proves_under(truth * (1.0 - 1e-5))), "seed {seed}");
    }
}

#[test]
fn a_stout_building_is_proved_to_be_under_twice_its_peak() {
    let cells = [house([0; 3], [5, 3, 5]).collect::<Vec<_>>(), cuboid([0; 3], [4; 3]).collect()];
    for mut frame in cells.map(|cells| stone(FrameSettings::default(), cells)) {
        let truth = peak(&mut frame.clone());
        assert!((0..10).any(|_| frame.proves_under(2.0 * truth)));
    }
}
