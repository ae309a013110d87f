//! The pictures of a diffusion check.

use kuzure_core::executor::Executor;
use kuzure_core::progress::Progress;
use kuzure_render::OutputFiles;
use kuzure_scenes::diffusion_chart::ChartRecorder;
use kuzure_statics::diffusion::Field;

use crate::{CheckOptions, DiffusionReport, JobError, Model};

pub struct DiffusionOutput<'a> {
    files: OutputFiles,
    /// `None` if there are no outputs.
    recorder: Option<ChartRecorder<'a>>,
}

impl<'a> DiffusionOutput<'a> {
    pub fn new(model: &'a Model, options: &CheckOptions) -> Result<Self, JobError> {
        let (outputs, plane) = (&options.outputs, options.plane(model)?);
        let mut files = outputs.stage(OutputFiles::CHART, &model.name, model.inputs())?;
        files.options.simd = options.machine()?.1.simd();
        let recorder = (!outputs.is_empty()).then(|| ChartRecorder::new(&model.inner, plane));
        Ok(Self { files, recorder })
    }

    pub fn record_sweep(&mut self, field: &Field) {
        self.recorder.iter_mut().for_each(|recorder| recorder.record_sweep(field));
    }

    pub fn write(
        self,
        field: Field,
        report: &DiffusionReport,
        unswept: &dyn Fn() -> Field,
        executor: &Executor,
        progress: &dyn Progress,
    ) -> Result<(), JobError> {
        let Some(recorder) = self.recorder else { return Ok(()) };
        let stands = if report.stands { "stands" } else { "does not stand" };
        let when = if report.settled { "settled after" } else { "after" };
        let verdict = format!("{stands}; {when} {} sweeps", report.sweeps);
        let worst = report.worst().map(|peak| peak.voxel);
        let unswept = self.files.is_animated().then_some(unswept);
        let chart =
            recorder.finish(field, verdict, worst, unswept, progress).map_err(JobError::new)?;
        self.files.write_chart(&chart, executor, progress).map_err(JobError::new)
    }
}
