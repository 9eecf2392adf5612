//! `--format NAME[=FILE]`, on real changes.

use serde_json::{Value, json};

use crate::support::{BINARY, Output, Sandbox};

const RULES: &str = r#"
rule no-eval { tier mechanical severity error languages python match `eval($X)` message "Evaluates." fix `parse($X)` }
rule lost { tier mechanical languages python match removed `check()` message "Lost." }
rule leak { tier judgment languages python match `send($X)` message "Sends." ask "Private?" }
"#;
const NAMES: [&str; 8] =
    ["text", "json", "sarif", "github", "gitlab", "rdjson", "markdown", "agent"];

fn repo() -> Sandbox {
    let sandbox = Sandbox::repo();
    sandbox.write("../r.rules", RULES).write("old.py", "x = 1\ny = 2\ncheck()\n").commit("base");
    sandbox
}

/// Writes every format to a file of its name, beside the repository.
fn review(sandbox: &Sandbox, arguments: &[&str]) -> Output {
    let mut command = sandbox.command(BINARY);
    command.args(["run", "--rules", "../r.rules"]).args(arguments);
    command.args(NAMES.map(|name| format!("--format={name}=../{name}")));
    Output::of(command.env("GITHUB_STEP_SUMMARY", "../summary"))
}

fn text(sandbox: &Sandbox, name: &str) -> String {
    String::from_utf8(sandbox.read(&format!("../{name}"))).unwrap()
}

fn list(sandbox: &Sandbox, name: &str, pointer: &str) -> Vec<Value> {
    let all: Value = serde_json::from_str(&text(sandbox, name)).unwrap();
    all.pointer(pointer).unwrap().as_array().unwrap().clone()
}

fn column(entries: &[Value], pointer: &str) -> Value {
    entries.iter().map(|entry| entry.pointer(pointer).cloned()).collect()
}

#[test]
fn every_format_tells_findings_from_gaps_and_leads() {
    let sandbox = repo();
    sandbox.write("a b.py", "é = eval(x)\nsend(x)\n").write("old.py", "x = 1\ny = 2\n");
    sandbox.write("bad.py", "def eval(:\n").write("../summary", "Earlier.\n");
    assert_eq!(review(&sandbox, &[]).exits(1).stdout, text(&sandbox, "text"));

    let results = list(&sandbox, "sarif", "/runs/0/results");
    assert_eq!(column(&results, "/ruleId"), json!(["no-eval", "lost"]));
    let places = column(&results, "/locations/0/physicalLocation");
    assert_eq!(places[0]["artifactLocation"]["uri"], "a%20b.py");
    assert_eq!(places[0]["region"]["startColumn"], 5);
    assert_eq!(places[1]["region"], json!({ "startLine": 1 }));
    let fixes = column(&results, "/fixes/0/artifactChanges/0/replacements/0/insertedContent/text");
    assert_eq!(fixes, json!(["parse(x)", null]));
    let invocation = &list(&sandbox, "sarif", "/runs/0/invocations")[0];
    assert_eq!(invocation["executionSuccessful"], false);
    let notifications = &invocation["toolExecutionNotifications"].as_array().unwrap()[..2];
    assert_eq!(column(notifications, "/descriptor/id"), json!(["noticer/gap", "lead/leak"]));

    let codes = json!(["no-eval", "lost", "noticer/gap", "lead/leak"]);
    let issues = list(&sandbox, "gitlab", "");
    assert_eq!(column(&issues, "/check_name"), codes);
    assert_eq!(column(&issues, "/severity"), json!(["critical", "major", "info", "info"]));
    assert_eq!(column(&list(&sandbox, "rdjson", "/diagnostics"), "/code/value"), codes);

    let github = text(&sandbox, "github");
    let lines: Vec<_> = github.lines().filter(|line| line.starts_with("::")).collect();
    let starts = [
        "::error file=a b.py,line=1,endLine=1,col=5,endColumn=11,title=no-eval::Evaluates.",
        "::warning file=old.py,title=lost::Lost. This code was removed: line 3 of the base.",
        "::warning file=bad.py,line=1,title=noticer/gap::Not checked: ",
        "::notice file=a b.py,line=2,endLine=2,col=1,endColumn=7,title=lead/leak::Undecided lead",
    ];
    assert_eq!(lines.len(), starts.len(), "{github}");
    assert!(lines.iter().zip(starts).all(|(line, start)| line.starts_with(start)), "{github}");
    assert_eq!(text(&sandbox, "summary"), format!("Earlier.\n\n{}", text(&sandbox, "markdown")));

    sandbox.write("a b.py", "\n\né = eval(x)\nsend(x)\n").write("bad.py", "\ndef eval(:\n");
    review(&sandbox, &[]).exits(1);
    let shifted = list(&sandbox, "gitlab", "");
    assert_eq!(column(&shifted, "/fingerprint"), column(&issues, "/fingerprint"));
}

#[test]
fn an_empty_change_is_valid_in_every_format() {
    let sandbox = repo();
    review(&sandbox, &[]).exits(0);
    for (name, pointer) in
        [("sarif", "/runs/0/results"), ("gitlab", ""), ("rdjson", "/diagnostics")]
    {
        assert!(list(&sandbox, name, pointer).is_empty());
    }
    for name in ["text", "sarif", "github", "markdown", "agent", "summary"] {
        assert!(text(&sandbox, name).contains("nothing was checked"), "{name}");
    }
}

#[test]
fn rdjson_counts_the_bytes_of_the_file_and_not_of_the_excerpt() {
    let sandbox = repo();
    let long = format!("x = '{}'; eval(f(\n{}'𐐀'))\n", "é".repeat(400), "1,\n".repeat(8));
    sandbox.write("a.py", long).write("b.py", b"x = '\xff'; eval(x)\n");
    review(&sandbox, &[]).exits(1);
    let diagnostics = list(&sandbox, "rdjson", "/diagnostics");
    let exact =
        json!({ "start": { "line": 1, "column": 809 }, "end": { "line": 10, "column": 9 } });
    assert_eq!(column(&diagnostics, "/location/range"), json!([exact, { "start": { "line": 1 } }]));
    assert_eq!(column(&diagnostics, "/suggestions/0/range"), json!([exact, null]));
}

#[test]
fn an_unwritable_file_fails_the_run_and_loses_no_other_output() {
    let sandbox = repo();
    sandbox.write("a.py", "eval(x)\n");
    let output = review(&sandbox, &["--format=json=../no/a", "--format=sarif=../no/b"]);
    assert!(output.stdout.contains("Evaluates.") && output.stderr.contains("../no/b"));
    assert!(NAMES.iter().all(|name| text(&sandbox, name).contains("Evaluates.")));
    output.refuses("cannot write ../no/a");
}

#[test]
fn unusable_formats_are_refused() {
    let sandbox = repo();
    sandbox.run(&["--format=sarif"]).refuses("two formats would go to standard output");
    sandbox.run(&["--format=sarif=a", "--format=text=./a"]).refuses("two formats would go to ./a");
    sandbox.run(&["--format=xml"]).refuses("the formats are text, json, sarif");
    sandbox.run(&["--format=sarif="]).refuses("must follow `=`");
}
