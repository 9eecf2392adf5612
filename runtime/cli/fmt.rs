//! `noticer fmt`: gives rule files their one layout.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use miette::{LabeledSpan, MietteDiagnostic, NamedSource, Report};
use noticer_change::{Edit, Workspace, apply_edits};
use noticer_compiler::{MAX_RULE_FILE_BYTES, Source};
use noticer_grammar::SyntaxError;
use noticer_report::{counted, printable};

use crate::output;
use crate::{Exit, rulebook};

#[derive(clap::Args)]
pub struct Arguments {
    /// Rule files, or folders of them [default: .noticer/]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Write nothing, name the files that would change, and exit 1 if there are any
    #[arg(long)]
    check: bool,
}

pub fn fmt(workspace: &Workspace, arguments: &Arguments) -> Result<Exit> {
    let default = [workspace.root.join(rulebook::FOLDER)];
    let paths = if arguments.paths.is_empty() { &default[..] } else { &arguments.paths };
    let files = rulebook::files(paths)?;
    if files.is_empty() {
        let places: Vec<_> = paths.iter().map(|path| path.display().to_string()).collect();
        bail!("there are no rule files in {}", places.join(", "));
    }
    let verb = if arguments.check { "Would format" } else { "Formatted" };
    let (mut changed, mut failed) = (0, 0);
    for (name, path) in &files {
        match format_file(name, path, arguments.check) {
            Ok(false) => {}
            Ok(true) => {
                changed += 1;
                output::print(|out| writeln!(out, "{verb} {}", printable(name)))?;
            }
            Err(error) => {
                failed += 1;
                match error.downcast_ref::<Report>() {
                    Some(report) => output::note(&output::diagnostic(report.as_ref())),
                    None => output::error(&error),
                }
            }
        }
    }
    if failed > 0 {
        bail!("{} could not be formatted", counted(failed, "file"));
    }
    output::note(&format!("{verb} {changed} of {}.", counted(files.len(), "file")));
    Ok(if arguments.check && changed > 0 { Exit::Blocked } else { Exit::Passed })
}

/// Says whether the file's layout was another.
fn format_file(name: &str, path: &Path, only_check: bool) -> Result<bool> {
    let text = rulebook::read(path)?;
    if text.len() > MAX_RULE_FILE_BYTES {
        bail!("{name} is over the limit of {MAX_RULE_FILE_BYTES} bytes");
    }
    let source = rulebook::own(name.to_owned(), &text);
    let formatted = noticer_grammar::format(&source.text)
        .map_err(|error| anyhow::Error::msg(report(error, &source)))?;
    if formatted == *source.text {
        return Ok(false);
    }
    if formatted.len() > MAX_RULE_FILE_BYTES {
        bail!("{name} would grow past the limit of {MAX_RULE_FILE_BYTES} bytes; split it");
    }
    if !only_check {
        let lines: Vec<_> = text.split('\n').collect();
        let end = (lines.len() as u32, lines[lines.len() - 1].chars().count() as u32 + 1);
        // A link stays a link.
        let target = path.canonicalize().with_context(|| format!("cannot write {name}"))?;
        apply_edits(&target, &text, &[Edit { start: (1, 1), end, text: formatted }])?;
    }
    Ok(true)
}

fn report(SyntaxError { message, span, help, .. }: SyntaxError, source: &Source) -> Report {
    let label = LabeledSpan::underline(span.start..span.end);
    Report::new(MietteDiagnostic { help, ..MietteDiagnostic::new(message).with_label(label) })
        .with_source_code(NamedSource::new(&source.name, source.text.clone()))
}
