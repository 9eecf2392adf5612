//! Whatever goes wrong around a run, it loses nothing and never looks like a pass.
#![cfg(target_os = "linux")]

use crate::support::{BINARY, Output, Sandbox, resealed};

const RULES: &str = r#"
rule no-eval { tier mechanical severity error languages python match `eval($X)` message "Evaluates." fix `parse($X)` }
rule no-exit { tier mechanical languages go match `quit($X)` message "Quits." }
"#;
const RUN: &str = "run --plan ../plans";
/// Past 1 KiB of any file, a write fails as on a full disk.
const FULL: &str = "trap '' XFSZ; ulimit -f 1;";
/// Past 1 KiB of any file, the process is killed in the middle of its write.
const KILLED: &str = "ulimit -c 0 -f 1;";

fn code() -> String {
    "eval(x)\n".repeat(200)
}

fn repo() -> Sandbox {
    let repo = Sandbox::repo();
    repo.write("../r.rules", RULES).write("a.py", "pass\n").commit("base");
    repo.write("a.py", code()).write("b.go", "package b\nfunc f() { quit(1) }\n");
    repo.noticer(&["compile", "--rules=../r.rules", "-o", "../plans"]).exits(0);
    repo
}

fn run(repo: &Sandbox, limits: &str, arguments: &str) -> Output {
    let script = format!("{limits} exec \"$0\" {arguments}");
    // noticer: allow shell-injection -- the tests write these scripts themselves
    Output::of(repo.command("bash").args(["-c", &script, BINARY]))
}

fn findings(repo: &Sandbox, limits: &str) -> usize {
    run(repo, limits, &format!("{RUN} --all --format json")).exits(1).sites("findings").len()
}

/// Replaces the first byte of one text in the plan file, behind a checksum that holds.
fn damage(repo: &Sandbox, text: &str, byte: u8) {
    let mut plans = repo.read("../plans");
    let at = plans.windows(text.len()).position(|bytes| bytes == text.as_bytes()).unwrap();
    plans[at] = byte;
    repo.write("../plans", resealed(&plans));
}

#[test]
fn output_to_a_full_disk_is_an_error_and_spares_the_other_outputs() {
    let repo = repo();
    for arguments in [
        &format!("{RUN} b.go > /dev/full"),
        &format!("{RUN} b.go --format json=../report --format sarif=/dev/full"),
        &format!("{RUN} b.go --leads /dev/full"),
        "compile --rules ../r.rules -o /dev/full",
        "guide > /dev/full",
        "completions bash > /dev/full",
    ] {
        run(&repo, "", arguments).refuses("No space left");
    }
    assert!(String::from_utf8(repo.read("../report")).unwrap().contains("Quits."));
    run(&repo, "", &format!("{RUN} > /dev/full 2> /dev/full")).exits(2);
}

#[test]
fn a_write_that_stops_part_way_leaves_the_old_file() {
    let repo = repo();
    let rules = RULES.repeat(9);
    repo.write("../report", "old").write("../long.rules", &rules);
    for (limits, [report, fix, fmt]) in [(FULL, [2, 1, 2]), (KILLED, [-1; 3])] {
        run(&repo, limits, &format!("{RUN} --format json=../report")).exits(report);
        run(&repo, limits, &format!("{RUN} --fix")).exits(fix);
        run(&repo, limits, "fmt ../long.rules").exits(fmt);
        assert_eq!(repo.read("../report"), b"old");
        assert_eq!(repo.read("a.py"), code().as_bytes());
        assert_eq!(repo.read("../long.rules"), rules.as_bytes());
    }
}

#[test]
fn a_cache_that_is_cut_short_full_or_read_only_changes_nothing() {
    let repo = repo();
    run(&repo, KILLED, &format!("{RUN} --all")).exits(-1);
    assert_eq!([findings(&repo, FULL), findings(&repo, ""), findings(&repo, "")], [201; 3]);
    repo.write("c.py", "eval(y)\n").shell("chmod -R a-w ../cache");
    assert_eq!(findings(&repo, ""), 202);
    repo.shell("chmod -R u+w ../cache");
}

#[test]
fn runs_at_once_agree() {
    let repo = repo();
    std::thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| assert_eq!([findings(&repo, ""), findings(&repo, "")], [201; 2]));
        }
    });
}

#[test]
fn closed_pipes_for_both_streams_leave_the_exit_code() {
    let repo = repo();
    for (plan, code) in [("../plans", 1), ("../missing", 2)] {
        let (_, writer) = std::io::pipe().unwrap();
        let mut command = repo.command(BINARY);
        command.args(["run", "--plan", plan]).stderr(writer.try_clone().unwrap()).stdout(writer);
        Output::of(&mut command).exits(code);
    }
}

#[test]
fn a_panic_in_one_file_is_a_gap_for_that_file() {
    let repo = repo();
    damage(&repo, "Evaluates.", 0xff);
    // The second whole-tree run has the first one's cache.
    for change in ["", "--all", "--all"] {
        let output = run(&repo, "", &format!("{RUN} --format json {change}")).exits(3);
        assert_eq!(output.sites("findings"), ["no-exit b.go:2"]);
        assert_eq!(output.json()["gaps"][0]["path"], "a.py");
        assert!(output.stderr.contains("the plan file is damaged"), "{}", output.stderr);
    }
}

#[test]
fn a_panic_before_the_scan_is_a_gap_for_that_file() {
    let repo = repo();
    repo.write("../r.rules", r#"rule r { tier mechanical files "*.py" match hunk message "m" }"#);
    repo.noticer(&["compile", "--rules=../r.rules", "-o", "../plans"]).exits(0);
    // Whether any file calls for hunks is asked before the first is scanned.
    damage(&repo, "*.py", b'{');
    let output = run(&repo, "", &format!("{RUN} --format json")).exits(3);
    assert_eq!(output.json()["gaps"][0]["path"], "a.py");
}

#[test]
fn a_panic_in_a_possible_caller_is_a_gap_for_that_file() {
    let rule = r#"rule r { tier mechanical files "*.py" match call where definition is async message "m" }"#;
    let repo = Sandbox::repo();
    repo.write("store.py", "def save(): ...\n")
        .write("page.py", "from store import save\nsave()\n");
    repo.write("../r.rules", rule).commit("base").write("store.py", "async def save(): ...\n");
    repo.noticer(&["compile", "--rules=../r.rules", "-o", "../plans"]).exits(0);
    damage(&repo, "*.py", b'{');
    let output = run(&repo, "", &format!("{RUN} --format json")).exits(3);
    assert_eq!(output.json()["gaps"][0]["path"], "page.py");
}

#[test]
fn a_draft_that_cannot_be_written_leaves_no_stump_to_be_kept() {
    let repo = repo();
    repo.write("AGENTS.md", "- Never call `frobnicate()` in Python.\n");
    let audit = "audit AGENTS.md --draft ../drafts";
    run(&repo, "trap '' XFSZ; ulimit -f 0;", audit).refuses("cannot write ../drafts");
    assert!(run(&repo, "", audit).exits(0).stderr.contains("Wrote 1 draft"));
}

#[test]
fn a_possible_caller_that_cannot_be_read_is_a_gap() {
    let sandbox = Sandbox::repo();
    sandbox.write("store.py", "def save(): ...\n");
    sandbox.write("page.py", "from store import save\nsave()\n".to_owned() + &"#".repeat(17 << 20));
    sandbox.commit("base").write("store.py", "def save(): pass\n");
    sandbox.run(&["--only", "missing-await"]).exits(0);
    sandbox.write("store.py", "async def save(): ...\n");
    let report = sandbox.run(&["--only", "missing-await"]).exits(3).json();
    assert_eq!(report["gaps"][0]["path"], "page.py");
}

#[test]
fn a_panic_while_the_sides_are_compared_is_a_gap_for_that_file() {
    let rule = r#"rule late { tier mechanical languages python match call where definition is (function where name == "marker") message "m" }"#;
    let repo = repo();
    repo.write("../r.rules", format!("{RULES}{rule}"));
    repo.noticer(&["compile", "--rules=../r.rules", "-o", "../plans"]).exits(0);
    damage(&repo, "definition is", 0xff);
    let output = run(&repo, "", &format!("{RUN} --format json")).exits(3);
    assert_eq!(output.sites("findings"), ["no-exit b.go:2"]);
    assert_eq!(output.json()["gaps"][0]["path"], "a.py");
}
