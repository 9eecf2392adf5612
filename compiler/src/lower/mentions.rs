//! The words and variables that a predicate mentions, read from its syntax alone.

use noticer_grammar::{Operand, Predicate, PredicateKind, Test, Value, ValueKind};

use super::values::counted_word;
use crate::pattern;

enum Mention<'a> {
    Word(&'a str),
    Variable(&'a str),
}

pub fn words_in(predicate: &Predicate) -> Vec<String> {
    let word =
        |mention| if let Mention::Word(word) = mention { Some(word.to_owned()) } else { None };
    in_predicate(predicate).into_iter().filter_map(word).collect()
}

/// Once for each time that it is written.
pub fn variables_in(predicate: &Predicate) -> Vec<String> {
    let variable =
        |mention| if let Mention::Variable(name) = mention { Some(name.to_owned()) } else { None };
    in_predicate(predicate).into_iter().filter_map(variable).collect()
}

fn in_predicate(predicate: &Predicate) -> Vec<Mention<'_>> {
    match &predicate.value {
        PredicateKind::Refined { subject, binding, condition } => {
            let bound = binding.iter().map(|name| Mention::Variable(&name.value));
            std::iter::once(subject)
                .chain(condition)
                .flat_map(|part| in_predicate(part))
                .chain(bound)
                .collect()
        }
        PredicateKind::And(parts) | PredicateKind::Or(parts) | PredicateKind::Neither(parts) => {
            parts.iter().flat_map(in_predicate).collect()
        }
        PredicateKind::Not(inner) => in_predicate(inner),
        PredicateKind::Relation { value, target, .. } => {
            value.iter().flat_map(in_value).chain(in_predicate(target)).collect()
        }
        PredicateKind::Comparison { value, test: Test::Compare(_, Operand::Value(other)) } => {
            [value, other].into_iter().flat_map(in_value).collect()
        }
        PredicateKind::Comparison { value, .. } => in_value(value),
        PredicateKind::Word(word) => vec![Mention::Word(word)],
        PredicateKind::Code(code) => {
            pattern::variables(code).map(|(_, name)| Mention::Variable(name)).collect()
        }
        PredicateKind::Node(_) | PredicateKind::Query(_) => Vec::new(),
    }
}

fn in_value(value: &Value) -> Vec<Mention<'_>> {
    match &value.value {
        ValueKind::Count(counted) => in_predicate(counted),
        ValueKind::Path { variable, steps } => {
            let words =
                steps.iter().filter_map(|step| counted_word(&step.value)).map(Mention::Word);
            variable.iter().map(|name| Mention::Variable(&name.value)).chain(words).collect()
        }
    }
}
