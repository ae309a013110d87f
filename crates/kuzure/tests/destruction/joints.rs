//! Joints on the structure and on pieces.

use super::*;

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
