//! Explosions: a crater, chips that fly out of it, and a push on everything near.

use kuzure_core::math::Vec3;
use kuzure_core::random::{self, Rng};
use kuzure_rigid::{BodyKind, Error, Filter, Shape, World, destruction};
use kuzure_statics::cracking::Voxel;
use kuzure_statics::frame::GRAVITY;
use kuzure_statics::lattice::Lattice;
use kuzure_statics::live::LiveStructure;
use kuzure_voxel::{Cell, face_neighbours};

use super::crumble::crumble;
use super::fragment::MovingGrid;
use super::{DebrisSystem, Scene};
use crate::tuning;

/// A ball in which everything but anchors is broken.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Explosion {
    centre: Vec3,
    radius: f32,
    speed: f32,
}

impl Explosion {
    /// An explosion with a crater of this radius, in metres.
    pub fn new(center: impl Into<[f32; 3]>, radius: f32) -> Self {
        let speed = (tuning::BLAST_FLIGHT * GRAVITY as f32 * radius).sqrt();
        Self { centre: center.into().into(), radius, speed }
    }

    /// The speed in m/s that it gives to small bodies at the edge of the crater. The default
    /// throws them up to five times the radius.
    pub fn speed(self, speed: f32) -> Self {
        Self { speed, ..self }
    }

    fn outward(&self, point: Vec3) -> Vec3 {
        (point - self.centre) * (1.0 / (point - self.centre).length().max(0.5 * self.radius))
    }
}

impl DebrisSystem {
    /// Makes a crater in the structure and in fragments, and pushes the bodies near it.
    pub fn explode(
        &mut self,
        structure: &mut LiveStructure,
        world: &mut World,
        explosion: Explosion,
    ) -> Result<(), Error> {
        destruction::check_blast(explosion.radius, explosion.speed)?;
        let scene = &mut Scene { structure, world };
        self.catch_up(scene)?;
        for (grid, voxels) in self.voxels_in_ball(explosion.centre, explosion.radius, scene)? {
            self.blow_out(grid, &voxels, explosion, scene)?;
        }
        self.solve_structure(scene, 0)?;
        self.push_bodies(scene.world, explosion)
    }

    /// Makes a crater of some voxels of the structure, with no solve and no push.
    pub fn make_crater(
        &mut self,
        structure: &mut LiveStructure,
        world: &mut World,
        voxels: &[(Cell, Voxel)],
        explosion: Explosion,
    ) -> Result<(), Error> {
        self.blow_out(
            self.structure_grid(structure),
            voxels,
            explosion,
            &mut Scene { structure, world },
        )
    }

    /// Crumbles the voxels of a crater. The chips that lie most in the open are thrown toward the
    /// open, and the rest become dust, which leaves them room.
    fn blow_out(
        &mut self,
        grid: MovingGrid,
        voxels: &[(Cell, Voxel)],
        explosion: Explosion,
        scene: &mut Scene,
    ) -> Result<(), Error> {
        let count = (voxels.len() / (tuning::CHIP_VOXELS * self.config.min_shard_voxels))
            .min(self.max_chips());
        let chips = crumble(voxels, count, scene.structure.factory().setup().joins);
        let mut rng = Rng::new(random::hash(
            0,
            explosion.centre.to_array().map(|at| u64::from(at.to_bits())),
        ));
        let mut random = || Vec3::from([(); 3].map(|()| rng.between(-1.0, 1.0)));
        // A chip's open faces, and the sum of their normals, of which those away from the blast count most.
        let mut opening = |chip: &Lattice| {
            let bias = random() * 0.1;
            let faces =
                chip.voxels().flat_map(|(cell, _)| face_neighbours(cell).map(|next| (cell, next)));
            let is_open = |&(_, next): &(Cell, Cell)| self.is_open(grid, next, scene.structure);
            faces.filter(is_open).fold((0, Vec3::ZERO), |(faces, sum), (cell, next)| {
                let normal = grid.centre(next) - grid.centre(cell);
                let is_away = normal.dot(explosion.outward(grid.centre(cell)) + bias) > 0.0;
                (faces + 1, sum + normal * if is_away { 10.0 } else { 1.0 })
            })
        };
        let mut chips: Vec<_> = chips.into_iter().map(|chip| (opening(&chip), chip)).collect();
        chips.sort_by(|(a, a_chip), (b, b_chip)| (b.0 * a_chip.len()).cmp(&(a.0 * b_chip.len())));
        let dust = chips.split_off((tuning::FLYING_FRACTION * chips.len() as f32).ceil() as usize);
        let dust = dust.iter().flat_map(|(_, chip)| chip.voxels());
        self.events.lost.extend(dust.map(|(cell, voxel)| (grid.centre(cell), voxel)));

        let escape = chips.iter().fold(Vec3::ZERO, |sum, ((_, opening), _)| sum + *opening);
        let throw = |((faces, opening), chip): ((usize, Vec3), Lattice)| {
            let way = if faces > 0 { opening } else { escape };
            let way = way * (1.0 / way.length().max(grid.placement.voxel_size));
            let linear = (way * 0.7 + Vec3::unit(1) * 0.3 + random() * 0.2) * explosion.speed;
            (
                chip,
                [
                    grid.velocity + linear,
                    random()
                        * (0.5 * explosion.speed / explosion.radius.max(grid.placement.voxel_size)),
                ],
            )
        };
        self.knock_out(grid, voxels, chips.into_iter().map(throw).collect(), scene)
    }

    /// Whether a cell of a grid is empty, and so lets a chip pass.
    pub(super) fn is_open(&self, grid: MovingGrid, cell: Cell, structure: &LiveStructure) -> bool {
        if grid.fragment.is_some() {
            self.voxel(grid, cell, structure).is_none()
        } else {
            structure.is_air(cell)
        }
    }

    /// The most chips of one blow or crater.
    pub(super) fn max_chips(&self) -> usize {
        (self.config.max_bodies / tuning::BODIES_PER_CHIP).max(1)
    }

    /// Pushes the dynamic bodies near an explosion outward, and the heavy ones less.
    pub fn push_bodies(&mut self, world: &mut World, explosion: Explosion) -> Result<(), Error> {
        let Explosion { centre, radius, speed } = explosion;
        let heaviest = tuning::BLAST_THROW_DENSITY * radius * radius * radius;
        let range = Shape::sphere(tuning::BLAST_THROW_RANGE * radius);
        for id in world
            .overlaps(&range, (centre, [0.0, 0.0, 0.0, 1.0]), Filter::default())?
            .into_iter()
            .flatten()
        {
            if self
                .fragments
                .get(&id)
                .is_some_and(|it| it.mass * tuning::FREEING_SPEED < heaviest * speed)
            {
                self.free(id, world)?;
            }
            let body = world.body(id)?;
            let position = Vec3::from(body.center_of_mass());
            let falloff = (tuning::BLAST_THROW_RANGE - (position - centre).length() / radius)
                / (tuning::BLAST_THROW_RANGE - 1.0);
            // The crater's own chips have been thrown already, and a push would jam them in its rim.
            let is_chip = self.fragments.contains_key(&id)
                && (position - centre).length() < radius
                && Vec3::from(body.velocity()).length() > 0.25 * speed;
            if body.kind() == BodyKind::Dynamic && falloff > 0.0 && !is_chip {
                let mass = body.mass().min(heaviest);
                world.body_mut(id)?.apply_impulse(
                    explosion.outward(position) * (mass * speed * falloff.min(1.0)),
                )?;
            }
        }
        Ok(())
    }
}
