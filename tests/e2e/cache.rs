//! The plans and results that one run keeps for the next.

use crate::support::{Output, Sandbox};

const RULES: &str = r#"
rule no-eval { tier mechanical languages python match `eval($$$)` message "m" }
rule unawaited { tier mechanical languages python match call where name == "save" and definition is (function where async) message "m" }
"#;

fn tree() -> Sandbox {
    let sandbox = Sandbox::repo();
    sandbox.write("../r.rules", RULES).write("a.py", "eval(x)\n");
    sandbox
        .write("store.py", "def save(): ...\n")
        .write("page.py", "from store import save\nsave()\n");
    sandbox.commit("base");
    sandbox
}

/// With the cache, having checked that it changes nothing.
fn findings(sandbox: &Sandbox) -> Vec<String> {
    let cached = sandbox.run(&["--all", "--rules", "../r.rules"]).exits(0);
    assert_eq!(cached, sandbox.run(&["--all", "--rules", "../r.rules", "--no-cache"]));
    cached.sites("findings")
}

#[test]
fn an_edit_to_the_file_to_what_it_imports_or_to_the_rules_is_seen() {
    let sandbox = tree();
    assert_eq!(findings(&sandbox), ["no-eval a.py:1"]);
    assert_eq!(findings(&sandbox), ["no-eval a.py:1"]);
    sandbox.shell("touch -r a.py ../time; printf 'evil(x)\\n' > a.py; touch -r ../time a.py");
    assert_eq!(findings(&sandbox), [""; 0]);
    sandbox.write("store.py", "async def save(): ...\n");
    assert_eq!(findings(&sandbox), ["unawaited page.py:2"]);
    sandbox.write("../r.rules", RULES.replace("`eval", "`evil"));
    assert_eq!(findings(&sandbox), ["no-eval a.py:1", "unawaited page.py:2"]);
    sandbox.shell("rm store.py");
    assert_eq!(findings(&sandbox), ["no-eval a.py:1"]);
}

#[test]
fn a_damaged_or_unusable_cache_is_a_miss() {
    let sandbox = tree();
    findings(&sandbox);
    sandbox.shell(
        "grep -q no-eval ../cache/trees/*/* && sed -i s/no-eval/no-evil/ ../cache/trees/*/*",
    );
    assert_eq!(findings(&sandbox), ["no-eval a.py:1"]);
    sandbox.shell("truncate -s 20 ../cache/trees/*/*");
    assert_eq!(findings(&sandbox), ["no-eval a.py:1"]);
    sandbox.shell("rm -r ../cache; touch ../cache");
    assert_eq!(findings(&sandbox), ["no-eval a.py:1"]);
}

#[test]
fn plans_are_kept_but_warnings_come_every_time() {
    let sandbox = tree();
    let inode_after_a_run = || (findings(&sandbox), sandbox.shell("ls -i ../cache/plans/*/*"));
    assert_eq!(inode_after_a_run(), inode_after_a_run(), "the plans were written again");
    sandbox.shell(
        "grep -q no-eval ../cache/plans/*/* && sed -i s/no-eval/no-evil/ ../cache/plans/*/*",
    );
    assert_eq!(findings(&sandbox), ["no-eval a.py:1"]);
    let doubtful = r#"rule r { tier mechanical languages javascript match function where not name == "f" message "m" }"#;
    sandbox.write("../r.rules", doubtful);
    for _ in 0..2 {
        let output = sandbox.run(&["--all", "--rules", "../r.rules"]).exits(0);
        assert!(output.stderr.contains("absent"), "{}", output.stderr);
    }
}

#[test]
fn in_ci_no_plans_are_kept() {
    let sandbox = tree();
    let mut command = sandbox.command(env!("CARGO_BIN_EXE_noticer"));
    Output::of(command.env("CI", "true").args(["run", "--all", "--rules", "../r.rules"])).exits(0);
    assert_eq!(sandbox.shell("ls ../cache").trim(), "trees");
}
