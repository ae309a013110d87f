//! Materials in files: their definitions, and which blocks are made of them.

use kuzure_voxel::{Block, Material, MaterialId, Materials, Model, Role};

use crate::document::{self, Fault, Field, Value};
use crate::{FileError, minecraft, words};

/// The most materials that a file may define, and the most blocks that it may name.
const MAX_ENTRIES: usize = 1 << 14;

/// The range of densities, moduli and strengths in which their products stay finite.
const LEAST: f64 = 1e-6;
const MOST: f64 = 1e20;

/// A new material needs the first six.
const KEYS: [&str; 8] = [
    "density",
    "youngs_modulus",
    "poisson_ratio",
    "tensile_strength",
    "compressive_strength",
    "shear_strength",
    "color",
    "loose",
];

/// The material of a name, whatever its capitals, or what to type instead.
pub fn find_material(materials: &Materials, name: &str) -> Result<MaterialId, String> {
    let alike = || materials.iter().find(|(_, material)| words::same(name, &material.name));
    materials.find(name).or_else(|| Some(alike()?.0)).ok_or_else(|| {
        let known: Vec<&str> = materials.iter().take(64).map(|(_, known)| &*known.name).collect();
        let typed: String = name.chars().take(64).collect();
        format!("unknown material `{}`; {}", typed.escape_debug(), words::advice(name, &known))
    })
}

/// Adds a table of materials to another, or changes those that it has.
pub(super) fn define_all(materials: &mut Materials, table: &Field) -> Result<(), Fault> {
    let known = materials.iter().len();
    entries(table)?.try_for_each(|(name, field)| define(materials, known, name, &field))
}

fn entries<'a>(table: &'a Field) -> Result<impl Iterator<Item = (&'a str, Field<'a>)>, Fault> {
    match table.value() {
        Value::Table(all) if all.len() <= MAX_ENTRIES => Ok(table.entries()),
        Value::Table(_) => Err(table.fault(format_args!("has over {MAX_ENTRIES} entries"))),
        _ => Err(table.must_be("a table")),
    }
}

/// A name stands for one of the first `known` materials whatever its capitals.
fn define(materials: &mut Materials, known: usize, name: &str, table: &Field) -> Result<(), Fault> {
    let fields = table.table(&KEYS)?;
    let alike = || materials.iter().take(known).find(|(_, it)| words::same(name, &it.name));
    let existing = materials.find(name).or_else(|| Some(alike()?.0));
    let missing = KEYS[..6].iter().find(|key| fields.iter().all(|(given, _)| given != *key));
    if let (None, Some(key)) = (existing, missing) {
        return Err(table.fault(format_args!("is a new material, so it needs `{key}`")));
    }
    let base = materials[existing.unwrap_or(MaterialId::STONE)].clone();
    let name = if existing.is_some() { base.name.clone() } else { name.to_string().into() };
    let mut material = Material { name, ..base };
    for (key, field) in fields {
        match key {
            "density" => material.density = field.within(LEAST, MOST)?,
            "youngs_modulus" => material.youngs_modulus = field.within(LEAST, MOST)?,
            "poisson_ratio" => material.poisson_ratio = field.within(-0.999_999, 0.5)?,
            "tensile_strength" => material.tensile_strength = field.within(LEAST, MOST)?,
            "compressive_strength" => material.compressive_strength = field.within(LEAST, MOST)?,
            "shear_strength" => material.shear_strength = field.within(LEAST, MOST)?,
            "color" => material.color = field.color()?,
            _ => material.loose = field.flag()?,
        }
    }
    materials.define(material).map(drop).ok_or_else(|| table.fault("is one material too many"))
}

/// Applies a TOML or JSON file of materials to a model, and gives the keys that named no block.
///
/// A key with a table defines a material, and a key with a word says what some blocks are made of.
/// They may be grouped under `materials` and `blocks`.
pub fn apply_materials(
    name: &str,
    bytes: &[u8],
    model: &mut Model,
) -> Result<Vec<String>, FileError> {
    let (text, undecodable) = document::decode(bytes);
    if text.contains('\0') {
        return Err(FileError::new(name, "this is binary data, not a TOML or JSON file"));
    }
    let named_json = name.to_lowercase().ends_with(".json");
    let root = undecodable.map_or_else(|| document::parse(&text, named_json), Err);
    root.and_then(|root| apply(&Field::root(&root), model))
        .map_err(|fault| FileError::new(name, fault.cause).at(&text, fault.at))
}

fn apply(root: &Field, model: &mut Model) -> Result<Vec<String>, Fault> {
    if !matches!(root.value(), Value::Table(_)) {
        return Err(Fault { at: root.at(), cause: "a materials file must be a table".into() });
    }
    let top: Vec<_> = entries(root)?.collect();
    let (mut rules, known) = (Vec::new(), model.materials.iter().len());
    for (key, field) in &top {
        match field.value() {
            Value::Table(_) if words::same(key, "materials") => {
                define_all(&mut model.materials, field)?;
            }
            Value::Table(_) if words::same(key, "blocks") => rules.extend(entries(field)?),
            Value::Table(_) => define(&mut model.materials, known, key, field)?,
            _ => rules.push((*key, *field)),
        }
    }
    // Closer keys come later, so that they win.
    let mut rules: Vec<_> = rules.iter().map(|(key, field)| (Pick::of(key), key, field)).collect();
    rules.sort_by_key(|(pick, ..)| pick.closeness());
    let census = model.grid.census();
    let names: Vec<_> = model.grid.palette().iter().map(|block| plain(&block.name)).collect();
    let mut idle = Vec::new();
    for (pick, key, field) in rules {
        let change = Change::of(&model.materials, field)?;
        let mut found = false;
        for (at, block) in model.grid.palette_mut().iter_mut().enumerate() {
            if census[at] > 0 && pick.takes(&names[at]) {
                change.apply(block, matches!(pick, Pick::Pattern(_)));
                found = true;
            }
        }
        idle.extend((!found).then(|| key.to_string()));
    }
    Ok(idle)
}

fn plain(name: &str) -> String {
    let name = name.trim().to_lowercase().replace(", ", ",").replace(' ', "_");
    name.strip_prefix("minecraft:").unwrap_or(&name).into()
}

/// The blocks that a key stands for.
enum Pick {
    /// Names in which each `*` is any text.
    Pattern(String),
    /// Palette indices, both ends included.
    Range(u32, u32),
    Name(String),
    /// A name, and properties that a block must have.
    State(String, Vec<String>),
}

impl Pick {
    fn of(key: &str) -> Self {
        let key = plain(key);
        let (first, last) = key.split_once('-').unwrap_or((&key, &key));
        let number = |text: &str| text.trim_matches('_').parse();
        if let (Ok(first), Ok(last)) = (number(first), number(last)) {
            Self::Range(first, last)
        } else if key.contains('[') {
            let properties = minecraft::properties(&key).map(String::from).collect();
            Self::State(minecraft::without_properties(&key).into(), properties)
        } else if key.contains('*') {
            Self::Pattern(key)
        } else {
            Self::Name(key)
        }
    }

    fn closeness(&self) -> (u8, usize) {
        match self {
            Self::Pattern(pattern) => (0, pattern.len()),
            Self::Range(first, last) => (1, (u32::MAX - last.saturating_sub(*first)) as usize),
            Self::Name(_) => (2, 0),
            Self::State(_, properties) => (3, properties.len()),
        }
    }

    fn takes(&self, state: &str) -> bool {
        let name = minecraft::without_properties(state);
        match self {
            Self::Pattern(pattern) => fits(pattern, name),
            Self::Range(first, last) => name.parse().is_ok_and(|at| (*first..=*last).contains(&at)),
            Self::Name(wanted) => words::same(wanted, name),
            Self::State(wanted, properties) => {
                let has = |one: &String| minecraft::properties(state).any(|other| other == one);
                wanted == name && properties.iter().all(has)
            }
        }
    }
}

fn fits(pattern: &str, name: &str) -> bool {
    let mut parts = pattern.split('*');
    let (first, last) = (parts.next().unwrap_or_default(), parts.next_back().unwrap_or_default());
    let middle = name.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    middle
        .and_then(|rest| parts.try_fold(rest, |rest, part| Some(rest.split_once(part)?.1)))
        .is_some()
}

/// What a key does to its blocks.
#[derive(Clone, Copy)]
enum Change {
    Material(MaterialId),
    Role(Role),
}

impl Change {
    fn of(materials: &Materials, field: &Field) -> Result<Self, Fault> {
        let word = field.text().map_err(|_| field.must_be("the name of a material"))?;
        match find_material(materials, word) {
            Ok(id) => Ok(Self::Material(id)),
            Err(_) if words::same(word, "attached") => Ok(Self::Role(Role::Attached)),
            Err(_) if words::same(word, "liquid") => Ok(Self::Role(Role::Liquid)),
            Err(cause) => Err(Fault { at: field.at(), cause }),
        }
    }

    /// A block that is named outright carries load from now on. A pattern such as `*` leaves
    /// torches and water as they are.
    fn apply(self, block: &mut Block, by_pattern: bool) {
        match self {
            Self::Material(id) if by_pattern => block.material = id,
            Self::Material(id) => (block.material, block.role) = (id, Role::Structural),
            Self::Role(role) => block.role = role,
        }
    }
}
