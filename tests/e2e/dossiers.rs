//! What the scan gathers for a model, and what it masks.

use std::collections::BTreeMap;

use insta::assert_snapshot;
use noticer_change::Change;
use noticer_compiler::plan::Plans;
use noticer_compiler::{Compiler, Source};
use noticer_report::{Finding, Passage};
use noticer_scan::{Options, scan};

use crate::support::Sandbox;

const TOKEN: &str = concat!("AKIA", "QZ7MRN4TKW2JD5LC");

fn leads(predicate: &str, path: &str, base: &str, head: &str) -> Vec<Finding> {
    let builtin = noticer_rulebook::FILES
        .iter()
        .filter(|file| file.role == noticer_rulebook::Role::Vocabulary)
        .map(|file| Source { name: file.path.into(), text: file.text.into(), builtin: true });
    let text = format!("rule r {{ tier judgment match {predicate} message \"m\" ask \"a\" }}");
    let sources: Vec<_> =
        builtin.chain([Source { name: "r".into(), text: text.into(), builtin: false }]).collect();
    let plans = Plans::from_iter(&Compiler::default().compile(&sources).rules);
    let side = |text: &str| BTreeMap::from([(path.to_owned(), text.to_owned())]);
    scan(
        &plans,
        &Change::in_memory(side(base), side(head)),
        &Options { dossiers: true, ..Options::default() },
    )
    .leads
}

fn shown(lead: &Finding) -> String {
    let passage = |passage: &Passage| -> String {
        let number = |line: Option<u32>| line.map_or("-".to_owned(), |line| line.to_string());
        passage
            .lines
            .iter()
            .map(|line| format!("{} {} |{}\n", number(line.base), number(line.head), line.text))
            .collect()
    };
    let dossier = lead.dossier.as_ref().unwrap();
    std::iter::once(&dossier.site)
        .chain(&dossier.related)
        .map(passage)
        .collect::<Vec<_>>()
        .join("--\n")
}

#[test]
fn a_lead_shows_its_definition_what_changed_and_what_it_uses() {
    let file = |handler: &str, neighbour: &str| {
        format!(
            "import os\nimport db\nLIMIT = 3\nOTHER = 4\n\ndef save(x):\n    try:\n        db.put(x, LIMIT)\n    except OSError:\n        x = x\n{handler}\n{neighbour}"
        )
    };
    let (base, head) = (file("        raise\n", "def old():\n    unrelated()\n"), file("", ""));
    assert_snapshot!(shown(&leads("catch block where not rethrows", "a.py", &base, &head)[0]), @r"
    6 6 |def save(x):
    7 7 |    try:
    8 8 |        db.put(x, LIMIT)
    9 9 |    except OSError:
    10 10 |        x = x
    11 - |        raise
    --
    2 2 |import db
    3 3 |LIMIT = 3
    ");
}

#[test]
fn a_removal_shows_what_took_its_place() {
    let file = |first: &str| format!("function f() {{\n  {first}\n  go()\n}}\nfunction g() {{}}\n");
    assert_snapshot!(shown(&leads("removed `check()`", "a.js", &file("check()"), &file("skip()"))[0]), @r"
    1 1 |function f() {
    2 - |  check()
    - 2 |  skip()
    3 3 |  go()
    4 4 |}
    ");
}

#[test]
fn a_long_definition_is_cut_around_the_match() {
    let steps = |name: &str| (0..200).map(|at| format!("    {name}{at}()\n")).collect::<String>();
    let head = format!("def f():\n{}    eval(x)\n{}", steps("a"), steps("b"));
    let shown = shown(&leads("`eval($X)`", "a.py", "", &head)[0]);
    assert_eq!(shown.lines().count(), 3 + 12 + 1 + 12);
    assert!(shown.starts_with("- 1 |def f():") && shown.contains("- 202 |    eval(x)"), "{shown}");
}

#[test]
fn a_long_line_is_cut_around_the_match() {
    let head = format!("{0}eval(x);{0}\n", "é();".repeat(5000));
    let shown = shown(&leads("`eval($X)`", "a.js", "", &head)[0]);
    assert!(shown.contains("eval(x)") && shown.len() < 450, "{shown}");
}

#[test]
fn a_lens_sees_every_changed_line_of_a_long_hunk() {
    let head: String = (0..500).map(|at| format!("step{at}()\n")).collect();
    let parts = leads("hunk", "a.py", "", &head);
    assert_eq!(parts.len(), 7);
    let all: String = parts.iter().map(shown).collect();
    assert!(head.lines().all(|line| all.contains(&format!("|{line}\n"))));
    assert!(parts.iter().all(|part| part.dossier.as_ref().unwrap().is_lens));
}

#[test]
fn a_secret_is_masked_even_where_it_is_old_and_its_rule_is_not_selected() {
    let sandbox = Sandbox::repo();
    let rule = "rule r { tier mechanical match `send($X)` message \"Sends {$X}.\" fix `post($X)` }";
    let key = format!(
        "-----BEGIN PRIVATE {}-----\nMIIEvQIBADANBg\nkqhkiG9w0B\n-----END PRIVATE KEY-----",
        "KEY"
    );
    let long = "word ".repeat(13);
    let code = format!("send('{TOKEN}')\nsend('{long}{TOKEN}')\nsend('''\n{key}''')\n");
    sandbox
        .write("../r.rules", rule)
        .write("a.py", code.replace("send", "keep"))
        .commit("base")
        .write("a.py", code);
    for format in ["json", "text"] {
        let output =
            sandbox.noticer(&["run", "--rules", "../r.rules", "--format", format]).exits(0).stdout;
        assert!(output.contains("Sends '********************'."), "{output}");
        assert!(
            ["AKIA", "MIIE", "kqhk", "post("].iter().all(|text| !output.contains(text)),
            "{output}"
        );
    }
}

#[test]
fn a_new_secret_blocks_and_is_masked() {
    let sandbox = Sandbox::folder();
    let output =
        sandbox.write("deploy.sh", format!("export KEY={TOKEN}\n")).run(&["--all"]).exits(1);
    assert_eq!(output.json()["findings"][0]["excerpt"]["text"], "export KEY=********************");
}
