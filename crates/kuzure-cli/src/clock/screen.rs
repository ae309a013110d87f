//! Draws bars in a terminal, with two pixels in each character.

use std::fmt::Write;

use kuzure::Bar;

type Color = [u8; 3];

/// Seconds from the moment that a bar shows the time at which its highlight has fallen to half.
const HIGHLIGHT_SECONDS: f32 = 0.42;

/// The fraction of white in a bar at the moment that it shows the time.
const HIGHLIGHT_WHITE: f32 = 0.45;

/// A frame buffer that redraws only the characters that change.
pub struct Screen {
    /// Rows and columns.
    size: (u16, u16),
    /// Width and height in pixels.
    pixels: [usize; 2],
    /// The upper and the lower pixel of each character. It is empty before the first frame.
    shown: Vec<[Color; 2]>,
    true_color: bool,
}

impl Screen {
    pub fn new(size: (u16, u16)) -> Self {
        let pixels = [usize::from(size.1.max(1)), 2 * usize::from(size.0.max(1))];
        let true_color =
            std::env::var("COLORTERM").is_ok_and(|value| value == "truecolor" || value == "24bit");
        Self { size, pixels, shown: Vec::new(), true_color }
    }

    pub fn size(&self) -> (u16, u16) {
        self.size
    }

    /// The width over the height, within what a clock can fill.
    pub fn aspect(&self) -> f32 {
        (self.pixels[0] as f32 / self.pixels[1] as f32).clamp(0.4, 40.0)
    }

    /// The escape codes and text that turn the previous frame into a picture of these bars.
    pub fn update(&mut self, bars: &[Bar], view: [[f32; 2]; 2]) -> String {
        let ([width, _], image) = (self.pixels, self.paint(bars, view));
        let pairs = image.chunks(2 * width).flat_map(|rows| rows.iter().zip(&rows[width..]));
        let cells: Vec<_> = pairs.map(|(&upper, &lower)| [upper, lower]).collect();
        let (mut text, mut cursor, mut pen_colors) = (String::new(), None, None);
        for (index, cell) in cells.iter().enumerate() {
            if self.shown.get(index) == Some(cell) {
                continue;
            }
            if cursor != Some(index) || index % width == 0 {
                let _ = write!(text, "\x1b[{};{}H", index / width + 1, index % width + 1);
            }
            if pen_colors != Some(cell) {
                let _ = write!(text, "\x1b[38;{};48;{}m", self.code(cell[0]), self.code(cell[1]));
            }
            text.push(if cell[0] == cell[1] { ' ' } else { '▀' });
            (cursor, pen_colors) = (Some(index + 1), Some(cell));
        }
        self.shown = cells;
        text
    }

    /// A colour in an escape code: itself, or the nearest grey that every terminal has.
    fn code(&self, [r, g, b]: Color) -> String {
        match r.max(g).max(b) {
            _ if self.true_color => format!("2;{r};{g};{b}"),
            0..8 => "5;16".into(),
            level => format!("5;{}", 232 + ((level - 8) / 10).min(23)),
        }
    }

    /// Bars on black, in rows from the top. Where bars overlap, the brightest is drawn.
    fn paint(&self, bars: &[Bar], [[left, bottom], [right, top]]: [[f32; 2]; 2]) -> Vec<Color> {
        let [width, height] = self.pixels;
        let scale = (width as f32 / (right - left)).min(height as f32 / (top - bottom));
        let mut image = vec![[0; 3]; width * height];
        let mut brightest = vec![0.0; image.len()];
        for bar in bars {
            let centre =
                [bar.position[0] - left, top - bar.position[1]].map(|position| position * scale);
            let [length, thickness, _] = bar.half_extents.map(|half| half * scale);
            let [_, _, z, w] = bar.rotation;
            let (cos, sin, reach) = (w * w - z * z, 2.0 * w * z, length.hypot(thickness) + 1.0);
            let span = |position: f32, end: usize| {
                (position - reach) as usize..end.min((position + reach) as usize + 1)
            };
            let highlight = 1.0 / (1.0 + (bar.age / HIGHLIGHT_SECONDS).powi(4));
            let tint = bar
                .color
                .map(|part| f32::from(part) + HIGHLIGHT_WHITE * highlight * f32::from(255 - part));
            for y in span(centre[1], height) {
                for x in span(centre[0], width) {
                    let (across, up) = (x as f32 + 0.5 - centre[0], centre[1] - y as f32 - 0.5);
                    let edge_coverage =
                        |half: f32, position: f32| (half + 0.5 - position.abs()).clamp(0.0, 1.0);
                    let coverage = edge_coverage(length, cos * across + sin * up)
                        * edge_coverage(thickness, cos * up - sin * across);
                    let brightness = coverage * (0.25 + 0.75 * highlight);
                    if brightness > brightest[y * width + x] {
                        brightest[y * width + x] = brightness;
                        image[y * width + x] = tint.map(|part| (part * brightness) as u8);
                    }
                }
            }
        }
        image
    }
}
