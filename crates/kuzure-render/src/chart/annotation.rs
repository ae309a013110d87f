//! Annotations over a rendered picture.

use super::{Align, BACKGROUND, Canvas};
use crate::raster::Image;

pub const TEXT_COLOR: [u8; 3] = [36, 40, 50];

/// Draws a ring around a point, with a leader line to a label at the nearer side.
pub fn draw_callout(canvas: &mut Canvas, [x, y]: [f32; 2]) {
    let (width, radius) = (canvas.size()[0], 8.0);
    let (side, end, align) =
        if x < 0.5 * width { (-1.0, 66.0, Align::Right) } else { (1.0, width - 66.0, Align::Left) };
    let ring = (0..=25).map(|at| libm::sincosf(at as f32 * std::f32::consts::TAU / 24.0));
    for (thickness, color) in [(2.6, BACKGROUND), (1.1, TEXT_COLOR)] {
        canvas.line(
            ring.clone().map(|(sin, cos)| [x + radius * cos, y + radius * sin]),
            thickness,
            color,
        );
    }
    if side * (end - x) > radius {
        canvas.line([[x + side * radius, y], [end, y]], 0.8, TEXT_COLOR);
        canvas.text("weakest", [end + side * 5.0, y + 3.5], align, 10.0, TEXT_COLOR);
    }
}

/// Composites the annotations over a picture that starts at their pixel `start`.
pub fn composite(annotations: &Image, picture: &Image, start: usize) -> Image {
    let blend = |(at, &over): (usize, &[u8; 4])| {
        let under = picture.get(at.wrapping_sub(start)).copied().unwrap_or_default();
        let front = u32::from(over[3]) * 255;
        let back = u32::from(under[3]) * u32::from(255 - over[3]);
        let mix = |at: usize| {
            (u32::from(over[at]) * front + u32::from(under[at]) * back) / (front + back).max(1)
        };
        [mix(0), mix(1), mix(2), (front + back) / 255].map(|level| level as u8)
    };
    annotations.iter().enumerate().map(blend).collect()
}
