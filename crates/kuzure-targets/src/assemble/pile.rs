//! The ending `pile`: sizes a bin for the artwork, and colours the pieces by where they settle.

use kuzure_core::frames::Actor;
use kuzure_core::math::Vec3;
use kuzure_rewind::pile::{Bin, Pile, Pour};
use web_time::Instant;

use super::framing::{Framing, Orbit};
use super::request::{Context, Request, check_recording_size};
use super::take::{OPENS_IN_FLIGHT, Take, piece_name};
use crate::artwork::{Artwork, DetailLevels, Picture};
use crate::error::Error;
use crate::piece::Group;
use crate::tuning::{
    BIN_COLOR, MAX_DEFAULT_PILE, MAX_UNNOTED_WAIT, MIN_DEFAULT_PILE, PILE_BORDER, PILE_EFFICIENCY,
};

/// Pours pieces into a bin, in the colours that show the artwork once they have settled.
pub fn pour(artwork: &dyn Artwork, request: &Request, context: &Context) -> Result<Take, Error> {
    let (pieces, bin) = size_bin(artwork, request)?;
    let orbit = if bin.flat { Orbit::FLOOR } else { Orbit::BIN };
    let framing = Framing::new(bin.outside(), orbit, bin.planar);
    let pour = Pour {
        bin,
        pieces,
        seed: request.seed,
        land_at: request.land_at,
        settings: &request.settings,
        frustum: &|cell_size| (context.frustum)(&framing, cell_size),
        new_recording: context.new_recording,
    };
    check_recording_size(pieces, pour.nominal_duration())?;

    let start = Instant::now();
    let pile = pour.solve(context.progress)?;
    let solve_ms = 1000.0 * start.elapsed().as_secs_f64();
    let DetailLevels { preferred, max, .. } = artwork.detail_levels();
    let actors = colored_actors(&pile, bin, &artwork.draw(max.min(4 * preferred))?, request);
    let mut recording = (context.new_recording)();
    pile.replay(&actors, request.hold, &mut recording)?;
    Ok(Take {
        recording,
        framing,
        camera_scale: pile.cell_size,
        formed_frame: pile.formed_frame,
        scale: pile.scale,
        solve_ms,
        bent_share: 0.0,
        notes: (pile.wait() > MAX_UNNOTED_WAIT)
            .then(|| format!("the pour cannot fill the time, so it begins at {:.1} s", pile.wait()))
            .into_iter()
            .chain(pile.opens_in_flight().then(|| OPENS_IN_FLIGHT.into()))
            .collect(),
    })
}

/// The number of pieces, and the bin that they fill.
fn size_bin(artwork: &dyn Artwork, request: &Request) -> Result<(usize, Bin), Error> {
    let size = |detail| {
        let picture = artwork.draw(detail)?;
        let border = if picture.has_transparency() { 2.0 * PILE_BORDER } else { 0.0 };
        Ok::<_, Error>(picture.size().map(|side| (side as f32 + border).max(4.0)))
    };
    let pieces_for =
        |[width, height]: [f32; 2]| Bin::pieces_for(width * height / PILE_EFFICIENCY, request.flat);
    let levels = artwork.detail_levels();
    let (coarse, fine) = (size(levels.min)?, size(levels.preferred)?);
    let minimum = pieces_for(coarse);
    let budget = request
        .pieces
        .unwrap_or(pieces_for(fine).clamp(MIN_DEFAULT_PILE, MAX_DEFAULT_PILE).max(2 * minimum));
    if budget < minimum {
        return Err(Error::TooFew { budget, minimum });
    }
    let proportions = if budget < pieces_for(fine) / 2 { coarse } else { fine };
    Ok((budget, Bin::new(budget, proportions, request.flat, request.planar)))
}

/// The actors of a settled pile, each in the colour of the picture at its final position.
fn colored_actors(pile: &Pile, bin: Bin, picture: &Picture, request: &Request) -> Vec<Actor> {
    let (settled, cell_size) = (&pile.recording, pile.cell_size);
    let (walls, pieces) = settled.tracks().split_at(bin.walls().len());
    let positions = pieces.iter().filter_map(|track| track.at(settled.frame_count() - 1));
    let positions: Vec<Vec3> =
        positions.map(|motion| motion.pose.position * (1.0 / cell_size)).collect();
    // Twice the mean height is the level that the pile would have if it were smoothed.
    let level =
        2.0 * positions.iter().map(|position| position.y).sum::<f32>() / positions.len() as f32;
    let extent = [bin.size[0], if bin.flat { bin.size[1] } else { level }];

    let (pixels, has_transparency) =
        (picture.size().map(|side| side as f32), picture.has_transparency());
    let border = if has_transparency { 2.0 * PILE_BORDER } else { 0.0 };
    let pixels_per_cell = (pixels[0] / (extent[0] - border)).max(pixels[1] / (extent[1] - border));
    let color_at = |position: Vec3| {
        let from_middle =
            [position.x, if bin.flat { position.z } else { 0.5 * level - position.y }];
        let half_size = [0, 1].map(|axis| (0.4 * pixels_per_cell).min(0.5 * pixels[axis]));
        let centre = [0, 1].map(|axis| {
            let pixel = 0.5 * pixels[axis] + from_middle[axis] * pixels_per_cell;
            // An opaque picture has no filler, so its edge pixels extend to the walls.
            if has_transparency {
                pixel
            } else {
                pixel.clamp(half_size[axis], pixels[axis] - half_size[axis])
            }
        });
        let corner = |side: f32| [0, 1].map(|axis| centre[axis] + side * half_size[axis]);
        picture.sample(corner(-1.0), corner(1.0))
    };

    let filler = request.filler_color.unwrap_or_else(|| picture.filler());
    let walls = walls.iter().enumerate().map(|(index, track)| Actor {
        color: if index == 0 && bin.flat { filler } else { BIN_COLOR },
        name: Some(format!("bin/{index}")),
        ..track.actor().clone()
    });
    let pieces = pieces.iter().zip(positions).enumerate().map(|(index, (track, position))| {
        let color = color_at(position);
        let group = if color.is_some() { Group::Artwork } else { Group::Filler };
        let (color, name) = (color.unwrap_or(filler), piece_name(group, index));
        Actor { color, name, ..track.actor().clone() }
    });
    walls.chain(pieces).collect()
}
