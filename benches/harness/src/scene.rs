//! The part of Kuzure's scene format that every engine can be given alike.
//!
//! Any other key is refused, because ignoring it would measure a different scene.

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::{Joint, Pose, Shape};

/// Bodies and the world they are in. The defaults are those of a scene file.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Scene {
    /// The version of the format.
    pub version: u32,
    /// In m/s².
    pub gravity: [f32; 3],
    /// The length of a step in s.
    pub dt: f32,
    /// The length of a full run in s, if the scene has one.
    pub seconds: Option<f32>,
    /// The floor at y = 0.
    pub ground: Ground,
    /// Whether bodies at rest may fall asleep.
    pub sleep: bool,
    /// The bodies, without the ground.
    pub bodies: Vec<Body>,
    /// The joints.
    pub joints: Vec<Joint>,
}

/// The floor at y = 0.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Ground {
    /// A floor with the default surface, or none.
    Present(bool),
    /// A floor with this surface.
    Of(Surface),
}

/// How the ground grips and bounces.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Surface {
    /// A pair uses the geometric mean.
    pub friction: f32,
    /// A pair uses the larger.
    pub restitution: f32,
}

/// A rigid body of one shape.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Body {
    /// The shape, centred on the body.
    pub shape: Shape,
    /// Whether it moves.
    #[serde(default)]
    pub kind: Kind,
    /// The centre in m.
    #[serde(default)]
    pub position: [f32; 3],
    /// A unit quaternion: x, y, z, w.
    #[serde(default = "unrotated")]
    pub rotation: [f32; 4],
    /// In m/s.
    #[serde(default)]
    pub velocity: [f32; 3],
    /// In rad/s.
    #[serde(default)]
    pub angular_velocity: [f32; 3],
    /// In kg/m³.
    #[serde(default = "density")]
    pub density: f32,
    /// A pair uses the geometric mean.
    #[serde(default = "friction")]
    pub friction: f32,
    /// A pair uses the larger.
    #[serde(default)]
    pub restitution: f32,
    /// Whether it starts asleep.
    #[serde(default)]
    pub asleep: bool,
    /// The layers that it collides with. Every body is in layer 1.
    #[serde(default = "every_layer")]
    pub mask: u32,
}

/// Whether a body moves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// Moved by gravity and contacts.
    #[default]
    Dynamic,
    /// Never moves.
    Static,
    /// Keeps its velocity, whatever it hits.
    Kinematic,
}

fn unrotated() -> [f32; 4] {
    [0.0, 0.0, 0.0, 1.0]
}

fn every_layer() -> u32 {
    u32::MAX
}

fn density() -> f32 {
    1000.0
}

fn friction() -> f32 {
    0.6
}

impl Default for Surface {
    fn default() -> Self {
        Self { friction: friction(), restitution: 0.0 }
    }
}

impl Default for Scene {
    fn default() -> Self {
        Self {
            version: 1,
            gravity: [0.0, -9.8, 0.0],
            dt: 1.0 / 60.0,
            seconds: None,
            ground: Ground::Present(true),
            sleep: true,
            bodies: Vec::new(),
            joints: Vec::new(),
        }
    }
}

impl Scene {
    /// Reads a scene file. The values are checked here because the peers, as built, check none.
    pub fn from_json(text: &str) -> Result<Self> {
        let mut scene: Self = serde_json::from_str(text)?;
        ensure!(scene.version == 1, "`version` must be 1");
        ensure!(is_positive(scene.dt), "`dt` must be positive");
        ensure!(scene.seconds.is_none_or(is_positive), "`seconds` must be positive");
        ensure!(scene.gravity.iter().all(|x| x.is_finite()), "`gravity` must be finite");
        ensure!(scene.bodies.iter().any(|body| body.kind == Kind::Dynamic), "no body is dynamic");
        scene.surface().map_or(Ok(()), Surface::check).context("ground")?;
        for (index, body) in scene.bodies.iter_mut().enumerate() {
            body.check_and_normalise().with_context(|| format!("bodies[{index}]"))?;
        }
        for (index, joint) in scene.joints.iter().enumerate() {
            joint.check(scene.bodies.len()).with_context(|| format!("joints[{index}]"))?;
        }
        Ok(scene)
    }

    /// The surface of the ground, if there is one.
    pub fn surface(&self) -> Option<Surface> {
        match self.ground {
            Ground::Present(present) => present.then(Surface::default),
            Ground::Of(surface) => Some(surface),
        }
    }

    /// The ground as a static box, for an engine without an endless floor.
    pub fn slab(&self) -> Option<Body> {
        /// Room in m for whatever falls off the scene. Far more would cost precision in `f32`.
        const MARGIN: f32 = 200.0;
        /// In m: more than a body falls in a step.
        const HALF_DEPTH: f32 = 2.0;

        let Surface { friction, restitution } = self.surface()?;
        let reach = self.bodies.iter().flat_map(|body| body.position).map(f32::abs);
        let half = (reach.fold(0.0, f32::max) + MARGIN).ceil();
        let slab = Body::cuboid([half, HALF_DEPTH, half], [0.0, -HALF_DEPTH, 0.0]);
        Some(Body { kind: Kind::Static, friction, restitution, ..slab })
    }
}

impl Surface {
    fn check(self) -> Result<()> {
        ensure!(self.friction == 0.0 || is_positive(self.friction), "`friction` must be 0 or more");
        ensure!((0.0..=1.0).contains(&self.restitution), "`restitution` must be from 0 to 1");
        Ok(())
    }
}

impl Body {
    /// A dynamic box at rest, of the default material.
    pub fn cuboid(half_extents: [f32; 3], position: [f32; 3]) -> Self {
        Self {
            shape: Shape::Box { half_extents },
            kind: Kind::Dynamic,
            position,
            rotation: unrotated(),
            velocity: [0.0; 3],
            angular_velocity: [0.0; 3],
            density: density(),
            friction: friction(),
            restitution: 0.0,
            asleep: false,
            mask: every_layer(),
        }
    }

    /// A dynamic body at rest, of the default material.
    pub fn new(shape: Shape, position: [f32; 3]) -> Self {
        Self { shape, ..Self::cuboid([0.0; 3], position) }
    }

    /// Whether it collides with other bodies and the ground.
    pub fn collides(&self) -> bool {
        self.mask & 1 == 1
    }

    /// Where the body starts.
    pub fn pose(&self) -> Pose {
        Pose { position: self.position, rotation: self.rotation }
    }

    fn check_and_normalise(&mut self) -> Result<()> {
        ensure!(
            self.shape.is_valid(),
            "`shape` has no size, a bad index or a part that is no hull"
        );
        let is_mesh = matches!(self.shape, Shape::Mesh { .. });
        ensure!(!is_mesh || self.kind == Kind::Static, "a mesh must be static");
        ensure!(is_positive(self.density), "`density` must be positive");
        Surface { friction: self.friction, restitution: self.restitution }.check()?;
        let motion = [self.position, self.velocity, self.angular_velocity];
        let finite = motion.as_flattened().iter().all(|x| x.is_finite());
        ensure!(finite, "position and velocities must be finite");
        let length = self.rotation.iter().map(|x| x * x).sum::<f32>().sqrt();
        ensure!(is_positive(length), "`rotation` must be finite and not zero");
        self.rotation = self.rotation.map(|x| x / length);
        Ok(())
    }
}

pub(crate) fn is_positive(x: f32) -> bool {
    x.is_finite() && x > 0.0
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_body(keys: &str) -> Result<Scene> {
        let shape = r#""shape": {"type": "sphere", "radius": 1}"#;
        Scene::from_json(&format!(r#"{{"bodies": [{{{shape}, {keys}}}]}}"#))
    }

    #[test]
    fn a_file_gets_the_defaults_of_the_format_and_a_unit_rotation() {
        let scene = with_body(r#""rotation": [0, 2, 0, 0]"#).unwrap();
        assert_eq!(scene.bodies[0].rotation, [0.0, 1.0, 0.0, 0.0]);
        assert_eq!((scene.bodies[0].density, scene.surface().unwrap().friction), (1000.0, 0.6));
    }

    #[test]
    fn a_bad_value_or_a_key_that_would_be_ignored_is_named() {
        for (key, value) in [("density", "0"), ("rotation", "[0, 0, 0, 0]"), ("remove_at", "1")] {
            let error = with_body(&format!(r#""{key}": {value}"#)).unwrap_err();
            assert!(format!("{error:#}").contains(key), "{error:#}");
        }
    }
}
