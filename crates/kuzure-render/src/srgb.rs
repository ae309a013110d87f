//! Colour spaces, and the colour of the ground.

use kuzure_core::math::Vec3;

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

/// The linear colour of ground that receives a fraction of its full light. All its shades lie on
/// this one curve, so a few palette entries cover them.
pub fn ground_color(lit_color: Vec3, light_fraction: f32) -> Vec3 {
    let blue_tint = Vec3::new(-0.17, 0.0, 0.30) * (1.0 - light_fraction) + Vec3::splat(1.0);
    lit_color.component_mul(blue_tint) * light_fraction
}
