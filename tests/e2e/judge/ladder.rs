//! Who is asked, and whose word stands.

use serde_json::Value;

use super::*;
use crate::server::{Lead, error, unsure};

type Verdict = fn(&Lead) -> Value;

const YES: Verdict = Lead::confirm;
const NO: Verdict = Lead::dismiss;
const PERHAPS: Verdict = |lead| unsure(lead.confirm());
const PERHAPS_NOT: Verdict = |lead| unsure(lead.dismiss());

/// The models asked, and the list in which the lead ends up.
fn climb(statement: &str, settings: &str, small: Verdict, large: Verdict) -> String {
    let sandbox = change(&[statement]);
    sandbox.write("noticer.toml", format!("[judge]\n{settings}"));
    let server = Server::judging(
        move |call, lead| if call.model() == "small" { small(lead) } else { large(lead) },
    );
    let output = review(&sandbox, &server, &TWO_MODELS);
    let lists = ["findings", "dismissed", "leads"].into_iter();
    let lists: String = lists.filter(|list| !output.sites(list).is_empty()).collect();
    format!("{} -> {lists}, exit {}", server.models().join(" "), output.code)
}

#[test]
fn confidence_stands_and_doubt_goes_to_the_deep_model() {
    assert_eq!(climb("send(user)", "", YES, NO), "small -> findings, exit 0");
    assert_eq!(climb("send(user)", "", NO, YES), "small -> dismissed, exit 0");
    assert_eq!(climb("send(user)", "", PERHAPS, NO), "small large -> dismissed, exit 0");
    assert_eq!(climb("send(user)", "", PERHAPS_NOT, YES), "small large -> findings, exit 0");
}

#[test]
fn each_shortcut_can_be_switched_off() {
    let (yes, no) = ("trust-confirmations = false", "trust-dismissals = false");
    assert_eq!(climb("send(user)", yes, YES, NO), "small large -> dismissed, exit 0");
    assert_eq!(climb("send(user)", yes, NO, YES), "small -> dismissed, exit 0");
    assert_eq!(climb("send(user)", no, NO, YES), "small large -> findings, exit 0");
    assert_eq!(climb("send(user)", no, YES, NO), "small -> findings, exit 0");
}

#[test]
fn an_error_is_never_settled_on_the_cheap_models_word() {
    assert_eq!(climb("wipe(user)", "", YES, NO), "small large -> dismissed, exit 0");
    assert_eq!(climb("wipe(user)", "", NO, YES), "small large -> findings, exit 1");
    for cheap in [YES, NO] {
        let outcome = climb("wipe(user)", "", cheap, |lead| lead.cite(&[]));
        assert_eq!(outcome, "small large large -> leads, exit 3");
    }
}

#[test]
fn a_deep_rule_skips_the_screen() {
    assert_eq!(climb("spawn(user)", "", NO, YES), "large -> findings, exit 0");
}

#[test]
fn one_model_fills_both_seats_and_looks_twice() {
    for flag in ["--model", "--deep-model"] {
        let server = Server::confirming();
        review(&change(&["wipe(user)"]), &server, &[flag, "openai:only"]).exits(1);
        assert_eq!(server.models(), ["only", "only"]);
    }
}

#[test]
fn a_lead_that_the_screen_declines_goes_to_another_model_for_good() {
    for (status, why) in [(400, "prompt is too long"), (403, "flagged")] {
        let server = Server::new(move |call| match call.model() {
            "small" => error(status, why),
            _ => call.verdicts(YES).into(),
        });
        let sandbox = change(&["send(user)"]);
        for _ in 0..2 {
            let output = review(&sandbox, &server, &TWO_MODELS).exits(0);
            assert_eq!(output.sites("findings"), ["leak a.py:2"]);
            assert_eq!(server.models(), ["small", "large"]);
        }
    }
}

/// Each member votes as its name says.
fn panel(members: &[&str]) -> (Output, Server) {
    let server = Server::judging(|call, lead| match call.model() {
        "small" => PERHAPS(lead),
        "yes" => YES(lead),
        "no" => NO(lead),
        _ => Value::Null,
    });
    let flags = Vec::from_iter(members.iter().map(|name| format!("--panel=openai:{name}")));
    let arguments = Vec::from_iter(MODEL.into_iter().chain(flags.iter().map(String::as_str)));
    (review(&change(&["send(user)"]), &server, &arguments), server)
}

#[test]
fn a_panel_votes_blind_and_needs_a_majority_of_its_members() {
    let (output, server) = panel(&["no", "yes", "yes"]);
    let report = output.exits(0).json();
    assert_eq!(report["findings"][0]["verdict"]["votes"].as_array().unwrap().len(), 4);
    let calls = server.calls();
    let prompts = Vec::from_iter(calls.iter().map(|call| &call.request.body["messages"]));
    assert_eq!(prompts, [prompts[0]; 4]);

    assert_eq!(panel(&["no", "mute", "no"]).0.exits(0).sites("dismissed"), ["leak a.py:2"]);
    assert_gap(&panel(&["yes", "no"]).0, "tied");
    assert_gap(&panel(&["yes", "mute", "mute"]).0, "exactly one verdict");
}

#[test]
fn a_shadow_lead_is_judged_but_neither_blocks_nor_leaves_a_gap() {
    let sandbox = change(&["wipe(user)"]);
    sandbox.write("../plans", compiled(&RULES.replace("severity error", "severity error shadow")));
    review(&sandbox, &Server::new(|_| error(400, "odd")), &MODEL).exits(0);
    let report = review(&sandbox, &Server::confirming(), &MODEL).exits(0).json();
    assert_eq!(report["shadow"][0]["verdict"]["explanation"], "It is real.");
}
