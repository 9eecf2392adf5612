//! What stands on a pull request as its pushes are reviewed.

use serde_json::json;

use super::github::error;
use super::{Pull, assert_has, body};

fn function(lines: usize) -> String {
    (1..lines).fold("def f():\n".into(), |text, line| format!("{text}    step({line})\n"))
}

#[test]
fn a_sequence_of_pushes_with_a_late_run_and_a_failure_half_way() {
    let pull = Pull::open(&[]);
    let first = pull.push("a.py", "x = eval(a)  # é\neval(b)\n");
    assert_has(&pull.post(&first).exits(0).stdout, "o/r#7: 2 new comments");
    assert_eq!(pull.comments(), ["a.py:1", "a.py:2"]);
    let original = pull.github().comments.clone();
    assert_has(body(&original[0]), "```suggestion\nx = parse(a)  # é\n```");
    let writes = pull.github().writes();
    pull.post(&first).exits(0);
    assert_eq!(pull.github().writes(), writes);

    // One finding moves, one is fixed and one is new. The job dies after its review.
    let second = pull.push("a.py", "import os\n\neval(b)\neval(c)\n");
    pull.github().once("PATCH /pulls/comments", |_, _| error(401, "Bad credentials"));
    pull.post(&second).refuses("Bad credentials");
    assert_eq!(pull.comments(), ["a.py:1", "a.py:2", "a.py:4"]);
    pull.post(&second).exits(0);
    assert_eq!(pull.comments(), ["a.py:1 fixed", "a.py:2", "a.py:4"]);

    let writes = pull.github().writes();
    pull.post(&first).refuses("stale");
    assert_eq!(pull.github().writes(), writes);

    pull.post(&pull.push("a.py", "def (:\neval\n")).exits(0);
    assert_has(&pull.summary(), "The review is incomplete");
    assert_eq!(pull.comments(), ["a.py:1 fixed", "a.py:2", "a.py:4"]);

    pull.post(&pull.push("a.py", "eval(a)\n")).exits(0);
    assert_eq!(pull.comments(), ["a.py:1", "a.py:2 fixed", "a.py:4 fixed"]);
    assert_eq!(pull.github().comments[0], original[0]);

    pull.repo.git(&["rm", "-q", "a.py"]);
    pull.post(&pull.push("b.py", "x = 1\n")).exits(0);
    assert_eq!(pull.comments(), ["a.py:1 fixed", "a.py:2 fixed", "a.py:4 fixed"]);
    assert_has(&pull.summary(), "0 findings");
    assert_eq!(pull.github().reviews, 2);
}

#[test]
fn a_run_that_did_not_look_marks_nothing_fixed() {
    let (pull, report) = Pull::with_finding();
    pull.post(&report).exits(0);
    pull.push("b.py", "x = 1\n");
    let mut undecided = pull.review(&[]);
    undecided["leads"] = std::mem::replace(&mut undecided["findings"], json!([]));
    for report in [pull.review(&["--only", "long"]), pull.review(&["b.py"]), undecided] {
        assert_eq!(report["findings"], json!([]));
        pull.post(&report).exits(0);
        assert_eq!(pull.comments(), ["a.py:1"]);
    }
    assert_has(&pull.summary(), "Undecided leads\n\n- **error** `no-eval` at `a.py:1`");
}

#[test]
fn a_finding_outside_the_diff_is_kept_in_the_summary() {
    let (pull, report) = Pull::with_finding();
    pull.github().files[0]["patch"].take();
    pull.post(&report).exits(0);
    let entry = "\n\n- **error** `no-eval` at `a.py:1`: Do not evaluate text.";
    assert_has(&pull.summary(), &format!("no comment in the diff{entry}"));
    pull.post(&pull.push("a.py", "def (:\neval\n")).exits(0);
    assert_has(&pull.summary(), &format!("not checked again{entry}"));
    pull.post(&pull.push("a.py", "x = 1\n")).exits(0);
    assert_has(&pull.summary(), &format!("Fixed{entry}"));
    assert_eq!(pull.github().reviews, 0);
}

#[test]
fn comments_land_on_ranges_removed_lines_and_renamed_files() {
    let kept = function(6).replace("f()", "g()");
    let pull = Pull::open(&[("long.py", &function(8)), ("old.py", &format!("{kept}check()\n"))]);
    pull.repo.git(&["mv", "old.py", "new.py"]);
    pull.repo.write("new.py", kept).write("long.py", function(9));
    pull.post(&pull.push("a.py", "é = eval(\r\n    a) + 1\r\n")).exits(0);
    assert_eq!(pull.comments(), ["a.py:2", "long.py:6", "new.py:7 LEFT"]);
    let range = pull.github().comments[0].clone();
    assert_eq!(range["start_line"], 1);
    assert_has(body(&range), "```suggestion\né = parse(a) + 1\n```");
}

#[test]
fn a_report_of_the_merge_commit_is_put_on_the_lines_of_the_head() {
    let pull = Pull::open(&[("a.py", &function(7))]);
    pull.push("a.py", &(function(7) + "eval(a)\n"));
    pull.repo.git(&["checkout", "-q", "main"]);
    pull.repo.write("a.py", format!("import os\n{}", function(7))).commit("ahead");
    pull.repo.shell("git checkout -q --detach && git merge -q --no-ff -m merge topic");
    let report = pull.review(&[]);
    assert_eq!(report["findings"][0]["line"], 9);
    pull.post(&report).exits(0);
    assert_eq!(pull.comments(), ["a.py:8"]);
}

#[test]
fn a_large_report_is_capped_and_never_repeated() {
    let pull = Pull::open(&[]);
    let report =
        pull.push("a.py", &(0..600).map(|n| format!("eval(a{n})\n")).collect::<Vec<_>>().concat());
    assert_has(&pull.post(&report).exits(0).stdout, "30 new comments, 570 in the summary");
    assert_has(&pull.summary(), " more\n");
    let listed = pull.summary();
    pull.post(&report).exits(0);
    let places: std::collections::HashSet<_> = pull.comments().into_iter().collect();
    assert_eq!(places.len(), pull.comments().len());
    assert!(places.iter().all(|place| !listed.contains(&format!("`{place}`"))));
}

#[test]
fn a_silent_report_makes_no_request() {
    let (pull, mut report) = Pull::with_finding();
    report["mode"] = "silent".into();
    assert_has(&pull.post(&report).exits(0).stderr, "silent");
    assert!(pull.github().log.is_empty());
}
