//! The time of day as bars: six digits of seven segments, and two colons.

use kuzure_core::math::Vec3;
use kuzure_core::shape::Shape;

use crate::clock::fields;
use crate::options::Piece;
use crate::tuning::clock::BAR_THICKNESS;

/// The length of a horizontal bar, and the distance between the centres of opposite bars, in
/// metres.
const BAR_LENGTH: f32 = 0.86;
const SPAN: f32 = BAR_LENGTH + BAR_THICKNESS + 0.04;

/// Metres from digit to digit, within a pair and from pair to pair.
const PITCHES: [f32; 2] = [2.0, 4.7];

/// The width and the height of the face, in metres.
pub(super) const SIZE: [f32; 2] =
    [2.0 * PITCHES[1] + PITCHES[0] + SPAN + BAR_THICKNESS, 2.0 * SPAN + BAR_THICKNESS];

/// The middle of each segment in halves of a span, clockwise from the top, and then the centre.
const SEGMENTS: [[i8; 2]; 7] = [[0, 2], [1, 1], [1, -1], [0, -2], [-1, -1], [-1, 1], [0, 0]];

/// The segments of each digit, the first in the lowest bit.
const DIGITS: [u8; 10] = [0x3f, 0x06, 0x5b, 0x4f, 0x66, 0x6d, 0x7d, 0x07, 0x7f, 0x6f];

/// The bars that show a second of the day, around the point `z` on the z axis.
pub(super) fn bars(second: u32, z: f32, color: [u8; 3]) -> Vec<Piece> {
    let mut bars = Vec::new();
    let mut add = |[x, y]: [f32; 2], [width, height]: [f32; 2]| {
        let shape = Shape::cuboid(Vec3::new(width, height, BAR_THICKNESS) * 0.5);
        bars.push(Piece { color, ..Piece::new(shape, [x, y, z]) });
    };
    for (value, pair) in fields(second).into_iter().zip([-1.0, 0.0, 1.0]) {
        for (digit, side) in [(value / 10, -0.5), (value % 10, 0.5)] {
            let middle = pair * PITCHES[1] + side * PITCHES[0];
            let lit = |bit: &usize| DIGITS[digit as usize] >> bit & 1 == 1;
            for [x, y] in (0..SEGMENTS.len()).filter(lit).map(|bit| SEGMENTS[bit]) {
                let [across, up] = [x, y].map(|halves| 0.5 * SPAN * f32::from(halves));
                // Vertical bars meet each other, so that a digit has no holes at its corners.
                let size =
                    if x == 0 { [BAR_LENGTH, BAR_THICKNESS] } else { [BAR_THICKNESS, SPAN - 0.04] };
                add([middle + across, up], size);
            }
        }
    }
    for [x, y] in [[-0.5, -0.4], [-0.5, 0.4], [0.5, -0.4], [0.5, 0.4]] {
        add([x * PITCHES[1], y * SPAN], [BAR_THICKNESS; 2]);
    }
    bars
}
