//! What a world's last steps did: events, contacts, impulses and debug lines.

use js_sys::{Float32Array, Uint8Array};
use kuzure::{Contact, Event};
use serde::Serialize;
use wasm_bindgen::prelude::*;

use super::world::World;
use super::{bits, to_js};

type Bodies = [Option<u64>; 2];

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum EventFields {
    ContactBegan { bodies: Bodies },
    ContactEnded { bodies: Bodies },
    SensorEntered { sensor: u64, body: u64 },
    SensorLeft { sensor: u64, body: u64 },
    JointBroke { joint: u64, bodies: Bodies },
    SetAside { body: u64 },
}

fn event_fields(event: &Event) -> Option<EventFields> {
    Some(match *event {
        Event::ContactBegan(bodies) => EventFields::ContactBegan { bodies: bodies.map(bits) },
        Event::ContactEnded(bodies) => EventFields::ContactEnded { bodies: bodies.map(bits) },
        Event::SensorEntered { sensor, body, .. } => {
            EventFields::SensorEntered { sensor: sensor.to_bits(), body: body.to_bits() }
        }
        Event::SensorLeft { sensor, body, .. } => {
            EventFields::SensorLeft { sensor: sensor.to_bits(), body: body.to_bits() }
        }
        Event::JointBroke { joint, bodies, .. } => {
            EventFields::JointBroke { joint: joint.to_bits(), bodies: bodies.map(bits) }
        }
        Event::SetAside(body) => EventFields::SetAside { body: body.to_bits() },
        _ => return None,
    })
}

#[derive(Serialize)]
struct PointFields {
    position: [f32; 3],
    force: [f32; 3],
}

#[derive(Serialize)]
struct ContactFields {
    bodies: Bodies,
    normal: [f32; 3],
    depth: f32,
    force: f32,
    points: Vec<PointFields>,
}

fn contact_fields(contact: Contact) -> ContactFields {
    let points = contact.points().iter();
    ContactFields {
        bodies: contact.bodies().map(bits),
        normal: contact.normal(),
        depth: contact.depth(),
        force: contact.force(),
        points: points
            .map(|it| PointFields { position: it.position(), force: it.force() })
            .collect(),
    }
}

#[derive(Serialize)]
struct ImpulseFields {
    bodies: Bodies,
    point: [f32; 3],
    normal: [f32; 3],
    impulse: [f32; 3],
}

#[derive(Serialize)]
struct Lines {
    #[serde(with = "serde_wasm_bindgen::preserve")]
    positions: Float32Array,
    #[serde(with = "serde_wasm_bindgen::preserve")]
    colors: Uint8Array,
}

#[wasm_bindgen]
impl World {
    pub fn events(&self) -> Result<JsValue, JsError> {
        to_js(&Vec::from_iter(self.1.iter().filter_map(event_fields)))
    }

    pub fn contacts(&self) -> Result<JsValue, JsError> {
        to_js(&Vec::from_iter(self.0.contacts().map(contact_fields)))
    }

    pub fn impulses(&self) -> Result<JsValue, JsError> {
        to_js(&Vec::from_iter(self.0.impulses().map(|it| ImpulseFields {
            bodies: it.bodies().map(bits),
            point: it.point(),
            normal: it.normal(),
            impulse: it.impulse(),
        })))
    }

    pub fn debug_lines(&self) -> Result<JsValue, JsError> {
        let lines = self.0.debug_lines();
        let positions: Vec<_> = lines.iter().flat_map(|line| line.ends).collect();
        let colors: Vec<_> = lines.iter().flat_map(|line| [line.color; 2]).collect();
        to_js(&Lines {
            positions: positions.as_flattened().into(),
            colors: colors.as_flattened().into(),
        })
    }
}
