//! Materials in files: their definitions, and which blocks are made of them.

use kuzure_voxel::{Block, Material, MaterialId, Materials, Model, Role};

use crate::document::{self, Field, ParseError, Value};
use crate::{FileError, minecraft, words};

/// The most materials that a file may define, and the most blocks that it may name.
const MAX_ENTRIES: usize = 1 << 14;

/// The range of densities, moduli and strengths in which their products stay finite.
const MIN_PROPERTY: f64 = 1e-6;
const MAX_PROPERTY: f64 = 1e20;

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

/// The material with a name, ignoring case, or an error with a suggestion.
pub fn find_material(materials: &Materials, name: &str) -> Result<MaterialId, String> {
    let lenient = || materials.iter().find(|(_, material)| words::same(name, &material.name));
    materials.find(name).or_else(|| Some(lenient()?.0)).ok_or_else(|| {
        let known: Vec<&str> = materials.iter().take(64).map(|(_, known)| &*known.name).collect();
        let typed: String = name.chars().take(64).collect();
        format!("unknown material `{}`; {}", typed.escape_debug(), words::advice(name, &known))
    })
}

/// Adds a table of materials to another, or changes those that it has.
pub(super) fn define_all(materials: &mut Materials, table: &Field) -> Result<(), ParseError> {
    let known = materials.iter().len();
    entries(table)?.try_for_each(|(name, field)| define(materials, known, name, &field))
}

fn entries<'a>(table: &'a Field) -> Result<impl Iterator<Item = (&'a str, Field<'a>)>, ParseError> {
    match table.value() {
        Value::Table(all) if all.len() <= MAX_ENTRIES => Ok(table.entries()),
        Value::Table(_) => Err(table.error(format_args!("has over {MAX_ENTRIES} entries"))),
        _ => Err(table.must_be("a table")),
    }
}

/// A name matches one of the first `known` materials regardless of case.
fn define(
    materials: &mut Materials,
    known: usize,
    name: &str,
    table: &Field,
) -> Result<(), ParseError> {
    let fields = table.table(&KEYS)?;
    let lenient = || materials.iter().take(known).find(|(_, it)| words::same(name, &it.name));
    let existing = materials.find(name).or_else(|| Some(lenient()?.0));
    let missing = KEYS[..6].iter().find(|key| fields.iter().all(|(given, _)| given != *key));
    if let (None, Some(key)) = (existing, missing) {
        return Err(table.error(format_args!("is a new material, so it needs `{key}`")));
    }
    let base = materials[existing.unwrap_or(MaterialId::STONE)].clone();
    let name = if existing.is_some() { base.name.clone() } else { name.to_string().into() };
    let mut material = Material { name, ..base };
    for (key, field) in fields {
        match key {
            "density" => material.density = field.within(MIN_PROPERTY, MAX_PROPERTY)?,
            "youngs_modulus" => {
                material.youngs_modulus = field.within(MIN_PROPERTY, MAX_PROPERTY)?
            }
            "poisson_ratio" => material.poisson_ratio = field.within(-0.999_999, 0.5)?,
            "tensile_strength" => {
                material.tensile_strength = field.within(MIN_PROPERTY, MAX_PROPERTY)?
            }
            "compressive_strength" => {
                material.compressive_strength = field.within(MIN_PROPERTY, MAX_PROPERTY)?
            }
            "shear_strength" => {
                material.shear_strength = field.within(MIN_PROPERTY, MAX_PROPERTY)?
            }
            "color" => material.color = field.color()?,
            _ => material.loose = field.boolean()?,
        }
    }
    materials.define(material).map(drop).ok_or_else(|| table.error("is one material too many"))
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
    let (text, decode_error) = document::decode(bytes);
    if text.contains('\0') {
        return Err(FileError::new(name, "this is binary data, not a TOML or JSON file"));
    }
    let named_json = name.to_lowercase().ends_with(".json");
    let root = decode_error.map_or_else(|| document::parse(&text, named_json), Err);
    root.and_then(|root| apply(&Field::root(&root), model))
        .map_err(|error| FileError::new(name, error.cause).at(&text, error.offset))
}

fn apply(root: &Field, model: &mut Model) -> Result<Vec<String>, ParseError> {
    if !matches!(root.value(), Value::Table(_)) {
        return Err(ParseError {
            offset: root.offset(),
            cause: "a materials file must be a table".into(),
        });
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
    // More specific keys come later, so that they win.
    let mut rules: Vec<_> =
        rules.iter().map(|(key, field)| (Selector::of(key), key, field)).collect();
    rules.sort_by_key(|(selector, ..)| selector.specificity());
    let census = model.grid.census();
    let names: Vec<_> = model.grid.palette().iter().map(|block| normalise(&block.name)).collect();
    let mut unmatched = Vec::new();
    for (selector, key, field) in rules {
        let assignment = Assignment::of(&model.materials, field)?;
        let mut found = false;
        for (at, block) in model.grid.palette_mut().iter_mut().enumerate() {
            if census[at] > 0 && selector.selects(&names[at]) {
                assignment.apply(block, matches!(selector, Selector::Pattern(_)));
                found = true;
            }
        }
        unmatched.extend((!found).then(|| key.to_string()));
    }
    Ok(unmatched)
}

fn normalise(name: &str) -> String {
    let name = name.trim().to_lowercase().replace(", ", ",").replace(' ', "_");
    name.strip_prefix("minecraft:").unwrap_or(&name).into()
}

/// The blocks that a key selects.
enum Selector {
    /// Names in which each `*` is any text.
    Pattern(String),
    /// Palette indices, both ends included.
    Range(u32, u32),
    Name(String),
    /// A name, and properties that a block must have.
    BlockState(String, Vec<String>),
}

impl Selector {
    fn of(key: &str) -> Self {
        let key = normalise(key);
        let (first, last) = key.split_once('-').unwrap_or((&key, &key));
        let number = |text: &str| text.trim_matches('_').parse();
        if let (Ok(first), Ok(last)) = (number(first), number(last)) {
            Self::Range(first, last)
        } else if key.contains('[') {
            let properties = minecraft::properties(&key).map(String::from).collect();
            Self::BlockState(minecraft::without_properties(&key).into(), properties)
        } else if key.contains('*') {
            Self::Pattern(key)
        } else {
            Self::Name(key)
        }
    }

    fn specificity(&self) -> (u8, usize) {
        match self {
            Self::Pattern(pattern) => (0, pattern.len()),
            Self::Range(first, last) => (1, (u32::MAX - last.saturating_sub(*first)) as usize),
            Self::Name(_) => (2, 0),
            Self::BlockState(_, properties) => (3, properties.len()),
        }
    }

    fn selects(&self, state: &str) -> bool {
        let name = minecraft::without_properties(state);
        match self {
            Self::Pattern(pattern) => glob_matches(pattern, name),
            Self::Range(first, last) => name.parse().is_ok_and(|at| (*first..=*last).contains(&at)),
            Self::Name(expected) => words::same(expected, name),
            Self::BlockState(expected, properties) => {
                let has = |one: &String| minecraft::properties(state).any(|other| other == one);
                expected == name && properties.iter().all(has)
            }
        }
    }
}

fn glob_matches(pattern: &str, name: &str) -> bool {
    let mut parts = pattern.split('*');
    let (first, last) = (parts.next().unwrap_or_default(), parts.next_back().unwrap_or_default());
    let middle = name.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    middle
        .and_then(|rest| parts.try_fold(rest, |rest, part| Some(rest.split_once(part)?.1)))
        .is_some()
}

/// What a key assigns to its blocks.
#[derive(Clone, Copy)]
enum Assignment {
    Material(MaterialId),
    Role(Role),
}

impl Assignment {
    fn of(materials: &Materials, field: &Field) -> Result<Self, ParseError> {
        let word = field.text().map_err(|_| field.must_be("the name of a material"))?;
        match find_material(materials, word) {
            Ok(id) => Ok(Self::Material(id)),
            Err(_) if words::same(word, "attached") => Ok(Self::Role(Role::Attached)),
            Err(_) if words::same(word, "liquid") => Ok(Self::Role(Role::Liquid)),
            Err(cause) => Err(ParseError { offset: field.offset(), cause }),
        }
    }

    /// A block that is selected by name becomes structural. A pattern such as `*` leaves torches
    /// and water as they are.
    fn apply(self, block: &mut Block, by_pattern: bool) {
        match self {
            Self::Material(id) if by_pattern => block.material = id,
            Self::Material(id) => (block.material, block.role) = (id, Role::Structural),
            Self::Role(role) => block.role = role,
        }
    }
}
