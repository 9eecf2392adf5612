//! What can be said of a compiled rule from its plans alone.

use std::collections::{BTreeMap, BTreeSet};

use noticer_compiler::CompiledRule;
use noticer_compiler::plan::{Needs, Rule};
use noticer_grammar::Tier;

use crate::model::{Class, Entry, Outline};

/// What a plan may read, in the manual's words.
const FACTS: [(Needs, &str); 8] = [
    (Needs::TEXT, "text"),
    (Needs::SYNTAX, "syntax"),
    (Needs::HUNKS, "changed lines"),
    (Needs::BEFORE, "the code before"),
    (Needs::CHANGE, "other changed files"),
    (Needs::PROJECT, "other files"),
    (Needs::TWINS, "a search of every file"),
    (Needs::LINTS, "lint results"),
];

pub fn entry(compiled: &CompiledRule) -> Entry {
    let (rule, text) = (&compiled.rule, &*compiled.source.text);
    let (class, reason) = classify(rule);
    Entry {
        id: rule.id.clone(),
        class,
        path: compiled.source.name.clone(),
        line: text[..compiled.id_range.start].matches('\n').count() as u32 + 1,
        reason: reason.to_owned(),
        text: rule.description.clone(),
        rule: Some(text[compiled.offset..compiled.end].to_owned()),
        plan: Some(outline(compiled)),
        ..Entry::default()
    }
}

fn classify(rule: &Rule) -> (Class, &'static str) {
    match rule.tier {
        Tier::Mechanical => (Class::Mechanical, "the plan decides"),
        _ if rule.is_lens => (Class::Judgment, "a model reads the changed code"),
        _ => (Class::Candidate, "the plan finds the sites, and a model decides"),
    }
}

fn outline(compiled: &CompiledRule) -> Outline {
    let plans = &compiled.rule.plans;
    let needs: Needs = plans.values().map(|plan| plan.needs).collect();
    let facts = FACTS.iter().filter(|(need, _)| needs.contains(*need)).map(|(_, fact)| *fact);
    let mut examples = BTreeMap::new();
    for example in &compiled.examples {
        *examples.entry(format!("{:?}", example.expectation).to_lowercase()).or_default() += 1;
    }
    let others: BTreeSet<_> = (noticer_languages::LANGUAGES.iter().map(|language| language.name))
        .filter(|name| !plans.contains_key(*name))
        .collect();
    let why = |name| compiled.misfits.get(name).map_or("`languages` leaves it out", String::as_str);
    Outline {
        facts: facts.chain(needs.is_empty().then_some("path")).map(str::to_owned).collect(),
        languages: plans.keys().cloned().collect(),
        left_out: others.into_iter().map(|name| (name.to_owned(), why(name).to_owned())).collect(),
        gates: plans.iter().map(|(name, plan)| (name.clone(), plan.gate.to_string())).collect(),
        examples,
    }
}
