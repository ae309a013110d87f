//! Loads on platforms that turn.

use kuzure_core::math::Vec3;
use kuzure_rigid::{Body, BodyKind, Joint, Shape};

use crate::scenes::*;

#[test]
fn a_box_on_a_turntable_keeps_its_radius() {
    let mut cases = Vec::new();
    for radius in [0.1_f32, 1.0, 30.0] {
        for kind in [BodyKind::Kinematic, BodyKind::Dynamic] {
            // The centripetal force is under half of what friction can give.
            let (rate, half) = (1.5 / radius.sqrt(), 0.1 * radius);
            let table = Body::new(Shape::cylinder(half, 2.0 * radius)).at([0.0, -half, 0.0]);
            let load = Body::cuboid([half; 3]).at([radius, half, 0.0]);
            let bodies = [load.velocity([0.0, 0.0, -rate * radius]), table.kind(kind)];
            let bodies = bodies.map(|body| body.angular_velocity([0.0, rate, 0.0]));
            let mut scene = Scene::new(earth().ground(None), bodies);
            if kind == BodyKind::Dynamic {
                let axle = Joint::hinge(None, scene.ids[1], [0.0; 3], [0.0, 1.0, 0.0]);
                scene.world.add_joint(axle.motor(rate, 1e12)).unwrap();
            }
            let Vec3 { x, z, .. } = scene.run(10.0).position(0);
            cases.push((format!("{kind:?}, {radius} m"), (x.hypot(z) / radius - 1.0).abs()));
        }
    }
    assert_all_at_most(0.02, cases);
}
