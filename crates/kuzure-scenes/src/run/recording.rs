//! Records a world's bodies as a stream of frames.

use std::io;

use kuzure_core::frames::{Actor, FrameSink, Motion, StreamHeader, Surface};
use kuzure_core::math::Pose;
use kuzure_core::shape::BodyKind;
use kuzure_files::scene::SceneSpec;
use kuzure_rigid::{BodyId, BodyRef, World};

/// The default colours of moving bodies, cycled by index.
pub const COLORS: [[u8; 3]; 5] =
    [[230, 120, 110], [230, 190, 110], [150, 220, 120], [120, 190, 230], [190, 140, 230]];

/// The default colour of static bodies.
const STATIC_COLOR: [u8; 3] = [150, 154, 162];

/// The body of each id, or `None` if it was removed.
pub(super) fn bodies<'w>(
    world: &'w World,
    ids: &[Option<BodyId>],
) -> impl Iterator<Item = Option<BodyRef<'w>>> {
    ids.iter().map(|&id| world.body(id?).ok())
}

/// A body's pose, velocities and energy.
pub fn motion(body: &BodyRef) -> Motion {
    Motion {
        pose: Pose { position: body.position().into(), rotation: body.rotation().into() },
        velocity: body.velocity().into(),
        angular_velocity: body.angular_velocity().into(),
        energy: body.energy(),
    }
}

/// A body as an unnamed actor, in the default colour for `index`.
pub fn actor(body: &BodyRef, index: usize) -> Actor {
    Actor {
        shape: body.shape().clone(),
        kind: body.kind(),
        mass: body.mass(),
        surface: Surface::new(body.friction(), body.restitution()),
        color: if body.kind() == BodyKind::Static {
            STATIC_COLOR
        } else {
            COLORS[index % COLORS.len()]
        },
        name: None,
        skin: None,
    }
}

/// Opens a stream, and spawns every body.
pub(super) fn begin_stream(
    sink: &mut dyn FrameSink,
    spec: &SceneSpec,
    world: &World,
    ids: &[Option<BodyId>],
) -> io::Result<()> {
    let &SceneSpec { dt, gravity, planar, ground, .. } = spec;
    sink.begin(&StreamHeader { dt, gravity: gravity.into(), planar, ground })?;
    for (index, (body, spec)) in bodies(world, ids).flatten().zip(&spec.bodies).enumerate() {
        let default = actor(&body, index);
        let actor = Actor {
            color: spec.color.unwrap_or(default.color),
            name: spec.name.clone(),
            skin: spec.skin.clone(),
            ..default
        };
        sink.spawn(&actor, &motion(&body))?;
    }
    Ok(())
}

pub(super) fn motions(
    world: &World,
    ids: &[Option<BodyId>],
) -> impl Iterator<Item = Option<Motion>> {
    bodies(world, ids).map(|body| body.as_ref().map(motion))
}

/// Records one frame, in which the bodies with the `removed` indices despawn.
pub(super) fn record_frame(
    sink: &mut dyn FrameSink,
    motions: impl Iterator<Item = Option<Motion>>,
    removed: &[usize],
) -> io::Result<()> {
    removed.iter().try_for_each(|&index| sink.despawn(index))?;
    for (index, motion) in motions.enumerate() {
        motion.map_or(Ok(()), |motion| sink.moved(index, &motion))?;
    }
    sink.end_frame()
}
