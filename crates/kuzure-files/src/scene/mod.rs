//! Scene files.
//!
//! A file and an override are read alike: each key that is present changes a scene, which for a
//! file starts from the defaults.

pub(crate) mod body;
mod joint;
mod settings;
pub(crate) mod shape;

use std::sync::Arc;

use kuzure_core::frames::{Skin, Surface};
use kuzure_core::shape::{BodyKind, Shape};

pub use joint::{JointSpec, JointType, SpringSpec};
pub(crate) use settings::check_version;

use crate::FileError;
use crate::document::{self, Entry, Field, Node, ParseError, Value};

/// The version of the format that this release writes, and the latest that it reads.
pub const VERSION: u32 = 1;

/// The surface of bodies and of the ground, unless a scene says otherwise.
pub const SURFACE: Surface = Surface::new(0.6, 0.0);

/// The contents of a scene file.
#[derive(Clone, Debug, PartialEq)]
pub struct SceneSpec {
    /// In m/s².
    pub gravity: [f32; 3],
    /// Seconds in a step.
    pub dt: f32,
    /// The default length of a run, in seconds.
    pub seconds: f32,
    /// Whether all motion is in x and y.
    pub planar: bool,
    /// The floor at y = 0.
    pub ground: Option<Surface>,
    /// Whether bodies at rest fall asleep.
    pub sleep: bool,
    /// The contact solver.
    pub solver: SolverSpec,
    /// The bodies, in order.
    pub bodies: Vec<BodySpec>,
    /// The joints, in order.
    pub joints: Vec<JointSpec>,
}

/// A solver. What is `None` is left to the engine.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SolverSpec {
    /// Chooses a solver for each island.
    Auto {
        /// The extra work allowed in a step.
        budget: Option<u32>,
    },
    /// Substepped soft contacts.
    Soft,
    /// Converged stiff contacts.
    Exact,
    /// The textbook solver.
    Classic {
        /// Sweeps over the contacts in a step.
        iterations: Option<u32>,
        /// The penetration, in metres, that is left uncorrected.
        slop: Option<f32>,
        /// The fraction of the remaining penetration that a step removes.
        percent: Option<f32>,
    },
}

/// A body's mass, or its density.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Weight {
    /// In kg/m³.
    Density(f32),
    /// In kilograms.
    Mass(f32),
}

/// One body of a scene.
#[derive(Clone, Debug, PartialEq)]
pub struct BodySpec {
    /// Its shape.
    pub shape: Shape,
    /// Dynamic, static or kinematic.
    pub kind: BodyKind,
    /// In metres.
    pub position: [f32; 3],
    /// A quaternion `[x, y, z, w]` of any length but 0.
    pub rotation: [f32; 4],
    /// In m/s.
    pub velocity: [f32; 3],
    /// In rad/s.
    pub angular_velocity: [f32; 3],
    /// Its mass or density.
    pub weight: Weight,
    /// Its friction and restitution.
    pub surface: Surface,
    /// Whether its rotation is locked.
    pub lock_rotation: bool,
    /// In 1/s.
    pub linear_damping: f32,
    /// In 1/s.
    pub angular_damping: f32,
    /// The factor on gravity for this body.
    pub gravity_scale: f32,
    /// The layers that it is in, one bit each.
    pub layers: u32,
    /// The layers that it collides with.
    pub mask: u32,
    /// Whether it only reports what overlaps it.
    pub sensor: bool,
    /// The velocity at which its surface slides, in its own frame.
    pub surface_velocity: [f32; 3],
    /// Whether its contacts make events.
    pub report_contacts: bool,
    /// Whether it starts asleep.
    pub asleep: bool,
    /// A number for the user.
    pub user_data: u64,
    /// Its name in outputs and overrides.
    pub name: Option<String>,
    /// Its colour in sRGB.
    pub color: Option<[u8; 3]>,
    /// What is drawn in place of its shape. A file cannot give one.
    pub skin: Option<Arc<Skin>>,
    /// The time, in seconds, at which it leaves the world.
    pub remove_at: Option<f32>,
}

impl Default for SceneSpec {
    fn default() -> Self {
        Self {
            gravity: [0.0, -9.8, 0.0],
            dt: 1.0 / 60.0,
            seconds: 5.0,
            planar: false,
            ground: Some(SURFACE),
            sleep: true,
            solver: SolverSpec::Auto { budget: None },
            bodies: Vec::new(),
            joints: Vec::new(),
        }
    }
}

impl BodySpec {
    /// A dynamic body at rest, with every default.
    pub fn new(shape: Shape, position: [f32; 3]) -> Self {
        Self {
            shape,
            kind: BodyKind::Dynamic,
            position,
            rotation: [0.0, 0.0, 0.0, 1.0],
            velocity: [0.0; 3],
            angular_velocity: [0.0; 3],
            weight: Weight::Density(1000.0),
            surface: SURFACE,
            lock_rotation: false,
            linear_damping: 0.0,
            angular_damping: 0.0,
            gravity_scale: 1.0,
            layers: 1,
            mask: u32::MAX,
            surface_velocity: [0.0; 3],
            sensor: false,
            report_contacts: false,
            asleep: false,
            user_data: 0,
            name: None,
            color: None,
            skin: None,
            remove_at: None,
        }
    }
}

impl SceneSpec {
    /// Reads TOML or JSON. Errors carry the file's `name`.
    pub fn parse(name: &str, bytes: &[u8]) -> Result<Self, FileError> {
        let (text, decode_error) = document::decode(bytes);
        let locate = |error: ParseError| FileError::new(name, error.cause).at(&text, error.offset);
        if text.contains('\0') {
            return Err(FileError::new(
                name,
                "this is binary data, not a TOML or JSON scene or a voxel model",
            ));
        }
        if let Some(error) = decode_error {
            return Err(locate(error));
        }
        let root =
            document::parse(&text, name.to_lowercase().ends_with(".json")).map_err(locate)?;
        let mut scene = Self::default();
        settings::apply(&mut scene, &Field::root(&root)).map_err(locate)?;
        Ok(scene)
    }

    /// Sets one dotted key, such as `bodies.0.mass`. The value is TOML, JSON or a bare word.
    pub fn set(&mut self, key: &str, value: &str) -> Result<(), FileError> {
        /// More parts than any valid key has.
        const MAX_PARTS: usize = 32;
        let root =
            key.rsplitn(MAX_PARTS, '.').fold(document::parse_value(value.trim()), |node, part| {
                Node {
                    offset: 0,
                    value: Value::Table(vec![Entry { offset: 0, key: part.trim().into(), node }]),
                }
            });
        settings::apply(self, &Field::root(&root))
            .map_err(|error| FileError::new(format_args!("{key}={value}"), error.cause))
    }
}

/// Applies each entry of a table to the items that its key selects: by index, by name, or all with
/// `*`.
fn change_each<T>(
    items: &mut [T],
    name: fn(&T) -> Option<&str>,
    table: &Field,
    what: &str,
    mut apply: impl FnMut(&mut T, &Field) -> Result<(), ParseError>,
) -> Result<(), ParseError> {
    let Some(last) = items.len().checked_sub(1) else {
        return Err(table
            .error(format_args!("must be a list; in TOML, start each {what} with [[{table}]]")));
    };
    for (key, change) in table.entries() {
        let (index, mut found) = (key.parse::<usize>().ok(), false);
        for (at, item) in items.iter_mut().enumerate() {
            if index.map_or(key == "*" || name(item) == Some(key), |index| at == index) {
                apply(item, &change)?;
                found = true;
            }
        }
        if !found {
            let ways = format!("use an index from 0 to {last}, a {what}'s name, or *");
            return Err(change.error(format_args!("is no {what}; {ways}")));
        }
    }
    Ok(())
}
