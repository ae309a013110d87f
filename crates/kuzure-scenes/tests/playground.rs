//! The rules of the stand-or-fall page.

use kuzure_collapse::simulation::Collapse;
use kuzure_collapse::structure::{Material, StructureSettings};
use kuzure_rigid::Settings;
use kuzure_scenes::playground::{Building, Playground, PlaygroundError, Ray};
use kuzure_statics::diffusion::Params;
use kuzure_voxel::{Cell, MaterialId, Model};

/// Points at the +z face of the fifth block of a post at the origin.
const AT_POST: Ray = Ray { origin: [0.5, 4.5, 20.0], direction: [0.0, 0.0, -1.0] };

fn building(height: i32, voxel_count: usize) -> Building<'static> {
    Building {
        name: "post",
        settings: StructureSettings::default(),
        ground_level: 0,
        min_cell: [0; 3],
        size: [1, height, 1],
        voxel_count,
        mass: 2400.0 * voxel_count as f32,
    }
}

fn post_cells(height: i32) -> impl Iterator<Item = Cell> {
    (0..height).map(|y| [0, y, 0])
}

fn playground_of(height: i32, cells: &[Cell]) -> Playground {
    let voxels = cells.iter().map(|&cell| (cell, [128; 3], Some(Material::STONE.into())));
    Playground::new(building(height, cells.len()), || voxels.collect()).unwrap()
}

fn post(height: i32) -> Playground {
    playground_of(height, &Vec::from_iter(post_cells(height)))
}

fn cells(playground: &Playground) -> Vec<Cell> {
    playground.blocks().map(|(cell, _)| cell).collect()
}

#[test]
fn cutting_a_post_drops_its_top_and_undo_restores_it() {
    let mut playground = post(9);
    assert!(playground.edit(AT_POST, None).unwrap());
    assert!(playground.step().unwrap());
    assert_eq!((playground.blocks().count(), playground.fragment_count()), (4, 1));
    let parts = playground.take_parts().unwrap();
    assert_eq!(Vec::from_iter(parts.iter().map(|part| part.body)), [0, 0, 0, 0, 1, 1, 1, 1]);
    assert_eq!(playground.take_parts(), None);
    playground.undo();
    assert_eq!((playground.blocks().count(), playground.can_undo()), (9, false));
}

#[test]
fn a_block_is_added_on_the_face_that_is_hit() {
    let mut playground = post(9);
    assert!(playground.edit(AT_POST, Some("cheese")).is_err() && !playground.can_undo());
    assert!(playground.edit(AT_POST, Some("wood")).unwrap());
    assert!(cells(&playground).contains(&[0, 4, 1]));
    assert!(!playground.edit(Ray { direction: [0.0, 1.0, 0.0], ..AT_POST }, Some("wood")).unwrap());
}

#[test]
fn the_ball_breaks_a_post() {
    let mut playground = post(9);
    playground.throw(AT_POST).unwrap();
    (0..60).for_each(|_| _ = playground.step().unwrap());
    assert!(playground.fragment_count() > 0);
}

#[test]
fn erosion_removes_what_a_collapse_by_diffusion_does() {
    let with_arm: Vec<_> = post_cells(4).chain((1..20).map(|x| [x, 3, 0])).collect();
    let model = Model::of(with_arm.iter().map(|&cell| (cell, MaterialId::STONE)));
    let mut collapse = Collapse::new(&model, Settings::default(), 1).unwrap();
    collapse.erode(Params::default(), None, &(), |_| Ok(())).unwrap();
    assert!(collapse.totals().removed > 0 && collapse.totals().standing > 0);

    let mut playground = playground_of(4, &with_arm);
    while playground.erode(&()).unwrap() {}
    let standing: Vec<_> = collapse.structure().voxels().map(|(cell, _)| cell).collect();
    assert_eq!(cells(&playground), standing);
}

#[test]
fn a_huge_building_is_refused_before_its_voxels_are_listed() {
    let refused = Playground::new(building(1, 1_000_000), || unreachable!());
    assert!(matches!(refused, Err(PlaygroundError::TooLarge(_))));
}
