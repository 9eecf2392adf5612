//! Finds the definitions that stand whole on both sides, where they were or somewhere else.

use std::collections::VecDeque;
use std::ops::Range;

use noticer_languages::NodeId;
use noticer_report::Side;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{Correspondence, Keys, Version, mix};
use crate::world::World;

pub struct Intact {
    pub node: NodeId,
    pub extent: Range<usize>,
    /// For one that has another qualified name now, the key that it has on both sides.
    pub moved: Option<u64>,
}

struct Definition {
    version: Version,
    node: NodeId,
    identity: u64,
    tokens: u64,
    extent: Range<usize>,
    /// The tokens and the extent with `export const f =` and the like.
    wrapped: (u64, Range<usize>),
}

pub fn find(world: &World, renamed: &Correspondence) -> FxHashMap<Version, Vec<Intact>> {
    let definitions: Vec<_> = world
        .files
        .par_iter()
        .enumerate()
        .flat_map(|(index, _)| [(index, Side::Base), (index, Side::Head)])
        .flat_map_iter(|version| {
            let find = || definitions(world, version, renamed);
            world.files[version.0].attempt(find).unwrap_or_default()
        })
        .collect();
    let (base, head): (Vec<_>, Vec<_>) =
        definitions.iter().partition(|definition| definition.version.1 == Side::Base);
    // How many more definitions have this qualified name at the head than at the base.
    let mut gain: FxHashMap<u64, i32> = FxHashMap::default();
    base.iter().for_each(|definition| *gain.entry(definition.identity).or_default() -= 1);
    head.iter().for_each(|definition| *gain.entry(definition.identity).or_default() += 1);

    let (stayed, base, head) =
        pair(base, head, |definition| Some(mix(definition.identity, definition.tokens)));
    let (moved, ..) = pair(base, head, |definition| {
        let gain = gain[&definition.identity];
        (if definition.version.1 == Side::Base { gain < 0 } else { gain > 0 })
            .then_some(definition.tokens)
    });

    let mut intact: FxHashMap<Version, Vec<Intact>> = FxHashMap::default();
    for (pair, has_moved) in stayed
        .into_iter()
        .map(|pair| (pair, false))
        .chain(moved.into_iter().map(|pair| (pair, true)))
    {
        let moved = has_moved.then(|| mix(pair[0].identity, pair[0].tokens));
        for definition in pair {
            let extent = if pair[0].wrapped.0 == pair[1].wrapped.0 {
                &definition.wrapped.1
            } else {
                &definition.extent
            };
            intact.entry(definition.version).or_default().push(Intact {
                node: definition.node,
                extent: extent.clone(),
                moved,
            });
        }
    }
    for definitions in intact.values_mut() {
        definitions.sort_by_key(|definition| definition.node);
        definitions.dedup_by(|inner, outer| inner.extent.start < outer.extent.end);
    }
    intact
}

type Definitions<'a> = Vec<&'a Definition>;

/// Pairs those with equal keys in order, and returns the rest of each side too.
fn pair<'a>(
    base: Definitions<'a>,
    head: Definitions<'a>,
    key: impl Fn(&Definition) -> Option<u64>,
) -> (Vec<[&'a Definition; 2]>, Definitions<'a>, Definitions<'a>) {
    let mut waiting: FxHashMap<u64, VecDeque<usize>> = FxHashMap::default();
    for (at, key) in
        base.iter().enumerate().filter_map(|(at, definition)| Some((at, key(definition)?)))
    {
        waiting.entry(key).or_default().push_back(at);
    }
    let (mut base, mut pairs, mut rest): (Vec<_>, _, _) =
        (base.into_iter().map(Some).collect(), Vec::new(), Vec::new());
    for definition in head {
        match key(definition).and_then(|key| base[waiting.get_mut(&key)?.pop_front()?].take()) {
            Some(twin) => pairs.push([twin, definition]),
            None => rest.push(definition),
        }
    }
    (pairs, base.into_iter().flatten().collect(), rest)
}

fn definitions(world: &World, (file, side): Version, renamed: &Correspondence) -> Vec<Definition> {
    let mut found = Vec::new();
    if let Some(document) = world.files[file].side(side) {
        let mut keys = Keys::new(world, file, document, renamed);
        for node in document
            .code()
            .into_iter()
            .flat_map(|tree| tree.nodes())
            .filter(|node| node.definition_name().is_some())
        {
            let wrapper = node.with_wrappers();
            found.push(Definition {
                version: (file, document.side),
                node: node.id,
                identity: keys.definition(node),
                tokens: mix(keys.label(node), keys.node_tokens(node)),
                extent: node.extent(),
                wrapped: (
                    keys.node_tokens(wrapper),
                    wrapper.extent().start.min(node.extent().start)..wrapper.range().end,
                ),
            });
        }
    }
    found
}
