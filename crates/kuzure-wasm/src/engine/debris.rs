//! The pieces of a structure as rigid bodies, and checkpoints of a whole game.

use std::collections::BTreeMap;

use js_sys::{Float32Array, Uint8Array, Uint32Array};
use kuzure::{BlockMesh, BodyId, DebrisSettings, Explosion, Settings, Surface};
use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;

use super::structure::{BlockFields, Structure, update_to_json};
use super::world::World;
use super::{bits, from_js, to_js, triple};

#[derive(Deserialize)]
struct SurfaceFields {
    friction: Option<f32>,
    restitution: Option<f32>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Options {
    rest: Option<f32>,
    max_bodies: Option<u32>,
    shard_size: Option<u32>,
    budget: Option<u64>,
    origin: Option<[i32; 3]>,
    surfaces: Option<BTreeMap<String, SurfaceFields>>,
}

#[derive(Serialize)]
struct Lost<'a> {
    position: [f32; 3],
    block: BlockFields<'a>,
}

#[derive(Serialize)]
struct PieceBlock<'a> {
    cell: [i32; 3],
    block: BlockFields<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct UpdateFields<'a> {
    /// As JSON.
    structure: String,
    added: Vec<u64>,
    parents: Vec<Option<u64>>,
    removed: Vec<u64>,
    changed: &'a [[i32; 3]],
    changed_chunks: Vec<[i32; 3]>,
    lost: Vec<Lost<'a>>,
    released: Vec<u64>,
}

#[derive(Serialize)]
struct MeshFields {
    #[serde(with = "serde_wasm_bindgen::preserve")]
    positions: Float32Array,
    #[serde(with = "serde_wasm_bindgen::preserve")]
    normals: Float32Array,
    #[serde(with = "serde_wasm_bindgen::preserve")]
    colors: Uint8Array,
    #[serde(with = "serde_wasm_bindgen::preserve")]
    indices: Uint32Array,
}

fn mesh_to_js(mesh: &BlockMesh) -> Result<JsValue, JsError> {
    to_js(&MeshFields {
        positions: mesh.positions.as_flattened().into(),
        normals: mesh.normals.as_flattened().into(),
        colors: mesh.colors.as_flattened().into(),
        indices: mesh.indices.as_slice().into(),
    })
}

#[wasm_bindgen]
pub struct Debris(kuzure::Debris);

#[wasm_bindgen]
impl Debris {
    #[wasm_bindgen(constructor)]
    pub fn new(structure: &Structure, options: JsValue) -> Result<Self, JsError> {
        let Options { rest, max_bodies, shard_size, budget, origin, surfaces } =
            from_js("options", options)?;
        let count = |count: Option<u32>| count.into_iter().map(|count| count as usize);
        let settings = count(max_bodies)
            .fold(DebrisSettings::default().rest(rest), DebrisSettings::max_bodies);
        let settings = count(shard_size).fold(settings, DebrisSettings::shard_size);
        let settings = budget.into_iter().fold(settings, DebrisSettings::budget);
        let mut settings = origin.into_iter().fold(settings, DebrisSettings::origin);
        for (name, SurfaceFields { friction, restitution }) in surfaces.into_iter().flatten() {
            let usual = Surface::default();
            let surface = Surface::new(
                friction.unwrap_or(usual.friction),
                restitution.unwrap_or(usual.restitution),
            );
            settings = settings.surface(structure.settings.material(&name)?, surface);
        }
        Ok(Self(kuzure::Debris::new(settings)?))
    }

    pub fn step(
        &mut self,
        structure: &mut Structure,
        world: &mut World,
        dt: f32,
    ) -> Result<JsValue, JsError> {
        let update = self.0.step(&mut structure.inner, &mut world.0, dt)?;
        world.1 = world.0.events().into();
        let lost = update.lost.iter().zip(&update.lost_at);
        to_js(&UpdateFields {
            structure: update_to_json(&update.structure),
            added: update.added.iter().map(|id| id.to_bits()).collect(),
            parents: update.parents.iter().copied().map(bits).collect(),
            removed: update.removed.iter().map(|id| id.to_bits()).collect(),
            changed: &update.changed,
            changed_chunks: update.changed_chunks(),
            lost: lost
                .map(|(&block, &position)| Lost { position, block: structure.fields(block) })
                .collect(),
            released: update.released.iter().map(|id| id.to_bits()).collect(),
        })
    }

    pub fn dig(
        &mut self,
        structure: &mut Structure,
        world: &mut World,
        center: &[f32],
        radius: f32,
    ) -> Result<JsValue, JsError> {
        let dug =
            self.0.dig(&mut structure.inner, &mut world.0, triple("center", center)?, radius)?;
        to_js(&Vec::from_iter(dug.into_iter().map(|block| structure.fields(block))))
    }

    pub fn remove(
        &mut self,
        structure: &mut Structure,
        world: &mut World,
        body: u64,
        cells: JsValue,
    ) -> Result<JsValue, JsError> {
        let (body, cells) = (BodyId::from_bits(body), from_js::<Vec<[i32; 3]>>("cells", cells)?);
        let removed = self.0.remove(&mut structure.inner, &mut world.0, body, cells)?;
        to_js(&Vec::from_iter(removed.into_iter().map(|block| structure.fields(block))))
    }

    pub fn explode(
        &mut self,
        structure: &mut Structure,
        world: &mut World,
        center: &[f32],
        radius: f32,
        speed: Option<f32>,
    ) -> Result<(), JsError> {
        let explosion = Explosion::new(triple("center", center)?, radius);
        let explosion = speed.into_iter().fold(explosion, Explosion::speed);
        Ok(self.0.explode(&mut structure.inner, &mut world.0, explosion)?)
    }

    pub fn set_viewpoint(&mut self, viewpoint: Option<Vec<f32>>) -> Result<(), JsError> {
        self.0.set_viewpoint(viewpoint.map(|point| triple("viewpoint", &point)).transpose()?);
        Ok(())
    }

    pub fn piece_mesh(&self, structure: &Structure, body: u64) -> Result<JsValue, JsError> {
        mesh_to_js(&self.0.piece_mesh(&structure.inner, BodyId::from_bits(body)))
    }

    pub fn chunk_mesh(&self, structure: &Structure, chunk: &[i32]) -> Result<JsValue, JsError> {
        mesh_to_js(&self.0.chunk_mesh(&structure.inner, triple("chunk", chunk)?))
    }

    pub fn bodies(&self) -> Vec<u64> {
        self.0.bodies().map(BodyId::to_bits).collect()
    }

    pub fn blocks(&self, structure: &Structure, body: u64) -> Result<JsValue, JsError> {
        let blocks = self.0.blocks(BodyId::from_bits(body));
        to_js(&Vec::from_iter(
            blocks.map(|(cell, block)| PieceBlock { cell, block: structure.fields(block) }),
        ))
    }

    pub fn ruin(&self) -> Option<u64> {
        bits(self.0.ruin())
    }
}

#[wasm_bindgen]
pub struct Checkpoint(kuzure::Checkpoint);

#[wasm_bindgen]
impl Checkpoint {
    #[wasm_bindgen(constructor)]
    pub fn new(structure: &Structure, world: &World, debris: &Debris) -> Self {
        Self(kuzure::Checkpoint::new(&structure.inner, &world.0, &debris.0))
    }

    pub fn restore(bytes: &[u8]) -> Result<Self, JsError> {
        Ok(Self(kuzure::Checkpoint::restore(bytes, Settings::default())?))
    }

    pub fn snapshot(&self) -> Vec<u8> {
        self.0.snapshot()
    }

    pub fn revert(&self, structure: &mut Structure, world: &mut World, debris: &mut Debris) {
        self.0.revert(&mut structure.inner, &mut world.0, &mut debris.0);
        structure.settings = structure.inner.settings();
        world.1.clear();
    }

    /// Replaces a new game with this one.
    pub fn resume(&self, structure: &mut Structure, world: &mut World, debris: &mut Debris) {
        (structure.inner, world.0, debris.0) = self.0.clone().resume();
        structure.settings = structure.inner.settings();
    }
}
