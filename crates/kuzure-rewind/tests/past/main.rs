//! What must hold for every past, judged from the frames that it plays.

mod laws;
mod refusals;
mod targets;
mod timing;
