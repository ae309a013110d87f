//! Changes to the whole world.

use kuzure_core::math::Vec3;

use super::World;
use crate::dynamics::body::GROUND;
use crate::error::{self, Error};

impl World {
    /// The acceleration of free fall, in m/s².
    pub fn gravity(&self) -> [f32; 3] {
        self.settings.gravity
    }

    /// Changes the acceleration of free fall, in m/s², and wakes every body.
    pub fn set_gravity(&mut self, gravity: impl Into<[f32; 3]>) -> Result<(), Error> {
        let gravity = error::vector("gravity", gravity.into())?;
        let gravity = [gravity.x, gravity.y, if self.settings.planar { 0.0 } else { gravity.z }];
        if std::mem::replace(&mut self.settings.gravity, gravity) != gravity {
            self.wake_all();
        }
        Ok(())
    }

    /// Makes the point `origin` the new origin, by subtracting it from every position. Nothing wakes.
    ///
    /// At 8 km, `f32` resolves 1 mm, so a large world should keep its origin near the action. The
    /// ground stays at y = 0, so with one, `origin` must have a y of 0.
    pub fn shift_origin(&mut self, origin: impl Into<[f32; 3]>) -> Result<(), Error> {
        let origin: Vec3 = error::vector("origin", origin.into())?;
        if origin.y != 0.0 && self.settings.ground.is_some() {
            return Err(error::invalid("origin", "must have a y of 0 in a world with a ground"));
        }
        for state in &mut self.bodies.states[1..] {
            state.activity.reference_position -= origin;
            state.pose.position -= origin;
        }
        self.colliders.world[1..].iter_mut().for_each(|collider| collider.pose.position -= origin);
        for joint_state in &mut self.joints.states {
            (0..2)
                .filter(|&side| joint_state.bodies[side] == GROUND)
                .for_each(|side| joint_state.frames[side].position -= origin);
        }
        self.broad.shift(origin);
        self.collider_update.invalidate();
        self.collider_update.strays.forget();
        // Rounding can make two fat AABBs overlap that were apart.
        self.complete_all_pairs();
        self.total_shift += origin.to_f64();
        self.previous.0.iter_mut().for_each(|(_, pose)| pose.position -= origin);
        Ok(())
    }

    pub(crate) fn complete_all_pairs(&mut self) {
        for body in 0..self.bodies.states.len() as u32 {
            if self.bodies.is_dynamic(body) {
                self.complete_pairs(body);
            }
        }
    }

    pub(super) fn wake_all(&mut self) {
        (0..self.bodies.states.len() as u32).for_each(|body| self.keep_awake(body));
    }
}
