//! Finds the rule files and settings that a command should use, and compiles them.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use noticer_change::{Workspace, decode};
use noticer_compiler::plan::Plans;
use noticer_compiler::{Compilation, CompiledRule, Compiler, MAX_RULE_FILE_BYTES, Source};
use noticer_rulebook::{DEFAULT_GROUPS, OPTIONAL_GROUPS, VOCABULARY};
use walkdir::WalkDir;

use crate::settings::{self, Settings};
use crate::{args, output};

pub const FOLDER: &str = ".noticer";

pub struct Rulebook {
    pub sources: Vec<Source>,
    pub settings: Settings,
    /// Whether `--rules` named the files.
    are_given: bool,
}

impl Rulebook {
    pub fn find(workspace: &Workspace, given: &[PathBuf]) -> Result<Rulebook> {
        let are_given = !given.is_empty();
        let mut sources = builtin(VOCABULARY);
        let folder = workspace.root.join(FOLDER);
        if are_given {
            sources.extend(
                builtin(DEFAULT_GROUPS)
                    .into_iter()
                    .filter(|group| group.name.ends_with("/secrets.rules")),
            );
            sources.extend(read_all(given)?);
        } else {
            sources.extend([DEFAULT_GROUPS, OPTIONAL_GROUPS].into_iter().flat_map(builtin));
            sources.extend(read_all(folder.exists().then_some(folder).as_slice())?);
        }
        let settings = settings(workspace)?;
        Ok(Rulebook { sources, settings, are_given })
    }

    /// Compiles the rules and shows their diagnostics.
    pub fn compile(&self) -> Compilation {
        let compilation = Compiler::default().compile(&self.sources);
        compilation
            .diagnostics
            .iter()
            .for_each(|diagnostic| output::note(&output::diagnostic(diagnostic)));
        compilation
    }

    /// The rules, if all of them compile.
    pub fn rules(&self) -> Result<Vec<CompiledRule>> {
        let compilation = self.compile();
        let errors =
            compilation.diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).count();
        if errors > 0 {
            bail!("the rulebook has {}", output::count(errors, "error"));
        }
        Ok(compilation.rules)
    }

    pub fn select(&self, rules: &[CompiledRule], only: &[String]) -> Result<Plans> {
        self.settings.select(rules, self.are_given, only)
    }
}

pub fn settings(workspace: &Workspace) -> Result<Settings> {
    let path = workspace.root.join(settings::FILE_NAME);
    if path.exists() { Settings::parse(&read(&path)?) } else { Ok(Settings::default()) }
}

pub fn plans(workspace: &Workspace, arguments: &args::Rules) -> Result<Plans> {
    let rulebook = Rulebook::find(workspace, &arguments.paths)?;
    rulebook.select(&rulebook.rules()?, &arguments.only)
}

fn builtin(files: &[noticer_rulebook::File]) -> Vec<Source> {
    files
        .iter()
        .map(|file| Source { name: file.path.to_owned(), text: file.text.into(), builtin: true })
        .collect()
}

/// The files named, and the `.rules` files below the folders named.
fn read_all(paths: &[PathBuf]) -> Result<Vec<Source>> {
    let (here, mut seen, mut sources) = (std::env::current_dir()?, Vec::new(), Vec::new());
    for path in paths {
        for entry in WalkDir::new(path).follow_links(true).sort_by_file_name() {
            let entry =
                entry.with_context(|| format!("cannot read the rules at {}", path.display()))?;
            let is_rules = entry.depth() == 0
                || entry
                    .path()
                    .extension()
                    .is_some_and(|suffix| suffix.eq_ignore_ascii_case("rules"));
            let identity = entry.path().canonicalize().unwrap_or_else(|_| entry.path().to_owned());
            if is_rules && !entry.file_type().is_dir() && !seen.contains(&identity) {
                let name =
                    entry.path().strip_prefix(&here).unwrap_or(entry.path()).display().to_string();
                sources.push(Source {
                    name,
                    text: read(entry.path())?.replace('\r', "\n").into(),
                    builtin: false,
                });
                seen.push(identity);
            }
        }
    }
    Ok(sources)
}

/// Reads little more of a file than the compiler would accept.
fn read(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    let reading = std::fs::File::open(path)
        .and_then(|file| file.take(4 * MAX_RULE_FILE_BYTES as u64).read_to_end(&mut bytes));
    reading.with_context(|| format!("cannot read {}", path.display()))?;
    Ok(decode(&bytes))
}
