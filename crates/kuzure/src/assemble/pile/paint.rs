//! Colours the pieces of a pile by where they end.

use std::io;

use kuzure_core::frames::{Actor, FrameSink, Recording};
use kuzure_core::math::Vec3;
use kuzure_targets::{Group, Picture};

use super::bin::Bin;
use crate::assemble::AssembleOptions;
use crate::assemble::layout::dress;

/// The cells of filler on each side of artwork that has gaps.
pub(super) const BORDER: f32 = 1.2;

/// The colour of the walls around the picture.
const FRAME: [u8; 3] = [176, 184, 198];

/// The actors of a settled pile, in colour. Its cells are `cell` metres long.
pub(super) fn actors(
    settled: &Recording,
    bin: Bin,
    cell: f32,
    picture: &Picture,
    options: &AssembleOptions,
) -> Vec<Actor> {
    let (walls, pieces) = settled.tracks().split_at(bin.walls().len());
    let ends = pieces.iter().filter_map(|track| track.at(settled.frame_count() - 1));
    let ends: Vec<Vec3> = ends.map(|motion| motion.pose.position * (1.0 / cell)).collect();
    // Twice the mean height is the level that the pile would have if it were smoothed.
    let level = 2.0 * ends.iter().map(|end| end.y).sum::<f32>() / ends.len() as f32;
    let room = [bin.size[0], if bin.flat { bin.size[1] } else { level }];

    let (pixels, has_gaps) = (picture.size().map(|side| side as f32), picture.has_gaps());
    let border = if has_gaps { 2.0 * BORDER } else { 0.0 };
    let pitch = (pixels[0] / (room[0] - border)).max(pixels[1] / (room[1] - border));
    let color_at = |end: Vec3| {
        let from_middle = [end.x, if bin.flat { end.z } else { 0.5 * level - end.y }];
        let reach = [0, 1].map(|axis| (0.4 * pitch).min(0.5 * pixels[axis]));
        let centre = [0, 1].map(|axis| {
            let pixel = 0.5 * pixels[axis] + from_middle[axis] * pitch;
            // A full picture has no filler, so its edge goes on to the walls.
            if has_gaps { pixel } else { pixel.clamp(reach[axis], pixels[axis] - reach[axis]) }
        });
        let corner = |side: f32| [0, 1].map(|axis| centre[axis] + side * reach[axis]);
        picture.sample(corner(-1.0), corner(1.0))
    };

    let filler = options.filler_color.unwrap_or_else(|| picture.filler());
    let walls = walls.iter().enumerate().map(|(index, track)| Actor {
        color: if index == 0 && bin.flat { filler } else { FRAME },
        name: Some(format!("bin/{index}")),
        ..track.actor().clone()
    });
    let pieces = pieces.iter().zip(ends).enumerate().map(|(index, (track, end))| {
        let color = color_at(end);
        let group = if color.is_some() { Group::Artwork } else { Group::Filler };
        let (color, name) = dress(group, index, color.unwrap_or(filler), options);
        Actor { color, name, ..track.actor().clone() }
    });
    walls.chain(pieces).collect()
}

/// A recording again with other actors, `delay` frames later and `frames` long.
pub(super) fn replay(
    first: &Recording,
    actors: &[Actor],
    delay: usize,
    frames: usize,
) -> io::Result<Recording> {
    let mut again = kuzure_files::recording();
    again.begin(first.header())?;
    for frame in 0..frames {
        let then = frame.saturating_sub(delay);
        let tracks = if then < first.frame_count() { first.tracks() } else { &[] };
        for (actor, motion) in tracks.iter().map_while(|track| track.at(then)).enumerate() {
            if actor < again.tracks().len() {
                again.moved(actor, &motion)?;
            } else {
                again.spawn(&actors[actor], &motion)?;
            }
        }
        again.end_frame()?;
    }
    Ok(again)
}
