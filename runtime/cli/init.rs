//! `noticer init`: writes the files that a project starts with, and overwrites none.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result, bail};
use noticer_change::Workspace;
use noticer_report::printable;

use crate::{Exit, args, output, rulebook, settings};

const SETTINGS: &str = include_str!("templates/settings.toml");
const RULES: &str = include_str!("templates/team.rules");
const GITHUB: &str = include_str!("templates/github.yml");
const GITLAB: &str = include_str!("templates/gitlab.yml");
const HOOK: &str = include_str!("templates/pre-commit.sh");
const GITLAB_JOB: &str = ".gitlab/noticer.yml";

pub fn init(workspace: &Workspace, arguments: &args::Init) -> Result<Exit> {
    // First, so that nothing is written where the hook has no place.
    let hook = arguments.hook.then(|| workspace.hook("pre-commit")).transpose()?;
    let root = &workspace.root;
    let write = |path: &str, text: &str| write_new(root, &root.join(path), text);
    let write_job = |path: &str, text: &str| {
        if write(path, text)? {
            output::note("  Set NOTICER_SOURCE and NOTICER_REV at its top. Until then it fails.");
        }
        anyhow::Ok(())
    };

    write(settings::FILE_NAME, SETTINGS)?;
    // A team that has rules of its own has no use for the first one.
    if fs::read_dir(root.join(rulebook::FOLDER)).is_ok_and(|mut files| files.next().is_some()) {
        output::note(&format!("Kept {}/", rulebook::FOLDER));
    } else {
        write(&format!("{}/team.rules", rulebook::FOLDER), RULES)?;
    }
    let mut left = Vec::new();
    if arguments.github {
        write_job(".github/workflows/noticer.yml", GITHUB)?;
    }
    if arguments.gitlab {
        write_job(GITLAB_JOB, GITLAB)?;
        write(".gitlab-ci.yml", &format!("include:\n  - local: {GITLAB_JOB}\n"))?;
        if !mentions(&root.join(".gitlab-ci.yml"), GITLAB_JOB) {
            left.push(format!("add `- local: {GITLAB_JOB}` under `include:` in .gitlab-ci.yml"));
        }
    }
    if let Some(hook) = hook {
        write_new(root, &hook, HOOK)?;
        if !mentions(&hook, "noticer run") {
            let hook = shown(root, &hook);
            left.push(format!("add `noticer run --staged --no-judge || exit` to {hook}"));
        }
    }
    if !left.is_empty() {
        bail!("init edits no file, so the review will not run until you {}", left.join(", and "));
    }
    output::note(
        "Next, `noticer rule-check` tests your rules, and `noticer run` reviews your work.",
    );
    Ok(Exit::Passed)
}

/// Says what it did, and returns whether the file is new.
fn write_new(root: &Path, path: &Path, text: &str) -> Result<bool> {
    let write = || -> io::Result<bool> {
        fs::create_dir_all(path.parent().unwrap_or(root))?;
        let mut options = OpenOptions::new();
        #[cfg(unix)]
        if text.starts_with("#!") {
            std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o777);
        }
        match options.write(true).create_new(true).open(path) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(false),
            // Git may have checked the templates out with CRLF, which a shell cannot read.
            file => file?.write_all(text.replace("\r\n", "\n").as_bytes()).map(|()| true),
        }
    };
    let name = shown(root, path);
    let is_new = write().with_context(|| format!("cannot write {name}"))?;
    output::note(&format!("{} {name}", if is_new { "Wrote" } else { "Kept" }));
    Ok(is_new)
}

/// Whether the words stand in a script or YAML file, outside its comments.
fn mentions(path: &Path, words: &str) -> bool {
    let has_words = |line: &str| line.split('#').next().is_some_and(|code| code.contains(words));
    fs::read(path).is_ok_and(|bytes| noticer_change::decode(&bytes).lines().any(has_words))
}

fn shown(root: &Path, path: &Path) -> String {
    printable(&path.strip_prefix(root).unwrap_or(path).to_string_lossy()).to_string()
}
