//! Stacks of any size stand if statics can hold them, and release what a disturbance moves.

use kuzure_core::math::{Quat, Vec3};
use kuzure_rigid::{Body, BodyKind, Joint, Settings, Shape, World};

use crate::scenes::*;

/// A brick's half extents and position, before a [`Style`] is applied.
type Brick = ([f32; 3], [f32; 3]);

/// The same stack at another size, heading or kind of shape.
#[derive(Clone, Copy, Debug)]
struct Style {
    scale: f32,
    heading: f32,
    is_hull: bool,
}

const PLAIN: Style = Style { scale: 1.0, heading: 0.0, is_hull: false };
const STYLES: [Style; 3] = [
    PLAIN,
    Style { scale: 0.1, heading: 0.6, ..PLAIN },
    Style { is_hull: true, heading: 2.0, ..PLAIN },
];

impl Style {
    fn scene(self, bricks: &[Brick]) -> Scene {
        let rotation = turn(0.0, self.heading, 0.0);
        let body = |&(half, position): &Brick| {
            let half = Vec3::from(half) * self.scale;
            let corner = |bits: u8| {
                Vec3::from([1, 2, 4].map(|bit| f32::from(bits & bit != 0) * 2.0 - 1.0))
                    .component_mul(half)
            };
            let shape =
                if self.is_hull { Shape::hull((0..8).map(corner)) } else { Shape::cuboid(half) };
            Body::new(shape)
                .rotated(rotation)
                .at(rotation.rotate(Vec3::from(position) * self.scale))
        };
        Scene::new(earth(), bricks.iter().map(body))
    }
}

/// Each cube is up to 1 cm out of the plane, so that symmetry alone cannot hold it up.
fn rough_pyramid(base: u16) -> Vec<Brick> {
    let mut rng = fastrand::Rng::with_seed(base.into());
    let cells = (0..base)
        .flat_map(|level| (0..base - level).map(move |place| [level, place].map(f32::from)));
    cells
        .map(|[level, place]| {
            ([0.5; 3], [place + 0.5 * level, 0.5 + level, 0.02 * rng.f32() - 0.01])
        })
        .collect()
}

/// Running bond. Each course is `lean` further along z, and 1 / `height` is the limit.
fn wall(width: u16, height: u16, lean: f32) -> Vec<Brick> {
    let course = |level: u16| {
        let (y, shift) = (f32::from(level), 0.5 * f32::from(level % 2));
        (0..width - level % 2).map(move |place| {
            ([1.0, 0.5, 0.5], [2.02 * (f32::from(place) + shift), 0.5 + y, lean * y])
        })
    };
    (0..height).flat_map(course).collect()
}

fn moved_over(scene: &Scene, distance: f32) -> usize {
    (0..scene.ids.len()).filter(|&index| scene.moved(index) > distance).count()
}

#[test]
fn a_pyramid_of_five_thousand_stands_and_a_pebble_moves_none_of_it() {
    for style in STYLES {
        let (mut scene, scale) = (style.scene(&rough_pyramid(100)), style.scale);
        let top = scene.run(1.0).position(5049);
        let pebble = Body::sphere(0.1 * scale).at(top + Vec3::new(0.1, 1.6, 0.1) * scale);
        let pebble = scene.world.add(pebble).unwrap();
        assert!(
            scene.run(3.0).largest_move() < 1e-4 * scale,
            "{style:?}: {}",
            scene.largest_move()
        );
        assert_near(
            scene.world.body(pebble).unwrap().position()[1],
            top.y + 0.6 * scale,
            0.005 * scale,
        );
    }
}

#[test]
fn the_ground_carries_the_whole_weight_of_a_held_stack() {
    let mut scene = PLAIN.scene(&rough_pyramid(40));
    let weight: f32 = scene.run(0.5).world.bodies().map(|body| G * body.mass()).sum();
    let on_ground = scene.world.contacts().filter(|contact| contact.bodies()[0].is_none());
    assert_near(on_ground.map(|contact| contact.force()).sum(), weight, 1e-3 * weight);
}

#[test]
fn a_leaning_wall_stands_up_to_its_limit_and_falls_past_it() {
    for style in STYLES {
        let moved = style.scene(&wall(12, 40, 0.95 / 40.0)).run(5.0).largest_move();
        assert!(moved < 1e-3 * style.scale, "{style:?}: {moved}");
        let mut scene = style.scene(&wall(12, 40, 1.1 / 40.0));
        let top = scene.ids.len() - 1;
        assert!((0..30).any(|_| scene.run(1.0).position(top).y < 28.0 * style.scale), "{style:?}");
    }
}

#[test]
fn an_undermined_wall_drops_the_triangle_over_the_hole_and_bridges_it() {
    for style in STYLES {
        let mut scene = style.scene(&wall(20, 30, 0.0));
        scene.run(0.5);
        for index in 9..12 {
            scene.edit(index).set_pose([5.0 * index as f32, 0.5, 90.0], Quat::IDENTITY).unwrap();
        }
        scene.run(3.0);
        assert!(scene.position(29).y < 0.6 * style.scale, "{style:?}");
        assert_eq!(moved_over(&scene, 0.01 * style.scale), 3 + 3, "{style:?}");
    }
}

#[test]
fn a_tower_stands_on_a_hinged_plank_and_loads_the_hinge() {
    let base = [Body::cuboid([3.0, 0.1, 1.0]).at([0.0, 1.1, 0.0]), cube(2.5, 0.5, 0.0)];
    let cubes =
        (0..60_u8).map(|level| cube(0.01 * f32::from(level % 2), 1.7 + f32::from(level), 0.0));
    let mut scene = Scene::new(earth(), base.into_iter().chain(cubes));
    let hinge = Joint::hinge(None, scene.ids[0], [-3.0, 1.1, 0.0], [0.0, 0.0, 1.0]);
    let hinge = scene.world.add_joint(hinge).unwrap();
    assert!(scene.run(10.0).largest_move() < 1e-4);
    // The prop may bear anywhere from 2 to 3 m, which leaves the hinge from 2/5 to 1/2 of the weight.
    let weight = G * 62_400.0;
    assert_near(scene.world.joint(hinge).unwrap().force()[1], 0.45 * weight, 0.052 * weight);
    scene.world.remove_joint(hinge).unwrap();
    assert!(scene.run(8.0).position(61).y < 30.0);
}

#[test]
fn a_heavy_ball_goes_through_a_wall_as_fast_as_under_exact() {
    let speed_after = |settings: Settings, [x, y]: [f32; 2]| {
        let bricks = wall(12, 20, 0.0).into_iter().map(|(half, at)| Body::cuboid(half).at(at));
        let ball = Body::sphere(1.0).density(8000.0).at([x, y, -3.0]).velocity([0.0, 0.0, 25.0]);
        Scene::new(settings, [ball].into_iter().chain(bricks)).run(0.3).velocity(0).z
    };
    // One shot under `exact` varies by 4 m/s with the least change, so this takes a mean.
    let aims = [[11.0, 8.0], [10.3, 8.2], [11.5, 6.5], [9.0, 9.1], [12.2, 7.7]];
    let [held, exact] = [earth(), earth().solver(kuzure_rigid::Solver::Exact)].map(|settings| {
        aims.iter().map(|&aim| speed_after(settings.clone(), aim)).sum::<f32>() / 5.0
    });
    assert!(exact > 10.0 && (held - exact).abs() < 1.5, "{held} for {exact}");
}

#[test]
fn a_shot_at_the_top_of_a_wall_moves_only_the_brick_that_it_hits() {
    let mut scene = PLAIN.scene(&wall(20, 30, 0.0));
    let target = scene.ids.len() - 10;
    let shot = Body::sphere(0.3).mass(500.0).velocity([0.0, 0.0, 30.0]);
    scene.world.add(shot.at(scene.position(target) - Vec3::new(0.0, 0.0, 2.0))).unwrap();
    scene.run(1.5);
    assert!(scene.moved(target) > 2.0);
    assert_eq!(moved_over(&scene, 0.02), 1);
}

#[test]
fn a_held_body_gives_way_in_the_step_in_which_friction_does() {
    for (fraction, slides) in [(0.95, false), (1.05, true)] {
        let mut scene = PLAIN.scene(&rough_pyramid(30));
        let top = scene.run(0.2).ids.len() - 1;
        let foot = scene.position(top) - Vec3::new(0.0, 0.5, 0.0);
        scene.edit(top).apply_force_at([fraction * 0.6 * G * 1000.0, 0.0, 0.0], foot).unwrap();
        assert_eq!(scene.run(DT).velocity(top).x > 0.0, slides, "{fraction}");
    }
}

#[test]
fn an_arch_stands_by_its_thrust() {
    let (count, inner, outer) = (15_u8, 8.0, 10.5);
    let voussoir = |index: u8| {
        let ends =
            [index, index + 1].map(|end| std::f32::consts::PI * f32::from(end) / f32::from(count));
        let profile = ends
            .into_iter()
            .flat_map(|angle| [inner, outer].map(|r| [r * angle.cos(), r * angle.sin()]));
        Body::new(Shape::hull(profile.flat_map(|[x, y]| [[x, y, -1.0], [x, y, 1.0]])))
    };
    let moved = Scene::new(earth(), (0..count).map(voussoir)).run(10.0).largest_move();
    assert!(moved < 0.02, "{moved}");
}

#[test]
fn a_stack_that_is_dropped_together_is_held_once_it_has_landed() {
    let spaced =
        rough_pyramid(60).into_iter().map(|(half, [x, y, z])| (half, [1.02 * x, 1.005 * y, z]));
    let mut scene = PLAIN.scene(&Vec::from_iter(spaced));
    let landed = scene.run(4.0).world.state_hash();
    assert_eq!(scene.run(2.0).world.state_hash(), landed);
    assert_near(scene.position(1829).y, 59.5, 0.3);
}

#[test]
fn a_platform_that_starts_to_move_takes_its_stack_along() {
    let platform = Body::cuboid([20.0, 0.5, 5.0]).at([10.0, -0.5, 0.0]).kind(BodyKind::Kinematic);
    let cubes = rough_pyramid(20).into_iter().map(|(half, at)| Body::cuboid(half).at(at));
    let mut scene = Scene::new(earth().ground(None), [platform].into_iter().chain(cubes));
    scene.run(1.0).edit(0).set_velocity([0.2, 0.0, 0.0]).unwrap();
    assert_near(scene.run(3.0).moved(210), 0.6, 0.05);
}

#[test]
fn a_partly_held_stack_goes_on_with_the_same_bits_from_a_snapshot_and_on_any_threads() {
    let mut scene = PLAIN.scene(&wall(20, 30, 0.0));
    scene.world.add(ball(15.0, 20.0, -3.0).density(8000.0).velocity([0.0, 0.0, 20.0])).unwrap();
    let snapshot = scene.run(0.3).world.snapshot();
    let hash = scene.run(1.5).world.state_hash();
    for threads in [1, 3] {
        let mut copy = World::restore(&snapshot, Settings::default().threads(threads)).unwrap();
        (0..90).for_each(|_| copy.step(DT).unwrap());
        assert_eq!(copy.state_hash(), hash);
    }
}
