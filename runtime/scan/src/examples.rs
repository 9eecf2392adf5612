//! Runs a rule's examples, each as a change of its own through the real scan.

use std::collections::BTreeMap;
use std::sync::Arc;

use noticer_change::Change;
use noticer_compiler::CompiledRule;
use noticer_compiler::plan::{Globs, Plans};
use noticer_grammar::{Example, Expectation};
use noticer_languages::{Dialect, Tree, dialect_of, language_named, language_of};
use noticer_report::{Finding, Remark, Remarks};

use crate::{Options, scan};

/// The file of an example that stands for `--lint`.
const LINT_FILE: &str = "lint.sarif";

/// A file of an example, as it is before and after.
#[derive(Default)]
pub struct ExampleFile {
    pub path: String,
    pub base: Option<String>,
    pub head: Option<String>,
}

pub enum Failure {
    /// It should match and does not. The text may say why.
    Miss(Option<String>),
    FalseMatch(Box<Finding>),
    /// The example itself is at fault.
    Malformed(String),
}

pub fn check(compiled: &CompiledRule, example: &Example) -> Option<Failure> {
    let files = match files(compiled, example) {
        Ok(files) => files,
        Err(why) => return Some(Failure::Malformed(why)),
    };
    match (matches(compiled, example, &files).into_iter().next(), example.expectation) {
        (Some(found), Expectation::Passes) => Some(Failure::FalseMatch(Box::new(found))),
        (None, Expectation::Passes) | (Some(_), _) => None,
        (None, _) => {
            let language = language_of(&files[0].path).name;
            let is_left_out = files
                .iter()
                .all(|file| !compiled.rule.plans.contains_key(language_of(&file.path).name));
            let why =
                compiled.misfits.get(language).map_or(String::new(), |why| format!(": {why}"));
            Some(Failure::Miss(
                is_left_out.then(|| format!("the rule does not apply to {language}{why}")),
            ))
        }
    }
}

/// What the rule reports for an example's files.
pub fn matches(compiled: &CompiledRule, example: &Example, files: &[ExampleFile]) -> Vec<Finding> {
    run(compiled, example, files, false)
}

/// As [`matches`], with dossiers.
pub fn leads(compiled: &CompiledRule, example: &Example, files: &[ExampleFile]) -> Vec<Finding> {
    run(compiled, example, files, true)
}

fn run(
    compiled: &CompiledRule,
    example: &Example,
    files: &[ExampleFile],
    dossiers: bool,
) -> Vec<Finding> {
    let mut plans = Plans::from_iter([compiled]);
    plans.rules[0].shadow = false;
    if !names_its_files(example) {
        plans.rules[0].files = Globs::default();
    }
    let side = |text: fn(&ExampleFile) -> &Option<String>| -> BTreeMap<_, _> {
        let reviewed = files.iter().filter(|file| file.path != LINT_FILE);
        reviewed.filter_map(|file| Some((file.path.clone(), text(file).clone()?))).collect()
    };
    let report = scan(
        &plans,
        &Change::in_memory(side(|file| &file.base), side(|file| &file.head)),
        &Options { lints: &lints(files).unwrap_or_default(), dossiers, ..Options::default() },
    );
    [report.findings, report.leads].concat()
}

fn lints(files: &[ExampleFile]) -> Result<Vec<Remark>, String> {
    let sarif =
        files.iter().find(|file| file.path == LINT_FILE).and_then(|file| file.head.as_ref());
    let Some(sarif) = sarif else { return Ok(Vec::new()) };
    let remarks = Remarks::from_sarif(sarif).map_err(|why| format!("in {LINT_FILE}, {why}"))?;
    let is_lost = |remark: &&Remark| files.iter().all(|file| file.path != remark.path);
    match remarks.results.iter().find(is_lost) {
        Some(lost) => Err(format!("{LINT_FILE} names `{}`, which is no file of it", lost.path)),
        None => Ok(remarks.results),
    }
}

fn names_its_files(example: &Example) -> bool {
    example
        .text
        .value
        .lines()
        .find(|line| !line.trim().is_empty())
        .is_some_and(|line| file_heading(line).is_some())
}

fn file_heading(line: &str) -> Option<&str> {
    line.strip_prefix("=== ").map(str::trim).filter(|path| !path.is_empty())
}

pub fn files(compiled: &CompiledRule, example: &Example) -> Result<Vec<ExampleFile>, String> {
    let mut files: Vec<ExampleFile> = Vec::new();
    let mut lines = example.text.value.split_terminator('\n').peekable();
    while let Some(line) = lines.peek() {
        let path = file_heading(line).map(str::to_owned);
        lines.next_if(|_| path.is_some());
        let body: Vec<_> =
            std::iter::from_fn(|| lines.next_if(|line| file_heading(line).is_none())).collect();
        if path.is_some() || !names_its_files(example) {
            files.push(ExampleFile {
                path: path.unwrap_or_default(),
                ..sides(&body, example.diff)?
            });
        }
    }
    if files.is_empty() {
        files.push(sides(&[], false)?);
    }
    if files[0].path.is_empty() {
        files[0].path = format!("example.{}", suffix(compiled, example, &files[0])?);
    }
    for file in &files {
        if let Some(line) = dialect_of(&file.path).and_then(|dialect| first_error(dialect, file)) {
            return Err(format!(
                "it does not parse as {}, at `{line}`",
                language_of(&file.path).name
            ));
        }
    }
    lints(&files)?;
    Ok(files)
}

fn sides(lines: &[&str], is_diff: bool) -> Result<ExampleFile, String> {
    if !is_diff {
        return Ok(ExampleFile {
            head: Some(lines.iter().flat_map(|line| [line, "\n"]).collect()),
            ..ExampleFile::default()
        });
    }
    if let Some(line) =
        lines.iter().find(|line| !line.is_empty() && !line.starts_with(['+', '-', ' ']))
    {
        return Err(format!(
            "each line of a diff starts with `+`, `-` or a space, but one is `{line}`"
        ));
    }
    // A file with only added lines is new, and one with only removed lines is deleted.
    let side = |other: char| {
        let kept: Vec<_> = lines.iter().filter(|line| !line.starts_with(other)).collect();
        let exists =
            kept.iter().any(|line| !line.is_empty()) || kept.len() == lines.len() && other == '-';
        exists.then(|| kept.iter().flat_map(|line| [line.get(1..).unwrap_or(""), "\n"]).collect())
    };
    Ok(ExampleFile { path: String::new(), base: side('+'), head: side('-') })
}

/// The suffix of the first dialect of the example's language that can read it.
fn suffix(
    compiled: &CompiledRule,
    example: &Example,
    file: &ExampleFile,
) -> Result<&'static str, String> {
    let planned: Vec<_> = compiled.rule.plans.keys().collect();
    let name = match (&example.language, &planned[..]) {
        (Some(name), _) => &name.value,
        (None, [only]) => *only,
        (None, _) if compiled.rule.plans.contains_key("text") => "text",
        (None, _) => return Err("name its language, or start it with `=== some/path`".to_owned()),
    };
    let dialects = language_named(name).map_or(&[][..], |language| language.dialects);
    let reader =
        dialects.iter().find(|dialect| first_error(dialect, file).is_none()).or(dialects.first());
    Ok(reader.map_or("txt", |dialect| dialect.suffixes[0]))
}

/// The first line that does not parse, on either side.
fn first_error(dialect: &'static Dialect, file: &ExampleFile) -> Option<String> {
    file.base.iter().chain(&file.head).find_map(|text| {
        let at = Tree::parse(dialect, Arc::new(text.clone()), false).errors().next()?.range().start;
        let line = text[..at].matches('\n').count().min(text.lines().count().saturating_sub(1));
        Some(text.lines().nth(line).unwrap_or_default().trim().to_owned())
    })
}
