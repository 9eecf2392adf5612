//! `noticer rule-check`: compiles rules and runs their examples.

mod mutate;
mod watch;

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::PathBuf;

use anyhow::{Result, bail};
use miette::{LabeledSpan, MietteDiagnostic, NamedSource};
use noticer_change::Workspace;
use noticer_compiler::{CompiledRule, Compiler};
use noticer_languages::dialect_of;
use noticer_report::counted;
use noticer_scan::{Flaw, flaws};
use rayon::prelude::*;

use crate::output;
use crate::rulebook::{FOLDER, Rulebook, shown};
use crate::settings::require_known;
use crate::{Exit, args};

pub fn rule_check(workspace: &Workspace, arguments: &args::RuleCheck) -> Result<Exit> {
    let paths = &[&arguments.paths[..], &arguments.rules.paths].concat();
    let find = || Rulebook::find(workspace, paths);
    let mut checker =
        Checker { arguments, paths, compiler: Compiler::default(), passed: BTreeMap::new() };
    if arguments.watch { watch::watch(checker, find) } else { checker.check(&find()?) }
}

/// Keeps what it has worked out, so that checking again redoes only what an edit affects.
struct Checker<'a> {
    arguments: &'a args::RuleCheck,
    paths: &'a [PathBuf],
    compiler: Compiler,
    /// By their text, the rules that passed last time.
    passed: BTreeMap<String, CompiledRule>,
}

impl Checker<'_> {
    fn check(&mut self, rulebook: &Rulebook) -> Result<Exit> {
        let only = &self.arguments.rules.only;
        let compilation = shown(match only.is_empty() {
            true => self.compiler.compile_own(&rulebook.sources).0,
            false => self.compiler.compile(&rulebook.sources),
        });
        let errors =
            compilation.diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).count();
        let is_wanted = |compiled: &&CompiledRule| {
            if only.is_empty() {
                !compiled.source.builtin
            } else {
                only.contains(&compiled.rule.id)
            }
        };
        let rules: Vec<_> = compilation.rules.iter().filter(is_wanted).collect();
        if errors == 0 {
            require_known(
                only,
                compilation.rules.iter().map(|compiled| compiled.rule.id.as_str()),
            )?;
            if rules.is_empty() {
                let places: Vec<_> =
                    self.paths.iter().map(|path| path.display().to_string()).collect();
                bail!(
                    "there are no rules in {}",
                    if places.is_empty() { format!("{FOLDER}/") } else { places.join(", ") }
                );
            }
        }
        let (failed, unaffected) = self.test(&rules);
        let examples =
            counted(rules.iter().map(|compiled| compiled.examples.len()).sum(), "example");
        let mut summary = format!(
            "{} with {examples}: {} passed, {failed} failed",
            counted(rules.len(), "rule"),
            rules.len() - failed
        );
        summary
            .extend((errors > 0).then(|| format!("; {} in compiling", counted(errors, "error"))));
        summary.extend((unaffected > 0).then(|| format!("; {unaffected} unaffected")));
        output::print(|out| writeln!(out, "{summary}"))?;
        Ok(if failed + errors > 0 { Exit::Blocked } else { Exit::Passed })
    }

    /// Shows the failures. Gives how many rules failed, and how many needed no test.
    fn test(&mut self, rules: &[&CompiledRule]) -> (usize, usize) {
        let earlier = std::mem::take(&mut self.passed);
        let mut due = Vec::new();
        for &compiled in rules {
            if earlier.get(compiled.text()).is_none_or(|passed| !passed.tests_like(compiled)) {
                due.push(compiled);
            }
            self.passed.insert(compiled.text().to_owned(), compiled.clone());
        }
        let mutates = self.arguments.mutate;
        let test = |compiler: &mut Compiler, compiled: &&CompiledRule| match failures(compiled) {
            failures if failures.is_empty() && mutates => untested_conditions(compiler, compiled),
            failures => failures,
        };
        let failures: Vec<_> = due.par_iter().map_with(self.compiler.clone(), test).collect();
        let mut failed = 0;
        for (compiled, failures) in due.iter().zip(failures).filter(|(_, all)| !all.is_empty()) {
            failures.iter().for_each(|failure| output::note(failure));
            self.passed.remove(compiled.text());
            failed += 1;
        }
        (failed, rules.len() - due.len())
    }
}

fn untested_conditions(compiler: &Compiler, compiled: &CompiledRule) -> Vec<String> {
    let describe = |survivor: mutate::Survivor| {
        let message = format!("no example of `{}` depends on this condition", compiled.rule.id);
        let diagnostic = MietteDiagnostic::new(message).with_code("untested-condition");
        render(compiled, diagnostic.with_help(survivor.help), survivor.range, survivor.label)
    };
    mutate::survivors(compiler, compiled).into_iter().map(describe).collect()
}

fn failures(compiled: &CompiledRule) -> Vec<String> {
    flaws(compiled).into_iter().map(|flaw| describe(compiled, flaw)).collect()
}

fn describe(compiled: &CompiledRule, flaw: Flaw) -> String {
    let range = flaw.range(compiled);
    let diagnostic = MietteDiagnostic::new(flaw.message).with_code(flaw.code);
    let shown =
        render(compiled, MietteDiagnostic { help: flaw.help, ..diagnostic }, range, flaw.label);
    let Some(found) = flaw.found else { return shown };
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
