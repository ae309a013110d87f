//! The same bits on every path.

use kuzure_rigid::{Body, BodyKind, Classic, Settings, Simd, Solver};

use crate::pool::CountingPool;
use crate::scenes::*;

/// Every kernel at once: one island that threads share, small ones, a hub with more contacts than
/// colours, bounces, a kinematic body, sleep, and a removal.
fn busy(settings: Settings, count: u16) -> Scene {
    let tray = Body::cuboid([7.0, 0.1, 7.0]).at([5.0, 0.1, 5.0]);
    let paddle = Body::cuboid([3.0, 0.4, 0.2]).at([5.0, 0.7, 5.0]).kind(BodyKind::Kinematic);
    let falling = heap(count, 8, 7)
        .into_iter()
        .zip(0..)
        .map(|(body, n)| body.restitution(if n % 9 == 0 { 0.6 } else { 0.0 }));
    let apart =
        (0..30_u8).map(|n| cube(-9.0 - f32::from(n / 15) * 3.0, 0.5 + f32::from(n % 15), 0.0));
    // Cubes that touch nothing cost little, and bring the scene to the size that uses threads.
    let airborne = (count..230).map(|n| cube(30.0 + 2.0 * f32::from(n), 50.0, 0.0));
    let paddle = paddle.angular_velocity([0.0, 0.5, 0.0]);
    let mut scene =
        Scene::new(settings, apart.chain(falling).chain([tray, paddle]).chain(airborne));
    scene.run(1.5);
    scene.world.remove(scene.ids[3]).unwrap();
    scene.run(1.0);
    scene
}

fn assert_same_on_every_path(settings: &Settings, count: u16) {
    let hash = |simd, threads| {
        busy(settings.clone().simd(simd).threads(threads), count).world.state_hash()
    };
    let expected = hash(Simd::Scalar, 1);
    let pool = CountingPool::new();
    assert_eq!(busy(settings.clone().pool(pool.clone()), count).world.state_hash(), expected);
    assert!(pool.calls() >= 30, "the scene is too small to use threads");
    for (simd, threads) in Simd::ALL
        .iter()
        .copied()
        .filter(|simd| simd.is_available())
        .zip([1, 2, 3].into_iter().cycle())
    {
        assert_eq!(hash(simd, threads), expected, "{simd} on {threads} threads");
    }
}

#[test]
fn every_instruction_set_and_thread_count_gives_the_same_bits() {
    let settings = earth().sleep(true);
    assert_same_on_every_path(&settings, 600);
    assert_same_on_every_path(&settings.clone().planar(true), 230);
    assert_same_on_every_path(&settings.clone().solver(Solver::Exact), 20);
    assert_same_on_every_path(&settings.solver(Solver::Classic(Classic::default())), 230);
}

#[test]
fn a_clone_goes_on_as_its_original_does() {
    let mut scene = busy(earth().sleep(true), 100);
    let (mut clone, before) = (scene.world.clone(), scene.world.state_hash());
    (0..60).for_each(|_| clone.step(DT).unwrap());
    assert_eq!(clone.state_hash(), scene.run(1.0).world.state_hash());
    assert_ne!(clone.state_hash(), before);
}

#[test]
fn a_hosts_pool_gives_the_same_bits_whether_or_not_it_runs_tasks_side_by_side() {
    struct Pool(bool, std::sync::atomic::AtomicUsize);
    impl kuzure_rigid::ThreadPool for Pool {
        fn threads(&self) -> usize {
            3
        }
        fn run(&self, count: usize, task: &(dyn Fn() + Sync)) {
            self.1.fetch_add(1, std::sync::atomic::Ordering::Relaxed);
            std::thread::scope(|scope| {
                (0..count).for_each(|_| if self.0 { drop(scope.spawn(task)) } else { task() });
            });
        }
    }
    let hash = |settings| {
        let cubes = block([0, 0, 0], [7, 5, 7])
            .map(|[x, y, z]| cube(x as f32, 0.6 + 1.1 * y as f32, z as f32));
        Scene::new(settings, cubes).run(0.5).world.state_hash()
    };
    for is_parallel in [false, true] {
        let pool = std::sync::Arc::new(Pool(is_parallel, 0.into()));
        assert_eq!(hash(earth().pool(pool.clone())), hash(earth().threads(1)));
        assert_eq!(pool.1.load(std::sync::atomic::Ordering::Relaxed), 30);
    }
}
