//! `noticer post`, against a GitHub on the loopback interface that shows a real repository's diffs.

mod failures;
mod github;
mod pushes;
mod untrusted;

use std::process::Command;
use std::sync::{Arc, Mutex, MutexGuard};

use serde_json::{Value, json};

use crate::http;
use crate::support::{BINARY, Output, Sandbox};
use github::{BOT, GitHub, TOKEN};

const RULES: &str = r#"
rule no-eval {
  tier mechanical
  severity error
  languages python
  match `eval($X)`
  message "Do not evaluate text."
  fix `parse($X)`
  flags python "eval(a)"
}
rule long {
  tier mechanical
  languages python
  match function where lines > 8
  message "This is long."
  passes python "x = 1"
}
rule kept-check {
  tier mechanical
  languages python
  match removed `check()`
  message "A check is gone."
  passes python "x = 1"
}
"#;

struct Pull {
    repo: Sandbox,
    url: String,
    github: Arc<Mutex<GitHub>>,
}

impl Pull {
    /// An empty pull request, whose base has these files.
    fn open(base: &[(&str, &str)]) -> Pull {
        let repo = Sandbox::repo();
        repo.write("../team.rules", RULES);
        for (path, text) in base {
            repo.write(path, text);
        }
        repo.commit("base").git(&["checkout", "-qb", "topic"]);
        let github = Arc::new(Mutex::new(GitHub::default()));
        let shared = github.clone();
        let url = http::serve(move |request| shared.lock().unwrap().serve(request));
        let pull = Pull { repo, url, github };
        pull.github().login = BOT.into();
        pull.github().links = pull.url.clone();
        pull
    }

    /// A pull request with one finding, and its report.
    fn with_finding() -> (Pull, Value) {
        let pull = Pull::open(&[]);
        let report = pull.push("a.py", "eval(a)\n");
        (pull, report)
    }

    fn github(&self) -> MutexGuard<'_, GitHub> {
        self.github.lock().unwrap()
    }

    /// Pushes one more commit, and returns its report.
    fn push(&self, path: &str, text: &str) -> Value {
        self.repo.write(path, text).commit("push");
        let diff = self.repo.git(&["diff", "-M", "main...HEAD"]);
        let file = |text: &str| {
            let (before, after) = text.lines().next().unwrap().split_once(" b/").unwrap();
            let patch = text.find("@@").map(|start| &text[start..]);
            let renamed = (before != after).then_some(before);
            json!({"filename": after, "previous_filename": renamed, "patch": patch})
        };
        self.github().files = diff.split("diff --git a/").skip(1).map(file).collect();
        self.github().head = self.repo.git(&["rev-parse", "HEAD"]).trim().into();
        self.review(&[])
    }

    fn review(&self, more: &[&str]) -> Value {
        let ids = self.repo.git(&["log", "-1", "--format=%H %P"]);
        let mut ids = ids.split_whitespace().map(String::from);
        self.github().parents.insert(ids.next().unwrap(), ids.collect());
        let usual = ["--rules", "../team.rules", "--base", "main", "--head", "HEAD"];
        self.repo.run(&[&usual, more].concat()).json()
    }

    /// The only way that these tests start `post`, so that each one talks to this server.
    fn post_with(
        &self,
        report: &Value,
        adjust: impl FnOnce(&mut Command) -> &mut Command,
    ) -> Output {
        self.repo.write("../report.json", report.to_string());
        let mut command = self.repo.command(BINARY);
        command.args(["post", "../report.json"]).env("GITHUB_API_URL", &self.url);
        command.env("GITHUB_TOKEN", TOKEN).env("GITHUB_REPOSITORY", "o/r");
        let output = Output::of(adjust(&mut command));
        assert!(!format!("{output:?}").contains(TOKEN), "{output:?}");
        output
    }

    fn post(&self, report: &Value) -> Output {
        self.post_with(report, |command| command.args(["--pull", "7"]))
    }

    fn post_on(&self, name: &str, event: &Value, report: &Value) -> Output {
        self.repo.write("../event.json", event.to_string());
        self.post_with(report, |command| {
            command.env("GITHUB_EVENT_NAME", name).env("GITHUB_EVENT_PATH", "../event.json")
        })
    }

    /// Each review comment, as `path:line`, with `LEFT` and `fixed` where they apply.
    fn comments(&self) -> Vec<String> {
        let brief = |comment: &Value| {
            let side = if comment["side"] == "LEFT" { " LEFT" } else { "" };
            let state = if body(comment).starts_with("**Fixed**") { " fixed" } else { "" };
            format!("{}:{}{side}{state}", comment["path"].as_str().unwrap(), comment["line"])
        };
        self.github().comments.iter().map(brief).collect()
    }

    /// Our only comment in the conversation.
    #[track_caller]
    fn summary(&self) -> String {
        let github = self.github();
        let ours: Vec<_> =
            github.conversation.iter().filter(|it| it["user"]["login"] == github.login).collect();
        assert_eq!(ours.len(), 1, "{ours:?}");
        body(ours[0]).into()
    }
}

fn body(comment: &Value) -> &str {
    comment["body"].as_str().unwrap()
}

#[track_caller]
fn assert_has(text: &str, words: &str) {
    assert!(text.contains(words), "no {words:?} in:\n{text}");
}
