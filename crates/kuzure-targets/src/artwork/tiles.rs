//! Flat artwork as rows of boxes.
//!
//! Each pixel is a piece where the budget allows that. Otherwise neighbours of one colour share a
//! longer brick, which buys about three times the pixels.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use kuzure_core::math::Vec3;
use kuzure_core::random::hash;
use kuzure_voxel::Region;

use super::picture::{Artwork, DetailLevels, Picture, color_distance};
use crate::error::{Error, invalid};
use crate::piece::{Color, Group, Piece, centred};
use crate::tuning::{
    MAX_DEFAULT_TILES, MAX_TILE_LENGTH, MAX_WALL_RATIO, MIN_DEFAULT_TILES, SAME_COLOR,
    TILE_CLEARANCE,
};

/// How the tiles of flat artwork are placed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arrangement {
    /// An upright rectangle that stands, with filler wherever there is no artwork.
    Wall,
    /// The artwork alone, upright, with no piece touching another. It does not stand.
    Floating,
    /// As `Floating`, in single cells, which can move vertically without leaving their columns.
    Columns,
    /// A rectangle on the floor, with filler. Its top edge is toward -z.
    Mosaic,
    /// The artwork alone, on the floor.
    Flat,
}

impl Arrangement {
    fn has_filler(self) -> bool {
        matches!(self, Self::Wall | Self::Mosaic)
    }

    fn max_length(self) -> usize {
        if self == Self::Columns { 1 } else { MAX_TILE_LENGTH }
    }
}

/// A run of pixels in one row. Without a colour it is filler.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Tile {
    length: usize,
    /// A hash that orders tiles of one length, so that splitting some leaves no visible pattern.
    tie_break: u64,
    row: usize,
    column: usize,
    color: Option<Color>,
}

impl Tile {
    fn new(row: usize, column: usize, length: usize, color: Option<Color>) -> Self {
        let tie_break = hash(0, [row, column].map(|at| at as u64));
        Self { length, tie_break, row, column, color }
    }
}

/// At most `budget` pieces that show the artwork as finely as they can, lowest first.
pub fn tile(
    artwork: &dyn Artwork,
    arrangement: Arrangement,
    budget: usize,
) -> Result<Vec<Piece>, Error> {
    let picture = with_border(&best_picture(artwork, arrangement, budget)?, arrangement);
    let [_, rows] = picture.size();
    let filler = picture.filler();
    let thickness =
        if arrangement == Arrangement::Wall { rows.div_ceil(MAX_WALL_RATIO) as i32 } else { 1 };
    let piece = |run: Tile| {
        let (x, row, length) = (run.column as i32, run.row as i32, run.length as i32);
        let (region, gap) = match arrangement {
            Arrangement::Wall => {
                (Region::new([x, -row, 0], [length, 1, thickness]), [1.0, 0.0, 1.0])
            }
            Arrangement::Floating | Arrangement::Columns => {
                (Region::new([x, -row, 0], [length, 1, 1]), [1.0; 3])
            }
            Arrangement::Mosaic | Arrangement::Flat => {
                (Region::new([x, 0, row], [length, 1, 1]), [1.0; 3])
            }
        };
        let group = if run.color.is_some() { Group::Artwork } else { Group::Filler };
        Piece::filling(region, Vec3::from(gap) * TILE_CLEARANCE, run.color.unwrap_or(filler), group)
    };
    let singles = tiles(&picture, arrangement, 1);
    let mut tiles = if singles.len() <= budget {
        singles
    } else {
        split_to_budget(tiles(&picture, arrangement, arrangement.max_length()), budget)
    };
    tiles.sort_unstable_by_key(|run| (Reverse(run.row), run.column));
    Ok(centred(tiles.into_iter().map(piece).collect()))
}

/// A budget for [`tile`] that reaches the preferred detail, within the default limits.
pub fn default_budget(artwork: &dyn Artwork, arrangement: Arrangement) -> Result<usize, Error> {
    let count = |detail| count(artwork, arrangement, detail, arrangement.max_length());
    let (minimum, preferred) =
        (count(artwork.detail_levels().min)?, count(artwork.detail_levels().preferred)?);
    Ok(preferred.clamp(MIN_DEFAULT_TILES, MAX_DEFAULT_TILES).max(minimum + minimum / 2))
}

fn count(
    artwork: &dyn Artwork,
    arrangement: Arrangement,
    detail: usize,
    max_length: usize,
) -> Result<usize, Error> {
    Ok(tiles(&with_border(&artwork.draw(detail)?, arrangement), arrangement, max_length).len())
}

/// The artwork at one piece a pixel if that reaches the preferred detail, and otherwise at the
/// highest detail that longer tiles allow.
fn best_picture(
    artwork: &dyn Artwork,
    arrangement: Arrangement,
    budget: usize,
) -> Result<Picture, Error> {
    let DetailLevels { min: minimum, preferred, max: maximum } = artwork.detail_levels();
    let count = |detail, max_length| count(artwork, arrangement, detail, max_length);
    // Binary search for the highest detail from `fits` to `maximum` within the budget. A probe is
    // at most twice `fits`, so that nothing much larger than the result is drawn.
    let highest = |mut fits: usize, mut maximum: usize, max_length| {
        while fits < maximum {
            let detail = (fits + maximum).div_ceil(2).min(2 * fits);
            if count(detail, max_length)? <= budget { fits = detail } else { maximum = detail - 1 }
        }
        artwork.draw(fits)
    };
    let needed = count(minimum, arrangement.max_length())?;
    if needed > budget {
        return Err(Error::TooFew { budget, minimum: needed });
    }
    let picture = if count(preferred, 1)? <= budget {
        highest(preferred, maximum, 1)?
    } else {
        highest(minimum, preferred, arrangement.max_length())?
    };
    if picture.size().contains(&0) {
        return Err(invalid("the lines of the artwork are too thin to show; thicken them"));
    }
    Ok(picture)
}

/// Gives a picture that needs filler a border of it, so that no stroke runs into the backdrop.
fn with_border(picture: &Picture, arrangement: Arrangement) -> Picture {
    let [width, height] = picture.size();
    let border = usize::from(arrangement.has_filler() && picture.has_transparency());
    Picture::new([width + 2 * border, height + 2 * border], |x, y| {
        picture.get(x.checked_sub(border)?, y.checked_sub(border)?)
    })
}

fn tiles(picture: &Picture, arrangement: Arrangement, max_length: usize) -> Vec<Tile> {
    let ([width, height], mut tiles) = (picture.size(), Vec::new());
    for row in 0..height {
        let mut column = 0;
        while column < width {
            let color = picture.get(column, row);
            let alike = |&x: &usize| match (color, picture.get(x, row)) {
                (Some(a), Some(b)) => color_distance(a, b) <= SAME_COLOR,
                (a, b) => a == b,
            };
            // Every other row starts with half a brick, which staggers the joints.
            let max_length =
                if column == 0 && row % 2 == 1 { max_length.div_ceil(2) } else { max_length };
            let length = (column..width).take(max_length).take_while(alike).count();
            if color.is_some() || arrangement.has_filler() {
                tiles.push(Tile::new(row, column, length, color));
            }
            column += length;
        }
    }
    tiles
}

/// Halves the longest tiles until there are `budget`, which must be fewer than their cells.
fn split_to_budget(tiles: Vec<Tile>, budget: usize) -> Vec<Tile> {
    let mut tiles = BinaryHeap::from(tiles);
    while tiles.len() < budget
        && let Some(Tile { length, row, column, color, .. }) = tiles.pop()
    {
        let half = length / 2;
        tiles.push(Tile::new(row, column, half, color));
        tiles.push(Tile::new(row, column + half, length - half, color));
    }
    tiles.into_vec()
}
