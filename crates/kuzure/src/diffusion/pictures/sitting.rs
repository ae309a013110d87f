//! The pictures of one check, from before its first sweep to their files.

use kuzure_core::executor::Executor;
use kuzure_core::progress::Progress;
use kuzure_statics::diffusion::Field;

use super::{Growth, Pictures, Row};
use crate::output::Pending;
use crate::{CheckOptions, DiffusionReport, JobError, Model};

pub struct Sitting {
    /// `None` if nothing is to be written.
    pending: Option<Pending>,
    plane: Option<(usize, i32)>,
    row: Option<Row>,
    growth: Growth,
}

impl Sitting {
    pub fn new(model: &Model, options: &CheckOptions) -> Result<Self, JobError> {
        let (outputs, plane) = (&options.outputs, options.plane(model)?);
        let pending = outputs.prepare_for(&model.name, model.inputs())?;
        pending.expect_flat()?;
        let pending = (!outputs.is_empty()).then_some(pending);
        let row = (pending.is_some() && plane.is_none()).then(|| Row::of(&model.inner)).flatten();
        Ok(Self { pending, plane, row, growth: Growth::default() })
    }

    pub fn watch(&mut self, field: &Field) {
        self.row.iter().for_each(|row| self.growth.watch(row, field));
    }

    pub fn write(
        self,
        model: &kuzure_voxel::Model,
        (field, report): (Field, &DiffusionReport),
        fresh: impl FnOnce() -> Field,
        (executor, progress): (&Executor, &dyn Progress),
    ) -> Result<(), JobError> {
        let Some(pending) = self.pending else { return Ok(()) };
        let mut pictures = match self.row {
            Some(row) => Pictures::of_row(model, &field, report, row, self.growth),
            None => Pictures::of_slice(model, &field, report, self.plane),
        };
        drop(field);
        if pending.is_animated() {
            pictures.film(fresh(), progress).map_err(JobError::cancelled)?;
        }
        pending.write_flat(&pictures, executor, progress)
    }
}
