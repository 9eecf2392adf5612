//! `run --record` and `noticer eval`. Each expected figure is worked out in a comment, and the
//! intervals are those of published tables of Wilson's 95% interval.

use serde_json::{Value, json};

use super::*;
use crate::server::{error, unsure};

const PRICES: &str = "[models.\"openai:small\"]\ninput_price = 1.1\noutput_price = 3.7\n";

fn eval(sandbox: &Sandbox, server: &Server, arguments: &str) -> Output {
    let mut command = sandbox.command(BINARY);
    command.env("NOTICER_CONFIG", sandbox.path("../config.toml"));
    Output::of(server.serves(&mut command).arg("eval").args(arguments.split(' ')))
}

fn record(sandbox: &Sandbox, server: &Server, arguments: &str) -> Output {
    let arguments = format!("--no-cache --record {arguments}");
    review(sandbox, server, &arguments.split(' ').collect::<Vec<_>>())
}

fn share(rate: &Value) -> String {
    format!("{}/{}", rate["count"], rate["total"])
}

fn column(rows: &Value, read: impl Fn(&Value) -> String) -> String {
    rows.as_array().unwrap().iter().map(read).collect::<Vec<_>>().join(" ")
}

fn shares(rows: &Value, field: &str) -> String {
    column(rows, |row| share(&row[field]))
}

/// Dismisses the leads that mention the weather.
fn sensible() -> Server {
    Server::judging(|_, lead| match lead.text(lead.line).contains("weather") {
        true => lead.dismiss(),
        false => lead.confirm(),
    })
}

fn sarif(places: &[(&str, u32, u32)]) -> String {
    let result = |(uri, first, last): &(&str, u32, u32)| {
        let region = json!({"startLine": first, "endLine": last});
        let place =
            json!({"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}});
        json!({"ruleId": "rival-rule", "message": {"text": "Rival says."}, "locations": [place]})
    };
    let results: Vec<_> = places.iter().map(result).collect();
    json!({"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "rival"}}, "results": results}]})
        .to_string()
}

#[test]
fn each_head_and_model_has_one_record() {
    let (sandbox, server) = (change(&["send(user)", "send(weather)"]), sensible());
    let records = || -> Vec<Value> {
        let files = sandbox.path("../r").read_dir().unwrap().map(|it| it.unwrap().path());
        files.map(|path| serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()).collect()
    };
    record(&sandbox, &server, "../r --model openai:small").exits(0);
    let report = record(&sandbox, &server, "../r --model openai:small").exits(0).json();
    let [kept] = &records()[..] else { panic!("not one record") };
    assert_eq!((&kept["report"], &kept["model"]), (&report, &json!("openai:small")));
    assert_eq!(kept["leads"][1]["dossier"]["site"]["lines"][2]["text"], "    send(weather)");
    record(&sandbox, &server, "../r --model openai:other").exits(0);
    sandbox.write("a.py", "send(user)\n");
    let recorded = record(&sandbox, &server, "../r --no-judge");
    assert_eq!(recorded, review(&sandbox, &server, &["--no-judge"]));
    record(&sandbox, &server, "../r --model openai:small").exits(0);
    assert_eq!(records().len(), 4);

    eval(&sandbox, &server, "compare ../r ../r").refuses("--reference-model");
    let both = "compare ../r ../r --reference-model openai:small --candidate-model";
    eval(&sandbox, &server, &format!("{both} openai:small")).exits(0);
    let partial = eval(&sandbox, &server, &format!("{both} openai:other")).exits(3);
    assert!(partial.stdout.contains("the candidate has no record"));
    record(&sandbox, &server, "a.py").refuses("cannot record in a.py");
    sandbox.write("../r/new.json", r#"{"record_version": 2}"#);
    eval(&sandbox, &server, "rules ../r").refuses("version 2");
}

#[test]
fn compare_pairs_one_to_one_and_holds_the_candidate_to_its_bars() {
    let (sandbox, server) = (change(&["pass"]), sensible());
    // 10-20 must leave 12 to 11-12 and take 18. The second at line 1 and the one in b.py are lost.
    let old =
        [("a.py", 1, 1), ("a.py", 1, 1), ("a.py", 10, 20), ("a.py", 11, 12), ("b.py", 30, 30)];
    let new = [("./a.py", 1, 1), ("file:///ci/a.py", 12, 12), ("a.py", 18, 18), ("a.py", 30, 30)];
    sandbox.write("../old", sarif(&old)).write("../new", format!("\u{feff}{}", sarif(&new)));
    let compare = || eval(&sandbox, &server, "compare ../old ../new --format json");
    let result = compare().exits(1);
    assert_eq!(result.sites("lost"), ["rival-rule a.py:1", "rival-rule b.py:30"]);
    assert_eq!(result.sites("gained"), ["rival-rule a.py:30"]);
    let recall = json!({"count": 3, "total": 5, "rate": 0.6, "interval": [0.2307, 0.8824]});
    assert_eq!(result.json()["recall"], recall);
    for (bars, code) in [
        ("min-recall = 0.6", 0),
        ("min-recall = 0.61", 1),
        ("min-recall = 60", 2),
        ("min-recall = 0\nmin-precision = 0.5", 3),
        ("min-recall = 0\nmax-cost-ratio = 2", 3),
    ] {
        sandbox.write("noticer.toml", format!("[eval]\n{bars}"));
        compare().exits(code);
    }
}

#[test]
fn leads_are_not_findings_and_cost_has_a_bar() {
    let (sandbox, server) = (change(&["eval(user)", "send(user)", "send(weather)"]), sensible());
    record(&sandbox, &server, "../old --model openai:small").exits(0);
    record(&sandbox, &server, "../idle --no-judge").exits(0);
    let result = eval(&sandbox, &server, "compare ../old ../idle --format json").exits(1);
    assert_eq!(
        (result.sites("lost"), result.sites("gained")),
        (vec!["leak a.py:3".into()], vec![])
    );
    record(&sandbox, &Server::new(|_| error(400, "no")), "../cut --model openai:small").exits(3);
    eval(&sandbox, &server, "compare ../old ../cut").exits(3);

    // Doubt takes a second call of the same size.
    let doubter = Server::judging(|_, lead| unsure(lead.confirm()));
    record(&sandbox, &doubter, "../dear --model openai:small").exits(0);
    sandbox.write("noticer.toml", "[eval]\nmax-cost-ratio = 1.5");
    let result = eval(&sandbox, &server, "compare ../old ../dear").exits(1);
    assert!(result.stdout.contains("Missed: the cost ratio is 2.00"), "{}", result.stdout);
}

#[test]
fn the_judge_cannot_tell_whose_finding_it_scores() {
    let sandbox = change(&["eval(user)", "eval(weather)", "show(weather)", "show(weather, 2)"]);
    let server = sensible();
    sandbox.write("../ours", review(&sandbox, &server, &[]).stdout);
    sandbox.write("../theirs", sarif(&[("a.py", 2, 2), ("a.py", 4, 4), ("a.py", 5, 5)]));
    let flags = "--judge openai:small --no-cache --format json";
    let result = eval(&sandbox, &server, &format!("compare ../ours ../theirs {flags}")).exits(1);
    // Only line 2 is confirmed.
    let precision = |side: &str| share(&result.json()[side]["precision"]);
    assert_eq!([precision("reference"), precision("candidate")], ["1/2", "1/3"]);
    eval(&sandbox, &server, &format!("compare ../theirs ../ours {flags}")).exits(1);
    let [first, swapped] = &server.calls()[..] else { panic!("not two calls") };
    assert_eq!(first.request.body, swapped.request.body);
    let prompt = first.request.body.to_string();
    assert!(["ival", "no-eval", "Evaluates"].iter().all(|word| !prompt.contains(word)), "{prompt}");

    sandbox.write("../theirs", sarif(&[("a.py", 2, 3), ("gone.py", 1, 1)]));
    let result = eval(&sandbox, &server, &format!("compare ../ours ../theirs {flags}")).exits(3);
    assert_eq!(result.json()["gaps"], json!(["the judge cannot be shown gone.py:1"]));
}

#[test]
fn models_are_scored_on_examples_whose_answer_they_are_not_shown() {
    let sandbox = change(&["pass"]);
    let rule = r#"rule leak { tier judgment match `send($X)` message "Sends." ask "Private?"
        confirms python "send(passport)" confirms python "send(salary)"
        dismisses python "send(weather)" dismisses python "send(motto)" }"#;
    sandbox.write("../leak.rules", rule);
    let server = Server::new(|call| match call.model() {
        "mute" => call.says("Hm."),
        model => call.verdicts(|lead| match model == "wise" && lead.text(1).contains("weather") {
            true => lead.dismiss(),
            false => lead.confirm(),
        }),
    });
    let models = "--reference openai:wise --model openai:keen --model openai:mute";
    let arguments = format!("models --rules ../leak.rules {models} --format json");
    let result = eval(&sandbox, &server, &arguments).exits(3);
    // Both are wrong about the motto, and keen also about the weather.
    let rows = &result.json()["models"];
    assert_eq!(shares(rows, "answered"), "4/4 4/4 0/4");
    assert_eq!(shares(rows, "accuracy"), "3/4 2/4 0/0");
    assert_eq!(shares(rows, "agreement"), "0/0 3/4 0/0");
    assert_eq!(rows[0]["accuracy"]["interval"], json!([0.3006, 0.9544]));
    // 20 tokens a call, and an invalid reply is asked for twice.
    assert_eq!(column(rows, |row| row["spent"]["output_tokens"].to_string()), "80 80 160");
    for call in server.calls() {
        assert!(!call.system().contains(call.leads()[0].text(1)));
        assert_eq!(call.system().matches("An example to").count(), 3);
    }
    assert_eq!((eval(&sandbox, &server, &arguments), server.calls().len()), (result, 16));
}

#[test]
fn a_failure_of_the_server_is_not_saved_as_the_models_answer() {
    let sandbox = change(&["send(user)"]);
    let server = Server::new(|call| match call.number {
        0 => call.says("Hm.").into(),
        1 => error(400, "not now"),
        _ => call.verdicts(|lead| lead.confirm()).into(),
    });
    record(&sandbox, &server, "../r --no-judge").exits(0);
    eval(&sandbox, &server, "models ../r --model openai:small").exits(3);
    eval(&sandbox, &server, "models ../r --model openai:small").exits(0);
}

#[test]
fn ladders_are_replayed_on_saved_verdicts() {
    let sandbox = change(&["pass"]);
    // The screen's answer, then the panel's. The last two leads allow no shortcut.
    let leads = [
        "send(y_y)",
        "send(y_n)",
        "send(n_n)",
        "send(n_n)",
        "send(n_y)",
        "send(u_y)",
        "wipe(y_n)",
        "spawn(n_y)",
    ];
    for (file, lead) in leads.iter().enumerate() {
        sandbox.write(&format!("m{file}.py"), function("f", &[lead]));
    }
    let server = Server::judging(|call, lead| {
        let says = |mark| lead.text(lead.line).contains(mark);
        match call.model() {
            "small" if says("(u") => unsure(lead.dismiss()),
            "small" if says("(y") => lead.confirm(),
            "a" | "b" if says("y)") => lead.confirm(),
            _ => lead.dismiss(),
        }
    });
    sandbox.write("../config.toml", PRICES);
    record(&sandbox, &server, "../r --no-judge").exits(0);
    let arguments = "ladder ../r --model openai:small --panel openai:a --panel openai:b --panel openai:c --verdicts ../v --format json";
    eval(&sandbox, &server, &format!("{arguments} --budget 1")).exits(3);
    let first = eval(&sandbox, &server, arguments).exits(0);
    let (shortcuts, ladders) = (&first.json()["shortcuts"], &first.json()["ladders"]);
    assert_eq!(shares(shortcuts, "fires"), "2/8 3/8");
    assert_eq!(shares(shortcuts, "panel_agrees"), "1/2 2/3");
    assert_eq!(shares(ladders, "escalated"), "8/8 6/8 5/8 3/8");
    assert_eq!(shares(ladders, "agreement"), "8/8 7/8 7/8 6/8");
    assert_eq!(shares(ladders, "recall"), "4/4 4/4 3/4 3/4");
    // Seven screenings unless the ladder is full, and three calls for each escalation.
    assert_eq!(column(ladders, |row| row["spent"]["model_calls"].to_string()), "24 25 22 16");
    assert!(ladders[3]["spent"]["cost"].as_f64() > Some(0.0));
    assert_eq!((eval(&sandbox, &server, arguments), server.calls().len()), (first, 31));
}

#[test]
fn rules_count_each_lead_and_fix_once() {
    let (sandbox, server) = (change(&["pass"]), sensible());
    let push = |statements: &[&str], flags: &str| {
        sandbox.write("a.py", function("f", statements));
        record(&sandbox, &server, &format!("../r --model openai:small{flags}"));
    };
    push(&["eval(a)", "eval(b)", "eval(c)", "send(user)", "send(weather)"], "");
    push(&["eval(b)", "eval(c)", "eval(d)", "send(user)", "send(weather)"], "");
    // Neither an incomplete review, nor one without the rule, nor one of other files shows a fix.
    push(&["send(other)"], " --budget 1");
    push(&["pass"], " --only wipe");
    std::fs::remove_file(sandbox.path("a.py")).unwrap();
    record(sandbox.write("b.py", "pass\n"), &server, "../r --model openai:small");
    let rows = &eval(&sandbox, &server, "rules ../r --format json").exits(3).json()["rules"];
    assert_eq!(
        column(rows, |row| format!("{} {}", row["rule"], row["findings"])),
        r#""leak" 1 "no-eval" 4"#
    );
    assert_eq!(shares(rows, "dismissed"), "1/2 0/0");
    assert_eq!(shares(rows, "fixed"), "0/1 1/3");
    assert_eq!(rows[0]["spent"]["output_tokens"], 40);
}

#[test]
fn suggestions_wait_for_enough_evidence() {
    let (sandbox, server) = (change(&["pass"]), sensible());
    let lines = |call: &str, count| (0..count).map(|n| format!("{call}{n})\n")).collect::<String>();
    let code = [lines("send(user", 35), lines("spawn(weather", 16), lines("wipe(user", 6)];
    sandbox.write("a.py", code.concat());
    sandbox.write("lens.py", "a = 1\nb = 1\nc = 1\n").git(&["add", "lens.py"]);
    sandbox.git(&["commit", "-qm", "lens"]);
    sandbox.write("lens.py", "pay(1)\na = 1\npay(2)\nb = 1\npay(3)\nc = 1\n");
    record(&sandbox, &server, "../r --model openai:small").exits(1);
    let text = eval(&sandbox, &server, "rules ../r").exits(0).stdout;
    let advice: Vec<_> = text.lines().filter_map(|line| line.split(": ").nth(1)).collect();
    assert_eq!(advice, ["promote it to mechanical", "write a detector", "tighten its match"]);
    assert!(
        text.contains("0/6 0% (0-39)") && text.contains("3 of its findings call `pay`"),
        "{text}"
    );
}
