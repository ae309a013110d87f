//! The job `demo`.

use kuzure_collapse::simulation::Collapse;
use kuzure_core::progress::Progress;
use kuzure_scenes::collapse::CollapseRun;
use kuzure_scenes::demo::Demo;

use super::{CollapseOptions, CollapseOutputs, CollapseReport};
use crate::{JobError, Model, ModelOptions};

/// Shows the built-in castle un-falling, then its stresses, then its collapse under a ball.
///
/// The options are those of that collapse, and so is the report. The stresses are coloured by
/// rank, since all are far below the castle's strength.
pub fn demo(
    options: &CollapseOptions,
    progress: &dyn Progress,
) -> Result<CollapseReport, JobError> {
    let steps = options.validate()?;
    let model = Model::castle(&ModelOptions::default())?;
    let mut outputs = CollapseOutputs::prepare(&options.outputs, &model)?;
    let CollapseOptions { trigger, settings, pieces: max_pieces, .. } = options;
    let collapse = Collapse::new(&model.inner, settings.clone(), *max_pieces);
    let mut run = CollapseRun::new(collapse.map_err(JobError::new)?);
    let picture = outputs.needs_frames.then_some(&mut outputs.pictures.look);
    let demo = Demo { trigger, steps, max_pieces: *max_pieces, settings };
    let steps = demo.play(&mut run, picture, progress).map_err(JobError::new)?;
    outputs.write(&run, progress)?;
    Ok(CollapseReport::new(&run.collapse, options, steps))
}
