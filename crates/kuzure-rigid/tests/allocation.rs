//! What a step asks of the allocator. It counts for the whole process, so it is a program of its own.

#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering};

use kuzure_rigid::{Body, Joint, Settings, Shape, World};

struct Counter;

static CALLS: AtomicUsize = AtomicUsize::new(0);

// SAFETY: it only counts, and leaves the rest to the system's allocator.
unsafe impl GlobalAlloc for Counter {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        CALLS.fetch_add(1, Ordering::Relaxed);
        // SAFETY: the caller's promises are passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counter = Counter;

#[test]
fn a_steady_step_allocates_nothing() {
    for threads in [1, 2] {
        let mut world = World::new(Settings::default().sleep(false).threads(threads)).unwrap();
        for (column, level) in (0..100u8).flat_map(|it| (0..4u8).map(move |level| (it, level))) {
            let at = [2.0 * f32::from(column), 0.5 + f32::from(level), 0.0];
            world.add(Body::cuboid([0.5; 3]).at(at).report_contacts(column == 0)).unwrap();
        }
        world
            .add(Body::cuboid([1.0; 3]).at([0.0, 1.0, 5.0]).sensor(true).gravity_scale(0.0))
            .unwrap();
        world.add(Body::new(Shape::cylinder(0.5, 0.5)).at([0.0, 0.5, 5.0])).unwrap();
        let bob = world.add(Body::sphere(0.2).at([2.0, 5.0, -5.0])).unwrap();
        world.add_joint(Joint::ball(None, bob, [0.0, 5.0, -5.0])).unwrap();
        // A helper grows its scratch space when it first gets a task, which may be at any time.
        let calls = (0..8).map(|_| {
            let before = CALLS.load(Ordering::Relaxed);
            (0..70).for_each(|_| world.step(1.0 / 60.0).unwrap());
            CALLS.load(Ordering::Relaxed) - before
        });
        assert_eq!(calls.min(), Some(0), "on {threads} threads");
    }
}
