//! Which pull request to post on. Only the user and the workflow's event decide that.

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;

use crate::{Api, Error, Result};

/// The payload of the event that started a workflow, or null.
#[derive(Default)]
pub struct Event(pub Value);

impl Event {
    /// Whether `pull_request` jobs get a read-only token, whatever the workflow asks for.
    pub fn is_from_outside(&self) -> bool {
        let pull = &self.0["pull_request"];
        pull["head"]["repo"]["full_name"] != pull["base"]["repo"]["full_name"]
            || pull["user"]["login"] == "dependabot[bot]"
    }

    /// The run that this workflow follows, if a pull request started it.
    fn run(&self) -> &Value {
        let run = &self.0["workflow_run"];
        if run["event"] == "pull_request" { run } else { &Value::Null }
    }

    fn head(&self) -> Option<&str> {
        self.0["pull_request"]["head"]["sha"].as_str().or(self.run()["head_sha"].as_str())
    }

    /// A run's event lists no pull request from a fork, so it is found by its branch.
    fn pull(&self, api: &Api, repository: &str) -> Result<u64> {
        if let Some(number) = self.0["pull_request"]["number"].as_u64() {
            return Ok(number);
        }
        let run = self.run();
        let owner = run["head_repository"]["owner"]["login"].as_str();
        let Some((owner, branch)) = owner.zip(run["head_branch"].as_str()) else {
            return Err(Error::Other("no pull request is known; name one with --pull".into()));
        };
        let label = format!("{owner}:{branch}");
        let head = utf8_percent_encode(&label, NON_ALPHANUMERIC);
        let pulls: Vec<Value> = api.list(&format!("{repository}/pulls?state=open&head={head}"))?;
        match pulls.iter().filter_map(|pull| pull["number"].as_u64()).collect::<Vec<_>>()[..] {
            [number] => Ok(number),
            _ => Err(Error::Other(format!(
                "{} open pull requests come from {label}; name one with --pull",
                pulls.len()
            ))),
        }
    }
}

pub struct Target {
    /// The repository's path in the API.
    pub(crate) repository: String,
    pub pull: u64,
    /// The head that started the workflow. No other may be posted on.
    pub(crate) head: Option<String>,
    /// The login that the token writes as, if the user gave it.
    pub author: Option<String>,
}

impl Target {
    pub fn new(api: &Api, repository: &str, pull: Option<u64>, event: &Event) -> Result<Target> {
        let is_name = |name: &str| {
            !name.trim_matches('.').is_empty()
                && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
        };
        if !repository.split_once('/').is_some_and(|(owner, name)| is_name(owner) && is_name(name))
        {
            return Err(Error::Other(format!("the repository `{repository}` is not OWNER/NAME")));
        }
        let repository = format!("/repos/{repository}");
        let pull = pull.map_or_else(|| event.pull(api, &repository), Ok)?;
        Ok(Target { repository, pull, head: event.head().map(String::from), author: None })
    }
}
