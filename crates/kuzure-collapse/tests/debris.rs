//! Fragments as rigid bodies, and their effect on the structure.

use std::sync::Arc;

use kuzure_collapse::debris::{DebrisConfig, DebrisSystem, StepEvents};
use kuzure_core::executor::Executor;
use kuzure_core::lanes::SimdLevel;
use kuzure_rigid::{Body, Settings, World};
use kuzure_statics::cracking::{FrameFactory, Voxel};
use kuzure_statics::frame::FrameSettings;
use kuzure_statics::live::LiveStructure;
use kuzure_voxel::{Cell, MaterialId, Materials, Region};

const STONE: MaterialId = MaterialId::STONE;

fn config() -> DebrisConfig {
    DebrisConfig { max_bodies: 1000, rest_time: None, ..DebrisConfig::default() }
}

struct Fixture {
    structure: LiveStructure,
    world: World,
    debris: DebrisSystem,
}

impl Fixture {
    fn new(config: DebrisConfig) -> Self {
        let factory = FrameFactory::new(
            FrameSettings::default(),
            Materials::default(),
            &Executor::new(1),
            SimdLevel::default(),
        );
        let (structure, debris) =
            (LiveStructure::new(Arc::new(factory), false, true), DebrisSystem::new(config));
        Self { structure, world: World::new(Settings::default().threads(1)).unwrap(), debris }
    }

    fn fill(&mut self, from: Cell, to: Cell, voxel: impl Into<Voxel> + Copy) {
        for cell in Region::of(from).union(Region::of(to)).cells() {
            self.structure.set(cell, Some(voxel.into()));
        }
    }

    fn anchor(&mut self, cell: Cell) {
        self.fill(cell, cell, Voxel { anchor: true, ..STONE.into() });
    }

    fn step(&mut self, dt: f32) -> StepEvents {
        self.debris.step(&mut self.structure, &mut self.world, dt, u64::MAX).unwrap()
    }

    fn run(&mut self, seconds: f32) {
        (0..(60.0 * seconds) as usize).for_each(|_| _ = self.step(1.0 / 60.0));
    }

    fn fallen_voxels(&self) -> usize {
        self.debris.fragments().values().map(|fragment| fragment.piece.len()).sum()
    }
}

#[test]
fn a_fragment_has_the_mass_and_inertia_of_its_voxels() {
    let mut fixture = Fixture::new(config());
    fixture.fill([4, 9, 0], [4, 9, 0], MaterialId::STEEL);
    fixture.fill([5, 9, 0], [6, 9, 0], MaterialId::WOOD);
    let id = fixture.step(0.0).added[0];
    fixture.world.body_mut(id).unwrap().set_angular_velocity([0.0, 0.0, 1.0]).unwrap();
    let (body, voxels) =
        (fixture.world.body(id).unwrap(), [(7800.0, 4.5), (600.0, 5.5), (600.0, 6.5_f32)]);
    let centre = voxels.iter().map(|(mass, x)| mass * x).sum::<f32>() / 9000.0;
    let inertia: f32 =
        voxels.iter().map(|(mass, x)| mass * ((x - centre).powi(2) + 1.0 / 6.0)).sum();
    assert!(
        (body.mass() - 9000.0).abs() < 0.01 && (body.center_of_mass()[0] - centre).abs() < 1e-5
    );
    assert!((body.angular_momentum()[2] / inertia - 1.0).abs() < 1e-5);
}

#[test]
fn a_fragment_lands_on_the_standing_structure() {
    let mut fixture = Fixture::new(config());
    fixture.fill([0, 0, 0], [2, 3, 2], STONE);
    fixture.fill([1, 5, 1], [1, 5, 1], MaterialId::WOOD);
    let id = fixture.step(0.0).added[0];
    fixture.run(2.0);
    assert!((fixture.world.body(id).unwrap().center_of_mass()[1] - 4.5).abs() < 0.01);
    assert_eq!(fixture.structure.len(), 36);
}

#[test]
fn a_fall_breaks_a_fragment_from_high_but_not_from_low_at_any_time_step() {
    // A wooden post of 4 that stops from v in 20 ms has a stress of 3 ρ v / τ above its first
    // voxel, which crushes it from 33 m/s, a fall of 57 m. Uneven contact forces add bending.
    for dt in [1.0 / 30.0, 1.0 / 60.0, 1.0 / 240.0] {
        for (height, breaks) in [(15, false), (90, true)] {
            let mut fixture = Fixture::new(config());
            fixture.fill([0, height, 0], [0, height + 3, 0], MaterialId::WOOD);
            (0..(5.0 / dt) as usize).for_each(|_| _ = fixture.step(dt));
            assert_eq!(
                fixture.debris.fragments().len() > 1,
                breaks,
                "from {height} m in steps of {dt}"
            );
            assert_eq!(fixture.fallen_voxels(), 4);
        }
    }
}

#[test]
fn an_impact_breaks_both_the_fragment_and_what_it_hits() {
    let mut fixture = Fixture::new(config());
    fixture.anchor([0, 9, 0]);
    fixture.fill([1, 9, 0], [4, 9, 0], STONE);
    fixture.fill([4, 20, -4], [4, 20, 4], MaterialId::BRICK);
    let beam = fixture.step(0.0).added[0];
    while fixture.structure.len() == 5 {
        fixture.step(1.0 / 60.0);
    }
    fixture.run(0.2);
    assert!(fixture.world.body(beam).is_err(), "the beam is whole");
    assert_eq!(fixture.structure.len() + fixture.fallen_voxels(), 14);
}

#[test]
fn a_pane_of_glass_does_not_stop_a_cannon_ball() {
    let mut fixture = Fixture::new(config());
    fixture.fill([0, 0, -2], [0, 5, 2], MaterialId::GLASS);
    let ball = Body::sphere(1.5).density(7800.0).at([-4.0, 3.5, 0.5]).velocity([30.0, 0.0, 0.0]);
    let ball = fixture.world.add(ball).unwrap();
    let energy = |fixture: &Fixture| fixture.world.bodies().map(|body| body.energy()).sum::<f32>();
    let before = energy(&fixture) + 30.0 * 2500.0 * 9.8 * 3.0;
    fixture.run(0.4);
    let speed = fixture.world.body(ball).unwrap().velocity()[0];
    assert!((15.0..30.0).contains(&speed), "{speed}");
    assert!(energy(&fixture) < before);
}

#[test]
fn a_body_at_rest_weighs_on_what_carries_it() {
    // An arm of 4 has 145 kN m to spare, which is 4.2 t at its tip.
    for (mass, stands) in [(3000.0, true), (5000.0, false)] {
        let mut fixture = Fixture::new(config());
        fixture.anchor([0, 9, 0]);
        fixture.fill([1, 9, 0], [4, 9, 0], STONE);
        fixture.world.add(Body::cuboid([0.4; 3]).mass(mass).at([4.5, 10.4, 0.5])).unwrap();
        fixture.run(1.5);
        assert_eq!(fixture.structure.len() == 5, stands, "{mass} kg");
        assert!(!stands || fixture.structure.utilisation([1, 9, 0]) > 0.8);
    }
}

#[test]
fn debris_turns_back_into_voxels_and_keeps_to_its_budget_of_bodies() {
    let mut fixture =
        Fixture::new(DebrisConfig { max_bodies: 10, rest_time: Some(0.5), ..config() });
    fixture.fill([0, 12, 0], [5, 14, 2], MaterialId::BRICK);
    (0..15).for_each(|x| fixture.fill([2 * x, 4, 9], [2 * x, 4, 9], STONE));
    for _ in 0..900 {
        assert!(fixture.step(1.0 / 60.0).lost.is_empty());
        assert!(fixture.debris.fragments().len() <= 10);
        assert_eq!(fixture.structure.len() + fixture.fallen_voxels(), 69);
    }
    assert_eq!((fixture.structure.len(), fixture.world.bodies().count()), (69, 1));
    assert_eq!(fixture.structure.penalty(), 2.0 * 69.0);
}
