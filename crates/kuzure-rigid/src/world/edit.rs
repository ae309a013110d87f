//! Pushing and moving a body.

use kuzure_core::math::{Pose, Vec3};
use kuzure_core::shape::BodyKind;

use super::World;
use crate::dynamics::body::{Body, BodyState, SpatialVec};
use crate::error::{self, Error};

/// A body in a world, to push or move. Each change wakes it, and what rests on it.
///
/// Vectors and points are in the world's frame. What the body cannot do is ignored: a force on one
/// that is not dynamic, a spin of one that is locked, or motion out of a planar world.
#[derive(Debug)]
pub struct BodyMut<'a> {
    world: &'a mut World,
    index: u32,
}

impl<'a> BodyMut<'a> {
    pub(super) fn new(world: &'a mut World, index: u32) -> Self {
        Self { world, index }
    }

    /// Puts the shape's origin at `position`, turned by the quaternion `[x, y, z, w]`. The body
    /// jumps there; to move a kinematic body smoothly, set its velocity.
    pub fn set_pose(
        &mut self,
        position: impl Into<[f32; 3]>,
        rotation: impl Into<[f32; 4]>,
    ) -> Result<(), Error> {
        let position = error::vector("position", position.into())?;
        let pose = Pose { position, rotation: error::rotation(rotation.into())? };
        let centre = pose.transform(self.world.bodies.infos[self.index as usize].centre);
        self.state().teleport(centre, pose.rotation);
        self.world.mark_teleported(self.index);
        Ok(())
    }

    /// Sets the velocity of the centre of mass, in m/s.
    pub fn set_velocity(&mut self, velocity: impl Into<[f32; 3]>) -> Result<(), Error> {
        let angular = self.state().velocity.angular;
        self.set_spatial_velocity(SpatialVec::new(velocity.into().into(), angular))
    }

    /// Sets the angular velocity, in rad/s.
    pub fn set_angular_velocity(
        &mut self,
        angular_velocity: impl Into<[f32; 3]>,
    ) -> Result<(), Error> {
        let linear = self.state().velocity.linear;
        self.set_spatial_velocity(SpatialVec::new(linear, angular_velocity.into().into()))
    }

    /// Applies a force in newtons at the centre of mass, throughout the next step.
    pub fn apply_force(&mut self, force: impl Into<[f32; 3]>) -> Result<(), Error> {
        self.add_force(SpatialVec::new(finite("force", force)?, Vec3::ZERO))
    }

    /// Applies a force in newtons at a point, throughout the next step.
    pub fn apply_force_at(
        &mut self,
        force: impl Into<[f32; 3]>,
        point: impl Into<[f32; 3]>,
    ) -> Result<(), Error> {
        let wrench = SpatialVec::from_force(finite("force", force)?, self.arm(point)?);
        self.add_force(wrench)
    }

    /// Applies a torque in newton metres, throughout the next step.
    pub fn apply_torque(&mut self, torque: impl Into<[f32; 3]>) -> Result<(), Error> {
        self.add_force(SpatialVec::new(Vec3::ZERO, finite("torque", torque)?))
    }

    /// Applies an impulse in newton seconds at the centre of mass, at once.
    pub fn apply_impulse(&mut self, impulse: impl Into<[f32; 3]>) -> Result<(), Error> {
        self.add_impulse(SpatialVec::new(finite("impulse", impulse)?, Vec3::ZERO))
    }

    /// Applies an impulse in newton seconds at a point, at once.
    pub fn apply_impulse_at(
        &mut self,
        impulse: impl Into<[f32; 3]>,
        point: impl Into<[f32; 3]>,
    ) -> Result<(), Error> {
        let wrench = SpatialVec::from_force(finite("impulse", impulse)?, self.arm(point)?);
        self.add_impulse(wrench)
    }

    /// Applies an angular impulse in newton metre seconds, at once.
    pub fn apply_angular_impulse(&mut self, impulse: impl Into<[f32; 3]>) -> Result<(), Error> {
        self.add_impulse(SpatialVec::new(Vec3::ZERO, finite("angular_impulse", impulse)?))
    }

    /// Sets the [weight](kuzure_core::shape::Voxels::set) of some cells of a body that is made of
    /// voxels, and wakes what touched them. A weight of 0 empties a cell.
    ///
    /// For a static body the cost follows the cells that change. Any other is weighed afresh, and
    /// must keep a cell.
    pub fn set_voxels(
        &mut self,
        cells: impl IntoIterator<Item = ([i32; 3], f32)>,
    ) -> Result<(), Error> {
        self.world.set_voxels(self.index, &cells.into_iter().collect::<Vec<_>>())
    }

    /// Changes anything about the body: its shape, kind, mass, surface, layers and so on. It keeps its
    /// id and its joints, and its contacts are found afresh.
    ///
    /// `change` gets the body as it is now, with its density rather than its mass.
    ///
    /// ```
    /// # use kuzure_rigid::{Body, BodyKind, World};
    /// # let mut world = World::default();
    /// # let id = world.add(Body::sphere(0.5).kind(BodyKind::Static))?;
    /// world.body_mut(id)?.redefine(|body| body.kind(BodyKind::Dynamic).friction(0.1))?;
    /// # Ok::<(), kuzure_rigid::Error>(())
    /// ```
    pub fn redefine(&mut self, change: impl FnOnce(Body) -> Body) -> Result<(), Error> {
        let state = *self.state();
        let body = change(Body::of(&self.world.bodies.infos[self.index as usize], &state));
        let mut built = body.asleep(false).build(self.world.settings.planar)?;
        if built.info.kind == BodyKind::Dynamic {
            built.state.external = built
                .state
                .external
                .plus(SpatialVec::new(state.external.force, state.external.torque));
        }
        self.world.reinstall(self.index, built);
        Ok(())
    }

    /// Sets the number that is kept with the body. Nothing wakes.
    pub fn set_user_data(&mut self, user_data: u64) {
        self.world.bodies.infos[self.index as usize].properties.user_data = user_data;
    }

    /// Wakes the body and its island, and keeps them awake for half a second at least.
    pub fn wake(&mut self) {
        self.world.keep_awake(self.index);
    }

    fn state(&mut self) -> &mut BodyState {
        &mut self.world.bodies.states[self.index as usize]
    }

    fn arm(&mut self, point: impl Into<[f32; 3]>) -> Result<Vec3, Error> {
        Ok(error::vector("point", point.into())? - self.state().pose.position)
    }

    fn response(&mut self, wrench: SpatialVec) -> SpatialVec {
        let planar = self.world.settings.planar;
        self.state().world_inv_mass(planar).response(wrench, planar)
    }

    fn add_impulse(&mut self, impulse: SpatialVec) -> Result<(), Error> {
        let velocity = self.state().velocity + self.response(impulse);
        self.set_spatial_velocity(velocity)
    }

    fn add_force(&mut self, wrench: SpatialVec) -> Result<(), Error> {
        let load = self.state().external.plus(wrench);
        let response = self.response(SpatialVec::new(load.force, load.torque));
        error::vector("acceleration", response.linear.into())?;
        error::vector("angular_acceleration", response.angular.into())?;
        if self.world.bodies.is_dynamic(self.index) && wrench != SpatialVec::default() {
            self.state().external = load;
            self.wake();
        }
        Ok(())
    }

    fn set_spatial_velocity(&mut self, velocity: SpatialVec) -> Result<(), Error> {
        error::vector("velocity", velocity.linear.into())?;
        error::vector("angular_velocity", velocity.angular.into())?;
        let velocity = self.world.bodies.infos[self.index as usize]
            .allowed_velocity(velocity, self.world.settings.planar);
        if velocity != self.state().velocity {
            let state = self.state();
            state.velocity = velocity;
            // Its speculative contacts allowed only for its old speed.
            (state.activity.stale, state.activity.fast) = (1.0, 1.0);
            self.wake();
        }
        Ok(())
    }
}

fn finite(name: &'static str, vector: impl Into<[f32; 3]>) -> Result<Vec3, Error> {
    let vector = vector.into();
    vector
        .into_iter()
        .try_for_each(|part| error::between(name, part, f32::MIN, f32::MAX).map(drop))?;
    Ok(vector.into())
}
