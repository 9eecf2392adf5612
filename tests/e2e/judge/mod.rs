//! The model stage, against a loopback server.

mod cache;
mod cost;
mod eval;
mod faults;
mod gates;
mod ladder;
mod prompts;
mod settings;

use std::process::Command;
use std::sync::LazyLock;
use std::time::Duration;

use crate::server::Server;
use crate::support::{BINARY, Output, Sandbox};

const RULES: &str = r#"
rule no-eval { tier mechanical match `eval($X)` message "Evaluates." }

## Sending may leak private data.
rule leak {
  tier judgment
  match `send($X)`
  message "Sends."
  ask "Is the data private?"
  confirms python "send(passport)"
  dismisses python "send(weather)"
}

rule wipe { tier judgment severity error match `wipe($X)` message "Wipes." ask "Is anything lost?" }
rule race { tier judgment deep match `spawn($X)` message "Spawns." ask "Is there a race?" }
rule lens { tier judgment files "lens.py" match hunk message "Look here." ask "Is there a bug?" }
"#;

/// How long a test waits for something that should happen at once.
const PATIENCE: Duration = Duration::from_secs(60);
const PROVIDERS: [&str; 2] = ["anthropic:small", "openai:small"];
const MODEL: [&str; 2] = ["--model", "openai:small"];
const TWO_MODELS: [&str; 4] = ["--model", "openai:small", "--deep-model", "anthropic:large"];

/// Compiled once, since that takes a debug build far longer than a review does.
static PLANS: LazyLock<Vec<u8>> = LazyLock::new(|| compiled(RULES));

fn compiled(rules: &str) -> Vec<u8> {
    let sandbox = Sandbox::folder();
    sandbox
        .write("r.rules", rules)
        .noticer(&["compile", "--rules=r.rules", "-o", "plans"])
        .exits(0);
    sandbox.read("plans")
}

/// A function whose statements start on its second line.
fn function(name: &str, statements: &[&str]) -> String {
    format!("def {name}(user):\n    {}\n", statements.join("\n    "))
}

/// A repository whose change adds one function, in `a.py`.
fn change(statements: &[&str]) -> Sandbox {
    let sandbox = Sandbox::repo();
    sandbox.write("../plans", &*PLANS).write("../config.toml", "");
    sandbox.commit("base").write("a.py", function("f", statements));
    sandbox
}

/// A change with one lead in each of several files, and so with one call for each.
fn files_with_leads(count: usize) -> Sandbox {
    let sandbox = change(&["pass"]);
    for file in 0..count {
        sandbox.write(&format!("m{file}.py"), function("f", &["send(user)"]));
    }
    sandbox
}

fn command(sandbox: &Sandbox, server: &Server, arguments: &[&str]) -> Command {
    let mut command = sandbox.command(BINARY);
    server.serves(&mut command).args(["run", "--plan", "../plans"]).args(arguments);
    if !arguments.contains(&"--format") {
        command.args(["--format", "json"]);
    }
    command.env("NOTICER_CONFIG", sandbox.path("../config.toml"));
    command
}

fn review(sandbox: &Sandbox, server: &Server, arguments: &[&str]) -> Output {
    Output::of(&mut command(sandbox, server, arguments))
}

/// Asserts that the only lead is still a lead, and a gap for this reason.
#[track_caller]
fn assert_gap(output: &Output, reason: &str) {
    let report = output.json();
    assert_eq!((output.code, &report["complete"]), (3, &false.into()), "{report:#}");
    assert_eq!((output.sites("leads").len(), output.sites("dismissed").len()), (1, 0));
    assert_eq!(report["gaps"].as_array().unwrap().len(), 1);
    let given = report["gaps"][0]["reason"].as_str().unwrap();
    assert!(given.contains(reason), "no {reason:?} in {given:?}");
}
