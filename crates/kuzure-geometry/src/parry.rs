//! Conversions for `parry3d`, which supplies quickhull.

use kuzure_core::math::Vec3;
use parry3d::math::Vector;

pub(crate) fn to_parry(vector: Vec3) -> Vector {
    Vector::from_array(vector.to_array())
}

pub(crate) fn from_parry(vector: Vector) -> Vec3 {
    vector.to_array().into()
}
