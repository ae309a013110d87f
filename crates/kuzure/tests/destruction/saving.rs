//! Checkpoints and snapshots.

use super::*;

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
    let bytes = include_bytes!("../version-1/game.kzg");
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
    let (bytes, mut state, mut refused) = (include_bytes!("../version-1/game.kzg"), 1_u64, 0);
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
