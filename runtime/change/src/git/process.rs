//! Finds the repository and starts git in it, whatever folder or hook we were called from.

use std::env;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::thread::{self, JoinHandle};

use crate::{Error, path};

#[derive(Clone)]
pub(crate) struct Git {
    program: PathBuf,
    /// Every command runs here, which is also what a relative `GIT_INDEX_FILE` is relative to.
    pub root: PathBuf,
    git_dir: Option<PathBuf>,
    work_tree: Option<PathBuf>,
}

/// A running git, which ends when it is dropped.
pub(super) struct Process {
    name: &'static str,
    child: Child,
    pub stdin: Option<ChildStdin>,
    pub stdout: io::BufReader<ChildStdout>,
    stderr: Option<JoinHandle<Vec<u8>>>,
}

pub(super) struct Output {
    pub stdout: Vec<u8>,
    pub stderr: String,
}

impl Git {
    pub fn discover(folder: &Path) -> Result<Option<Git>, Error> {
        let variable = |name| env::var_os(name).filter(|value| !value.is_empty());
        let git_dir = variable("GIT_DIR").map(|path| folder.join(path));
        let work_tree = variable("GIT_WORK_TREE").map(|path| folder.join(path));
        let (root, git_dir) = match (nearest_checkout(folder), git_dir) {
            // Hooks export GIT_DIR alone, and git then takes any folder for the top level.
            (Some(checkout), _) if work_tree.is_none() => (checkout, None),
            (None, None) => return Ok(None),
            (_, git_dir) => (folder, git_dir),
        };
        let Ok(program) = which::which("git") else { return Ok(None) };
        let git = Git { program, root: root.to_owned(), git_dir, work_tree };
        // Unless its settings move it, the top level of a plain repository is the folder that holds `.git`.
        let settings = std::fs::read_to_string(root.join(".git/config"));
        if git.git_dir.is_none()
            && git.work_tree.is_none()
            && settings.is_ok_and(|text| !text.contains("worktree"))
        {
            return Ok(Some(git));
        }
        let top = git.run("rev-parse", &["--show-toplevel"])?.line();
        Ok(Some(Git { root: path::to_native(&top), ..git }))
    }

    pub(super) fn run(&self, name: &'static str, args: &[&str]) -> Result<Output, Error> {
        self.start(name, args)?.finish()
    }

    pub(super) fn start(&self, name: &'static str, args: &[&str]) -> Result<Process, Error> {
        self.spawn(name, args).map_err(|error| failure(name, error))
    }

    fn spawn(&self, name: &'static str, args: &[&str]) -> io::Result<Process> {
        let mut command = Command::new(&self.program);
        // A file monitor writes into the repository. The threshold has git stream large blobs.
        command.args(["-c", "core.fsmonitor=false", "-c", "core.bigFileThreshold=16m", name]);
        command.args(args).current_dir(&self.root);
        command.env("GIT_OPTIONAL_LOCKS", "0").env("LC_ALL", "C");
        for (variable, value) in [("GIT_DIR", &self.git_dir), ("GIT_WORK_TREE", &self.work_tree)] {
            match value {
                Some(value) => command.env(variable, value),
                None => command.env_remove(variable),
            };
        }
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn()?;
        let stdout = io::BufReader::new(child.stdout.take().expect("stdout is piped"));
        let mut stderr = child.stderr.take().expect("stderr is piped");
        // Left unread, a pipe full of warnings would stall git.
        let stderr = thread::spawn(move || {
            let mut bytes = Vec::new();
            _ = stderr.read_to_end(&mut bytes);
            bytes
        });
        Ok(Process { name, stdin: child.stdin.take(), child, stdout, stderr: Some(stderr) })
    }
}

/// Looking for `.git` ourselves tells a repository that git refuses from no repository at all.
fn nearest_checkout(folder: &Path) -> Option<&Path> {
    let ceilings = env::var_os("GIT_CEILING_DIRECTORIES").unwrap_or_default();
    let is_ceiling = |at: &Path| env::split_paths(&ceilings).any(|ceiling| ceiling == at);
    (folder.ancestors())
        .take_while(|&at| at == folder || !is_ceiling(at))
        .find(|at| at.join(".git").exists())
}

impl Process {
    pub fn finish(self) -> Result<Output, Error> {
        self.finish_accepting(&[0])
    }

    pub fn finish_accepting(mut self, exit_codes: &[i32]) -> Result<Output, Error> {
        self.stdin = None;
        let mut stdout = Vec::new();
        let status = self.stdout.read_to_end(&mut stdout).and_then(|_| self.child.wait());
        let status = status.map_err(|error| failure(self.name, error))?;
        let stderr = self.stderr.take().and_then(|thread| thread.join().ok()).unwrap_or_default();
        let stderr = String::from_utf8_lossy(&stderr).trim().to_owned();
        match status.code() {
            Some(code) if exit_codes.contains(&code) => Ok(Output { stdout, stderr }),
            _ if stderr.is_empty() => Err(failure(self.name, status)),
            _ => Err(failure(self.name, stderr)),
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

impl Output {
    pub fn line(&self) -> String {
        path::from_bytes(self.stdout.strip_suffix(b"\n").unwrap_or(&self.stdout))
    }

    /// The records of a command run with `-z`.
    pub fn records(&self) -> impl Iterator<Item = String> {
        self.stdout.split(|&byte| byte == 0).filter(|bytes| !bytes.is_empty()).map(path::from_bytes)
    }
}

pub(super) fn failure(command: &str, cause: impl ToString) -> Error {
    Error::Git { command: command.into(), cause: cause.to_string() }
}
