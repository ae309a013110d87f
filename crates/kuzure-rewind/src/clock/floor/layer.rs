//! One second of the floor clock: its past by the plain backward step, and its future.

use kuzure_core::frames::{Actor, FrameSink, Motion, Recording, StreamHeader, Surface};
use kuzure_core::math::Vec3;
use kuzure_core::random::{self, Rng};
use kuzure_core::shape::{BodyKind, Shape};
use kuzure_rigid::{Backward, Body, BodyId, Settings, World};

use super::digits::{self, Block};
use super::{BOUNDS, tray};
use crate::error::Error;
use crate::flight::GRAVITY_VECTOR;
use crate::playback::body_motion;
use crate::tuning::GRAVITY;
use crate::tuning::clock::{
    BLOCK_COLORS, BLOCK_GAP, BLOCK_MASS, BLOCK_SURFACE, CELL, CLOCK_FPS, CLOCK_LEAD, ENERGY_BUDGET,
    FORMED_DRIFT, FORMED_LEAN, FORMED_LIFT, FORMED_SQUEEZE, LAYER_ATTEMPTS, LIFT_OFF, MIN_TOUCHING,
    PAST_FRAMES,
};

/// The frames of a layer before its time.
const LEAD_FRAMES: usize = CLOCK_LEAD as usize * CLOCK_FPS;

const DT: f32 = 1.0 / CLOCK_FPS as f32;

/// The motion of every block in one frame, if it is present.
type Frame = Vec<Option<Motion>>;

/// The blocks of a second in their world.
#[derive(Clone, Debug)]
struct Stage {
    world: World,
    bodies: Vec<BodyId>,
}

/// One way to cut a second's digits and set them moving, and as much of its past as is known.
#[derive(Clone, Debug)]
struct Attempt {
    blocks: Vec<Block>,
    formed: Stage,
    earliest: Stage,
    backward: Backward,
    /// The surface that the blocks have in `earliest`.
    surface: Surface,
    /// The formed frame, and those before it from the latest to the earliest.
    past: Vec<Frame>,
}

/// The search for a second's past. It goes step by step, so that a live clock can spread it over
/// its frames.
#[derive(Clone, Debug)]
pub(in crate::clock) struct Search {
    pub second: u32,
    seed: u64,
    attempts: u64,
    running: Option<Attempt>,
    best: Option<(f32, Attempt)>,
}

impl Search {
    pub fn new(second: u32, seed: u64) -> Self {
        Self { second, seed, attempts: 0, running: None, best: None }
    }

    /// Takes up to `steps` backward steps, or until a past is good enough.
    pub fn advance(&mut self, steps: usize) -> Result<(), Error> {
        for _ in 0..steps {
            let best = self.best.as_ref().map_or(f32::MIN, |best| best.0);
            if best >= MIN_TOUCHING || self.attempts == LAYER_ATTEMPTS {
                break;
            }
            let seed = random::hash(self.seed, [self.second.into(), self.attempts]);
            let start = || Attempt::new(self.second, &mut Rng::new(seed));
            let mut attempt = self.running.take().map_or_else(start, Ok)?;
            attempt.step()?;
            if attempt.past.len() <= PAST_FRAMES {
                self.running = Some(attempt);
                continue;
            }
            self.attempts += 1;
            let score = score(&attempt.blocks, &attempt.past);
            if score > best {
                self.best = Some((score, attempt));
            }
        }
        Ok(())
    }

    /// The motion of the second, from [`CLOCK_LEAD`] seconds before it until `future` frames after
    /// it, or until its blocks are at rest.
    pub fn finish(mut self, color: Option<[u8; 3]>, future: usize) -> Result<Recording, Error> {
        self.advance(usize::MAX)?;
        let (_, mut best) = self.best.ok_or(Error::Unsolvable("the blocks have no past"))?;
        best.step_to_entries()?;
        let Attempt { blocks, formed, past, .. } = best;
        let color = color.unwrap_or(BLOCK_COLORS[self.second as usize % BLOCK_COLORS.len()]);
        let absent = LEAD_FRAMES + 1 - past.len();
        record(&blocks, color, absent, past.into_iter().rev().chain(formed.future(future)?))
    }
}

impl Attempt {
    fn new(second: u32, rng: &mut Rng) -> Result<Self, Error> {
        let blocks = digits::blocks(second, rng);
        let lifts = u8::from(second.is_multiple_of(10)) + u8::from(second.is_multiple_of(60));
        let formed = Stage::new(&blocks, FORMED_LIFT * f32::from(lifts), rng)?;
        let (earliest, past) = (formed.clone(), vec![formed.frame()]);
        let backward = Backward::default().lift_off(LIFT_OFF).seed(rng.bits());
        Ok(Self { blocks, formed, earliest, backward, surface: BLOCK_SURFACE, past })
    }

    fn step(&mut self) -> Result<(), Error> {
        let latest = self.earliest.frame();
        let Stage { world, bodies } = &mut self.earliest;
        let spare = |motion: &Motion| ENERGY_BUDGET * GRAVITY * BLOCK_MASS - motion.energy;
        let is_spent = latest.iter().flatten().map(spare).sum::<f32>() < 0.0;
        let surface = if is_spent { Surface::new(0.0, 1.0) } else { BLOCK_SURFACE };
        if std::mem::replace(&mut self.surface, surface) != surface {
            for (&id, _) in bodies.iter().zip(latest).filter(|(_, motion)| motion.is_some()) {
                world.body_mut(id)?.redefine(|body| with_surface(body, surface))?;
            }
        }
        world.step_backward(DT, self.backward)?;
        self.past.push(self.earliest.frame());
        Ok(())
    }

    /// Steps on, in the fog, until each block has been between impacts for some frames, and takes
    /// it out there. One that appeared in the middle of a bounce would seem to gain speed.
    fn step_to_entries(&mut self) -> Result<(), Error> {
        let is_calm = |pair: &[Frame], block: usize| {
            pair[0][block].zip(pair[1][block]).is_some_and(|(a, b)| {
                (a.velocity - b.velocity).length() < 1.5 * GRAVITY * DT
                    && (a.angular_velocity - b.angular_velocity).length() < 0.2
            })
        };
        while self.past.len() <= LEAD_FRAMES {
            let recent = &self.past[self.past.len() - 4..];
            for (block, &id) in self.earliest.bodies.iter().enumerate() {
                if recent.windows(2).all(|pair| is_calm(pair, block)) {
                    self.earliest.world.remove(id)?;
                }
            }
            if self.earliest.frame().iter().all(Option::is_none) {
                break;
            }
            self.step()?;
        }
        Ok(())
    }
}

/// The share of the blocks that touch the floor or a wall, less one for each that comes from
/// beyond them.
fn score(blocks: &[Block], past: &[Frame]) -> f32 {
    let near = BLOCK_GAP * CELL;
    let points = blocks.iter().enumerate().map(|(index, block)| {
        let (mut touches, mut strays) = (false, false);
        for Motion { pose, .. } in past.iter().filter_map(|frame| frame[index]) {
            let reach = pose.rotation.matrix().abs() * block.half_extents;
            let Vec3 { x, y, .. } = pose.position;
            touches |= y - reach.y < near || x.abs() + reach.x > BOUNDS.max.x - near;
            strays |= x.abs() > BOUNDS.max.x || y < 0.0;
        }
        if strays { -1.0 } else { f32::from(touches) / blocks.len() as f32 }
    });
    points.sum()
}

fn record(
    blocks: &[Block],
    color: [u8; 3],
    empty_frames: usize,
    frames: impl Iterator<Item = Frame>,
) -> Result<Recording, Error> {
    let mut recording = Recording::default();
    recording.begin(&StreamHeader {
        dt: DT,
        gravity: GRAVITY_VECTOR,
        planar: true,
        ground: None,
    })?;
    (0..empty_frames).try_for_each(|_| recording.end_frame())?;
    let mut actors = vec![None; blocks.len()];
    for frame in frames {
        for ((block, actor), motion) in blocks.iter().zip(&mut actors).zip(frame) {
            recording.set_motion(actor, motion, || Actor {
                shape: Shape::cuboid(block.half_extents),
                kind: BodyKind::Dynamic,
                mass: BLOCK_MASS,
                surface: BLOCK_SURFACE,
                color,
                name: None,
                skin: None,
            })?;
        }
        recording.end_frame()?;
    }
    Ok(recording)
}

fn with_surface(body: Body, surface: Surface) -> Body {
    body.friction(surface.friction).restitution(surface.restitution)
}

impl Stage {
    fn new(blocks: &[Block], lift: f32, rng: &mut Rng) -> Result<Self, Error> {
        let settings = Settings::default().planar(true).threads(1).gravity(GRAVITY_VECTOR);
        let mut world = World::new(settings.ground(None))?;
        for slab in tray() {
            let body = Body::cuboid(slab.size() * 0.5).at(slab.centre()).kind(BodyKind::Static);
            world.add(with_surface(body, BLOCK_SURFACE))?;
        }
        let lean = FORMED_LEAN.copysign(rng.between(-1.0, 1.0));
        let add = |block: &Block| {
            let [drift, spin] = FORMED_DRIFT.map(|most| rng.between(-most, most));
            let Vec3 { x, y, .. } = block.centre;
            let sideways = drift + lean * (y - 0.5 * digits::SIZE[1]) - FORMED_SQUEEZE * x;
            let body = Body::cuboid(block.half_extents)
                .at([x, y + lift, 0.0])
                .velocity([sideways, 0.0, 0.0])
                .angular_velocity([0.0, 0.0, spin - lean]);
            world.add(with_surface(body.mass(BLOCK_MASS), BLOCK_SURFACE))
        };
        let bodies = blocks.iter().map(add).collect::<Result<_, _>>()?;
        Ok(Self { world, bodies })
    }

    fn frame(&self) -> Frame {
        self.bodies.iter().map(|&id| Some(body_motion(&self.world.body(id).ok()?))).collect()
    }

    /// Up to `count` frames after the formed one. They end early once every block is at rest.
    fn future(mut self, count: usize) -> Result<Vec<Frame>, Error> {
        let mut frames: Vec<Frame> = Vec::new();
        while frames.len() < count && !matches!(&frames[..], [.., before, last] if before == last) {
            self.world.step(DT)?;
            frames.push(self.frame());
        }
        Ok(frames)
    }
}
