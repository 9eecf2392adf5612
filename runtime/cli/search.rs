//! `noticer search` and `noticer tree`: predicates tried on real code, with no rule file.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};
use clap::{Args, ValueEnum};
use miette::NamedSource;
use noticer_change::{Selection, Workspace};
use noticer_compiler::plan::Plans;
use noticer_compiler::{Compilation, Compiler, Diagnostic, Source};
use noticer_languages::dialect_of;
use noticer_report::{Highlighter, counted, printable};
use noticer_rulebook::Role;
use noticer_scan::Options;
use serde_json::json;

use crate::explain::{Location, highlighted};
use crate::output;
use crate::rulebook::{self, Rulebook};
use crate::{Exit, run};

/// The name of the made-up rule file, and the start of its rules' ids.
const TRIAL: &str = "noticer-trial";

#[derive(Args)]
pub struct Search {
    /// What would follow `match` in a rule
    predicate: String,
    /// Search only these files and folders
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// How to print the matches
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    words: Words,
}

#[derive(Args)]
pub struct Tree {
    /// The line to show
    #[arg(value_name = "FILE:LINE")]
    at: Location,
    #[command(flatten)]
    words: Words,
}

#[derive(Args)]
struct Words {
    /// Take your own words from this file or folder, in place of .noticer/
    #[arg(long, value_name = "PATH")]
    rules: Vec<PathBuf>,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
}

pub fn search(workspace: &Workspace, arguments: &Search) -> Result<Exit> {
    let mut rulebook = Rulebook::find(workspace, &arguments.words.rules)?;
    let opening = format!("rule {TRIAL} {{ tier mechanical message \"A match.\" match ");
    let typed = &arguments.predicate;
    let mut compilation = compile(&mut rulebook, &format!("{opening}{typed}\n}}"));
    for diagnostic in compilation.diagnostics.iter_mut().filter(|it| it.file.name() == TRIAL) {
        let place = |offset: usize| offset.saturating_sub(opening.len()).min(typed.len());
        diagnostic.range = place(diagnostic.range.start)..place(diagnostic.range.end);
        diagnostic.file = NamedSource::new("predicate", format!("{typed} ").into());
    }
    let is_typed = |diagnostic: &Diagnostic| diagnostic.file.name() == "predicate";
    for diagnostic in &compilation.diagnostics {
        let shown = output::diagnostic(diagnostic);
        // That brace closes the made-up rule.
        let is_past = is_typed(diagnostic) && diagnostic.range.start == typed.len();
        output::note(&if is_past {
            shown.replacen("found `}`", "found the end", 1)
        } else {
            shown
        });
    }
    if compilation.diagnostics.iter().any(|it| it.is_error() && is_typed(it)) {
        return Ok(Exit::CouldNotRun);
    }
    let plans = select(&rulebook, compilation)?;
    let change = workspace.change(Selection::All { head: None })?;
    let paths = arguments.paths.iter().map(|path| run::within(workspace, &change, path));
    let paths = paths.collect::<Result<Vec<_>>>()?;
    let report =
        noticer_scan::scan(&plans, &change, &Options { paths: &paths, ..Options::default() });
    let unknown: usize = report.ledger.iter().map(|entry| entry.unknown_sites as usize).sum();
    let mut highlighter = Highlighter::default();
    output::print(|out| {
        if arguments.format == Format::Json {
            let matches = report.findings.iter().map(|found| {
                let mut entry = json!(found.region);
                (entry["path"], entry["excerpt"]) = (json!(found.path), json!(found.excerpt));
                entry
            });
            let matches = Vec::from_iter(matches);
            let all = json!({"matches": matches, "unknown_sites": unknown, "gaps": report.gaps});
            return writeln!(out, "{all:#}");
        }
        report.findings.iter().try_for_each(|found| {
            let place = format!("{}:{}:{}:", found.path, found.region.line, found.region.column);
            let first = found.excerpt.text.lines().next().unwrap_or_default().trim();
            writeln!(
                out,
                "{} {}",
                printable(&place),
                highlighted(&mut highlighter, first, &found.path)
            )
        })
    })?;
    if arguments.format == Format::Text {
        for gap in &report.gaps {
            output::note(&printable(&format!("Gap at {}: {}", gap.path, gap.reason)));
        }
        let doubt =
            if unknown > 0 { format!("; unknown at {unknown} more") } else { String::new() };
        output::note(&format!("It holds at {}{doubt}.", counted(report.findings.len(), "site")));
    }
    Ok(if report.complete { Exit::Passed } else { Exit::Incomplete })
}

pub fn tree(workspace: &Workspace, arguments: &Tree) -> Result<Exit> {
    let change = workspace.change(Selection::All { head: None })?;
    let (path, line) = (run::within(workspace, &change, &arguments.at.file)?, arguments.at.line);
    let dialect = dialect_of(&path).with_context(|| {
        format!("{path} is in no known language, so it has only `file`, `line` and `hunk`")
    })?;
    let mut rulebook = Rulebook::find(workspace, &arguments.words.rules)?;
    let language = dialect.language.name;
    let rule = |word: &str| {
        format!(
            "rule {TRIAL}-{word} {{ tier mechanical languages {language} message \"A word.\" match file where has {word} }}\n"
        )
    };
    let text: String = vocabulary(&rulebook.sources).into_iter().map(rule).collect();
    let mut compilation = compile(&mut rulebook, &text);
    // Those are about words that this language lacks.
    compilation.diagnostics.retain(|diagnostic| diagnostic.file.name() != TRIAL);
    let plans = select(&rulebook, rulebook::shown(compilation))?;
    let branches =
        noticer_scan::explain::tree(&plans, &change, &path, line).map_err(|why| anyhow!(why))?;
    output::print(|out| {
        branches.iter().try_for_each(|branch| {
            let field =
                if branch.field.is_empty() { String::new() } else { format!("{}: ", branch.field) };
            let code = if branch.line == line {
                branch.quote.clone()
            } else {
                format!("(line {})", branch.line)
            };
            let words = Vec::from_iter(branch.words.iter().map(|id| &id[TRIAL.len() + 1..]));
            let words = if words.is_empty() {
                String::new()
            } else {
                format!("  ← {}", words.join(", "))
            };
            let row = format!(
                "{}{field}{} {code}{words}",
                "  ".repeat(branch.depth.min(40)),
                branch.kind
            );
            writeln!(out, "{}", printable(&row))
        })
    })?;
    Ok(Exit::Passed)
}

/// The built-in vocabulary and the team's words, without those that built-in rules define for themselves.
fn vocabulary(sources: &[Source]) -> BTreeSet<&str> {
    let is_vocabulary = |source: &&Source| {
        let mut files = noticer_rulebook::FILES.iter();
        !source.builtin
            || files.any(|file| file.path == source.name && file.role == Role::Vocabulary)
    };
    let defined = sources.iter().filter(is_vocabulary).flat_map(|source| {
        let items = noticer_grammar::split(&source.text).into_iter();
        items.filter_map(|range| noticer_grammar::defined_word(&source.text[range]))
    });
    defined.chain(noticer_compiler::primitives()).collect()
}

fn compile(rulebook: &mut Rulebook, text: &str) -> Compilation {
    rulebook.sources.push(rulebook::own(TRIAL.to_owned(), text));
    Compiler::default().compile_own(&rulebook.sources).0
}

/// The made-up rules, with those that mask secrets.
fn select(rulebook: &Rulebook, compilation: Compilation) -> Result<Plans> {
    let rules = rulebook::sound(compilation)?;
    let made_up = rules.iter().filter(|compiled| compiled.source.name == TRIAL);
    let ids = Vec::from_iter(made_up.map(|compiled| compiled.rule.id.clone()));
    let mut plans = Plans::from_bytes(noticer_rulebook::PLANS).expect("the build wrote them");
    plans.extend(&rules);
    rulebook.settings.select(plans, true, &ids)
}
