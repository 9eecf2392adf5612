//! Pairs each site with at most one counterpart on the other side of the change.

use noticer_report::Side;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{Correspondence, Keys, mix};
use crate::site::Spot;
use crate::world::World;

/// Sites of one side of one file, each with its rule.
pub struct Group {
    pub file: usize,
    pub side: Side,
    pub sites: Vec<(usize, Spot)>,
}

/// Among equals, those with the same such key pair first.
type Preference<'a> = &'a dyn Fn(&Entry) -> Option<u64>;

struct Entry {
    identity: u64,
    tokens: u64,
    group: usize,
    site: usize,
}

/// For each site of each group, whether it has no counterpart. A site of a rule that is
/// `by_tokens` has one only if its tokens are the same too.
pub fn unpaired(
    world: &World,
    groups: &[Group],
    by_tokens: impl Fn(usize) -> bool + Sync,
    correspondence: &Correspondence,
) -> Vec<Vec<bool>> {
    let document =
        |group: &Group| world.files[group.file].side(group.side).expect("its sites are in it");
    let entries = groups.par_iter().enumerate().flat_map_iter(|(index, group)| {
        let mut keys = Keys::new(world, group.file, document(group), correspondence);
        let sites =
            group.sites.iter().enumerate().filter(|(_, (_, spot))| !matches!(spot, Spot::Hunk(_)));
        let entry = |(site, &(rule, spot)): (usize, &(usize, Spot))| {
            let (identity, tokens) = (mix(rule as u64, keys.identity(spot)), keys.tokens(spot));
            Entry {
                identity: if by_tokens(rule) { mix(identity, tokens) } else { identity },
                tokens,
                group: index,
                site,
            }
        };
        sites.map(entry).collect::<Vec<_>>()
    });
    let mut entries: Vec<_> = entries.collect();
    entries.sort_by_key(|entry| entry.identity);

    let unchanged_line = |entry: &Entry| {
        let (group, file) = (&groups[entry.group], &world.files[groups[entry.group].file]);
        let line = file
            .diff()
            .at_base(group.side, document(group).site(group.sites[entry.site].1).lines().start)?;
        Some(mix(group.file as u64, line.into()))
    };
    let preferences: [Preference; 4] = [
        &|entry| Some(mix(entry.tokens, unchanged_line(entry)?)),
        &|entry| Some(entry.tokens),
        &unchanged_line,
        &|_| Some(0),
    ];

    let mut unpaired: Vec<_> = groups.iter().map(|group| vec![true; group.sites.len()]).collect();
    for equals in entries.chunk_by(|a, b| a.identity == b.identity) {
        let (base, head): (Vec<_>, Vec<_>) =
            equals.iter().partition(|entry| groups[entry.group].side == Side::Base);
        // Which pairs with which matters only when some are left over.
        let preferences = match (base.len(), head.len()) {
            (0, _) | (_, 0) => continue,
            (base, head) if base == head => &preferences[3..],
            _ => &preferences[..],
        };
        for preference in preferences {
            let mut waiting: FxHashMap<u64, Vec<&Entry>> = FxHashMap::default();
            for entry in base.iter().rev().filter(|entry| unpaired[entry.group][entry.site]) {
                preference(entry)
                    .into_iter()
                    .for_each(|key| waiting.entry(key).or_default().push(entry));
            }
            for entry in &head {
                let key = preference(entry).filter(|_| unpaired[entry.group][entry.site]);
                if let Some(twin) = key.and_then(|key| waiting.get_mut(&key)?.pop()) {
                    unpaired[entry.group][entry.site] = false;
                    unpaired[twin.group][twin.site] = false;
                }
            }
        }
    }
    unpaired
}
