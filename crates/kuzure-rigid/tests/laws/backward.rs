//! The plain backward step.

use kuzure_rigid::{Backward, Body, BodyKind, Error, Surface};

use crate::scenes::*;

fn rewind(scene: &mut Scene, seconds: f32, options: Backward) -> Result<&mut Scene, Error> {
    for _ in 0..(seconds / DT).round() as u32 {
        scene.world.step_backward(DT, options)?;
    }
    Ok(scene)
}

fn past(bodies: impl IntoIterator<Item = Body>, seconds: f32) -> Scene {
    let mut scene = Scene::new(earth(), bodies);
    rewind(&mut scene, seconds, Backward::default()).unwrap();
    scene
}

#[test]
fn a_backward_run_retraces_a_damped_tumbling_flight() {
    let thrown = Body::cuboid([0.2, 0.5, 0.9]).at([0.0, 20.0, 0.0]).velocity([3.0, 5.0, 0.0]);
    let thrown = thrown.angular_velocity([1.0, 3.0, 0.5]).linear_damping(0.2).angular_damping(0.3);
    let mut scene = Scene::new(earth(), [thrown]);
    rewind(scene.run(1.0), 1.0, Backward::default()).unwrap();
    assert!(scene.moved(0) < 0.05);
    assert_near_vector(scene.body(0).angular_velocity(), [1.0, 3.0, 0.5], 0.02);
}

#[test]
fn a_bounce_came_from_higher_up_by_the_square_of_its_restitution() {
    let rising = ball(0.0, 0.6, 0.0).velocity([0.0, 14_f32.sqrt(), 0.0]).restitution(0.5);
    let scene = past([rising], 0.8);
    assert_near(scene.position(0).y - 0.5 + scene.velocity(0).y.powi(2) / (2.0 * G), 3.2, 0.03);
}

#[test]
fn a_slide_was_faster_by_its_friction_and_a_roll_was_not() {
    let slab = Body::cuboid([1.0, 0.1, 1.0]).at([0.0, 0.1, 0.0]).velocity([1.0, 0.0, 0.0]);
    let rolling = ball(0.0, 0.5, 5.0).velocity([1.0, 0.0, 0.0]).angular_velocity([0.0, 0.0, -2.0]);
    let scene = past([slab, rolling], 1.0);
    assert_near(scene.velocity(0).x, 1.0 + 0.6 * G, 0.15);
    assert_near(scene.velocity(1).x, 1.0, 0.01);
}

#[test]
fn what_rests_has_rested_even_on_a_slope() {
    let slope = turn(0.0, 0.0, 0.3);
    let ramp = Body::cuboid([3.0, 0.5, 3.0]).at([20.0, 3.0, 0.0]).rotated(slope);
    let [x, y, _] = slope.rotate([0.0, 1.0, 0.0].into()).to_array();
    let others = [ramp.kind(BodyKind::Static), cube(20.0 + x, 3.0 + y, 0.0).rotated(slope)];
    let bodies = pyramid(5).into_iter().chain(others).map(|body| body.restitution(0.5));
    assert!(past(bodies, 5.0).largest_move() < 0.01);
}

#[test]
fn lifting_off_gives_each_seed_a_past_whose_energy_only_falls() {
    for planar in [false, true] {
        let settings = earth().planar(planar).ground(Some(Surface::new(0.1, 0.9)));
        let take = |seed| {
            let bodies = pyramid(4).into_iter().map(|body| body.friction(0.1).restitution(0.9));
            let mut scene = Scene::new(settings.clone(), bodies);
            let (start, options) = (scene.energy(), Backward::default().lift_off(0.05).seed(seed));
            for _ in 0..12 {
                let later = scene.energy();
                assert!(rewind(&mut scene, 0.25, options).unwrap().energy() > 0.99 * later);
            }
            assert!(scene.energy() > 1.2 * start);
            scene.world.state_hash()
        };
        assert_eq!(take(1), take(1));
        assert_ne!(take(1), take(2));
    }
}

#[test]
fn materials_that_have_no_tame_past_are_named() {
    let lid = cube(0.0, 2.0, 0.0).kind(BodyKind::Static);
    let rattle = |e| [ball(0.0, 0.7, 0.0).velocity([0.0, 3.0, 0.0]).restitution(e), lid.clone()];
    let fault = |e| rewind(&mut Scene::new(earth(), rattle(e)), 3.0, Backward::default()).err();
    assert!(matches!(fault(0.5), Some(Error::RanAway { restitution: 0.5, .. })));
    assert!(matches!(fault(0.0), Some(Error::NoBounce(_))));
    assert_eq!(fault(1.0), None);
}
