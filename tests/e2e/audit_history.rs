//! `noticer audit` on compiled rules, and its replay of history.

use serde_json::{Value, json};

use crate::support::{Output, Sandbox};

const RULES: &str = r#"## No eval.
rule no-eval {
  tier mechanical
  languages python
  match `eval($X)`
  message "No eval."
  flags python "eval(a)"
  passes python "run(a)"
}

rule risky-exec {
  tier judgment
  languages python
  match `exec($X)`
  message "Risky."
  ask "Is it?"
  flags python "exec(a)"
  passes python "run(a)"
}

rule eval-again {
  tier mechanical
  languages python
  match call where name == "eval"
  message "No eval."
  flags python "eval(a)"
  passes python "run(a)"
}

rule any-hunk {
  tier judgment
  match hunk
  message "Read it."
  ask "Is it wrong?"
  flags python "a = 1"
  passes python diff " a = 1"
}
"#;

/// Enough that git takes an edited copy for the same file.
const FILLER: &str =
    "import os\nimport sys\n\n\ndef other(a, b):\n    return os.path.join(a, b, sys.argv[0])\n\n\n";

fn repo() -> Sandbox {
    let repo = Sandbox::repo();
    repo.write("../team.rules", RULES);
    repo
}

fn audit(repo: &Sandbox, arguments: &[&str]) -> Output {
    repo.noticer(&[&["audit", "--format", "json", "--rules", "../team.rules"], arguments].concat())
}

fn entry(output: &Output, id: &str) -> Value {
    output.json()["rules"].as_array().unwrap().iter().find(|it| it["id"] == id).unwrap().clone()
}

/// The matches, allows and fixes of `no-eval`, after a commit that adds one and then these scripts.
fn fate(scripts: &[&str]) -> [u64; 3] {
    let repo = repo();
    repo.write("a.py", format!("{FILLER}def f(x):\n    return eval(x)\n")).commit("root");
    for script in scripts {
        repo.shell(script);
        repo.commit(script);
    }
    let history = &entry(&audit(&repo, &["--history", "9"]).exits(0), "no-eval")["history"];
    ["matches", "allows", "fixed"].map(|field| history[field].as_u64().unwrap())
}

#[test]
fn class_and_outline_come_from_the_plan() {
    let output = audit(&repo(), &[]).exits(0);
    let classes =
        ["no-eval", "risky-exec", "any-hunk"].map(|id| entry(&output, id)["class"].clone());
    assert_eq!(classes, ["mechanical", "candidate", "judgment"]);
    let rule = entry(&output, "no-eval");
    assert_eq!(rule["line"], 2);
    assert_eq!(rule["rule"], RULES.split("\n\n").next().unwrap());
    assert_eq!(rule["languages"], json!(["python"]));
    assert_eq!(rule["left_out"]["go"], "`languages` leaves it out");
    assert_eq!(rule["gates"], json!({"python": "\"eval\""}));
    assert_eq!(rule["examples"], json!({"flags": 1, "passes": 1}));
}

#[test]
fn a_fix_counts_through_renames() {
    let fix = "perl -pi -e 's/eval/int/' *.py";
    assert_eq!(fate(&[fix]), [1, 0, 1]);
    assert_eq!(fate(&["git mv a.py b.py", fix]), [1, 0, 1]);
    assert_eq!(fate(&[&format!("git mv a.py b.py; {fix}")]), [1, 0, 1]);
    assert_eq!(fate(&["perl -pi -e 's/def f/def g/' a.py", fix]), [1, 0, 1]);
    assert_eq!(fate(&[fix, "git checkout HEAD~ a.py"]), [2, 0, 1]);
}

#[test]
fn a_match_that_only_moved_or_went_with_its_file_is_not_fixed() {
    assert_eq!(fate(&["git mv a.py b.py", "echo 'z = 1' >> b.py"]), [1, 0, 0]);
    assert_eq!(fate(&["git rm -q a.py"]), [1, 0, 0]);
    assert_eq!(fate(&["perl -pi -e 's/def f/def g/' a.py"]), [1, 0, 0]);
    assert_eq!(fate(&["perl -pi -e 's/eval.x./eval(x + 1)/' a.py"]), [2, 0, 0]);
    let allow = "perl -pi -e 's/eval.x./eval(x)  # noticer: allow no-eval -- trusted/' a.py";
    assert_eq!(fate(&[allow, "echo 'z = 1' >> a.py"]), [1, 1, 0]);
}

#[test]
fn merges_and_older_commits_are_left_out() {
    let repo = repo();
    repo.write("a.py", "eval(a)\n").commit("old");
    repo.git(&["checkout", "-qb", "side"]);
    repo.write("b.py", "eval(b)\n").commit("side");
    repo.git(&["checkout", "-q", "main"]);
    repo.git(&["merge", "-q", "--no-ff", "side", "-m", "merge"]);
    repo.write("a.py", "int(a)\n").commit("fix");
    let output = audit(&repo, &["--history", "3"]).exits(0);
    assert_eq!(entry(&output, "no-eval")["history"]["matches"], 2);
    assert_eq!(output, audit(&repo, &["--history", "99", "-j", "1"]));
    let output = audit(&repo, &["--history", "1"]).exits(0);
    assert_eq!(output.json()["commits"], 1);
    assert_eq!(entry(&output, "no-eval")["history"]["fixed"], 0);
}

#[test]
fn rules_that_deserve_a_look_are_named() {
    let repo = repo();
    for name in ["a", "b", "c"] {
        repo.write(&format!("{name}.py"), format!("eval({name})\n")).commit(name);
    }
    let result = |path| json!({"ruleId": "S307", "locations": [{"physicalLocation": {"artifactLocation": {"uri": path}, "region": {"startLine": 1}}}]});
    let run = json!({"tool": {"driver": {"name": "ruff"}}, "results": (["a.py", "b.py", "c.py"].map(result))});
    repo.write("../ruff.sarif", json!({"version": "2.1.0", "runs": [run]}).to_string());
    let output = audit(&repo, &["--history", "9", "--lint", "../ruff.sarif"]).exits(0);
    assert_eq!(entry(&output, "risky-exec")["notes"], json!(["never fires"]));
    let notes = [
        "fires on most commits (3 of 3)",
        "duplicates `eval-again` (3 of 3 sites)",
        "duplicates ruff S307 in python (3 of 3 sites)",
    ];
    assert_eq!(entry(&output, "no-eval")["notes"], json!(notes));
    assert_eq!(entry(&output, "any-hunk")["history"]["fixed"], Value::Null);
}

#[test]
fn tokens_are_those_that_a_run_estimates() {
    let repo = repo();
    repo.commit("root").write("a.py", "exec(a)\nexec(b)\neval(c)\n").commit("leads");
    let flags = ["--only", "risky-exec", "--model", "command:false"];
    let run = ["--rules", "../team.rules", "--base", "HEAD~", "--estimate"];
    let usage = &repo.run(&[&run[..], &flags].concat()).json()["usage"];
    let tokens = usage["input_tokens"].as_u64().unwrap() + usage["output_tokens"].as_u64().unwrap();
    assert!(tokens > 0);
    let output = audit(&repo, &[&["--history", "9"], &flags[..]].concat()).exits(0);
    assert_eq!(entry(&output, "risky-exec")["history"]["tokens"], tokens);
    assert_eq!(output.json()["usage"]["model_calls"], 0);
}

#[test]
fn a_commit_that_cannot_be_read_is_a_gap() {
    for lost in ["HEAD~:a.py", "HEAD~^{tree}", "HEAD~2"] {
        let repo = repo();
        for text in ["a = 1\n", "eval(a)\n", "a = 3\n"] {
            repo.write("a.py", text).commit("edit");
        }
        let id = repo.git(&["rev-parse", lost]);
        repo.shell(&format!("rm -f .git/objects/{}/{}", &id[..2], id[2..].trim()));
        assert_ne!(audit(&repo, &["--history", "9"]).exits(3).json()["gaps"], json!([]), "{lost}");
    }
}

#[test]
fn the_edge_of_a_shallow_clone_is_no_root() {
    let repo = repo();
    repo.write("a.py", "eval(a)\n").commit("root").commit("edge").commit("tip");
    repo.shell(r#"mv .git ../full; rm a.py; git clone -q --depth 2 "file://$PWD/../full" ."#);
    audit(&repo, &["--history", "1"]).exits(0);
    let output = audit(&repo, &["--history", "9"]).exits(3);
    assert_eq!(entry(&output, "no-eval")["history"]["matches"], 0);
    assert!(output.json()["gaps"][0].as_str().unwrap().contains("git fetch --unshallow"));
}

#[test]
fn history_needs_commits() {
    audit(&repo(), &["--history", "1"]).refuses("`HEAD` names no commit");
    audit(&repo(), &["--history", "0"]).refuses("invalid value");
    Sandbox::folder().noticer(&["audit", "--history", "1"]).refuses("--history needs");
}
