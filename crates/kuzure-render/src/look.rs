//! The colours and lights that every output shares.

use kuzure_core::math::Vec3;

/// The sky and the lit ground, in sRGB. One flat colour cannot band in a GIF.
pub const BACKDROP: [u8; 3] = [214, 219, 227];
/// Sunlight on a face that looks at the sun, in linear RGB. It is warm, so that shade is cool.
pub const SUN: Vec3 = Vec3::new(0.74, 0.68, 0.57);
/// The light from all around on a face that looks up.
pub const SKY: Vec3 = Vec3::new(0.49, 0.53, 0.62);
/// The light from all around on a face that looks down.
pub const BOUNCE: Vec3 = Vec3::new(0.46, 0.45, 0.44);
/// Radians from the horizon up to the sun.
pub const SUN_ELEVATION: f32 = 0.84;
/// Radians from the camera round to the sun: over the left shoulder, so that the three visible
/// faces of an upright box get three tones.
pub const SUN_TURN: f32 = -0.95;
/// The sun's angular radius, which sets how fast shadows soften with distance.
pub const SUN_RADIUS: f32 = 0.05;
/// The width of a bevel, as a share of the box's least half extent.
pub const BEVEL: f32 = 0.09;
/// The share of a ball's colour that is left in the darker octants, which show its spin.
pub const MARKING: f32 = 0.55;

/// An sRGB colour in linear light.
pub fn linear(color: [u8; 3]) -> Vec3 {
    let channel = |level: u8| {
        let share = f32::from(level) / 255.0;
        if share <= 0.04045 { share / 12.92 } else { libm::powf((share + 0.055) / 1.055, 2.4) }
    };
    color.map(channel).into()
}

/// The sRGB level of an amount of linear light.
pub fn srgb(light: f32) -> u8 {
    let curved = || 1.055 * libm::powf(light, 1.0 / 2.4) - 0.055;
    let share = if light <= 0.0031308 { light * 12.92 } else { curved() };
    (share * 255.0 + 0.5) as u8
}

/// The colour of ground that gets only a share of its light, in linear RGB. Every shade of the
/// ground lies on this one curve, so a few entries of a palette show them all.
pub fn ground(lit_color: Vec3, share: f32) -> Vec3 {
    let cool = Vec3::new(-0.17, 0.0, 0.30) * (1.0 - share) + Vec3::splat(1.0);
    lit_color.component_mul(cool) * share
}
