//! Asks a local program: the prompt on its standard input, the reply on its standard output.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::path::{self, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};
use std::{env, thread};

use tempfile::TempDir;
use wait_timeout::ChildExt;

use crate::{Answer, Failure, Prompt, REPLY_LIMIT, Tokens};

pub(crate) struct Program {
    name: String,
    arguments: Vec<String>,
}

impl Program {
    pub fn parse(line: &str) -> Option<Self> {
        let mut words = shlex::split(line)?.into_iter();
        Some(Self { name: words.next()?, arguments: words.collect() })
    }

    pub fn ask(&self, prompt: &Prompt, timeout: Duration) -> Answer {
        let (mut child, _folder) = match self.start() {
            Ok(started) => started,
            Err(error) => {
                return Answer::failed(
                    Failure::Fatal(format!("cannot run `{}`: {error}", self.name)),
                    0,
                );
            }
        };
        let reply = self.converse(&mut child, prompt.text(), timeout);
        // noticer: allow unchecked-result -- this fails only for a child that is already gone
        let _ = child.kill();
        // noticer: allow unchecked-result -- this fails only for a child that is already gone
        let _ = child.wait();
        Answer {
            tokens: Tokens::default().or_estimated(prompt, reply.as_deref().unwrap_or_default()),
            reply,
            calls: 1,
        }
    }

    /// Starts the program in an empty folder: in the repository under review, an agent would load that repository's
    /// settings, and an interpreter its modules. Only paths that the user wrote as such lead back there.
    fn start(&self) -> io::Result<(Child, TempDir)> {
        let folders = env::var_os("PATH").unwrap_or_default();
        let folders =
            env::join_paths(env::split_paths(&folders).filter(|folder| folder.is_absolute()));
        let program: PathBuf = which::which_in(&self.name, folders.ok(), env::current_dir()?)
            .map_err(io::Error::other)?;
        let folder = TempDir::new()?;
        let mut command = Command::new(program);
        for argument in &self.arguments {
            let is_path = argument.starts_with("./") || argument.starts_with("../");
            command.arg(if is_path {
                path::absolute(argument)?.into()
            } else {
                OsString::from(argument)
            });
        }
        command
            .current_dir(&folder)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        Ok((command.spawn()?, folder))
    }

    fn converse(
        &self,
        child: &mut Child,
        prompt: String,
        timeout: Duration,
    ) -> Result<String, Failure> {
        let deadline = Instant::now() + timeout;
        let left = || deadline.saturating_duration_since(Instant::now());
        let failed = |what: String| Failure::Other(format!("`{}` {what}", self.name));
        let late = || failed(format!("timed out after {} s", timeout.as_secs_f64()));

        // Each pipe has its own thread, never joined: a grandchild may hold it open for ever.
        let mut input = child.stdin.take().expect("piped");
        thread::spawn(move || input.write_all(prompt.as_bytes()));
        let output = collect(child.stdout.take().expect("piped"));
        let errors = collect(child.stderr.take().expect("piped"));

        // noticer: allow lost-cause -- the channel's error says only that no reply came
        let reply = output.recv_timeout(left()).map_err(|_| late())?;
        if reply.len() as u64 >= REPLY_LIMIT {
            return Err(failed("wrote a reply that is too large".into()));
        }
        let status = child
            .wait_timeout(left())
            .map_err(|error| failed(error.to_string()))?
            .ok_or_else(late)?;
        if status.success() {
            return Ok(reply.trim_start_matches('\u{feff}').into());
        }
        let errors = errors.recv_timeout(left().min(Duration::from_secs(1))).unwrap_or_default();
        Err(failed(format!(
            "failed ({status}): {}",
            errors.trim_end().lines().last().unwrap_or_default()
        )))
    }
}

fn collect(pipe: impl Read + Send + 'static) -> Receiver<String> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let mut bytes = Vec::new();
        pipe.take(REPLY_LIMIT).read_to_end(&mut bytes).ok()?;
        sender.send(String::from_utf8_lossy(&bytes).into_owned()).ok()
    });
    receiver
}
