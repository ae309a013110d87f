//! Convex solids, and what can be asked of one or two of them. `parry3d` does the hard parts.

mod facet;
mod hull;
mod nearest;
mod side;
mod solid;

use kuzure_core::math::Vec3;
use parry3d::math::Vector;

pub(crate) use facet::Facet;
pub(crate) use nearest::{Near, cast, cast_ray, nearest};
pub(crate) use side::{MAX_POINTS, Points, Side};
pub(crate) use solid::{Form, Solid, solids};

fn to_parry(vector: Vec3) -> Vector {
    Vector::from_array(vector.to_array())
}

fn from_parry(vector: Vector) -> Vec3 {
    vector.to_array().into()
}
