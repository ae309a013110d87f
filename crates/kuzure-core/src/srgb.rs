//! Converts colours between sRGB and linear light.

use crate::math::Vec3;

/// Converts an sRGB colour to linear RGB.
pub fn to_linear(color: [u8; 3]) -> Vec3 {
    let channel = |level: u8| {
        let encoded = f32::from(level) / 255.0;
        if encoded <= 0.04045 {
            encoded / 12.92
        } else {
            libm::powf((encoded + 0.055) / 1.055, 2.4)
        }
    };
    color.map(channel).into()
}

/// Converts one linear channel to an 8-bit sRGB value.
pub fn to_srgb(linear: f32) -> u8 {
    let gamma = || 1.055 * libm::powf(linear, 1.0 / 2.4) - 0.055;
    let encoded = if linear <= 0.0031308 { linear * 12.92 } else { gamma() };
    (encoded * 255.0 + 0.5) as u8
}
