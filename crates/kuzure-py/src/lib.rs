//! The native half of the Python package. The Python half checks each argument's type and shape, so
//! arrays arrive here contiguous and of the right lengths.

mod animation;
mod check;
mod debris;
mod diffusion;
mod learning;
mod model;
mod repair;
mod structure;
mod support;
mod world;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::animation::{Animation, assemble};
    #[pymodule_export]
    use crate::check::check;
    #[pymodule_export]
    use crate::debris::{Checkpoint, Debris};
    #[pymodule_export]
    use crate::learning::{Episodes, Sites, Window, construction_tasks, tasks};
    #[pymodule_export]
    use crate::model::Model;
    #[pymodule_export]
    use crate::repair::repair;
    #[pymodule_export]
    use crate::structure::{Rules, Structure};
    #[pymodule_export]
    use crate::world::World;
    #[pymodule_export]
    use crate::world::character::Character;
    #[pymodule_export]
    use crate::world::query::{cast, overlaps, penetrations};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pymodule_export]
    const MAX_THREADS: usize = kuzure_core::executor::MAX_THREADS;

    #[pyfunction]
    fn command(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
        py.detach(|| kuzure_cli::run(arguments))
    }
}
