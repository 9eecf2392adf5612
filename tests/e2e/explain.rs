//! `explain RULE FILE:LINE`, `search` and `tree`.

use crate::support::Sandbox;

const RULES: &str = r#"
define web = `requests.get($$$)` or `requests.post($$$)`
rule timeout {
  tier mechanical
  languages python
  files "!tests/"
  match web where not has (node "keyword_argument" where name == "timeout")
  message "Set a timeout."
}
rule reopened {
  tier mechanical
  match `$F = open($$$)` where precedes `$F.close()` and not precedes `$F.read()`
  message "Unread."
}
rule long-callee { tier mechanical match call where definition.lines > 1 message "Long." }
rule edited { tier mechanical match changed function message "Edited." }
rule gone { tier mechanical match removed function message "Gone." }
rule either { tier mechanical match call neither (`f()` or `g()`) nor `h()` message "Other." }
rule named { tier mechanical match string where contents == "x" message "Named." }
"#;

fn project(sandbox: Sandbox) -> Sandbox {
    sandbox.write(".noticer/team.rules", RULES);
    sandbox
}

/// Asserts that the explanation has each of these, with runs of spaces as one.
#[track_caller]
fn says(sandbox: &Sandbox, arguments: &str, expected: &[&str]) -> String {
    let output = sandbox.noticer(&Vec::from_iter(arguments.split(' '))).exits(0);
    let text = Vec::from_iter(output.stdout.split_whitespace()).join(" ");
    for words in expected {
        assert!(text.contains(words), "no {words:?} in:\n{}", output.stdout);
    }
    text
}

#[test]
fn each_condition_has_its_truth_and_the_node_that_decided_it() {
    let sandbox = project(Sandbox::folder());
    sandbox.write("a.py", "requests.get(u,\n  timeout=1)\nrequests.post(u, data=d)\nlibrary.f()\n");
    let found = "false not has (node \"keyword_argument\" where name == \"timeout\") ← found `timeout=1` (line 2)";
    says(&sandbox, "explain timeout a.py:1", &["1 │ requests.get(u,", found, "No match."]);
    let closest = ["true │ `requests.post($$$)`", "closest is `data=d`", "it is `data`"];
    says(&sandbox, "explain timeout a.py:3:1", &closest);
    says(&sandbox, "explain timeout a.py:3", &["Reported as a finding: Set a timeout."]);
    says(&sandbox, "explain timeout a.py:2", &["stops anchor", "the one around it", "call at 1:1"]);
    says(&sandbox, "explain either a.py:3", &["true not (`f()` or `g()`)"]);
    let unknown = ["unknown definition.lines > 1", "never fires on an unknown"];
    says(&sandbox, "explain long-callee a.py:4", &unknown);
}

#[test]
fn variables_carry_from_one_condition_to_the_next() {
    let sandbox = project(Sandbox::folder());
    sandbox.write("a.py", "f = open(p)\ng.read()\nf.read()\nf.close()\nh = 1\n");
    says(
        &sandbox,
        "explain reopened a.py:1",
        &["$F is `f`", "found `f.read()` (line 3)", "No match."],
    );
    says(&sandbox, "explain reopened a.py:5", &["false `$F = open($$$)`", "skipped precedes"]);
}

#[test]
fn it_names_the_step_that_stopped_the_rule() {
    let sandbox = project(Sandbox::folder());
    sandbox.write("noticer.toml", "exclude = [\"vendor/\"]\n").write("a.go", "package a\n");
    sandbox.write("tests/a.py", "requests.get(u)\n").write("vendor/a.py", "requests.get(u)\n");
    sandbox.write("b.py", "fetch(u)\n");
    let allow = "requests.get(u)  # noticer: allow timeout";
    sandbox.write("c.py", format!("{allow} -- it streams\n{allow}\n"));
    says(&sandbox, "explain timeout a.go:1", &["stops language this is go"]);
    says(&sandbox, "explain timeout tests/a.py:1", &["stops files !tests/", "stopped at `files`"]);
    says(&sandbox, "explain timeout vendor/a.py:1", &["stopped at `exclude`"]);
    says(&sandbox, "explain timeout b.py:1", &["stops gate", "false web"]);
    says(&sandbox, "explain timeout c.py:1", &["the allow comment on line 1 excuses it"]);
    says(&sandbox, "explain timeout c.py:2", &["Reported", "gives no reason"]);
}

#[test]
fn it_says_what_the_change_makes_of_a_match() {
    let sandbox = project(Sandbox::repo());
    let kept = "def kept():\n    requests.get(u)\n";
    sandbox
        .write("a.py", format!("{kept}def old():\n    return 1\n"))
        .write("b.py", kept)
        .commit("base");
    sandbox.write("a.py", format!("{kept}requests.post(v)\n"));
    says(&sandbox, "explain timeout a.py:2", &["a counterpart at the base"]);
    says(&sandbox, "explain timeout a.py:2 --all", &["Reported"]);
    says(&sandbox, "explain timeout a.py:3", &["Reported"]);
    says(&sandbox, "explain timeout b.py:2", &["true web", "not part of the change"]);
    says(&sandbox, "explain edited a.py:1", &["neither adds nor edits it"]);
    says(&sandbox, "explain gone a.py:1", &["a counterpart at the head"]);
    says(&sandbox, "explain gone a.py:3", &["def old", "Reported as a finding: Gone."]);
}

#[test]
fn secrets_are_masked() {
    let (sandbox, token) =
        (project(Sandbox::folder()), ["ghp", "Zq8Lm3Xv7Rt2Kp9Wd4Hs6Bn1Yc5Fg0JaUe3T"].join("_"));
    sandbox.write("a.py", format!("key = \"{token}\"\n"));
    for command in
        ["explain named a.py:1", "search string", "search string --format json", "tree a.py:1"]
    {
        assert!(!says(&sandbox, command, &["****"]).contains(&token[8..20]), "{command}");
    }
}

#[test]
fn a_place_that_does_not_exist_is_refused() {
    let sandbox = project(Sandbox::folder());
    sandbox.write("a.py", "f()\n").write("a.txt", "words\n");
    sandbox.noticer(&["explain", "timeout", "a.py:2"]).refuses("a.py ends at line 1");
    sandbox.noticer(&["explain", "timeout", "a.py:0"]).refuses("lines count from 1");
    sandbox.noticer(&["explain", "timeout", "b.py:1"]).refuses("no file");
    sandbox.noticer(&["explain", "timeuot", "a.py:1"]).refuses("did you mean `timeout`");
    sandbox.noticer(&["tree", "a.txt:1"]).refuses("no known language");
}

#[test]
fn search_tries_a_predicate_with_the_teams_words() {
    let sandbox = project(Sandbox::folder());
    sandbox.write("a.py", "f()\nx = requests.get(u)\n").write("b.py", "requests.post(u)\n");
    assert_eq!(
        sandbox.noticer(&["search", "web", "a.py"]).exits(0).stdout,
        "a.py:2:5: x = requests.get(u)\n"
    );
    let json = sandbox.noticer(&["search", "web", "--format", "json"]).exits(0).json();
    assert_eq!(
        (&json["matches"][1]["path"], &json["matches"][1]["end_column"]),
        (&"b.py".into(), &17.into())
    );
    sandbox.noticer(&["search", "call where"]).refuses("found the end");
    let typo = sandbox.noticer(&["search", "call inside lop"]);
    assert!(!typo.stderr.contains("mechanical"), "{}", typo.stderr);
    sandbox.noticer(&["search", "call where inside lop"]).refuses("predicate:1:19");
    sandbox.write("b.py", "requests.post(u\n").noticer(&["search", "web"]).exits(3);
}

#[test]
fn tree_shows_kinds_fields_and_words() {
    let sandbox = project(Sandbox::folder());
    sandbox.write("a.py", "async def f():\n    requests.get(u)\n");
    let text = says(
        &sandbox,
        "tree a.py:2",
        &["function_definition (line 1) ← async", "function: attribute `requests.get`"],
    );
    let call =
        text.split_once("call `requests.get(u)` ← ").unwrap().1.split_once("function:").unwrap().0;
    assert!(call.contains("call") && call.contains("web") && !call.contains("loop"), "{call}");
}
