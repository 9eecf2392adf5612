//! GitHub's REST API: errors, rate limits and paging.

use std::cell::Cell;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use noticer_models::http::{Address, Secrets, retry_after};
use serde::de::DeserializeOwned;
use serde_json::Value;
use ureq::http::{Method, Request, Response};

use crate::{Error, Result};

const TIMEOUT: Duration = Duration::from_secs(60);
const RETRIES: u32 = 4;
const FIRST_WAIT: Duration = Duration::from_millis(500);
const TOTAL_WAIT: Duration = Duration::from_secs(300);
const REPLY_LIMIT: u64 = 64 << 20;
const PAGES: u32 = 100;

pub struct Api {
    root: String,
    token: String,
    secrets: Secrets,
    waited: Cell<Duration>,
}

impl Api {
    pub fn new(root: &str, token: &str) -> Result<Api> {
        let root = root.trim_end_matches('/');
        let is_private = |address: Address| address.is_https() || address.is_loopback();
        if root.contains(['@', '?', '#']) || !Address::parse(root).is_some_and(is_private) {
            let why = "GITHUB_API_URL must be an https URL with no user or query";
            return Err(Error::Other(why.into()));
        }
        if !token.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(Error::Other("GITHUB_TOKEN holds characters that no token has".into()));
        }
        let secrets = Secrets::new(vec![token.into()]);
        Ok(Api { root: root.into(), token: token.into(), secrets, waited: Cell::default() })
    }

    /// `text` without the token.
    pub fn mask(&self, text: &str) -> String {
        self.secrets.mask(text)
    }

    pub(crate) fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T> {
        self.decode(path, self.read(path)?.body())
    }

    /// Every page of a list. A `Link` only says that there is more: its address is never used.
    pub(crate) fn list<T: DeserializeOwned>(&self, path: &str) -> Result<Vec<T>> {
        let (mut items, joint) = (Vec::new(), if path.contains('?') { '&' } else { '?' });
        for page in 1..=PAGES {
            let reply = self.read(&format!("{path}{joint}per_page=100&page={page}"))?;
            items.extend(self.decode::<Vec<T>>(path, reply.body())?);
            if !header(&reply, "link").is_some_and(|links| links.contains(r#"rel="next""#)) {
                return Ok(items);
            }
        }
        Err(Error::Other(format!("{path} has more than {PAGES} pages")))
    }

    /// One attempt. A write that seems to fail may have happened, so it is never simply repeated.
    pub(crate) fn write(&self, method: Method, path: &str, body: &Value) -> Result<Value> {
        let reply = self.send(method, path, Some(self.mask(&body.to_string())))?;
        Ok(serde_json::from_slice(reply.body()).unwrap_or_default())
    }

    /// Repeats `attempt` while it fails in a way that may pass. All waits share one budget.
    pub(crate) fn patiently<T>(&self, mut attempt: impl FnMut() -> Result<T>) -> Result<T> {
        let mut retries = 0;
        loop {
            let (why, wait) = match attempt() {
                Err(Error::Transient { why, wait }) => (why, wait),
                outcome => return outcome,
            };
            let wait = wait.unwrap_or(FIRST_WAIT * 2u32.pow(retries));
            self.waited.set(self.waited.get().saturating_add(wait));
            if retries == RETRIES || self.waited.get() > TOTAL_WAIT {
                let seconds = wait.as_secs();
                return Err(Error::Other(format!("{why}; post again in {seconds} s or later")));
            }
            std::thread::sleep(wait);
            retries += 1;
        }
    }

    fn read(&self, path: &str) -> Result<Response<Vec<u8>>> {
        self.patiently(|| self.send(Method::GET, path, None))
    }

    fn decode<T: DeserializeOwned>(&self, path: &str, body: &[u8]) -> Result<T> {
        serde_json::from_slice(body).map_err(|error| {
            Error::Other(self.secrets.message(&format!("cannot read GitHub's {path}: {error}")))
        })
    }

    fn send(&self, method: Method, path: &str, body: Option<String>) -> Result<Response<Vec<u8>>> {
        let address = Address::parse(&format!("{}{path}", self.root))
            .ok_or_else(|| Error::Other("the request's address is too long".into()))?;
        let request = Request::builder()
            .method(&method)
            .header("authorization", format!("Bearer {}", self.token))
            .header("accept", "application/vnd.github+json")
            .header("x-github-api-version", "2022-11-28");
        let reply = address.send(request, body, TIMEOUT, REPLY_LIMIT).map_err(|error| {
            Error::Transient {
                why: self.secrets.message(&format!("cannot reach {address}: {error}")),
                wait: None,
            }
        })?;
        let status = reply.status().as_u16();
        if reply.status().is_success() {
            return Ok(reply);
        }
        let why = format!("GitHub answered {method} {path} with {status}{}", detail(reply.body()));
        let why = self.secrets.message(&why);
        Err(match (status, limit(&reply, &why)) {
            (403 | 429, wait @ Some(_)) => Error::Transient { why, wait },
            (500.., _) => Error::Transient { why, wait: retry_after(reply.headers()) },
            (403, _) => Error::Forbidden(why),
            (422, _) => Error::Unprocessable(why),
            (300..400, _) => Error::Other(format!(
                "{why}; redirects are not followed, so check the repository and GITHUB_API_URL"
            )),
            _ => Error::Other(why),
        })
    }
}

fn header<'a>(reply: &'a Response<Vec<u8>>, name: &str) -> Option<&'a str> {
    reply.headers().get(name)?.to_str().ok()
}

fn detail(body: &[u8]) -> String {
    let body: Value = serde_json::from_slice(body).unwrap_or_default();
    let parts = [&body["message"], &body["errors"][0], &body["errors"][0]["message"]];
    parts.into_iter().filter_map(Value::as_str).flat_map(|part| [": ", part]).collect()
}

/// How long to wait, if the reply is a rate limit, in the order that GitHub documents.
fn limit(reply: &Response<Vec<u8>>, why: &str) -> Option<Duration> {
    let reset = || {
        header(reply, "x-ratelimit-remaining").filter(|left| *left == "0")?;
        let at = Duration::from_secs(header(reply, "x-ratelimit-reset")?.parse().ok()?);
        // The clocks may differ, so a reset that seems past still gets a pause.
        Some(at.saturating_sub(SystemTime::now().duration_since(UNIX_EPOCH).ok()?).max(FIRST_WAIT))
    };
    let is_limit = reply.status() == 429 || why.to_lowercase().contains("rate limit");
    retry_after(reply.headers()).or_else(reset).or(is_limit.then_some(Duration::from_secs(60)))
}
