//! Learns from the CI service which change a job is about.

use anyhow::{Context, Result, anyhow};
use noticer_change::{Error, Workspace, decode};
use serde_json::Value;

const FETCH_BRANCHES: &str = "git fetch origin '+refs/heads/*:refs/remotes/origin/*'";

/// What the service says. One that is not known says nothing, which leaves the default branch.
#[derive(Default)]
pub struct Job {
    head: Option<String>,
    /// A commit of the branch that the change is for, and that branch's name.
    target: Option<String>,
    target_branch: Option<String>,
    /// For a pull request, the commit that merges it on trial.
    merge: Option<String>,
    /// For a merge request, where it left its target.
    fork_point: Option<String>,
    push: Option<Push>,
    default_branch: Option<String>,
}

struct Push {
    before: String,
    branch: Option<String>,
    is_forced: bool,
}

pub fn is_running() -> bool {
    ["GITHUB_ACTIONS", "GITLAB_CI", "CI"].into_iter().any(is_on)
}

fn is_on(name: &str) -> bool {
    variable(name).is_some_and(|value| value != "0" && !value.eq_ignore_ascii_case("false"))
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

/// Both services write "no commit" as zeros.
fn commit(id: Option<String>) -> Option<String> {
    id.filter(|id| id.bytes().any(|digit| digit != b'0'))
}

impl Job {
    pub fn read() -> Result<Job> {
        match () {
            () if is_on("GITHUB_ACTIONS") => Job::github(),
            () if is_on("GITLAB_CI") => Ok(Job::gitlab()),
            () => Ok(Job::default()),
        }
    }

    fn github() -> Result<Job> {
        let read = |path: String| {
            let parse = || anyhow::Ok(serde_json::from_str(&decode(&std::fs::read(&path)?))?);
            parse().with_context(|| format!("cannot read GitHub's event in {path}"))
        };
        let event: Value = variable("GITHUB_EVENT_PATH").map(read).transpose()?.unwrap_or_default();
        let text = |pointer| Some(event.pointer(pointer)?.as_str()?.to_owned());
        let either = |field| {
            let id = |kind: &str, joint| event.pointer(&format!("/{kind}/{field}{joint}sha"));
            commit(Some(id("pull_request", '/').or(id("merge_group", '_'))?.as_str()?.to_owned()))
        };
        // The `before` of a pull request's event is its last push, not its base.
        let is_push = variable("GITHUB_EVENT_NAME").is_none_or(|name| name == "push");
        let reference = text("/ref").or(variable("GITHUB_REF"));
        Ok(Job {
            head: either("head").or(commit(variable("GITHUB_SHA"))),
            target: either("base"),
            target_branch: text("/pull_request/base/ref").or(variable("GITHUB_BASE_REF")),
            merge: text("/pull_request/head/sha").and(variable("GITHUB_SHA")),
            fork_point: None,
            push: commit(text("/before")).filter(|_| is_push).map(|before| Push {
                before,
                branch: reference.map(|name| name.trim_start_matches("refs/heads/").to_owned()),
                is_forced: event["forced"] == true,
            }),
            default_branch: text("/repository/default_branch"),
        })
    }

    /// Only merged-result and merge train pipelines name the commits of the source and the target.
    fn gitlab() -> Job {
        let request = |name: &str| variable(&format!("CI_MERGE_REQUEST_{name}"));
        Job {
            head: commit(request("SOURCE_BRANCH_SHA")).or(commit(variable("CI_COMMIT_SHA"))),
            target: commit(request("TARGET_BRANCH_SHA")),
            target_branch: request("TARGET_BRANCH_NAME"),
            merge: None,
            fork_point: commit(request("DIFF_BASE_SHA")),
            push: commit(variable("CI_COMMIT_BEFORE_SHA")).map(|before| Push {
                before,
                branch: variable("CI_COMMIT_BRANCH"),
                is_forced: false,
            }),
            default_branch: variable("CI_DEFAULT_BRANCH"),
        }
    }

    /// The commit under review. For a pull request it is never the trial merge, whose lines differ.
    pub fn head(&self, workspace: &Workspace) -> Result<Option<String>> {
        self.head.as_deref().map(|id| fetched(workspace, "head", id)).transpose()
    }

    /// The commit that the change is held to. The change itself starts at its merge base.
    pub fn base(&self, workspace: &Workspace) -> Result<String> {
        // An event's own base can be older than what the service merged with.
        let merge = self.merge.as_ref().and_then(|id| workspace.commit("head", id).ok());
        if let Some([target, head]) = merge.as_ref().map(|merge| &merge.parents[..])
            && Some(head) == self.head.as_ref()
        {
            return fetched(workspace, "base", target);
        }
        if let Some(target) = &self.target {
            return fetched(workspace, "base", target);
        }
        let tip = self.target_branch.as_deref().map(|name| branch(workspace, name));
        if let Some(fork_point) = &self.fork_point {
            // A runner may lack the target branch, or hold an old copy of it.
            let head = self.head.as_deref().unwrap_or("HEAD");
            let is_current =
                |tip: &String| workspace.merge_base(tip, head).is_ok_and(|id| id == *fork_point);
            let tip = tip.and_then(Result::ok).filter(is_current);
            return tip.map_or_else(|| fetched(workspace, "base", fork_point), Ok);
        }
        if let Some(tip) = tip {
            return tip;
        }
        if let Some(push) = &self.push {
            // What a force push replaced is in no clone, so such a branch is reviewed whole.
            let before = fetched(workspace, "base", &push.before);
            let is_side_branch =
                self.default_branch.is_some() && push.branch != self.default_branch;
            if !is_side_branch || (before.is_ok() && !push.is_forced) {
                return before;
            }
        }
        match &self.default_branch {
            Some(name) => branch(workspace, name),
            None => Ok(workspace.commit("base", &workspace.default_branch()?)?.id),
        }
    }

    /// Whether `base` is the very commit that the job is about.
    pub fn is_about(&self, workspace: &Workspace, base: &str) -> bool {
        let head = workspace.commit("head", self.head.as_deref().unwrap_or("HEAD"));
        head.is_ok_and(|head| head.id == base)
    }
}

fn fetched(workspace: &Workspace, side: &'static str, id: &str) -> Result<String> {
    anyhow::ensure!(
        id.bytes().all(|digit| digit.is_ascii_hexdigit()),
        "CI gives {id:?} as the {side}, which is not a commit id"
    );
    match workspace.commit(side, id) {
        Err(Error::UnknownRevision { .. }) => {
            Err(anyhow!("this clone lacks the {side} that CI names; run `git fetch origin {id}`"))
        }
        found => Ok(found?.id),
    }
}

fn branch(workspace: &Workspace, name: &str) -> Result<String> {
    let at = |prefix: &str| workspace.commit("base", &format!("{prefix}/{name}"));
    match at("refs/remotes/origin").or_else(|error| at("refs/heads").or(Err(error))) {
        Err(Error::UnknownRevision { .. }) => {
            Err(anyhow!("this clone lacks the base branch `{name}`; run `{FETCH_BRANCHES}`"))
        }
        found => Ok(found?.id),
    }
}
