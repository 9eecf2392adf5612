//! What every format says, as plain text that is not yet escaped.

use std::collections::BTreeMap;

use noticer_report::counted;

use crate::model::{Audit, Class, Entry, History};

/// Each class with its name and what it means.
pub const CLASSES: [(Class, &str, &str); 5] = [
    (Class::Mechanical, "mechanical", "A parser decides."),
    (Class::Candidate, "candidate", "A parser finds the sites, and a model decides."),
    (Class::Judgment, "judgment", "A model must read the change."),
    (Class::Unknown, "unknown", "No rule could be drafted."),
    (Class::NotARule, "not-a-rule", "It asks nothing of the code."),
];

pub fn name(class: Class) -> &'static str {
    CLASSES.iter().find(|(known, ..)| *known == class).map_or("", |(_, name, _)| name)
}

pub fn count(audit: &Audit, class: Class) -> usize {
    audit.rules.iter().filter(|entry| entry.class == class).count()
}

/// The split in one line.
pub fn summary(audit: &Audit) -> String {
    let others = count(audit, Class::NotARule);
    let classes = CLASSES.iter().filter(|(class, ..)| match class {
        Class::NotARule => false,
        Class::Unknown => count(audit, *class) > 0,
        _ => true,
    });
    let split: Vec<_> =
        classes.map(|(class, name, _)| format!("{} {name}", count(audit, *class))).collect();
    let mut line = format!("{}: {}", counted(audit.rules.len() - others, "rule"), split.join(", "));
    if others > 0 {
        line += &format!("; {}", counted(others, "other item"));
    }
    if let Some(commits) = audit.commits {
        line += &format!("; {} replayed", counted(commits, "commit"));
    }
    if !audit.gaps.is_empty() {
        line += &format!("; incomplete, with {}", counted(audit.gaps.len(), "gap"));
    }
    line
}

pub fn place(entry: &Entry) -> String {
    format!("{}:{}", entry.path, entry.line)
}

/// A column of numbers.
pub struct Figure {
    pub title: &'static str,
    read: fn(&Entry) -> Option<u64>,
}

impl Figure {
    pub fn of(&self, entry: &Entry) -> String {
        (self.read)(entry).map(|number| number.to_string()).unwrap_or_default()
    }
}

/// The columns of numbers that some entry fills.
pub fn figures(audit: &Audit) -> Vec<Figure> {
    fn past(entry: &Entry, read: fn(&History) -> usize) -> Option<u64> {
        entry.history.as_ref().map(|history| read(history) as u64)
    }
    let all = [
        Figure { title: "In tree", read: |entry| entry.matches.map(|count| count as u64) },
        Figure { title: "Matches", read: |entry| past(entry, |history| history.matches) },
        Figure { title: "Commits", read: |entry| past(entry, |history| history.commits) },
        Figure { title: "Allows", read: |entry| past(entry, |history| history.allows) },
        Figure { title: "Fixed", read: |entry| Some(entry.history.as_ref()?.fixed? as u64) },
        Figure { title: "Tokens", read: |entry| Some(entry.history.as_ref()?.tokens) },
    ];
    let is_filled =
        |figure: &Figure| audit.rules.iter().any(|entry| (figure.read)(entry).is_some());
    all.into_iter().filter(is_filled).collect()
}

/// The reason, and then whatever else deserves a look.
pub fn remarks(entry: &Entry) -> Vec<String> {
    let covered = entry.covered_by.iter().filter(|id| !entry.reason.contains(id.as_str()));
    let mut remarks = vec![entry.reason.clone()];
    remarks.extend(covered.map(|id| format!("covered by `{id}`")));
    remarks.extend(entry.notes.iter().cloned());
    remarks
}

/// What the plans come to, each line with its label.
pub fn outline(entry: &Entry) -> Vec<(String, String)> {
    let Some(plan) = &entry.plan else { return Vec::new() };
    let examples: Vec<_> =
        plan.examples.iter().map(|(sort, count)| format!("{count} {sort}")).collect();
    let lists = [("Languages", &plan.languages), ("Facts", &plan.facts), ("Examples", &examples)];
    let filled = lists.into_iter().filter(|(_, list)| !list.is_empty());
    let mut lines: Vec<_> =
        filled.map(|(label, list)| (label.to_owned(), list.join(", "))).collect();
    for (label, by_language) in [("Gate for", &plan.gates), ("Not for", &plan.left_out)] {
        let mut by_text: BTreeMap<&String, Vec<&str>> = BTreeMap::new();
        for (language, text) in by_language {
            by_text.entry(text).or_default().push(language);
        }
        let line = |(text, languages): (&String, Vec<&str>)| {
            (format!("{label} {}", languages.join(", ")), text.clone())
        };
        lines.extend(by_text.into_iter().map(line));
    }
    lines
}
