//! `rule-check --mutate` and `--watch`.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use crate::support::Sandbox;

fn rule(id: &str, predicate: &str, flags: &str, passes: &str) -> String {
    format!(
        "rule {id} {{\n  tier mechanical\nmatch {predicate}\n  message \"No.\"\n  flags python {flags:?}\n  passes python {passes:?}\n}}\n"
    )
}

/// The conditions pointed at, each with the sort of example that the help asks for.
fn survivors(predicate: &str, flags: &str, passes: &str) -> Vec<String> {
    let sandbox = Sandbox::folder();
    sandbox.write("a.rules", format!("# Above.\n{}", rule("r", predicate, flags, passes)));
    sandbox.noticer(&["rule-check", "a.rules"]).exits(0);
    let output = sandbox.noticer(&["rule-check", "--mutate", "a.rules"]);
    let describe = |report: &str| {
        let marks = report.lines().find(|line| line.contains('┬')).unwrap();
        let marks = marks.split_once("· ").unwrap().1.chars();
        let line = format!("match {predicate}");
        let marked = line.chars().zip(marks).filter(|(_, mark)| *mark != ' ');
        let wanted = report.split_once("help: add ").unwrap().1.split_once(" example").unwrap().0;
        format!("{}: {wanted}", marked.map(|(letter, _)| letter).collect::<String>())
    };
    let found: Vec<_> = output.stderr.split("untested-condition").skip(1).map(describe).collect();
    output.exits(i32::from(!found.is_empty()));
    found
}

#[test]
fn a_condition_needs_a_near_miss() {
    let predicate = r#"call where name == "f" and arity == 1"#;
    assert_eq!(survivors(predicate, "f(1)", "g(1)"), ["arity == 1: a `passes`"]);
    assert!(survivors(predicate, "f(1)", "g(1)\nf()").is_empty());
    assert_eq!(survivors("`f()` as $F where discarded", "f()", "g()"), ["discarded: a `passes`"]);
}

#[test]
fn an_arm_needs_a_match_unless_it_is_negated() {
    assert_eq!(survivors("`f()` or (`g()`)", "f()", "h()"), ["`g()`: a `flags`"]);
    assert_eq!(survivors("call where not (`f()` or `g()`)", "h()", "f()"), ["`g()`: a `passes`"]);
    assert_eq!(survivors("call neither `f()` nor `g()`", "h()", "g()"), ["`f()`: a `passes`"]);
}

#[test]
fn nested_conditions_are_mutated() {
    assert_eq!(
        survivors("function where has (call where arity == 0)", "def f(): g()", "def f(): 1"),
        ["arity == 0: a `passes`"]
    );
    assert_eq!(
        survivors("function where count(call or loop) > 0", "def f(): g()", "def f(): 1"),
        ["loop: an"]
    );
}

#[test]
fn a_mutant_that_does_not_compile_is_no_survivor() {
    assert!(survivors("`f($X)` and $X is number", "f(1)", "f(a)").is_empty());
}

#[test]
fn a_condition_that_cannot_be_dropped_is_negated() {
    // Without the first `loop`, the compiler sees that nothing can match.
    let predicate = "(call or loop) and (loop or function)";
    let is_reported = |flags| survivors(predicate, flags, "a = 1").contains(&"loop: an".to_owned());
    assert!(is_reported("def f():\n    for a in b: pass"));
    assert!(!is_reported("for a in b: pass"));
}

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

#[test]
fn watching_retests_what_an_edit_affects() {
    let sandbox = Sandbox::folder();
    // Renamed into place, so that no half-written file is seen.
    let save = |name: &str, text: &str| {
        sandbox.write("draft", text);
        std::fs::rename(sandbox.path("draft"), sandbox.path(name)).unwrap();
    };
    let rules = rule("a", "risky", "f()", "h()") + &rule("b", "`b()`", "b()", "h()");
    sandbox.write("rules/a.rules", rules).write("rules/words.rules", "define risky = `f()`");
    let (reader, writer) = std::io::pipe().unwrap();
    let mut command = sandbox.command(env!("CARGO_BIN_EXE_noticer"));
    command.args(["rule-check", "--watch", "rules"]).stdin(Stdio::null());
    let _running =
        Running(command.stdout(writer.try_clone().unwrap()).stderr(writer).spawn().unwrap());
    let (sender, lines) = mpsc::channel();
    std::thread::spawn(move || {
        BufReader::new(reader).lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
    });
    let says = |words: &str| {
        let next = || lines.recv_timeout(Duration::from_secs(120)).unwrap();
        let round = std::iter::repeat_with(next).take_while(|line| !line.starts_with("Watching"));
        let round = round.collect::<Vec<_>>().join("\n");
        assert!(round.contains(words), "{round}");
    };
    says("2 passed, 0 failed");
    save("rules/words.rules", "define risky = `g()`");
    says("1 passed, 1 failed; 1 unaffected");
    save("rules/words.rules", "define risky = (");
    says("1 error in compiling; 1 unaffected");
    save("rules/words.rules", "define risky = `f()`");
    says("2 passed, 0 failed; 1 unaffected");
    save("rules/c.rules", &rule("c", "`c()`", "c()", "h()"));
    says("3 passed, 0 failed; 2 unaffected");
    save("rules/c.rules", &rule("c", "`c()`", "c()", "c()"));
    says("2 passed, 1 failed; 2 unaffected");
    std::fs::remove_file(sandbox.path("rules/c.rules")).unwrap();
    says("2 passed, 0 failed; 2 unaffected");
    std::fs::rename(sandbox.path("rules"), sandbox.path("away")).unwrap();
    says("cannot read");
    std::fs::rename(sandbox.path("away"), sandbox.path("rules")).unwrap();
    says("2 passed, 0 failed");
}
