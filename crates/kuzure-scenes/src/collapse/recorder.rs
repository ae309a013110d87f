//! Feeds the state of a collapse to the renderer's [`VoxelFilm`].

use std::collections::BTreeMap;
use std::io;

use kuzure_collapse::debris::{Fragment, body_pose};
use kuzure_collapse::simulation::Collapse;
use kuzure_core::frames::{Actor, FrameSink, Motion, Recording, Surface};
use kuzure_core::shape::BodyKind;
use kuzure_render::{Attachment, VoxelFilm, VoxelSource};
use kuzure_rigid::{BodyId, BodyRef};
use kuzure_voxel::{Cell, Grid};

use crate::ball;

type Color = [u8; 3];

/// A colour to draw in place of a standing voxel's own.
type Overlay<'a> = &'a dyn Fn(Cell) -> Option<Color>;

pub struct Recorder {
    pub recording: Recording,
    film: VoxelFilm,
    /// The actor of each dynamic body.
    actors: BTreeMap<BodyId, usize>,
}

impl Recorder {
    /// Appends to a recording that has begun.
    pub fn new(collapse: &Collapse, recording: Recording) -> Self {
        let (voxel_count, actor_count) = (collapse.structure().len(), recording.tracks().len());
        let film = VoxelFilm::new(collapse.placement(), voxel_count, actor_count);
        Self { recording, film, actors: BTreeMap::new() }
    }

    /// Records one frame.
    pub fn frame(&mut self, collapse: &mut Collapse) -> io::Result<()> {
        let mut changed = collapse.take_changes();
        if self.film.is_blank() {
            changed.extend(collapse.structure().voxels().map(|(cell, _)| cell));
            changed.extend(collapse.attachments().standing.keys());
        }
        self.redraw(collapse, changed, &|_| None)?;

        let world = collapse.world();
        for (_, &actor) in self.actors.iter().filter(|&(&id, _)| world.body(id).is_err()) {
            self.recording.despawn(actor)?;
        }
        self.actors.retain(|&id, _| world.body(id).is_ok());
        for body in world.bodies().filter(|body| body.kind() == BodyKind::Dynamic) {
            if let Some(&actor) = self.actors.get(&body.id()) {
                self.recording.moved(actor, &motion(&body))?;
            } else {
                let actor = self.actor(collapse, &body);
                let index = self.film.spawn(&actor, &motion(&body), &mut self.recording)?;
                self.actors.insert(body.id(), index);
            }
        }
        self.recording.end_frame()
    }

    /// Redraws the standing structure around some cells.
    pub fn redraw(
        &mut self,
        collapse: &Collapse,
        cells: Vec<Cell>,
        overlay: Overlay,
    ) -> io::Result<()> {
        let source = StandingVoxels { collapse, overlay };
        self.film.redraw(&source, cells.into_iter(), &mut self.recording)
    }

    fn actor(&self, collapse: &Collapse, body: &BodyRef) -> Actor {
        let Some(fragment) = collapse.debris().fragments().get(&body.id()) else {
            return Actor {
                shape: body.shape().clone(),
                kind: BodyKind::Dynamic,
                mass: body.mass(),
                surface: Surface::default(),
                color: ball::COLOR,
                name: Some(ball::NAME.into()),
                skin: None,
            };
        };
        let cells: Vec<_> = fragment.piece.voxels().map(|(cell, _)| cell).collect();
        let source = FragmentVoxels { collapse, fragment };
        self.film.fragment_actor(&source, &cells, fragment.placement, body.mass())
    }
}

fn motion(body: &BodyRef) -> Motion {
    let (velocity, angular_velocity) = (body.velocity().into(), body.angular_velocity().into());
    Motion { pose: body_pose(body), velocity, angular_velocity, energy: body.energy() }
}

struct StandingVoxels<'a> {
    collapse: &'a Collapse<'a>,
    overlay: Overlay<'a>,
}

impl VoxelSource for StandingVoxels<'_> {
    fn color(&self, cell: Cell) -> Option<Color> {
        let voxel = self.collapse.structure().get(cell)?;
        Some((self.overlay)(cell).unwrap_or_else(|| self.collapse.color(voxel)))
    }

    fn is_air(&self, cell: Cell) -> bool {
        self.collapse.structure().is_air(cell)
    }

    fn attachments(&self, cell: Cell) -> impl Iterator<Item = Attachment> {
        attachments(&self.collapse.model().grid, self.collapse.attachments().standing.get(&cell))
    }
}

struct FragmentVoxels<'a> {
    collapse: &'a Collapse<'a>,
    fragment: &'a Fragment,
}

impl VoxelSource for FragmentVoxels<'_> {
    fn color(&self, cell: Cell) -> Option<Color> {
        self.fragment.piece.get(cell).map(|voxel| self.collapse.color(voxel))
    }

    fn is_air(&self, cell: Cell) -> bool {
        self.fragment.piece.get(cell).is_none()
    }

    fn attachments(&self, cell: Cell) -> impl Iterator<Item = Attachment> {
        attachments(&self.collapse.model().grid, self.collapse.attachments().fallen.get(&cell))
    }
}

fn attachments(grid: &Grid, cells: Option<&Vec<Cell>>) -> impl Iterator<Item = Attachment> {
    cells.into_iter().flatten().filter_map(|&cell| {
        let block = grid.block(grid.get(cell)?);
        Some(Attachment { cell, toward: block.held_by, color: block.color })
    })
}
