//! The laws of mechanics, and the promises of the world's interface, each as a test.

mod auto;
mod backward;
mod bouncing;
mod determinism;
mod editing;
mod flight;
mod friction;
mod games;
mod holding;
mod joint_motion;
mod joints;
mod pool;
mod properties;
mod queries;
mod random_worlds;
mod resting;
mod scenes;
mod settling;
mod shapes;
mod sleeping;
mod small_shapes;
mod snapshots;
mod statics;
mod turntables;
mod varying_step;
mod voxels;
