//! What is wrong with a rule's examples, in words for its author.

use std::ops::Range;

use noticer_compiler::CompiledRule;
use noticer_grammar::{Example, Expectation};
use noticer_report::Finding;

use crate::examples::{self, Failure};

pub struct Flaw {
    pub code: &'static str,
    pub message: String,
    pub help: Option<String>,
    pub label: &'static str,
    /// The place among the rule's examples of the one at fault.
    example: Option<usize>,
    /// A false match.
    pub found: Option<Box<Finding>>,
}

impl Flaw {
    /// Where it stands in the rule's file.
    pub fn range(&self, compiled: &CompiledRule) -> Range<usize> {
        self.example.map_or(compiled.id_range.clone(), |index| {
            let span = compiled.examples[index].text.span;
            compiled.offset + span.start..compiled.offset + span.end
        })
    }
}

/// Runs a rule's examples.
pub fn flaws(compiled: &CompiledRule) -> Vec<Flaw> {
    let id = &compiled.rule.id;
    let plain = |code, message| Flaw {
        code,
        message,
        help: None,
        label: "here",
        example: None,
        found: None,
    };
    let is_passing = |example: &Example| example.expectation == Expectation::Passes;
    let untested = [(false, "matching", "flags"), (true, "passing", "passes")]
        .into_iter()
        .filter(|(passing, ..)| compiled.examples.iter().all(|it| is_passing(it) != *passing))
        .map(|(_, sort, clause)| Flaw {
            help: Some(format!("add a `{clause}` example")),
            ..plain("missing-example", format!("`{id}` has no {sort} example"))
        });
    let failed = compiled.examples.iter().enumerate().filter_map(|(index, example)| {
        let flaw = match examples::check(compiled, example)? {
            Failure::Miss(help) => Flaw {
                help,
                label: "this should match",
                ..plain("miss", format!("`{id}` misses a `{}` example", example.expectation))
            },
            Failure::FalseMatch(found) => Flaw {
                label: "this should not match",
                found: Some(found),
                ..plain("false-match", format!("`{id}` has a false match in a `passes` example"))
            },
            Failure::Malformed(why) => {
                plain("bad-example", format!("an example of `{id}` is not valid: {why}"))
            }
        };
        Some(Flaw { example: Some(index), ..flaw })
    });
    untested.chain(failed).collect()
}
