//! What destruction needs of a world, beyond its public interface.

use kuzure_core::frames::Surface;
use kuzure_core::math::{Aabb, Pose, Vec3};
use kuzure_core::shape::{BodyKind, Shape, VoxelBox};
use kuzure_geometry::query;
use kuzure_geometry::shape::Convex;

use super::World;
use crate::dynamics::joint::JointState;
use crate::tuning::MAX_MAGNITUDE;
use crate::{BodyId, Error, JointId, error};

/// Something that a body would run into.
#[derive(Clone, Copy, Debug)]
pub struct Obstacle {
    /// `None` is the ground.
    pub body: Option<BodyId>,
    /// The cell, if the body is one of those asked about.
    pub cell: Option<[i32; 3]>,
    /// In seconds from now.
    pub time: f32,
    /// It points out of the obstacle, in world space.
    pub normal: Vec3,
}

/// What a body would run into within `dt` seconds, if nothing turned or slowed, the earliest first.
/// Of the voxel bodies for which `is_target` holds, it lists each cell. It gives up and lists
/// nothing unless `is_weak` holds for a cell near the way. Adds its tests to `tests`.
pub fn obstacles(
    world: &World,
    (striker, dt): (BodyId, f32),
    is_target: impl Fn(BodyId) -> bool,
    is_weak: impl Fn(BodyId, [i32; 3]) -> bool,
    tests: &mut u64,
) -> Result<Vec<Obstacle>, Error> {
    let (body, bodies, colliders) = (world.bodies.index(striker)?, &world.bodies, &world.colliders);
    let velocity = |body: u32| bodies.states[body as usize].velocity.linear;
    let mut near = Vec::new();
    for own in colliders.list(bodies.infos[body as usize].first_collider) {
        let (shape, pose) = colliders.current_shape(own, &bodies.states);
        let (direction, length) = way(velocity(body), dt);
        shape.for_each_convex(&|_| true, |convex| {
            let start = convex.bounds(&pose);
            world.for_each_near(
                |bounds| bounds.is_crossed(&start, direction, length),
                |other| {
                    let owner = colliders.owners[other as usize];
                    let is_solid = !bodies.infos[owner as usize].properties.is_sensor;
                    near.extend(
                        (owner != body && is_solid && world.may_collide([own, other]))
                            .then_some([own, other]),
                    );
                },
            );
        });
        *tests += 1;
    }
    near.dedup();

    // The cells of a collider that are near the way of another, with their size and their frame.
    let cells_near = |[own, other]: [u32; 2]| {
        let owner = colliders.owners[other as usize];
        let target = world.body(bodies.id(owner).filter(|&id| is_target(id))?).ok()?;
        let Shape::Voxels(voxels) = target.shape() else { return None };
        let frame = Pose { position: target.position().into(), rotation: target.rotation().into() };
        let travel = frame.rotation.inverse().rotate((velocity(body) - velocity(owner)) * dt);
        let [swept, solid] = [own, other].map(|collider| {
            let (shape, pose) = colliders.current_shape(collider, &bodies.states);
            let (pose, mut corners) =
                (frame.inverse().compose(&pose), [Vec3::splat(f32::MAX), Vec3::splat(f32::MIN)]);
            shape.for_each_convex(&|_| true, |convex| {
                let bounds = convex.bounds(&pose);
                corners = [corners[0].min(bounds.min), corners[1].max(bounds.max)];
            });
            corners
        });
        let (size, inset) = (voxels.size(), Vec3::splat(0.5 * voxels.size()));
        let margin = inset * 0.1;
        let low = (swept[0] + travel.min(Vec3::ZERO) - margin).max(solid[0] + inset);
        let high = (swept[1] + travel.max(Vec3::ZERO) + margin).min(solid[1] - inset);
        let [low, high] =
            [low, high].map(|corner| corner.to_array().map(|at| (at / size).floor() as i32));
        let cells = (low[0]..=high[0]).flat_map(move |x| {
            (low[1]..=high[1]).flat_map(move |y| (low[2]..=high[2]).map(move |z| [x, y, z]))
        });
        Some((target.id(), cells, size, frame))
    };
    let has_weak_cell = |&pair: &[u32; 2]| {
        cells_near(pair).is_some_and(|(id, mut cells, ..)| cells.any(|cell| is_weak(id, cell)))
    };
    *tests += near.len() as u64;
    if !near.iter().any(has_weak_cell) {
        return Ok(Vec::new());
    }

    let mut found = Vec::new();
    for pair @ [own, other] in near {
        let (owner, (shape, pose)) =
            (colliders.owners[other as usize], colliders.current_shape(own, &bodies.states));
        let (direction, length) = way(velocity(body) - velocity(owner), dt);
        shape.for_each_convex(&|_| length > 0.0, |convex| {
            *tests += 1;
            let Some(hit) = world.cast_against(other, convex, &pose, direction, length) else {
                return;
            };
            let mut push = |cell, distance: f32, normal| {
                found.push(Obstacle {
                    body: bodies.id(owner),
                    cell,
                    time: dt * distance / length.max(f32::MIN_POSITIVE),
                    normal,
                });
            };
            let Some((_, cells, size, frame)) = cells_near(pair) else {
                let is_fixed = bodies.kinds[owner as usize] != BodyKind::Dynamic;
                return if is_fixed {
                    push(None, hit.distance, hit.normal)
                };
            };
            let way = (frame.rotation.inverse().rotate(direction), length);
            for cell in cells {
                *tests += 1;
                let (cube, place) =
                    VoxelBox { first: cell, last: cell, covered: 0 }.primitive(size);
                let pose = frame.compose(&place).inverse().compose(&pose);
                if let Some((distance, closest)) =
                    query::cast_shape(&cube.into(), convex, &pose, way, world.simd_level)
                {
                    push(Some(cell), distance, frame.rotation.rotate(closest.normal));
                }
            }
        });
    }
    found.sort_by(|a, b| a.time.total_cmp(&b.time).then((a.body, a.cell).cmp(&(b.body, b.cell))));
    Ok(found)
}

/// The direction and the length of a move.
fn way(velocity: Vec3, dt: f32) -> (Vec3, f32) {
    let speed = velocity.length();
    (if speed > 0.0 { velocity * (1.0 / speed) } else { Vec3::unit(0) }, speed * dt)
}

/// Sets cells of a voxel body, with their weights and surfaces.
pub fn set_cells(
    world: &mut World,
    body: BodyId,
    cells: &[([i32; 3], f32, Option<Surface>)],
) -> Result<(), Error> {
    let body = world.bodies.index(body)?;
    if let Shape::Voxels(voxels) = &mut world.bodies.infos[body as usize].shape {
        cells.iter().for_each(|&(cell, _, surface)| voxels.set_surface(cell, surface));
    }
    world.set_voxels(
        body,
        &cells.iter().map(|&(cell, weight, _)| (cell, weight)).collect::<Vec<_>>(),
    )
}

/// Moves one end of a joint to another body, at the same place in the world. The joint keeps its id.
pub fn move_joint_end(
    world: &mut World,
    id: JointId,
    side: usize,
    body: BodyId,
) -> Result<(), Error> {
    let (index, body_index) = (world.joints.index(id)?, world.bodies.index(body)?);
    let mut state: JointState = world.joints.states[index as usize];
    let frame = world.bodies.pose(state.bodies[side]).compose(&state.frames[side]);
    world.joints.unlink(index);
    state.frames[side] = world.bodies.pose(body_index).inverse().compose(&frame);
    (state.bodies[side], state.joint.bodies[side]) = (body_index, Some(body));
    world.joints.insert(index, state);
    world.graph.changed = true;
    state.bodies.into_iter().for_each(|body| world.keep_awake(body));
    world.on_joints_changed(state.bodies);
    Ok(())
}

/// The sum of the origins given to [`World::shift_origin`] since the world was made or restored.
pub fn total_shift(world: &World) -> Vec3<f64> {
    world.total_shift
}

/// Refuses the radius or the speed of an explosion unless it is a magnitude that a world can hold.
pub fn check_blast(radius: f32, speed: f32) -> Result<(), Error> {
    error::between("radius", radius, 0.0, MAX_MAGNITUDE)?;
    error::between("speed", speed, 0.0, MAX_MAGNITUDE).map(drop)
}

/// The bodies that have a collider whose bounds meet any of some boxes, sorted. Ask for all before
/// an edit: after each, a query has to bound every awake or new collider again.
pub fn bodies_in(world: &World, boxes: impl IntoIterator<Item = Aabb>) -> Vec<BodyId> {
    let mut found = Vec::new();
    for bounds in boxes {
        world.for_each_near(
            |other| other.overlaps(&bounds),
            |collider| found.extend(world.bodies.id(world.colliders.owners[collider as usize])),
        );
    }
    found.sort_unstable();
    found.dedup();
    found
}

/// The wanted static bodies that a body, grown by `margin`, would meet in a move, sorted.
pub fn neighbours(
    world: &World,
    id: BodyId,
    travel: Vec3,
    margin: f32,
    is_wanted: impl Fn(BodyId) -> bool,
) -> Result<Vec<BodyId>, Error> {
    let (body, mut found) = (world.bodies.index(id)?, Vec::new());
    let (direction, length) = way(travel, 1.0);
    for own in world.colliders.list(world.bodies.infos[body as usize].first_collider) {
        let (shape, pose) = world.colliders.current_shape(own, &world.bodies.states);
        shape.for_each_convex(&|_| true, |convex| {
            let convex = Convex { radius: convex.radius + margin, ..convex };
            let start = convex.bounds(&pose);
            world.for_each_near(
                |bounds| bounds.is_crossed(&start, direction, length),
                |other| {
                    let owner = world.colliders.owners[other as usize];
                    let is_new = |other: &BodyId| {
                        *other != id && is_wanted(*other) && !found.contains(other)
                    };
                    let other_id = world
                        .bodies
                        .id(owner)
                        .filter(is_new)
                        .filter(|_| world.bodies.kinds[owner as usize] == BodyKind::Static);
                    found.extend(other_id.filter(|_| {
                        world.cast_against(other, convex, &pose, direction, length).is_some()
                    }));
                },
            );
        });
    }
    found.sort_unstable();
    Ok(found)
}

/// Steps a world in which some bodies are debris. An island that is mostly debris gets the soft solver.
pub fn step_with_debris(
    world: &mut World,
    dt: f32,
    debris: impl Iterator<Item = BodyId>,
) -> Result<(), Error> {
    *world.planner.debris() =
        debris.filter_map(|id| Some(world.bodies.index(id).ok()? as usize)).collect();
    let result = world.step(dt);
    *world.planner.debris() = Default::default();
    result
}
