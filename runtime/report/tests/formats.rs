//! The formats for services and agents: their limits, and what becomes of untrusted text.

use noticer_report::*;
use pulldown_cmark::{Event, Options, Parser, Tag};
use serde_json::{Value, json};

const HOSTILE: &str = "\n::stop-commands::x ##[error] \x1b[2J <b> [a](//b) @everyone {0} ``` %0A";

/// One of everything, with `text` wherever a change or a model has a say.
fn report(text: &str) -> Report {
    let cited = json!({
        "path": text, "side": "head", "line": 2, "end_line": 2, "code": text, "message": text,
    });
    let site = json!({
        "rule": "no-eval", "tier": "judgment", "severity": "warning", "path": text, "side": "head",
        "line": 3, "column": 1, "end_line": 3, "end_column": 2, "message": text,
        "fingerprint": "f00d", "description": text, "ask": text, "fix": text,
        "excerpt": { "column": 1, "text": text },
        "verdict": { "explanation": text, "evidence": [cited], "votes": [] },
    });
    let site: Finding = serde_json::from_value(site).unwrap();
    let (path, reason) = (text.to_owned(), text.to_owned());
    Report {
        rules: Provenance {
            from: Source::Base,
            commit: Some("0123456789abcdef".into()),
            given: vec![text.into()],
            edits: vec![RulesEdit { path: path.clone(), change: "edited".into() }],
            new_allows: vec![NewAllow { path, line: 9, rule: "no-eval".into(), reason }],
        },
        findings: vec![site.clone()],
        leads: vec![site],
        gaps: vec![Gap { path: text.into(), line: None, reason: text.into() }],
        ..Report::default()
    }
}

fn many(count: usize) -> Report {
    let mut report = report("text");
    report.findings = vec![report.findings[0].clone(); count];
    report.findings[count - 1].severity = noticer_grammar::Severity::Error;
    report
}

fn written(write: impl FnOnce(&mut dyn std::io::Write) -> std::io::Result<()>) -> String {
    let mut out = Vec::new();
    write(&mut out).unwrap();
    String::from_utf8(out).unwrap()
}

fn parsed(write: impl FnOnce(&mut dyn std::io::Write) -> std::io::Result<()>) -> Value {
    serde_json::from_str(&written(write)).unwrap()
}

fn github(report: &Report) -> String {
    written(|out| formats::github(report, &TextOptions::default(), out))
}

#[test]
fn the_prompt_has_reasons_evidence_and_the_rules_origin() {
    insta::assert_snapshot!(formats::agent(&report("text")));
}

#[test]
fn untrusted_text_is_no_command_or_escape() {
    let report = report(HOSTILE);
    let outputs = [
        (github(&report), 5),
        (written(|out| formats::sarif(&report, out)), 0),
        (written(|out| formats::gitlab(&report, out)), 0),
        (written(|out| formats::rdjson(&report, out)), 0),
        (formats::markdown(&report, usize::MAX), 0),
        (formats::agent(&report), 0),
    ];
    for (output, annotations) in outputs {
        let commands: Vec<_> = output.lines().filter(|it| it.trim().starts_with("::")).collect();
        assert_eq!(commands.len(), annotations, "{output}");
        assert!(commands.iter().all(|line| !line.contains("%0A")), "{output}");
        assert!(!output.contains("##[") && !output.contains('\x1b'), "{output}");
        assert!(output.contains("a new comment allows") && output.contains("0123456789"));
    }
}

#[test]
fn untrusted_text_is_no_markup() {
    let report = report(HOSTILE);
    let mut pages = vec![formats::markdown(&report, usize::MAX), formats::agent(&report)];
    let rdjson = parsed(|out| formats::rdjson(&report, out));
    let sarif = parsed(|out| formats::sarif(&report, out));
    let result = &sarif["runs"][0]["results"][0]["message"]["text"];
    assert!(!result.as_str().unwrap().contains("]("));
    let messages = rdjson["diagnostics"].as_array().unwrap().iter().map(|it| &it["message"]);
    pages.extend(messages.chain([result]).map(|it| it.as_str().unwrap().to_owned()));
    for page in pages {
        let mut in_block = false;
        for event in Parser::new_ext(&page, Options::ENABLE_TABLES) {
            match event {
                Event::Html(_) | Event::InlineHtml(_) | Event::Start(Tag::Link { .. }) => {
                    panic!("{page}")
                }
                Event::Start(tag) => in_block = matches!(tag, Tag::CodeBlock(_)),
                Event::Text(text) => assert!(in_block || !text.contains('@'), "{page}"),
                _ => {}
            }
        }
    }
}

#[test]
fn what_passes_a_limit_is_counted() {
    let report = many(30);
    let log = github(&report);
    assert_eq!(log.lines().filter(|line| line.starts_with("::warning")).count(), 10);
    assert!(log.contains("::21 more of this level are in the log. In all: 30 findings"), "{log}");
    assert_eq!(log.matches("[no-eval]: text").count(), 31);

    let page = formats::markdown(&report, 2000);
    let left_out = 31 - page.matches("#### ").count();
    assert!(page.len() <= 2000 && page.contains(&format!("**{left_out} more did not fit")));
    assert!(page.contains("#### error") && page.contains("### Gaps"));

    let issues = parsed(|out| formats::gitlab(&report, out));
    let prints = issues.as_array().unwrap().iter().map(|it| it["fingerprint"].as_str());
    assert_eq!(prints.collect::<std::collections::HashSet<_>>().len(), 34);

    let sarif = parsed(|out| formats::sarif(&many(25_001), out));
    let run = &sarif["runs"][0];
    assert_eq!(run["results"].as_array().unwrap().len(), 25_000);
    assert_eq!(run["results"][0]["level"], "error");
    assert!(run["invocations"].to_string().contains("Of 25001 findings the SARIF has 25000"));
}

#[test]
fn long_texts_are_cut_to_what_github_takes() {
    let report = report(&"𐐀_".repeat(3000));
    let sarif = parsed(|out| formats::sarif(&report, out));
    let about = &sarif["runs"][0]["tool"]["driver"]["rules"][0]["fullDescription"]["text"];
    assert!(about.as_str().is_some_and(|it| it.chars().count() <= 1024 && it.ends_with('…')));
    let log = github(&report);
    let message = log.lines().next().unwrap().rsplit("::").next().unwrap();
    assert!(message.encode_utf16().count() <= 4096 && message.ends_with('…'));
}

#[test]
fn a_silent_run_puts_only_gaps_on_the_pull_request() {
    let report = Report { mode: Mode::Silent, ..report("text") };
    let log = github(&report);
    let commands: Vec<_> = log.lines().filter(|line| line.starts_with("::")).collect();
    assert_eq!(commands, ["::warning file=text,title=noticer/gap::Not checked: text"]);
    assert!(log.contains("warning[no-eval]") && log.contains("silent mode"));
    assert_eq!(parsed(|out| formats::gitlab(&report, out)).as_array().unwrap().len(), 1);
}
