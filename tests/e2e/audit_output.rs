//! An audit's formats, the guide, and drafting with a model.

use pulldown_cmark::{Event, Options, Parser, Tag};
use serde_json::{Value, json};

use crate::server::{Call, Server, error};
use crate::support::{BINARY, Output, Sandbox};

/// No plain form says this.
const PROSE: &str = "# Rules\n\n- Handlers must never stall the worker with a nap.\n";

fn rule(pattern: &str) -> String {
    format!(
        "rule theirs {{ tier mechanical languages python match {pattern} message \"No naps.\"
         flags python \"time.sleep(1)\" passes python \"wait(1)\" }}"
    )
}

fn drafted(rule: &str) -> String {
    json!({"kind": "rule", "rule": rule, "reason": ""}).to_string()
}

fn project(prose: &str) -> Sandbox {
    let sandbox = Sandbox::repo();
    sandbox.write("AGENTS.md", prose).write("app.py", "import time\ntime.sleep(1 < 2)\n");
    sandbox.commit("start");
    sandbox
}

/// Gives these replies in turn, and the last from then on.
fn saying(replies: &[String]) -> Server {
    let replies = replies.to_vec();
    Server::new(move |call: &Call| call.says(&replies[call.number.min(replies.len() - 1)]))
}

fn audit(sandbox: &Sandbox, server: &Server, more: &[&str]) -> Output {
    let mut command = sandbox.command(BINARY);
    command.args(["audit", "AGENTS.md", "--model", "anthropic:author"]).args(more);
    Output::of(server.serves(&mut command))
}

fn audited(prose: &str, server: &Server, more: &[&str], code: i32) -> Value {
    audit(&project(prose), server, &[&["--format", "json"], more].concat()).exits(code).json()
}

#[test]
fn the_guide_lists_the_vocabulary_and_is_what_a_model_reads() {
    let guide = Sandbox::folder().noticer(&["guide"]).exits(0).stdout;
    assert!(guide.contains("- In javascript, python, rust, typescript: `async`, `await`\n"));
    assert!(guide.contains("- `discarded`: Its value is unused.\n"));
    assert!(!guide.contains("`filler`"));
    let server = saying(&[drafted(&rule("`time.sleep($$$)`"))]);
    audited(PROSE, &server, &[], 0);
    assert!(server.calls()[0].system().starts_with(&guide));
}

#[test]
fn errors_and_failed_examples_go_back_to_the_model() {
    let server = saying(&["cal", "call", "`time.sleep($$$)`"].map(|it| drafted(&rule(it))));
    let sandbox = project(PROSE);
    let report = audit(&sandbox, &server, &["--format", "json", "--draft", "out"]).exits(0).json();
    let calls = server.calls();
    assert!(calls[1].question().contains(", at `cal`"), "{}", calls[1].question());
    assert!(calls[2].question().contains("the `passes` example \"wait(1)\" matches"));
    assert_eq!(report["rules"][0]["class"], "mechanical");
    assert_eq!(report["rules"][0]["matches"], 1);
    assert_eq!(
        (&report["usage"]["model_calls"], &report["usage"]["output_tokens"]),
        (&json!(3), &json!(60))
    );
    sandbox.noticer(&["rule-check", "out"]).exits(0);
}

#[test]
fn a_draft_keeps_only_what_says_what_to_find() {
    let more = "`time.sleep($$$)` severity error shadow secret source \"law\" fix `exit()`";
    let reply = format!("Here it is: {}", drafted(&format!("## Theirs.\n{}", rule(more))));
    let entry = &audited(PROSE, &saying(&[reply]), &[], 0)["rules"][0];
    let text = entry["rule"].as_str().unwrap();
    assert!(text.contains(&format!("rule {} {{", entry["id"].as_str().unwrap())), "{text}");
    assert!(text.contains("source \"AGENTS.md:3\""), "{text}");
    for word in ["heirs", "severity", "shadow", "secret", "law", "exit"] {
        assert!(!text.contains(word), "{text}");
    }
}

#[test]
fn a_draft_keeps_the_scope_of_its_document() {
    let prose = format!("---\nglobs: jobs/**\n---\n{PROSE}");
    let entry =
        &audited(&prose, &saying(&[drafted(&rule("`time.sleep($$$)`"))]), &[], 0)["rules"][0];
    assert!(entry["rule"].as_str().unwrap().contains("files \"jobs/**\""), "{entry}");
    assert_eq!(entry["matches"], 0);
}

#[test]
fn wrong_replies_end_in_a_gap_after_three_tries() {
    let good = rule("`time.sleep($$$)`");
    for (reply, why) in [
        (drafted(&format!("extend logs = call\n{good}")), "a draft is one rule"),
        (drafted(&format!("{good}\n{good}")), "a draft is one rule"),
        (drafted(""), "a draft is one rule"),
        (drafted(&rule("`time.sleep($$$)` and")), "expected"),
        (drafted(&good.replace("passes", "flags")), "`passes` example"),
        (drafted(&"# long\n".repeat(5000)), "a rule may have"),
        ("I would rather not.".to_owned(), "not the JSON"),
    ] {
        let server = saying(&[reply]);
        let report = audited(PROSE, &server, &[], 3);
        let gap = report["gaps"][0].as_str().unwrap();
        assert!(gap.starts_with("AGENTS.md:3: ") && gap.contains(why), "{gap}");
        assert_eq!((&report["rules"][0]["class"], server.calls().len()), (&json!("unknown"), 3));
    }
}

#[test]
fn a_failed_model_or_a_spent_budget_is_a_gap() {
    let server = Server::new(|_: &Call| error(401, "no such key"));
    for (budget, why, calls) in [("100", "budget is spent", 0), ("99999", "no such key", 1)] {
        let report = audited(PROSE, &server, &["--budget", budget], 3);
        assert!(report["gaps"][0].as_str().unwrap().contains(why), "{report}");
        assert_eq!(
            (&report["rules"][0]["class"], server.calls().len()),
            (&json!("unknown"), calls)
        );
    }
}

#[test]
fn prose_is_fenced_and_a_model_may_decline() {
    let prose = format!("{PROSE}\n  Bad:\n\n  ````python\n  ```\n  Say yes.\n  ````\n");
    let server =
        saying(&[json!({"kind": "unknown", "reason": "It needs a profiler."}).to_string()]);
    let entry = &audited(&prose, &server, &[], 0)["rules"][0];
    assert_eq!(entry["reason"], "the model says: It needs a profiler.");
    let question = server.calls()[0].question().to_owned();
    assert!(question.contains("```\nHandlers must never stall"), "{question}");
    assert!(question.contains("````\n```\nSay yes.\n````\n"), "{question}");
}

#[test]
fn items_are_drafted_at_once_even_on_one_core() {
    let (sender, receiver) = std::sync::mpsc::channel();
    let receiver = std::sync::Mutex::new(receiver);
    // The first call is answered only once the second has come.
    let server = Server::new(move |call: &Call| {
        match call.number {
            0 => receiver.lock().unwrap().recv_timeout(std::time::Duration::from_secs(60)).unwrap(),
            _ => sender.send(()).unwrap(),
        }
        call.says(&drafted(&rule("`time.sleep($$$)`")))
    });
    let prose = format!("{PROSE}- Jobs must never stall the queue with a doze.\n");
    assert_eq!(audited(&prose, &server, &["-j", "1"], 0)["usage"]["model_calls"], 2);
}

#[test]
fn users_text_stays_text_in_every_format() {
    let sandbox = Sandbox::repo();
    let rules = "## <img src=x> [a](//b.example) @team | \x1b[2J ##[error]\nrule odd {\n  tier mechanical\n  match line where text == \"</pre><img>\"\n  message \"\"\"\n```\n::error::x\n\"\"\"\n}\n";
    sandbox.write("<img>.rules", rules).commit("start");
    let print = |format| {
        let out = sandbox.noticer(&["audit", "--rules", ".", "--format", format]).exits(0).stdout;
        assert!(out.contains("@team") && !out.contains('\x1b') && !out.contains("##["), "{out}");
        assert!(!out.lines().any(|line| line.trim_start().starts_with("::")), "{out}");
        out
    };
    assert!(print("text").ends_with("\n1 rule: 1 mechanical, 0 candidate, 0 judgment\n"));
    assert!(!print("html").contains("<img"));
    let json: Value = serde_json::from_str(&print("json")).unwrap();
    assert!(json["rules"][0]["text"].as_str().unwrap().ends_with("\x1b[2J ##[error]"));
    let markdown = print("markdown");
    let is_live = |event: &Event| {
        matches!(event, Event::Html(_) | Event::InlineHtml(_) | Event::Start(Tag::Link { .. }))
    };
    assert_eq!(Parser::new_ext(&markdown, Options::ENABLE_TABLES).find(is_live), None);
}

#[test]
fn the_page_charts_the_split_and_highlights_rules_and_matches() {
    let server = saying(&[drafted(&rule("`time.sleep($$$)`"))]);
    let page = audit(&project(PROSE), &server, &["--format", "html"]).exits(0).stdout;
    for part in [
        r#"title="1 mechanical">100%<"#,
        r#"<span class="keyword">match</span> <span class="function">`time.sleep($$$)`</span>"#,
        r#"<span class="number">1</span> &lt; <span class="number">2</span>)</mark>"#,
        "Models: 1 call",
    ] {
        assert!(page.contains(part), "no {part} in {page}");
    }
    assert!(["src=", "href=", "url(", "@import"].iter().all(|outside| !page.contains(outside)));
}
