//! A room that must be enclosed but for its door, among boulders, under snow.

use kuzure_voxel::{Cell, Region, face_neighbours, shifted};

use super::blocks::{Blocks, beside};
use super::site::{Appraisal, Design, Draw, Goal, LoadCase};
use crate::learning::grid::{AIR, BLOCK, GridSize, TERRAIN};
use crate::tuning::construction::{BLOCKED_DOOR_COST, PROGRESS_SHARE};

/// The height of the room and of its door, in cells.
const HEADROOM: i32 = 2;

/// The lengths that each side of the room can have.
const SIDES: i32 = 3;

/// One column in this many has a boulder.
const BOULDER_ODDS: i32 = 6;

/// The spacing of pillars, in a design that needs them.
const BAY: i32 = 3;

pub(super) struct Shelter {
    size: [i32; 3],
    room: Region,
    /// In the wall at the greatest z, which a picture faces.
    door: Region,
    /// The cells that border the room, without the door and the terrain.
    envelope: Vec<Cell>,
    /// The force in newtons on the top of each column.
    snow: f64,
}

impl Shelter {
    /// The pairs of the room's width and depth.
    pub const GOALS: u32 = (SIDES * SIDES) as u32;

    pub fn site(size: GridSize, draw: Draw, snow: f64) -> (Blocks, Self) {
        let [width, _, depth] = size.0.map(|side| side as i32);
        let sides = [width - 2 - draw.goal / SIDES, HEADROOM, depth - 2 - draw.goal % SIDES];
        let room = Region::new([1, 0, depth - 1 - sides[2]], sides);
        let door = Region::new([1 + draw.choose(0, sides[0]), 0, depth - 1], [1, HEADROOM, 1]);
        let is_kept_clear = |cell| room.contains(cell) || door.contains(cell);
        let terrain = Blocks::new(size, |cell @ [x, y, z]| {
            let boulder = draw.choose(1 + x * depth + z, BOULDER_ODDS * HEADROOM) + 1;
            if boulder <= HEADROOM && y < boulder && !is_kept_clear(cell) { TERRAIN } else { AIR }
        });
        let is_needed =
            |&cell: &Cell| cell[1] >= 0 && !is_kept_clear(cell) && !terrain.is_solid(cell);
        let envelope = room.cells().flat_map(face_neighbours).filter(is_needed).collect();
        let size = terrain.size;
        (terrain, Self { size, room, door, envelope, snow })
    }

    fn floor(&self) -> impl Iterator<Item = Cell> {
        self.room.slab(1, 0).cells()
    }

    /// Whether no air leads from a cell out of the grid, while the door is shut.
    fn is_enclosed(&self, blocks: &Blocks, inside: Cell) -> bool {
        let is_open =
            |&cell: &Cell| cell[1] >= 0 && !blocks.is_solid(cell) && !self.door.contains(cell);
        let steps = |cell| face_neighbours(cell).into_iter().filter(is_open);
        let mut air = blocks.search([inside], steps).into_iter();
        air.all(|(cell, _)| steps(cell).all(|next| blocks.index(next).is_some()))
    }

    /// The envelope, with the walls that face along these axes raised to carry the roof.
    fn hut(&self, axes: &[usize], has_pillars: bool) -> Design {
        let roof = self.room.slab(1, HEADROOM);
        let faces =
            |&axis: &usize| [roof.min[axis] - 1, roof.max[axis]].map(|at| roof.slab(axis, at));
        let is_pillar = |&[x, _, z]: &Cell| has_pillars && x % BAY == 0 && z % BAY == 0;
        let mut design = self.envelope.clone();
        design.extend(axes.iter().flat_map(faces).flat_map(Region::cells));
        design.extend(self.room.cells().filter(is_pillar));
        let inset = |cell: Cell, axis: usize| {
            (cell[axis] - roof.min[axis]).min(roof.max[axis] - 1 - cell[axis])
        };
        design.sort_by_key(|&cell| (cell[1], axes.iter().map(|&axis| inset(cell, axis)).min()));
        design
    }
}

impl Goal for Shelter {
    fn outline(&self) -> Vec<Region> {
        vec![self.room, self.door]
    }

    fn exposure(&self) -> Region {
        Region::new([0; 3], self.size).slab(1, self.size[1] - 1)
    }

    /// Progress is the share of the envelope that is filled, less that of the floor that is built
    /// on. An enclosure of any shape scores the floor that can be reached from the door.
    fn appraise(&self, blocks: &Blocks) -> Appraisal {
        let is_clear = |cell: Cell| (0..HEADROOM).all(|up| !blocks.is_solid(shifted(cell, 1, up)));
        let (area, clear) = (self.floor().count(), self.floor().filter(|&it| is_clear(it)).count());
        let inside = shifted(self.door.min, 2, -1);
        let has_door = is_clear(self.door.min) && is_clear(inside);
        let filled = self.envelope.iter().filter(|&&cell| blocks.is_solid(cell)).count();
        let progress = filled as f64 / self.envelope.len() as f64
            - (area - clear) as f64 / area as f64
            - if has_door { 0.0 } else { BLOCKED_DOOR_COST };
        let share = PROGRESS_SHARE * progress;
        let is_roofed = blocks.top(inside[0], inside[2]).is_some();
        if !(has_door && is_roofed && self.is_enclosed(blocks, inside)) {
            return Appraisal { share, is_met: false };
        }
        let steps =
            |cell| beside(cell).into_iter().filter(|&it| it[2] < self.door.min[2] && is_clear(it));
        let reached = blocks.search([inside], steps);
        let sheltered = reached.iter().filter(|&&(cell, _)| self.room.contains(cell)).count();
        Appraisal { share: share.max(sheltered as f64 / area as f64), is_met: sheltered == clear }
    }

    fn load_cases(&self, blocks: &Blocks) -> Vec<LoadCase> {
        let tops = self.exposure().cells().filter_map(|[x, _, z]| blocks.top(x, z));
        let loaded = tops.filter(|&cell| blocks.get(cell) == BLOCK);
        vec![loaded.map(|cell| (cell, [0.0, -self.snow, 0.0])).collect()]
    }

    fn designs(&self) -> Vec<Vec<Design>> {
        let [width, _, depth] = self.room.size();
        let [short, long] = if width <= depth { [0, 2] } else { [2, 0] };
        let sturdy = [self.hut(&[0, 2], false), self.hut(&[0, 2], true)];
        let spanning = |axis| [&[self.hut(&[axis], false)], &sturdy[..]].concat();
        vec![spanning(short), spanning(long), sturdy.to_vec()]
    }
}
