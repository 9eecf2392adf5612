//! Pairs two reviews' findings one to one, by place.

use std::collections::{BTreeMap, BTreeSet};

use crate::compare::Claim;

/// For each side, the findings that have no partner, in order of place.
pub fn unpaired(sides: [&[Claim]; 2]) -> [Vec<&Claim>; 2] {
    let mut left = sides.map(|side| side.iter().collect());
    // The surest pairs go first, so that the finding which is listed as lost is the one that was.
    left = sweep(left, |claim| (&claim.rule, claim.line));
    left = sweep(left, |claim| ("", claim.line));
    left = sweep(left, |claim| ("", claim.end_line));
    left.iter_mut().for_each(|side| side.sort());
    left
}

/// Pairs as many as can be, of those with the same label whose lines overlap. `view` gives the
/// label and the last line. Whichever ends first takes the partner that ends first.
fn sweep(sides: [Vec<&Claim>; 2], view: fn(&Claim) -> (&str, u32)) -> [Vec<&Claim>; 2] {
    let mut groups: BTreeMap<_, Vec<(usize, &Claim)>> = BTreeMap::new();
    for (side, claims) in sides.into_iter().enumerate() {
        for claim in claims {
            groups.entry((&claim.path, claim.side, view(claim).0)).or_default().push((side, claim));
        }
    }
    let mut left = [Vec::new(), Vec::new()];
    for mut group in groups.into_values() {
        group.sort_by_key(|(_, claim)| claim.line);
        let mut ends: Vec<_> = (0..group.len()).map(|at| (view(group[at].1).1, at)).collect();
        ends.sort_unstable();
        let mut starts = group.iter().enumerate().peekable();
        let mut open = [BTreeSet::new(), BTreeSet::new()];
        for (end, at) in ends {
            while let Some((next, (side, claim))) = starts.next_if(|(_, it)| it.1.line <= end) {
                open[*side].insert((view(claim).1, next));
            }
            let (side, claim) = group[at];
            if open[side].remove(&(end, at)) && open[1 - side].pop_first().is_none() {
                left[side].push(claim);
            }
        }
    }
    left
}
