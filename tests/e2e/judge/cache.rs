//! A verdict is paid for once, and does not flip.

use std::process::Stdio;
use std::sync::{Barrier, mpsc};

use super::*;

/// It would flip any verdict that it is asked for again.
fn fickle() -> Server {
    Server::judging(|call, lead| if call.number == 0 { lead.confirm() } else { lead.dismiss() })
}

#[test]
fn a_rename_and_a_reformat_make_no_call() {
    let (sandbox, server) = (change(&["pass"]), Server::confirming());
    let code = function("f", &["send(user)", "wipe(user)"]);
    sandbox.write("lens.py", &code).write("old.py", &code).commit("base");
    sandbox.git(&["mv", "old.py", "new.py"]);
    for edited in
        [code.replace("user", "person"), code.replace("(user)", "(\n        user,\n    )")]
    {
        sandbox.write("lens.py", edited);
        review(&sandbox, &server, &MODEL).exits(0);
        assert!(server.calls().is_empty());
    }
}

#[test]
fn a_second_run_a_line_shift_and_a_rebase_make_no_call() {
    let (sandbox, server) = (change(&["pass"]), fickle());
    let file =
        |above: &str, body| format!("{above}start()\n\n\n{}", function("f", &["first()", body]));
    sandbox.write("a.py", file("", "pass")).commit("base").git(&["checkout", "-qb", "topic"]);
    sandbox.write("a.py", file("", "send(user)")).commit("lead");
    let expect = |line: u32, cached: bool| {
        let finding = &review(&sandbox, &server, &MODEL).exits(0).json()["findings"][0];
        assert_eq!(finding["verdict"]["evidence"][0]["line"], line);
        assert_eq!(finding["verdict"]["votes"][0]["from_cache"], cached);
        assert_eq!(server.calls().len(), 1);
    };
    expect(6, false);
    expect(6, true);
    sandbox.git(&["checkout", "-q", "main"]);
    sandbox.write("a.py", file("one()\n", "pass")).commit("upstream");
    sandbox.git(&["rebase", "-q", "main", "topic"]);
    expect(7, true);
    sandbox.write("a.py", file("one()\ntwo()\n", "send(user)"));
    expect(8, true);
}

#[test]
fn another_context_rule_or_model_is_asked_afresh() {
    let (sandbox, server) = (change(&["send(user)"]), Server::confirming());
    let calls = |arguments: &[&str]| {
        review(&sandbox, &server, arguments).exits(0).json()["usage"]["model_calls"].clone()
    };
    assert_eq!(calls(&["--model=openai:small", "--no-cache"]), 1);
    assert_eq!([calls(&MODEL), calls(&MODEL)], [1, 0]);
    assert_eq!(calls(&["--model=openai:small", "--no-cache"]), 1);
    assert_eq!(calls(&["--model=openai:other"]), 1);
    sandbox.write("a.py", function("f", &["user = scrub(user)", "send(user)"]));
    assert_eq!(calls(&MODEL), 1);
    for (old, new) in [("data private", "data large"), ("passport", "diary"), ("may leak", "leaks")]
    {
        sandbox.write("../plans", compiled(&RULES.replace(old, new)));
        assert_eq!(calls(&MODEL), 1);
    }
    assert_eq!(sandbox.git(&["status", "--short", "--ignored"]), "?? a.py\n");
}

#[test]
fn a_damaged_vote_is_asked_again_and_replaced() {
    let (sandbox, server) = (change(&["send(user)"]), Server::confirming());
    review(&sandbox, &server, &MODEL).exits(0);
    let path = sandbox.shell("ls ../cache/votes/*");
    let vote = String::from_utf8(sandbox.read(path.trim())).unwrap();
    for (round, damaged) in ["", &vote[..30], &vote.replace("send", "sand")].iter().enumerate() {
        sandbox.write(path.trim(), damaged);
        assert_eq!(review(&sandbox, &server, &MODEL).exits(0).sites("findings"), ["leak a.py:2"]);
        assert_eq!(server.calls().len(), round + 2);
        assert_eq!(sandbox.read(path.trim()), vote.as_bytes());
    }
}

#[test]
fn a_cache_that_cannot_be_written_loses_no_verdict() {
    let sandbox = change(&["send(user)"]);
    sandbox.write("../cache", "a file");
    let output = review(&sandbox, &Server::confirming(), &MODEL).exits(0);
    assert_eq!(output.sites("findings"), ["leak a.py:2"]);
}

#[test]
fn concurrent_runs_agree_even_if_the_model_does_not() {
    let (sandbox, both_asked) = (change(&["send(user)"]), Barrier::new(2));
    let server = Server::judging(move |call, lead| {
        both_asked.wait();
        if call.number == 0 { lead.confirm() } else { lead.dismiss() }
    });
    let run = || review(&sandbox, &server, &MODEL).exits(0).sites("findings");
    let [one, other] = std::thread::scope(|scope| {
        [scope.spawn(run), scope.spawn(run)].map(|run| run.join().unwrap())
    });
    assert_eq!([&other, &run()], [&one; 2]);
    assert_eq!(server.calls().len(), 2);
}

#[test]
fn a_killed_run_keeps_what_it_paid_for() {
    let (sandbox, (sender, third_call)) = (files_with_leads(3), mpsc::channel());
    sandbox.write("../config.toml", "[models.'openai:small']\nconcurrency = 1");
    let server = Server::judging(move |call, lead| {
        if call.number == 2 {
            sender.send(()).unwrap();
            std::thread::sleep(PATIENCE);
        }
        lead.confirm()
    });
    let mut child = command(&sandbox, &server, &MODEL).stdout(Stdio::null()).spawn().unwrap();
    third_call.recv_timeout(PATIENCE).unwrap();
    child.kill().unwrap();
    child.wait().unwrap();
    let usage = &review(&sandbox, &server, &MODEL).exits(0).json()["usage"];
    assert_eq!([&usage["cached_votes"], &usage["model_calls"]], [2, 1]);
}
