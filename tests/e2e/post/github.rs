//! One pull request on a GitHub that enforces the documented rules, and fails on request.

use std::collections::HashMap;

use serde_json::{Value, json};

use crate::http::{Request, Response};

pub const TOKEN: &str = "test-token-0123456789";
pub const BOT: &str = "github-actions[bot]";

/// Answers the next request that starts with its text. It may pass the request on to `answer`.
type Fault = Box<dyn FnOnce(&mut GitHub, &Request) -> Response + Send>;

#[derive(Default)]
pub struct GitHub {
    pub head: String,
    pub parents: HashMap<String, Vec<String>>,
    pub files: Vec<Value>,
    pub conversation: Vec<Value>,
    pub comments: Vec<Value>,
    pub reviews: usize,
    /// Each request, as its method and path.
    pub log: Vec<String>,
    pub login: String,
    pub is_read_only: bool,
    /// Where `Link` headers point.
    pub links: String,
    faults: Vec<(String, Fault)>,
    ids: u64,
}

pub fn error(status: u16, message: &str) -> Response {
    (status, json!({"message": message}).to_string()).into()
}

impl GitHub {
    /// `start` leaves out the repository's path.
    pub fn once(
        &mut self,
        start: &str,
        fault: impl FnOnce(&mut GitHub, &Request) -> Response + Send + 'static,
    ) {
        self.faults.push((start.into(), Box::new(fault)));
    }

    pub fn serve(&mut self, request: &Request) -> Response {
        let line = format!("{} {}", request.method, request.path.replace("/repos/o/r", ""));
        let fault = self.faults.iter().position(|(start, _)| line.starts_with(start));
        self.log.push(line);
        match fault {
            Some(index) => self.faults.remove(index).1(self, request),
            None => self.answer(request),
        }
    }

    pub fn writes(&self) -> usize {
        self.log.iter().filter(|line| !line.starts_with("GET")).count()
    }

    pub fn comment(&mut self, login: &str, mut fields: Value) -> Value {
        self.ids += 1;
        (fields["id"], fields["user"]) = (self.ids.into(), json!({"login": login}));
        fields
    }

    pub fn answer(&mut self, request: &Request) -> Response {
        let Request { method, path, headers, body } = request;
        let (path, query) = path.split_once('?').unwrap_or((path, ""));
        let is_forbidden = match path {
            "/user" => self.login.ends_with("[bot]"),
            _ => self.is_read_only && method != "GET",
        };
        if headers.get("authorization") != Some(&format!("Bearer {TOKEN}")) {
            return error(401, "Bad credentials");
        } else if is_forbidden || !headers.contains_key("user-agent") {
            return error(403, "Resource not accessible by integration")
                .header("x-ratelimit-remaining", "999")
                .header("x-ratelimit-reset", "99999999999");
        } else if ["POST", "PATCH"].contains(&method.as_str()) && !is_body(&body["body"]) {
            return error(422, "Body is too long (maximum is 65536 characters)");
        }
        let parts: Vec<_> = path.trim_start_matches("/repos/o/r").split('/').skip(1).collect();
        let login = self.login.clone();
        match (method.as_str(), &parts[..]) {
            ("GET", ["user"]) => json!({"login": login}).into(),
            ("GET", ["pulls"]) if query.contains("head=fork%3Atopic") => {
                json!([{"number": 7}]).into()
            }
            ("GET", ["pulls", "7"]) => json!({"head": {"sha": self.head}}).into(),
            ("GET", ["git", "commits", id]) if self.parents.contains_key(*id) => {
                let parents: Vec<_> =
                    self.parents[*id].iter().map(|id| json!({"sha": id})).collect();
                json!({"sha": id, "parents": parents}).into()
            }
            ("GET", ["pulls", "7", "files"]) => self.page(&self.files, path, query),
            ("GET", ["pulls", "7", "comments"]) => self.page(&self.comments, path, query),
            ("GET", ["issues", "7", "comments"]) => self.page(&self.conversation, path, query),
            ("POST", ["issues", "7", "comments"]) => {
                let comment = self.comment(&login, body.clone());
                self.conversation.push(comment.clone());
                (201, comment.to_string()).into()
            }
            ("POST", ["pulls", "7", "reviews"]) => self.review(body),
            ("PATCH" | "DELETE", [kind, "comments", id]) => {
                let list =
                    if *kind == "pulls" { &mut self.comments } else { &mut self.conversation };
                let id: u64 = id.parse().unwrap();
                let index = list.iter().position(|comment| comment["id"] == id).unwrap();
                if method == "DELETE" {
                    list.remove(index);
                    return (204, String::new()).into();
                }
                list[index]["body"] = body["body"].clone();
                list[index].clone().into()
            }
            _ => error(404, "Not Found"),
        }
    }

    fn page(&self, items: &[Value], path: &str, query: &str) -> Response {
        let number = |name| query.split('&').find_map(|pair| pair.strip_prefix(name)?.parse().ok());
        let (size, page): (usize, usize) =
            (number("per_page=").unwrap_or(30).min(100), number("page=").unwrap_or(1));
        let response = Response::from(json!(items.chunks(size).nth(page - 1).unwrap_or_default()));
        let next =
            format!(r#"<{}{path}?per_page={size}&page={}>; rel="next""#, self.links, page + 1);
        if page * size < items.len() { response.header("link", &next) } else { response }
    }

    fn review(&mut self, review: &Value) -> Response {
        let comments = review["comments"].as_array().unwrap();
        let is_submitted = review["event"] == "COMMENT" && review["commit_id"] == self.head;
        if !is_submitted || !comments.iter().all(|comment| self.is_valid(comment)) {
            return error(422, "Unprocessable Entity");
        }
        self.reviews += 1;
        for comment in comments {
            let comment = self.comment(&self.login.clone(), comment.clone());
            self.comments.push(comment);
        }
        json!({"id": self.reviews}).into()
    }

    /// Both ends lie in one hunk, and a range runs forwards.
    fn is_valid(&self, comment: &Value) -> bool {
        let file = self.files.iter().find(|file| file["filename"] == comment["path"]);
        let patch = file.and_then(|file| file["patch"].as_str()).unwrap_or_default();
        let (end, start) = (comment["line"].as_u64().unwrap(), comment["start_line"].as_u64());
        let holds = |header: &str| {
            let range =
                header.split(' ').nth(if comment["side"] == "LEFT" { 1 } else { 2 }).unwrap();
            let (first, count) = range[1..].split_once(',').unwrap_or((&range[1..], "1"));
            let first: u64 = first.parse().unwrap();
            first <= start.unwrap_or(end) && end < first + count.parse::<u64>().unwrap()
        };
        is_body(&comment["body"])
            && start.is_none_or(|start| start < end && comment["start_side"] == comment["side"])
            && patch.lines().filter(|line| line.starts_with("@@")).any(holds)
    }
}

fn is_body(body: &Value) -> bool {
    body.as_str().is_some_and(|body| (1..=65_536).contains(&body.chars().count()))
}
