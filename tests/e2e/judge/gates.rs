//! A verdict counts only if it is whole and its quotes are real.

use serde_json::{Value, json};

use super::*;
use crate::server::Lead;

#[test]
fn each_provider_confirms_and_dismisses() {
    for model in PROVIDERS {
        let server =
            Server::judging(|_, lead| if lead.line == 2 { lead.confirm() } else { lead.dismiss() });
        let output =
            review(&change(&["send(user)", "send(1)"]), &server, &["--model", model]).exits(0);
        assert_eq!(output.sites("findings"), ["leak a.py:2"]);
        assert_eq!(output.sites("dismissed"), ["leak a.py:3"]);
        let report = output.json();
        assert_eq!(report["findings"][0]["verdict"]["evidence"][0]["code"], "    send(user)");
        assert_eq!(report["dismissed"][0]["verdict"]["explanation"], "It is harmless.");
        assert_eq!((server.calls().len(), &report["leads"]), (1, &json!([])));
    }
}

#[test]
fn an_unproven_confirmation_is_asked_again_once_and_then_is_a_gap() {
    let sandbox = change(&["send(user)", "other(user)", "\ndef g():", "unseen()"]);
    let claims: [&[(i64, &str)]; 8] = [
        &[],
        &[(2, "send(password)")],
        &[(2, "other(user)")],
        &[(6, "unseen()")],
        &[(99, "send(user)")],
        &[(2, "")],
        &[(2, "(")],
        &[(2, "send(user)"), (3, "invented()")],
    ];
    for quotes in claims {
        let server = Server::judging(move |_, lead| lead.cite(quotes));
        let output = review(&sandbox, &server, &TWO_MODELS);
        assert_gap(&output, "did not quote");
        assert_eq!(server.models(), ["small", "small"], "{quotes:?}");
    }
}

#[test]
fn only_the_unproven_lead_is_asked_again() {
    let server = Server::judging(|call, lead| match (call.number, lead.line) {
        (0, 3) => lead.cite(&[(3, "invented()")]),
        _ => lead.confirm(),
    });
    let output = review(&change(&["send(user)", "send(1)"]), &server, &MODEL).exits(0);
    assert_eq!(output.sites("findings"), ["leak a.py:2", "leak a.py:3"]);
    let again = &server.calls()[1];
    assert!(again.leads().len() == 1 && again.question().contains("was not valid"));
}

#[test]
fn a_quote_may_differ_in_spacing_and_span_lines() {
    let sandbox = change(&[]);
    sandbox.write("a.py", "\u{feff}def f(user):\r\n    send(\r\n        user)\r\n");
    let server = Server::judging(|_, lead| {
        let mut verdict = lead.cite(&[(2, "send( user )")]);
        verdict["verdict"] = "Confirmed".into();
        verdict
    });
    let report = review(&sandbox, &server, &MODEL).exits(0).json();
    assert_eq!(report["findings"][0]["verdict"]["evidence"][0]["end_line"], 3);
}

#[test]
fn a_lead_needs_exactly_one_well_formed_verdict() {
    fn with(lead: &Lead, field: &str, value: Value) -> Value {
        let mut verdict = lead.dismiss();
        verdict[field] = value;
        json!([verdict])
    }
    let replies: [fn(&Lead) -> Value; 6] = [
        |_| json!([]),
        |lead| json!([lead.confirm(), lead.dismiss()]),
        |lead| with(lead, "id", 7.into()),
        |lead| with(lead, "verdict", "maybe".into()),
        |lead| with(lead, "explanation", " ".into()),
        |lead| with(lead, "confident", Value::Null),
    ];
    let sandbox = change(&["send(user)"]);
    for reply in replies {
        let server = Server::new(move |call| {
            call.says(&json!({"verdicts": reply(&call.leads()[0])}).to_string())
        });
        assert_gap(&review(&sandbox, &server, &MODEL), "verdict");
        assert_eq!(server.calls().len(), 2);
    }
}

#[test]
fn a_models_words_stay_text() {
    let server = Server::judging(|_, lead| {
        let mut verdict = lead.confirm();
        verdict["explanation"] =
            format!("Bad.\n::error::x \u{1b}[2J{}", "long ".repeat(9000)).into();
        verdict["severity"] = "error".into();
        verdict
    });
    let arguments = ["--model", "openai:small", "--format", "text"];
    let text = review(&change(&["send(user)"]), &server, &arguments).exits(0).stdout;
    assert!(text.contains("Bad.") && !text.contains('\u{1b}') && text.len() < 2000, "{text}");
    assert!(text.lines().all(|line| !line.trim_start().starts_with("::")), "{text}");
}

fn lens_change() -> Sandbox {
    let sandbox = change(&["pass"]);
    sandbox.write("lens.py", function("f", &["kept()"])).commit("base");
    sandbox.write("lens.py", function("f", &["kept()", "first()", "eval(user)", "second()"]));
    sandbox
}

#[test]
fn a_lens_gives_several_findings_and_is_told_what_is_reported() {
    let server = Server::judging(|_, lead| lead.cite(&[(5, "second()"), (3, "first()")]));
    let output = review(&lens_change(), &server, &MODEL).exits(0);
    assert_eq!(output.sites("findings"), ["lens lens.py:3", "no-eval lens.py:4", "lens lens.py:5"]);
    let findings = &output.json()["findings"];
    assert_eq!(findings[2]["message"], "Mind second().");
    assert_ne!(findings[0]["fingerprint"], findings[2]["fingerprint"]);
    assert!(server.calls()[0].question().contains("already reported: no-eval at line 4"));
}

#[test]
fn a_lens_may_find_nothing_but_may_not_cite_an_unchanged_line() {
    let sandbox = lens_change();
    let server = Server::judging(|_, lead| lead.cite(&[(2, "kept()")]));
    assert_gap(&review(&sandbox, &server, &MODEL), "did not quote");
    let output = review(&sandbox, &Server::judging(|_, lead| lead.dismiss()), &MODEL).exits(0);
    assert_eq!(output.sites("findings"), ["no-eval lens.py:4"]);
    assert_eq!(output.sites("dismissed"), ["lens lens.py:3"]);
}

#[test]
fn a_lens_may_cite_a_removed_line() {
    let sandbox = change(&["pass"]);
    sandbox.write("lens.py", function("f", &["check()", "kept()"])).commit("base");
    sandbox.write("lens.py", function("f", &["kept()"]));
    let server = Server::judging(|_, lead| lead.cite(&[(-2, "check()")]));
    let output = review(&sandbox, &server, &MODEL).exits(0);
    assert_eq!(output.sites("findings"), ["lens lens.py:2"]);
    assert_eq!(output.json()["findings"][0]["side"], "base");
}
