//! The live structure, as a game without any feature uses it.

use kuzure::{
    Block, Debris, Material, MaterialProperties, Settings, Structure, StructureError,
    StructureSettings, World,
};

#[test]
fn a_new_material_has_the_reach_of_its_strength() {
    // An arm reaches the root of tensile strength over 3 ρ g h, which is 7.1 here.
    let mut settings = StructureSettings::default();
    let properties = MaterialProperties::default().density(1000.0).strengths(1.5e6, 1e7, 1e7);
    let material = settings.define(properties).unwrap();
    let mut structure = Structure::new(settings).unwrap();
    structure.place([0, 9, 0], Block::anchor(material)).unwrap();
    for x in 1..=8 {
        structure.place([x, 9, 0], material).unwrap();
        assert_eq!(structure.settle().holds(), x <= 7);
    }
    assert!(Structure::default().place([0; 3], material).is_err());
}

#[test]
fn nothing_holds_until_it_is_solved() {
    let mut structure = Structure::default();
    structure.place([0; 3], Material::STONE).unwrap();
    assert!(!structure.solve(1).holds());
    assert!(structure.solve(u64::MAX).holds());
}

#[test]
fn bad_edits_are_refused_and_change_nothing() {
    let stone = Block::from(Material::STONE);
    let mut endless = Structure::new(StructureSettings::default().endless(true)).unwrap();
    assert_eq!(endless.place([1, 2, 3], stone), Err(StructureError::NotLoaded([1, 2, 3])));
    assert!(endless.load_chunk([0; 3], [([0; 3], stone), ([16, 0, 0], stone)]).is_err());
    assert!(
        endless.load_chunk([i32::MAX; 3], []).is_err() && endless.unload_chunk([0; 3]).is_err()
    );
    assert!(endless.is_empty() && endless.load_chunk([0; 3], []).is_ok());
    assert!(endless.load_chunk([0; 3], []).is_err());

    let mut plain = Structure::default();
    assert!(plain.load_chunk([0; 3], []).is_err() && plain.place([i32::MIN; 3], stone).is_err());
    assert!(plain.set_load([0; 3], [f64::NAN; 3]).is_err());
    assert!(Structure::new(StructureSettings::default().voxel_size(0.0)).is_err());
}

/// A stone cantilever of this many blocks. On Earth the longest that stands has 5.
fn arm(length: i32) -> Structure {
    let mut structure = Structure::default();
    structure.place([0, 9, 0], Block::anchor(Material::STONE)).unwrap();
    for x in 1..=length {
        structure.place([x, 9, 0], Material::STONE).unwrap();
    }
    structure
}

#[test]
fn an_arm_stands_on_the_moon_and_breaks_on_earth() {
    let mut world = World::new(Settings::default().gravity([0.0, -1.62, 0.0])).unwrap();
    let (mut structure, mut debris) = (arm(10), Debris::default());
    assert!(debris.step(&mut structure, &mut world, 1.0 / 60.0).unwrap().structure.holds());
    // The bending stress at the root is 3 ρ g L² / h, against a tensile strength of 2 MPa.
    let expected = 3.0 * 2400.0 * 1.62 * 100.0 / 2e6;
    assert!((structure.utilisation([1, 9, 0]) - expected).abs() < 1e-3);

    world.set_gravity([0.0, -9.8, 0.0]).unwrap();
    assert!(!debris.step(&mut structure, &mut world, 1.0 / 60.0).unwrap().added.is_empty());
}

#[test]
fn the_default_world_leaves_the_stresses_of_a_structure_as_they_are() {
    let mut structure = arm(5);
    let alone = structure.clone().settle().max_utilisation;
    let update = Debris::default().step(&mut structure, &mut World::default(), 1.0 / 60.0).unwrap();
    assert_eq!(update.structure.max_utilisation, alone);
}

#[test]
fn sand_comes_to_rest_without_gravity() {
    let mut world = World::new(Settings::default().gravity([0.0; 3])).unwrap();
    let (mut structure, mut debris) = (Structure::default(), Debris::default());
    structure.place([0; 3], Material::SAND).unwrap();
    let mut step = || debris.step(&mut structure, &mut world, 1.0 / 60.0).unwrap();
    assert!((0..60).any(|_| step().structure.solved));
}
