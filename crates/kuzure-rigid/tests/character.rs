//! The character controller, and the queries and aids that a game uses beside it.

use std::f32::consts::FRAC_1_SQRT_2;

use kuzure_rigid::{
    Body, BodyKind, Character, Classic, Filter, Part, Settings, Shape, Solver, Surface, World,
};

const DT: f32 = 1.0 / 60.0;

fn walk(world: &mut World, player: &mut Character, speed: f32, steps: usize) -> [f32; 3] {
    for _ in 0..steps {
        world.step(DT).unwrap();
        player.step(world, [speed, 0.0, 0.0], DT).unwrap();
    }
    player.position()
}

fn beside(body: Body) -> (World, Character) {
    let mut world = World::default();
    world.add(body).unwrap();
    (world, Character::new([0.0; 3]))
}

#[test]
fn it_climbs_a_low_step_at_any_pace_and_stops_at_a_high_one() {
    for (height, speed) in [(0.35, 0.5), (0.35, 6.0), (0.5, 0.5), (0.5, 6.0)] {
        let (mut world, mut player) =
            beside(Body::cuboid([9.0, height, 9.0]).at([10.0, 0.0, 0.0]).kind(BodyKind::Static));
        let [x, y, _] = walk(&mut world, &mut player, speed, (180.0 / speed) as usize);
        assert!(
            if height < 0.4 { x > 2.5 && (y - height).abs() < 0.02 } else { x < 0.75 && y < 0.02 },
            "{height} {x} {y}"
        );
    }
}

#[test]
fn it_climbs_and_stands_on_a_gentle_slope_but_not_on_a_steep_one() {
    for rise in [5.0, 16.0] {
        let corners =
            [-5.0, 5.0].into_iter().flat_map(|z| [[1.0, 0.0, z], [11.0, 0.0, z], [11.0, rise, z]]);
        let (mut world, mut player) =
            beside(Body::new(Shape::hull(corners.collect::<Vec<_>>())).kind(BodyKind::Static));
        let [x, y, _] = walk(&mut world, &mut player, 3.0, 120);
        assert!(if rise < 10.0 { y > 1.5 && player.is_grounded() } else { y < 0.3 }, "{x} {y}");
        assert!((walk(&mut world, &mut player, 0.0, 60)[0] - x).abs() < 0.05);
    }
}

#[test]
fn it_rides_a_platform_up_and_along_and_jumps() {
    let lift = Body::cuboid([1.0, 0.1, 1.0]).at([0.0, -0.05, 0.0]).kind(BodyKind::Kinematic);
    let (mut world, mut player) = beside(lift.velocity([2.0, 1.0, 0.0]));
    let [x, y, _] = walk(&mut world, &mut player, 0.0, 120);
    assert!((x - 4.0).abs() < 0.1 && (y - 2.05).abs() < 0.03, "{x} {y}");
    player.jump(4.0);
    assert!(walk(&mut world, &mut player, 0.0, 24)[1] > 3.1 && !player.is_grounded());
    assert!((walk(&mut world, &mut player, 0.0, 36)[0] - 6.0).abs() < 0.1 && player.is_grounded());
}

#[test]
fn it_pushes_a_light_box_and_not_a_heavy_one() {
    for (mass, is_pushed) in [(20.0, true), (2000.0, false)] {
        let (mut world, mut player) = beside(Body::cuboid([0.5; 3]).mass(mass).at([1.5, 0.5, 0.0]));
        let position = walk(&mut world, &mut player, 2.0, 120);
        assert_eq!(position[0] > 2.0, is_pushed, "{position:?}");
    }
}

#[test]
fn an_overlap_has_a_depth_and_a_normal() {
    let (world, _) = beside(Body::cuboid([0.5; 3]).at([0.0, 0.5, 0.0]));
    let found = world
        .penetrations(
            &Shape::sphere(0.5),
            ([0.7, 0.4, 0.0], [0.0, 0.0, 0.0, 1.0]),
            Filter::default(),
        )
        .unwrap();
    assert!((found[0].depth - 0.3).abs() < 1e-4 && found[0].normal[0] > 0.999);
    assert!(found[1].body.is_none() && (found[1].depth - 0.1).abs() < 1e-4);
}

#[test]
fn a_part_has_its_own_friction_also_after_a_snapshot() {
    let slab = |z| Part::new(Shape::cuboid([20.0, 0.5, 1.0])).at([0.0, 0.5, z]);
    let floor = Shape::compound([slab(0.0), slab(3.0).with_surface(Surface::new(0.0, 0.0))]);
    let (mut world, _) = beside(Body::new(floor).kind(BodyKind::Static));
    let boxes = [0.0, 3.0].map(|z| {
        world.add(Body::cuboid([0.2; 3]).at([0.0, 1.2, z]).velocity([3.0, 0.0, 0.0])).unwrap()
    });
    for mut world in [World::restore(&world.snapshot(), Settings::default()).unwrap(), world] {
        (0..60).for_each(|_| world.step(DT).unwrap());
        assert_eq!(boxes.map(|id| world.body(id).unwrap().velocity()[0].round()), [0.0, 3.0]);
    }
}

#[test]
fn a_pose_is_interpolated_over_the_last_step_but_not_over_a_jump() {
    let mut world = World::default();
    let id = world.add(Body::sphere(0.5).at([0.0, 9.0, 0.0]).velocity([6.0, 0.0, 0.0])).unwrap();
    (0..2).for_each(|_| world.step(DT).unwrap());
    assert!((world.body(id).unwrap().interpolated_pose(0.25).0[0] - 0.125).abs() < 1e-4);
    world.body_mut(id).unwrap().set_pose([5.0; 3], [0.0, 0.0, 0.0, 1.0]).unwrap();
    assert_eq!(world.body(id).unwrap().interpolated_pose(0.25).0, [5.0; 3]);
}

#[test]
fn the_debug_lines_of_a_box_are_its_edges() {
    let (world, _) = beside(Body::cuboid([1.0, 2.0, 3.0]).at([0.0, 9.0, 0.0]));
    let lines = world.debug_lines();
    let length: f32 = lines
        .iter()
        .flat_map(|line| (0..3).map(|axis| (line.ends[0][axis] - line.ends[1][axis]).abs()))
        .sum();
    assert_eq!((lines.len(), length), (12, 48.0));
}

fn belt(velocity: [f32; 3]) -> Body {
    let slab = Body::new(Shape::cuboid([20.0, 0.5, 20.0])).kind(BodyKind::Kinematic);
    slab.at([0.0, 0.5, 0.0]).surface_velocity(velocity)
}

#[test]
fn a_belt_carries_a_stack_at_its_own_speed_in_every_solver() {
    let solvers =
        [Solver::default(), Solver::Soft, Solver::Exact, Solver::Classic(Classic::default())];
    for (solver, speed) in solvers.into_iter().flat_map(|it| [(it, 0.01), (it, 1.5)]) {
        let mut world = World::new(Settings::default().solver(solver)).unwrap();
        // A quarter turn takes its x to the world's −z. What points out of a face does not count.
        let turn = [0.0, FRAC_1_SQRT_2, 0.0, FRAC_1_SQRT_2];
        let belt = world.add(belt([speed, 3.0, 0.0]).rotated(turn)).unwrap();
        let crates = [1.25, 1.75].map(|y| {
            world.add(Body::new(Shape::cuboid([0.5, 0.25, 0.5])).at([0.0, y, 0.0])).unwrap()
        });
        (0..120).for_each(|_| world.step(DT).unwrap());
        let mut world = World::restore(&world.snapshot(), Settings::default()).unwrap();
        (0..120).for_each(|_| world.step(DT).unwrap());
        for (body, y) in crates.map(|id| world.body(id).unwrap()).into_iter().zip([1.25, 1.75]) {
            let travel = -body.position()[2] / (4.0 * speed);
            assert!((0.9..1.1).contains(&travel), "{solver:?} at {speed}: {travel}");
            assert!((body.position()[1] - y).abs() < 0.05);
        }
        assert_eq!(world.body(belt).unwrap().position(), [0.0, 0.5, 0.0]);
    }
}

#[test]
fn a_belt_that_starts_wakes_its_load_and_one_that_stops_lets_it_sleep() {
    let mut world = World::default();
    let belt = world.add(belt([0.0; 3])).unwrap();
    let load = world.add(Body::new(Shape::cuboid([0.5; 3])).at([0.0, 1.5, 0.0])).unwrap();
    let mut player = Character::new([0.0, 1.0, 3.0]);
    for speed in [0.0, 1.0, 0.0] {
        world
            .body_mut(belt)
            .unwrap()
            .redefine(|it| it.surface_velocity([speed, 0.0, 0.0]))
            .unwrap();
        walk(&mut world, &mut player, 0.0, 120);
        let load = world.body(load).unwrap();
        assert!((load.velocity()[0] - speed).abs() < 1e-3 && load.is_asleep() == (speed == 0.0));
    }
    assert!((player.position()[0] - 2.0).abs() < 0.05);
    let refused = world.add(Body::new(Shape::sphere(1.0)).surface_velocity([1.0, 0.0, 0.0]));
    assert!(refused.unwrap_err().to_string().contains("kinematic"));
}
