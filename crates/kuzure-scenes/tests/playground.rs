//! The rules of the stand-or-fall page.

use kuzure_collapse::simulation::Collapse;
use kuzure_collapse::structure::{Material, StructureSettings};
use kuzure_rigid::Settings;
use kuzure_scenes::playground::{Building, CellHit, Cut, Playground, PlaygroundError, Ray};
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
fn the_top_of_a_cut_post_falls() {
    let mut playground = playground_of(9, &Vec::from_iter(post_cells(9).filter(|it| it[1] != 4)));
    assert!(playground.step().unwrap());
    assert_eq!(cells(&playground), Vec::from_iter(post_cells(4)));
}

#[test]
fn a_ray_picks_a_block_and_the_cell_before_it_and_passes_what_is_cut_away() {
    let hit = CellHit { block: Some([0, 4, 0]), vacancy: Some([0, 4, 1]) };
    assert_eq!(post(9).pick(AT_POST), Some(hit));
    let mut wall = playground_of(9, &[[0, 4, 0], [0, 4, 1]]);
    wall.set_cut(Some(Cut { axis: 2, layer: 0, side: 1 }));
    assert_eq!(wall.pick(AT_POST), Some(CellHit { vacancy: None, ..hit }));
    assert_eq!(wall.take_parts().unwrap().len(), 1);
}

#[test]
fn the_ball_breaks_a_post() {
    let mut playground = post(9);
    playground.throw(AT_POST).unwrap();
    (0..60).for_each(|_| _ = playground.step().unwrap());
    assert!(cells(&playground).len() < 9);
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
