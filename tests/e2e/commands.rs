//! The commands, their arguments and `noticer.toml`.

use serde_json::json;

use crate::support::{BINARY, Output, Sandbox};

const RULES: &str = r#"
## Evaluating text runs whatever it holds.
rule team-eval {
  tier mechanical
  severity error
  languages python
  match `eval($$$)` where inside function or lines == 1
  message "This runs its argument."
}
rule team-print {
  tier mechanical
  languages python
  match `print($$$)`
  message "This prints."
}
"#;
const EVAL: &str = "team-eval src/a.py:1";
const PRINT: &str = "team-print tools/b.py:1";

/// A folder without git that has one match of each rule, and no built-in rules on.
fn project() -> Sandbox {
    let sandbox = Sandbox::folder();
    sandbox.write(".noticer/team.rules", RULES);
    sandbox.write("src/a.py", "eval(x)\n").write("tools/b.py", "print(x)\n");
    configure(&sandbox, "", "");
    sandbox
}

fn configure(sandbox: &Sandbox, top: &str, rules: &str) {
    sandbox.write("noticer.toml", format!("{top}\n[rules]\nbuiltin = false\n{rules}\n"));
}

#[test]
fn all_needs_no_git_and_a_change_does() {
    assert_eq!(project().run(&["--all"]).exits(1).sites("findings"), [EVAL, PRINT]);
    project().run(&[]).refuses("--all");
}

#[test]
fn a_plan_gives_the_same_report_without_the_rules() {
    let sandbox = project();
    configure(&sandbox, "exclude = ['old/']\nseverity.team-print = 'note'", "");
    sandbox.write("old/c.py", "eval(x)\n");
    let mut direct = sandbox.run(&["--all"]).exits(1).json();
    direct["rules"]["given"] = json!(["../plan"]);
    sandbox.noticer(&["compile", "-o", "../plan"]).exits(0);
    sandbox.write(".noticer/team.rules", "").write("noticer.toml", "");
    assert_eq!(sandbox.run(&["--all", "--plan", "../plan"]).exits(1).json(), direct);
    let narrowed = sandbox.run(&["--all", "--plan", "../plan", "--only", "team-print"]);
    assert_eq!(narrowed.sites("findings"), [PRINT]);
}

#[test]
fn a_plan_that_cannot_be_trusted_is_refused() {
    let sandbox = project();
    sandbox.noticer(&["compile", "-o", "../plan"]).exits(0);
    let plan = sandbox.read("../plan");
    let run = |bytes: &[u8]| sandbox.write("../plan", bytes).run(&["--all", "--plan", "../plan"]);
    let body = plan.iter().position(|&byte| byte == b'\n').unwrap();
    let mut flipped = plan.clone();
    flipped[plan.len() / 2] ^= 1;
    run(&flipped).refuses("damaged");
    for length in [body, body + 4, plan.len() - 1] {
        run(&plan[..length]).refuses("damaged");
    }
    run(&[b"noticer plans 0.0.0/0", &plan[body..]].concat()).refuses("plan version \"0.0.0/0\"");
    run(RULES.as_bytes()).refuses("not a plan file");
    run(b"").refuses("not a plan file");
}

#[test]
fn a_broken_rulebook_neither_runs_nor_compiles() {
    let sandbox = project();
    sandbox.write(".noticer/more.rules", "define risky = cal\n");
    sandbox.run(&["--all"]).refuses("did you mean `call`?");
    sandbox.noticer(&["compile", "-o", "../plan"]).refuses("the rulebook has 1 error");
    assert!(!sandbox.path("../plan").exists());
}

#[test]
fn finding_no_rules_is_an_error() {
    Sandbox::folder().noticer(&["rule-check"]).refuses("there are no rules in .noticer/");
    project().noticer(&["rule-check", "src"]).refuses("there are no rules in src");
    project().run(&["--all", "--rules", "src"]).refuses("there are no rules to run");
    project().run(&["--all", "--rules", "gone.rules"]).refuses("gone.rules");
}

#[test]
fn explain_shows_the_plan() {
    insta::assert_snapshot!(project().noticer(&["explain", "team-eval"]).exits(0).stdout);
    project().noticer(&["explain", "team-evl"]).refuses("did you mean `team-eval`?");
}

#[test]
fn settings_select_rules() {
    let sandbox = project();
    configure(&sandbox, "", "disable = ['team-eval']");
    assert_eq!(sandbox.run(&["--all"]).exits(0).sites("findings"), [PRINT]);
    assert_eq!(sandbox.run(&["--all", "--only", "team-eval"]).sites("findings"), [EVAL]);
    assert_eq!(sandbox.run(&["--all", "--rules", ".noticer"]).sites("findings"), [EVAL, PRINT]);
}

#[test]
fn settings_override_severity() {
    let sandbox = project();
    configure(&sandbox, "severity.team-eval = 'note'", "");
    assert_eq!(sandbox.run(&["--all"]).exits(0).json()["findings"][0]["severity"], "note");
}

#[test]
fn mistakes_in_settings_are_named() {
    let sandbox = project();
    for (top, rules, words) in [
        ("excludes = []", "", "unknown field `excludes`"),
        ("", "disabled = []", "unknown field `disabled`"),
        ("", "disable = ['team-evl']", "no rule `team-evl`; did you mean `team-eval`?"),
        ("", "enable = ['nothing-like-it']", "no rule `nothing-like-it`"),
        ("severity.team-evl = 'note'", "", "no rule `team-evl`"),
        ("severity.team-eval = 'fatal'", "", "fatal"),
        ("exclude = ['{a']", "", "the glob \"{a\""),
    ] {
        configure(&sandbox, top, rules);
        sandbox.run(&["--all"]).refuses(words);
    }
}

#[test]
fn only_narrows_the_rules() {
    assert_eq!(project().run(&["--all", "--only", "team-print"]).sites("findings"), [PRINT]);
    project().run(&["--all", "--only", "team-prnt"]).refuses("did you mean `team-print`?");
}

#[test]
fn fail_on_sets_what_blocks() {
    let sandbox = project();
    for (severity, code) in [("error", 0), ("warning", 1), ("note", 1)] {
        sandbox.run(&["--all", "--only", "team-print", "--fail-on", severity]).exits(code);
    }
    sandbox.run(&["--all", "--fail-on", "fatal"]).refuses("fatal");
}

#[test]
fn paths_narrow_the_change() {
    let sandbox = project();
    sandbox.write("src2/c.py", "eval(x)\n").git(&["init", "-qb", "main"]);
    for path in ["src", "src/", "./src/a.py", "tools/../src"] {
        assert_eq!(sandbox.run(&[path]).sites("findings"), [EVAL], "{path}");
    }
    let mut below = sandbox.command(BINARY);
    below.current_dir(sandbox.path("tools")).args(["run", "--format", "json", "."]);
    assert_eq!(Output::of(&mut below).sites("findings"), [PRINT]);
    sandbox.run(&["scr"]).refuses("there is no file or folder scr");
    sandbox.run(&[".."]).refuses("is outside");
}

#[test]
fn the_ledger_accounts_for_each_file() {
    let sandbox = project();
    configure(&sandbox, "exclude = ['tools/']", "");
    sandbox.git(&["init", "-qb", "main"]);
    sandbox.commit("base").write("src/a.py", "print(x)\n").write("tools/b.py", "eval(x)\n");
    sandbox.write("broken.py", "eval(x\n").write("notes.md", "eval(x)\n").write("quiet.py", "x\n");
    let report = sandbox.run(&[]).exits(3).json();
    let entries = report["ledger"].as_array().unwrap().iter();
    let ledger: Vec<_> = entries.map(|entry| json!([entry["path"], entry["status"]])).collect();
    let expected = [
        ["broken.py", "gap"],
        ["notes.md", "no-rule"],
        ["quiet.py", "gated"],
        ["src/a.py", "scanned"],
        ["tools/b.py", "excluded"],
    ];
    assert_eq!(json!(ledger), json!(expected));
    let verbose = sandbox.noticer(&["run", "--verbose"]).stdout;
    assert!(expected.iter().all(|[path, _]| verbose.contains(path)), "{verbose}");
}

#[test]
fn an_allow_comment_that_excuses_nothing_is_reported() {
    let sandbox = project();
    let allow = "# noticer: allow team-eval -- trusted";
    sandbox.write("src/a.py", format!("eval(x)  {allow}\nf(x)  {allow}\n"));
    let report = sandbox.run(&["--all", "src"]).exits(0).json();
    assert_eq!(report["findings"], json!([]));
    let unused = report["unused_allows"].as_array().unwrap().iter();
    let unused: Vec<_> = unused.map(|allow| json!([allow["rule"], allow["line"]])).collect();
    assert_eq!(unused, [json!(["team-eval", 2])]);
}

#[test]
fn a_source_file_over_the_limit_is_a_gap() {
    let sandbox = project();
    sandbox.write("src/a.py", "eval(x)\n".repeat((17 << 20) / 8));
    let report = sandbox.run(&["--all"]).exits(3).json();
    assert_eq!(report["gaps"][0]["path"], "src/a.py");
    assert!(report["gaps"][0]["reason"].as_str().unwrap().contains("16 MiB"));
}

#[test]
fn output_is_the_same_for_any_number_of_threads() {
    let sandbox = project();
    for number in 0..40 {
        sandbox.write(&format!("many/{number}.py"), "print(eval(x))\n".repeat(40 - number));
    }
    let run = |jobs| sandbox.run(&["--all", "many", "-j", jobs]);
    let first = run("1");
    assert_eq!(first.sites("findings").len(), 40 * 41);
    assert!(["2", "8"].into_iter().all(|jobs| run(jobs) == first));
}

#[test]
fn a_closed_pipe_leaves_the_exit_code() {
    let sandbox = project();
    for format in ["text", "json"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = sandbox.command(BINARY);
        command.args(["run", "--all", "--format", format]).stdout(writer);
        assert_eq!(Output::of(&mut command).exits(1).stderr, "");
    }
}

#[test]
fn a_shadow_rule_is_recorded_but_neither_shown_nor_blocking() {
    let sandbox = project();
    sandbox.write(".noticer/team.rules", RULES.replace("severity error", "severity error shadow"));
    let output = sandbox.run(&["--all"]).exits(0);
    assert_eq!(output.sites("shadow"), [EVAL]);
    assert_eq!(output.sites("findings"), [PRINT]);
    assert!(!sandbox.noticer(&["run", "--all"]).stdout.contains("team-eval"));
}

#[test]
fn a_patch_may_come_from_standard_input() {
    let patch = "--- /dev/null\n+++ b/src/a.py\n@@ -0,0 +1 @@\n+eval(x)\n";
    let output = project().noticer_with_input(&["run", "--format", "json", "--diff", "-"], patch);
    assert_eq!(output.sites("findings"), [EVAL]);
}

#[test]
fn deeply_nested_source_is_scanned() {
    let sandbox = Sandbox::repo();
    let nested =
        |inner: &str| format!("x = {}{inner}{}\n", "f([".repeat(10_000), "])".repeat(10_000));
    sandbox.write("deep.py", nested("1")).commit("base").write("deep.py", nested("eval(code)"));
    assert_eq!(sandbox.run(&["--only", "eval"]).exits(0).sites("leads"), ["eval deep.py:1"]);
}
