//! A temporary folder in which shell scripts set the scene.

use std::path::PathBuf;
use std::process::Command;
use std::sync::Once;
use std::{env, fs};

use noticer_change::{Change, Content, Error, Selection, Snapshot, Workspace};
use tempfile::TempDir;

const COMMIT: &str = "commit() { git add -A; git commit -q --allow-empty -m \"${1:-work}\"; }";

pub struct Sandbox {
    /// One level down in the temporary folder, which leaves `..` for clones.
    pub root: PathBuf,
    _folder: TempDir,
}

impl Sandbox {
    /// A repository on `main`. Scripts may call `commit`, which commits everything.
    pub fn git(script: &str) -> Sandbox {
        Sandbox::plain(&format!("git init -qb main\n{script}"))
    }

    pub fn plain(script: &str) -> Sandbox {
        static ISOLATE: Once = Once::new();
        ISOLATE.call_once(isolate_git);
        let folder = TempDir::new().unwrap();
        let root = folder.path().canonicalize().unwrap().join("project");
        fs::create_dir(&root).unwrap();
        let sandbox = Sandbox { root, _folder: folder };
        sandbox.sh(script);
        sandbox
    }

    pub fn sh(&self, script: &str) -> Vec<u8> {
        let script = format!("{COMMIT}\n{script}");
        // noticer: allow shell-injection -- the tests write these scripts themselves
        let output = Command::new("bash").args(["-ec", &script]).current_dir(&self.root).output();
        let output = output.unwrap();
        assert!(output.status.success(), "{script}\n{}", String::from_utf8_lossy(&output.stderr));
        output.stdout
    }

    pub fn change(&self, selection: Selection) -> Change {
        self.change_in(".", selection).unwrap()
    }

    pub fn change_in(&self, folder: &str, selection: Selection) -> Result<Change, Error> {
        Workspace::discover(&self.root.join(folder))?.change(selection)
    }

    pub fn error_in(&self, folder: &str, selection: Selection) -> Error {
        self.change_in(folder, selection).map(|change| change.files).unwrap_err()
    }
}

fn isolate_git() {
    let inherited = env::vars().map(|(name, _)| name).filter(|name| name.starts_with("GIT_"));
    // SAFETY: these tests touch the environment only through `std`, which locks it.
    unsafe {
        inherited.for_each(|name| env::remove_var(name));
        env::set_var("GIT_CONFIG_GLOBAL", "/dev/null");
        env::set_var("GIT_CONFIG_NOSYSTEM", "1");
        env::set_var("XDG_CONFIG_HOME", "/dev/null");
        for role in ["AUTHOR", "COMMITTER"] {
            env::set_var(format!("GIT_{role}_NAME"), "Test");
            env::set_var(format!("GIT_{role}_EMAIL"), "test@example.com");
        }
    }
}

pub const WORKING_TREE: Selection = Selection::WorkingTree { base: None };
pub const STAGED: Selection = Selection::Staged { base: None };
pub const ALL: Selection = Selection::All { head: None };

pub fn commits(base: &str, head: &str) -> Selection {
    Selection::Commits { base: Some(base.into()), head: head.into() }
}

pub fn text(text: &str) -> Content {
    Content::Text(text.into())
}

/// `+added`, `-deleted`, `edited` or `old -> new` for each file.
pub fn names(change: &Change) -> Vec<String> {
    (change.files.iter())
        .map(|file| match (&file.base, &file.head) {
            (None, _) => format!("+{}", file.path()),
            (_, None) => format!("-{}", file.path()),
            (Some(base), Some(head)) if base != head => format!("{base} -> {head}"),
            _ => file.path().into(),
        })
        .collect()
}

/// Everything that a change tells: its files, and all content of both sides.
pub fn everything(change: &Change) -> (Vec<String>, [Vec<(String, Content)>; 2]) {
    let files = |side: &dyn Snapshot| {
        side.paths().unwrap().iter().map(|path| (path.clone(), side.read(path, false))).collect()
    };
    (names(change), [files(&*change.base), files(&*change.head)])
}
