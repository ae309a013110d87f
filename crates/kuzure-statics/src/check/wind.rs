//! The wind load cases of a check.

/// The strongest wind, as a fraction of weight.
const MAX_WIND: f64 = 100.0;

/// The horizontal loads to try, along x and z, as fractions of weight. Without a `direction` they
/// are the four along the axes. There is at least one. An error is a message for the user.
pub fn wind_cases(wind: f64, direction: Option<[f64; 2]>) -> Result<Vec<[f64; 2]>, String> {
    if !(0.0..=MAX_WIND).contains(&wind) {
        return Err(format!(
            "the wind must be a share of weight from 0 to {MAX_WIND}, such as 0.03, not {wind}"
        ));
    }
    match direction.map(|[x, z]| ([x, z], libm::hypot(x, z))) {
        Some((_, length)) if !length.is_normal() => {
            Err("the wind's direction must be finite and not zero".into())
        }
        Some((direction, length)) => Ok(vec![direction.map(|part| part / length * wind)]),
        None if wind == 0.0 => Ok(vec![[0.0; 2]]),
        None => Ok(vec![[wind, 0.0], [-wind, 0.0], [0.0, wind], [0.0, -wind]]),
    }
}
