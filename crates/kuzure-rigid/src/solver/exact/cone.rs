//! The algebra of the cone `x ≥ √(y² + z²)`, in which x is along a contact's normal.
//!
//! The terms are those of Vandenberghe, "The CVXOPT linear and quadratic cone program solvers".

use kuzure_core::math::{Sym3, Vec3};

pub(super) type Cone = Vec3<f64>;

#[inline(always)]
fn tangent_dot(a: Cone, b: Cone) -> f64 {
    a.y * b.y + a.z * b.z
}

/// Positive inside the cone, and 0 on it. The floor keeps rounding from putting a point outside.
#[inline(always)]
fn cone_norm_squared(a: Cone) -> f64 {
    (a.x * a.x - tangent_dot(a, a)).max(1e-15 * a.x * a.x)
}

/// The cone's own product. It is 0 just where an impulse and a velocity obey the contact law.
#[inline(always)]
pub(super) fn product(a: Cone, b: Cone) -> Cone {
    Cone::new(a.dot(b), a.x * b.y + b.x * a.y, a.x * b.z + b.x * a.z)
}

/// The Nesterov–Todd scaling `W` of an impulse x and a slack z, for which `W z = W⁻¹ x`.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Scaling {
    /// `W z`.
    pub lambda: Cone,
    /// `1 / √cone_norm_squared(lambda)`.
    per_size: f64,
    /// `W` is `size` times the hyperbolic rotation that takes (1, 0, 0) to `axis`.
    axis: Cone,
    size: f64,
    per_axis: f64,
}

impl Scaling {
    #[inline(always)]
    pub fn new(x: Cone, z: Cone) -> Self {
        let (x_size, z_size) = (cone_norm_squared(x).sqrt(), cone_norm_squared(z).sqrt());
        let per_both = 1.0 / (x_size * z_size);
        let (x, z) = (x * (z_size * per_both), z * (x_size * per_both));
        let gamma = (0.5 + 0.5 * x.dot(z).max(1.0)).sqrt();
        let axis = Cone::new(x.x + z.x, x.y - z.y, x.z - z.z) * (0.5 / gamma);
        let per_size = per_both.sqrt();
        let (of_x, of_z, fraction) = (gamma + z.x, gamma + x.x, 1.0 / (x.x + z.x + 2.0 * gamma));
        let lambda = Cone::new(
            gamma,
            (of_x * x.y + of_z * z.y) * fraction,
            (of_x * x.z + of_z * z.z) * fraction,
        );
        let lambda = lambda * (x_size * z_size * per_size);
        Self { lambda, per_size, axis, size: x_size * per_size, per_axis: 1.0 / (1.0 + axis.x) }
    }

    /// `W v`
    #[inline(always)]
    pub fn scale(&self, v: Cone) -> Cone {
        rotate(self.axis, self.per_axis, v) * self.size
    }

    /// `W⁻¹ v`
    #[inline(always)]
    pub fn unscale(&self, v: Cone) -> Cone {
        rotate(mirrored(self.axis), self.per_axis, v) * (1.0 / self.size)
    }

    /// The `v` for which `product(lambda, v)` is `target`.
    #[inline(always)]
    pub fn divide(&self, target: Cone) -> Cone {
        let m = self.lambda;
        let x = (m.x * target.x - tangent_dot(m, target)) * self.per_size * self.per_size;
        let per = 1.0 / m.x;
        Cone::new(x, (target.y - x * m.y) * per, (target.z - x * m.z) * per)
    }

    /// The inverse of the longest step from `lambda` along `direction` that stays in the cone.
    #[inline(always)]
    pub fn inv_max_step(&self, direction: Cone) -> f64 {
        let unit = self.lambda * self.per_size;
        let seen = rotate(mirrored(unit), 1.0 / (1.0 + unit.x), direction);
        (tangent_dot(seen, seen).sqrt() - seen.x) * self.per_size
    }

    /// `(W⁻² + compliance)⁻¹`, from its eigenvalues, which span too many decades to invert directly.
    #[inline(always)]
    pub fn stiffness(&self, compliance: f64) -> Sym3<f64> {
        let length = tangent_dot(self.axis, self.axis).sqrt();
        let (y, z) =
            if length > 1e-150 { (self.axis.y / length, self.axis.z / length) } else { (1.0, 0.0) };
        let (plain, stretch) =
            (self.size * self.size, (self.axis.x + length) * (self.axis.x + length));
        let high = plain * stretch / (1.0 + plain * stretch * compliance);
        let low = plain / (stretch + plain * compliance);
        let across = plain / (1.0 + plain * compliance);
        let (mean, skew) = (0.5 * (high + low), 0.5 * (high - low));
        Sym3 {
            diagonal: Cone::new(mean, mean * y * y + across * z * z, mean * z * z + across * y * y),
            off_diagonal: Cone::new((mean - across) * y * z, skew * z, skew * y),
        }
    }
}

#[inline(always)]
fn mirrored(v: Cone) -> Cone {
    Cone::new(v.x, -v.y, -v.z)
}

#[inline(always)]
fn rotate(axis: Cone, per_axis: f64, v: Cone) -> Cone {
    let along = v.x + tangent_dot(axis, v) * per_axis;
    Cone::new(axis.dot(v), v.y + along * axis.y, v.z + along * axis.z)
}
