//! Blows: a fast body knocks out the voxels in its way, before the world's step would stop it.
//!
//! It goes through them a layer at a time. Each layer costs the energy that breaks it, and shares
//! the body's momentum. The first layer that it cannot pay for is left to the rigid solver.

use std::collections::BTreeMap;

use kuzure_core::math::Vec3;
use kuzure_core::random::{self, Rng};
use kuzure_rigid::destruction::{self, Obstacle};
use kuzure_rigid::{BodyId, BodyKind, Error};
use kuzure_statics::cracking::{FrameFactory, Voxel};
use kuzure_statics::live::LiveStructure;
use kuzure_voxel::{Cell, shifted};

use super::crumble::crumble;
use super::fragment::MovingGrid;
use super::{DebrisSystem, Fragment, Scene};
use crate::tuning;

/// A body that may break something in this step.
#[derive(Clone, Copy)]
struct Striker {
    id: BodyId,
    mass: f32,
    velocity: Vec3,
    /// For a fragment, the shear strength in pascals beyond which it breaks nothing.
    hardness: Option<f64>,
}

/// What a blow has done to one body.
struct Wound {
    grid: MovingGrid,
    voxels: BTreeMap<Cell, Voxel>,
    /// What the breaking has passed on to the rest of it, in newton seconds.
    impulse: Vec3,
}

/// The next cell along the axis that is nearest to a direction in world space.
fn next_cell(grid: MovingGrid, cell: Cell, direction: Vec3) -> Cell {
    let (axis, sign) = grid.nearest_axis(direction);
    shifted(cell, axis, sign)
}

/// The energy in joules that punches a voxel out of a thin wall, or else crushes it.
pub(super) fn breaking_energy(factory: &FrameFactory, voxel: Voxel, is_thin: bool) -> f32 {
    let material = &factory.materials()[voxel.material];
    let crushing = (material.shear_strength * material.compressive_strength).sqrt();
    let stress =
        factory.setup().strength * if is_thin { material.shear_strength } else { crushing };
    (tuning::BREAKING_STRAIN * stress * factory.mass(voxel) / material.density) as f32
}

impl DebrisSystem {
    /// The host's bodies always strike. Fragments do until that has cost `allowance`.
    pub(super) fn resolve_blows(
        &mut self,
        scene: &mut Scene,
        dt: f32,
        allowance: u64,
    ) -> Result<(), Error> {
        let is_fast = |velocity: [f32; 3]| Vec3::from(velocity).length() >= tuning::MIN_BLOW_SPEED;
        let fast = scene.world.bodies().filter(|it| {
            it.kind() == BodyKind::Dynamic && is_fast(it.velocity()) && !it.is_sensor()
        });
        let mut fast: Vec<_> =
            fast.map(|it| (self.fragments.contains_key(&it.id()), it.mass(), it.id())).collect();
        fast.retain(|_| scene.structure.falls());
        fast.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
        let end = self.events.update.work.saturating_add(allowance);
        for (is_fragment, mass, id) in fast {
            let Ok(body) = scene.world.body(id) else { continue };
            let piece = self.fragments.get(&id).map(|fragment| &fragment.piece);
            // A large piece answers as a whole, by shattering.
            if is_fragment
                && (self.events.update.work >= end
                    || piece.is_some_and(|it| it.len() > tuning::MAX_STRIKER_VOXELS))
            {
                continue;
            }
            let materials = scene.structure.factory().materials();
            let hardness = piece.map(|it| {
                it.voxels().fold(0.0, |most, (_, voxel)| {
                    materials[voxel.material].shear_strength.max(most)
                })
            });

            self.strike(
                Striker { id, mass, velocity: body.velocity().into(), hardness },
                scene,
                dt,
            )?;
        }
        Ok(())
    }

    /// The energy in joules that knocks a voxel out along a direction, unless the striker cannot.
    /// One with more voxels behind it has to be crushed, which costs more.
    fn toughness(
        &self,
        striker: Striker,
        grid: MovingGrid,
        cell: Cell,
        structure: &LiveStructure,
    ) -> Option<f32> {
        let (voxel, factory) =
            (self.voxel(grid, cell, structure).filter(|it| !it.anchor)?, structure.factory());
        let behind = std::iter::successors(Some(cell), |&cell| {
            Some(next_cell(grid, cell, striker.velocity))
        });
        let is_thin = behind
            .skip(1)
            .take(if striker.hardness.is_some() { 1 } else { tuning::MAX_PLUG_VOXELS })
            .any(|cell| self.is_open(grid, cell, structure));
        let strength = factory.materials()[voxel.material].shear_strength;
        let can_break = striker.hardness.is_none_or(|hardness| is_thin && strength < hardness);
        can_break.then(|| breaking_energy(factory, voxel, is_thin))
    }

    fn strike(&mut self, mut striker: Striker, scene: &mut Scene, dt: f32) -> Result<(), Error> {
        let is_target = |id| {
            Some(id) == self.structure_body.id
                || striker.hardness.is_none() && self.fragments.contains_key(&id)
        };
        let energy = 0.5 * striker.mass * striker.velocity.dot(striker.velocity);
        let is_weak = |id, cell| {
            let toughness = |grid: MovingGrid| {
                self.toughness(striker, grid, grid.placement.to_grid(cell), scene.structure)
            };
            self.grid_of(id, scene).and_then(toughness).is_some_and(|toughness| toughness < energy)
        };
        let (mut tests, mut wounds) = (0, BTreeMap::new());
        let obstacles =
            destruction::obstacles(scene.world, (striker.id, dt), is_target, is_weak, &mut tests)?;
        self.events.update.work += tuning::OBSTACLE_WORK * tests;
        let layer_time =
            0.9 * self.placement(scene.structure).voxel_size / striker.velocity.length();
        let mut rest = &obstacles[..];
        while let Some(first) = rest.first() {
            let (layer, later) =
                rest.split_at(rest.partition_point(|it| it.time <= first.time + layer_time));
            if self.break_layer(&mut striker, layer, &mut wounds, scene).is_none() {
                break;
            }
            rest = later;
        }
        if wounds.is_empty() {
            return Ok(());
        }
        scene.world.body_mut(striker.id)?.set_velocity(striker.velocity)?;
        wounds
            .into_values()
            .try_for_each(|wound| self.open_wound(wound, striker.velocity, scene))?;
        self.solve_structure(scene, 0)
    }

    /// Takes the striker through obstacles that it meets together, or returns `None` if they hold.
    fn break_layer(
        &self,
        striker: &mut Striker,
        layer: &[Obstacle],
        wounds: &mut BTreeMap<BodyId, Wound>,
        scene: &Scene,
    ) -> Option<()> {
        let (mut broken, mut energy, mut mass, mut squarest) = (BTreeMap::new(), 0.0, 0.0, 0.0_f32);
        let mut target = None;
        for &Obstacle { body, cell, normal, .. } in layer {
            let grid = body.and_then(|id| self.grid_of(id, scene));
            let body_velocity = body
                .and_then(|id| scene.world.body(id).ok())
                .map_or(Vec3::ZERO, |it| it.velocity().into());
            let closing = striker.velocity - body_velocity;
            let squareness = -closing.dot(normal) / closing.length().max(tuning::MIN_BLOW_SPEED);
            if squareness < tuning::MIN_BLOW_SQUARENESS {
                continue;
            }
            let (id, grid) = (body?, grid?);
            // A light chip is swept along, and shields nothing behind it.
            let is_chip = |it: &Fragment| {
                it.piece.len() <= tuning::MAX_EXPENDABLE_VOXELS && it.mass < 0.1 * striker.mass
            };
            if self.fragments.get(&id).is_some_and(is_chip) {
                continue;
            }
            let cell = grid.placement.to_grid(cell?);
            let is_gone = |cell| {
                broken.contains_key(&(id, cell))
                    || wounds.get(&id).is_some_and(|it| it.voxels.contains_key(&cell))
            };
            // With no open face toward the body, it is part of a floor or a wall that the body slides along.
            let heading = (grid.to_local(closing) * (1.0 / closing.length())).to_array();
            let faces_striker = |axis: usize| {
                let before = shifted(cell, axis, -heading[axis].signum() as i32);
                heading[axis].abs() >= tuning::MIN_BLOW_SQUARENESS
                    && (self.is_open(grid, before, scene.structure) || is_gone(before))
            };
            if is_gone(cell) || !(0..3).any(faces_striker) {
                continue;
            }
            let voxel = self.voxel(grid, cell, scene.structure)?;
            energy += self.toughness(*striker, grid, cell, scene.structure)?;
            mass += scene.structure.factory().mass(voxel) as f32;
            squarest = squarest.max(squareness);
            target.get_or_insert((id, closing));
            broken.insert((id, cell), (grid, voxel));
        }
        let Some((target, closing)) = target else { return Some(()) };
        // A fragment that is light enough to be pushed aside takes that much less of the blow.
        let give = self
            .fragments
            .get(&target)
            .map_or(0.0, |it| 1.0 / (it.mass - mass).max(1e-6 * it.mass));
        let reduced_mass = 1.0 / (1.0 / striker.mass + give);
        let squareness = if wounds.is_empty() { squarest } else { 1.0 };
        let fraction = energy / (0.5 * reduced_mass * closing.dot(closing) * squareness);
        (fraction < 1.0).then_some(())?;
        let impulse = closing * (reduced_mass * (1.0 - (1.0 - fraction).sqrt()));
        let left = closing - impulse * (1.0 / striker.mass);
        striker.velocity += left * (striker.mass / (striker.mass + mass)) - closing;
        for ((id, cell), (grid, voxel)) in broken {
            let wound = wounds.entry(id).or_insert(Wound {
                grid,
                voxels: BTreeMap::new(),
                impulse: Vec3::ZERO,
            });
            wound.voxels.insert(cell, voxel);
        }
        wounds.entry(target).and_modify(|wound| wound.impulse += impulse);
        Some(())
    }

    /// Knocks a wound's voxels out. Those with a way out fly ahead of the striker, and the rest
    /// are crushed.
    fn open_wound(
        &mut self,
        Wound { mut grid, voxels, impulse }: Wound,
        velocity: Vec3,
        scene: &mut Scene,
    ) -> Result<(), Error> {
        let direction = velocity - grid.velocity;
        let has_exit = |&(cell, _): &(Cell, Voxel)| {
            let mut ahead =
                std::iter::successors(Some(cell), |&cell| Some(next_cell(grid, cell, direction)));
            ahead
                .find(|cell| !voxels.contains_key(cell))
                .is_some_and(|cell| self.is_open(grid, cell, scene.structure))
        };
        let all: Vec<_> = voxels.iter().map(|(&cell, &voxel)| (cell, voxel)).collect();
        let (flying, crushed): (Vec<_>, Vec<_>) = all.iter().copied().partition(has_exit);
        self.events
            .lost
            .extend(crushed.into_iter().map(|(cell, voxel)| (grid.centre(cell), voxel)));

        let count = (flying.len() / (2 * self.config.min_shard_voxels)).min(self.max_chips());
        let mut rng =
            Rng::new(random::hash(0, velocity.to_array().map(|it| u64::from(it.to_bits()))));
        let throw = |chip| {
            let scatter = Vec3::from([(); 3].map(|()| rng.between(-1.0, 1.0)))
                * (tuning::CHIP_SCATTER * direction.length());
            (chip, [velocity + direction * tuning::CHIP_SCATTER + scatter, Vec3::ZERO])
        };
        let chips = crumble(&flying, count, scene.structure.factory().setup().joins)
            .into_iter()
            .map(throw)
            .collect();
        if let Some(fragment) = grid.fragment.map(|id| &self.fragments[&id]) {
            grid.velocity += impulse * (1.0 / fragment.mass);
        }
        self.knock_out(grid, &all, chips, scene)
    }
}
