//! What a model is shown about a lead. The scan gathers it, so the judge needs no checkout.

use noticer_grammar::Expectation;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Dossier {
    /// A lens asks for any number of findings on the changed lines, not for a yes or no.
    pub is_lens: bool,
    /// The match in its enclosing definition, with what the change did there.
    pub site: Passage,
    /// The imports and definitions that the site relies on.
    pub related: Vec<Passage>,
}

/// Lines of one file in the order of a diff, with secrets masked. Numbers skip where lines are cut.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Passage {
    pub path: String,
    pub lines: Vec<Line>,
}

/// An added line has no number at the base, and a removed one has none at the head.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Line {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub base: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub head: Option<u32>,
    pub text: String,
}

/// One of a rule's `confirms` or `dismisses` examples.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Precedent {
    pub verdict: Expectation,
    pub text: String,
}
