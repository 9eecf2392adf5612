//! Reads `noticer.toml` and `.noticer/` from the place that is trusted to say how a change is reviewed.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use noticer_change::{Change, Content, Selection, Snapshot, Workspace};
use noticer_compiler::plan::Plans;
use noticer_report::{NewAllow, Provenance, RulesEdit, Source};

use crate::rulebook::{self, FOLDER, Rulebook};
use crate::settings::{FILE_NAME, Settings};
use crate::{args, ci, run};

pub struct Policy {
    pub settings: Settings,
    from: Source,
    commit: Option<String>,
    /// `None` for the working tree.
    files: Option<Box<dyn Snapshot>>,
}

impl Policy {
    pub fn of_change(
        workspace: &Workspace,
        flag: &args::RulesFrom,
        selection: &Selection,
    ) -> Result<Policy> {
        let has_base = !matches!(selection, Selection::All { .. });

        match (flag.name().or((has_base && ci::is_running()).then_some("base")), selection) {
            (Some("base"), Selection::All { .. }) => {
                bail!("`--all` has no base to take rules from; give `--rules-from` a revision")
            }
            (Some("base"), Selection::Patch(_) | Selection::Staged { base: None }) => {
                let change = workspace.change(selection.clone())?;
                Policy::of_snapshot(Source::Base, change.base_commit, change.base)
            }
            // The base as it is named: an author can pick a merge base from before any rule.
            (
                Some("base"),
                Selection::WorkingTree { base }
                | Selection::Commits { base, .. }
                | Selection::Staged { base },
            ) => {
                let name = base.clone().map_or_else(|| workspace.default_branch(), Ok)?;
                Policy::of_revision(workspace, Source::Base, &name)
            }
            (
                Some("head"),
                Selection::Commits { head, .. } | Selection::All { head: Some(head) },
            ) => Policy::of_revision(workspace, Source::Head, head),
            (Some("head"), Selection::Staged { .. }) => {
                Policy::of_snapshot(Source::Head, None, workspace.change(selection.clone())?.head)
            }
            (Some("head") | None, _) => Policy::of_tree(workspace),
            (Some(name), _) => Policy::of_revision(workspace, Source::Revision, name),
        }
    }

    /// For a command that names no change, but serves the one that CI is about.
    pub fn of_job(workspace: &Workspace, flag: &args::RulesFrom) -> Result<Policy> {
        let base = match flag.name() {
            None | Some("base") if ci::is_running() => {
                let hint =
                    "found no base in CI to take rules from; name a place with `--rules-from`";
                let job = ci::Job::read()?;
                let base = job.base(workspace).context(hint)?;
                if job.is_about(workspace, &base) {
                    bail!("{hint}, since the base is the head itself");
                }
                Some(base)
            }
            _ => None,
        };
        Policy::of_change(workspace, flag, &Selection::WorkingTree { base })
    }

    pub fn of_tree(workspace: &Workspace) -> Result<Policy> {
        let settings = rulebook::settings(workspace)?;
        Ok(Policy { settings, from: Source::Tree, commit: None, files: None })
    }

    fn of_revision(workspace: &Workspace, from: Source, name: &str) -> Result<Policy> {
        let side = if from == Source::Base { "base" } else { "revision" };
        let id = workspace.commit(side, name)?.id;
        let files = workspace.snapshot_below(&id, &[FILE_NAME, FOLDER])?;
        Policy::of_snapshot(from, Some(id), files)
    }

    fn of_snapshot(
        from: Source,
        commit: Option<String>,
        files: Box<dyn Snapshot>,
    ) -> Result<Policy> {
        let settings = match files.read(FILE_NAME, true) {
            Content::Missing => Ok(Settings::default()),
            content => text(FILE_NAME, content).and_then(|text| Settings::parse(&text)),
        };
        let policy = Policy { settings: Settings::default(), from, commit, files: Some(files) };
        Ok(Policy { settings: policy.located(settings)?, ..policy })
    }

    pub fn plans(
        &self,
        workspace: &Workspace,
        arguments: &args::Rules,
        cache: Option<PathBuf>,
    ) -> Result<Plans> {
        let settings = self.settings.clone();
        let plans = |mut rulebook: Rulebook| {
            // In CI, the change under review may be able to write to the cache.
            rulebook.cache = cache.filter(|_| !ci::is_running());
            rulebook.plans(&arguments.only)
        };
        match self.files.as_deref().filter(|_| arguments.paths.is_empty()) {
            Some(files) => self.located(
                stored_rules(files).and_then(|own| plans(Rulebook::new(own, settings, false))),
            ),
            None => plans(Rulebook::on_disk(workspace, &arguments.paths, settings)?),
        }
    }

    /// A reader of the error would look for its cause in the working tree.
    fn located<T>(&self, outcome: Result<T>) -> Result<T> {
        let place = match (self.from, &self.commit) {
            (Source::Base, _) => "the base (a change that mends them needs `--rules-from head`)",
            (_, Some(commit)) => commit,
            (_, None) => "the index",
        };
        outcome.with_context(|| format!("cannot use the rules and settings of {place}"))
    }

    /// Edits and allow comments are left out when every file counts as new.
    pub fn provenance(
        &self,
        workspace: &Workspace,
        arguments: &args::Run,
        change: &Change,
        new_allows: Vec<NewAllow>,
    ) -> Provenance {
        let named: Vec<&PathBuf> = arguments.rules.paths.iter().chain(&arguments.plan).collect();
        let inside: Vec<_> =
            named.iter().filter_map(|path| run::within(workspace, change, path).ok()).collect();
        let governs = |path: &&String| {
            let is_below = |folder: &str| Path::new(path).starts_with(folder);
            [FILE_NAME, FOLDER].contains(&path.as_str())
                || inside.contains(path)
                || rulebook::has_rules_suffix(Path::new(path))
                    && (is_below(FOLDER) || inside.iter().any(|folder| is_below(folder)))
        };
        let mut edits = Vec::new();
        for file in change.files.iter().filter(|_| !arguments.change.all) {
            let sides = match file.base == file.head {
                true => [(&file.head, "edited"), (&None, "")],
                false => [(&file.base, "removed"), (&file.head, "added")],
            };
            edits.extend(sides.into_iter().filter_map(|(path, change)| {
                let path = path.as_ref().filter(governs)?.clone();
                Some(RulesEdit { path, change: change.to_owned() })
            }));
        }
        edits.sort();
        Provenance {
            from: self.from,
            commit: self.commit.clone(),
            given: named.iter().map(|path| path.display().to_string()).collect(),
            edits,
            new_allows: if arguments.change.all { Vec::new() } else { new_allows },
        }
    }
}

fn stored_rules(files: &dyn Snapshot) -> Result<Vec<noticer_compiler::Source>> {
    let mut paths: Vec<_> =
        files.paths()?.iter().filter(|it| Path::new(it).starts_with(FOLDER)).collect();
    // The order in which a folder is walked.
    paths.sort_by_key(|path| Path::new(*path));
    let mut sources = Vec::new();
    for path in paths {
        let is_rules = rulebook::has_rules_suffix(Path::new(path));
        // A link or a submodule of any name may hold rules.
        match files.read(path, is_rules) {
            content if is_rules || matches!(content, Content::Symlink | Content::Submodule) => {
                sources.push(rulebook::own(path.clone(), &text(path, content)?));
            }
            _ => {}
        }
    }
    Ok(sources)
}

fn text(path: &str, content: Content) -> Result<String> {
    match content {
        Content::Text(text) => Ok(text),
        Content::Symlink | Content::Submodule => bail!(
            "{path} is a link or a submodule, which is not followed in a revision; commit the files themselves, or use `--rules-from` or `--rules`"
        ),
        Content::Unreadable(why) => bail!("cannot read {path}: {why}"),
        Content::TooLarge => bail!("{path} is too large"),
        Content::Binary | Content::Missing => bail!("cannot read {path} as text"),
    }
}
