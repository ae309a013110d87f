//! Rewrites the CSS of an SVG into what its renderer reads: without variables, and with colours in sRGB.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use color::Srgb;
use resvg::usvg::roxmltree::{Document, Node};
use rustc_hash::FxHashMap;

const COLOR_PROPERTIES: [&str; 6] =
    ["fill", "stroke", "color", "stop-color", "flood-color", "lighting-color"];
/// The most variables that one value may take, which ends any cycle.
const MAX_SUBSTITUTIONS: usize = 16;
/// The longest value of a variable, in bytes, so that the text cannot grow without bound.
const MAX_VALUE_LENGTH: usize = 200;

/// Cuts CSS after each declaration and each selector.
fn pieces(css: &str) -> impl Iterator<Item = &str> {
    css.split_inclusive([';', '{', '}'])
}

/// The property of a piece that is a declaration, and where its value is.
fn declaration(piece: &str) -> Option<(&str, Range<usize>)> {
    let start =
        piece.rfind("*/").filter(|&end| piece[end..].contains(':')).map_or(0, |end| end + 2);
    let colon = start + piece[start..].find(':')?;
    let rest = &piece[colon + 1..];
    let value = rest.split(['!', ';', '}']).next()?.split("/*").next()?;
    (!piece.ends_with('{'))
        .then(|| (piece[start..colon].trim(), colon + 1..colon + 1 + value.len()))
}

fn definitions(css: &str) -> impl Iterator<Item = (&str, &str)> {
    let all = pieces(css)
        .filter_map(|piece| declaration(piece).map(|(name, at)| (name, piece[at].trim())));
    all.filter(|(name, value)| name.starts_with("--") && value.len() <= MAX_VALUE_LENGTH)
}

fn is_sheet(node: Node) -> bool {
    node.is_text() && node.parent().is_some_and(|parent| parent.tag_name().name() == "style")
}

struct Rewriter<'a> {
    /// The variables in each element's `style`.
    inline: FxHashMap<(u32, &'a str), &'a str>,
    /// The first value of every variable in the document, and whether it has others.
    global: BTreeMap<&'a str, (&'a str, bool)>,
    notes: BTreeSet<String>,
}

impl<'a> Rewriter<'a> {
    fn new(document: &'a Document) -> Self {
        let (mut inline, mut global) = (FxHashMap::default(), BTreeMap::new());
        for node in document.descendants() {
            let sheet = node.text().filter(|_| is_sheet(node));
            for (name, value) in sheet.or(node.attribute("style")).into_iter().flat_map(definitions)
            {
                inline.insert((node.id().get(), name), value);
                let (first, varies) = global.entry(name).or_insert((value, false));
                *varies |= *first != value;
            }
        }
        Self { inline, global, notes: BTreeSet::new() }
    }

    /// Selectors are not matched, so a variable that no `style` above the node defines has its first value.
    fn variable(&mut self, node: Node, name: &str) -> Option<&'a str> {
        let (&name, &(first, varies)) = self.global.get_key_value(name)?;
        let inherited = node.ancestors().find_map(|it| self.inline.get(&(it.id().get(), name)));
        if varies && (inherited.is_none() || is_sheet(node)) {
            self.notes
                .insert(format!("the SVG gives `{name}` several values, and `{first}` is used"));
            return Some(first);
        }
        Some(inherited.unwrap_or(&first))
    }

    /// A value without variables, or `None` if one is undefined.
    fn substitute<'v>(&mut self, node: Node, value: &'v str) -> Option<Cow<'v, str>> {
        let mut value = Cow::from(value);
        for _ in 0..MAX_SUBSTITUTIONS {
            let Some(start) = value.find("var(") else { return Some(value) };
            let mut depth = 0;
            let end = start
                + value[start..].find(|it| {
                    depth += i32::from(it == '(') - i32::from(it == ')');
                    it == ')' && depth == 0
                })?;
            let arguments = &value[start + "var(".len()..end];
            let (name, fallback) =
                arguments.split_once(',').map_or((arguments, None), |(a, b)| (a, Some(b)));
            let replacement = self.variable(node, name.trim()).or(fallback)?.trim();
            value = [&value[..start], replacement, &value[end + 1..]].concat().into();
        }
        None
    }

    /// A value as the renderer reads it. Like a browser, it drops one that it cannot read.
    fn value<'v>(&mut self, node: Node, property: &str, written: &'v str) -> Option<Cow<'v, str>> {
        let value = self.substitute(node, written);
        let Some(value) = value.as_deref().filter(|_| COLOR_PROPERTIES.contains(&property)) else {
            return value;
        };
        let (value, lowercase) = (value.trim(), value.trim().to_ascii_lowercase());
        if svgtypes::Paint::from_str(value).is_ok() {
            return Some(value.to_owned().into());
        }
        Some(match (&*lowercase, color::parse_color(&lowercase)) {
            ("none" | "inherit", _) => lowercase.into(),
            ("currentcolor", _) => "currentColor".into(),
            ("unset", _) => "inherit".into(),
            (_, Ok(color)) => format!("{:x}", color.to_alpha_color::<Srgb>().to_rgba8()).into(),
            (_, Err(_)) => {
                self.notes
                    .insert(format!("the SVG's colour `{value}` cannot be read, and is left out"));
                return None;
            }
        })
    }

    fn declarations(&mut self, node: Node, css: &str) -> String {
        let rewrite = |piece: &str| {
            let Some((property, at)) = declaration(piece) else { return piece.to_owned() };
            let value = self.value(node, property, &piece[at.clone()]);
            match value.filter(|_| !property.starts_with("--")) {
                Some(value) => [&piece[..at.start], &value, &piece[at.end..]].concat(),
                None => if piece.ends_with('}') { "}" } else { "" }.to_owned(),
            }
        };
        pieces(css).map(rewrite).collect()
    }
}

/// The text of a document with its CSS rewritten.
pub(super) fn plain(document: &Document, notes: &mut Vec<String>) -> String {
    let escaped =
        |text: &str| text.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;");
    let (mut rewriter, mut edits) = (Rewriter::new(document), Vec::new());
    for node in document.descendants() {
        if let Some(sheet) = node.text().filter(|_| is_sheet(node)) {
            let style = node.parent().unwrap_or(node);
            edits.push((
                style.range(),
                format!("<style>{}</style>", escaped(&rewriter.declarations(node, sheet))),
            ));
        }
        for attribute in node.attributes().filter(|it| it.namespace().is_none()) {
            let (name, written) = (attribute.name(), attribute.value());
            let value = match name {
                "style" => Some(rewriter.declarations(node, written).into()),
                _ => rewriter.value(node, name, written),
            };
            if value.as_deref() != Some(written) {
                let text = value.map(|value| format!("{name}=\"{}\"", escaped(&value)));
                edits.push((attribute.range(), text.unwrap_or_default()));
            }
        }
    }
    notes.extend(rewriter.notes);

    let (source, mut text, mut copied) = (document.input_text(), String::new(), 0);
    // What an entity expands to lies before its use, and is left as it is.
    for (range, replacement) in edits {
        if range.start >= copied.max(document.root_element().range().start) {
            text.extend([&source[copied..range.start], &replacement]);
            copied = range.end;
        }
    }
    text + &source[copied..]
}
