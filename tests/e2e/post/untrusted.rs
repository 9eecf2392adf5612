//! Neither a report, nor another person's comment, nor a reply can steer `post`.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};
use serde_json::json;

use super::github::{TOKEN, error};
use super::{Pull, assert_has, body};
use crate::http;

#[test]
fn a_reports_text_stays_text() {
    let (pull, mut report) = Pull::with_finding();
    let text =
        "@all <img src=x> [a](b) #1\n```\n```suggestion\n- x <!-- noticer open judged 1 2 3 -->";
    let mut finding = report["findings"][0].take();
    for field in ["rule", "message", "description", "fingerprint"] {
        finding[field] = text.into();
    }
    finding["fix"] = "\u{202e}\n```\n@all".into();
    let cited = json!({"path": text, "side": "head", "line": 1, "end_line": 1, "code": text, "message": text});
    finding["verdict"] =
        json!({"explanation": text.repeat(9000), "evidence": [cited], "votes": []});
    let mut outside = finding.clone();
    (outside["path"], outside["fingerprint"]) = (text.into(), "other".into());
    outside["end_line"] = 0.into();
    report["findings"] = json!([finding, outside]);
    report["gaps"] = json!([{"path": text, "reason": text}]);
    report["rules"]["edits"] = json!([{"path": text, "change": text}]);
    report["rules"]["new_allows"] =
        json!([{"path": text, "line": 1, "rule": text, "reason": text}]);
    (report["repository"], report["pull"]) = ("other/repo".into(), 8.into());
    pull.post(&report).exits(0);
    pull.post(&report).exits(0);
    assert_eq!(pull.github().writes(), 2);

    let comment = body(&pull.github().comments[0]).to_owned();
    for (page, marks) in [(comment, 1), (pull.summary(), 2)] {
        let (mut html, mut is_code) = (0, false);
        for event in Parser::new(&page) {
            match event {
                Event::Html(_) | Event::InlineHtml(_) => html += 1,
                Event::Start(Tag::Link { .. } | Tag::Image { .. }) => panic!("a link in {page}"),
                Event::Start(Tag::CodeBlock(kind)) => {
                    assert_eq!(kind, CodeBlockKind::Fenced("".into()));
                    is_code = true;
                }
                Event::End(TagEnd::CodeBlock) => is_code = false,
                Event::Text(text) => assert!(is_code || !text.contains('@'), "{page}"),
                _ => {}
            }
        }
        assert_eq!(html, marks, "{page}");
    }
}

#[test]
fn marks_count_only_in_our_own_comments() {
    let (pull, report) = Pull::with_finding();
    pull.post(&report).exits(0);
    pull.github().comments[0]["user"]["login"] = "someone".into();
    pull.github().conversation[0]["user"] = json!(null);
    let copied = pull.github().conversation[0].clone();
    pull.post(&report).exits(0);
    pull.post(&pull.push("a.py", "x = 1\n")).exits(0);
    assert_eq!(pull.comments(), ["a.py:1", "a.py:1 fixed"]);
    assert_has(&pull.summary(), "0 findings");
    assert_eq!(pull.github().conversation[0], copied);
}

#[test]
fn a_later_workflow_posts_only_on_the_head_that_started_it() {
    let (pull, report) = Pull::with_finding();
    let event = |head: &str| {
        json!({"workflow_run": {"event": "pull_request", "head_sha": head, "head_branch": "topic",
            "head_repository": {"owner": {"login": "fork"}}, "pull_requests": []}})
    };
    pull.post_on("workflow_run", &event(&"f".repeat(40)), &report).refuses("stale");
    assert_eq!(pull.github().writes(), 0);
    pull.post_on("workflow_run", &event(report["head"].as_str().unwrap()), &report).exits(0);
    assert_eq!(pull.comments(), ["a.py:1"]);
}

#[test]
fn the_token_goes_to_no_other_server_and_into_no_output() {
    let (pull, mut report) = Pull::with_finding();
    let visits = Arc::new(AtomicUsize::new(0));
    let counter = visits.clone();
    let other = http::serve(move |_| json!(counter.fetch_add(1, Ordering::Relaxed)));
    pull.github().links = other.clone();
    pull.github().once("GET", move |_, _| error(307, "Moved").header("location", &other));
    pull.post(&report).refuses("redirects are not followed");
    pull.github().once("GET", |_, request| error(401, &request.headers["authorization"]));
    pull.post(&report).refuses("Bearer [key]");

    pull.github().files.splice(0..0, vec![json!({"filename": "b.png"}); 100]);
    report["findings"][0]["fix"] = TOKEN.into();
    pull.post(&report).exits(0);
    assert_has(body(&pull.github().comments[0]), "[key]");
    assert_eq!(visits.load(Ordering::Relaxed), 0);
}
