//! A voxel building and its fragments as the actors of a frame stream.
//!
//! Voxels are merged into boxes within the bricks of a fixed running bond. No box crosses a brick,
//! so the visible joints of a wall stay in place when it breaks.

use std::collections::{BTreeMap, BTreeSet};
use std::io;

use kuzure_core::frames::{Actor, FrameSink, Motion, Surface};
use kuzure_core::math::{Pose, Vec3};
use kuzure_core::shape::{BodyKind, BoxMerger, Part, Shape};
use kuzure_voxel::{Cell, GridPlacement, Region, face_neighbours};

use crate::tuning::{ATTACHMENT_SIZE, BRICK_SIZES, MAX_SOLID_FRAGMENT, VOXEL_TILE};

type Color = [u8; 3];

/// A small block that is fixed to a voxel, such as a torch.
#[derive(Clone, Copy, Debug)]
pub struct Attachment {
    /// Its own cell.
    pub cell: Cell,
    /// The offset of the neighbour against which it is drawn.
    pub toward: Cell,
    /// In sRGB.
    pub color: Color,
}

/// Voxels to draw: a standing building, or one fragment.
pub trait VoxelSource {
    /// The colour of a cell's voxel in sRGB, if it has one.
    fn color(&self, cell: Cell) -> Option<Color>;
    /// Whether the voxels beside a cell can be seen through it.
    fn is_air(&self, cell: Cell) -> bool;
    /// The blocks that are drawn with a cell.
    fn attachments(&self, cell: Cell) -> impl Iterator<Item = Attachment>;
}

/// Draws a building as static tiles, each of which is replaced when one of its cells changes, and
/// each fragment as one actor.
pub struct VoxelFilm {
    placement: GridPlacement,
    /// The edge of a brick, in cells.
    brick_size: i32,
    actor_count: usize,
    /// The actor of each tile that has something to show.
    tiles: BTreeMap<Cell, usize>,
}

impl VoxelFilm {
    /// A film of a building of `voxel_count` voxels, on a stream that already has `actor_count` actors.
    pub fn new(placement: GridPlacement, voxel_count: usize, actor_count: usize) -> Self {
        let fitting = BRICK_SIZES.into_iter().find(|&(max_voxels, _)| voxel_count <= max_voxels);
        let brick_size = fitting.map_or(VOXEL_TILE, |(_, size)| size);
        Self { placement, brick_size, actor_count, tiles: BTreeMap::new() }
    }

    /// Whether no tile is drawn.
    pub fn is_blank(&self) -> bool {
        self.tiles.is_empty()
    }

    /// Replaces the tiles that contain or touch some cells. Cells below the origin are not drawn.
    pub fn redraw(
        &mut self,
        building: &impl VoxelSource,
        changed: impl Iterator<Item = Cell>,
        sink: &mut dyn FrameSink,
    ) -> io::Result<()> {
        let mut tiles = BTreeSet::new();
        for cell in changed.flat_map(|cell| face_neighbours(cell).into_iter().chain([cell])) {
            tiles.insert(self.tile_of(cell));
        }
        for tile in tiles {
            self.tiles.remove(&tile).map_or(Ok(()), |actor| sink.despawn(actor))?;
            // The bricks of a shifted course overhang their tile by up to half its width.
            let size = [VOXEL_TILE * 3 / 2, VOXEL_TILE, VOXEL_TILE * 3 / 2];
            let cells: Vec<_> = (Region::new(tile.map(|index| index * VOXEL_TILE), size).cells())
                .filter(|&cell| cell[1] >= self.placement.origin[1] && self.tile_of(cell) == tile)
                .collect();
            let parts = self.parts(building, &cells, self.placement, true);
            if let Some(actor) = compound_actor(parts, 0.0, format!("ruin/{}", self.actor_count)) {
                let (velocity, angular_velocity) = (Vec3::ZERO, Vec3::ZERO);
                let at_rest =
                    Motion { pose: Pose::IDENTITY, velocity, angular_velocity, energy: 0.0 };
                let index = self.spawn(&actor, &at_rest, sink)?;
                self.tiles.insert(tile, index);
            }
        }
        Ok(())
    }

    /// The actor of a fragment that fills `cells`, which lie in its body's frame by `placement`.
    ///
    /// # Panics
    /// If the fragment has no voxels.
    pub fn fragment_actor(
        &self,
        fragment: &impl VoxelSource,
        cells: &[Cell],
        placement: GridPlacement,
        mass: f32,
    ) -> Actor {
        let parts = self.parts(fragment, cells, placement, cells.len() > MAX_SOLID_FRAGMENT);
        compound_actor(parts, mass, format!("pieces/{}", self.actor_count))
            .expect("a fragment has a visible voxel")
    }

    /// Spawns an actor, and returns its index in the stream.
    pub fn spawn(
        &mut self,
        actor: &Actor,
        motion: &Motion,
        sink: &mut dyn FrameSink,
    ) -> io::Result<usize> {
        sink.spawn(actor, motion)?;
        self.actor_count += 1;
        Ok(self.actor_count - 1)
    }

    /// The lowest cell of a cell's brick. Odd courses are shifted by half a brick.
    fn brick_of(&self, [x, y, z]: Cell) -> Cell {
        let size = self.brick_size;
        let shift = (y.div_euclid(size) & 1) * size / 2;
        [x - (x + shift).rem_euclid(size), y - y.rem_euclid(size), z - (z + shift).rem_euclid(size)]
    }

    fn tile_of(&self, cell: Cell) -> Cell {
        self.brick_of(cell).map(|coordinate| coordinate.div_euclid(VOXEL_TILE))
    }

    /// Boxes of one colour each that fill the voxels of some cells, and then their attachments.
    fn parts(
        &self,
        source: &impl VoxelSource,
        cells: &[Cell],
        placement: GridPlacement,
        cull_hidden_bricks: bool,
    ) -> Vec<Part> {
        let voxel = |&cell: &Cell| Some((self.brick_of(cell), cell, source.color(cell)?));
        let mut voxels: Vec<_> = cells.iter().filter_map(voxel).collect();
        voxels.sort_unstable_by_key(|&(brick, [x, y, z], _)| (brick, [y, z, x]));
        let is_visible = |cell| face_neighbours(cell).into_iter().any(|next| source.is_air(next));
        let size = placement.voxel_size;
        let (mut merger, mut parts) = (BoxMerger::default(), Vec::new());
        for brick in voxels.chunk_by(|a, b| a.0 == b.0) {
            if cull_hidden_bricks && !brick.iter().any(|&(_, cell, _)| is_visible(cell)) {
                continue;
            }
            let in_brick = GridPlacement { origin: brick[0].0, ..placement };
            brick
                .iter()
                .for_each(|&(_, cell, color)| merger.insert(in_brick.to_local(cell), color, 0));
            for &(_, cell, _) in brick {
                let Some((merged, color)) = merger.take_box(in_brick.to_local(cell)) else {
                    continue;
                };
                let sides = [0, 1, 2].map(|axis| merged.last[axis] - merged.first[axis] + 1);
                let half = Vec3::from(sides.map(|side| 0.5 * size * side as f32));
                parts.push(cuboid(half, placement.corner(cell) + half, color));
            }
        }
        for attachment in cells.iter().flat_map(|&cell| source.attachments(cell)) {
            let shift =
                attachment.toward.map(|step| step as f32 * 0.5 * (1.0 - ATTACHMENT_SIZE) * size);
            let centre = placement.centre(attachment.cell) + shift.into();
            parts.push(cuboid(Vec3::splat(0.5 * ATTACHMENT_SIZE * size), centre, attachment.color));
        }
        parts
    }
}

fn cuboid(half_extents: Vec3, centre: Vec3, color: Color) -> Part {
    Part::new(Shape::cuboid(half_extents)).at(centre).colored(color)
}

/// An actor in the colour of its first part, unless there are no parts. With no mass it is static.
fn compound_actor(parts: Vec<Part>, mass: f32, name: String) -> Option<Actor> {
    let color = parts.first()?.color()?;
    let kind = if mass > 0.0 { BodyKind::Dynamic } else { BodyKind::Static };
    let shape = Shape::compound(parts);
    Some(Actor {
        shape,
        kind,
        mass,
        surface: Surface::default(),
        color,
        name: Some(name),
        skin: None,
    })
}
