//! The shape of a piece of code, which is its tokens with its own names set aside, and sketches
//! that tell without a parse which files cannot hold a shape.

use std::sync::Arc;

use noticer_change::{Content, Snapshot};
use noticer_languages::{Kind, Node, NodeId, Traits, language_of};
use noticer_report::Side;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::document::Document;
use crate::world::World;

/// Anything shorter repeats by chance.
const MIN_TOKENS: usize = 20;
/// Some thousands of lines. A limit keeps deep nesting from costing its square.
pub const MAX_NODES: usize = 20_000;

pub type Shapes = Arc<FxHashMap<u64, Vec<NodeId>>>;

pub struct Shape {
    pub hash: u64,
    /// Of the keywords and outside names that any copy must hold too.
    pub words: Vec<u64>,
}

impl Shape {
    /// Decorators and docstrings are no part of it.
    pub fn of(top: Node) -> Option<Shape> {
        let (mut shape, mut locals, mut tokens) =
            (Shape { hash: 0, words: Vec::new() }, FxHashMap::default(), 0);
        let mut id = top.id;
        while top.contains(id) {
            let node = top.tree.node(id);
            let is_prose = node.is_statement()
                && node.text().starts_with(['"', '\''])
                && node.text().ends_with(['"', '\'']);
            let is_skipped = node.is_layout() || node.is(Traits::DECORATOR) || is_prose;
            id = if is_skipped || node.is_leaf() { node.inner().end } else { id + 1 };
            if is_skipped || !node.is_leaf() {
                continue;
            }
            let token = if is_own_name(node, top) {
                let next = locals.len() as u64;
                *locals.entry(node.text()).or_insert(next)
            } else {
                if node.is(Traits::IDENTIFIER) || !node.is(Traits::NAMED) {
                    shape.words.extend(words(node.text()));
                }
                xxh3_64(node.spelling().as_bytes())
            };
            // Where indentation makes the blocks, the tokens alone do not show them.
            let ends_block = node.language().indented
                && node
                    .lineage()
                    .take_while(|outer| *outer != top && outer.inner().end == id)
                    .any(|outer| outer.is(Traits::BLOCK));
            shape.hash =
                xxh3_64_with_seed(&token.to_le_bytes(), shape.hash ^ u64::from(ends_block));
            tokens += 1;
        }
        shape.words.sort_unstable();
        shape.words.dedup();
        (tokens >= MIN_TOKENS).then_some(shape)
    }
}

/// A name that `top` or the function around it declares.
fn is_own_name(name: Node, top: Node) -> bool {
    let is_local = || {
        name.tree.scopes().lookup(name.text(), name).is_some_and(|binding| {
            let scope = name.tree.node(binding.scope);
            top.contains(binding.name)
                || scope.id != 0 && !scope.is(Traits::CLASS | Traits::NAMESPACE)
        })
    };
    name.declared().is_some() || name.is_reference() && is_local()
}

pub fn words(text: &str) -> impl Iterator<Item = u64> {
    let pieces = text.as_bytes().split(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_');
    pieces.filter(|word| !word.is_empty()).map(xxh3_64)
}

impl Document<'_> {
    /// The nodes of one kind, by their shapes.
    pub fn shapes(&self, kind: Kind) -> Shapes {
        let mut known = self.notes().shapes.lock().expect("no panic holds it");
        let index = || {
            let mut shapes: FxHashMap<u64, Vec<NodeId>> = FxHashMap::default();
            let nodes = self
                .tree()
                .into_iter()
                .flat_map(|tree| tree.of_kind(kind))
                .map(|&id| self.node(id));
            for node in nodes.filter(|node| node.inner().len() <= MAX_NODES) {
                if let Some(shape) = Shape::of(node) {
                    shapes.entry(shape.hash).or_default().push(node.id);
                }
            }
            Arc::new(shapes)
        };
        known.entry(kind).or_insert_with(index).clone()
    }
}

/// One bit for each word of a file, in a table that grows with the file.
pub struct Sketch(Box<[u64]>);

impl Sketch {
    fn new(text: &str) -> Sketch {
        let mut sketch = Sketch(vec![0; (text.len() / 64).next_power_of_two().max(8)].into());
        for word in words(text) {
            let (at, bit) = sketch.place(word);
            sketch.0[at] |= bit;
        }
        sketch
    }

    fn place(&self, word: u64) -> (usize, u64) {
        ((word >> 6) as usize & (self.0.len() - 1), 1 << (word & 63))
    }

    pub fn may_hold(&self, words: &[u64]) -> bool {
        words.iter().map(|word| self.place(*word)).all(|(at, bit)| self.0[at] & bit != 0)
    }
}

/// Of each file at the head that is in the language of a changed file, or akin to it.
pub fn sketches<'s>(world: &World, head: &'s dyn Snapshot) -> Vec<(&'s str, Sketch)> {
    let changed = world
        .files
        .iter()
        .map(|file| language_of(file.path))
        .filter(|language| !language.dialects.is_empty());
    let languages: FxHashSet<_> =
        changed.flat_map(|language| language.kin.iter().copied().chain([language.name])).collect();
    // Listing through the project notes a failure.
    _ = world.project(Side::Head).list();
    let paths = head
        .paths()
        .unwrap_or_default()
        .par_iter()
        .filter(|path| languages.contains(language_of(path).name));
    let sketch = |path: &'s String| match head.read(path, true) {
        Content::Text(text) => Some((path.as_str(), Sketch::new(&text))),
        _ => None,
    };
    paths.filter_map(sketch).collect()
}
