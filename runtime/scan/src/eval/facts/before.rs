//! What a site was at the base, or became at the head.

use noticer_languages::{Kind, Node, NodeId};
use noticer_report::Side;
use rustc_hash::FxHashMap;

use super::signature;
use crate::document::Document;
use crate::eval::Evaluator;
use crate::eval::values::Val;
use crate::identity::{Correspondence, Keys, on};
use crate::site::{Site, Spot};

#[derive(Default)]
pub struct Memory {
    /// By file, side and kind, the counterpart of each node that has one. `None` if it could be several.
    nodes: FxHashMap<(usize, Side, Kind), FxHashMap<NodeId, Option<NodeId>>>,
}

/// A node, with what may tell it from its namesakes: its tokens, its signature, then nothing.
type Namesake = (NodeId, [u64; 3]);

impl<'a> Evaluator<'a> {
    /// On that side itself, and in a file that did not change, a site is its own counterpart.
    pub(super) fn counterpart(&mut self, site: Site<'a>, side: Side) -> Option<Val<'a>> {
        let (world, here) = (self.world, site.document);
        let Some(index) = world.index_of(here.side, here.path).filter(|_| here.side != side) else {
            return Some(Val::Site(site));
        };
        let plain = Correspondence::default();
        let correspondence = world.correspondence.as_ref().unwrap_or(&plain);
        if site.node().is_some() && correspondence.is_moved((index, here.side), site.range().start)
        {
            return Some(Val::Site(site));
        }
        let (file, memory) = (&world.files[index], &mut self.facts.before);
        let there = file.side(side)?;
        if there.content().is_err() && site.spot != Spot::File {
            return Some(Val::Unknown);
        }
        let spot = match site.spot {
            Spot::File => Spot::File,
            Spot::Line(line) => Spot::Line(file.diff().across(here.side, line)?),
            Spot::Node(id) => {
                let kind = here.node(id).kind();
                let namesakes = |document| {
                    namesakes(document, kind, Keys::new(world, index, document, correspondence))
                };
                let pairs = memory
                    .nodes
                    .entry((index, side, kind))
                    .or_insert_with(|| pair(namesakes(here), namesakes(there)));
                let Some(id) = *pairs.get(&id)? else { return Some(Val::Unknown) };
                Spot::Node(id)
            }
            _ => {
                let (lines, runs) = (site.lines(), &file.diff().runs);
                let run =
                    runs.get(runs.partition_point(|run| on(run, here.side).end < lines.end))?;
                let replaced = Some(on(run, side)).filter(|replaced| !replaced.is_empty())?;
                return Some(Val::Text(there.text()[there.bytes_of(replaced)].into()));
            }
        };
        Some(Val::Site(there.site(spot)))
    }
}

fn namesakes(document: &Document, kind: Kind, mut keys: Keys) -> FxHashMap<u64, Vec<Namesake>> {
    let mut all: FxHashMap<u64, Vec<Namesake>> = FxHashMap::default();
    for &id in document.tree().map_or(&[][..], |tree| tree.of_kind(kind)) {
        let node: Node = document.node(id);
        let signature =
            signature::of(node).map_or(0, |text| xxhash_rust::xxh3::xxh3_64(text.as_bytes()));
        let tokens = keys.tokens(Spot::Node(id));
        // An array's items have no names, but most open with an entry that serves as one.
        let siblings = node.parent().filter(|_| node.is_entry()).map(Node::children);
        let opening = siblings.and_then(|mut siblings| siblings.find(|first| first.is_entry()));
        let marks = match opening.map(|first| keys.tokens(Spot::Node(first.id))) {
            Some(label) => [tokens.rotate_left(1) ^ label, label, 0],
            None => [tokens, signature, 0],
        };
        all.entry(keys.qualified_name(node)).or_default().push((id, marks));
    }
    all
}

/// Overloads pair by their tokens, then by their signatures, and last if one is left on each side.
fn pair(
    head: FxHashMap<u64, Vec<Namesake>>,
    mut base: FxHashMap<u64, Vec<Namesake>>,
) -> FxHashMap<NodeId, Option<NodeId>> {
    let mut pairs = FxHashMap::default();
    for (name, mut heads) in head {
        let mut bases = base.remove(&name).unwrap_or_default();
        for mark in 0..3 {
            if mark == 2 && heads.len() + bases.len() > 2 && !bases.is_empty() {
                pairs.extend(heads.drain(..).map(|(id, _)| (id, None)));
            }
            let mut waiting: FxHashMap<u64, Vec<Namesake>> = FxHashMap::default();
            bases
                .drain(..)
                .rev()
                .for_each(|base| waiting.entry(base.1[mark]).or_default().push(base));
            heads.retain(|(id, marks)| {
                let twin = waiting.get_mut(&marks[mark]).and_then(Vec::pop);
                twin.map(|(twin, _)| pairs.insert(*id, Some(twin))).is_none()
            });
            bases.extend(waiting.into_values().flatten());
            bases.sort_unstable();
        }
    }
    pairs
}
