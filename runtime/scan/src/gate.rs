//! Tests gates against a text, with nothing to build beforehand however many rules there are.
//!
//! One pass notes a hash of every four bytes in a row. That rules out nearly every literal that the
//! text lacks, and only the others are searched for.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::OnceLock;

use memchr::memmem;
use noticer_compiler::plan::Gate;
use noticer_languages::{Kind, NodeId, Slot, Traits, Tree};

use crate::document::Document;
use crate::eval::segments;

/// Each takes a search of the file. A name with more lets every node through.
const MAX_ALIASES: usize = 16;

pub struct Literals {
    /// One bit for each hash.
    runs: Vec<u64>,
    /// `None` if the text has one of [`Gate::FOLDED_TWINS`].
    lowercase: OnceLock<Option<String>>,
}

impl Literals {
    fn new(text: &str) -> Literals {
        let mut runs = vec![0; (text.len() / 16).next_power_of_two().clamp(16, 1 << 16)];
        hashes(text, runs.len()).for_each(|(word, bit)| runs[word] |= bit);
        let twins = Gate::FOLDED_TWINS.map(|(twin, _)| twin.to_string());
        let has_twins =
            twins.iter().any(|twin| memmem::find(text.as_bytes(), twin.as_bytes()).is_some());
        Literals { runs, lowercase: if has_twins { None.into() } else { OnceLock::new() } }
    }
}

/// Places among so many words, which are the same in either letter case.
fn hashes(text: &str, words: usize) -> impl Iterator<Item = (usize, u64)> {
    text.as_bytes().array_windows().map(move |run| {
        let hash = (u32::from_le_bytes(*run) | 0x2020_2020).wrapping_mul(0x9e37_79b1);
        ((hash >> 10) as usize & (words - 1), 1 << (hash >> 26))
    })
}

impl Document<'_> {
    pub fn passes(&self, gate: &Gate) -> bool {
        match gate {
            Gate::Open => true,
            Gate::Literal { text, ignore_case } => {
                self.find(text, *ignore_case, |found| found.next().is_some()).unwrap_or(true)
            }
            Gate::All(gates) => gates.iter().all(|gate| self.passes(gate)),
            Gate::Any(gates) => gates.iter().any(|gate| self.passes(gate)),
        }
    }

    /// The lines that pass a gate by themselves, unless any may.
    pub fn lines_passing(&self, gate: &Gate) -> Option<BTreeSet<u32>> {
        match gate {
            _ if !self.passes(gate) => Some(BTreeSet::new()),
            Gate::Open => None,
            Gate::Literal { text, ignore_case } => {
                self.find(text, *ignore_case, |found| found.map(|at| self.line_of(at)).collect())
            }
            Gate::All(gates) => {
                gates.iter().filter_map(|gate| self.lines_passing(gate)).reduce(|a, b| &a & &b)
            }
            Gate::Any(gates) => gates.iter().try_fold(BTreeSet::new(), |mut lines, gate| {
                lines.extend(self.lines_passing(gate)?);
                Some(lines)
            }),
        }
    }

    /// The nodes of these kinds that pass a gate by themselves.
    pub fn nodes_passing(&self, gate: &Gate, tree: &Tree, kinds: &[Kind]) -> Vec<NodeId> {
        let mut nodes = Vec::from_iter(kinds.iter().flat_map(|kind| tree.of_kind(*kind)).copied());
        if !nodes.is_empty() && *gate != Gate::Open {
            let hits = self.hits(gate, tree);
            nodes.retain(|&id| {
                // A function may have its name from the declaration around it.
                let node = tree.node(id);
                let namer = node.is(Traits::DEFINITION) && node.fills(Slot::VALUE);
                hits.within(&node.parent().filter(|_| namer).unwrap_or(node).extent())
            });
        }
        nodes
    }

    fn hits(&self, gate: &Gate, tree: &Tree) -> Hits {
        match gate {
            Gate::Open => Hits::All(Vec::new()),
            Gate::Literal { text, ignore_case } => {
                let aliases = self.notes().aliases.get_or_init(|| aliases(tree));
                let others = aliases.iter().filter(|(original, _)| original == text);
                let mut offsets = Vec::new();
                // A search passes over an occurrence that overlaps the last, whose end then lies in it.
                let mut add = |(tried, text): (usize, &String)| {
                    let ends = |found: &mut dyn Iterator<Item = usize>| {
                        offsets.extend(found.map(|start| start + text.len() - 1));
                    };
                    (tried < MAX_ALIASES).then(|| self.find(text, *ignore_case, ends))?
                };
                let spellings = others.map(|(_, alias)| alias).chain([text]);
                match spellings.enumerate().try_for_each(&mut add) {
                    Some(()) => Hits::at(offsets),
                    None => Hits::All(Vec::new()),
                }
            }
            Gate::All(_) if !self.passes(gate) => Hits::At(Vec::new()),
            Gate::All(gates) => Hits::All(gates.iter().map(|gate| self.hits(gate, tree)).collect()),
            Gate::Any(gates) => {
                let (mut offsets, mut others) = (Vec::new(), Vec::new());
                for gate in gates {
                    match self.hits(gate, tree) {
                        Hits::At(more) => offsets.extend(more),
                        other => others.push(other),
                    }
                }
                others.push(Hits::at(offsets));
                if others.len() == 1 { others.remove(0) } else { Hits::Any(others) }
            }
        }
    }

    /// Lets `read` take the offsets of a literal, if they can be told.
    fn find<T>(
        &self,
        literal: &str,
        ignore_case: bool,
        read: impl FnOnce(&mut dyn Iterator<Item = usize>) -> T,
    ) -> Option<T> {
        let text = self.text();
        let Literals { runs, lowercase } =
            self.notes().literals.get_or_init(|| Literals::new(text));
        if ignore_case && lowercase.get() == Some(&None) {
            None
        } else if hashes(literal, runs.len()).any(|(word, bit)| runs[word] & bit == 0) {
            Some(read(&mut std::iter::empty()))
        } else if ignore_case {
            let text = lowercase.get_or_init(|| Some(text.to_ascii_lowercase())).as_ref()?;
            Some(read(&mut memmem::find_iter(text.as_bytes(), &literal.to_ascii_lowercase())))
        } else {
            Some(read(&mut memmem::find_iter(text.as_bytes(), literal)))
        }
    }
}

/// A gate with each literal replaced by where it ends.
enum Hits {
    /// Sorted.
    At(Vec<usize>),
    All(Vec<Hits>),
    Any(Vec<Hits>),
}

impl Hits {
    fn at(mut offsets: Vec<usize>) -> Hits {
        offsets.sort();
        Hits::At(offsets)
    }

    fn within(&self, range: &Range<usize>) -> bool {
        match self {
            Hits::At(offsets) => {
                let next = offsets.get(offsets.partition_point(|at| *at < range.start));
                next.is_some_and(|at| *at < range.end)
            }
            Hits::All(parts) => parts.iter().all(|part| part.within(range)),
            Hits::Any(parts) => parts.iter().any(|part| part.within(range)),
        }
    }
}

/// Each name that the file imports under another, and that other.
fn aliases(tree: &Tree) -> Vec<(String, String)> {
    let aliased = |(local, whole): (String, String)| {
        Some((
            segments(&whole)
                .next_back()
                .filter(|last| *last != local && !local.is_empty())?
                .to_owned(),
            local,
        ))
    };
    tree.imported_names().into_iter().filter_map(aliased).collect()
}
