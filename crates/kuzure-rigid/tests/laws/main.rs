//! The laws of mechanics, and the promises of the world's interface, each as a test.

mod auto;
mod backward;
mod bouncing;

mod determinism;
mod editing;
mod flight;
mod friction;
mod games;
mod joints;
mod pool;
mod properties;
mod queries;
mod resting;
mod scenes;
mod shapes;
mod sleeping;
mod snapshots;
mod statics;
mod voxels;
