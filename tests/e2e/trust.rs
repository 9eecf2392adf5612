//! Where rules and settings come from, how a review is rolled out, and allow comments in the report.

use serde_json::json;

use crate::support::{BINARY, Output, Sandbox};

const RULE: &str =
    "rule danger { tier mechanical severity error match `danger($X)` message \"No.\" }";
const OWN_RULES: &str = "[rules]\nbuiltin = false\n";

/// `main` has one rule, and the branch `topic` is checked out.
pub fn project() -> Sandbox {
    let sandbox = Sandbox::repo();
    sandbox.write(".noticer/team.rules", RULE).write("noticer.toml", OWN_RULES);
    sandbox.write("a.py", "x = 1\n").commit("base").git(&["checkout", "-qb", "topic"]);
    sandbox
}

pub fn id(sandbox: &Sandbox, revision: &str) -> String {
    sandbox.git(&["rev-parse", revision]).trim().to_owned()
}

fn in_ci(sandbox: &Sandbox, arguments: &[&str]) -> Output {
    Output::of(sandbox.command(BINARY).env("CI", "true").args(arguments))
}

fn run_in_ci(sandbox: &Sandbox, arguments: &[&str]) -> Output {
    in_ci(sandbox, &[&["run", "--format", "json"], arguments].concat())
}

/// Its change breaks the rule, and blunts it.
fn weakened() -> Sandbox {
    let sandbox = project();
    sandbox.write(".noticer/team.rules", RULE.replace("danger(", "other("));
    sandbox.write("a.py", "danger(1)\n").commit("weaken");
    sandbox
}

#[test]
fn no_edit_weakens_its_own_review_in_ci() {
    for (path, text) in [
        (".noticer/team.rules", RULE.replace("danger(", "other(")),
        ("noticer.toml", format!("exclude = ['a.py']\n{OWN_RULES}")),
        ("noticer.toml", format!("mode = 'silent'\n{OWN_RULES}")),
        ("noticer.toml", format!("{OWN_RULES}shadow = ['danger']")),
        ("noticer.toml", format!("{OWN_RULES}[severity]\ndanger = 'note'")),
        ("noticer.toml", "[rules]\ndisable = ['danger']".to_owned()),
    ] {
        let sandbox = project();
        sandbox.write(path, text).write("a.py", "danger(1)\n").commit("weaken");
        sandbox.run(&[]).exits(0);
        let output = run_in_ci(&sandbox, &[]).exits(1);
        assert_eq!(output.sites("findings"), ["danger a.py:1"]);
        let edits = [json!({"path": path, "change": "edited"})];
        let commit = id(&sandbox, "main");
        assert_eq!(
            output.json()["rules"],
            json!({"from": "base", "commit": commit, "given": [], "edits": edits, "new_allows": []})
        );
    }
}

#[test]
fn rules_from_names_the_place() {
    let sandbox = weakened();
    run_in_ci(&sandbox, &["--rules-from", "head"]).exits(0);
    let head = run_in_ci(&sandbox, &["--rules-from", "head", "--head", "topic"]).exits(0).json();
    assert_eq!(head["rules"]["from"], "head");
    assert_eq!([&head["base"], &head["head"]], [&id(&sandbox, "main"), &id(&sandbox, "topic")]);
    assert_eq!(sandbox.run(&["--rules-from", "main"]).exits(1).json()["rules"]["from"], "revision");
    sandbox.run(&["--rules-from", "nowhere"]).refuses("`nowhere` names no commit");
    sandbox.run(&["--all", "--rules-from", "base"]).refuses("has no base");

    let text = sandbox.noticer(&["run", "--rules-from", "base"]).exits(1).stdout;
    assert!(
        text.contains("Edits to rules and settings:\n  .noticer/team.rules: edited\n"),
        "{text}"
    );
    assert!(text.contains(&format!("come from the base {:.10}.", id(&sandbox, "main"))), "{text}");
}

#[test]
fn a_branch_from_before_a_rule_is_held_to_it() {
    let sandbox = project();
    sandbox.write("a.py", "late(1)\n").commit("old").git(&["checkout", "-q", "main"]);
    sandbox.write(".noticer/deep/late.RULES", RULE.replace("danger", "late")).commit("rule");
    sandbox.git(&["checkout", "-q", "topic"]);
    assert_eq!(run_in_ci(&sandbox, &[]).exits(1).sites("findings"), ["late a.py:1"]);
}

#[test]
fn a_patch_and_the_index_are_held_to_their_base() {
    let sandbox = weakened();
    run_in_ci(&sandbox, &["--staged"]).refuses("would review nothing");
    sandbox.shell("git diff main > ../patch; git reset -q --soft main");
    run_in_ci(&sandbox, &["--diff", "../patch"]).exits(1);
    run_in_ci(&sandbox, &["--staged"]).exits(1);
    run_in_ci(&sandbox, &["--staged", "--rules-from", "head"]).exits(0);
}

#[test]
fn compile_reads_the_base_and_named_files_are_read_as_given() {
    let sandbox = weakened();
    in_ci(&sandbox, &["compile", "-o", "../base"]).exits(0);
    in_ci(&sandbox, &["compile", "-o", "../head", "--rules-from", "head"]).exits(0);
    run_in_ci(&sandbox, &["--plan", "../base"]).exits(1);
    run_in_ci(&sandbox, &["--plan", "../head"]).exits(0);
    let given = run_in_ci(&sandbox, &["--rules", ".noticer"]).exits(0).json();
    assert_eq!(given["rules"]["given"], json!([".noticer"]));
    assert_eq!(run_in_ci(&sandbox, &["--all"]).exits(0).json()["rules"]["from"], "tree");
    sandbox.git(&["checkout", "-q", "main"]);
    in_ci(&sandbox, &["compile", "-o", "../none"]).refuses("the base is the head");
}

#[test]
fn the_base_seats_the_models() {
    let sandbox = project();
    let seat = format!("{OWN_RULES}[judge]\nmodel = 'command:chosen'");
    sandbox.write("noticer.toml", seat).commit("seat");
    sandbox.run(&[]).refuses("may not name a command");
    run_in_ci(&sandbox, &["--leads", "../leads"]).exits(0);
    sandbox.noticer(&["judge", "../leads"]).refuses("may not name a command");
    in_ci(&sandbox, &["judge", "../leads"]).refuses("no model is set");
}

#[cfg(unix)]
#[test]
fn rules_that_the_base_cannot_give_are_an_error() {
    for (script, words) in [
        ("ln -s ../common .noticer/common", ".noticer/common is a link"),
        ("echo 'mode = 1' > noticer.toml", "needs `--rules-from head`"),
    ] {
        let sandbox = project();
        sandbox.shell(script);
        sandbox.commit("break").commit("next");
        run_in_ci(&sandbox, &["--base", "HEAD~1"]).refuses(words);
    }
}

#[test]
fn only_a_gate_blocks_but_no_mode_hides_a_skipped_review() {
    for mode in ["silent", "comment"] {
        let sandbox = project();
        sandbox.write("noticer.toml", format!("mode = '{mode}'\n{OWN_RULES}"));
        let output = sandbox.write("a.py", "danger(1)\n").run(&[]).exits(0);
        assert_eq!(output.sites("findings"), ["danger a.py:1"]);
        assert_eq!(output.json()["mode"], mode);
        let text = sandbox.noticer(&["run"]).exits(0).stdout;
        assert!(text.contains("error[danger]") && text.contains("not gating"), "{text}");
        sandbox.run(&["--mode", "gate"]).exits(1);
        sandbox.run(&["--base", "nowhere"]).exits(2);
        sandbox.write("b.py", "danger(((\n").run(&[]).exits(3);
    }
    project().run(&["--mode", "loud"]).refuses("`silent`, `comment`, `gate`");
}

#[test]
fn the_settings_shadow_a_rule() {
    let sandbox = project();
    sandbox.write("noticer.toml", format!("{OWN_RULES}shadow = ['danger']"));
    let output = sandbox.write("a.py", "danger(1)\n").run(&[]).exits(0);
    assert_eq!(output.sites("shadow"), ["danger a.py:1"]);
    sandbox.write("noticer.toml", "[rules]\nshadow = ['dangr']").run(&[]).refuses("`danger`?");
}

#[test]
fn new_allow_comments_are_listed() {
    let sandbox = project();
    let allowed = |code: &str, why: &str| format!("{code}  # noticer: allow danger -- {why}\n");
    sandbox
        .write("a.py", allowed("danger(1)", "old") + &allowed("danger(2)", "gone"))
        .commit("old");
    let lines = [("danger(3)", "old"), ("danger(1)", "old"), ("danger(4)", "new")];
    sandbox.write("a.py", lines.map(|(code, why)| allowed(code, why)).concat());
    let new = |line, why| json!({"path": "a.py", "line": line, "rule": "danger", "reason": why});
    let report = sandbox.run(&["--base", "HEAD"]).exits(0).json();
    assert_eq!(report["rules"]["new_allows"], json!([new(1, "old"), new(3, "new")]));
    let text = sandbox.noticer(&["run", "--base", "HEAD"]).stdout;
    assert!(text.contains("New allow comments:\n  a.py:1: allow danger -- old\n"), "{text}");
}

#[test]
fn a_quoted_allow_comment_is_not_unused() {
    let sandbox = Sandbox::folder();
    let allow = "# noticer: allow todo -- why";
    sandbox
        .write(
            "../r.rules",
            "rule todo { tier mechanical match line where text matches /TODO/ message \"m\" }",
        )
        .write(
            "a.md",
            format!(
                "```\n{allow}\n```\n\nWrite `{allow}`.\n\n<!-- noticer: allow todo -- why -->\n"
            ),
        )
        .write("b.toml", format!("a = \"{allow}\"\nb = '''\n{allow}\n'''\nc = 1 {allow}\n"))
        .write("c.sh", format!("echo \"{allow}\"\necho '{allow}'\necho \"it's\" {allow}\n"))
        .write("d.txt", format!("\"\"\"\n{allow}\n\"\"\"\n"));
    let output = sandbox.run(&["--all", "--rules", "../r.rules"]).exits(0);
    assert_eq!(output.sites("unused_allows"), ["todo a.md:7", "todo b.toml:5", "todo c.sh:3"]);
}
