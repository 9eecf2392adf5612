//! The manual's stop hook, run as Claude Code runs it.
#![cfg(unix)]

use std::fs::File;
use std::path::Path;

use crate::support::{BINARY, Output, Sandbox, project};

const RULE: &str = r#"
## Input can be hostile.
rule no-eval { tier mechanical languages python match `eval($X)` message "Evaluates." }
"#;
const FIRST: &str = r#"{"stop_hook_active":false,"last_assistant_message":"Done."}"#;
const AGAIN: &str =
    r#"{"stop_hook_active": true, "last_assistant_message": "\"stop_hook_active\":false"}"#;

fn repo() -> Sandbox {
    let manual = std::fs::read_to_string(project("docs/agents.md")).unwrap();
    let script = manual.split("```").find_map(|block| block.strip_prefix("sh\n")).unwrap();
    let sandbox = Sandbox::repo();
    sandbox.write("../stop.sh", script).write(".noticer/team.rules", RULE);
    sandbox.write("noticer.toml", "[rules]\nbuiltin = false\n").commit("base");
    sandbox
}

fn stop(sandbox: &Sandbox, event: &str) -> Output {
    let folder = Path::new(BINARY).parent().unwrap().display();
    let path = format!("{folder}:{}", std::env::var("PATH").unwrap());
    let event = File::open(sandbox.write("../event", event).path("../event")).unwrap();
    Output::of(sandbox.command("sh").arg("../stop.sh").env("PATH", path).stdin(event))
}

#[test]
fn the_agent_is_sent_back_once_and_then_the_user_is_told() {
    let sandbox = repo();
    sandbox.write("a.py", "eval(data)\n");
    let prompt = stop(&sandbox, FIRST).exits(2).stderr;
    for part in ["`no-eval` at `a.py:1`", "eval(data)", "Why: Input can be hostile."] {
        assert!(prompt.contains(part), "no {part:?} in:\n{prompt}");
    }
    sandbox.write(".noticer/team.rules", "");
    for event in [AGAIN, ""] {
        assert!(stop(&sandbox, event).exits(1).stderr.contains("`no-eval` at `a.py:1`"));
    }
    sandbox.write("a.py", "int(data)\n");
    assert_eq!(stop(&sandbox, AGAIN).exits(0).stderr, "");
}

#[test]
fn a_gap_or_a_failed_run_is_not_hidden() {
    let sandbox = repo();
    sandbox.write("a.py", "def eval(:\n");
    assert!(stop(&sandbox, FIRST).exits(2).stderr.contains("The review is incomplete"));
    sandbox.write("noticer.toml", "[broken").commit("break the settings");
    let error = stop(&sandbox, FIRST).exits(1).stderr;
    assert!(error.contains("could not review") && error.contains("noticer.toml"), "{error}");
}
