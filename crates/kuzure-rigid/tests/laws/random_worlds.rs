//! Laws that hold in seeded random worlds: every shape and joint, sizes from 1 cm to 100 m, a step
//! that varies a hundredfold, and edits in mid-run.

use fastrand::Rng;
use kuzure_core::math::Vec3;
use kuzure_rigid::{
    Body, BodyId, BodyKind, Event, HeightField, Joint, Mesh, Part, Shape, Solver, Voxels, World,
};

use crate::scenes::{DT, G, assert_all_at_most, block, earth};

const SEEDS: u64 = 60;
const SIZES: [f32; 5] = [0.01, 0.1, 1.0, 10.0, 100.0];

/// Twelve bodies that fall on a floor at y = 0. Springs and motors, which store or add energy, are
/// left out, except for brakes.
struct RandomWorld {
    world: World,
    ids: Vec<BodyId>,
    rng: Rng,
    /// The width of a typical body, in metres.
    size: f32,
    name: String,
}

impl RandomWorld {
    fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let size = SIZES[seed as usize % SIZES.len()];
        let (floor, has_joints) = (rng.usize(..4), rng.bool());
        let solver = if rng.u8(..3) == 0 { Solver::Soft } else { Solver::default() };
        let settings = earth().sleep(true).solver(solver);
        let mut world =
            World::new(if floor == 0 { settings } else { settings.ground(None) }).unwrap();
        if let Some(floor) = floor_body(floor, 60.0 * size) {
            world.add(floor.kind(BodyKind::Static)).unwrap();
        }
        let floor = ["ground", "box", "mesh", "height field"][floor];
        let name = format!("seed {seed} ({size} m, {floor}, joints: {has_joints}, {solver:?})");
        let mut this = Self { world, ids: Vec::new(), rng, size, name };
        for cell in block([0; 3], [1, 2, 1]) {
            let place = Vec3::from(cell.map(|it| 2.0 * it as f32)) + Vec3::new(-1.0, 1.5, -1.0);
            this.add_body(place * size);
        }
        for index in (1..this.ids.len()).filter(|index| has_joints && index % 4 != 0) {
            this.add_joint(this.ids[index - 1], this.ids[index]);
        }
        this
    }

    fn between(&mut self, least: f32, most: f32) -> f32 {
        least + (most - least) * self.rng.f32()
    }

    fn vector(&mut self, most: f32) -> Vec3 {
        Vec3::from([0; 3].map(|_| self.between(-most, most)))
    }

    fn shape(&mut self) -> Shape {
        let half @ [x, y, z] = [0; 3].map(|_| self.size * self.between(0.25, 0.5));
        match self.rng.u8(..7) {
            0 => Shape::sphere(x),
            1 => Shape::capsule(y, 0.8 * x),
            2 => Shape::cylinder(y, x),
            3 => Shape::hull((0..12).map(|_| self.vector(1.0).normalized() * (1.4 * x))),
            4 => Shape::compound([
                Part::new(Shape::cuboid([x, 0.5 * y, z])),
                Part::new(Shape::sphere(0.6 * x)).at([0.0, y, 0.0]),
            ]),
            5 => {
                let mut voxels = Voxels::new(x);
                block([-1; 3], [0; 3]).skip(1).for_each(|cell| voxels.set(cell, 1.0));
                Shape::Voxels(voxels)
            }
            _ => Shape::cuboid(half),
        }
    }

    /// The speed of a fall through a body's width, roughly.
    fn speed(&self) -> f32 {
        (G * self.size).sqrt()
    }

    fn add_body(&mut self, place: Vec3) {
        // Damping stops the round ones from rolling for ever.
        let rate = self.speed() / self.size;
        let body = Body::new(self.shape())
            .at(place)
            .rotated([0; 4].map(|_| self.between(-1.0, 1.0)))
            .velocity(self.vector(0.5 * self.speed()))
            .angular_velocity(self.vector(0.5 * rate))
            .density(self.between(500.0, 2000.0))
            .friction(self.between(0.2, 1.0))
            .restitution(self.between(-0.5, 0.5).max(0.0))
            .angular_damping(rate.max(1.0));
        self.ids.push(self.world.add(body).unwrap());
    }

    fn centre(&self, id: BodyId) -> Vec3 {
        self.world.body(id).unwrap().center_of_mass().into()
    }

    fn add_joint(&mut self, a: BodyId, b: BodyId) {
        let (from, to, axis) = (self.centre(a), self.centre(b), self.vector(1.0));
        let (middle, length) = ((from + to) * 0.5, (to - from).length());
        let joint = match self.rng.u8(..9) {
            0 => Joint::fixed(a, b, middle),
            1 => Joint::hinge(a, b, middle, axis),
            2 => Joint::hinge(a, b, middle, axis).limits(-0.5, 1.0),
            3 => Joint::hinge(a, b, middle, axis).motor(0.0, 100.0 * self.size.powi(4)),
            4 => Joint::ball(a, b, middle),
            5 => Joint::ball(a, b, middle).axis(axis).cone(0.8).limits(-0.5, 0.5),
            6 => Joint::slider(a, b, middle, axis).limits(-0.3 * self.size, 0.3 * self.size),
            7 => Joint::distance(a, b, from, to),
            _ => Joint::rope(a, b, from, to, 1.2 * length),
        };
        self.world.add_joint(joint).unwrap();
    }

    /// Makes one edit that leaves no overlap and no joint apart.
    fn edit(&mut self) {
        let index = self.rng.usize(..self.ids.len());
        let (id, other) = (self.ids[index], self.ids[(index + 1) % self.ids.len()]);
        let top = self.ids.iter().map(|&id| self.centre(id).y).fold(0.0, f32::max);
        let above = Vec3::new(0.0, top + 2.5 * self.size, 0.0);
        let is_jointed = self.world.joints().any(|joint| joint.bodies().contains(&Some(id)));
        let (velocity, friction) = (self.vector(self.speed()), self.between(0.2, 1.0));
        let joint = self.world.joints().next().map(|joint| joint.id());
        match (self.rng.u8(..7), joint) {
            (0, _) => self.add_body(above),
            (1, _) => self.world.remove(self.ids.swap_remove(index)).unwrap(),
            (2, _) if !is_jointed => {
                self.world.body_mut(id).unwrap().set_pose(above, [0.0, 0.0, 0.0, 1.0]).unwrap();
            }
            (3, _) => {
                self.world.body_mut(id).unwrap().redefine(|it| it.friction(friction)).unwrap()
            }
            (4, Some(joint)) => self.world.remove_joint(joint).unwrap(),
            (5, Some(_)) => {
                let rod = Joint::distance(id, other, self.centre(id), self.centre(other));
                self.world.add_joint(rod.collide(true)).unwrap();
            }
            _ => self.world.body_mut(id).unwrap().set_velocity(velocity).unwrap(),
        }
    }

    /// Takes a step of 1/3000 to 1/30 s, and returns its length.
    fn step(&mut self) -> f32 {
        let dt = 2.0 * DT * 0.01_f32.powf(self.rng.f32());
        self.world.step(dt).unwrap();
        let has_diverged =
            self.world.events().iter().any(|it| matches!(it, Event::SetAside { .. }));
        assert!(!has_diverged && self.energy().is_finite(), "{} is not finite", self.name);
        dt
    }

    fn energy(&self) -> f64 {
        self.ids.iter().map(|&id| f64::from(self.world.body(id).unwrap().energy())).sum()
    }

    /// Runs through the fall and six edits, and calls `check` after each step, with whether an edit
    /// came before it.
    fn run(&mut self, mut check: impl FnMut(&Self, bool)) {
        for round in 0..7 {
            if round > 0 {
                self.edit();
            }
            check(self, true);
            let mut left = (2.0 * self.size / self.speed()).max(0.2);
            while left > 0.0 {
                left -= self.step();
                check(self, false);
            }
        }
    }
}

/// A floor with its top at y = 0 that reaches `half` metres each way. Kind 0 is the ground.
fn floor_body(kind: usize, half: f32) -> Option<Body> {
    let corners = [[-half, 0.0, -half], [-half, 0.0, half], [half, 0.0, half], [half, 0.0, -half]];
    match kind {
        0 => None,
        1 => Some(Body::cuboid([half, 0.02 * half, half]).at([0.0, -0.02 * half, 0.0])),
        2 => Some(Body::new(Shape::Mesh(Mesh::new(corners, [[0, 1, 2], [0, 2, 3]])))),
        _ => Some(Body::new(Shape::HeightField(HeightField::new([0.0; 81], 9, [0.25 * half; 2])))),
    }
}

fn worlds() -> impl Iterator<Item = RandomWorld> {
    (0..SEEDS).map(RandomWorld::new)
}

#[test]
fn no_world_gains_energy_between_edits() {
    let cases = worlds().map(|mut world| {
        let (start, mut least, mut rise) = (world.energy(), 0.0, 0.0_f64);
        world.run(|world, is_edited| {
            least = if is_edited { world.energy() } else { world.energy().min(least) };
            rise = rise.max(world.energy() - least);
        });
        (world.name, (rise / start) as f32)
    });
    assert_all_at_most(0.01, cases);
}

#[test]
fn no_body_passes_through_the_floor() {
    let cases = worlds().map(|mut world| {
        let mut depth = f32::MIN;
        world.run(|world, _| {
            depth = world.ids.iter().map(|&id| -world.centre(id).y).fold(depth, f32::max);
        });
        (world.name, depth / world.size)
    });
    assert_all_at_most(0.0, cases);
}

#[test]
fn every_heap_falls_asleep() {
    let cases = worlds().map(|mut world| {
        world.run(|_, _| ());
        let (mut time, allowed) = (0.0, 20.0 * world.size.sqrt().max(1.0));
        let is_awake =
            |it: &RandomWorld| it.ids.iter().any(|&id| !it.world.body(id).unwrap().is_asleep());
        while is_awake(&world) && time <= allowed {
            time += world.step();
        }
        (world.name, time / allowed)
    });
    assert_all_at_most(1.0, cases);
}
