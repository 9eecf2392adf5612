//! What a run spends, what it says that it spent, and what caps it.

use std::sync::{Condvar, Mutex};

use serde_json::Value;

use super::*;

const PRICES: &str = "
models.'openai:small' = { input_price = 1, cached_price = 0.5, output_price = 4 }
models.'anthropic:large' = { input_price = 10, cached_price = 1, output_price = 50 }";

/// Calls, fresh, cached and output tokens, and millionths of a dollar.
fn figures(spent: &Value) -> [u64; 5] {
    let count = |name: &str| spent[name].as_u64().unwrap();
    let cost = (spent["cost"].as_f64().unwrap() * 1e6).round() as u64;
    [
        count("model_calls"),
        count("input_tokens"),
        count("cached_tokens"),
        count("output_tokens"),
        cost,
    ]
}

#[test]
fn spending_is_reported_by_model_and_by_rule() {
    let (sandbox, server) = (change(&["send(user)", "wipe(user)"]), Server::confirming());
    sandbox.write("../config.toml", PRICES);
    let arguments = [&TWO_MODELS[..], &["--no-cache", "-v", "--format", "text"]].concat();
    let text = review(&sandbox, &server, &arguments).exits(1).stdout;
    assert!(text.contains("2 calls, 200 fresh and 80 cached tokens in, 40 out, $0.0022"), "{text}");
    assert!(text.contains("anthropic:large: 1 call") && text.contains("leak: 1 call"), "{text}");

    let usage = &review(&sandbox, &server, &TWO_MODELS).exits(1).json()["usage"];
    assert_eq!(figures(usage), [2, 200, 80, 40, 2240]);
    assert_eq!(figures(&usage["by_model"]["openai:small"]), [1, 100, 40, 20, 200]);
    assert_eq!(figures(&usage["by_model"]["anthropic:large"]), [1, 100, 40, 20, 2040]);
    assert_eq!(figures(&usage["by_rule"]["leak"]), [1, 50, 20, 10, 100]);
    assert_eq!(figures(&usage["by_rule"]["wipe"]), [1, 150, 60, 30, 2140]);
}

#[test]
fn a_write_to_the_providers_cache_costs_more_and_no_price_means_no_money() {
    let sandbox = change(&["send(user)"]);
    let server = Server::new(|call| {
        let mut reply = call.verdicts(|lead| lead.confirm());
        reply["usage"]["cache_creation_input_tokens"] = 200.into();
        reply
    });
    sandbox.write("../config.toml", PRICES);
    let usage =
        |model| review(&sandbox, &server, &["--model", model]).exits(0).json()["usage"].clone();
    assert_eq!(figures(&usage("anthropic:large")), [1, 300, 40, 20, 2040 + 2500]);
    assert_eq!(usage("anthropic:unpriced").get("cost"), None);
}

#[test]
fn an_estimate_calls_nothing_and_is_no_pass() {
    let (sandbox, server) = (files_with_leads(3), Server::confirming());
    sandbox.write("../config.toml", PRICES).write("a.py", function("f", &["wipe(user)"]));
    let arguments = [&TWO_MODELS[..], &["--estimate"]].concat();
    let output = review(&sandbox, &server, &arguments).exits(3);
    let report = output.json();
    assert_eq!((output.sites("leads").len(), report["gaps"].as_array().unwrap().len()), (4, 1));
    let [calls, input, _, output, cost] = figures(&report["usage"]);
    assert!(report["usage"]["estimated"] == true && input > 0 && output > 0 && cost > 0);
    assert!(server.calls().is_empty());

    sandbox
        .write("noticer.toml", "judge = { trust-confirmations = false, trust-dismissals = false }");
    assert_eq!(review(&sandbox, &server, &arguments).json()["usage"]["model_calls"], 8);
    sandbox.write("noticer.toml", "");

    review(&sandbox, &server, &TWO_MODELS).exits(1);
    assert_eq!(server.calls().len() as u64, calls);
    assert_eq!(review(&sandbox, &server, &arguments).exits(1).json()["usage"]["model_calls"], 0);
}

#[test]
fn a_spent_budget_is_a_gap() {
    let (sandbox, server) = (change(&["send(user)", "eval(user)"]), Server::confirming());
    sandbox.write("noticer.toml", "[judge]\nbudget = 10");
    let output = review(&sandbox, &server, &MODEL);
    assert_gap(&output, "budget is spent");
    assert!(output.sites("findings") == ["no-eval a.py:3"] && server.calls().is_empty());
    review(&sandbox, &server, &["--model=openai:small", "--budget=5000"]).exits(0);
}

#[test]
fn the_budget_holds_against_a_model_that_uses_all_it_may_and_errors_come_first() {
    let sandbox = files_with_leads(20);
    sandbox.write("z.py", function("f", &["wipe(user)"]));
    let server = Server::new(|call| {
        let mut reply = call.verdicts(|lead| lead.confirm());
        reply["usage"]["output_tokens"] = call.request.body["max_tokens"].clone();
        reply
    });
    let output = review(&sandbox, &server, &["--model=anthropic:small", "--budget=30000"]).exits(1);
    let report = output.json();
    let tokens = ["input_tokens", "cached_tokens", "output_tokens"]
        .map(|name| report["usage"][name].as_u64().unwrap());
    assert!(tokens.iter().sum::<u64>() <= 30_000, "{tokens:?}");
    assert!(output.sites("findings").contains(&"wipe z.py:2".into()));
    assert_eq!(report["gaps"].as_array().unwrap().len(), 21 - output.sites("findings").len());
}

#[test]
fn five_hundred_leads_in_forty_files_are_all_decided_by_concurrent_calls() {
    let sandbox = change(&["pass"]);
    for file in 0..40 {
        let leads = (file..500).step_by(40);
        let code = leads.map(|at| function(&format!("f{at}"), &[&format!("send(user.field{at})")]));
        sandbox.write(&format!("m{file}.py"), String::from_iter(code));
    }
    // No call is answered until sixteen are open.
    let (arrived, overlapped) = (Mutex::new(0), Condvar::new());
    let server = Server::new(move |call| {
        let mut count = arrived.lock().unwrap();
        *count += 1;
        overlapped.notify_all();
        let wait = overlapped.wait_timeout_while(count, PATIENCE, |count| *count < 16).unwrap().1;
        call.verdicts(|lead| if wait.timed_out() { lead.dismiss() } else { lead.confirm() })
    });
    assert_eq!(review(&sandbox, &server, &MODEL).exits(0).sites("findings").len(), 500);
    assert_eq!(server.calls().len(), 40);
}
