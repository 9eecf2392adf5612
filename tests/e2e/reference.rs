//! `docs/rules.md` is generated from the built-in rules. `UPDATE_DOCS=1` writes it again.

use std::fmt::Write;

use noticer_compiler::plan::{Plans, Rule};
use noticer_rulebook::{FILES, PLANS, Role};

use crate::support::project;

const INTRODUCTION: &str = "# Built-in rules

This page is generated from `rulebook/`, where each rule stands with its examples. `noticer explain RULE` shows its plans,
[Commands](commands.md#choosing-rules) says how to turn rules and groups on or off, and [Accuracy](accuracy.md) how they
fare on real projects. A `mechanical` match is a finding. Any other is a lead, which a [model](judging.md) decides.
";

fn row(rule: &Rule) -> String {
    let languages = match rule.plans.contains_key("text") {
        true => "any text".to_owned(),
        false => rule.plans.keys().cloned().collect::<Vec<_>>().join(", "),
    };
    let fix = if rule.plans.values().any(|plan| plan.fix.is_some()) { " Has a fix." } else { "" };
    let reason = rule.description.replace("\n\n", " ").replace('|', "\\|");
    format!("| `{}` | {}, {} | {languages} | {reason}{fix} |", rule.id, rule.tier, rule.severity)
}

#[test]
fn the_rule_reference_is_current() {
    let (plans, mut page) = (Plans::from_bytes(PLANS).unwrap(), INTRODUCTION.to_owned());
    for group in FILES.iter().filter(|file| file.role != Role::Vocabulary) {
        let heading = group
            .text
            .lines()
            .map_while(|line| line.strip_prefix("# "))
            .collect::<Vec<_>>()
            .join(" ");
        let when = if group.role == Role::Optional { " (opt-in)" } else { "" };
        writeln!(page, "\n## `{}`{when}\n\n{heading}\n", group.name).unwrap();
        page += "| Rule | Tier, severity | Languages | Why |\n| --- | --- | --- | --- |\n";
        for rule in plans.rules.iter().filter(|rule| rule.builtin.as_deref() == Some(group.path)) {
            assert!(!rule.description.is_empty(), "{} gives no reason", rule.id);
            writeln!(page, "{}", row(rule)).unwrap();
        }
    }
    let path = project("docs/rules.md");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(&path, &page).unwrap();
    }
    assert!(
        std::fs::read_to_string(path).unwrap() == page,
        "docs/rules.md is stale; run this test with UPDATE_DOCS=1"
    );
}
