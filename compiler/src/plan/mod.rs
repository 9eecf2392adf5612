//! What rules compile to: plain data, which the runtime executes and `noticer compile` saves.

mod file;
mod lazy;
mod matchers;
mod predicate;

use std::collections::BTreeMap;
use std::sync::Arc;

use bitflags::bitflags;
use noticer_grammar::{Expectation, Mode, Severity, Tier};
use noticer_languages::Kind;
use serde::{Deserialize, Serialize};

pub use file::PlanFileError;
pub use lazy::Lazy;
pub use matchers::{Globs, Query, Regex};
pub use predicate::*;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Plans {
    pub rules: Vec<Rule>,
    /// By language, the words that the rules use.
    pub words: BTreeMap<String, BTreeMap<String, Arc<Lazy<Predicate>>>>,
    /// Files that no rule sees.
    pub exclude: Globs,
    /// Rules of the rulebook that are not selected, so that allow comments may still name them.
    pub idle: Vec<String>,
}

impl Plans {
    /// Makes the other rules idle. A `secret` one stays to mask what it matches.
    pub fn narrow(&mut self, runs: impl Fn(&Rule) -> bool) {
        for rule in &mut self.rules {
            if !rule.only_masks && !runs(rule) {
                rule.only_masks = true;
                self.idle.push(rule.id.clone());
            }
        }
        self.rules.retain(|rule| rule.secret || !rule.only_masks);
    }

    /// What any plan needs.
    pub fn needs(&self) -> Needs {
        self.rules.iter().flat_map(|rule| rule.plans.values()).map(|plan| plan.needs).collect()
    }

    pub fn selected(&self) -> impl Iterator<Item = &Rule> + Clone {
        self.rules.iter().filter(|rule| !rule.only_masks)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rule {
    pub id: String,
    /// For a built-in rule, the name of its file.
    pub builtin: Option<String>,
    pub tier: Tier,
    pub severity: Severity,
    pub mode: Mode,
    pub shadow: bool,
    /// What it matches is masked wherever code is shown.
    pub secret: bool,
    /// It is not selected, and runs only to mask what it matches.
    pub only_masks: bool,
    /// A judgment rule on `hunk` or `changed function`.
    pub is_lens: bool,
    /// The texts of its `confirms` and `dismisses` examples.
    pub precedents: Vec<(Expectation, String)>,
    pub description: String,
    pub ask: Option<String>,
    pub source: Option<String>,
    /// With no globs, the rule takes every file.
    pub files: Globs,
    /// By language.
    pub plans: BTreeMap<String, Arc<Plan>>,
}

/// One rule for one language.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    pub gate: Lazy<Gate>,
    /// Text without which a single line cannot match.
    pub line_gate: Lazy<Gate>,
    pub anchor: Anchor,
    /// The anchor's kinds, by the text without which a node of theirs cannot match.
    pub node_gates: Lazy<Vec<(Gate, Vec<Kind>)>>,
    /// Cheapest first.
    pub filters: Lazy<Vec<Filter>>,
    pub needs: Needs,
    pub message: Lazy<Vec<Piece>>,
    pub fix: Option<Vec<Piece>>,
}

/// Part of a message or a fix.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Piece {
    Text(String),
    Value(Value),
}

/// Text without which a file cannot match.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Gate {
    /// No such text is known, so every file passes.
    Open,
    Literal {
        text: String,
        ignore_case: bool,
    },
    All(Vec<Gate>),
    Any(Vec<Gate>),
}

bitflags! {
    /// What a plan reads beyond the path of the file at hand.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
    pub struct Needs: u16 {
        const TEXT = 1 << 4;
        const SYNTAX = 1 << 0 | Self::TEXT.bits();
        const QUERIES = 1 << 1;
        const HUNKS = 1 << 2;
        const CHANGE = 1 << 3;
        /// Files that the change may not have touched.
        const PROJECT = 1 << 5;
        const BEFORE = 1 << 6;
        /// A sketch of the words of every file, by which twins and importers are found.
        const TWINS = 1 << 7;
        /// `definition` or `type`.
        const RESOLVER = 1 << 12;
        /// The results of other tools.
        const LINTS = 1 << 8;
    }
}
