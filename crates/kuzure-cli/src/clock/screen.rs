//! Draws the clock in a terminal, with two pixels in each character.

use std::fmt::Write;

use kuzure::Quad;

type Color = [u8; 3];

/// Where a pixel is sampled, from its top left corner.
const SAMPLES: [[f32; 2]; 4] = [[0.375, 0.125], [0.875, 0.375], [0.125, 0.625], [0.625, 0.875]];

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

    /// The escape codes and text that turn the previous frame into this picture.
    pub fn update(&mut self, picture: &[Quad]) -> String {
        let ([width, _], image) = (self.pixels, self.paint(picture));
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

    /// A colour in an escape code: itself, or the nearest of the 256 that every terminal has. They
    /// have no dim hues, so those are grey.
    fn code(&self, [r, g, b]: Color) -> String {
        match r.max(g).max(b) {
            _ if self.true_color => format!("2;{r};{g};{b}"),
            0..8 => "5;16".into(),
            level @ 80.. if level - r.min(g).min(b) > 40 => {
                let [r, g, b] = [r, g, b]
                    .map(|level| (level.saturating_sub(35) / 40).max(u8::from(level >= 48)));
                format!("5;{}", 16 + 36 * r + 6 * g + b)
            }
            level => format!("5;{}", 232 + ((level - 8) / 10).min(23)),
        }
    }

    /// The picture on black, in rows from the top.
    fn paint(&self, picture: &[Quad]) -> Vec<Color> {
        let [width, height] = self.pixels;
        let mut image = vec![[[0.0; 3]; SAMPLES.len()]; width * height];
        for quad in picture {
            let corners = quad.corners.map(|[x, y]| [x * width as f32, y * height as f32]);
            let [columns, rows] = [0, 1].map(|axis| {
                let [a, b, c, d] = corners.map(|corner| corner[axis] as usize);
                a.min(b).min(c).min(d)..a.max(b).max(c).max(d).min(self.pixels[axis] - 1) + 1
            });
            for (x, y) in rows.flat_map(|y| columns.clone().map(move |x| (x, y))) {
                for (sample, [across, down]) in image[y * width + x].iter_mut().zip(SAMPLES) {
                    if contains(corners, [x as f32 + across, y as f32 + down]) {
                        for (level, painted) in sample.iter_mut().zip(quad.color) {
                            *level += (f32::from(painted) - *level) * quad.opacity;
                        }
                    }
                }
            }
        }
        let mean = |samples: [[f32; 3]; SAMPLES.len()]| {
            let sum = |part: usize| samples.iter().map(|sample| sample[part]).sum::<f32>();
            [0, 1, 2].map(|part| (sum(part) / SAMPLES.len() as f32) as u8)
        };
        image.into_iter().map(mean).collect()
    }
}

/// Whether a point is within corners that run anticlockwise on a screen.
fn contains(corners: [[f32; 2]; 4], [x, y]: [f32; 2]) -> bool {
    (0..4).all(|side| {
        let ([a, b], [c, d]) = (corners[side], corners[(side + 1) % 4]);
        (c - a) * (y - b) <= (d - b) * (x - a)
    })
}
