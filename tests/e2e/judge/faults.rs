//! Whatever goes wrong with a model leaves a gap, and the mechanical findings stand.

use std::net::TcpStream;

use serde_json::json;

use super::*;
use crate::http::Response;
use crate::server::{Call, KEY, error};

fn mixed() -> Sandbox {
    change(&["send(user)", "eval(user)"])
}

#[track_caller]
fn assert_survived(output: &Output, reason: &str) {
    assert_gap(output, reason);
    assert_eq!(output.sites("findings"), ["no-eval a.py:3"]);
    assert!(!output.stdout.contains(KEY) && !output.stderr.contains(KEY));
}

/// Both providers meet this fault, and give up after so many calls.
#[track_caller]
fn fails<R: Into<Response> + 'static>(script: fn(&Call) -> R, reason: &str, calls: usize) {
    let sandbox = mixed();
    for model in PROVIDERS {
        let server = Server::new(script);
        let output = review(&sandbox, &server, &["--model", model]);
        assert_survived(&output, reason);
        assert_eq!(server.calls().len(), calls, "{model}: {reason}");
        assert_eq!(output.json()["usage"]["model_calls"], calls);
    }
}

fn dismissal(call: &Call) -> String {
    json!({"verdicts": [call.leads()[0].dismiss()]}).to_string()
}

#[test]
fn an_unfinished_reply_is_discarded_even_if_it_parses() {
    fails(|call| call.stops(&dismissal(call), "max_tokens", "length"), "cut short", 2);
    fails(|call| call.stops(&dismissal(call), "refusal", "content_filter"), "refused", 1);
    fails(|call| call.stops(&dismissal(call), "schema_enforcement_failed", "error"), "stopped", 1);
}

#[test]
fn a_malformed_reply_is_a_gap() {
    fails(|call| call.says("Looks fine to me."), "malformed", 2);
    fails(|call| call.says(&dismissal(call)[..40]), "malformed", 2);
    fails(|call| call.says(&dismissal(call).repeat(2)), "malformed", 2);
    fails(|call| call.says(""), "empty", 1);
    fails(|_| json!({}), "not a finished", 1);
    fails(|_| (200, "<html>".to_owned()), "not JSON", 1);
}

#[test]
fn a_refusal_in_its_own_field_is_a_gap() {
    let message = json!({"content": null, "refusal": "I cannot."});
    let server =
        Server::new(move |_| json!({"choices": [{"message": message, "finish_reason": "stop"}]}));
    assert_survived(&review(&mixed(), &server, &MODEL), "refused: I cannot.");
}

#[test]
fn an_error_inside_a_success_is_an_error() {
    fails(|_| error(200, "upstream broke"), "upstream broke", 3);
    fails(|_| json!({"error": {"code": 402, "message": "pay first"}}), "pay first", 1);
    fails(|_| json!({"choices": [{"error": {"code": 400, "message": "odd"}}]}), "odd", 1);
}

#[test]
fn retries_follow_the_providers_rules() {
    fails(|_| error(408, "slow"), "408", 3);
    fails(|_| error(409, "clash"), "409", 3);
    fails(|_| error(429, "busy"), "429", 3);
    fails(|_| error(529, "overloaded"), "529", 3);
    fails(|_| error(400, "odd"), "400", 1);
    fails(|_| error(400, "odd").header("x-should-retry", "true"), "400", 3);
    fails(|_| error(500, "broken").header("x-should-retry", "false"), "500", 1);
    fails(|_| error(400, "prompt is too long"), "too long", 1);
}

#[test]
fn a_short_wait_is_kept_and_a_long_one_ends_the_retries() {
    fn busy(wait: &str) -> Response {
        Response::from((429, "busy".to_owned())).header("retry-after", wait)
    }
    fails(|_| busy("3600"), "busy", 1);
    fails(|_| busy("Fri, 01 Jan 2100 00:00:00 GMT"), "busy", 1);
    fails(|_| busy("3600").header("retry-after-ms", "1"), "busy", 3);
    let server = Server::new(|call| match call.number {
        0 => busy("0"),
        _ => call.verdicts(|lead| lead.confirm()).into(),
    });
    let output = review(&mixed(), &server, &MODEL).exits(0);
    assert_eq!(output.sites("findings"), ["leak a.py:2", "no-eval a.py:3"]);
}

#[test]
fn a_spend_limit_or_a_bad_key_stops_all_further_calls() {
    let sandbox = files_with_leads(5);
    sandbox.write("../config.toml", "[models.'openai:small']\nconcurrency = 1");
    for (status, error) in [
        (
            429,
            json!({"message": "capped", "details": {"error_code": "enforced_spend_limit_reached"}}),
        ),
        (429, json!({"message": "capped", "code": "insufficient_quota"})),
        (401, json!({"message": "who?"})),
        (404, json!({"message": "no such model"})),
    ] {
        let server = Server::new(move |_| (status, json!({"error": error}).to_string()));
        let report = review(&sandbox, &server, &TWO_MODELS).exits(3).json();
        assert_eq!((server.calls().len(), report["gaps"].as_array().unwrap().len()), (1, 5));
    }
}

#[test]
fn a_bad_key_is_never_shown_and_a_missing_one_is_named() {
    let (sandbox, server) = (mixed(), Server::confirming());
    let with_key = |key: &str| {
        Output::of(
            command(&sandbox, &server, &["--model", "anthropic:small"])
                .env("ANTHROPIC_API_KEY", key),
        )
    };
    assert_survived(&with_key(""), "ANTHROPIC_API_KEY is not set");
    assert_survived(&with_key(&format!("{KEY}\nx")), "characters that no key has");
    assert!(server.calls().is_empty());
    assert_survived(&with_key(&format!("old-{KEY}")), "bad key [key]");
}

#[test]
fn a_key_that_a_model_repeats_reaches_no_report_or_record() {
    let sandbox = mixed();
    let server = Server::judging(|_, lead| {
        let mut verdict = lead.confirm();
        verdict["explanation"] = format!("Your key is {KEY}.").into();
        verdict
    });
    let arguments = ["--model", "openai:small", "--leads", "../leads.json"];
    let output = review(&sandbox, &server, &arguments).exits(0).stdout;
    let records = sandbox.shell("cat ../leads.json ../cache/votes/*");
    for text in [output, records] {
        assert!(text.contains("Your key is [key].") && !text.contains(KEY), "{text}");
    }
}

#[test]
fn a_time_out_is_not_retried() {
    let sandbox = mixed();
    sandbox.write("../config.toml", "[models.'openai:small']\ntimeout = 1");
    let server = Server::new(|call| {
        std::thread::sleep(PATIENCE);
        call.says("")
    });
    let output = review(&sandbox, &server, &MODEL);
    assert_survived(&output, "timed out");
    assert_eq!(output.json()["usage"]["model_calls"], 1);
}

#[test]
fn an_unreachable_server_is_a_gap() {
    let server = Server::confirming();
    // The near end of our own connection: a port on which nothing listens, and which nothing else can take.
    let connection = TcpStream::connect(server.url.trim_start_matches("http://")).unwrap();
    let url = format!("http://me:{KEY}@{}/v1", connection.local_addr().unwrap());
    let output = Output::of(command(&mixed(), &server, &MODEL).env("OPENAI_BASE_URL", url));
    assert_survived(&output, "cannot reach http://127.0.0.1");
}

#[test]
fn a_redirect_is_not_followed() {
    let elsewhere = Server::confirming();
    let location = format!("{}/v1/chat/completions", elsewhere.url);
    let server = Server::new(move |_| error(307, "moved").header("location", &location));
    assert_survived(&review(&mixed(), &server, &MODEL), "redirects");
    assert!(elsewhere.calls().is_empty());
}

#[test]
fn a_server_that_wants_the_newer_cap_gets_it_from_then_on() {
    let (sandbox, server) = (files_with_leads(2), Server::confirming());
    sandbox.write("../config.toml", "[models.'openai:reasoner']\nconcurrency = 1");
    review(&sandbox, &server, &["--model", "openai:reasoner"]).exits(0);
    let is_newer = |call: &Call| call.request.body["max_completion_tokens"].is_u64();
    assert_eq!(Vec::from_iter(server.calls().iter().map(is_newer)), [false, true, true]);
}

#[test]
fn a_call_that_fails_whole_is_split_so_that_one_lead_cannot_sink_the_rest() {
    let server = Server::new(|call| match call.leads().iter().any(|lead| lead.line == 3) {
        true => call.stops("", "refusal", "content_filter"),
        false => call.verdicts(|lead| lead.confirm()),
    });
    let output = review(&change(&["send(1)", "send(2)", "send(3)", "send(4)"]), &server, &MODEL);
    assert_gap(&output, "refused");
    assert_eq!(output.sites("findings"), ["leak a.py:2", "leak a.py:4", "leak a.py:5"]);
}

#[test]
fn a_command_that_fails_is_a_gap() {
    let (sandbox, server) = (mixed(), Server::confirming());
    sandbox.write("../config.toml", "[models.'command:sleep 20']\ntimeout = 0.2");
    for (program, reason) in [
        ("sleep 20", "timed out"),
        ("yes", "too large"),
        ("cat", "malformed"),
        ("sh -c 'echo broke >&2; exit 4'", "broke"),
        ("./absent", "cannot run"),
    ] {
        let model = format!("command:{program}");
        assert_survived(&review(&sandbox, &server, &["--model", &model]), reason);
    }
}

#[test]
fn a_blocking_finding_outranks_a_gap() {
    let sandbox = mixed();
    sandbox.write("../plans", compiled(&RULES.replace("mechanical", "mechanical severity error")));
    let report = review(&sandbox, &Server::new(|_| error(400, "odd")), &MODEL).exits(1).json();
    assert_eq!(report["complete"], false);
}
