//! Saving a world to bytes, and restoring it.
//!
//! A snapshot is [`MAGIC`], the format's version and a checksum, each little-endian, and then two
//! records in `postcard`'s encoding. The first, [`stable_state`], says what the world holds, in terms that
//! every later release reads. The second, [`solver_state`], lets the same release go on with the same bits.

mod shapes;
mod solver_state;
mod stable_state;

use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::settings::Settings;
use crate::world::World;

const MAGIC: &[u8; 8] = b"KUZUSNAP";

/// The version of [`stable_state`].
const VERSION: u32 = 2;

/// Names the layout of [`solver_state`]. The last number changes with it, between releases too.
const ENGINE: &str = concat!(env!("CARGO_PKG_VERSION"), "/4");

#[derive(Serialize, Deserialize)]
struct Contents {
    world: stable_state::StableState,
    engine: String,
    solver_state: Vec<u8>,
}

impl World {
    /// The whole world as bytes, with its ids, contacts, joints and sleepers. To go back to a moment
    /// within one process, `clone` is quicker.
    ///
    /// ```
    /// # use kuzure_rigid::{Body, Settings, World};
    /// let mut world = World::default();
    /// world.add(Body::cuboid([0.5; 3]).at([0.0, 1.0, 0.0]).angular_velocity([1.0, 2.0, 3.0]))?;
    /// let mut copy = World::restore(&world.snapshot(), Settings::default())?;
    /// for _ in 0..100 {
    ///     world.step(1.0 / 60.0)?;
    ///     copy.step(1.0 / 60.0)?;
    /// }
    /// assert_eq!(world.state_hash(), copy.state_hash());
    /// # Ok::<(), kuzure_rigid::Error>(())
    /// ```
    pub fn snapshot(&self) -> Vec<u8> {
        let solver_state = encode(&solver_state::SolverState::of(self));
        seal(&Contents {
            world: stable_state::StableState::of(self),
            engine: ENGINE.into(),
            solver_state,
        })
    }

    /// The world of a [snapshot](World::snapshot). `base` gives the threads and the SIMD path, and the
    /// snapshot all other settings.
    ///
    /// In the release that saved it, the world goes on with the same bits as the original. In a later
    /// one it may differ in detail, since it finds its contacts afresh. The events and impulses of the
    /// last step are not kept.
    pub fn restore(bytes: &[u8], base: Settings) -> Result<Self, Error> {
        let Contents { world, engine, solver_state } = unseal(bytes)?;
        let solver_record = (engine == ENGINE)
            .then(|| postcard::from_bytes::<solver_state::SolverState>(&solver_state));
        let solver_record = solver_record.transpose().map_err(|_| damaged())?;
        world.restore(base, solver_record).map_err(|error| match error {
            Error::Invalid { name: "threads", .. }
            | Error::SimdUnavailable(_)
            | Error::BadSnapshot(_) => error,
            other => Error::BadSnapshot(format!("it is damaged: {other}")),
        })
    }
}

fn encode(record: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(record).expect("records of plain data, with known lengths, always encode")
}

fn seal(contents: &Contents) -> Vec<u8> {
    let body = encode(contents);
    [&MAGIC[..], &VERSION.to_le_bytes(), &crc32fast::hash(&body).to_le_bytes(), &body].concat()
}

fn unseal(bytes: &[u8]) -> Result<Contents, Error> {
    let rest = bytes
        .strip_prefix(MAGIC)
        .ok_or_else(|| Error::BadSnapshot("it is not a Kuzure snapshot".into()))?;
    let (version, rest) = rest.split_first_chunk().ok_or_else(damaged)?;
    let (checksum, body) = rest.split_first_chunk().ok_or_else(damaged)?;
    let version = u32::from_le_bytes(*version);
    if !(1..=VERSION).contains(&version) {
        let cause = format!(
            "its format is version {version}, and this release reads up to {VERSION}; upgrade Kuzure"
        );
        return Err(Error::BadSnapshot(cause));
    }
    let is_whole = crc32fast::hash(body) == u32::from_le_bytes(*checksum);
    is_whole.then(|| postcard::from_bytes(body).ok()).flatten().ok_or_else(damaged)
}

fn damaged() -> Error {
    Error::BadSnapshot("it is damaged or cut short".into())
}

/// Fails unless an invariant of snapshots holds.
fn ensure(holds: bool) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(damaged()) }
}
