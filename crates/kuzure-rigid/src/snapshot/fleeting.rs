//! What only the release that wrote a snapshot reads: all else that the next step depends on.
//!
//! Trees, pairs and islands are left out, since they follow from the rest.

use kuzure_core::lanes::bytemuck::must_cast;
use kuzure_core::math::{Aabb, Pose};
use kuzure_core::shape::{self, Shape, VoxelBox};
use serde::{Deserialize, Serialize};

use super::{damaged, ensure};
use crate::body::{Built, State};
use crate::collide::Collider;
use crate::contact::{COLOURS, Manifold, NONE};
use crate::error::Error;
use crate::joint::Reaction;
use crate::solve::{IslandSolver, Memory};
use crate::world::World;
use kuzure_geometry::convex::ConvexShape;

type Row = [f32; 8];

#[derive(Serialize, Deserialize)]
pub(super) struct Progress {
    window: f32,
    last_dt: f32,
    backward_steps: u64,
    memory: Memory,
    bodies: Vec<BodyRecord>,
    /// The numbers below the highest collider's that none has.
    vacant: Vec<u32>,
    contacts: Vec<ContactRecord>,
    joints: Vec<([Row; 2], [f32; 5])>,
}

#[derive(Serialize, Deserialize)]
struct BodyRecord {
    state: [Row; 7],
    is_awake: bool,
    /// `None` before its first step; 0 for `exact`, and otherwise the substeps.
    substeps: Option<u16>,
    /// In the order in which its shape gives them.
    colliders: Vec<ColliderRecord>,
}

#[derive(Serialize, Deserialize)]
struct ColliderRecord {
    number: u32,
    /// Its three rows as last placed, and its place in the body.
    rows: [Row; 4],
    /// Its box in the broad phase, once it has one.
    bounds: Option<[[f32; 3]; 2]>,
    is_to_be_placed: bool,
}

#[derive(Serialize, Deserialize)]
struct ContactRecord {
    colliders: [u32; 2],
    colour: u8,
    manifold: [Row; 4],
}

/// Each slab of a voxel shape with its chunk. Other shapes have none.
fn slabs(shape: &Shape) -> Vec<([i32; 3], VoxelBox, (ConvexShape, Pose))> {
    let (Shape::Voxels(voxels), mut all) = (shape, Vec::new()) else { return Vec::new() };
    for chunk in shape::chunks(voxels) {
        shape::for_each_voxel_box(voxels, chunk, |slab| {
            let (part, pose) = slab.primitive(voxels.size());
            all.push((chunk, slab, (part.into(), pose)));
        });
    }
    all
}

fn are_numbers(rows: &[Row]) -> Result<(), Error> {
    ensure(!rows.iter().flatten().any(|number| number.is_nan()))
}

impl Progress {
    pub fn of(world: &World) -> Self {
        let (graph, mut moved) = (&world.graph, world.placer.moved.clone());
        moved.sort_unstable();
        let contact = |contact: usize| {
            let (edge, Manifold { plane, arms, spots, forces }) =
                (graph.edges[contact], graph.manifolds[contact]);
            let manifold = [must_cast(plane), must_cast(arms), must_cast(spots), must_cast(forces)];
            ContactRecord { colliders: edge.colliders, colour: edge.colour, manifold }
        };
        let mut contacts: Vec<_> = graph.live.ones().map(contact).collect();
        contacts.sort_unstable_by_key(|contact| contact.colliders);
        let reaction = |joint: u32| {
            let Reaction { last, extras, mean } = world.joints.links[joint as usize].reaction;
            ([must_cast(last), must_cast(mean)], extras)
        };
        Self {
            window: world.window,
            last_dt: world.last_dt,
            backward_steps: world.backward_steps,
            memory: world.planner.memory(),
            bodies: world
                .bodies
                .slots
                .taken()
                .map(|body| BodyRecord::of(world, body, &moved))
                .collect(),
            vacant: (0..)
                .zip(&world.colliders.owners)
                .filter(|(_, owner)| **owner == NONE)
                .map(|(number, _)| number)
                .collect(),
            contacts,
            joints: world.joints.slots.taken().map(reaction).collect(),
        }
    }

    /// Fills a world that has its settings and joints, and no bodies yet.
    pub fn restore(self, world: &mut World, bodies: Vec<(u32, Built)>) -> Result<(), Error> {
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
        world.follow_sleep();

        let joints: Vec<u32> = world.joints.slots.taken().collect();
        ensure(joints.len() == self.joints.len())?;
        for (joint, ([last, mean], extras)) in joints.into_iter().zip(self.joints) {
            world.joints.links[joint as usize].reaction =
                Reaction { last: must_cast(last), extras, mean: must_cast(mean) };
        }
        (world.window, world.last_dt, world.backward_steps) =
            (self.window, self.last_dt, self.backward_steps);
        world.planner.recall(self.memory);
        Ok(())
    }
}

impl BodyRecord {
    fn of(world: &World, body: u32, moved: &[u32]) -> Self {
        let (info, colliders) = (&world.bodies.infos[body as usize], &world.colliders);
        let mut numbers: Vec<u32> = colliders.chain(info.collider).collect();
        numbers.reverse();
        if let Shape::Voxels(_) = info.shape {
            let number = |(chunk, slab, _)| {
                Some(colliders.slabs.get(&(body, chunk))?.iter().find(|kept| kept.0 == slab)?.1)
            };
            numbers = slabs(&info.shape).into_iter().filter_map(number).collect();
        }
        let collider = |number: u32| {
            let (Collider { place, extent, trim }, bounds) =
                (colliders.placed[number as usize], world.broad.boxes[number as usize]);
            ColliderRecord {
                number,
                rows: [
                    must_cast(place),
                    must_cast(extent),
                    must_cast(trim),
                    must_cast(colliders.local[number as usize]),
                ],
                bounds: (bounds != Aabb::EMPTY).then(|| [bounds.min.into(), bounds.max.into()]),
                is_to_be_placed: moved.binary_search(&number).is_ok(),
            }
        };
        let State { place, velocity, drift, rest, inverse, direct, load } =
            world.bodies.states[body as usize];
        Self {
            state: [
                must_cast(place),
                must_cast(velocity),
                must_cast(drift),
                must_cast(rest),
                must_cast(inverse),
                must_cast(direct),
                must_cast(load),
            ],
            is_awake: world.bodies.is_awake(body),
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
        Built { info, parts, .. }: Built,
    ) -> Result<(), Error> {
        are_numbers(&self.state)?;
        let [place, velocity, drift, rest, inverse, direct, load] = self.state;
        let state = State {
            place: must_cast(place),
            velocity: must_cast(velocity),
            drift: must_cast(drift),
            rest: must_cast(rest),
            inverse: must_cast(inverse),
            direct: must_cast(direct),
            load: must_cast(load),
        };
        let (slabs, kind) = (slabs(&info.shape), info.kind);
        ensure(
            parts.len() + slabs.len() == self.colliders.len()
                && !(self.is_awake && kind == shape::BodyKind::Static),
        )?;
        world.bodies.put(body, info, state);
        world.bodies.awake.set(body as usize, self.is_awake);
        world.bodies.solvers[body as usize] =
            self.substeps.map(|substeps| match (substeps, world.settings.solver) {
                (_, crate::Solver::Classic(_)) => IslandSolver::Classic,
                (0, _) => IslandSolver::Exact,
                _ => IslandSolver::Soft { substeps },
            });

        let slabs = slabs.into_iter().map(|(chunk, slab, part)| (Some((chunk, slab)), part));
        let parts = parts.into_iter().map(|part| (None, part)).chain(slabs);
        for ((slab, (convex, pose)), record) in parts.zip(self.colliders) {
            let ColliderRecord {
                number,
                rows: rows @ [place, extent, trim, local],
                bounds,
                is_to_be_placed,
            } = record;
            are_numbers(&rows)?;
            let (colliders, info) = (&mut world.colliders, &mut world.bodies.infos[body as usize]);
            colliders.put(
                number,
                (body, info),
                (convex, &pose),
                slab.map_or(0, |(_, slab)| slab.covered),
            );
            colliders.placed[number as usize] = Collider {
                place: must_cast(place),
                extent: must_cast(extent),
                trim: must_cast(trim),
            };
            colliders.local[number as usize] = must_cast(local);
            if let Some((chunk, slab)) = slab {
                colliders.slabs.entry((body, chunk)).or_default().push((slab, number));
            }
            if let Some([min, max]) = bounds {
                ensure(
                    (0..3)
                        .all(|axis| min[axis] <= max[axis] && (max[axis] - min[axis]).is_finite()),
                )?;
                world.broad.seat(number, kind, Aabb { min: min.into(), max: max.into() });
            }
            if is_to_be_placed {
                world.placer.place_once(number);
            }
        }
        Ok(())
    }
}

impl ContactRecord {
    fn restore(self, world: &mut World) -> Result<(), Error> {
        are_numbers(&self.manifold)?;
        let (graph, [plane, arms, spots, forces]) = (&mut world.graph, self.manifold);
        let is_it = |&pair: &u32| {
            let pair = graph.pairs.all[pair as usize];
            pair.colliders == self.colliders && pair.contact == NONE
        };
        let pair = graph.pairs.of(self.colliders[1]).find(is_it).ok_or_else(damaged)?;
        let manifold = Manifold {
            plane: must_cast(plane),
            arms: must_cast(arms),
            spots: must_cast(spots),
            forces: must_cast(forces),
        };
        // Threads rely on no two contacts of a body having one colour.
        let edge = graph.edge(pair, &world.bodies, &world.colliders.owners);
        ensure(
            usize::from(self.colour) == COLOURS
                || graph.free_colours(edge.bodies).checked_shr(self.colour.into()).unwrap_or(0) & 1
                    == 1,
        )?;
        graph.begin(pair, crate::contact::Edge { colour: self.colour, ..edge }, &manifold);
        Ok(())
    }
}
