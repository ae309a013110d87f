//! Stacks whose fate statics decides.

use bench_harness::{Body, Scene};
use fastrand::Rng;

use super::large::triangle;
use super::{cube, on_the_ground};

pub struct Stack {
    /// What it is and which variant: two short lines, to fit above a column of the picture.
    pub title: [&'static str; 2],
    /// Whether rigid bodies would stay as they are placed.
    pub stands: bool,
    /// The last body is the top one.
    pub scene: Scene,
}

pub fn all() -> Vec<Stack> {
    let stack = |title, stands, bodies| Stack { title, stands, scene: on_the_ground(bodies) };
    vec![
        stack(["Tower", "20 cubes"], true, tower(20)),
        stack(["Tower", "100 cubes"], true, tower(100)),
        stack(["Leaning 100", "9.5 mm a cube"], true, leaning(0.0095)),
        stack(["Leaning 100", "10.5 mm a cube"], false, leaning(0.0105)),
        stack(["Mass ratio", "10,000 : 1"], true, heavy_on_light(1e4)),
        stack(["Overhang", "99%"], true, overhang(0.99)),
        stack(["Overhang", "101%"], false, overhang(1.01)),
        stack(["Jenga", "real size"], true, jenga()),
    ]
}

/// Stacks of over a thousand bodies.
pub fn large() -> Vec<Stack> {
    let stack = |title, stands, bodies| Stack { title, stands, scene: on_the_ground(bodies) };
    vec![
        stack(["Pyramid", "5,050 cubes"], true, rough_pyramid(100)),
        stack(["Cob house", "1,200 planks"], true, cob_house(200)),
        stack(["Wall of 1,975", "leaning 90%"], true, leaning_wall(0.9)),
        stack(["Wall of 1,975", "leaning 110%"], false, leaning_wall(1.1)),
    ]
}

/// Each cube is up to 1 cm out of the plane.
fn rough_pyramid(base: u16) -> Vec<Body> {
    let mut rng = Rng::with_seed(base.into());
    let mut cubes: Vec<_> = triangle(base, 0.0, 0.0).collect();
    cubes.iter_mut().for_each(|cube| cube.position[2] = 0.02 * rng.f32() - 0.01);
    cubes
}

/// Layers of six planks, each across the one below.
fn cob_house(layers: u8) -> Vec<Body> {
    let plank = |level: u8, slot: u8| {
        let (y, across) = (0.1 + 0.2 * f32::from(level), 0.8 * f32::from(slot) - 2.0);
        match level % 2 {
            0 => Body::cuboid([2.4, 0.1, 0.15], [0.0, y, across]),
            _ => Body::cuboid([0.15, 0.1, 2.4], [across, y, 0.0]),
        }
    };
    (0..layers).flat_map(|level| (0..6).map(move |slot| plank(level, slot))).collect()
}

/// 50 courses in running bond, seen from their end. At a `share` of 1 each is 2 cm further out, which
/// puts the weight on the edge of the lowest.
fn leaning_wall(share: f32) -> Vec<Body> {
    let brick = |level: u8, place: u8| {
        let (y, along) = (f32::from(level), f32::from(place) + 0.5 * f32::from(level % 2));
        Body::cuboid([0.5, 0.5, 1.0], [0.02 * share * y, 0.5 + y, 2.02 * along])
    };
    (0..50).flat_map(|level| (0..40 - level % 2).map(move |place| brick(level, place))).collect()
}

/// Each cube is up to 1 cm off the axis, or symmetry alone could hold the tower up.
pub fn tower(count: u8) -> Vec<Body> {
    let mut rng = Rng::with_seed(count.into());
    let mut shift = || 0.02 * rng.f32() - 0.01;
    (0..count).map(|level| cube([shift(), 0.5 + f32::from(level), shift()])).collect()
}

/// The 99 cubes on the lowest have their centre 50 leans out, which is its edge at a lean of 10 mm.
fn leaning(lean: f32) -> Vec<Body> {
    (0..100u8).map(f32::from).map(|level| cube([lean * level, 0.5 + level, 0.0])).collect()
}

fn heavy_on_light(ratio: f32) -> Vec<Body> {
    let light = cube([0.0, 0.5, 0.0]);
    let heavy = Body { density: ratio * light.density, ..cube([0.0, 1.5, 0.0]) };
    vec![light, heavy]
}

/// Planks 2 m long. The nth from the top can jut out 1/n m, and does so by `share` of that.
fn overhang(share: f32) -> Vec<Body> {
    const COUNT: u8 = 10;
    let plank = |level: u8| {
        let x = (1..=level).map(|below| share / f32::from(COUNT - below)).sum();
        Body::cuboid([1.0, 0.1, 0.5], [x, 0.1 + 0.2 * f32::from(level), 0.0])
    };
    (0..COUNT).map(plank).collect()
}

/// Eighteen crossed layers of three wooden blocks, each 75 × 15 × 25 mm.
fn jenga() -> Vec<Body> {
    /// In m: a block's width and half a millimetre of play.
    const PITCH: f32 = 0.0255;
    let block = |level: u8, slot: f32| {
        let y = 0.015 * (f32::from(level) + 0.5);
        let body = match level % 2 {
            0 => Body::cuboid([0.0375, 0.0075, 0.0125], [0.0, y, PITCH * slot]),
            _ => Body::cuboid([0.0125, 0.0075, 0.0375], [PITCH * slot, y, 0.0]),
        };
        Body { density: 600.0, ..body }
    };
    (0..18).flat_map(|level| [-1.0, 0.0, 1.0].map(|slot| block(level, slot))).collect()
}

#[cfg(test)]
mod tests {
    use bench_harness::Shape;

    use super::*;
    use crate::measure::{overlap, starts_stacked};

    #[test]
    fn every_stack_starts_in_touch_and_without_overlap() {
        // The heights of the top planks, at 40 m, are rounded to 4 µm.
        let limits = all().into_iter().map(|stack| (stack, 1e-6));
        let limits = limits.chain(large().into_iter().map(|stack| (stack, 5e-6)));
        for (Stack { title, scene, .. }, limit) in limits {
            let poses: Vec<_> = scene.bodies.iter().map(Body::pose).collect();
            assert!(starts_stacked(&scene), "{title:?}");
            assert!(overlap(&scene, &poses).deepest < limit, "{title:?}");
        }
    }

    #[test]
    fn a_column_stands_when_each_body_lies_under_the_centre_of_mass_above_it() {
        for Stack { title, stands, scene } in all().into_iter().filter(|it| it.title[0] != "Jenga")
        {
            let carries = |(level, body): (usize, &Body)| {
                let Shape::Box { half_extents } = body.shape else { unreachable!() };
                let above = &scene.bodies[level + 1..];
                let mass: f32 = above.iter().map(|it| it.density).sum();
                [0, 2].into_iter().all(|axis| {
                    let arm = |it: &Body| it.position[axis] - body.position[axis];
                    let moment: f32 = above.iter().map(|it| it.density * arm(it)).sum();
                    moment.abs() <= mass * half_extents[axis]
                })
            };
            assert_eq!(scene.bodies.iter().enumerate().all(carries), stands, "{title:?}");
        }
    }
}
