//! A rule's plans, written out for its author.

use std::collections::BTreeSet;
use std::fmt::{self, Write};

use noticer_languages::{Dialect, LANGUAGES, Traits};

use crate::CompiledRule;
use crate::plan::{Anchor, Gate, Plan};

pub fn explain(compiled: &CompiledRule) -> String {
    let mut out = String::new();
    write_rule(compiled, &mut out).expect("writing to a string cannot fail");
    out
}

fn write_rule(compiled: &CompiledRule, out: &mut String) -> fmt::Result {
    let rule = &compiled.rule;
    writeln!(out, "rule {} ({})", rule.id, compiled.source.name)?;
    rule.description.lines().try_for_each(|line| writeln!(out, "  {line}"))?;
    writeln!(out, "  tier      {}", rule.tier)?;
    writeln!(out, "  severity  {}{}", rule.severity, if rule.shadow { " (shadow)" } else { "" })?;
    writeln!(out, "  reports   {} matches", format!("{:?}", rule.mode).to_lowercase())?;
    if !rule.files.sources.is_empty() {
        writeln!(out, "  files     {}", rule.files.sources.join(", "))?;
    }
    rule.ask.iter().try_for_each(|ask| writeln!(out, "  ask       {ask}"))?;
    rule.source.iter().try_for_each(|source| writeln!(out, "  source    {source}"))?;
    for language in LANGUAGES {
        if let Some(plan) = rule.plans.get(language.name) {
            writeln!(out, "\n{}", language.name)?;
            write_plan(plan, language.dialects, out)?;
        }
    }
    if !compiled.misfits.is_empty() {
        writeln!(out, "\nleft out")?;
    }
    compiled.misfits.iter().try_for_each(|(language, why)| writeln!(out, "  {language}: {why}"))
}

fn write_plan(plan: &Plan, dialects: &[Dialect], out: &mut String) -> fmt::Result {
    writeln!(out, "  gate      {}", *plan.gate)?;
    let queries: Vec<_> =
        dialects.iter().map(|dialect| anchor_query(&plan.anchor, dialect)).collect();
    for (at, query) in queries
        .iter()
        .enumerate()
        .filter(|(at, query)| !query.is_empty() && !queries[..*at].contains(query))
    {
        // After `;` the rest of the line is a comment to tree-sitter too.
        let only = if queries.iter().all(|other| other == query) {
            String::new()
        } else {
            format!(" ; {}", dialects[at].name)
        };
        writeln!(out, "  anchor    {}{only}", query.replace('\n', "\n            "))?;
    }
    for place in &plan.anchor.places {
        writeln!(out, "  anchor    each {}", format!("{place:?}").to_lowercase())?;
    }
    for (number, filter) in (1..).zip(plan.filters.iter()) {
        writeln!(
            out,
            "  {:<9} {number}. {}",
            if number == 1 { "filters" } else { "" },
            filter.source
        )?;
    }
    Ok(())
}

/// The tree-sitter query whose `@match` captures an anchor's nodes. Empty if it has none there.
pub fn anchor_query(anchor: &Anchor, dialect: &Dialect) -> String {
    let kinds = dialect.kinds().filter(|(kind, ..)| anchor.kinds.contains(kind));
    let pattern = |(_, name, traits): (_, &str, Traits)| {
        if traits.contains(Traits::NAMED) { format!("({name})") } else { format!("{name:?}") }
    };
    let patterns = Vec::from_iter(kinds.map(pattern).collect::<BTreeSet<_>>());
    let by_kind = match &patterns[..] {
        [] => None,
        [only] => Some(format!("{only} @match")),
        several => Some(format!("[{}] @match", several.join(" "))),
    };
    let raw = anchor
        .queries
        .iter()
        .filter(|query| query.get(dialect).is_ok())
        .map(|query| query.source.clone());
    by_kind.into_iter().chain(raw).collect::<Vec<_>>().join("\n")
}

impl fmt::Display for Gate {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let nested = |gate: &Gate| {
            if matches!(gate, Gate::All(_) | Gate::Any(_)) {
                format!("({gate})")
            } else {
                gate.to_string()
            }
        };
        match self {
            Gate::Open => write!(f, "none: every file is scanned"),
            Gate::Literal { text, ignore_case } => {
                write!(f, "{text:?}{}", if *ignore_case { " in any case" } else { "" })
            }
            Gate::All(gates) => {
                write!(f, "{}", gates.iter().map(nested).collect::<Vec<_>>().join(" and "))
            }
            Gate::Any(gates) => {
                write!(f, "{}", gates.iter().map(nested).collect::<Vec<_>>().join(" or "))
            }
        }
    }
}
