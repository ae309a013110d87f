//! A bridge to wreck. Point at it: the left button shoots, the right one blasts, and X digs.
//! R rolls the game back to its start.

use std::collections::HashMap;

use bevy::asset::RenderAssetUsages;
use bevy::core_pipeline::tonemapping::{DebandDither, Tonemapping};
use bevy::mesh::{Indices, PrimitiveTopology};
use bevy::prelude::*;
use kuzure::{
    BlockMesh, Body, BodyId, Checkpoint, Debris, Explosion, Filter, Material, Structure,
    StructureSettings,
};

const VOXEL_SIZE: f64 = 0.5;
const BALL_RADIUS: f32 = 0.4;

#[derive(Resource)]
struct Game {
    structure: Structure,
    world: kuzure::World,
    debris: Debris,
    start: Checkpoint,
}

/// The entity that shows each chunk of the structure, each piece and each ball.
#[derive(Resource, Default)]
struct Shown {
    chunks: HashMap<[i32; 3], Entity>,
    pieces: HashMap<BodyId, Entity>,
    balls: Vec<Entity>,
}

#[derive(Resource)]
struct Looks {
    /// White, since a mesh of blocks has its own colours.
    blocks: Handle<StandardMaterial>,
    iron: Handle<StandardMaterial>,
    ball: Handle<Mesh>,
}

/// The body that an entity follows.
#[derive(Component)]
struct Follows(BodyId);

fn main() -> AppExit {
    App::new()
        .add_plugins(DefaultPlugins)
        .insert_resource(ClearColor(Color::srgb(0.73, 0.83, 0.92)))
        .init_resource::<Shown>()
        .add_systems(Startup, (set_up_scene, build_bridge))
        .add_systems(FixedUpdate, step)
        .add_systems(Update, (use_tools, roll_back, follow_bodies).chain())
        .run()
}

fn set_up_scene(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    let eye = Transform::from_xyz(10.0, 11.0, 34.0).looking_at(Vec3::Y * 3.0, Vec3::Y);
    let sky = AmbientLight { brightness: 400.0, ..default() };
    commands.spawn((Camera3d::default(), Tonemapping::None, DebandDither::Disabled, sky, eye));
    let sun = DirectionalLight { illuminance: 3500.0, shadow_maps_enabled: true, ..default() };
    commands.spawn((sun, Transform::from_xyz(-1.0, 2.0, 1.5).looking_at(Vec3::ZERO, Vec3::Y)));
    let mut matt = |base_color| {
        materials.add(StandardMaterial { base_color, perceptual_roughness: 1.0, ..default() })
    };
    let ground = meshes.add(Plane3d::new(Vec3::Y, Vec2::splat(300.0)));
    commands.spawn((Mesh3d(ground), MeshMaterial3d(matt(Color::srgb(0.54, 0.63, 0.44)))));
    commands.insert_resource(Looks {
        blocks: matt(Color::WHITE),
        iron: matt(Color::srgb(0.17, 0.18, 0.21)),
        ball: meshes.add(Sphere::new(BALL_RADIUS)),
    });
}

/// Three brick arches under a stone deck.
fn build_bridge(mut commands: Commands) -> Result {
    let mut structure = Structure::new(StructureSettings::default().voxel_size(VOXEL_SIZE))?;
    for x in -32..=32_i32 {
        let from_crown = (x + 30).rem_euclid(20) - 10;
        let is_pier = from_crown.abs() > 8 || x.abs() > 30;
        let soffit = if is_pier { 0 } else { 6 + (64 - from_crown * from_crown).isqrt() };
        for y in soffit..=16 {
            let material = if y == 16 { Material::STONE } else { Material::BRICK };
            (-2..=2).try_for_each(|z| structure.place([x, y, z], material).map(drop))?;
        }
    }
    let (world, debris) = (kuzure::World::default(), Debris::default());
    let start = Checkpoint::new(&structure, &world, &debris);
    commands.insert_resource(Game { structure, world, debris, start });
    Ok(())
}

fn to_bevy(BlockMesh { positions, normals, colors, indices, .. }: BlockMesh) -> Mesh {
    let linear = |[red, green, blue]: [u8; 3]| Color::srgb_u8(red, green, blue).to_linear();
    let colors: Vec<_> = colors.into_iter().map(|color| linear(color).to_f32_array()).collect();
    Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, positions)
        .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, normals)
        .with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, colors)
        .with_inserted_indices(Indices::U32(indices))
}

/// Steps the physics, and gives a new mesh to whatever has changed.
fn step(
    mut commands: Commands,
    (mut game, mut shown): (ResMut<Game>, ResMut<Shown>),
    (mut meshes, looks): (ResMut<Assets<Mesh>>, Res<Looks>),
    time: Res<Time>,
) -> Result {
    let (Game { structure, world, debris, .. }, Shown { chunks, pieces, .. }) =
        (&mut *game, &mut *shown);
    let update = debris.step(structure, world, time.delta_secs())?;
    let changed = update.changed_chunks();
    let old_chunks = changed.iter().filter_map(|chunk| chunks.remove(chunk));
    for entity in old_chunks.chain(update.removed.iter().filter_map(|id| pieces.remove(id))) {
        commands.entity(entity).despawn();
    }

    let mut visible =
        |mesh| (Mesh3d(meshes.add(to_bevy(mesh))), MeshMaterial3d(looks.blocks.clone()));
    for chunk in changed {
        let mesh = debris.chunk_mesh(structure, chunk);
        if !mesh.indices.is_empty() {
            chunks.insert(chunk, commands.spawn(visible(mesh)).id());
        }
    }
    for id in update.added {
        let piece = (visible(debris.piece_mesh(structure, id)), Follows(id));
        pieces.insert(id, commands.spawn(piece).id());
    }
    Ok(())
}

fn use_tools(
    mut commands: Commands,
    (mut game, mut shown, looks): (ResMut<Game>, ResMut<Shown>, Res<Looks>),
    (buttons, keys): (Res<ButtonInput<MouseButton>>, Res<ButtonInput<KeyCode>>),
    (window, camera): (Single<&Window>, Single<(&Camera, &GlobalTransform)>),
) -> Result {
    let (Game { structure, world, debris, .. }, (camera, eye)) = (&mut *game, *camera);
    let ray = window.cursor_position().and_then(|at| camera.viewport_to_world(eye, at).ok());
    let Some(Ray3d { origin, direction }) = ray else { return Ok(()) };
    if let Some(hit) = world.cast_ray(origin, *direction, 500.0, Filter::default())? {
        if buttons.just_pressed(MouseButton::Right) {
            debris.explode(structure, world, Explosion::new(hit.point(), 2.5))?;
        }
        if keys.just_pressed(KeyCode::KeyX) {
            debris.dig(structure, world, hit.point(), 1.2)?;
        }
    }
    if buttons.just_pressed(MouseButton::Left) {
        let ball = Body::new(kuzure::Shape::sphere(BALL_RADIUS)).density(7800.0);
        let id = world.add(ball.at(origin).velocity(direction * 80.0))?;
        let ball = (Mesh3d(looks.ball.clone()), MeshMaterial3d(looks.iron.clone()), Follows(id));
        shown.balls.push(commands.spawn(ball).id());
    }
    Ok(())
}

/// The next update lists the chunks and the pieces that differ. The balls are this game's own.
fn roll_back(
    mut commands: Commands,
    (mut game, mut shown): (ResMut<Game>, ResMut<Shown>),
    keys: Res<ButtonInput<KeyCode>>,
) {
    if keys.just_pressed(KeyCode::KeyR) {
        let Game { structure, world, debris, start } = &mut *game;
        start.revert(structure, world, debris);
        shown.balls.drain(..).for_each(|ball| commands.entity(ball).despawn());
    }
}

/// Draws each body between its last two steps. One that has just been dug keeps its last pose.
fn follow_bodies(
    game: Res<Game>,
    time: Res<Time<Fixed>>,
    mut followers: Query<(&Follows, &mut Transform)>,
) {
    for (&Follows(id), mut transform) in &mut followers {
        if let Ok(body) = game.world.body(id) {
            let (position, rotation) = body.interpolated_pose(time.overstep_fraction());
            transform.translation = position.into();
            transform.rotation = Quat::from_array(rotation);
        }
    }
}
