//! `Structure`, `Debris` and `World` together, as a game uses them.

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

#[test]
fn a_car_goes_through_glass_without_stopping() {
    for thickness in [1, 2] {
        let mut game = Game::wall(Material::GLASS, thickness);
        let car = Body::cuboid([2.0, 0.7, 0.9]).mass(1500.0).friction(0.0);
        let car = game.add(car.at([-3.0, 0.7, 0.03]).velocity([20.0, 0.0, 0.0]));
        for _ in 0..30 {
            game.step();
            assert!(game.speed(car) > 5.0, "{} m/s", game.speed(car));
        }
        assert!(game.position(car)[0] > 1.0 && game.speed(car) < 16.0);
        assert_eq!(game.blocks(), 750 * thickness as usize);
    }
}

#[test]
fn a_hundred_tonnes_go_into_solid_stone() {
    let mut game = Game::new(0.5);
    game.fill([0, 0, -10], [27, 24, 10], Material::STONE);
    let ball =
        game.add(Body::sphere(1.45).mass(1e5).at([-4.0, 6.0, 0.0]).velocity([40.0, 0.0, 0.0]));
    game.run(30);
    assert!(game.position(ball)[0] > 0.5 && game.speed(ball) > -1.0, "{:?}", game.position(ball));
}

#[test]
fn a_bullet_makes_a_hole_or_a_dent_by_the_material() {
    let shoot = |material| {
        let mut game = Game::wall(material, 2);
        let bullet = game
            .add(Body::sphere(0.06).mass(5.0).at([-2.0, 1.52, 0.03]).velocity([80.0, 0.0, 0.0]));
        game.run(40);
        (1500 - game.structure.len(), game.position(bullet)[0] > 0.2)
    };
    for material in [Material::GLASS, Material::WOOD, Material::BRICK] {
        assert!(matches!(shoot(material), (2..=12, true)), "{material:?}: {:?}", shoot(material));
    }
    assert!(matches!(shoot(Material::CONCRETE), (1..=6, false)), "{:?}", shoot(Material::CONCRETE));
    assert_eq!(shoot(Material::STEEL), (0, false));
}

#[test]
fn a_fast_body_slides_along_a_floor_and_breaks_none_of_it() {
    let mut game = Game::new(0.1);
    game.fill([0, 0, -8], [150, 0, 8], Material::GLASS);
    let sledge =
        game.add(Body::cuboid([0.3; 3]).mass(200.0).at([0.5, 0.4, 0.0]).velocity([20.0, 0.0, 0.0]));
    game.run(30);
    assert!(game.position(sledge)[0] > 9.0);
    assert_eq!(game.structure.len(), 151 * 17);
}

#[test]
fn a_dropped_table_keeps_its_shape() {
    let mut game = Game::new(0.1);
    game.fill([0, 7, 0], [9, 7, 5], Material::STEEL);
    [[0, 0], [9, 0], [0, 5], [9, 5]]
        .into_iter()
        .for_each(|[x, z]| game.fill([x, 1, z], [x, 6, z], Material::STEEL));
    game.run(300);
    assert!(cells([0, 6, 0], [9, 6, 5]).all(|cell| game.structure.get(cell).is_some()));
    assert_eq!((game.structure.len(), game.debris.bodies().len()), (84, 0));
}

#[test]
fn at_the_body_limit_chips_go_and_a_house_falls_as_a_body() {
    let mut game = Game::new(1.0);
    cells([0, 0, 0], [25, 0, 19]).for_each(|[x, _, z]| {
        game.fill([20 + 2 * x, 60, 2 * z], [20 + 2 * x, 60, 2 * z], Material::WOOD)
    });
    game.run(20);
    game.fill([0, 5, 0], [5, 9, 5], Material::WOOD);
    game.run(3);
    let sizes = game.piece_sizes();
    assert_eq!((sizes.len(), sizes.iter().max(), game.blocks()), (500, Some(&180), 700));
}

#[test]
fn play_does_not_delay_the_fall_of_a_tower() {
    let mut game = Game::tower();
    game.play(0..20);
    game.clear([0, 1, 0], [12, 2, 14]);
    let before = game.structure.len();
    game.play(20..50);
    assert!(game.structure.len() < before / 2, "{} of {before} stand", game.structure.len());
}

#[test]
fn a_checkpoint_goes_on_with_the_same_bits_in_memory_and_from_bytes() {
    let mut game = Game::tower();
    game.debris = Debris::new(DebrisSettings::default().budget(60_000)).unwrap();
    game.play(0..43);
    game.explode([7.0, 1.0, 7.0], 2.0);
    game.clear([0, 1, 0], [11, 1, 14]);
    for start in [43, 88] {
        let checkpoint = game.checkpoint();
        let expected = game.play(start..start + 45);
        let mut loaded = Game::of(
            Checkpoint::restore(&checkpoint.snapshot(), Settings::default()).unwrap().resume(),
        );
        assert_eq!(loaded.play(start..start + 45), expected);
        checkpoint.revert(&mut game.structure, &mut game.world, &mut game.debris);
        assert_eq!(game.play(start..start + 45), expected);
    }
}

#[test]
fn updates_keep_a_drawing_true_across_a_rollback() {
    let mut game = Game::new(1.0);
    let (mut standing, mut pieces) =
        (std::collections::BTreeSet::new(), std::collections::BTreeSet::new());
    game.fill([0, 0, 0], [5, 9, 1], Material::BRICK);
    let mut checkpoint = game.checkpoint();
    for frame in 0..90 {
        match frame {
            10 | 30 => game.explode([3.0, frame as f32 / 5.0, 0.0], 2.5),
            20 => checkpoint = game.checkpoint(),
            60 => checkpoint.revert(&mut game.structure, &mut game.world, &mut game.debris),
            _ => {}
        }
        let update = game.step();
        assert!(update.parents.iter().flatten().all(|parent| update.removed.contains(parent)));
        assert!(update.removed.iter().all(|body| pieces.remove(body)));
        pieces.extend(update.added);
        for cell in update.changed {
            _ = if game.structure.get(cell).is_some() {
                standing.insert(cell)
            } else {
                standing.remove(&cell)
            };
        }
        assert_eq!(pieces, game.debris.bodies().collect());
        assert_eq!(standing, game.structure.blocks().map(|(cell, _)| cell).collect());
    }
}

#[test]
fn a_new_debris_takes_over_a_restored_world_and_structure() {
    let mut game = Game::tower();
    game.play(0..40);
    let structure =
        Structure::restore(&game.structure.snapshot(), StructureSettings::default()).unwrap();
    let world = World::restore(&game.world.snapshot(), Settings::default()).unwrap();
    let mut loaded = Game { lost: game.lost, ..Game::of((structure, world, Debris::default())) };
    loaded.step();
    assert!(loaded.debris.bodies().len() > 0 && loaded.debris.ruin() == game.debris.ruin());
    loaded.play(40..60);
    let no_pieces =
        loaded.world.bodies().filter(|body| loaded.debris.blocks(body.id()).next().is_none());
    assert_eq!(no_pieces.filter(|body| body.kind() == BodyKind::Static).count(), 1);
    assert_eq!(loaded.blocks(), 1680);
}

#[test]
fn a_stored_game_of_version_1_plays_on() {
    let bytes = include_bytes!("version-1/game.kzg");
    let mut game = Game::of(Checkpoint::restore(bytes, Settings::default()).unwrap().resume());
    assert_eq!((game.blocks(), game.world.joints().count()), (STORED_BLOCKS, 1));
    assert!(game.debris.bodies().len() > 1);
    game.run(60);
    assert_eq!(game.blocks(), STORED_BLOCKS);
}

/// The blocks of the stored game: a wall of brick on ice with a crater, and a weight on a rope.
const STORED_BLOCKS: usize = 53;

#[test]
fn a_mutated_game_is_refused_or_plays() {
    let (bytes, mut state, mut refused) = (include_bytes!("version-1/game.kzg"), 1_u64, 0);
    for _ in 0..600 {
        let mut bytes = bytes.to_vec();
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        let index = 16 + (state >> 33) as usize % (bytes.len() - 16);
        bytes[index] ^= 1 << (state >> 20 & 7);
        let checksum = crc32fast::hash(&bytes[16..]);
        bytes[12..16].copy_from_slice(&checksum.to_le_bytes());
        match Checkpoint::restore(&bytes, Settings::default()).map(Checkpoint::resume) {
            Ok((mut structure, mut world, mut debris)) => {
                (0..4).for_each(|_| _ = debris.step(&mut structure, &mut world, DT))
            }
            Err(_) => refused += 1,
        }
    }
    assert!((1..600).contains(&refused));
}

#[test]
fn a_block_stays_on_the_hosts_floor_and_on_its_truck() {
    for kind in [BodyKind::Static, BodyKind::Dynamic] {
        let mut game = Game::new(1.0);
        game.add(Body::cuboid([3.0, 2.5, 3.0]).at([0.0, 2.5, 0.0]).kind(kind));
        game.fill([0, 6, 0], [0, 6, 0], Material::WOOD);
        game.run(400);
        let block = game.debris.bodies().next().unwrap();
        assert!((game.position(block)[1] - 5.5).abs() < 0.02);
    }
}

#[test]
fn a_fallen_beam_is_cut_in_two() {
    for is_by_debris in [true, false] {
        let mut game = Game::new(1.0);
        game.fill([0, 1, 0], [8, 1, 0], Material::STEEL);
        let beam = game.step().added[0];
        game.run(40);
        let middle = cells([3, 0, 0], [5, 0, 0]);
        match is_by_debris {
            true => assert_eq!(
                game.debris
                    .remove(&mut game.structure, &mut game.world, beam, middle)
                    .unwrap()
                    .len(),
                3
            ),
            false => game
                .world
                .body_mut(beam)
                .unwrap()
                .set_voxels(middle.map(|cell| (cell, 0.0)))
                .unwrap(),
        }
        assert_eq!((game.step().parents, game.piece_sizes()), (vec![Some(beam); 2], vec![3, 3]));
        game.run(300);
        assert_eq!((game.structure.len(), game.blocks()), (6, 6));
    }
}

#[test]
fn a_shot_holes_a_fallen_slab() {
    let mut game = Game::new(0.1);
    game.fill([0, 200, -15], [0, 224, 14], Material::WOOD);
    game.step();
    let bullet =
        game.add(Body::sphere(0.06).mass(5.0).at([-2.0, 21.0, 0.0]).velocity([80.0, 0.0, 0.0]));
    game.run(5);
    assert!(game.position(bullet)[0] > 1.0);
    assert!(matches!(game.piece_sizes().into_iter().max(), Some(740..750)));
}

/// A door 1 m above the ground, hinged to the end of a wall.
fn door() -> (Game, BodyId, kuzure::JointId) {
    let mut game = Game::wall(Material::STEEL, 2);
    let door = game.add(Body::cuboid([0.02, 0.5, 0.4]).mass(20.0).at([-0.1, 1.5, 2.0]));
    let hinge = Joint::hinge(game.debris.ruin(), door, [-0.1, 1.5, 1.55], [0.0, 1.0, 0.0]);
    let hinge = game.world.add_joint(hinge).unwrap();
    (game, door, hinge)
}

#[test]
fn a_door_stops_at_its_wall_and_falls_without_its_block() {
    let (mut game, door, hinge) = door();
    game.world.body_mut(door).unwrap().set_velocity([-3.0, 0.0, 0.0]).unwrap();
    for _ in 0..120 {
        game.step();
        let [x, y, z] = game.position(door);
        assert!((x < 0.0 || z > 1.5) && (y - 1.5).abs() < 0.02, "{x} {y} {z}");
    }
    game.clear([0, 10, 10], [1, 24, 14]);
    assert_eq!(game.step().released, [hinge]);
    game.run(60);
    assert!(game.position(door)[1] < 0.6);
}

#[test]
fn a_door_follows_its_block_into_a_piece() {
    let (mut game, door, hinge) = door();
    game.step();
    game.clear([0, 0, -15], [1, 4, 14]);
    let piece = game.step().added[0];
    assert_eq!(game.world.joint(hinge).unwrap().bodies(), [Some(piece), Some(door)]);
    game.run(25);
    assert!((game.position(door)[1] - 1.0).abs() < 0.05);
}

#[test]
fn a_weight_on_a_rope_breaks_an_arm_that_it_overloads() {
    for (mass, standing) in [(1e3, 4), (1e5, 0)] {
        let mut game = Game::new(1.0);
        game.fill([0, 9, 0], [0, 9, 0], Block::anchor(Material::STONE));
        game.fill([1, 9, 0], [4, 9, 0], Material::WOOD);
        game.step();
        let weight = game.add(Body::sphere(0.5).mass(mass).at([4.5, 6.0, 0.5]));
        game.world
            .add_joint(Joint::rope(
                game.debris.ruin(),
                weight,
                [4.5, 9.0, 0.5],
                [4.5, 6.0, 0.5],
                3.0,
            ))
            .unwrap();
        game.run(40);
        assert_eq!(game.structure.get([4, 9, 0]).is_some(), standing == 4);
        assert_eq!(game.position(weight)[1] < 5.0, standing == 0);
    }
}

#[test]
fn a_piece_breaks_off_in_its_place_after_the_origin_shifts() {
    for has_ruin in [true, false] {
        let mut game = Game::new(1.0);
        game.fill([100, 0, 0], [100, i32::from(has_ruin) - 1, 0], Material::STONE);
        game.step();
        game.world.shift_origin([100.0, 0.0, 0.0]).unwrap();
        game.fill([102, 3, 0], [102, 3, 0], Material::STONE);
        let piece = game.step().added[0];
        assert!((game.position(piece)[0] - 2.5).abs() < 1e-3);
        game.run(300);
        assert!(game.structure.get([102, 0, 0]).is_some());
    }
}

#[test]
fn a_box_slides_further_on_ice_than_on_stone() {
    let [ice, stone] = [Material::ICE, Material::STONE].map(|material| {
        let mut game = Game::new(1.0);
        game.fill([0, 0, -1], [40, 0, 1], material);
        let body = game.add(Body::cuboid([0.3; 3]).at([1.0, 1.3, 0.5]).velocity([6.0, 0.0, 0.0]));
        game.step();
        game = Game::of(game.checkpoint().resume());
        game.world = World::restore(&game.world.snapshot(), Settings::default()).unwrap();
        game.run(400);
        game.position(body)[0] - 1.0
    });
    // v² / 2μg, where μ is the geometric mean of the two frictions.
    assert!((stone - 3.06).abs() < 0.1 && (ice - 16.8).abs() < 0.5, "{stone} {ice}");
}

#[test]
fn an_explosion_throws_chips_and_pushes_bodies() {
    let mut game = Game::wall(Material::BRICK, 2);
    let body = game.add(Body::cuboid([0.1; 3]).at([-0.6, 1.5, 0.0]));
    game.explode([0.0, 1.5, 0.0], 0.5);
    game.run(25);
    let is_far = |&piece: &BodyId| (game.position(piece)[0].abs()) > 0.4;
    let (far, speed) = (game.debris.bodies().filter(is_far).count(), game.speed(body));
    assert!(far >= 3 && speed < -2.0, "{far} {speed}");
    assert!((1300..1400).contains(&game.structure.len()) && game.blocks() == 1500);
}

#[test]
fn a_mesh_has_the_area_and_the_volume_of_its_blocks() {
    let mut game = Game::new(0.5);
    game.fill([0, 0, 0], [11, 2, 3], Material::STONE);
    game.clear([4, 2, 1], [4, 2, 1]);
    assert!(game.step().changed_chunks().contains(&[0; 3]));
    let mesh = game.debris.chunk_mesh(&game.structure, [0; 3]);
    let (mut area, mut volume) = (0.0, 0.0);
    for triangle in mesh.indices.chunks(3) {
        let [a, b, c] = [0, 1, 2].map(|corner| mesh.positions[triangle[corner] as usize]);
        let across = |i: usize, j: usize| {
            0.5 * ((b[i] - a[i]) * (c[j] - a[j]) - (b[j] - a[j]) * (c[i] - a[i]))
        };
        let (vector, normal) =
            ([across(1, 2), across(2, 0), across(0, 1)], mesh.normals[triangle[0] as usize]);
        area += (0..3).map(|axis| vector[axis] * normal[axis]).sum::<f32>();
        volume += vector[0] * a[0];
    }
    assert_eq!((area, volume), (0.25 * 196.0, 0.125 * 143.0));
    assert!(mesh.indices.len() / 3 < 196);
}

#[cfg(feature = "files")]
#[test]
fn blocks_keep_their_kinds_and_attachments_through_a_blast_and_a_snapshot() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../shared/models/smallhouse_v2.schem");
    let Ok(model) = kuzure::Model::open(path, &kuzure::ModelOptions::default(), &()) else {
        return eprintln!("skipped: there is no {path}");
    };
    let mut game =
        Game::of((Structure::from_model(&model).unwrap(), World::default(), Debris::default()));
    game.explode([10.0, 4.0, 10.0], 8.0);
    let mut blocks = game.step().lost;
    let (structure, _, debris) =
        Checkpoint::restore(&game.checkpoint().snapshot(), Settings::default()).unwrap().resume();
    assert!(debris.bodies().len() > 0);
    blocks.extend(
        debris
            .bodies()
            .flat_map(|body| debris.blocks(body))
            .chain(structure.blocks())
            .map(|it| it.1),
    );
    let kinds: Vec<_> = blocks.iter().map(|&block| structure.kind(block).unwrap()).collect();
    assert_eq!(kinds.iter().map(|kind| 1 + kind.attached.len()).sum::<usize>(), 3201);
    assert!(kinds.iter().any(|kind| kind.name.contains("spruce") && kind.color != kinds[0].color));
}
