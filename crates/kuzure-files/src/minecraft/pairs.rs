//! States that old files and Bedrock's spread over two cells, or over a block and its entity.

use super::BlockState;
use super::colors::DYES;

const SKULLS: [(&str, &str); 7] = [
    ("skeleton", "skull"),
    ("wither_skeleton", "skull"),
    ("zombie", "head"),
    ("player", "head"),
    ("creeper", "head"),
    ("dragon", "head"),
    ("piglin", "head"),
];

impl BlockState {
    pub fn is_upper_half(&self) -> bool {
        self.get("half") == "upper"
    }

    /// The two halves of a door or a tall plant, each with what only the other one recorded.
    pub fn with_upper_half(mut self, upper: &Self) -> Option<[Self; 2]> {
        let is_door = |state: &Self| state.name.ends_with("_door");
        if self.get("half") != "lower" || is_door(&self) != is_door(upper) {
            return None;
        }
        for key in ["hinge", "powered"].into_iter().filter(|key| !upper.get(key).is_empty()) {
            self.set(key, upper.get(key));
        }
        let mut upper = self.clone();
        upper.set("half", "upper");
        Some([self, upper])
    }

    /// Whether the block's entity may hold its colour, its kind or its rotation.
    pub fn depends_on_entity(&self) -> bool {
        ["_bed", "_banner", "_skull", "_head"].iter().any(|end| self.name.ends_with(end))
    }

    /// The state with what its entity says. `number` reads a field of that.
    pub fn with_entity(mut self, number: impl Fn(&str) -> Option<i64>) -> Self {
        let dye = |index: i64| DYES.split(' ').nth(index.try_into().ok()?);
        let wall = if self.name.contains("_wall_") { "_wall" } else { "" };
        let name = match &*self.name {
            "red_bed" => number("color").and_then(dye).map(|dye| format!("{dye}_bed")),
            // Banners count the dyes from black.
            "white_banner" | "white_wall_banner" => (number("Base"))
                .and_then(|base| dye(15 - (base & 15)))
                .map(|dye| format!("{dye}{wall}_banner")),
            "skeleton_skull" | "skeleton_wall_skull" => (number("SkullType"))
                .and_then(|kind| SKULLS.get(usize::try_from(kind).ok()?))
                .map(|(mob, part)| format!("{mob}{wall}_{part}")),
            _ => None,
        };
        if let Some(rotation) = number("Rot").filter(|_| wall.is_empty()) {
            self.set("rotation", &(rotation & 15).to_string());
        }
        Self { name: name.unwrap_or(self.name), ..self }
    }
}
