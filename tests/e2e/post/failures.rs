//! Paging, rate limits, rejections and tokens.

use serde_json::json;

use super::github::{BOT, error};
use super::{Pull, assert_has};

#[test]
fn every_page_is_read() {
    let (pull, report) = Pull::with_finding();
    for index in 0..205 {
        let mut github = pull.github();
        let comment = github.comment("someone", json!({"body": "Nice"}));
        github.conversation.push(comment.clone());
        github.comments.push(comment);
        github.files.insert(0, json!({"filename": format!("{index}.png")}));
    }
    assert_has(&pull.post(&report).exits(0).stdout, "1 new comment,");
    pull.post(&report).exits(0);
    assert_eq!(pull.github().writes(), 2);
}

#[test]
fn rate_limits_are_waited_out_unless_they_are_long() {
    let (pull, report) = Pull::with_finding();
    let spent = |reset| {
        error(403, "API rate limit exceeded")
            .header("x-ratelimit-remaining", "0")
            .header("x-ratelimit-reset", reset)
    };
    pull.github().once("GET /pulls/7", move |_, _| spent("99999999999"));
    pull.post(&report).refuses("post again in");
    assert_eq!(pull.github().log.len(), 1);

    pull.github().once("GET /pulls/7/files", move |_, _| spent("1"));
    pull.github().once("POST /issues", |_, _| error(429, "Slow down").header("retry-after", "0"));
    pull.github().once("POST /pulls", |_, _| error(403, "Slow down").header("retry-after", "0"));
    pull.post(&report).exits(0);
    assert_eq!(pull.comments(), ["a.py:1"]);
    assert_has(&pull.summary(), "1 finding");
}

#[test]
fn a_write_whose_answer_is_lost_is_not_repeated() {
    let (pull, report) = Pull::with_finding();
    for write in ["POST /issues", "POST /pulls"] {
        pull.github().once(write, |github, request| {
            github.answer(request);
            error(502, "Bad Gateway").header("retry-after", "0")
        });
    }
    pull.post(&report).exits(0);
    assert_eq!(pull.comments(), ["a.py:1"]);
    assert_has(&pull.summary(), "1 finding");
}

#[test]
fn what_a_rejected_review_did_not_keep_goes_in_the_summary() {
    let pull = Pull::open(&[]);
    let report = pull.push("a.py", "eval(a)\neval(b)\n");
    pull.github().once("POST /pulls", |github, request| {
        let kept = github.comment(BOT, request.body["comments"][0].clone());
        github.comments.push(kept);
        error(422, "Line could not be resolved")
    });
    assert_has(&pull.post(&report).exits(0).stderr, "Line could not be resolved");
    pull.post(&report).exits(0);
    assert_eq!(pull.comments(), ["a.py:1"]);
    assert_has(&pull.summary(), "`a.py:2`");
    assert!(!pull.summary().contains("`a.py:1`"));
}

#[test]
fn a_push_during_a_wait_stops_the_older_run() {
    let (pull, report) = Pull::with_finding();
    pull.github().once("POST /issues", |github, _| {
        github.head = "f".repeat(40);
        error(429, "Slow down").header("retry-after", "0")
    });
    pull.post(&report).refuses("stale");
    assert_eq!(pull.github().writes(), 1);
}

#[test]
fn a_read_only_token_is_an_error_except_in_a_forks_own_job() {
    let (pull, report) = Pull::with_finding();
    pull.github().is_read_only = true;
    let event = |from| {
        json!({"pull_request": {"number": 7, "base": {"repo": {"full_name": "o/r"}},
            "head": {"sha": report["head"], "repo": {"full_name": from}}}})
    };
    pull.post_on("pull_request", &event("o/r"), &report).refuses("pull-requests: write");
    pull.post_on("pull_request_target", &event("fork/r"), &report).refuses("pull-requests: write");
    let output = pull.post_on("pull_request", &event("fork/r"), &report).exits(0);
    assert_has(&output.stderr, "::warning::Nothing was posted");
    assert_has(&output.stdout, "Do not evaluate text.");
}

#[test]
fn users_and_apps_know_their_own_comments() {
    let (pull, report) = Pull::with_finding();
    pull.github().login = "app[bot]".into();
    pull.post(&report).refuses("--author 'app[bot]'");
    assert!(pull.github().conversation.is_empty() && pull.comments().is_empty());
    for _ in 0..2 {
        pull.post_with(&report, |it| it.args(["--pull", "7", "--author", "App[bot]"])).exits(0);
    }
    assert_eq!(pull.comments().len(), 1);
    pull.github().login = "someone".into();
    for _ in 0..2 {
        pull.post(&report).exits(0);
    }
    assert_eq!(pull.comments().len(), 2);
}

#[test]
fn bad_input_is_named_before_any_request() {
    let (pull, report) = Pull::with_finding();
    pull.post(&json!({"findings": 1})).refuses("is not a report");
    for (field, value, words) in
        [("version", json!(2), "version 2"), ("head", json!("../../x"), "no head commit")]
    {
        let mut report = report.clone();
        report[field] = value;
        pull.post(&report).refuses(words);
    }
    pull.post_with(&report, |it| it).refuses("--pull");
    pull.post_with(&report, |it| it.args(["--repo", "o/.."])).refuses("OWNER/NAME");
    pull.post_with(&report, |it| it.env("GITHUB_TOKEN", "")).refuses("GITHUB_TOKEN is not set");
    pull.post_with(&report, |it| it.env("GITHUB_TOKEN", "a\nb")).refuses("no token has");
    assert!(pull.github().log.is_empty());
}
