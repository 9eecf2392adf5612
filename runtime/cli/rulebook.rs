//! Finds the rule files and settings that a command should use, and compiles them.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use noticer_change::{Workspace, decode};
use noticer_compiler::plan::Plans;
use noticer_compiler::{Compilation, CompiledRule, Compiler, MAX_RULE_FILE_BYTES, Source};
use noticer_report::counted;
use noticer_rulebook::{FILES, File, Role};
use noticer_scan::CacheFile;
use walkdir::WalkDir;

use crate::output;
use crate::settings::{self, Settings};

pub const FOLDER: &str = ".noticer";

pub struct Rulebook {
    pub sources: Vec<Source>,
    pub settings: Settings,
    /// Whether `--rules` named the files.
    are_given: bool,
    /// Where the plans are kept from one run to the next.
    pub cache: Option<PathBuf>,
}

impl Rulebook {
    /// The rules and settings of the working tree.
    pub fn find(workspace: &Workspace, given: &[PathBuf]) -> Result<Rulebook> {
        Rulebook::on_disk(workspace, given, settings(workspace)?)
    }

    pub fn on_disk(
        workspace: &Workspace,
        given: &[PathBuf],
        settings: Settings,
    ) -> Result<Rulebook> {
        let folder = workspace.root.join(FOLDER);
        let own = match given {
            [] if folder.exists() => read_all(&[folder])?,
            _ => read_all(given)?,
        };
        Ok(Rulebook::new(own, settings, !given.is_empty()))
    }

    pub fn new(own: Vec<Source>, settings: Settings, are_given: bool) -> Rulebook {
        // Secrets are masked whatever the rules.
        let is_used =
            |file: &&File| !are_given || file.role == Role::Vocabulary || file.name == "secrets";
        let sources = FILES.iter().filter(is_used).map(builtin).chain(own).collect();
        Rulebook { sources, settings, are_given, cache: None }
    }

    /// Compiles every rule, the built-in ones too, and shows the diagnostics.
    pub fn compile(&self) -> Compilation {
        shown(Compiler::default().compile(&self.sources))
    }

    /// The plans of the rules that the settings select, or of those named.
    pub fn plans(&self, only: &[String]) -> Result<Plans> {
        let own = self.sources.iter().filter(|source| !source.builtin);
        let subject = Vec::from_iter(own.map(|source| &source.text));
        let folder = self.cache.as_deref().filter(|_| !subject.is_empty());
        let subject =
            |folder| CacheFile::new(folder, format!("{} {subject:?}", self.are_given).as_bytes());
        let cache = folder.map(subject);
        let known = cache.as_ref().and_then(|cache| Plans::from_bytes(&cache.read()?).ok());
        self.settings.select(known.map_or_else(|| self.plan_all(cache), Ok)?, self.are_given, only)
    }

    fn plan_all(&self, cache: Option<CacheFile>) -> Result<Plans> {
        let is_used = |name: &String| self.sources.iter().any(|source| source.name == *name);
        let (own, builtin) = rayon::join(
            || {
                self.sources
                    .iter()
                    .any(|source| !source.builtin)
                    .then(|| Compiler::default().compile_own(&self.sources))
            },
            || Plans::from_bytes(noticer_rulebook::PLANS).expect("the build wrote them"),
        );
        let mut plans = if own.as_ref().is_none_or(|(_, is_apart)| *is_apart) {
            builtin
        } else {
            Plans::default()
        };
        plans.rules.retain(|rule| rule.builtin.as_ref().is_some_and(is_used));
        if let Some((compilation, _)) = own {
            // A warning is to be shown on every run.
            let cache = cache.filter(|_| compilation.diagnostics.is_empty());
            plans.extend(&sound(shown(compilation))?);
            cache.and_then(|cache| cache.write(&plans.to_bytes()));
        }
        Ok(plans)
    }
}

/// Shows the diagnostics.
pub fn shown(compilation: Compilation) -> Compilation {
    compilation
        .diagnostics
        .iter()
        .for_each(|diagnostic| output::note(&output::diagnostic(diagnostic)));
    compilation
}

/// The rules, if all of them compiled.
pub fn sound(compilation: Compilation) -> Result<Vec<CompiledRule>> {
    match compilation.diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).count() {
        0 => Ok(compilation.rules),
        errors => bail!("the rulebook has {}", counted(errors, "error")),
    }
}

pub fn settings(workspace: &Workspace) -> Result<Settings> {
    let path = workspace.root.join(settings::FILE_NAME);
    if path.exists() { Settings::parse(&read(&path)?) } else { Ok(Settings::default()) }
}

pub fn has_rules_suffix(path: &Path) -> bool {
    path.extension().is_some_and(|suffix| suffix.eq_ignore_ascii_case("rules"))
}

pub fn own(name: String, text: &str) -> Source {
    Source { name, text: text.replace('\r', "\n").into(), builtin: false }
}

fn builtin(file: &File) -> Source {
    Source { name: file.path.to_owned(), text: file.text.into(), builtin: true }
}

fn read_all(paths: &[PathBuf]) -> Result<Vec<Source>> {
    files(paths)?.into_iter().map(|(name, path)| Ok(own(name, &read(&path)?))).collect()
}

/// The files named, and the `.rules` files below the folders named, each with the name to show.
pub fn files(paths: &[PathBuf]) -> Result<Vec<(String, PathBuf)>> {
    let (here, mut seen, mut files) = (std::env::current_dir()?, Vec::new(), Vec::new());
    for path in paths {
        for entry in WalkDir::new(path).follow_links(true).sort_by_file_name() {
            let entry =
                entry.with_context(|| format!("cannot read the rules at {}", path.display()))?;
            let is_rules = entry.depth() == 0 || has_rules_suffix(entry.path());
            let identity = entry.path().canonicalize().unwrap_or_else(|_| entry.path().to_owned());
            if is_rules && !entry.file_type().is_dir() && !seen.contains(&identity) {
                let name =
                    entry.path().strip_prefix(&here).unwrap_or(entry.path()).display().to_string();
                files.push((name, entry.into_path()));
                seen.push(identity);
            }
        }
    }
    Ok(files)
}

/// Reads little more of a file than the compiler would accept.
pub fn read(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    let reading = std::fs::File::open(path)
        .and_then(|file| file.take(4 * MAX_RULE_FILE_BYTES as u64).read_to_end(&mut bytes));
    reading.with_context(|| format!("cannot read {}", path.display()))?;
    Ok(decode(&bytes))
}
