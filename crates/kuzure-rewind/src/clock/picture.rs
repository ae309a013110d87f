//! The clock as flat quadrilaterals, which a terminal or a 2D canvas can paint.

use kuzure_core::math::{Mat3, Quat, Vec3};

use super::{Bar, Clock, ClockStyle, floor};
use crate::error::Error;
use crate::tuning::clock::{DOLLY, FOG_COLOR, HIGHLIGHT_SECONDS, SIDE_LIGHT, WALL_COLOR};

/// A perspective camera whose horizon is level.
#[derive(Clone, Copy, Debug)]
pub struct ClockCamera {
    /// Its position.
    pub eye: Vec3,
    /// The point in the middle of the picture.
    pub target: Vec3,
    /// The vertical field of view, in radians.
    pub fov: f32,
}

/// One face in a picture of a `Clock`: a convex quadrilateral of one colour.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Quad {
    /// Its corners, anticlockwise. The picture runs from `[0, 0]` at the top left to `[1, 1]`.
    pub corners: [[f32; 2]; 4],
    /// Its colour in sRGB, lit for a dark background.
    pub color: [u8; 3],
    /// From 0 to 1.
    pub opacity: f32,
}

impl ClockCamera {
    /// Right, up and forward.
    pub(super) fn axes(&self) -> Mat3 {
        let forward = (self.target - self.eye).normalized();
        let (sin, cos) = libm::sincosf(libm::atan2f(-forward.x, -forward.z));
        let right = Vec3::new(cos, 0.0, -sin);
        Mat3 { x: right, y: right.cross(forward), z: forward }
    }
}

impl Clock {
    /// The faces that the camera sees at a time, in the order in which to paint them.
    pub fn picture(&mut self, time: f64) -> Result<Vec<Quad>, Error> {
        let bars = self.bars(time)?;
        let mut layers: Vec<_> = bars.chunk_by(|a, b| a.age == b.age).collect();
        if self.style == ClockStyle::Toss {
            layers.sort_by(|a, b| b[0].age.abs().total_cmp(&a[0].age.abs()));
            return Ok(layers.into_iter().flatten().map(|bar| self.flat(bar)).collect());
        }
        let depth = |layer: &[Bar]| (layer[0].position[2] - self.camera.eye.z).abs();
        layers.sort_by(|a, b| depth(b).total_cmp(&depth(a)));
        Ok(layers.into_iter().flat_map(|layer| self.solid(layer)).collect())
    }

    /// A tossed bar, seen straight on. It lights up as it shows the time.
    fn flat(&self, bar: &Bar) -> Quad {
        let (bounds, glow) = (self.bounds(), libm::expf(-(bar.age / HIGHLIGHT_SECONDS).powi(2)));
        let corners = face(bar, 2, 1.0).1.map(|Vec3 { x, y, .. }| {
            [(x - bounds.min.x) / bounds.size().x, (bounds.max.y - y) / bounds.size().y]
        });
        let color = mix(bar.color, [255; 3], 0.4 * glow.powi(4));
        Quad { corners, color, opacity: 0.16 + 0.84 * glow }
    }

    /// The blocks of one second, with its floor and walls, through the fog.
    fn solid(&self, blocks: &[Bar]) -> Vec<Quad> {
        let (ClockCamera { eye, fov, .. }, axes) = (self.camera, self.camera.axes());
        let (z, slope) = (blocks[0].position[2], libm::tanf(0.5 * fov));
        let tray = floor::tray().map(|slab| Bar {
            position: Vec3 { z, ..slab.centre() }.into(),
            rotation: Quat::IDENTITY.into(),
            half_extents: (slab.size() * 0.5).into(),
            color: WALL_COLOR,
            ..blocks[0]
        });
        let mut faces = Vec::new();
        for (index, bar) in tray.iter().chain(blocks).enumerate() {
            for (axis, side) in (0..3).flat_map(|axis| [(axis, -1.0), (axis, 1.0)]) {
                let (normal, corners) = face(bar, axis, side);
                let to_eye = eye - (corners[0] + corners[2]) * 0.5;
                let seen = corners.map(|corner| axes.transpose_mul(corner - eye));
                if normal.dot(to_eye) <= 0.0 || seen.iter().any(|corner| corner.z <= 0.0) {
                    continue;
                }
                // The tray's inside is behind every block, and its outside before them. The ends
                // of the blocks hide their sides.
                let is_inside = normal.dot(Vec3 { z, ..floor::BOUNDS.centre() } - corners[0]) > 0.0;
                let rank = match (index < tray.len(), is_inside) {
                    (true, true) => 0,
                    (true, false) => 3,
                    (false, _) => 1 + u8::from(axis == 2),
                };
                let light = if axis == 2 { 1.0 } else { SIDE_LIGHT[0] + SIDE_LIGHT[1] * normal.y };
                let corners = seen.map(|Vec3 { x, y, z }| {
                    [0.5 + 0.5 * x / (z * slope * self.aspect), 0.5 - 0.5 * y / (z * slope)]
                });
                faces.push((rank, to_eye.length(), corners, mix([0; 3], bar.color, light)));
            }
        }
        faces.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
        // Fog hides what is behind a block as the block does, until little is left of it.
        let visibility = DOLLY.visibility(z);
        let opacity = (4.0 * visibility).min(1.0);
        let quad = |(_, _, corners, color)| Quad {
            corners,
            color: mix(FOG_COLOR, color, visibility / opacity),
            opacity,
        };
        faces.into_iter().map(quad).collect()
    }
}

/// The normal and the corners of the face on one side of an axis, anticlockwise from outside.
fn face(bar: &Bar, axis: usize, side: f32) -> (Vec3, [Vec3; 4]) {
    let Mat3 { x, y, z } = Quat::from(bar.rotation).matrix();
    let arm = |step: usize| [x, y, z][(axis + step) % 3] * bar.half_extents[(axis + step) % 3];
    let (centre, across, up) = (Vec3::from(bar.position) + arm(0) * side, arm(1) * side, arm(2));
    let corners = [-across - up, across - up, across + up, up - across];
    ([x, y, z][axis] * side, corners.map(|corner| centre + corner))
}

fn mix(from: [u8; 3], to: [u8; 3], share: f32) -> [u8; 3] {
    let [from, to] = [from, to].map(|color| Vec3::from(color.map(f32::from)));
    (from + (to - from) * share).to_array().map(|level| level.round() as u8)
}
