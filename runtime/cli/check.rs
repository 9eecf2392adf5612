//! `noticer rule-check`: compiles rules and runs their examples.

use std::ops::Range;

use anyhow::{Result, bail};
use miette::{LabeledSpan, MietteDiagnostic, NamedSource};
use noticer_change::Workspace;
use noticer_compiler::CompiledRule;
use noticer_grammar::{Example, Expectation};
use noticer_languages::dialect_of;
use noticer_scan::examples::{self, Failure};
use rayon::prelude::*;

use crate::output::{self, count};
use crate::rulebook::{FOLDER, Rulebook};
use crate::settings::require_known;
use crate::{Exit, args};

pub fn rule_check(workspace: &Workspace, arguments: &args::RuleCheck) -> Result<Exit> {
    let (paths, only) =
        ([&arguments.paths[..], &arguments.rules.paths].concat(), &arguments.rules.only);
    let rulebook = Rulebook::find(workspace, &paths)?;
    let compilation = if only.is_empty() { rulebook.compile_own() } else { rulebook.compile() };
    let errors = compilation.diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).count();
    let is_wanted = |compiled: &&CompiledRule| {
        if only.is_empty() { !compiled.source.builtin } else { only.contains(&compiled.rule.id) }
    };
    let rules: Vec<_> = compilation.rules.iter().filter(is_wanted).collect();
    if errors == 0 {
        require_known(only, compilation.rules.iter().map(|compiled| compiled.rule.id.as_str()))?;
        if rules.is_empty() {
            let places: Vec<_> = paths.iter().map(|path| path.display().to_string()).collect();
            bail!(
                "there are no rules in {}",
                if places.is_empty() { format!("{FOLDER}/") } else { places.join(", ") }
            );
        }
    }
    let failures: Vec<Vec<String>> = rules.par_iter().map(|compiled| failures(compiled)).collect();
    failures.iter().flatten().for_each(|failure| output::note(failure));
    let failed = failures.iter().filter(|failures| !failures.is_empty()).count();
    let examples = count(rules.iter().map(|compiled| compiled.examples.len()).sum(), "example");
    let broken = if errors > 0 {
        format!("; {} in compiling", count(errors, "error"))
    } else {
        String::new()
    };
    output::print(|out| {
        writeln!(
            out,
            "{} with {examples}: {} passed, {failed} failed{broken}",
            count(rules.len(), "rule"),
            rules.len() - failed
        )
    })?;
    Ok(if failed + errors > 0 { Exit::Blocked } else { Exit::Passed })
}

fn failures(compiled: &CompiledRule) -> Vec<String> {
    let id = &compiled.rule.id;
    let lacks = |passing: bool| {
        !compiled
            .examples
            .iter()
            .any(|example| (example.expectation == Expectation::Passes) == passing)
    };
    let untested = [(false, "matching", "flags"), (true, "passing", "passes")]
        .into_iter()
        .filter(|(passing, ..)| lacks(*passing));
    let untested = untested.map(|(_, sort, clause)| {
        let diagnostic = MietteDiagnostic::new(format!("`{id}` has no {sort} example"))
            .with_code("missing-example");
        render(
            compiled,
            diagnostic.with_help(format!("add a `{clause}` example")),
            compiled.id_range.clone(),
            "here",
        )
    });
    untested
        .chain(compiled.examples.iter().filter_map(|example| {
            Some(describe(compiled, example, examples::check(compiled, example)?))
        }))
        .collect()
}

fn describe(compiled: &CompiledRule, example: &Example, failure: Failure) -> String {
    let id = &compiled.rule.id;
    let range = compiled.offset + example.text.span.start..compiled.offset + example.text.span.end;
    let diagnostic = |code: &str, message: String| MietteDiagnostic::new(message).with_code(code);
    match failure {
        Failure::Miss(help) => {
            let miss = MietteDiagnostic {
                help,
                ..diagnostic("miss", format!("`{id}` misses a `{}` example", example.expectation))
            };
            render(compiled, miss, range, "this should match")
        }
        Failure::FalseMatch(found) => {
            let shown = render(
                compiled,
                diagnostic(
                    "false-match",
                    format!("`{id}` has a false match in a `passes` example"),
                ),
                range,
                "this should not match",
            );
            let code = noticer_report::Highlighter::default().ansi(
                &output::printable_lines(&found.excerpt.text),
                dialect_of(&found.path).filter(|_| output::has_color(&std::io::stderr())),
            );
            let place = output::printable_lines(&format!(
                "{}:{}:{}",
                found.path, found.region.line, found.region.column
            ));
            format!("{shown}  It matches at {place}:\n    {}\n", code.replace('\n', "\n    "))
        }
        Failure::Malformed(why) => render(
            compiled,
            diagnostic("bad-example", format!("an example of `{id}` is not valid: {why}")),
            range,
            "here",
        ),
    }
}

fn render(
    compiled: &CompiledRule,
    diagnostic: MietteDiagnostic,
    range: Range<usize>,
    label: &str,
) -> String {
    let report = miette::Report::new(diagnostic.with_label(LabeledSpan::at(range, label)));
    output::diagnostic(
        report
            .with_source_code(NamedSource::new(&compiled.source.name, compiled.source.text.clone()))
            .as_ref(),
    )
}
