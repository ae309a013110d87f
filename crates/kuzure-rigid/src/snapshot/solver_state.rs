//! What only the release that wrote a snapshot reads: all else that the next step depends on.
//!
//! Trees, pairs and islands are left out, since they follow from the rest.

use kuzure_core::lanes::bytemuck::must_cast;
use kuzure_core::math::{Aabb, Pose};
use kuzure_core::shape::{self, Shape, VoxelBox};
use serde::{Deserialize, Serialize};

use super::{damaged, ensure};
use crate::dynamics::body::{BodyState, BuiltBody, Hold};
use crate::dynamics::collider::Collider;
use crate::dynamics::contact::{COLOURS, ContactEdge, ContactGraph, Manifold};
use crate::dynamics::joint::Reaction;
use crate::error::Error;
use crate::ids::NONE;
use crate::settings::IslandSolver;
use crate::solver::AutoState;
use crate::world::{SleepHistory, World};
use kuzure_geometry::contact::{MAX_MESH_MANIFOLDS, ShapeClass};
use kuzure_geometry::query::SimplexCache;
use kuzure_geometry::shape::ColliderShape;

type Floats = [f32; 8];

#[derive(Serialize, Deserialize)]
pub(super) struct SolverState {
    window: f32,
    sleep_history: Vec<SleepHistory>,
    last_dt: f32,
    steps: u64,
    longest_substep: f32,
    backward_steps: u64,
    memory: AutoState,
    bodies: Vec<BodyRecord>,
    /// The numbers below the highest collider's that none has.
    vacant: Vec<u32>,
    contacts: Vec<ContactRecord>,
    simplex_caches: Vec<SimplexRecord>,
    joints: Vec<([Floats; 2], [f32; 5], f32, bool)>,
}

#[derive(Serialize, Deserialize)]
struct BodyRecord {
    state: [Floats; 8],
    is_awake: bool,
    hold: Hold,
    /// `None` before its first step; 0 for `exact`, and otherwise the substeps.
    substeps: Option<u16>,
    /// In the order in which its shape gives them.
    colliders: Vec<ColliderRecord>,
}

#[derive(Serialize, Deserialize)]
struct ColliderRecord {
    number: u32,
    /// Its three records as last updated, and its pose in the body.
    rows: [Floats; 4],
    /// Its fat AABB, once it has one.
    bounds: Option<[[f32; 3]; 2]>,
    is_to_be_placed: bool,
}

#[derive(Serialize, Deserialize)]
struct ContactRecord {
    colliders: [u32; 2],
    part: u8,
    colour: u8,
    manifold: [Floats; 4],
}

#[derive(Serialize, Deserialize)]
struct SimplexRecord {
    colliders: [u32; 2],
    normal: [f32; 3],
    indices: [[u16; 2]; 3],
    count: u8,
}

/// Each box of a voxel shape with its chunk. Other shapes have none.
fn voxel_boxes(shape: &Shape) -> Vec<([i32; 3], VoxelBox, (ColliderShape, Pose))> {
    let (Shape::Voxels(voxels), mut all) = (shape, Vec::new()) else { return Vec::new() };
    for chunk in shape::chunks(voxels) {
        shape::for_each_voxel_box(voxels, chunk, |voxel_box| {
            let (part, pose) = voxel_box.primitive(voxels.size());
            all.push((chunk, voxel_box, (part.into(), pose)));
        });
    }
    all
}

fn are_numbers(rows: &[Floats]) -> Result<(), Error> {
    ensure(!rows.iter().flatten().any(|number| number.is_nan()))
}

impl SolverState {
    pub fn of(world: &World) -> Self {
        let (graph, mut moved) = (&world.graph, world.collider_update.moved.clone());
        moved.sort_unstable();
        let contact = |contact: usize| {
            let (edge, Manifold { plane, arms, offsets, forces }) =
                (graph.edges[contact], graph.manifolds[contact]);
            let manifold =
                [must_cast(plane), must_cast(arms), must_cast(offsets), must_cast(forces)];
            ContactRecord {
                colliders: edge.colliders,
                part: edge.part,
                colour: edge.colour,
                manifold,
            }
        };
        let mut contacts: Vec<_> = graph.live.ones().map(contact).collect();
        contacts.sort_unstable_by_key(|contact| (contact.colliders, contact.part));
        let reaction = |joint: u32| {
            let Reaction { last, drive_forces, mean, angle_offset, is_torn } =
                world.joints.states[joint as usize].reaction;
            ([must_cast(last), must_cast(mean)], drive_forces, angle_offset, is_torn)
        };
        Self {
            window: world.sleep_timer,
            sleep_history: world.sleep_history.clone(),
            last_dt: world.last_dt,
            steps: world.steps,
            longest_substep: world.longest_substep,
            backward_steps: world.backward_steps,
            memory: world.planner.cache(),
            bodies: world
                .bodies
                .slots
                .in_use()
                .map(|body| BodyRecord::of(world, body, &moved))
                .collect(),
            vacant: (0..)
                .zip(&world.colliders.owners)
                .filter(|(_, owner)| **owner == NONE)
                .map(|(number, _)| number)
                .collect(),
            contacts,
            simplex_caches: SimplexRecord::all(graph),
            joints: world.joints.slots.in_use().map(reaction).collect(),
        }
    }

    /// Fills a world that has its settings and joints, and no bodies yet.
    pub fn restore(self, world: &mut World, bodies: Vec<(u32, BuiltBody)>) -> Result<(), Error> {
        let used = self
            .bodies
            .iter()
            .flat_map(|body| body.colliders.iter().map(|collider| collider.number));
        let mut numbers: Vec<u32> = used.chain(self.vacant.iter().copied()).collect();
        numbers.sort_unstable();
        ensure(
            numbers.iter().copied().eq(1..=numbers.len() as u32)
                && bodies.len() == self.bodies.len(),
        )?;
        world.colliders.reserve(numbers.len() + 1, &self.vacant);
        world.broad.add(numbers.len() as u32);
        for ((body, built), record) in bodies.into_iter().zip(self.bodies) {
            record.restore(world, body, built)?;
        }
        world.complete_all_pairs();
        self.contacts.into_iter().try_for_each(|contact| contact.restore(world))?;
        self.simplex_caches.into_iter().try_for_each(|cache| cache.restore(&mut world.graph))?;
        world.rebuild_awake_sets();

        let joints: Vec<u32> = world.joints.slots.in_use().collect();
        ensure(joints.len() == self.joints.len())?;
        for (joint, ([last, mean], drive_forces, angle_offset, is_torn)) in
            joints.into_iter().zip(self.joints)
        {
            world.joints.states[joint as usize].reaction = Reaction {
                last: must_cast(last),
                drive_forces,
                mean: must_cast(mean),
                angle_offset,
                is_torn,
            };
        }
        (world.sleep_timer, world.last_dt, world.backward_steps) =
            (self.window, self.last_dt, self.backward_steps);
        world.steps = self.steps;
        (world.sleep_history, world.longest_substep) = (self.sleep_history, self.longest_substep);
        world.planner.set_cache(self.memory);
        Ok(())
    }
}

impl BodyRecord {
    fn of(world: &World, body: u32, moved: &[u32]) -> Self {
        let (info, colliders) = (&world.bodies.infos[body as usize], &world.colliders);
        let mut numbers: Vec<u32> = colliders.list(info.first_collider).collect();
        numbers.reverse();
        if let Shape::Voxels(_) = info.shape {
            let number = |(chunk, voxel_box, _)| {
                Some(
                    colliders
                        .voxel_boxes
                        .get(&(body, chunk))?
                        .iter()
                        .find(|kept| kept.0 == voxel_box)?
                        .1,
                )
            };
            numbers = voxel_boxes(&info.shape).into_iter().filter_map(number).collect();
        }
        let collider = |number: u32| {
            let (Collider { pose, swept, properties }, bounds) =
                (colliders.world[number as usize], world.broad.boxes[number as usize]);
            ColliderRecord {
                number,
                rows: [
                    must_cast(pose),
                    must_cast(swept),
                    must_cast(properties),
                    must_cast(colliders.local[number as usize]),
                ],
                bounds: (bounds != Aabb::EMPTY).then(|| [bounds.min.into(), bounds.max.into()]),
                is_to_be_placed: moved.binary_search(&number).is_ok(),
            }
        };
        let BodyState {
            pose,
            velocity,
            delta,
            activity,
            inv_mass: inverse,
            mass,
            external: load,
            extent,
        } = world.bodies.states[body as usize];
        Self {
            state: [
                must_cast(pose),
                must_cast(velocity),
                must_cast(delta),
                must_cast(activity),
                must_cast(inverse),
                must_cast(mass),
                must_cast(load),
                must_cast(extent),
            ],
            is_awake: world.bodies.is_awake(body),
            hold: world.bodies.holds[body as usize],
            substeps: world.bodies.solvers[body as usize].map(|solver| match solver {
                IslandSolver::Exact => 0,
                IslandSolver::Classic => 1,
                IslandSolver::Soft { substeps } => substeps,
            }),
            colliders: numbers.into_iter().map(collider).collect(),
        }
    }

    fn restore(
        self,
        world: &mut World,
        body: u32,
        BuiltBody { info, parts, .. }: BuiltBody,
    ) -> Result<(), Error> {
        are_numbers(&self.state)?;
        let [pose, velocity, delta, activity, inverse, mass, load, extent] = self.state;
        let state = BodyState {
            pose: must_cast(pose),
            velocity: must_cast(velocity),
            delta: must_cast(delta),
            activity: must_cast(activity),
            inv_mass: must_cast(inverse),
            mass: must_cast(mass),
            external: must_cast(load),
            extent: must_cast(extent),
        };
        let (voxel_boxes, kind) = (voxel_boxes(&info.shape), info.kind);
        ensure(
            parts.len() + voxel_boxes.len() == self.colliders.len()
                && !(self.is_awake && kind == shape::BodyKind::Static),
        )?;
        world.bodies.insert(body, info, state);
        world.bodies.awake.set(body as usize, self.is_awake);
        world.bodies.holds[body as usize] = self.hold;
        world.bodies.solvers[body as usize] =
            self.substeps.map(|substeps| match (substeps, world.settings.solver) {
                (_, crate::Solver::Classic(_)) => IslandSolver::Classic,
                (0, _) => IslandSolver::Exact,
                _ => IslandSolver::Soft { substeps },
            });

        let voxel_boxes = voxel_boxes
            .into_iter()
            .map(|(chunk, voxel_box, part)| (Some((chunk, voxel_box)), part));
        let parts = parts.into_iter().map(|part| (None, part)).chain(voxel_boxes);
        for ((voxel_box, (convex, part_pose)), record) in parts.zip(self.colliders) {
            let ColliderRecord {
                number,
                rows: rows @ [pose, swept, properties, local],
                bounds,
                is_to_be_placed,
            } = record;
            are_numbers(&rows)?;
            let (colliders, info) = (&mut world.colliders, &mut world.bodies.infos[body as usize]);
            colliders.insert(
                number,
                body,
                info,
                convex,
                &part_pose,
                voxel_box.map_or(0, |(_, voxel_box)| voxel_box.covered),
            );
            colliders.world[number as usize] = Collider {
                pose: must_cast(pose),
                swept: must_cast(swept),
                properties: must_cast(properties),
            };
            colliders.local[number as usize] = must_cast(local);
            if let Some((chunk, voxel_box)) = voxel_box {
                colliders.voxel_boxes.entry((body, chunk)).or_default().push((voxel_box, number));
            }
            if let Some([min, max]) = bounds {
                ensure(
                    (0..3)
                        .all(|axis| min[axis] <= max[axis] && (max[axis] - min[axis]).is_finite()),
                )?;
                world.broad.insert(number, kind, Aabb { min: min.into(), max: max.into() });
            }
            if is_to_be_placed {
                world.collider_update.mark_moved(number);
            }
        }
        Ok(())
    }
}

impl ContactRecord {
    fn restore(self, world: &mut World) -> Result<(), Error> {
        are_numbers(&self.manifold)?;
        let (graph, [plane, arms, offsets, forces]) = (&mut world.graph, self.manifold);
        let pair = find_pair(graph, self.colliders)?;
        let has_mesh = world.colliders.classes[self.colliders[0] as usize] == ShapeClass::Mesh;
        ensure(
            usize::from(self.part) < if has_mesh { MAX_MESH_MANIFOLDS } else { 1 }
                && graph.pairs.parts(pair).all(|(_, part)| part != self.part),
        )?;
        let manifold = Manifold {
            plane: must_cast(plane),
            arms: must_cast(arms),
            offsets: must_cast(offsets),
            forces: must_cast(forces),
        };
        // Threads rely on no two contacts of a body having one colour.
        let edge = graph.edge(pair, self.part, &world.bodies, &world.colliders.owners);
        ensure(
            usize::from(self.colour) == COLOURS
                || graph.free_colours(edge.bodies).checked_shr(self.colour.into()).unwrap_or(0) & 1
                    == 1,
        )?;
        graph.begin(pair, ContactEdge { colour: self.colour, ..edge }, &manifold);
        Ok(())
    }
}

impl SimplexRecord {
    fn all(graph: &ContactGraph) -> Vec<Self> {
        let used = graph
            .simplex_caches
            .iter()
            .zip(&graph.pairs.all)
            .filter(|(cache, _)| **cache != SimplexCache::default());
        let mut all: Vec<_> = used
            .map(|(&SimplexCache { normal, indices, count }, pair)| Self {
                colliders: pair.colliders,
                normal,
                indices,
                count,
            })
            .collect();
        all.sort_unstable_by_key(|cache| cache.colliders);
        all
    }

    fn restore(self, graph: &mut ContactGraph) -> Result<(), Error> {
        let Self { colliders, normal, indices, count } = self;
        let pair = find_pair(graph, colliders)?;
        graph.simplex_caches.resize(graph.pairs.all.len(), SimplexCache::default());
        graph.simplex_caches[pair as usize] = SimplexCache { normal, indices, count };
        Ok(())
    }
}

fn find_pair(graph: &ContactGraph, colliders: [u32; 2]) -> Result<u32, Error> {
    let is_it = |&pair: &u32| graph.pairs.all[pair as usize].colliders == colliders;
    graph.pairs.of(colliders[1]).find(is_it).ok_or_else(damaged)
}
