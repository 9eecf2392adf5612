//! Where models are named, and who may name what.

use serde_json::json;

use super::*;
use crate::server::{KEY, unsure};

#[test]
fn flags_beat_the_environment_then_the_repository_then_the_users_file() {
    let sandbox = change(&["wipe(user)"]);
    let asked = |variable: &str, arguments: &[&str]| {
        let server = Server::confirming();
        let mut command = command(&sandbox, &server, arguments);
        Output::of(command.arg("--no-cache").env("NOTICER_MODEL", variable)).exits(1);
        server.models().join(" ")
    };
    sandbox.write("../config.toml", "model = 'openai:user'\npanel = ['openai:a', 'openai:b']");
    assert_eq!(asked("", &[]), "user a b");
    sandbox.write("noticer.toml", "[judge]\nmodel = 'openai:repo'\ndeep-model = 'openai:deep'");
    assert_eq!(asked("", &[]), "repo deep");
    assert_eq!(asked("openai:variable", &[]), "variable deep");
    assert_eq!(asked("openai:variable", &TWO_MODELS), "small large");
}

#[test]
fn no_judge_calls_nothing_on_purpose() {
    let server = Server::confirming();
    let output = review(&change(&["wipe(user)"]), &server, &["--model=openai:small", "--no-judge"]);
    assert_eq!(output.exits(0).sites("leads"), ["wipe a.py:2"]);
    assert!(server.calls().is_empty());
}

#[test]
fn the_repository_cannot_name_a_command_or_an_endpoint() {
    let (sandbox, server) = (change(&["wipe(user)"]), Server::confirming());
    let touch = format!("'command:touch {}'", sandbox.path("../ran").display());
    let url = format!("base_url = '{}/v1'", server.url);
    for (settings, refusal) in [
        (format!("[judge]\nmodel = {touch}"), "may not name a command"),
        (format!("[judge]\ndeep-model = {touch}"), "may not name a command"),
        (format!("[judge]\npanel = ['openai:a', {touch}]"), "may not name a command"),
        (format!("[endpoints.own]\napi = 'openai'\n{url}"), "unknown field `endpoints`"),
        (format!("[judge]\n{url}"), "unknown field `base_url`"),
        (format!("[models.'openai:a']\n{url}"), "unknown field `base_url`"),
        (format!("[judge]\nmodel = '{}'", server.url), "unknown provider"),
    ] {
        sandbox.write("noticer.toml", settings);
        review(&sandbox, &server, &[]).refuses(refusal);
    }
    assert!(server.calls().is_empty() && !sandbox.path("../ran").exists());
}

#[test]
fn named_endpoints_make_a_panel_of_vendors_each_with_its_own_key() {
    let sandbox = change(&["send(user)"]);
    let screen = Server::judging(|_, lead| unsure(lead.dismiss()));
    let (one, two) = (Server::confirming(), Server::confirming());
    let settings = format!(
        "panel = ['one:a', 'two:b']
        endpoints.one = {{ api = 'anthropic', base_url = '{}', key_env = 'ONE_KEY' }}
        endpoints.two = {{ api = 'openai', base_url = '{}/v1' }}
        models.'one:a'.effort = 'high'
        models.'two:b'.effort = 'low'",
        one.url, two.url
    );
    sandbox.write("../config.toml", settings);
    let key = format!("{KEY}-one");
    let output = Output::of(command(&sandbox, &screen, &MODEL).env("ONE_KEY", &key)).exits(0);
    assert_eq!(output.sites("findings"), ["leak a.py:2"]);
    let (one, two) = (&one.calls()[0], &two.calls()[0]);
    assert_eq!((one.key(), two.key()), (Some(key.as_str()), None));
    assert_eq!(one.request.body["output_config"]["effort"], "high");
    assert_eq!(two.request.body["reasoning_effort"], "low");
}

#[test]
fn bad_settings_are_refused_by_name() {
    let (sandbox, server) = (change(&["send(user)"]), Server::confirming());
    review(&sandbox, &server, &["--model", "small"]).refuses("expected anthropic:NAME");
    review(&sandbox, &server, &["--estimate"]).refuses("needs a model");
    for (line, word) in [
        ("effort = 'huge'", "`effort`"),
        ("input_price = -1", "price"),
        ("concurrency = 0", "`concurrency`"),
    ] {
        sandbox.write("../config.toml", format!("[models.'openai:small']\n{line}"));
        review(&sandbox, &server, &MODEL).refuses(word);
    }
    sandbox.write("../config.toml", format!("key = '{KEY}'"));
    let output = review(&sandbox, &server, &MODEL);
    assert!(!output.stderr.contains(KEY));
    output.refuses("unknown field `key`");
}

#[test]
fn a_command_reads_the_prompt_outside_the_repository_and_may_wrap_its_reply() {
    let sandbox = change(&["send(user)"]);
    let verdict =
        json!({"id": 1, "verdict": "dismissed", "confident": true, "explanation": "Fine."});
    let script = format!(
        "grep -q 'send(user)' && test ! -e a.py && echo 'Here: {} Bye.'",
        json!({"verdicts": [verdict]})
    );
    sandbox.write("../judge.sh", script);
    let output = review(&sandbox, &Server::confirming(), &["--model", "command:sh ../judge.sh"]);
    assert_eq!(output.exits(0).sites("dismissed"), ["leak a.py:2"]);
}

#[test]
fn leads_are_judged_elsewhere_as_they_would_be_here() {
    let (sandbox, server) =
        (change(&["wipe(user)", "eval(user)", "send(user)"]), Server::confirming());
    review(&sandbox, &server, &["--no-judge", "--leads", "../leads.json"]).exits(0);
    let elsewhere = Sandbox::folder();
    elsewhere.write("leads.json", sandbox.read("../leads.json"));
    let mut judge = elsewhere.command(BINARY);
    server.serves(&mut judge).args(["judge", "leads.json", "--format", "json"]).args(MODEL);
    let (there, here) =
        (Output::of(&mut judge).exits(1), review(&sandbox, &server, &MODEL).exits(1));
    assert_eq!(there.sites("findings"), ["wipe a.py:2", "no-eval a.py:3", "leak a.py:4"]);
    assert_eq!(there.sites("findings"), here.sites("findings"));
    let bodies = Vec::from_iter(server.calls().into_iter().map(|call| call.request.body));
    assert_eq!(bodies[..2], bodies[2..]);

    elsewhere.noticer(&["judge", "leads.json"]).refuses("no model is set");
    elsewhere.write("leads.json", &sandbox.read("../leads.json")[..99]);
    Output::of(&mut judge).refuses("not a file that `run --leads` wrote");
}
