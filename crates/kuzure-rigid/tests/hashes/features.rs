//! Restitution, continuous collision, sleep, events, edits and backward steps.

use kuzure_rigid::{Backward, Body, BodyKind, Event, Settings, Shape, Surface};

use crate::simulation::{DT, Simulation, assert_scene, cube, grid, pile, towers};

#[test]
fn restitution() {
    assert_scene("restitution", Settings::default(), |simulation| {
        for (body, n) in pile([8, 4, 8], &[cube(), Shape::sphere(0.5)]).into_iter().zip(0_u16..) {
            simulation.add(body.restitution(0.25 * f32::from(n % 5)));
        }
        simulation.run(25);
    });
}

#[test]
fn bullets() {
    assert_scene("bullets", Settings::default(), |simulation| {
        for x in [-3.0, 3.0] {
            let wall = Body::cuboid([0.02, 20.0, 20.0]).at([x, 10.0, 8.0]);
            simulation.add(wall.kind(BodyKind::Static));
        }
        let shapes = [Shape::sphere(0.05), Shape::cuboid([0.05, 0.1, 0.05])];
        for ([_, y, z], shape) in grid([1, 16, 17]).zip(shapes.iter().cycle()) {
            let bullet = Body::new(shape.clone()).at([0.0, 1.0 + y, z]).restitution(0.06 * y);
            simulation.add(bullet.velocity([100.0 + 30.0 * z, 0.0, 0.0]));
            if z == 0.0 {
                simulation.add(Body::sphere(0.05).at([2.0, 1.0 + y, z]).mass(0.1));
            }
        }
        simulation.run(12);
    });
}

#[test]
fn sleep_and_waking() {
    assert_scene("sleep", Settings::default(), |simulation| {
        let awake = |it: &Simulation<'_>| it.world.bodies().filter(|it| !it.is_asleep()).count();
        let ids = simulation.add_all(towers());
        simulation.run(60);
        assert_eq!(awake(simulation), 0);
        simulation.add(Body::sphere(0.8).at([-2.0, 1.5, 0.0]).velocity([15.0, 0.0, 0.0]));
        simulation.world.remove(ids[45]).unwrap();
        simulation.run(30);
        assert!((6..100).contains(&awake(simulation)));
    });
}

#[test]
fn sensors_and_events() {
    assert_scene("events", Settings::default(), |simulation| {
        let sensor = Body::cuboid([4.0, 0.2, 4.0]).at([0.0, 4.5, 0.0]).sensor(true);
        simulation.add(sensor.kind(BodyKind::Static));
        let bodies = pile([8, 4, 8], &[cube(), cube(), Shape::sphere(0.5)]);
        simulation.add_all(bodies.into_iter().map(|body| body.report_contacts(true)));
        simulation.run(30);
        let events = &simulation.events;
        assert!(events.iter().any(|event| matches!(event, Event::SensorLeft { .. })));
        assert!(events.iter().any(|event| matches!(event, Event::ContactEnded(_))));
    });
}

#[test]
fn edits_between_steps() {
    assert_scene("edits", Settings::default(), |simulation| {
        let ids = simulation.add_all(pile([9, 4, 8], &[cube()]));
        // The tray has more contacts than the constraint graph has colours.
        simulation.add(Body::cuboid([7.0, 0.1, 7.0]).at([0.0, 0.1, 0.0]));
        let paddle = Body::cuboid([0.2, 0.5, 4.0]).at([-6.5, 0.8, 0.0]).kind(BodyKind::Kinematic);
        simulation.add(paddle.velocity([3.0, 0.0, 0.0]).angular_velocity([0.0, 0.3, 0.0]));
        simulation.run(15);

        let world = &mut simulation.world;
        world.remove(ids[0]).unwrap();
        world.add(Body::sphere(0.5).at([0.0, 7.0, 0.0]).linear_damping(0.5)).unwrap();
        world.body_mut(ids[1]).unwrap().set_pose([9.0, 2.0, 0.0], [0.6, 0.0, 0.0, 0.8]).unwrap();
        world.body_mut(ids[2]).unwrap().set_velocity([0.0, 5.0, 0.0]).unwrap();
        world.body_mut(ids[3]).unwrap().apply_impulse_at([900.0, 0.0, 0.0], [0.0; 3]).unwrap();
        world.body_mut(ids[4]).unwrap().apply_force([0.0, 0.0, 9000.0]).unwrap();
        world.body_mut(ids[5]).unwrap().apply_torque([0.0, 9000.0, 0.0]).unwrap();
        let changes: [fn(Body) -> Body; 5] = [
            |body| body.kind(BodyKind::Static),
            |body| body.shape(Shape::sphere(0.4)).mass(50.0),
            |body| body.lock_rotation(true).gravity_scale(0.5),
            |body| body.angular_damping(2.0),
            |body| body.layers(2).mask(2),
        ];
        for (&id, change) in ids[80..].iter().zip(changes) {
            world.body_mut(id).unwrap().redefine(change).unwrap();
        }
        simulation.run(10);

        simulation.world.set_gravity([1.0, -8.0, 0.0]).unwrap();
        simulation.world.shift_origin([16.0, 0.0, -8.0]).unwrap();
        simulation.run(10);
    });
}

#[test]
fn backward_steps() {
    let settings = Settings::default().ground(Some(Surface::new(0.1, 0.9)));
    assert_scene("backward", settings, |simulation| {
        let shapes = [cube(), Shape::sphere(0.5)];
        for ([x, y, z], shape) in grid([12, 2, 11]).zip(shapes.iter().cycle()) {
            let body = Body::new(shape.clone()).at([1.5 * x, 0.5 + 1.3 * y, 1.5 * z]);
            simulation.add(body.velocity([0.2 * (z % 3.0), y, 0.0]).friction(0.1).restitution(0.9));
        }
        for _ in 0..25 {
            let options = Backward::default().lift_off(0.05).seed(3).max_speed(1000.0);
            simulation.world.step_backward(DT, options).unwrap();
            simulation.observe();
        }
    });
}
