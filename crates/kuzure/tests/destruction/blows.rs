//! Fast bodies and explosions.

use super::*;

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
fn the_rubble_of_a_blasted_tower_is_asleep_in_ten_seconds() {
    let mut game = Game::new(0.25);
    game.fill([0, 0, 0], [9, 23, 9], Material::BRICK);
    game.clear([2, 0, 2], [7, 23, 7]);
    game.run(10);
    for [x, z] in [[0.2, 0.2], [2.3, 0.2], [2.3, 2.3], [0.2, 2.3]] {
        game.explode([x, 0.8, z], 1.3);
        game.run(20);
    }
    assert!(game.debris.bodies().count() > 100);
    game.run(600);
    let moves = |body: &kuzure::BodyRef| body.kind() == BodyKind::Dynamic && !body.is_asleep();
    assert_eq!(game.world.bodies().filter(moves).count(), 0);
}
