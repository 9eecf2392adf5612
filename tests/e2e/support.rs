//! A scratch folder in which to run git and the binary, cut off from the user's settings.

use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

pub const BINARY: &str = env!("CARGO_BIN_EXE_noticer");

/// Variables that start with one of these would make a test depend on who runs it.
const SETTINGS: [&str; 8] =
    ["NOTICER_", "OPENAI_", "ANTHROPIC_", "GITHUB_", "GITLAB_", "CI", "GIT_", "XDG_"];

/// A path in this project.
pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The files in a folder of this project that have a suffix, in order. There must be some.
pub fn project_files(folder: &str, suffix: &str) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(project(folder)).unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> =
        entries.filter(|path| path.extension().is_some_and(|found| found == suffix)).collect();
    files.sort();
    assert!(!files.is_empty(), "no .{suffix} files in {folder}");
    files
}

/// Paths count from the folder under review. Its parent, `..`, is scratch space too.
pub struct Sandbox {
    home: tempfile::TempDir,
}

impl Sandbox {
    /// An empty folder outside any repository.
    pub fn folder() -> Sandbox {
        let sandbox = Sandbox { home: tempfile::tempdir().unwrap() };
        std::fs::create_dir(sandbox.path("")).unwrap();
        sandbox.write("../.gitconfig", "[user]\nname = t\nemail = t@example.com\n");
        sandbox
    }

    /// A repository on `main`, with no commit yet.
    pub fn repo() -> Sandbox {
        let sandbox = Sandbox::folder();
        sandbox.git(&["init", "-qb", "main"]);
        sandbox
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.home.path().join("repo").join(path)
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) -> &Sandbox {
        let path = self.path(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
        self
    }

    pub fn read(&self, path: &str) -> Vec<u8> {
        std::fs::read(self.path(path)).unwrap()
    }

    /// A command to adjust further, and then to give to [`Output::of`].
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        for (name, _) in std::env::vars_os() {
            if SETTINGS.iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
                command.env_remove(name);
            }
        }
        let home = self.home.path();
        command
            .current_dir(self.path(""))
            .env("HOME", home)
            .env("NOTICER_CACHE_DIR", home.join("cache"))
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env("GIT_CEILING_DIRECTORIES", home);
        command
    }

    /// Runs git, which must succeed, and returns what it printed.
    #[track_caller]
    pub fn git(&self, arguments: &[&str]) -> String {
        Output::of(self.command("git").args(arguments)).exits(0).stdout
    }

    /// Runs a bash script, which must succeed.
    #[track_caller]
    pub fn shell(&self, script: &str) -> String {
        // noticer: allow shell-injection -- the tests write these scripts themselves
        Output::of(self.command("bash").args(["-ec", script])).exits(0).stdout
    }

    /// Commits every file.
    #[track_caller]
    pub fn commit(&self, message: &str) -> &Sandbox {
        self.git(&["add", "-A"]);
        self.git(&["commit", "-q", "--allow-empty", "-m", message]);
        self
    }

    pub fn noticer(&self, arguments: &[&str]) -> Output {
        Output::of(self.command(BINARY).args(arguments))
    }

    pub fn noticer_with_input(&self, arguments: &[&str], input: impl AsRef<[u8]>) -> Output {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(input.as_ref()).unwrap();
        file.rewind().unwrap();
        Output::of(self.command(BINARY).args(arguments).stdin(file))
    }

    /// `noticer run --format json`, with more arguments.
    pub fn run(&self, arguments: &[&str]) -> Output {
        self.noticer(&[&["run", "--format", "json"], arguments].concat())
    }
}

#[derive(Debug, PartialEq)]
pub struct Output {
    /// -1 if a signal ended the process.
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    pub fn of(command: &mut Command) -> Output {
        let output = command.output().unwrap();
        Output {
            code: output.status.code().unwrap_or(-1),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Output {
        assert_eq!(self.code, code, "the exit code, after:\n{}{}", self.stdout, self.stderr);
        self
    }

    /// Asserts that the command could not run, and that its error has these words.
    #[track_caller]
    pub fn refuses(self, words: &str) {
        assert!(self.stderr.contains(words), "no {words:?} in:\n{}", self.stderr);
        self.exits(2);
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        match serde_json::from_str(&self.stdout) {
            Ok(json) => json,
            Err(error) => panic!("not JSON ({error}):\n{}{}", self.stdout, self.stderr),
        }
    }

    /// One list of a JSON report, such as `findings`, each entry as `rule path:line`.
    #[track_caller]
    pub fn sites(&self, list: &str) -> Vec<String> {
        let site = |entry: &Value| {
            let text = |field: &str| entry[field].as_str().unwrap();
            format!("{} {}:{}", text("rule"), text("path"), entry["line"])
        };
        self.json()[list].as_array().unwrap().iter().map(site).collect()
    }
}

/// A plan file with its checksum worked out again, so that damage gets past it.
pub fn resealed(plans: &[u8]) -> Vec<u8> {
    let mut plans = plans.to_vec();
    let start = plans.iter().position(|&byte| byte == b'\n').map_or(0, |end| end + 1);
    if let Some((checksum, body)) = plans[start..].split_first_chunk_mut() {
        *checksum = xxhash_rust::xxh3::xxh3_64(body).to_le_bytes();
    }
    plans
}
