//! Finding the base and the head with no flags, on GitHub Actions and GitLab CI.

use serde_json::{Value, json};

use crate::support::{BINARY, Output, Sandbox};
use crate::trust::{id, project};

const ZEROS: &str = "0000000000000000000000000000000000000000";
const ABSENT: &str = "1234567890123456789012345678901234567890";

/// `topic` has two commits with a finding each. Since `fork`, `main` has pushed the first one down.
/// `merge` joins the two, and is checked out.
fn history() -> Sandbox {
    let sandbox = project();
    sandbox.shell(
        "git checkout -q main; seq 9 > a.py; git commit -qam fork; git tag fork
         git checkout -qB topic; echo 'danger(1)' >> a.py; git commit -qam one
         echo 'danger(2)' > b.py; git add .; git commit -qm two
         git checkout -q main; (echo 'danger(0)'; seq 9) > a.py; git commit -qam ahead
         git checkout -q --detach; git merge -q --no-edit topic; git tag merge
         git update-ref refs/remotes/origin/main main; git branch -qD main",
    );
    sandbox
}

fn run(sandbox: &Sandbox, variables: &[(&str, &str)], flags: &[&str]) -> Output {
    let mut command = sandbox.command(BINARY);
    Output::of(command.envs(variables.iter().copied()).args(["run", "--format=json"]).args(flags))
}

fn github(sandbox: &Sandbox, name: &str, sha: &str, mut event: Value) -> Output {
    event["repository"] = json!({"default_branch": "main"});
    let path = sandbox.write("../event.json", event.to_string()).path("../event.json");
    let variables = [
        ("GITHUB_ACTIONS", "true"),
        ("GITHUB_EVENT_NAME", name),
        ("GITHUB_EVENT_PATH", path.to_str().unwrap()),
        ("GITHUB_SHA", &id(sandbox, sha)),
    ];
    run(sandbox, &variables, &[])
}

fn gitlab(sandbox: &Sandbox, sha: &str, more: &[(&str, &str)]) -> Output {
    let sha = id(sandbox, sha);
    let always = [("GITLAB_CI", "true"), ("CI_DEFAULT_BRANCH", "main"), ("CI_COMMIT_SHA", &sha)];
    run(sandbox, &[&always, more].concat(), &[])
}

/// Both commits were reviewed, at the lines of `topic`, by the rules of `rules`.
#[track_caller]
fn reviews_topic(sandbox: &Sandbox, output: Output, rules: &str) {
    let output = output.exits(1);
    assert_eq!(output.sites("findings"), ["danger a.py:10", "danger b.py:1"]);
    let report = output.json();
    assert_eq!(report["head"], id(sandbox, "topic"));
    assert_eq!(report["base"], id(sandbox, "fork"));
    assert_eq!(report["rules"]["commit"], id(sandbox, rules));
}

fn pull(base: &str, head: &str) -> Value {
    json!({"before": ABSENT, "pull_request": {"base": {"sha": base, "ref": "main"}, "head": {"sha": head}}})
}

#[test]
fn a_pull_request_is_reviewed_at_its_own_head() {
    let sandbox = &history();
    let [fork, main, topic] = ["fork", "origin/main", "topic"].map(|name| id(sandbox, name));
    // The event's base is stale, and the merge's is not.
    reviews_topic(sandbox, github(sandbox, "pull_request", "merge", pull(&fork, &topic)), &main);
    sandbox.git(&["checkout", "-q", &main]);
    let target = |head| github(sandbox, "pull_request_target", &main, pull(&main, head));
    reviews_topic(sandbox, target(&topic), &main);
    target(ABSENT).refuses(&format!("git fetch origin {ABSENT}"));
}

#[test]
fn a_merge_group_is_reviewed_against_its_parent() {
    let sandbox = &history();
    let group = json!({"base_sha": id(sandbox, "origin/main"), "head_sha": id(sandbox, "merge")});
    let output = github(sandbox, "merge_group", "merge", json!({"merge_group": group}));
    assert_eq!(output.exits(1).sites("findings"), ["danger a.py:11", "danger b.py:1"]);
}

#[test]
fn a_push_is_reviewed_from_the_commit_before_it() {
    let sandbox = &history();
    let push = |branch: &str, before: &str, forced: bool| {
        let event =
            json!({"ref": format!("refs/heads/{branch}"), "before": before, "forced": forced});
        github(sandbox, "push", "topic", event)
    };
    let first = id(sandbox, "topic~1");
    assert_eq!(push("topic", &first, false).sites("findings"), ["danger b.py:1"]);
    for (before, forced) in [(ZEROS, false), (ABSENT, true), (&first, true)] {
        reviews_topic(sandbox, push("topic", before, forced), "origin/main");
    }
    push("main", ABSENT, true).refuses(&format!("git fetch origin {ABSENT}"));
    reviews_topic(sandbox, push("main", &id(sandbox, "origin/main"), true), "origin/main");
}

#[test]
fn gitlab_pipelines_find_their_base() {
    let sandbox = &history();
    let [fork, main, topic] = ["fork", "origin/main", "topic"].map(|name| id(sandbox, name));
    let request = |target| {
        [
            ("CI_MERGE_REQUEST_TARGET_BRANCH_NAME", target),
            ("CI_MERGE_REQUEST_DIFF_BASE_SHA", fork.as_str()),
            ("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA", ""),
            ("CI_COMMIT_BEFORE_SHA", ZEROS),
        ]
    };
    reviews_topic(sandbox, gitlab(sandbox, "topic", &request("main")), &main);
    reviews_topic(sandbox, gitlab(sandbox, "topic", &request("unfetched")), &fork);

    // A train's commit also holds the requests ahead of this one.
    sandbox.write("ahead.py", "danger(9)\n").commit("train");
    let commits = [
        ("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA", topic.as_str()),
        ("CI_MERGE_REQUEST_TARGET_BRANCH_SHA", &main),
    ];
    for sha in ["merge", "HEAD"] {
        let variables = [&request("main")[..], &commits].concat();
        reviews_topic(sandbox, gitlab(sandbox, sha, &variables), &main);
    }

    let push = |before| {
        gitlab(sandbox, "topic", &[("CI_COMMIT_BRANCH", "topic"), ("CI_COMMIT_BEFORE_SHA", before)])
    };
    let first = id(sandbox, "topic~1");
    assert_eq!(push(&first).sites("findings"), ["danger b.py:1"]);
    reviews_topic(sandbox, push(ZEROS), &main);
    reviews_topic(sandbox, push(ABSENT), &main);
}

#[test]
fn no_base_is_an_error_and_never_an_empty_change() {
    let sandbox = &history();
    sandbox.write("left-by-a-build.py", "").git(&["checkout", "-q", "origin/main"]);
    let (nothing, ci) = ("would review nothing", [("CI", "true")]);
    github(sandbox, "schedule", "HEAD", json!({})).refuses(nothing);
    github(sandbox, "push", "HEAD", json!({"ref": "refs/heads/main", "before": ZEROS}))
        .refuses(nothing);
    gitlab(sandbox, "HEAD", &[("CI_COMMIT_BEFORE_SHA", ZEROS)]).refuses(nothing);
    run(sandbox, &ci, &[]).refuses(nothing);
    run(sandbox, &ci, &["--base", "origin/main", "--mode", "silent"]).refuses(nothing);
    run(sandbox, &ci, &["--base", "HEAD"]).exits(0);
    run(sandbox, &[("CI", "false")], &[]).exits(0);
    let lost = [("GITHUB_ACTIONS", "true"), ("GITHUB_EVENT_PATH", "../lost.json")];
    run(sandbox, &lost, &[]).refuses("cannot read GitHub's event");
    gitlab(sandbox, "topic", &[("CI_DEFAULT_BRANCH", "trunk")]).refuses("run `git fetch origin");
}

#[test]
fn a_shallow_clone_names_the_fetch_that_mends_it() {
    let origin = history();
    origin.git(&["branch", "main", "origin/main"]);
    let event = pull(&id(&origin, "main"), &id(&origin, "topic"));
    for depth in [1, 2] {
        let clone = &Sandbox::repo();
        clone.git(&["remote", "add", "origin", &format!("file://{}", origin.path("").display())]);
        clone.shell(&format!(
            "git fetch -q --depth {depth} origin tag merge; git checkout -q merge"
        ));
        let review = || github(clone, "pull_request", "merge", event.clone());
        let fetch = "git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'";
        review().refuses(fetch);
        clone.shell(fetch);
        assert_eq!(review().sites("findings"), ["danger a.py:10", "danger b.py:1"]);
    }
}
