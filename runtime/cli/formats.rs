//! `--format NAME[=FILE]`: writes a report to each place that was asked for.

use std::fs::OpenOptions;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::{Args, ValueEnum};
use noticer_report::{Report, TextOptions, formats};

use crate::output;

#[derive(Args)]
pub struct Formats {
    /// Write the report as text, json, sarif, github, gitlab, rdjson, markdown or agent; repeat it
    /// for each [default: text]
    #[arg(long = "format", id = "format", value_name = "NAME[=FILE]", value_parser = target)]
    targets: Vec<Target>,
}

#[derive(Clone)]
struct Target {
    format: Format,
    file: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Text,
    Json,
    Sarif,
    Github,
    Gitlab,
    Rdjson,
    Markdown,
    Agent,
}

fn target(given: &str) -> Result<Target, String> {
    let (name, file) = given.split_once('=').unwrap_or((given, "-"));
    let format = Format::from_str(name, true).map_err(|_| {
        let known = Format::value_variants().iter().filter_map(Format::to_possible_value);
        let names: Vec<_> = known.map(|value| value.get_name().to_owned()).collect();
        format!("the formats are {}", names.join(", "))
    })?;
    if file.is_empty() {
        return Err("a file's name must follow `=`".into());
    }
    Ok(Target { format, file: (file != "-").then(|| file.into()) })
}

impl Formats {
    /// Refuses, before any work is done, two formats that would go to one place.
    pub fn check(&self) -> Result<()> {
        let place =
            |target: &Target| target.file.as_ref().and_then(|it| std::path::absolute(it).ok());
        for (index, target) in self.targets.iter().enumerate() {
            if self.targets[..index].iter().any(|earlier| place(earlier) == place(target)) {
                let name = target.file.as_deref().unwrap_or(Path::new("standard output")).display();
                bail!("two formats would go to {name}; give each its own file with NAME=FILE");
            }
        }
        Ok(())
    }

    /// Tries every place, whatever became of the others.
    pub fn write(&self, report: &Report, verbose: bool) -> Result<()> {
        let has = |format| self.targets.iter().any(|target| target.format == format);
        let mut outcomes = Vec::new();
        for Target { format, file } in &self.targets {
            let Some(file) = file else { continue };
            let mut bytes = Vec::new();
            render(*format, report, &TextOptions { color: false, verbose }, &mut bytes)?;
            outcomes.push(output::write_file(file, &bytes));
        }
        let summary = std::env::var_os("GITHUB_STEP_SUMMARY").filter(|file| !file.is_empty());
        if let Some(file) = summary.map(PathBuf::from).filter(|_| has(Format::Github)) {
            let context = || format!("cannot write the job summary {}", file.display());
            outcomes.push(append_summary(report, &file).with_context(context));
        }
        let printed = self.targets.iter().find(|target| target.file.is_none());
        let format = printed.map_or(Format::Text, |target| target.format);
        let options = TextOptions { color: output::has_color(&io::stdout()), verbose };
        outcomes.push(output::print(|out| render(format, report, &options, out)));
        if let Some(overflow) = formats::sarif_overflow(report).filter(|_| has(Format::Sarif)) {
            output::note(&overflow);
        }
        let failures: Vec<_> =
            outcomes.into_iter().filter_map(Result::err).map(|it| format!("{it:#}")).collect();
        if failures.is_empty() { Ok(()) } else { bail!(failures.join("\n")) }
    }
}

fn render(
    format: Format,
    report: &Report,
    text: &TextOptions,
    out: &mut dyn Write,
) -> io::Result<()> {
    match format {
        Format::Text => noticer_report::text(report, text, out),
        Format::Json => noticer_report::json(report, out),
        Format::Sarif => formats::sarif(report, out),
        Format::Github => formats::github(report, text, out),
        Format::Gitlab => formats::gitlab(report, out),
        Format::Rdjson => formats::rdjson(report, out),
        Format::Markdown => out.write_all(formats::markdown(report, usize::MAX).as_bytes()),
        Format::Agent => out.write_all(formats::agent(report).as_bytes()),
    }
}

/// Other commands of the step share the file, and its limit.
fn append_summary(report: &Report, path: &Path) -> io::Result<()> {
    let mut file = OpenOptions::new().create(true).append(true).open(path)?;
    let room = formats::MAX_SUMMARY_BYTES.saturating_sub(file.metadata()?.len() as usize + 1);
    write!(file, "\n{}", formats::markdown(report, room))
}
