//! Steps a world and adds all that it reports to a checksum.

use kuzure_rigid::{Body, BodyId, Event, Settings, Shape, World};

use crate::pool::CountingPool;
use crate::recorded::{Checksum, Machine, assert_recorded};

/// The time step, in seconds.
pub const DT: f32 = 1.0 / 60.0;

/// The fewest steps of each scene that must use threads.
const MIN_THREADED_STEPS: usize = 10;

#[derive(Debug)]
enum Threads {
    Own(Machine),
    HostPool,
}

pub struct Simulation<'a> {
    pub world: World,
    /// The events of all steps so far.
    pub events: Vec<Event>,
    checksum: &'a mut Checksum,
}

impl Simulation<'_> {
    pub fn add(&mut self, body: Body) -> BodyId {
        self.world.add(body).unwrap()
    }

    pub fn add_all(&mut self, bodies: impl IntoIterator<Item = Body>) -> Vec<BodyId> {
        bodies.into_iter().map(|body| self.add(body)).collect()
    }

    pub fn run(&mut self, steps: usize) {
        for _ in 0..steps {
            self.world.step(DT).unwrap();
            self.observe();
        }
    }

    /// Adds the results of the last step to the checksum.
    pub fn observe(&mut self) {
        let world = &self.world;
        self.checksum.integers([world.state_hash(), world.events().len() as u64]);
        self.checksum.numbers(world.impulses().flat_map(|impulse| impulse.impulse()));
        self.checksum.numbers(world.joints().flat_map(|it| [it.force(), it.torque()]).flatten());
        self.events.extend_from_slice(world.events());
    }
}

/// Asserts that `scene` uses threads, and gives its recorded hash on every machine.
pub fn assert_scene(name: &str, settings: Settings, scene: impl Fn(&mut Simulation<'_>)) {
    let choices = Machine::all().into_iter().map(Threads::Own).chain([Threads::HostPool]);
    assert_recorded(name, choices, |threads, checksum| {
        let pool = CountingPool::new();
        let settings = match threads {
            Threads::Own(machine) => settings.clone().simd(machine.simd).threads(machine.threads),
            Threads::HostPool => settings.clone().pool(pool.clone()),
        };
        let world = World::new(settings).unwrap();
        let mut simulation = Simulation { world, events: Vec::new(), checksum };
        scene(&mut simulation);
        simulation.checksum.numbers(simulation.world.contacts().map(|contact| contact.force()));
        if let Threads::HostPool = threads {
            assert!(pool.calls() >= MIN_THREADED_STEPS, "`{name}` is too small to use threads");
        }
    });
}

/// A cube of 1 m.
pub fn cube() -> Shape {
    Shape::cuboid([0.5; 3])
}

/// The indices `[x, y, z]` of a grid, layer by layer from the bottom.
pub fn grid([columns, layers, rows]: [u16; 3]) -> impl Iterator<Item = [f32; 3]> {
    (0..columns * layers * rows)
        .map(move |n| [n % columns, n / (columns * rows), n / columns % rows].map(f32::from))
}

/// A grid of spinning bodies, up to 1 m wide, that are thrown down and inward into a pile.
pub fn pile(size: [u16; 3], shapes: &[Shape]) -> Vec<Body> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut jitter = move || random.f32() - 0.5;
    let [columns, _, rows] = size.map(|count| f32::from(count - 1));
    let body = |([x, y, z], shape): ([f32; 3], &Shape)| {
        let (x, z) = (x - 0.5 * columns, z - 0.5 * rows);
        Body::new(shape.clone())
            .at([1.3 * x + 0.2 * jitter(), 1.0 + 1.3 * y, 1.3 * z])
            .velocity([-0.4 * x, -4.0, -0.4 * z])
            .angular_velocity([0; 3].map(|_| 4.0 * jitter()))
            .friction(0.5 + jitter())
    };
    grid(size).zip(shapes.iter().cycle()).map(body).collect()
}

/// 270 cubes at rest, in towers of three that do not touch.
pub fn towers() -> impl Iterator<Item = Body> {
    grid([10, 3, 9]).map(|[x, y, z]| Body::new(cube()).at([2.0 * x + 0.1 * y, 0.5 + y, 2.0 * z]))
}
