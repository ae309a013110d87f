//! Converts a scene to un-fall's pieces.

use kuzure_core::math::{Pose, Quat, Vec3};
use kuzure_core::shape;
use kuzure_files::scene::BodySpec;
use kuzure_rewind::Piece;
use kuzure_targets::assemble::SceneBodies;

use crate::run::COLORS;
use crate::{BodyKind, JobError, Scene, Settings};

/// The dynamic bodies of a scene at time 0. Refuses features that un-fall does not have.
pub(super) fn dynamic_bodies(scene: &Scene) -> Result<SceneBodies, JobError> {
    let unsupported = |spec: &BodySpec| match spec {
        _ if spec.kind != BodyKind::Dynamic => None,
        _ if spec.gravity_scale != 1.0 => Some("gravity scale"),
        _ if spec.sensor => Some("sensor"),
        _ if spec.layers & 1 == 0 || spec.mask & 1 == 0 => Some("collision layer"),
        _ => shape::for_each_primitive(&spec.shape, &Pose::IDENTITY, &mut |_, _| {})
            .err()
            .map(|it| it.0),
    };
    if let Some(what) = scene.spec.joints.first().map(|_| "joint").or(scene
        .spec
        .bodies
        .iter()
        .find_map(unsupported))
    {
        return Err(JobError::new(format!(
            "{} has a {what}, which cannot be un-fallen; use loose boxes, spheres and compounds of them",
            scene.name
        )));
    }
    let (world, _) = scene.world(Settings::default().threads(1))?;
    let bodies = world.bodies().zip(&scene.spec.bodies).enumerate();
    let pieces: Vec<_> = (bodies.filter(|(_, (body, _))| body.kind() == BodyKind::Dynamic))
        .map(|(index, (body, spec))| Piece {
            pose: Pose {
                position: Vec3::from(spec.position),
                rotation: Quat::from(body.rotation()),
            },
            mass: Some(body.mass()),
            color: spec.color.unwrap_or(COLORS[index % COLORS.len()]),
            name: spec.name.clone(),
            ..Piece::new(spec.shape.clone(), Vec3::ZERO)
        })
        .collect();
    if pieces.is_empty() {
        return Err(JobError::new(format!("{} has no dynamic body to land", scene.name)));
    }
    let (name, omitted) = (scene.name.clone(), scene.spec.bodies.len() - pieces.len());
    let (planar, has_ground) = (scene.spec.planar, scene.spec.ground.is_some());
    Ok(SceneBodies { name, pieces, omitted, planar, has_ground })
}
