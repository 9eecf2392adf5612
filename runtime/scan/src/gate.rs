//! Tests all the gates of one language with a single search of the file.

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use noticer_compiler::plan::{Gate, Plan};
use rustc_hash::FxHashMap;

/// For fewer, the fastest searcher takes longer to build than it saves.
const MANY_FILES: usize = 100;

pub struct Gates {
    /// Ignores ASCII case. A hit on a literal that does not is checked afterwards.
    searcher: AhoCorasick,
    /// Each with whether it ignores case. The first are [`Gate::FOLDED_TWINS`].
    literals: Vec<(String, bool)>,
    formulas: Vec<Formula>,
    line_formulas: Vec<Formula>,
    /// The first so many literals serve the gates for lines.
    placed: usize,
}

/// What a search found.
pub struct Found {
    /// For each literal, whether the text holds it.
    literals: Vec<bool>,
    /// Where each literal of a gate for lines stands. `None` if that cannot be told.
    places: Option<Vec<(usize, usize)>>,
}

enum Formula {
    Literal(usize),
    All(Vec<Formula>),
    Any(Vec<Formula>),
}

impl Gates {
    pub fn new<'a>(plans: impl Iterator<Item = &'a Plan> + Clone, files: usize) -> Gates {
        let mut literals = Vec::from(Gate::FOLDED_TWINS.map(|(twin, _)| (twin.to_string(), false)));
        let mut known = FxHashMap::default();
        let mut formulas = |gate: fn(&'a Plan) -> &'a Gate| {
            let mut intern = |text: &'a str, ignore_case| {
                *known.entry((text, ignore_case)).or_insert_with(|| {
                    literals.push((text.to_owned(), ignore_case));
                    literals.len() - 1
                })
            };
            (
                plans.clone().map(|plan| Formula::new(gate(plan), &mut intern)).collect(),
                literals.len(),
            )
        };
        let ((line_formulas, placed), (formulas, _)) =
            (formulas(|plan| &plan.line_gate), formulas(|plan| &plan.gate));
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
            line_formulas,
            placed,
        }
    }

    pub fn search(&self, text: &str) -> Found {
        let (mut found, mut places) = (vec![false; self.literals.len()], Vec::new());
        let text = if self.literals.len() == Gate::FOLDED_TWINS.len() { "" } else { text };
        for hit in self.searcher.find_overlapping_iter(text) {
            let at = hit.pattern().as_usize();
            let (literal, ignore_case) = &self.literals[at];
            if (at < self.placed || !found[at])
                && (*ignore_case || text.as_bytes()[hit.range()] == *literal.as_bytes())
            {
                found[at] = true;
                places.extend((at < self.placed).then_some((hit.end() - 1, at)));
            }
        }
        let has_twins = found[..Gate::FOLDED_TWINS.len()].contains(&true);
        if has_twins {
            found
                .iter_mut()
                .zip(&self.literals)
                .for_each(|(found, (_, ignore_case))| *found |= ignore_case);
        }
        Found { literals: found, places: (!has_twins).then_some(places) }
    }

    pub fn passes(&self, gate: usize, found: &Found) -> bool {
        self.formulas[gate].holds(&|literal| found.literals[literal])
    }

    /// The lines that pass a plan's gate for lines, unless any may.
    pub fn lines(
        &self,
        gate: usize,
        found: &Found,
        line_of: impl Fn(usize) -> u32,
    ) -> Option<Vec<u32>> {
        let formula =
            Some(&self.line_formulas[gate]).filter(|formula| !formula.holds(&|_| false))?;
        let hits = Vec::from_iter(
            found.places.as_ref()?.iter().map(|&(offset, literal)| (line_of(offset), literal)),
        );
        let passes = |line: &&[(u32, usize)]| {
            formula.holds(&|literal| line.iter().any(|hit| hit.1 == literal))
        };
        Some(hits.chunk_by(|a, b| a.0 == b.0).filter(passes).map(|line| line[0].0).collect())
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

    fn holds(&self, found: &dyn Fn(usize) -> bool) -> bool {
        match self {
            Formula::Literal(index) => found(*index),
            Formula::All(formulas) => formulas.iter().all(|formula| formula.holds(found)),
            Formula::Any(formulas) => formulas.iter().any(|formula| formula.holds(found)),
        }
    }
}
