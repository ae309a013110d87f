//! A frame as the film sees it: through a camera that may move, and for as long as the shutter is open.

use kuzure_core::math::Vec3;

use super::{Image, Renderer};
use crate::shot::Shot;
use crate::tuning::SHUTTER_SAMPLES;

/// Renders the frames of a shot.
pub struct Exposure<'a> {
    shot: &'a Shot<'a>,
    /// The one renderer of a camera that keeps still.
    fixed: Option<Renderer<'a>>,
}

impl<'a> Exposure<'a> {
    pub fn new(shot: &'a Shot<'a>) -> Self {
        Self { shot, fixed: shot.last_view.is_none().then(|| Renderer::new(shot, shot.view)) }
    }

    pub fn render(&self, frame: usize) -> Image {
        let (frame, open) = (frame as f64, f64::from(self.shot.options.shutter) / 360.0);
        if open == 0.0 {
            return self.with_renderer(frame, |renderer| renderer.render(frame));
        }
        let [width, height] = self.shot.options.size.map(|side| side as usize);
        let mut sums = vec![(Vec3::ZERO, 0.0); width * height];
        // The shutter opens on the frame's time, so a target that stops there is sharp.
        let times = (0..SHUTTER_SAMPLES)
            .map(|sample| frame + open * f64::from(sample) / f64::from(SHUTTER_SAMPLES));
        let mut add = |renderer: &Renderer, time: f64| {
            for (sum, [r, g, b, alpha]) in sums.iter_mut().zip(renderer.render(time)) {
                *sum = (
                    sum.0 + renderer.linear([r, g, b]) * f32::from(alpha),
                    sum.1 + f32::from(alpha),
                );
            }
        };
        times.for_each(|time| self.with_renderer(time, |renderer| add(renderer, time)));
        self.with_renderer(frame, |renderer| {
            let mean = |(light, alpha): (Vec3, f32)| {
                let [r, g, b, _] = renderer.encode_pixel(light * (1.0 / alpha.max(1.0)));
                [r, g, b, (alpha / SHUTTER_SAMPLES as f32 + 0.5) as u8]
            };
            sums.into_iter().map(mean).collect()
        })
    }

    fn with_renderer<T>(&self, frame: f64, run: impl FnOnce(&Renderer) -> T) -> T {
        match &self.fixed {
            Some(renderer) => run(renderer),
            None => run(&Renderer::new(self.shot, self.shot.view_at(frame))),
        }
    }
}
