//! Brings a pull request into line with a report.
//!
//! The pull request holds all the state. So after any failure, here or in another job, the way on
//! is to read it again and write what is missing.

use std::collections::HashSet;

use noticer_report::{Report, counted};
use serde::Deserialize;
use serde_json::{Value, json};
use ureq::http::Method;

use crate::diff::{Diff, File};
use crate::plan::{Plan, Recheck};
use crate::{Api, Error, Result, Target, bodies, summary};

/// Larger reviews trip GitHub's abuse detection.
const REVIEW_COMMENTS: usize = 30;
const ACTIONS_LOGIN: &str = "github-actions[bot]";

#[derive(Default)]
pub struct Posted {
    pub commented: usize,
    pub listed: usize,
    pub fixed: usize,
    pub reopened: usize,
    /// Why GitHub rejected the review, whose findings then went in the summary.
    pub rejection: Option<String>,
}

#[derive(Deserialize)]
struct User {
    login: String,
}

#[derive(Deserialize)]
struct Comment {
    id: u64,
    /// None for a deleted account.
    user: Option<User>,
    #[serde(default)]
    body: String,
    in_reply_to_id: Option<u64>,
}

#[derive(Deserialize)]
struct Commit {
    sha: String,
    #[serde(default)]
    parents: Vec<Commit>,
}

#[derive(Deserialize)]
struct Pull {
    head: Commit,
}

struct Session<'a> {
    api: &'a Api,
    target: &'a Target,
    report: &'a Report,
    /// The pull request's path in the API.
    pull: String,
    head: String,
    author: String,
    posted: Posted,
}

pub fn post(api: &Api, target: &Target, report: &Report) -> Result<Posted> {
    let is_id =
        |id: &&str| [40, 64].contains(&id.len()) && id.bytes().all(|b| b.is_ascii_hexdigit());
    let Some(reviewed) = report.head.as_deref().filter(is_id).map(str::to_ascii_lowercase) else {
        return Err(Error::Other("the report names no head commit; run with `--head REV`".into()));
    };
    let pull = format!("{}/pulls/{}", target.repository, target.pull);
    let head = api.get::<Pull>(&pull)?.head.sha;
    if let Some(started) = target.head.as_ref().filter(|started| **started != head) {
        return Err(stale(started, &head));
    }
    // A `pull_request` job checks out the head merged into the base.
    if reviewed != head {
        let merge = api.get::<Commit>(&format!("{}/git/commits/{reviewed}", target.repository));
        let merge = merge.map_err(|error| {
            Error::Other(format!(
                "{}. If it is for a merge of that head, posting needs `contents: read`. {error}",
                stale(&reviewed, &head)
            ))
        })?;
        if !matches!(&merge.parents[..], [_, merged] if merged.sha == head) {
            return Err(stale(&reviewed, &head));
        }
    }
    let files: Vec<File> = api.list(&format!("{pull}/files"))?;
    let (diff, recheck) = (Diff::new(&files, reviewed != head), Recheck::new(report, &files));
    let author = target.author.clone().map_or_else(|| login(api), Ok)?;
    let mut session =
        Session { api, target, report, pull, head, author, posted: Posted::default() };
    api.patiently(|| session.attempt(&diff, &recheck))?;
    Ok(session.posted)
}

fn stale(reviewed: &str, head: &str) -> Error {
    Error::Other(format!("the report is stale: it is for {reviewed}, and the head is now {head}"))
}

fn login(api: &Api) -> Result<String> {
    match api.get::<User>("/user") {
        // A workflow's token is no user's, and may not ask.
        Err(Error::Forbidden(_)) => Ok(ACTIONS_LOGIN.into()),
        user => Ok(user?.login),
    }
}

impl Session<'_> {
    fn attempt(&mut self, diff: &Diff, recheck: &Recheck) -> Result<()> {
        let Target { repository, pull, .. } = self.target;
        let conversation = format!("{repository}/issues/{pull}/comments");
        let earlier = self.ours(&conversation)?.find(|it| summary::is_summary(&it.body));
        let review_comments = format!("{}/comments", self.pull);
        let comments = self.ours(&review_comments)?;
        let marked: Vec<_> =
            comments.filter_map(|it| Some((bodies::mark(&it.body)?, it))).collect();

        let text = earlier.as_ref().map_or("", |comment| &comment.body);
        let commented: HashSet<_> = marked.iter().map(|(mark, _)| mark.finding).collect();
        let listed = summary::entries(text).map(|(_, mark)| mark.finding).collect();
        let is_reviewed = self.posted.rejection.is_some() || self.posted.commented > 0;
        let room = if is_reviewed { 0 } else { REVIEW_COMMENTS };
        let plan = Plan::new(self.report, diff, &commented, &listed, room);

        // The summary goes first, so that a failure half-way leaves no old verdict standing.
        let body = summary::summary(self.report, &self.head, &plan.listed, text, recheck);
        match earlier {
            Some(earlier) if earlier.body == body => {}
            Some(earlier) => self.edit("issues", earlier.id, &body)?,
            None => self.open_summary(&conversation, &body)?,
        }
        self.posted.listed = plan.listed.len();
        match self.review(&plan.comments) {
            Err(Error::Unprocessable(why)) => {
                // GitHub does not say which comment it disliked, and may have kept the others.
                self.posted.rejection = Some(why);
                return self.attempt(diff, recheck);
            }
            outcome => outcome?,
        }
        for (mark, comment) in marked {
            let toggled = bodies::toggled(&comment.body, &self.head);
            if let Some(body) = toggled.filter(|_| recheck.is_fixed(mark) != mark.is_fixed) {
                self.edit("pulls", comment.id, &body)?;
                self.posted.fixed += usize::from(!mark.is_fixed);
                self.posted.reopened += usize::from(mark.is_fixed);
            }
        }
        Ok(())
    }

    /// Anyone can copy a mark, so only our own comments count.
    fn ours(&self, path: &str) -> Result<impl Iterator<Item = Comment>> {
        Ok(self.api.list::<Comment>(path)?.into_iter().filter(|comment| {
            comment.in_reply_to_id.is_none()
                && comment.user.as_ref().is_some_and(|user| self.is_us(&user.login))
        }))
    }

    fn is_us(&self, login: &str) -> bool {
        login.eq_ignore_ascii_case(&self.author)
    }

    fn open_summary(&self, conversation: &str, body: &str) -> Result<()> {
        let made = self.write(Method::POST, conversation, &json!({"body": body}))?;
        let login = made["user"]["login"].as_str().filter(|login| !self.is_us(login));
        let Some((login, id)) = login.zip(made["id"].as_u64()) else { return Ok(()) };
        // No later run would know these comments for ours, and each would post them again.
        self.api.write(Method::DELETE, &self.comment("issues", id), &json!({}))?;
        Err(Error::Other(format!("the token writes as {login}; post with `--author '{login}'`")))
    }

    fn review(&mut self, comments: &[Value]) -> Result<()> {
        if !comments.is_empty() {
            let review = json!({
                "commit_id": self.head,
                "event": "COMMENT",
                "body": format!("Noticer has {}.", counted(comments.len(), "new finding")),
                "comments": comments,
            });
            self.write(Method::POST, &format!("{}/reviews", self.pull), &review)?;
            self.posted.commented = comments.len();
        }
        Ok(())
    }

    fn comment(&self, kind: &str, id: u64) -> String {
        format!("{}/{kind}/comments/{id}", self.target.repository)
    }

    fn edit(&self, kind: &str, id: u64, body: &str) -> Result<()> {
        self.write(Method::PATCH, &self.comment(kind, id), &json!({"body": body})).map(drop)
    }

    /// The newest push wins, and one may come at any time.
    fn write(&self, method: Method, path: &str, body: &Value) -> Result<Value> {
        let head = self.api.get::<Pull>(&self.pull)?.head.sha;
        if head != self.head {
            return Err(stale(&self.head, &head));
        }
        self.api.write(method, path, body)
    }
}
