//! `--lint`: other tools' results as sites.

use serde_json::{Value, json};

use crate::server::Server;
use crate::support::{BINARY, Output, Sandbox};

const BASE: &str = "import os\ndef test_a():\n    pass\n";
const HEAD: &str = "import os\ndef test_a():\n    run(x)\nrun('😀', y)\n";

fn repo() -> Sandbox {
    let repo = Sandbox::repo();
    repo.write("src/a b.py", BASE).write("old.py", BASE).commit("base").write("src/a b.py", HEAD);
    repo
}

fn located(name: &str, artifact: Value, region: Value) -> Value {
    let place = json!({"physicalLocation": {"artifactLocation": artifact, "region": region}});
    json!({"ruleId": name, "message": {"text": "Said so"}, "locations": [place]})
}

fn result(name: &str, line: u32, column: u32) -> Value {
    let region = json!({"startLine": line, "startColumn": column, "endColumn": column + 1});
    located(name, json!({"uri": "src/a%20b.py"}), region)
}

fn with(mut object: Value, more: Value) -> Value {
    object.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    object
}

fn run_of(results: &[Value]) -> Value {
    json!({"tool": {"driver": {"name": "tidy"}}, "results": results})
}

fn review(repo: &Sandbox, runs: &[Value], more: &[&str]) -> Output {
    repo.write("../l.sarif", format!("\u{feff}{}", json!({"version": "2.1.0", "runs": runs})));
    repo.run(&[&["--lint", "../l.sarif"], more].concat())
}

/// Each as `line:column message`.
fn said(output: &Output, list: &str) -> Vec<String> {
    let show =
        |at: &Value| format!("{}:{} {}", at["line"], at["column"], at["message"].as_str().unwrap());
    output.json()[list].as_array().unwrap().iter().map(show).collect()
}

fn rule(id: &str, clauses: &str) -> String {
    format!("rule {id} {{\ntier mechanical\n{clauses}\nmessage \"{id}\"\n}}\n")
}

#[test]
fn results_on_changed_lines_are_posted_once() {
    let old = located("D", json!({"uri": "old.py"}), json!({}));
    let whole = located("E", json!({"uri": "src/a b.py"}), json!({}));
    let runs =
        [run_of(&[result("A", 1, 1), result("B", 3, 5), old]), run_of(&[result("B", 3, 5), whole])];
    let output = review(&repo(), &runs, &["--lint", "../l.sarif"]).exits(0);
    assert_eq!(said(&output, "findings"), ["1:1 Said so (tidy E)", "3:5 Said so (tidy B)"]);
    assert_eq!(review(&repo(), &runs, &["--all"]).sites("findings").len(), 4);
}

#[test]
fn every_way_to_name_a_file_finds_it() {
    let repo = repo();
    let root = repo.path("").display().to_string();
    repo.write("../library.py", "");
    let artifacts = [
        json!({"uri": format!("file://{root}src/a%20b.py")}),
        json!({"uri": format!("{root}src/a b.py"), "uriBaseId": "SRC"}),
        json!({"uri": "./src/../src/a b.py", "uriBaseId": "%SRCROOT%"}),
        json!({"uri": "a%20b.py", "uriBaseId": "SRC"}),
        json!({"uri": "file:///C:/no/such/src/a%20b.py"}),
        json!({"uri": "src\\a b.py"}),
        json!({"index": 0}),
        json!({"uri": format!("{root}../library.py")}),
    ];
    let result = |(name, artifact): (usize, &Value)| {
        located(&name.to_string(), artifact.clone(), json!({"startLine": 3}))
    };
    let run = with(
        run_of(&artifacts.iter().enumerate().map(result).collect::<Vec<_>>()),
        json!({
            "artifacts": [{"location": {"uri": "src/a b.py"}}],
            "originalUriBaseIds": {"SRC": {"uri": "src/", "uriBaseId": "TOP"}, "TOP": {"uri": format!("file://{root}")}},
        }),
    );
    assert_eq!(
        review(&repo, &[run], &[]).exits(0).sites("findings"),
        ["lint-result src/a b.py:3"; 7]
    );
}

#[test]
fn rules_messages_and_columns_are_looked_up() {
    let repo = repo();
    let clauses =
        "match lint where level == \"note\" and text matches /^Unknown/ and contents == \"y\"";
    repo.write(".noticer/r.rules", rule("r", clauses).replace("\"r\"", "\"{name}: {text}\""));
    let rules = json!([{"id": "U1", "defaultConfiguration": {"level": "note"}, "messageStrings": {"m": {"text": "Unknown {0} {x}"}}}]);
    let indexed =
        json!({"ruleId": null, "ruleIndex": 0, "message": {"id": "m", "arguments": ["y"]}});
    for (tool, kind, column) in
        [("tidy", Some("utf16CodeUnits"), 11), ("tidy", None, 10), ("Semgrep OSS", None, 13)]
    {
        let run = with(
            run_of(&[with(result("", 4, column), indexed.clone())]),
            json!({"columnKind": kind, "tool": {"driver": {"name": tool, "rules": rules}}}),
        );
        assert_eq!(said(&review(&repo, &[run], &[]), "findings"), ["4:10 U1: Unknown y {x}"]);
    }
}

#[test]
fn only_results_that_stand_count() {
    let states = [
        json!({"kind": "pass"}),
        json!({"baselineState": "absent"}),
        json!({"suppressions": [{"kind": "inSource"}]}),
        json!({"ruleId": "rejected", "suppressions": [{"status": "rejected"}]}),
        json!({"ruleId": "unsuppressed", "suppressions": []}),
    ];
    let run = run_of(&states.map(|state| with(result("A", 3, 5), state)));
    assert_eq!(
        said(&review(&repo(), &[run], &[]), "findings"),
        ["3:5 Said so (tidy rejected)", "3:5 Said so (tidy unsuppressed)"]
    );
}

#[test]
fn a_position_out_of_bounds_is_clamped() {
    let repo = repo();
    repo.write("empty.py", "");
    let empty = located("C", json!({"uri": "empty.py"}), json!({"startLine": 1, "startColumn": 9}));
    let run = run_of(&[result("A", 99, 1), result("B", 3, 99), empty]);
    let sites = review(&repo, &[run], &["--leads", "../leads.json"]).exits(0).sites("findings");
    assert_eq!(
        sites,
        ["lint-result empty.py:1", "lint-result src/a b.py:3", "lint-result src/a b.py:4"]
    );
}

#[test]
fn a_linter_that_did_not_run_is_no_pass() {
    let repo = repo();
    let error = json!([{"level": "error", "message": {"text": "out of memory"}}]);
    let broken = [
        (json!({"results": null}), "did not finish"),
        (json!({"invocations": [{"executionSuccessful": false}]}), "did not finish"),
        (json!({"invocations": [{"toolExecutionNotifications": error}]}), "out of memory"),
        (json!({"results": [located("A", json!({"uri": "gone.py"}), json!({}))]}), "gone.py"),
        (json!({"results": [{"message": {"text": "bad settings"}}]}), "bad settings"),
    ];
    for (fault, words) in broken {
        let output = review(&repo, &[with(run_of(&[]), fault)], &[]).exits(3);
        assert!(output.json()["gaps"][0]["reason"].as_str().unwrap().contains(words), "{words}");
    }
    review(&repo, &[], &[]).exits(3);
    review(&repo, &[run_of(&[])], &[]).exits(0);
    repo.run(&["--lint", "../none.sarif"]).refuses("none.sarif");
    for text in ["", "[]", "{}"] {
        repo.noticer_with_input(&["run", "--lint", "-"], text).refuses("not SARIF");
    }
    repo.write("../r.rules", rule("r", "match call"));
    review(&repo, &[run_of(&[])], &["--rules", "../r.rules"]).refuses("no selected rule reads");
    repo.write("../r.rules", rule("r", "match lint"));
    assert!(repo.run(&["--rules", "../r.rules"]).stderr.contains("no --lint file"));
}

#[test]
fn results_relate_to_code() {
    let repo = repo();
    let vague = located("V", json!({"uri": "src/a b.py"}), json!({"startLine": 3}));
    let runs = [run_of(&[vague, result("B", 4, 10)])];
    let cases: [(&str, &[&str]); 6] = [
        ("lint where inside test", &["3:1 r"]),
        ("call where has (lint where name == \"V\")", &["3:5 r"]),
        ("call where has (lint where text == \"Said so\")", &["3:5 r", "4:1 r"]),
        ("identifier where inside (lint where name == \"B\")", &["4:10 r"]),
        ("lint where has call", &["3:1 r"]),
        ("lint where follows lint", &["4:10 r"]),
    ];
    for (predicate, expected) in cases {
        repo.write("../r.rules", rule("r", &format!("match {predicate}")));
        let output = review(&repo, &runs, &["--rules", "../r.rules"]);
        assert_eq!(said(&output, "findings"), expected, "{predicate}");
    }
}

#[test]
fn the_built_in_rule_yields_to_a_teams_own() {
    let repo = repo();
    let judged = rule("r", "match lint where name == \"A\"\nask \"Real?\"");
    repo.write(".noticer/r.rules", judged.replace("mechanical", "judgment"));
    let runs = [run_of(&[result("A", 3, 5), result("B", 4, 1)])];
    let output = review(&repo, &runs, &[]);
    assert_eq!(said(&output, "leads"), ["3:5 r"]);
    assert_eq!(said(&output, "findings"), ["4:1 Said so (tidy B)"]);

    repo.write("src/a b.py", HEAD.replace("run(x)", "run(x)  # noticer: allow r -- a test"));
    let output = review(&repo, &runs, &[]);
    assert_eq!((output.sites("leads").len(), output.sites("findings").len()), (0, 1));
}

#[test]
fn a_result_at_a_finding_of_ours_is_reported_once() {
    let repo = repo();
    let runs = [run_of(&[result("same", 4, 1), result("argument", 4, 10)])];
    for (severity, kept) in [("warning", "4:1 r"), ("note", "4:1 Said so (tidy same)")] {
        repo.write(
            ".noticer/r.rules",
            rule("r", &format!("severity {severity}\nmatch `run($_, $_)`")),
        );
        let output = review(&repo, &runs, &[]);
        assert_eq!(said(&output, "findings"), [kept, "4:10 Said so (tidy argument)"]);
    }
}

#[test]
fn a_result_gives_way_to_a_lead_only_if_it_is_confirmed() {
    let repo = repo();
    repo.write("noticer.toml", "rules.disable = ['lenses']");
    repo.write(
        ".noticer/r.rules",
        rule("r", "match `run($_)`\nask \"Real?\"").replace("mechanical", "judgment"),
    );
    review(&repo, &[run_of(&[result("A", 3, 5)])], &["--leads", "../leads.json"]);
    let dismissing = Server::judging(|_, lead| lead.dismiss());
    for (server, kept) in [(Server::confirming(), "r"), (dismissing, "lint-result")] {
        let mut judge = repo.command(BINARY);
        judge.args(["judge", "../leads.json", "--format=json", "--model=openai:m", "--no-cache"]);
        let sites = Output::of(server.serves(&mut judge)).exits(0).sites("findings");
        assert_eq!(sites, [format!("{kept} src/a b.py:3")]);
    }
}
