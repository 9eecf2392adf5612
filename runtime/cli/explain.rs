//! `noticer explain RULE FILE:LINE`: why a rule matches at a line, or does not.

use std::fmt::Write;
use std::path::PathBuf;
use std::str::FromStr;

use anyhow::{Result, anyhow};
use noticer_change::{Selection, Workspace};
use noticer_languages::dialect_of;
use noticer_report::{Highlighter, counted, printable};
use noticer_scan::explain::{self, Condition, Truth};

use crate::policy::Policy;
use crate::{Exit, args, output, run, subject};

const MAX_SITES: usize = 3;
const MAX_SOURCE: usize = 100;

#[derive(Clone)]
pub struct Location {
    pub file: PathBuf,
    pub line: u32,
}

impl FromStr for Location {
    type Err = &'static str;

    /// A column, as a finding has, is passed over.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        fn split(text: &str) -> Option<(&str, u32)> {
            let (rest, number) = text.rsplit_once(':')?;
            Some((rest, number.parse().ok()?))
        }
        let last = split(text).map(|last| split(last.0).unwrap_or(last));
        let (file, line) = last
            .filter(|(file, line)| !file.is_empty() && *line > 0)
            .ok_or("write it as in `src/app.py:12`; lines count from 1")?;
        Ok(Location { file: file.into(), line })
    }
}

pub fn at(workspace: &Workspace, arguments: &args::Explain, at: &Location) -> Result<Exit> {
    let flags = &arguments.change;
    let selection = subject::select(workspace, flags, false)?;
    let is_default = selection == Selection::WorkingTree { base: None };
    let change = match workspace.change(selection) {
        Err(why) if is_default => {
            output::note(&printable(&format!("Every file counts as new, as with `--all`: {why}")));
            workspace.change(Selection::All { head: None })?
        }
        change => change?,
    };
    let path = run::within(workspace, &change, &at.file)?;
    let policy = Policy::of_tree(workspace)?;
    let rules =
        args::Rules { paths: arguments.rules.paths.clone(), only: vec![arguments.rule.clone()] };
    let plans = policy.plans(workspace, &rules, None)?;
    let rule = plans.selected().next().expect("one was selected");
    let all =
        explain::explain(&plans, rule, &change, &path, at.line).map_err(|why| anyhow!(why))?;

    let mut text = String::new();
    for step in &all.steps {
        let word = if step.passes { "passes" } else { "stops" };
        writeln!(text, "  {word:<8} {:<9} {}", step.name, clipped(&step.detail))?;
    }
    for site in all.sites.iter().take(MAX_SITES) {
        let region = site.region;
        writeln!(text, "\n{} at {}:{}  {}", site.kind, region.line, region.column, site.quote)?;
        write_conditions(&mut text, &site.conditions, 0)?;
        writeln!(text, "{}", site.verdict)?;
    }
    if all.sites.is_empty() {
        writeln!(text, "\nNo match.")?;
    } else if all.total > MAX_SITES {
        writeln!(
            text,
            "\nLeft out: {} on this line.",
            counted(all.total - MAX_SITES, "more site")
        )?;
    }
    for gap in &all.gaps {
        let line = gap.line.map_or(String::new(), |line| format!(":{line}"));
        writeln!(text, "Gap at {}{line}: {}", gap.path, gap.reason)?;
    }
    if rules.paths.is_empty() && !policy.settings.enables(rule) {
        writeln!(text, "The settings leave this rule off, so `run` needs `--only {}`.", rule.id)?;
    }
    let title = format!("{} at {path}:{}", rule.id, at.line);
    let code = highlighted(&mut Highlighter::default(), &all.code.text, &path);
    output::print(|out| {
        writeln!(
            out,
            "{}\n  {} │ {code}\n\n{}",
            printable(&title),
            at.line,
            output::printable_lines(&text)
        )
    })?;
    Ok(Exit::Passed)
}

/// One line of a file, for standard output.
pub fn highlighted(highlighter: &mut Highlighter, code: &str, path: &str) -> String {
    let dialect = dialect_of(path).filter(|_| output::has_color(&std::io::stdout()));
    highlighter.ansi(&printable(code), dialect)
}

fn write_conditions(text: &mut String, conditions: &[Condition], depth: usize) -> std::fmt::Result {
    for condition in conditions {
        let truth = match condition.truth {
            Some(Truth::True) => "true",
            Some(Truth::False) => "false",
            Some(Truth::Unknown) => "unknown",
            None => "skipped",
        };
        let evidence = condition.evidence.as_ref().map_or(String::new(), |it| format!("  ← {it}"));
        writeln!(
            text,
            "  {truth:<8} {}{}{evidence}",
            "│ ".repeat(depth),
            clipped(&condition.source)
        )?;
        write_conditions(text, &condition.parts, depth + 1)?;
    }
    Ok(())
}

fn clipped(text: &str) -> String {
    // The end of a step's detail says what went wrong.
    let characters: Vec<char> = text.chars().collect();
    match characters.len().checked_sub(MAX_SOURCE + 1) {
        None => text.to_owned(),
        Some(over) => {
            let (start, end) =
                (&characters[..MAX_SOURCE / 3], &characters[MAX_SOURCE / 3 + over + 2..]);
            start.iter().chain(&['…']).chain(end).collect()
        }
    }
}
