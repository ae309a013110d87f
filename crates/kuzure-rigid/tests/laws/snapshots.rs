//! Snapshots that this release did not write as they are.

use kuzure_rigid::{Body, Joint, Settings, World};

/// Gives changed bytes the checksum that they should have.
fn reseal(bytes: &mut [u8]) {
    let checksum = crc32fast::hash(&bytes[16..]);
    bytes[12..16].copy_from_slice(&checksum.to_le_bytes());
}

/// A sleeping stack, and a pendulum that swings beside it.
fn sample() -> World {
    let mut world = World::default();
    for level in [0.5, 1.5] {
        world.add(Body::cuboid([0.5; 3]).at([0.0, level, 0.0])).unwrap();
    }
    let bob = world.add(Body::sphere(0.2).at([6.0, 3.0, 0.0])).unwrap();
    world.add_joint(Joint::distance(None, bob, [5.0, 3.0, 0.0], [6.0, 3.0, 0.0])).unwrap();
    (0..100).for_each(|_| world.step(1.0 / 60.0).unwrap());
    world
}

#[test]
fn a_snapshot_of_another_release_goes_on_plausibly() {
    let mut world = sample();
    let (mut bytes, release) = (world.snapshot(), concat!(env!("CARGO_PKG_VERSION"), "/"));
    // After the name of the release comes what only that release can read.
    let name = bytes.windows(release.len()).position(|it| it == release.as_bytes()).unwrap();
    bytes[name] = b'9';
    bytes[name + release.len() + 4..].fill(7);
    reseal(&mut bytes);
    let mut copy = World::restore(&bytes, Settings::default()).unwrap();
    for _ in 0..60 {
        world.step(1.0 / 60.0).and(copy.step(1.0 / 60.0)).unwrap();
    }
    for (body, other) in world.bodies().zip(copy.bodies()) {
        assert_eq!((body.id(), body.is_asleep()), (other.id(), other.is_asleep()));
        assert!((0..3).all(|axis| (body.position()[axis] - other.position()[axis]).abs() < 0.01));
    }
}

#[test]
fn no_change_to_a_byte_makes_restoring_or_stepping_panic() {
    let bytes = sample().snapshot();
    let mut rng = fastrand::Rng::with_seed(6);
    for place in (16..bytes.len()).flat_map(|place| [place; 3]) {
        let mut changed = bytes.clone();
        changed[place] ^= 1 << rng.u8(..8);
        assert!(World::restore(&changed, Settings::default()).is_err());
        reseal(&mut changed);
        if let Ok(mut world) = World::restore(&changed, Settings::default().threads(1)) {
            (0..3).for_each(|_| world.step(1.0 / 60.0).unwrap());
        }
    }
}
