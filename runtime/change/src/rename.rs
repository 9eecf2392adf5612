//! Pairs deleted files with added ones. Git cannot do it for untracked files, and doing it here
//! gives every selection the same answer.

use std::cmp::Reverse;
use std::collections::{BTreeSet, VecDeque};

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use crate::path::file_name;
use crate::{ChangedFile, Content, Snapshot};

/// How many deleted files an added one is compared with. Without a bound, a licence header that
/// all files share would make the search quadratic.
const MAX_CANDIDATES: usize = 32;

struct Fingerprint<'a> {
    path: &'a str,
    hash: u64,
    /// The bytes that each distinct line accounts for, by its hash. Whitespace is left out.
    lines: FxHashMap<u64, usize>,
    size: usize,
}

pub(crate) fn pair(
    files: Vec<ChangedFile>,
    base: &dyn Snapshot,
    head: &dyn Snapshot,
) -> Vec<ChangedFile> {
    let (mut deleted, mut added, mut paired) = (BTreeSet::new(), BTreeSet::new(), Vec::new());
    for file in files {
        match (file.base, file.head) {
            (Some(path), None) => _ = deleted.insert(path),
            (None, Some(path)) => _ = added.insert(path),
            (base, head) => paired.push(ChangedFile { base, head }),
        }
    }
    // A path that was deleted and added again, as after `git rm --cached`, is one file.
    let again = deleted.extract_if(.., |path| added.remove(path));
    paired.extend(again.map(|path| ChangedFile::at(&path, true, true)));

    if !deleted.is_empty() && !added.is_empty() {
        let (mut old, mut new) = (fingerprints(&deleted, base), fingerprints(&added, head));
        let mut renames = Vec::new();
        for find in [equal_with_same_name, equal, similar] {
            let found = find(&old, &new);
            renames.extend(take_pairs(found, &mut old, &mut new));
        }
        for (from, to) in renames {
            paired.push(ChangedFile { base: deleted.take(&from), head: added.take(&to) });
        }
    }
    paired.extend(deleted.iter().map(|path| ChangedFile::at(path, true, false)));
    paired.extend(added.iter().map(|path| ChangedFile::at(path, false, true)));
    paired
}

/// Indices of a deleted and an added file, the likeliest first.
type Pairs = Vec<(usize, usize)>;

/// Accepts each pair whose files are both still free, and removes those files.
fn take_pairs(
    pairs: Pairs,
    old: &mut Vec<Fingerprint>,
    new: &mut Vec<Fingerprint>,
) -> Vec<(String, String)> {
    let mut free_old: Vec<_> = old.drain(..).map(Some).collect();
    let mut free_new: Vec<_> = new.drain(..).map(Some).collect();
    let mut renames = Vec::new();
    for (from, to) in pairs {
        if let (Some(deleted), Some(added)) = (&free_old[from], &free_new[to]) {
            renames.push((deleted.path.to_owned(), added.path.to_owned()));
            (free_old[from], free_new[to]) = (None, None);
        }
    }
    old.extend(free_old.into_iter().flatten());
    new.extend(free_new.into_iter().flatten());
    renames
}

fn equal_with_same_name(old: &[Fingerprint], new: &[Fingerprint]) -> Pairs {
    with_equal_key(old, new, |file| (file.hash, file_name(file.path)))
}

fn equal(old: &[Fingerprint], new: &[Fingerprint]) -> Pairs {
    with_equal_key(old, new, |file| (file.hash, ""))
}

fn with_equal_key<'a>(
    old: &[Fingerprint<'a>],
    new: &[Fingerprint<'a>],
    key: fn(&Fingerprint<'a>) -> (u64, &'a str),
) -> Pairs {
    let mut waiting = FxHashMap::<_, VecDeque<_>>::default();
    for (from, file) in old.iter().enumerate() {
        waiting.entry(key(file)).or_default().push_back(from);
    }
    let partner = |(to, file)| Some((waiting.get_mut(&key(file))?.pop_front()?, to));
    new.iter().enumerate().filter_map(partner).collect()
}

/// Pairs in which equal lines make up at least half of each file.
fn similar(old: &[Fingerprint], new: &[Fingerprint]) -> Pairs {
    let mut holders = FxHashMap::<u64, Vec<usize>>::default();
    for (from, file) in old.iter().enumerate() {
        for clue in file.clues() {
            holders.entry(clue).or_default().push(from);
        }
    }
    let holders = &holders;
    let mut scored: Vec<_> = (new.par_iter().enumerate())
        .flat_map_iter(|(to, added)| {
            candidates(added, holders).into_iter().filter_map(move |from| {
                let same_name = file_name(old[from].path) == file_name(added.path);
                Some((Reverse((same_name, added.similarity(&old[from])?)), from, to))
            })
        })
        .collect();
    scored.sort_unstable();
    scored.into_iter().map(|(_, from, to)| (from, to)).collect()
}

/// The deleted files that share the rarest clues with `added`.
fn candidates(added: &Fingerprint, holders: &FxHashMap<u64, Vec<usize>>) -> BTreeSet<usize> {
    let mut lists: Vec<_> = added.clues().filter_map(|clue| holders.get(&clue)).collect();
    lists.sort_by_key(|list| list.len());
    let mut candidates = BTreeSet::new();
    for &from in lists.into_iter().flatten() {
        candidates.insert(from);
        if candidates.len() == MAX_CANDIDATES {
            break;
        }
    }
    candidates
}

fn fingerprints<'a>(paths: &'a BTreeSet<String>, side: &dyn Snapshot) -> Vec<Fingerprint<'a>> {
    // Read as source, so that a NUL does not hide a move.
    let fingerprint = |path: &'a String| match side.read(path, true) {
        Content::Text(text) => Some(Fingerprint::new(path, &text)),
        _ => None,
    };
    paths.par_iter().filter_map(fingerprint).collect()
}

impl<'a> Fingerprint<'a> {
    fn new(path: &'a str, text: &str) -> Fingerprint<'a> {
        let mut lines = FxHashMap::default();
        let mut solid = Vec::new();
        for line in text.lines() {
            solid.clear();
            solid.extend(line.bytes().filter(|byte| !byte.is_ascii_whitespace()));
            if !solid.is_empty() {
                *lines.entry(xxh3_64(&solid)).or_default() += solid.len();
            }
        }
        Fingerprint { path, hash: xxh3_64(text.as_bytes()), size: lines.values().sum(), lines }
    }

    /// What a file can be looked up by: its name and its lines.
    fn clues(&self) -> impl Iterator<Item = u64> {
        std::iter::once(xxh3_64(file_name(self.path).as_bytes())).chain(self.lines.keys().copied())
    }

    /// The share of the larger file that is in equal lines, in thousandths, if at least half.
    fn similarity(&self, other: &Fingerprint) -> Option<u64> {
        let larger = self.size.max(other.size);
        if larger == 0 || self.size.min(other.size) * 2 < larger {
            return None;
        }
        let in_both = |(line, &bytes): (_, &usize)| Some(bytes.min(*other.lines.get(line)?));
        let shared: usize = self.lines.iter().filter_map(in_both).sum();
        (shared * 2 >= larger).then(|| shared as u64 * 1000 / larger as u64)
    }
}
