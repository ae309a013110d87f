//! Each kind of joint, with limits, motors, springs and breaking.

use kuzure_rigid::{Body, BodyId, Event, Joint, Settings, Solver};

use crate::simulation::{Simulation, assert_scene};

/// The number of joints that [`joint`] knows.
const VARIANTS: u8 = 16;

/// A joint between two links that meet at `anchor`.
fn joint(variant: u8, a: Option<BodyId>, b: BodyId, anchor: [f32; 3]) -> Joint {
    let (along, across) = ([1.0, 0.0, 0.0], [0.0, 0.0, 1.0]);
    let [on_a, on_b] = [-0.2, 0.2].map(|offset| [anchor[0] + offset, anchor[1], anchor[2]]);
    let (hinge, ball) = (Joint::hinge(a, b, anchor, across), Joint::ball(a, b, anchor));
    let slider = Joint::slider(a, b, anchor, along);
    match variant % VARIANTS {
        0 => Joint::fixed(a, b, anchor),
        1 => Joint::fixed(a, b, anchor).breaking_torque(20.0),
        2 => hinge.collide(true),
        3 => hinge.limits(-0.2, 0.3),
        4 => hinge.motor(2.0, 300.0),
        5 => hinge.spring(0.3, 500.0, 10.0),
        6 => hinge.breaking_force(50.0),
        7 => ball,
        8 => ball.axis(along).cone(0.3).limits(-0.1, 0.1),
        9 => ball.axis(along).motor(1.0, 50.0).spring(0.0, 200.0, 5.0),
        10 => slider.limits(-0.05, 0.1),
        11 => slider.motor(0.5, 400.0),
        12 => slider.spring(0.1, 2000.0, 20.0),
        13 => Joint::distance(a, b, on_a, on_b),
        14 => Joint::distance(a, b, on_a, on_b).limits(0.2, 0.8).spring(0.3, 900.0, 10.0),
        _ => Joint::rope(a, b, on_a, on_b, 0.5),
    }
}

/// 33 chains of 8 links swing down to the ground. Every fourth is held at both ends, as a loop.
fn chains(simulation: &mut Simulation<'_>) {
    let mut joints = Vec::new();
    for chain in 0..33_u8 {
        let (start, mut previous) = (12.0 * f32::from(chain), None);
        for link in 0..8_u8 {
            let x = start + f32::from(link);
            let body = Body::cuboid([0.4, 0.1, 0.2]).at([x + 0.5, 1.0, 0.0]);
            let body = body.mass(5.0 + f32::from(link)).angular_velocity([2.0, 1.0, 0.0]);
            let id = simulation.add(body);
            // The first chains have one kind of joint each, and the others mix them.
            let variant = if chain < VARIANTS { chain } else { chain + 3 * link };
            let joint = joint(variant, previous.replace(id), id, [x, 1.0, 0.0]);
            joints.push(simulation.world.add_joint(joint).unwrap());
        }
        if chain % 4 == 3 {
            let end = Joint::ball(previous, None, [start + 8.0, 1.0, 0.0]);
            simulation.world.add_joint(end).unwrap();
        }
    }
    simulation.run(20);
    simulation.world.remove_joint(joints[4]).unwrap();
    simulation.world.redefine_joint(joints[32], |hinge| hinge.motor(-3.0, 900.0)).unwrap();
    simulation.run(15);
    assert!(simulation.events.iter().any(|event| matches!(event, Event::JointBroke { .. })));
}

#[test]
fn in_three_dimensions() {
    assert_scene("joints", Settings::default(), chains);
}

#[test]
fn in_the_plane() {
    assert_scene("joints-planar", Settings::default().solver(Solver::Soft).planar(true), chains);
}
