//! The coupling as plain data.

use std::sync::Arc;

use kuzure_core::math::{Pose, Vec3};
use kuzure_rigid::{BodyId, JointId, Shape, Surface, World};
use kuzure_statics::cracking::{FrameFactory, Load, Voxel};
use kuzure_statics::lattice::SavedLattice;
use kuzure_statics::live::{REACH, Update};
use kuzure_voxel::{Cell, GridPlacement};
use serde::{Deserialize, Serialize};

use super::fragment::Pin;
use super::{DebrisConfig, DebrisSystem, Fragment, StepEvents};
use crate::tuning::SHARD_SIZE_FACTORS;

/// What a [`DebrisSystem`] knows of the bodies of a world. Ids are stored as their bits.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SavedDebris {
    structure_body: Option<u64>,
    pose: ([f32; 3], [f32; 4]),
    loads: Vec<SavedLoad>,
    fragments: Vec<SavedFragment>,
    /// The body, the joint, whether it is the second end, and the cell.
    joints: Vec<(u64, u64, bool, Option<Cell>)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct SavedFragment {
    body: u64,
    piece: SavedLattice,
    origin: Cell,
    mass: f32,
    survived_load: f32,
    size_factor: usize,
    rest_time: f32,
    rest_pose: ([f32; 3], [f32; 4]),
    /// Its loads on the structure, if it is pinned.
    pinned: Option<Vec<SavedLoad>>,
    is_freed: bool,
}

/// A force and a torque on a cell.
type SavedLoad = (Cell, [[f64; 3]; 2]);

fn save_load((&cell, load): (&Cell, &Load)) -> SavedLoad {
    (cell, (*load).into())
}

/// Those of some saved loads that make sense.
fn loads<T: FromIterator<(Cell, Load)>>(saved: Vec<SavedLoad>) -> T {
    let is_valid = |(cell, load): &SavedLoad| {
        is_near(cell) && load.as_flattened().iter().all(|it| it.is_finite())
    };
    let load = |(cell, [force, torque]): SavedLoad| (cell, Load::from([force, torque]));
    saved.into_iter().filter(is_valid).map(load).collect()
}

fn is_near(cell: &Cell) -> bool {
    cell.iter().all(|at| (-REACH..=REACH).contains(at))
}

/// The rest of a [`DebrisSystem`]: its settings, and what it carries from step to step.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SavedStep {
    origin: Cell,
    min_shard_voxels: usize,
    max_bodies: usize,
    rest_time: Option<f32>,
    surfaces: Vec<(usize, [f32; 2])>,
    steady_forces: Vec<([Option<u64>; 2], f32)>,
    sand_travel: f64,
    debt: u64,
    quiet_time: f32,
    load_wait: f32,
    viewpoint: Option<[f32; 3]>,
    /// What the edits since the last step have spent, changed and lost.
    work: u64,
    peak: f64,
    changed: Vec<Cell>,
    lost: Vec<([f32; 3], u16, u32)>,
}

impl DebrisSystem {
    /// What it knows of the bodies of its world.
    pub fn save_bodies(&self) -> SavedDebris {
        let (body, pose) = (&self.structure_body, self.structure_body.pose);
        let fragment = |(id, it): (&BodyId, &Fragment)| SavedFragment {
            body: id.to_bits(),
            piece: it.piece.save(),
            origin: it.placement.origin,
            mass: it.mass,
            survived_load: it.survived_load,
            size_factor: it.size_factor,
            rest_time: it.rest_time,
            rest_pose: (it.rest_pose.position.into(), it.rest_pose.rotation.into()),
            pinned: if let Pin::Pinned(loads) = &it.pin {
                Some(loads.iter().map(|(cell, load)| save_load((cell, load))).collect())
            } else {
                None
            },
            is_freed: matches!(it.pin, Pin::Freed),
        };
        let joints = self.joints.iter().map(|(&(body, joint, side), &cell)| {
            (body.to_bits(), joint.to_bits(), side == 1, cell)
        });
        SavedDebris {
            structure_body: body.id.map(BodyId::to_bits),
            pose: (pose.position.into(), pose.rotation.into()),
            loads: body.loads.iter().map(save_load).collect(),
            fragments: self.fragments.iter().map(fragment).collect(),
            joints: joints.collect(),
        }
    }

    /// A copy that is good only for [`Self::save_bodies`], and cheap.
    pub fn clone_bodies(&self) -> Self {
        let (fragments, joints) = (self.fragments.clone(), self.joints.clone());
        Self {
            fragments,
            joints,
            structure_body: self.structure_body.clone(),
            ..Self::new(self.config.clone())
        }
    }

    /// Takes over those of the saved bodies that a world has, in a system that has none yet.
    pub fn adopt(&mut self, saved: SavedDebris, factory: &FrameFactory, world: &World) {
        let voxel_size = factory.setup().voxel_size as f32;
        let shape_of = |bits| match world.body(BodyId::from_bits(bits)).ok()?.shape() {
            Shape::Voxels(voxels) if voxels.size() == voxel_size => Some(voxels),
            _ => None,
        };
        let fragment = |it: SavedFragment| {
            let (shape, piece) =
                (shape_of(it.body)?, it.piece.load(factory.setup().joins, factory.materials())?);
            let placement = GridPlacement { origin: Some(it.origin).filter(is_near)?, voxel_size };
            let is_same =
                shape.cells().all(|(cell, _)| piece.get(placement.to_grid(cell)).is_some())
                    && piece.is_connected();
            let SavedFragment { mass, survived_load, size_factor, rest_time, .. } = it;
            let rest_pose =
                Pose { position: it.rest_pose.0.into(), rotation: it.rest_pose.1.into() };
            let pin = it.pinned.map_or(if it.is_freed { Pin::Freed } else { Pin::Free }, |saved| {
                Pin::Pinned(loads(saved))
            });
            let fragment = Fragment {
                piece: Arc::new(piece),
                placement,
                mass,
                survived_load,
                size_factor,
                rest_time,
                rest_pose,
                pin,
            };
            (is_same && SHARD_SIZE_FACTORS.contains(&size_factor))
                .then_some((BodyId::from_bits(it.body), fragment))
        };
        self.fragments = saved.fragments.into_iter().filter_map(fragment).collect();
        let id =
            saved.structure_body.filter(|&bits| shape_of(bits).is_some()).map(BodyId::from_bits);
        self.structure_body.id = id.filter(|id| !self.fragments.contains_key(id));
        self.structure_body.pose =
            Pose { position: saved.pose.0.into(), rotation: saved.pose.1.into() };
        self.structure_body.loads = loads(saved.loads);
        let end = |(body, joint, side, cell): (u64, u64, bool, Option<Cell>)| {
            let (body, joint, side) =
                (BodyId::from_bits(body), JointId::from_bits(joint), usize::from(side));
            (world.joint(joint).ok()?.bodies()[side] == Some(body))
                .then_some(((body, joint, side), cell.filter(is_near)))
        };
        self.events.added = self.fragments.keys().copied().collect();
        self.events.parents = vec![None; self.fragments.len()];
        self.joints = saved.joints.into_iter().filter_map(end).collect();
    }

    /// All that [`Self::save_bodies`] leaves out.
    pub fn save_step(&self) -> SavedStep {
        let DebrisConfig { origin, min_shard_voxels, max_bodies, rest_time, ref surfaces, .. } =
            self.config;
        let forces = self
            .impacts
            .steady_forces
            .iter()
            .map(|(pair, &force)| (pair.map(|id| id.map(BodyId::to_bits)), force));
        let mut steady_forces: Vec<_> = forces.collect();
        steady_forces.sort_unstable_by_key(|&(pair, _)| pair);
        let lost = |&(point, voxel): &(Vec3, Voxel)| {
            (point.into(), voxel.material.index() as u16, voxel.tag)
        };
        SavedStep {
            origin,
            min_shard_voxels,
            max_bodies,
            rest_time,
            surfaces: surfaces
                .iter()
                .map(|&(index, it)| (index, [it.friction, it.restitution]))
                .collect(),
            steady_forces,
            sand_travel: self.sand_travel,
            debt: self.debt,
            quiet_time: self.quiet_time,
            load_wait: self.load_wait,
            viewpoint: self.viewpoint.map(Into::into),
            work: self.events.update.work,
            peak: self.events.update.peak,
            changed: self.events.changed.clone(),
            lost: self.events.lost.iter().map(lost).collect(),
        }
    }

    /// The system that was saved, with no bodies yet. Its settings are not checked.
    pub fn from_saved(saved: SavedStep, factory: &FrameFactory) -> Option<Self> {
        let SavedStep { origin, min_shard_voxels, max_bodies, rest_time, .. } = saved;
        let surfaces = saved
            .surfaces
            .iter()
            .map(|&(index, [friction, restitution])| (index, Surface::new(friction, restitution)));
        let config = DebrisConfig {
            origin,
            min_shard_voxels,
            max_bodies,
            rest_time,
            reviews: true,
            surfaces: surfaces.collect(),
        };
        let lost = |(point, material, tag): ([f32; 3], u16, u32)| {
            Some((
                point.into(),
                Voxel {
                    material: factory.materials().iter().nth(material.into())?.0,
                    anchor: false,
                    tag,
                },
            ))
        };
        let events = StepEvents {
            update: Update { work: saved.work.min(1 << 60), peak: saved.peak, ..Update::default() },
            changed: saved.changed,
            lost: saved.lost.into_iter().map(lost).collect::<Option<_>>()?,
            ..StepEvents::default()
        };
        let mut system = Self {
            sand_travel: Some(saved.sand_travel).filter(|travel| (0.0..1.0).contains(travel))?,
            debt: saved.debt,
            quiet_time: saved.quiet_time,
            load_wait: saved.load_wait,
            viewpoint: saved.viewpoint.map(Into::into),
            events,
            ..Self::new(config)
        };
        let force = |(pair, force): ([Option<u64>; 2], f32)| {
            (pair.map(|id| id.map(BodyId::from_bits)), force.max(0.0))
        };
        system.impacts.steady_forces = saved.steady_forces.into_iter().map(force).collect();
        Some(system)
    }

    /// Replaces the bodies that its next step will report as added and removed with those in which
    /// it differs from what the host has been told of another system, and adds to its changed cells.
    pub fn report_differences(&mut self, from: &Self, changed: impl IntoIterator<Item = Cell>) {
        let is_shown = |id: &BodyId| !from.events.added.contains(id);
        let is_same = |id: &BodyId| match [&*self, from].map(|system| system.fragments.get(id)) {
            [Some(a), Some(b)] => {
                is_shown(id)
                    && a.placement == b.placement
                    && (Arc::ptr_eq(&a.piece, &b.piece) || a.piece == b.piece)
            }
            _ => false,
        };
        let shown = from.fragments.keys().filter(|id| is_shown(id)).chain(&from.events.removed);
        let removed = shown.filter(|id| !is_same(id)).copied().collect();
        let added: Vec<_> = self.fragments.keys().filter(|id| !is_same(id)).copied().collect();
        (self.events.parents, self.events.added, self.events.removed) =
            (vec![None; added.len()], added, removed);
        self.events.redrawn.extend(
            changed
                .into_iter()
                .chain(from.events.changed.iter().chain(&from.events.redrawn).copied()),
        );
    }
}
