//! Each shape. Those that parry collides have the same bits everywhere only with `portable`.

use kuzure_rigid::{Body, BodyKind, HeightField, Mesh, Part, Settings, Shape, Voxels};

use crate::simulation::{assert_scene, cube, grid, pile};

/// Drops 256 bodies of the given shapes on a static body, or on the ground.
fn assert_pile(name: &str, shapes: &[Shape], terrain: Option<Body>) {
    assert_scene(name, Settings::default(), |simulation| {
        simulation.add_all(terrain.clone().map(|body| body.kind(BodyKind::Static)));
        simulation.add_all(pile([8, 4, 8], shapes));
        simulation.run(25);
    });
}

fn convex_shapes() -> [Shape; 5] {
    let corners = [[-0.5, -0.4, -0.4], [0.5, -0.4, -0.5], [0.4, -0.4, 0.5], [-0.4, -0.4, 0.4]];
    let hull = Shape::hull(corners.into_iter().chain([[0.1, 0.5, 0.2], [-0.1, 0.4, -0.2]]));
    [cube(), Shape::sphere(0.5), Shape::capsule(0.2, 0.35), Shape::cylinder(0.4, 0.45), hull]
}

/// The height of uneven terrain at a grid point, from 0.05 to 0.45 m.
fn height([x, _, z]: [f32; 3]) -> f32 {
    0.05 + 0.1 * ((x * x + 3.0 * z) % 5.0)
}

fn voxels(size: f32, cells: impl Iterator<Item = [f32; 3]>) -> Shape {
    let mut voxels = Voxels::new(size);
    cells.for_each(|cell| voxels.set(cell.map(|index| index as i32), 1.0));
    Shape::Voxels(voxels)
}

#[test]
fn spheres_and_compounds() {
    let table = Shape::compound([
        Part::new(Shape::cuboid([0.5, 0.1, 0.5])).at([0.0, 0.3, 0.0]),
        Part::new(Shape::cuboid([0.1, 0.3, 0.4])).at([-0.3, -0.1, 0.0]),
        Part::new(Shape::sphere(0.3)).at([0.2, -0.1, 0.0]),
    ]);
    assert_pile("spheres-and-compounds", &[Shape::sphere(0.5), table, cube()], None);
}

#[test]
fn voxel_bodies() {
    let cells = grid([28, 2, 28]).filter(|&[x, y, z]| y == 0.0 || (x + 2.0 * z) % 7.0 == 0.0);
    let terrain = Body::new(voxels(0.5, cells)).at([-7.0, -0.4, -7.0]);
    let shapes = [voxels(0.3, grid([2, 2, 2]).skip(1)), cube(), Shape::sphere(0.5)];
    assert_pile("voxels", &shapes, Some(terrain));
}

#[test]
#[cfg_attr(not(feature = "portable"), ignore = "recorded with the feature `portable`")]
fn capsules_cylinders_and_hulls() {
    assert_pile("convex", &convex_shapes(), None);
}

#[test]
#[cfg_attr(not(feature = "portable"), ignore = "recorded with the feature `portable`")]
fn height_field() {
    let field = HeightField::new(Vec::from_iter(grid([16, 1, 16]).map(height)), 16, [2.0, 2.0]);
    let terrain = Body::new(Shape::HeightField(field)).at([-7.0, 0.0, -7.0]);
    assert_pile("height-field", &convex_shapes(), Some(terrain));
}

#[test]
#[cfg_attr(not(feature = "portable"), ignore = "recorded with the feature `portable`")]
fn mesh() {
    let vertex = |point: [f32; 3]| [2.0 * point[0] - 7.0, height(point), 2.0 * point[2] - 7.0];
    let corners = (0..56).filter(|corner| corner % 8 != 7);
    let triangles = corners.flat_map(|n: u32| [[n, n + 8, n + 1], [n + 1, n + 8, n + 9]]);
    let mesh = Mesh::new(Vec::from_iter(grid([8, 1, 8]).map(vertex)), Vec::from_iter(triangles));
    assert_pile("mesh", &convex_shapes(), Some(Body::new(Shape::Mesh(mesh))));
}
