//! The blocks that a repair may build with, and which may take which one's place.

use kuzure_voxel::{Block, BlockId, BlockUses, MaterialId, Model, Role, Substitute};

use super::colors::{DYES, distance};
use super::kinds::ends_with_any;
use super::{BlockState, block};

/// Full cubes that do nothing, by how their names end.
const CUBES: &str = "planks log wood stem hyphae stone cobblestone sandstone blackstone andesite \
    granite diorite deepslate tuff basalt calcite netherrack obsidian prismarine bricks tiles \
    terracotta concrete wool leaves glass ice dirt grass_block podzol mycelium mud clay sand gravel \
    concrete_powder quartz quartz_block quartz_pillar purpur_block purpur_pillar snow_block \
    hay_block moss_block iron_block gold_block diamond_block emerald_block copper_block copper";

/// The substitutes for a cube, beside concrete. All have had these names since version 1.13.
const STRONG_CUBES: &str = "stone cobblestone andesite granite diorite sandstone red_sandstone \
    quartz_block prismarine bricks oak_planks spruce_planks birch_planks jungle_planks \
    acacia_planks dark_oak_planks iron_block gold_block";

/// The stems of the names of the substitutes for stairs and slabs.
const STRONG_STEPS: &str = "cobblestone stone_brick sandstone red_sandstone quartz prismarine \
    dark_prismarine oak spruce birch dark_oak";

/// The materials that may replace those of a model that is not from the game.
const STRONG_MATERIALS: [MaterialId; 5] = [
    MaterialId::BRICK,
    MaterialId::WOOD,
    MaterialId::STONE,
    MaterialId::CONCRETE,
    MaterialId::STEEL,
];

/// A block's shape, which its substitute keeps.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    Cube,
    Stairs,
    Slab,
    /// A pane or a fence.
    Screen,
    Door,
    /// It has a function, or is unknown, and is never replaced.
    Other,
}

fn form(block: &Block) -> Form {
    if !block.name.contains(':') {
        return Form::Cube;
    }
    let state = BlockState::parse(&block.name);
    let ends = |list: &str| ends_with_any(state.base_name(), list);
    let forms = [
        (Form::Cube, CUBES),
        (Form::Stairs, "stairs"),
        (Form::Slab, "slab"),
        (Form::Screen, "pane fence"),
        (Form::Door, "door gate"),
    ];
    forms.into_iter().find(|&(_, list)| ends(list)).map_or(Form::Other, |(form, _)| form)
}

/// The game's blocks that have the same shape, and face the same way.
fn alike_in_form(original: &Block) -> Vec<Block> {
    let properties = original.name.find('[').map_or("", |at| &original.name[at..]);
    let steps = |suffix: &str| {
        STRONG_STEPS.split_whitespace().map(|stem| format!("{stem}_{suffix}{properties}")).collect()
    };
    let names: Vec<String> = match form(original) {
        Form::Cube => {
            let concrete = DYES.split_whitespace().map(|dye| format!("{dye}_concrete"));
            STRONG_CUBES.split_whitespace().map(String::from).chain(concrete).collect()
        }
        Form::Stairs => steps("stairs"),
        Form::Slab => steps("slab"),
        Form::Screen => vec![format!("iron_bars{properties}")],
        Form::Door | Form::Other => Vec::new(),
    };
    let named = |name: String| block(&BlockState::parse(&name));
    names.into_iter().filter_map(named).map(|(block, _)| block).collect()
}

/// The blocks that could replace one, such that a saved file still has their material.
fn candidates(model: &Model, original: &Block) -> Vec<Block> {
    if original.name.contains(':') {
        alike_in_form(original)
    } else if model.format.starts_with("vox") {
        // Its materials go by palette index, so a new entry would have none.
        model.grid.palette().to_vec()
    } else {
        STRONG_MATERIALS.map(|id| Model::block_of(id, &model.materials[id])).to_vec()
    }
}

/// What a repair may do with each entry of a model's palette, to which the substitutes are added.
pub fn stock(model: &mut Model) -> Vec<BlockUses> {
    let (census, mut uses) = (model.grid.census(), Vec::new());
    for id in model.grid.ids() {
        let block = model.grid.block(id).clone();
        let is_used = block.role == Role::Structural && census[id.index()] > 0;
        uses.push(BlockUses {
            is_plain: is_used && form(&block) == Form::Cube && !model.material(id).loose,
            is_door: form(&block) == Form::Door,
            substitutes: if is_used { substitutes(model, id, &census) } else { Vec::new() },
        });
    }
    uses.resize(model.grid.palette().len(), BlockUses::default());
    uses
}

/// The candidate of each other material that is nearest in colour.
fn substitutes(model: &mut Model, id: BlockId, census: &[usize]) -> Vec<Substitute> {
    let original = model.grid.block(id).clone();
    let mut candidates = candidates(model, &original);
    candidates.retain(|it| it.material != original.material && !model.materials[it.material].loose);
    candidates.sort_by_key(|it| (it.material, distance(it.color, original.color)));
    candidates.dedup_by_key(|it| it.material);
    let substitute = |candidate: Block| {
        // The building's own block of that name has any material that the user gave it.
        let is_own = |&id: &BlockId| {
            census.get(id.index()).is_some_and(|&count| count > 0)
                && model.grid.block(id).name == candidate.name
        };
        let mismatch = distance(candidate.color, original.color);
        let block = model.grid.ids().find(is_own).or_else(|| model.grid.intern(candidate))?;
        Some(Substitute { block, mismatch })
    };
    candidates.into_iter().filter_map(substitute).collect()
}
