//! A bridge to wreck. Space throws a ball, and X digs a block out of the middle pier.
//!
//! Blocks are coloured by their stress, and debris at rest turns back into blocks.

use std::collections::HashMap;

use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::prelude::*;
use kuzure::{Block, Body, BodyId, Debris, Material, Structure};

/// The physics, and the entity that shows each cell and each body.
#[derive(Resource, Default)]
struct Physics {
    structure: Structure,
    world: kuzure::World,
    debris: Debris,
    cells: HashMap<[i32; 3], Entity>,
    bodies: HashMap<BodyId, Entity>,
}

#[derive(Resource)]
struct RenderAssets {
    cube: Handle<Mesh>,
    ball: Handle<Mesh>,
    /// From unstressed to overloaded.
    heat: [Handle<StandardMaterial>; 8],
}

type MeshMaterial = MeshMaterial3d<StandardMaterial>;

impl RenderAssets {
    fn material(&self, utilisation: f32) -> MeshMaterial {
        MeshMaterial3d(self.heat[(7.0 * utilisation.min(1.0)) as usize].clone())
    }

    fn block(&self, cell: [i32; 3]) -> impl Bundle + use<> {
        let centre = IVec3::from(cell).as_vec3() + 0.5;
        (Mesh3d(self.cube.clone()), self.material(0.0), Transform::from_translation(centre))
    }
}

fn main() -> AppExit {
    App::new()
        .add_plugins(DefaultPlugins)
        .insert_resource(ClearColor(Color::srgb(0.84, 0.86, 0.89)))
        .init_resource::<Physics>()
        .add_systems(Startup, (set_up_scene, build))
        .add_systems(FixedUpdate, step)
        .add_systems(Update, (handle_keys, sync_entities))
        .run()
}

fn set_up_scene(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    let eye = Transform::from_xyz(14.0, 16.0, 42.0).looking_at(Vec3::Y * 4.0, Vec3::Y);
    commands.spawn((Camera3d::default(), Tonemapping::None, eye));
    let sun = DirectionalLight { illuminance: 3000.0, shadows_enabled: true, ..default() };
    commands.spawn((sun, Transform::from_xyz(-1.0, 3.0, 2.0).looking_at(Vec3::ZERO, Vec3::Y)));
    let ground = meshes.add(Plane3d::new(Vec3::Y, Vec2::splat(200.0)));
    commands.spawn((Mesh3d(ground), MeshMaterial3d(materials.add(Color::srgb(0.6, 0.68, 0.55)))));
    let heat = |level: usize| Color::hsl(55.0 - 8.0 * level as f32, 0.1 + 0.12 * level as f32, 0.6);
    commands.insert_resource(RenderAssets {
        cube: meshes.add(Cuboid::from_length(0.97)),
        ball: meshes.add(Sphere::new(1.2)),
        heat: std::array::from_fn(|level| materials.add(heat(level))),
    });
}

fn build(mut physics: ResMut<Physics>) -> Result {
    for z in -1..=1 {
        for x in -13..=13 {
            physics.structure.place([x, 9, z], Material::STONE)?;
        }
        for (x, y) in [-13, 0, 13].into_iter().flat_map(|x| (0..9).map(move |y| (x, y))) {
            physics.structure.place([x, y, z], Material::STONE)?;
        }
    }
    Ok(())
}

fn handle_keys(
    mut commands: Commands,
    mut physics: ResMut<Physics>,
    assets: Res<RenderAssets>,
    keys: Res<ButtonInput<KeyCode>>,
) -> Result {
    if keys.just_pressed(KeyCode::Space) {
        let ball =
            Body::sphere(1.2).density(7800.0).at([0.5, 6.0, 20.0]).velocity([0.0, 3.0, -30.0]);
        let body = physics.world.add(ball)?;
        let entity = commands.spawn((Mesh3d(assets.ball.clone()), assets.material(1.0))).id();
        physics.bodies.insert(body, entity);
    }
    if keys.just_pressed(KeyCode::KeyX) {
        let in_pier = |&([x, y, _], _): &([i32; 3], Block)| x == 0 && y == 3;
        let next = physics.structure.blocks().find(in_pier);
        next.map(|(cell, _)| physics.structure.remove(cell)).transpose()?;
    }
    Ok(())
}

/// Steps the physics, and spawns and despawns entities to match.
fn step(
    mut commands: Commands,
    physics: ResMut<Physics>,
    assets: Res<RenderAssets>,
    time: Res<Time>,
) -> Result {
    let Physics { structure, world, debris, cells, bodies } = physics.into_inner();
    let update = debris.step(structure, world, time.delta_secs())?;
    let cleared = update.changed.iter().filter_map(|cell| cells.remove(cell));
    for entity in cleared.chain(update.removed.iter().filter_map(|body| bodies.remove(body))) {
        commands.entity(entity).despawn();
    }
    for cell in update.changed.into_iter().filter(|&cell| structure.get(cell).is_some()) {
        cells.insert(cell, commands.spawn(assets.block(cell)).id());
    }
    for body in update.added {
        let mut piece = commands.spawn((Transform::default(), Visibility::default()));
        for (cell, _) in debris.blocks(body) {
            piece.with_child(assets.block(cell));
        }
        bodies.insert(body, piece.id());
    }
    Ok(())
}

fn sync_entities(
    mut commands: Commands,
    physics: Res<Physics>,
    assets: Res<RenderAssets>,
) -> Result {
    for (&cell, &entity) in &physics.cells {
        commands.entity(entity).insert(assets.material(physics.structure.utilisation(cell)));
    }
    for (&body, &entity) in &physics.bodies {
        let body = physics.world.body(body)?;
        let pose = Transform::from_translation(body.position().into());
        commands.entity(entity).insert(pose.with_rotation(Quat::from_array(body.rotation())));
    }
    Ok(())
}
