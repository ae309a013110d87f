//! What comes loose: when it falls, where it rests, and how it is cut and drawn.

use super::*;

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
