//! Changes to the whole world.

use kuzure_core::math::Vec3;

use super::World;
use crate::body::GROUND;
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
            self.rouse_all();
        }
        Ok(())
    }

    /// Makes the point `origin` the new origin, by subtracting it from every position. Nothing wakes.
    ///
    /// `f32` tells a millimetre 8 km out, so a large world should keep its origin near the action. The
    /// ground stays at y = 0, so with one, `origin` must have a y of 0.
    pub fn shift_origin(&mut self, origin: impl Into<[f32; 3]>) -> Result<(), Error> {
        let origin: Vec3 = error::vector("origin", origin.into())?;
        if origin.y != 0.0 && self.settings.ground.is_some() {
            return Err(error::invalid("origin", "must have a y of 0 in a world with a ground"));
        }
        for state in &mut self.bodies.states[1..] {
            state.rest.anchor -= origin;
            state.place.position -= origin;
        }
        self.colliders.placed[1..]
            .iter_mut()
            .for_each(|collider| collider.place.position -= origin);
        for link in &mut self.joints.links {
            (0..2)
                .filter(|&side| link.ends[side] == GROUND)
                .for_each(|side| link.frames[side].position -= origin);
        }
        self.broad.shift(origin);
        self.placer.invalidate();
        // Rounding can make two boxes meet that were apart.
        self.complete_all_pairs();
        Ok(())
    }

    pub(crate) fn complete_all_pairs(&mut self) {
        for body in 0..self.bodies.states.len() as u32 {
            if self.bodies.is_dynamic(body) {
                self.complete_pairs(body);
            }
        }
    }

    pub(super) fn rouse_all(&mut self) {
        (0..self.bodies.states.len() as u32).for_each(|body| self.rouse(body));
    }
}
