//! The scene graph: which models show, and where.

use std::collections::{HashMap, HashSet};

use dot_vox::{Dict, DotVoxData, Frame, Model, SceneNode};

use super::chunk_index::ChunkIndex;

/// The deepest nesting of nodes. Each level of groups in the editor takes two.
const MAX_DEPTH: usize = 256;

/// The most nodes that a traversal may visit. Shared nodes can make the count exponential.
const MAX_VISITS: usize = 1 << 20;

/// A model with its place in the scene.
pub(super) struct Instance<'a> {
    pub model: &'a Model,
    pub transform: Transform,
}

/// An axis-aligned rotation or reflection, then a translation.
#[derive(Clone, Copy)]
pub(super) struct Transform {
    /// For each axis of the result: the axis that it comes from, and its sign.
    rows: [(usize, i64); 3],
    translation: [i64; 3],
}

impl Transform {
    const IDENTITY: Self = Self { rows: [(0, 1), (1, 1), (2, 1)], translation: [0; 3] };

    fn of(frame: &Frame) -> Result<Self, String> {
        let mut transform = Self::IDENTITY;
        if let Some(text) = frame.attributes.get("_r") {
            let bits = text.trim().parse::<u8>().map_or(0, usize::from);
            let (first, second) = (bits & 3, bits >> 2 & 3);
            if first == second || first.max(second) == 3 {
                return Err(format!("the file is damaged: {text:?} is no rotation"));
            }
            let sign = |bit: usize| if bits >> bit & 1 == 1 { -1 } else { 1 };
            transform.rows = [(first, sign(4)), (second, sign(5)), (3 - first - second, sign(6))];
        }
        if let Some(text) = frame.attributes.get("_t") {
            let at =
                frame.position().ok_or(format!("the file is damaged: {text:?} is no place"))?;
            transform.translation = [at.x, at.y, at.z].map(i64::from);
        }
        Ok(transform)
    }

    fn point(&self, point: [i64; 3]) -> [i64; 3] {
        [0, 1, 2].map(|axis| self.rows[axis].1 * point[self.rows[axis].0] + self.translation[axis])
    }

    /// Transforms a cell. It rotates about its centre, so a flipped axis gives a coordinate one
    /// lower.
    pub fn cell(&self, cell: [i64; 3]) -> [i64; 3] {
        let corner = self.point(cell);
        [0, 1, 2].map(|axis| corner[axis] + self.rows[axis].1.min(0))
    }

    fn compose(&self, inner: &Self) -> Self {
        let rows = self.rows.map(|(from, sign)| (inner.rows[from].0, sign * inner.rows[from].1));
        Self { rows, translation: self.point(inner.translation) }
    }
}

/// The visible instances, in drawing order.
pub(super) fn instances<'a>(
    file: &'a DotVoxData,
    chunk_index: &ChunkIndex,
) -> Result<Vec<Instance<'a>>, String> {
    let Some(&root) = chunk_index.nodes.iter().min() else {
        // Without a graph, further models are the frames of an animation.
        let first = file.models.iter().take(1);
        return Ok(first.map(|model| Instance { model, transform: Transform::IDENTITY }).collect());
    };
    let layers = chunk_index.layers.iter().zip(&file.layers);
    let mut traversal = Traversal {
        models: &file.models,
        nodes: chunk_index.nodes.iter().copied().zip(&file.scenes).collect(),
        hidden_layers: layers.filter(|(_, layer)| layer.hidden()).map(|(&id, _)| id).collect(),
        ancestors: Vec::new(),
        visits: 0,
        found: Vec::new(),
    };
    traversal.visit(root, Transform::IDENTITY)?;
    Ok(traversal.found)
}

struct Traversal<'a> {
    models: &'a [Model],
    nodes: HashMap<u32, &'a SceneNode>,
    hidden_layers: HashSet<u32>,
    ancestors: Vec<u32>,
    visits: usize,
    found: Vec<Instance<'a>>,
}

impl Traversal<'_> {
    fn visit(&mut self, id: u32, transform: Transform) -> Result<(), String> {
        self.visits += 1;
        if self.ancestors.contains(&id) {
            return Err(format!("the scene graph has a cycle: node {id} contains itself"));
        }
        if self.ancestors.len() >= MAX_DEPTH || self.visits > MAX_VISITS {
            return Err(format!(
                "the scene graph is over {MAX_DEPTH} deep or {MAX_VISITS} nodes large"
            ));
        }
        let missing = |what: &str, id: u32| format!("the file is damaged: it has no {what} {id}");
        let hidden = |attributes: &Dict| attributes.get("_hidden").is_some_and(|flag| flag == "1");
        self.ancestors.push(id);
        match *self.nodes.get(&id).ok_or_else(|| missing("node", id))? {
            SceneNode::Transform { attributes, frames, child, layer_id } => {
                if !hidden(attributes) && !self.hidden_layers.contains(layer_id) {
                    let first = frames.iter().min_by_key(|frame| frame.frame_index());
                    let local = first.map_or(Ok(Transform::IDENTITY), Transform::of)?;
                    self.visit(*child, transform.compose(&local))?;
                }
            }
            SceneNode::Group { children, .. } => {
                children.iter().try_for_each(|&child| self.visit(child, transform))?;
            }
            SceneNode::Shape { models, .. } => {
                if let Some(first) = models.iter().min_by_key(|model| model.frame_index()) {
                    let model = self.models.get(first.model_id as usize);
                    let model = model.ok_or_else(|| missing("model", first.model_id))?;
                    self.found.push(Instance { model, transform });
                }
            }
        }
        self.ancestors.pop();
        Ok(())
    }
}
