//! Tests all the gates of one language with a single search of the file.

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use noticer_compiler::plan::Gate;
use rustc_hash::FxHashMap;

/// For fewer, the fastest searcher takes longer to build than it saves.
const MANY_FILES: usize = 100;

pub struct Gates {
    /// Ignores ASCII case. A hit on a literal that does not is checked afterwards.
    searcher: AhoCorasick,
    /// Each with whether it ignores case. The first are [`Gate::FOLDED_TWINS`].
    literals: Vec<(String, bool)>,
    formulas: Vec<Formula>,
}

enum Formula {
    Literal(usize),
    All(Vec<Formula>),
    Any(Vec<Formula>),
}

impl Gates {
    pub fn new<'a>(gates: impl Iterator<Item = &'a Gate>, files: usize) -> Gates {
        let mut literals = Vec::from(Gate::FOLDED_TWINS.map(|(twin, _)| (twin.to_string(), false)));
        let mut known = FxHashMap::default();
        let mut intern = |text: &'a str, ignore_case| {
            *known.entry((text, ignore_case)).or_insert_with(|| {
                literals.push((text.to_owned(), ignore_case));
                literals.len() - 1
            })
        };
        let formulas = gates.map(|gate| Formula::new(gate, &mut intern)).collect();
        let searcher = AhoCorasick::builder()
            .ascii_case_insensitive(true)
            .kind(Some(if files < MANY_FILES {
                AhoCorasickKind::ContiguousNFA
            } else {
                AhoCorasickKind::DFA
            }))
            .build(literals.iter().map(|(text, _)| text));
        Gates {
            searcher: searcher.expect("rule files are far too small to overflow it"),
            literals,
            formulas,
        }
    }

    /// Which literals the text holds.
    pub fn search(&self, text: &str) -> Vec<bool> {
        let mut found = vec![false; self.literals.len()];
        if self.literals.len() == Gate::FOLDED_TWINS.len() {
            return found;
        }
        for hit in self.searcher.find_overlapping_iter(text) {
            let (literal, ignore_case) = &self.literals[hit.pattern()];
            let found = &mut found[hit.pattern()];
            *found = *found || *ignore_case || text.as_bytes()[hit.range()] == *literal.as_bytes();
        }
        if found[..Gate::FOLDED_TWINS.len()].contains(&true) {
            found
                .iter_mut()
                .zip(&self.literals)
                .for_each(|(found, (_, ignore_case))| *found |= ignore_case);
        }
        found
    }

    pub fn passes(&self, gate: usize, found: &[bool]) -> bool {
        self.formulas[gate].holds(found)
    }
}

impl Formula {
    fn new<'a>(gate: &'a Gate, intern: &mut dyn FnMut(&'a str, bool) -> usize) -> Formula {
        match gate {
            Gate::Open => Formula::All(Vec::new()),
            Gate::Literal { text, ignore_case } => Formula::Literal(intern(text, *ignore_case)),
            Gate::All(gates) => {
                Formula::All(gates.iter().map(|gate| Formula::new(gate, intern)).collect())
            }
            Gate::Any(gates) => {
                Formula::Any(gates.iter().map(|gate| Formula::new(gate, intern)).collect())
            }
        }
    }

    fn holds(&self, found: &[bool]) -> bool {
        match self {
            Formula::Literal(index) => found[*index],
            Formula::All(formulas) => formulas.iter().all(|formula| formula.holds(found)),
            Formula::Any(formulas) => formulas.iter().any(|formula| formula.holds(found)),
        }
    }
}
