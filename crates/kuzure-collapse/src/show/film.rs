//! A collapse as a stream of actors: the ruin in tiles, and each piece as one body.

use std::collections::{BTreeMap, BTreeSet};
use std::io;

use kuzure_core::frames::{Actor, FrameSink, Motion, StreamHeader, Surface};
use kuzure_core::math::{Pose, Vec3};
use kuzure_core::shape::{BodyKind, Part, Shape};
use kuzure_rigid::{BodyId, BodyRef};
use kuzure_statics::frame::GRAVITY;
use kuzure_voxel::{Cell, Region};

use super::boxes::{Color, Mould};
use super::{Collapse, DT};
use crate::debris::{Lump, centre, offset, pose};

/// The edge of a tile of the ruin, in cells. A tile is drawn afresh when any of it changes.
const TILE: i32 = 8;

/// The edge of an attached block, such as a torch, in voxels.
const RIDER: f32 = 0.4;

/// A piece of more voxels than this is drawn without the bricks that cannot be seen.
const HOLLOW: usize = 200;

const IRON: Color = [58, 62, 72];

/// Follows a [`Collapse`] into a sink.
pub struct Film {
    mould: Mould,
    actors: usize,
    tiles: BTreeMap<Cell, usize>,
    bodies: BTreeMap<BodyId, usize>,
}

fn faces([x, y, z]: Cell) -> [Cell; 6] {
    [[x, y + 1, z], [x - 1, y, z], [x + 1, y, z], [x, y, z - 1], [x, y, z + 1], [x, y - 1, z]]
}

fn motion(body: &BodyRef) -> Motion {
    let (velocity, angular_velocity) = (body.velocity().into(), body.angular_velocity().into());
    Motion { pose: pose(body), velocity, angular_velocity, energy: body.energy() }
}

fn actor(shape: Shape, mass: f32, color: Color, name: String) -> Actor {
    let kind = if mass > 0.0 { BodyKind::Dynamic } else { BodyKind::Static };
    Actor { shape, kind, mass, surface: Surface::default(), color, name: Some(name) }
}

impl Film {
    /// What a film's stream must begin with.
    pub fn stage() -> StreamHeader {
        let gravity = Vec3::new(0.0, -GRAVITY as f32, 0.0);
        StreamHeader { dt: DT, gravity, planar: false, ground: Some(Surface::default()) }
    }

    /// Starts on a stream that has spawned `actors` actors already.
    pub fn new(collapse: &Collapse, actors: usize) -> Self {
        let mould = Mould::for_count(collapse.live.len());
        Self { mould, actors, tiles: BTreeMap::new(), bodies: BTreeMap::new() }
    }

    /// Sends one frame.
    pub fn frame(&mut self, collapse: &mut Collapse, sink: &mut dyn FrameSink) -> io::Result<()> {
        let mut changed = std::mem::take(&mut collapse.changed);
        if self.tiles.is_empty() {
            changed.extend(collapse.live.voxels().map(|voxel| voxel.0));
            changed.extend(collapse.riders.keys());
        }
        self.paint(collapse, changed, &|_, color| color, sink)?;

        let present = |id: &BodyId| collapse.world.body(*id).is_ok();
        self.bodies.iter().filter(|it| !present(it.0)).try_for_each(|it| sink.despawn(*it.1))?;
        self.bodies.retain(|id, _| present(id));
        for body in collapse.world.bodies().filter(|body| body.kind() == BodyKind::Dynamic) {
            if let Some(&actor) = self.bodies.get(&body.id()) {
                sink.moved(actor, &motion(&body))?;
                continue;
            }
            let actor = match collapse.debris.lumps().get(&body.id()) {
                Some(lump) => self.piece(collapse, lump, body.mass()),
                None => actor(body.shape().clone(), body.mass(), IRON, "ball".into()),
            };
            let number = self.spawn(&actor, &motion(&body), sink)?;
            self.bodies.insert(body.id(), number);
        }
        sink.end_frame()
    }

    /// Draws the tiles around some cells afresh, with each voxel in the colour that `paint` makes
    /// of its own.
    pub fn paint(
        &mut self,
        collapse: &Collapse,
        cells: Vec<Cell>,
        paint: &dyn Fn(Cell, Color) -> Color,
        sink: &mut dyn FrameSink,
    ) -> io::Result<()> {
        let mould = self.mould;
        let tile_of = |cell| mould.brick(cell).min.map(|part| part.div_euclid(TILE));
        let near = cells.into_iter().flat_map(|cell| faces(cell).into_iter().chain([cell]));
        let mut tiles = BTreeSet::new();
        near.for_each(|cell| _ = tiles.insert(tile_of(cell)));
        let (live, origin) = (&collapse.live, collapse.origin);
        for tile in tiles {
            self.tiles.remove(&tile).map_or(Ok(()), |actor| sink.despawn(actor))?;
            let reach =
                Region::new(tile.map(|part| part * TILE), [TILE * 3 / 2, TILE, TILE * 3 / 2]);
            let cells: Vec<_> =
                reach.cells().filter(|&it| it[1] >= origin[1] && tile_of(it) == tile).collect();
            let color =
                |&cell: &Cell| Some((cell, paint(cell, collapse.color(live.get(cell)?.tag))));
            let shows = |cell| faces(cell).into_iter().any(|other| live.is_air(other));
            let boxes = mould.boxes(cells.iter().filter_map(color).collect(), shows);
            let riders = cells.iter().filter_map(|cell| collapse.riders.get(cell)).flatten();
            if let Some((shape, color)) = collapse.shape(&boxes, riders, origin) {
                let (velocity, angular_velocity) = (Vec3::ZERO, Vec3::ZERO);
                let still =
                    Motion { pose: Pose::IDENTITY, velocity, angular_velocity, energy: 0.0 };
                let actor = actor(shape, 0.0, color, format!("ruin/{}", self.actors));
                let number = self.spawn(&actor, &still, sink)?;
                self.tiles.insert(tile, number);
            }
        }
        Ok(())
    }

    fn piece(&self, collapse: &Collapse, Lump { piece, corner, .. }: &Lump, mass: f32) -> Actor {
        let voxels = piece.voxels.iter().map(|&(cell, voxel)| (cell, collapse.color(voxel.tag)));
        let shows = |cell| {
            piece.voxels.len() <= HOLLOW
                || faces(cell).into_iter().any(|it| piece.get(it).is_none())
        };
        let riders =
            piece.voxels.iter().filter_map(|it| collapse.fallen_riders.get(&it.0)).flatten();
        let shape = collapse.shape(&self.mould.boxes(voxels.collect(), shows), riders, *corner);
        let (shape, color) = shape.expect("a piece has a voxel that shows");
        actor(shape, mass, color, format!("pieces/{}", self.actors))
    }

    fn spawn(
        &mut self,
        actor: &Actor,
        motion: &Motion,
        sink: &mut dyn FrameSink,
    ) -> io::Result<usize> {
        sink.spawn(actor, motion)?;
        self.actors += 1;
        Ok(self.actors - 1)
    }
}

impl Collapse<'_> {
    fn color(&self, tag: u32) -> Color {
        self.model.grid.block(self.blocks[&tag]).color
    }

    /// Boxes and attached blocks as one shape around a cell's corner, and the colour of its first.
    fn shape<'a>(
        &self,
        boxes: &[(Region, Color)],
        riders: impl Iterator<Item = &'a Cell>,
        corner: Cell,
    ) -> Option<(Shape, Color)> {
        let (size, grid) = (self.model.voxel_size as f32, &self.model.grid);
        let boxes = boxes.iter().map(|&(region, color)| {
            let half = Vec3::from(region.size().map(|side| 0.5 * size * side as f32));
            (
                half,
                Vec3::from(offset(region.min, corner).map(|part| size * part as f32)) + half,
                color,
            )
        });
        let riders = riders.filter_map(|&cell| {
            let block = grid.block(grid.get(cell)?);
            let toward =
                Vec3::from(block.held_by.map(|part| part as f32 * 0.5 * (1.0 - RIDER) * size));
            Some((
                Vec3::splat(0.5 * RIDER * size),
                centre(cell, corner, size) + toward,
                block.color,
            ))
        });
        let part = |(half, at, color)| Part::new(Shape::cuboid(half)).at(at).colored(color);
        let parts: Vec<_> = boxes.chain(riders).map(part).collect();
        let color = parts.first()?.color()?;
        Some((Shape::compound(parts), color))
    }
}
