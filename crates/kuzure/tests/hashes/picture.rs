//! The bytes of a picture.

use kuzure::{Animation, Body, Outputs, Shape, World};

use crate::recorded::{Machine, assert_recorded};

/// The bodies are never stepped, so only a change of the renderer changes the hash.
#[test]
fn png() {
    let shapes = [
        Shape::cuboid([0.5; 3]),
        Shape::sphere(0.5),
        Shape::capsule(0.3, 0.3),
        Shape::cylinder(0.4, 0.4),
    ];
    let mut world = World::default();
    for (n, shape) in (0..15_u8).zip(shapes.into_iter().cycle()) {
        let position = [1.3 * f32::from(n % 5), 0.7 + 1.3 * f32::from(n / 5), f32::from(n % 2)];
        world.add(Body::new(shape).at(position).rotated([0.1, 0.3, 0.0, 1.0])).unwrap();
    }
    assert_recorded("png", Machine::thread_counts(), |machine, checksum| {
        let mut animation = Animation::new(&world, 1.0 / 60.0).threads(machine.threads);
        animation.capture(&world);
        let bytes = animation.encode("png", &Outputs::default().size(320, 180), &()).unwrap();
        checksum.numbers(bytes);
    });
}
