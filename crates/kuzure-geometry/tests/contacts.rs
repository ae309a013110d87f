//! Contacts of two shapes, against brute force.

use kuzure_core::lanes::SimdLevel;
use kuzure_core::math::{Aabb, Pose, Quat, Vec3};
use kuzure_core::shape::{HeightField, Primitive, Shape};
use kuzure_geometry::contact::{
    PackedPose, PosedShape, RelativePair, SweptBox, capsule, collide, corner_motion,
};
use kuzure_geometry::query::{DistanceQuery, SimplexCache};
use kuzure_geometry::shape::{Convex, ConvexCore, Core, collider_shapes};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn posed_box() -> impl Strategy<Value = (Vec3, Pose)> {
    let vector =
        |range: std::ops::Range<f32>| [range.clone(), range.clone(), range].prop_map(Vec3::from);
    (vector(0.2..1.0), vector(-1.0..1.0), vector(-3.0..3.0)).prop_map(|(half, position, axis)| {
        (half, Pose { position, rotation: Quat::from_rotation_vector(axis) })
    })
}

fn axes(pose: &Pose) -> [Vec3; 3] {
    let matrix = pose.rotation.matrix();
    [matrix.x, matrix.y, matrix.z]
}

/// The gap between two boxes along a unit vector.
fn gap_along(axis: Vec3, boxes: &[(Vec3, Pose); 2]) -> f32 {
    let width =
        |(half, pose): &(Vec3, Pose)| pose.rotation.matrix().transpose_mul(axis).abs().dot(*half);
    (boxes[1].1.position - boxes[0].1.position).dot(axis).abs()
        - width(&boxes[0])
        - width(&boxes[1])
}

/// The signed distance of a point from a box.
fn distance(point: Vec3, (half, pose): &(Vec3, Pose)) -> f32 {
    let beyond = pose.rotation.inverse().rotate(point - pose.position).abs() - *half;
    beyond.max(Vec3::ZERO).length() + beyond.max_element().min(0.0)
}

fn posed(shape: &Shape, pose: &Pose) -> PosedShape {
    PosedShape::new(collider_shapes(shape).unwrap().remove(0).0, pose)
}

/// The gap by GJK, for the second shape at a pose in the frame of the first.
fn gap_of(shapes: [Convex<'_>; 2], pose: &Pose) -> f32 {
    let query = DistanceQuery::new(shapes, pose, SimdLevel::default());
    query.closest_points(&mut SimplexCache::default(), Vec3::ZERO, 100.0).unwrap().gap
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_polyhedron_over_hills_is_as_near_as_the_nearest_triangle(
        (half, mut pose) in posed_box(),
        points in prop::option::of(prop::collection::vec([-1.0_f32..1.0, -1.0..1.0, -1.0..1.0], 8..30)),
    ) {
        let height = |at: u16| 0.3 * (0.5 * f32::from(at % 13)).sin() * (0.4 * f32::from(at / 13)).cos();
        let hills = HeightField::new(Vec::from_iter((0..169).map(height)), 13, [0.5, 0.5]);
        let hills = posed(&Shape::HeightField(hills), &Pose::IDENTITY);
        let Core::Mesh(mesh) = &hills.shape.core else { unreachable!() };
        let solid = match points {
            Some(points) => posed(&Shape::hull(points), &pose).shape,
            None => Primitive::Cuboid(half).into(),
        };
        let gap_at = |pose: &Pose| {
            let mut least = f32::MAX;
            mesh.visit(&|_| true, |it| least = least.min(gap_of([it.convex(), solid.convex()], pose)));
            least
        };
        pose.position.y = 3.0;
        for _ in 0..4 {
            pose.position.y -= gap_at(&pose) - 0.01;
        }
        let contact = collide(hills.clone(), PosedShape::new(solid.clone(), &pose), 0.05, false).unwrap();
        let (deepest, gap) = (contact.points().iter().map(|it| it.gap).fold(1.0, f32::min), gap_at(&pose));
        prop_assert!((deepest - gap).abs() < 1e-3, "{deepest} for {gap}");
        pose.position -= contact.normal * 0.005;
        prop_assert!(gap - gap_at(&pose) > 0.0048, "the normal is not the way to the nearest point");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 4000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn boxes_overlap_by_the_least_of_their_fifteen_axes(boxes in [posed_box(), posed_box()]) {
        let [a, b] = [axes(&boxes[0].1), axes(&boxes[1].1)];
        let across = a.into_iter().flat_map(|a| b.map(|b| a.cross(b).normalized()));
        let gap = across.chain(a).chain(b).map(|axis| gap_along(axis, &boxes)).fold(f32::MIN, f32::max);
        let [first, second] = [0, 1].map(|side| PosedShape::new(Primitive::Cuboid(boxes[side].0), &boxes[side].1));
        let Some(contact) = collide(first, second, 0.0, false) else {
            prop_assert!(gap > -0.005);
            return Ok(());
        };
        let deepest = contact.points().iter().map(|point| point.gap).fold(f32::MAX, f32::min);
        prop_assert!((deepest - gap).abs() < 0.006, "{deepest} for {gap}");
        prop_assert!(contact.normal.dot(boxes[1].1.position - boxes[0].1.position) >= 0.0);
        for point in contact.points() {
            for (side, sense) in boxes.iter().zip([-0.5, 0.5]) {
                prop_assert!(distance(point.position + contact.normal * (sense * point.gap), side).abs() < 1e-3);
            }
        }
    }

    #[test]
    fn capsules_touch_where_their_cores_are_nearest(sides in [posed_box(), posed_box()], are_parallel: bool) {
        let mut sides = sides;
        if are_parallel {
            sides[1].1.rotation = sides[0].1.rotation;
        }
        let shapes = sides.map(|(size, _)| Convex { core: ConvexCore::Box, half: Vec3::unit(1) * size.y, radius: size.x });
        let swept = shapes.map(|it| SweptBox { half: it.half, margin: 5.0, ..SweptBox::default() });
        let pair = RelativePair::new(sides.map(|(size, pose)| PackedPose::new(&pose, size.x)), swept);
        let contact = capsule::collide(&pair, 0.005);
        let gap = gap_of(shapes, &Pose { position: pair.offset, rotation: pair.rotation });
        prop_assert!((contact.gaps[0] - gap).abs() < 1e-3, "{} for {gap}", contact.gaps[0]);
        if are_parallel {
            let shared = shapes[0].half.y + shapes[1].half.y - pair.offset.y.abs();
            prop_assert!(shared.abs() < 0.2 || contact.exists(1) == (shared > 0.0));
        }
        for point in (0..2).filter(|&point| contact.exists(point)) {
            let on_first = Pose { position: contact.points[point] - contact.normal * contact.gaps[point], ..Pose::IDENTITY };
            prop_assert!(gap_of([shapes[0], Convex::sphere(0.0)], &on_first).abs() < 2e-3);
        }
    }

    #[test]
    fn a_large_hull_is_as_far_as_the_box_with_its_corners(
        (half, pose) in posed_box(),
        place in [-6.0_f32..6.0, 1.6..3.0, -6.0..6.0],
        radius in prop::sample::select(vec![0.0, 0.1]),
    ) {
        let slab = Vec3::new(5.0, 1.0, 5.0);
        let hull = Shape::hull(Aabb::from_half_extents(Vec3::ZERO, slab).corners().map(<[f32; 3]>::from));
        let hull = collider_shapes(&hull).unwrap().remove(0).0;
        let small = Convex { core: ConvexCore::Box, half, radius };
        let cuboid = Convex { core: ConvexCore::Box, half: slab, radius: 0.0 };
        let pose = Pose { position: place.into(), ..pose };
        let gap = gap_of([cuboid, small], &pose);
        prop_assume!(gap > -0.02);
        let back = pose.rotation.inverse();
        let inverse = Pose { position: -back.rotate(pose.position), rotation: back };
        for (shapes, pose) in [([hull.convex(), small], pose), ([small, hull.convex()], inverse)] {
            let query = DistanceQuery::new(shapes, &pose, SimdLevel::default());
            let found = query.closest_points(&mut SimplexCache::default(), Vec3::ZERO, 100.0).unwrap();
            let [a, b] = shapes;
            let on_a = distance(found.point - found.normal * gap, &(a.half, Pose::IDENTITY)) - a.radius;
            let on_b = distance(found.point, &(b.half, pose)) - b.radius;
            let errors = [found.gap - gap, query.gap_along(found.normal) - gap, on_a, on_b];
            prop_assert!(errors.iter().all(|error| error.abs() < 2e-3), "{errors:?}");
        }
    }

    #[test]
    fn no_corner_outruns_its_bound((half, Pose { position: turn, .. }) in posed_box()) {
        let rotation = Quat::from_rotation_vector(turn);
        for corner in Aabb::from_half_extents(Vec3::ZERO, half).corners() {
            prop_assert!((rotation.rotate(corner) - corner).length() <= corner_motion(turn, half) + 1e-6);
        }
    }

    #[test]
    fn a_ball_is_its_distance_less_its_radius_from_a_box(cuboid in posed_box(), (size, pose) in posed_box()) {
        let contact = collide(PosedShape::new(Primitive::Sphere(size.x), &pose), PosedShape::new(Primitive::Cuboid(cuboid.0), &cuboid.1), 9.0, false).unwrap();
        prop_assert!((contact.points()[0].gap - (distance(pose.position, &cuboid) - size.x)).abs() < 1e-4);
    }
}

#[test]
fn equal_cubes_touch_at_their_four_corners_however_slightly_twisted() {
    for twist in [0.0, 1e-7, -1e-4, 0.01] {
        let upper = Pose {
            position: Vec3::new(0.0, 1.0, 0.0),
            rotation: Quat::from_rotation_vector(Vec3::new(0.0, twist, 0.0)),
        };
        let cube = Primitive::Cuboid(Vec3::splat(0.5));
        let contact = collide(
            PosedShape::new(cube, &Pose::IDENTITY),
            PosedShape::new(cube, &upper),
            0.01,
            false,
        )
        .unwrap();
        assert_eq!(contact.points().len(), 4);
        for point in contact.points() {
            assert!((point.position.abs() - Vec3::splat(0.5)).length() <= 0.006, "{point:?}");
        }
    }
}
