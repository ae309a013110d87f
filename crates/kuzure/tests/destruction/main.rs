//! `Structure`, `Debris` and `World` together, as a game uses them.

mod blows;
mod joints;
mod pieces;
mod saving;

use kuzure::{
    Block, Body, BodyId, BodyKind, Checkpoint, Debris, DebrisSettings, DebrisUpdate, Explosion,
    Joint, Material, Settings, Structure, StructureSettings, World,
};

const DT: f32 = 1.0 / 60.0;

struct Game {
    structure: Structure,
    world: World,
    debris: Debris,
    lost: usize,
}

impl Game {
    fn new(voxel_size: f64) -> Self {
        let structure =
            Structure::new(StructureSettings::default().voxel_size(voxel_size)).unwrap();
        Self::of((structure, World::default(), Debris::default()))
    }

    fn of((structure, world, debris): (Structure, World, Debris)) -> Self {
        Self { structure, world, debris, lost: 0 }
    }

    /// 3 m wide and 2.5 m high, across x from 0.
    fn wall(material: Material, thickness: i32) -> Self {
        let mut game = Self::new(0.1);
        game.fill([0, 0, -15], [thickness - 1, 24, 14], material);
        game.run(1);
        game
    }

    fn fill(&mut self, from: [i32; 3], to: [i32; 3], block: impl Into<Block> + Copy) {
        for cell in cells(from, to) {
            self.structure.place(cell, block.into()).unwrap();
        }
    }

    fn clear(&mut self, from: [i32; 3], to: [i32; 3]) {
        cells(from, to).for_each(|cell| _ = self.structure.remove(cell).unwrap());
    }

    fn add(&mut self, body: Body) -> BodyId {
        self.world.add(body).unwrap()
    }

    fn step(&mut self) -> DebrisUpdate {
        let update = self.debris.step(&mut self.structure, &mut self.world, DT).unwrap();
        self.lost += update.lost.len();
        update
    }

    fn run(&mut self, steps: usize) {
        (0..steps).for_each(|_| _ = self.step());
    }

    fn position(&self, body: BodyId) -> [f32; 3] {
        self.world.body(body).unwrap().center_of_mass()
    }

    fn speed(&self, body: BodyId) -> f32 {
        self.world.body(body).unwrap().velocity()[0]
    }

    fn piece_sizes(&self) -> Vec<usize> {
        self.debris.bodies().map(|body| self.debris.blocks(body).count()).collect()
    }

    fn blocks(&self) -> usize {
        self.structure.len() + self.piece_sizes().iter().sum::<usize>() + self.lost
    }

    fn checkpoint(&self) -> Checkpoint {
        Checkpoint::new(&self.structure, &self.world, &self.debris)
    }

    fn explode(&mut self, centre: [f32; 3], radius: f32) {
        self.debris
            .explode(&mut self.structure, &mut self.world, Explosion::new(centre, radius))
            .unwrap();
    }

    /// A hollow brick tower of 1,680 blocks.
    fn tower() -> Self {
        let mut game = Self::new(0.5);
        game.fill([0, 0, 0], [14, 29, 14], Material::BRICK);
        game.clear([1, 0, 1], [13, 29, 13]);
        game.run(1);
        game
    }

    /// Digs, shoots and blasts the tower, and returns a hash of each frame.
    fn play(&mut self, frames: std::ops::Range<usize>) -> Vec<(u64, usize, u64)> {
        let frame = |frame: usize| {
            let at = [0.25, 3.0 + (frame * 7 % 11) as f32, (frame * 5 % 7) as f32];
            match frame % 9 {
                0 => {
                    self.lost += self
                        .debris
                        .dig(&mut self.structure, &mut self.world, at, 0.6)
                        .unwrap()
                        .len()
                }
                3 => {
                    _ = self.add(
                        Body::sphere(0.2)
                            .mass(50.0)
                            .at([-3.0, at[1], at[2]])
                            .velocity([80.0, 0.0, 0.0]),
                    )
                }
                6 if frame.is_multiple_of(4) => self.explode(at, 1.5),
                _ => {}
            }
            self.step();
            (self.world.state_hash(), self.structure.len(), self.structure.penalty().to_bits())
        };
        frames.map(frame).collect()
    }
}

fn cells(from: [i32; 3], to: [i32; 3]) -> impl Iterator<Item = [i32; 3]> {
    (from[0]..=to[0]).flat_map(move |x| {
        (from[1]..=to[1]).flat_map(move |y| (from[2]..=to[2]).map(move |z| [x, y, z]))
    })
}
